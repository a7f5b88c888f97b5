/* handle.h: the inside of a plu_solver, and what the files that implement it ask of each other. */
#pragma once
#include "solver/diagnosis.h"
#include "solver/engine.h"
#include "solver/gmres.h"

#include <complex.h>
#include <math.h>

typedef enum {
    PLU_UNFACTORED,
    PLU_REFUTED, /* A is singular by its pattern of nonzeros, and has no factors */
    PLU_FACTORED
} plu_stage;

/* Whether small pivots are taken for null and fixed: not yet, below sqrt(eps), below eps^(3/4), or no longer. */
typedef enum { PLU_FIXING_UNTRIED, PLU_FIXING_COARSE, PLU_FIXING_FINE, PLU_FIXING_FAILED } plu_fixing;

/* One way to factor. */
typedef struct {
    bool symmetric;  /* L D L^*, rather than LU */
    bool supernodal; /* an LU has fronts for all of A: it is neither simplicial nor peeled */
    bool single;     /* mixed precision */
    bool balanced;   /* see plu_balance */
    bool unmatched;  /* a search does without the scales of a matching */
    plu_strategy strategy;
    plu_fixing fixing;
    int32_t last[PLU_FEW_NULL_VECTORS]; /* unknowns that are eliminated last; see a diagnosis's `anchor` */
    int last_count;
} plu_rung;

/* Where the accuracy ladder stands. Other files write only `outdated`, `whole`, `signs_wanted` and `product_wanted`,
 * which are their requests. */
typedef struct {
    plu_stage stage;
    bool planned;        /* the engine has a plan */
    bool outdated;       /* a hint has changed since */
    bool informed;       /* it was made with values */
    bool used;           /* it has been factored on */
    bool stale;          /* and was made for other values than the present ones */
    bool whole;          /* the factors will be exported or applied unchecked, so no pivot may be fixed */
    bool signs_wanted;   /* so an LU will not do */
    bool product_wanted; /* of the pivots, to which the small ones matter as much as the large */
    bool had_blocks;     /* this pattern has had a simplicial LU that fronts were no rival of */
    bool bordered;       /* the engine stands for A11 and an identity */
    int64_t times;       /* that the caller has had this pattern factored */
    plu_rung rung;
    plu_pivot_summary pivots;
    double sound_pivot; /* the smallest one of the last factors on this plan that proved regular, or 0 */
    char refutation[PLU_MESSAGE_MAX];
} plu_ladder;

/* Each workspace is named after the one file that reserves it. None is allocated until it is needed. */
enum {
    PLU_CONDITION_B,
    PLU_CONDITION_X,
    PLU_DIAGNOSIS_PROBE,
    PLU_EQUATION_SIZES,
    PLU_EQUATION_RESIDUAL,
    PLU_EQUATION_CORRECTION,
    PLU_INERTIA_VECTOR,
    PLU_NULL_BASIS_VECTOR,
    PLU_NULL_BASIS_TRIAL,
    PLU_OVERCOUNT_VECTORS,
    PLU_RANGE_VECTOR,
    PLU_REPAIR_TRIALS,
    PLU_SCHUR_SOLVE_BATCH,
    PLU_SHORTEN_VECTORS,
    PLU_SIGNS_ERROR,
    PLU_SOLVE_B,
    PLU_SOLVE_BEST,
    PLU_SOLVE_X,
    PLU_SPREAD_SHARES,
    PLU_SPREAD_VECTORS,
    PLU_STRONGEST_VECTORS,
    PLU_TRANSFER_SCALED,
    PLU_WEAKEST_VECTORS,
    PLU_WORKSPACES
};

struct plu_solver {
    plu_common common;
    plu_engine *engine;
    plu_ladder ladder;
    plu_diagnosis diagnosis;
    plu_null_space null_space;
    plu_workspace workspaces[PLU_WORKSPACES];
    plu_workspace on_host; /* one vector */
    plu_factors exported;
    plu_fgmres_workspace gmres;
};

static inline plu_type plu_factor_type(const plu_solver *s) {
    return s->ladder.rung.single ? plu_single_of(s->engine->vectors.type) : s->engine->vectors.type;
}

