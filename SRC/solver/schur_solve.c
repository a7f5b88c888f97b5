/* schur_solve.c: the halves of a solve around the Schur complement. Each half is a checked solve with A11 and a product
 * with A, so nothing is kept between them. */
#include "matrix/view.h"
#include "solver/schur.h"

plu_status plu_check_border_view(plu_solver *s, const char *name, const plu_dense *view, int64_t cols) {
    int32_t count = plu_local_of(s->engine)->border.count;
    plu_type type = s->engine->vectors.type;
    PLU_CHECK(plu_check_dense(&s->common.context, name, view));
    if (view->rows == count && view->cols == cols && view->type == type) return PLU_OK;
    return plu_fail(&s->common.context, PLU_ERR_ARG,
                    "%s is %" PRId64 " x %" PRId64 " and %s, not %d x %" PRId64 " and %s", name, view->rows, view->cols,
                    plu_type_name(view->type), count, cols, plu_type_name(type));
}

/* A half solve, and the workspace for one batch of it. */
typedef struct {
    plu_solver *solver;
    const plu_vectors *v;
    plu_border *border;
    plu_transpose op;
    int check;
    const plu_dense *b, *part, *x; /* the caller's; `part` is G or X2. In a product, `b` is Y */
    plu_block rhs, solution, spare, border_rows;
    double error;
} half;

static plu_status gather(const half *h, const plu_value_map *map, const plu_block *from, const plu_block *to) {
    return h->v->kernels->gather_values(h->v->space, map, from->values, to->values);
}

/* Zeroes the rows of the border in x. */
static plu_status clear_border(const half *h, const plu_block *x, const plu_block *scratch) {
    PLU_CHECK(gather(h, &h->border->pick, x, scratch));
    PLU_CHECK(gather(h, &h->border->place, scratch, &h->spare));
    return plu_vectors_add(h->v, -1, &h->spare, 1, x);
}

/* y = y - op(A) x */
static plu_status subtract_product(const half *h, const plu_block *x, const plu_block *y) {
    const plu_csr *a = &h->border->whole.scaled.a;
    if (h->op != PLU_NO_TRANSPOSE) PLU_CHECK(plu_store_transpose(&h->border->whole, &a));
    return h->v->kernels->multiply(h->v->space, a, h->op == PLU_CONJUGATE_TRANSPOSE, -1, x->values, 1, y->values);
}

/* A warning or a miss goes into *outcome, and the work goes on. */
static plu_status solve_batch(half *h, plu_status *outcome) {
    const plu_dense b = plu_view_of(h->v, &h->rhs), x = plu_view_of(h->v, &h->solution);
    plu_status status = plu_solve_system(h->solver, h->check, h->op, &b, &x);
    h->error = fmax(h->error, h->solver->common.results.backward_error);
    if (status >= PLU_SINGULAR) return status;
    *outcome = PLU_MAX(*outcome, status);
    return PLU_OK;
}

static plu_status condense(half *h, int64_t first, plu_status *outcome) {
    PLU_CHECK(solve_batch(h, outcome));
    for (int64_t j = 0; j < h->rhs.cols; j++) {
        const plu_block b = plu_column(h->v, &h->rhs, j), y = plu_column(h->v, &h->solution, j);
        const plu_block g = plu_column(h->v, &h->border_rows, j);
        PLU_CHECK(clear_border(h, &y, &g));
        PLU_CHECK(subtract_product(h, &y, &b));
        PLU_CHECK(gather(h, &h->border->pick, &b, &g));
    }
    return plu_deliver_columns(h->solver, &h->border_rows, h->part, first);
}

static plu_status forward(half *h, int64_t first, plu_status *outcome) {
    PLU_CHECK(plu_fetch_columns(h->solver, h->b, first, &h->rhs));
    return condense(h, first, outcome);
}

