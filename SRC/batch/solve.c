/* solve.c: solves in the lanes, and passes on the members whose solutions do not hold up. */
#include "batch/state.h"
#include "gpu/gpu.h"

#include <string.h>

/* A launch takes so many columns at most, and fewer where their workspace would exceed so many bytes. */
enum { MOST_COLUMNS = 32, MOST_WORKSPACE = 1 << 30 };

typedef struct {
    plu_transpose op;
    const plu_batch_columns *b, *x;
    bool checked;
    double tolerance;
    uint8_t *unresolved; /* for each member: its x is so large that A may be singular */
} request;

static void judge(plu_batch_state *s, const request *q, int64_t k, const plu_solve_report *report) {
    plu_member *member = &s->members[k];
    plu_results *results = &s->common->results;
    /* The error starts as NaN. */
    member->error = member->error > report->error ? member->error : report->error;
    if (!(report->error <= q->tolerance)) member->alone = true;
    if (!(report->share <= sqrt(plu_epsilon(plu_batch_type(s))))) q->unresolved[k] = true;
    results->refinement_steps = PLU_MAX(results->refinement_steps, report->steps);
}

static plu_member_columns for_kernel(const plu_batch_columns *columns) {
    return (plu_member_columns){columns->first.values, columns->first.ld, columns->stride};
}

static plu_status solve_columns(plu_batch_state *s, const request *q, const plu_batch_part *part, int64_t first,
                                int64_t column, int cols) {
    plu_status status = PLU_OK;
    const int64_t n = s->plan.n;
    const plu_memory memory = s->space->memory;
    const plu_batch_columns b = plu_columns_from(q->b, first, column, cols),
                            x = plu_columns_from(q->x, first, column, cols);
    const bool stage_b = b.first.memory != memory, stage_x = x.first.memory != memory;
    plu_solve_report *reports = NULL;
    if (stage_b || stage_x)
        PLU_CHECK(plu_reserve_buffer(s, &s->staging, part->count * n * cols, plu_type_size(b.first.type)));
    const plu_batch_columns staged = {{n, cols, s->staging.block, part->count * n, b.first.type, memory}, n};
    plu_solve_job job = {
        *part, q->op,      for_kernel(stage_b ? &staged : &b),       for_kernel(stage_x ? &staged : &x),
        cols,  q->checked, s->common->settings.max_refinement_steps, .target = PLU_MARGIN * q->tolerance};
    if (stage_b) PLU_TRY(plu_copy_members(s, &b, &staged, s->pending + first, part->count));
    PLU_TRY(plu_run_solve(s, &job, &reports));
    if (stage_x) PLU_TRY(plu_copy_members(s, &staged, &x, s->pending + first, part->count));
    for (int64_t j = 0; q->checked && j < cols; j++)
        for (int64_t k = 0; k < part->count; k++)
            if (s->pending[first + k]) judge(s, q, first + k, &reports[j * part->count + k]);
done:
    plu_free(&s->common->context, reports);
    return status;
}

/* The device was only asked for room for one column. */
static int columns_at_once(plu_batch_state *s, int64_t cols) {
    const int64_t bytes = s->part * (plu_solve_workspace(s) + s->plan.n) * (int64_t)plu_type_size(plu_batch_type(s));
    const int64_t width = PLU_MIN(PLU_MIN(cols, MOST_COLUMNS), MOST_WORKSPACE / (bytes + 1));
    if (width <= 1 || s->home || s->space->limit > 0) return 1;
    if (s->space->memory == PLU_HOST || 2 * s->workspace.bytes > width * bytes) return (int)width;
    const plu_context before = s->common->context;
    if (plu_gpu_require(s->space, 2 * width * bytes) == PLU_OK) return (int)width;
    plu_set_message(&s->common->context, "%s", before.message);
    return 1;
}

static plu_status solve_part(plu_batch_state *s, const plu_batch_part *part, int64_t first, const void *given) {
    const request *q = given;
    const int64_t cols = q->b->first.cols, width = columns_at_once(s, cols);
    for (int64_t j = 0; j < cols; j += width)
        PLU_CHECK(solve_columns(s, q, part, first, j, (int)PLU_MIN(width, cols - j)));
    return PLU_OK;
}

