/* tiled_fronts.cuh: factors fronts of any size in one launch, with a block for each tile (see tiles.h).
 *
 * The method is left-looking, so a tile stays in registers and is written once. With E the extend-add of the children's
 * blocks, and K all the pivots before the tile's own, it becomes C = A + E - L(:, K) U(K, :). That is all in the
 * contribution block. A tile on the diagonal is then factored, and any other solved against the one of its pivots.
 *
 * Tiles wait for each other by the counters of their strips, and only for earlier ones (see plu_await). While one block
 * factors a window, the others are at the products of later tiles. */
#pragma once
#include "gpu/panel_product.cuh"
#include "gpu/symmetric_window.cuh"

namespace {

/* After the product, each strip of a tile's rows has a square and a window in shared memory. */
constexpr int SQUARE_LD = PLU_WINDOW + PADDING, SQUARE_SCALARS = SQUARE_LD * PLU_WINDOW;

inline size_t tile_shared_bytes() {
    const size_t before = SLABS_IN_FLIGHT * sizeof(slab);
    const size_t after = 2 * sizeof(scalar) * (size_t)(SQUARE_SCALARS + plu_window_scalars(PLU_WINDOW));
    return before > after ? before : after;
}

/* A warp's square of a tile in the panels. Its rows are a strip, and its columns a window. The warps take turns:
 *
 *     0 1   on the diagonal; the square above it     0 1   elsewhere
 *     1 2   is taken transposed, as a part of U      0 1
 */
template <class Window>
struct panel_square {
    static constexpr bool SYMMETRIC = Window::SYMMETRIC;
    const plu_device_lu &lu;
    const plu_lu_front &f;
    const band &rows, &cols;
    const int top, left;
    const bool on_diagonal = rows.first == cols.first, above = on_diagonal && left > top;
    const bool second = left > 0 && !above; /* of the tile's two windows */
    const int strip = above || top > 0, count = min(rows.size - strip * PLU_WINDOW, (int)PLU_WINDOW);
    const int pivot = cols.first + second * PLU_WINDOW;
    const bool of_upper = !SYMMETRIC && (above || rows.of_upper);

    __device__ static strided square_at(int index) {
        return {plu_dynamic_shared<scalar>() + index * SQUARE_SCALARS, 1, SQUARE_LD};
    }
    __device__ Window window_at(int index) const {
        return {square_at(2).at + index * plu_window_scalars(PLU_WINDOW), min(f.s - pivot, (int)PLU_WINDOW)};
    }
    __device__ strided place() const {
        return in_panels<SYMMETRIC>(lu, f, of_upper, rows.first + strip * PLU_WINDOW, pivot);
    }

    /* The square on the left has been solved, and is in shared memory: in a symmetric front as its part of U. */
    __device__ __forceinline__ void subtract_first_window(square_tile &tile) const {
        const strided x = square_at(strip), y = on_diagonal && !SYMMETRIC
                                                    ? square_at(0)
                                                    : in_panels<SYMMETRIC>(lu, f, cols.of_upper, pivot, cols.first);
        const bool mirrored = SYMMETRIC && lu.rule.hermitian;
        if (!on_diagonal) plu_await(cols.progress + 2, pivot / PLU_WINDOW);
        for (int turn = 0; turn <= on_diagonal; turn++) plu_meet();
#pragma unroll
        for (int first = 0; first < PLU_WINDOW; first += 4)
            tile.subtract_product(
                [&](int i, int k) { return conjugate_if(mirrored, x(i, first + k)); },
                [&](int j, int k) { return pivot + j < f.s ? conjugate_if(mirrored, y(j, first + k)) : scalar(0); });
        __syncwarp();
    }

    /* Beyond its size the tile may hold products of the next rows (see slab_stream), which must not sway a pivot. */
    __device__ __forceinline__ void factor(square_tile &tile) const {
        const Window diagonal = window_at(strip);
        tile.each([&](scalar entry, int i, int j) { diagonal.entry(i, j) = max(i, j) < count ? entry : scalar(0); });
        __syncwarp();
        diagonal.factor(lu, f, pivot);
        plu_meet();
        diagonal.store(place().at, place().col_step);
    }

    __device__ __forceinline__ void await_window(const Window &diagonal) const {
        if (on_diagonal) return plu_meet();
        const strided factored = in_panels<SYMMETRIC>(lu, f, false, pivot, pivot);
        plu_await(cols.progress - cols.of_upper + 2 * second, pivot / PLU_WINDOW + 1);
        diagonal.recall(lu, f.first + pivot, factored.at, factored.col_step);
    }

