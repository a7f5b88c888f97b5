/* local_simplicial.c: the local engine's operations on a simplicial LU, whose analysis finds the pivots too. */
#include "analyze/blocks.h"
#include "analyze/magnitude.h"
#include "analyze/matching.h"
#include "analyze/ordering.h"
#include "analyze/sorted.h"
#include "matrix/view.h"
#include "solver/local.h"

#include <math.h>
#include <string.h>

/* Flops for each entry of the factors, from which dense fronts refactor faster. A search may overrun them by half. */
static const double MOST_WORK = 14, OVERRUN = 1.5;
static const double MATCHING_SLACK = 1; /* halvings; the search for pivots makes up for it */

/* Rows are not interchanged within windows here, but for good, and each interchange spoils the ordering. */
static plu_pivot_rule rule_of(const plu_local *l) {
    const double threshold = l->engine.common->settings.pivot_threshold;
    return (plu_pivot_rule){.threshold = threshold * threshold * threshold,
                            .tiny = plu_epsilon(l->engine.vectors.type)};
}

static plu_status search(plu_local *l, int32_t first, plu_pivot_summary *summary, bool *found) {
    const plu_pivot_rule rule = rule_of(l);
    plu_results *results = &l->engine.common->results;
    const plu_type type = l->engine.vectors.type;
    PLU_CHECK(PLU_BY_TYPE(type, simplicial_factoring)
                  .search(&l->engine.common->context, &l->simplicial, &l->store.scaled, &rule, first, summary, found));
    if (!*found) return PLU_OK;
    results->fronts = results->largest_front = 0;
    results->factor_nnz = (double)l->simplicial.start[l->simplicial.n];
    results->flops = (plu_is_complex(type) ? 4 : 1) * l->simplicial.flops;
    return PLU_OK;
}

static bool has_whole_diagonal(const plu_csr *a) {
    for (int32_t i = 0; i < a->rows; i++) {
        const int64_t p =
            a->start[i] + plu_count_below(a->col + a->start[i], (int32_t)(a->start[i + 1] - a->start[i]), i);
        if (p == a->start[i + 1] || a->col[p] != i || plu_magnitude(a, p) == 0) return false;
    }
    return true;
}

/* *row_of_col stays NULL if the diagonal will do. The matching's scales are not wanted. */
static plu_status find_transversal(plu_context *context, const plu_csr *a, int32_t **row_of_col, bool *found) {
    plu_matching m = {.slack = MATCHING_SLACK};
    *found = has_whole_diagonal(a);
    if (*found) return PLU_OK;
    PLU_CHECK(PLU_NEW(context, row_of_col, a->rows));
    m.row_of_col = *row_of_col;
    PLU_CHECK(plu_match(context, a, &m));
    *found = m.deficiency == 0;
    return PLU_OK;
}

/* Fronts know no blocks, so they are no rival where a good part of A lies outside those. */
static bool suits(const plu_csr *a, const plu_blocks *blocks) {
    return blocks->cost.flops <= MOST_WORK * (double)blocks->cost.entries ||
           (blocks->below > a->nnz / 4 && plu_order_will_do(a->rows, a->nnz, blocks->cost.flops));
}

static plu_status lay_out(plu_local *l, const plu_blocks *blocks, const int32_t *row_of_col) {
    plu_simplicial *f = &l->simplicial;
    PLU_CHECK(
        plu_simplicial_open(&l->engine.common->context, &l->store.scaled.a, blocks->count, blocks->cost.entries, f));
    memcpy(f->block_start, blocks->start, ((size_t)blocks->count + 1) * sizeof *blocks->start);
    for (int32_t k = 0; k < f->n; k++) {
        const int32_t j = f->col_at[k] = blocks->order[k];
        f->col_position[j] = k;
        f->row_at[k] = row_of_col ? row_of_col[j] : j;
    }
    f->most_flops = OVERRUN * fmax(MOST_WORK * (double)blocks->cost.entries, blocks->cost.flops);
    return PLU_OK;
}

/* Fronts can use the order too, if it is that of all of A + A^T. */
static void hand_on_order(plu_local *l, plu_blocks *blocks, const int32_t *row_of_col) {
    const plu_csr *a = &l->store.scaled.a;
    if (row_of_col || blocks->below > 0 || !plu_order_will_do(a->rows, a->nnz, blocks->cost.flops)) return;
    l->engine.kept = (plu_kept_ordering){blocks->order, "min_degree"};
    blocks->order = NULL;
}

