/* elimination.cuh: Gauss-Jordan elimination with row interchanges on a matrix of order up to N, in a team's registers.
 *
 * A lane keeps one row, shifted left after each pivot so that no register is indexed at run time. Rows stay in their
 * lanes, and only their places are exchanged. Teams that share a warp must have the same size. */
#pragma once
#include "gpu/vanka/lanes.cuh"

namespace {

template <int N>
struct elimination {
    static constexpr bool ONE_WARP = lane_team<N>::WARPS == 1;
    const lane_team<N> team;
    const int size;
    double
        *const line; /* N entries of shared memory for the pivot row; within one warp it passes by shuffles instead */
    double row[N];
    int place = team.lane;

    __device__ elimination(lane_team<N> lanes, int order, double *shared_line)
        : team(lanes), size(order), line(shared_line) {}

    /* The inverse enters the registers from the right. A lane ends with row `place` of the inverse, and column j is in
     * register N - size + lane j's place. A zero pivot leaves NaN. */
    __device__ __forceinline__ void invert() {
        double own_inverse = 0;
#pragma unroll 1
        for (int k = 0; k < size; k++) {
            const double inverse = choose(k).inverse, multiplier = place == k ? 0 : row[0] * inverse;
#pragma unroll
            for (int j = 0; j + 1 < N; j++) row[j] = row[j + 1] - multiplier * of_pivot_row(j + 1);
            row[N - 1] = place == k ? 1 : -multiplier;
            if (place == k) own_inverse = inverse;
        }
#pragma unroll
        for (int j = 0; j < N; j++) row[j] *= own_inverse;
    }

  private:
    struct pivot {
        double value, inverse;
    };
    int owner = 0;      /* of the pivot row, in the warp */
    bool moved = false; /* whether any row of the warp may have left its first place */

    __device__ __forceinline__ double of_pivot_row(int j) const {
        return ONE_WARP ? from_lane(row[j], owner) : line[j];
    }

    /* The division starts before the pivot is accepted, as it mostly is. */
    __device__ __forceinline__ pivot offer(int k) {
        if (ONE_WARP) {
            owner = moved ? team.find(place == k) : team.leader + k;
        } else {
            team.sync();
            if (place == k) {
#pragma unroll
                for (int j = 0; j < N; j++) line[j] = row[j];
            }
            team.sync();
        }
        const double value = of_pivot_row(0);
        return {value, 1 / value};
    }

    /* Takes the row with the largest entry, from place k on; of equals, the earliest. */
    __device__ __forceinline__ pivot choose(int k) {
        const pivot chosen = offer(k);
        const double own = place >= k && team.lane < size ? fabs(row[0]) : -1;
        if (!team.any(own > fabs(chosen.value))) return chosen;
        const double largest = team.reduce(own, [](double a, double b) { return fmax(a, b); });
        const int better = (int)team.least(own == largest ? (unsigned)place : ~0U);
        if (largest > fabs(chosen.value)) place = place == better ? k : place == k ? better : place;
        moved = true;
        return offer(k);
    }
};

} // namespace
