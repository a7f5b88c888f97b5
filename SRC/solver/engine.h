/* engine.h: all that the accuracy ladder needs of a matrix and its factors. One engine holds them in one process
 * (local.c); another can spread them over ranks.
 * Invariant: everything but `close` is collective, and gives all ranks the same status, message and figures. */
#pragma once
#include "backend/backend.h"
#include "solver/common.h"
#include "solver/vectors.h"

typedef struct plu_engine plu_engine;

/* The operations on A, which are the same whatever factors it. */
typedef struct {
    /* Checks the view, and takes its pattern unless that is the one held and `anew` is false. *fresh says that it did,
     * which drops the plan. Then takes the values, if there are any. Sets n, first_row, base, has_values, vectors.type,
     * vectors.rows and the result nnz. */
    plu_status (*import)(plu_engine *engine, const plu_sparse *a, bool anew, bool *fresh);
    /* Scales the values, symmetrically unless the engine's symmetry is PLU_GENERAL. PLU_ERR_ARG names one that is not
     * finite, and PLU_SINGULAR a row or column of zeros. */
    plu_status (*scale)(plu_engine *engine);
    /* A quick look at the unscaled values, which may spare the next; it may be NULL. */
    bool (*is_far_from_symmetric)(plu_engine *engine);
    /* For symmetric scales. Unless `where` is NULL or A is Hermitian, it gets the row and column of an entry that keeps
     * A from that. */
    plu_status (*find_symmetry)(plu_engine *engine, plu_symmetry *found, int64_t *where);
    /* Whether no diagonal entry of the scaled A is weak. */
    plu_status (*has_strong_diagonal)(plu_engine *engine, bool *strong);
    /* The kernel of that name for op(A), with norms over all ranks. The engine supplies job->a and job->conjugate. */
    plu_status (*residual)(plu_engine *engine, plu_transpose op, plu_residual_job *job, plu_residual_norms *norms);
    /* y = op(A) x, for one vector. */
    plu_status (*multiply)(plu_engine *engine, plu_transpose op, const plu_block *x, const plu_block *y);
} plu_matrix_ops;

/* The operations on a plan and its factors. */
typedef struct {
    /* Schedules the plan in factor_space, for factors in float if `single`. Sets vectors.space, vectors.kernels and the
     * result device_bytes_estimate. A GPU that is `optional` and cannot take the plan gives way to the host. */
    plu_status (*schedule)(plu_engine *engine, bool single, bool optional);
    /* Sets row_scale and col_scale. */
    plu_status (*factor)(plu_engine *engine, bool single, const plu_pivot_rule *rule, plu_pivot_summary *summary);
    /* Applies the factors once; x may be b. */
    plu_status (*solve)(plu_engine *engine, plu_transpose op, const plu_block *b, const plu_block *x);
    /* The column of A, from 0, at a summary's smallest_position. */
    plu_status (*column_at)(plu_engine *engine, int32_t position, int64_t *column);
    /* All n pivots of A or the `scaled` A in the order of elimination, and the row and the column that each stands in.
     */
    plu_status (*pivots)(plu_engine *engine, bool scaled, double _Complex *pivots, int64_t *const orders[2]);
} plu_factor_ops;

/* The first member of an engine's own struct. Its maker sets the first seven. */
struct plu_engine {
    const plu_matrix_ops *matrix;
    const plu_factor_ops *factors;
    /* Replaces the plan by one from plu_analysis_make, which sees the values only if asked to. Sets the results, and
     * the `factors` that suit it. */
    plu_status (*analyze)(plu_engine *engine, const plu_analysis_request *request, bool with_values,
                          plu_strategy *chosen);
    void (*close)(plu_engine *engine); /* frees it too */
    plu_common *common;
    int ranks;
    plu_vectors vectors;
    int64_t n, first_row; /* the order of A; this rank's first row, from 0 */
    int base;             /* from which messages number rows and columns */
    plu_memory given_in;  /* the device's, if any rank's A was there */
    bool has_values;
    bool just_analyzed;    /* the last call was plu_analyze, with values, and succeeded */
    bool same_values;      /* those have come again, so their scales stand */
    bool has_view;         /* the call that passed A has not returned, so its arrays may still be read */
    plu_symmetry symmetry; /* that the scales and the next plan rely on; a real A is PLU_HERMITIAN or neither */
    bool symmetric_plan;
    bool simplicial;         /* the factors have no fronts (cpu/simplicial.h) */
    bool reducible;          /* and gain much from their blocks */
    bool may_peel;           /* A may be symmetric but for Dirichlet rows (peeling.h) */
    plu_symmetry peeled;     /* unless it is PLU_GENERAL, the factors are those of the rest, which has this symmetry */
    bool unrivalled;         /* fronts in their place might not fit in memory */
    plu_target target;       /* of this pattern's plans */
    bool gpu_tried;          /* for this pattern, under device=auto */
    plu_kept_ordering kept;  /* where the analysis runs */
    bool blind;              /* there is a plan, made without values */
    plu_space *factor_space; /* wherever the vectors may be; NULL until a pattern's first plan */
    const double *row_scale, *col_scale; /* this rank's, in the vectors' space, and not NULL */
};

/* Whether the caller has asked that rows move only with their columns. */
static inline bool plu_rows_stay(const plu_engine *engine) {
    return engine->common->choices.analysis.pivoting == PLU_PIVOTING_SYMMETRIC;
}

/* Takes A, as the operation `import` does. */
plu_status plu_engine_import(plu_engine *engine, const plu_sparse *a, bool anew, bool *fresh);
/* Whether the pattern held, which the CPU has factored so many times, should be analyzed anew for the GPU. */
bool plu_engine_should_move(plu_engine *engine, int64_t times);
/* Takes A again for that. */
plu_status plu_engine_move(plu_engine *engine, const plu_sparse *a);
/* Scales A and sets its symmetry, which is looked for only if `seek`. The option factorization may refuse the outcome.
 */
plu_status plu_engine_scale(plu_engine *engine, bool seek);
/* Analyzes and schedules the matrix held. The first plan for a pattern chooses the device. */
plu_status plu_engine_plan(plu_engine *engine, const plu_analysis_request *request, bool single, plu_strategy *chosen);
void plu_engine_close(plu_engine *engine);
/* Refuses `what` unless all of A is in this process. */
plu_status plu_require_local(const plu_engine *engine, const char *what);

/* For engines. `a` has the rank's rows, on the host; rows and columns are those of all of A, from 0. */
PLU_INTERNAL plu_status plu_refuse_entry(const plu_engine *engine, const plu_csr *a, int64_t k,
                                         int64_t column); /* not finite */
/* PLU_OK if both are negative, or structural_check is off. */
PLU_INTERNAL plu_status plu_refuse_zeros(const plu_engine *engine, int64_t row, int64_t column);

/* Makes an engine; sets *engine as soon as there is something to close. */
typedef plu_status plu_engine_maker(plu_common *common, void *argument, plu_engine **engine);
PLU_INTERNAL plu_engine_maker plu_local_engine;

/* plu_create with any heap (NULL: the system's) and engine. The
 * thread count that `make` leaves in the context is what "auto" means. *solver is NULL unless there is an engine. */
PLU_INTERNAL plu_status plu_create_with(const plu_heap *heap, plu_engine_maker *make, void *argument,
                                        plu_solver **solver);
