/* calls.c: the functions of panellu_batch.h: their arguments, the life of a batch, and each member's outcome. */
#include "batch/state.h"
#include "matrix/view.h"

#include <stdio.h>
#include <string.h>

static void drop_members(plu_batch_state *s) {
    for (int64_t k = 0; k < s->count; k++) plu_forget_member(s, k);
    plu_drop_records(s);
    plu_free(&s->common->context, s->members);
    plu_free(&s->common->context, s->pending);
    s->members = NULL;
    s->pending = NULL;
    s->count = 0;
}

static void close_batch(plu_attachment *attachment) {
    plu_batch_state *s = (plu_batch_state *)attachment;
    drop_members(s);
    plu_batch_plan_free(s->space, &s->plan);
    plu_store_close(&s->store);
    plu_free(&s->common->context, s->indices);
    plu_free(&s->common->context, s);
}

static plu_status take_pattern(plu_batch_state *s, plu_space *reach, const plu_sparse *a,
                               const plu_signature *signature) {
    const plu_csr *own = &s->store.scaled.a;
    PLU_CHECK(plu_store_open(&s->common->host, reach, a, signature, &s->store));
    PLU_CHECK(PLU_NEW(&s->common->context, &s->indices, own->rows + 1 + own->nnz));
    for (int64_t i = 0; i <= own->rows; i++) s->indices[i] = own->start[i] + a->base;
    for (int64_t k = 0; k < own->nnz; k++) s->indices[own->rows + 1 + k] = own->col[k] + a->base;
    return PLU_OK;
}

/* An empty matrix takes the place of the solver's own, and of its factors. */
static plu_status drop_matrix(plu_solver *solver) {
    bool fresh = false;
    plu_stamp_matrix(&solver->common);
    plu_release_workspaces(solver);
    solver->ladder = (plu_ladder){0};
    return solver->engine->n > 0 ? plu_engine_import(solver->engine, &(plu_sparse){0}, true, &fresh) : PLU_OK;
}

/* The solver's batch, which is a new one unless the pattern, the hints and the choices are as they were. */
static plu_status open_batch(plu_solver *solver, const plu_sparse *a) {
    plu_common *common = &solver->common;
    plu_batch_state *s = (plu_batch_state *)solver->common.batch;
    plu_signature signature;
    plu_space *reach = NULL;
    PLU_CHECK(plu_reach(&common->handle, a->memory, &reach));
    PLU_CHECK(plu_signature_of(reach, a, &signature));
    if (s && !solver->ladder.outdated && plu_same_signature(&signature, &s->store.signature) &&
        plu_same_choices(&s->choices, &common->settings.choices))
        return PLU_OK;
    PLU_CHECK(drop_matrix(solver));
    common->choices = common->settings.choices;
    common->results = (plu_results){.backward_error = (double)NAN,
                                    .analyses = common->results.analyses,
                                    .orderings = common->results.orderings,
                                    .factorizations = common->results.factorizations};
    PLU_CHECK(PLU_NEW(&common->context, &s, 1));
    *s = (plu_batch_state){{close_batch}, common, common->choices, .space = &common->host};
    solver->common.batch = &s->attachment;
    const plu_status status = take_pattern(s, reach, a, &signature);
    if (status != PLU_OK) plu_drop_batch(common);
    return status;
}

static plu_status resize(plu_batch_state *s, int64_t count) {
    if (s->members && count == s->count) return PLU_OK;
    drop_members(s);
    PLU_CHECK(PLU_NEW(&s->common->context, &s->pending, count));
    PLU_CHECK(PLU_NEW_ZERO(&s->common->context, &s->members, count));
    s->count = count;
    return PLU_OK;
}

static void begin_call(plu_batch_state *s, const plu_batch *batch, bool needs_factors) {
    s->outcome = PLU_OK;
    for (int64_t k = 0; k < s->count; k++) {
        s->members[k].status = PLU_OK;
        s->members[k].error = (double)NAN;
        if (needs_factors && plu_is_chosen(batch, k) && !s->members[k].loaded)
            plu_note_member(s, k, PLU_ERR_ARG, "there are no factors: plu_factor_batch has to succeed first");
    }
}

