/* diagnosis.c: deflates A's weakest directions for as long as they are null, and then tries what is left.
 *
 * It runs after a doubtful pivot, or a residual above sqrt(eps) of b. A is singular to working precision if
 * inverse iteration finds v and w for which A v and A^H w are within sqrt(eps) of the terms that they sum, and
 * |w^H A v| <= eps |w|^T |A| |v|. In a saddle point, the rounding errors that assembly leaves in place of zeros count
 * as zeros if they are below eps^(3/4) in the scaled matrix.
 *
 * A few null vectors are deflated from the factors as they are. For more, as a curl-curl matrix has, A is factored once
 * more with each null pivot fixed where it arises, so the factors are no larger than a regular matrix's. */
#include "solver/handle.h"
#include "solver/weakest.h"

#include <string.h>

/* In a large matrix in float, n eps is no longer small. */
static const double NEVER_SUSPECT = 1e-2;
/* In a small one, growth can leave a pivot of this many eps in place of a zero; more where the diagonal was too weak to
 * be kept, or where a symmetric one is kept although it is weak. These only decide when to look, and no verdict rests
 * on them. */
enum { ALWAYS_SUSPECT = 2048, ALWAYS_SUSPECT_IF_WEAK = 65536 };

static const double PLAIN_SHARE = 1e-5; /* of an arbitrary b, as the residual */
/* A refined null vector that leaves so many tolerances is more likely a weak direction. A search's factors will tell.
 */
static const double LEAKY = 10;
static const double MOST_ROUNDING = 8192; /* eps that a true null vector may leave, where the rest is ill conditioned */

void plu_forget_diagnosis(plu_solver *s, bool new_values) {
    plu_diagnosis *d = &s->diagnosis;
    d->verdict = PLU_UNEXAMINED;
    d->counted = d->confirmed = d->seems_regular = d->signs_proved = false;
    d->singular &= !new_values;
    d->missed &= !new_values;
    d->error = 0;
    d->anchor = -1;
    d->fixed = d->null.count = 0;
    s->common.results.rank_deficiency = 0;
}

bool plu_factors_are_triangle(const plu_solver *s) {
    const plu_pivot_summary *pivots = &s->ladder.pivots;
    return strcmp(s->common.results.ordering, "triangular") == 0 && (s->engine->simplicial || !s->ladder.stale) &&
           pivots->replaced + pivots->lost == 0;
}

bool plu_pivots_suspect(const plu_solver *s) {
    double epsilon = plu_epsilon(plu_factor_type(s));
    bool weak = s->ladder.rung.strategy >= PLU_MATCHED || s->ladder.rung.symmetric || s->engine->peeled;
    int64_t least = weak ? ALWAYS_SUSPECT_IF_WEAK : ALWAYS_SUSPECT;
    double noise = (double)PLU_MAX(s->engine->n, least) * epsilon * fmax(1, s->ladder.pivots.largest_multiplier);
    return s->ladder.pivots.smallest < fmin(noise, NEVER_SUSPECT);
}

/* A times anything shows up an equation that was dropped wrongly, and what deflation leaves of an arbitrary vector one
 * that should have been. Fixed pivots drop theirs out of sight, but leave no doubtful pivots either. */
static plu_status pose_in_range(plu_equation *e, int sample, const plu_iterate *it) {
    plu_solver *s = e->solver;
    const plu_vectors *v = e->callbacks.vectors;
    const plu_diagnosis *d = &s->diagnosis;
    if (!d->singular) return plu_write_arbitrary(s, sample, e->callbacks.weight, true, &it->b);
    PLU_CHECK(plu_write_arbitrary(s, sample, e->unit, false, &it->x));
    PLU_CHECK(e->callbacks.multiply(e, &it->x, &it->b));
    if (d->null.count == 0 || d->fixed > 0) return PLU_OK;
    PLU_CHECK(plu_write_arbitrary(s, sample + 1, e->callbacks.weight, true, &it->x));
    PLU_CHECK(plu_deflate_rhs(&d->null, v, e->op == PLU_NO_TRANSPOSE ? PLU_LEFT : PLU_RIGHT, &it->x));
    return plu_vectors_add(v, 1, &it->x, 1, &it->b);
}

