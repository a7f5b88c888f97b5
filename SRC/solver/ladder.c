/* ladder.c: analyzes and factors, and moves to a safer way of factoring when the present one has failed.
 * Invariant: for one pattern the ladder never goes down, so the next matrix starts where this one ended. */
#include "cpu/simplicial.h"
#include "solver/handle.h"

#include <math.h>
#include <string.h>

static const double CHEAP_SEARCH = 1e8; /* flops */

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

/* A definite matrix needs no interchange, and L D L^H is then Cholesky's factorization. */
static const char *factorization_name(const plu_solver *s) {
    const plu_ladder *ladder = &s->ladder;
    if (!ladder->rung.symmetric && !s->engine->peeled) return "lu";
    bool definite = ladder->used && (s->engine->symmetry == PLU_HERMITIAN || s->engine->peeled == PLU_HERMITIAN) &&
                    ladder->pivots.negative + ladder->pivots.interchanged == 0;
    bool automatic = s->common.choices.analysis.factorization == PLU_FACTORIZATION_AUTO;
    return plu_forces_cholesky(s) || (definite && automatic) ? "cholesky" : "ldlt";
}

static void describe_factors(plu_solver *s) {
    plu_results *results = &s->common.results;
    results->factorization = factorization_name(s);
    results->precision = s->ladder.rung.single ? "mixed" : plu_is_single(plu_factor_type(s)) ? "float" : "double";
    results->factor_bytes = results->factor_nnz * (double)plu_type_size(plu_factor_type(s));
}

/* It has its own way with weak diagonals, so it is not for callers who have asked for another. */
static bool may_be_simplicial(const plu_solver *s) {
    const plu_rung *rung = &s->ladder.rung;
    const plu_analysis_options *options = &s->common.choices.analysis;
    return !rung->supernodal && !rung->symmetric && !rung->single && !s->ladder.bordered &&
           options->matching == PLU_MATCHING_AUTO && options->pivoting == PLU_PIVOTING_AUTO;
}

/* Plans by the rung's strategy, or by a later one if that does not suit A. */
static plu_status make_plan(plu_solver *s, bool matched) {
    plu_ladder *ladder = &s->ladder;
    plu_results *results = &s->common.results;
    double clock = plu_seconds();
    const plu_rung *rung = &ladder->rung;
    double null_pivot = plu_null_pivot_size(s->engine->vectors.type, ladder->rung.fixing);
    const plu_analysis_request request = {.options = &s->common.choices.analysis,
                                          .hints = &s->common.hints,
                                          .base = s->engine->base,
                                          .kept = &s->engine->kept,
                                          .symmetry = s->engine->symmetry,
                                          .least = rung->strategy,
                                          .balanced = rung->balanced,
                                          .scales = rung->unmatched ? PLU_UNMATCHED_SCALES
                                                    : matched       ? PLU_KEPT_SCALES
                                                                    : PLU_ANY_SCALES,
                                          .null_pivot = null_pivot,
                                          .last = rung->last,
                                          .last_count = rung->last_count,
                                          .simplicial = may_be_simplicial(s)};
    ladder->planned = false;
    PLU_CHECK(report(s, "analyze", 0));
    PLU_CHECK(plu_engine_plan(s->engine, &request, rung->single, &ladder->rung.strategy));
    PLU_CHECK(report(s, "analyze", 1));
    ladder->planned = true;
    ladder->rung.supernodal = !s->engine->simplicial && !s->engine->peeled && s->engine->has_values;
    ladder->informed = s->engine->has_values;
    ladder->used = ladder->stale = false;
    ladder->sound_pivot = 0;
    results->device = s->engine->factor_space->memory == PLU_DEVICE ? "gpu" : "cpu";
    results->pivoting = plu_strategy_name(ladder->rung.strategy);
    describe_factors(s);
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
                             .orderings = results->orderings,
                             .factorizations = results->factorizations};
}

static bool forces_symmetry(const plu_solver *s) {
    return s->common.choices.analysis.factorization > PLU_FACTORIZATION_LU;
}

static bool allows_symmetry(const plu_solver *s) {
    const plu_analysis_options *options = &s->common.choices.analysis;
    return forces_symmetry(s) || (options->factorization == PLU_FACTORIZATION_AUTO &&
                                  (options->matching != PLU_MATCHING_ON || plu_rows_stay(s->engine)));
}

/* Symmetry is looked for in a pattern's first values, and from then on for as long as the factors rely on it,
 * or the caller on their signs. */
static plu_status scale_values(plu_solver *s) {
    bool settled = s->ladder.informed && !plu_rows_stay(s->engine);
    return plu_engine_scale(s->engine, settled ? s->ladder.rung.symmetric : allows_symmetry(s));
}

