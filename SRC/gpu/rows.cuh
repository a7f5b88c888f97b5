/* rows.cuh: how kernels walk a CSR matrix. A team of 1, 2, ... or 32 neighbouring lanes takes each short row. For the
 * long rows the entries are cut into equal chunks, and a warp takes what they have in each. The warp that is last to
 * finish its piece of a row combines all the pieces, in an order that follows from the pattern alone.
 *
 * A job's `visit` takes a lane's share of a row. If it returns a partial result, the lanes' are combined by the
 * result's `take`, and the whole warp calls the job's `finish` with the row's. */
#pragma once
#include "gpu/scalar.cuh"

#include <string.h>
#include <type_traits>

extern "C" {
#include "gpu/matrix_kernels.h"
}

namespace {

constexpr int ROW_THREADS = 256, MOST_PER_LANE = 32, LEAST_CHUNK = 256;

/* The lane's entries are begin, begin + step, ... below end. In `finish` one lane of each row leads, and a long row
 * has no entries. */
struct row_share {
    int64_t row, begin, end;
    int step;
    bool leads;
};

struct row_walk {
    int team, longest; /* lanes for a short row, and its most entries */
    int64_t chunk;     /* entries; a multiple of `longest` */
    int chunks;
    unsigned chunk_blocks; /* these come first in the grid */
    plu_row_pieces *pieces;

