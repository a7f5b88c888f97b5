/* window.cuh: a window of pivots in shared memory: one warp factors it, and any thread solves a row against it.
 * Invariant: the matrix is zero outside the window's size, up to 32 rows and a multiple of 8 columns. */
#pragma once
#include "gpu/tile.cuh"
#include "gpu/tiles.h"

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

/* Whether a pivot is neither tiny nor out of normal_reciprocal's range. */
[[maybe_unused]] __device__ inline bool is_ordinary(real size, real tiny) {
    constexpr real WIDE = sizeof(real) == sizeof(float) ? (real)0x1p120 : (real)0x1p1000;
    return (size >= tiny) & (size >= 1 / WIDE) & (size <= WIDE);
}

/* The first of them, if there are several. Sizes are ordered as their bits are. A lane that takes no part brings a
 * negative one. */
[[maybe_unused]] __device__ inline int lane_of_largest(real size) {
    const auto bits = size >= 0 ? (unsigned long long)__double_as_longlong((double)size) + 1 : 0;
    const auto high = (unsigned)(bits >> 32);
    const bool leads = high == __reduce_max_sync(ALL_LANES, high);
    const unsigned low = leads ? (unsigned)bits : 0, most = __reduce_max_sync(ALL_LANES, low);
    return __ffs((int)__ballot_sync(ALL_LANES, leads && low == most)) - 1;
}

template <class T>
__device__ inline void exchange(T &a, T &b) {
    const T kept = a;
    a = b;
    b = kept;
}

struct window {
    static constexpr bool SYMMETRIC = false;
    static constexpr int PANEL = 8;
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

    /* By one warp, for a window that another has factored and stored. */
    __device__ void recall(const plu_device_lu &lu, int32_t position, const scalar *from, int ld) const {
        const int k = lane_index(), row = k < size ? lu.pivot_record[position + k].row : k;
        load(from, ld, 0, 1);
        source[k] = row;
        inverse[k] = k < size ? reciprocal(at[k + k * PLU_WINDOW_LD]) : scalar(0);
        __syncwarp();
    }

    /* The first factor brings a subnormal pivot into the range in which it has an inverse. */
    __device__ static scalar resized(scalar pivot, real size) {
        scalar raised = pivot * (real)0x1p64;
        return abs1(raised) > 0 ? raised * (1 / abs1(raised)) * size : scalar(size);
    }

    __device__ scalar &entry(int i, int j) const { return at[i + j * PLU_WINDOW_LD]; }

    /* Eliminates up to PANEL pivots within their own columns, if none needs an interchange or a replacement. That is
     * found out afterwards, so each pivot waits only for the inverse of the one before. */
    __device__ __forceinline__ bool try_panel(const plu_pivot_rule &rule, int first, real &own_size) const {
        const int lane = lane_index();
        scalar row[PANEL], own_pivot(1), own_inverse(0);
        bool beaten = false;
#pragma unroll
        for (int j = 0; j < PANEL; j++) row[j] = entry(lane, first + j);
#pragma unroll
        for (int k = 0; k < PANEL; k++) {
            if (k == PANEL / 2 && first + k >= size) break;
            const int owner = first + k;
            const bool below = lane > owner && owner < size, owns = lane == owner && owner < size;
            const scalar pivot = from_lane(row[k], owner), scale = normal_reciprocal(pivot);
            const scalar multiplier = below ? row[k] * scale : scalar(0);
#pragma unroll
            for (int j = k + 1; j < PANEL; j++) row[j] = minus_product(row[j], multiplier, from_lane(row[j], owner));
            beaten |= below & (abs1(row[k]) * (real)rule.threshold > abs1(pivot));
            row[k] = below ? multiplier : row[k];
            own_pivot = owns ? pivot : own_pivot;
            own_inverse = owns ? scale : own_inverse;
        }
        if (__any_sync(ALL_LANES, (beaten & (lane < size)) | !is_ordinary(abs1(own_pivot), (real)rule.tiny)))
            return false;
#pragma unroll
        for (int j = 0; j < PANEL; j++) entry(lane, first + j) = row[j];
        if (lane >= first && lane < first + PANEL) {
            inverse[lane] = own_inverse;
            own_size = abs1(own_pivot);
        }
        __syncwarp();
        return true;
    }

    /* Applies a panel to the later columns: with a lane for each to the panel's rows, and by tiles to the others. */
    __device__ __forceinline__ void apply_panel(int first, int order) const {
        const int lane = lane_index(), end = first + PANEL;
        if (lane >= end && lane < order) {
            scalar column[PANEL];
#pragma unroll
            for (int i = 0; i < PANEL; i++) column[i] = entry(first + i, lane);
#pragma unroll
            for (int k = 0; k < PANEL; k++) {
                const scalar known = first + k < size ? column[k] : scalar(0);
#pragma unroll
                for (int i = k + 1; i < PANEL; i++)
                    column[i] = minus_product(column[i], entry(first + i, first + k), known);
            }
#pragma unroll
            for (int i = 1; i < PANEL; i++) entry(first + i, lane) = column[i];
        }
        __syncwarp();
        for (int left = end; left < order; left += PANEL) {
            warp_tile<scalar, PLU_WINDOW, PANEL> tile;
            tile.each([&](scalar &own, int i, int j) { own = entry(i, left + j); });
#pragma unroll
            for (int from = first; from < end; from += 4)
                tile.subtract_product(
                    [&](int i, int k) { return entry(i, from + k); },
                    [&](int j, int k) { return from + k < size ? entry(from + k, left + j) : scalar(0); });
            tile.each([&](scalar own, int i, int j) {
                if (i >= end) entry(i, left + j) = own;
            });
        }
        __syncwarp();
    }

