/* ladder.c: analyzes and factors, and moves to a safer way of factoring when the present one has failed.
 * Invariant: for one pattern the ladder never goes down, so the next matrix starts where this one ended. */
#include "solver/handle.h"

#include <math.h>
#include <string.h>

/* Notes what a failure leaves behind. */
static plu_status stumble(plu_solver *s, plu_status status) {
    plu_ladder *ladder = &s->ladder;
    if (status == PLU_OK) return status;
    if (status == PLU_SINGULAR && ladder->bordered)
        plu_set_message(&s->common.context, "without the unknowns of the Schur complement, %s",
                        s->common.context.message);
    s->common.results.rank_deficiency = (double)NAN;
    ladder->stage = status == PLU_SINGULAR ? PLU_REFUTED : PLU_UNFACTORED;
    memcpy(ladder->refutation, s->common.context.message, sizeof ladder->refutation);
    return status;
}

plu_status plu_require_factors(plu_solver *s, bool bordered) {
    plu_context *context = &s->common.context;
    if (s->ladder.stage != PLU_UNFACTORED && bordered != s->ladder.bordered)
        return plu_fail(context, PLU_ERR_ARG, "%s",
                        bordered ? "there is no Schur complement: plu_set_schur has to come before plu_factor"
                                 : "only A11 is factored, since plu_set_schur is in force");
    if (s->ladder.stage == PLU_FACTORED) return PLU_OK;
    if (s->ladder.stage == PLU_REFUTED) return plu_fail(context, PLU_SINGULAR, "%s", s->ladder.refutation);
    return plu_fail(context, PLU_ERR_ARG, "there are no factors: plu_factor has to succeed first");
}

static plu_status report(plu_solver *s, const char *phase, double share) {
    return plu_vectors_agree(&s->engine->vectors, plu_report(&s->common.context, phase, share));
}

static void describe_precision(plu_solver *s) {
    plu_results *results = &s->common.results;
    results->precision = s->ladder.rung.single ? "mixed" : plu_is_single(plu_factor_type(s)) ? "float" : "double";
    results->factor_bytes = results->factor_nnz * (double)plu_type_size(plu_factor_type(s));
}

static double null_pivot_size(plu_type type, plu_fixing fixing) {
    return pow(plu_epsilon(type), fixing == PLU_FIXING_UNTRIED ? 1 : fixing == PLU_FIXING_COARSE ? 0.5 : 0.75);
}

/* Where a tiny pivot means a singular matrix, as after a search, the least change to it is the best. A null pivot is
 * fixed only on a null row, and an interchange would put another there, so only those that cannot be avoided are made.
 */
static plu_pivot_rule pivot_rule(const plu_solver *s) {
    const plu_rung *rung = &s->ladder.rung;
    double epsilon = plu_epsilon(plu_factor_type(s));
    double threshold =
        s->common.choices.analysis.pivoting == PLU_PIVOTING_SYMMETRIC ? 0 : s->common.settings.pivot_threshold;
    bool singular = rung->strategy == PLU_SEARCHED || rung->fixing == PLU_FIXING_FAILED;
    if (!plu_fixes_pivots(rung))
        return (plu_pivot_rule){threshold, epsilon, singular ? epsilon : sqrt(epsilon), epsilon};
    double tiny = null_pivot_size(plu_factor_type(s), rung->fixing);
    return (plu_pivot_rule){rung->strategy == PLU_PLAIN ? 0 : fmin(threshold, sqrt(tiny)), tiny, 1 / epsilon,
                            1 / epsilon};
}

/* Plans by the rung's strategy, or by a later one if that does not suit A. */
static plu_status make_plan(plu_solver *s) {
    plu_ladder *ladder = &s->ladder;
    plu_results *results = &s->common.results;
    double clock = plu_seconds();
    const plu_rung *rung = &ladder->rung;
    double null_pivot = null_pivot_size(s->engine->vectors.type, ladder->rung.fixing);
    const plu_analysis_request request = {.options = &s->common.choices.analysis,
                                          .hints = &s->common.hints,
                                          .base = s->engine->base,
                                          .least = rung->strategy,
                                          .balanced = rung->balanced,
                                          .null_pivot = null_pivot,
                                          .last = rung->last,
                                          .last_count = rung->last_count};
    ladder->planned = false;
    PLU_CHECK(report(s, "analyze", 0));
    PLU_CHECK(plu_engine_plan(s->engine, &request, rung->single, &ladder->rung.strategy));
    PLU_CHECK(report(s, "analyze", 1));
    ladder->planned = true;
    ladder->informed = s->engine->has_values;
    ladder->used = ladder->stale = false;
    results->device = s->engine->factor_space->memory == PLU_DEVICE ? "gpu" : "cpu";
    results->pivoting = plu_strategy_name(ladder->rung.strategy);
    describe_precision(s);
    plu_lap(&clock, &results->analyze_seconds);
    return PLU_OK;
}

