/* kernels.cu: the GPU's table of jobs.h. */
#include "gpu/teams.cuh"

extern "C" {
#include "gpu/device.h"
#include "vanka/kernels/jobs.h"
}

#include "gpu/vanka/registers.cuh"
#include "vanka/kernels/rows.h"
#include "vanka/kernels/sizing.h"

namespace {

plu_team_grid large_macro_grid(int32_t count, int32_t largest) {
    return plu_team_grid_for(count, largest, plu_macro_doubles(largest));
}

int64_t workspace(const plu_space *, int32_t count, int32_t largest) {
    return largest <= PLU_LARGEST_CLASS ? 0 : large_macro_grid(count, largest).spilled;
}

plu_status invert(plu_space *space, const plu_invert_job *job) {
#define TRY_CLASS(N)                                                                                                   \
    if (job->largest <= (N)) return PLU_CUDA(space, launch_in_registers<N>(*job, plu_stream_of(space)));
    PLU_MACRO_CLASSES(TRY_CLASS)
    plu_team_grid grid = large_macro_grid(job->count, job->largest);
    grid.global = grid.spilled > 0 ? job->workspace : nullptr;
    return PLU_CUDA(space, (plu_launch_teams<plu_invert_job, plu_invert_macro>(*job, grid, plu_stream_of(space))));
}

/* Few lanes to a row, so that many rows wait for memory at once. */
plu_status assemble(plu_space *space, const plu_assemble_job *given) {
    plu_assemble_job job = *given;
    int lanes = 2;
    while (lanes < 32 && 3 * lanes < job.mean_size) lanes *= 2;
    job.capacity = PLU_MIN(job.capacity, 16 * lanes);
    int64_t doubles = plu_ceil_div(job.capacity * static_cast<int64_t>(sizeof(plu_stored)), sizeof(double)) | 1;
    int64_t blocks = plu_ceil_div(job.count, PLU_ITEM_THREADS / lanes);
    const plu_team_grid grid = {job.count, blocks, lanes, PLU_ITEM_THREADS, doubles, 0, nullptr};
    return PLU_CUDA(space, (plu_launch_teams<plu_assemble_job, plu_assemble_row>(job, grid, plu_stream_of(space))));
}

plu_status damp(plu_space *space, const plu_assemble_job *job) {
    const int lanes = 8;
    const int64_t blocks = plu_ceil_div(job->w.rows, PLU_ITEM_THREADS / lanes);
    const plu_team_grid grid = {job->w.rows, blocks, lanes, PLU_ITEM_THREADS, 1, 0, nullptr};
    return PLU_CUDA(space, (plu_launch_teams<plu_assemble_job, plu_damp_row>(*job, grid, plu_stream_of(space))));
}

plu_status weigh(plu_space *space, const plu_weigh_job *job) {
    cudaStream_t stream = plu_stream_of(space);
    PLU_CHECK(PLU_CUDA(space, (plu_launch_items<plu_weigh_job, plu_classify_unknown>(*job, job->a.rows, stream))));
    return PLU_CUDA(space, (plu_launch_items<plu_weigh_job, plu_weigh_row>(*job, job->a.rows, stream)));
}

plu_status size(plu_space *space, const plu_sizing_job *job) {
    return PLU_CUDA(space,
                    (plu_launch_items<plu_sizing_job, plu_size_row>(*job, job->rows.a.rows, plu_stream_of(space))));
}

plu_status project(plu_space *space, const plu_project_job *job) {
    return PLU_CUDA(space,
                    (plu_launch_items<plu_project_job, plu_project_row>(*job, job->coarse.rows, plu_stream_of(space))));
}

} // namespace

const plu_vanka_kernels PLU_NAME(gpu_vanka) = {workspace, invert, assemble, damp, project, weigh, size};
