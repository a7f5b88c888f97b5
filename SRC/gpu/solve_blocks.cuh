/* solve_blocks.cuh: sweeps the fronts above the leaf subtrees. A block takes PLU_SOLVE_ROWS rows and up to `Width`
 * columns. It streams its rows of the factors through registers into the tensor cores, each tile asked for before the
 * unknowns that it multiplies are awaited; a block of pivots then solves with its triangle. */
#pragma once
#include "gpu/triangle.cuh"

namespace {

/* Equation i and unknown k of a tile are at[i * equation_step + k * unknown_step]. */
struct factor_tile {
    const scalar *at;
    int equation_step, unknown_step, unknowns;
};

template <bool Forward, int Width>
struct block_sweep {
    using storage = triangle<Forward, Width>;
    using sums = warp_tile<wide, 16, Width>;
    const plu_device_lu &lu;
    const plu_sweep &sweep;
    const plu_solve_task task;
    const swept_front<Forward> front;
    storage &shared;
    int pivot_blocks, border_tiles, tile_count, top, rows;
    bool of_pivots;
    plu_gate passed = {-1, 0}; /* the latest progress that the first thread has seen */
    sums sum = {};

    __device__ block_sweep(const plu_device_lu &whole, const plu_sweep &vectors, plu_solve_task one)
        : lu(whole), sweep(vectors), task(one), front(whole, vectors.transposed, one.front),
          shared(*plu_dynamic_shared<storage>()) {
        pivot_blocks = plu_pieces(front.shape.s, ROWS);
        border_tiles = Forward ? 0 : plu_pieces(front.shape.u, ROWS);
        of_pivots = !Forward || task.index < pivot_blocks;
        top = (of_pivots ? task.index : task.index - pivot_blocks) * ROWS;
        rows = min((of_pivots ? front.shape.s : front.shape.u) - top, ROWS);
        tile_count = Forward ? min(task.index, pivot_blocks) : border_tiles + pivot_blocks - 1 - task.index;
    }

    __device__ scalar *x_at(int64_t position) const { return (scalar *)sweep.x + position * sweep.pitch; }
    __device__ scalar *contribution_at(int64_t row) const { return (scalar *)sweep.contributions + row * sweep.pitch; }

    /* Tiles are taken in the order that their unknowns become known: backward, the border's and then the pivots'. */
    __device__ bool in_border(int turn) const { return !Forward && turn < border_tiles; }
    __device__ int tile_index(int turn) const {
        return Forward ? turn : border_tiles - 1 - turn + (in_border(turn) ? 0 : pivot_blocks);
    }

