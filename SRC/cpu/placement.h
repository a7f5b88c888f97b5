/* placement.h: gives offsets in one buffer to blocks that are needed at different times. */
#pragma once
#include "base/context.h"

typedef struct {
    int64_t size, offset; /* a negative offset is still to be chosen */
    int32_t born, dies;   /* the first and the last step at which the block is needed */
} plu_lease;

/* Chooses offsets, multiples of `alignment`, at which no two blocks that are needed at one step overlap, and gives the
 * size of the buffer. Takes time quadratic in the count. */
PLU_INTERNAL plu_status plu_place(plu_context *context, plu_lease *leases, int32_t count, int64_t alignment,
                                  int64_t *size);
