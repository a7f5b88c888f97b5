/* solve.c: plu_solve. It takes the caller's columns a batch at a time, and gives each batch its outcome.
 * Invariant: a batch of B is not overwritten until its solution is final. */
#include "matrix/view.h"
#include "solver/handle.h"

#include <string.h>

typedef struct {
    plu_solver *solver;
    const plu_vectors *v;
    const plu_dense *b, *x;
    double tolerance;
    plu_equation equation;
    int64_t failed;     /* after a deficient verdict: see plu_failed_column */
    plu_status outcome; /* the worst so far */
    char message[PLU_MESSAGE_MAX];
} request;

static plu_status check_views(plu_solver *s, plu_transpose op, const plu_dense *b, const plu_dense *x) {
    plu_context *context = &s->common.context;
    if ((unsigned)op > PLU_CONJUGATE_TRANSPOSE)
        return plu_fail(context, PLU_ERR_ARG, "%d is no plu_transpose", (int)op);
    PLU_CHECK(plu_check_vectors(s, "B", b));
    PLU_CHECK(plu_check_vectors(s, "X", x));
    if (x->cols != b->cols)
        return plu_fail(context, PLU_ERR_ARG, "X has %" PRId64 " columns, but B has %" PRId64, x->cols, b->cols);
    if (x->values == b->values && b->rows > 0 && b->cols > 1 && plu_block_of(x).ld != plu_block_of(b).ld)
        return plu_fail(context, PLU_ERR_ARG, "X and B are one array with two values of ld");
    return PLU_OK;
}

plu_status plu_check_system(plu_solver *s, bool bordered, plu_transpose op, const plu_dense *b, const plu_dense *x) {
    const plu_vectors *v = &s->engine->vectors;
    PLU_CHECK(plu_require_factors(s, bordered));
    PLU_CHECK(plu_vectors_agree(v, check_views(s, op, b, x)));
    double bounds[] = {(double)b->cols, -(double)b->cols, (double)op, -(double)op};
    PLU_CHECK(plu_vectors_reduce(v, PLU_LARGEST, bounds, 4));
    if (bounds[0] == -bounds[1] && bounds[2] == -bounds[3]) return PLU_OK;
    return plu_fail(&s->common.context, PLU_ERR_ARG, "the ranks differ in %s",
                    bounds[0] == -bounds[1] ? "whether to transpose" : "the number of right-hand sides");
}

/* Null vectors are the caller's word that A is singular, so then only a large residual raises the question. */
static bool needs_verdict(const request *q, const plu_iterate *it) {
    const plu_solver *s = q->solver;
    return plu_unresolved_column(q->v->type, it) >= 0 ||
           (s->null_space.count == 0 && !s->ladder.single && plu_pivots_suspect(s));
}

/* A verdict of singularity stands only on factors in full precision, and a failure only if it is hopeless.
 * A matching's scales can make other values look singular, and several tiny pivots can make x needlessly large. */
static plu_status is_settled(request *q, const plu_iterate *it, bool *settled) {
    const plu_ladder *ladder = &q->solver->ladder;
    *settled = ladder->verdict == PLU_REGULAR || (ladder->verdict == PLU_DEFICIENT && !ladder->single);
    if (!*settled || ladder->verdict == PLU_REGULAR) return PLU_OK;
    if (q->failed >= 0) return plu_is_hopeless(&q->equation, it, q->failed, settled);
    bool stale_scales = ladder->strategy >= PLU_MATCHED && ladder->uses > 1 && !ladder->mild_scales;
    *settled = (!stale_scales || ladder->was_deficient) &&
               (plu_unresolved_column(q->v->type, it) < 0 || ladder->pivots.replaced + ladder->pivots.lost <= 1);
    return PLU_OK;
}

