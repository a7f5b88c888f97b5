/* inertia.c: the inertia of a Hermitian A, read from D and proved.
 *
 * M = L D L^H has the inertia of D. If refinement with M converges, every eigenvalue of M^-1 A has a positive real
 * part. Then no matrix between M and A is singular, so the two have the same inertia.
 *
 * A singular A has its other eigenvalues' signs on any complement of its null space, where the same proof holds. Fixed
 * pivots leave that complement as the other unknowns. Deflation leaves the x with Y^H x = 0, for its duals Y, and M has
 * the inertia that it has there plus that of Y^H M^-1 Y. */
#include "solver/handle.h"

typedef struct {
    plu_equation equation;
    plu_block error, product;
} prover;

static plu_status open_prover(plu_solver *s, prover *p) {
    plu_block pair = {0};
    PLU_CHECK(plu_equation_open(s, PLU_NO_TRANSPOSE, false, &p->equation));
    PLU_CHECK(plu_reserve(s, PLU_INERTIA_ERROR, 2, &pair));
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

/* error = keep error + sign M^-1 A error, on the complement. Gives its norm in the scaled unknowns. */
static plu_status iterate(prover *p, double keep, double sign, double *norm) {
    plu_solver *s = p->equation.solver;
    const plu_vectors *v = &s->engine->vectors;
    PLU_CHECK(s->engine->matrix->multiply(s->engine, PLU_NO_TRANSPOSE, &p->error, &p->product));
    PLU_CHECK(plu_apply_factors(&p->equation, &p->product, &p->product));
    PLU_CHECK(plu_vectors_add(v, sign, &p->product, keep, &p->error));
    PLU_CHECK(plu_deflate_solution(&s->diagnosis.null, v, PLU_RIGHT, &p->error));
    PLU_CHECK(plu_vectors_scale(v, p->equation.unit, true, &p->error, &p->product));
    return plu_vectors_norm(v, &p->product, norm);
}

/* An arbitrary error has to vanish, and to halve at each step but the first two, in which it may be turning. */
static plu_status refinement_converges(plu_solver *s, bool *converges) {
    const plu_vectors *v = &s->engine->vectors;
    const double share = s->diagnosis.singular ? sqrt(plu_epsilon(v->type)) : plu_exact_error(v->type);
    double start = 0, norm = 0, before = HUGE_VAL;
    prover p;
    PLU_CHECK(open_prover(s, &p));
    PLU_CHECK(plu_vectors_scale(v, p.equation.unit, true, &p.error, &p.product));
    PLU_CHECK(plu_vectors_norm(v, &p.product, &start));
    if (s->diagnosis.fixed > 0) PLU_CHECK(iterate(&p, 0, 1, &norm)); /* clears the fixed unknowns */
    for (int step = 0;; step++) {
        PLU_CHECK(iterate(&p, 1, -1, &norm));
        *converges = norm <= share * start;
        if (*converges || !isfinite(norm) || (step >= 2 && norm > before / 2)) return PLU_OK;
        before = norm;
    }
}

/* Adds `factor` times column j to column i, and the same for the rows, which keeps the inertia. */
static void add_congruently(int64_t n, double complex *t, int64_t i, int64_t j, double complex factor) {
    for (int64_t k = 0; k < n; k++) t[k + i * n] += factor * t[k + j * n];
    for (int64_t k = 0; k < n; k++) t[i + k * n] += conj(factor) * t[j + k * n];
}

/* Diagonalizes a small Hermitian matrix. Each pivot first takes in its column's largest entry, with the sign that adds.
 */
static int64_t count_negative(int64_t n, double complex *t) {
    int64_t negative = 0;
    for (int64_t k = 0; k < n; k++) {
        int64_t r = k;
        for (int64_t i = k + 1; i < n; i++) r = cabs(t[i + k * n]) > cabs(t[r + k * n]) ? i : r;
        if (r != k) add_congruently(n, t, k, r, plu_sign(t[r + k * n]) * plu_sign(creal(t[k + k * n] + t[r + r * n])));
        const double pivot = creal(t[k + k * n]);
        for (int64_t i = k + 1; i < n && pivot != 0; i++) add_congruently(n, t, i, k, -t[k + i * n] / pivot);
        negative += pivot < 0;
    }
    return negative;
}

/* The negative eigenvalues of M that stand for zeros of A. */
static plu_status count_deflated(plu_solver *s, int64_t *negative) {
    plu_status status = PLU_OK;
    const plu_vectors *v = &s->engine->vectors;
    const plu_deflation *null = &s->diagnosis.null;
    const plu_block duals = {null->duals[PLU_RIGHT].values, v->rows, null->count, v->rows};
    const int64_t n = null->count;
    double complex *t = NULL;
    plu_block x = {0};
    *negative = 0;
    if (n == 0) return PLU_OK;
    PLU_TRY(plu_vectors_agree(v, PLU_NEW(&s->common.context, &t, n * n)));
    PLU_TRY(plu_reserve(s, PLU_INERTIA_ERROR, 1, &x));
    for (int64_t j = 0; j < n; j++) {
        const plu_block dual = plu_column(v, &duals, j);
        PLU_TRY(s->engine->factors->solve(s->engine, PLU_NO_TRANSPOSE, &dual, &x));
        PLU_TRY(plu_vectors_dots(v, &duals, &x, null->coefficients));
        for (int64_t i = 0; i <= j; i++) {
            t[i + j * n] = null->coefficients[i].re + (i < j ? null->coefficients[i].im : 0) * (double complex)I;
            t[j + i * n] = conj(t[i + j * n]);
        }
    }
    *negative = count_negative(n, t);
done:
    plu_free(&s->common.context, t);
    return status;
}

/* A doubtful pivot is diagnosed first, since rounding alone can make a null vector seem to converge. */
plu_status plu_prove_inertia(plu_solver *s, bool *proved) {
    plu_diagnosis *d = &s->diagnosis;
    bool doubtful = d->singular || plu_pivots_suspect(s);
    d->signs_proved |= s->engine->n == 0;
    if (!d->signs_proved && !doubtful) PLU_CHECK(refinement_converges(s, &d->signs_proved));
    *proved = d->signs_proved && !d->singular;
    if (*proved) return PLU_OK;
    PLU_CHECK(plu_rank_is_known(s, proved));
    if (*proved) PLU_CHECK(refinement_converges(s, proved));
    d->signs_proved = *proved;
    return PLU_OK;
}

static plu_status inertia_is_known(void *self, bool *known) { return plu_prove_inertia(self, known); }

static plu_status require_hermitian_factors(plu_solver *s) {
    plu_context *context = &s->common.context;
    bool hermitian = false;
    PLU_CHECK(plu_require_even_singular_factors(s, s->ladder.bordered));
    if (s->common.choices.analysis.factorization == PLU_FACTORIZATION_LU)
        return plu_fail(context, PLU_ERR_ARG,
                        "an LU does not give the inertia, and factorization=lu forbids any other");
    PLU_CHECK(plu_is_hermitian(s, &hermitian));
    if (hermitian && !s->ladder.rung.symmetric) PLU_CHECK(plu_return_to_symmetric(s));
    if (s->engine->symmetry == PLU_HERMITIAN) return PLU_OK;
    return plu_fail(context, PLU_ERR_ARG, "A is not %s, so it has no inertia",
                    plu_is_complex(s->engine->vectors.type) ? "Hermitian" : "symmetric");
}

plu_status plu_inertia(plu_solver *solver, int64_t *positive, int64_t *negative, int64_t *zero) {
    if (!solver) return PLU_ERR_ARG;
    const plu_diagnosis *d = &solver->diagnosis;
    bool known = false;
    int64_t deflated = 0;
    PLU_CHECK(plu_require_output(solver, "positive", positive));
    PLU_CHECK(plu_require_output(solver, "negative", negative));
    PLU_CHECK(plu_require_output(solver, "zero", zero));
    PLU_CHECK(require_hermitian_factors(solver));
    solver->ladder.signs_wanted = true;
    plu_status status = plu_climb(solver, inertia_is_known, solver, &known);
    solver->ladder.signs_wanted = false;
    if (status != PLU_OK) return status;
    PLU_CHECK(count_deflated(solver, &deflated));
    *zero = d->fixed + d->null.count;
    *negative = solver->ladder.pivots.negative - deflated;
    *positive =
        solver->engine->n - (solver->ladder.bordered ? solver->common.hints.border_length : 0) - *negative - *zero;
    if (known) return PLU_OK;
    return plu_fail(&solver->common.context, PLU_INACCURATE, "the counts are those of a matrix near A: %s",
                    d->singular ? "A is singular, but no factors that were tried reveal its rank"
                                : "no factors that were tried are accurate enough to prove them");
}
