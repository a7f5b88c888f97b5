/* shorten.c: takes from x a null part that is large enough to spoil its residual.
 * A generalized inverse picks the x that vanishes at the fixed pivots, or on the duals of the deflated vectors. Where a
 * null vector is tiny there, x gets a huge multiple of it; where a left one is, those rows get a huge multiple of b's
 * rounding. Orthogonal projections, as for the caller's null vectors, magnify neither. Drawn null vectors are
 * magnified as x is, so the first few hold the directions that matter. */
#include "solver/handle.h"

/* Orthonormal null vectors of op(A). Each is drawn with those before it projected out, or they would drown it. */
static plu_status draw_basis(plu_solver *s, plu_transpose op, const plu_block *basis) {
    const plu_vectors *v = &s->engine->vectors;
    plu_number coefficients[PLU_FEW_NULL_VECTORS];
    plu_equation e;
    PLU_CHECK(plu_equation_open(s, op, false, &e));
    e.projection.coefficients = coefficients;
    for (int k = 0; k < basis->cols; k++) {
        const plu_block x = plu_column(v, basis, k), drawn = plu_columns(v, basis, 0, k + 1);
        double norms[2] = {0};
        PLU_CHECK(plu_draw_null_vector(&e, k, 1, &x));
        PLU_CHECK(plu_orthonormalize_last(v, &drawn, coefficients, norms));
        e.projection.of_x = drawn;
    }
    return PLU_OK;
}

/* The left null vectors of A^T are the conjugates of A's right ones. Also gives a spare column. */
static plu_status draw_projection(const plu_equation *e, plu_projection *p, plu_block *spare) {
    plu_solver *s = e->solver;
    const plu_vectors *v = e->callbacks.vectors;
    const int64_t count = PLU_MIN(s->diagnosis.fixed + s->diagnosis.null.count, PLU_FEW_NULL_VECTORS);
    plu_block workspace = {0};
    PLU_CHECK(plu_reserve(s, PLU_SHORTEN_VECTORS, 2 * count + 1, &workspace));
    p->of_x = plu_columns(v, &workspace, 0, count);
    p->of_b = plu_columns(v, &workspace, count, count);
    *spare = plu_column(v, &workspace, 2 * count);
    PLU_CHECK(draw_basis(s, e->op, &p->of_x));
    PLU_CHECK(draw_basis(s, e->op == PLU_NO_TRANSPOSE ? PLU_CONJUGATE_TRANSPOSE : PLU_NO_TRANSPOSE, &p->of_b));
    return e->op == PLU_TRANSPOSE ? plu_conjugate_columns(s, &p->of_b) : PLU_OK;
}

/* In wild units the shortest x may be the worse one. It has to halve the residual, and not spoil the scaled one. */
static bool is_closer(plu_type type, const plu_residual_norms *now, const plu_residual_norms *before) {
    return plu_larger_share(type, now) < plu_larger_share(type, before) / 2 &&
           (plu_is_resolved(type, now) || plu_residual_share(type, now) < plu_residual_share(type, before));
}

static plu_status solve_again(plu_equation *e, double tolerance, const plu_block *spare, const plu_iterate *one,
                              bool *outside) {
    const plu_vectors *v = e->callbacks.vectors;
    plu_residual_norms norms = {0};
    plu_iterate other = {.b = one->b, .x = *spare, .norms = &norms};
    int64_t failed = -1;
    bool by_miss = false;
    PLU_CHECK(plu_solve_singular(e, tolerance, true, &other, &failed, &by_miss));
    if (by_miss || !is_closer(v->type, &norms, one->norms)) return PLU_OK;
    *outside = failed >= 0 && plu_first_unresolved(v->type, &other) == 0;
    *one->norms = norms;
    return plu_vectors_copy(v, &other.x, &one->x);
}

static plu_status shorten_columns(plu_equation *e, double tolerance, const plu_iterate *it, int64_t *failed) {
    const plu_vectors *v = e->callbacks.vectors;
    plu_number coefficients[PLU_FEW_NULL_VECTORS];
    plu_equation shortened;
    plu_block spare = {0};
    PLU_CHECK(plu_equation_open(e->solver, e->op, false, &shortened));
    PLU_CHECK(draw_projection(e, &shortened.projection, &spare));
    shortened.projection.coefficients = coefficients;
    for (int64_t j = 0; j < it->b.cols && *failed < 0; j++) {
        const plu_iterate one = plu_iterate_column(v, it, j);
        bool outside = false;
        if (plu_first_unresolved(v->type, &one) == 0)
            PLU_CHECK(solve_again(&shortened, tolerance, &spare, &one, &outside));
        if (outside) *failed = j;
    }
    e->refinement_steps += shortened.refinement_steps;
    return PLU_OK;
}

/* If the factors leave little of their own product, it is b that makes x large. */
plu_status plu_improve_by_shortening(plu_equation *e, double tolerance, const plu_iterate *it, int64_t *failed) {
    const plu_type type = e->callbacks.vectors->type;
    double own = 0;
    if (*failed >= 0 || e->projection.of_x.cols > 0 || plu_first_unresolved(type, it) < 0) return PLU_OK;
    PLU_CHECK(plu_share_of_own_product(e, &own));
    return own <= plu_exact_error(type) ? PLU_OK : shorten_columns(e, tolerance, it, failed);
}
