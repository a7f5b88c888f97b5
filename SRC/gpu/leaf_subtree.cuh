/* leaf_subtree.cuh: a warp's way through a leaf subtree in a solve: front after front, with no wait for any other warp.
 * With x1 the rows of a front's pivots and x2 those of its later unknowns, L y = b and U x = y give
 *
 *     forward:     x1 = L11^-1 x1,  then  x2 -= L21 x1
 *     backward:    x1 = U11^-1 (x1 - U12 x2)
 *
 * A transposed solve has U^T for L and L^T for U. The rows of x2 that lie beyond the subtree are shared with other
 * subtrees, so going forward the root's contribution stands in for them. */
#pragma once
#include "gpu/substitute.cuh"

extern "C" {
#include "analyze/sorted.h"
}

namespace {

constexpr int LEAF_WARPS = 4, FRONTS_AT_ONCE = 16;

/* A warp's share of shared memory. */
struct leaf_workspace {
    plu_lu_front fronts[FRONTS_AT_ONCE];
    int32_t root_rows[PLU_LEAF_ROWS];
    int32_t places[PLU_LEAF_ROWS]; /* of a front's later rows */
};

template <bool Forward>
struct leaf_subtree {
    const plu_device_lu &lu;
    const plu_sweep &sweep;
    leaf_workspace &shared;
    scalar *const contribution;
    const int root_rows;
    const bool unit = Forward != sweep.transposed;

    __device__ const scalar *panel_of(const plu_lu_front &f) const { return (const scalar *)lu.panels + f.panel; }

    __device__ coefficients pivots_of(const plu_lu_front &f) const {
        return {panel_of(f), sweep.transposed ? f.ld : 1, sweep.transposed ? 1 : f.ld};
    }

    /* L21 going forward, and U12 going back. */
    __device__ coefficients border_of(const plu_lu_front &f) const {
        const int ld = unit ? f.ld : plu_upper_ld(&f);
        return {panel_of(f) + (unit ? f.below : f.ld * f.s), Forward ? 1 : ld, Forward ? ld : 1};
    }

    __device__ int pivot_row_of(const plu_lu_front &f) const {
        return unit && lane_index() < f.s ? lu.pivot_record[f.first + lane_index()].row : lane_index();
    }

    /* Of a later row: its position, or -1 less its index among the root's. */
    __device__ int place_of(const plu_lu_front &f, int i) const {
        const int32_t position = lu.tree.rows[f.rows + i];
        const bool beyond = Forward && root_rows > 0 && position >= shared.root_rows[0];
        return beyond ? -1 - plu_count_below(shared.root_rows, root_rows, position) : position;
    }

    __device__ scalar *row_at(int place, int pitch) const {
        return place < 0 ? contribution + (-1 - place) * pitch : (scalar *)sweep.x + (int64_t)place * pitch;
    }

    __device__ void prefetch_panels(const plu_lu_front &f) const {
        constexpr int LINE = 128 / sizeof(scalar);
        const int length = (f.ld + (unit ? 0 : plu_upper_ld(&f))) * f.s;
#pragma unroll 1
        for (int k = lane_index() * LINE; k < length; k += 32 * LINE) plu_prefetch(panel_of(f) + k);
    }

    template <class Sweep>
    __device__ void run(const int32_t *fronts, int count, const Sweep &sweeper) const {
        for (int done = 0; done < count; done += FRONTS_AT_ONCE) {
            const int some = min(count - done, FRONTS_AT_ONCE), turn = done + lane_index();
            if (lane_index() < some) {
                const plu_lu_front f = lu.tree.fronts[fronts[Forward ? turn : count - 1 - turn]].shape;
                shared.fronts[lane_index()] = f;
                plu_prefetch(lu.tree.rows + f.rows);
                plu_prefetch(lu.pivot_record + f.first);
                plu_prefetch(row_at(f.first, sweep.pitch));
            }
            __syncwarp();
            prefetch_panels(shared.fronts[0]);
#pragma unroll 1
            for (int k = 0; k < some; k++) {
                if (k + 1 < some) prefetch_panels(shared.fronts[k + 1]);
                sweeper.sweep_front(shared.fronts[k]);
                __syncwarp();
            }
        }
    }
};

template <template <bool> class Sweep, bool Forward>
__global__ void __launch_bounds__(32 * LEAF_WARPS, Sweep<Forward>::BLOCKS)
    leaves(plu_device_lu lu, plu_sweep sweep, const plu_leaf_subtree *subtrees, const int32_t *fronts, int32_t count) {
    __shared__ leaf_workspace workspaces[LEAF_WARPS];
    const int64_t own = (int64_t)blockIdx.x * LEAF_WARPS + warp_index();
    if (own >= count) return;
    const plu_leaf_subtree subtree = subtrees[own];
    const plu_lu_front &root = lu.tree.fronts[subtree.root].shape;
    leaf_workspace &shared = workspaces[warp_index()];
    scalar *contribution = (scalar *)sweep.contributions + sweep.first_row[subtree.root] * sweep.pitch;
    for (int i = lane_index(); Forward && i < root.u; i += 32) shared.root_rows[i] = lu.tree.rows[root.rows + i];
    plu_follow();
    for (int k = lane_index(); Forward && k < root.u * sweep.pitch; k += 32) contribution[k] = scalar(0);
    __syncwarp();
    const leaf_subtree<Forward> walk{lu, sweep, shared, contribution, root.u};
    walk.run(fronts + subtree.first, subtree.count, Sweep<Forward>{walk});
}

} // namespace
