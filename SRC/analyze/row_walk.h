/* row_walk.h: the order in which to go through A's rows while looking up their fronts. A's own serves unless its
 * numbers say nothing of where the unknowns lie; then every look-up would miss the cache, and the plan's is better. */
#pragma once
#include "analyze/plan.h"

/* Leaves *row_at NULL for A's own order, and otherwise gives the row at each position. */
plu_status plu_plan_row_walk(plu_context *context, const plu_plan *plan, int32_t **row_at);

/* The k-th row of the walk. Asks for the later ones' columns, and for their items of an array by entries. */
static inline int32_t plu_walk_to(const plu_csr *a, const int32_t *row_at, const int64_t *by_entry, int32_t k) {
    enum { AHEAD = 6 };
    if (row_at && k + 2 * AHEAD < a->rows) {
        const int64_t *start = a->start + row_at[k + AHEAD];
        __builtin_prefetch(a->start + row_at[k + 2 * AHEAD]);
        __builtin_prefetch(a->col + start[0]);
        __builtin_prefetch(by_entry + start[0]);
        __builtin_prefetch(by_entry + start[1]);
    }
    return row_at ? row_at[k] : k;
}
