/* rung.c: the ways to factor: how each chooses its pivots, and which comes next. */
#include "analyze/pivot_search.h"
#include "solver/handle.h"

double plu_null_pivot_size(plu_type type, plu_fixing fixing) {
    return pow(plu_epsilon(type), fixing == PLU_FIXING_UNTRIED ? 1 : fixing == PLU_FIXING_COARSE ? 0.5 : 0.75);
}

/* A symmetric front follows its search, whose pivots would not pass a stricter test. A null pivot is fixed only on a
 * null row, and an interchange would put another there, so only those that cannot be avoided are made. */
static double threshold_for(const plu_solver *s, double tiny) {
    const plu_rung *rung = &s->ladder.rung;
    double threshold = s->common.settings.pivot_threshold;
    if (rung->symmetric ? plu_forces_cholesky(s) : plu_rows_stay(s->engine)) return 0;
    if (rung->symmetric && rung->strategy == PLU_SEARCHED) threshold = fmin(threshold, PLU_LDLT_THRESHOLD / 2);
    if (!plu_fixes_pivots(rung)) return threshold;
    return rung->strategy == PLU_PLAIN ? 0 : fmin(threshold, sqrt(tiny));
}

/* Where a tiny pivot means a singular matrix, as after a search, the least change to it is the best. */
plu_pivot_rule plu_rule_of_rung(const plu_solver *s) {
    const plu_rung *rung = &s->ladder.rung;
    const double epsilon = plu_epsilon(plu_factor_type(s));
    const bool fixes = plu_fixes_pivots(rung),
               singular = rung->strategy == PLU_SEARCHED || rung->fixing == PLU_FIXING_FAILED;
    const double tiny = fixes ? plu_null_pivot_size(plu_factor_type(s), rung->fixing) : epsilon;
    return (plu_pivot_rule){.threshold = threshold_for(s, tiny),
                            .tiny = tiny,
                            .replacement = fixes      ? 1 / epsilon
                                           : singular ? epsilon
                                                      : sqrt(epsilon),
                            .last_replacement = fixes ? 1 / epsilon : epsilon,
                            .symmetric = rung->symmetric,
                            .hermitian = rung->symmetric && s->engine->symmetry == PLU_HERMITIAN,
                            .positive = rung->symmetric && (fixes || plu_forces_cholesky(s))};
}

/* A plan made for other values gets a second chance with these, before a costlier strategy is tried. */
static bool next_strategy(const plu_solver *s, plu_strategy *strategy) {
    int now = (int)*strategy, first = s->ladder.stale ? PLU_MAX(now, PLU_POSTPONED) : PLU_MAX(now + 1, PLU_MATCHED);
    for (int k = first; k <= PLU_SEARCHED; k++) {
        *strategy = (plu_strategy)k;
        /* Pairs are matched before the graph is ordered, which is not done again. */
        if (k == PLU_MATCHED && s->ladder.rung.symmetric) continue;
        if (plu_strategy_allowed(&s->common.choices.analysis, s->ladder.rung.symmetric, *strategy)) return true;
    }
    return false;
}

plu_status plu_needs_balance(plu_solver *s, bool *needs) {
    *needs = false;
    return s->ladder.rung.balanced && !s->ladder.stale ? PLU_OK : plu_scales_are_wild(s, needs);
}

static bool is_new_anchor(const plu_rung *rung, int64_t anchor) {
    for (int k = 0; k < rung->last_count; k++)
        if (rung->last[k] == anchor) return false;
    return anchor >= 0 && rung->last_count < PLU_FEW_NULL_VECTORS;
}

static bool lu_will_do(const plu_solver *s) {
    return !s->ladder.signs_wanted && !plu_rows_stay(s->engine) &&
           s->common.choices.analysis.factorization == PLU_FACTORIZATION_AUTO;
}

/* An LU has more ways to scale and to pivot, and starts from its own first rung. After that the scales are left: a
 * matching that has to take a tiny entry makes it large, and so may push sound pivots below eps. */
static plu_move last_resort(const plu_solver *s, plu_rung *next) {
    const plu_rung *now = &s->ladder.rung;
    const plu_analysis_options *options = &s->common.choices.analysis;
    if (!now->symmetric && s->diagnosis.singular && s->diagnosis.proof == PLU_FIRMLY) return PLU_NOWHERE;
    if (now->symmetric && lu_will_do(s)) {
        *next = (plu_rung){.supernodal = true};
        return PLU_NEW_PLAN;
    }
    if (now->unmatched || now->strategy != PLU_SEARCHED || options->matching == PLU_MATCHING_OFF) return PLU_NOWHERE;
    return plu_plain_rung(s, next) ? PLU_NEW_PLAN : PLU_NOWHERE;
}

