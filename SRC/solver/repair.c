/* repair.c: brings solutions within the tolerance: by refinement, then GMRES, then new factors. */
#include "solver/handle.h"

#include <math.h>

double plu_worst_error(const plu_iterate *it) {
    double worst = 0;
    for (int64_t j = 0; j < it->b.cols; j++) worst = fmax(worst, it->norms[j].relaxed);
    return worst;
}

int64_t plu_unresolved_column(plu_type type, const plu_iterate *it) {
    for (int64_t j = 0; j < it->b.cols; j++) {
        const plu_residual_norms *norms = &it->norms[j];
        double residual = fmax(norms->residual, plu_epsilon(type) / 2 * norms->product); /* less than that is luck */
        if (!isfinite(residual) || residual > sqrt(plu_epsilon(type)) * norms->rhs) return j;
    }
    return -1;
}

/* Poor scales can make A look singular, and several tiny pivots can magnify the rounding of a b in its range. */
plu_status plu_is_hopeless(plu_equation *e, const plu_iterate *it, bool *hopeless) {
    const plu_ladder *ladder = &e->solver->ladder;
    const plu_vectors *v = e->callbacks.vectors;
    *hopeless = false;
    if (!ladder->mild_scales && (ladder->strategy < PLU_MATCHED || ladder->uses > 1)) return PLU_OK;
    const plu_block b = plu_column(v, &it->b, plu_unresolved_column(v->type, it));
    return plu_outside_range(e, &b, hopeless);
}

/* Refinement stalls on a singular A too. With a b in its range there is a cure; with any other, no effort helps. */
static plu_status allow_for_singularity(plu_equation *e, double tolerance, const plu_iterate *it, bool *hopeless) {
    plu_solver *s = e->solver;
    if (plu_worst_error(it) <= tolerance ||
        (e->projection.of_b.cols == 0 && (s->ladder.single || !plu_pivots_suspect(s))))
        return PLU_OK;
    if (plu_unresolved_column(s->engine->vectors.type, it) < 0) return plu_improve_by_spreading(e, tolerance, it);
    if (e->projection.of_b.cols > 0) return PLU_OK;
    PLU_CHECK(plu_examine(s, e->op));
    return s->ladder.verdict == PLU_DEFICIENT ? plu_is_hopeless(e, it, hopeless) : PLU_OK;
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
