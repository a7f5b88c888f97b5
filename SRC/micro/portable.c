/* portable.c: the innermost loops for any processor. */
#define PLU_MICRO_TABLE PLU_NAME(micro_portable)
#include "micro/loops.h"