    /* Keeps row k, unless `threshold` times a later row's entry is larger than its own and that entry is not tiny. Then
     * it takes the row with the largest entry; of equals, the earliest. */
    __device__ bool interchange(const plu_pivot_rule &rule, int k, int order) const {
        const int lane = lane_index();
        const real own = lane >= k && lane < size ? abs1(entry(lane, k)) : -1, pivot = abs1(entry(k, k));
        if (!__any_sync(ALL_LANES, (own * (real)rule.threshold > pivot) & (own >= (real)rule.tiny))) return false;
        const int better = lane_of_largest(own);
        __syncwarp();
        if (lane < order) exchange(entry(k, lane), entry(better, lane));
        if (lane == 0) exchange(source[k], source[better]);
        __syncwarp();
        return true;
    }

    /* As try_panel, by the whole rule. The lane of each pivot notes the size that it had. */
    __device__ void pivot_panel(const plu_device_lu &lu, int first, int order, bool last, real &own_size) const {
        const int lane = lane_index();
        int interchanges = 0, too_small = 0;
#pragma unroll 1
        for (int k = first; k < min(first + PANEL, size); k++) {
            interchanges += interchange(lu.rule, k, order);
            scalar pivot = entry(k, k), updated[PANEL];
            if (lane == k) own_size = abs1(pivot);
            if (abs1(pivot) < (real)lu.rule.tiny) {
                pivot = resized(pivot, (real)(last ? lu.rule.last_replacement : lu.rule.replacement));
                too_small++;
            }
            const scalar scale = reciprocal(pivot), multiplier = entry(lane, k) * scale;
#pragma unroll
            for (int j = 1; j < PANEL; j++)
                updated[j] = minus_product(entry(lane, first + j), multiplier, entry(k, first + j));
            __syncwarp();
#pragma unroll
            for (int j = 1; j < PANEL; j++)
                if (lane > k && first + j > k) entry(lane, first + j) = updated[j];
            if (lane >= k) entry(lane, k) = lane == k ? pivot : multiplier;
            if (lane == k) inverse[k] = scale;
            __syncwarp();
        }
        if (lane == 0 && interchanges) atomicAdd(&lu.tally->interchanged, (unsigned long long)interchanges);
        if (lane == 0 && too_small)
            atomicAdd(last ? &lu.tally->lost : &lu.tally->replaced, (unsigned long long)too_small);
    }

    /* The matrix may go on for `later` unknowns beyond the window, which get their L, U and contribution block. */
    __device__ void factor(const plu_device_lu &lu, const plu_lu_front &f, int first_pivot, int later = 0) const {
        const int lane = lane_index(), order = size + later;
        real own_size = 0;
        source[lane] = lane;
        inverse[lane] = scalar(0);
#pragma unroll 1
        for (int first = 0; first < size; first += PANEL) {
            if (!try_panel(lu.rule, first, own_size))
                pivot_panel(lu, first, order, f.u == 0 && first_pivot + size == f.s, own_size);
            if (first + PANEL < order) apply_panel(first, order);
        }
        if (lane < size) lu.pivot_record[f.first + first_pivot + lane].row = (uint8_t)source[lane];
        tally_smallest(lu.tally, own_size, lane < size, f.first + first_pivot);
        __syncwarp();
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
                    entry[j] =
                        minus_product(entry[j], entry[k], at[OfLower ? k + j * PLU_WINDOW_LD : j + k * PLU_WINDOW_LD]);
            }
        }
    }

    /* A row of L is x U^-1; a column of U is L^-1 P x. The entries of x are `step` apart, and `copy` gets
     * the result too. */
    template <bool OfLower>
    __device__ __forceinline__ void solve(scalar *x, int step, scalar *copy = nullptr, int copy_step = 0) const {
        scalar entry[PLU_WINDOW];
#pragma unroll
        for (int k = 0; k < PLU_WINDOW; k++) entry[k] = k < size ? x[(OfLower ? k : source[k]) * step] : scalar(0);
        substitute<OfLower>(entry);
#pragma unroll
        for (int k = 0; k < PLU_WINDOW; k++) {
            if (k % PANEL == 0 && k >= size) break;
            if (k < size) x[k * step] = entry[k];
            if (k < size && copy) copy[k * copy_step] = entry[k];
        }
    }
};

} // namespace