static plu_status probe(plu_equation *e, int sample, bool refine, plu_iterate *it) {
    const plu_vectors *v = e->callbacks.vectors;
    plu_block pair = {0};
    PLU_CHECK(plu_reserve(e->solver, PLU_DIAGNOSIS_PROBE, 2, &pair));
    it->b = plu_column(v, &pair, 0);
    it->x = plu_column(v, &pair, 1);
    PLU_CHECK(pose_in_range(e, sample, it));
    PLU_CHECK(plu_attempt(e, it));
    return refine ? plu_improve_by_refinement(e, plu_default_tolerance(v->type), it) : PLU_OK;
}

plu_status plu_probe(plu_solver *s, int sample, bool refine, plu_residual_norms *norms) {
    plu_equation e;
    PLU_CHECK(plu_equation_open(s, sample % 2 ? PLU_CONJUGATE_TRANSPOSE : PLU_NO_TRANSPOSE, false, &e));
    return probe(&e, sample, refine, &(plu_iterate){.norms = norms});
}

/* An equation that the scales make negligible may be missed in the caller's units. */
static plu_status refuses_own_product(plu_equation *e, plu_iterate *it, bool refine, bool *refuses) {
    const plu_type type = e->callbacks.vectors->type;
    PLU_CHECK(plu_attempt_own_product(e, it));
    if (refine) PLU_CHECK(plu_improve_by_refinement(e, plu_default_tolerance(type), it));
    return plu_is_outside_range(e, it, plu_exact_error(type), refuses);
}

/* Scales can make a sound pivot look null. One deflated vector has met the rule, but fixed pivots have not, and several
 * vectors may differ by a sound one. */
static plu_status drops_sound_equation(plu_equation *e, plu_iterate *it, bool refine, bool *drops) {
    const plu_diagnosis *d = &e->solver->diagnosis;
    double spread = 0;
    if (d->fixed == 0 && d->null.count < 2) return PLU_OK;
    PLU_CHECK(plu_spread_of_scales(e->solver, &spread));
    if (spread < pow(plu_epsilon(e->callbacks.vectors->type), -0.25)) return PLU_OK; /* the units are much the same */
    if (d->fixed > 0) PLU_CHECK(refuses_own_product(e, it, refine, drops));
    return *drops ? PLU_OK : plu_overcounts(e, drops);
}

static bool will_refine(const plu_solver *s) {
    return s->ladder.rung.single || s->common.settings.check == PLU_CHECK_ON;
}

static double sound_error(const plu_solver *s) {
    return (will_refine(s) ? plu_default_tolerance : plu_exact_error)(s->engine->vectors.type);
}

/* Factors that differ from A by more than rounding can hide a null vector, or feign one. They will do if refinement
 * converges for any b in the range. Where solves are not going to be refined, they have to be good by themselves. */
static plu_status try_factors(plu_solver *s, plu_transpose op, bool *sound) {
    const plu_diagnosis *d = &s->diagnosis;
    const plu_pivot_summary *pivots = &s->ladder.pivots;
    plu_type type = s->engine->vectors.type;
    bool refine = will_refine(s), outside = false;
    *sound = refine && !s->ladder.rung.single && pivots->replaced + pivots->lost + d->null.count == 0;
    if (*sound) return PLU_OK;
    plu_residual_norms norms = {0};
    plu_iterate it = {.norms = &norms};
    plu_equation e;
    PLU_CHECK(plu_equation_open(s, op, false, &e));
    PLU_CHECK(probe(&e, 0, refine, &it));
    if (d->fixed > 0) PLU_CHECK(plu_is_outside_range(&e, &it, plu_default_tolerance(type), &outside));
    double error = d->fixed + d->null.count > 0 ? plu_normwise_error(&norms) : norms.error;
    /* Fixed pivots gather all of b's rounding in their rows, which the range test allows for. */
    double limit = d->fixed > 0 ? sqrt(plu_epsilon(type)) : sound_error(s);
    if (!outside && error <= limit) PLU_CHECK(drops_sound_equation(&e, &it, refine, &outside));
    *sound = !outside && error <= limit;
    return PLU_OK;
}

