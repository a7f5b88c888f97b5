/* lanes.cuh: the threads that hold one matrix of order up to N, a row to each: part of a warp, a warp, or a whole
 * block. All threads of that warp or block make the same calls, so teams that share a warp stay in step. */
#pragma once
#include "gpu/scalar.cuh"

namespace {

template <int N>
struct lane_team {
    static constexpr int LANES = N <= 8 ? N : N <= 16 ? 16 : (N + 31) / 32 * 32, WARPS = (LANES + 31) / 32;
    static constexpr int PER_WARP = WARPS > 1 ? 1 : 32 / LANES;
    static constexpr bool UNEVEN = 32 * WARPS % LANES != 0; /* then a warp's last team has some idle lanes more */

    double *votes = nullptr; /* in shared memory, one for each warp; a team of one warp needs none */
    int in_warp = PER_WARP > 1 ? min(lane_index() / LANES, PER_WARP - 1) : 0, leader = in_warp * LANES;
    int lane = thread_index() % (32 * WARPS) - leader;

    __device__ int number_in_block() const { return thread_index() / (32 * WARPS) * PER_WARP + in_warp; }
    __device__ void sync() const { WARPS > 1 ? __syncthreads() : __syncwarp(); }

    /* Counts the teams that share the warp too. */
    __device__ bool any(bool vote) const { return WARPS > 1 ? __syncthreads_or(vote) : __any_sync(ALL_LANES, vote); }

    /* The place in the warp of the team's one lane that says yes. */
    __device__ int find(bool vote) const { return leader + __ffs((int)(__ballot_sync(ALL_LANES, vote) >> leader)) - 1; }

    template <class T, class Combine>
    __device__ T reduce(T x, Combine combine) const {
        T all = UNEVEN ? __shfl_sync(ALL_LANES, x, leader) : x;
        for (int k = 1; k < LANES && UNEVEN; k++) all = combine(all, __shfl_sync(ALL_LANES, x, leader + k));
        for (int step = LANES < 32 ? LANES / 2 : 16; step > 0 && !UNEVEN; step /= 2)
            all = combine(all, __shfl_xor_sync(ALL_LANES, all, step));
        if (WARPS == 1) return all;
        sync();
        if (lane % 32 == 0) votes[lane / 32] = (double)all;
        sync();
        all = (T)votes[0];
        for (int w = 1; w < WARPS; w++) all = combine(all, (T)votes[w]);
        return all;
    }

    __device__ unsigned least(unsigned x) const {
        return LANES == 32 ? __reduce_min_sync(ALL_LANES, x)
                           : reduce(x, [](unsigned a, unsigned b) { return min(a, b); });
    }
};

} // namespace
