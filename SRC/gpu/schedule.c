/* schedule.c: decides how a plan is to run in the device memory that there is. */
#include "gpu/library_calls.h"
#include "gpu/state.h"

/* Room left on a device without a limit, for the libraries' handles and the CUDA runtime. */
static const int64_t HEADROOM = (int64_t)1 << 30;
enum { WARPS_PER_MULTIPROCESSOR = 16 };

static plu_status find_free_bytes(plu_space *space, int64_t *bytes) {
    size_t unused = 0, total = 0;
    PLU_CHECK(PLU_CUDA(space, cudaMemGetInfo(&unused, &total)));
    *bytes = (int64_t)unused - PLU_MIN(HEADROOM, (int64_t)unused / 8);
    if (space->limit > 0) *bytes = PLU_MIN(*bytes, space->limit - space->bytes);
    return PLU_OK;
}

/* Scalars that the factors and the arena may take together. */
static int64_t available_scalars(const plu_gpu_state *g, int64_t free_bytes) {
    /* The factorization's tasks and getrf's workspace are not known yet. */
    const int64_t lists = g->plan->layout.size / 32 + 64 * (int64_t)g->plan->tree.front_count;
    return (free_bytes - g->space->promised - plu_gpu_upload_bytes(g) - lists) / g->scalar_bytes;
}

/* Fused subtrees do not pay if they take much of the budget from the stages. */
static plu_stage_needs stage_needs(const plu_gpu_state *g, bool paged, int64_t budget) {
    return (plu_stage_needs){paged, paged || g->fused.scalars > budget / 4 ? NULL : &g->fused};
}

/* Factors on the host get no inverses. */
static plu_status list_solve_tasks(plu_gpu_state *g) {
    plu_gpu_tuning tuning = plu_device_of(g->space)->tuning;
    if (plu_is_paged(g)) tuning.inverse_pivots = INT32_MAX;
    plu_solve_tasks_free(g->space->context, &g->listed);
    PLU_CHECK(plu_solve_tasks_build(g->space->context, g->plan, &tuning, &g->listed));
    g->solve.counts = g->listed.counts;
    return PLU_OK;
}

static int64_t usual_budget(const plu_gpu_state *g) {
    const plu_gpu_tuning *tuning = &plu_device_of(g->space)->tuning;
    const bool symmetric = g->plan->layout.symmetric;
    return PLU_MAX((int64_t)(tuning->contribution_share[symmetric] * (double)g->plan->layout.size),
                   tuning->contribution_bytes[symmetric] / g->scalar_bytes);
}

static plu_status group_fronts(plu_gpu_state *g, int64_t budget, bool paged) {
    plu_stages_free(g->space->context, &g->stages);
    return plu_stages_build(g->space->context, g->plan, budget, stage_needs(g, paged, budget), &g->stages);
}

/* Solves borrow the arena, and take as many right-hand sides at once as it holds. */
static void size_arena(plu_gpu_state *g, int64_t budget) {
    int64_t least = g->stages.kept + plu_solve_scalars(g) + 2 * (int64_t)g->plan->n;
    int64_t ample = PLU_MIN(budget, g->stages.kept + PLU_SOLVE_COLUMNS * plu_solve_scalars(g));
    g->arena_size = PLU_MAX(g->stages.size, PLU_MAX(least, ample));
}

static plu_status build_stages(plu_gpu_state *g, int64_t available, bool paged) {
    const int64_t budget = paged ? available : PLU_MIN(usual_budget(g), available);
    PLU_CHECK(group_fronts(g, budget, paged));
    size_arena(g, budget);
    return PLU_OK;
}

/* The factors, and the inverses that only solves on the device gain from. */
static int64_t resident_scalars(const plu_gpu_state *g) {
    return g->plan->layout.size + plu_diagonal_scalars(g) + plu_inverse_scalars(g);
}

/* Given the stages for the usual budget. Pages only if that is needed, and may be a gain. */
static plu_status place_factors(plu_gpu_state *g, int64_t available) {
    const plu_plan *plan = g->plan;
    const int64_t factors = resident_scalars(g);
    size_arena(g, usual_budget(g));
    if (available - factors < usual_budget(g)) PLU_CHECK(build_stages(g, available - factors, false));
    int64_t resident = factors + g->arena_size;
    if (resident <= available) return PLU_OK;
    int64_t lists =
        plan->layout.nnz + (8 * plan->layout.nnz + (int64_t)sizeof(plu_copy_piece) * plu_pages_most_pieces(plan) +
                            (int64_t)sizeof(plu_device_front) * plan->tree.front_count) /
                               g->scalar_bytes;
    PLU_CHECK(build_stages(g, available - lists, true));
    if (lists + g->arena_size >= resident) return build_stages(g, available - factors, false);
    PLU_CHECK(plu_pages_build(g->space->context, plan, &g->stages, &g->pages));
    return list_solve_tasks(g);
}

