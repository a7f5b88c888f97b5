/* import_kernel.cu: copies and checks the index arrays of a CSR view that is on the device. */
#include <gpu/hardware.cuh>

#include "gpu/import_kernel.h"

namespace {

constexpr int THREADS = 256;
constexpr int64_t MOST_BLOCKS = 2048;

/* The columns of each row ascend if every descent in the whole array is where a row begins. */
template <class Index>
__global__ void import_pattern(plu_pattern_job j, unsigned long long *faults) {
    const Index *start = (const Index *)j.given_start, *col = (const Index *)j.given_col;
    const int64_t first = (int64_t)blockIdx.x * THREADS + threadIdx.x, stride = (int64_t)gridDim.x * THREADS;
    unsigned long long strays = 0, descents = 0;
    for (int64_t i = first; i <= j.n; i += stride) {
        const int64_t p = j.start[i] = (int64_t)((uint64_t)start[i] - (uint64_t)j.base);
        strays += i == 0 ? p != 0 : start[i] < start[i - 1];
        strays += i == j.n && p != j.nnz;
        if (i > 0 && start[i] > start[i - 1] && p > 0 && p < j.nnz) descents -= col[p] <= col[p - 1];
    }
    for (int64_t p = first; p < j.nnz; p += stride) {
        const uint64_t index = (uint64_t)col[p] - (uint64_t)j.base;
        j.col[p] = (int32_t)index;
        strays += index >= (uint64_t)j.n;
        descents += p > 0 && col[p] <= col[p - 1];
    }
    if (strays) atomicAdd(&faults[0], strays);
    if (descents) atomicAdd(&faults[1], descents);
}

} // namespace

cudaError_t plu_launch_import_pattern(const plu_pattern_job *job, uint64_t *faults, cudaStream_t stream) {
    const int64_t blocks = job->nnz / THREADS + 1;
    return plu_launch(job->wide ? import_pattern<int64_t> : import_pattern<int32_t>,
                      (unsigned)(blocks < MOST_BLOCKS ? blocks : MOST_BLOCKS), THREADS, 0, stream, *job,
                      (unsigned long long *)faults);
}
