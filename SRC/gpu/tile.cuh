/* tile.cuh: a matrix tile in a warp's registers, laid out as the tensor cores want it.
 * With g = lane / 4 and t = lane % 4, a lane holds at[i][j] = entry (8 i + g, 8 (j / 2) + 2 t + j % 2). */
#pragma once
#include "gpu/factors.h"
#include "gpu/scalar.cuh"

namespace {

/* How many of its parent's rows before row i a child has. */
__device__ inline int rows_before(plu_mask mask, int i) {
    return mask.before + __popc(mask.bits & ((1U << i % 32) - 1));
}
__device__ inline bool has_row(plu_mask mask, int i) { return mask.bits >> i % 32 & 1; }

/* The index that a child has for row i of its parent, or -1. */
[[maybe_unused]] __device__ inline int child_index(plu_mask mask, int i) {
    return has_row(mask, i) ? rows_before(mask, i) : -1;
}

/* Which of up to 32 rows of its parent a child has, and how many before them. */
__device__ inline plu_mask mask_from(const plu_mask *masks, int first, int count) {
    const plu_mask low = masks[first / 32], high = masks[(first + count - 1) / 32];
    const auto bits = (unsigned)(((uint64_t)high.bits << 32 | low.bits) >> first % 32);
    return {bits & ALL_LANES >> (32 - count), rows_before(low, first)};
}

/* What a child has of a warp's tile. Offsets from `corner` are small, so an entry's address costs little; and the sum
 * of a row's and a column's is negative if the child lacks either. */
template <bool Symmetric>
struct child_part {
    static constexpr int LACKING = -(1 << 30), STEP = Symmetric ? PLU_CONTRIBUTION_STEP : 0;
    int64_t corner = 0; /* among the contribution blocks */
    unsigned rows = 0, cols = 0;
    int ld = 0, in_step = 0; /* at the corner; the columns up to the next step of the stairs */

    __device__ static child_part of(plu_link child, plu_mask rows, plu_mask cols, bool transposed) {
        const int i = transposed ? cols.before : rows.before, j = transposed ? rows.before : cols.before;
        return {child.contribution + plu_stairs_column(child.ld, STEP, j) + i, rows.bits, cols.bits,
                plu_stairs_ld(child.ld, STEP, j), STEP - (j & (STEP - 1))};
    }
    __device__ child_part in_lane(int lane) const {
        return {__shfl_sync(ALL_LANES, corner, lane), __shfl_sync(ALL_LANES, rows, lane),
                __shfl_sync(ALL_LANES, cols, lane), __shfl_sync(ALL_LANES, ld, lane),
                Symmetric ? __shfl_sync(ALL_LANES, in_step, lane) : 0};
    }

    __device__ int column(int k) const { return k * ld - (Symmetric && k >= in_step ? (k - in_step + 1) * STEP : 0); }

    /* Of the lane's row or column of the tile, which is a column of the child's block or a row. */
    __device__ int offset(unsigned bits, bool of_column) const {
        const int k = child_index(plu_mask{bits, 0}, lane_index());
        return k < 0 ? LACKING : of_column ? column(k) : k;
    }

    __device__ void prefetch(const scalar *blocks, bool transposed) const {
        constexpr int LINE = 128 / sizeof(scalar);
        const int length = __popc(transposed ? cols : rows);
        if (lane_index() >= __popc(transposed ? rows : cols)) return;
#pragma unroll
        for (int k = 0; k <= 32; k += LINE) plu_prefetch(blocks + corner + column(lane_index()) + min(k, length - 1));
    }
};

/* c += a b for 16 rows and 8 columns, in the fragments of plu_mma. */
[[maybe_unused]] __device__ inline void mma(wide &c0, wide &c1, wide &c2, wide &c3, wide a0, wide a1, wide b) {
#if PLU_COMPLEX
    plu_mma(c0.re, c1.re, c2.re, c3.re, a0.re, a1.re, b.re);
    plu_mma(c0.im, c1.im, c2.im, c3.im, a0.re, a1.re, b.im);
    plu_mma(c0.re, c1.re, c2.re, c3.re, a0.im, a1.im, -b.im);
    plu_mma(c0.im, c1.im, c2.im, c3.im, a0.im, a1.im, b.re);
#else
    plu_mma(c0, c1, c2, c3, a0, a1, b);
#endif
}

template <class T, int Rows, int Cols>
struct warp_tile {
    static constexpr int M = Rows / 8, N = Cols / 4;
    T at[M][N];

    __device__ static int row(int i) { return 8 * i + lane_index() / 4; }
    __device__ static int col(int j) { return 8 * (j / 2) + 2 * (lane_index() % 4) + j % 2; }

    /* Calls visit(entry, row, column) for each of the lane's entries. */
    template <class Visit>
    __device__ __forceinline__ void each(Visit visit) {
#pragma unroll
        for (int j = 0; j < N; j++)
#pragma unroll
            for (int i = 0; i < M; i++) visit(at[i][j], row(i), col(j));
    }

