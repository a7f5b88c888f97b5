/* arrays.h: kernels on plain arrays: copies, bounds, and sorts of short lists. */
#pragma once
#include "matrix/team.h"
#include "panellu_meshless.h"

#include <string.h>

/* A tally is an array of words that start at 0, and that kernels raise or add to for the host to read. Raised to
 * plu_tally_first(i), a word keeps the lowest i; raised to plu_tally_real(x), the greatest x. */
enum { PLU_TALLY_WORDS = 2 * PLU_MAX_DIMENSION + 2 };
PLU_KERNEL uint64_t plu_tally_first(int64_t index) { return ~(uint64_t)index; }
PLU_KERNEL uint64_t plu_tally_real(double x) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits >> 63 ? ~bits : bits | (uint64_t)1 << 63;
}

/* Points in double precision: axis a of point p is at a * count + p. Axes up to the third are there, as zeros. */
typedef struct {
    int64_t count;
    int dimension;
    double *x;
} plu_positions;

/* A real matrix with any strides. */
typedef struct {
    void *values;
    int64_t row_step, col_step;
    bool single;
} plu_strided;

PLU_KERNEL double plu_strided_at(const plu_strided *a, int64_t i, int64_t j) {
    int64_t at = i * a->row_step + j * a->col_step;
    return a->single ? (double)((const float *)a->values)[at] : ((const double *)a->values)[at];
}

PLU_KERNEL void plu_strided_put(const plu_strided *a, int64_t i, int64_t j, double x) {
    int64_t at = i * a->row_step + j * a->col_step;
    if (a->single)
        ((float *)a->values)[at] = (float)x;
    else
        ((double *)a->values)[at] = x;
}

/* Item: a row. `gather` names the row to read; none, for a negative entry. */
typedef struct {
    plu_strided from, to;
    int64_t cols;
    const int32_t *gather;
    uint64_t *not_finite; /* may be NULL */
} plu_copy_reals_job;

PLU_KERNEL void plu_copy_reals(const plu_copy_reals_job *job, int64_t i) {
    int64_t source = job->gather ? job->gather[i] : i;
    for (int64_t j = 0; j < job->cols && source >= 0; j++) {
        double x = plu_strided_at(&job->from, source, j);
        if (job->not_finite && !(fabs(x) < INFINITY)) plu_atomic_max(job->not_finite, plu_tally_first(i));
        plu_strided_put(&job->to, i, j, x);
    }
}

/* Item: an offset, which becomes a 32-bit one. */
typedef struct {
    const int64_t *from;
    int32_t *to;
} plu_narrow_job;

PLU_KERNEL void plu_narrow(const plu_narrow_job *job, int64_t i) { job->to[i] = (int32_t)job->from[i]; }

/* Item: an index, which becomes a 64-bit one. Its place is noted too, if there is an array for that. */
typedef struct {
    const int32_t *from;
    int64_t *to;
    int32_t *place;
} plu_widen_job;

PLU_KERNEL void plu_widen(const plu_widen_job *job, int64_t i) {
    job->to[i] = job->from[i];
    if (job->place) job->place[i] = (int32_t)i;
}

/* Never fused with a sum, so that the host and the GPU find the same neighbours. */
PLU_KERNEL double plu_unfused(double x, double y) {
#ifdef __CUDA_ARCH__
    return __dmul_rn(x, y);
#else
    return x * y;
#endif
}

PLU_KERNEL double plu_square(double x) { return plu_unfused(x, x); }

/* Item: one of `parts` interleaved sets of points. Wraps them into the box, and tallies the first point with a
 * coordinate that is unusable, the first that is out of bounds, then the greatest x and -x of each axis. */
typedef struct {
    plu_positions points;
    int64_t parts;
    double lower[PLU_MAX_DIMENSION], upper[PLU_MAX_DIMENSION], period[PLU_MAX_DIMENSION];
    uint64_t *tally;
} plu_wrap_job;

#define PLU_LARGEST_COORDINATE 1e100 /* so that powers of distances stay finite */

PLU_KERNEL void plu_wrap(const plu_wrap_job *job, int64_t part) {
    for (int a = 0; a < job->points.dimension; a++) {
        double *x = job->points.x + a * job->points.count, period = job->period[a], low = INFINITY, high = -INFINITY;
        for (int64_t p = part; p < job->points.count; p += job->parts) {
            double at = x[p];
            if (!(fabs(at) <= PLU_LARGEST_COORDINATE)) plu_atomic_max(job->tally, plu_tally_first(p));
            if (period > 0) {
                at -= plu_unfused(period, floor((at - job->lower[a]) / period));
                at = fmin(fmax(at, job->lower[a]), job->upper[a]);
                x[p] = at;
            }
            if (at < job->lower[a] || at > job->upper[a]) plu_atomic_max(job->tally + 1, plu_tally_first(p));
            low = at < low ? at : low;
            high = at > high ? at : high;
        }
        plu_atomic_max(job->tally + 2 + 2 * a, plu_tally_real(high));
        plu_atomic_max(job->tally + 3 + 2 * a, plu_tally_real(-low));
    }
}

/* Item k: start[k] becomes the first place in the sorted keys with a key of at least k << shift. */
typedef struct {
    const int64_t *key;
    int32_t count;
    int shift;
    int32_t *start;
} plu_directory_job;

PLU_KERNEL void plu_directory(const plu_directory_job *job, int64_t k) {
    int32_t low = 0;
    for (int32_t left = job->count; left > 0; left /= 2)
        low += job->key[low + left / 2] < k << job->shift ? left - left / 2 : 0;
    job->start[k] = low;
}

/* Item: a list of distinct numbers, to be sorted. The scratch holds a short one. */
typedef struct {
    const int64_t *start;
    int32_t *entry;
} plu_sort_list_job;

enum { PLU_SHORT_LIST = 256 };

/* Batcher's bitonic network, in the form whose comparisons all point the same way, so that any length will do. */
PLU_KERNEL void plu_sort_long_list(const plu_team *team, int n, int32_t *list) {
    for (int64_t half = 1; half < n; half *= 2)
        for (int64_t step = half; step > 0; step /= 2) {
            int pairs = (int)((n + 2 * step - 1) / (2 * step) * step);
            PLU_SHARE(team, k, 0, pairs) {
                int64_t i = 2 * (int64_t)k - (k & (step - 1)), j = i ^ (step == half ? 2 * half - 1 : step);
                if (j >= n) continue;
                int32_t x = list[i], y = list[j];
                list[i] = x < y ? x : y;
                list[j] = x < y ? y : x;
            }
            plu_team_sync(team);
        }
}

PLU_KERNEL void plu_sort_list(const plu_sort_list_job *job, int64_t row, const plu_team *team) {
    int32_t *list = job->entry + job->start[row], *copy = (int32_t *)team->scratch;
    int n = (int)(job->start[row + 1] - job->start[row]), padded = (n + 7) & ~7;
    if (n > PLU_SHORT_LIST) {
        plu_sort_long_list(team, n, list);
        return;
    }
    PLU_SHARE(team, i, 0, padded) copy[i] = i < n ? list[i] : INT32_MAX;
    plu_team_sync(team);
    PLU_SHARE(team, i, 0, n) {
        int32_t mine = copy[i], below = 0;
        PLU_SIMD_SUM(below)
        for (int k = 0; k < padded; k++) below += copy[k] < mine;
        list[below] = mine;
    }
}
