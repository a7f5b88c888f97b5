/* team.h: lets one text serve as a host loop's body and as a GPU kernel's. A team works on one small problem: it is
 * one thread when this header is compiled as C, and 1 to 32 lanes of a warp when it is compiled as CUDA C++.
 *
 * Every lane runs the same statements with the same scalars, and shares out loops with PLU_SHARE. What one lane
 * writes, another may read only after plu_team_sync. Sums come out the same in all lanes and on every run. */
#pragma once
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int lane, size; /* the size is a power of two */
    unsigned mask;  /* of the team's lanes in the warp */
    double *scratch;
} plu_team;

enum { PLU_TEAM_BUNDLE = 4 }; /* vectors that plu_team_project and plu_team_eliminate take at once */

#ifdef __cplusplus /* the .cu file has included the device's definitions */
#define PLU_KERNEL static __device__ __forceinline__
#define PLU_SIMD_SUM(sum)
// NOLINTNEXTLINE(bugprone-macro-parentheses): i is declared here
#define PLU_SHARE(team, i, first, end) for (int i = (first) + (team)->lane; i < (end); i += (team)->size)

PLU_KERNEL bool plu_team_leads(const plu_team *team) { return team->lane == 0; }
PLU_KERNEL void plu_team_sync(const plu_team *team) { __syncwarp(team->mask); }

PLU_KERNEL double plu_team_sum(const plu_team *team, double x) {
    for (int step = team->size / 2; step > 0; step /= 2) x += __shfl_xor_sync(team->mask, x, step);
    return x;
}

PLU_KERNEL double plu_team_max(const plu_team *team, double x) {
    for (int step = team->size / 2; step > 0; step /= 2) x = fmax(x, __shfl_xor_sync(team->mask, x, step));
    return x;
}

/* The index that goes with the greatest of the lanes' values; of several, the lowest. No value may be NaN. */
PLU_KERNEL int plu_team_argmax(const plu_team *team, double value, int index) {
    for (int step = team->size / 2; step > 0; step /= 2) {
        double other = __shfl_xor_sync(team->mask, value, step);
        int other_index = __shfl_xor_sync(team->mask, index, step);
        if (other > value || (other == value && other_index < index)) {
            value = other;
            index = other_index;
        }
    }
    return index;
}

PLU_KERNEL double plu_team_dot(const plu_team *team, int n, const double *x, const double *y) {
    double sum = 0;
#pragma unroll 2
    PLU_SHARE(team, i, 0, n) sum += x[i] * y[i];
    return plu_team_sum(team, sum);
}

PLU_KERNEL void plu_team_axpy(const plu_team *team, int n, double alpha, const double *x, double *y) {
#pragma unroll 2
    PLU_SHARE(team, i, 0, n) y[i] += alpha * x[i];
}

/* One step of elimination: takes from the n x n matrix at `a` the column to its left times the row above it. A bundle
 * of loads comes before its stores, so that their latencies overlap. */
PLU_KERNEL void plu_team_eliminate(const plu_team *team, int n, double *a, int ld) {
#pragma unroll 1
    PLU_SHARE(team, i, 0, n) {
        const double multiplier = a[i - ld];
        int j = 0;
#pragma unroll 1
        for (; j + PLU_TEAM_BUNDLE <= n; j += PLU_TEAM_BUNDLE) {
            double rest[PLU_TEAM_BUNDLE];
            for (int t = 0; t < PLU_TEAM_BUNDLE; t++) rest[t] = a[(j + t) * ld + i] - multiplier * a[(j + t) * ld - 1];
            for (int t = 0; t < PLU_TEAM_BUNDLE; t++) a[(j + t) * ld + i] = rest[t];
        }
#pragma unroll 1
        for (; j < n; j++) a[j * ld + i] -= multiplier * a[j * ld - 1];
    }
}

/* u[t] = x . y[t] and y[t] -= u[t] x for t < count; the other y repeat one of these. Side by side, the sums hide each
 * other's latency. */
