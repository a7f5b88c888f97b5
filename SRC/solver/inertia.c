/* inertia.c: the inertia of a Hermitian A, read from a D whose signs are proved (signs.c).
 * Deflation leaves the x with Y^H x = 0, for its duals Y. M = L D L^H has the inertia that it has there, which is A's,
 * plus that of Y^H M^-1 Y. */
#include "solver/handle.h"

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
    PLU_TRY(plu_reserve(s, PLU_INERTIA_VECTOR, 1, &x));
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
    plu_status status = plu_climb_even_if_singular(solver, inertia_is_known, solver, &known);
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
