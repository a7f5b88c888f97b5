/* solve_blocks.cuh: sweeps the fronts above the leaf subtrees with up to `Width` columns. A block streams its rows of
 * the factors through registers into the tensor cores, each tile asked for before the unknowns that it multiplies are
 * awaited; a block of pivots then solves with its triangle. Counters tell how far each front has come. */
#pragma once
#include "gpu/solve_task.cuh"

namespace {

__device__ inline int *arrivals(const plu_sweep &sweep, int front) { return sweep.counters + front; }

template <bool Forward>
__device__ inline int *progress(const plu_sweep &sweep, int front) {
    return arrivals(sweep, front) + (Forward ? 1 : 2) * (int64_t)sweep.front_count;
}

template <bool Forward, int Width>
struct block_sweep {
    using storage = triangle<Forward, Width>;
    using sums = warp_tile<wide, 16, Width>;
    const block_task<Forward, Width> own;
    const plu_sweep &sweep = own.sweep;
    plu_gate passed = {-1, 0}; /* the latest progress that the first thread has seen */
    sums sum = {};

    /* Adds `from(row)`, or nothing where that is NULL, to each of the warp's rows. */
    template <class From>
    __device__ __forceinline__ void add_rows(From from) {
#pragma unroll
        for (int i = 0; i < sum.M; i++) {
            int row = 16 * warp_index() + sum.row(i);
            const scalar *values = row < own.rows ? from(row) : nullptr;
#pragma unroll
            for (int j = 0; j < sum.N; j++)
                if (values && sum.col(j) < sweep.pitch) sum.at[i][j] += wide(values[sum.col(j)]);
        }
    }

    __device__ void add_children() {
        if (own.task.awaited > 0 && thread_index() == 0) plu_await(arrivals(sweep, own.task.front), own.task.awaited);
        __syncthreads();
        for (int first = 0; first < own.front.shape.children; first += 32) {
            const child_rows asked = own.ask_children(first);
            for (unsigned rest = __ballot_sync(ALL_LANES, asked.bits); rest;) {
                const child_rows child = asked.take(rest);
                add_rows([&](int row) { return own.in_child(child, row % 16); });
            }
        }
    }

    __device__ void await_unknowns(int turn) {
        if (thread_index() != 0) return;
        plu_gate gate = own.in_border(turn) ? sweep.gates[own.task.awaited + own.tile_index(turn)]
                                            : plu_gate{own.task.front, turn + 1 - own.border_tiles};
        if (gate.blocks > 0 && (gate.front != passed.front || gate.blocks > passed.blocks))
            passed = {gate.front, plu_await(progress<Forward>(sweep, gate.front), gate.blocks)};
    }

    /* Two threads copy each row of x, four columns at a time. */
    __device__ __forceinline__ void share_unknowns(int position, bool valid) const {
        scalar *to = own.shared.x + thread_index() / 2 * storage::LD;
        lane_row<4> part[Width / 8];
#pragma unroll
        for (int k = 0, c = thread_index() % 2 * 4; k < Width / 8; k++, c += 8) {
            part[k].load(own.x_at(position) + c, valid && c + 4 <= sweep.pitch);
            if (Width == 8 && sweep.pitch == 1 && c == 0 && valid) part[k].at[0] = *own.x_at(position);
        }
#pragma unroll
        for (int k = 0, c = thread_index() % 2 * 4; k < Width / 8; k++, c += 8) part[k].store(to + c, true);
    }

    __device__ void subtract_tile(int turn) {
        factor_tile t = own.tile_at(turn);
        const int g = lane_index() / 4, own_k = lane_index() % 4, row = 16 * warp_index() + g;
        scalar a[ROWS / 4][2];
#pragma unroll
        for (int step = 0; step < ROWS / 4; step++)
#pragma unroll
            for (int half = 0; half < 2; half++)
                a[step][half] = row + 8 * half < own.rows && 4 * step + own_k < t.unknowns
                                    ? t.at[(row + 8 * half) * t.equation_step + (4 * step + own_k) * t.unknown_step]
                                    : scalar(0);
        own.prefetch(turn + 1);

        const int k = thread_index() / 2, position = k < t.unknowns ? own.position_of(turn, k) : 0;
        await_unknowns(turn);
        __syncthreads();
        share_unknowns(position, k < t.unknowns);
        __syncthreads();
        if (16 * warp_index() >= own.rows) return;
        /* Sums of its own for each tile keep the rounding error of a long row small, and two shorten the wait. */
        constexpr int CHAINS = Width == 8 ? 2 : 1;
        sums product[CHAINS] = {};
#pragma unroll
        for (int step = 0; step < ROWS / 4; step++)
            product[step % CHAINS].add_product(wide(a[step][0]), wide(a[step][1]),
                                               own.shared.x + (4 * step + own_k) * storage::LD + g);
#pragma unroll
        for (int chain = 0; chain < CHAINS; chain++) sum.subtract(product[chain]);
    }

    __device__ void store_sums(scalar *to) {
        const int first = 16 * warp_index();
        sum.each([&](wide &entry, int i, int j) {
            if (first + i < own.rows && j < sweep.pitch) to[(first + i) * sweep.pitch + j] = scalar(entry);
        });
    }

    __device__ void solve_triangle(bool inverted, const int (&pivot_row)[2]) {
        scalar *mine = own.shared.x + 16 * warp_index() * storage::LD;
        plu_copy_wait<0>();
        __syncthreads();
        sum.each([&](wide &entry, int i, int j) { mine[i * storage::LD + j] = scalar(entry); });
        __syncthreads();
        if (inverted) {
            sum = own.shared.times_x();
            return;
        }
        own.shared.substitute(own.rows, sweep.pitch, own.front.unit, pivot_row);
        __syncthreads();
        sum.each([&](wide &entry, int i, int j) { entry = wide(mine[i * storage::LD + j]); });
    }

    __device__ void run() {
        int pivot_row[2];
        own.prefetch(0);
        const bool inverted = own.of_pivots && own.fetch_triangle();
        find_pivot_rows(own.front, own.top, own.of_pivots ? own.rows : 0, pivot_row);
        plu_follow();
        if (own.of_pivots) add_rows([&](int row) { return own.x_at(own.front.shape.first + own.top + row); });
        if (Forward) add_children();
        for (int turn = 0; turn < own.tile_count; turn++) subtract_tile(turn);
        if (own.of_pivots) solve_triangle(inverted, pivot_row);
        store_sums(own.own_rows());
        __syncthreads();
        if (thread_index() == 0 && (own.of_pivots || own.front.shape.parent >= 0))
            plu_signal(own.of_pivots ? progress<Forward>(sweep, own.task.front)
                                     : arrivals(sweep, own.front.shape.parent));
    }
};

template <bool Forward, int Width>
__global__ void __launch_bounds__(BLOCK_THREADS, PLU_COMPLEX ? 2
                                                 : Width > 8 ? 3
                                                             : 4)
    blocks(plu_device_lu lu, plu_sweep sweep, const plu_solve_task *tasks) {
    block_sweep<Forward, Width>{{lu, sweep, tasks}}.run();
}

} // namespace
