/* solve.c: queues the launches of a solve, for as many right-hand sides at a time as its workspace holds. */
#include "gpu/state.h"

#define LAUNCH(g, kernel, ...)                                                                                         \
    PLU_CUDA((g)->space, PLU_BY_TYPE((g)->type, solve_launchers).kernel(__VA_ARGS__, plu_stream_of((g)->space)))

enum { PLENTY = 8 }; /* times a workspace, which leaves room for the vectors of refinement */

typedef struct {
    plu_passage b, x;
    bool transposed, forward, backward;
} solve_job;

static int64_t workspace_columns(const plu_gpu_state *g) {
    return g->wide.values ? g->wide.columns : (g->arena_size - g->stages.kept) / plu_solve_scalars(g);
}

/* Each pass reads all the factors. So a solve that the arena would split gets a workspace of its own, if the device
 * has plenty of room and no limit. That is asked once for each width. */
static plu_status widen_workspace(plu_gpu_state *g, int64_t columns) {
    const int64_t wanted = plu_round_up(PLU_MIN(columns, PLU_SOLVE_COLUMNS), 4);
    size_t unused = 0, total = 0;
    if (columns == 1 || wanted <= PLU_MAX(workspace_columns(g), g->wide.asked) || g->space->limit > 0) return PLU_OK;
    PLU_CHECK(PLU_CUDA(g->space, cudaMemGetInfo(&unused, &total)));
    g->wide.asked = wanted;
    if (PLENTY * wanted * plu_solve_scalars(g) * g->scalar_bytes > (int64_t)unused) return PLU_OK;
    plu_space_free(g->space, g->wide.values);
    g->wide.values = NULL;
    g->wide.columns = wanted;
    return plu_space_new(g->space, &g->wide.values, wanted * plu_solve_scalars(g), (size_t)g->scalar_bytes);
}

/* 1 or a multiple of 4, such that the passes are of about equal width. */
static int64_t pass_width(const plu_gpu_state *g, int64_t columns) {
    int64_t most = PLU_MIN(workspace_columns(g), PLU_SOLVE_COLUMNS) / 4 * 4;
    return most == 0 || columns == 1 ? 1 : plu_round_up(plu_ceil_div(columns, plu_ceil_div(columns, most)), 4);
}

static plu_passage columns_of(plu_passage p, int64_t first, int64_t most) {
    p.vectors.values = (char *)p.vectors.values + first * p.vectors.ld * (int64_t)plu_type_size(p.source);
    p.vectors.cols = PLU_MIN(p.vectors.cols - first, most);
    return p;
}

/* The kernels sum in different orders. So the job chooses them, and not the pass, whose width depends on the room.
 * Only a workspace of fewer than four columns changes the bits, since it forces the kernels for one. */
static plu_status run_pass(const plu_gpu_state *g, const solve_job *job, int64_t first, int64_t width) {
    const plu_passage b = columns_of(job->b, first, width), x = columns_of(job->x, first, width);
    const plu_solve_tasks *tasks = &g->solve;
    const bool symmetric = g->plan->layout.symmetric;
    plu_sweep sweep = {.x = g->wide.values ? g->wide.values : plu_scalar_at(g, g->lu.contributions, g->stages.kept),
                       .pitch = (int32_t)(width == 1 ? 1 : plu_round_up(b.vectors.cols, 4)),
                       .narrow = job->b.vectors.cols <= PLU_NARROW_SOLVE,
                       .transposed = job->transposed && !symmetric,
                       .counters = g->counters,
                       .gates = tasks->gates,
                       .first_row = tasks->first_row,
                       .front_count = g->plan->tree.front_count,
                       .first_open = g->plan->n - g->plan->open};
    sweep.contributions = plu_scalar_at(g, sweep.x, plu_round_up(g->plan->n, 8) * sweep.pitch);
    if (sweep.pitch == 1) {
        for (int k = 0; k < 2; k++)
            sweep.posted[k] = plu_scalar_at(g, sweep.contributions, tasks->counts.rows + k * (int64_t)g->plan->n);
        sweep.awaited = tasks->counts.rows + 2 * (int64_t)g->plan->n;
    }
    PLU_CHECK(LAUNCH(g, enter, &sweep, &b));
    if (job->forward) {
        PLU_CHECK(LAUNCH(g, leaves, &g->lu, &sweep, true, tasks->subtrees, tasks->leaf_fronts, tasks->counts.subtrees));
        PLU_CHECK(LAUNCH(g, blocks, &g->lu, &sweep, true, tasks->forward, tasks->counts.forward));
        PLU_CHECK(LAUNCH(g, deliver, &g->lu, &sweep, tasks->open_roots, tasks->counts.open_roots));
        if (symmetric) PLU_CHECK(LAUNCH(g, divide, &g->lu, &sweep, g->plan->n - g->plan->open));
    }
    sweep.transposed |= symmetric;
    if (job->backward) {
        PLU_CHECK(LAUNCH(g, blocks, &g->lu, &sweep, false, tasks->backward, tasks->counts.backward));
        PLU_CHECK(
            LAUNCH(g, leaves, &g->lu, &sweep, false, tasks->subtrees, tasks->leaf_fronts, tasks->counts.subtrees));
    }
    return LAUNCH(g, leave, &sweep, &x);
}

static plu_status run_job(const plu_gpu_state *g, const solve_job *job) {
    const int64_t columns = job->b.vectors.cols;
    if (columns == 0 || g->plan->n == 0) return PLU_OK;
    PLU_CHECK(plu_check_current(g->space));
    for (int64_t first = 0, width = pass_width(g, columns); first < columns; first += width)
        PLU_CHECK(run_pass(g, job, first, width));
    return PLU_OK;
}

plu_status plu_gpu_prepare_solves(const plu_gpu_state *g) {
    return LAUNCH(g, invert, &g->lu, g->solve.backward, g->solve.counts.inverting);
}

plu_status plu_gpu_solve(void *state, const plu_scaled *a, plu_transpose op, const plu_block *b, const plu_block *x) {
    plu_gpu_state *g = state;
    const plu_solve_form form = plu_solve_form_of(&g->lu.rule, op);
    const int32_t *const positions[] = {g->row_position, g->col_position};
    const double *const scales[] = {a->row_scale, a->col_scale};
    const bool in = form.transposed, out = !in;
    if (g->plan->n > 0) PLU_CHECK(widen_workspace(g, b->cols));
    return run_job(g, &(solve_job){{*b, a->a.type, positions[in], scales[in], form.conjugate_b},
                                   {*x, a->a.type, positions[out], scales[out], form.conjugate_x},
                                   form.transposed,
                                   true,
                                   true});
}

plu_status plu_gpu_sweep(void *state, bool transpose, bool forward, const plu_block *x) {
    const plu_gpu_state *g = state;
    const plu_passage plain = {.vectors = *x, .source = g->type};
    return run_job(g, &(solve_job){plain, plain, transpose, forward, !forward});
}
