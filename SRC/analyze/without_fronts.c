/* without_fronts.c: decides whether a simplicial LU of the diagonal blocks beats fronts on the pattern of A + A^T. */
#include "analyze/analyst.h"
#include "analyze/ordering.h"

#include <math.h>
#include <string.h>

/* Flops for each entry of the factors, from which dense fronts refactor faster. A search may take twice as many. */
static const double MOST_WORK = 14, OVERRUN = 2;
/* Of the flops on the pattern of B + B^T, the share that is spared where no entry has a mirror image. */
static const double SPARED = 0.7;
enum { GLANCED_ENTRIES = 251 };

static bool suits(const plu_csr *a, plu_blocks *blocks, bool unrivalled) {
    const double flops = blocks->cost.flops, affordable = MOST_WORK * (double)blocks->cost.entries;
    blocks->most_flops = HUGE_VAL;
    if (unrivalled && plu_order_will_do(a->rows, a->nnz, flops)) return true;
    blocks->most_flops = OVERRUN * affordable;
    return (1 - SPARED * blocks->one_way) * flops <= affordable;
}

/* Hands the blocks to the analysis, or frees them. */
static plu_status conclude(plu_analyst *w, plu_status status, bool taken, plu_blocks *blocks, plu_analysis *analysis) {
    plu_lap(&w->clock, &w->figures->ordering_seconds);
    if (status != PLU_OK || !taken) {
        blocks->row_of_col = NULL;
        plu_blocks_free(w->context, blocks);
        return status;
    }
    w->row_of_col = NULL;
    w->figures->ordering = blocks->count == w->n ? "triangular" : "min_degree";
    analysis->strategy = blocks->row_of_col ? PLU_MATCHED : PLU_PLAIN;
    analysis->blocks = *blocks;
    return PLU_OK;
}

/* A small matrix is factored without a trial of its sample, so the attempt is the likeliest to be abandoned. */
static plu_status keep_matched_order(const plu_analyst *w) {
    if (w->n > 2 * PLU_SAMPLE || w->kept->matched) return PLU_OK;
    PLU_CHECK(PLU_NEW(w->context, &w->kept->matched, 2 * (int64_t)w->n));
    memcpy(w->kept->matched, w->row_of_col, (size_t)w->n * sizeof *w->order);
    memcpy(w->kept->matched + w->n, w->order, (size_t)w->n * sizeof *w->order);
    return PLU_OK;
}

/* If nearly all of A lies in the blocks, one order serves them and, if need be, the fronts. */
static plu_status order_whole(plu_analyst *w, plu_blocks *blocks, bool *taken) {
    PLU_CHECK(plu_build_graph(w));
    const bool reused = w->kept->order && !w->row_of_col;
    if (reused) memcpy(w->order, w->kept->order, (size_t)w->n * sizeof *w->order);
    PLU_CHECK(reused ? plu_order_cost(w->context, &w->graph, w->order, &w->cost)
                     : plu_order_min_degree(w->context, &w->graph, w->order, &w->cost));
    w->ordered = true;
    blocks->cost = w->cost;
    blocks->one_way = plu_one_way_share(&w->a->a, &w->graph);
    *taken = suits(&w->a->a, blocks, false);
    if (!*taken) return PLU_OK;
    w->figures->orderings += !reused;
    if (!reused) PLU_CHECK(w->row_of_col ? keep_matched_order(w) : plu_keep_order(w, "min_degree"));
    return plu_sort_into_blocks(w->context, w->n, w->order, blocks);
}

/* An interchange with the border could fill all, so the search keeps a limit. */
static plu_status try_bordered(plu_analyst *w, plu_border_kind kind, plu_blocks *blocks, bool *found, bool *taken) {
    const plu_csr *a = &w->a->a;
    if (w->n <= 2 * PLU_SAMPLE || blocks->count == 0 || blocks->count > w->n - w->n / 8) return PLU_OK;
    PLU_CHECK(plu_order_bordered(w->context, a, kind, blocks, found));
    if (!*found) return PLU_OK;
    *taken = plu_order_will_do(a->rows, a->nnz, blocks->cost.flops);
    blocks->most_flops = MOST_WORK * (blocks->cost.flops + (double)blocks->cost.entries);
    w->figures->orderings += *taken;
    return PLU_OK;
}

static int count_mirrored(const plu_csr *a, int *off_diagonal) {
    int mirrored = 0;
    for (int k = 0; k < GLANCED_ENTRIES; k++) {
        const int64_t p = a->nnz / GLANCED_ENTRIES * k;
        const int32_t i = plu_row_of_entry(a, p);
        *off_diagonal += a->col[p] != i;
        mirrored += a->col[p] != i && plu_find_entry(a, a->col[p], i) >= 0;
    }
    return mirrored;
}