    __device__ factor_tile tile_at(int turn) const {
        const int k = tile_index(turn) * ROWS, i = top;
        const int unknowns = min((in_border(turn) ? front.shape.u : front.shape.s) - k, ROWS);
        if (in_border(turn)) return {front.in_border(k, i), plu_stairs_ld(front.border_ld, front.step, i), 1, unknowns};
        if (!of_pivots) return {front.in_border(i, k), 1, plu_stairs_ld(front.border_ld, front.step, k), unknowns};
        if (front.transposed) return {front.in_pivots(k, i), front.pivots_ld(i), 1, unknowns};
        return {front.in_pivots(i, k), 1, front.pivots_ld(k), unknowns};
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

    /* Returns whether it is the triangle's inverse that is coming. */
    __device__ bool fetch_triangle() const {
        const int64_t which = inverse_index(lu, task.inverse, front.unit);
        const bool inverted = task.inverse >= 0 && lu.sound[which];
        shared.fetch(inverted ? (const scalar *)lu.inverses + which * ROWS * ROWS : front.in_pivots(top, top),
                     inverted ? ROWS : front.pivots_ld(top), sweep.transposed, rows);
        return inverted;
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
        if (task.awaited > 0 && thread_index() == 0) plu_await(arrivals(sweep, task.front), task.awaited);
        __syncthreads();
        const plu_mask *masks = lu.tree.masks + front.masks;
#pragma unroll 2
        for (int c = 0; c < front.shape.children; c++, masks += PLU_MASK_WORDS(&front.shape)) {
            int64_t first = lu.tree.links[front.shape.child + c].rows;
            add_rows([&](int row) {
                int i = child_index(masks, of_pivots ? row : front.shape.s + row);
                return i < 0 ? nullptr : contribution_at(first + i);
            });
        }
    }

    __device__ void await_unknowns(int turn) {
        if (thread_index() != 0) return;
        plu_gate gate = in_border(turn) ? sweep.gates[task.awaited + tile_index(turn)]
                                        : plu_gate{task.front, turn + 1 - border_tiles};
        if (gate.blocks > 0 && (gate.front != passed.front || gate.blocks > passed.blocks))
            passed = {gate.front, plu_await(progress<Forward>(sweep, gate.front), gate.blocks)};
    }

    /* Two threads copy each row of x, four columns at a time. */
    __device__ __forceinline__ void share_unknowns(int position, bool valid) const {
        scalar *to = shared.x + thread_index() / 2 * storage::LD;
        lane_row<4> part[Width / 8];
#pragma unroll
        for (int k = 0, c = thread_index() % 2 * 4; k < Width / 8; k++, c += 8) {
            part[k].load(x_at(position) + c, valid && c + 4 <= sweep.pitch);
            if (Width == 8 && sweep.pitch == 1 && c == 0 && valid) part[k].at[0] = *x_at(position);
        }
#pragma unroll
        for (int k = 0, c = thread_index() % 2 * 4; k < Width / 8; k++, c += 8) part[k].store(to + c, true);
    }

    __device__ void subtract_tile(int turn) {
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

        int k = thread_index() / 2, first = tile_index(turn) * ROWS;
        int position = k >= t.unknowns   ? 0
                       : in_border(turn) ? lu.tree.rows[front.shape.rows + first + k]
                                         : front.shape.first + first + k;
        await_unknowns(turn);
        __syncthreads();
        share_unknowns(position, k < t.unknowns);
        __syncthreads();
        if (16 * warp_index() >= rows) return;
        /* Sums of its own for each tile keep the rounding error of a long row small, and two shorten the wait. */
        constexpr int CHAINS = Width == 8 ? 2 : 1;
        sums product[CHAINS] = {};
#pragma unroll
        for (int step = 0; step < ROWS / 4; step++)
            product[step % CHAINS].add_product(wide(a[step][0]), wide(a[step][1]),
                                               shared.x + (4 * step + own_k) * storage::LD + g);
#pragma unroll
        for (int chain = 0; chain < CHAINS; chain++) sum.subtract(product[chain]);
    }

    __device__ void store_sums(scalar *to) {
        const int first = 16 * warp_index();
        sum.each([&](wide &entry, int i, int j) {
            if (first + i < rows && j < sweep.pitch) to[(first + i) * sweep.pitch + j] = scalar(entry);
        });
    }

    __device__ void solve_triangle(bool inverted, const int (&pivot_row)[2]) {
        scalar *own = shared.x + 16 * warp_index() * storage::LD;
        plu_copy_wait<0>();
        __syncthreads();
        sum.each([&](wide &entry, int i, int j) { own[i * storage::LD + j] = scalar(entry); });
        __syncthreads();
        if (inverted) {
            sum = shared.times_x();
            return;
        }
        shared.substitute(rows, sweep.pitch, front.unit, pivot_row);
        __syncthreads();
        sum.each([&](wide &entry, int i, int j) { entry = wide(own[i * storage::LD + j]); });
    }

    __device__ void run() {
        int pivot_row[2];
        prefetch(0);
        const bool inverted = of_pivots && fetch_triangle();
        find_pivot_rows(front, top, of_pivots ? rows : 0, pivot_row);
        if (of_pivots) add_rows([&](int row) { return x_at(front.shape.first + row); });
        if (Forward) add_children();
        for (int turn = 0; turn < tile_count; turn++) subtract_tile(turn);
        if (of_pivots) solve_triangle(inverted, pivot_row);
        store_sums(of_pivots ? x_at(front.shape.first + top) : contribution_at(front.shape.rows + top));
        __syncthreads();
        if (thread_index() == 0 && (of_pivots || front.shape.parent >= 0))
            plu_signal(of_pivots ? progress<Forward>(sweep, task.front) : arrivals(sweep, front.shape.parent));
    }
};

template <bool Forward, int Width>
__global__ void __launch_bounds__(BLOCK_THREADS, PLU_COMPLEX ? 2
                                                 : Width > 8 ? 3
                                                             : 4)
    blocks(plu_device_lu lu, plu_sweep sweep, const plu_solve_task *tasks) {
    block_sweep<Forward, Width>(lu, sweep, tasks[draw_ticket(&sweep.counters[Forward ? 2 : 3])]).run();
}

} // namespace