/* `status` is that of the call as a whole. */
static plu_status end_call(plu_solver *solver, const plu_batch *batch, plu_status status, bool solved) {
    const plu_batch_state *s = (const plu_batch_state *)solver->common.batch;
    int64_t others = -1;
    double worst = (double)NAN;
    for (int64_t k = 0; batch && k < batch->count; k++) {
        if (!plu_is_chosen(batch, k)) continue;
        const plu_status own = status == PLU_OK ? (plu_status)s->members[k].status : status;
        const double error = status == PLU_OK ? s->members[k].error : (double)NAN;
        if (batch->statuses) batch->statuses[k] = own;
        if (solved && batch->backward_errors) batch->backward_errors[k] = error;
        if (error > worst || isnan(worst)) worst = error;
        others += own != PLU_OK;
    }
    if (solved) solver->common.results.backward_error = worst;
    if (status != PLU_OK || s->outcome == PLU_OK) return status;
    char rest[64] = "";
    if (others > 0) (void)snprintf(rest, sizeof rest, " (and %" PRId64 " more are not ok)", others);
    return plu_fail(&solver->common.context, s->outcome, "member %" PRId64 "%s: %s",
                    s->culprit + s->store.signature.view.base, rest, s->message);
}

static plu_status check_stride(plu_context *context, const char *name, int64_t stride, int64_t count) {
    if (stride >= 0 && (double)stride * (double)count < 0x1p58) return PLU_OK;
    return plu_fail(context, PLU_ERR_ARG, "the stride of %s is %" PRId64 ", which is negative or too large", name,
                    stride);
}

static plu_status check_members(plu_solver *solver, const plu_batch *batch) {
    plu_context *context = &solver->common.context;
    PLU_CHECK(plu_require_local(solver->engine, "a batch"));
    if (!batch) return plu_fail(context, PLU_ERR_ARG, "the batch is NULL");
    if (batch->count < 0) return plu_fail(context, PLU_ERR_ARG, "the batch has %" PRId64 " members", batch->count);
    if (solver->null_space.count == 0 && solver->common.hints.border_length == 0) return PLU_OK;
    return plu_fail(context, PLU_ERR_ARG, "a batch cannot have %s",
                    solver->null_space.count > 0 ? "the null vectors of plu_set_null_space"
                                                 : "the Schur complement of plu_set_schur");
}

static plu_status check_matrix(plu_context *context, const plu_sparse *a) {
    PLU_CHECK(plu_check_sparse(context, "A", a));
    if (a->rows != a->cols)
        return plu_fail(context, PLU_ERR_ARG, "A is %" PRId64 " x %" PRId64 ", and so is not square", a->rows, a->cols);
    if (a->values || a->nnz == 0) return PLU_OK;
    return plu_fail(context, PLU_ERR_ARG, "A has no values: a pattern can be analyzed but not factored");
}

static plu_status factor(plu_solver *solver, const plu_batch *batch, const plu_sparse *a, int64_t stride) {
    plu_results *results = &solver->common.results;
    const double start = plu_seconds();
    PLU_CHECK(check_members(solver, batch));
    PLU_CHECK(check_matrix(&solver->common.context, a));
    PLU_CHECK(check_stride(&solver->common.context, "A", stride, batch->count));
    PLU_CHECK(open_batch(solver, a));
    plu_batch_state *s = (plu_batch_state *)solver->common.batch;
    PLU_CHECK(resize(s, batch->count));
    begin_call(s, batch, false);
    results->refactorizations = results->factor_seconds = 0;
    results->factorizations++;
    const plu_status status = plu_factor_members(s, batch, a, stride);
    results->factor_seconds += plu_seconds() - start;
    return status;
}

/* After a failure no chosen member is left with the factors of its earlier values. */
plu_status plu_factor_batch(plu_solver *solver, const plu_batch *batch, const plu_sparse *a, int64_t stride) {
    if (!solver) return PLU_ERR_ARG;
    const plu_status status = factor(solver, batch, a, stride);
    plu_batch_state *s = (plu_batch_state *)solver->common.batch;
    for (int64_t k = 0; status != PLU_OK && s && k < s->count; k++)
        if (!batch || batch->count != s->count || plu_is_chosen(batch, k)) plu_forget_member(s, k);
    return end_call(solver, batch, status, false);
}

static plu_status require_batch(plu_solver *solver, const plu_batch *batch) {
    plu_context *context = &solver->common.context;
    const plu_batch_state *s = (const plu_batch_state *)solver->common.batch;
    PLU_CHECK(check_members(solver, batch));
    if (!s || !s->records)
        return plu_fail(context, PLU_ERR_ARG, "there are no factors: plu_factor_batch has to succeed first");
    if (batch->count == s->count) return PLU_OK;
    return plu_fail(context, PLU_ERR_ARG, "the batch has %" PRId64 " members, but %" PRId64 " were factored",
                    batch->count, s->count);
}