static void forget_matrix(plu_solver *s) {
    plu_results *results = &s->common.results;
    plu_release_workspaces(s);
    s->ladder = (plu_ladder){.bordered = s->common.hints.border_length > 0};
    *results = (plu_results){.n = (double)s->engine->n,
                             .nnz = results->nnz,
                             .backward_error = (double)NAN,
                             .analyses = results->analyses,
                             .factorizations = results->factorizations};
}

/* Imports A, and plans for it unless the plan at hand will do. */
static plu_status take_matrix(plu_solver *s, const plu_sparse *a, bool anew) {
    plu_common *common = &s->common;
    plu_ladder *ladder = &s->ladder;
    double clock = plu_seconds();
    bool fresh = false;
    plu_release_export(s);
    if (!plu_same_choices(&common->choices, &common->settings.choices)) ladder->outdated = true;
    common->choices = common->settings.choices;
    ladder->stage = PLU_UNFACTORED;
    plu_stamp_matrix(common);
    plu_status status = plu_engine_import(s->engine, a, anew || ladder->outdated || !ladder->planned, &fresh);
    if (fresh) forget_matrix(s);
    plu_forget_diagnosis(s, true);
    if (status != PLU_OK) return status;
    if (!fresh) return ladder->informed || !s->engine->has_values ? PLU_OK : make_plan(s);
    plu_lap(&clock, &common->results.import_seconds);
    common->results.analyze_seconds = common->results.import_seconds;
    common->results.analyses++;
    ladder->rung.single = common->choices.precision == PLU_PRECISION_MIXED && !plu_is_single(s->engine->vectors.type) &&
                          !ladder->bordered;
    return make_plan(s);
}

plu_status plu_analyze(plu_solver *solver, const plu_sparse *a) {
    return solver ? stumble(solver, take_matrix(solver, a, true)) : PLU_ERR_ARG;
}

static plu_status factor(plu_solver *s) {
    plu_ladder *ladder = &s->ladder;
    plu_pivot_summary *pivots = &ladder->pivots;
    plu_results *results = &s->common.results;
    const plu_pivot_rule rule = pivot_rule(s);
    *pivots = (plu_pivot_summary){.smallest = 1};
    PLU_CHECK(report(s, "factor", 0));
    if (s->engine->n > 0) PLU_CHECK(s->engine->factors->factor(s->engine, ladder->rung.single, &rule, pivots));
    PLU_CHECK(report(s, "factor", 1));
    ladder->stage = PLU_FACTORED;
    ladder->used = true;
    plu_forget_diagnosis(s, false);
    results->factorizations++;
    results->interchanged_pivots = (double)pivots->interchanged;
    results->replaced_pivots = plu_fixes_pivots(&ladder->rung) ? 0 : (double)pivots->replaced;
    results->lost_pivots = (double)(pivots->lost + pivots->replaced) - results->replaced_pivots;
    results->smallest_pivot = pivots->smallest;
    describe_precision(s);
    return PLU_OK;
}

