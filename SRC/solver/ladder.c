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
    plu_type type = s->engine->vectors.type;
    results->precision = s->ladder.single ? "mixed" : plu_is_single(type) ? "float" : "double";
    results->factor_bytes = results->factor_nnz * (double)plu_type_size(s->ladder.single ? plu_single_of(type) : type);
}

static plu_status make_plan(plu_solver *s, plu_strategy least) {
    plu_ladder *ladder = &s->ladder;
    plu_results *results = &s->common.results;
    double clock = plu_seconds();
    ladder->planned = false;
    PLU_CHECK(report(s, "analyze", 0));
    PLU_CHECK(s->engine->ops->plan(s->engine, least, ladder->single, &ladder->strategy));
    PLU_CHECK(report(s, "analyze", 1));
    ladder->planned = true, ladder->informed = s->engine->has_values, ladder->uses = 0, ladder->was_deficient = false;
    results->device = s->engine->on_gpu ? "gpu" : "cpu";
    results->pivoting = plu_strategy_name(ladder->strategy);
    describe_precision(s);
    plu_lap(&clock, &results->analyze_seconds);
    return PLU_OK;
}

static void forget_matrix(plu_solver *s) {
    plu_results *results = &s->common.results;
    plu_release_rooms(s);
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
    ladder->stage = PLU_UNFACTORED, common->author = NULL;
    plu_status status = s->engine->ops->import(s->engine, a, anew || ladder->outdated || !ladder->planned, &fresh);
    if (fresh) forget_matrix(s);
    if (status != PLU_OK) return status;
    if (!fresh) return ladder->informed || !s->engine->has_values ? PLU_OK : make_plan(s, PLU_PLAIN);
    plu_lap(&clock, &common->results.import_seconds);
    common->results.analyze_seconds = common->results.import_seconds;
    common->results.analyses++;
    ladder->single = common->choices.precision == PLU_PRECISION_MIXED && !plu_is_single(s->engine->vectors.type) &&
                     !ladder->bordered;
    return make_plan(s, PLU_PLAIN);
}

plu_status plu_analyze(plu_solver *solver, const plu_sparse *a) {
    return solver ? stumble(solver, take_matrix(solver, a, true)) : PLU_ERR_ARG;
}

/* After a search a tiny pivot means a singular matrix, and the least change to it is the best. */
static plu_pivot_rule pivot_rule(const plu_solver *s) {
    double epsilon = plu_epsilon(s->ladder.single ? PLU_FLOAT : s->engine->vectors.type);
    bool symmetric = s->common.choices.pivoting == PLU_PIVOTING_SYMMETRIC;
    return (plu_pivot_rule){symmetric ? 0 : s->common.settings.pivot_threshold, epsilon,
                            s->ladder.strategy == PLU_SEARCHED ? epsilon : sqrt(epsilon)};
}

static plu_status factor(plu_solver *s) {
    plu_ladder *ladder = &s->ladder;
    plu_results *results = &s->common.results;
    const plu_pivot_rule rule = pivot_rule(s);
    ladder->pivots = (plu_pivot_summary){.smallest = 1};
    PLU_CHECK(report(s, "factor", 0));
    if (s->engine->n > 0) PLU_CHECK(s->engine->ops->factor(s->engine, ladder->single, &rule, &ladder->pivots));
    PLU_CHECK(report(s, "factor", 1));
    ladder->stage = PLU_FACTORED, ladder->verdict = PLU_UNEXAMINED, ladder->left_count = 0;
    results->factorizations++;
    results->interchanged_pivots = (double)ladder->pivots.interchanged;
    results->replaced_pivots = (double)ladder->pivots.replaced;
    results->lost_pivots = (double)ladder->pivots.lost;
    results->smallest_pivot = ladder->pivots.smallest;
    describe_precision(s);
    return PLU_OK;
}

/* A plan made for other values gets a second chance with these, before a costlier strategy is tried. */
static bool next_strategy(const plu_solver *s, plu_strategy *next) {
    const plu_ladder *ladder = &s->ladder;
    bool stale = ladder->uses > 1;
    int first = stale ? PLU_MAX((int)ladder->strategy, PLU_POSTPONED) : PLU_MAX((int)ladder->strategy + 1, PLU_MATCHED);
    for (int k = first; k <= PLU_SEARCHED; k++) {
        *next = (plu_strategy)k;
        if (plu_strategy_allowed(&s->common.choices, *next)) return true;
    }
    return false;
}

bool plu_can_climb(const plu_solver *s) {
    plu_strategy next = PLU_PLAIN;
    return s->ladder.single || next_strategy(s, &next);
}