/* S Y is what the forward half makes of B = A (0; Y). */
static plu_status multiply(half *h, int64_t first, plu_status *outcome) {
    PLU_CHECK(plu_fetch_columns(h->solver, h->b, first, &h->border_rows));
    for (int64_t j = 0; j < h->rhs.cols; j++) {
        const plu_block b = plu_column(h->v, &h->rhs, j), y = plu_column(h->v, &h->border_rows, j);
        PLU_CHECK(gather(h, &h->border->place, &y, &h->spare));
        PLU_CHECK(
            h->v->kernels->multiply(h->v->space, &h->border->whole.scaled.a, false, 1, h->spare.values, 0, b.values));
    }
    return condense(h, first, outcome);
}

static plu_status backward(half *h, int64_t first, plu_status *outcome) {
    PLU_CHECK(plu_fetch_columns(h->solver, h->b, first, &h->rhs));
    PLU_CHECK(plu_fetch_columns(h->solver, h->part, first, &h->border_rows));
    for (int64_t j = 0; j < h->rhs.cols; j++) {
        const plu_block b = plu_column(h->v, &h->rhs, j), x = plu_column(h->v, &h->solution, j);
        const plu_block x2 = plu_column(h->v, &h->border_rows, j);
        PLU_CHECK(gather(h, &h->border->place, &x2, &x));
        PLU_CHECK(subtract_product(h, &x, &b));
        PLU_CHECK(clear_border(h, &b, &x2));
        PLU_CHECK(plu_vectors_add(h->v, 1, &x, 1, &b));
    }
    PLU_CHECK(solve_batch(h, outcome));
    return plu_deliver_columns(h->solver, &h->solution, h->x, first);
}

static plu_status run(half *h, plu_status (*step)(half *, int64_t, plu_status *)) {
    plu_solver *s = h->solver;
    plu_status outcome = PLU_OK;
    h->v = &s->engine->vectors;
    h->border = &plu_local_of(s->engine)->border;
    for (int64_t first = 0; first < h->b->cols; first += PLU_BATCH) {
        int64_t count = PLU_MIN(PLU_BATCH, h->b->cols - first);
        plu_block workspace = {0};
        PLU_CHECK(plu_workspace_reserve(h->v, &s->workspaces[PLU_SCHUR_SOLVE_BATCH], 3 * count + 1, &workspace));
        h->rhs = plu_columns(h->v, &workspace, 0, count);
        h->solution = plu_columns(h->v, &workspace, count, count);
        h->border_rows = plu_columns(h->v, &workspace, 2 * count, count);
        h->spare = plu_column(h->v, &workspace, 3 * count);
        h->border_rows.rows = h->border->count;
        PLU_CHECK(step(h, first, &outcome));
    }
    if (h->check != PLU_CHECK_OFF) s->common.results.backward_error = h->error;
    return outcome;
}

plu_status plu_schur_multiply(plu_solver *s, const plu_dense *y, const plu_dense *g) {
    return run(&(half){.solver = s, .check = PLU_CHECK_ON, .b = y, .part = g}, multiply);
}

static plu_status open_half(plu_solver *s, const char *part_name, half *h) {
    PLU_CHECK(plu_check_system(s, true, h->op, h->b, h->x));
    PLU_CHECK(plu_check_border_view(s, part_name, h->part, h->b->cols));
    h->solver = s;
    h->check = s->common.settings.check;
    return s->common.settings.check == PLU_CHECK_OFF ? PLU_OK : plu_check_finite_columns(s, "B", h->b, 0, h->b->cols);
}

plu_status plu_schur_forward(plu_solver *solver, plu_transpose op, const plu_dense *b, const plu_dense *g) {
    half h = {.op = op, .b = b, .part = g, .x = b};
    if (!solver) return PLU_ERR_ARG;
    PLU_CHECK(open_half(solver, "G", &h));
    return run(&h, forward);
}

plu_status plu_schur_backward(plu_solver *solver, plu_transpose op, const plu_dense *b, const plu_dense *x2,
                              const plu_dense *x) {
    half h = {.op = op, .b = b, .part = x2, .x = x};
    if (!solver) return PLU_ERR_ARG;
    PLU_CHECK(open_half(solver, "X2", &h));
    if (solver->common.settings.check != PLU_CHECK_OFF)
        PLU_CHECK(plu_check_finite_columns(solver, "X2", x2, 0, x2->cols));
    return run(&h, backward);
}
