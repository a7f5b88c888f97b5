/* engine.c: the table through which the accuracy ladder runs on ranks. Each operation ends in an agreement. */
#include "mpi/engine.h"

static plu_status finish(plu_engine *engine, plu_status status) {
    return plu_peers_finish(&plu_mpi_engine_of(engine)->peers, status);
}

static plu_status import(plu_engine *engine, const plu_sparse *a, bool anew, bool *fresh) {
    return finish(engine, plu_mpi_import(plu_mpi_engine_of(engine), a, anew, fresh));
}

static plu_status scale(plu_engine *engine) { return finish(engine, plu_mpi_scale(plu_mpi_engine_of(engine))); }

static plu_status find_symmetry(plu_engine *engine, plu_symmetry *found, int64_t *where) {
    return finish(engine, plu_mpi_find_symmetry(plu_mpi_engine_of(engine), found, where));
}

static plu_status prepare(plu_mpi_engine *e, bool single) {
    plu_type type = e->engine.vectors.type;
    PLU_CHECK(plu_dist_factors_prepare(&e->factors, single ? plu_single_of(type) : type));
    bool on_gpu = e->engine.factor_space->memory == PLU_DEVICE;
    e->engine.common->results.device_bytes_estimate = on_gpu ? (double)plu_dist_factors_bytes(&e->factors) : 0;
    return PLU_OK;
}

static plu_status has_strong_diagonal(plu_engine *engine, bool *strong) {
    return finish(engine, plu_mpi_has_strong_diagonal(plu_mpi_engine_of(engine), strong));
}

/* A GPU that has opened on every rank is not given up. */
static plu_status schedule(plu_engine *engine, bool single, bool optional) {
    plu_mpi_engine *e = plu_mpi_engine_of(engine);
    (void)optional;
    plu_status status = plu_mpi_distribute_plan(e);
    return finish(engine, status == PLU_OK ? prepare(e, single) : status);
}

static plu_status factor(plu_engine *engine, bool single, const plu_pivot_rule *rule, plu_pivot_summary *summary) {
    plu_mpi_engine *e = plu_mpi_engine_of(engine);
    const plu_scaled a = plu_mpi_scaled(e);
    engine->row_scale = e->row_scale;
    engine->col_scale = e->col_scale + e->slab.own;
    plu_status status = prepare(e, single);
    return finish(engine, status == PLU_OK ? plu_dist_factors_compute(&e->factors, &a, rule, summary) : status);
}

static plu_scaled with_own_scales(const plu_mpi_engine *e) {
    return (plu_scaled){e->slab.a, e->row_scale, e->col_scale + e->slab.own};
}

static plu_status solve(plu_engine *engine, plu_transpose op, const plu_block *b, const plu_block *x) {
    plu_mpi_engine *e = plu_mpi_engine_of(engine);
    const plu_scaled a = with_own_scales(e);
    return finish(engine, plu_dist_factors_solve(&e->factors, &a, op, b, x));
}

static plu_status residual(plu_engine *engine, plu_transpose op, plu_residual_job *job, plu_residual_norms *norms) {
    return finish(engine, plu_mpi_residual(plu_mpi_engine_of(engine), op, job, norms));
}

static plu_status multiply(plu_engine *engine, plu_transpose op, const plu_block *x, const plu_block *y) {
    return finish(engine, plu_mpi_multiply(plu_mpi_engine_of(engine), op, x, y));
}

static plu_status column_at(plu_engine *engine, int32_t position, int64_t *column) {
    plu_mpi_engine *e = plu_mpi_engine_of(engine);
    *column = 0;
    for (int32_t j = 0; j < e->slab.a.rows; j++)
        if (e->factors.maps[PLU_COLS].position[j] == position) *column = e->slab.first + j;
    plu_combine(&e->peers, column, 1, sizeof *column, plu_fold_sum_counts);
    return plu_peers_health(&e->peers);
}

static plu_status read_pivots(plu_engine *engine, bool scaled, double _Complex *pivots, int64_t *const orders[2]) {
    plu_mpi_engine *e = plu_mpi_engine_of(engine);
    const plu_scaled a = with_own_scales(e);
    return finish(
        engine, plu_dist_factors_pivots(&e->factors, &a, e->slab.first, scaled, plu_rows_stay(engine), pivots, orders));
}

static const plu_factor_ops factor_ops = {schedule, factor, solve, column_at, read_pivots};

static plu_status analyze(plu_engine *engine, const plu_analysis_request *request, bool with_values,
                          plu_strategy *chosen) {
    plu_status status = plu_mpi_analyze(plu_mpi_engine_of(engine), request, with_values, chosen);
    engine->factors = engine->simplicial ? &plu_mpi_simplicial_ops : &factor_ops;
    return finish(engine, status);
}

static void close_engine(plu_engine *engine) {
    plu_mpi_engine *e = plu_mpi_engine_of(engine);
    plu_mpi_drop_matrix(e);
    e->peers.network.ops->close(&e->peers.network);
    plu_free(e->peers.context, e->first_row);
    plu_free(e->peers.context, e);
}

static plu_status agree(void *peers, plu_status status) { return plu_peers_finish(peers, status); }

static plu_status reduce(void *peers, plu_reduction how, double *values, int64_t count) {
    plu_combine(peers, values, count, sizeof *values, how == PLU_SUM ? plu_fold_sum_doubles : plu_fold_max_doubles);
    return plu_peers_health(peers);
}

typedef struct {
    plu_network network;
    bool agreed, taken; /* the ranks have agreed on the outcome; an engine has the network */
} creation;

static plu_status make_engine(plu_common *common, void *argument, plu_engine **engine) {
    static const plu_matrix_ops matrix = {import, scale, NULL, find_symmetry, has_strong_diagonal, residual, multiply};
    creation *c = argument;
    plu_peers peers = {&common->context, c->network};
    plu_mpi_engine *e = NULL;
    common->context.threads = PLU_MIN(common->context.threads, c->network.cores);
    common->neighbour = c->network.neighbour;
    c->agreed = true;
    if (c->network.size == 1) return plu_local_engine(common, NULL, engine);
    plu_status status = PLU_NEW_ZERO(peers.context, &e, 1);
    if (status != PLU_OK) return plu_peers_finish(&peers, status);
    e->peers = peers;
    c->taken = true;
    e->engine = (plu_engine){&matrix, &factor_ops, analyze, close_engine, common, .ranks = c->network.size};
    e->engine.vectors = (plu_vectors){.space = &common->host, .ranks = {agree, reduce, &e->peers}};
    *engine = &e->engine;
    return finish(*engine, PLU_NEW(peers.context, &e->first_row, c->network.size + 1));
}

plu_status plu_create_on_network(const plu_network *network, const plu_heap *heap, plu_solver **solver) {
    if (solver) *solver = NULL;
    creation c = {.network = *network};
    plu_status status = plu_create_with(heap, make_engine, &c, solver);
    if (!c.agreed) {
        plu_context context;
        plu_context_init(&context, heap);
        status = plu_peers_finish(&(plu_peers){&context, c.network}, status);
    }
    if (!c.taken) c.network.ops->close(&c.network);
    return status;
}
