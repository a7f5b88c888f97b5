/* symmetric_window.cuh: a window of a symmetric front, by the rule of base/symmetric_pivot.h. It reads the lower
 * triangle. Lane i of the warp that factors it has row i. A run of pivots of order 1 is eliminated in the registers;
 * choices, interchanges and pairs, which index columns at run time, are made in shared memory. */
#pragma once
#include "base/symmetric_pivot.h"
#include "gpu/window.cuh"

#include <type_traits>

namespace {

/* A row of D^-1: the entry on the diagonal, and the one in the column of the other half of its pair. */
struct inverse_row {
    scalar own, beside;

    /* `first` and `second` are the diagonal of the pivot's block, and `upper` the entry between them. */
    __device__ inverse_row(int part, scalar first, scalar upper, scalar second, bool hermitian) {
        const scalar lower = conjugate_if(hermitian, upper);
        const scalar scale = reciprocal(part == PLU_SINGLE ? first : minus_product(first * second, upper, lower));
        own = part == PLU_SINGLE ? scale : (part == PLU_FIRST_OF_PAIR ? second : first) * scale;
        beside = part == PLU_SINGLE ? scalar(0) : -(part == PLU_FIRST_OF_PAIR ? upper : lower) * scale;
    }

    /* Of the k-th pivot of a factored tile. */
    __device__ static inverse_row in_tile(const scalar *tile, int64_t ld, int k, int part, bool hermitian) {
        const scalar *block = tile + (k - (part == PLU_SECOND_OF_PAIR)) * (ld + 1);
        const int64_t next = part == PLU_SINGLE ? 0 : ld;
        return {part, block[0], block[next], block[next + (part != PLU_SINGLE)], hermitian};
    }
};

/* Applies D^-1 to a pivot's entry of a vector, and mirrors it. The first of a pair does so for the next entry too,
 * which is `step` further on. */
[[maybe_unused]] __device__ inline void divide_entries(int part, scalar first, scalar upper, scalar second,
                                                       bool hermitian, scalar *x, int64_t step) {
    if (part == PLU_SECOND_OF_PAIR) return;
    const inverse_row top(part, first, upper, second, hermitian);
    const scalar own = x[0], next = part == PLU_SINGLE ? scalar(0) : x[step];
    x[0] = conjugate_if(hermitian, top.own * own + top.beside * next);
    if (part == PLU_SINGLE) return;
    const inverse_row bottom(PLU_SECOND_OF_PAIR, first, upper, second, hermitian);
    x[step] = conjugate_if(hermitian, bottom.own * next + bottom.beside * own);
}

/* Counts the lanes that say yes, and returns whether the caller is the first of them. */
[[maybe_unused]] __device__ inline bool tally_lanes(unsigned long long *count, bool yes) {
    const unsigned lanes = __ballot_sync(ALL_LANES, yes);
    const bool first = lane_index() + 1 == __ffs((int)lanes);
    if (first) atomicAdd(count, (unsigned long long)__popc(lanes));
    return first;
}

/* Calls `step` with the least multiple of 8 that is at least `left`, as a constant: a loop over that many columns has
 * no branch, which would make each of its loads wait for the one before. */
template <class Step>
__device__ __forceinline__ void with_width(int left, Step step) {
    if (left > 16)
        left > 24 ? step(std::integral_constant<int, 32>()) : step(std::integral_constant<int, 24>());
    else
        left > 8 ? step(std::integral_constant<int, 16>()) : step(std::integral_constant<int, 8>());
}

/* One warp's factorization of a window. */
struct symmetric_elimination {
    scalar *const at, *const passed; /* the window, and room for two columns on their way to the other lanes */
    const int size;
    const plu_pivot_rule &rule;
    const real replacement;
    const bool planned; /* the plan pairs the lane's position with the next */
    const int lane = lane_index();
    /* Of the lane's position. */
    int source = lane, part = PLU_SINGLE;
    real pivot_size = 0;
    bool negative = false, replaced = false;
    int interchanges = 0;

