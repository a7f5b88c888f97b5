/* run.c: the host's loops over the kernels, and the choice between them and the GPU. */
#include "meshless/run.h"

#include <omp.h>

#ifdef PLU_HAVE_CUDA
#include "gpu/device.h"
#include "gpu/meshless/launchers.h"
#define LAUNCH(exec, name, job, extent)                                                                                \
    PLU_CUDA((exec)->space, plu_launch_meshless_##name((job), (extent), plu_stream_of((exec)->space)))
#else
#define LAUNCH(exec, name, job, extent) PLU_ERR_DEVICE
#endif

/* Where the loader can choose, the loops also come in a version for wider vectors, which gives the same bits. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__) &&              \
    !defined(__SANITIZE_THREAD__)
#define WIDE_IF_POSSIBLE __attribute__((target_clones("avx2", "default")))
#else
#define WIDE_IF_POSSIBLE
#endif

typedef void range_loop(const void *job, int64_t first, int64_t end, double *scratch);

static plu_status run_on_host(plu_executor *exec, range_loop *loop, const void *job, int64_t count, int64_t grain,
                              int64_t doubles) {
    int64_t tasks = plu_ceil_div(count, grain), each = plu_round_up(doubles, 16), tickets = exec->tickets;
    int threads = tasks < 4 ? 1 : (int)PLU_MIN(tasks, exec->handle.context.threads);
    double *scratch = NULL;
    if (each > 0) PLU_CHECK(PLU_BORROW(exec, &scratch, threads * each));
#pragma omp parallel for schedule(dynamic) num_threads(plu_start_threads(threads))
    for (int64_t task = 0; task < tasks; task++)
        loop(job, task * grain, PLU_MIN(count, (task + 1) * grain),
             each > 0 ? scratch + omp_get_thread_num() * each : NULL);
    plu_return_since(exec, tickets);
    return PLU_OK;
}

static plu_status lay_out_teams(plu_executor *exec, int64_t count, int64_t length, int64_t doubles,
                                plu_team_grid *grid) {
    int64_t tickets = exec->tickets;
    *grid = plu_team_grid_for(count, length, doubles);
    if (grid->spilled) PLU_CHECK(PLU_BORROW(exec, &grid->global, grid->spilled));
    plu_return_since(exec, tickets); /* the next user comes after this kernel in the stream */
    return PLU_OK;
}

/* The loops work on a copy of the job, which the compiler knows that no store can change. */
#define DEFINE_ITEMS(name, grain)                                                                                      \
    WIDE_IF_POSSIBLE static void loop_##name(const void *shared, int64_t first, int64_t end, double *scratch) {        \
        const plu_##name##_job job = *(const plu_##name##_job *)shared;                                                \
        (void)scratch;                                                                                                 \
        for (int64_t item = first; item < end; item++) plu_##name(&job, item);                                         \
    }                                                                                                                  \
    plu_status plu_run_##name(plu_executor *exec, const plu_##name##_job *job, int64_t count) {                        \
        return plu_on_gpu(exec) ? LAUNCH(exec, name, job, count)                                                       \
                                : run_on_host(exec, loop_##name, job, count, grain, 0);                                \
    }

#define DEFINE_TEAMS(name, grain)                                                                                      \
    WIDE_IF_POSSIBLE static void loop_##name(const void *shared, int64_t first, int64_t end, double *scratch) {        \
        const plu_##name##_job job = *(const plu_##name##_job *)shared;                                                \
        const plu_team team = {0, 1, 1, scratch};                                                                      \
        for (int64_t item = first; item < end; item++) plu_##name(&job, item, &team);                                  \
    }                                                                                                                  \
    plu_status plu_run_##name(plu_executor *exec, const plu_##name##_job *job, int64_t count, int64_t length,          \
                              int64_t doubles) {                                                                       \
        plu_team_grid grid;                                                                                            \
        if (!plu_on_gpu(exec)) return run_on_host(exec, loop_##name, job, count, grain, doubles);                      \
        PLU_CHECK(lay_out_teams(exec, count, length, doubles, &grid));                                                 \
        return LAUNCH(exec, name, job, &grid);                                                                         \
    }

PLU_EACH_ITEM_KERNEL(DEFINE_ITEMS)
PLU_EACH_TEAM_KERNEL(DEFINE_TEAMS)