static bool can_search(const plu_solver *s) {
    return plu_strategy_allowed(&s->common.choices.analysis, s->ladder.rung.symmetric, PLU_SEARCHED);
}

bool plu_can_still_search(const plu_solver *s) { return s->ladder.rung.strategy != PLU_SEARCHED && can_search(s); }

/* The ladder: fronts; full precision; balanced scales; for a large null space, each way to fix its pivots; the next
 * strategy; an LU; no matching's scales. A search has to know which pivots will be fixed, so it is repeated for each
 * way. */
plu_move plu_next_rung(const plu_solver *s, bool needs_balance, plu_rung *next) {
    const plu_diagnosis *d = &s->diagnosis;
    const plu_rung *now = &s->ladder.rung;
    *next = *now;
    if (!now->supernodal) {
        *next = (plu_rung){.supernodal = true};
        return PLU_NEW_PLAN;
    }
    if (now->single) {
        next->single = false;
        return PLU_SAME_PLAN;
    }
    plu_strategy safer = now->strategy;
    bool has_safer = next_strategy(s, &safer);
    /* Tiny pivots in a regular matrix are more likely cured by a search, which a balance would only delay. */
    bool blameless = now->strategy >= PLU_MATCHED && s->ladder.pivots.replaced == 0;
    bool unbalanced_search = now->strategy == PLU_SEARCHED && !now->balanced;
    if ((needs_balance && (d->singular || blameless)) || (!has_safer && (needs_balance || unbalanced_search))) {
        next->balanced = true;
        next->fixing = PLU_FIXING_UNTRIED;
        if (now->strategy == PLU_POSTPONED) next->strategy = PLU_PLAIN; /* the scales may have made it look weak */
        return PLU_NEW_PLAN;
    }
    if (d->verdict != PLU_DEFICIENT && is_new_anchor(now, d->anchor) && !s->ladder.whole) {
        next->last[next->last_count++] = (int32_t)d->anchor;
        return PLU_NEW_PLAN;
    }
    bool hidden = d->verdict == PLU_UNDECIDED && (plu_fixes_pivots(now) || now->strategy == PLU_SEARCHED);
    /* Before an LU fixes pivots on a weak proof, it tries the scales that cannot have feigned one. */
    if (hidden && d->singular && d->proof != PLU_FIRMLY && !now->symmetric && now->fixing == PLU_FIXING_UNTRIED &&
        !s->ladder.whole && last_resort(s, next) != PLU_NOWHERE)
        return PLU_NEW_PLAN;
    if (d->singular && now->fixing != PLU_FIXING_FAILED && (d->verdict == PLU_CROWDED || hidden || s->ladder.whole)) {
        next->fixing = s->ladder.whole ? PLU_FIXING_FAILED : now->fixing + 1;
        /* The matching of a singular matrix may be a singular part of it, whose scales make sound pivots look null.
         * An LU keeps them unless they were wild, since it takes a search to do without. */
        next->unmatched |= (now->symmetric || now->balanced) && now->strategy >= PLU_MATCHED && can_search(s);
        if (next->unmatched) next->strategy = PLU_SEARCHED;
        return next->strategy == PLU_SEARCHED ? PLU_NEW_PLAN : PLU_SAME_PLAN;
    }
    bool few = s->ladder.pivots.replaced + s->ladder.pivots.lost <= PLU_FEW_NULL_VECTORS;
    if (now->fixing != PLU_FIXING_UNTRIED && !s->ladder.whole)
        next->fixing = few ? PLU_FIXING_UNTRIED : PLU_FIXING_COARSE;
    next->strategy = safer;
    return has_safer ? PLU_NEW_PLAN : last_resort(s, next);
}

/* Partial pivoting in rows that are merely equilibrated leaves errors that are small in the caller's units too. */
bool plu_plain_rung(const plu_solver *s, plu_rung *plain) {
    *plain = (plu_rung){.symmetric = s->ladder.rung.symmetric && !lu_will_do(s),
                        .supernodal = true,
                        .unmatched = true,
                        .strategy = PLU_SEARCHED};
    return can_search(s);
}

bool plu_can_climb(const plu_solver *s) {
    plu_rung next;
    return plu_next_rung(s, false, &next) != PLU_NOWHERE;
}
