/* dense.h: the steps of a block LU on tiles, by the pivot rule of base/pivot.h. Each runs on the calling thread,
 * knows nothing of the tree, and rounds in a way that depends only on its operands' shapes.
 * A diagonal tile begins at a window's first pivot. */
#pragma once
#include "backend/backend.h"
#include "micro/micro.h"

/* Where the pivots of a tile stand, and what they are reported to. */
typedef struct {
    const plu_pivot_rule *rule;
    plu_pivot_summary *summary;
    int32_t position; /* of the tile's first pivot */
    bool ends_root;   /* its last window is a root's last */
} plu_pivoting;

/* A triangle of several windows cut in two, in the order in which a triangular solve meets the parts. */
typedef struct {
    int early_at, late_at;
    plu_diagonal early, late;
    plu_view between;
} plu_halves;

static inline plu_halves plu_halve(const plu_diagonal *d, plu_triangle by) {
    int half = (int)plu_ceil_div(d->order, (int64_t)2 * PLU_WINDOW) * PLU_WINDOW;
    plu_diagonal first = plu_diagonal_part(d, 0, half), second = plu_diagonal_part(d, half, d->order - half);
    plu_view t = plu_triangle_view(d, by);
    return plu_is_upper(by) ? (plu_halves){0, half, first, second, plu_view_from(t, 0, half)}
                            : (plu_halves){half, 0, second, first, plu_view_from(t, half, 0)};
}

enum { PLU_PACKED_SIDE = 48 }; /* a product with a shorter side is not packed, and leaves micro->packing alone */

/* Records the j-th pivot of a window, and returns it or its replacement. */
plu_scalar PLU_NAME(admit_pivot)(plu_scalar pivot, int j, const plu_pivoting *pivoting);
/* One of B's strides must be 1. */
void PLU_NAME(dense_product)(const plu_micro *micro, const plu_product *p);
void PLU_NAME(dense_factor)(const plu_micro *micro, const plu_diagonal *d, plu_pivoting pivoting);
/* X = X T^-1, for X with m rows. */
void PLU_NAME(dense_trsm)(const plu_micro *micro, const plu_diagonal *d, plu_triangle by, int m, plu_scalar *x,
                          int64_t ldx);
/* X = L^-1 X, for X with n columns. */
void PLU_NAME(dense_trsm_left)(const plu_micro *micro, const plu_diagonal *d, int n, plu_scalar *x, int64_t ldx);
