/* null_basis.c: the rank deficiency, and a basis of the null space. */
#include "matrix/view.h"
#include "solver/handle.h"

static plu_status rank_is_known(void *self, bool *known) { return plu_rank_is_known(self, known); }

static plu_status require_rank(plu_solver *s, int64_t *deficiency) {
    plu_context *context = &s->common.context;
    bool known = false;
    PLU_CHECK(plu_require_even_singular_factors(s, false));
    PLU_CHECK(plu_climb_even_if_singular(s, rank_is_known, s, &known));
    if (!known) s->common.results.rank_deficiency = (double)NAN;
    if (!known)
        return plu_fail(context, PLU_INACCURATE, "%s",
                        s->diagnosis.singular ? "A is singular, but no factors that were tried reveal its rank"
                                              : "no factors that were tried are accurate enough to tell A's rank");
    *deficiency = s->diagnosis.fixed + s->diagnosis.null.count;
    return PLU_OK;
}

plu_status plu_rank_deficiency(plu_solver *solver, int64_t *deficiency) {
    if (!solver) return PLU_ERR_ARG;
    PLU_CHECK(plu_require_output(solver, "deficiency", deficiency));
    return require_rank(solver, deficiency);
}

/* The null vector that is 1 at a fixed pivot's unknown, and 0 at those of the others. */
static plu_status vector_of_pivot(plu_equation *e, int64_t unknown, double complex *values, const plu_block *x) {
    const plu_engine *engine = e->solver->engine;
    for (int64_t i = 0; i < x->rows; i++) values[i] = engine->first_row + i == unknown;
    PLU_CHECK(plu_write_scaled(e->solver, values, e->unit, false, x));
    for (int pass = 0; pass < 2; pass++) PLU_CHECK(plu_keep_null_part(e, x));
    return PLU_OK;
}

/* Beside weak regular directions, the passes that clear a vector's noise may leave a residual far above rounding.
 * Refinement may trade that norm for the error of a small row, so it works on a copy. Raises *worst to what is left. */
static plu_status polish(plu_equation *e, const plu_block *x, double *worst) {
    const plu_vectors *v = e->callbacks.vectors;
    const double tolerance = plu_default_tolerance(v->type);
    plu_residual_norms norms = {0};
    plu_block pair = {0};
    double before = 0, after = 0;
    PLU_CHECK(plu_note_leak(e, x, &before));
    if (before <= tolerance) return PLU_OK;
    PLU_CHECK(plu_reserve(e->solver, PLU_NULL_BASIS_TRIAL, 2, &pair));
    plu_iterate copy = {.b = plu_column(v, &pair, 0), .x = plu_column(v, &pair, 1), .norms = &norms};
    PLU_CHECK(plu_vectors_zero(v, &copy.b));
    PLU_CHECK(plu_vectors_copy(v, x, &copy.x));
    PLU_CHECK(plu_measure(e, &copy));
    PLU_CHECK(plu_improve_by_refinement(e, tolerance, &copy));
    PLU_CHECK(plu_note_leak(e, &copy.x, &after));
    *worst = fmax(*worst, fmin(before, after));
    return after < before ? plu_vectors_copy(v, &copy.x, x) : PLU_OK;
}

/* Divides x by the first of its largest entries. */
static plu_status normalize(plu_solver *s, bool conjugate, double complex *values, const plu_block *x) {
    const plu_vectors *v = &s->engine->vectors;
    int64_t row = 0;
    double divisor[2] = {0};
    PLU_CHECK(plu_read_scaled(s, x, NULL, false, values));
    PLU_CHECK(plu_largest_row(s, s->on_host.values, &row));
    row -= s->engine->first_row;
    if (row >= 0 && row < v->rows) {
        divisor[0] = creal(values[row]);
        divisor[1] = cimag(values[row]);
    }
    PLU_CHECK(plu_vectors_reduce(v, PLU_SUM, divisor, 2));
    for (int64_t i = 0; i < v->rows; i++) {
        values[i] /= divisor[0] + divisor[1] * (double complex)I;
        if (conjugate) values[i] = conj(values[i]);
    }
    return plu_write_scaled(s, values, NULL, false, x);
}

static plu_status fill_basis(plu_solver *s, plu_transpose op, const plu_dense *basis) {
    plu_status status = PLU_OK;
    const plu_vectors *v = &s->engine->vectors;
    const plu_deflation *null = &s->diagnosis.null;
    int side = op == PLU_NO_TRANSPOSE ? PLU_RIGHT : PLU_LEFT;
    double complex *values = NULL;
    plu_pivot_list pivots = {0};
    plu_equation e;
    plu_block x = {0};
    double leak = 0;
    PLU_TRY(plu_equation_open(s, side == PLU_RIGHT ? PLU_NO_TRANSPOSE : PLU_CONJUGATE_TRANSPOSE, false, &e));
    PLU_TRY(plu_reserve(s, PLU_NULL_BASIS_VECTOR, 1, &x));
    PLU_TRY(PLU_NEW_ROWS(s, &values));
    PLU_TRY(plu_list_pivots(s, true, &pivots));
    for (int64_t j = 0, k = 0; j < basis->cols; j++) {
        PLU_TRY(plu_vectors_agree(v, plu_report(&s->common.context, "solve", (double)j / (double)basis->cols)));
        if (j < null->count) {
            const plu_block found = plu_deflation_vector(null, v, side, j);
            PLU_TRY(plu_vectors_copy(v, &found, &x));
        } else {
            while (k < s->engine->n - 1 && !plu_is_fixed_pivot(s, pivots.values[k])) k++;
            PLU_TRY(vector_of_pivot(&e, (side == PLU_RIGHT ? pivots.cols : pivots.rows)[k++], values, &x));
        }
        PLU_TRY(polish(&e, &x, &leak));
        PLU_TRY(normalize(s, op == PLU_TRANSPOSE, values, &x));
        PLU_TRY(plu_deliver_columns(s, &x, basis, j));
    }
    if (leak > sqrt(plu_epsilon(v->type)))
        status = plu_fail(&s->common.context, PLU_INACCURATE,
                          "the factors are too poor to refine a null vector: its residual is %.1e of its terms", leak);
done:
    plu_free(&s->common.context, values);
    plu_pivot_list_free(s, &pivots);
    return status;
}

plu_status plu_get_null_space(plu_solver *solver, plu_transpose op, const plu_dense *basis) {
    if (!solver) return PLU_ERR_ARG;
    int64_t deficiency = 0;
    PLU_CHECK(require_rank(solver, &deficiency));
    PLU_CHECK(plu_vectors_agree(&solver->engine->vectors, plu_check_vectors(solver, "the basis", basis)));
    PLU_CHECK(plu_check_system(solver, false, op, basis, basis));
    if (basis->cols > deficiency)
        return plu_fail(&solver->common.context, PLU_ERR_ARG,
                        "the basis has %" PRId64 " columns, but the rank deficiency is %" PRId64, basis->cols,
                        deficiency);
    return basis->cols > 0 ? fill_basis(solver, op, basis) : PLU_OK;
}
