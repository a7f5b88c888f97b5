/* solve.c: plu_solve. It takes the caller's columns a batch at a time, and gives each batch its outcome.
 * Invariant: a batch of B is not overwritten until its solution is final. */
#include "matrix/view.h"
#include "solver/handle.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    plu_solver *solver;
    const plu_vectors *v;
    const plu_dense *b, *x;
    plu_transpose op;
    int check;
    double tolerance;
    plu_equation equation;
    int refinement_steps, gmres_steps;
    plu_status outcome; /* the worst so far */
    char message[PLU_MESSAGE_MAX];
} request;

typedef struct {
    request *request;
    int64_t first; /* column of B */
    plu_iterate it, best;
    int64_t failed; /* the first column that has no solution, or -1 */
    bool by_miss;   /* and no left null vector shows that */
    int64_t vague;  /* the first whose residual is a real share of b, where that proves nothing, or -1 */
    bool trusted;   /* false if the factors leave as much of a b in the range */
} column_batch;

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

/* A row with b_i = 0 may hold nothing but rounding noise. Whether that hides an error, only refinement can tell. */
static bool only_empty_rows_miss(const plu_iterate *it, double tolerance) {
    for (int64_t j = 0; j < it->b.cols; j++)
        if (fmax(it->norms[j].loaded, plu_normwise_error(&it->norms[j])) > tolerance) return false;
    return true;
}

static plu_status solve_by_verdict(column_batch *t) {
    request *q = t->request;
    plu_solver *s = q->solver;
    plu_equation *e = &q->equation;
    bool repair = q->check == PLU_CHECK_ON, singular = s->diagnosis.verdict == PLU_DEFICIENT || s->null_space.count > 0;
    t->failed = t->vague = -1;
    t->by_miss = false;
    PLU_CHECK(singular ? plu_solve_singular(e, q->tolerance, repair, &t->it, &t->failed, &t->by_miss)
                       : plu_attempt(e, &t->it));
    if (!isfinite(plu_worst_error(&t->it))) PLU_CHECK(plu_check_finite_columns(s, "B", q->b, t->first, t->it.b.cols));
    if (singular) return repair ? plu_improve_by_shortening(e, q->tolerance, &t->it, &t->failed) : PLU_OK;
    if (repair) return plu_repair(e, q->tolerance, !plu_can_climb(s), &t->it);
    return only_empty_rows_miss(&t->it, q->tolerance) ? plu_improve_small_rows(e, q->tolerance, &t->it) : PLU_OK;
}

static int64_t first_unresolved_scaled(const column_batch *t) {
    for (int64_t j = 0; j < t->it.b.cols; j++)
        if (!plu_is_resolved(t->request->v->type, &t->it.norms[j])) return j;
    return -1;
}

/* A singular A answers a b outside its range with a huge x, and with null vectors missing the error stays large.
 * Factors that a solve has climbed to may be the first to lose a pivot. A residual that is large only in the caller's
 * units is mostly that of uneven rows, which one solve shows. Factors that miss are left to the ladder, since in such
 * units they may feign a null vector. */
static plu_status call_for_diagnosis(const column_batch *t, bool *called) {
    const request *q = t->request;
    plu_solver *s = q->solver;
    const bool projected = s->null_space.count > 0, misses = plu_worst_error(&t->it) > q->tolerance;
    bool regular = false;
    *called =
        s->diagnosis.singular || first_unresolved_scaled(t) >= 0 || (projected ? misses : s->ladder.pivots.lost > 0);
    if (*called || projected || misses || plu_first_unresolved(q->v->type, &t->it) < 0) return PLU_OK;
    PLU_CHECK(plu_is_plainly_regular(s, &regular));
    *called = !regular;
    return PLU_OK;
}

/* With a singular A, repairs may buy a small backward error with a huge x. So a column has a second chance without
 * them, and is held against b only if the factors do better for one that is known to be in the range. */
static plu_status find_vague_column(column_batch *t) {
    plu_equation *e = &t->request->equation;
    const plu_type type = t->request->v->type;
    const double real_share = plu_real_share(type);
    double own = 0;
    t->vague = plu_first_above(type, &t->it, real_share);
    if (!e->solver->diagnosis.singular) return PLU_OK;
    for (int64_t retried = -1; t->vague > retried;) {
        retried = t->vague;
        plu_iterate one = plu_iterate_column(t->request->v, &t->it, retried);
        PLU_CHECK(plu_attempt(e, &one));
        t->vague = plu_first_above(type, &t->it, real_share);
    }
    if (t->vague >= 0) PLU_CHECK(plu_share_of_own_product(e, &own));
    t->trusted = own <= real_share;
    return PLU_OK;
}

