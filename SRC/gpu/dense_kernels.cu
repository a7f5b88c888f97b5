/* dense_kernels.cu: the kernels of dense.h. */
#include "gpu/window.cuh"

extern "C" {
#include "gpu/dense.h"
}

namespace {

constexpr int THREADS = 128, MOVE_COLS = 8;

__global__ void __launch_bounds__(THREADS)
    factor_window(plu_device_lu lu, plu_pivot_tile d, plu_lu_front f, int pivot) {
    window diagonal(plu_dynamic_shared<scalar>(), min(d.order - pivot, (int)PLU_WINDOW));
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
        diagonal.solve<true>(corner + diagonal.size + i, ld);
        diagonal.solve<false>(corner + (int64_t)(diagonal.size + i) * ld, 1);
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
    cudaError_t error = plu_launch(factor_window, 1, THREADS, (size_t)plu_window_scalars(PLU_WINDOW) * sizeof(scalar),
                                   stream, shifted, *d, f, pivot);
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

const plu_dense_launchers PLU_NAME(dense_launchers) = {launch_window, launch_interchange, launch_move, launch_scatter};