plu_status plu_local_try_simplicial(plu_local *l, plu_strategy *chosen, bool *taken) {
    plu_status status = PLU_OK;
    plu_context *context = &l->engine.common->context;
    plu_results *results = &l->engine.common->results;
    const plu_csr *a = &l->store.scaled.a;
    int32_t *row_of_col = NULL;
    plu_blocks blocks = {0};
    double clock = plu_seconds();
    bool regular = false;
    *taken = false;
    PLU_TRY(find_transversal(context, a, &row_of_col, &regular));
    plu_lap(&clock, &results->matching_seconds);
    if (!regular) goto done;
    PLU_TRY(plu_find_blocks(context, a, row_of_col, &blocks));
    plu_lap(&clock, &results->ordering_seconds);
    if (suits(a, &blocks)) {
        PLU_TRY(lay_out(l, &blocks, row_of_col));
        PLU_TRY(search(l, 0, &(plu_pivot_summary){0}, taken));
        plu_lap(&clock, &results->search_seconds);
    }
    if (!*taken) hand_on_order(l, &blocks, row_of_col);
    results->orderings += *taken || l->engine.kept.order;
    results->ordering = blocks.count == a->rows ? "triangular" : "min_degree";
    *chosen = row_of_col ? PLU_MATCHED : PLU_PLAIN;
done:
    if (!*taken) plu_simplicial_close(context, &l->simplicial);
    plu_blocks_free(context, &blocks);
    plu_free(context, row_of_col);
    return status;
}

static plu_status schedule(plu_engine *engine, bool single, bool optional) {
    (void)single;
    (void)optional;
    return plu_local_move(plu_local_of(engine), &engine->common->host);
}

/* A search that fails leaves the pattern in pieces. */
static plu_status factor(plu_engine *engine, bool single, const plu_pivot_rule *rule, plu_pivot_summary *summary) {
    plu_local *l = plu_local_of(engine);
    const plu_pivot_rule own = rule_of(l);
    plu_status status = PLU_OK;
    (void)single;
    (void)rule;
    engine->row_scale = l->store.scaled.row_scale;
    engine->col_scale = l->store.scaled.col_scale;
    *summary = (plu_pivot_summary){.smallest = HUGE_VAL, .abandoned = true};
    if (l->simplicial.n == 0) return PLU_OK;
    const int32_t first = PLU_BY_TYPE(engine->vectors.type, simplicial_factoring)
                              .refactor(&l->simplicial, &l->store.scaled, &own, summary);
    bool found = first == engine->n;
    if (!found) status = search(l, first, summary, &found);
    if (!found) plu_simplicial_close(&engine->common->context, &l->simplicial);
    summary->abandoned = !found;
    return status;
}

static plu_status solve(plu_engine *engine, plu_transpose op, const plu_block *b, const plu_block *x) {
    const plu_local *l = plu_local_of(engine);
    PLU_BY_TYPE(engine->vectors.type, simplicial_solve)(&l->simplicial, &l->store.scaled, op, b, x);
    return PLU_OK;
}

static plu_status column_at(plu_engine *engine, int32_t position, int64_t *column) {
    *column = plu_local_of(engine)->simplicial.col_at[position];
    return PLU_OK;
}

static plu_status pivots(plu_engine *engine, bool scaled, double _Complex *values, int64_t *const orders[2]) {
    const plu_simplicial *f = &plu_local_of(engine)->simplicial;
    for (int32_t k = 0; k < f->n; k++) {
        orders[0][k] = f->row_at[k];
        orders[1][k] = f->col_at[k];
        values[k] = plu_value_at(f->values, engine->vectors.type, f->diagonal[k]);
        if (!scaled) values[k] = values[k] / engine->row_scale[f->row_at[k]] / engine->col_scale[f->col_at[k]];
    }
    return PLU_OK;
}

const plu_factor_ops plu_simplicial_factor_ops = {schedule, factor, solve, column_at, pivots};

/* The same pivots serve, since those of a block triangular matrix are its blocks'. */
plu_status plu_local_unblock(plu_local *l, plu_simplicial *whole) {
    plu_context *context = &l->engine.common->context;
    const plu_simplicial *f = &l->simplicial;
    const plu_scaled *a = &l->store.scaled;
    bool found = false;
    if (f->n == 0) return plu_fail(context, PLU_ERR_ARG, "there are no factors: plu_factor has to succeed first");
    PLU_CHECK(plu_simplicial_open(context, &a->a, 1, f->start[f->n], whole));
    whole->block_start[0] = 0;
    whole->block_start[1] = f->n;
    memcpy(whole->row_at, f->row_at, (size_t)f->n * sizeof *f->row_at);
    memcpy(whole->col_at, f->col_at, (size_t)f->n * sizeof *f->col_at);
    memcpy(whole->col_position, f->col_position, (size_t)f->n * sizeof *f->col_position);
    PLU_CHECK(PLU_BY_TYPE(a->a.type, simplicial_factoring)
                  .search(context, whole, a, &(plu_pivot_rule){0}, 0, &(plu_pivot_summary){0}, &found));
    return found ? PLU_OK : plu_fail(context, PLU_INACCURATE, "the factors of the whole matrix overflow");
}
