/* local_factors.c: the local engine's analysis, and its operations on factors that have fronts. */
#include "gpu/gpu.h"
#include "solver/local.h"

static plu_status analyze(plu_local *l, plu_analysis_request request, bool with_values) {
    plu_status status = PLU_OK;
    plu_results *results = &l->engine.common->results;
    const plu_store *store = plu_local_planned(l);
    plu_scaled host = {.a = plu_store_pattern(store)};
    request.preparation = plu_local_preparation(l, request.target, with_values);
    if (with_values) PLU_TRY(plu_store_borrow(store, &host));
    status = plu_analysis_make(&l->engine.common->context, &host, &request, &l->analysis);
    plu_add_figures(&l->analysis.figures, results);
    if (status == PLU_OK && l->border.count) status = plu_border_plan(&l->border, &l->analysis.plan);
    if (status == PLU_OK && l->analysis.blocks.count == 0) plu_describe_plan(&l->analysis.plan, host.a.type, results);
done:
    plu_store_give_back(store, &host);
    return status;
}

static plu_status try_peeling(plu_local *l) {
    plu_common *common = l->engine.common;
    plu_scaled host = {0};
    double clock = plu_seconds();
    plu_status status = plu_store_borrow(&l->store, &host);
    if (status == PLU_OK && !plu_is_far_from_symmetric(&host.a))
        status = plu_peeling_open(&common->host, &host.a, &l->peeling);
    plu_store_give_back(&l->store, &host);
    l->engine.peeled = status == PLU_OK ? l->peeling.symmetry : PLU_GENERAL;
    if (!l->engine.peeled) plu_peeling_close(&common->context, &l->peeling);
    plu_lap(&clock, &common->results.matching_seconds);
    return status;
}

/* An order of A's graph serves the rest too, but not the other way round. What is wrong with A is left to its LU. */
static plu_status analyze_rest(plu_local *l, plu_analysis_request request) {
    plu_context *context = &l->engine.common->context;
    const plu_context before = *context;
    plu_kept_ordering own = {0};
    request.symmetry = l->peeling.symmetry;
    request.simplicial = false;
    if (!request.kept->order) request.kept = &own;
    plu_status status = analyze(l, request, true);
    plu_free(context, own.order);
    if (status != PLU_SINGULAR) return status;
    plu_set_message(context, "%s", before.message);
    plu_local_drop_plan(l);
    return PLU_OK;
}

/* A may leave the GPU for a simplicial LU only while it has had no factors there. */
plu_status plu_local_analyze(plu_engine *engine, const plu_analysis_request *request, bool with_values,
                             plu_strategy *chosen) {
    plu_local *l = plu_local_of(engine);
    plu_analysis_request informed = *request;
    informed.simplicial &= engine->has_view;
    informed.simplicial &= !engine->factor_space || engine->factor_space->memory == PLU_HOST || engine->blind;
    if (l->unchecked) PLU_CHECK(plu_local_scale_values(l));
    plu_local_drop_plan(l);
    if (request->simplicial && engine->may_peel) PLU_CHECK(try_peeling(l));
    if (engine->peeled) PLU_CHECK(analyze_rest(l, informed));
    if (!engine->peeled) PLU_CHECK(analyze(l, informed, with_values));
    *chosen = l->analysis.strategy;
    engine->factors = l->analysis.blocks.count > 0 ? &plu_simplicial_factor_ops : &plu_local_factor_ops;
    return l->analysis.blocks.count > 0 ? plu_local_plan_simplicial(l) : PLU_OK;
}

/* The GPU makes its own scatter map. */
static plu_status map_entries(plu_local *l) {
    plu_factor_layout *layout = &l->analysis.plan.layout;
    layout->pattern = plu_store_pattern(l->border.count ? &l->border.whole : plu_local_planned(l));
    layout->nnz = layout->pattern.nnz;
    if (layout->target || l->store.space->memory == PLU_DEVICE) return PLU_OK;
    return plu_plan_targets(&l->engine.common->context, &layout->pattern, &l->analysis.plan);
}