static void mark_lanes(plu_batch_state *s, const plu_batch *batch) {
    for (int64_t k = 0; k < s->count; k++)
        s->pending[k] = plu_is_chosen(batch, k) && s->members[k].loaded && !s->members[k].alone;
}

static plu_status solve_unchecked(plu_batch_state *s, const plu_batch *batch, const request *q) {
    mark_lanes(s, batch);
    PLU_CHECK(plu_probe_members(s));
    for (int64_t k = 0; k < s->count; k++)
        if (plu_is_chosen(batch, k) && s->members[k].probed && !s->members[k].converges) s->members[k].alone = true;
    mark_lanes(s, batch);
    return plu_each_part(s, "solve", solve_part, q);
}

static plu_status solve_checked(plu_batch_state *s, const plu_batch *batch, const request *q) {
    mark_lanes(s, batch);
    PLU_CHECK(plu_each_part(s, "solve", solve_part, q));
    memcpy(s->pending, q->unresolved, (size_t)s->count);
    PLU_CHECK(plu_probe_members(s));
    for (int64_t k = 0; k < s->count; k++)
        if (q->unresolved[k] && !s->members[k].regular) s->members[k].alone = true;
    return PLU_OK;
}

/* A member that turns out to need repair needs its B again. It is kept where it is, or else on the host. */
static plu_status keep_b(plu_batch_state *s, const plu_batch *batch, const plu_batch_columns *b,
                         plu_batch_columns *copy, plu_space **space) {
    const plu_context before = s->common->context;
    const size_t size = plu_type_size(b->first.type);
    *copy = (plu_batch_columns){b->first, b->first.rows * b->first.cols};
    copy->first.values = NULL;
    copy->first.ld = b->first.rows;
    PLU_CHECK(plu_reach(&s->common->handle, b->first.memory, space));
    plu_status status = plu_space_new(*space, &copy->first.values, s->count * copy->stride, size);
    if (status == PLU_ERR_NOMEM && b->first.memory == PLU_DEVICE) {
        plu_set_message(&s->common->context, "%s", before.message);
        *space = &s->common->host;
        copy->first.memory = PLU_HOST;
        status = plu_space_new(*space, &copy->first.values, s->count * copy->stride, size);
    }
    for (int64_t k = 0; k < s->count; k++) s->pending[k] = plu_is_chosen(batch, k);
    return status == PLU_OK ? plu_copy_members(s, b, copy, s->pending, s->count) : status;
}

plu_status plu_solve_members(plu_batch_state *s, const plu_batch *batch, plu_transpose op, const plu_batch_columns *b,
                             const plu_batch_columns *x) {
    plu_status status = PLU_OK;
    const plu_settings *settings = &s->common->settings;
    const bool in_place = x->first.values == b->first.values;
    request q = {op, b, x, settings->check != PLU_CHECK_OFF,
                 .tolerance = settings->tolerance < 0 ? plu_default_tolerance(b->first.type) : settings->tolerance};
    plu_batch_columns copy = {0};
    plu_space *holder = NULL;
    s->common->results.tolerance = q.tolerance;
    s->common->results.refinement_steps = 0;
    if (b->first.rows == 0 || b->first.cols == 0) {
        for (int64_t k = 0; q.checked && k < s->count; k++) s->members[k].error = 0;
        return PLU_OK;
    }
    PLU_TRY(PLU_NEW_ZERO(&s->common->context, &q.unresolved, s->count));
    if (in_place && q.checked) PLU_TRY(keep_b(s, batch, b, &copy, &holder));
    PLU_TRY((q.checked ? solve_checked : solve_unchecked)(s, batch, &q));
    PLU_TRY(plu_serve_alone(s, batch, &(plu_lone_request){op, holder ? &copy : b, x, .in_place = in_place}));
done:
    if (holder) plu_space_free(holder, copy.first.values);
    plu_free(&s->common->context, q.unresolved);
    return status;
}
