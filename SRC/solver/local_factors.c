/* local_factors.c: the local engine's plan, and the back end that runs it. */
#include "analyze/blocks.h"
#include "base/memory.h"
#include "cpu/cpu.h"
#include "gpu/gpu.h"
#include "solver/local.h"

/* What a solve with host arrays and refinement needs, and the probe of doubtful factors. */
enum { PROMISED_VECTORS = 6 };
static const double SURELY_THERE = 1e7; /* bytes */

static void close_backend(plu_local *l) {
    if (l->backend) l->backend->close(l->factors);
    l->backend = NULL;
    l->factors = NULL;
    l->allocated = false;
}

/* Undoes what takes a plan to a space. */
static void unprepare(plu_local *l) {
    close_backend(l);
    plu_space_free(l->store.space, l->col_start);
    l->col_start = NULL;
}

void plu_local_drop_plan(plu_local *l) {
    unprepare(l);
    plu_analysis_free(&l->engine.common->context, &l->analysis);
    plu_simplicial_close(&l->engine.common->context, &l->simplicial);
    l->engine.simplicial = false;
    l->engine.factors = &plu_local_factor_ops;
}

static int64_t vector_bytes(const plu_local *l) { return l->engine.n * (int64_t)plu_type_size(l->engine.vectors.type); }

static double device_bytes_needed(const plu_local *l) {
    return l->engine.common->results.device_bytes_estimate + (PROMISED_VECTORS - 1) * (double)vector_bytes(l);
}

/* The host's memory may be promised freely, and the process killed when it is touched. So it is counted first. */
plu_status plu_local_check_memory(const plu_local *l) {
    const plu_space *space = l->store.space;
    double bytes = (double)l->backend->bytes(l->factors);
    double needed = device_bytes_needed(l);
    double panels = (double)l->analysis.plan.layout.size * (double)plu_type_size(l->factor_type);
    double on_host = space->memory == PLU_DEVICE ? panels - bytes : bytes;
    if (space->limit > 0 && needed > (double)space->limit)
        return plu_fail(space->context, PLU_ERR_NOMEM,
                        "the factorization needs %.0f bytes of GPU memory even with its factors on the host, and "
                        "device_memory_limit is %" PRId64,
                        needed, space->limit);
    if (l->allocated || on_host < SURELY_THERE) return PLU_OK;
    double available = plu_available_bytes();
    if (on_host <= available) return PLU_OK;
    return plu_fail(
        space->context, PLU_ERR_NOMEM,
        "the factorization needs %.0f bytes of host memory, and the machine or the control group has %.0f available",
        on_host, available);
}

static plu_status open_backend(plu_local *l, bool single) {
    plu_type type = single ? plu_single_of(l->engine.vectors.type) : l->engine.vectors.type;
    plu_space *space = l->store.space;
    if (l->backend && type == l->factor_type) return PLU_OK;
    close_backend(l);
    l->factor_type = type;
    l->backend = space->memory == PLU_DEVICE ? plu_gpu_backend(type) : plu_cpu_backend(type);
    int64_t staging = plu_store_load_bytes(l->border.count ? &l->border.whole : &l->store, &l->view);
    int64_t held = space->bytes + staging + vector_bytes(l); /* one residual */
    space->promised = staging + PROMISED_VECTORS * vector_bytes(l);
    plu_status status = l->backend->open(space, &l->analysis.plan, &l->factors);
    if (status != PLU_OK) close_backend(l);
    if (status == PLU_OK)
        l->engine.common->results.device_bytes_estimate =
            space->memory == PLU_DEVICE ? (double)(held + l->backend->bytes(l->factors)) : 0;
    return status;
}

static plu_status analyze_fronts(plu_engine *engine, const plu_analysis_request *request, bool with_values,
                                 plu_strategy *chosen) {
    plu_status status = PLU_OK;
    plu_local *l = plu_local_of(engine);
    plu_results *results = &engine->common->results;
    plu_scaled host = {0};
    PLU_TRY(plu_store_borrow(&l->store, &host));
    plu_scaled seen = host;
    if (!with_values) seen.a.values = NULL;
    plu_local_drop_plan(l);
    status = plu_analysis_make(&engine->common->context, &seen, request, &l->analysis);
    plu_add_figures(&l->analysis.figures, results);
    if (status == PLU_OK && l->border.count) status = plu_border_plan(&l->border, &l->analysis.plan);
    if (status == PLU_OK) plu_describe_plan(&l->analysis.plan, host.a.type, results);
    *chosen = l->analysis.strategy;
done:
    plu_store_give_back(&l->store, &host);
    return status;
}

