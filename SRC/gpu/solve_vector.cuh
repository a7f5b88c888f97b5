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

/* Nanoseconds between two looks at a tile's unknowns. A task with many tiles left can catch up, and its looks would
 * delay the one that all are waiting for. */
__device__ inline unsigned pause_for(int tiles) { return 200U * (unsigned)min(tiles - 1, 8); }

/* Zero where the address is NULL. The lanes wait together: once apart, they would take ten times as long to shuffle. */
template <int Count>
__device__ __forceinline__ void receive(scalar (&values)[Count], const scalar *const (&from)[Count], unsigned pause) {
#pragma unroll
    for (int k = 0; k < Count; k++) values[k] = from[k] ? peek(from[k]) : scalar(0);
    for (;;) {
        bool complete = true;
#pragma unroll
        for (int k = 0; k < Count; k++) complete &= !is_absent(values[k]);
        if (__all_sync(ALL_LANES, complete)) return;
        plu_spin(pause);
#pragma unroll
        for (int k = 0; k < Count; k++)
            if (is_absent(values[k])) values[k] = peek(from[k]);
    }
}

template <bool Forward>
struct vector_sweep {
    static constexpr int SHARE = 4, RUNS = 8;
    const block_task<Forward, VECTOR_WIDTH> own;
    scalar *const posted = (scalar *)own.sweep.posted[Forward];
    const int along = lane_index() % 16, first_run = 16 * warp_index() + lane_index() / 16;

    /* For the lanes that lead a row. An early kernel follows the one before from here on. */
    __device__ wide right_hand_side(int row, bool leads) const {
        child_rows asked = own.ask_children(0);
        plu_follow();
        wide total(own.of_pivots && leads ? own.own_rows()[row] : scalar(0));
        for (int first = 0; Forward && first < own.front.shape.children; asked = own.ask_children(first += 32))
            for (unsigned rest = __ballot_sync(ALL_LANES, asked.bits); rest;) {
                const scalar *from[SHARE];
                scalar terms[SHARE];
#pragma unroll
                for (int c = 0; c < SHARE; c++) from[c] = own.in_child(asked.take(rest), lane_index());
                receive(terms, from, 0);
#pragma unroll
                for (int c = 0; c < SHARE; c++) total += wide(terms[c]);
            }
        return total;
    }

    /* Of the warp's quarter of a tile, which has so many runs of some length. */
    __device__ __forceinline__ static void prefetch(const scalar *quarter, int step, int runs, int length) {
        constexpr int LINE = 128 / sizeof(scalar), HALF = ROWS / 2;
        const int run = lane_index() / 2, first = lane_index() % 2 * HALF;
        const scalar *at = quarter + run * step + first;
#pragma unroll
        for (int k = 0; k < HALF; k += LINE)
            if (run < runs && first + k < length) plu_prefetch(at + k);
    }

    /* The rows' runs go through the border, or through the pivots. A sum of its own for each tile keeps the rounding
     * error of a long row small. */
    __device__ __forceinline__ void add_by_rows(bool in_border, int tiles, wide (&sum)[RUNS]) const {
        constexpr int ONWARD = Forward ? ROWS : -ROWS;
        const plu_lu_front &f = own.front.shape;
        const int runs = own.rows - 16 * warp_index(), length = in_border ? f.u : f.s,
                  row = own.top + 16 * warp_index();
        if (runs <= 0 || tiles == 0) return;
        const int step = in_border ? plu_stairs_ld(own.front.border_ld, own.front.step, row) : own.front.pivots_ld(row);
        const scalar *quarter = in_border ? own.front.in_border(0, row) : own.front.in_pivots(0, row);
        int first = Forward ? 0 : (length - 1) / ROWS * ROWS, position[SHARE];
        auto find_positions = [&](int from) {
#pragma unroll
            for (int j = 0, k = from + along; j < SHARE; j++, k += 16)
                position[j] = k >= length ? -1 : in_border ? own.lu.tree.rows[f.rows + k] : f.first + k;
        };
        find_positions(first);
#pragma unroll 1
        for (; tiles > 0; tiles--, first += ONWARD) {
            const scalar *from[SHARE];
            scalar a[RUNS][SHARE], x[SHARE];
#pragma unroll
            for (int r = 0; r < RUNS; r++) {
                const scalar *run = quarter + (min(lane_index() / 16 + 2 * r, runs - 1) * step + first + along);
#pragma unroll
                for (int j = 0; j < SHARE; j++) a[r][j] = first + along + 16 * j < length ? run[16 * j] : scalar(0);
            }
#pragma unroll
            for (int j = 0; j < SHARE; j++)
                from[j] = position[j] < 0 ? nullptr
                                          : (position[j] < own.sweep.first_open ? posted : own.x_at(0)) + position[j];
            if (tiles > 1) {
                prefetch(quarter + first + ONWARD, step, runs, ROWS);
                find_positions(first + ONWARD);
            }
            receive(x, from, pause_for(tiles));
#pragma unroll
            for (int r = 0; r < RUNS; r++) {
                wide product = wide(a[r][0]) * wide(x[0]);
#pragma unroll
                for (int j = 1; j < SHARE; j++) product += wide(a[r][j]) * wide(x[j]);
                sum[r] += product;
            }
        }
    }

