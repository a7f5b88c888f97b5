/* elimination.cuh: Gaussian elimination with row interchanges on a matrix of order up to N, in a team's registers. It
 * factors the pivot windows of fronts and inverts Vanka's macros.
 *
 * A lane keeps one row, shifted left after each pivot so that no register is indexed at run time. Rows stay in their
 * lanes, and only their places are exchanged. Teams that share a warp must have the same size. */
#pragma once
#include "gpu/lanes.cuh"

namespace {

template <class T, int N>
struct elimination {
    static constexpr bool ONE_WARP = lane_team<N>::WARPS == 1;
    using modulus_type = decltype(abs1(T()));
    struct pivot {
        T value, inverse;
    };

    const lane_team<N> team;
    const int size;
    T *const line; /* N entries of shared memory for the pivot row; within one warp it passes by shuffles instead */
    T row[N];
    int place = team.lane, interchanges = 0;

    __device__ elimination(lane_team<N> lanes, int order, T *shared_line = nullptr)
        : team(lanes), size(order), line(shared_line) {}

    /* Keeps the row at place k, unless `threshold` times a later row's entry is larger than its own and that entry
     * reaches `tiny`. Then it takes the row with the largest entry; of equals, the earliest. */
    __device__ __forceinline__ pivot choose(int k, modulus_type threshold, modulus_type tiny = 0) {
        pivot chosen = offer(k);
        modulus_type own = place >= k && team.lane < size ? abs1(row[0]) : -1;
        if (!team.any(own * threshold > abs1(chosen.value))) return chosen;
        auto largest = team.reduce(own, [](modulus_type a, modulus_type b) { return (modulus_type)fmax(a, b); });
        int better = (int)team.least(own == largest ? (unsigned)place : ~0U);
        if (largest * threshold > abs1(chosen.value) && largest >= tiny) {
            place = place == better ? k : place == k ? better : place;
            interchanges++;
        }
        moved = true;
        return offer(k);
    }

    /* Takes `multiplier` times the pivot row from the lane's, in at least the next `columns` columns, and shifts. */
    __device__ __forceinline__ void subtract(T multiplier, int columns) {
#pragma unroll
        for (int first = 0; first < N; first += 4) {
            if (first >= columns) break;
#pragma unroll
            for (int j = first; j < first + 4 && j + 1 < N; j++)
                row[j] = minus_product(row[j + 1], multiplier, of_pivot_row(j + 1));
        }
    }

    /* Eliminates above the pivots too, while the inverse enters the registers from the right. A lane ends with row
     * `place` of the inverse, and column j is in register N - size + lane j's place. A zero pivot leaves NaN. */
    __device__ __forceinline__ void invert() {
        T own_inverse = 0;
#pragma unroll 1
        for (int k = 0; k < size; k++) {
            T inverse = choose(k, 1).inverse, multiplier = place == k ? T(0) : row[0] * inverse;
            subtract(multiplier, N);
            row[N - 1] = place == k ? T(1) : -multiplier;
            if (place == k) own_inverse = inverse;
        }
#pragma unroll
        for (int j = 0; j < N; j++) row[j] = row[j] * own_inverse;
    }

  private:
    int owner = 0;      /* of the pivot row, in the warp */
    bool moved = false; /* whether any row of the warp may have left its first place */

    __device__ __forceinline__ T of_pivot_row(int j) const { return ONE_WARP ? from_lane(row[j], owner) : line[j]; }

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
        T value = of_pivot_row(0);
        return {value, reciprocal(value)};
    }
};

} // namespace