/* Without values the symmetry is taken from the view. */
static plu_status scale_matrix(plu_solver *s, const plu_sparse *a) {
    if (s->engine->has_values) return scale_values(s);
    bool declared = a->symmetry == PLU_SYMMETRIC || a->symmetry == PLU_HERMITIAN;
    s->engine->symmetry = forces_symmetry(s) || (allows_symmetry(s) && declared) ? PLU_SYMMETRIC : PLU_GENERAL;
    return PLU_OK;
}

/* Says whether the symmetry calls for the other kind of factors, and if so moves to their first rung. */
static bool follow_symmetry(plu_solver *s) {
    plu_rung *rung = &s->ladder.rung;
    bool symmetric = s->engine->symmetry != PLU_GENERAL;
    if (symmetric == rung->symmetric) return false;
    *rung = (plu_rung){
        .symmetric = symmetric, .supernodal = rung->supernodal, .single = rung->single, .balanced = rung->balanced};
    return true;
}

/* Imports A, and plans for it unless the plan at hand will do. */
static plu_status import_and_plan(plu_solver *s, const plu_sparse *a, bool anew) {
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
    if (status == PLU_OK && !fresh && s->engine->has_values && plu_engine_should_move(s->engine, ladder->times)) {
        status = plu_engine_move(s->engine, a);
        fresh = true;
    }
    if (fresh) forget_matrix(s);
    plu_forget_diagnosis(s, true);
    if (status != PLU_OK) return status;
    if (!fresh && (!s->engine->has_values || s->engine->same_values)) return PLU_OK;
    PLU_CHECK(scale_matrix(s, a));
    bool turned = follow_symmetry(s);
    if (!fresh) return ladder->informed && !turned ? PLU_OK : make_plan(s, false);
    plu_lap(&clock, &common->results.import_seconds);
    common->results.analyze_seconds = common->results.import_seconds;
    common->results.analyses++;
    ladder->rung.single = common->choices.precision == PLU_PRECISION_MIXED && !plu_is_single(s->engine->vectors.type) &&
                          !ladder->bordered;
    return make_plan(s, false);
}

/* A singular matrix or a failure is no reason to keep its successors on fronts that fill. */
static plu_status take_matrix(plu_solver *s, const plu_sparse *a, bool anew) {
    const bool left_in_vain =
        s->ladder.had_blocks && !s->engine->simplicial && (s->diagnosis.singular || s->ladder.stage != PLU_FACTORED);
    s->engine->has_view = true;
    const plu_status status = import_and_plan(s, a, anew || left_in_vain);
    s->engine->has_view = false;
    s->engine->just_analyzed = anew && status == PLU_OK && s->engine->has_values;
    s->ladder.had_blocks |= s->engine->simplicial && s->engine->unrivalled && s->engine->has_values;
    return status;
}

plu_status plu_analyze(plu_solver *solver, const plu_sparse *a) {
    return solver ? stumble(solver, take_matrix(solver, a, true)) : PLU_ERR_ARG;
}

static plu_status refuse_indefinite(plu_solver *s) {
    int64_t column = 0;
    PLU_CHECK(plu_pivot_column(s, s->ladder.pivots.first_negative, &column));
    return plu_fail(&s->common.context, PLU_ERR_ARG,
                    "factorization=cholesky needs a positive definite A, but the pivot of column %" PRId64
                    " is negative; factorization=auto would take LDL^T",
                    column + s->engine->base);
}

static plu_status factor(plu_solver *s) {
    plu_ladder *ladder = &s->ladder;
    plu_pivot_summary *pivots = &ladder->pivots;
    plu_results *results = &s->common.results;
    const plu_pivot_rule rule = plu_rule_of_rung(s);
    *pivots = (plu_pivot_summary){.smallest = 1};
    PLU_CHECK(report(s, "factor", 0));
    if (s->engine->n > 0) PLU_CHECK(s->engine->factors->factor(s->engine, ladder->rung.single, &rule, pivots));
    if (pivots->abandoned) {
        const bool unruly = plu_is_unruly(s->engine->n, pivots);
        ladder->rung = (plu_rung){.supernodal = true, .strategy = unruly ? PLU_SEARCHED : PLU_PLAIN};
        results->refactorizations++;
        PLU_CHECK(make_plan(s, false));
        return factor(s);
    }
    PLU_CHECK(report(s, "factor", 1));
    ladder->stage = PLU_FACTORED;
    ladder->used = true;
    plu_forget_diagnosis(s, false);
    results->factorizations++;
    results->interchanged_pivots = (double)pivots->interchanged;
    results->replaced_pivots = plu_fixes_pivots(&ladder->rung) ? 0 : (double)pivots->replaced;
    results->lost_pivots = (double)(pivots->lost + pivots->replaced) - results->replaced_pivots;
    results->smallest_pivot = pivots->smallest;
    describe_factors(s);
    if (!plu_forces_cholesky(s) || pivots->negative == 0) return PLU_OK;
    if (!ladder->rung.single) return refuse_indefinite(s);
    ladder->rung.single = false; /* rounding to float may be to blame */
    results->refactorizations++;
    return factor(s);
}