PLU_KERNEL void plu_team_project(const plu_team *team, int n, const double *x, int count, double *const *y, double *u) {
    for (int t = 0; t < PLU_TEAM_BUNDLE; t++) u[t] = 0;
#pragma unroll 1
    PLU_SHARE(team, i, 0, n) {
        for (int t = 0; t < PLU_TEAM_BUNDLE; t++) u[t] += x[i] * y[t][i];
    }
    for (int step = team->size / 2; step > 0; step /= 2)
        for (int t = 0; t < PLU_TEAM_BUNDLE; t++) u[t] += __shfl_xor_sync(team->mask, u[t], step);
#pragma unroll 1
    PLU_SHARE(team, i, 0, n) {
        double rest[PLU_TEAM_BUNDLE];
        for (int t = 0; t < PLU_TEAM_BUNDLE; t++) rest[t] = y[t][i] - u[t] * x[i];
        for (int t = 0; t < PLU_TEAM_BUNDLE; t++)
            if (t < count) y[t][i] = rest[t];
    }
}

PLU_KERNEL uint64_t plu_atomic_add(uint64_t *sum, uint64_t x) {
    return atomicAdd(reinterpret_cast<unsigned long long *>(sum), static_cast<unsigned long long>(x));
}

PLU_KERNEL void plu_atomic_max(uint64_t *most, uint64_t x) {
    if (x > *static_cast<volatile uint64_t *>(most))
        atomicMax(reinterpret_cast<unsigned long long *>(most), static_cast<unsigned long long>(x));
}

#else

#define PLU_KERNEL static inline __attribute__((always_inline))
/* Before a loop that does nothing but add to an integer. */
#define PLU_SIMD_SUM(sum) PLU_PRAGMA(omp simd reduction(+ : sum)) // NOLINT(bugprone-macro-parentheses)
#define PLU_PRAGMA(text) _Pragma(#text)
// NOLINTNEXTLINE(bugprone-macro-parentheses): i is declared here
#define PLU_SHARE(team, i, first, end) for (int i = ((void)(team), (first)); i < (end); i++)

PLU_KERNEL bool plu_team_leads(const plu_team *team) { return (void)team, true; }
PLU_KERNEL void plu_team_sync(const plu_team *team) { (void)team; }
PLU_KERNEL double plu_team_sum(const plu_team *team, double x) { return (void)team, x; }
PLU_KERNEL double plu_team_max(const plu_team *team, double x) { return (void)team, x; }
PLU_KERNEL int plu_team_argmax(const plu_team *team, double value, int index) { return (void)team, (void)value, index; }

/* The sums are split the same way whatever the width of the processor's vectors, and so give the same result. */
typedef double plu_four __attribute__((vector_size(32), aligned(8), may_alias));
#define PLU_FOUR(x, i) (*(plu_four *)((x) + (i)))

PLU_KERNEL double plu_team_dot(const plu_team *team, int n, const double *x, const double *y) {
    plu_four low = {0}, high = {0};
    int i = 0;
    for (; i + 8 <= n; i += 8) {
        low += PLU_FOUR(x, i) * PLU_FOUR(y, i);
        high += PLU_FOUR(x, i + 4) * PLU_FOUR(y, i + 4);
    }
    if (i + 4 <= n) {
        low += PLU_FOUR(x, i) * PLU_FOUR(y, i);
        i += 4;
    }
    double rest = 0;
    PLU_SHARE(team, k, 0, n & 3) rest += x[i + k] * y[i + k];
    low += high;
    return (low[0] + low[2]) + (low[1] + low[3]) + rest;
}

PLU_KERNEL void plu_team_axpy(const plu_team *team, int n, double alpha, const double *restrict x, double *restrict y) {
    int i = 0;
    for (; i + 4 <= n; i += 4) PLU_FOUR(y, i) += alpha * PLU_FOUR(x, i);
    PLU_SHARE(team, k, 0, n & 3) y[i + k] += alpha * x[i + k];
}

PLU_KERNEL void plu_team_eliminate(const plu_team *team, int n, double *a, int ld) {
    for (int j = 0; j < n; j++) plu_team_axpy(team, n, -a[j * ld - 1], a - ld, a + j * ld);
}

PLU_KERNEL void plu_team_project(const plu_team *team, int n, const double *x, int count, double *const *y, double *u) {
    for (int t = 0; t < count; t++) {
        u[t] = plu_team_dot(team, n, x, y[t]);
        plu_team_axpy(team, n, -u[t], x, y[t]);
    }
}

PLU_KERNEL uint64_t plu_atomic_add(uint64_t *sum, uint64_t x) { return __atomic_fetch_add(sum, x, __ATOMIC_RELAXED); }

PLU_KERNEL void plu_atomic_max(uint64_t *most, uint64_t x) {
    uint64_t seen = __atomic_load_n(most, __ATOMIC_RELAXED);
    while (x > seen && !__atomic_compare_exchange_n(most, &seen, x, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
}

#endif