static inline bool plu_forces_cholesky(const plu_solver *s) {
    return s->common.choices.analysis.factorization == PLU_FACTORIZATION_CHOLESKY;
}

static inline bool plu_fixes_pivots(const plu_rung *rung) {
    return rung->fixing == PLU_FIXING_COARSE || rung->fixing == PLU_FIXING_FINE;
}

/* A fixed pivot gets the size 1/eps, which takes its row and column out of the rest. */
static inline bool plu_is_fixed_pivot(const plu_solver *s, double complex scaled) {
    return plu_fixes_pivots(&s->ladder.rung) && cabs(scaled) * plu_epsilon(s->engine->vectors.type) > 0.5;
}

static inline plu_status plu_reserve(plu_solver *s, int workspace, int64_t cols, plu_block *block) {
    return plu_workspace_reserve(&s->engine->vectors, &s->workspaces[workspace], cols, block);
}

/* An array on the host with an item for each of this rank's rows. Collective. */
#define PLU_NEW_ROWS(s, array)                                                                                         \
    plu_vectors_agree(&(s)->engine->vectors, PLU_NEW_ZERO(&(s)->common.context, array, (s)->engine->vectors.rows))

static inline double plu_modulus(double complex x) { return cimag(x) == 0 ? fabs(creal(x)) : cabs(x); }

/* x / |x|, or 1 where that is not defined. */
static inline double complex plu_sign(double complex x) {
    double size = plu_modulus(x);
    return size > 0 && isfinite(size) ? x / size : 1;
}

/* handle.c */
void plu_release_export(plu_solver *s);
void plu_release_workspaces(plu_solver *s);
/* Refuses a NULL pointer on any rank. */
static inline plu_status plu_require_output(plu_solver *s, const char *name, const void *pointer) {
    return plu_vectors_agree(&s->engine->vectors,
                             pointer ? PLU_OK : plu_fail(&s->common.context, PLU_ERR_ARG, "%s is NULL", name));
}
/* Checks that the view has this rank's rows and A's type. Not collective. */
plu_status plu_check_vectors(plu_solver *s, const char *name, const plu_dense *view);

/* ladder.c */
/* Factors of all of A, or of A11 if `bordered`. */
plu_status plu_require_factors(plu_solver *s, bool bordered);
/* The same, but an A that the structural check has refused is factored after all. */
plu_status plu_require_even_singular_factors(plu_solver *s, bool bordered);
/* Does some work on the present factors, and says whether they were good enough for it. */
typedef plu_status plu_goal(void *self, bool *met);
/* Factors A in ever safer ways until the goal is met. The ladder's end is not a failure. */
plu_status plu_climb(plu_solver *s, plu_goal *goal, void *self, bool *met);
/* The same, but past the structural check. */
plu_status plu_climb_even_if_singular(plu_solver *s, plu_goal *goal, void *self, bool *met);
/* Factors on the plain rung, and if that misses the goal on the present one again. */
plu_status plu_try_plain_rung(plu_solver *s, plu_goal *goal, void *self, bool *met);
/* Factors again on the first symmetric rung, or on the present one if A is not symmetric to rounding. */
plu_status plu_return_to_symmetric(plu_solver *s);

/* rung.c */
typedef enum { PLU_NOWHERE, PLU_SAME_PLAN, PLU_NEW_PLAN } plu_move;
double plu_null_pivot_size(plu_type type, plu_fixing fixing);
plu_pivot_rule plu_rule_of_rung(const plu_solver *s);
/* Whether the scales differ so widely that they may be to blame for what the factors show, and are not balanced. */
plu_status plu_needs_balance(plu_solver *s, bool *needs);
plu_move plu_next_rung(const plu_solver *s, bool needs_balance, plu_rung *next);
bool plu_can_climb(const plu_solver *s);
bool plu_can_still_search(const plu_solver *s);
/* A search without a matching's scales or a balance. False if the options forbid it. */
bool plu_plain_rung(const plu_solver *s, plu_rung *plain);

/* exact.c */
plu_status plu_factors_are_exact(plu_solver *s, bool *exact);
/* Climbs until they are, in full precision, and meet the goal `whole`. Without one it also stops once A has proved
 * singular. Or else PLU_INACCURATE. */