    /* Zero outside `rows` and `cols`. */
    __device__ __forceinline__ void load(const scalar *from, int ld, int rows, int cols) {
        each([&](T &entry, int i, int j) { entry = i < rows && j < cols ? T(from[i + j * ld]) : T(0); });
    }

    __device__ __forceinline__ void store(scalar *to, int ld, int rows, int cols) {
        each([&](T &entry, int i, int j) {
            if (i < rows && j < cols) to[i + j * ld] = scalar(entry);
        });
    }

    /* Loads are issued in bunches, ahead of the sums that need them. `below` is how far the tile is under the diagonal.
     */
    template <bool Symmetric>
    __device__ __forceinline__ void extend_add(const scalar *blocks, child_part<Symmetric> child, bool transposed,
                                               int below) {
        const scalar *corner = plu_kept(blocks + child.corner);
        const int own_row = child.offset(child.rows, transposed), own_col = child.offset(child.cols, !transposed);
        int row_offset[M];
#pragma unroll
        for (int i = 0; i < M; i++) row_offset[i] = __shfl_sync(ALL_LANES, own_row, row(i));
#pragma unroll
        for (int first = 0; first < N; first += 4) {
            if (N > 4 && !(child.cols >> 4 * first & 0xffff)) continue;
            T term[4][M];
#pragma unroll
            for (int j = 0; j < 4; j++) {
                const int col_offset = __shfl_sync(ALL_LANES, own_col, col(first + j));
#pragma unroll
                for (int i = 0; i < M; i++) {
                    const int offset = row_offset[i] + col_offset;
                    const bool stored = !Symmetric || below + row(i) >= col(first + j);
                    term[j][i] = offset >= 0 && stored ? corner[offset] : T(0);
                }
            }
#pragma unroll
            for (int j = 0; j < 4; j++)
#pragma unroll
                for (int i = 0; i < M; i++) at[i][first + j] += term[j][i];
        }
    }

    /* Adds the children's share of the front's rows and columns from (top, left); or, transposed, of its columns from
     * `top` and its rows from `left`. Each lane asks one child, since most of a large front's have nothing there.
     * An early kernel follows the one before from here on. */
    template <bool Symmetric, bool Prefetch>
    __device__ __forceinline__ void gather(const plu_device_lu &lu, const plu_device_front &front, int top, int left,
                                           int rows, int cols, bool transposed) {
        const scalar *blocks = (const scalar *)lu.contributions;
        for (int first = 0; first == 0 || first < front.shape.children; first += 32) {
            child_part<Symmetric> own;
            if (const int c = first + lane_index(); c < front.shape.children) {
                const plu_mask *masks = lu.tree.masks + front.masks + (int64_t)c * PLU_MASK_WORDS(&front.shape);
                own = own.of(lu.tree.links[front.shape.child + c], mask_from(masks, top, min(rows, Rows)),
                             mask_from(masks, left, min(cols, Cols)), transposed);
            }
            plu_follow();
            const unsigned present = __ballot_sync(ALL_LANES, own.rows && own.cols);
            for (unsigned rest = present; Prefetch && rest; rest &= rest - 1)
                own.in_lane(__ffs((int)rest) - 1).prefetch(blocks, transposed);
            for (unsigned rest = present; rest; rest &= rest - 1)
                extend_add(blocks, own.in_lane(__ffs((int)rest) - 1), transposed, top - left);
        }
    }

    __device__ __forceinline__ void subtract(const warp_tile &other) {
#pragma unroll
        for (int j = 0; j < N; j++)
#pragma unroll
            for (int i = 0; i < M; i++) at[i][j] = at[i][j] - other.at[i][j];
    }

    /* For a tile of 16 rows: adds the lane's two entries of A times B, whose entries for the lane are 8 apart. */
    __device__ __forceinline__ void add_product(T a0, T a1, const scalar *b) {
#pragma unroll
        for (int j = 0; j < N; j += 2) mma(at[0][j], at[0][j + 1], at[1][j], at[1][j + 1], a0, a1, T(b[4 * j]));
    }

    /* Subtracts A B^T, whose four columns have the entries a(i, k) and b(j, k). Single precision has no exact tensor
     * cores. */
    template <class A, class B>
    __device__ __forceinline__ void subtract_product(A a, B b) {
        if constexpr (sizeof(real) == sizeof(double)) {
            const int k = lane_index() % 4;
            T left[M];
#pragma unroll
            for (int i = 0; i < M; i++) left[i] = a(row(i), k);
#pragma unroll
            for (int j = 0; j < N; j += 2) {
                T right = -b(row(j / 2), k);
#pragma unroll
                for (int i = 0; i < M; i += 2)
                    mma(at[i][j], at[i][j + 1], at[i + 1][j], at[i + 1][j + 1], left[i], left[i + 1], right);
            }
        } else {
#pragma unroll
            for (int k = 0; k < 4; k++)
                each([&](T &entry, int i, int j) { entry = minus_product(entry, a(i, k), b(j, k)); });
        }
    }
};

} // namespace
