/* rows.cuh: how kernels walk a CSR matrix: a team of 1, 2, ... or 32 neighbouring lanes takes each row. */
#pragma once
#include "gpu/scalar.cuh"

extern "C" {
#include "matrix/csr.h"
}

namespace {

constexpr int ROW_THREADS = 256;

/* About two entries a lane. */
inline int team_size(const plu_csr &a) {
    int size = 1;
    while (size < 32 && (int64_t)size * 3 * a.rows < a.nnz) size *= 2;
    return size;
}

inline unsigned row_blocks(const plu_csr &a) { return blocks_for((int64_t)a.rows * team_size(a), ROW_THREADS); }

/* The calling lane's entries are begin, begin + size, ... below end. Lanes past the last row have none. */
struct team_row {
    int64_t row, begin, end;
    bool leads;

    __device__ team_row(const plu_csr &a, int size) {
        int member = thread_index() & (size - 1);
        row = grid_index() >> (__ffs(size) - 1);
        leads = row < a.rows && member == 0;
        begin = row < a.rows ? a.start[row] + member : 0;
        end = row < a.rows ? a.start[row + 1] : 0;
    }
};

template <class T>
__device__ inline T team_sum(T x, int size) {
    for (int distance = size / 2; distance > 0; distance /= 2) x += from_lane(x, lane_index() ^ distance);
    return x;
}

[[maybe_unused]] __device__ inline double team_sum_real(double x, int size) {
    for (int distance = size / 2; distance > 0; distance /= 2) x += __shfl_xor_sync(ALL_LANES, x, distance);
    return x;
}

[[maybe_unused]] __device__ inline double team_max(double x, int size) {
    for (int distance = size / 2; distance > 0; distance /= 2) x = fmax(x, __shfl_xor_sync(ALL_LANES, x, distance));
    return x;
}

} // namespace
