/* tiles.h: how the factorization's kernels divide a front. Shared by C and CUDA code.
 *
 * A front's pivots, and then its later unknowns, are cut into *bands* of PLU_GPU_TILE. Two bands meet in a tile, which
 * one block computes. Half a band is a *strip*, which is a warp's, and a window if it has pivots. */
#pragma once
#include "base/anywhere.h"
#include "gpu/factors.h"

enum { PLU_GPU_TILE = 2 * PLU_WINDOW };

PLU_ANYWHERE static inline int32_t plu_pieces(int32_t length, int32_t piece) { return (length + piece - 1) / piece; }

/* A task's index holds the bands of its tile's rows and of its columns. */
enum { PLU_BAND_BITS = 16 };
static inline int32_t plu_tile_index(int32_t row, int32_t col) { return row << PLU_BAND_BITS | col; }

/* Each strip counts the windows that its rows of L have been solved with, and those for its columns of U. */
static inline int32_t plu_progress_counters(int32_t s, int32_t u) {
    return 2 * (plu_pieces(s, PLU_WINDOW) + plu_pieces(u, PLU_WINDOW));
}

/* A small front keeps its window, with a spare row and even columns, and L21 and U12 in shared memory. */
enum { PLU_WINDOW_LD = PLU_WINDOW + 2 };
PLU_ANYWHERE static inline int32_t plu_window_scalars(int32_t s) {
    return 2 * PLU_WINDOW + plu_pieces(s, 8) * 8 * PLU_WINDOW_LD;
}
PLU_ANYWHERE static inline int32_t plu_small_ld(int32_t u) { return plu_pieces(u + 4, 8) * 8 - 4; }
PLU_ANYWHERE static inline int32_t plu_small_scalars(int32_t s, int32_t u) {
    return plu_window_scalars(s) + 2 * plu_small_ld(u) * plu_pieces(s, 4) * 4 + 32; /* a tile may read past the end */
}
