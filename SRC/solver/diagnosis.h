/* diagnosis.h: whether A is singular to working precision, and if so what its null space is.
 * Invariant: a verdict is drawn from the present factors, and never changes them. */
#pragma once
#include "solver/deflation.h"
#include "solver/equation.h"

typedef enum {
    PLU_UNEXAMINED,
    PLU_REGULAR,
    PLU_DEFICIENT, /* singular, and the deflated factors are a generalized inverse */
    PLU_CROWDED,   /* singular, with more null vectors than were sought */
    PLU_UNDECIDED  /* the factors are too poor to tell, or to reveal the whole null space */
} plu_verdict;

/* How well A was shown to be singular. Poor factors can feign a null vector, so better ones may overrule them. */
typedef enum {
    PLU_LOOSELY,        /* by vectors whose residuals were far above rounding */
    PLU_IN_WILD_SCALES, /* by better ones, but only in such scales */
    PLU_FIRMLY
} plu_proof;

typedef struct {
    plu_verdict verdict;
    bool singular;      /* has been proved, by these factors or earlier ones of the same values */
    plu_proof proof;    /* of that */
    bool missed;        /* such factors have failed a b, but one in the range too */
    bool counted;       /* `fixed` and `null` add up to the rank deficiency */
    bool confirmed;     /* and plu_has_sound_pair has not refuted that, or plu_confirm_regular has borne it out */
    bool seems_regular; /* see plu_is_plainly_regular */
    bool signs_proved;  /* see plu_prove_inertia */
    double error;       /* the factors' backward error in A's weakest regular direction */
    int64_t anchor;     /* see plu_weakest, for the first null vector; -1 if there is none */
    int64_t fixed;      /* null pivots that the factorization fixed, each of which takes an unknown out of A */
    plu_deflation null; /* the other null vectors */
} plu_diagnosis;

enum { PLU_FEW_NULL_VECTORS = 8 }; /* more are cheaper to fix than to find one by one */

/* diagnosis.c */
/* Starts afresh for new factors, which are of `new_values` or of those before. */
void plu_forget_diagnosis(plu_solver *s, bool new_values);
/* Whether U is A itself, which is then regular however large its inverse is. */
bool plu_factors_are_triangle(const plu_solver *s);
/* Whether the factors' pivots call for a diagnosis. */
bool plu_pivots_suspect(const plu_solver *s);
/* Whether one solve shows the factors sound, and A most likely regular. It sets no verdict. */
plu_status plu_is_plainly_regular(plu_solver *s, bool *regular);
/* Whether A counts as singular only by a loose proof, which searched factors may yet overrule. */
bool plu_proof_awaits_search(const plu_solver *s);
/* Sets the verdict, unless there is one, and the result rank_deficiency. Seeks at most `most` null vectors. */
plu_status plu_diagnose(plu_solver *s, int64_t most);
/* Withdraws the verdict that A is regular, if refinement does not converge and searched factors may yet tell. */
plu_status plu_confirm_regular(plu_solver *s);
/* Diagnoses A, and says whether the verdict gives its rank, and refinement converges outside the null space. */
plu_status plu_rank_is_known(plu_solver *s, bool *known);
/* The backward error of a solve for one of our own right-hand sides, in the range. Odd samples solve with A^H. */
plu_status plu_probe(plu_solver *s, int sample, bool refine, plu_residual_norms *norms);
/* Raises *leak to op(A) x over its terms, or over a mean entry of x where that is more: an empty column leaves only
 * noise as terms. */
plu_status plu_note_leak(plu_equation *e, const plu_block *x, double *leak);

/* overcount.c */
/* Any factors that are no powers of two. Noise may come out alike once, by chance. */
enum { PLU_ROUNDINGS = 3 };
extern const double plu_other_roundings[PLU_ROUNDINGS];
/* `factor` times the index-th arbitrary vector of what the factors take for the null space. */
plu_status plu_draw_null_vector(plu_equation *e, int index, double factor, const plu_block *x);
/* Whether rows refute such a vector. */
plu_status plu_overcounts(plu_equation *e, bool *overcounts);

/* strongest.c */
/* Whether what the factors take for the null spaces holds a pair of vectors that are not null. */
plu_status plu_has_sound_pair(plu_solver *s, bool *found);

/* range.c */
/* For a deficient A and one column: whether b has more than `share` of itself, beyond rounding, outside the range. */
plu_status plu_is_outside_range(plu_equation *e, plu_iterate *one, double share, bool *outside);
/* Solves with a singular A, and sets the first column that has no solution, or -1. It failed `by_miss` if only the size
 * of its residual speaks against it. The error of an x that is not componentwise accurate is its normwise one. */
plu_status plu_solve_singular(plu_equation *e, double tolerance, bool repair, plu_iterate *it, int64_t *failed,
                              bool *by_miss);
/* Sets b to A times an x that is arbitrary in the caller's units, and applies the factors to it. */
plu_status plu_attempt_own_product(plu_equation *e, plu_iterate *one);
/* The larger share that they leave of such a b. A residual no larger than that says nothing of the range. */
plu_status plu_share_of_own_product(plu_equation *e, double *share);
