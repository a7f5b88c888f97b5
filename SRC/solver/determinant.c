/* determinant.c: the product of the pivots. */
#include "solver/handle.h"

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
    mantissa[0] = creal(x);
    mantissa[1] = cimag(x);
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
    plu_pivot_list pivots = {0};
    double complex product = 1;
    int64_t twos = 0, n = s->engine->n;
    PLU_TRY(plu_list_pivots(s, false, &pivots));
    for (int64_t k = 0; k < n; k++) {
        double complex factor = normalize(pivots.values[k], &twos);
        product = normalize(product * factor, &twos);
    }
    if (!(cabs(product) > 0) || !isfinite(cabs(product)))
        PLU_TRY(plu_fail(&s->common.context, PLU_INACCURATE, "a pivot overflows or underflows"));
    to_decimal(is_odd(n, pivots.rows) != is_odd(n, pivots.cols) ? -product : product, twos, mantissa, exponent);
done:
    plu_pivot_list_free(s, &pivots);
    return status;
}

plu_status plu_determinant(plu_solver *solver, double mantissa[2], int64_t *exponent) {
    if (!solver) return PLU_ERR_ARG;
    PLU_CHECK(plu_require_output(solver, "mantissa", mantissa));
    PLU_CHECK(plu_require_output(solver, "exponent", exponent));
    mantissa[0] = mantissa[1] = 0;
    *exponent = 0;
    plu_status status = plu_require_factors(solver, false);
    solver->ladder.product_wanted = true;
    if (status == PLU_OK) status = plu_make_exact(solver, NULL, NULL);
    solver->ladder.product_wanted = false;
    if (status != PLU_OK) return status == PLU_SINGULAR ? PLU_OK : status;
    if (!solver->diagnosis.singular) return multiply_pivots(solver, mantissa, exponent);
    return plu_fail(&solver->common.context, PLU_NEAR_SINGULAR,
                    "A is singular to working precision, so its determinant cannot be told from zero");
}
