/* analysis.c: see analysis.h. */
#include "analyze/analysis.h"
#include "analyze/balance.h"
#include "analyze/blocks.h"
#include "analyze/matching.h"
#include "analyze/ordering.h"
#include "analyze/pairing.h"
#include "analyze/pivot_search.h"
#include "analyze/postpone.h"
#include "analyze/triangular.h"
#include "base/options.h"
#include "base/type.h"
#include "matrix/symmetry.h"

#include <stdio.h>
#include <string.h>

/* A diagonal entry is weak below this share of its row's largest. */
static const double WEAK = 1e-3;
/* A saddle point's graph has at most this many times as many edges as A has entries off the diagonal. */
static const double NEARLY_SYMMETRIC = 1.25;
/* In halvings. More would save little time, and delay more pivots. */
static const double PAIR_SLACK = 0.5;
enum { LISTED = 5 }; /* rows or columns in a message */

typedef struct {
    const plu_analysis_options *options;
    const plu_hints *hints;
    plu_analysis_figures *figures;
    plu_context *context;
    const plu_scaled *a;
    int32_t n;
    int base;
    plu_kept_ordering *kept;
    bool symmetric, very_sparse, postponed;
    double clock;
    bool *weak, *paired;
    bool triangular; /* in `order` */
    int32_t *row_of_col, *order, *partner;
    plu_graph graph; /* under row_of_col, once it is built */
} analyst;

bool plu_strategy_allowed(const plu_analysis_options *options, bool symmetric, plu_strategy strategy) {
    if (options->factorization == PLU_FACTORIZATION_CHOLESKY) return strategy == PLU_PLAIN;
    if (symmetric && strategy == PLU_SEARCHED) return options->pivoting != PLU_PIVOTING_STATIC;
    if (symmetric && strategy == PLU_MATCHED && options->matching == PLU_MATCHING_OFF) return false;
    if (symmetric) return options->pivoting != PLU_PIVOTING_SEARCH;
    if (options->pivoting == PLU_PIVOTING_SYMMETRIC) return strategy <= PLU_POSTPONED;
    if (strategy == PLU_SEARCHED) return options->pivoting != PLU_PIVOTING_STATIC;
    if (options->pivoting == PLU_PIVOTING_SEARCH) return false;
    return options->matching != (strategy == PLU_MATCHED ? PLU_MATCHING_OFF : PLU_MATCHING_ON);
}

const char *plu_strategy_name(plu_strategy strategy) {
    static const char *const names[] = {"plain", "postponed", "matched", "searched"};
    return names[strategy];
}

static plu_status build_graph(analyst *w) {
    if (!w->graph.start) PLU_CHECK(plu_graph_build(w->context, &w->a->a, w->row_of_col, &w->graph));
    plu_lap(&w->clock, &w->figures->ordering_seconds);
    return PLU_OK;
}

/* Postponing works where the weak unknowns are the fewer, and each is coupled both ways to strong ones. */
static plu_status is_saddle_point(analyst *w, int32_t weak, bool *saddle) {
    *saddle = false;
    if (weak > w->n / 2) return PLU_OK;
    PLU_CHECK(build_graph(w));
    *saddle = (double)w->graph.start[w->n] <= NEARLY_SYMMETRIC * (double)(w->a->a.nnz - (w->n - weak));
    return PLU_OK;
}