static plu_status measure_getrf_work(plu_gpu_state *g) {
    const plu_libraries *libraries = plu_device_of(g->space)->libraries;
    for (const plu_step *step = g->steps.at; step < g->steps.at + g->steps.count; step++) {
        int scalars = 0;
        if (step->kind != PLU_STEP_GETRF) continue;
        PLU_CHECK(
            plu_solver_status(g->space,
                              PLU_BY_TYPE(g->type, library_calls)
                                  .getrf_work(libraries, step->stream, step->depth, plu_device_of(g->space)->scratch,
                                              (int)g->plan->layout.panels[step->front].ld, &scalars),
                              "getrf_bufferSize"));
        g->teams = PLU_MAX(g->teams, plu_team_of(step->stream) + 1);
        g->getrf_work = PLU_MAX(g->getrf_work, plu_round_up(scalars + 1, 64));
    }
    return PLU_OK;
}

plu_status plu_gpu_prepare_steps(plu_gpu_state *g) {
    plu_space *space = g->space;
    const plu_device *device = plu_device_of(space);
    const int32_t shared_scalars = (int32_t)(device->shared_bytes / g->scalar_bytes);
    /* Each block also costs a kilobyte that the system keeps. */
    const plu_step_needs needs = {.plan = g->plan,
                                  .flops = g->plan->layout.flops * (plu_is_complex(g->type) ? 4 : 1),
                                  .stages = &g->stages,
                                  .tuning = &device->tuning,
                                  .refused = g->refused,
                                  .pages = g->pages.pages,
                                  .multiprocessors = device->multiprocessors,
                                  .shared_scalars = shared_scalars,
                                  .warp_scalars =
                                      shared_scalars / WARPS_PER_MULTIPROCESSOR - (int32_t)(1024 / g->scalar_bytes)};
    plu_steps steps = {0};
    plu_task *tasks = NULL;
    plu_status status = PLU_OK;
    PLU_TRY(plu_steps_build(space->context, &needs, &steps));
    PLU_TRY(plu_libraries_open(space, steps.streams, steps.blas_streams, steps.getrf_streams));
    PLU_TRY(plu_space_upload(space, &tasks, steps.tasks, steps.task_count, sizeof *tasks));
    plu_steps old_steps = g->steps;
    plu_task *old_tasks = g->tasks;
    g->steps = steps;
    g->tasks = tasks;
    steps = old_steps;
    tasks = old_tasks;
done:
    plu_steps_free(space->context, &steps);
    plu_space_free(space, tasks);
    return status;
}

static plu_status build_usual_stages(plu_gpu_state *g) {
    PLU_CHECK(plu_fuse_subtrees(g->space->context, g->plan, plu_device_of(g->space)->tuning.fused_subtrees, &g->fused));
    return group_fronts(g, usual_budget(g), false);
}

/* These are serial, and need nothing of each other. Only the first calls CUDA, and it falls to the calling thread. */
static plu_status start_side_by_side(plu_gpu_state *g) {
    enum { JOBS = 3 };
    static plu_status (*const jobs[JOBS])(plu_gpu_state *) = {plu_gpu_upload_plan, build_usual_stages,
                                                              list_solve_tasks};
    plu_status outcome[JOBS];
#pragma omp parallel for schedule(static, 1)                                                                           \
    num_threads(plu_threads_for(g->space->context, 8 * (int64_t)g->plan->tree.front_count))
    for (int k = 0; k < JOBS; k++) outcome[k] = jobs[k](g);
    for (int k = 0; k < JOBS; k++) PLU_CHECK(outcome[k]);
    return PLU_OK;
}

plu_status plu_gpu_schedule(plu_gpu_state *g) {
    int64_t free_bytes = 0;
    PLU_CHECK(find_free_bytes(g->space, &free_bytes));
    PLU_CHECK(PLU_NEW_ZERO(g->space->context, &g->refused, g->plan->tree.front_count));
    PLU_CHECK(start_side_by_side(g));
    PLU_CHECK(place_factors(g, available_scalars(g, free_bytes)));
    PLU_CHECK(plu_gpu_prepare_steps(g));
    PLU_CHECK(measure_getrf_work(g));
    return plu_gpu_upload_schedule(g);
}
