/* signs.c: proves that the signs of D are those of a Hermitian A's eigenvalues.
 *
 * M = L D L^H has the inertia of D. If refinement with M converges, every eigenvalue of M^-1 A has a positive real
 * part. Then no matrix between M and A is singular, so the two have the same inertia.
 *
 * A singular A has its other eigenvalues' signs on any complement of its null space, where the same proof holds. Fixed
 * pivots leave that complement as the other unknowns, and deflation as the x that are orthogonal to its duals. */
#include "solver/handle.h"

typedef struct {
    plu_equation equation;
    plu_block error, product;
} prover;

static plu_status open_prover(plu_solver *s, prover *p) {
    plu_block pair = {0};
    PLU_CHECK(plu_equation_open(s, PLU_NO_TRANSPOSE, false, &p->equation));
    PLU_CHECK(plu_reserve(s, PLU_SIGNS_ERROR, 2, &pair));
    p->error = plu_column(&s->engine->vectors, &pair, 0);
    p->product = plu_column(&s->engine->vectors, &pair, 1);
    return plu_write_arbitrary(s, 0, p->equation.unit, false, &p->error);
}

plu_status plu_is_hermitian(plu_solver *s, bool *hermitian) {
    plu_residual_norms norms = {0};
    prover p;
    *hermitian = s->engine->symmetry == PLU_HERMITIAN;
    if (s->ladder.rung.symmetric) return PLU_OK;
    PLU_CHECK(open_prover(s, &p));
    PLU_CHECK(s->engine->matrix->multiply(s->engine, PLU_CONJUGATE_TRANSPOSE, &p.error, &p.product));
    PLU_CHECK(plu_measure(&p.equation, &(plu_iterate){.b = p.product, .x = p.error, .norms = &norms}));
    *hermitian = norms.error <= sqrt(plu_epsilon(s->engine->vectors.type));
    return PLU_OK;
}

/* Unknown by unknown, since a product with A would also clear the null vectors that the factors have missed. */
static plu_status clear_fixed_unknowns(const prover *p) {
    plu_status status = PLU_OK;
    plu_solver *s = p->equation.solver;
    plu_pivot_list pivots = {0};
    double complex *values = NULL;
    PLU_TRY(PLU_NEW_ROWS(s, &values));
    PLU_TRY(plu_list_pivots(s, true, &pivots));
    PLU_TRY(plu_read_scaled(s, &p->error, p->equation.unit, true, values));
    for (int64_t k = 0; k < s->engine->n; k++) {
        const int64_t i = pivots.cols[k] - s->engine->first_row;
        if (i >= 0 && i < p->error.rows && plu_is_fixed_pivot(s, pivots.values[k])) values[i] = 0;
    }
    PLU_TRY(plu_write_scaled(s, values, p->equation.unit, false, &p->error));
done:
    plu_free(&s->common.context, values);
    plu_pivot_list_free(s, &pivots);
    return status;
}

/* error -= M^-1 A error, on the complement. Gives its norm in the scaled unknowns. */
static plu_status iterate(prover *p, double *norm) {
    plu_solver *s = p->equation.solver;
    const plu_vectors *v = &s->engine->vectors;
    PLU_CHECK(s->engine->matrix->multiply(s->engine, PLU_NO_TRANSPOSE, &p->error, &p->product));
    PLU_CHECK(plu_apply_factors(&p->equation, &p->product, &p->product));
    PLU_CHECK(plu_vectors_add(v, -1, &p->product, 1, &p->error));
    PLU_CHECK(plu_deflate_solution(&s->diagnosis.null, v, PLU_RIGHT, &p->error));
    PLU_CHECK(plu_vectors_scale(v, p->equation.unit, true, &p->error, &p->product));
    return plu_vectors_norm(v, &p->product, norm);
}

/* An arbitrary error has to vanish, and to halve at each step but the first two, in which it may be turning. */
plu_status plu_refinement_converges(plu_solver *s, bool *converges) {
    const plu_vectors *v = &s->engine->vectors;
    const double share = s->diagnosis.singular ? sqrt(plu_epsilon(v->type)) : plu_exact_error(v->type);
    double start = 0, norm = 0, before = HUGE_VAL;
    prover p;
    PLU_CHECK(open_prover(s, &p));
    PLU_CHECK(plu_vectors_scale(v, p.equation.unit, true, &p.error, &p.product));
    PLU_CHECK(plu_vectors_norm(v, &p.product, &start));
    if (s->diagnosis.fixed > 0) PLU_CHECK(clear_fixed_unknowns(&p));
    for (int step = 0;; step++) {
        PLU_CHECK(iterate(&p, &norm));
        *converges = norm <= share * start;
        if (*converges || !isfinite(norm) || (step >= 2 && norm > before / 2)) return PLU_OK;
        before = norm;
    }
}

/* A doubtful pivot is diagnosed first, since rounding alone can make a null vector seem to converge. */
plu_status plu_prove_inertia(plu_solver *s, bool *proved) {
    plu_diagnosis *d = &s->diagnosis;
    bool doubtful = d->singular || plu_pivots_suspect(s);
    d->signs_proved |= s->engine->n == 0;
    if (!d->signs_proved && !doubtful) PLU_CHECK(plu_refinement_converges(s, &d->signs_proved));
    *proved = d->signs_proved && !d->singular;
    if (*proved) return PLU_OK;
    PLU_CHECK(plu_rank_is_known(s, proved));
    d->signs_proved = *proved;
    return PLU_OK;
}
