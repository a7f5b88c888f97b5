/* leaf_columns.cuh: sweeps a front of a leaf subtree with up to 32 columns.
 * Rows are taken eight at a time, as the transposed result of a product on the tensor cores. With g = lane / 4 and
 * t = lane % 4, a lane holds rows 2t and 2t + 1, and in them the four columns from 4g. */
#pragma once
#include "gpu/leaf_subtree.cuh"

namespace {

template <bool Forward>
struct leaf_columns {
    static constexpr int BLOCKS = PLU_COMPLEX ? 3 : 4, EIGHT = 8, WIDTH = PLU_SOLVE_COLUMNS / 8;
    /* So many bunches of eight rows take a product at once, with so many times four unknowns in flight. */
    static constexpr int BUNCHES = PLU_COMPLEX ? 1 : 2, DEPTH = PLU_COMPLEX ? 2 : 4;
    using row = lane_row<WIDTH>;
    struct bunch {
        wide at[2][WIDTH];
    };

    const leaf_subtree<Forward> &walk;
    const int lane = lane_index(), g = lane / 4, t = lane % 4;
    const bool has_columns = g * WIDTH < walk.sweep.pitch;

    __device__ scalar *columns_at(int place) const { return walk.row_at(place, walk.sweep.pitch) + g * WIDTH; }

    template <int Count, class Place>
    __device__ __forceinline__ void load(bunch (&sums)[Count], int rows, Place place_of) const {
#pragma unroll
        for (int k = 0; k < 2 * Count; k++) {
            const int i = k / 2 * EIGHT + 2 * t + k % 2;
            row values;
            values.load(i < rows ? columns_at(place_of(i)) : nullptr, i < rows && has_columns);
#pragma unroll
            for (int c = 0; c < WIDTH; c++) sums[k / 2].at[k % 2][c] = wide(values.at[c]);
        }
    }

    template <int Count, class Place>
    __device__ __forceinline__ void store(const bunch (&sums)[Count], int rows, Place place_of) const {
#pragma unroll
        for (int k = 0; k < 2 * Count; k++) {
            const int i = k / 2 * EIGHT + 2 * t + k % 2;
            row values;
#pragma unroll
            for (int c = 0; c < WIDTH; c++) values.at[c] = scalar(sums[k / 2].at[k % 2][c]);
            if (i < rows) values.store(columns_at(place_of(i)), has_columns);
        }
    }

    __device__ __forceinline__ static void add_product(bunch &sum, wide m, const row &x) {
#pragma unroll
        for (int c = 0; c + 1 < WIDTH; c += 2)
            mma(sum.at[0][c], sum.at[1][c], sum.at[0][c + 1], sum.at[1][c + 1], wide(x.at[c]), wide(x.at[c + 1]), m);
    }

    template <int Count, class Place>
    __device__ __forceinline__ void subtract(bunch (&sums)[Count], int rows, coefficients a, int unknowns,
                                             Place place_of) const {
        constexpr int STEPS = Count > 1 ? DEPTH / 2 : DEPTH;
#pragma unroll 1
        for (int first = 0; first < unknowns; first += 4 * STEPS) {
            row x[STEPS];
            scalar m[STEPS][Count];
#pragma unroll
            for (int step = 0, k = first + t; step < STEPS; step++, k += 4) {
                x[step].load(k < unknowns ? columns_at(place_of(k)) : nullptr, k < unknowns && has_columns);
#pragma unroll
                for (int b = 0; b < Count; b++)
                    m[step][b] = k < unknowns && b * EIGHT + g < rows ? a(b * EIGHT + g, k) : scalar(0);
            }
#pragma unroll
            for (int step = 0; step < STEPS; step++)
#pragma unroll
                for (int b = 0; b < Count; b++)
                    if (first + 4 * step < unknowns && b * EIGHT < rows)
                        add_product(sums[b], -wide(m[step][b]), x[step]);
        }
    }