/* Beside weak regular directions, fixing a pivot may leave a nearly singular rest, whose factors miss a b in the range
 * too. The probe is in scaled units, since in wild ones even sound factors may miss it. */
static plu_status review_miss(column_batch *t) {
    const request *q = t->request;
    plu_residual_norms norms = {0};
    PLU_CHECK(plu_probe(q->solver, q->op != PLU_NO_TRANSPOSE, false, &norms));
    t->trusted = plu_is_resolved(q->v->type, &norms);
    if (t->trusted) return PLU_OK;
    q->solver->diagnosis.missed = true;
    t->vague = t->failed;
    t->failed = -1;
    return PLU_OK;
}

/* Factors that do not know the null space pass a residual of eps^(1/4), for the sake of an A whose pivots have no gap.
 * It takes sqrt(eps) where they have one, where fixing them may yet find it, or to overturn a miss. */
static plu_status demand_resolution(column_batch *t) {
    plu_solver *s = t->request->solver;
    const int64_t j = first_unresolved_scaled(t);
    if (j < 0) return PLU_OK;
    const bool unknown = s->diagnosis.singular && s->null_space.count == 0;
    const bool untried =
        s->ladder.rung.fixing != PLU_FIXING_FAILED && t->request->check == PLU_CHECK_ON && plu_can_climb(s);
    bool strict = s->diagnosis.missed || (unknown && untried);
    if (!strict && unknown) PLU_CHECK(plu_pivots_have_gap(s, &strict));
    if (!strict) return PLU_OK;
    t->vague = j;
    t->trusted = false;
    return PLU_OK;
}

static plu_status solve_on_present_factors(column_batch *t) {
    request *q = t->request;
    plu_solver *s = q->solver;
    const plu_diagnosis *d = &s->diagnosis;
    PLU_CHECK(plu_equation_open(s, q->op, true, &q->equation));
    PLU_CHECK(solve_by_verdict(t));
    bool doubtful = false;
    if (d->verdict == PLU_UNEXAMINED) PLU_CHECK(call_for_diagnosis(t, &doubtful));
    if (doubtful) {
        PLU_CHECK(plu_diagnose(s, PLU_FEW_NULL_VECTORS));
        if (d->verdict == PLU_DEFICIENT) PLU_CHECK(solve_by_verdict(t));
    }
    q->refinement_steps += q->equation.refinement_steps;
    q->gmres_steps += q->equation.gmres_steps;
    t->trusted = true;
    const int64_t unresolved = q->check == PLU_CHECK_ON ? first_unresolved_scaled(t) : -1;
    /* Growth in the factors can hide a null vector from the diagnosis, but not from a search's. */
    if (d->verdict == PLU_REGULAR && unresolved >= 0) PLU_CHECK(plu_confirm_regular(s));
    if (d->verdict == PLU_CROWDED || d->verdict == PLU_UNDECIDED) PLU_CHECK(find_vague_column(t));
    if (d->verdict == PLU_UNDECIDED && !d->singular && t->vague < 0 && plu_can_still_search(s)) t->vague = unresolved;
    if (d->verdict == PLU_CROWDED && s->ladder.rung.fixing == PLU_FIXING_FAILED && t->trusted) t->failed = t->vague;
    if (d->verdict != PLU_DEFICIENT && t->vague < 0) PLU_CHECK(demand_resolution(t));
    return t->by_miss ? review_miss(t) : PLU_OK;
}

/* The error that is left of a least-squares solution is b's distance from the range, which the verdict on b allows. */
static bool is_accurate(const column_batch *t) {
    const request *q = t->request;
    const plu_solver *s = q->solver;
    bool fitted = s->diagnosis.verdict == PLU_DEFICIENT && s->null_space.count == 0 && q->check == PLU_CHECK_ON &&
                  s->common.settings.tolerance < 0;
    return plu_worst_error(&t->it) <= (fitted ? sqrt(plu_epsilon(q->v->type)) : q->tolerance);
}

/* Copies the columns of `from` that are better than those of `to`. */
static plu_status keep_better(const plu_vectors *v, const plu_iterate *from, const plu_iterate *to) {
    for (int64_t j = 0; j < from->x.cols; j++) {
        if (!(from->norms[j].error < to->norms[j].error)) continue;
        const plu_block better = plu_column(v, &from->x, j), worse = plu_column(v, &to->x, j);
        PLU_CHECK(plu_vectors_copy(v, &better, &worse));
        to->norms[j] = from->norms[j];
    }
    return PLU_OK;
}

