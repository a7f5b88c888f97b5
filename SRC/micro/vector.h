/* vector.h: the loops of micro.h that work on one vector. Their speed is that of memory, so they read a few
 * columns of the matrix at a time, from end to end. */
#pragma once
#include "base/context.h"
#include "micro/micro.h"
#include "micro/simd.h"

enum { BAND = 4 };

/* Up to BAND columns of a matrix. */
typedef struct {
    int width;
    const plu_scalar *at;
    int64_t ld;
} band;

/* Calls step(width, ...) with a constant width. */
#define WITH_WIDTH(width, step, ...)                                                                                   \
    ((width) >= 4   ? step(4, __VA_ARGS__)                                                                             \
     : (width) == 3 ? step(3, __VA_ARGS__)                                                                             \
     : (width) == 2 ? step(2, __VA_ARGS__)                                                                             \
                    : step(1, __VA_ARGS__))

/* y = y - B weights, in rows begin .. end - 1. The products are summed apart, so that y is rounded only once. */
PLU_INLINE void band_axpy(band b, int begin, int end, const plu_scalar *weights, plu_scalar *y) {
    int i = begin;
    for (; i + PLU_LANES <= end; i += PLU_LANES) {
        plu_vector sum = {0};
        PLU_UNROLL for (int j = 0; j < b.width; j++) {
            sum = plu_subtract_times(sum, plu_load_whole(b.at + i + j * b.ld), weights + j);
        }
        plu_store_whole(y + i, plu_load_whole(y + i) + sum);
    }
    if (i == end) return;
    plu_lane_mask part = plu_first(end - i);
    plu_vector sum = {0};
    PLU_UNROLL for (int j = 0; j < b.width; j++) {
        sum = plu_subtract_times(sum, plu_load_part(b.at + i + j * b.ld, part), weights + j);
    }
    plu_store_part(y + i, part, plu_load_part(y + i, part) + sum);
}

/* y = y - B^T x, over rows begin .. end - 1. */
PLU_INLINE void band_dots(band b, int begin, int end, const plu_scalar *x, plu_scalar *y) {
    if (begin >= end) return;
    plu_vector sums[BAND][2];
    PLU_UNROLL for (int j = 0; j < b.width; j++) sums[j][0] = sums[j][1] = (plu_vector){0};
    int i = begin;
    for (; i + PLU_LANES <= end; i += PLU_LANES) {
        PLU_UNROLL for (int j = 0; j < b.width; j++) {
            plu_dot_step(sums[j], plu_load_whole(b.at + i + j * b.ld), plu_load_whole(x + i));
        }
    }
    plu_lane_mask part = plu_first(end - i);
    plu_vector last = plu_load_part(x + i, part);
    PLU_UNROLL for (int j = 0; j < b.width; j++) {
        plu_dot_step(sums[j], plu_load_part(b.at + i + j * b.ld, part), last);
        y[j] -= plu_dot_total(sums[j]);
    }
}

PLU_INLINE void subtract_band(int width, int j, int m, const plu_scalar *a, int64_t lda, const plu_scalar *x,
                              plu_scalar *y) {
    plu_scalar weights[BAND]; /* which no store to y can alias */
    PLU_UNROLL for (int k = 0; k < width; k++) weights[k] = x[j + k];
    band_axpy((band){width, a + j * lda, lda}, 0, m, weights, y);
}

static void subtract_columns(int m, int n, const plu_scalar *a, int64_t lda, const plu_scalar *x, plu_scalar *y) {
    for (int j = 0; j < n; j += BAND) WITH_WIDTH(n - j, subtract_band, j, m, a, lda, x, y);
}

PLU_INLINE void subtract_band_dots(int width, int j, int m, const plu_scalar *a, int64_t lda, const plu_scalar *x,
                                   plu_scalar *y) {
    band_dots((band){width, a + j * lda, lda}, 0, m, x, y + j);
}

static void subtract_dots(int m, int n, const plu_scalar *a, int64_t lda, const plu_scalar *x, plu_scalar *y) {
    for (int j = 0; j < n; j += BAND) WITH_WIDTH(n - j, subtract_band_dots, j, m, a, lda, x, y);
}

/* The columns of a triangle are short streams, with gaps between them, which the processor does not foresee. */
PLU_INLINE void prefetch_band(const plu_diagonal *d, int first, bool lower) {
    for (int j = first; j >= 0 && j < PLU_MIN(first + BAND, d->order); j++)
        plu_prefetch(d->lu + j * d->ld + (lower ? j : 0), lower ? d->order - j : j + 1);
}

/* Solves for the unknowns from `first` on. Whether their columns are applied to the unknowns still to come, or first
 * gather those already known, depends on which way the triangle is stored. */
PLU_INLINE void substitute_band(int width, int first, const plu_diagonal *d, plu_triangle by, plu_scalar *x) {
    bool forward = plu_is_upper(by), unit = by == PLU_BY_L || by == PLU_BY_L_TRANSPOSED;
    bool gathers = by == PLU_BY_L || by == PLU_BY_U;
    int begin = unit ? first + width : 0, end = unit ? d->order : first;
    band b = {width, d->lu + first * d->ld, d->ld};
    plu_view t = plu_view_from(plu_triangle_view(d, by), first, first);
    plu_scalar own[BAND];
    if (d->order > PLU_WINDOW) prefetch_band(d, forward ? first + 2 * BAND : first - 2 * BAND, unit);
    PLU_UNROLL for (int j = 0; j < width; j++) own[j] = x[first + j];
    if (gathers) band_dots(b, begin, end, x, own);
    PLU_UNROLL for (int step = 0; step < width; step++) {
        int j = forward ? step : width - 1 - step;
        if (!unit) own[j] *= 1 / *plu_view_from(t, j, j).at; /* a reciprocal need not wait for the unknown */
        PLU_UNROLL for (int later = step + 1; later < width; later++) {
            int k = forward ? later : width - 1 - later;
            own[k] -= own[j] * *plu_view_from(t, j, k).at;
        }
        x[first + j] = own[j];
    }
    if (!gathers) band_axpy(b, begin, end, own, x);
}

PLU_INLINE void interchange_window(const plu_diagonal *d, int first, bool undo, plu_scalar *x) {
    plu_diagonal window = plu_diagonal_part(d, first, PLU_MIN(PLU_WINDOW, d->order - first));
    if (plu_has_interchanges(&window)) plu_permute_row(&window, undo, x + first, 1);
}

PLU_INLINE void substitute_by(const plu_diagonal *d, plu_triangle by, plu_scalar *x) {
    for (int step = 0, last = (d->order - 1) / BAND * BAND; step <= last; step += BAND) {
        int first = plu_is_upper(by) ? step : last - step;
        if (by == PLU_BY_L_TRANSPOSED && first % PLU_WINDOW == 0) interchange_window(d, first, false, x);
        WITH_WIDTH(d->order - first, substitute_band, first, d, by, x);
        if (by == PLU_BY_L && first % PLU_WINDOW == 0) interchange_window(d, first, true, x);
    }
}

static void substitute(const plu_diagonal *d, plu_triangle by, plu_scalar *x) {
    const plu_diagonal own = *d;
    if (by == PLU_BY_L_TRANSPOSED) substitute_by(&own, PLU_BY_L_TRANSPOSED, x);
    if (by == PLU_BY_U_TRANSPOSED) substitute_by(&own, PLU_BY_U_TRANSPOSED, x);
    if (by == PLU_BY_U) substitute_by(&own, PLU_BY_U, x);
    if (by == PLU_BY_L) substitute_by(&own, PLU_BY_L, x);
}
