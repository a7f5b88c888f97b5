/* regions.h: the rectangles of a front that each step of its factorization works on. The host counts their tiles and
 * hands them to cuBLAS; kernels find their own tile in them.
 *
 * A front is factored a window at a time. Within a group of windows only the group's own rows and columns are kept up
 * to date; the rest of the panels gets one deeper product for each group, and the contribution block one product at the
 * end.
 *
 * A symmetric front has no U panel, and skips the tiles above the diagonal. Its products take U = D L^* from a
 * workspace, which is shaped like the L panel and keeps two *blocks* of pivots. Groups then keep only their own block
 * up to date. After a block, the next one is updated at once, and all the rest of the front on another stream
 * meanwhile. Below, `block` is a multiple of PLU_GROUP, or 0 in an LU. */
#pragma once
#include "base/anywhere.h"
#include "gpu/factors.h"

#include <stdbool.h>

enum {
    PLU_GPU_TILE = 64,    /* side of a thread block's tile in a product */
    PLU_GROUP = 128,      /* pivots in a group of windows */
    PLU_STRIP_ROWS = 128, /* rows that a block solves against a window */
    PLU_PARTS = 3
};

typedef enum {
    PLU_START,         /* gathers the children into the panels, and factors the first window */
    PLU_ADVANCE,       /* subtracts what the pivots before `pivot` owe the panels, and factors the window there */
    PLU_FINISH,        /* gathers the children into the contribution block, less the product of the panels; in a
 symmetric front, subtracts the block at `pivot` from all beyond the next */
    PLU_GATHER_PANELS, /* only gathers, for the libraries to do the rest */
    PLU_GATHER_CONTRIBUTION
} plu_phase;

typedef enum { PLU_IN_LOWER, PLU_IN_UPPER, PLU_IN_CONTRIBUTION } plu_storage;

/* Rows and columns as stored. Either count may be zero, and none is negative. */
typedef struct {
    plu_storage storage;
    int32_t row, col, rows, cols;
} plu_region;

/* region -= A B^T. Offsets are in the panels, but c's is in the contribution blocks for PLU_IN_CONTRIBUTION. */
typedef struct {
    int64_t c, a, b;
    int32_t ldc, lda, ldb;
    bool b_by_rows; /* B^T, rather than B, is stored by columns */
} plu_gemm_operands;

PLU_ANYWHERE static inline plu_region plu_make_region(plu_storage storage, int32_t row, int32_t row_end, int32_t col,
                                                      int32_t col_end) {
    plu_region region = {storage, row, col, row_end - row, col_end - col};
    return region;
}

/* The parts of the panels that belong to the pivots from `begin` to `end`, on and beyond their diagonal block. */
PLU_ANYWHERE static inline plu_region plu_pivot_region(const plu_lu_front *f, int32_t begin, int32_t end, int part) {
    if (part == 0) return plu_make_region(PLU_IN_LOWER, begin, f->below + f->u, begin, end);
    if (part == 1) return plu_make_region(PLU_IN_LOWER, begin, end, end, f->s);
    return plu_make_region(PLU_IN_UPPER, 0, f->u, begin, end);
}

PLU_ANYWHERE static inline int32_t plu_lesser(int32_t a, int32_t b) { return a < b ? a : b; }

/* How many pivots before this one PLU_ADVANCE takes. */
PLU_ANYWHERE static inline int32_t plu_advance_depth(int32_t block, int32_t pivot) {
    return pivot % PLU_GROUP ? (int32_t)PLU_WINDOW : block == 0 || pivot % block ? (int32_t)PLU_GROUP : block;
}

/* The end of the pivots that it brings up to date. */
PLU_ANYWHERE static inline int32_t plu_advance_end(const plu_lu_front *f, int32_t block, int32_t pivot) {
    int32_t width = pivot % PLU_GROUP ? (int32_t)PLU_GROUP : block;
    return width ? plu_lesser(pivot - pivot % width + width, f->s) : f->s;
}

