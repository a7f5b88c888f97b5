/* teams.cuh: runs a function of matrix/team.h for each of many items, with a team of lanes for each. */
#pragma once
#include <gpu/hardware.cuh>

#include "gpu/teams.h"
#include "matrix/team.h"

template <class Job, void (*work)(const Job *, int64_t)>
__global__ void __launch_bounds__(PLU_ITEM_THREADS) plu_item_kernel(const Job job, int64_t count) {
    int64_t item = static_cast<int64_t>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (item < count) work(&job, item);
}

/* Whole warps with their scratch in shared memory get a kernel of their own, whose strides and masks are constants. */
template <class Job, void (*work)(const Job *, int64_t, const plu_team *), bool WholeWarps>
__global__ void __launch_bounds__(PLU_ITEM_THREADS) plu_team_kernel(const Job job, plu_team_grid grid) {
    if (WholeWarps) {
        grid.lanes = 32;
        grid.global = nullptr;
    }
    int thread = static_cast<int>(threadIdx.x), lane = thread % grid.lanes, member = thread / grid.lanes;
    int64_t teams = grid.threads / grid.lanes, first = blockIdx.x * teams + member;
    unsigned mask = 0xffffffffU >> (32 - grid.lanes) << (thread % 32 - lane);
    double *scratch =
        grid.global ? grid.global + first * grid.doubles : plu_dynamic_shared<double>() + member * grid.doubles;
    const plu_team team = {lane, grid.lanes, mask, scratch};
    for (int64_t item = first; item < grid.count; item += teams * grid.blocks) {
        work(&job, item, &team);
        plu_team_sync(&team);
    }
}

/* One thread for each item. */
template <class Job, void (*work)(const Job *, int64_t)>
cudaError_t plu_launch_items(const Job &job, int64_t count, cudaStream_t stream) {
    dim3 blocks(static_cast<unsigned>((count + PLU_ITEM_THREADS - 1) / PLU_ITEM_THREADS));
    return plu_launch(plu_item_kernel<Job, work>, blocks, dim3(PLU_ITEM_THREADS), 0, stream, job, count);
}

template <class Job, void (*work)(const Job *, int64_t, const plu_team *)>
cudaError_t plu_launch_teams(const Job &job, const plu_team_grid &grid, cudaStream_t stream) {
    size_t shared = grid.global ? 0 : static_cast<size_t>(grid.threads / grid.lanes * grid.doubles) * sizeof(double);
    bool whole_warps = grid.lanes == 32 && !grid.global;
    return plu_launch(whole_warps ? plu_team_kernel<Job, work, true> : plu_team_kernel<Job, work, false>,
                      dim3(static_cast<unsigned>(grid.blocks)), dim3(static_cast<unsigned>(grid.threads)), shared,
                      stream, job, grid);
}
