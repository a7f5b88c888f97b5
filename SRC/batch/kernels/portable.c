/* portable.c: the kernels of a batch for any processor. */
#define PLU_BATCH_TABLE PLU_NAME(batch_portable)
#include "batch/kernels/host.h"
