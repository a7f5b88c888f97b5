/* singularity.c: tries the factors on right-hand sides of our own, to see whether they are sound and A is regular. */
#include "base/fingerprint.h"
#include "matrix/view.h"
#include "solver/handle.h"

#include <complex.h>
#include <math.h>

/* In a large matrix in float, n eps is no longer small. */
static const double NEVER_SUSPECT = 1e-2;
/* In a small one, growth can leave a pivot of this many eps where there should be a zero. Where the diagonal was too
 * weak to be kept it can leave more, and a closer look is worth its few solves. */
enum { ALWAYS_SUSPECT = 2048, ALWAYS_SUSPECT_IF_MATCHED = 65536 };

/* In [-1, 1), by the global row, so that it does not depend on how the rows are spread. */
static double arbitrary(int64_t row, int index) {
    uint64_t low = 0, high = 0;
    plu_fingerprint_add(&low, &high, row, (uint32_t)index);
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

static plu_status pose_arbitrary(plu_equation *e, int index, plu_iterate *it) {
    const plu_engine *engine = e->solver->engine;
    void *host = NULL;
    PLU_CHECK(plu_host_vector(e->solver, &host));
    for (int64_t i = 0; i < engine->vectors.rows; i++)
        plu_value_put(host, engine->vectors.type, i, arbitrary(engine->first_row + i, index));
    return pose(e, it);
}

plu_status plu_probe(plu_solver *s, bool refine, double *error) {
    plu_residual_norms norms = {0};
    plu_iterate it = {.norms = &norms};
    plu_equation e;
    PLU_CHECK(plu_equation_open(s, PLU_NO_TRANSPOSE, false, &e));
    PLU_CHECK(pose_arbitrary(&e, 0, &it));
    PLU_CHECK(plu_attempt(&e, &it));
    if (refine) PLU_CHECK(plu_improve_by_refinement(&e, plu_default_tolerance(s->engine->vectors.type), &it));
    *error = norms.relaxed;
    return PLU_OK;
}

bool plu_pivots_suspect(const plu_solver *s) {
    double epsilon = plu_epsilon(s->ladder.single ? PLU_FLOAT : s->engine->vectors.type);
    int64_t least = s->ladder.strategy >= PLU_MATCHED ? ALWAYS_SUSPECT_IF_MATCHED : ALWAYS_SUSPECT;
    return s->ladder.pivots.smallest < fmin((double)PLU_MAX(s->engine->n, least) * epsilon, NEVER_SUSPECT);
}

plu_status plu_survey_scales(plu_solver *s) {
    const plu_vectors *v = &s->engine->vectors;
    const double *scales[] = {s->engine->row_scale, s->engine->col_scale};
    double *host = NULL, extremes[4] = {0}; /* the largest scale and the largest inverse, of rows and of columns */
    PLU_CHECK(plu_host_reals(s, &host));
    for (int k = 0; k < 2; k++) {
        size_t bytes = (size_t)v->rows * sizeof *host;
        PLU_CHECK(plu_vectors_agree(v, plu_space_copy(v->space, host, PLU_HOST, scales[k], v->space->memory, bytes)));
        for (int64_t i = 0; i < v->rows; i++) {
            extremes[2 * k] = fmax(extremes[2 * k], host[i]);
            extremes[2 * k + 1] = fmax(extremes[2 * k + 1], 1 / host[i]);
        }
    }
    PLU_CHECK(plu_vectors_reduce(v, PLU_LARGEST, extremes, 4));
    s->ladder.mild_scales =
        (extremes[0] * extremes[1]) * (extremes[2] * extremes[3]) <= pow(plu_epsilon(v->type), -0.25);
    return PLU_OK;
}

static plu_status open_adjoint(plu_solver *s, plu_transpose op, plu_equation *e) {
    return plu_equation_open(s, op == PLU_NO_TRANSPOSE ? PLU_CONJUGATE_TRANSPOSE : PLU_NO_TRANSPOSE, false, e);
}

/* The adjoint of A^T is the conjugate of A, which is solved with by conjugating the vectors. */
static plu_status fetch_for_adjoint(plu_solver *s, plu_transpose op, const plu_block *x) {
    const plu_vectors *v = &s->engine->vectors;
    PLU_CHECK(plu_move_vector(s, x, PLU_HOST));
    for (int64_t i = 0; op == PLU_TRANSPOSE && i < v->rows; i++)
        plu_value_put(s->on_host.values, v->type, i, conj(plu_value_at(s->on_host.values, v->type, i)));
    return PLU_OK;
}

plu_status plu_seek_left_vector(plu_solver *s, plu_transpose op, int index) {
    plu_equation adjoint;
    plu_iterate it = {0};
    PLU_CHECK(open_adjoint(s, op, &adjoint));
    PLU_CHECK(pose_arbitrary(&adjoint, index, &it));
    PLU_CHECK(adjoint.callbacks.precondition(&adjoint, &it.b, &it.x));
    return fetch_for_adjoint(s, op, &it.x);
}

/* The same from a right null vector, which the adjoint's inverse magnifies more than it does an arbitrary one. */
static plu_status seek_sharp_left_vector(plu_solver *s, plu_transpose op) {
    plu_equation plain, adjoint;
    plu_iterate it = {0};
    PLU_CHECK(plu_equation_open(s, op, false, &plain));
    PLU_CHECK(open_adjoint(s, op, &adjoint));
    PLU_CHECK(pose_arbitrary(&plain, 0, &it));
    PLU_CHECK(plain.callbacks.precondition(&plain, &it.b, &it.x));
    PLU_CHECK(plu_vectors_scale(&s->engine->vectors, adjoint.callbacks.weight, true, &it.x, &it.x));
    PLU_CHECK(fetch_for_adjoint(s, op, &it.x));
    PLU_CHECK(pose(&adjoint, &it));
    PLU_CHECK(adjoint.callbacks.precondition(&adjoint, &it.b, &it.x));
    return fetch_for_adjoint(s, op, &it.x);
}

plu_status plu_remove_null_part(plu_equation *e, const plu_block *x) {
    plu_iterate null = {0};
    plu_number along = {0, 0};
    double norms[2] = {0};
    PLU_CHECK(pose_arbitrary(e, 0, &null));
    PLU_CHECK(e->callbacks.precondition(e, &null.b, &null.x));
    PLU_CHECK(plu_orthonormalize_last(e->callbacks.vectors, &null.x, &along, norms));
    return plu_vectors_deflate(e->callbacks.vectors, &null.x, x, &along);
}

/* Of the right-hand sides with entries of modulus 1, the inverse magnifies most the signs of the left null vector. */
static plu_status pose_hardest(plu_equation *e, plu_iterate *it) {
    plu_solver *s = e->solver;
    const plu_vectors *v = e->callbacks.vectors;
    PLU_CHECK(plu_seek_left_vector(s, e->op, 0));
    for (int64_t i = 0; i < v->rows; i++)
        plu_value_put(s->on_host.values, v->type, i, plu_sign(plu_value_at(s->on_host.values, v->type, i)));
    return pose(e, it);
}

plu_status plu_share_outside_range(plu_equation *e, const plu_block *b, bool sharp, double *share) {
    plu_solver *s = e->solver;
    const plu_vectors *v = e->callbacks.vectors;
    plu_block pair = {0};
    plu_number along = {0, 0};
    double norms[2] = {0};
    PLU_CHECK(sharp ? seek_sharp_left_vector(s, e->op) : plu_seek_left_vector(s, e->op, 0));
    PLU_CHECK(plu_room_reserve(v, &s->rooms[PLU_ROOM_PROBE], 2, &pair));
    const plu_block w = plu_column(v, &pair, 0), scaled_b = plu_column(v, &pair, 1);
    PLU_CHECK(plu_move_vector(s, &w, PLU_DEVICE));
    PLU_CHECK(plu_vectors_scale(v, e->callbacks.weight, true, &w, &w));
    PLU_CHECK(plu_orthonormalize_last(v, &w, &along, norms));
    PLU_CHECK(plu_vectors_scale(v, e->callbacks.weight, false, b, &scaled_b));
    PLU_CHECK(plu_vectors_norm(v, &scaled_b, &norms[0]));
    PLU_CHECK(plu_vectors_deflate(v, &w, &scaled_b, &along));
    *share = isfinite(norms[0]) ? hypot(along.re, along.im) / norms[0] : (double)NAN;
    return PLU_OK;
}

static bool stable_in_norm(const plu_residual_norms *norms, double tolerance) {
    return isfinite(norms->residual) && norms->residual <= tolerance * (norms->product + norms->rhs);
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
    if (!stable_in_norm(&norms, tolerance)) PLU_CHECK(plu_improve_by_gmres(&e, tolerance, &it));
    if (norms.residual < norms.rhs / 2 && norms.product * plu_epsilon(type) < norms.rhs)
        s->ladder.verdict = PLU_REGULAR;
    else if (stable_in_norm(&norms, tolerance) || (s->ladder.strategy == PLU_SEARCHED && !plu_can_climb(s)))
        s->ladder.verdict = PLU_DEFICIENT;
    if (s->ladder.uses <= 1) s->ladder.was_deficient = s->ladder.verdict == PLU_DEFICIENT;
    return s->ladder.verdict == PLU_DEFICIENT ? plu_survey_scales(s) : PLU_OK;
}