/* Of a miss the best columns are kept, unless a small backward error may be that of a huge x. */
static plu_status batch_is_settled(void *self, bool *settled) {
    column_batch *t = self;
    const request *q = t->request;
    PLU_CHECK(solve_on_present_factors(t));
    const plu_verdict verdict = q->solver->diagnosis.verdict;
    const bool premature = verdict == PLU_UNDECIDED && plu_proof_awaits_search(q->solver);
    *settled = q->check != PLU_CHECK_ON || t->failed >= 0 || (t->vague < 0 && is_accurate(t) && !premature);
    if (*settled || t->vague >= 0 || (q->solver->diagnosis.singular && verdict != PLU_DEFICIENT)) return PLU_OK;
    PLU_CHECK(plu_reserve(q->solver, PLU_SOLVE_BEST, t->it.x.cols, &t->best.x));
    return keep_better(q->v, &t->it, &t->best);
}

/* The advice on Neumann problems comes last, and only where the null space is as small as theirs. */
static plu_status name_deficiency(const request *q, int64_t failed) {
    plu_solver *s = q->solver;
    plu_context *context = &s->common.context;
    double deficiency = s->common.results.rank_deficiency;
    int64_t column = 0;
    char rank[48] = "";
    PLU_CHECK(plu_pivot_column(s, s->ladder.pivots.smallest_position, &column));
    if (deficiency > 0) (void)snprintf(rank, sizeof rank, "its rank deficiency is %.0f, and ", deficiency);
    plu_set_message(context,
                    "A is singular to working precision (%sits smallest scaled pivot, %.1e, is in column %" PRId64 ")",
                    rank, s->ladder.pivots.smallest, column + s->engine->base);
    if (failed < 0) return plu_fail(context, PLU_NEAR_SINGULAR, "%s; x is one of many solutions", context->message);
    const char *hint = "";
    if (s->null_space.count > 0)
        hint = "; do the null vectors span the whole null space?";
    else if (deficiency <= PLU_FEW_NULL_VECTORS)
        hint = "; a pure Neumann problem needs its null vector set, a Dirichlet point or a constraint on the mean";
    return plu_fail(context, PLU_SINGULAR, "%s, and column %" PRId64 " of B is not in its range%s", context->message,
                    failed + s->engine->base, hint);
}

static const char *advice_on_miss(const request *q, double error) {
    if (!isfinite(error)) return "; the solution overflows";
    if (q->check == PLU_CHECK_REPORT) return "; check=on would try to repair it";
    if (q->solver->null_space.count > 0) return "; are the null vectors right?";
    return q->solver->diagnosis.singular ? "; A is singular, and B may be that far from its range" : "";
}

static plu_status judge(const column_batch *t) {
    const request *q = t->request;
    plu_solver *s = q->solver;
    double error = plu_worst_error(&t->it);
    if (!t->trusted)
        return plu_fail(&s->common.context, PLU_INACCURATE,
                        "A is singular, and no factors that were tried can tell whether column %" PRId64
                        " of B is in its range; the residual is a real share of it",
                        t->first + t->vague + s->engine->base);
    if (t->failed >= 0) return name_deficiency(q, t->first + t->failed);
    if (t->vague >= 0 && s->diagnosis.singular) return name_deficiency(q, t->first + t->vague);
    if (!is_accurate(t))
        return plu_fail(&s->common.context, PLU_INACCURATE, "the backward error is %.1e, above the tolerance of %.1e%s",
                        error, q->tolerance, advice_on_miss(q, error));
    if (t->vague >= 0)
        return plu_fail(
            &s->common.context, PLU_INACCURATE,
            "the residual is a real share of B, and the factors are too poor to tell whether A is singular");
    return s->diagnosis.singular && s->null_space.count == 0 ? name_deficiency(q, -1) : PLU_OK;
}

static plu_status solve_checked(request *q, int64_t first, const plu_block *b, const plu_block *x) {
    plu_common *common = &q->solver->common;
    plu_residual_norms norms[PLU_BATCH], best_norms[PLU_BATCH];
    column_batch t = {
        .request = q, .first = first, .it = {.b = *b, .x = *x, .norms = norms}, .best = {.norms = best_norms}};
    bool settled = false;
    for (int j = 0; j < PLU_BATCH; j++) best_norms[j].error = HUGE_VAL;
    PLU_CHECK(plu_climb(q->solver, batch_is_settled, &t, &settled));
    if (!settled) PLU_CHECK(keep_better(q->v, &t.best, &t.it));
    common->results.backward_error = fmax(common->results.backward_error, plu_worst_error(&t.it));
    plu_status outcome = judge(&t);
    if (outcome > PLU_SINGULAR) return outcome;
    if (outcome > q->outcome) {
        q->outcome = outcome;
        memcpy(q->message, common->context.message, sizeof q->message);
    }
    return PLU_OK;
}