plu_status plu_return_to_symmetric(plu_solver *s) {
    s->common.results.refactorizations++;
    PLU_CHECK(stumble(s, plu_engine_scale(s->engine, true)));
    if (follow_symmetry(s)) PLU_CHECK(stumble(s, make_plan(s, false)));
    return stumble(s, factor(s));
}

/* The caller's arrays may be gone, so A stays in the space where it is. The next plu_factor restores the option. */
plu_status plu_require_even_singular_factors(plu_solver *s, bool bordered) {
    plu_status status = plu_require_factors(s, bordered);
    if (status != PLU_SINGULAR) return status;
    s->diagnosis.singular = true; /* the pattern has proved it, where inverse iteration may not */
    s->diagnosis.proof = PLU_FIRMLY;
    s->common.choices.analysis.structural_check = false;
    s->ladder.rung.supernodal = true;
    const bool moved = s->engine->ranks == 1 && s->engine->vectors.space;
    if (!s->engine->factor_space && !moved) s->engine->factor_space = &s->common.host;
    PLU_CHECK(stumble(s, scale_values(s)));
    follow_symmetry(s);
    PLU_CHECK(stumble(s, make_plan(s, false)));
    return stumble(s, factor(s));
}

static plu_status move_to(plu_solver *s, const plu_rung *rung, plu_move how, bool matched) {
    if (s->ladder.rung.symmetric != rung->symmetric)
        PLU_CHECK(stumble(s, plu_engine_scale(s->engine, rung->symmetric)));
    s->ladder.rung = *rung;
    s->common.results.refactorizations++;
    if (how == PLU_NEW_PLAN) PLU_CHECK(stumble(s, make_plan(s, matched)));
    return stumble(s, factor(s));
}

plu_status plu_climb(plu_solver *s, plu_goal *goal, void *self, bool *met) {
    for (;;) {
        plu_rung next;
        bool needs_balance = false;
        PLU_CHECK(goal(self, met));
        if (*met) return PLU_OK;
        PLU_CHECK(plu_needs_balance(s, &needs_balance));
        plu_move how = plu_next_rung(s, needs_balance, &next);
        if (how == PLU_NOWHERE) return PLU_OK;
        const plu_rung *now = &s->ladder.rung;
        bool matched =
            next.symmetric && now->strategy >= PLU_MATCHED && next.balanced == now->balanced && !s->ladder.stale;
        PLU_CHECK(move_to(s, &next, how, matched));
    }
}

/* The first rungs do not match, so it may take a later one to find A structurally singular. */
plu_status plu_climb_even_if_singular(plu_solver *s, plu_goal *goal, void *self, bool *met) {
    const plu_status status = plu_climb(s, goal, self, met);
    if (status != PLU_SINGULAR) return status;
    PLU_CHECK(plu_require_even_singular_factors(s, s->ladder.bordered));
    return plu_climb(s, goal, self, met);
}

/* Poor scales can feign a null vector, so what such factors say of A is forgotten with them. */
plu_status plu_try_plain_rung(plu_solver *s, plu_goal *goal, void *self, bool *met) {
    const plu_rung before = s->ladder.rung;
    const bool singular = s->diagnosis.singular;
    const plu_proof proof = s->diagnosis.proof;
    plu_rung plain;
    *met = false;
    if (!plu_plain_rung(s, &plain)) return PLU_OK;
    PLU_CHECK(move_to(s, &plain, PLU_NEW_PLAN, false));
    PLU_CHECK(goal(self, met));
    *met &= s->diagnosis.singular == singular;
    if (*met) return PLU_OK;
    s->diagnosis.singular = singular;
    s->diagnosis.proof = proof;
    return move_to(s, &before, PLU_NEW_PLAN, false);
}

/* Uneven scales may be why postponing left pivots to replace, for which every solve would pay. */
static plu_status blame_scales(plu_solver *s, bool *blamed) {
    const plu_ladder *ladder = &s->ladder;
    double spread = 0;
    if (ladder->rung.strategy == PLU_POSTPONED && ladder->pivots.replaced > 0 && !ladder->rung.single &&
        !s->diagnosis.singular &&
        plu_strategy_allowed(&s->common.choices.analysis, ladder->rung.symmetric, PLU_MATCHED))
        PLU_CHECK(plu_spread_of_scales(s, &spread));
    *blamed = spread > pow(plu_epsilon(s->engine->vectors.type), -0.25);
    return PLU_OK;
}

