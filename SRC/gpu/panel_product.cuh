/* panel_product.cuh: subtracts from a block's tile the product of two bands of a front's panels. The operands pass
 * through shared memory in slabs of pivots, the next ones in flight meanwhile, as soon as other blocks have made them.
 *
 * U is seen transposed, so that a band has a column for each pivot on either side. A symmetric front has only L, and
 * U = D L^* is formed on the way to the registers. */
#pragma once
#include "gpu/tile.cuh"
#include "gpu/tiles.h"

namespace {

constexpr int TILE_THREADS = 128, SLAB_DEPTH = 16, SLABS_IN_FLIGHT = sizeof(scalar) == 16 ? 2 : 3;
constexpr int PADDING = sizeof(scalar) == 16 ? 2 : 4; /* of a column in shared memory, against bank conflicts */
using square_tile = warp_tile<scalar, PLU_WINDOW, PLU_WINDOW>;

struct strided {
    scalar *at;
    int row_step, col_step;

    __device__ scalar &operator()(int i, int j) const { return at[i * row_step + j * col_step]; }
    __device__ static strided in_stairs(void *buffer, int64_t offset, int ld, int step, int row, int col) {
        return {(scalar *)buffer + offset + plu_stairs_column(ld, step, col) + row, 1, plu_stairs_ld(ld, step, col)};
    }
};

/* The rows of L, or the columns of U, from one of the front's unknowns on, and from a pivot on. */
template <bool Symmetric>
__device__ inline strided in_panels(const plu_device_lu &lu, const plu_lu_front &f, bool of_upper, int unknown,
                                    int pivot) {
    scalar *panels = (scalar *)lu.panels;
    if (Symmetric || !of_upper)
        return strided::in_stairs(panels, f.panel, f.ld, Symmetric ? PLU_PANEL_STEP : 0,
                                  unknown < f.s ? unknown : unknown - f.s + f.below, pivot);
    if (unknown < f.s) return {panels + f.panel + pivot + (int64_t)unknown * f.ld, f.ld, 1};
    return strided::in_stairs(panels, plu_upper_panel(&f), plu_upper_ld(&f), 0, unknown - f.s, pivot);
}

/* Of tiles.h, in L or in U. */
struct band {
    bool of_upper;
    int first, size; /* of its unknowns in the front */
    int *progress;   /* of its first strip; the next one's is two further on */

    __device__ band(const plu_lu_front &f, int *counters, int index, bool upper) : of_upper(upper) {
        const int later = index - plu_pieces(f.s, PLU_GPU_TILE);
        first = later < 0 ? index * PLU_GPU_TILE : f.s + later * PLU_GPU_TILE;
        size = min((later < 0 ? f.s : f.s + f.u) - first, (int)PLU_GPU_TILE);
        progress = counters + 2 * (later < 0 ? 2 * index : plu_pieces(f.s, PLU_WINDOW) + 2 * later) + upper;
    }
};

/* The most that a thread copies at once. */
constexpr int PACKED = 16 / sizeof(scalar);
struct __align__(16) pack {
    scalar at[PACKED];
};

/* The band of L comes first in each column. A pivot's pair may reach into the window's other slab, so a symmetric slab
 * has that column too. `beside` begins with the pivot before the slab. */
constexpr int SLAB_LD = 2 * PLU_GPU_TILE + PADDING;
struct __align__(16) slab {
    scalar at[SLAB_LD * SLAB_DEPTH], neighbour[PLU_GPU_TILE], pivots[SLAB_DEPTH], beside[SLAB_DEPTH + 1];
};

/* Streams a band into slabs. Neighbouring threads take entries that are neighbours in global memory, in packs if the
 * columns are aligned. A pack may end beyond the band, in rows that another block has yet to finish: the tile's
 * entries there are arbitrary. */
struct slab_stream {
    static constexpr int SHARE = PLU_GPU_TILE * SLAB_DEPTH / TILE_THREADS;
    const scalar *next;
    bool packed;
    int skew; /* of every four columns against the last: a band that is stored by rows would meet in a few banks */
    int step, slab_step, to, to_step, row_step, rows_left, depth_step, depth_left;