    __device__ scalar &entry(int i, int j) const { return at[i + j * PLU_WINDOW_LD]; }
    __device__ real size_at(int i, int j) const { return abs1(entry(max(i, j), min(i, j))); }
    __device__ scalar mirror(scalar x) const { return conjugate_if(rule.hermitian, x); }
    __device__ scalar on_diagonal(scalar x) const { return rule.hermitian ? scalar(real_part(x)) : x; }

    /* The first row from k on that has the largest entry of column j, the diagonal aside. */
    __device__ int largest_row(int k, int j) const {
        return lane_of_largest(lane >= k && lane < size && lane != j ? (real)fmax(size_at(lane, j), (real)0) : -1);
    }

    __device__ bool stands(int k, scalar pivot, scalar own, scalar diagonal) const {
        return __all_sync(ALL_LANES, (lane <= k) | plu_lets_pivot_stand(&rule, abs1(pivot), abs1(own), abs1(diagonal)));
    }

    /* Exchanges the unknowns a <= b. Each lane has one pair of entries to swap. */
    __device__ void interchange(int a, int b) {
        if (a == b) return;
        scalar &one = entry(max(lane, a), min(lane, a)),
               &other = lane == a ? entry(b, b) : entry(max(lane, b), min(lane, b));
        const bool crosses = lane > a && lane < b;
        __syncwarp();
        if (lane == b) {
            one = mirror(one);
        } else {
            const scalar kept = one;
            one = crosses ? mirror(other) : other;
            other = crosses ? mirror(kept) : kept;
        }
        __syncwarp();
        source = __shfl_sync(ALL_LANES, source, lane == a ? b : lane == b ? a : lane);
        interchanges++;
    }

    /* Brings the k-th pivot into place, and says whether it is a pair. */
    __device__ bool choose(int k) {
        if (k + 1 == size) return false;
        const unsigned intact = __ballot_sync(ALL_LANES, source == lane && (planned || lane != k)) >> k;
        if ((intact & 3) == 3 &&
            __all_sync(ALL_LANES, lane <= k || plu_keeps_pair(&rule, size_at(k, k), size_at(k + 1, k),
                                                              size_at(k + 1, k + 1), size_at(lane, k))))
            return true;
        if (stands(k, entry(k, k), entry(lane, k), lane < size ? entry(lane, lane) : scalar(0))) return false;
        const int r = largest_row(k, k);
        const plu_pivot_choice choice =
            plu_bunch_kaufman(size_at(k, k), size_at(r, k), size_at(r, r), size_at(largest_row(k, r), r));
        if (choice != PLU_TAKE_OWN) interchange(choice == PLU_TAKE_BOTH ? k + 1 : k, r);
        return choice == PLU_TAKE_BOTH;
    }

