/* engine.h: all that the accuracy ladder needs of a matrix and its factors. One engine holds them in one process
 * (local.c); another can spread them over ranks.
 * Invariant: every operation but `close` is collective, and gives all ranks the same status, message and figures. */
#pragma once
#include "backend/backend.h"
#include "solver/strategy.h"
#include "solver/vectors.h"

typedef struct plu_engine plu_engine;

typedef struct {
    /* Checks the view, and takes its pattern unless that is the one held and `anew` is false. *fresh says that it did,
     * which drops the plan. Then takes and scales the values, if there are any: PLU_ERR_ARG names one that is not
     * finite, and PLU_SINGULAR a row or column of zeros. Sets n, first_row, base, has_values, vectors.type,
     * vectors.rows and the result nnz. */
    plu_status (*import)(plu_engine *engine, const plu_sparse *a, bool anew, bool *fresh);
    /* Analyzes the matrix held as plu_analysis_make does, and opens a back end. A plan made
     * without values is kept if it suits them. The first plan for a pattern sets vectors.space and vectors.kernels.
     * Sets on_gpu and the result device_bytes_estimate. */
    plu_status (*plan)(plu_engine *engine, const plu_plan_request *request, plu_strategy *chosen);
    /* Sets row_scale and col_scale. */
    plu_status (*factor)(plu_engine *engine, bool single, const plu_pivot_rule *rule, plu_pivot_summary *summary);
    /* Applies the factors once; x may be b. */
    plu_status (*solve)(plu_engine *engine, plu_transpose op, const plu_block *b, const plu_block *x);
    /* The kernel of that name for op(A), with norms over all ranks. The engine supplies job->a and job->conjugate. */
    plu_status (*residual)(plu_engine *engine, plu_transpose op, plu_residual_job *job, plu_residual_norms *norms);
    /* y = op(A) x, for one vector. */
    plu_status (*multiply)(plu_engine *engine, plu_transpose op, const plu_block *x, const plu_block *y);
    /* x = L^-1 x or L^-H x, for one vector in A's numbering and factors without interchanges. Nothing is scaled. */
    plu_status (*solve_lower)(plu_engine *engine, bool adjoint, const plu_block *x);
    /* The column of A, from 0, at a summary's smallest_position. */
    plu_status (*column_at)(plu_engine *engine, int32_t position, int64_t *column);
    /* All n pivots of A or the `scaled` A in the order of elimination, and the row and the column that each stands in.
     */
    plu_status (*pivots)(plu_engine *engine, bool scaled, double _Complex *pivots, int64_t *const orders[2]);
    void (*close)(plu_engine *engine); /* frees it too */
} plu_engine_ops;

/* The first member of an engine's own struct. Its maker sets ops, common and vectors.ranks. */
struct plu_engine {
    const plu_engine_ops *ops;
    plu_common *common;
    plu_vectors vectors;
    int64_t n, first_row; /* the order of A; this rank's first row, from 0 */
    int base;             /* from which messages number rows and columns */
    bool has_values;
    bool on_gpu;                         /* the factors are, wherever the vectors may be */
    const double *row_scale, *col_scale; /* this rank's, in the space, and not NULL */
};

/* For engines. `a` has the rank's rows, on the host; rows and columns are those of all of A, from 0. */
plu_status plu_refuse_entry(const plu_engine *engine, const plu_csr *a, int64_t k, int64_t column); /* not finite */
/* PLU_OK if both are negative, or structural_check is off. */
plu_status plu_refuse_zeros(const plu_engine *engine, int64_t row, int64_t column);

/* Makes an engine; sets *engine as soon as there is something to close. */
typedef plu_status plu_engine_maker(plu_common *common, void *argument, plu_engine **engine);
plu_engine_maker plu_local_engine;

/* plu_create with any heap (NULL: the system's) and engine. The
 * thread count that `make` leaves in the context is what "auto" means. *solver is NULL unless there is an engine. */
plu_status plu_create_with(const plu_heap *heap, plu_engine_maker *make, void *argument, plu_solver **solver);
