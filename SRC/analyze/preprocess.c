/* preprocess.c: chooses where the pivots come from, and scales and matches accordingly. */
#include "analyze/analyst.h"
#include "analyze/balance.h"
#include "analyze/magnitude.h"
#include "analyze/matching.h"
#include "analyze/pairing.h"
#include "analyze/postpone.h"
#include "analyze/triangular.h"
#include "base/options.h"
#include "matrix/symmetry.h"

#include <stdio.h>
#include <string.h>

/* In halvings. More would save little time, and delay more pivots. */
static const double PAIR_SLACK = 0.5;
static const double ROW_SLACK = 1;
enum { SHORT_ROW = 16, MANY_ENTRIES = 100000 }; /* a matrix with both is matched with that slack */
enum { LISTED = 5 };                            /* rows or columns in a message */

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

static plu_status is_saddle_point(plu_analyst *w, int32_t weak, bool *saddle) {
    plu_weak_counts counts = {w->n, w->a->a.nnz, .weak = weak};
    if (!w->symmetric) counts.orphans = plu_count_orphans(w->context, &w->a->a, 0, w->weak);
    *saddle = false;
    if (!plu_is_saddle_point(&counts)) return PLU_OK;
    plu_graph own = {0}; /* the analyst's may be that of a transversal */
    PLU_CHECK(w->row_of_col ? plu_graph_build(w->context, &w->a->a, NULL, &own) : plu_build_graph(w));
    counts.edges = (own.start ? own : w->graph).start[w->n];
    *saddle = plu_is_saddle_point(&counts);
    plu_graph_free(w->context, &own);
    return PLU_OK;
}