    /* Takes the k-th pivot, and the next ones for as long as they stand and are ordinary. Returns the first that is
     * left. A lane's row is shifted left after each, so that no register is indexed at run time. */
    __device__ __forceinline__ int eliminate_singles(int k) {
        const unsigned pairs = __ballot_sync(ALL_LANES, planned);
        scalar row[PLU_WINDOW], diagonal = lane < size ? entry(lane, lane) : scalar(0);
#pragma unroll
        for (int j = 0; j < PLU_WINDOW; j++) row[j] = k + j < size && k + j <= lane ? entry(lane, k + j) : scalar(0);
        scalar given = on_diagonal(entry(k, k));
        const bool tiny = abs1(given) < (real)rule.tiny;
        scalar pivot = tiny ? window::resized(rule.positive ? scalar(1) : given, replacement) : given;
        scalar inverse = reciprocal(pivot);
        if (lane == k) replaced = tiny;
#pragma unroll 1
        for (bool goes_on = true; goes_on;) {
            with_width(size - k, [&](auto width) {
#pragma unroll 1
                do {
                    scalar *column = passed + (k & 1) * PLU_WINDOW; /* shifted like the rows */
                    const scalar own = row[0], mirrored = mirror(own);
                    column[(lane - k - 1) & (PLU_WINDOW - 1)] = mirrored;
                    __syncwarp();
                    const scalar multiplier = lane > k ? own * inverse : scalar(0);
                    diagonal = minus_product(diagonal, multiplier, mirrored);
                    const scalar next = on_diagonal(from_lane(diagonal, k + 1)), kept = lane == k ? pivot : multiplier;
                    pivot_size = lane == k ? abs1(given) : pivot_size;
                    negative = lane == k ? rule.hermitian && real_part(pivot) < 0 : negative;
                    given = pivot = next;
                    inverse = normal_reciprocal(next);
#pragma unroll
                    for (int j = 0; j + 1 < decltype(width)::value; j++)
                        row[j] = minus_product(row[j + 1], multiplier, column[j]);
                    goes_on = stands(k + 1, next, row[0], diagonal) & is_ordinary(abs1(next), (real)rule.tiny) &
                              (k + 1 < size) & !(pairs >> k & 2);
                    if (lane >= k) entry(lane, k) = kept;
                } while (goes_on & ((size - ++k) % 8 != 0));
            });
        }
#pragma unroll
        for (int j = 0; j < PLU_WINDOW; j++)
            if (k + j < size && k + j <= lane) entry(lane, k + j) = row[j];
        __syncwarp();
        return k;
    }

    /* A row of L is (x, y) D^-1, for the row's entries x and y in the pair's columns. */
    __device__ void eliminate_pair(int k) {
        const scalar first = on_diagonal(entry(k, k)), second = on_diagonal(entry(k + 1, k + 1)),
                     upper = mirror(entry(k + 1, k));
        const inverse_row top(PLU_FIRST_OF_PAIR, first, upper, second, rule.hermitian);
        const inverse_row bottom(PLU_SECOND_OF_PAIR, first, upper, second, rule.hermitian);
        const bool below = lane > k + 1;
        const scalar x = below ? entry(lane, k) : scalar(0), y = below ? entry(lane, k + 1) : scalar(0);
        const scalar l[2] = {x * top.own + y * bottom.beside, x * top.beside + y * bottom.own};
        passed[lane] = mirror(x);
        passed[PLU_WINDOW + lane] = mirror(y);
        __syncwarp();
        if (lane >= k) {
            entry(lane, k) = lane == k ? first : l[0];
            entry(lane, k + 1) = lane == k ? upper : lane == k + 1 ? second : l[1];
        }
        for (int left = k + 2; left < size; left += 8) { /* all the loads come before the stores */
            scalar updated[8];
#pragma unroll
            for (int j = 0; j < 8; j++) {
                const int column = min(left + j, size - 1);
                updated[j] = minus_product(minus_product(entry(lane, column), l[0], passed[column]), l[1],
                                           passed[PLU_WINDOW + column]);
            }
#pragma unroll
            for (int j = 0; j < 8; j++)
                if (left + j < size && lane >= left + j) entry(lane, left + j) = updated[j];
        }
        __syncwarp();
        if (lane < k || below) return;
        part = lane == k ? PLU_FIRST_OF_PAIR : PLU_SECOND_OF_PAIR;
        pivot_size = abs1(minus_product(first * second, upper, mirror(upper))) /
                     (real)fmax(abs1(upper), fmax(abs1(first), abs1(second)));
        negative = rule.hermitian && lane == k;
        replaced = false;
    }

    __device__ __forceinline__ void run() {
#pragma unroll 1
        for (int k = 0; k < size;) {
            if (choose(k)) {
                eliminate_pair(k);
                k += 2;
            } else {
                k = eliminate_singles(k);
            }
        }
    }
};

/* `source` has each row's part in a pair in its second byte, and the spare 33rd row has the entries beside `inverse`.
 */
struct symmetric_window : window {
    static constexpr bool SYMMETRIC = true;
    using window::window;

