/* micro.h: the innermost dense loops, in one table per instruction set. They work in place, on operands that are too
 * small to repay a BLAS call. Matrices are stored by columns unless they are views. */
#pragma once
#include "analyze/front.h"
#include "base/scalar.h"

/* Entry (i, j) is at[i * down + j * across], so a transpose or a reversal costs nothing. */
typedef struct {
    const plu_scalar *at;
    int64_t down, across;
} plu_view;

static inline plu_view plu_columns(const plu_scalar *at, int64_t ld) { return (plu_view){at, 1, ld}; }
static inline plu_view plu_transposed(plu_view v) { return (plu_view){v.at, v.across, v.down}; }
static inline plu_view plu_view_from(plu_view v, int64_t i, int64_t j) {
    return (plu_view){v.at + i * v.down + j * v.across, v.down, v.across};
}

/* C = C - A B, or -A B if `fresh`. C is m x n, and A is m x k. */
typedef struct {
    int m, n, k;
    const plu_scalar *a;
    int64_t lda;
    plu_view b;
    plu_scalar *c;
    int64_t ldc;
    bool fresh;
} plu_product;

typedef struct {
    void (*product)(const plu_product *p);
    /* y = y - A x, and y = y - A^T x, for an m x n matrix A. */
    void (*subtract_columns)(int m, int n, const plu_scalar *a, int64_t lda, const plu_scalar *x, plu_scalar *y);
    void (*subtract_dots)(int m, int n, const plu_scalar *a, int64_t lda, const plu_scalar *x, plu_scalar *y);
    /* X = X T^-1 for an m x n matrix X and an upper triangle T, with n <= PLU_WINDOW. */
    void (*divide)(int m, int n, const plu_view *t, bool unit, plu_scalar *x, int64_t ldx);
    /* One step of elimination in a square of order n <= PLU_WINDOW, with its first entry as the pivot. */
    void (*eliminate)(int n, plu_scalar *a, int64_t lda);
} plu_micro;

extern const plu_micro PLU_NAME(micro_portable), PLU_NAME(micro_avx2), PLU_NAME(micro_avx512);

/* The widest that this processor runs. */
static inline const plu_micro *plu_best_micro(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f")) return &PLU_NAME(micro_avx512);
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return &PLU_NAME(micro_avx2);
#endif
    return &PLU_NAME(micro_portable);
}
