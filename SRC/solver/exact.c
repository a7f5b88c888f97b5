/* exact.c: factors that stand for A by themselves, as everything needs that is read from them without refinement. */
#include "solver/handle.h"

plu_status plu_factors_are_exact(plu_solver *s, bool *exact) {
    const plu_diagnosis *d = &s->diagnosis;
    const plu_pivot_summary *pivots = &s->ladder.pivots;
    bool searched = s->ladder.rung.strategy == PLU_SEARCHED;
    plu_residual_norms norms = {0};
    PLU_CHECK(plu_diagnose(s, PLU_FEW_NULL_VECTORS));
    *exact = s->engine->n == 0 || (d->singular && searched && !plu_fixes_pivots(&s->ladder.rung) && !s->ladder.stale);
    if (*exact || d->verdict == PLU_UNDECIDED) return PLU_OK;
    /* A tiny pivot of a regular matrix has to be kept, and that of a singular one may only be rounded. */
    if (d->singular ? pivots->replaced > 0 && !searched && s->ladder.rung.fixing == PLU_FIXING_UNTRIED
                    : pivots->replaced + pivots->lost > 0)
        return PLU_OK;
    PLU_CHECK(plu_probe(s, false, &norms));
    double error = searched || d->singular ? plu_normwise_error(&norms) : norms.error;
    *exact = fmax(error, d->error) <= plu_exact_error(plu_factor_type(s));
    return PLU_OK;
}

typedef struct {
    plu_solver *solver;
    bool singular_will_do;
} demand;

static plu_status is_exact(void *self, bool *exact) {
    const demand *wanted = self;
    plu_solver *s = wanted->solver;
    bool needs_balance = false;
    *exact = false;
    if (plu_pivots_suspect(s)) PLU_CHECK(plu_needs_balance(s, &needs_balance));
    if (!s->ladder.rung.single && !needs_balance) PLU_CHECK(plu_factors_are_exact(s, exact));
    *exact |= wanted->singular_will_do && s->diagnosis.singular;
    return PLU_OK;
}

plu_status plu_make_exact(plu_solver *s, bool singular_will_do) {
    bool exact = false;
    PLU_CHECK(plu_climb(s, is_exact, &(demand){s, singular_will_do}, &exact));
    if (exact) return PLU_OK;
    return plu_fail(&s->common.context, PLU_INACCURATE, "the factors are inexact, and %s",
                    s->ladder.rung.strategy == PLU_SEARCHED ? "a search for pivots found no better ones"
                                                            : "the option pivoting forbids better ones");
}
