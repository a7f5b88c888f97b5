/* avx512.c: the kernels of a batch for processors with AVX-512. */
#define PLU_BATCH_TABLE PLU_NAME(batch_avx512)
#include "batch/kernels/host.h"