static plu_status climb_one_step(plu_solver *s) {
    plu_strategy next = PLU_PLAIN;
    if (s->ladder.single)
        s->ladder.single = false;
    else if (next_strategy(s, &next)) {
        PLU_CHECK(make_plan(s, next));
        s->ladder.uses = 1;
    }
    s->common.results.refactorizations++;
    return factor(s);
}

/* The backward error below which factors need no refinement to stand for A. */
static double sound_error(const plu_solver *s) { return pow(plu_epsilon(s->engine->vectors.type), 2.0 / 3); }

/* One pass over rows and columns can leave a regular matrix looking singular. A matching's scales do not. */
static plu_status blame_scales(plu_solver *s, bool *blamed) {
    const plu_ladder *ladder = &s->ladder;
    if (ladder->single || ladder->strategy >= PLU_MATCHED || s->null_space.count > 0 ||
        !plu_strategy_allowed(&s->common.choices, PLU_MATCHED) || !plu_pivots_suspect(s) ||
        ladder->pivots.smallest >= sqrt(plu_epsilon(s->engine->vectors.type)))
        return PLU_OK;
    PLU_CHECK(plu_survey_scales(s));
    *blamed = !ladder->mild_scales;
    return PLU_OK;
}

/* Factors that differ from A by more than rounding can hide that it is singular, and the check of a solve would not
 * notice. They will do if refinement converges for any right-hand side. Where solves are not going to be refined, small
 * pivots are doubted too, and the factors have to be good by themselves. */
static plu_status vet_factors(plu_solver *s, bool *sound) {
    const plu_ladder *ladder = &s->ladder;
    plu_type type = s->engine->vectors.type;
    bool refine = ladder->single || s->common.settings.check == PLU_CHECK_ON;
    bool doubted = ladder->pivots.replaced > 0 || (ladder->pivots.smallest == 0 && ladder->pivots.lost == 0) ||
                   (ladder->single && plu_pivots_suspect(s)) ||
                   (!refine && ladder->pivots.smallest < sqrt(plu_epsilon(type)));
    double error = 0;
    *sound = false;
    if (ladder->single && ladder->pivots.lost > 0) return PLU_OK;
    if (doubted) PLU_CHECK(plu_probe(s, refine, &error));
    *sound = error <= (refine ? plu_default_tolerance(type) : sound_error(s));
    return PLU_OK;
}

static plu_status climb_while_unsound(plu_solver *s) {
    while (plu_can_climb(s)) {
        bool sound = false, blamed = false;
        PLU_CHECK(blame_scales(s, &blamed));
        if (!blamed) PLU_CHECK(vet_factors(s, &sound));
        if (sound) break;
        PLU_CHECK(climb_one_step(s));
    }
    return PLU_OK;
}

plu_status plu_climb(plu_solver *s) {
    PLU_CHECK(stumble(s, climb_one_step(s)));
    return stumble(s, climb_while_unsound(s));
}

plu_status plu_make_exact(plu_solver *s) {
    const plu_ladder *ladder = &s->ladder;
    while (s->engine->n > 0 && (ladder->single || ladder->strategy != PLU_SEARCHED || ladder->uses > 1)) {
        double error = HUGE_VAL;
        if (!ladder->single && ladder->pivots.replaced == 0) PLU_CHECK(plu_probe(s, false, &error));
        if (error <= sound_error(s)) break;
        if (!plu_can_climb(s))
            return plu_fail(&s->common.context, PLU_INACCURATE,
                            "the factors are inexact, and the option pivoting forbids better ones");
        PLU_CHECK(plu_climb(s));
    }
    return PLU_OK;
}

static plu_status take_and_factor(plu_solver *s, const plu_sparse *a) {
    plu_results *results = &s->common.results;
    double start = plu_seconds(), analyses = results->analyses, analyze_seconds = results->analyze_seconds;
    PLU_CHECK(take_matrix(s, a, false));
    if (!s->engine->has_values)
        return plu_fail(&s->common.context, PLU_ERR_ARG, "A has no values: a pattern can be analyzed but not factored");
    if (results->analyses != analyses) analyze_seconds = 0;
    s->ladder.uses = PLU_MIN(s->ladder.uses + 1, 2);
    results->refactorizations = 0;
    PLU_CHECK(factor(s));
    PLU_CHECK(climb_while_unsound(s));
    results->factor_seconds = plu_seconds() - start - (results->analyze_seconds - analyze_seconds);
    return PLU_OK;
}

plu_status plu_factor(plu_solver *solver, const plu_sparse *a) {
    return solver ? stumble(solver, take_and_factor(solver, a)) : PLU_ERR_ARG;
}