    __device__ int first_column() const {
        return packed ? thread_index() / (PLU_GPU_TILE / PACKED) : thread_index() / PLU_GPU_TILE;
    }

    __device__ slab_stream(strided from, int place, int rows, int depth) {
        const bool by_rows = from.row_step != 1;
        const int ld = by_rows ? from.row_step : from.col_step;
        packed = !by_rows && ld % PACKED == 0 && (uintptr_t)from.at % sizeof(pack) == 0;
        skew = by_rows && PADDING > 3;
        int row =
            by_rows ? thread_index() / SLAB_DEPTH : (packed ? thread_index() * PACKED : thread_index()) % PLU_GPU_TILE;
        int k = by_rows ? thread_index() % SLAB_DEPTH : first_column();
        row_step = by_rows ? TILE_THREADS / SLAB_DEPTH : 0;
        depth_step = by_rows ? 0 : (packed ? PACKED : 1) * TILE_THREADS / PLU_GPU_TILE;
        next = &from(row, k);
        step = (row_step + depth_step) * ld;
        slab_step = SLAB_DEPTH * from.col_step;
        to = place + row + k * SLAB_LD + k / 4 * skew;
        to_step = row_step + depth_step * SLAB_LD;
        rows_left = rows - row;
        depth_left = depth - k;
    }

    __device__ __forceinline__ void fetch(scalar *columns) {
        constexpr int PACK_STEP = PACKED * TILE_THREADS / PLU_GPU_TILE;
        if (packed) {
#pragma unroll
            for (int i = 0; i < SHARE / PACKED; i++)
                plu_copy_async((pack *)(columns + to + i * PACK_STEP * SLAB_LD), (const pack *)(next + i * step),
                               rows_left > 0 && i * PACK_STEP < depth_left);
        } else {
#pragma unroll
            for (int i = 0; i < SHARE; i++)
                plu_copy_async(columns + to + i * to_step, next + i * step,
                               i * row_step < rows_left && i * depth_step < depth_left);
        }
        next += slab_step;
        depth_left -= SLAB_DEPTH;
    }

    /* Enters the next step of a panel's stairs, in which each column lacks PLU_PANEL_STEP more rows at its top. */
    __device__ __forceinline__ void step_down() {
        next -= (first_column() + 1) * PLU_PANEL_STEP;
        step -= depth_step * PLU_PANEL_STEP;
        slab_step -= SLAB_DEPTH * PLU_PANEL_STEP;
    }
};

/* Over the first `depth` pivots. The whole block takes part, whether or not a warp has a square of the tile. */
template <bool Symmetric>
struct panel_product {
    static constexpr unsigned PAUSE = 1000; /* nanoseconds between two looks at a window that is not among the last */
    const plu_device_lu &lu;
    const plu_lu_front &f;
    const band &rows, &cols;
    const int depth, slabs = plu_pieces(depth, SLAB_DEPTH);
    const int rows_place = rows.of_upper ? PLU_GPU_TILE : 0, cols_place = PLU_GPU_TILE - rows_place;
    slab_stream a{in_panels<Symmetric>(lu, f, rows.of_upper, rows.first, 0), rows_place, rows.size, depth};
    slab_stream b{in_panels<Symmetric>(lu, f, cols.of_upper, cols.first, 0), cols_place, cols.size, depth};
    int windows = 0; /* that the warp knows both bands to have */

    __device__ static slab &slab_at(int index) { return plu_dynamic_shared<slab>()[index % SLABS_IN_FLIGHT]; }

    /* A lane watches one of the four strips. */
    __device__ void await_windows(int count) {
        const bool of_rows = lane_index() & 1,
                   second = (lane_index() & 2) && (of_rows ? rows.size : cols.size) > PLU_WINDOW;
        const int *progress = (of_rows ? rows.progress : cols.progress) + 2 * second;
        const int seen = plu_await(progress, count, (count + 2) * PLU_WINDOW < depth ? PAUSE : 0);
        windows = (int)__reduce_min_sync(ALL_LANES, (unsigned)seen);
        __syncwarp();
    }

