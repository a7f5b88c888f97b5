/* simplicial.c: a simplicial LU on rank 0, for a matrix that is so nearly triangular that fronts would fill it. Its
 * work is of the order of A's entries, so little is lost beside their gathering. */
#include "solver/simplicial.h"
#include "base/type.h"
#include "mpi/engine.h"

static plu_status make_room(plu_mpi_engine *e) {
    plu_common *common = e->engine.common;
    const plu_csr *a = &e->whole.scaled.a;
    PLU_CHECK(plu_simplicial_plan(common, a, &e->analysis.blocks, &e->simplicial));
    return plu_space_new(&common->host, &e->whole.vector, a->rows, plu_type_size(a->type));
}

static plu_status schedule(plu_engine *engine, bool single, bool optional) {
    (void)single;
    (void)optional;
    engine->common->results.device_bytes_estimate = 0;
    return PLU_OK;
}

static plu_status factor(plu_engine *engine, bool single, const plu_pivot_rule *rule, plu_pivot_summary *summary) {
    plu_mpi_engine *e = plu_mpi_engine_of(engine);
    plu_results *results = &engine->common->results;
    (void)single;
    (void)rule;
    engine->row_scale = e->row_scale;
    engine->col_scale = e->col_scale + e->slab.own;
    plu_status status = plu_mpi_gather_values(e);
    if (status == PLU_OK && plu_mpi_leads(e))
        status = plu_simplicial_factor(engine->common, &e->whole.scaled, &e->simplicial, summary);
    PLU_CHECK(plu_peers_finish(&e->peers, status));
    plu_broadcast(&e->peers, summary, sizeof *summary);
    plu_broadcast(&e->peers, &results->factor_nnz, sizeof results->factor_nnz);
    plu_broadcast(&e->peers, &results->flops, sizeof results->flops);
    return plu_peers_health(&e->peers);
}

static plu_status solve(plu_engine *engine, plu_transpose op, const plu_block *b, const plu_block *x) {
    plu_mpi_engine *e = plu_mpi_engine_of(engine);
    const size_t size = plu_type_size(engine->vectors.type);
    const plu_block whole = {e->whole.vector, engine->n, 1, engine->n};
    for (int64_t j = 0; j < b->cols; j++) {
        plu_gather(&e->peers, e->first_row, size, plu_column(&engine->vectors, b, j).values, whole.values);
        if (plu_mpi_leads(e)) /* one vector needs no memory */
            (void)plu_simplicial_solve(engine->common, &e->simplicial, &e->whole.scaled, op, &whole, &whole);
        plu_scatter(&e->peers, e->first_row, size, whole.values, plu_column(&engine->vectors, x, j).values);
    }
    return plu_peers_finish(&e->peers, plu_peers_health(&e->peers));
}

static plu_status column_at(plu_engine *engine, int32_t position, int64_t *column) {
    plu_mpi_engine *e = plu_mpi_engine_of(engine);
    if (plu_mpi_leads(e)) *column = e->simplicial.col_at[position];
    plu_broadcast(&e->peers, column, sizeof *column);
    return plu_peers_health(&e->peers);
}

static plu_status pivots(plu_engine *engine, bool scaled, double _Complex *values, int64_t *const orders[2]) {
    plu_mpi_engine *e = plu_mpi_engine_of(engine);
    if (plu_mpi_leads(e)) plu_simplicial_pivots(&e->simplicial, &e->whole.scaled, scaled, values, orders);
    plu_broadcast(&e->peers, values, (size_t)engine->n * sizeof *values);
    for (int k = 0; k < 2; k++) plu_broadcast(&e->peers, orders[k], (size_t)engine->n * sizeof *orders[k]);
    return plu_peers_health(&e->peers);
}

const plu_factor_ops plu_mpi_simplicial_ops = {schedule, factor, solve, column_at, pivots};

plu_status plu_mpi_plan_simplicial(plu_mpi_engine *e) {
    plu_results *results = &e->engine.common->results;
    PLU_CHECK(PLU_AGREE(&e->peers, plu_mpi_leads(e) ? make_room(e) : PLU_OK));
    plu_broadcast(&e->peers, &results->factor_nnz, sizeof results->factor_nnz);
    plu_broadcast(&e->peers, &results->flops, sizeof results->flops);
    results->fronts = results->largest_front = 0;
    e->engine.simplicial = e->engine.unrivalled = true;
    return plu_peers_health(&e->peers);
}
