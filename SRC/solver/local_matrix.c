/* local_matrix.c: the local engine's A. The host has its pattern, for the analysis. It moves to the GPU before it
 * gets its values if it is bound to be factored there, or else with them once the analysis shows that this pays. */
#include "analyze/postpone.h"
#include "gpu/gpu.h"
#include "matrix/symmetry.h"
#include "matrix/view.h"
#include "solver/local.h"

static void close_store(plu_local *l) {
    plu_store_close(&l->store);
    plu_border_close(&l->border);
    l->unchecked = false;
    l->engine.vectors.space = NULL;
    l->engine.common->gpu.limit = 0;
}

void plu_local_drop_matrix(plu_local *l) {
    plu_local_drop_plan(l);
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
    if (l->engine.n == 0) return PLU_OK;
    PLU_CHECK(l->engine.symmetry == PLU_GENERAL
                  ? store->kernels->equilibrate(store->space, &store->scaled, col_start, true, faults)
                  : plu_scale_symmetrically(store->space, store->kernels, &store->scaled, col_start, faults));
    return faults->not_finite >= 0 ? refuse_not_finite(l, store, faults->not_finite) : PLU_OK;
}

plu_status plu_local_scale_values(plu_local *l) {
    plu_value_faults faults;
    l->unchecked = false;
    if (l->border.count) PLU_CHECK(equilibrate(l, &l->border.whole, NULL, &faults));
    PLU_CHECK(equilibrate(l, &l->store, l->engine.peeled ? NULL : l->col_start, &faults));
    return plu_refuse_zeros(&l->engine, faults.zero_row, faults.zero_col);
}

static plu_status load_values(plu_local *l) {
    plu_space *reach = NULL;
    if (l->backend) PLU_CHECK(plu_local_check_memory(l)); /* before the values take their share */
    PLU_CHECK(plu_reach(&l->engine.common->handle, l->view.memory, &reach));
    PLU_CHECK(plu_store_load(l->border.count ? &l->border.whole : &l->store, reach, &l->view));
    return l->border.count ? plu_border_load(&l->border, &l->store) : PLU_OK;
}

static plu_status open_store(plu_local *l, plu_space *reach, const plu_sparse *a, const plu_signature *signature) {
    plu_common *common = l->engine.common;
    PLU_CHECK(plu_store_open(&common->host, reach, a, signature, &l->store));
    return common->hints.border_length > 0 ? plu_border_open(&common->hints, &l->store, &l->border) : PLU_OK;
}

/* Without a border, a pattern that is to stay on the GPU can often be imported there. */
static plu_status open_first_store(plu_local *l, plu_space *reach, const plu_sparse *a,
                                   const plu_signature *signature) {
    const plu_common *common = l->engine.common;
    plu_csr pattern = {0};
    if (a->memory == PLU_DEVICE && common->choices.device != PLU_DEVICE_CPU && common->hints.border_length == 0)
        PLU_CHECK(plu_gpu_import_pattern(reach, a, &pattern));
    return pattern.start ? plu_store_adopt(reach, plu_gpu_kernels(a->type), &pattern, signature, &l->store)
                         : open_store(l, reach, a, signature);
}

static plu_status take_pattern(plu_local *l, plu_space *reach, const plu_sparse *a, const plu_signature *signature) {
    plu_engine *engine = &l->engine;
    plu_local_drop_matrix(l);
    plu_status status = open_first_store(l, reach, a, signature);
    engine->common->results.nnz = (double)(l->border.count ? &l->border.whole : &l->store)->scaled.a.nnz;
    if (status != PLU_OK) plu_local_drop_matrix(l);
    engine->n = engine->vectors.rows = a->rows;
    engine->base = a->base;
    engine->given_in = a->memory;
    engine->vectors.type = a->type;
    return status;
}

static plu_status go_ahead_to_gpu(plu_local *l) {
    plu_space *gpu = NULL;
    plu_status status = plu_reach(&l->engine.common->handle, PLU_DEVICE, &gpu);
    if (status == PLU_OK) status = plu_local_move(l, gpu);
    if (status != PLU_OK) plu_local_drop_matrix(l);
    return status;
}

