/* determinant.c: the pivots, and their product. */
#include "matrix/view.h"
#include "solver/handle.h"

/* The caller frees the pivots on failure too. */
static plu_status read_pivots(plu_solver *s, double complex **pivots, int64_t *const orders[2]) {
    plu_engine *engine = s->engine;
    PLU_CHECK(plu_vectors_agree(&engine->vectors, PLU_NEW_ZERO(&s->common.context, pivots, engine->n)));
    return engine->n > 0 ? engine->ops->pivots(engine, *pivots, orders) : PLU_OK;
}

static plu_status check_pivot_view(plu_solver *s, const plu_dense *view) {
    const plu_engine *engine = s->engine;
    PLU_CHECK(plu_check_dense(&s->common.context, "the array of pivots", view));
    if (view->rows == engine->n && view->cols == 1 && view->type == engine->vectors.type && view->memory == PLU_HOST)
        return PLU_OK;
    return plu_fail(&s->common.context, PLU_ERR_ARG, "the array of pivots has to be %" PRId64 " x 1, %s, on the host",
                    engine->n, plu_type_name(engine->vectors.type));
}

plu_status plu_get_pivots(plu_solver *solver, const plu_dense *pivots) {
    if (!solver) return PLU_ERR_ARG;
    double complex *wide = NULL;
    PLU_CHECK(plu_require_factors(solver, false));
    PLU_CHECK(plu_vectors_agree(&solver->engine->vectors, check_pivot_view(solver, pivots)));
    plu_status status = read_pivots(solver, &wide, NULL);
    for (int64_t k = 0; status == PLU_OK && k < pivots->rows; k++)
        plu_value_put(pivots->values, pivots->type, k, wide[k]);
    plu_free(&solver->common.context, wide);
    return status;
}

plu_status plu_get_orders(plu_solver *solver, int64_t *row_order, int64_t *col_order) {
    if (!solver) return PLU_ERR_ARG;
    double complex *pivots = NULL;
    PLU_CHECK(plu_require_factors(solver, false));
    if (solver->engine->n == 0) return PLU_OK;
    PLU_CHECK(plu_require_output(solver, "row_order", row_order));
    PLU_CHECK(plu_require_output(solver, "col_order", col_order));
    plu_status status = read_pivots(solver, &pivots, (int64_t *const[]){row_order, col_order});
    plu_free(&solver->common.context, pivots);
    return status;
}

/* Brings the modulus near 1 by a power of two, which is exact. */
static double complex normalize(double complex x, int64_t *twos) {
    int exponent = 0;
    (void)frexp(fmax(fabs(creal(x)), fabs(cimag(x))), &exponent);
    *twos += exponent;
    return ldexp(creal(x), -exponent) + ldexp(cimag(x), -exponent) * (double complex)I;
}

/* Writes x 2^twos in base ten. log10(2) is split so that its product with twos loses no digits. */
static void to_decimal(double complex x, int64_t twos, double mantissa[2], int64_t *exponent) {
    const double high = 0x1.344p-2, low = 0x1.3509f79fef312p-18;
    double whole = floor((double)twos * high), rest = ((double)twos * high - whole) + (double)twos * low;
    *exponent = (int64_t)(whole + floor(rest));
    /* A power of ten that a double holds exactly keeps a small determinant exact too. */
    if (*exponent >= 0 && *exponent <= 22)
        x = x * ldexp(1, (int)twos) / pow(10, (double)*exponent);
    else
        x *= pow(10, rest - floor(rest));
    for (; cabs(x) < 1; --*exponent) x *= 10;
    for (; cabs(x) >= 10; ++*exponent) x /= 10;
    mantissa[0] = creal(x), mantissa[1] = cimag(x);
}

/* Sorts the permutation, by interchanges that it counts. */
static bool is_odd(int64_t n, int64_t *order) {
    bool odd = false;
    for (int64_t k = 0; k < n; k++)
        for (int64_t to; (to = order[k]) != k; odd = !odd) order[k] = order[to], order[to] = to;
    return odd;
}

static plu_status multiply_pivots(plu_solver *s, double mantissa[2], int64_t *exponent) {
    plu_status status = PLU_OK;
    double complex *pivots = NULL, product = 1;
    int64_t twos = 0, n = s->engine->n, *orders = NULL;
    PLU_TRY(plu_vectors_agree(&s->engine->vectors, PLU_NEW_ZERO(&s->common.context, &orders, 2 * n)));
    PLU_TRY(read_pivots(s, &pivots, (int64_t *const[]){orders, orders + n}));
    for (int64_t k = 0; k < n; k++) {
        double complex factor = normalize(pivots[k], &twos);
        product = normalize(product * factor, &twos);
    }
    if (!(cabs(product) > 0) || !isfinite(cabs(product)))
        PLU_TRY(plu_fail(&s->common.context, PLU_INACCURATE, "a pivot overflows or underflows"));
    to_decimal(is_odd(n, orders) != is_odd(n, orders + n) ? -product : product, twos, mantissa, exponent);
done:
    plu_free(&s->common.context, orders);
    plu_free(&s->common.context, pivots);
    return status;
}

plu_status plu_determinant(plu_solver *solver, double mantissa[2], int64_t *exponent) {
    if (!solver) return PLU_ERR_ARG;
    const plu_pivot_summary *pivots = &solver->ladder.pivots;
    PLU_CHECK(plu_require_output(solver, "mantissa", mantissa));
    PLU_CHECK(plu_require_output(solver, "exponent", exponent));
    mantissa[0] = mantissa[1] = 0, *exponent = 0;
    plu_status status = plu_require_factors(solver, false);
    if (status == PLU_OK) status = plu_make_exact(solver);
    if (status != PLU_OK) return status == PLU_SINGULAR ? PLU_OK : status;
    return pivots->lost + pivots->replaced > 0 ? PLU_OK : multiply_pivots(solver, mantissa, exponent);
}
