/* local_simplicial.c: the local engine's operations on a simplicial LU. */
#include "solver/local.h"
#include "solver/simplicial.h"

#include <math.h>

plu_status plu_local_plan_simplicial(plu_local *l) {
    plu_common *common = l->engine.common;
    plu_analysis analysis = l->analysis;
    l->analysis = (plu_analysis){0};
    plu_status status = l->store.space->memory == PLU_DEVICE ? plu_local_import_again(l) : PLU_OK;
    if (status == PLU_OK) status = plu_simplicial_plan(common, &l->store.scaled.a, &analysis.blocks, &l->simplicial);
    l->engine.reducible = plu_is_reducible((int64_t)common->results.nnz, &analysis.blocks);
    l->engine.unrivalled = l->simplicial.unrivalled;
    plu_analysis_free(&common->context, &analysis);
    l->engine.simplicial = status == PLU_OK;
    return status;
}

static plu_status schedule(plu_engine *engine, bool single, bool optional) {
    (void)single;
    (void)optional;
    return plu_local_move(plu_local_of(engine), &engine->common->host);
}

static plu_status factor(plu_engine *engine, bool single, const plu_pivot_rule *rule, plu_pivot_summary *summary) {
    plu_local *l = plu_local_of(engine);
    (void)single;
    (void)rule;
    engine->row_scale = l->store.scaled.row_scale;
    engine->col_scale = l->store.scaled.col_scale;
    return plu_simplicial_factor(engine->common, &l->store.scaled, &l->simplicial, summary);
}

static plu_status solve(plu_engine *engine, plu_transpose op, const plu_block *b, const plu_block *x) {
    plu_local *l = plu_local_of(engine);
    return plu_simplicial_solve(engine->common, &l->simplicial, &l->store.scaled, op, b, x);
}

static plu_status column_at(plu_engine *engine, int32_t position, int64_t *column) {
    *column = plu_local_of(engine)->simplicial.col_at[position];
    return PLU_OK;
}

static plu_status pivots(plu_engine *engine, bool scaled, double _Complex *values, int64_t *const orders[2]) {
    const plu_local *l = plu_local_of(engine);
    plu_simplicial_pivots(&l->simplicial, &l->store.scaled, scaled, values, orders);
    return PLU_OK;
}

const plu_factor_ops plu_simplicial_factor_ops = {schedule, factor, solve, column_at, pivots};

/* The same pivots serve, since those of a block triangular matrix are its blocks'. */
plu_status plu_local_unblock(plu_local *l, const plu_scaled *a, plu_simplicial *whole) {
    plu_context *context = &l->engine.common->context;
    const plu_simplicial *f = &l->simplicial;
    int32_t ends[] = {0, f->n};
    plu_blocks one = {.count = 1, .start = ends, .order = f->col_at, .most_flops = HUGE_VAL};
    bool found = false;
    if (f->n == 0) return plu_fail(context, PLU_ERR_ARG, "there are no factors: plu_factor has to succeed first");
    one.cost.entries = f->waves.pieces ? f->start[f->n] : a->a.nnz;
    PLU_CHECK(plu_simplicial_open(context, &a->a, &one, whole));
    for (int32_t k = 0; k < f->n; k++) whole->row_at[k] = f->row_at[k];
    PLU_CHECK(PLU_BY_TYPE(a->a.type, simplicial_search)(context, whole, a, &(plu_pivot_rule){0}, 0,
                                                        &(plu_pivot_summary){0}, &found));
    return found ? PLU_OK : plu_fail(context, PLU_INACCURATE, "the factors of the whole matrix overflow");
}
