/* symmetric_swap.h: a symmetric interchange in a lower triangle, for the scalar type being compiled. */
#pragma once
#include "base/scalar.h"

/* The entry on the other side of the diagonal. */
static inline plu_scalar plu_mirror(bool hermitian, plu_scalar x) { return hermitian ? (plu_scalar)plu_conj(x) : x; }

static inline void plu_swap_scalars(plu_scalar *x, plu_scalar *y) {
    plu_scalar kept = *x;
    *x = *y;
    *y = kept;
}

/* Exchanges the unknowns k < j in the columns from `first` on. The part of column k above row j changes places with
 * that of row j, as in LAPACK's syswapr. */
static inline void plu_swap_unknowns(bool hermitian, int32_t order, plu_scalar *a, int64_t ld, int32_t first, int32_t k,
                                     int32_t j) {
    plu_scalar *early = a + k * ld, *late = a + j * ld;
    for (int32_t q = first; q < k; q++) plu_swap_scalars(a + k + q * ld, a + j + q * ld);
    plu_swap_scalars(early + k, late + j);
    for (int32_t i = k + 1; i < j; i++) {
        plu_scalar kept = plu_mirror(hermitian, early[i]);
        early[i] = plu_mirror(hermitian, a[j + i * ld]);
        a[j + i * ld] = kept;
    }
    early[j] = plu_mirror(hermitian, early[j]);
    for (int32_t i = j + 1; i < order; i++) plu_swap_scalars(early + i, late + i);
}