    /* The runs are columns of pivots. */
    __device__ __forceinline__ void add_by_columns(int tiles, wide (&sum)[SHARE]) const {
        constexpr int ONWARD = Forward ? ROWS : -ROWS;
        const swept_front<Forward> &front = own.front;
        const int ld = own.of_pivots ? front.shape.ld : front.border_ld, stairs = Forward ? front.step : 0;
        const scalar *rows = (own.of_pivots ? front.pivots : front.border) + own.top;
        int first = (Forward ? 0 : (own.pivot_blocks - 1) * ROWS) + 16 * warp_index();
#pragma unroll 1
        for (; tiles > 0; tiles--, first += ONWARD) {
            const int runs = front.shape.s - first, step = plu_stairs_ld(ld, stairs, first);
            if (runs <= 0) continue;
            const scalar *quarter = rows + plu_stairs_column(ld, stairs, first);
            scalar a[RUNS][SHARE], x[1];
#pragma unroll
            for (int r = 0; r < RUNS; r++) {
                const scalar *run = quarter + (min(lane_index() / 16 + 2 * r, runs - 1) * step + along);
#pragma unroll
                for (int j = 0; j < SHARE; j++) a[r][j] = along + 16 * j < own.rows ? run[16 * j] : scalar(0);
            }
            if (tiles > 1)
                prefetch(rows + plu_stairs_column(ld, stairs, first + ONWARD),
                         plu_stairs_ld(ld, stairs, first + ONWARD), runs - ONWARD, own.rows);
            receive(x, {lane_index() < min(runs, 16) ? posted + front.shape.first + first + along : nullptr},
                    pause_for(tiles));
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
    }

    /* The tiles whose runs are rows come first. `parts` gets their sum, then each warp's of the others. */
    __device__ void add_tiles(wide (*parts)[ROWS]) const {
        const int by_rows = own.of_pivots && own.front.transposed ? own.tile_count : own.border_tiles;
        wide of_rows[RUNS] = {}, of_columns[SHARE] = {};
#pragma unroll 1
        for (int in_border = !Forward; in_border >= 0; in_border--)
            add_by_rows(in_border, in_border ? own.border_tiles : by_rows - own.border_tiles, of_rows);
        if (by_rows > 0) {
            fold<1>(of_rows, 8);
            of_rows[0] += from_lane(of_rows[0], lane_index() ^ 1);
        }
        if (along % 2 == 0) parts[0][first_run + along] = of_rows[0];
        add_by_columns(own.tile_count - by_rows, of_columns);
        fold<2>(of_columns, 16);
        for (int j = 0; j < 2; j++) parts[1 + warp_index()][lane_index() / 16 * 32 + 16 * j + along] = of_columns[j];
    }

    /* Half a warp takes 16 rows of one window of the inverse, and the other half those of the square beside it. */
    __device__ scalar times_inverse(int row) const {
        const int w = row / PLU_WINDOW, square = lane_index() / 16;
        const scalar *a = own.shared.at + (square ? 2 : w) * own.shared.QUARTER + row % PLU_WINDOW;
        const scalar *x = own.shared.x + (w ^ square) * PLU_WINDOW;
        wide parts[4] = {};
        if (!square || w == (int)Forward) {
#pragma unroll
            for (int k = 0; k < PLU_WINDOW; k++) parts[k % 4] += wide(a[k * ODD_LD]) * wide(x[k]);
        }
        const wide half = (parts[0] + parts[1]) + (parts[2] + parts[3]);
        return scalar(half + from_lane(half, lane_index() ^ 16));
    }

    /* What is needed after the tiles waits in shared memory, since they take all the registers. */
    __device__ void run() {
        __shared__ wide b[ROWS], parts[1 + BLOCK_THREADS / 32][ROWS];
        __shared__ uint8_t sources[ROWS];
        const int row = 16 * warp_index() + lane_index() % 16;
        const bool leads = lane_index() < 16 && row < own.rows;
        if (Forward) own.prefetch(0);
        const bool inverted = own.of_pivots && own.fetch_triangle();
        const int source =
            own.of_pivots && !inverted && leads ? pivot_row_of(own.front, own.top, row) : row % PLU_WINDOW;
        const wide given = right_hand_side(row, leads);
        if (lane_index() < 16) {
            b[row] = given;
            sources[row] = (uint8_t)source;
        }
        __syncwarp();
        add_tiles(parts);
        plu_copy_wait<0>();
        __syncthreads();
        scalar x(b[row] - parts[0][row] - ((parts[1][row] + parts[2][row]) + (parts[3][row] + parts[4][row])));
        if (!own.of_pivots) {
            if (leads) post(own.own_rows() + row, x);
            return;
        }
        if (lane_index() < 16) own.shared.x[row * (inverted ? 1 : own.shared.LD)] = leads ? x : scalar(0);
        __syncthreads();
        if (!inverted) {
            own.shared.substitute(own.rows, 1, own.front.unit,
                                  {sources[lane_index()], sources[PLU_WINDOW + lane_index()]});
            __syncthreads();
        }
        x = inverted ? times_inverse(row) : own.shared.x[row * own.shared.LD];
        if (!leads) return;
        post(posted + own.front.shape.first + own.top + row, x);
        own.own_rows()[row] = x;
    }
};

template <bool Forward>
__global__ void __launch_bounds__(BLOCK_THREADS, sizeof(scalar) > 8 ? 2 : 3)
    vector_blocks(plu_device_lu lu, plu_sweep sweep, const plu_solve_task *tasks) {
    vector_sweep<Forward>{{lu, sweep, tasks}}.run();
}

} // namespace
