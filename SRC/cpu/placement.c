/* placement.c: see placement.h. The largest block goes first, each into the lowest gap that holds it. */
#include "cpu/placement.h"

#include <stdlib.h>
#include <string.h>

/* Those that have an offset, then the others by falling size. */
static int by_turn(const void *left, const void *right) {
    const plu_lease *a = *(plu_lease *const *)left, *b = *(plu_lease *const *)right;
    if ((a->offset < 0) != (b->offset < 0)) return a->offset < 0 ? 1 : -1;
    if (a->size != b->size) return a->size < b->size ? 1 : -1;
    return (a > b) - (a < b);
}

static int64_t lowest_gap(plu_lease *const *by_offset, int32_t count, const plu_lease *lease, int64_t alignment) {
    int64_t offset = 0;
    for (int32_t k = 0; k < count && by_offset[k]->offset < offset + lease->size; k++) {
        const plu_lease *other = by_offset[k];
        if (other->born <= lease->dies && lease->born <= other->dies)
            offset = PLU_MAX(offset, plu_round_up(other->offset + other->size, alignment));
    }
    return offset;
}

plu_status plu_place(plu_context *context, plu_lease *leases, int32_t count, int64_t alignment, int64_t *size) {
    plu_lease **order = plu_allocate(context, count, sizeof(plu_lease *), false);
    if (!order) return PLU_ERR_NOMEM;
    for (int32_t k = 0; k < count; k++) order[k] = &leases[k];
    qsort(order, (size_t)count, sizeof(plu_lease *), by_turn);
    *size = 0;
    for (int32_t k = 0; k < count; k++) { /* order[0 .. k-1] are placed, and ascend by offset */
        plu_lease *lease = order[k];
        if (lease->offset < 0) lease->offset = lowest_gap(order, k, lease, alignment);
        int32_t at = k;
        for (; at > 0 && order[at - 1]->offset > lease->offset; at--) order[at] = order[at - 1];
        order[at] = lease;
        *size = PLU_MAX(*size, lease->offset + lease->size);
    }
    plu_free(context, order);
    return PLU_OK;
}
