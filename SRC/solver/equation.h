/* equation.h: op(A) x = b on a solver's present factors, and the ways to bring x within a tolerance on them. */
#pragma once
#include "solver/null_space.h"
#include "solver/refine.h"

/* `callbacks.self` points at the struct, so it must not be moved. */
typedef struct {
    plu_linear_map callbacks;
    plu_solver *solver;
    plu_transpose op;
    bool mirrored;             /* the matrix is the conjugate of op(A), as the adjoint of A^T is; it has no residual */
    const double *unit;        /* of each unknown, in the space: x / unit solves the scaled system */
    plu_projection projection; /* by the caller's null vectors */
    bool deflated;             /* by those that the diagnosis found */
    double negligible;         /* as in a residual job */
    int refinement_steps, gmres_steps;
} plu_equation;

/* Iterations stop a little inside the tolerance, so that the caller's own residual, rounded otherwise, meets it too. */
#define PLU_MARGIN 0.9

/* equation.c */
double plu_default_tolerance(plu_type type);
/* The backward error below which factors stand for A without refinement. */
double plu_exact_error(plu_type factor_type);
/* With `project`, the caller's null vectors apply. */
plu_status plu_equation_open(plu_solver *s, plu_transpose op, bool project, plu_equation *e);
plu_status plu_equation_adjoint(const plu_equation *e, plu_equation *adjoint);
/* x = op(A)^-1 b by the factors, or a generalized inverse if A is singular. x may be b. */
plu_status plu_apply_factors(plu_equation *e, const plu_block *b, const plu_block *x);
/* Sets it->r and the norms. */
plu_status plu_measure(plu_equation *e, plu_iterate *it);
/* The same for one column, which also gives the host its scaled |op(A)||x| + |b|. */
plu_status plu_measure_sizes(plu_equation *e, plu_iterate *one, double *sizes);
/* Applies the factors to it->b, and measures the result. */
plu_status plu_attempt(plu_equation *e, plu_iterate *it);
/* Takes from x what the factors recover of it from op(A) x. A null vector is left, if op(A) has one. */
plu_status plu_keep_null_part(plu_equation *e, const plu_block *x);
double plu_worst_error(const plu_iterate *it);
/* The residual, or the rounding that it may hide, as a share of b. */
double plu_residual_share(plu_type type, const plu_residual_norms *norms);
/* The larger of that and the same in the caller's units, since scales can make the offending rows look small. */
double plu_larger_share(plu_type type, const plu_residual_norms *norms);
/* The first column in which that exceeds `share`, or -1. */
int64_t plu_first_above(plu_type type, const plu_iterate *it, double share);
static inline int64_t plu_first_unresolved(plu_type type, const plu_iterate *it) {
    return plu_first_above(type, it, sqrt(plu_epsilon(type)));
}
static inline bool plu_is_resolved(plu_type type, const plu_residual_norms *norms) {
    return plu_residual_share(type, norms) <= sqrt(plu_epsilon(type));
}
/* A residual above this is a real share of b. */
static inline double plu_real_share(plu_type type) { return pow(plu_epsilon(type), 0.25); }

/* repair.c: these make x better where it misses the tolerance. A miss is not a failure. */
plu_status plu_improve_by_refinement(plu_equation *e, double tolerance, const plu_iterate *it);
/* For errors that are only in rows far below the largest. */
plu_status plu_improve_small_rows(plu_equation *e, double tolerance, plu_iterate *it);
/* Refinement, and then GMRES. With `thorough` false it gives up at the first column that misses. */
plu_status plu_repair(plu_equation *e, double tolerance, bool thorough, plu_iterate *it);

/* spread.c: the same for a singular A, and the columns that are wanted. */
plu_status plu_improve_by_spreading(plu_equation *e, double tolerance, const bool *wanted, const plu_iterate *it);

/* shorten.c: for the unresolved columns that plu_solve_singular has passed. It may yet set one that has `failed`. */
plu_status plu_improve_by_shortening(plu_equation *e, double tolerance, const plu_iterate *it, int64_t *failed);
