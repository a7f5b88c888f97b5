/* local.c: the engine that holds a matrix and its factors in one process, on the host or on one GPU.
 * A new pattern is imported and analyzed on the host; it moves to the GPU once the plan shows that this pays. */
#include "solver/local.h"
#include "base/memory.h"
#include "cpu/cpu.h"
#include "gpu/gpu.h"
#include "matrix/view.h"

/* What a solve with host arrays and refinement needs, and the probe of doubtful factors. */
enum { PROMISED_VECTORS = 6 };
static const double SURELY_THERE = 1e7; /* bytes */

static void close_backend(plu_local *l) {
    if (l->backend) l->backend->close(l->factors);
    l->backend = NULL, l->factors = NULL, l->allocated = false;
}

/* Undoes what takes a plan to a space. */
static void unprepare(plu_local *l) {
    close_backend(l);
    plu_space_free(l->store.space, l->col_start);
    l->col_start = NULL;
}

static void drop_plan(plu_local *l) {
    unprepare(l);
    l->blind = false;
    plu_analysis_free(&l->engine.common->context, &l->analysis);
}

static void close_store(plu_local *l) {
    plu_store_close(&l->store);
    plu_border_close(&l->border);
    l->engine.vectors.space = NULL;
    l->engine.common->gpu.limit = 0;
}

static void drop_matrix(plu_local *l) {
    drop_plan(l);
    close_store(l);
}

static plu_status refuse_not_finite(const plu_local *l, const plu_store *store, int64_t k) {
    plu_scaled host = {0};
    plu_status status = plu_store_borrow(store, &host);
    if (status == PLU_OK) status = plu_refuse_entry(&l->engine, &host.a, k, host.a.col[k]);
    plu_store_give_back(store, &host);
    return status;
}

static plu_status equilibrate(const plu_local *l, plu_store *store, const double *col_start, plu_value_faults *faults) {
    *faults = (plu_value_faults){-1, -1, -1};
    if (l->engine.n > 0) PLU_CHECK(store->kernels->equilibrate(store->space, &store->scaled, col_start, true, faults));
    return faults->not_finite >= 0 ? refuse_not_finite(l, store, faults->not_finite) : PLU_OK;
}

static plu_status scale_values(plu_local *l) {
    plu_store *store = &l->store;
    plu_value_faults faults;
    PLU_CHECK(equilibrate(l, store, l->col_start, &faults));
    return plu_refuse_zeros(&l->engine, faults.zero_row, faults.zero_col);
}

static int64_t vector_bytes(const plu_local *l) { return l->engine.n * (int64_t)plu_type_size(l->engine.vectors.type); }

static double device_bytes_needed(const plu_local *l) {
    return l->engine.common->results.device_bytes_estimate + (PROMISED_VECTORS - 1) * (double)vector_bytes(l);
}

/* The host's memory may be promised freely, and the process killed when it is touched. So it is counted first. */
static plu_status check_memory(const plu_local *l) {
    const plu_space *space = l->store.space;
    double bytes = (double)l->backend->bytes(l->factors);
    double needed = device_bytes_needed(l);
    double panels = (double)l->analysis.plan.layout.size * (double)plu_type_size(l->factor_type);
    double on_host = l->engine.on_gpu ? panels - bytes : bytes;
    if (space->limit > 0 && needed > (double)space->limit)
        return plu_fail(space->context, PLU_ERR_NOMEM,
                        "the factorization needs %.0f bytes of GPU memory even with its factors on the host, and "
                        "device_memory_limit is %" PRId64,
                        needed, space->limit);
    if (l->allocated || on_host < SURELY_THERE) return PLU_OK;
    double available = plu_available_bytes();
    if (on_host <= available) return PLU_OK;
    return plu_fail(
        space->context, PLU_ERR_NOMEM,
        "the factorization needs %.0f bytes of host memory, and the machine or the control group has %.0f available",
        on_host, available);
}

static plu_status load_values(plu_local *l) {
    plu_space *reach = NULL;
    if (l->backend) PLU_CHECK(check_memory(l)); /* before the values take their share */
    PLU_CHECK(plu_reach(l->engine.common, l->view.memory, &reach));
    PLU_CHECK(plu_store_load(l->border.count ? &l->border.whole : &l->store, reach, &l->view));
    if (l->border.count) {
        plu_value_faults faults;
        PLU_CHECK(equilibrate(l, &l->border.whole, NULL, &faults));
        PLU_CHECK(plu_border_load(&l->border, &l->store));
    }
    PLU_CHECK(scale_values(l));
    l->scaled = true;
    return PLU_OK;
}

static plu_status open_store(plu_local *l, plu_space *reach, const plu_sparse *a, const plu_signature *signature) {
    plu_common *common = l->engine.common;
    PLU_CHECK(plu_store_open(&common->host, reach, a, signature, &l->store));
    return common->hints.border_length > 0 ? plu_border_open(&common->hints, &l->store, &l->border) : PLU_OK;
}