static plu_status solve_and_examine(request *q, int64_t first, plu_iterate *it) {
    plu_solver *s = q->solver;
    bool repair = s->common.settings.check == PLU_CHECK_ON;
    for (;;) {
        PLU_CHECK(plu_attempt(&q->equation, it));
        if (!isfinite(plu_worst_error(it))) PLU_CHECK(plu_check_finite_columns(s, "B", q->b, first, it->b.cols));
        if (repair) PLU_CHECK(plu_repair(&q->equation, q->tolerance, it));
        if (!needs_verdict(q, it)) return PLU_OK;
        PLU_CHECK(plu_examine(s, q->equation.op));
        if (s->ladder.verdict == PLU_DEFICIENT) {
            PLU_CHECK(plu_failed_column(&q->equation, it, &q->failed));
            if (repair) PLU_CHECK(plu_rescue_columns(&q->equation, q->tolerance, it, &q->failed));
        }
        bool settled = !repair || !plu_can_climb(s);
        if (!settled) PLU_CHECK(is_settled(q, it, &settled));
        if (settled) return PLU_OK;
        PLU_CHECK(plu_climb(s));
    }
}

static plu_status name_deficiency(const request *q, int64_t unresolved) {
    plu_solver *s = q->solver;
    plu_context *context = &s->common.context;
    const plu_pivot_summary *pivots = &s->ladder.pivots;
    int64_t column = 0;
    PLU_CHECK(s->engine->ops->column_at(s->engine, pivots->smallest_position, &column));
    plu_set_message(context,
                    "A is singular to working precision (its smallest scaled pivot, %.1e, is in column %" PRId64 ")",
                    pivots->smallest, column + s->engine->base);
    if (unresolved < 0) return plu_fail(context, PLU_NEAR_SINGULAR, "%s; x is one of many solutions", context->message);
    const char *hint =
        s->null_space.count > 0
            ? "do the null vectors span the whole null space?"
            : "a pure Neumann problem needs its null vector set, a Dirichlet point or a constraint on the mean";
    return plu_fail(context, PLU_SINGULAR, "%s, and column %" PRId64 " of B is not in its range; %s", context->message,
                    unresolved + s->engine->base, hint);
}

static plu_status judge(const request *q, int64_t first, const plu_iterate *it) {
    plu_solver *s = q->solver;
    double error = plu_worst_error(it);
    bool deficient = needs_verdict(q, it) && s->ladder.verdict == PLU_DEFICIENT;
    if (deficient && q->failed >= 0) return name_deficiency(q, first + q->failed);
    if (error <= q->tolerance) return deficient && s->null_space.count == 0 ? name_deficiency(q, -1) : PLU_OK;
    const char *hint = s->common.settings.check == PLU_CHECK_REPORT ? "; check=on would try to repair it"
                       : s->null_space.count > 0                    ? "; are the null vectors right?"
                       : !isfinite(error)                           ? "; the solution overflows"
                                                                    : "";
    return plu_fail(&s->common.context, PLU_INACCURATE, "the backward error is %.1e, above the tolerance of %.1e%s",
                    error, q->tolerance, hint);
}

static plu_status solve_checked(request *q, int64_t first, const plu_block *b, const plu_block *x) {
    plu_common *common = &q->solver->common;
    plu_residual_norms norms[PLU_BATCH];
    plu_iterate it = {.b = *b, .x = *x, .norms = norms};
    PLU_CHECK(solve_and_examine(q, first, &it));
    common->results.backward_error = fmax(common->results.backward_error, plu_worst_error(&it));
    plu_status outcome = judge(q, first, &it);
    if (outcome > PLU_SINGULAR) return outcome;
    if (outcome > q->outcome) {
        q->outcome = outcome;
        memcpy(q->message, common->context.message, sizeof q->message);
    }
    return PLU_OK;
}

