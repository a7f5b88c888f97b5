/* balance.c: minimizes the sum of (log2 |a_ij| + r_i + c_j)^2 by conjugate gradients, after Curtis and Reid. The scaled
 * matrix is then the same whatever A's units were, which is not true of equilibration or of a matching's scales. */
#include "analyze/balance.h"
#include "analyze/magnitude.h"

#include <string.h>

/* What that many steps leave is smooth over as many rows, and does no harm. */
enum { MOST_STEPS = 200 };
static const double SETTLED = 1e-4; /* the mean exponent in a row or column, as a root mean square */

/* Vectors have the n rows, and then the n columns. */
typedef struct {
    const plu_csr *a;
    int64_t length;
    double *count, *exponent, *residual, *direction, *product;
} least_squares;

static void pose(const least_squares *p) {
    const plu_csr *a = p->a;
    for (int32_t i = 0; i < a->rows; i++)
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
            double size = plu_magnitude(a, k);
            if (size == 0) continue;
            int64_t j = (int64_t)a->rows + a->col[k];
            p->count[i]++;
            p->count[j]++;
            p->residual[i] -= log2(size);
            p->residual[j] -= log2(size);
        }
}

/* Multiplies the direction by the normal equations' matrix, and returns their product. */
static double multiply(const least_squares *p) {
    const plu_csr *a = p->a;
    double square = 0;
    memset(p->product, 0, (size_t)p->length * sizeof *p->product);
    for (int32_t i = 0; i < a->rows; i++)
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
            int64_t j = (int64_t)a->rows + a->col[k];
            double sum = plu_magnitude(a, k) > 0 ? p->direction[i] + p->direction[j] : 0;
            p->product[i] += sum;
            p->product[j] += sum;
            square += sum * sum;
        }
    return square;
}

/* The counts are the preconditioner. Returns the residual's squared norm in it. */
static double turn(const least_squares *p, double before) {
    double square = 0;
    for (int64_t k = 0; k < p->length; k++) square += p->residual[k] * p->residual[k] / fmax(p->count[k], 1);
    for (int64_t k = 0; k < p->length; k++)
        p->direction[k] = p->residual[k] / fmax(p->count[k], 1) + square / before * p->direction[k];
    return square;
}

/* Along a chain the exponents add up, so the steps also end before they leave the range. */
static bool advance(const least_squares *p, double alpha) {
    for (int64_t k = 0; k < p->length; k++)
        if (!(fabs(p->exponent[k] + alpha * p->direction[k]) <= plu_widest_exponent(p->a->type))) return false;
    for (int64_t k = 0; k < p->length; k++) {
        p->exponent[k] += alpha * p->direction[k];
        p->residual[k] -= alpha * p->product[k];
    }
    return true;
}

plu_status plu_balance(plu_context *context, const plu_csr *a, double *col_scale) {
    int64_t length = 2 * (int64_t)a->rows;
    double *all = NULL, square = HUGE_VAL;
    PLU_CHECK(PLU_NEW_ZERO(context, &all, 5 * length));
    const least_squares p = {a, length, all, all + length, all + 2 * length, all + 3 * length, all + 4 * length};
    pose(&p);
    for (int step = 0; step < MOST_STEPS; step++) {
        square = turn(&p, square);
        if (square <= SETTLED * SETTLED * (double)a->nnz || !advance(&p, square / multiply(&p))) break;
    }
    for (int32_t j = 0; j < a->rows; j++) col_scale[j] = exp2(round(p.exponent[(int64_t)a->rows + j]));
    plu_free(context, all);
    return PLU_OK;
}