    __device__ __forceinline__ void fetch_pivots(slab &to, int first) const {
        const scalar *pivots = (const scalar *)lu.diagonal + f.first;
        const int k = thread_index() - PLU_GPU_TILE, other = first % PLU_WINDOW ? first - 1 : first + SLAB_DEPTH;
        if (k < 0)
            plu_copy_async(&to.neighbour[thread_index()],
                           in_panels<true>(lu, f, false, cols.first, other).at + thread_index(),
                           thread_index() < cols.size && other < depth);
        else if (k < SLAB_DEPTH)
            plu_copy_async(&to.pivots[k], pivots + first + k, first + k < depth);
        else if (const int j = first + k - SLAB_DEPTH - 1; k <= 2 * SLAB_DEPTH)
            plu_copy_async(&to.beside[k - SLAB_DEPTH], pivots + lu.n + j, j >= 0 && j < depth);
    }

    __device__ __forceinline__ void fetch(int index) {
        if (index < slabs) {
            a.fetch(slab_at(index).at);
            b.fetch(slab_at(index).at);
            if (Symmetric) fetch_pivots(slab_at(index), index * SLAB_DEPTH);
            if (Symmetric && (index + 1) * SLAB_DEPTH % PLU_PANEL_STEP == 0) {
                a.step_down();
                b.step_down();
            }
        }
        plu_copy_commit();
    }

    /* The first window has to be there. */
    __device__ __forceinline__ void begin() {
#pragma unroll 1
        for (int index = 0; index < SLABS_IN_FLIGHT - 1; index++) fetch(index);
    }

    /* Entry (k, j) of D L^*. */
    template <bool WithPairs>
    __device__ __forceinline__ scalar upper_entry(const slab &from, int k, int j) const {
        const scalar *column = from.at + cols_place + k * SLAB_LD;
        const scalar own = from.pivots[k] * conjugate_if(lu.rule.hermitian, column[j]);
        if (!WithPairs) return own;
        const bool leads = abs1(from.beside[k + 1]) != 0;
        const scalar between = leads ? from.beside[k + 1] : conjugate_if(lu.rule.hermitian, from.beside[k]);
        column = k == (leads ? SLAB_DEPTH - 1 : 0) ? from.neighbour : column + (leads ? SLAB_LD : -SLAB_LD);
        return own + between * conjugate_if(lu.rule.hermitian, column[j]);
    }

    template <bool WithPairs>
    __device__ __forceinline__ void subtract_slab(square_tile &tile, const slab &from, int top, int left) const {
#pragma unroll
        for (int first = 0; first < SLAB_DEPTH; first += 4) {
            const scalar *x = from.at + first * SLAB_LD + first / 4 * a.skew + rows_place + top;
            const scalar *y = from.at + first * SLAB_LD + first / 4 * b.skew + cols_place + left;
            tile.subtract_product([&](int i, int k) { return x[i + k * SLAB_LD]; },
                                  [&](int j, int k) {
                                      return Symmetric ? upper_entry<WithPairs>(from, first + k, left + j)
                                                       : y[j + k * SLAB_LD];
                                  });
        }
    }

    /* From the warp's square, which begins at (top, left) of the tile. */
    __device__ __forceinline__ void subtract_from(square_tile &tile, int top, int left, bool has_square) {
        for (int index = 0; index < slabs; index++) {
            const int ahead = index + SLABS_IN_FLIGHT - 1, window = ahead * SLAB_DEPTH / PLU_WINDOW;
            if (top + left == 0 && ahead < slabs && window >= windows) await_windows(window + 1);
            plu_copy_wait<SLABS_IN_FLIGHT - 2>();
            __syncthreads();
            fetch(ahead);
            const slab &from = slab_at(index);
            if (!has_square) continue;
            if (Symmetric && __any_sync(ALL_LANES, abs1(from.beside[min(lane_index(), SLAB_DEPTH)]) != 0))
                subtract_slab<true>(tile, from, top, left);
            else
                subtract_slab<false>(tile, from, top, left);
        }
    }
};

} // namespace
