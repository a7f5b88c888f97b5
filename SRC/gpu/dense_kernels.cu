/* dense_kernels.cu: the kernels of dense.h. */
#include "gpu/symmetric_window.cuh"

extern "C" {
#include "gpu/dense.h"
}

namespace {

constexpr int THREADS = 128, MOVE_COLS = 8;

/* A symmetric tile gets its U above the diagonal too, for the product that follows. */
template <class Window>
__global__ void __launch_bounds__(THREADS)
    factor_window(plu_device_lu lu, plu_pivot_tile d, plu_lu_front f, int pivot) {
    Window diagonal(plu_dynamic_shared<scalar>(), min(d.order - pivot, (int)PLU_WINDOW));
    const int ld = (int)d.lu.ld, rest = d.order - pivot - diagonal.size;
    scalar *corner = (scalar *)d.lu.at + pivot + (int64_t)pivot * ld;
    diagonal.load(corner, ld, warp_index(), THREADS / 32);
    __syncthreads();
    if (warp_index() == 0) {
        diagonal.factor(lu, f, pivot);
        diagonal.store(corner, ld);
    }
    __syncthreads();
    for (int i = thread_index(); i < rest; i += THREADS) {
        scalar *row = corner + diagonal.size + i, *column = corner + (int64_t)(diagonal.size + i) * ld;
        if constexpr (Window::SYMMETRIC) {
            diagonal.solve_row(row, ld, row, ld, column, 1, lu.rule.hermitian);
        } else {
            diagonal.template solve<true>(row, ld);
            diagonal.template solve<false>(column, 1);
        }
    }
}

/* A warp for each window of each vector. */
__global__ void interchange(const plu_pivot *pivot_record, int order, bool undo, int32_t count, scalar *x, int64_t step,
                            int64_t pitch) {
    const int64_t vector = grid_index() / 32;
    const int first = (int)blockIdx.y * PLU_WINDOW, own = first + lane_index();
    const int other = own < order ? first + pivot_record[own].row : own;
    const bool moves = vector < count && other != own;
    scalar entry = moves ? x[(undo ? own : other) * step + vector * pitch] : scalar(0);
    __syncwarp();
    if (moves) x[(undo ? other : own) * step + vector * pitch] = entry;
}

__device__ inline scalar &entry_of(const plu_selection &s, int i, int j) {
    return ((scalar *)s.tile.at)[(s.rows ? s.rows[i] : i) + (s.cols ? s.cols[j] : j) * s.tile.ld];
}

__global__ void move_entries(bool add, int m, int n, plu_selection from, plu_selection to) {
    const int i = (int)blockIdx.y * THREADS + thread_index(), first = (int)blockIdx.x * MOVE_COLS;
    for (int j = first; i < m && j < min(n, first + MOVE_COLS); j++)
        entry_of(to, i, j) = add ? entry_of(to, i, j) + entry_of(from, i, j) : entry_of(from, i, j);
}

__global__ void scatter(int64_t count, const int64_t *offsets, const scalar *values, scalar *to) {
    if (int64_t k = grid_index(); k < count) to[offsets[k]] = values[k];
}

/* A thread for each row of X and pivot. */
__global__ void divide(plu_pivot_tile d, bool hermitian, int m, plu_dense_tile x) {
    const int64_t i = grid_index(), k = blockIdx.y;
    const scalar *block = (const scalar *)d.lu.at + k * (d.lu.ld + 1);
    const int part = d.pivot_record[k].pair, pair = part == PLU_FIRST_OF_PAIR;
    if (i < m)
        divide_entries(part, block[0], block[pair * d.lu.ld], block[pair * (d.lu.ld + 1)], hermitian,
                       (scalar *)x.at + i + k * x.ld, x.ld);
}

/* The same. Without `to`, X is conjugated in place; with it, transposed into that. */
__global__ void turn(int m, plu_dense_tile x, plu_dense_tile to) {
    const int64_t i = grid_index(), k = blockIdx.y;
    if (i >= m) return;
    scalar &own = ((scalar *)x.at)[i + k * x.ld];
    if (to.at)
        ((scalar *)to.at)[k + i * to.ld] = own;
    else
        own = conjugate_if(true, own);
}

cudaError_t launch_divide(const plu_pivot_tile *d, bool hermitian, int32_t m, plu_dense_tile x, cudaStream_t stream) {
    return plu_launch(divide, dim3(blocks_for(m, THREADS), (unsigned)d->order), THREADS, 0, stream, *d, hermitian, m,
                      x);
}

cudaError_t launch_transpose(int32_t m, int32_t n, plu_dense_tile x, plu_dense_tile to, cudaStream_t stream) {
    return plu_launch(turn, dim3(blocks_for(m, THREADS), (unsigned)n), THREADS, 0, stream, m, x, to);
}

cudaError_t launch_conjugate(int32_t m, int32_t n, plu_dense_tile x, cudaStream_t stream) {
    return launch_transpose(m, n, x, {}, stream);
}

cudaError_t launch_interchange(const plu_pivot_tile *d, bool undo, int32_t count, void *x, int64_t step, int64_t pitch,
                               cudaStream_t stream) {
    return plu_launch(interchange, dim3(blocks_for(count, THREADS / 32), blocks_for(d->order, PLU_WINDOW)), THREADS, 0,
                      stream, (const plu_pivot *)d->pivot_record, d->order, undo, count, (scalar *)x, step, pitch);
}

cudaError_t launch_window(const plu_device_lu *lu, const plu_pivot_tile *d, int32_t pivot, int32_t position,
                          bool ends_root, cudaStream_t stream) {
    /* The window records its pivot rows by position. */
    plu_device_lu shifted = *lu;
    shifted.pivot_record = (plu_pivot *)((uintptr_t)d->pivot_record - (uintptr_t)position * sizeof(plu_pivot));
    plu_lu_front f = {};
    f.first = position;
    f.s = d->order;
    f.u = !ends_root;
    cudaError_t error =
        plu_launch(lu->rule.symmetric ? factor_window<symmetric_window> : factor_window<window>, 1, THREADS,
                   (size_t)plu_window_scalars(PLU_WINDOW) * sizeof(scalar), stream, shifted, *d, f, pivot);
    const plu_pivot_tile own = {d->lu, PLU_MIN(d->order - pivot, (int)PLU_WINDOW), d->pivot_record + pivot};
    return error ? error : launch_interchange(&own, false, pivot, (scalar *)d->lu.at + pivot, 1, d->lu.ld, stream);
}

cudaError_t launch_move(bool add, int32_t m, int32_t n, plu_selection from, plu_selection to, cudaStream_t stream) {
    return plu_launch(move_entries, dim3(blocks_for(n, MOVE_COLS), blocks_for(m, THREADS)), THREADS, 0, stream, add, m,
                      n, from, to);
}

cudaError_t launch_scatter(int64_t count, const int64_t *offsets, const void *values, void *to, cudaStream_t stream) {
    return plu_launch(scatter, blocks_for(count, THREADS), THREADS, 0, stream, count, offsets, (const scalar *)values,
                      (scalar *)to);
}

} // namespace

const plu_dense_launchers PLU_NAME(dense_launchers) = {
    launch_window, launch_interchange, launch_divide, launch_transpose, launch_conjugate, launch_move, launch_scatter};
