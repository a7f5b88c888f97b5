/* singularity.c: tries the factors on right-hand sides of our own, to see whether they are sound and A is regular. */
#include "base/fingerprint.h"
#include "matrix/view.h"
#include "solver/handle.h"

#include <complex.h>
#include <math.h>

/* In a large matrix in float, n eps is no longer small. */
static const double NEVER_SUSPECT = 1e-2;

plu_status plu_host_vector(plu_solver *s, void **values) {
    plu_vectors on_host = s->engine->vectors;
    plu_block block = {0};
    on_host.space = &s->common.host;
    PLU_CHECK(plu_room_reserve(&on_host, &s->on_host, 1, &block));
    *values = block.values;
    return PLU_OK;
}

plu_status plu_move_vector(plu_solver *s, const plu_block *x, plu_memory to) {
    const plu_vectors *v = &s->engine->vectors;
    const plu_dense host = {v->rows, 1, s->on_host.values, 0, v->type, PLU_HOST};
    const plu_dense there = {v->rows, 1, x->values, 0, v->type, v->space->memory};
    return plu_vectors_agree(v, to == PLU_HOST ? plu_copy_dense(&s->common, &there, &host)
                                               : plu_copy_dense(&s->common, &host, &there));
}

/* In [-1, 1), by the row alone, so that it does not depend on how the rows are spread. */
static double arbitrary(int64_t row) {
    uint64_t low = 0, high = 0;
    plu_fingerprint_add(&low, &high, row, 0);
    return (double)(low >> 11) * 0x1p-52 - 1;
}

/* Makes the host vector the right-hand side of the scaled system. */
static plu_status pose(plu_equation *e, plu_iterate *it) {
    const plu_vectors *v = e->callbacks.vectors;
    plu_block pair = {0};
    PLU_CHECK(plu_room_reserve(v, &e->solver->rooms[PLU_ROOM_PROBE], 2, &pair));
    it->b = plu_column(v, &pair, 0), it->x = plu_column(v, &pair, 1);
    PLU_CHECK(plu_move_vector(e->solver, &it->b, PLU_DEVICE));
    return plu_vectors_scale(v, e->callbacks.weight, true, &it->b, &it->b);
}

static plu_status pose_arbitrary(plu_equation *e, plu_iterate *it) {
    const plu_engine *engine = e->solver->engine;
    void *host = NULL;
    PLU_CHECK(plu_host_vector(e->solver, &host));
    for (int64_t i = 0; i < engine->vectors.rows; i++)
        plu_value_put(host, engine->vectors.type, i, arbitrary(engine->first_row + i));
    return pose(e, it);
}

plu_status plu_probe(plu_solver *s, bool refine, double *error) {
    plu_residual_norms norms = {0};
    plu_iterate it = {.norms = &norms};
    plu_equation e;
    PLU_CHECK(plu_equation_open(s, PLU_NO_TRANSPOSE, false, &e));
    PLU_CHECK(pose_arbitrary(&e, &it));
    PLU_CHECK(plu_attempt(&e, &it));
    if (refine) PLU_CHECK(plu_improve_by_refinement(&e, plu_default_tolerance(s->engine->vectors.type), &it));
    *error = norms.relaxed;
    return PLU_OK;
}

bool plu_pivots_suspect(const plu_solver *s) {
    double epsilon = plu_epsilon(s->ladder.single ? PLU_FLOAT : s->engine->vectors.type);
    return s->ladder.pivots.smallest < fmin((double)PLU_MAX(s->engine->n, 16) * epsilon, NEVER_SUSPECT);
}

/* The right-hand side of ones and minus ones that op(A)^-1 magnifies most has the signs of the left null vector. If A
 * is nearly singular, one solve with the adjoint finds that vector. */
static plu_status pose_hardest(plu_equation *e, plu_iterate *it) {
    plu_solver *s = e->solver;
    const plu_vectors *v = e->callbacks.vectors;
    plu_equation transposed;
    PLU_CHECK(plu_equation_open(s, e->op == PLU_NO_TRANSPOSE ? PLU_TRANSPOSE : PLU_NO_TRANSPOSE, false, &transposed));
    PLU_CHECK(pose_arbitrary(&transposed, it));
    PLU_CHECK(transposed.callbacks.precondition(&transposed, &it->b, &it->x));
    PLU_CHECK(plu_move_vector(s, &it->x, PLU_HOST));
    for (int64_t i = 0; i < v->rows; i++) {
        double complex sign = plu_sign(plu_value_at(s->on_host.values, v->type, i));
        plu_value_put(s->on_host.values, v->type, i, e->op == PLU_CONJUGATE_TRANSPOSE ? sign : conj(sign));
    }
    return pose(e, it);
}

/* With the hardest b, |A||x| over |b| estimates the condition number of the scaled A. If A is singular, no x leaves a
 * residual below b's own size; that test does not depend on how large rounding happened to leave the last pivot. */
plu_status plu_examine(plu_solver *s, plu_transpose op) {
    plu_type type = s->engine->vectors.type;
    double tolerance = plu_default_tolerance(type);
    plu_residual_norms norms = {0};
    plu_iterate it = {.norms = &norms};
    plu_equation e;
    if (s->ladder.verdict != PLU_UNEXAMINED) return PLU_OK;
    PLU_CHECK(plu_equation_open(s, op, false, &e));
    PLU_CHECK(pose_hardest(&e, &it));
    PLU_CHECK(plu_attempt(&e, &it));
    PLU_CHECK(plu_improve_by_refinement(&e, plu_epsilon(type), &it));
    PLU_CHECK(plu_improve_by_gmres(&e, tolerance, &it));
    bool finite = isfinite(norms.residual),
         stable = finite && norms.residual <= tolerance * (norms.product + norms.rhs);
    if (finite && norms.residual < norms.rhs / 2 && norms.product * plu_epsilon(type) < norms.rhs)
        s->ladder.verdict = PLU_REGULAR;
    else if (stable || (s->ladder.strategy == PLU_SEARCHED && !plu_can_climb(s)))
        s->ladder.verdict = PLU_DEFICIENT;
    return PLU_OK;
}
