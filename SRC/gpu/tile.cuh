/* tile.cuh: a matrix tile in a warp's registers, laid out as the tensor cores want it.
 * With g = lane / 4 and t = lane % 4, a lane holds at[i][j] = entry (8 i + g, 8 (j / 2) + 2 t + j % 2). */
#pragma once
#include "gpu/factors.h"
#include "gpu/scalar.cuh"

namespace {

/* A child's block, and the words of its mask that have the lane's row and the lane's column. */
struct child_answer {
    plu_link link;
    plu_mask rows, cols;
};

/* The index that a child has for row i of its parent, or -1. */
__device__ inline int child_index(plu_mask mask, int i) {
    unsigned bit = 1U << (i % 32);
    return mask.bits & bit ? mask.before + __popc(mask.bits & (bit - 1)) : -1;
}
[[maybe_unused]] __device__ inline int child_index(const plu_mask *masks, int i) {
    return child_index(masks[i / 32], i);
}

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

    __device__ __forceinline__ void add(const scalar *from, int ld, int rows, int cols) {
        each([&](T &entry, int i, int j) { entry += i < rows && j < cols ? T(from[i + j * ld]) : T(0); });
    }

    __device__ __forceinline__ void store(scalar *to, int ld, int rows, int cols) {
        each([&](T &entry, int i, int j) {
            if (i < rows && j < cols) to[i + j * ld] = scalar(entry);
        });
    }

    /* Adds the children's share of the front's rows and columns from (top, left); or, transposed, of its columns from
     * `top` and its rows from `left`. Symmetric children have nothing above the diagonal. */
    template <bool Symmetric>
    __device__ __forceinline__ void gather(const plu_device_lu &lu, const plu_device_front &front, int top, int left,
                                           int rows, int cols, bool transposed) {
        const plu_mask *masks = lu.tree.masks + front.masks;
        const int lane = lane_index();
        /* What is asked of the next child is on its way while this one's entries are. */
        auto ask = [&](int c) {
            const plu_mask *own = masks + (int64_t)c * PLU_MASK_WORDS(&front.shape);
            if (c >= front.shape.children) return child_answer{};
            return child_answer{lu.tree.links[front.shape.child + c], lane < rows ? own[(top + lane) / 32] : plu_mask{},
                                lane < cols && lane < Cols ? own[(left + lane) / 32] : plu_mask{}};
        };
        child_answer next = ask(0);
        for (int c = 0; c < front.shape.children; c++) {
            const plu_link child = next.link;
            const scalar *contribution = (const scalar *)lu.contributions + child.contribution;
            const int my_row = child_index(next.rows, top + lane), my_col = child_index(next.cols, left + lane);
            next = ask(c + 1);
            if (!__any_sync(ALL_LANES, my_row >= 0) || !__any_sync(ALL_LANES, my_col >= 0)) continue;
            int64_t row_step = transposed ? child.ld : 1, col_step = transposed ? 1 : child.ld;
            int child_row[M];
#pragma unroll
            for (int i = 0; i < M; i++) child_row[i] = __shfl_sync(ALL_LANES, my_row, row(i));
                /* Loads are issued in bunches, ahead of the sums that need them. */
#pragma unroll
            for (int first = 0; first < N; first += 4) {
                T term[4][M];
#pragma unroll
                for (int j = 0; j < 4; j++) {
                    int child_col = __shfl_sync(ALL_LANES, my_col, col(first + j));
                    int64_t column = Symmetric ? plu_stairs_column(child.ld, PLU_CONTRIBUTION_STEP, child_col)
                                               : child_col * col_step;
#pragma unroll
                    for (int i = 0; i < M; i++)
                        term[j][i] = (child_col | (child_row[i] - (Symmetric ? child_col : 0))) >= 0
                                         ? contribution[child_row[i] * row_step + column]
                                         : T(0);
                }
#pragma unroll
                for (int j = 0; j < 4; j++)
#pragma unroll
                    for (int i = 0; i < M; i++) at[i][first + j] += term[j][i];
            }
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

    /* Subtracts A B^T, for four columns of A and B in shared memory. Single precision has no exact tensor cores. */
    __device__ __forceinline__ void subtract_product(const scalar *a, const scalar *b, int ld) {
        if constexpr (sizeof(real) == sizeof(double)) {
            int own = lane_index() / 4 + lane_index() % 4 * ld;
            T left[M];
#pragma unroll
            for (int i = 0; i < M; i++) left[i] = a[own + 8 * i];
#pragma unroll
            for (int j = 0; j < N; j += 2) {
                T right = -b[own + 4 * j];
#pragma unroll
                for (int i = 0; i < M; i += 2)
                    mma(at[i][j], at[i][j + 1], at[i + 1][j], at[i + 1][j + 1], left[i], left[i + 1], right);
            }
        } else {
#pragma unroll
            for (int k = 0; k < 4; k++)
                each([&](T &entry, int i, int j) { entry = minus_product(entry, a[i + k * ld], b[j + k * ld]); });
        }
    }
};

} // namespace
