/* repair.c: brings solutions within the tolerance: by refinement, then GMRES, then new factors. */
#include "solver/handle.h"

#include <math.h>

double plu_worst_error(const plu_iterate *it) {
    double worst = 0;
    for (int64_t j = 0; j < it->b.cols; j++) worst = fmax(worst, it->norms[j].relaxed);
    return worst;
}

/* Whether the scaled residual is at most eps^power of b. */
static bool residual_within(plu_type type, const plu_residual_norms *norms, double power) {
    double residual = fmax(norms->residual, plu_epsilon(type) / 2 * norms->product); /* less than that is luck */
    return isfinite(residual) && residual <= pow(plu_epsilon(type), power) * norms->rhs;
}

int64_t plu_unresolved_column(plu_type type, const plu_iterate *it) {
    for (int64_t j = 0; j < it->b.cols; j++)
        if (!residual_within(type, &it->norms[j], 0.5)) return j;
    return -1;
}

/* On a fine grid a smooth b has so large an x that rounding alone leaves more than sqrt(eps) of b as residual. */
plu_status plu_failed_column(plu_equation *e, const plu_iterate *it, int64_t *column) {
    const plu_vectors *v = e->callbacks.vectors;
    for (*column = 0; *column < it->b.cols; ++*column) {
        const plu_block b = plu_column(v, &it->b, *column);
        double share = 1;
        if (residual_within(v->type, &it->norms[*column], 0.5)) continue;
        if (residual_within(v->type, &it->norms[*column], 0.25))
            PLU_CHECK(plu_share_outside_range(e, &b, true, &share));
        if (!(share <= sqrt(plu_epsilon(v->type)) / 4)) return PLU_OK;
    }
    *column = -1;
    return PLU_OK;
}

/* A last pivot that rounding left very small adds a large multiple of the null vector to x, and so to the residual. */
plu_status plu_rescue_columns(plu_equation *e, double tolerance, const plu_iterate *it, int64_t *column) {
    const plu_vectors *v = e->callbacks.vectors;
    for (int64_t tried = -1; *column > tried && e->projection.of_b.cols == 0;) {
        const plu_iterate one = plu_iterate_column(v, it, tried = *column);
        plu_block pair = {0};
        plu_residual_norms norms = {.relaxed = INFINITY};
        PLU_CHECK(plu_room_reserve(v, &e->solver->rooms[PLU_ROOM_BEST], 2, &pair));
        const plu_iterate shorter = {
            .b = one.b, .x = plu_column(v, &pair, 0), .r = plu_column(v, &pair, 1), .norms = &norms};
        PLU_CHECK(plu_vectors_copy(v, &one.x, &shorter.x));
        PLU_CHECK(plu_remove_null_part(e, &shorter.x));
        PLU_CHECK(plu_improve_by_spreading(e, plu_epsilon(v->type), &shorter));
        if (!(norms.relaxed <= tolerance && norms.residual < one.norms->residual)) break;
        PLU_CHECK(plu_vectors_copy(v, &shorter.x, &one.x));
        *one.norms = norms;
        PLU_CHECK(plu_failed_column(e, it, column));
    }
    return PLU_OK;
}

/* Sound factors of a singular A answer a b outside the range with a huge x, beside which the residual is small. */
static bool blames_factors(const plu_equation *e, const plu_residual_norms *norms) {
    double limit = sqrt(plu_epsilon(e->callbacks.vectors->type)) * (norms->product + norms->rhs);
    return e->projection.of_b.cols == 0 && norms->residual > limit;
}

/* Poor scales can make A look singular, and several tiny pivots can magnify the rounding of a b in its range. */
plu_status plu_is_hopeless(plu_equation *e, const plu_iterate *it, int64_t column, bool *hopeless) {
    const plu_ladder *ladder = &e->solver->ladder;
    const plu_vectors *v = e->callbacks.vectors;
    *hopeless = false;
    if (!ladder->mild_scales && (ladder->strategy < PLU_MATCHED || ladder->uses > 1)) return PLU_OK;
    if (blames_factors(e, &it->norms[column])) return PLU_OK;
    const plu_block b = plu_column(v, &it->b, column);
    double share = 0;
    PLU_CHECK(plu_share_outside_range(e, &b, false, &share));
    /* Under a matching, a pivot that is only noise can come early, and its growth blurs the null vector. */
    double epsilon = plu_epsilon(v->type), n = (double)e->solver->engine->n;
    *hopeless = share > (ladder->strategy == PLU_MATCHED ? pow(epsilon, 0.25) : sqrt(epsilon / n));
    return PLU_OK;
}

/* Refinement stalls on a singular A too. With a b in its range there is a cure; with any other, no effort helps. */
static plu_status allow_for_singularity(plu_equation *e, double tolerance, const plu_iterate *it, bool *hopeless) {
    plu_solver *s = e->solver;
    if (plu_worst_error(it) <= tolerance ||
        (e->projection.of_b.cols == 0 && (s->ladder.single || !plu_pivots_suspect(s))))
        return PLU_OK;
    int64_t failed = -1;
    if (e->projection.of_b.cols == 0 && plu_unresolved_column(s->engine->vectors.type, it) >= 0) {
        PLU_CHECK(plu_examine(s, e->op));
        if (s->ladder.verdict != PLU_DEFICIENT) return PLU_OK;
        PLU_CHECK(plu_failed_column(e, it, &failed));
    }
    return failed < 0 ? plu_improve_by_spreading(e, tolerance, it) : plu_is_hopeless(e, it, failed, hopeless);
}

/* Copies the columns of `from` that are better than those of `to`, or all of them. */
static plu_status keep_better(const plu_vectors *v, const plu_iterate *from, const plu_iterate *to, bool all) {
    for (int64_t j = 0; j < from->x.cols; j++) {
        if (!all && from->norms[j].relaxed >= to->norms[j].relaxed) continue;
        const plu_block better = plu_column(v, &from->x, j), worse = plu_column(v, &to->x, j);
        PLU_CHECK(plu_vectors_copy(v, &better, &worse));
        to->norms[j] = from->norms[j];
    }
    return PLU_OK;
}

plu_status plu_repair(plu_equation *e, double tolerance, plu_iterate *it) {
    plu_solver *s = e->solver;
    const plu_vectors *v = &s->engine->vectors;
    plu_residual_norms best_norms[PLU_BATCH] = {{0}};
    plu_iterate best = {.norms = best_norms};
    for (bool first = true;; first = false) {
        PLU_CHECK(plu_improve_by_refinement(e, tolerance, it));
        bool hopeless = false;
        PLU_CHECK(allow_for_singularity(e, tolerance, it, &hopeless));
        if (!hopeless) PLU_CHECK(plu_improve_by_gmres(e, tolerance, it));
        if (hopeless || plu_worst_error(it) <= tolerance) return PLU_OK;
        if (!plu_can_climb(s)) return first ? PLU_OK : keep_better(v, &best, it, false);
        PLU_CHECK(plu_room_reserve(v, &s->rooms[PLU_ROOM_BEST], it->x.cols, &best.x));
        PLU_CHECK(keep_better(v, it, &best, first));
        PLU_CHECK(plu_climb(s));
        PLU_CHECK(plu_attempt(e, it));
    }
}