static plu_status take_pattern(plu_local *l, plu_space *reach, const plu_sparse *a, const plu_signature *signature) {
    plu_engine *engine = &l->engine;
    drop_matrix(l);
    plu_status status = open_store(l, reach, a, signature);
    engine->common->results.nnz = (double)(l->border.count ? &l->border.whole : &l->store)->scaled.a.nnz;
    if (status != PLU_OK) drop_matrix(l);
    engine->n = engine->vectors.rows = a->rows;
    engine->base = a->base;
    engine->vectors.type = a->type;
    return status;
}

static plu_status import(plu_engine *engine, const plu_sparse *a, bool anew, bool *fresh) {
    plu_local *l = plu_local_of(engine);
    plu_common *common = engine->common;
    plu_space *reach = NULL;
    plu_signature signature;
    PLU_CHECK(plu_check_sparse(&common->context, "A", a));
    if (a->rows != a->cols)
        return plu_fail(&common->context, PLU_ERR_ARG, "A is %" PRId64 " x %" PRId64 ", and not square", a->rows,
                        a->cols);
    if (common->choices.device == PLU_DEVICE_GPU) PLU_CHECK(plu_reach(common, PLU_DEVICE, &reach));
    PLU_CHECK(plu_reach(common, a->memory, &reach));
    PLU_CHECK(plu_signature_of(reach, a, &signature));
    *fresh = anew || !l->store.space || !plu_same_signature(&signature, &l->store.signature);
    if (*fresh) PLU_CHECK(take_pattern(l, reach, a, &signature));
    l->view = *a, l->scaled = false;
    engine->has_values = a->values || a->nnz == 0;
    return engine->has_values ? load_values(l) : PLU_OK;
}

static plu_status open_backend(plu_local *l, bool single) {
    plu_type type = single ? plu_single_of(l->engine.vectors.type) : l->engine.vectors.type;
    plu_space *space = l->store.space;
    if (l->backend && type == l->factor_type) return PLU_OK;
    close_backend(l);
    l->factor_type = type;
    l->backend = space->memory == PLU_DEVICE ? plu_gpu_backend(type) : plu_cpu_backend(type);
    int64_t staging = plu_store_load_bytes(l->border.count ? &l->border.whole : &l->store, &l->view);
    int64_t held = space->bytes + staging + vector_bytes(l); /* one residual */
    space->promised = staging + PROMISED_VECTORS * vector_bytes(l);
    plu_status status = l->backend->open(space, &l->analysis.plan, &l->factors);
    if (status != PLU_OK) close_backend(l);
    if (status == PLU_OK)
        l->engine.common->results.device_bytes_estimate =
            space->memory == PLU_DEVICE ? (double)(held + l->backend->bytes(l->factors)) : 0;
    return status;
}

/* Sets *kept instead if there is a plan that was made without the values and suits them. */
static plu_status analyze(plu_local *l, const plu_plan_request *request, bool *kept) {
    plu_status status = PLU_OK;
    plu_scaled host = {0};
    PLU_TRY(plu_store_borrow(&l->store, &host));
    if (l->blind && request->least == PLU_PLAIN) PLU_TRY(plu_plain_suits(l->engine.common, &host, kept));
    if (*kept) goto done;
    plu_scaled seen = host;
    if (!l->engine.has_values) seen.a.values = NULL;
    drop_plan(l);
    PLU_TRY(plu_analysis_make(l->engine.common, &seen, l->engine.base, request, &l->analysis));
    if (l->border.count) PLU_TRY(plu_border_plan(&l->border, &l->analysis.plan));
    if (l->border.count) plu_describe_plan(&l->analysis.plan, host.a.type, &l->engine.common->results);
done:
    plu_store_give_back(&l->store, &host);
    return status;
}

static plu_status prepare(plu_local *l, bool single) {
    if (l->border.count) PLU_CHECK(plu_border_prepare(&l->border, &l->analysis.plan));
    if (l->analysis.col_start) {
        PLU_CHECK(plu_space_upload(l->store.space, &l->col_start, l->analysis.col_start, l->engine.n, sizeof(double)));
        if (l->scaled) PLU_CHECK(scale_values(l));
    }
    return open_backend(l, single);
}

static plu_status settle_in(plu_local *l, plu_space *space, bool single) {
    plu_vectors *v = &l->engine.vectors;
    if (space != l->store.space) {
        l->scaled = false;
        PLU_CHECK(plu_store_move(&l->store, space, plu_gpu_kernels(v->type)));
        if (l->border.count) PLU_CHECK(plu_border_move(&l->border, space, l->store.kernels));
    }
    v->space = space, v->kernels = l->store.kernels;
    l->engine.on_gpu = space->memory == PLU_DEVICE;
    return prepare(l, single);
}

/* A GPU may open and still not take the plan, for want of cuBLAS or of memory. Unless the caller has asked for the GPU
 * or has set its limit, A is then imported again, in the call that passed it, and the plan runs on the host. */
