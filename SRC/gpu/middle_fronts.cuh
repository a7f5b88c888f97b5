/* middle_fronts.cuh: the two kernels that factor a batch of fronts of any sizes, a window at a time (see regions.h).
 * The block that finishes a window's tile factors the window too, while the other blocks are still at their products.
 */
#pragma once
#include "gpu/tile.cuh"
#include "gpu/window.cuh"

namespace {

/* Complex tiles are half as wide, for the same number of registers. */
constexpr int WARP_COLS = PLU_COMPLEX ? 16 : 32, TILE_THREADS = 32 * (PLU_GPU_TILE / 32) * (PLU_GPU_TILE / WARP_COLS);
constexpr int SLAB_DEPTH = sizeof(scalar) == 16 ? 8 : 16, SLABS_IN_FLIGHT = 3;
constexpr int SLAB_LD = PLU_GPU_TILE + (sizeof(scalar) == 16 ? 2 : 4); /* no bank conflicts when fragments are read */
constexpr int SLAB_SCALARS = SLAB_LD * SLAB_DEPTH;
using product_tile = warp_tile<scalar, 32, WARP_COLS>;

/* Streams the PLU_GPU_TILE rows of one operand into shared memory, a slab of columns at a time. Neighbouring threads
 * take entries that are neighbours in global memory. */
struct slab_stream {
    static constexpr int SHARE = PLU_GPU_TILE * SLAB_DEPTH / TILE_THREADS;
    const scalar *next;
    int step, slab_step, to, to_step, row_step, rows_left, depth_step, depth_left;

    __device__ slab_stream(const scalar *from, int ld, bool by_rows, int rows, int depth) {
        int row = by_rows ? thread_index() / SLAB_DEPTH : thread_index() % PLU_GPU_TILE;
        int k = by_rows ? thread_index() % SLAB_DEPTH : thread_index() / PLU_GPU_TILE;
        row_step = by_rows ? TILE_THREADS / SLAB_DEPTH : 0;
        depth_step = by_rows ? 0 : TILE_THREADS / PLU_GPU_TILE;
        next = from + (by_rows ? k + row * ld : row + k * ld);
        step = (row_step + depth_step) * ld;
        slab_step = by_rows ? SLAB_DEPTH : SLAB_DEPTH * ld;
        to = row + k * SLAB_LD;
        to_step = row_step + depth_step * SLAB_LD;
        rows_left = rows - row;
        depth_left = depth - k;
    }

