/* spread.c: refinement for a singular A and a b in its range.
 * Rounding leaves each residual a small component along the left null vectors W, which no x can remove. The factors put
 * all of it into the rows of the lost pivots, where it can exceed the tolerance. With D = diag(|A||x| + |b|) and Q an
 * orthonormal basis of DW, correcting for D (I - Q Q^H) D^-1 r leaves it spread, each row bearing its share. */
#include "matrix/view.h"
#include "solver/handle.h"

enum { MOST_SOUGHT = 8 }; /* null vectors; more have to come from the caller */

typedef struct {
    plu_equation *equation;
    plu_block left, basis, rhs; /* W, Q and one vector */
    double *shares;             /* D, in the space */
    plu_number *coefficients;
} spreader;

/* Inverse iteration in the scaled system, until a solve no longer magnifies anything new. */
static plu_status find_left_vectors(spreader *p) {
    plu_equation *e = p->equation;
    plu_ladder *ladder = &e->solver->ladder;
    const plu_vectors *v = e->callbacks.vectors;
    PLU_CHECK(plu_room_reserve(v, &e->solver->rooms[PLU_ROOM_LEFT], MOST_SOUGHT, &p->left));
    p->left.cols = ladder->left_op == e->op ? ladder->left_count : 0;
    if (p->left.cols > 0) return PLU_OK;
    ladder->left_count = 0;
    for (; p->left.cols < MOST_SOUGHT; p->left.cols++) {
        const plu_block more = plu_columns(v, &p->left, 0, p->left.cols + 1), w = plu_column(v, &more, p->left.cols);
        double norms[2] = {0};
        PLU_CHECK(plu_seek_left_vector(e->solver, e->op, (int)p->left.cols));
        PLU_CHECK(plu_move_vector(e->solver, &w, PLU_DEVICE));
        PLU_CHECK(plu_vectors_scale(v, e->callbacks.weight, true, &w, &w));
        PLU_CHECK(plu_orthonormalize_last(v, &more, p->coefficients, norms));
        if (!isfinite(norms[1]) || norms[1] < pow(plu_epsilon(v->type), -2.0 / 3)) break;
    }
    for (int64_t j = 0; j < p->left.cols; j++) {
        const plu_block w = plu_column(v, &p->left, j);
        PLU_CHECK(plu_vectors_scale(v, e->callbacks.weight, false, &w, &w));
    }
    ladder->left_count = p->left.cols, ladder->left_op = e->op;
    return PLU_OK;
}

static plu_status find_shares(spreader *p, const plu_iterate *one) {
    plu_solver *s = p->equation->solver;
    const plu_vectors *v = &s->engine->vectors;
    plu_vectors reals = *v;
    plu_block there = {0};
    double *d = NULL, largest = 0;
    PLU_CHECK(plu_denominators(s, p->equation->op, one, &d));
    for (int64_t i = 0; i < v->rows; i++) largest = fmax(largest, d[i]);
    PLU_CHECK(plu_vectors_reduce(v, PLU_LARGEST, &largest, 1));
    for (int64_t i = 0; i < v->rows; i++) d[i] = d[i] > 0 ? d[i] / largest : plu_epsilon(v->type);
    reals.type = PLU_DOUBLE;
    PLU_CHECK(plu_room_reserve(&reals, &s->rooms[PLU_ROOM_SHARES], 1, &there));
    p->shares = there.values;
    return plu_vectors_agree(
        v, plu_space_copy(v->space, p->shares, v->space->memory, d, PLU_HOST, (size_t)v->rows * sizeof *d));
}

static plu_status make_basis(spreader *p) {
    const plu_vectors *v = p->equation->callbacks.vectors;
    PLU_CHECK(plu_room_reserve(v, &p->equation->solver->rooms[PLU_ROOM_SPREAD], p->left.cols + 1, &p->basis));
    p->rhs = plu_column(v, &p->basis, --p->basis.cols);
    for (int64_t j = 0; j < p->left.cols; j++) {
        const plu_block w = plu_column(v, &p->left, j), q = plu_column(v, &p->basis, j);
        const plu_block some = plu_columns(v, &p->basis, 0, j + 1);
        double norms[2] = {0};
        PLU_CHECK(plu_vectors_scale(v, p->shares, false, &w, &q));
        PLU_CHECK(plu_orthonormalize_last(v, &some, p->coefficients, norms));
    }
    return PLU_OK;
}

static plu_status correct(void *self, const plu_block *r, const plu_block *z) {
    const spreader *p = self;
    const plu_linear_map *a = &p->equation->callbacks;
    PLU_CHECK(plu_vectors_scale(a->vectors, p->shares, true, r, &p->rhs));
    PLU_CHECK(plu_project(a->vectors, &p->basis, p->coefficients, &p->rhs));
    PLU_CHECK(plu_vectors_scale(a->vectors, p->shares, false, &p->rhs, &p->rhs));
    return a->precondition(a->self, &p->rhs, z);
}

plu_status plu_improve_by_spreading(plu_equation *e, double tolerance, const plu_iterate *it) {
    plu_number few[MOST_SOUGHT];
    spreader p = {.equation = e, .left = e->projection.of_b, .coefficients = e->projection.coefficients};
    int max_steps = e->solver->common.settings.max_refinement_steps;
    if (p.left.cols == 0) {
        p.coefficients = few;
        PLU_CHECK(find_left_vectors(&p));
    }
    for (int64_t j = 0; p.left.cols > 0 && j < it->b.cols; j++) {
        if (it->norms[j].relaxed <= tolerance) continue;
        const plu_iterate one = plu_iterate_column(e->callbacks.vectors, it, j);
        PLU_CHECK(find_shares(&p, &one));
        PLU_CHECK(make_basis(&p));
        PLU_CHECK(plu_refine_with(e, correct, &p, tolerance, max_steps, &one, &e->refinement_steps));
    }
    return PLU_OK;
}