static plu_status choose(analyst *w, plu_strategy least, plu_strategy *strategy) {
    const plu_analysis_options *options = w->options;
    *strategy = PLU_PLAIN;
    if (!w->a->a.values) return PLU_OK;
    if (least <= PLU_POSTPONED && plu_strategy_allowed(options, w->symmetric, PLU_PLAIN)) {
        bool postpone = true;
        PLU_CHECK(PLU_NEW(w->context, &w->weak, w->n));
        int32_t weak = plu_find_weak(w->context, w->a, WEAK, w->weak);
        plu_lap(&w->clock, &w->figures->matching_seconds);
        if (weak == 0 && least == PLU_PLAIN) return PLU_OK;
        if (weak > 0 && plu_strategy_allowed(options, w->symmetric, PLU_MATCHED))
            PLU_CHECK(is_saddle_point(w, weak, &postpone));
        if (weak > 0 && postpone) {
            *strategy = PLU_POSTPONED;
            return PLU_OK;
        }
    }
    if (least <= PLU_MATCHED && plu_strategy_allowed(options, w->symmetric, PLU_MATCHED))
        *strategy = PLU_MATCHED;
    else if (plu_strategy_allowed(options, w->symmetric, PLU_SEARCHED))
        *strategy = PLU_SEARCHED;
    return PLU_OK;
}

static void list_numbers(const int32_t *numbers, int32_t count, int base, char list[PLU_MESSAGE_MAX]) {
    for (int32_t k = 0; k < PLU_MIN(count, LISTED); k++) {
        char word[16];
        (void)snprintf(word, sizeof word, "%" PRId64, (int64_t)numbers[k] + base);
        plu_list_append(list, word);
    }
    if (count > LISTED) plu_list_append(list, "...");
}

static plu_status refuse_unmatched(const analyst *w, const plu_matching *m) {
    char rows[PLU_MESSAGE_MAX] = "", cols[PLU_MESSAGE_MAX] = "";
    const char *plural = m->deficiency > 1 ? "s" : "";
    list_numbers(m->unmatched_rows, m->deficiency, w->base, rows);
    list_numbers(m->unmatched_cols, m->deficiency, w->base, cols);
    return plu_fail(
        w->context, PLU_SINGULAR,
        "A is structurally singular, of rank at most %d in %d: no pivot is left for row%s %s and column%s %s",
        w->n - m->deficiency, w->n, plural, rows, plural, cols);
}

static plu_status rescale(analyst *w, const plu_analysis *analysis) {
    plu_value_faults faults;
    plu_space host = plu_host_space(w->context);
    const plu_kernels *kernels = plu_host_kernels(w->a->a.type);
    PLU_CHECK(w->symmetric ? plu_scale_symmetrically(&host, kernels, w->a, analysis->col_start, &faults)
                           : kernels->equilibrate(&host, w->a, analysis->col_start, true, &faults));
    plu_lap(&w->clock, &w->figures->matching_seconds);
    return PLU_OK;
}

static plu_status balance(analyst *w, plu_analysis *analysis) {
    PLU_CHECK(PLU_NEW(w->context, &analysis->col_start, w->n));
    PLU_CHECK(plu_balance(w->context, &w->a->a, analysis->col_start));
    return rescale(w, analysis);
}

/* Leaves row_of_col, and the scales that prove it in A's row_scale and in col_start. */
static plu_status find_matching(analyst *w, plu_analysis *analysis, plu_matching *m) {
    m->row_scale = w->a->row_scale;
    m->col_start = analysis->col_start;
    m->unmatched_cols = w->order;
    PLU_CHECK(PLU_NEW(w->context, &w->row_of_col, w->n));
    if (!analysis->col_start) PLU_CHECK(PLU_NEW(w->context, &analysis->col_start, w->n));
    PLU_CHECK(PLU_NEW(w->context, &m->unmatched_rows, w->n));
    m->row_of_col = w->row_of_col;
    m->col_scale = analysis->col_start;
    plu_status status = plu_match(w->context, &w->a->a, m);
    if (status == PLU_OK && m->deficiency > 0 && w->options->structural_check) status = refuse_unmatched(w, m);
    plu_free(w->context, m->unmatched_rows);
    return status;
}

static plu_status match_rows(analyst *w, plu_analysis *analysis) {
    plu_matching m = {0};
    plu_graph_free(w->context, &w->graph);
    PLU_CHECK(find_matching(w, analysis, &m));
    /* Without such scales a long chain's fill would overflow. An upper triangle has none, and no interchanges. */
    if (m.out_of_range) PLU_CHECK(plu_order_triangular(w->context, &w->a->a, w->row_of_col, w->order, &w->triangular));
    return rescale(w, analysis);
}

