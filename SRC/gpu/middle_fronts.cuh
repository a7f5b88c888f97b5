/* middle_fronts.cuh: the two kernels that factor a batch of fronts of any sizes, a window at a time (see regions.h).
 * The block that finishes a window's tile factors the window too, while the other blocks are still at their products.
 */
#pragma once
#include "gpu/symmetric_window.cuh"
#include "gpu/tile.cuh"

namespace {

/* Complex tiles are half as wide, for the same number of registers. */
constexpr int WARP_COLS = PLU_COMPLEX ? 16 : 32;
constexpr int SLAB_DEPTH = sizeof(scalar) == 16 ? 8 : 16, SLABS_IN_FLIGHT = 3;
using product_tile = warp_tile<scalar, 32, WARP_COLS>;

/* A thread block's tile. Its shared memory holds slabs of A and B side by side, with no bank conflicts. */
constexpr int TILE_THREADS = PLU_GPU_TILE * (PLU_GPU_TILE / WARP_COLS);
constexpr int SLAB_LD = 2 * PLU_GPU_TILE + (sizeof(scalar) == 16 ? 2 : 4), SLAB_SCALARS = SLAB_LD * SLAB_DEPTH;

/* The most that a thread copies at once. */
constexpr int PACKED = 16 / sizeof(scalar);
struct __align__(16) pack {
    scalar at[PACKED];
};

/* Streams a tile's rows of one operand into shared memory, a slab of columns at a time. Neighbouring threads take
 * entries that are neighbours in global memory, in packs if the columns are aligned. A pack may end in a column's
 * padding. */
struct slab_stream {
    static constexpr int SHARE = PLU_GPU_TILE * SLAB_DEPTH / TILE_THREADS;
    const scalar *next;
    bool packed;
    int step, slab_step, to, to_step, row_step, rows_left, depth_step, depth_left;

    __device__ int first_column() const {
        return packed ? thread_index() / (PLU_GPU_TILE / PACKED) : thread_index() / PLU_GPU_TILE;
    }

    __device__ slab_stream(const scalar *from, int ld, bool by_rows, int rows, int depth) {
        packed = !by_rows && ld % PACKED == 0 && (uintptr_t)from % sizeof(pack) == 0;
        int row =
            by_rows ? thread_index() / SLAB_DEPTH : (packed ? thread_index() * PACKED : thread_index()) % PLU_GPU_TILE;
        int k = by_rows ? thread_index() % SLAB_DEPTH : first_column();
        row_step = by_rows ? TILE_THREADS / SLAB_DEPTH : 0;
        depth_step = by_rows ? 0 : (packed ? PACKED : 1) * TILE_THREADS / PLU_GPU_TILE;
        next = from + (by_rows ? k + row * ld : row + k * ld);
        step = (row_step + depth_step) * ld;
        slab_step = by_rows ? SLAB_DEPTH : SLAB_DEPTH * ld;
        to = row + k * SLAB_LD;
        to_step = row_step + depth_step * SLAB_LD;
        rows_left = rows - row;
        depth_left = depth - k;
    }

