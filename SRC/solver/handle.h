/* handle.h: the inside of a plu_solver, and what the files that implement it ask of each other. */
#pragma once
#include "solver/engine.h"
#include "solver/gmres.h"
#include "solver/null_space.h"
#include "solver/refine.h"

#include <complex.h>
#include <math.h>

typedef enum {
    PLU_UNFACTORED,
    PLU_REFUTED, /* A is singular by its pattern of nonzeros, and has no factors */
    PLU_FACTORED
} plu_stage;

typedef enum { PLU_UNEXAMINED, PLU_REGULAR, PLU_DEFICIENT } plu_verdict;

/* Where the accuracy ladder stands. */
typedef struct {
    plu_stage stage;
    bool planned;  /* the engine has a plan */
    bool outdated; /* a hint has changed since */
    bool informed; /* it was made with values */
    int uses;      /* matrices factored on it, counted up to 2; from the second on it may be stale */
    plu_strategy strategy;
    bool single;   /* mixed precision */
    bool bordered; /* the engine stands for A11 and an identity */
    plu_pivot_summary pivots;
    plu_verdict verdict;
    bool was_deficient; /* the verdict on the values that the plan was made for */
    bool mild_scales;   /* see plu_survey_scales */
    int64_t left_count; /* null vectors found for these factors and left_op; 0 if none were */
    plu_transpose left_op;
    char refutation[PLU_MESSAGE_MAX];
} plu_ladder;

enum {
    PLU_ROOM_B,
    PLU_ROOM_X,
    PLU_ROOM_RESIDUAL,
    PLU_ROOM_TRIAL,
    PLU_ROOM_BEST,
    PLU_ROOM_PROBE,
    PLU_ROOM_LEFT,
    PLU_ROOM_SPREAD,
    PLU_ROOM_SHARES,
    PLU_ROOM_HALF,
    PLU_ROOMS
};

struct plu_solver {
    plu_common common;
    plu_engine *engine;
    int auto_threads;
    plu_ladder ladder;
    plu_null_space null_space;
    plu_room rooms[PLU_ROOMS];
    plu_room on_host; /* one vector */
    plu_room moduli;  /* two real vectors on the host */
    plu_factors exported;
    plu_fgmres_room gmres;
};

/* op(A) x = b on the present factors. `callbacks.self` points at the struct, so it must not be moved. */
typedef struct {
    plu_linear_map callbacks;
    plu_solver *solver;
    plu_transpose op;
    plu_projection projection;
    int refinement_steps, gmres_steps;
} plu_equation;

/* x / |x|, or 1 where that is not defined. */
static inline double complex plu_sign(double complex x) {
    double size = cabs(x);
    return size > 0 && isfinite(size) ? x / size : 1;
}

/* handle.c */
void plu_release_rooms(plu_solver *s);
/* Refuses a NULL pointer on any rank. */
static inline plu_status plu_require_output(plu_solver *s, const char *name, const void *pointer) {
    return plu_vectors_agree(&s->engine->vectors,
                             pointer ? PLU_OK : plu_fail(&s->common.context, PLU_ERR_ARG, "%s is NULL", name));
}
/* Checks that the view has this rank's rows and A's type. Not collective. */
plu_status plu_check_vectors(plu_solver *s, const char *name, const plu_dense *view);

/* equation.c */
double plu_default_tolerance(plu_type type);
plu_status plu_equation_open(plu_solver *s, plu_transpose op, bool project, plu_equation *e);
/* Applies the factors to it->b, and measures the result. Sets it->r. */
plu_status plu_attempt(plu_equation *e, plu_iterate *it);
/* Refines one column with corrections of the caller's making. */
typedef plu_status plu_correction(void *self, const plu_block *r, const plu_block *z);
plu_status plu_refine_with(plu_equation *e, plu_correction *correct, void *self, double tolerance, int max_steps,
                           const plu_iterate *one, int *steps);
/* These make x better, on the same factors, where it misses the tolerance. */
plu_status plu_improve_by_refinement(plu_equation *e, double tolerance, const plu_iterate *it);
plu_status plu_improve_by_gmres(plu_equation *e, double tolerance, const plu_iterate *it);

