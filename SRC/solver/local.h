/* local.h: the state of the engine that holds a matrix and its factors in one process. */
#pragma once
#include "cpu/simplicial.h"
#include "solver/border.h"
#include "solver/engine.h"
#include "solver/peeling.h"

typedef struct {
    plu_engine engine;
    plu_store store;     /* A, or with a border the matrix that stands in for it */
    plu_border border;   /* zeroed if there is none */
    plu_peeling peeling; /* likewise; it belongs to the plan */
    plu_analysis analysis;
    plu_simplicial simplicial; /* in place of that and of a back end, if the engine says so */
    plu_sparse view;           /* the last; its arrays are valid only during the call that passed it */
    double *col_start;         /* the analysis's, in the space */
    const plu_backend *backend;
    void *factors;  /* the back end's state */
    bool allocated; /* it has taken its memory */
    bool unchecked; /* A was scaled without a look at its faults */
    plu_type factor_type;
    plu_pivot_rule rule; /* of the last factorization */
} plu_local;

static inline plu_local *plu_local_of(plu_engine *engine) { return (plu_local *)engine; }
/* The matrix that the plan is for, with the scales of the factors. */
static inline plu_store *plu_local_planned(plu_local *l) { return l->engine.peeled ? &l->peeling.rest : &l->store; }

/* local_backend.c */
/* Keeps one that is open for that precision. */
plu_status plu_local_open_backend(plu_local *l, bool single);
double plu_local_device_bytes_needed(const plu_local *l);
plu_status plu_local_check_memory(const plu_local *l);
/* Undoes what takes a plan to a space. */
void plu_local_unprepare(plu_local *l);
void plu_local_drop_plan(plu_local *l);

/* local_matrix.c */
extern const plu_matrix_ops plu_local_matrix_ops;
plu_status plu_local_scale_values(plu_local *l);
/* Takes the store and the vectors to a space. From a GPU there is no way back but the next. */
plu_status plu_local_move(plu_local *l, plu_space *space);
/* Takes A to the host again from the view, during the call that passed it. */
plu_status plu_local_import_again(plu_local *l);
void plu_local_drop_matrix(plu_local *l);

/* local_preparation.c: has nothing to run if the factors are not to be on the GPU, or its memory is limited. */
plu_gpu_preparation plu_local_preparation(plu_local *l, plu_target target, bool with_values);

/* local_factors.c */
extern const plu_factor_ops plu_local_factor_ops;
plu_status plu_local_analyze(plu_engine *engine, const plu_analysis_request *request, bool with_values,
                             plu_strategy *chosen);

/* local_pivots.c */
/* For each position, the row of A that was its pivot row. Also reads the rest as a back end does; the record is needed.
 */
plu_status plu_local_read(plu_local *local, void *panels, void *diagonal, plu_pivot *pivot_record, int32_t *row_at);
plu_status plu_local_pivots(plu_engine *engine, bool scaled, double _Complex *pivots, int64_t *const orders[2]);

/* local_simplicial.c */
extern const plu_factor_ops plu_simplicial_factor_ops;
/* Takes over the blocks of the analysis, and brings A to the host, during the call that passed it. */
plu_status plu_local_plan_simplicial(plu_local *l);
/* The factors of all of `a`, which has A's pattern, as one block. They start zeroed; close them on failure too. */
plu_status plu_local_unblock(plu_local *l, const plu_scaled *a, plu_simplicial *whole);

/* export_simplicial.c: all but the scales. */
plu_status plu_export_simplicial(plu_local *local, plu_factors *factors);
