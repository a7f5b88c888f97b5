/* local.h: the state of the engine that holds a matrix and its factors in one process. */
#pragma once
#include "solver/border.h"
#include "solver/engine.h"

typedef struct {
    plu_engine engine;
    plu_store store;   /* A, or with a border the matrix that stands in for it */
    plu_border border; /* zeroed if there is none */
    plu_analysis analysis;
    bool blind;        /* the plan was made without values */
    bool scaled;       /* the store's values and scales are those of the last view */
    plu_sparse view;   /* that view; its arrays are valid only during the call that passed it */
    double *col_start; /* the analysis's, in the space */
    const plu_backend *backend;
    void *factors;  /* the back end's state */
    bool allocated; /* it has taken its memory */
    plu_type factor_type;
} plu_local;

static inline plu_local *plu_local_of(plu_engine *engine) { return (plu_local *)engine; }

/* Refuses `what` on any other engine. */
plu_status plu_require_local(plu_engine *engine, const char *what);

/* For each position, the row of A that was its pivot row. Also reads the scaled pivots, or the panels, unless NULL. */
plu_status plu_local_read(plu_local *local, void *panels, void *diagonal, int32_t *row_at);
plu_status plu_local_pivots(plu_engine *engine, bool scaled, double _Complex *pivots, int64_t *const orders[2]);
plu_status plu_local_solve_lower(plu_engine *engine, bool adjoint, const plu_block *x);
