/* avx512.c: the innermost loops for processors with AVX-512. */
#define PLU_MICRO_TABLE PLU_NAME(micro_avx512)
#include "micro/loops.h"
