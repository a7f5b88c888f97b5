/* job.h: one call of a driver, for any scalar type, and the steps that it goes through.
 * Invariant: a step is collective unless it says otherwise, and returns the same info on every rank. */
#pragma once
#include "exchange.h"

/* A negative info names the bad argument of pdgssvx by its position. */
enum {
    PLU_SLU_BAD_OPTIONS = -1,
    PLU_SLU_BAD_A = -2,
    PLU_SLU_BAD_SCALE_PERM = -3,
    PLU_SLU_BAD_B = -4,
    PLU_SLU_BAD_LDB = -5,
    PLU_SLU_BAD_NRHS = -6,
    PLU_SLU_BAD_GRID = -7,
    PLU_SLU_BAD_LU = -8,
    PLU_SLU_BAD_SOLVE = -9
};

#define PLU_SLU_CHECK(call)                                                                                            \
    do {                                                                                                               \
        int info_ = (call);                                                                                            \
        if (info_ != 0) return info_;                                                                                  \
    } while (0)

/* What an LU structure holds. The solver, and so the analysis, lasts until the structure is freed. */
typedef struct plu_slu_factors {
    Glu_persist_t supernodes;
    plu_solver *solver;
    MPI_Group group;  /* of the solver's ranks, while there is a solver */
    unsigned pinned;  /* the options that PANELLU_OPTIONS has set, as bits */
    bool factored;    /* and not destroyed since */
    int64_t n, rows;  /* as last factored */
    int *given_order; /* the perm_c that the solver was last given, or NULL */
    int64_t given_length;
    int64_t null_vectors;              /* those that the solver projects by */
    int *perm_r, *perm_c;              /* the solver's own */
    bool lu;                           /* a change of factorization brings a new plan */
    bool interchanged;                 /* perm_r holds interchanges, which new values may undo */
    double plans[2];                   /* the counts of analyses and of added factorizations that they go with */
    plu_slu_exchange *to_pivot_rows;   /* under MY_PERMR, applies Pr to a vector */
    plu_slu_exchange *from_pivot_rows; /* and its inverse */
} plu_slu_factors;

typedef struct {
    DiagScale_t DiagScale;
    void *R, *C; /* reals */
    int *perm_r, *perm_c;
} plu_slu_scale_perm;

typedef struct {
    int_t *row_to_proc;
    int *inv_perm_c;
    pxgstrs_comm_t *gstrs_comm;
} plu_slu_solve_tables;

typedef struct {
    /* The arguments. Only `tables`, the errors and `stat` may be NULL. */
    plu_type type;
    superlu_dist_options_t *options;
    const SuperMatrix *a;
    bool whole; /* A is SLU_NC, and each rank has all of A and B */
    plu_slu_scale_perm *scale_perm;
    void *b;
    int ldb, nrhs;
    MPI_Comm comm;
    plu_slu_factors *factors;
    plu_slu_solve_tables *tables;
    void *backward_errors; /* nrhs reals */
    void *error_bounds;    /* nrhs normwise bounds, then nrhs componentwise ones */
    SuperLUStat_t *stat;

    int rank, ranks;
    int64_t n, first_row, rows;
    int *first; /* each rank's first row, and n */
    char message[sizeof((SuperLUStat_t){0}.panellu.message)];
} plu_slu_job;

/* job.c. The first three are not collective. */
int plu_slu_fail(plu_slu_job *job, int info, const char *format, ...) __attribute__((format(printf, 3, 4)));
int plu_slu_no_memory(plu_slu_job *job);
double plu_slu_result(const plu_slu_job *job, const char *key);
/* Spreads the info and message of the first rank that has failed. */
int plu_slu_agree(plu_slu_job *job, int info);
/* 0 if all ranks have the memory that they asked for. */
static inline int plu_slu_allocated(plu_slu_job *job, bool allocated) {
    if (plu_slu_all(job->comm, allocated)) return 0;
    int info = plu_slu_no_memory(job);
    return info != 0 ? info : INT_MAX;
}
/* The info for an outcome of the solver; PLU_ERR_ARG is blamed on `argument`. */
int plu_slu_info(plu_slu_job *job, plu_status status, int argument);
/* The position, from 1, of the pivot of least size. */
int plu_slu_weakest_pivot(plu_slu_job *job);

/* arguments.c: checks the arguments, and finds n and the ranks' rows. */
int plu_slu_check(plu_slu_job *job);

/* configure.c */
int plu_slu_open_solver(plu_slu_job *job);
void plu_slu_close_solver(plu_slu_factors *factors); /* not collective */
int plu_slu_configure_factoring(plu_slu_job *job);
int plu_slu_configure_checking(plu_slu_job *job, bool refine);
/* Whether the caller counts on the pivots' signs. Not collective. */
static inline bool plu_slu_is_symmetric(const plu_slu_job *job) {
    return job->options->RowPerm == NOROWPERM && job->options->SymPattern != NO;
}

static inline plu_transpose plu_slu_transpose(const plu_slu_job *job) {
    static const plu_transpose ops[] = {PLU_NO_TRANSPOSE, PLU_TRANSPOSE, PLU_CONJUGATE_TRANSPOSE};
    return ops[job->options->Trans];
}

/* whole.c: this rank's rows of an SLU_NC matrix, whose arrays the caller frees; and the blocks of X for all ranks. */
int plu_slu_own_rows(plu_slu_job *job, NRformat_loc *rows);
void plu_slu_share_solution(const plu_slu_job *job);

/* factor.c */
int plu_slu_factor(plu_slu_job *job);
/* Makes R and C, as ones, if the options ask for them. False if memory runs out. Not collective. */
bool plu_slu_publish_scales(const plu_slu_job *job);
/* Brings perm_r and perm_c up to date with the factors. */
int plu_slu_publish_orders(plu_slu_job *job, bool refactored);

/* projection.c */
plu_status plu_slu_solve_or_project(const plu_slu_job *job, plu_transpose op, const plu_dense *b, const plu_dense *x);
void plu_slu_stop_projecting(plu_slu_factors *factors);

/* solve.c */
int plu_slu_solve(plu_slu_job *job);

/* batch.c: solves each member on this rank alone, by a job that `shared` and the member make up. It goes on after a
 * failure, and returns the first. */
typedef struct {
    const SuperMatrix *a;
    void *b, *backward_errors;
    int ldb;
    plu_slu_scale_perm scale_perm;
    bool solved;
} plu_slu_member;
int plu_slu_drive_batch(const plu_slu_job *shared, plu_slu_member *members, int count);

/* driver.c */
int plu_slu_drive(plu_slu_job *job);
/* Not collective. */
void plu_slu_free_factors(plu_slu_factors *factors);
void plu_slu_free_tables(plu_slu_solve_tables *tables);
