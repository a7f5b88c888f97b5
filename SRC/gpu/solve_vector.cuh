/* solve_vector.cuh: sweeps the fronts above the leaf subtrees with one column. Here the time goes into the chain of
 * tasks that wait for each other, so no counter stands between them: a task reads the very numbers that it needs until
 * they are no longer absent (substitute.cuh). Solved unknowns are posted for that beside x.
 *
 * Each warp takes a quarter of every tile, at its own pace. A tile lies in memory as 64 runs, which are its columns or
 * its rows. Half a warp reads along each of 16 runs, so a lane has 4 entries in each of 8. */
#pragma once
#include "gpu/solve_task.cuh"

namespace {

constexpr int VECTOR_WIDTH = 4; /* the least that a triangle can have */
constexpr unsigned PAUSE = 200; /* nanoseconds between two looks at a number that is not the last one needed */

/* Zero where the address is NULL. */
template <int Count>
__device__ __forceinline__ void receive(scalar (&values)[Count], const scalar *const (&from)[Count], unsigned pause) {
#pragma unroll
    for (int k = 0; k < Count; k++) values[k] = from[k] ? peek(from[k]) : scalar(0);
    for (;;) {
        bool complete = true;
#pragma unroll
        for (int k = 0; k < Count; k++) complete &= !is_absent(values[k]);
        if (complete) return;
        plu_spin(pause);
#pragma unroll
        for (int k = 0; k < Count; k++)
            if (is_absent(values[k])) values[k] = peek(from[k]);
    }
}

template <bool Forward>
struct vector_sweep {
    static constexpr int LD = triangle<Forward, VECTOR_WIDTH>::LD, SHARE = 4, RUNS = 8;
    const block_task<Forward, VECTOR_WIDTH> own;
    scalar *const posted = (scalar *)own.sweep.posted[Forward];
    const int along = lane_index() % 16, first_run = 16 * warp_index() + lane_index() / 16;

    __device__ wide right_hand_side(int row) const {
        wide total(own.of_pivots ? own.own_rows()[row] : scalar(0));
        for (int first = 0; Forward && first < own.front.shape.children; first += SHARE) {
            const scalar *from[SHARE];
            scalar terms[SHARE];
#pragma unroll
            for (int c = 0; c < SHARE; c++)
                from[c] = first + c < own.front.shape.children ? own.in_child(first + c, row) : nullptr;
            receive(terms, from, 0);
#pragma unroll
            for (int c = 0; c < SHARE; c++) total += wide(terms[c]);
        }
        return total;
    }

    __device__ const scalar *unknown_at(int turn, int k, int unknowns) const {
        if (k >= unknowns) return nullptr;
        const int position = own.position_of(turn, k);
        return position < own.sweep.first_open ? posted + position : own.x_at(position);
    }

    __device__ unsigned pause_at(int turn) const { return turn + 1 < own.tile_count ? PAUSE : 0; }

    __device__ __forceinline__ void load_runs(const scalar *tile, int step, int runs, int length,
                                              scalar (&a)[RUNS][SHARE]) const {
        tile += first_run * step + along;
#pragma unroll
        for (int r = 0; r < RUNS; r++, tile += 2 * step)
#pragma unroll
            for (int j = 0; j < SHARE; j++)
                a[r][j] = first_run + 2 * r < runs && along + 16 * j < length ? tile[16 * j] : scalar(0);
    }

    /* A sum of its own for each tile keeps the rounding error of a long row small. */
    __device__ __forceinline__ void add_by_rows(int turn, wide (&sum)[RUNS]) const {
        const factor_tile t = own.tile_at(turn);
        const scalar *from[SHARE];
        scalar a[RUNS][SHARE], x[SHARE];
        own.prefetch(turn + 1);
        if (16 * warp_index() >= own.rows) return;
        load_runs(t.at, t.equation_step, own.rows, t.unknowns, a);
#pragma unroll
        for (int j = 0; j < SHARE; j++) from[j] = unknown_at(turn, along + 16 * j, t.unknowns);
        receive(x, from, pause_at(turn));
        __syncwarp();
#pragma unroll
        for (int r = 0; r < RUNS; r++) {
            wide product = wide(a[r][0]) * wide(x[0]);
#pragma unroll
            for (int j = 1; j < SHARE; j++) product += wide(a[r][j]) * wide(x[j]);
            sum[r] += product;
        }
    }