    __device__ scalar &beside(int k) const { return at[PLU_WINDOW + k * PLU_WINDOW_LD]; }

    /* By one warp, for the factored window that is in `tile`. */
    __device__ void prepare(const scalar *tile, int ld, int row, int part, bool hermitian) const {
        const int k = lane_index();
        source[k] = row | part << 8;
        if (k >= size) return;
        const inverse_row of_d = inverse_row::in_tile(tile, ld, k, part, hermitian);
        inverse[k] = of_d.own;
        beside(k) = of_d.beside;
    }

    __device__ void recall(const plu_device_lu &lu, int32_t position, const scalar *from, int ld) const {
        const plu_pivot record = lu.pivot_record[position + min(lane_index(), size - 1)];
        load(from, ld, 0, 1);
        __syncwarp();
        prepare(at, PLU_WINDOW_LD, record.row, record.pair, lu.rule.hermitian);
        __syncwarp();
    }

    __device__ void factor(const plu_device_lu &lu, const plu_lu_front &f, int first_pivot) const {
        const int lane = lane_index(), first = f.first + first_pivot;
        const bool last = f.u == 0 && first_pivot + size == f.s, inside = lane < size;
        plu_pivot *record = lu.pivot_record + first + lane;
        symmetric_elimination e{at,
                                inverse,
                                size,
                                lu.rule,
                                (real)(last ? lu.rule.last_replacement : lu.rule.replacement),
                                inside && record->planned};
        e.run();
        prepare(at, PLU_WINDOW_LD, e.source, e.part, lu.rule.hermitian);
        if (inside) {
            record->row = (uint8_t)e.source;
            record->pair = (uint8_t)e.part;
        }
        if (inside && lu.diagonal) {
            scalar *diagonal = (scalar *)lu.diagonal + first + lane;
            diagonal[0] = e.entry(lane, lane);
            diagonal[lu.n] = e.part == PLU_FIRST_OF_PAIR ? e.entry(lane, lane + 1) : scalar(0);
        }
        tally_smallest(lu.tally, e.pivot_size, inside, first);
        tally_lanes(&lu.tally->pairs, e.part == PLU_FIRST_OF_PAIR);
        tally_lanes(last ? &lu.tally->lost : &lu.tally->replaced, e.replaced);
        if (tally_lanes(&lu.tally->negative, e.negative))
            atomicMax(&lu.tally->first_negative, ~(unsigned long long)(first + lane));
        if (lane == 0 && e.interchanges) atomicAdd(&lu.tally->interchanged, (unsigned long long)e.interchanges);
        __syncwarp();
    }

    /* Makes a row of L and a column of U = D L^* from a row x below the window; either may replace x. That column is
     * L^-1 P times the mirrored x, and the row of L is the mirror image of D^-1 times the column. */
    __device__ __forceinline__ void solve_row(const scalar *x, int step, scalar *l, int l_step, scalar *u, int u_step,
                                              bool hermitian) const {
        scalar entry[PLU_WINDOW];
#pragma unroll
        for (int k = 0; k < PLU_WINDOW; k++)
            entry[k] = k < size ? conjugate_if(hermitian, x[(source[k] & 255) * step]) : scalar(0);
        substitute<false>(entry);
#pragma unroll
        for (int k = 0; k < PLU_WINDOW; k++) {
            if (k >= size) break;
            const scalar other =
                source[k] >> 8 == PLU_SECOND_OF_PAIR ? entry[k > 0 ? k - 1 : k] : entry[k + 1 < PLU_WINDOW ? k + 1 : k];
            u[k * u_step] = entry[k];
            l[k * l_step] = conjugate_if(hermitian, inverse[k] * entry[k] + beside(k) * other);
        }
    }
};

} // namespace