    /* A lane takes a row. */
    __device__ __forceinline__ void solve(square_tile &tile) const {
        const strided x = square_at(above ? 0 : strip), to = place();
        tile.each([&](scalar entry, int i, int j) { (above ? x(j, i) : x(i, j)) = entry; });
        __syncwarp();
        const Window diagonal = window_at(on_diagonal ? 0 : strip);
        await_window(diagonal);
        const int lane = lane_index();
        if constexpr (SYMMETRIC) {
            if (lane < count)
                diagonal.solve_row(&x(lane, 0), SQUARE_LD, &to(lane, 0), to.col_step, &x(lane, 0), SQUARE_LD,
                                   lu.rule.hermitian);
        } else {
            /* A part of U11 is stored by the rows of the square. */
            const bool by_rows = to.row_step != 1;
            scalar *copy = by_rows || lane >= count ? nullptr : &to(lane, 0);
            of_upper ? diagonal.template solve<false>(&x(lane, 0), SQUARE_LD, copy, to.col_step)
                     : diagonal.template solve<true>(&x(lane, 0), SQUARE_LD, copy, to.col_step);
            __syncwarp();
#pragma unroll 16
            for (int i = 0; by_rows && i < count; i++) to.at[lane + i * to.row_step] = x(i, lane);
        }
    }

    __device__ __forceinline__ void finish(square_tile &tile) const {
        if (second) subtract_first_window(tile);
        if (on_diagonal && top == left) {
            factor(tile);
        } else {
            solve(tile);
            plu_meet();
        }
        __syncwarp();
        if (lane_index() == 0) plu_signal(rows.progress + 2 * strip + above);
    }
};

/* Unless it `factors`, it only assembles the tiles, for the libraries to do the rest.
 * Tiles of 128 rows are slower: with fewer blocks on a multiprocessor, less of the extend-add's latency is hidden. */
template <class Window>
__global__ void __launch_bounds__(TILE_THREADS, sizeof(scalar) == 16 ? 2 : 3)
    tiled_fronts(plu_device_lu lu, const plu_task *tasks, bool factors) {
    constexpr bool SYMMETRIC = Window::SYMMETRIC;
    const plu_task task = tasks[blockIdx.x];
    const plu_device_front front = lu.tree.fronts[task.front];
    const plu_lu_front &f = front.shape;
    int *const counters = lu.progress + lu.tree.first_counter[task.front];
    const int row_band = task.index >> PLU_BAND_BITS, col_band = task.index & ((1 << PLU_BAND_BITS) - 1);
    const bool transposed = !SYMMETRIC && row_band < min(col_band, plu_pieces(f.s, PLU_GPU_TILE));
    const band rows(f, counters, transposed ? col_band : row_band, transposed);
    const band cols(f, counters, transposed ? row_band : col_band, !SYMMETRIC && !transposed);
    panel_product<SYMMETRIC> product{lu, f, rows, cols, factors ? min(cols.first, f.s) : 0};
    if (product.depth > 0) product.await_windows(0);

    const int warp = uniform_warp_index(), top = warp % 2 * PLU_WINDOW, left = warp / 2 * PLU_WINDOW;
    const int height = rows.size - top, width = cols.size - left;
    const bool has_square = height > 0 && width > 0 && (!SYMMETRIC || rows.first + top >= cols.first + left);
    const bool in_contribution = cols.first >= f.s;
    const strided own = in_contribution
                            ? strided::in_stairs(lu.contributions, front.contribution, plu_upper_ld(&f),
                                                 plu_device_contribution_step(SYMMETRIC, f.parent),
                                                 rows.first + top - f.s, cols.first + left - f.s)
                            : in_panels<SYMMETRIC>(lu, f, rows.of_upper, rows.first + top, cols.first + left);
    square_tile tile = {};
    auto add_own = [&] {
        tile.each([&](scalar &entry, int i, int j) { entry += i < height && j < width ? own(i, j) : scalar(0); });
    };
    /* In a window A comes last, or each small product would be rounded to a large pivot's precision. */
    const bool adds_last = has_square && !in_contribution && product.depth > 0 && rows.first + top == cols.first + left;
    if (has_square && !in_contribution && !adds_last) add_own();
    for (int i = 0; adds_last && lane_index() < width && i < min(height, (int)PLU_WINDOW); i += 128 / sizeof(scalar))
        plu_prefetch(&own(i, lane_index()));

    /* The extend-add hides the first slabs' way, or else the wait for them. */
    if (product.windows > 0) product.begin();
    if (has_square)
        tile.gather<SYMMETRIC, true>(lu, front, rows.first + top, cols.first + left, height, width, transposed);
    if (product.depth > 0 && product.windows == 0) {
        product.await_windows(1);
        product.begin();
    }
    product.subtract_from(tile, top, left, has_square);
    if (adds_last) add_own();
    if (!in_contribution && product.depth > 0) __syncthreads();
    if (!has_square) return;
    if (factors && !in_contribution) return panel_square<Window>{lu, f, rows, cols, top, left}.finish(tile);
    tile.each([&](scalar entry, int i, int j) {
        if (i < height && j < width) own(i, j) = entry;
    });
}

} // namespace