/* The geometric mean of a matching's scales bounds the entries of a symmetric matrix as they do. Its pairs have to be
 * known before the graph is ordered, so later matchings only give their scales. */
static plu_status match_pairs(analyst *w, plu_analysis *analysis) {
    plu_matching m = {.slack = PAIR_SLACK};
    PLU_CHECK(find_matching(w, analysis, &m));
    for (int32_t i = 0; i < w->n; i++) m.col_scale[i] = ldexp(1, (ilogb(m.row_scale[i]) + ilogb(m.col_scale[i])) / 2);
    PLU_CHECK(rescale(w, analysis));
    if (m.deficiency == 0 && !w->kept->order) {
        if (!w->weak) PLU_CHECK(PLU_NEW(w->context, &w->weak, w->n));
        PLU_CHECK(PLU_NEW(w->context, &w->partner, w->n));
        plu_find_weak(w->context, w->a, WEAK, w->weak);
        plu_pair_along_cycles(w->n, w->row_of_col, w->weak, w->partner);
    }
    plu_free(w->context, w->row_of_col);
    w->row_of_col = NULL;
    return PLU_OK;
}

static plu_status keep_scales(const analyst *w, plu_analysis *analysis) {
    if (!analysis->col_start) PLU_CHECK(PLU_NEW(w->context, &analysis->col_start, w->n));
    memcpy(analysis->col_start, w->a->col_scale, (size_t)w->n * sizeof *analysis->col_start);
    return PLU_OK;
}

/* Chooses the strategy, and does what it needs before the ordering. */
static plu_status preprocess(analyst *w, const plu_analysis_request *request, plu_analysis *analysis) {
    if (request->scales != PLU_KEPT_SCALES && request->balanced) PLU_CHECK(balance(w, analysis));
    if (request->scales == PLU_UNMATCHED_SCALES && !request->balanced) PLU_CHECK(rescale(w, analysis));
    PLU_CHECK(choose(w, request->least, &analysis->strategy));
    if (request->scales != PLU_ANY_SCALES) return keep_scales(w, analysis);
    if (analysis->strategy < PLU_MATCHED || w->options->matching == PLU_MATCHING_OFF) return PLU_OK;
    return (w->symmetric ? match_pairs : match_rows)(w, analysis);
}

static plu_status check_hints(const analyst *w) {
    const plu_hints *hints = w->hints;
    if (hints->order && hints->order_length != w->n)
        return plu_fail(w->context, PLU_ERR_ARG, "the ordering has %" PRId64 " unknowns, but A has %d",
                        hints->order_length, w->n);
    if (hints->coordinates && hints->points != w->n)
        return plu_fail(w->context, PLU_ERR_ARG, "the coordinates have %" PRId64 " rows, but A has %d", hints->points,
                        w->n);
    return PLU_OK;
}

static plu_status order_graph(const analyst *w, const plu_graph *graph, const char **method) {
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
    if (w->very_sparse) {
        plu_cost cost;
        *method = "min_degree";
        PLU_CHECK(plu_order_min_degree(w->context, graph, w->order));
        PLU_CHECK(plu_order_cost(w->context, graph, w->order, &cost));
        if (plu_order_will_do(graph->n, graph->start[graph->n] + graph->n, cost.flops)) return PLU_OK;
    }
    return plu_order_auto(w->context, graph, coordinates, w->order, method);
}

