/* analysis.c: see analysis.h. */
#include "analyze/analysis.h"
#include "analyze/balance.h"
#include "analyze/matching.h"
#include "analyze/ordering.h"
#include "analyze/pivot_search.h"
#include "analyze/postpone.h"
#include "analyze/triangular.h"
#include "base/options.h"
#include "base/type.h"
#include "matrix/kernels.h"

#include <stdio.h>
#include <string.h>

/* A diagonal entry is weak below this share of its row's largest. */
static const double WEAK = 1e-3;
/* A saddle point's graph has at most this many times as many edges as A has entries off the diagonal. */
static const double NEARLY_SYMMETRIC = 1.25;
enum { LISTED = 5 }; /* rows or columns in a message */

typedef struct {
    const plu_analysis_options *options;
    const plu_hints *hints;
    plu_analysis_figures *figures;
    plu_context *context;
    const plu_scaled *a;
    int32_t n;
    int base;
    double clock;
    bool *weak;
    bool triangular; /* in `order` */
    int32_t *row_of_col, *order;
    plu_graph graph; /* under row_of_col, once it is built */
} analyst;

bool plu_strategy_allowed(const plu_analysis_options *options, plu_strategy strategy) {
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
    if (least <= PLU_POSTPONED && plu_strategy_allowed(options, PLU_PLAIN)) {
        bool postpone = true;
        PLU_CHECK(PLU_NEW(w->context, &w->weak, w->n));
        int32_t weak = plu_find_weak(w->context, w->a, WEAK, w->weak);
        plu_lap(&w->clock, &w->figures->matching_seconds);
        if (weak == 0 && least == PLU_PLAIN) return PLU_OK;
        if (weak > 0 && plu_strategy_allowed(options, PLU_MATCHED)) PLU_CHECK(is_saddle_point(w, weak, &postpone));
        if (weak > 0 && postpone) {
            *strategy = PLU_POSTPONED;
            return PLU_OK;
        }
    }
    if (least <= PLU_MATCHED && plu_strategy_allowed(options, PLU_MATCHED))
        *strategy = PLU_MATCHED;
    else if (plu_strategy_allowed(options, PLU_SEARCHED))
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
    PLU_CHECK(plu_host_kernels(w->a->a.type)->equilibrate(&host, w->a, analysis->col_start, true, &faults));
    plu_lap(&w->clock, &w->figures->matching_seconds);
    return PLU_OK;
}

static plu_status balance(analyst *w, plu_analysis *analysis) {
    PLU_CHECK(PLU_NEW(w->context, &analysis->col_start, w->n));
    PLU_CHECK(plu_balance(w->context, &w->a->a, analysis->col_start));
    return rescale(w, analysis);
}

static plu_status match(analyst *w, plu_analysis *analysis) {
    plu_status status = PLU_OK;
    plu_matching m = {.row_scale = w->a->row_scale, .col_start = analysis->col_start};
    plu_graph_free(w->context, &w->graph);
    PLU_TRY(PLU_NEW(w->context, &w->row_of_col, w->n));
    if (!analysis->col_start) PLU_TRY(PLU_NEW(w->context, &analysis->col_start, w->n));
    PLU_TRY(PLU_NEW(w->context, &m.unmatched_rows, w->n));
    m.row_of_col = w->row_of_col;
    m.col_scale = analysis->col_start;
    m.unmatched_cols = w->order;
    PLU_TRY(plu_match(w->context, &w->a->a, &m));
    if (m.deficiency > 0 && w->options->structural_check) PLU_TRY(refuse_unmatched(w, &m));
    /* Without such scales a long chain's fill would overflow. An upper triangle has none, and no interchanges. */
    if (m.out_of_range) PLU_TRY(plu_order_triangular(w->context, &w->a->a, w->row_of_col, w->order, &w->triangular));
    PLU_TRY(rescale(w, analysis));
done:
    plu_free(w->context, m.unmatched_rows);
    return status;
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

static plu_status order_graph(const analyst *w, const char **method) {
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
    case PLU_ORDERING_METIS: *method = "metis"; return plu_order_metis(w->context, &w->graph, w->order);
    case PLU_ORDERING_DISSECTION:
        *method = "dissection";
        return plu_order_dissection(w->context, &w->graph, coordinates, w->order);
    case PLU_ORDERING_NATURAL:
        *method = "natural";
        for (int32_t k = 0; k < w->n; k++) w->order[k] = k;
        return PLU_OK;
    default: return plu_order_auto(w->context, &w->graph, coordinates, w->order, method);
    }
}

static void move_to_end(const analyst *w, int32_t unknown) {
    int32_t k = 0;
    while (w->order[k] != unknown) k++;
    memmove(w->order + k, w->order + k + 1, (size_t)(w->n - 1 - k) * sizeof *w->order);
    w->order[w->n - 1] = unknown;
}

static plu_status make_plan(analyst *w, plu_plan *plan) {
    PLU_CHECK(build_graph(w));
    PLU_CHECK(plu_plan_build(w->context, &w->a->a, w->row_of_col, &w->graph, w->order, plan));
    plu_lap(&w->clock, &w->figures->symbolic_seconds);
    return PLU_OK;
}

/* Replaces the plan by one for the pivots that a search along it finds. */
static plu_status search(analyst *w, double null_pivot, plu_plan *plan) {
    plu_graph_free(w->context, &w->graph);
    if (!w->row_of_col) PLU_CHECK(PLU_NEW(w->context, &w->row_of_col, w->n));
    plu_pivot_sequence sequence = {.row_of_col = w->row_of_col, .order = w->order};
    PLU_CHECK(plu_pivot_search(w->context, w->a, plan, null_pivot, &sequence));
    w->figures->delayed_pivots = (double)sequence.delayed;
    plu_plan_free(w->context, plan);
    plu_lap(&w->clock, &w->figures->search_seconds);
    return make_plan(w, plan);
}

plu_status plu_analysis_make(plu_context *context, const plu_scaled *a, const plu_analysis_request *request,
                             plu_analysis *analysis) {
    plu_status status = PLU_OK;
    analyst w = {request->options, request->hints, &analysis->figures, context, a, a->a.rows, .base = request->base};
    *analysis = (plu_analysis){0};
    w.clock = plu_seconds();
    PLU_TRY(check_hints(&w));
    PLU_TRY(PLU_NEW(w.context, &w.order, w.n));
    if (request->balanced) PLU_TRY(balance(&w, analysis));
    PLU_TRY(choose(&w, request->least, &analysis->strategy));
    if (analysis->strategy >= PLU_MATCHED && w.options->matching != PLU_MATCHING_OFF) PLU_TRY(match(&w, analysis));
    PLU_TRY(build_graph(&w));
    PLU_TRY(plu_report(w.context, "analyze", 0.1));
    PLU_TRY(order_graph(&w, &w.figures->ordering));
    PLU_TRY(plu_report(w.context, "analyze", 0.8));
    plu_lap(&w.clock, &w.figures->ordering_seconds);
    if (analysis->strategy == PLU_POSTPONED) PLU_TRY(plu_postpone(w.context, a, w.weak, w.order));
    for (int k = 0; k < request->last_count; k++) move_to_end(&w, request->last[k]);
    plu_lap(&w.clock, &w.figures->matching_seconds);
    PLU_TRY(make_plan(&w, &analysis->plan));
    if (analysis->strategy == PLU_SEARCHED) PLU_TRY(search(&w, request->null_pivot, &analysis->plan));
done:
    plu_free(w.context, w.weak);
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
