/* fused_fronts.cuh: a warp factors the fronts of a subtree of fused.h in turn. Each is assembled whole in shared
 * memory, with a lane for each row. */
#pragma once
#include "gpu/symmetric_window.cuh"
#include "gpu/tile.cuh"

namespace {

constexpr int FUSED_BUNCH = 4;

/* The front is a window with later unknowns. A symmetric one is factored in a copy of its pivots. */
inline size_t fused_shared_bytes(bool symmetric) {
    return sizeof(scalar) * (size_t)(PLU_FUSED_STACK + plu_window_scalars(PLU_WINDOW) +
                                     symmetric * plu_window_scalars(PLU_FUSED_PIVOTS));
}

template <class Window>
struct fused_front {
    static constexpr bool SYMMETRIC = Window::SYMMETRIC;
    static constexpr int LD = PLU_WINDOW_LD;
    const plu_device_lu &lu;
    const plu_device_front front;
    const int s = front.shape.s, u = front.shape.u, order = s + u, lane = lane_index();
    const bool is_later = lane >= s && lane < order;
    scalar *const stack = plu_dynamic_shared<scalar>();
    const window whole{stack + PLU_FUSED_STACK, s};
    scalar *const at = whole.at;
    scalar *const lower = (scalar *)lu.panels + front.shape.panel, *const upper = lower + order * s;

    __device__ void load() const {
        for (int k = 0; k < s; k++) {
            if (lane < order) plu_copy_async(&at[lane + k * LD], lower + lane + k * order, true);
            if (!SYMMETRIC && is_later) plu_copy_async(&at[k + lane * LD], upper + (lane - s) + k * u, true);
        }
        plu_copy_commit();
#pragma unroll 4
        for (int j = s; lane >= s && j < order; j++) at[lane + j * LD] = scalar(0);
    }

    /* The child has the rows and columns of the front that are in `bits`. */
    __device__ void extend_add(unsigned bits, const scalar *block) const {
        const int size = __popc(bits), row = child_index(plu_mask{bits, 0}, lane);
        const int columns = SYMMETRIC ? row + 1 : row < 0 ? 0 : size;
        for (int first = 0; first < size; first += FUSED_BUNCH) {
            scalar *to[FUSED_BUNCH], sum[FUSED_BUNCH];
#pragma unroll
            for (int k = 0; k < FUSED_BUNCH; k++, bits &= bits - 1) {
                to[k] = first + k < columns ? &at[lane + (__ffs((int)bits) - 1) * LD] : nullptr;
                sum[k] = to[k] ? *to[k] + block[row + (first + k) * size] : scalar(0);
            }
#pragma unroll
            for (int k = 0; k < FUSED_BUNCH; k++)
                if (to[k]) *to[k] = sum[k];
        }
    }

    __device__ void assemble() const {
        const bool has_child = lane < front.shape.children;
        load();
        const unsigned bits = has_child ? lu.tree.masks[front.masks + lane].bits : 0;
        const int offset = has_child ? (int)lu.tree.links[front.shape.child + lane].contribution : 0;
        plu_copy_wait<0>();
        __syncwarp();
        for (int c = 0; c < front.shape.children; c++)
            extend_add(__shfl_sync(ALL_LANES, bits, c), stack + __shfl_sync(ALL_LANES, offset, c));
        __syncwarp();
    }

    __device__ void factor_lu(scalar *contribution) const {
        whole.factor(lu, front.shape, 0, u);
#pragma unroll 2
        for (int k = 0; k < s; k++) {
            if (lane < order) lower[lane + k * order] = at[lane + k * LD];
            if (is_later) upper[(lane - s) + k * u] = at[k + lane * LD];
        }
#pragma unroll 4
        for (int j = 0; is_later && j < u; j++) contribution[(lane - s) + j * u] = at[lane + (s + j) * LD];
    }

    /* A later row's lane takes its column too. */
    __device__ void factor_symmetric(scalar *contribution) const {
        const symmetric_window diagonal(at + PLU_WINDOW * LD, s);
        for (int j = 0; j < diagonal.padded(); j++)
            diagonal.entry(lane, j) = lane < s && j < s ? at[lane + j * LD] : scalar(0);
        __syncwarp();
        diagonal.factor(lu, front.shape, 0);
        diagonal.store(lower, order);
        if (is_later) diagonal.solve_row(at + lane, LD, at + lane, LD, at + lane * LD, 1, lu.rule.hermitian);
#pragma unroll 4
        for (int k = 0; is_later && k < s; k++) lower[lane + k * order] = at[lane + k * LD];
        __syncwarp();
        form_contribution(contribution);
    }

    __device__ void form_contribution(scalar *to) const {
        const int end = is_later ? lane + 1 : 0;
        for (int first = s; first < end; first += FUSED_BUNCH) {
            scalar sum[FUSED_BUNCH] = {};
            int column[FUSED_BUNCH];
#pragma unroll
            for (int j = 0; j < FUSED_BUNCH; j++) column[j] = min(first + j, order - 1) * LD;
#pragma unroll 2
            for (int k = 0; k < s; k++)
#pragma unroll
                for (int j = 0; j < FUSED_BUNCH; j++)
                    sum[j] = minus_product(sum[j], at[lane + k * LD], at[k + column[j]]);
#pragma unroll
            for (int j = 0; j < FUSED_BUNCH; j++) sum[j] += at[lane + column[j]];
#pragma unroll
            for (int j = 0; j < FUSED_BUNCH; j++)
                if (first + j < end) to[(lane - s) + (first + j - s) * u] = sum[j];
        }
    }

    __device__ void run(bool is_root) const {
        assemble();
        scalar *contribution = (is_root ? (scalar *)lu.contributions : stack) + front.contribution;
        if constexpr (SYMMETRIC)
            factor_symmetric(contribution);
        else
            factor_lu(contribution);
        __syncwarp();
    }
};

/* The subtree's panels lie in one piece. */
template <class Window>
__global__ void __launch_bounds__(32) fused_fronts(plu_device_lu lu, const plu_task *subtrees) {
    const plu_task subtree = subtrees[blockIdx.x];
    const plu_lu_front &root = lu.tree.fronts[subtree.front].shape;
    plu_device_front next = lu.tree.fronts[subtree.index];
    const int64_t end = root.panel + (root.ld + (Window::SYMMETRIC ? 0 : root.u)) * root.s;
    constexpr int LINE = 128 / sizeof(scalar);
    for (int64_t k = next.shape.panel + lane_index() * LINE; k < end; k += 32 * LINE)
        plu_prefetch((scalar *)lu.panels + k);
#pragma unroll 1
    for (int32_t f = subtree.index; f <= subtree.front; f++) {
        const fused_front<Window> work{lu, next};
        next = lu.tree.fronts[min(f + 1, subtree.front)];
        work.run(f == subtree.front);
    }
}

} // namespace
