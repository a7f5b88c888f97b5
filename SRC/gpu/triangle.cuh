/* triangle.cuh: the diagonal block of a task's pivots in shared memory, with the rows of x that it is to solve for.
 * The block is two windows and the square between them; its inverse has the same form, interchanges included. */
#pragma once
#include "gpu/substitute.cuh"

namespace {

constexpr int ROWS = PLU_SOLVE_ROWS, BLOCK_THREADS = 32 * ROWS / 16;
constexpr int ODD_LD = PLU_WINDOW + 1; /* a window is written by rows or by columns */

template <bool Forward, int Width>
struct triangle {
    static constexpr int LD = Width + 4, QUARTER = PLU_WINDOW * ODD_LD;
    scalar x[ROWS * LD];
    scalar at[3 * QUARTER]; /* the first window, the second, the square; a column for each unknown */

    /* Starts to copy the block whose entry (i, k), or (k, i) if `transposed`, is corner[i + k * ld]. The rest is filled
     * with zeros only if it is `whole`, which substitution does not need. */
    __device__ void fetch(const scalar *corner, int ld, bool transposed, int rows, bool whole) {
        constexpr int WARPS = BLOCK_THREADS / 32;
        const int lane = lane_index(), to_step = transposed ? WARPS : WARPS * ODD_LD;
        const int runs = whole || rows > PLU_WINDOW ? PLU_WINDOW : rows;
#pragma unroll 1
        for (int quarter = 0; quarter < (whole || rows > PLU_WINDOW ? 3 : 1); quarter++) {
            const int down = quarter == 1 || (quarter == 2 && Forward != transposed) ? PLU_WINDOW : 0;
            const int across = quarter == 2 ? PLU_WINDOW - down : down, valid = down + lane < rows ? rows - across : 0;
            const scalar *from = corner + down + lane + (across + warp_index()) * ld;
            scalar *to =
                at + quarter * QUARTER + (transposed ? warp_index() + lane * ODD_LD : lane + warp_index() * ODD_LD);
#pragma unroll 2
            for (int run = warp_index(); run < runs; run += WARPS, from += WARPS * ld, to += to_step)
                plu_copy_async(to, from, run < valid);
        }
        plu_copy_commit();
    }

    /* Solves in place, with a warp for each quarter of the columns. */
    __device__ void substitute(int rows, int columns, bool unit, const int (&pivot_row)[2]) {
        constexpr int SHARE = Width / 4;
        const int lane = lane_index(), windows = rows > PLU_WINDOW ? 2 : 1;
        if (warp_index() * SHARE >= columns) return;
        scalar *own_x = x + warp_index() * SHARE;
        for (int turn = 0; turn < windows; turn++) {
            int w = Forward ? turn : windows - 1 - turn, first = w * PLU_WINDOW;
            int size = min(rows - first, (int)PLU_WINDOW);
            lane_row<SHARE> own, known;
            own.load(own_x + (first + lane) * LD, lane < size);
#pragma unroll 16
            for (int k = 0; turn > 0 && k < PLU_WINDOW; k++) {
                known.load(own_x + (PLU_WINDOW - first + k) * LD, true);
                scalar coefficient = at[2 * QUARTER + lane + k * ODD_LD];
#pragma unroll
                for (int r = 0; r < SHARE; r++) own.at[r] = minus_product(own.at[r], coefficient, known.at[r]);
            }
            int row = first + own.template substitute<Forward>(at + w * QUARTER + lane, ODD_LD, size, unit,
                                                               w ? pivot_row[1] : pivot_row[0]);
            __syncwarp();
            own.store(own_x + row * LD, lane < size);
            __syncwarp();
        }
    }