static plu_status import(plu_engine *engine, const plu_sparse *a, bool anew, bool *fresh) {
    plu_local *l = plu_local_of(engine);
    plu_common *common = engine->common;
    plu_space *reach = NULL;
    plu_signature signature = l->store.signature;
    PLU_CHECK(plu_check_sparse(&common->context, "A", a));
    if (a->rows != a->cols)
        return plu_fail(&common->context, PLU_ERR_ARG, "A is %" PRId64 " x %" PRId64 ", and not square", a->rows,
                        a->cols);
    if (common->choices.device == PLU_DEVICE_GPU) PLU_CHECK(plu_reach(&common->handle, PLU_DEVICE, &reach));
    PLU_CHECK(plu_reach(&common->handle, a->memory, &reach));
    if (l->border.count || !plu_store_has_pattern_of(&l->store, a)) PLU_CHECK(plu_signature_of(reach, a, &signature));
    *fresh = anew || !l->store.space || !plu_same_signature(&signature, &l->store.signature);
    if (*fresh) PLU_CHECK(take_pattern(l, reach, a, &signature));
    if (*fresh && plu_chosen_memory(common->choices.device, a->memory) == PLU_DEVICE) PLU_CHECK(go_ahead_to_gpu(l));
    l->view = *a;
    engine->has_values = a->values || a->nnz == 0;
    engine->same_values = engine->just_analyzed && !*fresh && !l->border.count && plu_store_has_values_of(&l->store, a);
    return engine->has_values && !engine->same_values ? load_values(l) : PLU_OK;
}

plu_status plu_local_move(plu_local *l, plu_space *space) {
    plu_engine *engine = &l->engine;
    if (space->memory == PLU_DEVICE && space != l->store.space) {
        PLU_CHECK(plu_store_move(&l->store, space, plu_gpu_kernels(engine->vectors.type)));
        if (l->border.count) PLU_CHECK(plu_border_move(&l->border, space, l->store.kernels));
    }
    engine->vectors.space = space;
    engine->vectors.kernels = l->store.kernels;
    return PLU_OK;
}

plu_status plu_local_import_again(plu_local *l) {
    const plu_signature signature = l->store.signature;
    plu_space *reach = NULL;
    PLU_CHECK(plu_reach(&l->engine.common->handle, l->view.memory, &reach));
    close_store(l);
    plu_status status = open_store(l, reach, &l->view, &signature);
    if (status == PLU_OK && l->engine.has_values) status = load_values(l);
    if (status == PLU_OK && l->engine.has_values) status = plu_local_scale_values(l);
    if (status != PLU_OK) plu_local_drop_matrix(l);
    return status;
}

/* A GPU that has factored the pattern is not waited for. Any fault of A leaves a pivot that is zero or not finite, and
 * is looked for then, or before an analysis. */
static plu_status scale(plu_engine *engine) {
    plu_local *l = plu_local_of(engine);
    plu_store *store = &l->store;
    l->unchecked = l->allocated && store->space->memory == PLU_DEVICE && engine->symmetry == PLU_GENERAL &&
                   !engine->peeled && !l->border.count;
    return l->unchecked ? store->kernels->equilibrate(store->space, &store->scaled, l->col_start, true, NULL)
                        : plu_local_scale_values(l);
}

static bool is_far_from_symmetric(plu_engine *engine) {
    const plu_local *l = plu_local_of(engine);
    return l->store.space->memory == PLU_HOST && !l->border.count && plu_is_far_from_symmetric(&l->store.scaled.a);
}

static plu_status find_symmetry(plu_engine *engine, plu_symmetry *found, int64_t *where) {
    plu_local *l = plu_local_of(engine);
    const plu_store *store = l->border.count ? &l->border.whole : &l->store;
    plu_asymmetry first;
    PLU_CHECK(store->kernels->find_asymmetry(store->space, &store->scaled, &first));
    *found = plu_symmetry_of(&first);
    if (*found == PLU_GENERAL) PLU_CHECK(plu_touches_fixed_row(store, first.plain, &engine->may_peel));
    if (*found == PLU_GENERAL && !engine->may_peel && first.conjugated != first.plain)
        PLU_CHECK(plu_touches_fixed_row(store, first.conjugated, &engine->may_peel));
    if (!where || first.conjugated < 0) return PLU_OK;
    const plu_csr pattern = plu_store_pattern(store);
    where[0] = plu_row_of_entry(&pattern, first.conjugated);
    where[1] = pattern.col[first.conjugated];
    return PLU_OK;
}

static plu_status has_strong_diagonal(plu_engine *engine, bool *strong) {
    const plu_store *store = &plu_local_of(engine)->store;
    if (store->space->memory == PLU_DEVICE)
        return store->kernels->has_strong_diagonal(store->space, &store->scaled, PLU_WEAK_SHARE, strong);
    *strong = plu_find_weak(&engine->common->context, &store->scaled, PLU_WEAK_SHARE, NULL) == 0;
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

const plu_matrix_ops plu_local_matrix_ops = {
    import, scale, is_far_from_symmetric, find_symmetry, has_strong_diagonal, residual, multiply};