plu_status plu_make_exact(plu_solver *s, plu_goal *whole, void *self);
/* The same on the plain rung alone, where a miss is no failure. */
plu_status plu_make_plainly_exact(plu_solver *s, plu_goal *whole, void *self, bool *met);

/* export_check.c: the normwise error of the exported L U, in the scaled units and in the caller's. */
plu_status plu_measure_export(plu_solver *s, double *scaled, double *unscaled);

/* pivot_list.c */
/* All n pivots in the order of elimination, with the row and the column of A in which each stands. */
typedef struct {
    double complex *values;
    int64_t *rows, *cols;
} plu_pivot_list;
/* The list starts zeroed, and is freed on failure too. */
plu_status plu_list_pivots(plu_solver *s, bool scaled, plu_pivot_list *list);
void plu_pivot_list_free(plu_solver *s, plu_pivot_list *list);
/* Whether no scaled pivot lies between eps^(3/4) and eps^(1/2), or none between that and eps^(1/4). */
plu_status plu_pivots_have_gap(plu_solver *s, bool *gap);
/* The column of A, from 0, whose pivot has this position. */
plu_status plu_pivot_column(plu_solver *s, int32_t position, int64_t *column);

/* signs.c */
plu_status plu_is_hermitian(plu_solver *s, bool *hermitian);
/* For any factors: whether refinement converges outside the diagnosed null space, where A is then regular. */
plu_status plu_refinement_converges(plu_solver *s, bool *converges);
/* For Hermitian factors: whether the signs of D, with the null space that the diagnosis has found, give A's inertia. */
plu_status plu_prove_inertia(plu_solver *s, bool *proved);

/* solve.c */
/* Checks the arguments that plu_solve takes, and that there are factors. */
plu_status plu_check_system(plu_solver *s, bool bordered, plu_transpose op, const plu_dense *b, const plu_dense *x);
/* plu_solve with this value of the option check, for arguments that passed that check. */
plu_status plu_solve_system(plu_solver *s, int check, plu_transpose op, const plu_dense *b, const plu_dense *x);

/* transfer.c */
/* Refuses a NaN or an infinity in these columns of a caller's array, which has at most A's rows. */
plu_status plu_check_finite_columns(plu_solver *s, const char *name, const plu_dense *b, int64_t first, int64_t count);
/* Copy between a block in the space and the caller's columns from `first` on. */
plu_status plu_fetch_columns(plu_solver *s, const plu_dense *view, int64_t first, const plu_block *block);
plu_status plu_deliver_columns(plu_solver *s, const plu_block *block, const plu_dense *view, int64_t first);
/* The one host vector, of A's type, and copies between it and the space. */
plu_status plu_host_vector(plu_solver *s, void **values);
plu_status plu_move_vector(plu_solver *s, const plu_block *x, plu_memory to);
/* The rest spoil the host vector. These two multiply or divide by a scale in the space, unless it is NULL. */
plu_status plu_read_scaled(plu_solver *s, const plu_block *x, const double *scale, bool divide, double complex *to);
plu_status plu_write_scaled(plu_solver *s, const double complex *from, const double *scale, bool divide,
                            const plu_block *x);
/* The same for the index-th of some vectors with entries in [-1, 1), which do not depend on how rows are spread. */
plu_status plu_write_arbitrary(plu_solver *s, int64_t index, const double *scale, bool divide, const plu_block *x);
double plu_arbitrary(int64_t row, int64_t index);
plu_status plu_conjugate_columns(plu_solver *s, const plu_block *x);
/* The first row of all ranks, from 0, in which a vector of A's type on the host is largest. */
plu_status plu_largest_row(plu_solver *s, const void *values, int64_t *row);
/* The largest scale over the least, of the rows times that of the columns; and whether that exceeds 1/sqrt(eps). */
plu_status plu_spread_of_scales(plu_solver *s, double *spread);
plu_status plu_scales_are_wild(plu_solver *s, bool *wild);
/* Real vectors in the space, and a copy of one from the host. */
plu_status plu_reserve_reals(plu_solver *s, int workspace, int64_t cols, double **values);
plu_status plu_send_reals(plu_solver *s, const double *host, double *values);
