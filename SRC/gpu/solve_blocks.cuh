/* solve_blocks.cuh: sweeps the fronts above the twigs. A block takes PLU_SOLVE_ROWS rows and up to `Width` columns.
 * It streams its rows of the factors through registers into the tensor cores, each tile asked for before the unknowns
 * that it multiplies are awaited; a block of pivots then substitutes in its two windows. */
#pragma once
#include "gpu/substitute.cuh"

namespace {

constexpr int ROWS = PLU_SOLVE_ROWS, BLOCK_THREADS = 32 * ROWS / 16, QUARTER = PLU_WINDOW * PLU_WINDOW_LD;

template <int Width>
struct block_storage {
    static constexpr int LD = Width + 4;
    scalar x[ROWS * LD];
    scalar triangle[3 * QUARTER]; /* the first window, the second, and the square between them; a column per unknown */
};

/* Equation i and unknown k of a tile are at[i * equation_step + k * unknown_step]. */
struct factor_tile {
    const scalar *at;
    int equation_step, unknown_step, unknowns;
};

template <bool Forward, int Width>
struct block_sweep {
    using storage = block_storage<Width>;
    const plu_tree &tree;
    const plu_sweep &sweep;
    const plu_solve_task task;
    const swept_front<Forward> front;
    storage &shared;
    int pivot_blocks, border_tiles, tile_count, top, rows;
    bool of_pivots;
    warp_tile<wide, 16, Width> sum = {};

    __device__ block_sweep(const plu_tree &whole, const plu_sweep &vectors, plu_solve_task one)
        : tree(whole), sweep(vectors), task(one), front(whole, vectors, one.front),
          shared(*plu_dynamic_shared<storage>()) {
        pivot_blocks = plu_pieces(front.shape.s, ROWS), border_tiles = plu_pieces(front.shape.u, ROWS);
        of_pivots = task.index < pivot_blocks;
        top = (of_pivots ? task.index : task.index - pivot_blocks) * ROWS;
        rows = min((of_pivots ? front.shape.s : front.shape.u) - top, ROWS);
        tile_count = Forward ? min(task.index, pivot_blocks) : border_tiles + pivot_blocks - 1 - task.index;
    }

    __device__ scalar *x_at(int64_t position) const { return (scalar *)sweep.x + position * sweep.pitch; }
    __device__ scalar *update_at(int64_t row) const { return (scalar *)sweep.updates + row * sweep.pitch; }

    /* Forward: the blocks of pivots in order. Backward: the border, then the blocks of pivots from the last. */
    __device__ bool in_border(int turn) const { return !Forward && turn < border_tiles; }
    __device__ int first_unknown(int turn) const {
        return ROWS * (Forward || in_border(turn) ? turn : pivot_blocks - 1 - (turn - border_tiles));
    }

    __device__ factor_tile tile_at(int turn) const {
        int64_t k = first_unknown(turn), i = top;
        int unknowns = min((in_border(turn) ? front.shape.u : front.shape.s) - (int)k, ROWS);
        if (in_border(turn)) return {front.border + k + i * front.border_ld, front.border_ld, 1, unknowns};
        if (!of_pivots) return {front.border + i + k * front.border_ld, 1, front.border_ld, unknowns};
        return {front.pivots + i * front.equation_step + k * front.unknown_step, front.equation_step,
                front.unknown_step, unknowns};
    }

    __device__ void prefetch(int turn) const {
        constexpr int LINE = 128 / sizeof(scalar);
        if (turn >= tile_count) return;
        factor_tile t = tile_at(turn);
        bool by_columns = t.equation_step == 1;
        int run = thread_index() / 2, length = by_columns ? rows : t.unknowns;
        if (run >= (by_columns ? t.unknowns : rows)) return;
        for (int k = thread_index() % 2 * LINE; k < length; k += 2 * LINE)
            plu_prefetch(t.at + run * (by_columns ? t.unknown_step : t.equation_step) + k);
    }

    __device__ void fetch_triangle() const {
        const scalar *corner = front.pivots + (int64_t)top * (front.shape.ld + 1);
        for (int quarter = 0; quarter < (rows > PLU_WINDOW ? 3 : 1); quarter++) {
            int down = quarter == 1 || (quarter == 2 && Forward) ? PLU_WINDOW : 0;
            int across = quarter == 1 || (quarter == 2 && !Forward) ? PLU_WINDOW : 0;
            for (int run = warp_index(); run < PLU_WINDOW; run += BLOCK_THREADS / 32) {
                int i = sweep.transposed ? run : lane_index(), k = sweep.transposed ? lane_index() : run;
                plu_copy_async(&shared.triangle[quarter * QUARTER + i + k * PLU_WINDOW_LD],
                               corner + (down + i) * front.equation_step + (across + k) * front.unknown_step,
                               down + i < rows && across + k < rows);
            }
        }
        plu_copy_commit();
    }

    /* Adds `from(row)`, or nothing where that is NULL, to each of the warp's rows. */
    template <class From>
    __device__ __forceinline__ void add_rows(From from) {
#pragma unroll
        for (int i = 0; i < sum.M; i++) {
            int row = 16 * warp_index() + sum.row(i);
            const scalar *values = row < rows ? from(top + row) : nullptr;
#pragma unroll
            for (int j = 0; j < sum.N; j++)
                if (values && sum.col(j) < sweep.pitch) sum.at[i][j] += wide(values[sum.col(j)]);
        }
    }

    __device__ void add_children() {
        const plu_mask *masks = tree.masks + front.masks;
        for (int c = 0; c < front.shape.children; c++, masks += PLU_MASK_WORDS(&front.shape)) {
            int64_t first = tree.links[front.shape.child + c].rows;
            add_rows([&](int row) {
                int i = child_index(masks, of_pivots ? row : front.shape.s + row);
                return i < 0 ? nullptr : update_at(first + i);
            });
        }
    }