/* A pivot about as small as one that has proved sound on this plan is taken for the same one, unless it is noise. */
static bool is_known_pivot(const plu_solver *s) {
    const plu_ladder *ladder = &s->ladder;
    return ladder->sound_pivot > 0 && ladder->pivots.lost == 0 && s->common.settings.check == PLU_CHECK_ON &&
           ladder->pivots.smallest > fmax(ladder->sound_pivot / 4, 64 * plu_epsilon(plu_factor_type(s)));
}

/* The check of a solve would not notice that A is singular, so doubtful pivots are looked into at once. Null vectors
 * are the caller's word that it is, and then only pivots that were tampered with raise a doubt. A merely small pivot
 * does where solves are not going to be refined, or where new and wild scales may have magnified a null one. */
static plu_status doubt_pivots(plu_solver *s, bool *doubtful) {
    const plu_ladder *ladder = &s->ladder;
    *doubtful = s->diagnosis.singular || ladder->pivots.replaced > 0;
    if (*doubtful || (s->null_space.count > 0 && !ladder->rung.single) || is_known_pivot(s)) return PLU_OK;
    bool small = ladder->pivots.smallest < sqrt(plu_epsilon(s->engine->vectors.type));
    *doubtful = plu_pivots_suspect(s) || (small && s->common.settings.check != PLU_CHECK_ON);
    return !*doubtful && small && !ladder->stale ? plu_scales_are_wild(s, doubtful) : PLU_OK;
}

static plu_status pivots_are_cleared(void *self, bool *cleared) {
    plu_solver *s = self;
    plu_ladder *ladder = &s->ladder;
    bool blamed = false, doubtful = false, regular = false;
    PLU_CHECK(blame_scales(s, &blamed));
    if (!blamed) PLU_CHECK(doubt_pivots(s, &doubtful));
    if (doubtful) PLU_CHECK(plu_is_plainly_regular(s, &regular));
    if (doubtful && !regular) PLU_CHECK(plu_diagnose(s, PLU_FEW_NULL_VECTORS));
    plu_verdict verdict = s->diagnosis.verdict;
    if ((regular || verdict == PLU_REGULAR) && ladder->pivots.replaced == 0)
        ladder->sound_pivot = ladder->pivots.smallest;
    bool last_try = ladder->rung.fixing == PLU_FIXING_FAILED || (ladder->whole && ladder->pivots.replaced == 0);
    *cleared = !blamed && verdict != PLU_UNDECIDED && (verdict != PLU_CROWDED || last_try);
    if (s->engine->simplicial && !s->engine->unrivalled && s->diagnosis.singular) *cleared = false;
    bool for_inertia = plu_rows_stay(s->engine) && s->engine->symmetry == PLU_HERMITIAN;
    return *cleared && for_inertia && !s->diagnosis.singular ? plu_prove_inertia(s, cleared) : PLU_OK;
}

/* Replaced pivots cost each factorization a diagnosis, and each solve a refinement. Where a search is cheap, it repays
 * itself if the pattern comes back. */
static bool is_worth_a_search(const plu_solver *s, bool was_regular) {
    const plu_ladder *ladder = &s->ladder;
    return ladder->used && was_regular && ladder->pivots.replaced > 0 && ladder->rung.strategy == PLU_MATCHED &&
           !ladder->rung.symmetric && !ladder->rung.single && !s->engine->peeled &&
           s->common.results.flops < CHEAP_SEARCH &&
           plu_strategy_allowed(&s->common.choices.analysis, false, PLU_SEARCHED);
}

static plu_status take_and_factor(plu_solver *s, const plu_sparse *a) {
    plu_results *results = &s->common.results;
    double start = plu_seconds(), analyses = results->analyses, analyze_seconds = results->analyze_seconds;
    const bool was_regular = s->ladder.stage == PLU_FACTORED && !s->diagnosis.singular && s->null_space.count == 0;
    PLU_CHECK(take_matrix(s, a, false));
    if (!s->engine->has_values)
        return plu_fail(&s->common.context, PLU_ERR_ARG, "A has no values: a pattern can be analyzed but not factored");
    if (results->analyses != analyses) analyze_seconds = 0;
    bool cleared = false;
    s->ladder.times++;
    if (is_worth_a_search(s, was_regular)) {
        s->ladder.rung.strategy = PLU_SEARCHED;
        PLU_CHECK(make_plan(s, false));
    }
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