plu_status plu_note_leak(plu_equation *e, const plu_block *x, double *leak) {
    const plu_vectors *v = e->callbacks.vectors;
    plu_residual_norms norms = {0};
    plu_iterate one = {.x = *x, .norms = &norms};
    double length = 0;
    PLU_CHECK(plu_reserve(e->solver, PLU_DIAGNOSIS_PROBE, 1, &one.b));
    PLU_CHECK(plu_vectors_scale(v, e->unit, true, x, &one.b));
    PLU_CHECK(plu_vectors_norm(v, &one.b, &length));
    PLU_CHECK(plu_vectors_zero(v, &one.b));
    PLU_CHECK(plu_measure(e, &one));
    norms.product = fmax(norms.product, length / sqrt((double)e->solver->engine->n));
    *leak = fmax(*leak, plu_normwise_error(&norms));
    return PLU_OK;
}

/* The vectors found are the factors'. Now that the rest can be inverted, a step of Newton's method makes them A's.
 * Gives the largest residual that this leaves, unless there is one null vector and its proof is not loose. */
static plu_status refine_null_vectors(plu_solver *s, double *leak) {
    const plu_diagnosis *d = &s->diagnosis;
    const plu_deflation *null = &d->null;
    for (int side = PLU_RIGHT; side <= PLU_LEFT; side++) {
        plu_equation e;
        PLU_CHECK(plu_equation_open(s, side == PLU_RIGHT ? PLU_NO_TRANSPOSE : PLU_CONJUGATE_TRANSPOSE, false, &e));
        for (int64_t j = 0; j < null->count; j++) {
            const plu_block x = plu_deflation_vector(null, &s->engine->vectors, side, j);
            PLU_CHECK(plu_keep_null_part(&e, &x));
            if (d->proof == PLU_LOOSELY || d->fixed + null->count > 1) PLU_CHECK(plu_note_leak(&e, &x, leak));
        }
    }
    return PLU_OK;
}

/* Leaves the first direction that is not null, or one that is and has no room. Factors in float prove nothing. */
static plu_status deflate_null_vectors(plu_solver *s, int64_t most, bool wild, plu_weakest *weakest) {
    plu_diagnosis *d = &s->diagnosis;
    for (;;) {
        PLU_CHECK(plu_vectors_agree(&s->engine->vectors, plu_report(&s->common.context, "factor", 1)));
        *weakest = (plu_weakest){.kind = PLU_WEAKEST_REGULAR};
        if (d->fixed + d->null.count < s->engine->n) PLU_CHECK(plu_find_weakest(s, weakest));
        if (weakest->kind == PLU_WEAKEST_NULL && s->ladder.rung.single) weakest->kind = PLU_WEAKEST_BLURRED;
        if (weakest->kind != PLU_WEAKEST_NULL) return PLU_OK;
        const plu_proof proof = weakest->loose ? PLU_LOOSELY : wild ? PLU_IN_WILD_SCALES : PLU_FIRMLY;
        d->proof = d->singular ? PLU_MAX(d->proof, proof) : proof;
        d->singular = true;
        if (d->null.count == 0) d->anchor = weakest->anchor;
        if (d->null.count == most) return PLU_OK;
        PLU_CHECK(plu_deflation_add(&d->null, &s->engine->vectors, weakest->vectors, weakest->duals));
    }
}

/* While the pivots can still be fixed instead, deflation is kept from what it does poorly: null pivots that were
 * replaced by much larger ones than others, and several vectors in parts of A whose units may be far apart. */
static int64_t most_to_deflate(const plu_solver *s, int64_t most) {
    const plu_ladder *ladder = &s->ladder;
    if (ladder->rung.fixing != PLU_FIXING_UNTRIED) return most;
    return ladder->pivots.replaced > 0 || ladder->pivots.lost > most ? 0 : ladder->rung.balanced ? 1 : most;
}

/* With no gap between null pivots and others, as a flat kernel has none, only the residual can judge b. That takes
 * factors which do not magnify the rounding of a b in the range. */
static plu_status try_crowded_factors(plu_solver *s, plu_verdict *verdict) {
    plu_residual_norms norms = {0};
    s->diagnosis.null.count = 0;
    PLU_CHECK(plu_probe(s, 0, false, &norms));
    if (!plu_is_resolved(s->engine->vectors.type, &norms)) *verdict = PLU_UNDECIDED;
    return PLU_OK;
}

