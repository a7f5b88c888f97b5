/* packed.h: the product of large matrices, after Goto and van de Geijn. A block of A is packed to stay in the second
 * cache, and a sliver of B in the first, each in the order in which the registers take it.
 * A complex product runs as a real one of twice the depth (Van Zee's 1m method): a b = a re(b) + (i a) im(b).
 * The order of every sum depends on k alone. */
#pragma once
#include "base/context.h"
#include "micro/micro.h"
#include "micro/strip.h"

enum {
    PARTS = PLU_COMPLEX ? 2 : 1, /* real steps in one step of depth */
    SLIVER = 6,                  /* columns of B */
    BLOCK_STEPS = 256,
    BLOCK_ROWS = 1024 / sizeof(plu_scalar),
    BLOCK_COLUMNS = 86 * SLIVER, /* a tile of 512 columns is packed at once */
    PACKED_A_BYTES = sizeof(plu_scalar) * BLOCK_ROWS * BLOCK_STEPS,
    AHEAD = 8 /* steps by which loads are announced */
};
_Static_assert(PACKED_A_BYTES + sizeof(plu_real) * BLOCK_STEPS * BLOCK_COLUMNS <= PLU_PACKING_BYTES, "the blocks fit");

PLU_INLINE void pack_strip_column(strip s, int row, const plu_scalar *column, int64_t steps, plu_scalar *packed) {
    plu_scalar *to = packed + row * steps;
    PLU_UNROLL for (int v = 0; v < s.vectors; v++) {
        plu_vector a = strip_load(s, column + row, v);
        plu_store_whole(to + v * PLU_LANES, a);
#if PLU_COMPLEX
        plu_store_whole(to + STRIP + v * PLU_LANES, plu_swap_parts(a) * plu_alternating());
#endif
    }
}

/* Strip after strip, each as a matrix with the leading dimension STRIP. */
static void pack_left(int m, int k, const plu_scalar *a, int64_t lda, plu_scalar *packed) {
    for (int64_t l = 0; l < k; l++) {
        if (l + 2 < k) plu_prefetch(a + (l + 2) * lda, m);
        EACH_STRIP(m, pack_strip_column, a + l * lda, k * PARTS, packed + l * PARTS * STRIP);
    }
}

/* One row of a sliver: its real parts, then its imaginary ones. Zeros stand for missing columns. */
PLU_INLINE void pack_sliver_row(int width, const plu_scalar *from, int64_t across, plu_real *to) {
    plu_real row[PARTS][SLIVER];
    PLU_UNROLL for (int j = 0; j < SLIVER; j++) {
        PLU_UNROLL for (int part = 0; part < PARTS; part++) {
            row[part][j] = j < width ? ((const plu_real *)(from + j * across))[part] : 0;
        }
    }
    memcpy(to, row, sizeof row);
}

/* Sliver after sliver, each by rows. B is read along whichever way it is stored. */
static void pack_right(int k, int n, plu_view b, plu_real *packed) {
    int64_t steps = k * PARTS, whole = n - n % SLIVER;
    if (b.across == 1) {
        for (int64_t l = 0; l < k; l++) {
            if (l + 2 < k) plu_prefetch(b.at + (l + 2) * b.down, n);
            for (int64_t j = 0; j < whole; j += SLIVER)
                pack_sliver_row(SLIVER, b.at + l * b.down + j, 1, packed + j * steps + l * PARTS * SLIVER);
        }
    } else {
        for (int64_t j = 0; j < whole; j += SLIVER)
            for (int64_t l = 0; l < k; l++)
                pack_sliver_row(SLIVER, plu_view_from(b, l, j).at, b.across, packed + j * steps + l * PARTS * SLIVER);
    }
    for (int64_t l = 0; whole < n && l < k; l++)
        pack_sliver_row(n % SLIVER, plu_view_from(b, l, whole).at, b.across,
                        packed + whole * steps + l * PARTS * SLIVER);
}

