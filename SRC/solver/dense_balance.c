/* dense_balance.c: scales rows and columns in turn. Geometric means, after Curtis and Reid, remove any units at once,
 * but are swayed by tiny entries. Sinkhorn's sums are not, but need a good start. */
#include "solver/dense_balance.h"
#include "base/exponent.h"
#include "matrix/view.h"

#include <complex.h>
#include <math.h>

enum { SWEEPS_BY_MEANS = 2, SWEEPS_BY_SUMS = 3, STRIP = 16 };

typedef struct {
    const plu_dense *a;
    bool rows, by_sums;
    const double *other; /* the scales of the other side */
    double *own;
} half_sweep;

/* Several lines at a time, so that rows too are read along the columns in which they are stored. */
static void scale_strip(const half_sweep *h, int64_t first, int64_t width) {
    const int64_t ld = plu_block_of(h->a).ld;
    double total[STRIP] = {0}, count[STRIP] = {0};
    for (int64_t j = 0; j < h->a->rows; j++)
        for (int64_t i = 0; i < width; i++) {
            const double complex value =
                plu_value_at(h->a->values, h->a->type, h->rows ? first + i + j * ld : j + (first + i) * ld);
            const double size = (fabs(creal(value)) + fabs(cimag(value))) * h->other[j];
            if (!isnormal(size)) continue;
            total[i] += h->by_sums ? size : plu_exponent_of(size);
            count[i]++;
        }
    for (int64_t i = 0; i < width; i++)
        h->own[first + i] = count[i] == 0 ? 1 : h->by_sums ? 1 / total[i] : exp2(-total[i] / count[i]);
}

plu_status plu_balance_dense(plu_context *context, const plu_dense *a, double *col_scale) {
    const int64_t n = a->rows;
    double *row_scale = NULL;
    PLU_CHECK(PLU_NEW(context, &row_scale, n));
    for (int64_t j = 0; j < n; j++) col_scale[j] = 1;
    for (int k = 0; k < 2 * (SWEEPS_BY_MEANS + SWEEPS_BY_SUMS); k++) {
        const bool rows = k % 2 == 0;
        const half_sweep h = {a, rows, k >= 2 * SWEEPS_BY_MEANS, rows ? col_scale : row_scale,
                              rows ? row_scale : col_scale};
#pragma omp parallel for num_threads(plu_threads_for(context, n *n))
        for (int64_t first = 0; first < n; first += STRIP) scale_strip(&h, first, PLU_MIN(STRIP, n - first));
    }
    plu_free(context, row_scale);
    return PLU_OK;
}