/* The caller's hints are about single unknowns, so with those the pairs are only joined afterwards. */
static plu_status order_pairs(const analyst *w) {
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

static plu_status find_order(const analyst *w) {
    plu_kept_ordering *kept = w->row_of_col ? NULL : w->kept;
    size_t bytes = (size_t)w->n * sizeof *w->order;
    if (kept && kept->order) {
        w->figures->ordering = kept->method;
        memcpy(w->order, kept->order, bytes);
        return PLU_OK;
    }
    w->figures->orderings++;
    PLU_CHECK(order_pairs(w));
    if (!kept) return PLU_OK;
    PLU_CHECK(PLU_NEW(w->context, &kept->order, w->n));
    kept->method = w->figures->ordering;
    memcpy(kept->order, w->order, bytes);
    return PLU_OK;
}

static void move_to_end(const analyst *w, int32_t unknown) {
    int32_t k = 0;
    while (w->order[k] != unknown) k++;
    memmove(w->order + k, w->order + k + 1, (size_t)(w->n - 1 - k) * sizeof *w->order);
    w->order[w->n - 1] = unknown;
}

static plu_status adjust_order(analyst *w, const plu_analysis_request *request, plu_strategy strategy) {
    w->postponed = strategy == PLU_POSTPONED;
    if (w->postponed) PLU_CHECK(plu_postpone(w->context, w->a, w->weak, w->order));
    for (int k = 0; k < request->last_count; k++) move_to_end(w, request->last[k]);
    if (w->partner) {
        PLU_CHECK(PLU_NEW_ZERO(w->context, &w->paired, w->n));
        plu_join_pairs(w->n, w->partner, w->order, w->paired);
    }
    plu_lap(&w->clock, &w->figures->matching_seconds);
    return PLU_OK;
}

/* Narrow fronts leave few rows to interchange. Postponed unknowns need those, and a small matrix has little to save. */
static bool is_lean(const analyst *w) {
    return !w->postponed && w->n > PLU_SAMPLE && strcmp(w->figures->ordering, "min_degree") == 0;
}

static plu_status make_plan(analyst *w, plu_plan *plan) {
    PLU_CHECK(build_graph(w));
    const plu_elimination pivots = {
        w->order, w->symmetric ? NULL : w->row_of_col, 0, w->symmetric, w->paired, w->partner != NULL, is_lean(w)};
    PLU_CHECK(plu_plan_build(w->context, &w->a->a, &w->graph, &pivots, plan));
    plu_lap(&w->clock, &w->figures->symbolic_seconds);
    return PLU_OK;
}

/* Replaces the plan by one for the pivots that a search along it finds. */
static plu_status search(analyst *w, const plu_analysis_request *request, plu_plan *plan) {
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

plu_status plu_analysis_make(plu_context *context, const plu_scaled *a, const plu_analysis_request *request,
                             plu_analysis *analysis) {
    plu_status status = PLU_OK;
    analyst w = {request->options, request->hints, &analysis->figures, context, a, a->a.rows, .base = request->base};
    *analysis = (plu_analysis){0};
    w.kept = request->kept;
    w.very_sparse = request->very_sparse;
    w.symmetric = request->symmetry != PLU_GENERAL;
    w.clock = plu_seconds();
    PLU_TRY(check_hints(&w));
    PLU_TRY(PLU_NEW(w.context, &w.order, w.n));
    PLU_TRY(preprocess(&w, request, analysis));
    PLU_TRY(build_graph(&w));
    PLU_TRY(plu_report(w.context, "analyze", 0.1));
    PLU_TRY(find_order(&w));
    PLU_TRY(plu_report(w.context, "analyze", 0.8));
    plu_lap(&w.clock, &w.figures->ordering_seconds);
    PLU_TRY(adjust_order(&w, request, analysis->strategy));
    PLU_TRY(make_plan(&w, &analysis->plan));
    if (analysis->strategy == PLU_SEARCHED) PLU_TRY(search(&w, request, &analysis->plan));
done:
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
    plu_free(context, analysis->col_start);
    analysis->col_start = NULL;
}

plu_status plu_has_strong_diagonal(plu_context *context, const plu_scaled *a, bool *strong) {
    bool *weak = NULL;
    PLU_CHECK(PLU_NEW(context, &weak, a->a.rows));
    *strong = plu_find_weak(context, a, WEAK, weak) == 0;
    plu_free(context, weak);
    return PLU_OK;
}