    __device__ __forceinline__ void fetch(scalar *slab) {
#pragma unroll
        for (int i = 0; i < SHARE; i++)
            plu_copy_async(slab + to + i * to_step, next + i * step,
                           i * row_step < rows_left && i * depth_step < depth_left);
        next += slab_step;
        depth_left -= SLAB_DEPTH;
    }
};

/* The calling block's tile, as a region of its own. */
__device__ inline plu_region find_tile(const plu_lu_front &f, plu_phase phase, int pivot, int index) {
    plu_region r = plu_phase_region(&f, phase, pivot, 0);
    for (int part = 1; index >= plu_region_tiles(r); part++) {
        index -= plu_region_tiles(r);
        r = plu_phase_region(&f, phase, pivot, part);
    }
    int down = plu_pieces(r.rows, PLU_GPU_TILE), top = index % down * PLU_GPU_TILE, left = index / down * PLU_GPU_TILE;
    return {r.storage, r.row + top, r.col + left, min(r.rows - top, (int)PLU_GPU_TILE),
            min(r.cols - left, (int)PLU_GPU_TILE)};
}

__device__ inline void factor_window_at(const plu_device_lu &lu, const plu_lu_front &f, int pivot) {
    window diagonal(plu_dynamic_shared<scalar>(), min(f.s - pivot, (int)PLU_WINDOW));
    scalar *corner = (scalar *)lu.panels + f.panel + pivot + (int64_t)pivot * f.ld;
    diagonal.load(corner, f.ld, 0, 1);
    diagonal.factor(lu, f, pivot);
    diagonal.store(corner, f.ld);
}

/* A block computes one tile C of a front. With K a range of pivots, and E the extend-add of the children's blocks:
 *
 *     phase                C lies in                 C becomes             K
 *     PLU_START            the panels                C + E                 none; C holds A's entries
 *     PLU_ADVANCE          the panels                C - L(:, K) U(K, :)   the window before `pivot`, or the whole
 * group PLU_FINISH           the contribution block    E - L21 U12           all s pivots PLU_GATHER_...       either
 * C + E, or E           none; cuBLAS forms the product
 *
 * ADVANCE is right-looking LU at two depths. Inside a group, only the group's rows and columns take each window's
 * product; the rest of the panels take the group's at its end (regions.h). So every entry loses each l(i, k) u(k, j)
 * once, before it is used. The operands pass through shared memory in slabs of K, the next ones in flight meanwhile.
 * Tile 0 holds the window at `pivot`, which is then final, so its block factors that window and saves a launch. */
__global__ void __launch_bounds__(TILE_THREADS, PLU_COMPLEX ? 1 : 3)
    tiles(plu_device_lu lu, const plu_task *tasks, int32_t only_front, plu_phase phase, int pivot) {
    const plu_task task = tasks ? tasks[blockIdx.x] : plu_task{only_front, (int32_t)blockIdx.x};
    const plu_device_front front = lu.tree.fronts[task.front];
    const plu_lu_front &f = front.shape;
    const plu_region r = find_tile(f, phase, pivot, task.index);
    const int advanced = pivot % PLU_GROUP ? int{PLU_WINDOW} : int{PLU_GROUP};
    const int depth = phase == PLU_FINISH ? f.s : phase == PLU_ADVANCE ? advanced : 0;
    const plu_gemm_operands p = plu_gemm_operands_of(&front, r, phase == PLU_ADVANCE ? pivot - depth : 0);

    scalar *panels = (scalar *)lu.panels, *shared = plu_dynamic_shared<scalar>();
    slab_stream a(panels + p.a, p.lda, false, r.rows, depth), b(panels + p.b, p.ldb, p.b_by_rows, r.cols, depth);
    const int slabs = plu_pieces(depth, SLAB_DEPTH);
    auto slab_at = [&](int slab) { return shared + slab % SLABS_IN_FLIGHT * 2 * SLAB_SCALARS; };
    auto fetch = [&](int slab) {
        if (slab < slabs) {
            a.fetch(slab_at(slab));
            b.fetch(slab_at(slab) + SLAB_SCALARS);
        }
        plu_copy_commit();
    };
    for (int slab = 0; slab < SLABS_IN_FLIGHT - 1; slab++) fetch(slab);

    /* Each warp keeps 32 x WARP_COLS entries of C in its registers. */
    const int top = warp_index() % 2 * 32, left = warp_index() / 2 * WARP_COLS;
    const int rows = r.rows - top, cols = r.cols - left;
    const bool busy = rows > 0 && cols > 0, in_contribution = r.storage == PLU_IN_CONTRIBUTION;
    scalar *c = (in_contribution ? (scalar *)lu.contributions : panels) + p.c + top + left * p.ldc;
    product_tile tile = {};
    if (busy && !in_contribution && phase != PLU_ADVANCE) tile.load(c, p.ldc, rows, cols);
    for (int i = 0; phase == PLU_ADVANCE && lane_index() < min(cols, WARP_COLS) && i < min(rows, 32);
         i += 128 / (int)sizeof(scalar))
        plu_prefetch(c + i + lane_index() * p.ldc);
    if (busy && phase != PLU_ADVANCE) {
        /* From a stored row to the front's: L21 lies after padding, and the other two blocks after the pivots. */
        int shift = r.storage != PLU_IN_LOWER ? f.s : r.row < f.s ? 0 : f.s - f.below;
        tile.gather(lu, front, r.row + top + shift, r.col + left + (in_contribution ? f.s : 0), rows, cols,
                    r.storage == PLU_IN_UPPER);
    }
    for (int slab = 0; slab < slabs; slab++) {
        plu_copy_wait<SLABS_IN_FLIGHT - 2>();
        __syncthreads();
        fetch(slab + SLABS_IN_FLIGHT - 1);
        if (!busy) continue;
#pragma unroll
        for (int k = 0; k < SLAB_DEPTH; k += 4)
            tile.subtract_product(slab_at(slab) + top + k * SLAB_LD, slab_at(slab) + SLAB_SCALARS + left + k * SLAB_LD,
                                  SLAB_LD);
    }
    /* Last, or each small product would be rounded to a large pivot's precision. */
    if (busy && phase == PLU_ADVANCE) tile.add(c, p.ldc, rows, cols);
    tile.store(c, p.ldc, rows, cols);

    if (task.index != 0 || (phase != PLU_START && phase != PLU_ADVANCE)) return;
    __syncthreads();
    if (warp_index() == 0) factor_window_at(lu, f, pivot);
}

inline size_t tile_shared_bytes(plu_phase phase) {
    bool multiplies = phase == PLU_ADVANCE || phase == PLU_FINISH;
    return sizeof(scalar) * (size_t)(multiplies ? SLABS_IN_FLIGHT * 2 * SLAB_SCALARS : plu_window_scalars(PLU_WINDOW));
}

/* A thread for each row of L or column of U. */
__global__ void __launch_bounds__(PLU_STRIP_ROWS) strips(plu_device_lu lu, const plu_task *tasks, int pivot) {
    const plu_task task = tasks[blockIdx.x];
    const plu_lu_front f = lu.tree.fronts[task.front].shape;
    window diagonal(plu_dynamic_shared<scalar>(), min(f.s - pivot, (int)PLU_WINDOW));
    scalar *corner = (scalar *)lu.panels + f.panel + pivot + (int64_t)pivot * f.ld;

    int part = 0, index = task.index;
    for (; index >= plu_pieces(plu_strip_length(&f, pivot, part), PLU_STRIP_ROWS); part++)
        index -= plu_pieces(plu_strip_length(&f, pivot, part), PLU_STRIP_ROWS);
    int64_t i = index * PLU_STRIP_ROWS + thread_index();
    int step = part == 0 ? f.ld : part == 1 ? 1 : plu_upper_ld(&f);
    scalar *x = part == 0   ? corner + diagonal.size + i
                : part == 1 ? corner + (diagonal.size + i) * f.ld
                            : (scalar *)lu.panels + plu_upper_panel(&f) + i + (int64_t)pivot * step;

    if (int k = thread_index(); k < PLU_WINDOW) {
        diagonal.source[k] = k < diagonal.size ? lu.pivot_record[f.first + pivot + k].row : k;
        diagonal.inverse[k] = k < diagonal.size ? reciprocal(corner[k + k * f.ld]) : scalar(0);
    }
    diagonal.load(corner, f.ld, warp_index(), PLU_STRIP_ROWS / 32);
    __syncthreads();
    if (i >= plu_strip_length(&f, pivot, part)) return;
    part == 0 ? diagonal.solve<true>(x, step) : diagonal.solve<false>(x, step);
}

} // namespace
