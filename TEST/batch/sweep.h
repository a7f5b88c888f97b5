/* sweep.h: batches for the tests, and their comparison with single solves. */
#pragma once
#include "panellu_batch.h"
#include "solver/problem.h"

/* Members with the pattern of `a`, whose values are a little further apart than they are long. */
typedef struct {
    matrix a;
    int64_t count, stride;
    char *values;
    plu_status *statuses;
    double *errors;
} sweep;

/* Takes A over as member 0. In the others, entries off the diagonal are smaller by up to `spread` of themselves, and
 * mirror images stay so. */
sweep sweep_new(matrix a, int64_t count, double spread);
void sweep_free(sweep *w);
matrix sweep_member(const sweep *w, int64_t k); /* a view */
plu_batch sweep_batch(const sweep *w, const uint8_t *chosen);
plu_status sweep_factor(plu_solver *s, const sweep *w, const uint8_t *chosen);

/* `cols` columns for each member are consecutive ones of a plu_dense. */
plu_dense member_columns(const sweep *w, const plu_dense *all, int64_t k);
plu_status sweep_solve(plu_solver *s, const sweep *w, const uint8_t *chosen, plu_transpose op, const plu_dense *b,
                       const plu_dense *x);
/* Solves for random columns. Each member has to get the status that a solver of its own gives it, and if that promises
 * a solution, the backward error that is reported for it. */
void expect_like_single_solves(plu_solver *s, const sweep *w, plu_transpose op, int64_t cols, const char *name);
