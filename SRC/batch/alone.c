/* alone.c: serves the members that are alone, each by an ordinary solver of its own.
 * They are taken in rounds: the caller's thread moves their arrays, and all threads share the work between. */
#include "batch/state.h"
#include "matrix/view.h"

enum { MEMBERS_A_THREAD = 4 };

/* One member's part in a round. The arrays are on the host, and are kept from round to round. */
typedef struct {
    int64_t k;
    void *values;
    plu_batch_columns b, x;
    plu_status status;
} turn;

void plu_forget_member(plu_batch_state *s, int64_t k) {
    plu_destroy(s->members[k].solver);
    s->members[k] = (plu_member){.status = s->members[k].status, .error = s->members[k].error};
}

static plu_status new_columns(plu_batch_state *s, const plu_dense *like, plu_batch_columns *columns) {
    if (columns->first.values) return PLU_OK;
    columns->first = (plu_dense){like->rows, like->cols, NULL, like->rows, like->type, PLU_HOST};
    return plu_space_new(&s->common->host, &columns->first.values, like->rows * like->cols, plu_type_size(like->type));
}

/* An x that the solver does not write is left as NaN, or as b if the caller has one array for both. */
static plu_status prepare(plu_batch_state *s, const plu_lone_request *q, turn *t) {
    plu_member *member = &s->members[t->k];
    const size_t size = plu_type_size(plu_batch_type(s));
    if (!member->solver) PLU_CHECK(plu_member_solver(s, &member->solver));
    if (!member->current) {
        if (!t->values) PLU_CHECK(plu_space_new(&s->common->host, &t->values, s->plan.nnz, size));
        PLU_CHECK(plu_fetch_member(s, t->k, t->values));
    }
    if (!q->b) return PLU_OK;
    const plu_batch_columns b = plu_columns_from(q->b, t->k, 0, q->b->first.cols);
    const int64_t scalars = b.first.rows * b.first.cols;
    PLU_CHECK(new_columns(s, &b.first, &t->b));
    PLU_CHECK(new_columns(s, &b.first, &t->x));
    for (int64_t p = 0; p < scalars; p++) plu_value_put(t->x.first.values, b.first.type, p, (double)NAN);
    return plu_copy_dense(s->common, &b.first, &t->b.first);
}

/* The solver takes the options as they now are, but for those that its factors rest on. */
static plu_status serve(plu_batch_state *s, const plu_lone_request *q, const turn *t, int threads) {
    plu_member *member = &s->members[t->k];
    plu_solver *solver = member->solver;
    const plu_choices choices = solver->common.settings.choices;
    solver->common.settings = s->common->settings;
    solver->common.settings.choices = choices;
    solver->common.context.threads = threads;
    plu_status status = PLU_OK;
    if (!member->current) {
        const plu_sparse a = plu_member_view(s, t->values);
        status = plu_factor(solver, &a);
        member->current = status <= PLU_SINGULAR;
        if (!member->current) return status;
    }
    if (q->counts) return plu_inertia(solver, q->counts[0] + t->k, q->counts[1] + t->k, q->counts[2] + t->k);
    return q->b ? plu_solve(solver, q->op, &t->b.first, &t->x.first) : status;
}

static plu_status finish(plu_batch_state *s, const plu_lone_request *q, const turn *t) {
    plu_member *member = &s->members[t->k];
    plu_note_member(s, t->k, t->status, plu_message(member->solver));
    if (!q->b) return PLU_OK;
    const bool solved = member->solver->ladder.stage == PLU_FACTORED && t->status <= PLU_SINGULAR;
    const plu_batch_columns x = plu_columns_from(q->x, t->k, 0, q->x->first.cols);
    member->error = solved ? member->solver->common.results.backward_error : (double)NAN;
    return plu_copy_dense(s->common, !solved && q->in_place ? &t->b.first : &t->x.first, &x.first);
}

/* Those of all members' solvers, and of the largest. */
static int64_t device_bytes(const plu_batch_state *s, int64_t *largest) {
    int64_t sum = 0;
    for (const plu_member *member = s->members; member < s->members + s->count; member++) {
        const int64_t bytes = member->solver ? member->solver->common.gpu.bytes : 0;
        *largest = PLU_MAX(*largest, bytes);
        sum += bytes;
    }
    return sum;
}

/* They are factored again when their turn comes. */
static bool evict_others(plu_batch_state *s, int64_t k) {
    bool any = false;
    for (plu_member *member = s->members; member < s->members + s->count; member++) {
        if (member == &s->members[k] || !member->solver) continue;
        plu_destroy(member->solver);
        member->solver = NULL;
        member->current = false;
        any = true;
    }
    return any;
}

/* Large members keep their factors for as long as there is room. */
static plu_status serve_large(plu_batch_state *s, const plu_lone_request *q, const turn *t) {
    plu_common *common = s->common;
    const plu_common *own = &s->members[t->k].solver->common;
    const double limit = s->choices.device_memory_limit;
    int64_t largest = 0;
    const int64_t others = device_bytes(s, &largest) - own->gpu.bytes;
    if (limit > 0 && (double)(others + largest) > limit) (void)evict_others(s, t->k);
    plu_status status = serve(s, q, t, common->context.threads);
    if (status == PLU_ERR_NOMEM && evict_others(s, t->k)) status = serve(s, q, t, common->context.threads);
    common->gpu.peak_bytes = PLU_MAX(common->gpu.peak_bytes, common->gpu.bytes + device_bytes(s, &largest));
    if (own->results.device) common->results.device = own->results.device;
    return status;
}

static plu_status run_round(plu_batch_state *s, const plu_lone_request *q, turn *turns, int count) {
    const int threads = s->common->context.threads;
    for (int t = 0; t < count; t++) {
        s->common->results.refactorizations += !s->members[turns[t].k].current;
        PLU_CHECK(prepare(s, q, &turns[t]));
    }
    if (count == 1) {
        turns->status = s->large ? serve_large(s, q, turns) : serve(s, q, turns, threads);
    } else {
#pragma omp parallel for schedule(dynamic) num_threads(plu_start_threads(threads))
        for (int t = 0; t < count; t++) turns[t].status = serve(s, q, &turns[t], 1);
    }
    for (int t = 0; t < count; t++) PLU_CHECK(finish(s, q, &turns[t]));
    return PLU_OK;
}

plu_status plu_serve_alone(plu_batch_state *s, const plu_batch *batch, const plu_lone_request *request) {
    plu_status status = PLU_OK;
    plu_context *context = &s->common->context;
    const int most = s->large ? 1 : MEMBERS_A_THREAD * context->threads;
    turn *turns = NULL;
    for (int64_t k = 0; k < s->count;) {
        int count = 0;
        for (; k < s->count && count < most; k++) {
            if (!plu_is_chosen(batch, k) || !s->members[k].alone) continue;
            if (!turns) PLU_TRY(PLU_NEW_ZERO(context, &turns, most));
            turns[count++].k = k;
        }
        if (count == 0) break;
        PLU_TRY(plu_report(context, request->b ? "solve" : "factor", (double)turns->k / (double)s->count));
        PLU_TRY(run_round(s, request, turns, count));
    }
done:
    for (int t = 0; turns && t < most; t++) {
        plu_free(context, turns[t].values);
        plu_free(context, turns[t].b.first.values);
        plu_free(context, turns[t].x.first.values);
    }
    plu_free(context, turns);
    return status;
}
