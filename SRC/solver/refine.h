/* refine.h: iterative refinement of a few columns at once, on the componentwise backward error. */
#pragma once
#include "solver/operator.h"

#include <math.h>

enum { PLU_BATCH = 32 }; /* the most columns */

/* Approximate solutions, with their residuals and the norms of those. */
typedef struct {
    plu_block b, x, r;
    plu_residual_norms *norms;
} plu_iterate;

static inline plu_iterate plu_iterate_column(const plu_vectors *v, const plu_iterate *it, int64_t j) {
    return (plu_iterate){plu_column(v, &it->b, j), plu_column(v, &it->x, j), plu_column(v, &it->r, j), &it->norms[j]};
}

/* The backward error in the largest norm of the weighted rows. */
static inline double plu_normwise_error(const plu_residual_norms *norms) {
    if (!isfinite(norms->residual)) return HUGE_VAL;
    return norms->residual > 0 ? norms->residual / (norms->product + norms->rhs) : 0;
}

/* Refines each column until its error is at most `target`, or neither that nor the normwise one halves. r is spoiled.
 * `workspace` is touched only if a step is needed. Adds the steps taken to *steps. */
plu_status plu_refine(const plu_linear_map *a, double target, int max_steps, plu_workspace *workspace,
                      const plu_iterate *it, int *steps);
