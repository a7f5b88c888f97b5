/* factor.c: runs the steps of a factorization. The first run issues them one by one, and captures them in a graph
 * while the device is busy; later runs replay the graph, unless they have to stop for a progress callback. */
#include "gpu/state.h"

#include <math.h>
#include <string.h>

static cudaStream_t first_stream(const plu_gpu_state *g) { return plu_device_of(g->space)->libraries->streams[0]; }

/* The arena is free, and holds a scalar for each position at least. */
static plu_status map_entries(plu_gpu_state *g, const plu_csr *a) {
    const plu_entry_map map = {g->row_position, g->col_position,           g->lu.contributions,
                               g->target,       g->plan->tree.front_count, g->plan->n - g->plan->open};
    PLU_CHECK(PLU_CUDA(g->space, PLU_BY_TYPE(g->type, factor_launchers).map(&g->lu, a, &map, plu_stream_of(g->space))));
    g->unmapped = false;
    return PLU_OK;
}

plu_status plu_gpu_load(plu_gpu_state *g, const plu_scaled *a) {
    plu_space *space = g->space;
    if (g->unmapped) PLU_CHECK(map_entries(g, &a->a));
    PLU_CHECK(space->ops->zero(space, g->lu.tally, (size_t)g->tally_bytes));
    if (!plu_is_paged(g))
        PLU_CHECK(space->ops->zero(space, g->lu.panels, (size_t)(g->plan->layout.size * g->scalar_bytes)));
    return PLU_CUDA(space,
                    PLU_BY_TYPE(g->type, factor_launchers)
                        .load(a, g->target, plu_is_paged(g) ? g->paged_values : g->lu.panels, plu_stream_of(space)));
}

static plu_status issue_all(const plu_gpu_state *g) {
    for (int64_t k = 0; k < g->steps.count; k++) PLU_CHECK(plu_gpu_issue(g, &g->steps.at[k]));
    return PLU_OK;
}

static bool reports_progress(const plu_gpu_state *g) {
    return g->space->context->progress && g->plan->layout.flops > 2 * plu_device_of(g->space)->tuning.report_flops;
}

/* Our own kernels take over the fronts that getrf cannot factor without interchanges, now and in later runs. */
static plu_status take_over_refused(plu_gpu_state *g) {
    plu_gpu_drop_graph(g);
    int64_t before = g->space->bytes;
    plu_status status = plu_gpu_prepare_steps(g);
    g->index_bytes += g->space->bytes - before;
    return status;
}

/* If the fronts so far needed interchanges, the larger ones are likely to, and getrf would be tried in vain. */
static plu_status foresee_refusals(plu_gpu_state *g) {
    const size_t fronts = (size_t)g->plan->tree.front_count;
    plu_tally tally;
    PLU_CHECK(PLU_CUDA(g->space, cudaStreamSynchronize(first_stream(g))));
    PLU_CHECK(plu_space_copy(g->space, &tally, PLU_HOST, g->lu.tally, PLU_DEVICE, sizeof tally));
    if (tally.interchanged == 0) return PLU_OK;
    memset(g->refused, 1, fronts);
    PLU_CHECK(plu_space_copy(g->space, g->lu.refused, PLU_DEVICE, g->refused, PLU_HOST, fronts));
    return take_over_refused(g);
}

/* The count of the stages, if there is none. */
static int32_t first_getrf_stage(const plu_gpu_state *g) {
    for (int64_t k = 0; k < g->steps.count; k++)
        if (g->steps.at[k].kind == PLU_STEP_GETRF) return g->steps.at[k].stage;
    return g->stages.count;
}

static double stage_flops(const plu_gpu_state *g, int32_t stage) {
    double flops = 0;
    for (int32_t k = g->stages.start[stage]; k < g->stages.start[stage + 1]; k++) {
        const plu_front *f = &g->plan->tree.fronts[g->stages.fronts[k]];
        flops += plu_front_flops(g->plan->layout.symmetric, f->s, f->u);
    }
    return flops;
}