PLU_ANYWHERE static inline plu_region plu_phase_region(const plu_lu_front *f, int32_t block, plu_phase phase,
                                                       int32_t pivot, int part) {
    const plu_region none = {PLU_IN_LOWER, 0, 0, 0, 0};
    if (phase == PLU_FINISH || phase == PLU_GATHER_CONTRIBUTION) {
        if (part == 0) return plu_make_region(PLU_IN_CONTRIBUTION, 0, f->u, 0, f->u);
        return block && part == 1 ? plu_pivot_region(f, plu_lesser(pivot + 2 * block, f->s), f->s, 0) : none;
    }
    if (phase == PLU_ADVANCE)
        return block && part > 0 ? none : plu_pivot_region(f, pivot, plu_advance_end(f, block, pivot), part);
    if (part == 0) return plu_make_region(PLU_IN_LOWER, 0, f->s, 0, f->s);
    if (part == 1) return plu_make_region(PLU_IN_LOWER, f->below, f->below + f->u, 0, f->s);
    return block ? none : plu_make_region(PLU_IN_UPPER, 0, f->u, 0, f->s);
}

/* Of a symmetric front's workspace: its size, and where it has the column of a pivot. */
PLU_ANYWHERE static inline int64_t plu_workspace_scalars(int64_t ld, int32_t s, int32_t block) {
    return ld * plu_lesser(s, 2 * block);
}
PLU_ANYWHERE static inline int64_t plu_workspace_column(const plu_lu_front *f, int32_t block, int32_t pivot) {
    return (int64_t)(pivot % (2 * block)) * f->ld;
}

/* An LU's product over the pivots from `pivot` on. */
PLU_ANYWHERE static inline plu_gemm_operands plu_gemm_operands_of(const plu_device_front *front, plu_region r,
                                                                  int32_t pivot) {
    const plu_lu_front *f = &front->shape;
    int32_t ld = f->ld, ldu = plu_upper_ld(f);
    int64_t lower = f->panel, upper = plu_upper_panel(f), col = r.col, k = pivot;
    plu_gemm_operands in_lower = {
        lower + r.row + col * ld, lower + r.row + k * ld, lower + k + col * ld, ld, ld, ld, true};
    plu_gemm_operands in_upper = {
        upper + r.row + col * ldu, upper + r.row + k * ldu, lower + col + k * ld, ldu, ldu, ld, false};
    plu_gemm_operands in_contribution = {front->contribution + r.row + col * ldu,
                                         lower + f->below + r.row + k * ld,
                                         upper + col + k * ldu,
                                         ldu,
                                         ld,
                                         ldu,
                                         false};
    return r.storage == PLU_IN_LOWER ? in_lower : r.storage == PLU_IN_UPPER ? in_upper : in_contribution;
}

PLU_ANYWHERE static inline int32_t plu_pieces(int32_t length, int32_t piece) { return (length + piece - 1) / piece; }

/* Tiles are numbered by columns, one part after the other. */
PLU_ANYWHERE static inline int32_t plu_region_tiles(plu_region r) {
    return plu_pieces(r.rows, PLU_GPU_TILE) * plu_pieces(r.cols, PLU_GPU_TILE);
}

/* How many rows of L, columns of U11 or columns of U12 lie beyond the window that starts at `pivot`. */
PLU_ANYWHERE static inline int32_t plu_strip_length(const plu_lu_front *f, int32_t pivot, int part) {
    int32_t end = pivot + PLU_WINDOW < f->s ? pivot + PLU_WINDOW : f->s;
    return part == 0 ? f->below + f->u - end : part == 1 ? f->s - end : f->u;
}

/* A small front keeps its window, with a column length that is odd, and L21 and U12 in shared memory. */
enum { PLU_WINDOW_LD = PLU_WINDOW + 1 };
PLU_ANYWHERE static inline int32_t plu_window_scalars(int32_t s) {
    return 2 * PLU_WINDOW + plu_pieces(s, 8) * 8 * PLU_WINDOW_LD;
}
PLU_ANYWHERE static inline int32_t plu_small_ld(int32_t u) { return plu_pieces(u + 4, 8) * 8 - 4; }
PLU_ANYWHERE static inline int32_t plu_small_scalars(int32_t s, int32_t u) {
    return plu_window_scalars(s) + 2 * plu_small_ld(u) * plu_pieces(s, 4) * 4 + 32; /* a tile may read past the end */
}
