/* loops.h: the bodies behind micro.h, compiled once per instruction set into the table PLU_MICRO_TABLE.
 * The inlined helpers get constant shapes, so that their arrays of vectors live in registers. */
#pragma once
#include "micro/packed.h"
#include "micro/vector.h"

/* A block of C in registers is TALL vectors by WIDE columns. */
enum { WIDE = PLU_COMPLEX ? 4 : 6 };

PLU_INLINE void product_block(strip s, int row, int column, int width, const plu_product *p) {
    plu_vector sum[WIDE][TALL];
    PLU_UNROLL for (int j = 0; j < width; j++) {
        PLU_UNROLL for (int v = 0; v < s.vectors; v++) sum[j][v] = (plu_vector){0};
    }
    const plu_scalar *a = p->a + row, *b = p->b.at + column * p->b.across;
    for (int64_t l = 0; l < p->k; l++) {
        plu_vector left[TALL];
        PLU_UNROLL for (int v = 0; v < s.vectors; v++) left[v] = strip_load(s, a + l * p->lda, v);
        PLU_UNROLL for (int j = 0; j < width; j++) {
            const plu_scalar *right = b + l * p->b.down + j * p->b.across;
            PLU_UNROLL for (int v = 0; v < s.vectors; v++) sum[j][v] = plu_subtract_times(sum[j][v], left[v], right);
        }
    }
    plu_scalar *c = p->c + row + column * p->ldc;
    if (!p->fresh) {
        PLU_UNROLL for (int j = 0; j < width; j++) {
            PLU_UNROLL for (int v = 0; v < s.vectors; v++) sum[j][v] += strip_load(s, c + j * p->ldc, v);
        }
    }
    PLU_UNROLL for (int j = 0; j < width; j++) {
        PLU_UNROLL for (int v = 0; v < s.vectors; v++) strip_store(s, c + j * p->ldc, v, sum[j][v]);
    }
}

PLU_INLINE void product_strip(strip s, int row, const plu_product *p) {
    int j = 0;
    for (; j + WIDE <= p->n; j += WIDE) product_block(s, row, j, WIDE, p);
    for (; j + 2 <= p->n; j += 2) product_block(s, row, j, 2, p);
    if (j < p->n) product_block(s, row, j, 1, p);
}

static void product(const plu_product *p) {
    const plu_product own = *p; /* which no store can alias */
    EACH_STRIP(own.m, product_strip, &own);
}

/* Solves for `width` columns of X from `column` on, given those before. */
PLU_INLINE void trsm_block(strip s, int column, int width, plu_view t, const plu_scalar *inverse, plu_scalar *x,
                           int64_t ldx) {
    plu_vector sum[WIDE][TALL];
    PLU_UNROLL for (int j = 0; j < width; j++) {
        PLU_UNROLL for (int v = 0; v < s.vectors; v++) sum[j][v] = strip_load(s, x + (column + j) * ldx, v);
    }
    for (int l = 0; l < column; l++) {
        PLU_UNROLL for (int v = 0; v < s.vectors; v++) {
            plu_vector known = strip_load(s, x + l * ldx, v);
            PLU_UNROLL for (int j = 0; j < width; j++) {
                sum[j][v] = plu_subtract_times(sum[j][v], known, plu_view_from(t, l, column + j).at);
            }
        }
    }
    PLU_UNROLL for (int l = 0; l < width; l++) {
        PLU_UNROLL for (int v = 0; v < s.vectors; v++) {
            plu_vector known = plu_times(sum[l][v], inverse[column + l]);
            PLU_UNROLL for (int j = l + 1; j < width; j++) {
                sum[j][v] = plu_subtract_times(sum[j][v], known, plu_view_from(t, column + l, column + j).at);
            }
            strip_store(s, x + (column + l) * ldx, v, known);
        }
    }
}

PLU_INLINE void trsm_strip(strip s, int row, int n, plu_view t, const plu_scalar *inverse, plu_scalar *x, int64_t ldx) {
    int j = 0;
    for (; j + 4 <= n; j += 4) trsm_block(s, j, 4, t, inverse, x + row, ldx);
    for (; j < n; j++) trsm_block(s, j, 1, t, inverse, x + row, ldx);
}

static void trsm(int m, int n, const plu_view *t, bool unit, plu_scalar *x, int64_t ldx) {
    plu_scalar inverse[PLU_WINDOW];
    for (int j = 0; j < n; j++) inverse[j] = unit ? 1 : 1 / *plu_view_from(*t, j, j).at;
    EACH_STRIP(m, trsm_strip, n, *t, inverse, x, ldx);
}

PLU_INLINE void eliminate_strip(strip s, int row, int n, plu_scalar inverse, plu_scalar *a, int64_t lda) {
    plu_vector multiplier[TALL];
    plu_scalar *below = a + 1 + row;
    PLU_UNROLL for (int v = 0; v < s.vectors; v++) {
        multiplier[v] = plu_times(strip_load(s, below, v), inverse);
        strip_store(s, below, v, multiplier[v]);
    }
    for (int j = 1; j < n; j++) {
        plu_scalar top = a[j * lda], *column = below + j * lda;
        PLU_UNROLL for (int v = 0; v < s.vectors; v++) {
            strip_store(s, column, v, plu_subtract_times(strip_load(s, column, v), multiplier[v], &top));
        }
    }
}

static void eliminate(int n, plu_scalar *a, int64_t lda) {
    plu_scalar inverse = 1 / a[0];
    EACH_STRIP(n - 1, eliminate_strip, n, inverse, a, lda);
}

const plu_micro PLU_MICRO_TABLE = {product,    packed_product, subtract_columns, subtract_dots,
                                   substitute, trsm,           eliminate,        NULL};
