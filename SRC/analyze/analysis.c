/* analysis.c: see analysis.h. */
#include "analyze/analyst.h"
#include "analyze/ordering.h"
#include "analyze/pairing.h"
#include "analyze/pivot_search.h"
#include "analyze/postpone.h"

#include <string.h>

enum { FILLS_GPU = 1 << 16 }; /* unknowns. With fewer it waits for each level of the tree */

static plu_status check_hints(const plu_analyst *w) {
    const plu_hints *hints = w->hints;
    if (hints->order && hints->order_length != w->n)
        return plu_fail(w->context, PLU_ERR_ARG, "the ordering has %" PRId64 " unknowns, but A has %d",
                        hints->order_length, w->n);
    if (hints->coordinates && hints->points != w->n)
        return plu_fail(w->context, PLU_ERR_ARG, "the coordinates have %" PRId64 " rows, but A has %d", hints->points,
                        w->n);
    return PLU_OK;
}

static void prepare_gpu(void *analyst, double flops) {
    plu_analyst *w = analyst;
    if (w->preparation.run) w->builder = w->preparation.run(w->preparation.self, &w->graph, flops);
    w->preparation.run = NULL;
}

static void close_builder(plu_analyst *w) {
    if (w->builder) w->builder->close(w->builder);
    w->builder = NULL;
}

static plu_status order_graph(plu_analyst *w, const plu_graph *graph, const char **method) {
    const plu_hints *hints = w->hints;
    const plu_coordinates given = {hints->dimensions, hints->coordinates}, *coordinates = given.x ? &given : NULL;
    if (w->triangular) {
        *method = "triangular";
        return PLU_OK;
    }
    if (hints->order) {
        *method = "given";
        memcpy(w->order, hints->order, (size_t)w->n * sizeof *w->order);
        return PLU_OK;
    }
    if (plu_may_be_helped(w)) {
        const bool automatic = w->options->ordering == PLU_ORDERING_AUTO;
        bool made = false;
        *method = "dissection";
        PLU_CHECK(w->helpers->order(w->helpers->self, graph, automatic, w->order, &made));
        if (made) return PLU_OK;
    }
    switch (w->options->ordering) {
    case PLU_ORDERING_METIS: *method = "metis"; return plu_order_metis(w->context, graph, w->order);
    case PLU_ORDERING_DISSECTION:
        *method = "dissection";
        return plu_order_dissection(w->context, graph, coordinates, w->order);
    case PLU_ORDERING_NATURAL:
        *method = "natural";
        for (int32_t k = 0; k < graph->n; k++) w->order[k] = k;
        return PLU_OK;
    default: break;
    }
    if (w->target >= PLU_FOR_EITHER)
        return plu_order_for_gpu(w->context, graph, coordinates, &(plu_errand){prepare_gpu, w}, w->order, method);
    if (!w->very_sparse) return plu_order_auto(w->context, graph, coordinates, w->order, method);
    plu_cost cost = w->cost;
    *method = "min_degree";
    if (!w->ordered) PLU_CHECK(plu_order_min_degree(w->context, graph, w->order, &cost));
    if (plu_order_will_do(graph->n, graph->start[graph->n], cost.flops)) return PLU_OK;
    return plu_improve_order(w->context, graph, w->order, method);
}

/* The caller's hints are about single unknowns, so with those the pairs are only joined afterwards. */
static plu_status order_pairs(plu_analyst *w) {
    plu_status status = PLU_OK;
    plu_graph contracted = {0};
    if (!w->partner || w->hints->order || w->hints->coordinates)
        return order_graph(w, &w->graph, &w->figures->ordering);
    PLU_TRY(plu_contract_pairs(w->context, &w->graph, w->partner, &contracted));
    PLU_TRY(order_graph(w, &contracted, &w->figures->ordering));
    PLU_TRY(plu_expand_pairs(w->context, w->n, w->partner, contracted.n, w->order));
done:
    plu_graph_free(w->context, &contracted);
    return status;
}

static plu_status find_order(plu_analyst *w) {
    plu_kept_ordering *kept = w->row_of_col ? NULL : w->kept;
    size_t bytes = (size_t)w->n * sizeof *w->order;
    if (kept && kept->order) {
        w->figures->ordering = kept->method;
        memcpy(w->order, kept->order, bytes);
        return PLU_OK;
    }
    const int32_t *matched = w->row_of_col && w->very_sparse && !w->triangular ? w->kept->matched : NULL;
    if (matched && memcmp(matched, w->row_of_col, bytes) == 0) {
        w->figures->ordering = "min_degree";
        memcpy(w->order, matched + w->n, bytes);
        return PLU_OK;
    }
    w->figures->orderings++;
    PLU_CHECK(order_pairs(w));
    return kept ? plu_keep_order(w, w->figures->ordering) : PLU_OK;
}

static void move_to_end(const plu_analyst *w, int32_t unknown) {
    int32_t k = 0;
    while (w->order[k] != unknown) k++;
    memmove(w->order + k, w->order + k + 1, (size_t)(w->n - 1 - k) * sizeof *w->order);
    w->order[w->n - 1] = unknown;
}

static plu_status adjust_order(plu_analyst *w, const plu_analysis_request *request, plu_strategy strategy) {
    w->postponed = strategy == PLU_POSTPONED;
    if (w->postponed) PLU_CHECK(plu_postpone(w->context, w->a, w->symmetric, w->weak, w->order));
    for (int k = 0; k < request->last_count; k++) move_to_end(w, request->last[k]);
    if (w->partner) {
        PLU_CHECK(PLU_NEW_ZERO(w->context, &w->paired, w->n));
        plu_join_pairs(w->n, w->partner, w->order, w->paired);
    }
    plu_lap(&w->clock, &w->figures->matching_seconds);
    return PLU_OK;
}