    __device__ __forceinline__ void fetch(scalar *slab) {
        constexpr int PACK_STEP = PACKED * TILE_THREADS / PLU_GPU_TILE;
        if (packed) {
#pragma unroll
            for (int i = 0; i < SHARE / PACKED; i++)
                plu_copy_async((pack *)(slab + to + i * PACK_STEP * SLAB_LD), (const pack *)(next + i * step),
                               rows_left > 0 && i * PACK_STEP < depth_left);
        } else {
#pragma unroll
            for (int i = 0; i < SHARE; i++)
                plu_copy_async(slab + to + i * to_step, next + i * step,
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

/* The calling block's tile, as a region of its own. */
__device__ inline plu_region find_tile(const plu_lu_front &f, int block, plu_phase phase, int pivot, int index) {
    plu_region r = plu_phase_region(&f, block, phase, pivot, 0);
    for (int part = 1; index >= plu_region_tiles(r); part++) {
        index -= plu_region_tiles(r);
        r = plu_phase_region(&f, block, phase, pivot, part);
    }
    int down = plu_pieces(r.rows, PLU_GPU_TILE), top = index % down * PLU_GPU_TILE, left = index / down * PLU_GPU_TILE;
    return {r.storage, r.row + top, r.col + left, min(r.rows - top, (int)PLU_GPU_TILE),
            min(r.cols - left, (int)PLU_GPU_TILE)};
}

/* Some columns of a front, from one of its entries on. */
struct columns {
    scalar *at;
    int ld;

    __device__ static columns in_stairs(void *buffer, int64_t offset, int ld, int step, int row, int col) {
        return {(scalar *)buffer + offset + plu_stairs_column(ld, step, col) + row, plu_stairs_ld(ld, step, col)};
    }

    template <bool Symmetric>
    __device__ static columns in_panel(const plu_device_lu &lu, const plu_lu_front &f, int row, int col) {
        return in_stairs(lu.panels, f.panel, f.ld, Symmetric ? PLU_PANEL_STEP : 0, row, col);
    }

    /* The transpose of a symmetric front's U. */
    __device__ static columns in_workspace(const plu_device_lu &lu, int32_t front, const plu_lu_front &f, int row,
                                           int col) {
        return {(scalar *)lu.contributions + lu.tree.workspaces[front] + plu_workspace_column(&f, lu.tree.block, col) +
                    row,
                f.ld};
    }

    /* Entry (i, j) of a region. */
    template <bool Symmetric>
    __device__ static columns in_region(const plu_device_lu &lu, const plu_device_front &front, plu_region r, int i,
                                        int j) {
        const plu_lu_front &f = front.shape;
        if (r.storage == PLU_IN_LOWER) return in_panel<Symmetric>(lu, f, r.row + i, r.col + j);
        const bool upper = !Symmetric && r.storage == PLU_IN_UPPER;
        return in_stairs(upper ? lu.panels : lu.contributions, upper ? plu_upper_panel(&f) : front.contribution,
                         plu_upper_ld(&f), plu_device_contribution_step(Symmetric, f.parent), r.row + i, r.col + j);
    }
};

/* The rows of L and the columns of U that a region owes, from a pivot on. */
struct operands {
    columns a, b;
    bool b_by_rows;

    template <bool Symmetric>
    __device__ static operands of(const plu_device_lu &lu, int32_t index, const plu_device_front &front, plu_region r,
                                  int pivot) {
        const plu_lu_front &f = front.shape;
        if constexpr (Symmetric) {
            const int shift = r.storage == PLU_IN_CONTRIBUTION ? f.below : 0;
            return {columns::in_panel<true>(lu, f, shift + r.row, pivot),
                    columns::in_workspace(lu, index, f, shift + r.col, pivot), false};
        } else {
            const plu_gemm_operands p = plu_gemm_operands_of(&front, r, pivot);
            return {{(scalar *)lu.panels + p.a, p.lda}, {(scalar *)lu.panels + p.b, p.ldb}, p.b_by_rows};
        }
    }
};

template <class Window>
__device__ inline void factor_window_at(const plu_device_lu &lu, const plu_lu_front &f, int pivot) {
    Window diagonal(plu_dynamic_shared<scalar>(), min(f.s - pivot, (int)PLU_WINDOW));
    const columns corner = columns::in_panel<Window::SYMMETRIC>(lu, f, pivot, pivot);
    diagonal.load(corner.at, corner.ld, 0, 1);
    __syncwarp();
    diagonal.factor(lu, f, pivot);
    diagonal.store(corner.at, corner.ld);
}

/* A block computes one tile C of a front. With K a range of pivots, and E the extend-add of the children's blocks:
 *
 *     phase         C lies in                 C becomes              K
 *     START         the panels                C + E                  none; C holds A's entries
 *     ADVANCE       the panels                C - L(:, K) U(K, :)    the window, group or block before `pivot`
 *     FINISH        the contribution block    E - L(:, K) U(K, :)    all pivots, or the first block
 *     FINISH        elsewhere, or later on    C - L(:, K) U(K, :)    the block at `pivot`
 *     GATHER_...    either                    C + E, or E            none; cuBLAS forms the product
 *
 * ADVANCE is right-looking at several depths. Inside a group, only the group's rows and columns take each window's
 * product; the rest of the panels take the group's at its end (regions.h). So every entry loses each l(i, k) u(k, j)
 * once, before it is used. The operands pass through shared memory in slabs of K, the next ones in flight meanwhile.
 * Tile 0 holds the window at `pivot`, which is then final, so its block factors that window and saves a launch.
 * Tiles of 128 rows are slower: with fewer blocks on a multiprocessor, less of the extend-add's latency is hidden. */
template <class Window>
__global__ void __launch_bounds__(TILE_THREADS, PLU_COMPLEX ? 1 : 3)
    tiles(plu_device_lu lu, const plu_task *tasks, int32_t only_front, plu_phase phase, int pivot) {
    constexpr bool SYMMETRIC = Window::SYMMETRIC;
    const plu_task task = tasks ? tasks[blockIdx.x] : plu_task{only_front, (int32_t)blockIdx.x};
    const plu_device_front front = lu.tree.fronts[task.front];
    const plu_lu_front &f = front.shape;
    const int block = SYMMETRIC ? lu.tree.block : 0;
    const plu_region r = find_tile(f, block, phase, pivot, task.index);
    const int finished = SYMMETRIC ? min(f.s - pivot, block) : f.s;
    const int depth = phase == PLU_FINISH ? finished : phase == PLU_ADVANCE ? plu_advance_depth(block, pivot) : 0;
    const int first = phase == PLU_ADVANCE ? pivot - depth : pivot;

    const operands p = operands::of<SYMMETRIC>(lu, task.front, front, r, first);
    slab_stream a(p.a.at, p.a.ld, false, r.rows, depth);
    slab_stream b(p.b.at, p.b.ld, p.b_by_rows, r.cols, depth);
    const int slabs = plu_pieces(depth, SLAB_DEPTH);
    auto slab_at = [&](int slab) { return plu_dynamic_shared<scalar>() + slab % SLABS_IN_FLIGHT * SLAB_SCALARS; };
    auto fetch = [&](int slab) {
        if (slab < slabs) {
            a.fetch(slab_at(slab));
            b.fetch(slab_at(slab) + PLU_GPU_TILE);
            if (SYMMETRIC && (first + (slab + 1) * SLAB_DEPTH) % PLU_PANEL_STEP == 0) a.step_down();
        }
        plu_copy_commit();
    };
    plu_follow();
    for (int slab = 0; slab < SLABS_IN_FLIGHT - 1; slab++) fetch(slab);

    /* Each warp keeps 32 x WARP_COLS entries of C in its registers. */
    const int top = warp_index() % 2 * 32, left = warp_index() / 2 * WARP_COLS;
    const int rows = r.rows - top, cols = r.cols - left;
    const bool busy = rows > 0 && cols > 0 && (!SYMMETRIC || r.row + top + 32 > r.col + left);
    const bool in_contribution = r.storage == PLU_IN_CONTRIBUTION;
    const bool updates = phase == PLU_ADVANCE || (SYMMETRIC && phase == PLU_FINISH && (pivot > 0 || !in_contribution));
    const columns c = columns::in_region<SYMMETRIC>(lu, front, r, top, left);
    product_tile tile = {};
    if (busy && !updates && !in_contribution) tile.load(c.at, c.ld, rows, cols);
    for (int i = 0; busy && updates && lane_index() < min(cols, WARP_COLS) && i < min(rows, 32);
         i += 128 / (int)sizeof(scalar))
        plu_prefetch(c.at + i + lane_index() * c.ld);
    if (busy && !updates) {
        /* From a stored row to the front's: L21 lies after padding, and the other two blocks after the pivots. */
        int shift = r.storage != PLU_IN_LOWER ? f.s : r.row < f.s ? 0 : f.s - f.below;
        tile.gather<SYMMETRIC>(lu, front, r.row + top + shift, r.col + left + (in_contribution ? f.s : 0), rows, cols,
                               !SYMMETRIC && r.storage == PLU_IN_UPPER);
    }
    for (int slab = 0; slab < slabs; slab++) {
        plu_copy_wait<SLABS_IN_FLIGHT - 2>();
        __syncthreads();
        fetch(slab + SLABS_IN_FLIGHT - 1);
        if (!busy) continue;
#pragma unroll
        for (int k = 0; k < SLAB_DEPTH; k += 4)
            tile.subtract_product(slab_at(slab) + top + k * SLAB_LD, slab_at(slab) + PLU_GPU_TILE + left + k * SLAB_LD,
                                  SLAB_LD);
    }
    /* Last, or each small product would be rounded to a large pivot's precision. */
    if (busy && updates) tile.add(c.at, c.ld, rows, cols);
    if (busy) tile.store(c.at, c.ld, rows, cols);

    if (task.index != 0 || (phase != PLU_START && phase != PLU_ADVANCE)) return;
    __syncthreads();
    if (warp_index() == 0) factor_window_at<Window>(lu, f, pivot);
}

inline size_t tile_shared_bytes(plu_phase phase) {
    bool multiplies = phase == PLU_ADVANCE || phase == PLU_FINISH;
    return sizeof(scalar) * (size_t)(multiplies ? SLABS_IN_FLIGHT * SLAB_SCALARS : plu_window_scalars(PLU_WINDOW));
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

    plu_follow();
    if (int k = thread_index(); k < PLU_WINDOW) {
        diagonal.source[k] = k < diagonal.size ? lu.pivot_record[f.first + pivot + k].row : k;
        diagonal.inverse[k] = k < diagonal.size ? reciprocal(corner[k + k * f.ld]) : scalar(0);
    }
    diagonal.load(corner, f.ld, warp_index(), PLU_STRIP_ROWS / 32);
    __syncthreads();
    if (i >= plu_strip_length(&f, pivot, part)) return;
    part == 0 ? diagonal.solve<true>(x, step) : diagonal.solve<false>(x, step);
}

/* A thread for each row of L, which yields its column of U too. */
__global__ void __launch_bounds__(PLU_STRIP_ROWS) symmetric_strips(plu_device_lu lu, const plu_task *tasks, int pivot) {
    const plu_task task = tasks[blockIdx.x];
    const plu_lu_front f = lu.tree.fronts[task.front].shape;
    const symmetric_window diagonal(plu_dynamic_shared<scalar>(), min(f.s - pivot, (int)PLU_WINDOW));
    const int row = pivot + diagonal.size + task.index * PLU_STRIP_ROWS + thread_index();
    const columns corner = columns::in_panel<true>(lu, f, pivot, pivot),
                  u = columns::in_workspace(lu, task.front, f, row, pivot);
    plu_follow();
    const plu_pivot record = lu.pivot_record[f.first + pivot + min(lane_index(), diagonal.size - 1)];
    diagonal.load(corner.at, corner.ld, warp_index(), PLU_STRIP_ROWS / 32);
    __syncthreads();
    if (warp_index() == 0) diagonal.prepare(diagonal.at, PLU_WINDOW_LD, record.row, record.pair, lu.rule.hermitian);
    __syncthreads();
    if (row < f.below + f.u) diagonal.solve_row(corner.at + (row - pivot), corner.ld, u.at, u.ld, lu.rule.hermitian);
}

} // namespace
