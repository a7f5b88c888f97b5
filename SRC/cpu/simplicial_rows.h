/* simplicial_rows.h: the steps on one row that the search of a simplicial LU and its refactorization share. */
#pragma once
#include "base/scalar.h"
#include "cpu/simplicial.h"

/* Rows of A are taken in no order that the processor could foresee. */
static inline void plu_prefetch_rows(const plu_simplicial *f, const plu_scaled *a, int32_t k) {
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

/* x -= l times the entries begin .. end-1 of the factors. */
static inline void plu_subtract_row(const plu_simplicial *f, int64_t begin, int64_t end, plu_scalar l,
                                    plu_scalar *restrict x) {
    const plu_scalar *restrict values = f->values;
    const int32_t *index = f->index;
    for (int64_t p = begin; p < end; p++) x[index[p]] -= l * values[p];
}

/* A block of one row is not computed with, so its pivot is exact however small it is. */
static inline double plu_tiny_in(const plu_simplicial *f, int32_t block, const plu_pivot_rule *rule) {
    return f->block_start[block + 1] - f->block_start[block] > 1 ? rule->tiny : 0;
}
