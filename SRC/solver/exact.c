/* exact.c: factors that stand for A by themselves, as everything needs that is read from them without refinement. */
#include "solver/handle.h"

plu_status plu_factors_are_exact(plu_solver *s, bool *exact) {
    const plu_diagnosis *d = &s->diagnosis;
    const plu_pivot_summary *pivots = &s->ladder.pivots;
    bool searched = s->ladder.rung.strategy == PLU_SEARCHED;
    plu_residual_norms norms = {0};
    *exact = false;
    if (s->engine->peeled && s->ladder.whole) return PLU_OK; /* they are not the factors of all of A */
    PLU_CHECK(plu_diagnose(s, PLU_FEW_NULL_VECTORS));
    bool fixed = plu_fixes_pivots(&s->ladder.rung);
    *exact =
        s->engine->n == 0 || plu_factors_are_triangle(s) || (d->singular && searched && !fixed && !s->ladder.stale);
    if (*exact || d->verdict == PLU_UNDECIDED) return PLU_OK;
    /* A regular matrix has to keep its tiny pivots. A singular one may lose those whose columns have vanished. */
    if (fixed ? s->ladder.whole : pivots->replaced + (d->singular ? 0 : pivots->lost) > 0) return PLU_OK;
    PLU_CHECK(plu_probe(s, false, &norms));
    double error = searched || d->singular ? plu_normwise_error(&norms) : norms.error;
    *exact = fmax(error, d->error) <= plu_exact_error(plu_factor_type(s));
    return PLU_OK;
}

static plu_status is_exact(void *self, bool *exact) {
    plu_solver *s = self;
    *exact = false;
    if (!s->ladder.rung.single) PLU_CHECK(plu_factors_are_exact(s, exact));
    *exact |= s->diagnosis.singular && !s->ladder.whole;
    return PLU_OK;
}

plu_status plu_make_exact(plu_solver *s, bool singular_will_do) {
    bool exact = false;
    s->ladder.whole = !singular_will_do;
    plu_status status = plu_climb(s, is_exact, s, &exact);
    s->ladder.whole = false;
    if (status != PLU_OK) return status;
    if (exact) return PLU_OK;
    return plu_fail(&s->common.context, PLU_INACCURATE, "the factors are inexact, and %s",
                    s->ladder.rung.strategy == PLU_SEARCHED ? "a search for pivots found no better ones"
                                                            : "the option pivoting forbids better ones");
}
