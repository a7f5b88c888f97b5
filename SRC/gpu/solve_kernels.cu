/* solve_kernels.cu: the launchers of a solve, with the kernels that scale and permute its vectors. */
#include "gpu/leaf_columns.cuh"
#include "gpu/leaf_vector.cuh"
#include "gpu/solve_blocks.cuh"
#include "gpu/solve_vector.cuh"
#include "gpu/symmetric_window.cuh"

namespace {

constexpr int THREADS = 256;

/* A thread moves up to four columns of one row, and its neighbours the rest of that row. */
struct passage_share {
    int64_t row;
    int column;
    double scale = 1;
    scalar *at = nullptr; /* in the sweep's vectors; NULL past the last row */

    __device__ passage_share(const plu_sweep &sweep, const plu_passage &p) {
        const int shares = plu_pieces(sweep.pitch, 4), rows = THREADS / shares;
        row = (int64_t)blockIdx.x * rows + thread_index() / shares;
        column = thread_index() % shares * 4;
        if (thread_index() >= rows * shares || row >= p.vectors.rows) return;
        at = (scalar *)sweep.x + (p.position ? p.position[row] : row) * sweep.pitch + column;
        if (p.position) scale = p.scale[row];
    }
};

template <class Source>
__global__ void enter(plu_sweep sweep, plu_passage b) {
    plu_follow();
    const int64_t counters = sweep.pitch > 1 ? 3 * (int64_t)sweep.front_count : 0, all = (int64_t)gridDim.x * THREADS;
    for (int64_t k = grid_index(); k < counters; k += all) sweep.counters[k] = 0;
    for (int64_t k = grid_index(); k < sweep.awaited; k += all) ((scalar *)sweep.contributions)[k] = absent();
    const passage_share own(sweep, b);
    if (!own.at) return;
    lane_row<4> part;
#pragma unroll
    for (int k = 0, c = own.column; k < 4; k++, c++) {
        wide value =
            c < b.vectors.cols ? wide(((const Source *)b.vectors.values)[own.row + c * b.vectors.ld]) : wide(0);
        part.at[k] = scalar(conjugate_if(b.conjugate, value) * own.scale);
    }
    part.store(own.at, sweep.pitch > 1);
    if (sweep.pitch == 1) *own.at = as_present(part.at[0]);
}

template <class Source>
__global__ void leave(plu_sweep sweep, plu_passage x) {
    const passage_share own(sweep, x);
    plu_follow();
    if (!own.at) return;
    lane_row<4> part;
    part.load(own.at, sweep.pitch > 1);
    if (sweep.pitch == 1) part.at[0] = *own.at;
#pragma unroll
    for (int k = 0, c = own.column; k < 4; k++, c++)
        if (c < x.vectors.cols)
            ((Source *)x.vectors.values)[own.row + c * x.vectors.ld] =
                Source(conjugate_if(x.conjugate, wide(part.at[k])) * own.scale);
}

/* One block, since roots share rows and must be added in order. */
__global__ void deliver(plu_device_lu lu, plu_sweep sweep, const int32_t *roots, int32_t count) {
    for (int32_t r = 0; r < count; r++) {
        const plu_lu_front f = lu.tree.fronts[roots[r]].shape;
        const scalar *contribution = (const scalar *)sweep.contributions + sweep.first_row[roots[r]] * sweep.pitch;
        for (int k = thread_index(); k < f.u * sweep.pitch; k += (int)blockDim.x) {
            scalar &x =
                ((scalar *)sweep.x)[(int64_t)lu.tree.rows[f.rows + k / sweep.pitch] * sweep.pitch + k % sweep.pitch];
            x = as_present(x + contribution[k]);
        }
        __syncthreads();
    }
}

/* A thread for each entry. */
__global__ void divide(plu_device_lu lu, plu_sweep sweep, int32_t count) {
    const int64_t k = grid_index() / sweep.pitch;
    plu_follow();
    if (k >= count) return;
    const scalar *d = (const scalar *)lu.diagonal + k;
    const int part = lu.pivot_record[k].pair;
    const bool pair = part == PLU_FIRST_OF_PAIR;
    divide_entries(part, d[0], pair ? d[lu.n] : d[0], d[pair], lu.rule.hermitian, (scalar *)sweep.x + grid_index(),
                   sweep.pitch);
}

cudaError_t launch_divide(const plu_device_lu *lu, const plu_sweep *sweep, int32_t count, cudaStream_t stream) {
    return plu_launch_early(true, divide, blocks_for((int64_t)count * sweep->pitch, THREADS), THREADS, 0, stream, *lu,
                            *sweep, count);
}

cudaError_t launch_invert(const plu_device_lu *lu, const plu_solve_task *tasks, int32_t count, cudaStream_t stream) {
    return plu_launch(invert, dim3((unsigned)count, lu->tree.symmetric ? 1 : 2), BLOCK_THREADS,
                      sizeof(triangle<true, PLU_SOLVE_COLUMNS>), stream, *lu, tasks);
}

cudaError_t launch_deliver(const plu_device_lu *lu, const plu_sweep *sweep, const int32_t *roots, int32_t count,
                           cudaStream_t stream) {
    return plu_launch(deliver, count > 0, 1024, 0, stream, *lu, *sweep, roots, count);
}

unsigned passage_grid(const plu_passage *p) {
    return blocks_for(p->vectors.rows, THREADS / plu_pieces((int32_t)p->vectors.cols, 4));
}

cudaError_t launch_enter(const plu_sweep *sweep, const plu_passage *b, cudaStream_t stream) {
    return plu_launch(plu_is_single(b->source) ? enter<scalar> : enter<wide>, passage_grid(b), THREADS, 0, stream,
                      *sweep, *b);
}

cudaError_t launch_leave(const plu_sweep *sweep, const plu_passage *x, cudaStream_t stream) {
    return plu_launch_early(true, plu_is_single(x->source) ? leave<scalar> : leave<wide>, passage_grid(x), THREADS, 0,
                            stream, *sweep, *x);
}

cudaError_t launch_leaves(const plu_device_lu *lu, const plu_sweep *sweep, bool forward,
                          const plu_leaf_subtree *subtrees, const int32_t *fronts, int32_t count, cudaStream_t stream) {
    const auto one = forward ? leaves<leaf_vector, true> : leaves<leaf_vector, false>;
    const auto many = forward ? leaves<leaf_columns, true> : leaves<leaf_columns, false>;
    return plu_launch_early(true, sweep->pitch == 1 ? one : many, blocks_for(count, LEAF_WARPS), 32 * LEAF_WARPS, 0,
                            stream, *lu, *sweep, subtrees, fronts, count);
}

template <int Width>
cudaError_t launch_blocks_of(const plu_device_lu *lu, const plu_sweep *sweep, bool forward, const plu_solve_task *tasks,
                             int32_t count, cudaStream_t stream) {
    return plu_launch_early(true, forward ? blocks<true, Width> : blocks<false, Width>, (unsigned)count, BLOCK_THREADS,
                            sizeof(triangle<true, Width>), stream, *lu, *sweep, tasks);
}

cudaError_t launch_blocks(const plu_device_lu *lu, const plu_sweep *sweep, bool forward, const plu_solve_task *tasks,
                          int32_t count, cudaStream_t stream) {
    if (sweep->pitch == 1)
        return plu_launch_early(true, forward ? vector_blocks<true> : vector_blocks<false>, (unsigned)count,
                                BLOCK_THREADS, sizeof(triangle<true, VECTOR_WIDTH>), stream, *lu, *sweep, tasks);
    const auto launch = sweep->narrow ? launch_blocks_of<PLU_NARROW_SOLVE> : launch_blocks_of<PLU_SOLVE_COLUMNS>;
    return launch(lu, sweep, forward, tasks, count, stream);
}

} // namespace

const plu_solve_launchers PLU_NAME(solve_launchers) = {launch_enter,  launch_leave,  launch_leaves, launch_blocks,
                                                       launch_divide, launch_invert, launch_deliver};