/* ladder.c */
/* Factors of all of A, or of A11 if `bordered`. */
plu_status plu_require_factors(plu_solver *s, bool bordered);
/* Whether there is a safer way to factor A, and factors it in that way. */
bool plu_can_climb(const plu_solver *s);
plu_status plu_climb(plu_solver *s);
/* Climbs until the factors alone, without refinement, stand for A. PLU_INACCURATE if the ladder ends before. */
plu_status plu_make_exact(plu_solver *s);

/* repair.c */
/* After an attempt, climbs as far as the tolerance needs. A miss is not a failure: x is then the best found. */
plu_status plu_repair(plu_equation *e, double tolerance, plu_iterate *it);
double plu_worst_error(const plu_iterate *it);
/* The first column whose scaled residual is a real share of its b, or -1. */
int64_t plu_unresolved_column(plu_type type, const plu_iterate *it);

/* After a deficient verdict: the first unresolved column that the size of a true solution does not explain, or -1. */
plu_status plu_failed_column(plu_equation *e, const plu_iterate *it, int64_t *column);
/* Tries for a shorter x where that column, and any later one, fails. Leaves the first that still does, or -1. */
plu_status plu_rescue_columns(plu_equation *e, double tolerance, const plu_iterate *it, int64_t *column);
/* Whether that column would fail on any other factors. */
plu_status plu_is_hopeless(plu_equation *e, const plu_iterate *it, int64_t column, bool *hopeless);

/* spread.c */
/* Refines the columns that miss the tolerance because A is singular. */
plu_status plu_improve_by_spreading(plu_equation *e, double tolerance, const plu_iterate *it);

/* export.c */
void plu_release_export(plu_solver *s);

/* singularity.c */
/* Solves for an arbitrary right-hand side, with refinement or without, and returns the backward error. */
plu_status plu_probe(plu_solver *s, bool refine, double *error);
/* Solves with the adjoint of op(A) for the index-th arbitrary right-hand side, into the host vector. If A is nearly
 * singular, that is nearly a left null vector of op(A). */
plu_status plu_seek_left_vector(plu_solver *s, plu_transpose op, int index);
/* Makes x orthogonal to what is nearly a right null vector, if op(A) is nearly singular. */
plu_status plu_remove_null_part(plu_equation *e, const plu_block *x);
/* Whether the smallest pivot hints at a singular matrix. */
bool plu_pivots_suspect(const plu_solver *s);
/* The share of one scaled b, in the 2-norm, that lies along a left null vector of a singular op(A). One step of inverse
 * iteration finds a mixture of all such vectors; the `sharp` second step rids it of the smooth modes. */
plu_status plu_share_outside_range(plu_equation *e, const plu_block *b, bool sharp, double *share);
/* Notes whether the scales are so alike that they can neither cause nor hide ill-conditioning. */
plu_status plu_survey_scales(plu_solver *s);
/* Sets the ladder's verdict, or leaves it open if the factors are too poor to tell. */
plu_status plu_examine(plu_solver *s, plu_transpose op);

/* solve.c */
/* Checks the arguments that plu_solve takes, and that there are factors. */
plu_status plu_check_system(plu_solver *s, bool bordered, plu_transpose op, const plu_dense *b, const plu_dense *x);
/* plu_solve, for arguments that passed that check. */
plu_status plu_solve_system(plu_solver *s, plu_transpose op, const plu_dense *b, const plu_dense *x);

/* transfer.c */
/* Refuses a NaN or an infinity in these columns of a caller's array, which has at most A's rows. */
plu_status plu_check_finite_columns(plu_solver *s, const char *name, const plu_dense *b, int64_t first, int64_t count);
/* Copy between a block in the space and the caller's columns from `first` on. */
plu_status plu_fetch_columns(plu_solver *s, const plu_dense *view, int64_t first, const plu_block *block);
plu_status plu_deliver_columns(plu_solver *s, const plu_block *block, const plu_dense *view, int64_t first);
/* The one host vector, of A's type, and copies between it and the space. */
plu_status plu_host_vector(plu_solver *s, void **values);
plu_status plu_move_vector(plu_solver *s, const plu_block *x, plu_memory to);
/* Adds |x| to a real vector on the host. Spoils the host vector. */
plu_status plu_add_moduli(plu_solver *s, const plu_block *x, double *sum);
/* The two real vectors on the host, one after the other: zeroed, or set to |op(A)||x| + |b| and |x|. */
plu_status plu_host_reals(plu_solver *s, double **pair);
plu_status plu_denominators(plu_solver *s, plu_transpose op, const plu_iterate *one, double **pair);
