/* host.c: the host's table of jobs.h, in which a team is one thread. */
#include "base/scalar.h"
#include "vanka/kernels/macro.h"
#include "vanka/kernels/rows.h"
#include "vanka/kernels/sizing.h"

#include <omp.h>

static int inverting_threads(const plu_space *space, int32_t count, int32_t largest) {
    return (int64_t)count * largest * largest < PLU_PARALLEL_ITEMS ? 1 : PLU_MIN(space->context->threads, count);
}

/* Threads share no cache line. */
static int64_t thread_doubles(int32_t largest) { return plu_round_up(plu_macro_doubles(largest), 16); }

static int64_t workspace(const plu_space *space, int32_t count, int32_t largest) {
    return inverting_threads(space, count, largest) * thread_doubles(largest);
}

static plu_status invert(plu_space *space, const plu_invert_job *job) {
#pragma omp parallel num_threads(plu_start_threads(inverting_threads(space, job->count, job->largest)))
    {
        const plu_team team = {.size = 1,
                               .scratch = job->workspace + omp_get_thread_num() * thread_doubles(job->largest)};
#pragma omp for schedule(guided)
        for (int32_t m = 0; m < job->count; m++) plu_invert_macro(job, m, &team);
    }
    return PLU_OK;
}

static plu_status assemble(plu_space *space, const plu_assemble_job *given) {
    const plu_team team = {.size = 1};
    plu_assemble_job job = *given;
    job.capacity = 0;
#pragma omp parallel for schedule(guided, 64) num_threads(plu_threads_for(space->context, job.count *job.mean_size))
    for (int64_t v = 0; v < job.count; v++) plu_assemble_row(&job, v, &team);
    return PLU_OK;
}

static plu_status damp(plu_space *space, const plu_assemble_job *job) {
    const plu_team team = {.size = 1};
#pragma omp parallel for num_threads(plu_threads_for(space->context, job->w.nnz))
    for (int32_t row = 0; row < job->w.rows; row++) plu_damp_row(job, row, &team);
    return PLU_OK;
}

static plu_status weigh(plu_space *space, const plu_weigh_job *job) {
#pragma omp parallel num_threads(plu_threads_for(space->context, job->a.nnz))
    {
#pragma omp for
        for (int32_t row = 0; row < job->a.rows; row++) plu_classify_unknown(job, row);
#pragma omp for
        for (int32_t row = 0; row < job->a.rows; row++) plu_weigh_row(job, row);
    }
    return PLU_OK;
}

static plu_status size(plu_space *space, const plu_sizing_job *job) {
#pragma omp parallel for num_threads(plu_threads_for(space->context, job->rows.a.rows))
    for (int32_t row = 0; row < job->rows.a.rows; row++) plu_size_row(job, row);
    return PLU_OK;
}

static plu_status project(plu_space *space, const plu_project_job *job) {
#pragma omp parallel for schedule(guided, 64) num_threads(plu_threads_for(space->context, job->k.nnz))
    for (int32_t row = 0; row < job->coarse.rows; row++) plu_project_row(job, row);
    return PLU_OK;
}

const plu_vanka_kernels PLU_NAME(host_vanka) = {workspace, invert, assemble, damp, project, weigh, size};
