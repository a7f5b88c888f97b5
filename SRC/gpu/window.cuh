/* window.cuh: a window of pivots in shared memory: one warp factors it, and any thread solves a row against it.
 * Invariant: the matrix is zero outside the window's size, up to 32 rows and a multiple of 8 columns. */
#pragma once
#include "gpu/regions.h"
#include "gpu/scalar.cuh"

namespace {

/* Adds the warp's smallest pivot to the tally. Each lane brings one size; a size that is not finite counts as zero. */
__device__ inline void tally_smallest(plu_tally *tally, real size, bool valid, int32_t first_position) {
    float clamped = size - size == 0 ? (float)fmin((double)size, 1e38) : 0.0F;
    unsigned bits = valid ? (unsigned)__float_as_int(clamped) : ~0U;
    unsigned least = __reduce_min_sync(ALL_LANES, bits);
    int owner = __ffs((int)__ballot_sync(ALL_LANES, bits == least)) - 1;
    unsigned long long key = ~((unsigned long long)least << 32 | (unsigned)(first_position + owner));
    if (lane_index() == 0) atomicMax(&tally->smallest, key);
}

struct window {
    scalar *inverse; /* of each pivot */
    int *source;     /* for each row, where it was before the interchanges */
    scalar *at;
    int size;

    /* Takes plu_window_scalars(width) of shared memory. */
    __device__ window(scalar *shared, int width)
        : inverse(shared), source((int *)(shared + PLU_WINDOW)), at(shared + 2 * PLU_WINDOW), size(width) {}

    __device__ int padded() const { return (size + 7) & ~7; }

    /* By `warps` warps, of which the caller's is the `warp`-th. */
    __device__ void load(const scalar *from, int ld, int warp, int warps) const {
        int lane = lane_index();
        for (int j = warp; j < padded(); j += warps) {
            bool inside = lane < size && j < size;
            plu_copy_async(&at[lane + j * PLU_WINDOW_LD], inside ? from + lane + j * ld : from, inside);
        }
        plu_copy_commit();
        plu_copy_wait<0>();
    }

    __device__ void store(scalar *to, int ld) const {
        int lane = lane_index();
        if (lane >= size) return;
#pragma unroll 8
        for (int j = 0; j < size; j++) to[lane + j * ld] = at[lane + j * PLU_WINDOW_LD];
    }

    /* The lane whose entry is the largest; of equals, the one in the highest place. */
    __device__ static int largest_lane(real magnitude, int place) {
        real largest = magnitude;
        for (int distance = 16; distance > 0; distance /= 2)
            largest = (real)fmax(largest, __shfl_xor_sync(ALL_LANES, largest, distance));
        return (int)(__reduce_min_sync(ALL_LANES, magnitude == largest ? (unsigned)(place * 32 + lane_index()) : ~0U) %
                     32);
    }

    __device__ static scalar resized(scalar pivot, real size) {
        return abs1(pivot) > (real)1e-30 ? pivot * (size / abs1(pivot)) : scalar(size);
    }

    /* A lane keeps one row in registers, shifted left after each pivot so that no register is indexed at run time.
     * Rows stay in their lanes, and only their places are exchanged. */
    __device__ void factor(const plu_tree &tree, const plu_front &f, int first_pivot) const {
        const int lane = lane_index();
        const real threshold = (real)tree.rule.threshold, tiny = (real)tree.rule.tiny;
        const bool last = f.u == 0 && first_pivot + size == f.s;
        scalar row[PLU_WINDOW];
#pragma unroll
        for (int j = 0; j < PLU_WINDOW; j++) row[j] = j < size ? at[lane + j * PLU_WINDOW_LD] : scalar(0);
        int place = lane, interchanged = 0, too_small = 0;
        real own_size = 0;
#pragma unroll 1
        for (int k = 0; k < size; k++) {
            int owner = interchanged ? __ffs((int)__ballot_sync(ALL_LANES, place == k)) - 1 : k;
            scalar pivot = from_lane(row[0], owner), scale = reciprocal(pivot);
            real magnitude = place >= k && lane < size ? abs1(row[0]) : -1;
            if (__any_sync(ALL_LANES, magnitude * threshold > abs1(pivot))) {
                int better = largest_lane(magnitude, place), its_place = __shfl_sync(ALL_LANES, place, better);
                place = lane == better ? k : lane == owner ? its_place : place;
                owner = better, interchanged++;
                pivot = from_lane(row[0], owner), scale = reciprocal(pivot);
            }
            if (lane == k) own_size = abs1(pivot);
            if (abs1(pivot) < tiny) {
                pivot = resized(pivot, last ? tiny : (real)tree.rule.replacement);
                scale = reciprocal(pivot), too_small++;
            }
            scalar multiplier = place > k ? row[0] * scale : scalar(0);
            at[lane + k * PLU_WINDOW_LD] = place > k ? multiplier : place == k ? pivot : row[0];
            if (lane == k) inverse[k] = scale;
#pragma unroll
            for (int first = 0; first < PLU_WINDOW; first += 4) {
                if (first + 1 >= size - k) break;
#pragma unroll
                for (int j = first; j < first + 4 && j + 1 < PLU_WINDOW; j++)
                    row[j] = minus_product(row[j + 1], multiplier, from_lane(row[j + 1], owner));
            }
        }
        if (interchanged) move_rows(place);
        source[place] = lane;
        if (lane >= size) inverse[lane] = 0;
        if (lane < size) tree.pivot_rows[f.first + first_pivot + place] = (uint8_t)lane;
        tally_smallest(tree.tally, own_size, lane < size, f.first + first_pivot);
        if (lane == 0 && interchanged) atomicAdd(&tree.tally->interchanged, (unsigned long long)interchanged);
        if (lane == 0 && too_small)
            atomicAdd(last ? &tree.tally->lost : &tree.tally->replaced, (unsigned long long)too_small);
        __syncwarp();
    }

    __device__ void move_rows(int place) const {
        for (int j = 0; j < size; j++) {
            scalar entry = at[lane_index() + j * PLU_WINDOW_LD];
            __syncwarp();
            at[place + j * PLU_WINDOW_LD] = entry;
        }
    }

    /* A row of L is x U^-1; a column of U is L^-1 P x. The entries of x are `step` apart. */
    template <bool OfLower>
    __device__ __forceinline__ void solve(scalar *x, int step) const {
        scalar entry[PLU_WINDOW];
#pragma unroll
        for (int k = 0; k < PLU_WINDOW; k++) entry[k] = k < size ? x[(OfLower ? k : source[k]) * step] : scalar(0);
            /* Eight entries at a time are brought up to date and finished, so that a narrow window stops early. */
#pragma unroll
        for (int first = 0; first < PLU_WINDOW; first += 8) {
            if (first >= size) break;
#pragma unroll
            for (int k = 0; k < first + 8; k++) {
                if (OfLower && k >= first) entry[k] = entry[k] * inverse[k];
#pragma unroll
                for (int j = k < first ? first : k + 1; j < first + 8; j++)
                    entry[j] = minus_product(entry[j], entry[k],
                                             OfLower ? at[k + j * PLU_WINDOW_LD] : at[j + k * PLU_WINDOW_LD]);
            }
        }
#pragma unroll
        for (int k = 0; k < PLU_WINDOW; k++)
            if (k < size) x[k * step] = entry[k];
    }
};

} // namespace
