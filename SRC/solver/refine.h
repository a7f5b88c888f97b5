/* refine.h: iterative refinement of a few columns at once, on the componentwise backward error. */
#pragma once
#include "solver/operator.h"

enum { PLU_BATCH = 32 }; /* the most columns */

/* Approximate solutions, with their residuals and the norms of those. */
typedef struct {
    plu_block b, x, r;
    plu_residual_norms *norms;
} plu_iterate;

static inline plu_iterate plu_iterate_column(const plu_vectors *v, const plu_iterate *it, int64_t j) {
    return (plu_iterate){plu_column(v, &it->b, j), plu_column(v, &it->x, j), plu_column(v, &it->r, j), &it->norms[j]};
}

/* Refines each column until its strict error is at most `target` or no longer halves. x and the norms only ever
 * improve; r is spoiled. `room` is touched only if a step is needed. Adds the steps taken to *steps. */
plu_status plu_refine(const plu_linear_map *a, double target, int max_steps, plu_room *room, const plu_iterate *it,
                      int *steps);
