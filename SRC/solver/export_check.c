/* export_check.c: whether exported factors multiply out to A. A solve does not tell: where A is ill conditioned its x
 * is large, and hides errors of the factors that any other vector would show. */
#include "matrix/view.h"
#include "solver/handle.h"
#include "solver/local.h"

typedef struct {
    const plu_factors *factors;
    const plu_csr *a;
    double complex *x, *middle, *product; /* by column of A, by position, and by row of A */
    double *peak;                         /* by row of A: the largest term of the product */
} comparison;

/* product = R^-1 L U C^-1 x, for the scales R and C */
static void multiply_factors(const comparison *c) {
    const plu_factors *f = c->factors;
    const int64_t *u_start = f->u.row, *u_col = f->u.col, *l_start = f->l.col, *l_row = f->l.row, n = c->a->rows;
    for (int64_t k = 0; k < n; k++) {
        c->middle[k] = c->x[f->col_order[k]] / f->col_scale[f->col_order[k]];
        c->product[k] = c->peak[k] = 0;
    }
    for (int64_t k = 0; k < n; k++) {
        double complex sum = 0;
        double peak = 0;
        for (int64_t p = u_start[k]; p < u_start[k + 1]; p++) {
            const double complex term = plu_value_at(f->u.values, c->a->type, p) * c->middle[u_col[p]];
            sum += term;
            peak = fmax(peak, plu_modulus(term));
        }
        for (int64_t p = l_start[k]; p < l_start[k + 1]; p++) {
            const int64_t i = f->row_order[l_row[p]];
            const double complex multiplier = plu_value_at(f->l.values, c->a->type, p) / f->row_scale[i];
            c->product[i] += multiplier * sum;
            c->peak[i] = fmax(c->peak[i], plu_modulus(multiplier) * peak);
        }
    }
}

/* The largest error of the product with an arbitrary x, over the largest row of |A||x|. Terms that cancel
 * here may leave their rounding when they are summed in another order. */
static double normwise_error(const comparison *c, bool scaled) {
    const plu_csr *a = c->a;
    double error = 0, largest = 0;
    for (int32_t j = 0; j < a->rows; j++) {
        const double u = plu_arbitrary(j, 0);
        c->x[j] = (u + copysign(1, u)) / 2 * (scaled ? c->factors->col_scale[j] : 1);
    }
    multiply_factors(c);
    for (int32_t i = 0; i < a->rows; i++) {
        const double weight = scaled ? c->factors->row_scale[i] : 1;
        double complex difference = c->product[i];
        double size = 0;
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
            const double complex term = plu_value_at(a->values, a->type, k) * c->x[a->col[k]];
            difference -= term;
            size += plu_modulus(term);
        }
        const double miss = weight * (plu_modulus(difference) + plu_epsilon(a->type) * c->peak[i]);
        error = isnan(miss) ? HUGE_VAL : fmax(error, miss);
        largest = fmax(largest, weight * size);
    }
    return largest > 0 ? error / largest : 0;
}

plu_status plu_measure_export(plu_solver *s, double *scaled, double *unscaled) {
    plu_status status = PLU_OK;
    const plu_store *store = &plu_local_of(s->engine)->store;
    const int64_t n = s->engine->n;
    plu_scaled host = {0};
    double complex *vectors = NULL;
    double *peak = NULL;
    PLU_TRY(PLU_NEW(&s->common.context, &vectors, 3 * n));
    PLU_TRY(PLU_NEW(&s->common.context, &peak, n));
    PLU_TRY(plu_store_borrow(store, &host));
    const comparison c = {&s->exported, &host.a, vectors, vectors + n, vectors + 2 * n, peak};
    *scaled = normwise_error(&c, true);
    *unscaled = normwise_error(&c, false);
done:
    plu_store_give_back(store, &host);
    plu_free(&s->common.context, vectors);
    plu_free(&s->common.context, peak);
    return status;
}
