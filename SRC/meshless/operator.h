/* operator.h: the inside of an operator. Its definition is a list of summands, with their coefficients and each row's
 * kind; building adds the weights, and assembly the system. */
#pragma once
#include "meshless/cloud.h"

/* The numbers of these words are stored in files. */
typedef enum { PLU_DCPSE, PLU_RBFFD, PLU_AUTO_METHOD } plu_operator_method;
typedef struct {
    int method, order, classic, identity_rows; /* a negative order is left to the plan, as is... */
    int neighbors;                             /* ...a negative number here */
    int no_ghosts, no_upwind;
    double width, tolerance; /* a negative tolerance turns the check off */
} plu_operator_settings;

enum { PLU_MOST_ORDER = 12, PLU_MOST_DERIVATIVES = 8, PLU_MOST_GROWN = 2000, PLU_EFFORTS = 4 };
#define PLU_DEFAULT_TOLERANCE 0.1

/* What the settings come to for a definition and a cloud. */
typedef struct {
    int method, order, neighbors; /* the last is 0 unless the operator finds its own */
    bool fittable;                /* the kernels of fit.h can serve it */
    bool fitted, automatic;       /* they do; and the method was left open */
} plu_operator_plan;

/* The rows from which the system is made: the operator's own, and those of any ghosts after them. */
typedef struct {
    plu_stencil_set set;
    plu_closure_job job; /* keeps the arrays, as do the next */
    double *x, *weight, *diagonal;
    double *doubt;         /* of the last extrapolated source, if `doubted` */
    plu_summand *summands; /* the operator's, and those that continue components to the ghosts */
    int summand_count, blocks;
    int64_t ghosts, longest;
    bool doubted;
    bool extrapolates; /* the terms without a derivative, to the facing points */
} plu_closure;

struct plu_operator {
    plu_cloud *cloud;
    plu_support *support;
    plu_arena arena;
    plu_operator_settings settings;

    int dimension;         /* 0 until the first term or boundary, which also fixes... */
    int64_t rows;          /* ...the length of the columns below */
    plu_summand *summands; /* on the host */
    int summand_count, coefficient_count, kind_count;
    double *coefficients;
    int32_t *kinds;
    int boundary_column[PLU_MAX_COMPONENTS]; /* 1 + the first of a boundary's coefficients; 0 if it has none */
    unsigned means, fluxes;                  /* a bit for each component with a fixed mean, or a flux of its own */
    int surface_column;                      /* 1 + the first column of the surface's normals; 0 for a volume */
    double *source;                          /* at the boundary, with... */
    int64_t source_rows, source_columns;     /* ...so many columns; 0 if it is to be extrapolated */

    int effort; /* which of the ways to repair an unstable system is in use; 0 for none */
    plu_operator_plan plan;
    plu_geometry geometry;
    int64_t facing;       /* points with a flux; -1 until the geometry has been surveyed */
    plu_search own_lists; /* unless the support's serve */
    const plu_search *lists;

    int64_t version; /* of the cloud's points, for which `set` was built; 0 if it was not */
    plu_stencil_set set;
    int blocks;
    double *scale;
    int32_t *fault;
    int64_t fault_rows; /* 0 unless the last build refused a row */

    bool assembled;
    plu_closure closure;
    plu_system_job system;
    plu_lists pattern;
    unsigned floating; /* the components whose constants the system annihilates */
    uint64_t factored; /* the stamp that a solver last gave the system, or 0 */

    bool checkable;                          /* the second discretization has been computed */
    double *second_weight, *second_diagonal; /* laid out like the closure's */
    double estimate;                         /* of the last solve's relative error, or NaN */
    int64_t worst_point;

    plu_sparse_view matrix_view;
    void *mirrors[5];
};

/* Makes an operator on a support, which it then holds. */
plu_status plu_operator_on(plu_cloud *cloud, plu_support *support, plu_operator **op);
/* Starts a call that adds at most so many summands and columns of coefficients. It adds them only once it cannot fail.
 */