/* With a singular A, an x that leaves so little of an arbitrary b would be a rare accident. */
plu_status plu_is_plainly_regular(plu_solver *s, bool *regular) {
    plu_type type = s->engine->vectors.type;
    plu_residual_norms norms = {0};
    *regular = s->diagnosis.seems_regular;
    if (*regular || s->diagnosis.singular || s->ladder.pivots.lost > 0) return PLU_OK;
    PLU_CHECK(plu_probe(s, 0, will_refine(s), &norms));
    *regular = norms.error <= sound_error(s) && plu_residual_share(type, &norms) <= PLAIN_SHARE;
    s->diagnosis.seems_regular = *regular;
    return PLU_OK;
}

bool plu_proof_awaits_search(const plu_solver *s) {
    return s->diagnosis.singular && s->diagnosis.proof == PLU_LOOSELY && plu_can_still_search(s);
}

static bool may_overrule(const plu_solver *s, bool wild) {
    const plu_rung *rung = &s->ladder.rung;
    if (s->diagnosis.proof == PLU_LOOSELY && rung->strategy == PLU_SEARCHED && !wild) return true;
    return s->diagnosis.proof != PLU_FIRMLY && rung->balanced && !plu_pivots_suspect(s);
}

/* Beside a null vector, a weak regular direction may pass for a second one: with it on one side, and a copy of the
 * first on the other. Solves lose little by that, but the count is wrong. The residuals show it up: the `leak`
 * of the deflated vectors, and for fixed pivots that of an arbitrary one. */
static plu_status doubt_count(plu_solver *s, double leak, bool *doubted) {
    for (int side = PLU_RIGHT; side <= PLU_LEFT; side++) {
        plu_equation e;
        plu_block x = {0};
        PLU_CHECK(plu_equation_open(s, side == PLU_RIGHT ? PLU_NO_TRANSPOSE : PLU_CONJUGATE_TRANSPOSE, false, &e));
        PLU_CHECK(plu_reserve(s, PLU_OVERCOUNT_VECTORS, 1, &x));
        PLU_CHECK(plu_draw_null_vector(&e, side, 1, &x));
        PLU_CHECK(plu_note_leak(&e, &x, &leak));
    }
    *doubted = leak > MOST_ROUNDING * plu_epsilon(s->engine->vectors.type);
    return PLU_OK;
}

/* A null vector may show in any units, but deflation needs sound ones. */
static plu_status find_verdict(plu_solver *s, int64_t most, plu_verdict *verdict, bool *doubted) {
    plu_diagnosis *d = &s->diagnosis;
    plu_weakest weakest;
    bool sound = false, needs_balance = false;
    double leak = 0;
    d->fixed = plu_fixes_pivots(&s->ladder.rung) ? s->ladder.pivots.replaced + s->ladder.pivots.lost : 0;
    PLU_CHECK(plu_needs_balance(s, &needs_balance));
    PLU_CHECK(deflate_null_vectors(s, needs_balance ? 0 : most_to_deflate(s, most), needs_balance, &weakest));
    d->error = weakest.error;
    *verdict = weakest.kind == PLU_WEAKEST_NULL && !needs_balance ? PLU_CROWDED : PLU_UNDECIDED;
    if (*verdict == PLU_CROWDED && s->ladder.rung.fixing == PLU_FIXING_FAILED) return try_crowded_factors(s, verdict);
    /* The inverse of a regular matrix can overflow, as a long triangular chain's does, while the pivots are sound. */
    if (weakest.kind != PLU_WEAKEST_REGULAR && (weakest.kind != PLU_WEAKEST_OVERFLOWS || plu_pivots_suspect(s)))
        return PLU_OK;
    /* Where two tiny pivots stand for one null vector, their inverses multiply, beyond what deflation can cancel. */
    if (d->singular && s->ladder.pivots.replaced + s->ladder.pivots.lost > d->fixed + d->null.count) return PLU_OK;
    PLU_CHECK(refine_null_vectors(s, &leak));
    const bool leaky = leak > LEAKY * plu_default_tolerance(s->engine->vectors.type);
    if (leaky && (d->proof == PLU_LOOSELY || d->null.count > 1) && plu_can_still_search(s)) return PLU_OK;
    PLU_CHECK(try_factors(s, PLU_NO_TRANSPOSE, &sound));
    if (sound && d->null.count > 0) PLU_CHECK(try_factors(s, PLU_CONJUGATE_TRANSPOSE, &sound));
    if (sound && d->fixed + d->null.count > 1) PLU_CHECK(doubt_count(s, leak, doubted));
    /* In the space of a small multiple eigenvalue, inverse iteration may find only pairs that are orthogonal by chance.
     * Fixed pivots are kept, since they judge b better than a search's factors do. */
    if (*doubted && d->fixed == 0 && plu_proof_awaits_search(s)) return PLU_OK;
    if (sound && d->fixed + d->null.count > 0) {
        *verdict = PLU_DEFICIENT;
        d->singular = true;
        d->proof = PLU_FIRMLY;
    } else if (sound && (!d->singular || may_overrule(s, needs_balance))) {
        *verdict = PLU_REGULAR;
        d->singular = false;
    }
    return PLU_OK;
}