/* A plan made for other values gets a second chance with these, before a costlier strategy is tried. */
static bool next_strategy(const plu_solver *s, plu_strategy *strategy) {
    int now = (int)*strategy, first = s->ladder.stale ? PLU_MAX(now, PLU_POSTPONED) : PLU_MAX(now + 1, PLU_MATCHED);
    for (int k = first; k <= PLU_SEARCHED; k++) {
        *strategy = (plu_strategy)k;
        if (plu_strategy_allowed(&s->common.choices.analysis, *strategy)) return true;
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

typedef enum { NOWHERE, SAME_PLAN, NEW_PLAN } move;

/* The ladder: full precision; balanced scales; for a large null space, each way to fix its pivots; the next strategy.
 * A search has to know which pivots will be fixed, so it is repeated for each way. */
static move next_rung(const plu_solver *s, bool needs_balance, plu_rung *next) {
    const plu_diagnosis *d = &s->diagnosis;
    const plu_rung *now = &s->ladder.rung;
    *next = *now;
    if (now->single) {
        next->single = false;
        return SAME_PLAN;
    }
    plu_strategy safer = now->strategy;
    bool has_safer = next_strategy(s, &safer);
    /* Tiny pivots in a regular matrix are more likely cured by a search, which a balance would only delay. */
    bool blameless = now->strategy >= PLU_MATCHED && s->ladder.pivots.replaced == 0;
    bool last_resort = now->strategy == PLU_SEARCHED && !now->balanced;
    if ((needs_balance && (d->singular || blameless)) || (!has_safer && (needs_balance || last_resort))) {
        next->balanced = true;
        next->fixing = PLU_FIXING_UNTRIED;
        if (now->strategy == PLU_POSTPONED) next->strategy = PLU_PLAIN; /* the scales may have made it look weak */
        return NEW_PLAN;
    }
    if (d->verdict != PLU_DEFICIENT && is_new_anchor(now, d->anchor) && !s->ladder.whole) {
        next->last[next->last_count++] = (int32_t)d->anchor;
        return NEW_PLAN;
    }
    bool hidden = d->verdict == PLU_UNDECIDED && (plu_fixes_pivots(now) || now->strategy == PLU_SEARCHED);
    if (d->singular && now->fixing != PLU_FIXING_FAILED && (d->verdict == PLU_CROWDED || hidden || s->ladder.whole)) {
        next->fixing = s->ladder.whole ? PLU_FIXING_FAILED : now->fixing + 1;
        return now->strategy == PLU_SEARCHED ? NEW_PLAN : SAME_PLAN;
    }
    if (now->fixing != PLU_FIXING_UNTRIED && !s->ladder.whole) next->fixing = PLU_FIXING_COARSE;
    next->strategy = safer;
    return has_safer ? NEW_PLAN : NOWHERE;
}

bool plu_can_climb(const plu_solver *s) {
    plu_rung next;
    return next_rung(s, false, &next) != NOWHERE;
}

plu_status plu_climb(plu_solver *s, plu_goal *goal, void *self, bool *met) {
    for (;;) {
        plu_rung next;
        bool needs_balance = false;
        PLU_CHECK(goal(self, met));
        if (*met) return PLU_OK;
        PLU_CHECK(plu_needs_balance(s, &needs_balance));
        move how = next_rung(s, needs_balance, &next);
        if (how == NOWHERE) return PLU_OK;
        s->ladder.rung = next;
        s->common.results.refactorizations++;
        if (how == NEW_PLAN) PLU_CHECK(stumble(s, make_plan(s)));
        PLU_CHECK(stumble(s, factor(s)));
    }
}

/* Uneven scales may be why postponing left pivots to replace, for which every solve would pay. */
static plu_status blame_scales(plu_solver *s, bool *blamed) {
    const plu_ladder *ladder = &s->ladder;
    double spread = 0;
    if (ladder->rung.strategy == PLU_POSTPONED && ladder->pivots.replaced > 0 && !ladder->rung.single &&
        !s->diagnosis.singular && plu_strategy_allowed(&s->common.choices.analysis, PLU_MATCHED))
        PLU_CHECK(plu_spread_of_scales(s, &spread));
    *blamed = spread > pow(plu_epsilon(s->engine->vectors.type), -0.25);
    return PLU_OK;
}

/* The check of a solve would not notice that A is singular, so doubtful pivots are looked into at once. Null vectors
 * are the caller's word that it is, and then only pivots that were tampered with raise a doubt. A merely small pivot
 * does where solves are not going to be refined, or where new and wild scales may have magnified a null one. */
static plu_status doubt_pivots(plu_solver *s, bool *doubtful) {
    const plu_ladder *ladder = &s->ladder;
    *doubtful = s->diagnosis.singular || ladder->pivots.replaced > 0;
    if (*doubtful || (s->null_space.count > 0 && !ladder->rung.single)) return PLU_OK;
    bool small = ladder->pivots.smallest < sqrt(plu_epsilon(s->engine->vectors.type));
    *doubtful = plu_pivots_suspect(s) || (small && s->common.settings.check != PLU_CHECK_ON);
    return !*doubtful && small && !ladder->stale ? plu_scales_are_wild(s, doubtful) : PLU_OK;
}

static plu_status pivots_are_cleared(void *self, bool *cleared) {
    plu_solver *s = self;
    const plu_ladder *ladder = &s->ladder;
    bool blamed = false, doubtful = false, regular = false;
    PLU_CHECK(blame_scales(s, &blamed));
    if (!blamed) PLU_CHECK(doubt_pivots(s, &doubtful));
    if (doubtful) PLU_CHECK(plu_is_plainly_regular(s, &regular));
    if (doubtful && !regular) PLU_CHECK(plu_diagnose(s, PLU_FEW_NULL_VECTORS));
    plu_verdict verdict = s->diagnosis.verdict;
    bool last_try = ladder->rung.fixing == PLU_FIXING_FAILED || (ladder->whole && ladder->pivots.replaced == 0);
    *cleared = !blamed && verdict != PLU_UNDECIDED && (verdict != PLU_CROWDED || last_try);
    return PLU_OK;
}

static plu_status take_and_factor(plu_solver *s, const plu_sparse *a) {
    plu_results *results = &s->common.results;
    double start = plu_seconds(), analyses = results->analyses, analyze_seconds = results->analyze_seconds;
    PLU_CHECK(take_matrix(s, a, false));
    if (!s->engine->has_values)
        return plu_fail(&s->common.context, PLU_ERR_ARG, "A has no values: a pattern can be analyzed but not factored");
    if (results->analyses != analyses) analyze_seconds = 0;
    bool cleared = false;
    s->ladder.stale = s->ladder.used;
    s->ladder.rung.fixing = PLU_FIXING_UNTRIED; /* this A may be regular */
    results->refactorizations = 0;
    PLU_CHECK(factor(s));
    s->ladder.whole = s->common.settings.check == PLU_CHECK_OFF;
    plu_status status = plu_climb(s, pivots_are_cleared, s, &cleared);
    s->ladder.whole = false;
    if (status != PLU_OK) return status;
    results->factor_seconds = plu_seconds() - start - (results->analyze_seconds - analyze_seconds);
    return PLU_OK;
}

plu_status plu_factor(plu_solver *solver, const plu_sparse *a) {
    return solver ? stumble(solver, take_and_factor(solver, a)) : PLU_ERR_ARG;
}