    /* The warp's 16 rows of the block times x. */
    __device__ __forceinline__ warp_tile<wide, 16, Width> times_x() const {
        warp_tile<wide, 16, Width> product = {};
        const int g = lane_index() / 4, own_k = lane_index() % 4, w = warp_index() / 2;
        for (int turn = 0; turn < (w == (int)Forward ? 2 : 1); turn++) {
            const scalar *a = at + (turn ? 2 : w) * QUARTER + warp_index() % 2 * 16 + g + own_k * ODD_LD;
            const scalar *b = x + ((w ^ turn) * PLU_WINDOW + own_k) * LD + g;
#pragma unroll
            for (int k = 0; k < PLU_WINDOW; k += 4)
                product.add_product(wide(a[k * ODD_LD]), wide(a[k * ODD_LD + 8]), b + k * LD);
        }
        return product;
    }
};

template <bool Forward>
__device__ inline int pivot_row_of(const swept_front<Forward> &front, int top, int row) {
    return front.unit ? front.pivot_record[top + row].row : row % PLU_WINDOW;
}

template <bool Forward>
__device__ inline void find_pivot_rows(const swept_front<Forward> &front, int top, int rows, int (&pivot_row)[2]) {
#pragma unroll
    for (int w = 0; w < 2; w++) {
        int row = w * PLU_WINDOW + lane_index();
        pivot_row[w] = row < rows ? pivot_row_of(front, top, row) : lane_index();
    }
}

/* A product with the inverse takes a tenth of a substitution's time, but multiplies its rounding error by the block's
 * condition. So an inverse is marked as sound only if its largest entry times the block's is at most this. */
constexpr real SOUND_CONDITION = 64;

/* Inverts one block of L, going forward, or of U. */
template <bool Forward>
__device__ void invert_block(const plu_device_lu &lu, plu_solve_task task) {
    constexpr int WIDTH = PLU_SOLVE_COLUMNS;
    auto &block = *plu_dynamic_shared<triangle<Forward, WIDTH>>();
    __shared__ unsigned largest[2];
    const swept_front<Forward> front(lu, false, task.front);
    const int top = task.index * ROWS, rows = min(front.shape.s - top, ROWS);
    const int64_t which = inverse_index(lu, task.inverse, Forward);
    scalar *inverse = (scalar *)lu.inverses + which * ROWS * ROWS;
    auto note = [&](int kind, real size) {
        unsigned bits = __reduce_max_sync(ALL_LANES, (unsigned)__float_as_int((float)size));
        if (lane_index() == 0) atomicMax(&largest[kind], bits);
    };
    int pivot_row[2];
    real own_largest[2] = {Forward ? (real)1 : 0, 0};
    find_pivot_rows(front, top, rows, pivot_row);
    block.fetch(front.in_pivots(top, top), front.pivots_ld(top), false, rows, true);
    if (thread_index() < 2) largest[thread_index()] = 0;
    plu_copy_wait<0>();
    for (int left = 0; left < ROWS; left += WIDTH) {
        const int i = thread_index() % ROWS, first = thread_index() / ROWS;
        for (int j = first; j < WIDTH; j += 2) block.x[i * block.LD + j] = scalar(i == left + j && i < rows ? 1 : 0);
        __syncthreads();
        block.substitute(rows, WIDTH, Forward, pivot_row);
        __syncthreads();
        for (int j = first; j < WIDTH; j += 2) {
            scalar entry = inverse[i + (left + j) * ROWS] = block.x[i * block.LD + j];
            own_largest[1] =
                abs1(entry) <= own_largest[1] || own_largest[1] != own_largest[1] ? own_largest[1] : abs1(entry);
        }
    }
    for (int k = warp_index(); k < 3 * PLU_WINDOW; k += BLOCK_THREADS / 32)
        if (k >= 2 * PLU_WINDOW || Forward == (lane_index() > k % PLU_WINDOW))
            own_largest[0] = (real)fmax(own_largest[0], abs1(block.at[lane_index() + k * ODD_LD]));
    note(0, own_largest[0]);
    note(1, own_largest[1]);
    __syncthreads();
    if (thread_index() == 0)
        lu.sound[which] = __int_as_float((int)largest[0]) * __int_as_float((int)largest[1]) <= SOUND_CONDITION;
}

__global__ void __launch_bounds__(BLOCK_THREADS) invert(plu_device_lu lu, const plu_solve_task *tasks) {
    const plu_solve_task task = tasks[blockIdx.x];
    if (task.inverse >= 0) blockIdx.y ? invert_block<false>(lu, task) : invert_block<true>(lu, task);
}

} // namespace