/* Its blocks would not touch, so they are not worth finding. The graph is needed for the ordering anyway. */
static plu_status has_symmetric_pattern(plu_analyst *w, bool *symmetric) {
    const plu_csr *a = &w->a->a;
    int off_diagonal = 0;
    *symmetric = !w->row_of_col && w->n > 2 * PLU_SAMPLE && count_mirrored(a, &off_diagonal) == off_diagonal;
    if (*symmetric) PLU_CHECK(plu_build_graph(w));
    *symmetric = *symmetric && a->nnz > w->n && w->graph.start[w->n] == a->nnz - w->n;
    return PLU_OK;
}

/* Leaves none if A is structurally singular. */
static plu_status find_blocks(plu_analyst *w, plu_analysis *analysis, plu_blocks *blocks) {
    bool regular = false, whole = false;
    PLU_CHECK(plu_find_transversal(w, analysis, &regular));
    blocks->row_of_col = w->row_of_col;
    if (!regular) return PLU_OK;
    PLU_CHECK(has_symmetric_pattern(w, &whole));
    return whole ? plu_make_one_block(w->context, w->n, blocks) : plu_find_blocks(w->context, &w->a->a, blocks);
}

/* Orders the blocks, unless it can tell that they will not be taken. */
typedef plu_status judge(plu_analyst *w, plu_blocks *blocks, bool *taken);

static plu_status try_blocks(plu_analyst *w, judge *unbordered, plu_analysis *analysis) {
    plu_status status = PLU_OK;
    plu_blocks blocks = {0};
    bool bordered = false, taken = false;
    PLU_TRY(find_blocks(w, analysis, &blocks));
    PLU_TRY(try_bordered(w, PLU_DENSE_BORDER, &blocks, &bordered, &taken));
    if (!bordered && blocks.count > 0) PLU_TRY(unbordered(w, &blocks, &taken));
    /* A constraint on a hundred unknowns is far from dense, and may yet tie the blocks together. */
    if (!bordered && !taken) PLU_TRY(try_bordered(w, PLU_HUB_BORDER, &blocks, &bordered, &taken));
done:
    return conclude(w, status, taken, &blocks, analysis);
}

static plu_status order_each(plu_analyst *w, bool unrivalled, plu_blocks *blocks, bool *taken) {
    PLU_CHECK(plu_order_blocks(w->context, &w->a->a, blocks));
    *taken = suits(&w->a->a, blocks, unrivalled);
    w->figures->orderings += *taken;
    return PLU_OK;
}

static plu_status judge_very_sparse(plu_analyst *w, plu_blocks *blocks, bool *taken) {
    const int64_t nnz = w->a->a.nnz;
    if (blocks->below <= nnz / 32 && blocks->count < w->n) return order_whole(w, blocks, taken);
    return order_each(w, plu_is_reducible(nnz, blocks), blocks, taken);
}

static plu_status judge_reducible(plu_analyst *w, plu_blocks *blocks, bool *taken) {
    return blocks->below > plu_many_below(w->n, w->a->a.nnz) ? order_each(w, true, blocks, taken) : PLU_OK;
}

static plu_status judge_nearly_triangular(plu_analyst *w, plu_blocks *blocks, bool *taken) {
    return blocks->count >= w->n / 2 ? judge_reducible(w, blocks, taken) : PLU_OK;
}

plu_status plu_try_very_sparse(plu_analyst *w, plu_analysis *analysis) {
    return try_blocks(w, judge_very_sparse, analysis);
}

plu_status plu_try_nearly_triangular(plu_analyst *w, plu_analysis *analysis) {
    const int mirrored = count_mirrored(&w->a->a, &(int){0});
    return mirrored < GLANCED_ENTRIES / 8 ? try_blocks(w, judge_nearly_triangular, analysis) : PLU_OK;
}

/* Whether more unknowns are postponed than a border would hold. */
static bool has_many_multipliers(const plu_analyst *w) {
    int32_t count = 0;
    for (int32_t j = 0; j < w->n && count <= PLU_MOST_HUBS; j++) count += w->weak[j];
    return count > PLU_MOST_HUBS;
}

/* The graph of a mesh has small separators whichever way its edges point, so fronts do well enough on it. */
plu_status plu_try_reducible(plu_analyst *w, plu_analysis *analysis) {
    PLU_CHECK(plu_build_graph(w));
    const int64_t nnz = w->a->a.nnz, one_way = w->graph.start[w->n] - (nnz - w->n);
    const bool postponed = analysis->strategy == PLU_POSTPONED;
    bool tangled = false;
    if (w->n <= 2 * PLU_SAMPLE || w->triangular || one_way <= plu_many_below(w->n, nnz) ||
        (postponed && has_many_multipliers(w)))
        return PLU_OK;
    PLU_CHECK(plu_graph_is_tangled(w->context, &w->graph, &tangled));
    if (tangled) PLU_CHECK(try_blocks(w, judge_reducible, analysis));
    if (postponed && w->row_of_col) plu_drop_transversal(w, analysis);
    return PLU_OK;
}