/* A run that repeats an earlier one is silent until it has passed the flops that were `reported`. */
static plu_status issue_stages(plu_gpu_state *g, bool reporting, double *reported) {
    const int32_t doubtful = g->has_factored ? g->stages.count : first_getrf_stage(g);
    double done = 0;
    int64_t k = 0;
    g->has_factored = true;
    for (int32_t stage = 0; stage < g->stages.count; stage++) {
        if (reporting && done - *reported >= plu_device_of(g->space)->tuning.report_flops) {
            PLU_CHECK(PLU_CUDA(g->space, cudaStreamSynchronize(first_stream(g))));
            PLU_CHECK(plu_report(g->space->context, "factor", done / g->plan->layout.flops));
            *reported = done;
        }
        if (stage == doubtful) PLU_CHECK(foresee_refusals(g)); /* which leaves the earlier stages' steps as they are */
        for (; k < g->steps.count && g->steps.at[k].stage == stage; k++) PLU_CHECK(plu_gpu_issue(g, &g->steps.at[k]));
        if (reporting) done += stage_flops(g, stage);
    }
    return PLU_OK;
}

/* A graph only saves time, so one that cannot be made is no failure. */
static void capture(plu_gpu_state *g) {
    cudaGraph_t graph = NULL;
    if (cudaStreamBeginCapture(first_stream(g), cudaStreamCaptureModeRelaxed) == cudaSuccess) {
        plu_status status = issue_all(g);
        if (cudaStreamEndCapture(first_stream(g), &graph) != cudaSuccess) graph = NULL;
        if (status != PLU_OK || !graph ||
            cudaGraphInstantiateWithFlags(&g->graph, graph, cudaGraphInstantiateFlagUseNodePriority) != cudaSuccess)
            g->graph = NULL;
    }
    if (graph) (void)cudaGraphDestroy(graph);
    if (!g->graph) (void)cudaGetLastError();
}

static plu_status run_steps(plu_gpu_state *g, double *reported) {
    plu_space *space = g->space;
    const bool reporting = reports_progress(g);
    if (g->graph && !reporting) return PLU_CUDA(space, cudaGraphLaunch(g->graph, plu_stream_of(space)));
    PLU_CHECK(plu_libraries_wait(space, first_stream(g), plu_stream_of(space)));
    plu_status status = issue_stages(g, reporting, reported);
    if (status != PLU_OK) { /* the streams are not joined, and must not outlast the call */
        (void)cudaDeviceSynchronize();
        return status;
    }
    PLU_CHECK(plu_libraries_wait(space, plu_stream_of(space), first_stream(g)));
    if (!reporting) capture(g);
    return PLU_OK;
}

plu_pivot_summary plu_gpu_summarize(const plu_tally *tally) {
    plu_pivot_summary summary = {.interchanged = (int64_t)tally->interchanged,
                                 .replaced = (int64_t)tally->replaced,
                                 .lost = (int64_t)tally->lost,
                                 .smallest = INFINITY,
                                 .smallest_position = -1,
                                 .first_negative = (int32_t)(uint32_t)~tally->first_negative,
                                 .negative = (int64_t)tally->negative,
                                 .pairs = (int64_t)tally->pairs};
    if (tally->smallest == 0) return summary;
    uint32_t bits = (uint32_t)(~tally->smallest >> 32);
    float smallest = 0;
    memcpy(&smallest, &bits, sizeof bits);
    summary.smallest = (double)smallest;
    summary.smallest_position = (int32_t)(uint32_t)~tally->smallest;
    return summary;
}

plu_status plu_gpu_factor(void *state, const plu_scaled *a, const plu_pivot_rule *rule, plu_pivot_summary *summary) {
    plu_gpu_state *g = state;
    plu_gpu_take_rule(g, rule);
    PLU_CHECK(plu_gpu_reserve(g));
    for (double reported = 0;;) {
        plu_tally tally;
        PLU_CHECK(plu_gpu_load(g, a));
        PLU_CHECK(run_steps(g, &reported));
        PLU_CHECK(plu_gpu_prepare_solves(g));
        PLU_CHECK(plu_space_copy(g->space, &tally, PLU_HOST, g->lu.tally, PLU_DEVICE, sizeof tally));
        *summary = plu_gpu_summarize(&tally);
        if (tally.refused == 0) return PLU_OK;
        PLU_CHECK(plu_space_copy(g->space, g->refused, PLU_HOST, g->lu.refused, PLU_DEVICE,
                                 (size_t)g->plan->tree.front_count));
        PLU_CHECK(take_over_refused(g));
    }
}