/* Which of B and X have to pass through a workspace. All ranks must go the same way. */
static plu_status choose_staging(const request *q, bool *stage_b, bool *stage_x) {
    plu_memory memory = q->v->space->memory;
    bool projected = q->solver->null_space.count > 0, checked = q->check != PLU_CHECK_OFF;
    bool in_place = q->x->values == q->b->values && q->v->rows > 0;
    double needs[] = {q->b->memory != memory || projected, q->x->memory != memory || (in_place && checked)};
    PLU_CHECK(plu_vectors_reduce(q->v, PLU_LARGEST, needs, 2));
    *stage_b = needs[0] > 0;
    *stage_x = needs[1] > 0;
    return PLU_OK;
}

static plu_status solve_batch(request *q, int64_t first, int64_t count, bool stage_b, bool stage_x) {
    plu_solver *s = q->solver;
    const plu_projection *p = &q->equation.projection;
    const plu_block given = plu_block_of(q->b), wanted = plu_block_of(q->x);
    plu_block b = plu_columns(q->v, &given, first, count), x = plu_columns(q->v, &wanted, first, count);
    if (stage_b) PLU_CHECK(plu_reserve(s, PLU_SOLVE_B, count, &b));
    if (stage_x) PLU_CHECK(plu_reserve(s, PLU_SOLVE_X, count, &x));
    if (stage_b) PLU_CHECK(plu_fetch_columns(s, q->b, first, &b));
    if (q->check == PLU_CHECK_OFF)
        PLU_CHECK(plu_apply_factors(&q->equation, &b, &x));
    else {
        PLU_CHECK(plu_project_rhs(q->v, p, &b));
        PLU_CHECK(solve_checked(q, first, &b, &x));
    }
    return stage_x ? plu_deliver_columns(s, &x, q->x, first) : PLU_OK;
}

static plu_status solve_all(request *q) {
    plu_solver *s = q->solver;
    bool stage_b = false, stage_x = false, checked = q->check != PLU_CHECK_OFF;
    int64_t cols = q->b->cols;
    if (s->engine->n == 0 || cols == 0) return PLU_OK;
    PLU_CHECK(plu_equation_open(s, q->op, true, &q->equation));
    q->equation.deflated = false; /* unchecked solves serve inverse iteration too */
    PLU_CHECK(choose_staging(q, &stage_b, &stage_x));
    int64_t width = checked || stage_b || stage_x ? PLU_BATCH : cols;
    /* X may be B, and a refusal must not come after some of it has been overwritten. */
    if (checked && stage_x && cols > width) PLU_CHECK(plu_check_finite_columns(s, "B", q->b, 0, cols));
    for (int64_t first = 0; first < cols; first += width) {
        PLU_CHECK(plu_vectors_agree(q->v, plu_report(&s->common.context, "solve", (double)first / (double)cols)));
        PLU_CHECK(solve_batch(q, first, PLU_MIN(width, cols - first), stage_b, stage_x));
    }
    return q->outcome == PLU_OK ? PLU_OK : plu_fail(&s->common.context, q->outcome, "%s", q->message);
}

plu_status plu_solve_system(plu_solver *s, int check, plu_transpose op, const plu_dense *b, const plu_dense *x) {
    const plu_settings *settings = &s->common.settings;
    plu_results *results = &s->common.results;
    double start = plu_seconds();
    request q = {.solver = s, .v = &s->engine->vectors, .b = b, .x = x, .op = op, .check = check};
    results->tolerance = q.tolerance = settings->tolerance < 0 ? plu_default_tolerance(b->type) : settings->tolerance;
    results->backward_error = 0;
    plu_status status = solve_all(&q);
    if (status != q.outcome || check == PLU_CHECK_OFF) results->backward_error = (double)NAN;
    results->refinement_steps = q.refinement_steps;
    results->gmres_steps = q.gmres_steps;
    results->solve_seconds = plu_seconds() - start;
    return status;
}

plu_status plu_solve(plu_solver *solver, plu_transpose op, const plu_dense *b, const plu_dense *x) {
    if (!solver) return PLU_ERR_ARG;
    solver->common.results.backward_error = (double)NAN;
    PLU_CHECK(plu_check_system(solver, false, op, b, x));
    return plu_solve_system(solver, solver->common.settings.check, op, b, x);
}