/* A packed block of A times a packed sliver of B, and the `width` columns of C that it goes to. */
typedef struct {
    int64_t steps;
    const plu_scalar *a;
    const plu_real *b;
    plu_scalar *c;
    int64_t ldc;
    int width;
    bool fresh;
} sliver_product;

typedef plu_vector packed_vector __attribute__((may_alias, aligned(sizeof(plu_real))));

/* Reads nothing but what has been packed. */
PLU_UNCHECKED void accumulate(int vectors, int64_t steps, const plu_scalar *a, const plu_real *b,
                              plu_vector sum[restrict SLIVER][TALL]) {
#pragma GCC unroll 4
    for (const plu_real *end = b + steps * SLIVER; b < end; b += SLIVER, a += STRIP) {
        plu_vector left[TALL];
        PLU_UNROLL for (int v = 0; v < vectors; v++) {
            if (v * PLU_VECTOR_BYTES % 64 == 0) __builtin_prefetch(a + AHEAD * STRIP + v * PLU_LANES);
            left[v] = *(const packed_vector *)(a + v * PLU_LANES);
        }
        PLU_UNROLL for (int j = 0; j < SLIVER; j++) {
            PLU_UNROLL for (int v = 0; v < vectors; v++) sum[j][v] -= left[v] * b[j];
        }
    }
}

PLU_INLINE void multiply_strip(strip s, int row, const sliver_product *p) {
    plu_scalar *c = p->c + row;
    plu_vector sum[SLIVER][TALL];
    PLU_UNROLL for (int j = 0; j < SLIVER; j++) {
        PLU_UNROLL for (int v = 0; v < s.vectors; v++) sum[j][v] = (plu_vector){0};
    }
    for (int j = 0; j < p->width; j++) plu_prefetch(c + j * p->ldc, s.vectors * PLU_LANES);
    accumulate(s.vectors, p->steps, p->a + row * p->steps, p->b, sum);
    PLU_UNROLL for (int j = 0; j < SLIVER; j++) {
        if (j == p->width) break;
        PLU_UNROLL for (int v = 0; v < s.vectors; v++) {
            strip_store(s, c + j * p->ldc, v, p->fresh ? sum[j][v] : sum[j][v] + strip_load(s, c + j * p->ldc, v));
        }
    }
}

/* Takes a product whose B is small enough to be packed whole. */
static void multiply_panel(const plu_product *p, plu_scalar *left, plu_real *right) {
    int64_t steps = p->k * PARTS;
    pack_right(p->k, p->n, p->b, right);
    for (int i = 0; i < p->m; i += BLOCK_ROWS) {
        int rows = PLU_MIN(BLOCK_ROWS, p->m - i);
        pack_left(rows, p->k, p->a + i, p->lda, left);
        for (int j = 0; j < p->n; j += SLIVER) {
            const sliver_product sliver = {
                steps, left, right + j * steps, p->c + i + j * p->ldc, p->ldc, PLU_MIN(SLIVER, p->n - j), p->fresh};
            EACH_STRIP(rows, multiply_strip, &sliver);
        }
    }
}

static void packed_product(const plu_product *p, void *packing) {
    int depth = (int)plu_ceil_div(p->k, plu_ceil_div(p->k, BLOCK_STEPS / PARTS)); /* passes are equally deep */
    for (int j = 0; j < p->n; j += BLOCK_COLUMNS) {
        for (int l = 0; l < p->k; l += depth) {
            plu_product panel = *p;
            panel.n = PLU_MIN(BLOCK_COLUMNS, p->n - j);
            panel.k = PLU_MIN(depth, p->k - l);
            panel.a += l * p->lda;
            panel.b = plu_view_from(p->b, l, j);
            panel.c += j * p->ldc;
            panel.fresh &= l == 0;
            multiply_panel(&panel, packing, (plu_real *)((char *)packing + PACKED_A_BYTES));
        }
    }
}
