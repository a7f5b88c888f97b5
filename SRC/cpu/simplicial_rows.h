/* simplicial_rows.h: the steps on one row that the search of a simplicial LU and its refactorization share. */
#pragma once
#include "base/prefetch.h"
#include "base/scalar.h"
#include "cpu/simplicial.h"

/* Rows of A are taken in no order that the processor could foresee. */
PLU_PREFETCHER plu_prefetch_rows(const plu_simplicial *f, const plu_scaled *a, int32_t k) {
    enum { AHEAD = 4 };
    if (k >= f->n - 2 * AHEAD) return;
    __builtin_prefetch(a->a.start + f->row_at[k + 2 * AHEAD]);
    __builtin_prefetch(a->row_scale + f->row_at[k + 2 * AHEAD]);
    const int64_t p = a->a.start[f->row_at[k + AHEAD]];
    __builtin_prefetch((const plu_scalar *)a->a.values + p);
    __builtin_prefetch(f->a_index + p);
}

/* The scaled row of A at position k goes to its places in x. */
static inline void plu_scatter_row(const plu_simplicial *f, const plu_scaled *a, int32_t k, plu_scalar *restrict x) {
    const int32_t i = f->row_at[k];
    const plu_scalar *values = a->a.values;
    const double scale = a->row_scale[i];
    for (int64_t p = a->a.start[i], end = a->a.start[i + 1]; p < end; p++)
        x[f->a_index[p]] = (plu_scalar)(values[p] * scale * f->col_scale[f->a_index[p]]);
}

/* A row that is a block by itself is only scaled: its pivot goes last, and the other entries keep A's order. Returns
 * the pivot's size, which is exact however small it is. */
static inline double plu_copy_single_row(const plu_simplicial *f, const plu_scaled *a, int32_t k, bool with_indices) {
    const int32_t i = f->row_at[k];
    const plu_scalar *from = a->a.values;
    const double scale = a->row_scale[i];
    plu_scalar *values = f->values;
    int64_t to = f->start[k], diagonal = 0;
    for (int64_t p = a->a.start[i], end = a->a.start[i + 1]; p < end; p++) {
        const int32_t j = f->a_index[p];
        values[to] = (plu_scalar)(from[p] * scale * f->col_scale[j]);
        if (with_indices) f->index[to] = j;
        diagonal = j == k ? p : diagonal;
        to += j != k;
    }
    if (with_indices) f->index[to] = k;
    return plu_abs1(values[to] = (plu_scalar)(from[diagonal] * scale * f->col_scale[k]));
}

/* x -= l times the entries begin .. end-1 of the factors. */
static inline void plu_subtract_row(const plu_simplicial *f, int64_t begin, int64_t end, plu_scalar l,
                                    plu_scalar *restrict x) {
    const plu_scalar *restrict values = f->values;
    const int32_t *index = f->index;
    for (int64_t p = begin; p < end; p++) x[index[p]] -= l * values[p];
}

static inline bool plu_is_single_row(const plu_simplicial *f, int32_t block) {
    return f->block_start[block + 1] - f->block_start[block] == 1;
}

/* Says whether a pivot of this size will do, and notes it if so. */
static inline bool plu_accept_pivot(double size, double tiny, int32_t k, plu_pivot_summary *summary) {
    if (!(size > tiny && isfinite(size))) return false;
    plu_note_pivot(summary, size, k);
    return true;
}
