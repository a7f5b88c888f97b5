/* avx2.c: the kernels of a batch for processors with AVX2 and FMA. */
#define PLU_BATCH_TABLE PLU_NAME(batch_avx2)
#include "batch/kernels/host.h"
