/* factor_kernels.cu: the launchers of the factorization, with the kernels that fill and inspect the panels. */
#include "gpu/fused_fronts.cuh"
#include "gpu/rows.cuh"
#include "gpu/small_fronts.cuh"
#include "gpu/tiled_fronts.cuh"

extern "C" {
#include "analyze/sorted.h"
#include "gpu/launchers.h"
}

namespace {

/* Eight threads for each front. */
__global__ void mark_pivots(plu_device_tree tree, plu_entry_map map) {
    const int64_t front = grid_index() / 8;
    if (front >= map.front_count) return;
    const plu_lu_front &f = tree.fronts[front].shape;
    for (int k = thread_index() % 8; k < f.s; k += 8) map.front_at[f.first + k] = (int32_t)front;
}

/* An entry lies in the front that has the earlier of its row and its column among its pivots. */
struct map_entries {
    plu_device_tree tree;
    plu_csr a;
    plu_entry_map map;

    __device__ int64_t target_of(int32_t row, int32_t col) const {
        if (min(row, col) >= map.first_open || (tree.symmetric && col > row)) return -1;
        const plu_lu_front f = tree.fronts[map.front_at[min(row, col)]].shape;
        const int32_t later = max(row, col);
        const int32_t index = later < f.first + f.s ? -1 : plu_count_below(tree.rows + f.rows, f.u, later);
        if (index >= 0 && col > row) return plu_upper_panel(&f) + (int64_t)(row - f.first) * plu_upper_ld(&f) + index;
        return f.panel + plu_stairs_column(f.ld, tree.symmetric ? PLU_PANEL_STEP : 0, col - f.first) +
               (index < 0 ? row - f.first : f.below + index);
    }

    __device__ void visit(row_share r) const {
        for (int64_t k = r.begin; k < r.end; k += r.step)
            map.target[k] = target_of(map.row_position[r.row], map.col_position[a.col[k]]);
    }
};

template <class Source>
struct load {
    plu_scaled s;
    const int64_t *target;
    scalar *panels;

