/* batch_kernels.cu: the GPU's table of batch/kernels/jobs.h. One block takes a whole group through all levels, so
 * that it waits only for itself. Consecutive threads hold the lanes, and each such slot takes one task at a time. */
#include "gpu/scalar.cuh"

#include <math.h>

extern "C" {
#include "base/fingerprint.h"
#include "batch/kernels/jobs.h"
#include "gpu/device.h"
#include "matrix/kernels.h"
}

namespace {

constexpr int PLU_OWN_LANES = 1, PLU_TILE = PLU_COMPLEX ? 2 : 4, PLU_IN_FLIGHT = 8, MOST_THREADS = 512;
constexpr int OPERAND_REGISTERS = 76; /* of the 128 that a thread of such a block has */

using plu_real = real;
using plu_lane = real;
using plu_size = double;

struct plu_crew {
    int lanes, shift; /* the first is 2 to the power of the second */
};

#define PLU_STEP __device__ __forceinline__
#define PLU_UNROLL _Pragma("unroll")
#define PLU_OVERLAP _Pragma("unroll 4") /* so that the loads of several rounds are in flight together */
#define PLU_AT(x, l) (x)
#define PLU_PICK(condition, a, b) ((condition) ? (a) : (b))
#define PLU_ABS(x) fabs(x)

PLU_STEP double plu_size_of(double x) { return x; }
PLU_STEP double plu_widen(real x) { return x; }
PLU_STEP real plu_narrow(double x) { return (real)x; }
PLU_STEP double plu_root(double x) { return sqrt(x); }
PLU_STEP real plu_read_lanes(const real *from) { return *from; }
PLU_STEP void plu_write_lanes(real *to, real x) { *to = x; }

PLU_STEP int plu_lanes_of(const plu_crew *crew) { return crew->lanes; }
PLU_STEP int plu_first_lane(const plu_crew *crew) { return thread_index() & (crew->lanes - 1); }
PLU_STEP int plu_item_step(const plu_crew *crew) { return (int)blockDim.x >> crew->shift; }
PLU_STEP void plu_barrier(const plu_crew *) { __syncthreads(); }
PLU_STEP bool plu_any(const plu_crew *, double x) { return __syncthreads_or(x > 0); }

/* Few items are spread over all warps, since unlike tasks in one warp take turns. */
PLU_STEP int plu_first_item(const plu_crew *crew, int64_t count) {
    if (count >= plu_item_step(crew)) return thread_index() >> crew->shift;
    const int warps = (int)blockDim.x / 32, each = ((int)count + warps - 1) >> (__ffs(warps) - 1),
              slot = lane_index() >> crew->shift;
    return slot < each ? warp_index() * each + slot : (int)count;
}

PLU_STEP void plu_expect(const real *entry) { plu_prefetch(entry); }

/* The steps, up to PLU_DEEPEST, whose operands fit the registers beside the sums. */
PLU_STEP int plu_depth(int operands, int sums) {
    const int room = OPERAND_REGISTERS / (int)(sizeof(scalar) / 4) - sums;
    return room >= 4 * operands ? 4 : room >= 2 * operands ? 2 : 1;
}

/* The sum or the largest of each lane's values, none of which is NaN, for all threads. It is also a barrier. */
__device__ double plu_crew_reduce(const plu_crew *crew, double x, bool sum) {
    double *of_warps = plu_dynamic_shared<double>();
    for (int distance = 16; distance >= crew->lanes; distance /= 2) {
        const double other = __shfl_xor_sync(ALL_LANES, x, distance);
        x = sum ? x + other : fmax(x, other);
    }
    of_warps[threadIdx.x] = x;
    __syncthreads();
    x = 0;
    for (int k = lane_index(); k < (int)blockDim.x; k += 32) x = sum ? x + of_warps[k] : fmax(x, of_warps[k]);
    __syncthreads();
    return x;
}

#include "batch/kernels/factor.h"
#include "batch/kernels/solve.h"

__global__ void __launch_bounds__(MOST_THREADS) factor_groups(const __grid_constant__ plu_factor_job job) {
    const plu_crew crew = {job.part.lanes, __ffs(job.part.lanes) - 1};
    plu_factor_group(&crew, &job, blockIdx.x);
}

__global__ void __launch_bounds__(MOST_THREADS) solve_groups(const __grid_constant__ plu_solve_job job) {
    const plu_crew crew = {job.part.lanes, __ffs(job.part.lanes) - 1};
    const int64_t entries = plu_solve_entries(job.part.plan.n, sizeof(scalar));
    plu_solve_group(&crew, &job, blockIdx.x / job.cols, blockIdx.x % job.cols,
                    PLU_ENTRY(&crew, (real *)job.workspace, blockIdx.x * entries));
}

/* As many as leave a group for nearly every multiprocessor. */
int lanes(const plu_space *space, int64_t count) {
    int width = 1;
    while (width < 32 && 3 * count >= 4 * (int64_t)width * plu_device_of(space)->multiprocessors) width *= 2;
    return width;
}

/* A power of two, with a slot for twice the tasks of an average level. */
unsigned threads_for(const plu_batch_part &part, const plu_task_list &list) {
    const int64_t wanted = list.levels > 0 ? 2 * (int64_t)part.lanes * list.count / list.levels : MOST_THREADS;
    int threads = 32;
    while (threads < MOST_THREADS && threads < wanted) threads *= 2;
    return (unsigned)threads;
}

plu_status factor(plu_space *space, const plu_factor_job *job) {
    const unsigned threads = threads_for(job->part, job->part.plan.factor);
    PLU_CHECK(plu_check_current(space));
    return PLU_CUDA(space, plu_launch(factor_groups, blocks_for(job->part.count, job->part.lanes), threads,
                                      threads * sizeof(double), plu_stream_of(space), *job));
}

plu_status solve(plu_space *space, const plu_solve_job *job) {
    const unsigned threads = threads_for(job->part, job->part.plan.forward);
    PLU_CHECK(plu_check_current(space));
    return PLU_CUDA(space, plu_launch(solve_groups, blocks_for(job->part.count, job->part.lanes) * (unsigned)job->cols,
                                      threads, threads * sizeof(double), plu_stream_of(space), *job));
}

} // namespace

const plu_batch_kernels PLU_NAME(batch_gpu) = {PLU_TILE, lanes, factor, solve};
