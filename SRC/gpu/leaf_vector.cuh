/* leaf_vector.cuh: sweeps a front of a leaf subtree with one column. Most of these fronts are tiny, and their time goes
 * into instructions rather than entries. */
#pragma once
#include "gpu/leaf_subtree.cuh"

namespace {

template <bool Forward>
struct leaf_vector {
    static constexpr int BLOCKS = sizeof(scalar) > 8 ? 7 : 8, BUNCH = 4;
    const leaf_subtree<Forward> &walk;
    const int lane = lane_index();

    /* Subtracts a[k * step] * scale times lane k's x, for k below `count`. `x` may be `sum` itself. */
    __device__ __forceinline__ static void subtract(scalar &sum, const scalar *a, int step, scalar scale, int count,
                                                    int pivots, const scalar &x) {
#pragma unroll 1
        for (int first = 0; first < pivots; first += BUNCH, a += BUNCH * step) {
            scalar m[BUNCH];
#pragma unroll
            for (int k = 0; k < BUNCH; k++) m[k] = first + k < count ? a[k * step] : scalar(0);
#pragma unroll
            for (int k = 0; k < BUNCH; k++) sum = minus_product(sum, m[k] * scale, from_lane(x, first + k));
        }
    }

    /* The lanes that the pivots leave take the first later rows. */
    __device__ void go_forward(const plu_lu_front &f) const {
        const int s = f.s, u = f.u;
        const bool of_pivot = lane < s, valid = lane < s + u;
        const coefficients border = walk.border_of(f);
        const coefficients own = of_pivot ? walk.pivots_of(f).from(lane, 0) : border.from(lane - s, 0);
        const int pivot_row = walk.pivot_row_of(f);
        scalar *at = walk.row_at(of_pivot || !valid ? f.first + lane : walk.place_of(f, lane - s), 1);
        const scalar scale = of_pivot && !walk.unit ? reciprocal(own(0, lane)) : scalar(1);
        scalar x = from_lane(valid ? *at : scalar(0), pivot_row) * scale;
        subtract(x, own.at, own.unknown_step, scale, valid ? min(lane, s) : 0, s, x);
        if (valid) *at = as_present(x);
#pragma unroll 1
        for (int i = 32 - s + lane; i - lane < u; i += 32) {
            at = i < u ? walk.row_at(walk.place_of(f, i), 1) : nullptr;
            scalar sum = at ? *at : scalar(0);
            subtract(sum, border.at + i, border.unknown_step, scalar(1), at ? s : 0, s, x);
            if (at) *at = as_present(sum);
        }
    }

    /* Adds up eight rows of U12 x2 from `top` on, with the lanes along the rows. Lane 4 k gets row k's. */
    __device__ __forceinline__ wide border_product(const plu_lu_front &f, int top, scalar first_x) const {
        const coefficients border = walk.border_of(f);
        wide sums[8] = {};
#pragma unroll 1
        for (int i = lane; i < f.u; i += 32) {
            const scalar *a = border.at + top * border.equation_step + i;
            const scalar x = i == lane ? first_x : *walk.row_at(walk.place_of(f, i), 1);
#pragma unroll
            for (int k = 0; k < 8; k++) sums[k] += wide(a[min(k, f.s - top - 1) * border.equation_step] * x);
        }
        fold<1>(sums, 16);
        sums[0] += from_lane(sums[0], lane ^ 2);
        return sums[0] + from_lane(sums[0], lane ^ 1);
    }

    __device__ void go_back(const plu_lu_front &f) const {
        const int s = f.s, pivot_row = walk.pivot_row_of(f);
        const coefficients pivots = walk.pivots_of(f);
        scalar *const x1 = walk.row_at(f.first, 1);
        lane_row<1> x;
        x.load(x1 + lane, lane < s);
        const scalar x2 = lane < f.u ? *walk.row_at(walk.place_of(f, lane), 1) : scalar(0);
#pragma unroll 1
        for (int top = 0; top < s; top += 8) {
            const wide product = from_lane(border_product(f, top, x2), lane % 8 * 4);
            if (lane / 8 == top / 8 && lane < s) x.at[0] = x.at[0] - scalar(product);
        }
        const int row =
            x.template substitute<false>(pivots.from(lane, 0).at, pivots.unknown_step, s, walk.unit, pivot_row);
        x.store(x1 + row, lane < s);
    }

    __device__ void sweep_front(const plu_lu_front &f) const { Forward ? go_forward(f) : go_back(f); }
};

} // namespace