    /* Lane (g, t) has loaded the triangle's entries in row g and the columns t and t + 4. */
    __device__ __forceinline__ void substitute(bunch &sum, int rows, const scalar (&m)[2]) const {
        const scalar diagonal = g < 4 ? m[0] : m[1];
        const scalar inverse = walk.unit || g >= rows || t != g % 4 ? scalar(1) : reciprocal(diagonal);
#pragma unroll
        for (int turn = 0; turn < EIGHT; turn++) {
            const int k = Forward ? turn : EIGHT - 1 - turn;
            if (k >= rows) continue;
            const wide scale(from_lane(inverse, 4 * k + k % 4));
            const wide own[2] = {wide(from_lane(m[k / 4], 8 * t + k % 4)),
                                 wide(from_lane(m[k / 4], 8 * t + 4 + k % 4))};
#pragma unroll
            for (int c = 0; c < WIDTH; c++) {
                const wide known = from_lane(sum.at[k % 2][c], 4 * g + k / 2) * scale;
#pragma unroll
                for (int half = 0, i = 2 * t; half < 2; half++, i++)
                    if (i == k)
                        sum.at[half][c] = known;
                    else if (Forward ? i > k : i < k)
                        sum.at[half][c] = sum.at[half][c] - own[half] * known;
            }
        }
    }

    /* Row i takes row pivot_row, or backward gives its own to that. */
    __device__ void interchange(const plu_lu_front &f, int pivot_row) const {
        if (__all_sync(ALL_LANES, pivot_row == lane)) return;
        scalar *first = (scalar *)walk.sweep.x + (int64_t)f.first * walk.sweep.pitch;
        for (int c = 0; c < walk.sweep.pitch; c += WIDTH) {
            row values;
            values.load(first + (Forward ? pivot_row : lane) * walk.sweep.pitch + c, lane < f.s);
            __syncwarp();
            values.store(first + (Forward ? lane : pivot_row) * walk.sweep.pitch + c, lane < f.s);
        }
        __syncwarp();
    }

    __device__ void solve_pivots(const plu_lu_front &f, int top) const {
        const coefficients pivots = walk.pivots_of(f);
        const int rows = min(f.s - top, EIGHT), first = f.first + top, after = top + EIGHT;
        const scalar triangle[2] = {g < rows && t < rows ? pivots(top + g, top + t) : scalar(0),
                                    g < rows && t + 4 < rows ? pivots(top + g, top + t + 4) : scalar(0)};
        bunch sum[1];
        load(sum, rows, [&](int i) { return first + i; });
        if (Forward) {
            subtract(sum, rows, pivots.from(top, 0), top, [&](int k) { return f.first + k; });
        } else {
            subtract(sum, rows, walk.border_of(f).from(top, 0), f.u, [&](int k) { return walk.shared.places[k]; });
            subtract(sum, rows, pivots.from(top, after), f.s - after, [&](int k) { return f.first + after + k; });
        }
        substitute(sum[0], rows, triangle);
        store(sum, rows, [&](int i) { return first + i; });
        __syncwarp();
    }

    __device__ void sweep_front(const plu_lu_front &f) const {
        const int bunches = plu_pieces(f.s, EIGHT), pivot_row = walk.pivot_row_of(f);
        for (int i = lane; i < f.u; i += 32) walk.shared.places[i] = walk.place_of(f, i);
        __syncwarp();
        if (Forward) interchange(f, pivot_row);
        for (int turn = 0; turn < bunches; turn++) solve_pivots(f, (Forward ? turn : bunches - 1 - turn) * EIGHT);
        if (!Forward) interchange(f, pivot_row);
        for (int top = 0; Forward && top < f.u; top += BUNCHES * EIGHT) {
            bunch sums[BUNCHES];
            auto later = [&](int i) { return walk.shared.places[top + i]; };
            load(sums, f.u - top, later);
            subtract(sums, f.u - top, walk.border_of(f).from(top, 0), f.s, [&](int k) { return f.first + k; });
            store(sums, f.u - top, later);
        }
    }
};

} // namespace
