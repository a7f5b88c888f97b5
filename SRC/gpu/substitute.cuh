/* substitute.cuh: what the kernels of a triangular solve share: a front as a sweep sees it, and a warp's substitution
 * in one window, with a lane for each row and `Width` right-hand sides in registers.
 *
 * Solving with A goes forward through L and back through U; with A^T, forward through U^T and back through L^T. Since
 * the U panel is stored transposed, the two differ only in which panel is read and in the strides of the pivot block.
 * Symmetric factors go forward through L and back through L^T. */
#pragma once
#include "gpu/tile.cuh"

#include <string.h>
#include <type_traits>

extern "C" {
#include "gpu/launchers.h"
}

namespace {

template <bool Forward>
struct swept_front : plu_device_front {
    bool unit;                     /* the sweep goes through L, whose diagonal is ones and which has interchanges */
    const scalar *pivots, *border; /* the s x s block; the u x s panel of this sweep */
    int border_ld, step;           /* the second of base/stairs.h */
    bool transposed;
    const plu_pivot *pivot_record;

    __device__ swept_front(const plu_device_lu &lu, bool is_transposed, int front)
        : plu_device_front(lu.tree.fronts[front]), unit(Forward != is_transposed),
          step(lu.tree.symmetric ? PLU_PANEL_STEP : 0), transposed(is_transposed) {
        pivots = (const scalar *)lu.panels + shape.panel;
        border = pivots + (unit ? shape.below : (int64_t)shape.ld * shape.s);
        border_ld = unit ? shape.ld : plu_upper_ld(&shape);
        pivot_record = lu.pivot_record + shape.first;
    }

    /* Entry (i, j) as stored, and the length of its column. */
    __device__ const scalar *in_pivots(int i, int j) const { return pivots + plu_stairs_column(shape.ld, step, j) + i; }
    __device__ const scalar *in_border(int i, int j) const {
        return border + plu_stairs_column(border_ld, step, j) + i;
    }
    __device__ int pivots_ld(int j) const { return plu_stairs_ld(shape.ld, step, j); }
};

/* Equation i and unknown k are at[i * equation_step + k * unknown_step]. */
struct coefficients {
    const scalar *at;
    int equation_step, unknown_step;

    __device__ scalar operator()(int i, int k) const { return at[i * equation_step + k * unknown_step]; }
    __device__ coefficients from(int i, int k) const {
        return {at + i * equation_step + k * unknown_step, equation_step, unknown_step};
    }
};

/* Which of the inverses a task's triangle has. */
__device__ inline int64_t inverse_index(const plu_device_lu &lu, int32_t inverse, bool unit) {
    return lu.tree.symmetric ? inverse : 2 * inverse + !unit;
}

/* A number that another block has yet to write is absent: all its bits are ones. That is a NaN, which a result could
 * inherit from b, and has to exchange for another. The parts of a complex number may arrive one after the other. */
using real_bits = std::conditional_t<sizeof(real) == sizeof(long long), long long, int>;
constexpr int PARTS = sizeof(scalar) / sizeof(real);

struct scalar_bits {
    real_bits at[PARTS];

    __device__ static scalar_bits of(scalar x) {
        scalar_bits bits;
        memcpy(&bits, &x, sizeof x);
        return bits;
    }
    __device__ scalar value() const {
        scalar x;
        memcpy(&x, this, sizeof x);
        return x;
    }
};

__device__ inline scalar absent() {
    scalar_bits bits;
    for (real_bits &part : bits.at) part = -1;
    return bits.value();
}

__device__ inline bool is_absent(scalar x) {
    return scalar_bits::of(x).at[0] == -1 || scalar_bits::of(x).at[PARTS - 1] == -1;
}

__device__ inline scalar as_present(scalar x) {
    scalar_bits bits = scalar_bits::of(x);
    for (real_bits &part : bits.at) part -= part == -1;
    return bits.value();
}

__device__ inline scalar peek(const scalar *from) {
    scalar_bits bits;
    for (int k = 0; k < PARTS; k++) bits.at[k] = plu_peek((const real_bits *)from + k);
    return bits.value();
}

__device__ inline void post(scalar *to, scalar x) {
    const scalar_bits bits = scalar_bits::of(as_present(x));
    for (int k = 0; k < PARTS; k++) plu_post((real_bits *)to + k, bits.at[k]);
}

/* Sums over the lanes that differ in the bits from `bit` down. Each exchange halves the sums that a lane keeps,
 * which leaves it `Kept`, from the one that those bits name. */
template <int Kept, int Count>
__device__ __forceinline__ void fold(wide (&sum)[Count], int bit) {
    const int lane = lane_index();
#pragma unroll
    for (int half = Count / 2; half >= Kept; half /= 2, bit /= 2)
#pragma unroll
        for (int i = 0; i < half; i++)
            sum[i] = (lane & bit ? sum[half + i] : sum[i]) + from_lane(lane & bit ? sum[i] : sum[half + i], lane ^ bit);
}

template <int Width>
struct alignas(sizeof(scalar) * Width < 16 ? sizeof(scalar) * Width : 16) lane_row {
    scalar at[Width];

    __device__ __forceinline__ void load(const scalar *from, bool valid) {
        *this = {};
        if (valid) *this = *reinterpret_cast<const lane_row *>(from);
    }

    __device__ __forceinline__ void store(scalar *to, bool valid) const {
        if (valid) *reinterpret_cast<lane_row *>(to) = *this;
    }

    /* Solves with a triangle of the window whose row for this lane is `coefficients`. Returns the row of the window
     * that the lane then holds. Rows are divided by their pivots first, which keeps that out of the serial chain. */
    template <bool Forward>
    __device__ __forceinline__ int substitute(const scalar *coefficients, int step, int size, bool unit,
                                              int pivot_row) {
        constexpr int BUNCH = 8;
        const int lane = lane_index(), bunches = plu_pieces(size, BUNCH);
        const scalar scale = unit || lane >= size ? scalar(1) : reciprocal(coefficients[lane * step]);
#pragma unroll
        for (int r = 0; r < Width; r++) at[r] = Forward && unit ? from_lane(at[r], pivot_row) : at[r] * scale;
#pragma unroll 1
        for (int bunch = 0; bunch < bunches; bunch++) {
            int first = (Forward ? bunch : bunches - 1 - bunch) * BUNCH;
            scalar m[BUNCH];
#pragma unroll
            for (int k = 0; k < BUNCH; k++) {
                bool inside = Forward ? first + k < lane && lane < size : lane < first + k && first + k < size;
                m[k] = inside ? coefficients[(first + k) * step] * scale : scalar(0);
            }
#pragma unroll
            for (int turn = 0; turn < BUNCH; turn++) {
                int k = Forward ? turn : BUNCH - 1 - turn;
#pragma unroll
                for (int r = 0; r < Width; r++) at[r] = minus_product(at[r], m[k], from_lane(at[r], first + k));
            }
        }
        return !Forward && unit ? pivot_row : lane;
    }
};

} // namespace
