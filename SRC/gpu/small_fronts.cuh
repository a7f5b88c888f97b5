/* small_fronts.cuh: factors a front of one window in one block, which reads and writes each entry once. */
#pragma once
#include "gpu/symmetric_window.cuh"
#include "gpu/tile.cuh"

namespace {

using small_tile = warp_tile<scalar, 32, 16>;

template <class Window>
struct small_front {
    static constexpr bool SYMMETRIC = Window::SYMMETRIC;
    static constexpr int PANELS = SYMMETRIC ? 1 : 2;
    const plu_device_lu &lu;
    const plu_device_front &front;
    int s, u, ld, depth, warps;
    Window diagonal;
    scalar *lower, *upper; /* L21 and U12^T, with `depth` columns of length `ld` */

    __device__ small_front(const plu_device_lu &whole, const plu_device_front &one)
        : lu(whole), front(one), s(one.shape.s), u(one.shape.u), ld(plu_small_ld(u)), depth((s + 3) & ~3),
          warps((int)blockDim.x / 32), diagonal(plu_dynamic_shared<scalar>(), s),
          lower(plu_dynamic_shared<scalar>() + plu_window_scalars(s)), upper(lower + ld * depth) {}

    __device__ scalar *panel() const { return (scalar *)lu.panels + front.shape.panel; }
    __device__ scalar *lower_panel() const { return panel() + front.shape.below; }
    __device__ scalar *upper_panel() const { return panel() + front.shape.ld * s; }

    /* A warp takes its tiles one after the other, and would wait for the memory each time. */
    __device__ void prefetch() const {
        constexpr int LINE = 128 / sizeof(scalar);
        const int first = thread_index() * LINE, step = (int)blockDim.x * LINE;
        for (int k = first; k < (front.shape.ld + (PANELS - 1) * u) * s; k += step) plu_prefetch(panel() + k);
        const int children = front.shape.children;
        const plu_link own = lane_index() < children ? lu.tree.links[front.shape.child + lane_index()] : plu_link{};
        for (int c = 0; c < min(children, 32); c++) {
            const plu_link child = {__shfl_sync(ALL_LANES, own.contribution, c), 0, __shfl_sync(ALL_LANES, own.ld, c)};
            const int scalars = (int)plu_stairs_size(child.ld, SYMMETRIC ? PLU_CONTRIBUTION_STEP : 0, child.ld);
            for (int k = first; k < scalars; k += step)
                plu_prefetch((scalar *)lu.contributions + child.contribution + k);
        }
    }

    /* Strip 0 is the window; the others are 32 rows of each panel in turn. */
    __device__ void assemble() const {
        int halves = plu_pieces(s, 16), strips = 1 + PANELS * plu_pieces(u, 32);
        for (int job = warp_index(); job < strips * halves; job += warps) {
            int strip = halves == 1 ? job : job / 2, left = halves == 1 ? 0 : job % 2 * 16,
                top = (strip - 1) / PANELS * 32;
            bool in_upper = !SYMMETRIC && strip > 0 && strip % 2 == 0;
            int rows = strip == 0 ? s : u - top, from_ld = in_upper ? plu_upper_ld(&front.shape) : front.shape.ld;
            const scalar *from = strip == 0 ? panel() : (in_upper ? upper_panel() : lower_panel()) + top;
            small_tile tile;
            tile.load(from + left * from_ld, from_ld, rows, s - left);
            tile.gather<SYMMETRIC, false>(lu, front, strip == 0 ? 0 : s + top, left, rows, s - left, in_upper);
            int to_ld = strip == 0 ? PLU_WINDOW_LD : ld;
            scalar *to = strip == 0 ? diagonal.at : (in_upper ? upper : lower) + top;
            tile.store(to + left * to_ld, to_ld, strip == 0 ? PLU_WINDOW : rows,
                       (strip == 0 ? diagonal.padded() : depth) - left);
        }
    }

    __device__ void solve_panels() const {
        for (int strip = warp_index(); strip < PANELS * plu_pieces(u, 32); strip += warps) {
            int i = strip / PANELS * 32 + lane_index();
            if (i >= u) continue;
            bool in_upper = strip % PANELS;
            scalar *row = (in_upper ? upper : lower) + i, *to = (in_upper ? upper_panel() : lower_panel()) + i;
            if constexpr (SYMMETRIC) {
                diagonal.solve_row(row, ld, row, ld, upper + i, ld, lu.rule.hermitian);
                for (int k = s; k < depth; k++) upper[i + k * ld] = 0;
#pragma unroll 4
                for (int k = 0; k < s; k++) to[k * front.shape.ld] = row[k * ld];
            } else if (in_upper) {
                diagonal.template solve<false>(row, ld, to, plu_upper_ld(&front.shape));
            } else {
                diagonal.template solve<true>(row, ld, to, front.shape.ld);
            }
        }
    }

    /* A warp's way through the tiles of the contribution block, by columns; a symmetric one begins at the diagonal. The
     * first warp comes last, since it has the window to factor. */
    struct place {
        int index, left;
    };
    __device__ place advance(place at, int tiles) const {
        for (at.index += tiles; at.left < u && 32 * at.index >= u;) {
            at.left += 16;
            at.index += (SYMMETRIC ? at.left / 32 : 0) - plu_pieces(u, 32);
        }
        return at;
    }
    __device__ place first_place() const { return advance({0, 0}, warps - 1 - warp_index()); }

    __device__ __forceinline__ void gather(small_tile &tile, place at) const {
        const int top = 32 * at.index;
        if (at.left < u) tile.gather<SYMMETRIC, false>(lu, front, s + top, s + at.left, u - top, u - at.left, false);
    }

    __device__ __forceinline__ void form_contribution(small_tile &tile, bool gathered) const {
        const int first_ld = plu_upper_ld(&front.shape);
        const int step = plu_device_contribution_step(SYMMETRIC, front.shape.parent);
        for (place at = first_place(); at.left < u; at = advance(at, warps), tile = {}, gathered = false) {
            const int top = 32 * at.index, left = at.left;
            scalar *column = (scalar *)lu.contributions + front.contribution + plu_stairs_column(first_ld, step, left);
            if (!gathered) gather(tile, at);
            for (int k = 0; k < depth; k += 4)
                tile.subtract_product([&](int i, int l) { return lower[top + i + (k + l) * ld]; },
                                      [&](int j, int l) { return upper[left + j + (k + l) * ld]; });
            tile.store(column + top, plu_stairs_ld(first_ld, step, left), u - top, u - left);
        }
    }
};

template <class Window>
__global__ void __launch_bounds__(256, PLU_COMPLEX ? 1 : 2) small_fronts(plu_device_lu lu, const plu_task *tasks) {
    const plu_device_front front = lu.tree.fronts[tasks[blockIdx.x].front];
    small_front<Window> work(lu, front);
    small_tile first = {};
    if (work.s > 0) { /* or it is a collector */
        work.prefetch();
        work.assemble();
        __syncthreads();
        if (warp_index() == 0)
            work.diagonal.factor(lu, front.shape, 0);
        else
            work.gather(first, work.first_place());
        __syncthreads();
        if (warp_index() == work.warps - 1) work.diagonal.store(work.panel(), front.shape.ld);
        work.solve_panels();
        __syncthreads();
    }
    work.form_contribution(first, work.s > 0 && warp_index() > 0);
}

} // namespace