/* Scales, or a larger null vector, can hide those residuals. */
static plu_status confirm_count(plu_solver *s) {
    plu_diagnosis *d = &s->diagnosis;
    bool refuted = false;
    if (!d->counted || d->confirmed || d->fixed + d->null.count < 2) return PLU_OK;
    PLU_CHECK(plu_has_sound_pair(s, &refuted));
    d->counted = d->confirmed = !refuted;
    if (refuted) s->common.results.rank_deficiency = (double)NAN;
    return PLU_OK;
}

plu_status plu_diagnose(plu_solver *s, int64_t most) {
    plu_diagnosis *d = &s->diagnosis;
    if (d->verdict != PLU_UNEXAMINED) return PLU_OK;
    plu_verdict verdict = PLU_REGULAR;
    bool trivial = s->engine->n == 0 || plu_factors_are_triangle(s);
    if (trivial) d->singular = false; /* whatever poorer factors have feigned */
    bool doubted = false;
    plu_status status = trivial ? PLU_OK : find_verdict(s, most, &verdict, &doubted);
    d->verdict = status == PLU_OK ? verdict : PLU_UNEXAMINED;
    if (d->verdict != PLU_DEFICIENT) d->null.count = 0;
    d->counted = d->verdict == PLU_REGULAR || (d->verdict == PLU_DEFICIENT && !doubted);
    s->common.results.rank_deficiency = d->counted ? (double)(d->fixed + d->null.count) : (double)NAN;
    /* For a large null space that costs more than the rest, and waits until the rank is asked for. */
    return status == PLU_OK && d->fixed + d->null.count <= PLU_FEW_NULL_VECTORS ? confirm_count(s) : status;
}

plu_status plu_confirm_regular(plu_solver *s) {
    plu_diagnosis *d = &s->diagnosis;
    if (d->confirmed || plu_factors_are_triangle(s) || !plu_can_still_search(s)) return PLU_OK;
    PLU_CHECK(plu_refinement_converges(s, &d->confirmed));
    if (d->confirmed) return PLU_OK;
    d->verdict = PLU_UNDECIDED;
    d->counted = false;
    s->common.results.rank_deficiency = (double)NAN;
    return PLU_OK;
}

/* Asked outright, the diagnosis may spend as much memory on null vectors as the factors take. */
plu_status plu_rank_is_known(plu_solver *s, bool *known) {
    plu_diagnosis *d = &s->diagnosis;
    int64_t most = PLU_FEW_NULL_VECTORS;
    if (s->ladder.rung.fixing == PLU_FIXING_FAILED && d->verdict != PLU_DEFICIENT) {
        most += (int64_t)s->common.results.factor_nnz / s->engine->n;
        plu_forget_diagnosis(s, false);
    }
    PLU_CHECK(plu_diagnose(s, most));
    PLU_CHECK(confirm_count(s));
    *known = d->counted;
    /* Growth in the factors can lift a null vector above weak regular directions, where inverse iteration passes it by.
     * Refinement cannot remove it from an error, though. A triangular A is its own factor. */
    return !*known || s->engine->n == 0 || plu_factors_are_triangle(s) ? PLU_OK : plu_refinement_converges(s, known);
}