/* Which of B and X have to pass through room of our own. All ranks must go the same way. */
static plu_status choose_staging(const request *q, bool *stage_b, bool *stage_x) {
    plu_memory memory = q->v->space->memory;
    bool projected = q->solver->null_space.count > 0, checked = q->solver->common.settings.check != PLU_CHECK_OFF;
    bool in_place = q->x->values == q->b->values && q->v->rows > 0;
    double needs[] = {q->b->memory != memory || projected, q->x->memory != memory || (in_place && checked)};
    PLU_CHECK(plu_vectors_reduce(q->v, PLU_LARGEST, needs, 2));
    *stage_b = needs[0] > 0, *stage_x = needs[1] > 0;
    return PLU_OK;
}

static plu_status solve_batch(request *q, int64_t first, int64_t count, bool stage_b, bool stage_x) {
    plu_solver *s = q->solver;
    const plu_projection *p = &q->equation.projection;
    const plu_block given = plu_block_of(q->b), wanted = plu_block_of(q->x);
    plu_block b = plu_columns(q->v, &given, first, count), x = plu_columns(q->v, &wanted, first, count);
    if (stage_b) PLU_CHECK(plu_room_reserve(q->v, &s->rooms[PLU_ROOM_B], count, &b));
    if (stage_x) PLU_CHECK(plu_room_reserve(q->v, &s->rooms[PLU_ROOM_X], count, &x));
    if (stage_b) PLU_CHECK(plu_fetch_columns(s, q->b, first, &b));
    if (s->common.settings.check == PLU_CHECK_OFF)
        PLU_CHECK(q->equation.callbacks.precondition(&q->equation, &b, &x));
    else {
        PLU_CHECK(plu_project_rhs(q->v, p, &b));
        PLU_CHECK(solve_checked(q, first, &b, &x));
    }
    return stage_x ? plu_deliver_columns(s, &x, q->x, first) : PLU_OK;
}

static plu_status solve_all(request *q, plu_transpose op) {
    plu_solver *s = q->solver;
    bool stage_b = false, stage_x = false, checked = s->common.settings.check != PLU_CHECK_OFF;
    int64_t cols = q->b->cols;
    if (s->engine->n == 0 || cols == 0) return PLU_OK;
    PLU_CHECK(plu_equation_open(s, op, true, &q->equation));
    PLU_CHECK(choose_staging(q, &stage_b, &stage_x));
    int64_t batch = checked || stage_b || stage_x ? PLU_BATCH : cols;
    /* X may be B, and a refusal must not come after some of it has been overwritten. */
    if (checked && stage_x && cols > batch) PLU_CHECK(plu_check_finite_columns(s, "B", q->b, 0, cols));
    for (int64_t first = 0; first < cols; first += batch) {
        PLU_CHECK(plu_vectors_agree(q->v, plu_report(&s->common.context, "solve", (double)first / (double)cols)));
        PLU_CHECK(solve_batch(q, first, PLU_MIN(batch, cols - first), stage_b, stage_x));
    }
    return q->outcome == PLU_OK ? PLU_OK : plu_fail(&s->common.context, q->outcome, "%s", q->message);
}

plu_status plu_solve_system(plu_solver *s, plu_transpose op, const plu_dense *b, const plu_dense *x) {
    const plu_settings *settings = &s->common.settings;
    plu_results *results = &s->common.results;
    double start = plu_seconds();
    request q = {.solver = s, .v = &s->engine->vectors, .b = b, .x = x};
    results->tolerance = q.tolerance = settings->tolerance < 0 ? plu_default_tolerance(b->type) : settings->tolerance;
    results->backward_error = 0;
    plu_status status = solve_all(&q, op);
    if (status != q.outcome || settings->check == PLU_CHECK_OFF) results->backward_error = (double)NAN;
    results->refinement_steps = q.equation.refinement_steps;
    results->gmres_steps = q.equation.gmres_steps;
    results->solve_seconds = plu_seconds() - start;
    return status;
}

plu_status plu_solve(plu_solver *solver, plu_transpose op, const plu_dense *b, const plu_dense *x) {
    if (!solver) return PLU_ERR_ARG;
    solver->common.results.backward_error = (double)NAN;
    PLU_CHECK(plu_check_system(solver, false, op, b, x));
    return plu_solve_system(solver, op, b, x);
}
