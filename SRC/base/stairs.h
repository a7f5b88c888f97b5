/* stairs.h: the storage of a lower trapezoid. Shared by C and CUDA code.
 *
 *     x x            Columns come in steps of equal width, a power of two. A step is an ordinary matrix, stored by
 *     x x            columns, which begins at the row of its first column; the steps lie end to end. So a dense
 *     x x x x        routine takes any tile within one step as it is, and little of the upper triangle is stored.
 *     x x x x        A width of 0 means one step for all the columns: a plain matrix.
 *     x x x x x
 *
 * Below, `ld` is the length of the first step's columns. */
#pragma once
#include "base/anywhere.h"

#include <stdint.h>

enum { PLU_PANEL_STEP = 256 }; /* of a symmetric front's panel */

/* The length of column j, and so the distance to the next one in its step. */
PLU_ANYWHERE static inline int32_t plu_stairs_ld(int32_t ld, int32_t step, int32_t j) { return ld - (j & -step); }

/* Entry (i, j) lies at this offset plus i. With t the first column of j's step, the steps before it lack
 * t (t - step) / 2 entries of a plain matrix, and columns t to j lack t each. */
PLU_ANYWHERE static inline int64_t plu_stairs_column(int64_t ld, int32_t step, int32_t j) {
    const int32_t top = j & -step;
    return j * ld - (int64_t)top * (j + 1 - (top + step) / 2);
}

PLU_ANYWHERE static inline int64_t plu_stairs_size(int64_t ld, int32_t step, int32_t columns) {
    return columns > 0 ? plu_stairs_column(ld, step, columns - 1) + ld : 0;
}
