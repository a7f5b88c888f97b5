/* panellu_batch.h: factors and solves many systems of one pattern at once, on a solver's handle and by its options.
 *
 * A view describes member 0, and member k's values begin k * stride scalars later. Each member has its own status.
 * A call returns the worst, and plu_message names the first member that has it. A handle holds a batch or a single
 * matrix: factoring one drops the other. */
#ifndef PANELLU_BATCH_H
#define PANELLU_BATCH_H

#include "panellu.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The members that a call is about. Each array is on the host with `count` items, or is NULL. */
typedef struct {
    int64_t count;
    const uint8_t *chosen;   /* nonzero for those that take part; NULL for all. Nothing of the others is touched */
    plu_status *statuses;    /* written by each call; a failure of the call as a whole is that of all its members */
    double *backward_errors; /* written by a solve: the largest over the columns, or NaN if it was not checked */
} plu_batch;

/* Factors copies of the members. Analyzes first, unless the pattern is the last one seen. Members that are not chosen
 * keep their factors, as long as the pattern, the count and the analysis stay. */
PLU_API plu_status plu_factor_batch(plu_solver *solver, const plu_batch *batch, const plu_sparse *a, int64_t stride);
/* Solves op(A) X = B for each member, checks X and repairs it if need be. X may be B. With a b_stride of 0 all members
 * have the same B. */
PLU_API plu_status plu_solve_batch(plu_solver *solver, const plu_batch *batch, plu_transpose op, const plu_dense *b,
                                   int64_t b_stride, const plu_dense *x, int64_t x_stride);
/* plu_inertia of each member, into arrays of `count` on the host. */
PLU_API plu_status plu_inertia_batch(plu_solver *solver, const plu_batch *batch, int64_t *positive, int64_t *negative,
                                     int64_t *zero);

#ifdef __cplusplus
}
#endif
#endif