static plu_status prepare(plu_local *l, bool single) {
    PLU_CHECK(plu_local_move(l, l->engine.factor_space));
    if (l->engine.peeled) PLU_CHECK(plu_peeling_follow(&l->engine.common->host, &l->store, &l->peeling));
    PLU_CHECK(map_entries(l));
    if (l->border.count) PLU_CHECK(plu_border_prepare(&l->border, &l->analysis.plan));
    if (l->analysis.col_start) {
        PLU_CHECK(plu_space_upload(l->store.space, &l->col_start, l->analysis.col_start, l->engine.n, sizeof(double)));
        if (l->engine.has_values && !l->engine.peeled) PLU_CHECK(plu_local_scale_values(l));
    }
    return plu_local_open_backend(l, single);
}

/* A GPU may open and still not take the plan, for want of cuBLAS or of memory. */
static plu_status schedule(plu_engine *engine, bool single, bool optional) {
    plu_local *l = plu_local_of(engine);
    plu_common *common = engine->common;
    const plu_context before = common->context;
    plu_status status = prepare(l, single);
    if (status == PLU_OK && optional)
        status = plu_gpu_require(engine->factor_space,
                                 (int64_t)plu_local_device_bytes_needed(l) - engine->factor_space->bytes);
    if (status == PLU_OK || !optional) return status;
    plu_explain_device(common, common->context.message);
    plu_set_message(&common->context, "%s", before.message);
    plu_local_unprepare(l);
    engine->factor_space = &common->host;
    PLU_CHECK(plu_local_import_again(l));
    return prepare(l, single);
}

static plu_scaled factored_matrix(plu_local *l) {
    plu_scaled scaled = plu_local_planned(l)->scaled;
    if (l->border.count) scaled.a = l->border.whole.scaled.a;
    return scaled;
}

static plu_status factor(plu_engine *engine, bool single, const plu_pivot_rule *rule, plu_pivot_summary *summary) {
    plu_local *l = plu_local_of(engine);
    l->rule = *rule;
    engine->row_scale = l->store.scaled.row_scale;
    engine->col_scale = l->store.scaled.col_scale;
    PLU_CHECK(plu_local_open_backend(l, single));
    PLU_CHECK(plu_local_check_memory(l));
    if (engine->peeled) {
        PLU_CHECK(plu_peeling_load(&l->store.scaled.a, l->col_start, &l->peeling));
        l->rule.symmetric = true;
        l->rule.hermitian = l->peeling.symmetry == PLU_HERMITIAN;
        summary->abandoned = l->peeling.symmetry == PLU_GENERAL;
        if (summary->abandoned) return PLU_OK;
        engine->peeled = l->peeling.symmetry;
    }
    const plu_scaled scaled = factored_matrix(l);
    plu_status status = l->backend->factor(l->factors, &scaled, &l->rule, summary);
    l->allocated |= status != PLU_ERR_NOMEM;
    if (status == PLU_OK && l->unchecked && summary->smallest == 0) status = plu_local_scale_values(l);
    l->unchecked = false;
    return status;
}

static plu_status solve(plu_engine *engine, plu_transpose op, const plu_block *b, const plu_block *x) {
    plu_local *l = plu_local_of(engine);
    if (l->border.count)
        return plu_border_solve(&l->border, &l->store.scaled, l->backend, l->factors, &l->rule, op, b, x);
    if (engine->peeled) return plu_peeling_solve(&l->peeling, l->backend, l->factors, op, b, x);
    return l->backend->solve(l->factors, &l->store.scaled, op, b, x);
}

static plu_status column_at(plu_engine *engine, int32_t position, int64_t *column) {
    const int32_t *col_position = plu_local_of(engine)->analysis.plan.col_position;
    for (*column = 0; *column < engine->n - 1 && col_position[*column] != position;) ++*column;
    return PLU_OK;
}

const plu_factor_ops plu_local_factor_ops = {schedule, factor, solve, column_at, plu_local_pivots};
