/* operator.h: a linear system as the iterative methods see it. Each callback is collective, like vectors.h. */
#pragma once
#include "solver/vectors.h"

typedef struct {
    const plu_vectors *vectors;
    void *self;
    /* y = A x, for one vector. GMRES needs it. */
    plu_status (*multiply)(void *self, const plu_block *x, const plu_block *y);
    /* z is about A^-1 r, and is not r. It may differ from call to call. GMRES passes one vector. */
    plu_status (*precondition)(void *self, const plu_block *r, const plu_block *z);
    /* r = b - A x, with the norms of each column over all ranks. Refinement needs it. */
    plu_status (*residual)(void *self, const plu_block *b, const plu_block *x, const plu_block *r,
                           plu_residual_norms *norms);
    const double *weight; /* per row, in the space: GMRES minimizes the weighted residual. NULL for ones. */
} plu_linear_map;
