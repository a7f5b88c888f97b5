/* thin_order.c: puts each vertex that thinning eliminated right before its parent, the first of its neighbours to go.
 * Subtrees then lie together, which costs no fill, keeps their rows in the cache, and lets threads share them out. */
#include "analyze/order/thin.h"

#include <string.h>

/* By places in the order. -1 at a root. */
static void find_parents(const plu_context *context, const plu_round *round, const int32_t *place, int32_t *parent) {
#pragma omp parallel for schedule(static) num_threads(plu_threads_for(context, round->count))
    for (int32_t k = round->first; k < round->first + round->count; k++) {
        const int32_t *list = round->neighbours + (int64_t)(k - round->first) * round->width;
        int32_t first = INT32_MAX;
        for (int32_t j = 0; j < round->width && list[j] >= 0; j++)
            first = PLU_MIN(first, place[list[j]] > k ? place[list[j]] : INT32_MAX);
        parent[k] = first < INT32_MAX ? first : -1;
    }
}

/* From the back. A vertex's `size` is that of its subtree until it is placed, and then where its last child ends. */
static void place_subtrees(int32_t n, int32_t gone, const int32_t *parent, const int32_t *order, int32_t *size,
                           int32_t *sorted) {
    for (int32_t k = 0; k < n; k++) size[k] = 1;
    for (int32_t k = 0; k < gone; k++)
        if (parent[k] >= 0) size[parent[k]] += size[k];
    for (int32_t k = n - 1, roots_end = n; k >= 0; k--) {
        int32_t *end = k < gone && parent[k] >= 0 ? &size[parent[k]] : &roots_end;
        const int32_t own = *end - 1;
        *end -= size[k];
        size[k] = own;
        sorted[own] = order[k];
    }
}

plu_status plu_core_expand(plu_context *context, const plu_core *core, int32_t n, int32_t *order) {
    const int32_t gone = n - core->graph.n;
    int32_t *place = NULL;
    if (!core->vertex) return PLU_OK;
    PLU_CHECK(PLU_NEW(context, &place, 2 * (int64_t)n + gone));
    int32_t *sorted = place + n, *parent = sorted + n;
#pragma omp parallel for schedule(static) num_threads(plu_threads_for(context, n))
    for (int32_t k = 0; k < n; k++) {
        if (k >= gone) order[k] = core->vertex[order[k]];
        place[order[k]] = k;
    }
    for (const plu_round *round = core->last; round; round = round->before) find_parents(context, round, place, parent);
    place_subtrees(n, gone, parent, order, place, sorted);
    memcpy(order, sorted, (size_t)n * sizeof *order);
    plu_free(context, place);
    return PLU_OK;
}