plu_status plu_operator_begin_change(plu_operator *op, int summands, int columns);
/* Appends a checked term to the rows of one kind. */
plu_status plu_operator_append(plu_operator *op, double factor, const plu_term *term, int kind);

/* Numbers the blocks, and makes the plan. */
void plu_operator_make_plan(plu_operator *op);
/* Fills in `geometry` and `facing`, unless that has been done since the plan was made. */
plu_status plu_operator_survey(plu_operator *op);
/* Points `lists` at the stencils that the plan asks for. */
plu_status plu_operator_find_lists(plu_operator *op);
/* Builds again, with that effort. */
plu_status plu_operator_build_with(plu_operator *op, int effort);
/* Readies a job of fitted.h for a set and its summands. */
plu_status plu_fitted_prepare(plu_operator *op, const plu_stencil_set *set, const plu_summand *summands, int count,
                              int degree, plu_fitted_job *job);
/* Runs it by RBF-FD. Refuses a point that gets no stencil. */
plu_status plu_fitted_run(plu_operator *op, plu_fitted_job *job, int64_t items, int64_t longest);
/* A borrowed list of the monomials up to a degree. */
plu_status plu_upload_monomials(plu_executor *exec, int axes, int degree, const plu_monomial **monomials);

/* Makes `closure` for a built operator. */
plu_status plu_operator_close(plu_operator *op);
/* Amends weights that the job has just computed, if the closure extrapolates. */
plu_status plu_closure_extrapolate(plu_operator *op, const plu_fitted_job *job);
/* Completes columns as long as the closure, which begin with what the caller has given. */
plu_status plu_closure_give(plu_operator *op, double *given, int64_t cols);
/* The right sides of an assembled system, in a borrowed array of the matrix's type. */
plu_status plu_operator_form_side(plu_operator *op, const plu_dense *given, plu_dense *b);

/* Lays out `set` for the plan and the lists, and reserves its arrays. */
plu_status plu_operator_lay_out(plu_operator *op);
/* Lengthens the kinds to so many components, with interior rows. */
plu_status plu_operator_extend_kinds(plu_operator *op, int components);
/* Starts a public call that needs the weights. */
plu_status plu_operator_begin_use(plu_operator *op);
/* The estimated error, over the largest entry, with which the factored system would find a long wave. */
plu_status plu_operator_probe(plu_operator *op, plu_solver *solver, double *estimate);
/* Sets the results of the check for the unknowns x, and returns PLU_INACCURATE above the tolerance. */
plu_status plu_operator_check(plu_operator *op, plu_solver *solver, const plu_dense *x);

static inline plu_executor *plu_executor_of(const plu_operator *op) { return &op->cloud->exec; }
/* Cells about as wide as a ring of links. */
static inline plu_status plu_operator_sort_cells(plu_operator *op) {
    return plu_grid_sort_for_nearest(&op->cloud->grid, 4 * op->dimension);
}
static inline int plu_axes_of(const plu_operator *op) { return op->dimension - (op->surface_column > 0); }
static inline int plu_highest_order(const plu_operator *op) {
    int highest = 0;
    for (int s = 0; s < op->summand_count; s++) highest = PLU_MAX(highest, op->summands[s].order);
    return highest;
}
static inline int64_t plu_rows_now(const plu_operator *op) {
    const plu_positions *queries = &op->support->search.queries;
    return queries->x ? queries->count : op->cloud->grid.owned;
}
/* The rows that get stencils: those in the cloud's range. */
static inline int64_t plu_first_row(const plu_operator *op) { return op->set.own ? op->cloud->grid.first : 0; }
static inline int64_t plu_rows_in_range(const plu_operator *op) {
    return op->set.own ? PLU_MAX(PLU_MIN(op->cloud->grid.end, op->set.rows) - op->cloud->grid.first, 0) : op->set.rows;
}
static inline int64_t plu_typical_length(const plu_operator *op) { return op->set.pairs / PLU_MAX(op->set.rows, 1); }