    __device__ void visit(row_share r) const {
        for (int64_t k = r.begin; k < r.end; k += r.step)
            if (target[k] >= 0)
                panels[target[k]] =
                    scalar(wide(((const Source *)s.a.values)[k]) * s.row_scale[r.row] * s.col_scale[s.a.col[k]]);
    }
};

/* A warp for each window. The front is refused if the rule would have interchanged rows or replaced a pivot. */
__global__ void inspect(plu_device_lu lu, int32_t front) {
    const plu_lu_front f = lu.tree.fronts[front].shape;
    int pivot = (int)blockIdx.x * PLU_WINDOW, lane = lane_index();
    bool valid = pivot + lane < f.s, sound = true;
    real size = 0, threshold = (real)lu.rule.threshold;
    if (valid) {
        const scalar *row = (const scalar *)lu.panels + f.panel + pivot + lane + (int64_t)pivot * f.ld;
        size = abs1(row[lane * f.ld]);
        sound = size >= (real)lu.rule.tiny && size - size == 0;
        for (int j = 0; j < lane; j++) sound &= abs1(row[j * f.ld]) * threshold <= 1;
        lu.pivot_record[f.first + pivot + lane].row = (uint8_t)lane;
    }
    tally_smallest(lu.tally, size, valid, f.first + pivot);
    if (__all_sync(ALL_LANES, sound) || lane != 0) return;
    lu.refused[front] = 1;
    atomicAdd(&lu.tally->refused, 1ULL);
}

/* A warp for each front. Only symmetric factors have the entries beside the pivots. */
__global__ void diagonal(plu_device_lu lu, scalar *pivots) {
    const plu_lu_front f = lu.tree.fronts[blockIdx.x].shape;
    for (int k = lane_index(); k < f.s; k += 32) {
        const strided own = strided::in_stairs(lu.panels, f.panel, f.ld, lu.tree.symmetric ? PLU_PANEL_STEP : 0, k, k);
        pivots[f.first + k] = *own.at;
        if (lu.tree.symmetric)
            pivots[(int64_t)lu.n + f.first + k] =
                lu.pivot_record[f.first + k].pair == PLU_FIRST_OF_PAIR ? own(0, 1) : scalar(0);
    }
}

__global__ void scatter(int64_t count, const scalar *values, const int64_t *target, scalar *panels) {
    int64_t k = grid_index();
    if (k < count) panels[target[k]] = values[k];
}

/* The bus is saturated by a few blocks, which leaves the device to the next stage. */
constexpr int MOVING_BLOCKS = 16, MOVING_THREADS = 1024;

__global__ void move_pieces(int64_t count, const plu_copy_piece *pieces, const scalar *from, scalar *to) {
    for (int64_t p = grid_index() / 32; p < count; p += MOVING_BLOCKS * MOVING_THREADS / 32) {
        const plu_copy_piece piece = pieces[p];
#pragma unroll 4
        for (int64_t k = lane_index(); k < piece.length; k += 32) to[piece.to + k] = from[piece.from + k];
    }
}

cudaError_t launch_scatter(int64_t count, const void *values, const int64_t *target, void *panels,
                           cudaStream_t stream) {
    return plu_launch(scatter, blocks_for(count, 256), 256, 0, stream, count, (const scalar *)values, target,
                      (scalar *)panels);
}

cudaError_t launch_move(int64_t count, const plu_copy_piece *pieces, const void *from, void *to, cudaStream_t stream) {
    return plu_launch(move_pieces, MOVING_BLOCKS, MOVING_THREADS, 0, stream, count, pieces, (const scalar *)from,
                      (scalar *)to);
}

cudaError_t launch_map(const plu_device_lu *lu, const plu_csr *a, const plu_entry_map *map, cudaStream_t stream) {
    cudaError_t error = plu_launch(mark_pivots, blocks_for(map->front_count, 32), 256, 0, stream, lu->tree, *map);
    return error ? error : launch_rows(*a, map_entries{lu->tree, *a, *map}, nullptr, stream);
}

cudaError_t launch_load(const plu_scaled *a, const int64_t *target, void *panels, cudaStream_t stream) {
    return plu_is_single(a->a.type) ? launch_rows(a->a, load<scalar>{*a, target, (scalar *)panels}, nullptr, stream)
                                    : launch_rows(a->a, load<wide>{*a, target, (scalar *)panels}, nullptr, stream);
}

cudaError_t launch_fused(const plu_device_lu *lu, const plu_task *subtrees, int32_t count, cudaStream_t stream) {
    return plu_launch(lu->tree.symmetric ? fused_fronts<symmetric_window> : fused_fronts<window>, (unsigned)count, 32,
                      fused_shared_bytes(lu->tree.symmetric), stream, *lu, subtrees);
}

cudaError_t launch_small(const plu_device_lu *lu, const plu_task *tasks, int32_t count, int threads, int32_t scalars,
                         bool early, cudaStream_t stream) {
    return plu_launch_early(early, lu->tree.symmetric ? small_fronts<symmetric_window> : small_fronts<window>,
                            (unsigned)count, (unsigned)threads, (size_t)scalars * sizeof(scalar), stream, *lu, tasks);
}

cudaError_t launch_tiles(const plu_device_lu *lu, const plu_task *tasks, int32_t count, bool factors, bool early,
                         cudaStream_t stream) {
    return plu_launch_early(early, lu->tree.symmetric ? tiled_fronts<symmetric_window> : tiled_fronts<window>,
                            (unsigned)count, TILE_THREADS, tile_shared_bytes(), stream, *lu, tasks, factors);
}

cudaError_t launch_inspect(const plu_device_lu *lu, int32_t front, int32_t s, cudaStream_t stream) {
    return plu_launch(inspect, blocks_for(s, PLU_WINDOW), 32, 0, stream, *lu, front);
}

cudaError_t launch_diagonal(const plu_device_lu *lu, int32_t front_count, void *pivots, cudaStream_t stream) {
    return plu_launch(diagonal, (unsigned)front_count, 32, 0, stream, *lu, (scalar *)pivots);
}

} // namespace

const plu_factor_launchers PLU_NAME(factor_launchers) = {launch_map,      launch_load,    launch_fused,
                                                         launch_small,    launch_tiles,   launch_inspect,
                                                         launch_diagonal, launch_scatter, launch_move};