    /* A team has about two entries a lane. The columns of a grid share the chunks. */
    row_walk(const plu_csr &a, int columns, plu_row_pieces *zeroed) : team(1), pieces(zeroed) {
        while (team < 32 && (int64_t)team * 3 * a.rows < a.nnz) team *= 2;
        longest = MOST_PER_LANE * team;
        chunk = plu_round_up(PLU_MAX(plu_ceil_div(a.nnz, PLU_ROW_CHUNKS / columns), LEAST_CHUNK), longest);
        chunks = (int)plu_ceil_div(a.nnz, chunk);
        chunk_blocks = blocks_for(chunks, ROW_THREADS / 32);
    }
};

/* Gives each lane its team's result. */
template <class Partial>
__device__ inline Partial team_total(Partial own, int size) {
    for (int distance = size / 2; distance > 0; distance /= 2) {
        double words[sizeof(Partial) / sizeof(double)];
        Partial other;
        memcpy(words, &own, sizeof own);
#pragma unroll
        for (double &word : words) word = __shfl_xor_sync(ALL_LANES, word, distance);
        memcpy(&other, words, sizeof other);
        own.take(other);
    }
    return own;
}

/* A row's pieces lie in the chunks from `first` to `last`. Returns whether this one completes the row, and then makes
 * it the row's result. Each chunk has a place for a row that began earlier, and one for a row that goes on. */
template <class Partial>
__device__ inline bool join_pieces(const row_walk &walk, int first, int own, int last, Partial &piece) {
    static_assert(sizeof(Partial) <= sizeof walk.pieces->partial[0][0]);
    const int base = (int)blockIdx.y * walk.chunks, lane = lane_index();
    auto place = [&](int chunk) { return (Partial *)walk.pieces->partial[base + chunk][chunk == first]; };
    int earlier = 0;
    if (lane == 0) {
        *place(own) = piece;
        __threadfence();
        earlier = atomicAdd(&walk.pieces->arrivals[base + first], 1);
        __threadfence();
    }
    __syncwarp();
    if (__shfl_sync(ALL_LANES, earlier, 0) < last - first) return false;
    piece = {};
    for (int chunk = first + lane, turn = 0; chunk - lane <= last; chunk += 32, turn++) { /* as a tree, for accuracy */
        const Partial some = team_total(chunk <= last ? *place(chunk) : Partial{}, 32);
        if (lane == turn % 32) piece.take(some);
    }
    piece = team_total(piece, 32);
    return true;
}

template <class Job>
constexpr bool HAS_RESULT = !std::is_void_v<decltype(std::declval<Job>().visit(row_share{}))>;

/* A long row's first piece also has the entries before the row's first probe. */
template <class Job>
__device__ inline void walk_piece(const plu_csr &a, const row_walk &walk, int chunk, int32_t row, const Job &job) {
    const int64_t begin = a.start[row], end = a.start[row + 1];
    const int first = (int)((begin + walk.longest - 1) / walk.chunk), last = (int)((end - 1) / walk.chunk);
    const row_share share = {row, (chunk == first ? begin : chunk * walk.chunk) + lane_index(),
                             chunk == last ? end : (chunk + 1) * walk.chunk, 32, false};
    if constexpr (HAS_RESULT<Job>) {
        auto total = team_total(job.visit(share), 32);
        if (first == last || join_pieces(walk, first, chunk, last, total))
            job.finish({row, 0, 0, 32, lane_index() == 0}, total);
    } else {
        job.visit(share);
    }
}

/* Every multiple of `longest` is probed for its row, so no long row is missed. */
template <class Job>
__device__ inline void walk_chunk(const plu_csr &a, const row_walk &walk, int chunk, const Job &job) {
    const int64_t from = chunk * walk.chunk, to = PLU_MIN(from + walk.chunk, a.nnz);
    for (int64_t probes = from; probes < to; probes += 32 * (int64_t)walk.longest) {
        const int64_t k = probes + (int64_t)lane_index() * walk.longest;
        const int32_t row = plu_row_of_entry(&a, k < to ? k : probes);
        const bool found =
            k < to && a.start[row + 1] - a.start[row] > walk.longest && (k == from || k - walk.longest < a.start[row]);
        for (unsigned finders = __ballot_sync(ALL_LANES, found); finders; finders &= finders - 1)
            walk_piece(a, walk, chunk, __shfl_sync(ALL_LANES, row, __ffs((int)finders) - 1), job);
    }
}

template <class Job>
__device__ inline void walk_short_row(const plu_csr &a, const row_walk &walk, const Job &job) {
    const int member = thread_index() & (walk.team - 1);
    const int64_t own = (grid_index() - (int64_t)walk.chunk_blocks * ROW_THREADS) >> (__ffs(walk.team) - 1);
    const int64_t row = PLU_MIN(own, a.rows - 1), begin = a.start[row], end = a.start[row + 1];
    const bool taken = own == row && end - begin <= walk.longest;
    const row_share share = {row, begin + member, taken ? end : begin, walk.team, taken && member == 0};
    if constexpr (HAS_RESULT<Job>)
        job.finish(share, team_total(job.visit(share), walk.team));
    else
        job.visit(share);
}

template <class Job>
__global__ void walk_rows(plu_csr a, row_walk walk, Job job) {
    if (blockIdx.x >= walk.chunk_blocks)
        walk_short_row(a, walk, job);
    else if (grid_index() / 32 < walk.chunks)
        walk_chunk(a, walk, (int)(grid_index() / 32), job);
}

/* `pieces` may be NULL for a job without results. */
template <class Job>
cudaError_t launch_rows(const plu_csr &a, const Job &job, plu_row_pieces *pieces, cudaStream_t stream,
                        int columns = 1) {
    const row_walk walk(a, columns, pieces);
    const dim3 grid(walk.chunk_blocks + blocks_for((int64_t)a.rows * walk.team, ROW_THREADS), (unsigned)columns);
    return plu_launch(walk_rows<Job>, grid, ROW_THREADS, 0, stream, a, walk, job);
}

template <class Job>
cudaError_t launch_long_rows(const plu_csr &a, const Job &job, cudaStream_t stream) {
    const row_walk walk(a, 1, nullptr);
    return plu_launch(walk_rows<Job>, walk.chunk_blocks, ROW_THREADS, 0, stream, a, walk, job);
}

} // namespace
