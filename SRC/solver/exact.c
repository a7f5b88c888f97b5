/* exact.c: factors that stand for A by themselves, as everything needs that is read from them without refinement. */
#include "solver/handle.h"

/* An x that happens to be large beside an entry of the factors hides its error. Several do so rarely. */
enum { SAMPLES = 4 };
/* Where the residual is more of b than this, the scaled A is so ill conditioned that errors which are small only in
 * norm may change its small pivots altogether. */
static const double SMALL_SHARE = 1e-2;

plu_status plu_factors_are_exact(plu_solver *s, bool *exact) {
    const plu_diagnosis *d = &s->diagnosis;
    const plu_pivot_summary *pivots = &s->ladder.pivots;
    bool searched = s->ladder.rung.strategy == PLU_SEARCHED;
    *exact = false;
    if (s->engine->peeled && s->ladder.whole) return PLU_OK; /* they are not the factors of all of A */
    PLU_CHECK(plu_diagnose(s, PLU_FEW_NULL_VECTORS));
    bool fixed = plu_fixes_pivots(&s->ladder.rung);
    *exact =
        s->engine->n == 0 || plu_factors_are_triangle(s) || (d->singular && searched && !fixed && !s->ladder.stale);
    if (*exact || d->verdict == PLU_UNDECIDED) return PLU_OK;
    /* A regular matrix has to keep its tiny pivots. A singular one may lose those whose columns have vanished. */
    if (fixed ? s->ladder.whole : pivots->replaced + (d->singular ? 0 : pivots->lost) > 0) return PLU_OK;
    const double allowed = plu_exact_error(plu_factor_type(s));
    *exact = d->error <= allowed;
    for (int sample = 0; *exact && sample < (d->singular ? 1 : SAMPLES); sample++) {
        plu_residual_norms norms = {0};
        PLU_CHECK(plu_probe(s, sample, false, &norms));
        const bool spoiled = s->ladder.product_wanted && plu_residual_share(plu_factor_type(s), &norms) > SMALL_SHARE;
        const bool by_norm = d->singular || (searched && !spoiled);
        *exact = (by_norm ? plu_normwise_error(&norms) : norms.error) <= allowed;
    }
    return PLU_OK;
}

typedef struct {
    plu_solver *solver;
    plu_goal *whole;
    void *self;
} demand;

static plu_status is_exact(void *self, bool *exact) {
    const demand *d = self;
    plu_solver *s = d->solver;
    *exact = false;
    if (!s->ladder.rung.single) PLU_CHECK(plu_factors_are_exact(s, exact));
    if (d->whole) return *exact ? d->whole(d->self, exact) : PLU_OK;
    *exact |= s->diagnosis.singular && s->diagnosis.verdict != PLU_UNDECIDED && !plu_proof_awaits_search(s);
    return PLU_OK;
}

plu_status plu_make_exact(plu_solver *s, plu_goal *whole, void *self) {
    bool exact = false;
    s->ladder.whole = whole != NULL;
    plu_status status = plu_climb(s, is_exact, &(demand){s, whole, self}, &exact);
    s->ladder.whole = false;
    if (status != PLU_OK) return status;
    if (exact || (!whole && s->diagnosis.singular)) return PLU_OK;
    return plu_fail(&s->common.context, PLU_INACCURATE, "the factors are inexact, and %s",
                    s->ladder.rung.strategy == PLU_SEARCHED ? "a search for pivots found no better ones"
                                                            : "the option pivoting forbids better ones");
}

plu_status plu_make_plainly_exact(plu_solver *s, plu_goal *whole, void *self, bool *met) {
    s->ladder.whole = true;
    const plu_status status = plu_try_plain_rung(s, is_exact, &(demand){s, whole, self}, met);
    s->ladder.whole = false;
    return status;
}
