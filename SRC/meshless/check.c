/* check.c: estimates the discretization error. Stencils can be unstable together, or too coarse, though each is sound
 * and the solver's own check passes; so the system A is compared with a second discretization, B. */
#include "base/type.h"
#include "meshless/operator.h"
#include "solver/client.h"
#include "solver/gmres.h"

/* Least squares on the same stencils, with polynomials of one degree more. */
static plu_status discretize_again(plu_operator *op) {
    const plu_closure *closure = &op->closure;
    plu_fitted_job job;
    if (op->checkable) return PLU_OK;
    int degree = op->plan.order + (op->plan.method == PLU_DCPSE ? PLU_MAX(plu_highest_order(op), 1) : 1);
    PLU_CHECK(plu_fitted_prepare(op, &closure->set, closure->summands, closure->summand_count, degree, &job));
    PLU_CHECK(PLU_RESERVE(&op->arena, &op->second_weight, closure->blocks * job.set.pairs));
    PLU_CHECK(PLU_RESERVE(&op->arena, &op->second_diagonal, closure->blocks * job.set.rows));
    /* A wide stencil damps short waves weakly, and would magnify what a narrow one makes of them. */
    job.wide = op->plan.method == PLU_DCPSE;
    job.set.weight = op->second_weight;
    job.set.diagonal = op->second_diagonal;
    PLU_CHECK(
        plu_run_squares_row(plu_executor_of(op), &job, job.set.rows, plu_typical_length(op),
                            plu_fit_scratch(closure->longest + 1, plu_monomials_to(plu_axes_of(op), job.degree))));
    PLU_CHECK(plu_closure_extrapolate(op, &job));
    op->checkable = true;
    return PLU_OK;
}

static plu_strided strided(const plu_dense *x) { return (plu_strided){x->values, 1, x->rows, x->type == PLU_FLOAT}; }

/* An error needs no more than a digit or two. */
static plu_status solve_aside(plu_executor *exec, plu_solver *solver, const plu_dense *x) {
    plu_status status = plu_solve_unreported(solver, x);
    return status <= PLU_INACCURATE ? PLU_OK : plu_relay(exec, solver, status);
}

static plu_status find_peaks(plu_operator *op, const plu_dense *x, uint64_t *peaks) {
    plu_peaks_job job = {.x = strided(x), .fields = x->cols};
    job.peaks = peaks;
    return plu_run_peaks(plu_executor_of(op), &job, op->rows * op->system.components);
}

static double height_of(uint64_t peak) { return plu_tallied_real(peak >> 31 << 31); }

typedef struct {
    double share;      /* of the columns, the greatest error over the largest entry */
    int64_t point;     /* where the two discretizations disagree most about that column */
    plu_strided error; /* borrowed */
} error_estimate;

/* (B - A) x, scaled like the system's rows. `doubt` is NULL, or the difference of the two source terms. */
static plu_status find_defect(plu_operator *op, const double *doubt, const plu_dense *x, const plu_dense *defect) {
    plu_defect_job job = {op->system, op->second_weight, op->second_diagonal, doubt, strided(x), strided(defect)};
    job.system.fields = x->cols;
    return plu_run_defect(plu_executor_of(op), &job, x->rows);
}

/* The solutions of A and of B differ by the e with A^-1 B e = A^-1 (B - A) x, and the right side alone is the usual
 * estimate. Where x is rough, as at a corner, a few rows of B can make that many times too large, so an estimate that
 * would condemn x is followed by some steps of GMRES on that equation. */
typedef struct {
    plu_operator *op;
    plu_solver *solver;
    plu_vectors vectors;
} comparison;

/* y = A^-1 B x = x + A^-1 (B - A) x */
static plu_status compare(void *self, const plu_block *x, const plu_block *y) {
    const comparison *c = self;
    const plu_dense in = plu_view_of(&c->vectors, x), out = plu_view_of(&c->vectors, y);
    PLU_CHECK(find_defect(c->op, NULL, &in, &out));
    PLU_CHECK(solve_aside(plu_executor_of(c->op), c->solver, &out));
    return plu_vectors_add(&c->vectors, 1, x, 1, y);
}

static plu_status copy(void *self, const plu_block *r, const plu_block *z) {
    return plu_vectors_copy(&((const comparison *)self)->vectors, r, z);
}

/* Lowers `height`, the largest entry of a column of first estimates, to that of e plus what GMRES leaves open. */
static plu_status reconsider(plu_operator *op, plu_solver *solver, const plu_dense *first, int64_t column,
                             double *height) {
    enum { STEPS = 12 };
    plu_executor *exec = plu_executor_of(op);
    const int64_t n = first->rows, tickets = exec->tickets;
    comparison c = {op, solver, {exec->space, plu_kernels_in(exec->space, first->type), first->type, n, {0}}};
    const plu_linear_map map = {.vectors = &c.vectors, .self = &c, .multiply = compare, .precondition = copy};
    const plu_block b = plu_column(&c.vectors, &(plu_block){first->values, n, first->cols, n}, column);
    plu_block e = {NULL, n, 1, n};
    plu_fgmres_workspace workspace = {0};
    plu_fgmres_outcome outcome;
    uint64_t *found = NULL, words[PLU_TALLY_WORDS];
    PLU_CHECK(plu_borrow(exec, PLU_DEVICE, &e.values, n, plu_type_size(first->type)));
    plu_status status =
        plu_fgmres(&map, &(plu_fgmres_goal){1e-3, STEPS, STEPS, .has_guess = false}, &workspace, &b, &e, &outcome);
    plu_fgmres_workspace_free(&exec->handle.context, &workspace);
    PLU_CHECK(status);
    const plu_dense error = plu_view_of(&c.vectors, &e);
    PLU_CHECK(plu_tally_start(exec, &found));
    PLU_CHECK(find_peaks(op, &error, found));
    PLU_CHECK(plu_tally_read(exec, found, words));
    plu_return_since(exec, tickets);
    *height = fmin(*height, height_of(words[0]) + outcome.reduction * *height);
    return PLU_OK;
}

