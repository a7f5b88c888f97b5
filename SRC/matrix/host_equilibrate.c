/* host_equilibrate.c: the host's kernel of that name. A column's scale depends only on the exponent of its largest
 * entry, and col_scale has room for four arrays of those. So up to four threads each have their own, and take no atomic
 * steps. More threads share one. */
#include "base/exponent.h"
#include "base/loop.h"
#include "matrix/host_members.h"

/* As it stands in a double, but at least 1 for anything but zero. */
typedef uint16_t __attribute__((may_alias)) exponent;
enum { ARRAYS = sizeof(double) / sizeof(exponent), BIAS = 1023 };

typedef struct {
    plu_scaled s;
    const double *col_start;
    bool scale;
    int arrays; /* in use */
    int64_t first_column;
    int64_t not_finite, zero_row, zero_col;
} equilibration;

/* The power of two that brings a size with that exponent into [1/2, 1). */
static double scale_for(int unbiased) { return plu_power_of_two(-1 - unbiased, PLU_WIDEST_SCALE); }

static void raise_shared(exponent *most, uint16_t value) {
    uint16_t seen = __atomic_load_n(most, __ATOMIC_RELAXED);
    while (value > seen && !__atomic_compare_exchange_n(most, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

static void find_not_finite(equilibration *e, int64_t begin, int64_t end) {
    const plu_scalar *values = e->s.a.values;
    for (int64_t k = begin; k < end; k++)
        if (!isfinite(plu_abs1((plu_wide)values[k] / 2))) plu_lower_to(&e->not_finite, k);
}

static inline __attribute__((always_inline)) void scale_rows(equilibration *e, int64_t first, int64_t last,
                                                             exponent *most, bool shared) {
    const plu_scaled s = e->s;
    const double *col_start = e->col_start;
    const plu_scalar *values = s.a.values;
    const bool scale = e->scale;
    for (int64_t i = first; i < last; i++) {
        const int64_t begin = s.a.start[i], end = s.a.start[i + 1];
        double largest = col_start ? DBL_MIN : 0, sum = 0;
        for (int64_t k = begin; k < end; k++) {
            const double size = plu_abs1(values[k]), scaled = col_start ? size * col_start[s.a.col[k]] : size;
            largest = PLU_MAX(largest, scaled);
            sum += size;
        }
        if (!isfinite(sum)) find_not_finite(e, begin, end);
        if (sum == 0) plu_lower_to(&e->zero_row, i);
        const double factor = s.row_scale[i] = scale && sum > 0 ? scale_for(plu_exponent_of(largest)) : 1;
        for (int64_t k = begin; k < end; k++) {
            const double size = plu_abs1(values[k]);
            const int scaled = plu_exponent_of(size * factor) + BIAS, least = size > 0;
            const uint16_t own = (uint16_t)PLU_MAX(scaled, least);
            exponent *column = most + s.a.col[k];
            if (shared)
                raise_shared(column, own);
            else
                *column = PLU_MAX(own, *column);
        }
    }
}

static void scale_rows_apart(void *job, int64_t first, int64_t last) {
    equilibration *e = job;
    const int64_t own = e->arrays > 1 ? omp_get_thread_num() : 0;
    scale_rows(e, first, last, (exponent *)e->s.col_scale + own * e->s.a.cols, false);
}

static void scale_rows_together(void *job, int64_t first, int64_t last) {
    equilibration *e = job;
    scale_rows(e, first, last, (exponent *)e->s.col_scale, true);
}

static void merge_arrays(const equilibration *e) {
    exponent *most = (exponent *)e->s.col_scale;
    const int64_t cols = e->s.a.cols;
    for (const exponent *other = most + cols; other < most + e->arrays * cols; other += cols) {
#pragma omp simd
        for (int64_t j = 0; j < cols; j++) most[j] = PLU_MAX(most[j], other[j]);
    }
}

/* Descending, since a scale lies on the exponents of later columns. */
static void scale_columns(void *job, int64_t begin, int64_t end) {
    equilibration *e = job;
    double *scales = e->s.col_scale;
    const exponent *most = (exponent *)scales;
    const bool scale = e->scale;
    for (int64_t first = e->first_column + begin, j = e->first_column + end - 1; j >= first; j--) {
        const int own = most[j];
        if (own == 0) plu_lower_to(&e->zero_col, j);
        scales[j] = scale && own > 0 ? scale_for(own - BIAS) : 1;
    }
}

plu_status PLU_NAME(host_equilibrate)(plu_space *space, const plu_scaled *s, const double *col_start, bool scale,
                                      plu_value_faults *faults) {
    const plu_csr *a = &s->a;
    const int threads = plu_threads_for(space->context, a->nnz);
    const int64_t covered = plu_ceil_div(a->cols, ARRAYS); /* the scales that lie on the first array */
    equilibration e = {*s, col_start, scale, threads > ARRAYS ? 1 : threads, covered, a->nnz, a->rows, a->cols};
    memset(s->col_scale, 0, (size_t)e.arrays * (size_t)a->cols * sizeof(exponent));
    plu_loop(threads, a->rows, threads > ARRAYS ? scale_rows_together : scale_rows_apart, &e);
    merge_arrays(&e);
    plu_loop(plu_threads_for(space->context, a->cols), a->cols - covered, scale_columns, &e);
    e.first_column = 0;
    scale_columns(&e, 0, covered);
    *faults = (plu_value_faults){e.not_finite < a->nnz ? e.not_finite : -1, e.zero_row < a->rows ? e.zero_row : -1,
                                 e.zero_col < a->cols ? e.zero_col : -1};
    return PLU_OK;
}