    __device__ __forceinline__ void add_by_columns(int turn, wide (&sum)[SHARE]) const {
        const factor_tile t = own.tile_at(turn);
        scalar a[RUNS][SHARE], x[1];
        own.prefetch(turn + 1);
        if (16 * warp_index() >= t.unknowns) return;
        load_runs(t.at, t.unknown_step, t.unknowns, own.rows, a);
        receive(x, {lane_index() < 16 ? unknown_at(turn, 16 * warp_index() + along, t.unknowns) : nullptr},
                pause_at(turn));
        wide product[SHARE] = {};
#pragma unroll
        for (int r = 0; r < RUNS; r++) {
            const wide known(from_lane(x[0], lane_index() / 16 + 2 * r));
#pragma unroll
            for (int j = 0; j < SHARE; j++) product[j] += wide(a[r][j]) * known;
        }
#pragma unroll
        for (int j = 0; j < SHARE; j++) sum[j] += product[j];
    }

    /* Sums over the lanes that differ in the bits from `bit` down. Each exchange halves the sums that a lane keeps,
     * which leaves it `Kept`, from the one that those bits name. */
    template <int Kept, int Count>
    __device__ __forceinline__ static void fold(wide (&sum)[Count], int bit) {
        const int lane = lane_index();
#pragma unroll
        for (int half = Count / 2; half >= Kept; half /= 2, bit /= 2)
#pragma unroll
            for (int i = 0; i < half; i++)
                sum[i] =
                    (lane & bit ? sum[half + i] : sum[i]) + from_lane(lane & bit ? sum[i] : sum[half + i], lane ^ bit);
    }

    /* The tiles whose runs are rows come first. `parts` gets their sum, then each warp's of the others. */
    __device__ void add_tiles(wide (*parts)[ROWS]) const {
        const int by_rows = own.of_pivots && own.front.transposed ? own.tile_count : own.border_tiles;
        wide of_rows[RUNS] = {}, of_columns[SHARE] = {};
#pragma unroll 1
        for (int turn = 0; turn < by_rows; turn++) add_by_rows(turn, of_rows);
        if (by_rows > 0) {
            fold<1>(of_rows, 8);
            of_rows[0] += from_lane(of_rows[0], lane_index() ^ 1);
        }
        if (along % 2 == 0) parts[0][first_run + along] = of_rows[0];
#pragma unroll 1
        for (int turn = by_rows; turn < own.tile_count; turn++) add_by_columns(turn, of_columns);
        fold<2>(of_columns, 16);
        for (int j = 0; j < 2; j++) parts[1 + warp_index()][lane_index() / 16 * 32 + 16 * j + along] = of_columns[j];
    }

    /* Half a warp takes 16 rows of one window of the inverse, and the other half those of the square beside it. */
    __device__ scalar times_inverse(int row) const {
        const int w = row / PLU_WINDOW, square = lane_index() / 16;
        const scalar *a = own.shared.at + (square ? 2 : w) * own.shared.QUARTER + row % PLU_WINDOW;
        const scalar *x = own.shared.x + (w ^ square) * PLU_WINDOW * LD;
        wide parts[4] = {};
        if (!square || w == (int)Forward) {
#pragma unroll
            for (int k = 0; k < PLU_WINDOW; k++) parts[k % 4] += wide(a[k * PLU_WINDOW_LD]) * wide(x[k * LD]);
        }
        const wide half = (parts[0] + parts[1]) + (parts[2] + parts[3]);
        return scalar(half + from_lane(half, lane_index() ^ 16));
    }

    __device__ void run() {
        __shared__ wide parts[1 + BLOCK_THREADS / 32][ROWS];
        const int row = 16 * warp_index() + lane_index() % 16;
        const bool leads = lane_index() < 16 && row < own.rows;
        int pivot_row[2];
        own.prefetch(0);
        const bool inverted = own.of_pivots && own.fetch_triangle();
        find_pivot_rows(own.front, own.top, own.of_pivots ? own.rows : 0, pivot_row);
        scalar *const to = own.own_rows() + row;
        const wide b = leads ? right_hand_side(row) : wide(0);
        __syncwarp();
        add_tiles(parts);
        plu_copy_wait<0>();
        __syncthreads();
        scalar x(b - parts[0][row] - ((parts[1][row] + parts[2][row]) + (parts[3][row] + parts[4][row])));
        if (!own.of_pivots) {
            if (leads) post(to, x);
            return;
        }
        if (lane_index() < 16) own.shared.x[row * LD] = leads ? x : scalar(0);
        __syncthreads();
        if (!inverted) {
            own.shared.substitute(own.rows, 1, own.front.unit, pivot_row);
            __syncthreads();
        }
        x = inverted ? times_inverse(row) : own.shared.x[row * LD];
        if (!leads) return;
        post(posted + own.front.shape.first + own.top + row, x);
        *to = x;
    }
};

template <bool Forward>
__global__ void __launch_bounds__(BLOCK_THREADS, sizeof(scalar) > 8 ? 2 : 4)
    vector_blocks(plu_device_lu lu, plu_sweep sweep, const plu_solve_task *tasks) {
    vector_sweep<Forward>{{lu, sweep, tasks}}.run();
}

} // namespace
