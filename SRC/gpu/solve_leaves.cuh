/* solve_leaves.cuh: sweeps the leaf subtrees, of small fronts. A warp takes one front and `Width` columns.
 *
 * Let x1 be the rows of a front's pivots and x2 those of its later unknowns, and let (c1, c2) be the extend-add of its
 * children's contributions. The block rows of L y = b and U x = y then give
 *
 *     forward:     y1 = L11^-1 (b1 + c1)          contribution = c2 - L21 y1
 *     backward:    x1 = U11^-1 (y1 - U12 x2)      x2 is known, since its rows are pivots of ancestors
 *
 * A transposed solve has U^T for L and L^T for U. With s <= 32, lane i holds row i of x1 throughout, and the u later
 * rows pass through the lanes 32 at a time. A front waits for all its children forward, and for its parent backward. */
#pragma once
#include "gpu/substitute.cuh"

namespace {

constexpr int LEAF_WARPS = 4;

template <bool Forward, int Width>
struct leaf_sweep {
    const plu_device_lu &lu;
    const plu_sweep &sweep;
    const swept_front<Forward> front;
    const int column, lane = lane_index();

    __device__ scalar *x_at(int64_t position) const { return (scalar *)sweep.x + position * sweep.pitch + column; }
    __device__ scalar *contribution_at(int64_t row) const {
        return (scalar *)sweep.contributions + row * sweep.pitch + column;
    }

    /* The factors do not depend on other tasks, so they can travel during the wait. */
    __device__ void prefetch() const {
        constexpr int LINE = 128 / sizeof(scalar);
        const plu_lu_front &f = front.shape;
        for (int k = lane * LINE; k < f.ld * f.s; k += 32 * LINE)
            if (front.unit || k % f.ld < f.s || k % f.ld + LINE > f.ld) plu_prefetch(front.pivots + k);
        for (int k = lane * LINE; !front.unit && k < front.border_ld * f.s; k += 32 * LINE)
            plu_prefetch(front.border + k);
    }

    __device__ void add_children(lane_row<Width> &sum, int row, bool valid) const {
        const plu_mask *masks = lu.tree.masks + front.masks;
#pragma unroll 2
        for (int c = 0; c < front.shape.children; c++, masks += PLU_MASK_WORDS(&front.shape)) {
            int i = valid ? child_index(masks, row) : -1;
            lane_row<Width> term;
            term.load(contribution_at(lu.tree.links[front.shape.child + c].rows + max(i, 0)), i >= 0);
#pragma unroll
            for (int r = 0; r < Width; r++) sum.at[r] += term.at[r];
        }
    }

    __device__ void run(const int *awaited, int count) const {
        const plu_lu_front &f = front.shape;
        if (column == 0) prefetch();
        lane_row<Width> x, other;
        x.load(x_at(f.first + lane), lane < f.s);
        int pivot_row = front.unit && lane < f.s ? front.pivot_record[lane].row : lane;
        int position = !Forward && lane < f.u ? lu.tree.rows[f.rows + lane] : 0;
        if (count > 0 && lane == 0) plu_await(awaited, count);
        __syncwarp();

        /* The right-hand side: b1 + c1, or y1 - U12 x2. */
        if (Forward) add_children(x, lane, lane < f.s);
        for (int top = 0; !Forward && top < f.u; top += 32) {
            other.load(x_at(position), top + lane < f.u);
            position = top + 32 + lane < f.u ? lu.tree.rows[f.rows + top + 32 + lane] : 0;
            x.subtract(front.border + top + lane * front.border_ld, 1, min(f.u - top, 32), lane < f.s, other);
        }
        /* The triangle. Interchanges may leave a lane with another row than it began with. */
        int row = x.template substitute<Forward>(front.pivots + lane * (front.transposed ? f.ld : 1),
                                                 front.transposed ? 1 : f.ld, f.s, front.unit, pivot_row);
        x.store(x_at(f.first + row), lane < f.s);
        /* The contribution, c2 - L21 y1. */
        for (int i = lane; Forward && i - lane < f.u; i += 32) {
            other = {};
            add_children(other, f.s + i, i < f.u);
            other.subtract(front.border + i, front.border_ld, f.s, i < f.u, x);
            other.store(contribution_at(f.rows + i), i < f.u);
        }
        __syncwarp();
    }
};

/* The backward sweep takes the same tasks from the end. */
template <bool Forward, int Width>
__global__ void __launch_bounds__(32 * LEAF_WARPS, sizeof(scalar) * Width > 32 ? 4
                                                   : Width > 1 || PLU_COMPLEX  ? 6
                                                                               : 8)
    leaves(plu_device_lu lu, plu_sweep sweep, const plu_task *tasks, int32_t count) {
    int groups = sweep.pitch / Width;
    int64_t job = (int64_t)draw_ticket(&sweep.counters[Forward ? 0 : 1]) * LEAF_WARPS + warp_index();
    if (job >= (int64_t)count * groups) return;
    int turn = (int)(job / groups);
    const plu_task task = tasks[Forward ? turn : count - 1 - turn];
    leaf_sweep<Forward, Width> work{lu, sweep, {lu, sweep.transposed, task.front}, (int)(job % groups) * Width};
    const plu_lu_front &f = work.front.shape;
    bool parent_in_subtree = task.index != 0;
    work.run(Forward ? arrivals(sweep, task.front) : progress<false>(sweep, f.parent),
             groups * (Forward ? f.children : (int)parent_in_subtree));
    if (lane_index() == 0 && (Forward ? parent_in_subtree : f.children > 0))
        plu_signal(Forward ? arrivals(sweep, f.parent) : progress<false>(sweep, task.front));
}

} // namespace