/* A very sparse matrix is too little work for a GPU, unless it is there already or is sent there. */
static plu_status inspect_sparsity(plu_local *l, bool *very_sparse) {
    plu_common *common = l->engine.common;
    double clock = plu_seconds();
    *very_sparse = false;
    if (l->engine.n == 0 || l->store.space->memory == PLU_DEVICE || common->choices.device == PLU_DEVICE_GPU ||
        (l->engine.given_in == PLU_DEVICE && common->choices.device == PLU_DEVICE_AUTO) ||
        common->choices.analysis.ordering != PLU_ORDERING_AUTO || common->hints.order || common->hints.coordinates)
        return PLU_OK;
    PLU_CHECK(plu_is_very_sparse(&common->context, &l->store.scaled.a, l->engine.symmetry != PLU_GENERAL, very_sparse));
    plu_lap(&clock, &common->results.ordering_seconds);
    return PLU_OK;
}

plu_status plu_local_analyze(plu_engine *engine, const plu_analysis_request *request, bool with_values,
                             plu_strategy *chosen) {
    plu_local *l = plu_local_of(engine);
    plu_analysis_request informed = *request;
    PLU_CHECK(inspect_sparsity(l, &informed.very_sparse));
    if (informed.very_sparse && request->simplicial && !engine->kept.order) {
        plu_local_drop_plan(l);
        PLU_CHECK(plu_local_try_simplicial(l, chosen, &engine->simplicial));
        if (engine->simplicial) engine->factors = &plu_simplicial_factor_ops;
        if (engine->simplicial) return PLU_OK;
    }
    return analyze_fronts(engine, &informed, with_values, chosen);
}

static plu_status prepare(plu_local *l, bool single) {
    PLU_CHECK(plu_local_move(l, l->engine.factor_space));
    if (l->border.count) PLU_CHECK(plu_border_prepare(&l->border, &l->analysis.plan));
    if (l->analysis.col_start) {
        PLU_CHECK(plu_space_upload(l->store.space, &l->col_start, l->analysis.col_start, l->engine.n, sizeof(double)));
        if (l->loaded) PLU_CHECK(plu_local_scale_values(l));
    }
    return open_backend(l, single);
}

/* A GPU may open and still not take the plan, for want of cuBLAS or of memory. */
static plu_status schedule(plu_engine *engine, bool single, bool optional) {
    plu_local *l = plu_local_of(engine);
    plu_common *common = engine->common;
    const plu_context before = common->context;
    plu_status status = prepare(l, single);
    if (status == PLU_OK && optional)
        status = plu_gpu_require(engine->factor_space, (int64_t)device_bytes_needed(l) - engine->factor_space->bytes);
    if (status == PLU_OK || !optional) return status;
    plu_explain_device(common, common->context.message);
    plu_set_message(&common->context, "%s", before.message);
    unprepare(l);
    engine->factor_space = &common->host;
    PLU_CHECK(plu_local_import_again(l));
    return prepare(l, single);
}

static plu_scaled factored_matrix(const plu_local *l) {
    plu_scaled scaled = l->store.scaled;
    if (l->border.count) scaled.a = l->border.whole.scaled.a;
    return scaled;
}

static plu_status factor(plu_engine *engine, bool single, const plu_pivot_rule *rule, plu_pivot_summary *summary) {
    plu_local *l = plu_local_of(engine);
    if (!l->loaded) { /* the store has moved since the import, within the same call */
        PLU_CHECK(plu_local_load_values(l));
        PLU_CHECK(plu_local_scale_values(l));
    }
    l->rule = *rule;
    engine->row_scale = l->store.scaled.row_scale;
    engine->col_scale = l->store.scaled.col_scale;
    PLU_CHECK(open_backend(l, single));
    PLU_CHECK(plu_local_check_memory(l));
    const plu_scaled scaled = factored_matrix(l);
    plu_status status = l->backend->factor(l->factors, &scaled, rule, summary);
    l->allocated |= status != PLU_ERR_NOMEM;
    return status;
}

static plu_status solve(plu_engine *engine, plu_transpose op, const plu_block *b, const plu_block *x) {
    plu_local *l = plu_local_of(engine);
    if (l->border.count)
        return plu_border_solve(&l->border, &l->store.scaled, l->backend, l->factors, &l->rule, op, b, x);
    return l->backend->solve(l->factors, &l->store.scaled, op, b, x);
}

static plu_status column_at(plu_engine *engine, int32_t position, int64_t *column) {
    const int32_t *col_position = plu_local_of(engine)->analysis.plan.col_position;
    for (*column = 0; *column < engine->n - 1 && col_position[*column] != position;) ++*column;
    return PLU_OK;
}

const plu_factor_ops plu_local_factor_ops = {plu_local_analyze, schedule, factor, solve, column_at, plu_local_pivots};