static plu_status settle(plu_local *l, bool single) {
    plu_common *common = l->engine.common;
    const plu_context before = common->context;
    const plu_signature signature = l->store.signature;
    plu_space *space = NULL;
    PLU_CHECK(plu_choose_space(common, l->view.memory, common->results.flops, &space));
    bool optional = space->memory == PLU_DEVICE && common->choices.device == PLU_DEVICE_AUTO &&
                    l->view.memory == PLU_HOST && space->limit == 0;
    plu_status status = settle_in(l, space, single);
    if (status == PLU_OK && optional) status = plu_gpu_require(space, (int64_t)device_bytes_needed(l) - space->bytes);
    if (status == PLU_OK || !optional) return status;
    plu_explain_device(common, common->context.message);
    plu_set_message(&common->context, "%s", before.message);
    unprepare(l);
    close_store(l);
    status = open_store(l, &common->host, &l->view, &signature);
    if (status != PLU_OK) drop_matrix(l);
    return status == PLU_OK ? settle_in(l, &common->host, single) : status;
}

static plu_status plan(plu_engine *engine, const plu_plan_request *request, plu_strategy *chosen) {
    plu_local *l = plu_local_of(engine);
    bool kept = false;
    PLU_CHECK(analyze(l, request, &kept));
    double clock = plu_seconds();
    l->blind = !engine->has_values;
    *chosen = l->analysis.strategy;
    PLU_CHECK(engine->vectors.space ? prepare(l, request->single) : settle(l, request->single));
    plu_lap(&clock, &engine->common->results.schedule_seconds);
    return PLU_OK;
}

static plu_scaled factored_matrix(const plu_local *l) {
    plu_scaled scaled = l->store.scaled;
    if (l->border.count) scaled.a = l->border.whole.scaled.a;
    return scaled;
}

static plu_status factor(plu_engine *engine, bool single, const plu_pivot_rule *rule, plu_pivot_summary *summary) {
    plu_local *l = plu_local_of(engine);
    if (!l->scaled) PLU_CHECK(load_values(l)); /* the store has moved since the import, within the same call */
    engine->row_scale = l->store.scaled.row_scale, engine->col_scale = l->store.scaled.col_scale;
    PLU_CHECK(open_backend(l, single));
    PLU_CHECK(check_memory(l));
    const plu_scaled scaled = factored_matrix(l);
    plu_status status = l->backend->factor(l->factors, &scaled, rule, summary);
    l->allocated |= status != PLU_ERR_NOMEM;
    return status;
}

static plu_status solve(plu_engine *engine, plu_transpose op, const plu_block *b, const plu_block *x) {
    plu_local *l = plu_local_of(engine);
    if (l->border.count) return plu_border_solve(&l->border, &l->store.scaled, l->backend, l->factors, op, b, x);
    return l->backend->solve(l->factors, &l->store.scaled, op, b, x);
}

static plu_status column_at(plu_engine *engine, int32_t position, int64_t *column) {
    const int32_t *col_position = plu_local_of(engine)->analysis.plan.col_position;
    for (*column = 0; *column < engine->n - 1 && col_position[*column] != position;) ++*column;
    return PLU_OK;
}

static plu_status matrix_for(plu_engine *engine, plu_transpose op, const plu_csr **a) {
    plu_store *store = &plu_local_of(engine)->store;
    *a = &store->scaled.a;
    return op == PLU_NO_TRANSPOSE ? PLU_OK : plu_store_transpose(store, a);
}

static plu_status residual(plu_engine *engine, plu_transpose op, plu_residual_job *job, plu_residual_norms *norms) {
    PLU_CHECK(matrix_for(engine, op, &job->a));
    job->conjugate = op == PLU_CONJUGATE_TRANSPOSE;
    return engine->vectors.kernels->residual(engine->vectors.space, job, norms);
}

static plu_status multiply(plu_engine *engine, plu_transpose op, const plu_block *x, const plu_block *y) {
    const plu_csr *a = NULL;
    PLU_CHECK(matrix_for(engine, op, &a));
    return engine->vectors.kernels->multiply(engine->vectors.space, a, op == PLU_CONJUGATE_TRANSPOSE, 1, x->values, 0,
                                             y->values);
}

static void close_engine(plu_engine *engine) {
    drop_matrix(plu_local_of(engine));
    plu_free(&engine->common->context, engine);
}

plu_status plu_require_local(plu_engine *engine, const char *what) {
    if (engine->ops->close == close_engine) return PLU_OK;
    return plu_fail(&engine->common->context, PLU_ERR_ARG, "%s is not available on a solver that spans several ranks",
                    what);
}

plu_status plu_local_engine(plu_common *common, void *argument, plu_engine **engine) {
    static const plu_engine_ops ops = {.import = import,
                                       .plan = plan,
                                       .factor = factor,
                                       .solve = solve,
                                       .residual = residual,
                                       .multiply = multiply,
                                       .solve_lower = plu_local_solve_lower,
                                       .column_at = column_at,
                                       .pivots = plu_local_pivots,
                                       .close = close_engine};
    plu_local *l = NULL;
    (void)argument;
    PLU_CHECK(PLU_NEW_ZERO(&common->context, &l, 1));
    l->engine = (plu_engine){.ops = &ops, .common = common};
    *engine = &l->engine;
    return PLU_OK;
}
