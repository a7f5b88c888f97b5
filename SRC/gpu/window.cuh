/* window.cuh: a window of pivots in shared memory: one warp factors it, and any thread solves a row against it.
 * Invariant: the matrix is zero outside the window's size, up to 32 rows and a multiple of 8 columns. */
#pragma once
#include "gpu/elimination.cuh"
#include "gpu/regions.h"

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

/* Counts the lanes that say yes, and returns whether the caller is the first of them. */
[[maybe_unused]] __device__ inline bool tally_lanes(unsigned long long *count, bool yes) {
    const unsigned lanes = __ballot_sync(ALL_LANES, yes);
    const bool first = lane_index() + 1 == __ffs((int)lanes);
    if (first) atomicAdd(count, (unsigned long long)__popc(lanes));
    return first;
}

struct window {
    static constexpr bool SYMMETRIC = false;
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

    /* The first factor brings a subnormal pivot into the range in which it has an inverse. */
    __device__ static scalar resized(scalar pivot, real size) {
        scalar raised = pivot * (real)0x1p64;
        return abs1(raised) > 0 ? raised * (1 / abs1(raised)) * size : scalar(size);
    }

    __device__ void factor(const plu_device_lu &lu, const plu_lu_front &f, int first_pivot) const {
        const int lane = lane_index();
        const real threshold = (real)lu.rule.threshold, tiny = (real)lu.rule.tiny;
        const bool last = f.u == 0 && first_pivot + size == f.s;
        elimination<scalar, PLU_WINDOW> rows({}, size);
#pragma unroll
        for (int j = 0; j < PLU_WINDOW; j++) rows.row[j] = j < size ? at[lane + j * PLU_WINDOW_LD] : scalar(0);
        int too_small = 0;
        real own_size = 0;
#pragma unroll 1
        for (int k = 0; k < size; k++) {
            auto [pivot, scale] = rows.choose(k, threshold, tiny);
            if (lane == k) own_size = abs1(pivot);
            if (abs1(pivot) < tiny) {
                pivot = resized(pivot, (real)(last ? lu.rule.last_replacement : lu.rule.replacement));
                scale = reciprocal(pivot);
                too_small++;
            }
            scalar multiplier = rows.place > k ? rows.row[0] * scale : scalar(0);
            at[lane + k * PLU_WINDOW_LD] = rows.place > k ? multiplier : rows.place == k ? pivot : rows.row[0];
            if (lane == k) inverse[k] = scale;
            rows.subtract(multiplier, size - k - 1);
        }
        const int place = rows.place, interchanged = rows.interchanges;
        if (interchanged) move_rows(place);
        source[place] = lane;
        if (lane >= size) inverse[lane] = 0;
        if (lane < size) lu.pivot_record[f.first + first_pivot + place].row = (uint8_t)lane;
        tally_smallest(lu.tally, own_size, lane < size, f.first + first_pivot);
        if (lane == 0 && interchanged) atomicAdd(&lu.tally->interchanged, (unsigned long long)interchanged);
        if (lane == 0 && too_small)
            atomicAdd(last ? &lu.tally->lost : &lu.tally->replaced, (unsigned long long)too_small);
        __syncwarp();
    }

    __device__ void move_rows(int place) const {
        for (int j = 0; j < size; j++) {
            scalar entry = at[lane_index() + j * PLU_WINDOW_LD];
            __syncwarp();
            at[place + j * PLU_WINDOW_LD] = entry;
        }
    }

    /* Eight entries at a time are brought up to date and finished, so that a narrow window stops early. */
    template <bool OfLower>
    __device__ __forceinline__ void substitute(scalar (&entry)[PLU_WINDOW]) const {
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
    }

    /* A row of L is x U^-1; a column of U is L^-1 P x. The entries of x are `step` apart. */
    template <bool OfLower>
    __device__ __forceinline__ void solve(scalar *x, int step) const {
        scalar entry[PLU_WINDOW];
#pragma unroll
        for (int k = 0; k < PLU_WINDOW; k++) entry[k] = k < size ? x[(OfLower ? k : source[k]) * step] : scalar(0);
        substitute<OfLower>(entry);
#pragma unroll
        for (int k = 0; k < PLU_WINDOW; k++)
            if (k < size) x[k * step] = entry[k];
    }
};

} // namespace