/* If B's error is rho times A's, A's is at most their difference over 1 - rho. B's one degree more gains ever less as
 * the points resolve less, so rho is taken as the root of the difference, up to a half. */
static double with_own_error(double share) { return share / (1 - fmin(sqrt(share), 0.5)); }

/* A first estimate above `tolerance` is reconsidered. */
static plu_status estimate_error(plu_operator *op, plu_solver *solver, const plu_dense *x, double tolerance,
                                 error_estimate *estimate) {
    plu_executor *exec = plu_executor_of(op);
    plu_dense error = *x;
    int64_t fields = x->cols;
    uint64_t *found = NULL; /* the peaks of x, of the defect and of the error */
    const uint64_t *peaks = NULL;
    PLU_CHECK(discretize_again(op));
    PLU_CHECK(plu_borrow(exec, PLU_DEVICE, &error.values, x->rows * fields, plu_type_size(x->type)));
    PLU_CHECK(PLU_BORROW(exec, &found, 3 * fields));
    PLU_CHECK(PLU_ZERO(exec, found, 3 * fields));
    PLU_CHECK(find_defect(op, op->closure.doubted ? op->closure.doubt : NULL, x, &error));
    PLU_CHECK(find_peaks(op, x, found));
    PLU_CHECK(find_peaks(op, &error, found + fields));
    PLU_CHECK(solve_aside(exec, solver, &error));
    PLU_CHECK(find_peaks(op, &error, found + 2 * fields));
    PLU_CHECK(PLU_ON_HOST(exec, &peaks, found, 3 * fields));
    *estimate = (error_estimate){0, 0, strided(&error)};
    for (int64_t f = 0; f < fields; f++) {
        double height = height_of(peaks[2 * fields + f]);
        if (with_own_error(height / height_of(peaks[f])) > tolerance && height < INFINITY)
            PLU_CHECK(reconsider(op, solver, &error, f, &height));
        double share = height / height_of(peaks[f]);
        if (share > estimate->share) {
            estimate->share = share;
            estimate->point = (int64_t)(peaks[fields + f] & INT32_MAX) / op->system.components;
        }
    }
    return PLU_OK;
}

plu_status plu_operator_probe(plu_operator *op, plu_solver *solver, double *estimate) {
    static const double turns[3] = {2.3, 1.9, 1.6}, full_turn = 6.283185307179586;
    plu_executor *exec = plu_executor_of(op);
    const plu_box *box = &op->cloud->grid.box;
    plu_dense x = {op->pattern.rows, 1, NULL, 0, op->cloud->type, exec->space->memory};
    plu_wave_job job = {.points = op->system.set.points, .components = op->system.components};
    double side = 0;
    error_estimate exact, found = {0};
    for (int a = 0; a < op->dimension; a++) side = fmax(side, box->upper[a] - box->lower[a]);
    for (int a = 0; a < 3 && a < op->dimension; a++) {
        job.lower[a] = box->lower[a];
        job.frequency[a] = box->periodic[a] ? full_turn / op->set.period[a] : turns[a] / side;
    }
    PLU_CHECK(plu_borrow(exec, PLU_DEVICE, &x.values, x.rows, plu_type_size(x.type)));
    job.x = strided(&x);
    op->closure.doubted = false;
    PLU_CHECK(plu_run_wave(exec, &job, x.rows));
    PLU_CHECK(estimate_error(op, solver, &x, INFINITY, &exact));
    /* The error of a nearly unstable system is rough, and the check of its solution says much more than it is. */
    if (exact.share > 1e-5 && exact.share < INFINITY) {
        job.error = exact.error;
        PLU_CHECK(plu_run_wave(exec, &job, x.rows));
        PLU_CHECK(estimate_error(op, solver, &x, INFINITY, &found));
    }
    *estimate = fmax(exact.share, found.share / 3);
    return PLU_OK;
}

plu_status plu_operator_check(plu_operator *op, plu_solver *solver, const plu_dense *x) {
    plu_executor *exec = plu_executor_of(op);
    char place[PLU_PLACE_MAX];
    error_estimate estimate;
    PLU_CHECK(estimate_error(op, solver, x, op->settings.tolerance, &estimate));
    op->estimate = with_own_error(estimate.share);
    op->worst_point = estimate.point;
    if (op->estimate <= op->settings.tolerance) return PLU_OK;
    PLU_CHECK(plu_describe_place(exec, &op->set.points, op->worst_point, place));
    return plu_fail(&exec->handle.context, PLU_INACCURATE,
                    "the discretization error is about %.3g%% of the solution, and arises most of all at point %" PRId64
                    " at %s; add points there",
                    100 * op->estimate, op->worst_point, place);
}
