/* avx2.c: the innermost loops for processors with AVX2 and FMA. */
#define PLU_MICRO_TABLE PLU_NAME(micro_avx2)
#include "micro/loops.h"