    /* `finished` is how many blocks of pivots the first thread has seen done. */
    __device__ void subtract_tile(int turn, int &finished) {
        factor_tile t = tile_at(turn);
        const int g = lane_index() / 4, own_k = lane_index() % 4, row = 16 * warp_index() + g;
        scalar a[ROWS / 4][2];
#pragma unroll
        for (int step = 0; step < ROWS / 4; step++)
#pragma unroll
            for (int half = 0; half < 2; half++)
                a[step][half] = row + 8 * half < rows && 4 * step + own_k < t.unknowns
                                    ? t.at[(row + 8 * half) * t.equation_step + (4 * step + own_k) * t.unknown_step]
                                    : scalar(0);
        prefetch(turn + 1);

        int k = thread_index() / 2, first = first_unknown(turn), needed = Forward ? turn + 1 : turn + 1 - border_tiles;
        int position = k >= t.unknowns   ? 0
                       : in_border(turn) ? tree.rows[front.shape.rows + first + k]
                                         : front.shape.first + first + k;
        if (thread_index() == 0 && finished < needed)
            finished = plu_await(progress<Forward>(sweep, task.front), needed);
        __syncthreads();
#pragma unroll
        for (int c = thread_index() % 2; c < Width; c += 2)
            shared.x[k * storage::LD + c] = k < t.unknowns && c < sweep.pitch ? -x_at(position)[c] : scalar(0);
        __syncthreads();
        if (16 * warp_index() >= rows) return;
#pragma unroll
        for (int step = 0; step < ROWS / 4; step++)
#pragma unroll
            for (int j = 0; j < sum.N; j += 2)
                mma(sum.at[0][j], sum.at[0][j + 1], sum.at[1][j], sum.at[1][j + 1], wide(a[step][0]), wide(a[step][1]),
                    wide(shared.x[(4 * step + own_k) * storage::LD + 4 * j + g]));
    }

    /* A warp for each `Share` columns. */
    template <int Share>
    __device__ void substitute(const int (&pivot_row)[2]) const {
        const int lane = lane_index(), column = warp_index() * Share, windows = rows > PLU_WINDOW ? 2 : 1;
        if (column >= sweep.pitch) return;
        scalar *x = shared.x + column;
        for (int turn = 0; turn < windows; turn++) {
            int w = Forward ? turn : windows - 1 - turn, first = w * PLU_WINDOW;
            int size = min(rows - first, (int)PLU_WINDOW);
            lane_row<Share> own, known;
            own.load(x + (first + lane) * storage::LD, lane < size);
#pragma unroll 16
            for (int k = 0; turn > 0 && k < PLU_WINDOW; k++) {
                known.load(x + (PLU_WINDOW - first + k) * storage::LD, true);
                scalar coefficient = shared.triangle[2 * QUARTER + lane + k * PLU_WINDOW_LD];
#pragma unroll
                for (int r = 0; r < Share; r++) own.at[r] = minus_product(own.at[r], coefficient, known.at[r]);
            }
            int row = first + own.template substitute<Forward>(shared.triangle + w * QUARTER + lane, PLU_WINDOW_LD,
                                                               size, front.unit, w ? pivot_row[1] : pivot_row[0]);
            __syncwarp();
            own.store(x + row * storage::LD, lane < size);
#pragma unroll
            for (int r = 0; r < Share; r++)
                if (lane < size && column + r < sweep.pitch)
                    x_at(front.shape.first + top + row)[column + r] = own.at[r];
            __syncwarp();
        }
    }

    __device__ void run() {
        int pivot_row[2], finished = 0;
        prefetch(0);
        if (of_pivots) fetch_triangle();
        if (of_pivots) add_rows([&](int row) { return x_at(front.shape.first + row); });
#pragma unroll
        for (int w = 0; w < 2; w++) {
            int row = w * PLU_WINDOW + lane_index();
            pivot_row[w] = of_pivots && front.unit && row < rows ? front.pivot_rows[top + row] : lane_index();
        }
        if (task.awaited > 0 && thread_index() == 0)
            plu_await(Forward ? arrivals(sweep, task.front) : progress<false>(sweep, front.shape.parent), task.awaited);
        __syncthreads();
        if (Forward) add_children();
        for (int turn = 0; turn < tile_count; turn++) subtract_tile(turn, finished);

        const int first = 16 * warp_index();
        plu_copy_wait<0>();
        __syncthreads();
        sum.each([&](wide &entry, int i, int j) {
            if (of_pivots)
                shared.x[(first + i) * storage::LD + j] = scalar(entry);
            else if (first + i < rows && j < sweep.pitch)
                update_at(front.shape.rows + top + first + i)[j] = scalar(entry);
        });
        __syncthreads();
        if (of_pivots) substitute<Width / 4>(pivot_row);
        __syncthreads();
        if (thread_index() == 0 && (of_pivots || front.shape.parent >= 0))
            plu_signal(of_pivots ? progress<Forward>(sweep, task.front) : arrivals(sweep, front.shape.parent));
    }
};

template <bool Forward, int Width>
__global__ void __launch_bounds__(BLOCK_THREADS, PLU_COMPLEX ? 2
                                                 : Width > 8 ? 3
                                                             : 4)
    blocks(plu_tree tree, plu_sweep sweep, const plu_solve_task *tasks) {
    block_sweep<Forward, Width>(tree, sweep, tasks[draw_ticket(&sweep.counters[Forward ? 2 : 3])]).run();
}

} // namespace
