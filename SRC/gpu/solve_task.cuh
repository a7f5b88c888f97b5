/* solve_task.cuh: a block's share of a front above the leaf subtrees: PLU_SOLVE_ROWS of its rows, the tiles of the
 * factors that they subtract, and for pivots their triangle.
 *
 * A sweep is one launch, in which tasks wait for earlier ones (see plu_await). */
#pragma once
#include "gpu/triangle.cuh"

namespace {

struct factor_tile : coefficients {
    int unknowns;
};

/* Which of a warp's 16 rows a child has, and the first of those among the contributions. */
struct child_rows {
    int64_t first;
    unsigned bits;

    /* Takes the first of some lanes out of their set, and returns its child; or one without rows if there is none. */
    __device__ child_rows take(unsigned &lanes) const {
        const int lane = __ffs((int)lanes) - 1;
        const child_rows taken = {__shfl_sync(ALL_LANES, first, lane), __shfl_sync(ALL_LANES, bits, lane)};
        lanes &= lanes - 1;
        return lane < 0 ? child_rows{} : taken;
    }
};

template <bool Forward, int Width>
struct block_task {
    using storage = triangle<Forward, Width>;
    const plu_device_lu &lu;
    const plu_sweep &sweep;
    const plu_solve_task task;
    const swept_front<Forward> front;
    storage &shared;
    int pivot_blocks, border_tiles, tile_count, top, rows;
    bool of_pivots;

    __device__ block_task(const plu_device_lu &whole, const plu_sweep &vectors, const plu_solve_task *tasks)
        : lu(whole), sweep(vectors), task(tasks[blockIdx.x]), front(whole, vectors.transposed, task.front),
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
        if (in_border(turn))
            return {{front.in_border(k, i), plu_stairs_ld(front.border_ld, front.step, i), 1}, unknowns};
        if (!of_pivots) return {{front.in_border(i, k), 1, plu_stairs_ld(front.border_ld, front.step, k)}, unknowns};
        if (front.transposed) return {{front.in_pivots(k, i), front.pivots_ld(i), 1}, unknowns};
        return {{front.in_pivots(i, k), 1, front.pivots_ld(k)}, unknowns};
    }

    __device__ void prefetch(int turn) const {
        constexpr int LINE = 128 / sizeof(scalar);
        if (turn >= tile_count) return;
        factor_tile t = tile_at(turn);
        bool by_columns = t.equation_step == 1;
        int run = thread_index() / 2, length = by_columns ? rows : t.unknowns;
        if (run >= (by_columns ? t.unknowns : rows)) return;
        const scalar *at = t.at + run * (by_columns ? t.unknown_step : t.equation_step);
#pragma unroll
        for (int first = 0; first < ROWS; first += 2 * LINE)
            if (const int k = first + thread_index() % 2 * LINE; k < length) plu_prefetch(at + k);
    }

    /* Returns whether it is the triangle's inverse that is coming. */
    __device__ bool fetch_triangle() const {
        const int64_t which = inverse_index(lu, task.inverse, front.unit);
        const bool inverted = task.inverse >= 0 && lu.sound[which];
        shared.fetch(inverted ? (const scalar *)lu.inverses + which * ROWS * ROWS : front.in_pivots(top, top),
                     inverted ? ROWS : front.pivots_ld(top), sweep.transposed, rows, inverted);
        return inverted;
    }

    /* Of a tile's unknown k. */
    __device__ int position_of(int turn, int k) const {
        k += tile_index(turn) * ROWS;
        return in_border(turn) ? lu.tree.rows[front.shape.rows + k] : front.shape.first + k;
    }

    /* Each lane asks one child about the warp's rows, since most of a large front's have none of them. */
    __device__ child_rows ask_children(int first) const {
        const int c = first + lane_index(), row = 16 * warp_index();
        if (!Forward || c >= front.shape.children || row >= rows) return {};
        const plu_mask *masks = lu.tree.masks + front.masks + (int64_t)c * PLU_MASK_WORDS(&front.shape);
        const plu_mask mask = mask_from(masks, top + row + (of_pivots ? 0 : front.shape.s), min(rows - row, 16));
        return {lu.tree.links[front.shape.child + c].rows + mask.before, mask.bits};
    }

    /* Where the child has the warp's row among the contributions, or NULL. */
    __device__ const scalar *in_child(child_rows child, int row) const {
        const int i = child_index(plu_mask{child.bits, 0}, row);
        return i < 0 ? nullptr : contribution_at(child.first + i);
    }

    __device__ scalar *own_rows() const {
        return of_pivots ? x_at(front.shape.first + top) : contribution_at(sweep.first_row[task.front] + top);
    }
};

} // namespace