static plu_status take_columns(plu_batch_state *s, const char *name, const plu_dense *view, int64_t stride,
                               plu_batch_columns *columns) {
    plu_context *context = &s->common->context;
    const plu_csr *a = &s->store.scaled.a;
    PLU_CHECK(plu_check_dense(context, name, view));
    PLU_CHECK(check_stride(context, name, stride, s->count));
    if (view->rows != a->rows)
        return plu_fail(context, PLU_ERR_ARG, "%s has %" PRId64 " rows, but A has %d", name, view->rows, a->rows);
    if (view->type != a->type)
        return plu_fail(context, PLU_ERR_ARG, "%s is %s, but A is %s", name, plu_type_name(view->type),
                        plu_type_name(a->type));
    *columns = (plu_batch_columns){*view, stride};
    columns->first.ld = plu_block_of(view).ld;
    return PLU_OK;
}

/* Members follow each other whole, or column by column. */
static plu_status check_layouts(plu_batch_state *s, const plu_batch_columns *b, const plu_batch_columns *x) {
    plu_context *context = &s->common->context;
    const plu_dense *v = &x->first;
    if (v->cols != b->first.cols)
        return plu_fail(context, PLU_ERR_ARG, "X has %" PRId64 " columns, but B has %" PRId64, v->cols, b->first.cols);
    if (v->rows == 0 || v->cols == 0) return PLU_OK;
    if (s->count > 1 && x->stride < (v->cols - 1) * v->ld + v->rows &&
        (x->stride < v->rows || v->ld < (s->count - 1) * x->stride + v->rows))
        return plu_fail(context, PLU_ERR_ARG, "with a stride of %" PRId64 " the members of X overlap", x->stride);
    if (v->values == b->first.values &&
        ((v->cols > 1 && v->ld != b->first.ld) || (s->count > 1 && x->stride != b->stride)))
        return plu_fail(context, PLU_ERR_ARG, "X and B are one array with two values of ld or of the stride");
    return PLU_OK;
}

plu_status plu_solve_batch(plu_solver *solver, const plu_batch *batch, plu_transpose op, const plu_dense *b,
                           int64_t b_stride, const plu_dense *x, int64_t x_stride) {
    if (!solver) return PLU_ERR_ARG;
    plu_status status = PLU_OK;
    plu_batch_state *s = (plu_batch_state *)solver->common.batch;
    plu_batch_columns given, wanted;
    const double start = plu_seconds();
    PLU_TRY(require_batch(solver, batch));
    if ((unsigned)op > PLU_CONJUGATE_TRANSPOSE)
        PLU_TRY(plu_fail(&solver->common.context, PLU_ERR_ARG, "%d is no plu_transpose", (int)op));
    PLU_TRY(take_columns(s, "B", b, b_stride, &given));
    PLU_TRY(take_columns(s, "X", x, x_stride, &wanted));
    PLU_TRY(check_layouts(s, &given, &wanted));
    begin_call(s, batch, true);
    PLU_TRY(plu_solve_members(s, batch, op, &given, &wanted));
    solver->common.results.solve_seconds = plu_seconds() - start;
done:
    return end_call(solver, batch, status, true);
}

/* That refinement converges proves that D has the inertia of A. */
static plu_status count_signs(plu_batch_state *s, const plu_batch *batch, int64_t *const counts[3]) {
    for (int64_t k = 0; k < s->count; k++) s->pending[k] = s->plan.hermitian && plu_is_chosen(batch, k);
    PLU_CHECK(plu_probe_members(s));
    for (int64_t k = 0; k < s->count; k++) {
        plu_member *member = &s->members[k];
        if (!plu_is_chosen(batch, k)) continue;
        member->alone |= member->loaded && !(s->plan.hermitian && member->regular);
        const bool known = member->loaded && !member->alone;
        counts[0][k] = known ? s->plan.n - member->negative : 0;
        counts[1][k] = known ? member->negative : 0;
        counts[2][k] = 0;
    }
    return plu_serve_alone(s, batch, &(plu_lone_request){.counts = counts});
}

plu_status plu_inertia_batch(plu_solver *solver, const plu_batch *batch, int64_t *positive, int64_t *negative,
                             int64_t *zero) {
    if (!solver) return PLU_ERR_ARG;
    plu_status status = PLU_OK;
    plu_batch_state *s = (plu_batch_state *)solver->common.batch;
    PLU_TRY(require_batch(solver, batch));
    if (s->count > 0 && !(positive && negative && zero))
        PLU_TRY(plu_fail(&solver->common.context, PLU_ERR_ARG, "an array for the counts is NULL"));
    begin_call(s, batch, true);
    PLU_TRY(count_signs(s, batch, (int64_t *const[]){positive, negative, zero}));
done:
    return end_call(solver, batch, status, false);
}