/* A small matrix has little to save either way. Narrow fronts leave few rows to interchange, which postponed unknowns
 * need. */
static plu_front_style style_of(const plu_analyst *w) {
    if (w->n <= PLU_SAMPLE) return PLU_USUAL_FRONTS;
    if (w->target >= PLU_FOR_EITHER && w->n <= FILLS_GPU) return PLU_FEW_LEVELS;
    return !w->postponed && strcmp(w->figures->ordering, "min_degree") == 0 ? PLU_LEAN_FRONTS : PLU_USUAL_FRONTS;
}

static plu_status make_plan(plu_analyst *w, plu_plan *plan) {
    PLU_CHECK(plu_build_graph(w));
    const plu_elimination pivots = {
        w->order,  w->symmetric ? NULL : w->row_of_col, 0, w->symmetric, w->paired, w->partner != NULL, style_of(w),
        w->builder};
    PLU_CHECK(plu_plan_outline(w->context, &w->graph, &pivots, plan));
    close_builder(w);
    plu_lap(&w->clock, &w->figures->symbolic_seconds);
    return PLU_OK;
}

/* Replaces the plan by one for the pivots that a search along it finds. */
static plu_status search(plu_analyst *w, const plu_analysis_request *request, plu_plan *plan) {
    if (!w->symmetric) plu_graph_free(w->context, &w->graph);
    if (w->symmetric && !w->paired) PLU_CHECK(PLU_NEW(w->context, &w->paired, w->n));
    if (!w->row_of_col) PLU_CHECK(PLU_NEW(w->context, &w->row_of_col, w->n));
    plu_pivot_sequence sequence = {.row_of_col = w->row_of_col, .order = w->order, .paired = w->paired};
    PLU_CHECK(
        plu_pivot_search(w->context, w->a, plan, request->symmetry == PLU_HERMITIAN, request->null_pivot, &sequence));
    w->figures->delayed_pivots = (double)sequence.delayed;
    plu_plan_free(w->context, plan);
    plu_free(w->context, w->partner);
    w->partner = NULL;
    plu_lap(&w->clock, &w->figures->search_seconds);
    return make_plan(w, plan);
}

static bool may_choose_order(const plu_analyst *w) {
    return w->options->ordering == PLU_ORDERING_AUTO && !w->hints->order && !w->hints->coordinates && w->n > 0;
}

static plu_status plan_fronts(plu_analyst *w, const plu_analysis_request *request, plu_analysis *analysis) {
    PLU_CHECK(plu_report(w->context, "analyze", 0.1));
    PLU_CHECK(plu_build_graph(w));
    const plu_context before = *w->context;
    PLU_CHECK(find_order(w));
    prepare_gpu(w, 0);
    plu_set_message(w->context, "%s", before.message); /* what the GPU could not get ready is no failure */
    PLU_CHECK(plu_report(w->context, "analyze", 0.8));
    plu_lap(&w->clock, &w->figures->ordering_seconds);
    PLU_CHECK(adjust_order(w, request, analysis->strategy));
    PLU_CHECK(make_plan(w, &analysis->plan));
    return analysis->strategy == PLU_SEARCHED ? search(w, request, &analysis->plan) : PLU_OK;
}

plu_status plu_analysis_make(plu_context *context, const plu_scaled *a, const plu_analysis_request *request,
                             plu_analysis *analysis) {
    plu_status status = PLU_OK;
    plu_analyst w = {request->options, request->hints,       &analysis->figures, context, a,
                     a->a.rows,        .base = request->base};
    *analysis = (plu_analysis){0};
    w.kept = request->kept;
    w.target = request->target;
    w.helpers = request->helpers;
    w.preparation = request->preparation;
    w.symmetric = request->symmetry != PLU_GENERAL;
    w.clock = plu_seconds();
    const bool simplicial = request->simplicial && may_choose_order(&w);
    PLU_TRY(check_hints(&w));
    PLU_TRY(PLU_NEW(w.context, &w.order, w.n));
    if (w.target == PLU_FOR_HOST && may_choose_order(&w))
        PLU_TRY(plu_is_very_sparse(context, &a->a, w.symmetric, &w.very_sparse));
    plu_lap(&w.clock, &w.figures->ordering_seconds);
    if (simplicial && w.very_sparse) PLU_TRY(plu_try_very_sparse(&w, analysis));
    if (simplicial && w.target == PLU_FOR_EITHER) PLU_TRY(plu_try_nearly_triangular(&w, analysis));
    if (analysis->blocks.count > 0) goto done;
    PLU_TRY(plu_preprocess(&w, request, analysis));
    if (w.handed_over) goto done;
    if (simplicial && !w.very_sparse) PLU_TRY(plu_try_reducible(&w, analysis));
    if (analysis->blocks.count == 0) PLU_TRY(plan_fronts(&w, request, analysis));
done:
    close_builder(&w);
    plu_free(w.context, w.weak);
    plu_free(w.context, w.paired);
    plu_free(w.context, w.partner);
    plu_free(w.context, w.row_of_col);
    plu_free(w.context, w.order);
    plu_graph_free(w.context, &w.graph);
    if (status != PLU_OK) plu_analysis_free(w.context, analysis);
    return status;
}

void plu_analysis_free(plu_context *context, plu_analysis *analysis) {
    plu_plan_free(context, &analysis->plan);
    plu_blocks_free(context, &analysis->blocks);
    plu_free(context, analysis->col_start);
    analysis->col_start = NULL;
}