static plu_status choose(plu_analyst *w, plu_strategy least, plu_strategy *strategy) {
    const plu_analysis_options *options = w->options;
    *strategy = PLU_PLAIN;
    if (!w->a->a.values) return PLU_OK;
    if (least <= PLU_POSTPONED && plu_strategy_allowed(options, w->symmetric, PLU_PLAIN)) {
        bool postpone = true;
        PLU_CHECK(PLU_NEW(w->context, &w->weak, w->n));
        int32_t weak = plu_find_weak(w->context, w->a, PLU_WEAK_SHARE, w->weak);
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

static plu_status refuse_unmatched(const plu_analyst *w, const plu_matching *m) {
    char rows[PLU_MESSAGE_MAX] = "", cols[PLU_MESSAGE_MAX] = "";
    const char *plural = m->deficiency > 1 ? "s" : "";
    list_numbers(m->unmatched_rows, m->deficiency, w->base, rows);
    list_numbers(m->unmatched_cols, m->deficiency, w->base, cols);
    return plu_fail(
        w->context, PLU_SINGULAR,
        "A is structurally singular, of rank at most %d in %d: no pivot is left for row%s %s and column%s %s",
        w->n - m->deficiency, w->n, plural, rows, plural, cols);
}

static plu_status rescale(plu_analyst *w, const plu_analysis *analysis) {
    plu_value_faults faults;
    plu_space host = plu_host_space(w->context);
    const plu_kernels *kernels = plu_host_kernels(w->a->a.type);
    PLU_CHECK(w->symmetric ? plu_scale_symmetrically(&host, kernels, w->a, analysis->col_start, &faults)
                           : kernels->equilibrate(&host, w->a, analysis->col_start, true, &faults));
    plu_lap(&w->clock, &w->figures->matching_seconds);
    return PLU_OK;
}

static plu_status balance(plu_analyst *w, plu_analysis *analysis) {
    PLU_CHECK(PLU_NEW(w->context, &analysis->col_start, w->n));
    PLU_CHECK(plu_balance(w->context, &w->a->a, analysis->col_start));
    return rescale(w, analysis);
}

/* Leaves row_of_col, and the scales that prove it in m's row_scale and in col_start. */
static plu_status find_matching(plu_analyst *w, plu_analysis *analysis, bool check, plu_matching *m) {
    m->col_start = analysis->col_start;
    m->unmatched_cols = w->order;
    PLU_CHECK(PLU_NEW(w->context, &w->row_of_col, w->n));
    if (!analysis->col_start) PLU_CHECK(PLU_NEW(w->context, &analysis->col_start, w->n));
    PLU_CHECK(PLU_NEW(w->context, &m->unmatched_rows, w->n));
    m->row_of_col = w->row_of_col;
    m->col_scale = analysis->col_start;
    plu_status status = plu_match(w->context, &w->a->a, m);
    if (status == PLU_OK && m->deficiency > 0 && check) status = refuse_unmatched(w, m);
    plu_free(w->context, m->unmatched_rows);
    return status;
}

static void drop_graph(plu_analyst *w) {
    plu_graph_free(w->context, &w->graph);
    w->ordered = false;
}

/* A's own scales stay as they are. */
static plu_status permute_rows(plu_analyst *w, plu_analysis *analysis, double slack, bool check, bool *whole) {
    plu_matching m = {.slack = slack};
    drop_graph(w);
    PLU_CHECK(PLU_NEW(w->context, &m.row_scale, w->n));
    plu_status status = find_matching(w, analysis, check, &m);
    plu_free(w->context, m.row_scale);
    w->out_of_range = m.out_of_range;
    *whole = m.deficiency == 0;
    plu_lap(&w->clock, &w->figures->matching_seconds);
    return status;
}

void plu_drop_transversal(plu_analyst *w, plu_analysis *analysis) {
    plu_free(w->context, w->row_of_col);
    plu_free(w->context, analysis->col_start);
    w->row_of_col = NULL;
    analysis->col_start = NULL;
    drop_graph(w);
}

plu_status plu_find_transversal(plu_analyst *w, plu_analysis *analysis, bool *found) {
    const plu_csr *a = &w->a->a;
    *found = true;
    for (int32_t i = 0; !w->row_of_col && *found && i < w->n; i++) {
        const int64_t p = plu_find_entry(a, i, i);
        *found = p >= 0 && (!a->values || plu_magnitude(a, p) > 0);
    }
    if (*found || !a->values) return PLU_OK;
    /* On a small matrix an auction takes longer than the searches that it spares. */
    PLU_CHECK(permute_rows(w, analysis, w->n > 2 * PLU_SAMPLE ? ROW_SLACK : 0, false, found));
    if (!*found) plu_drop_transversal(w, analysis);
    return PLU_OK;
}

static plu_status match_rows(plu_analyst *w, plu_analysis *analysis, bool again) {
    const int64_t nnz = w->a->a.nnz;
    bool hurried = analysis->strategy == PLU_MATCHED && nnz >= MANY_ENTRIES && nnz <= (int64_t)SHORT_ROW * w->n,
         whole = false;
    if (!w->row_of_col)
        PLU_CHECK(permute_rows(w, analysis, hurried ? ROW_SLACK : 0, w->options->structural_check, &whole));
    /* Without such scales a long chain's fill would overflow. An upper triangle has none, and no interchanges.
     * A triangle that was given fronts is found to be one here, if its first factors have failed. */
    if (w->out_of_range || again) {
        w->ordered = false;
        PLU_CHECK(plu_order_triangular(w->context, &w->a->a, w->row_of_col, w->order, &w->triangular));
    }
    return rescale(w, analysis);
}

/* Helpers who decline the pairs would decline their graph too. */
static plu_status hand_over(plu_analyst *w) {
    const bool automatic = w->options->ordering == PLU_ORDERING_AUTO;
    PLU_CHECK(plu_report(w->context, "analyze", 0.1));
    plu_lap(&w->clock, &w->figures->matching_seconds);
    PLU_CHECK(w->helpers->plan(w->helpers->self, w->row_of_col, automatic, w->order, &w->handed_over));
    w->helpers = NULL;
    if (!w->handed_over) return PLU_OK;
    w->figures->orderings++;
    return plu_keep_order(w, w->figures->ordering = "dissection");
}

/* The geometric mean of a matching's scales bounds the entries of a symmetric matrix as they do. Its pairs have to be
 * known before the graph is ordered, so later matchings only give their scales. */
static plu_status match_pairs(plu_analyst *w, const plu_analysis_request *request, plu_analysis *analysis) {
    plu_matching m = {.row_scale = w->a->row_scale, .slack = PAIR_SLACK};
    PLU_CHECK(find_matching(w, analysis, w->options->structural_check, &m));
    for (int32_t i = 0; i < w->n; i++)
        m.col_scale[i] =
            plu_power_of_two((plu_exponent_of(m.row_scale[i]) + plu_exponent_of(m.col_scale[i])) / 2, PLU_WIDEST_SCALE);
    const bool pairs = m.deficiency == 0 && !w->kept->order;
    if (pairs && analysis->strategy == PLU_MATCHED && request->last_count == 0 && plu_may_be_helped(w))
        PLU_CHECK(hand_over(w));
    if (w->handed_over) return PLU_OK;
    PLU_CHECK(rescale(w, analysis));
    if (pairs) {
        if (!w->weak) PLU_CHECK(PLU_NEW(w->context, &w->weak, w->n));
        PLU_CHECK(PLU_NEW(w->context, &w->partner, w->n));
        plu_find_weak(w->context, w->a, PLU_WEAK_SHARE, w->weak);
        plu_pair_along_cycles(w->n, w->row_of_col, w->weak, w->partner);
    }
    plu_free(w->context, w->row_of_col);
    w->row_of_col = NULL;
    return PLU_OK;
}

static plu_status keep_scales(const plu_analyst *w, plu_analysis *analysis) {
    if (!analysis->col_start) PLU_CHECK(PLU_NEW(w->context, &analysis->col_start, w->n));
    memcpy(analysis->col_start, w->a->col_scale, (size_t)w->n * sizeof *analysis->col_start);
    return PLU_OK;
}

plu_status plu_preprocess(plu_analyst *w, const plu_analysis_request *request, plu_analysis *analysis) {
    if (request->scales != PLU_KEPT_SCALES && request->balanced) PLU_CHECK(balance(w, analysis));
    if (request->scales == PLU_UNMATCHED_SCALES && !request->balanced) PLU_CHECK(rescale(w, analysis));
    PLU_CHECK(choose(w, request->least, &analysis->strategy));
    if (w->row_of_col && analysis->strategy < PLU_MATCHED) plu_drop_transversal(w, analysis);
    if (request->scales != PLU_ANY_SCALES) return keep_scales(w, analysis);
    if (analysis->strategy < PLU_MATCHED || w->options->matching == PLU_MATCHING_OFF) return PLU_OK;
    return w->symmetric ? match_pairs(w, request, analysis) : match_rows(w, analysis, request->least >= PLU_MATCHED);
}
