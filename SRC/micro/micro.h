/* micro.h: the innermost dense loops, in one table per instruction set. They keep no state and allocate nothing.
 * Matrices are stored by columns unless they are views. */
#pragma once
#include "base/pivot.h"
#include "base/scalar.h"

#include <omp.h>
#include <stdbool.h>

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

/* A factored diagonal tile. */
typedef struct {
    int order;
    plu_scalar *lu;
    int64_t ld;
    plu_pivot *pivot_record;
} plu_diagonal;

static inline plu_diagonal plu_diagonal_part(const plu_diagonal *d, int first, int order) {
    return (plu_diagonal){order, d->lu + first + first * d->ld, d->ld, d->pivot_record + first};
}

static inline bool plu_has_interchanges(const plu_diagonal *window) {
    for (int j = 0; j < window->order; j++)
        if (window->pivot_record[j].row != j) return true;
    return false;
}

/* Entry j of a row becomes the old entry pivot_record[j].row, or the other way round. */
static inline void plu_permute_row(const plu_diagonal *window, bool undo, plu_scalar *x, int64_t stride) {
    plu_scalar row[PLU_WINDOW];
    for (int j = 0; j < window->order; j++) row[j] = x[(undo ? j : window->pivot_record[j].row) * stride];
    for (int j = 0; j < window->order; j++) x[(undo ? window->pivot_record[j].row : j) * stride] = row[j];
}

/* One of the two triangles of a diagonal tile, or its transpose. L includes the interchanges. */
typedef enum { PLU_BY_U, PLU_BY_L_TRANSPOSED, PLU_BY_L, PLU_BY_U_TRANSPOSED } plu_triangle;

/* X T^-1 is found from its first column on if T is upper triangular, and otherwise from its last. */
static inline bool plu_is_upper(plu_triangle by) { return by == PLU_BY_U || by == PLU_BY_L_TRANSPOSED; }
static inline plu_view plu_triangle_view(const plu_diagonal *d, plu_triangle by) {
    plu_view stored = plu_columns(d->lu, d->ld);
    return by == PLU_BY_U || by == PLU_BY_L ? stored : plu_transposed(stored);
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

enum { PLU_PACKING_BYTES = 21 << 16 };

typedef struct {
    /* Reads its operands in place, which suits small or shallow ones. */
    void (*product)(const plu_product *p);
    /* Copies them first to `packing`, which has PLU_PACKING_BYTES. */
    void (*packed_product)(const plu_product *p, void *packing);
    /* y = y - A x, and y = y - A^T x, for an m x n matrix A. */
    void (*subtract_columns)(int m, int n, const plu_scalar *a, int64_t lda, const plu_scalar *x, plu_scalar *y);
    void (*subtract_dots)(int m, int n, const plu_scalar *a, int64_t lda, const plu_scalar *x, plu_scalar *y);
    /* x = x T^-1 for one contiguous row x, and a tile of any order. */
    void (*substitute)(const plu_diagonal *d, plu_triangle by, plu_scalar *x);
    /* X = X T^-1 for an m x n matrix X and an upper triangle T, with n <= PLU_WINDOW. */
    void (*trsm)(int m, int n, const plu_view *t, bool unit, plu_scalar *x, int64_t ldx);
    /* One step of elimination in a square of order n <= PLU_WINDOW, with its first entry as the pivot. */
    void (*eliminate)(int n, plu_scalar *a, int64_t lda);
    /* NULL in the tables. In a user's copy, PLU_PACKING_BYTES for each thread of its team. */
    char *packing;
} plu_micro;

/* Only in a parallel region of the library's: elsewhere the thread's number is one that the program gave it. */
static inline void *plu_own_packing(const plu_micro *micro) {
    return micro->packing + (int64_t)omp_get_thread_num() * PLU_PACKING_BYTES;
}

extern const plu_micro PLU_NAME(micro_portable), PLU_NAME(micro_avx2), PLU_NAME(micro_avx512);

/* The widest that this processor runs. */
static inline const plu_micro *plu_best_micro(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f")) return &PLU_NAME(micro_avx512);
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return &PLU_NAME(micro_avx2);
#endif
    return &PLU_NAME(micro_portable);
}
