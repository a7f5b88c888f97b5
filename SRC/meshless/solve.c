/* solve.c: a system's way to the solver and back. Stencils can be unstable together, or too coarse, though each is
 * sound and the solver's own check passes; so each solution is compared with a second discretization. */
#include "base/type.h"
#include "meshless/operator.h"
#include "solver/client.h"

static plu_status check_solvable(plu_operator *op, const plu_solver *solver) {
    plu_executor *exec = plu_executor_of(op);
    if (!solver) return plu_refuse(exec, "the solver is NULL");
    if (plu_rows_in_range(op) < op->set.points.count)
        return plu_refuse(exec, "ghosts and points outside the range have no equations, so the system is not square");
    if (!op->floating) return PLU_OK;
    return plu_fail(&exec->handle.context, PLU_SINGULAR,
                    "the system is singular: any constant can be added to component %d; give it a "
                    "Dirichlet or Robin point, or fix its mean with plu_operator_fix_mean",
                    __builtin_ctz(op->floating));
}

static plu_status hand_over_coordinates(plu_operator *op, plu_solver *solver) {
    plu_executor *exec = plu_executor_of(op);
    plu_place_unknown_job job = {op->system.set.points, op->system.components, op->pattern.rows, NULL};
    job.points.dimension = PLU_MIN(op->dimension, 3);
    if (op->set.rows == 0) return plu_relay(exec, solver, plu_set_coordinates(solver, NULL));
    PLU_CHECK(PLU_BORROW(exec, &job.x, job.unknowns * job.points.dimension));
    PLU_CHECK(plu_run_place_unknown(exec, &job, job.unknowns));
    plu_dense coordinates = {job.unknowns, job.points.dimension, job.x, .memory = exec->space->memory};
    return plu_relay(exec, solver, plu_set_coordinates(solver, &coordinates));
}

static plu_status factor(plu_operator *op, plu_solver *solver) {
    plu_executor *exec = plu_executor_of(op);
    plu_sparse a;
    PLU_CHECK(plu_operator_matrix(op, exec->space->memory, &a));
    PLU_CHECK(check_solvable(op, solver));
    op->factored = 0;
    if (plu_on_gpu(exec)) PLU_CHECK(plu_relay(exec, solver, plu_set_stream(solver, exec->handle.stream)));
    PLU_CHECK(hand_over_coordinates(op, solver));
    plu_status status = plu_relay(exec, solver, plu_factor(solver, &a));
    if (status <= PLU_NEAR_SINGULAR) op->factored = plu_matrix_stamp(solver);
    return status;
}

static bool is_checked(const plu_operator *op) {
    return op->plan.fittable && op->settings.tolerance >= 0 && op->rows > 0;
}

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

static plu_status estimate_error(plu_operator *op, plu_solver *solver, const plu_dense *x, error_estimate *estimate) {
    plu_executor *exec = plu_executor_of(op);
    plu_dense error = *x;
    int64_t fields = x->cols;
    uint64_t *found = NULL; /* the peaks of x, of the defect and of the error */
    const uint64_t *peaks = NULL;
    PLU_CHECK(discretize_again(op));
    PLU_CHECK(plu_borrow(exec, PLU_DEVICE, &error.values, x->rows * fields, plu_type_size(x->type)));
    PLU_CHECK(PLU_BORROW(exec, &found, 3 * fields));
    PLU_CHECK(PLU_ZERO(exec, found, 3 * fields));
    plu_defect_job job = {op->system,          op->second_weight,
                          op->second_diagonal, op->closure.doubted ? op->closure.doubt : NULL,
                          strided(x),          strided(&error)};
    job.system.fields = fields;
    PLU_CHECK(plu_run_defect(exec, &job, x->rows));
    PLU_CHECK(find_peaks(op, x, found));
    PLU_CHECK(find_peaks(op, &error, found + fields));
    PLU_CHECK(solve_aside(exec, solver, &error));
    PLU_CHECK(find_peaks(op, &error, found + 2 * fields));
    PLU_CHECK(PLU_ON_HOST(exec, &peaks, found, 3 * fields));
    *estimate = (error_estimate){0, 0, strided(&error)};
    for (int64_t f = 0; f < fields; f++) {
        double share = height_of(peaks[2 * fields + f]) / height_of(peaks[f]);
        if (share > estimate->share) {
            estimate->share = share;
            estimate->point = (int64_t)(peaks[fields + f] & INT32_MAX) / op->system.components;
        }
    }
    return PLU_OK;
}

/* The error with which a factored system would find a long wave. */
static plu_status probe(plu_operator *op, plu_solver *solver, double *estimate) {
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
    PLU_CHECK(estimate_error(op, solver, &x, &exact));
    /* The error of a nearly unstable system is rough, and the check of its solution says much more than it is. */
    if (exact.share > 1e-5 && exact.share < INFINITY) {
        job.error = exact.error;
        PLU_CHECK(plu_run_wave(exec, &job, x.rows));
        PLU_CHECK(estimate_error(op, solver, &x, &found));
    }
    *estimate = fmax(exact.share, found.share / 3);
    return PLU_OK;
}

/* Stencils or factors that turn out singular, or too large, lose the contest, and do not end it. */
static plu_status try_effort(plu_operator *op, plu_solver *solver, int effort, double *estimate) {
    plu_status status = effort == op->effort ? PLU_OK : plu_operator_build_with(op, effort);
    *estimate = INFINITY;
    if (status == PLU_OK && !op->factored) status = factor(op, solver);
    if (status <= PLU_NEAR_SINGULAR) status = probe(op, solver, estimate);
    return status == PLU_SINGULAR || (status == PLU_ERR_NOMEM && effort > 0) ? PLU_OK : status;
}

static bool has_advection(const plu_operator *op) {
    for (const plu_summand *s = op->summands; s < op->summands + op->summand_count; s++)
        if (s->kind == PLU_INTERIOR && s->order == 1 && s->input == s->output) return true;
    return false;
}

/* Tries other stencils until the wave is found well, and otherwise keeps the best. */
static plu_status repair(plu_operator *op, plu_solver *solver) {
    const double good = has_advection(op) ? 0.1 : 0.01; /* no stencil makes up for what upwinding costs */
    int first = op->effort, best = first;
    double least = INFINITY, estimate;
    for (int effort = first; effort < PLU_EFFORTS && !(least <= good); effort++) {
        PLU_CHECK(try_effort(op, solver, effort, &estimate));
        if (estimate < least) {
            least = estimate;
            best = effort;
        }
        if (effort == first && least <= good) return PLU_OK;
    }
    if (best != op->effort) PLU_CHECK(plu_operator_build_with(op, best));
    return factor(op, solver); /* also for its status and message */
}

plu_status plu_operator_factor(plu_operator *op, plu_solver *solver) {
    if (!op) return PLU_ERR_ARG;
    plu_status status = factor(op, solver);
    bool repairable =
        op->plan.automatic && op->plan.neighbors > 0 && (op->settings.order < 0 || op->settings.neighbors < 0);
    return status == PLU_OK && repairable && is_checked(op) ? repair(op, solver) : status;
}

/* From unknowns, whose components run fastest, to a column for each component. */
static plu_status unpack(plu_operator *op, const plu_dense *x, const plu_dense *u) {
    int64_t c = op->system.components;
    size_t x_bytes = (size_t)x->rows * plu_type_size(x->type),
           u_bytes = (size_t)(c * (u->ld ? u->ld : u->rows)) * plu_type_size(u->type);
    for (int64_t f = 0; f < x->cols && u->rows > 0; f++) {
        plu_dense part = *u;
        part.cols = c;
        part.values = (char *)u->values + (size_t)f * u_bytes;
        int64_t tickets = plu_executor_of(op)->tickets;
        PLU_CHECK(plu_field_write(plu_executor_of(op),
                                  (plu_strided){(char *)x->values + (size_t)f * x_bytes, c, 1, x->type == PLU_FLOAT},
                                  &part));
        plu_return_since(plu_executor_of(op), tickets);
    }
    return PLU_OK;
}

static plu_status check_solution(plu_operator *op, plu_solver *solver, const plu_dense *x) {
    plu_executor *exec = plu_executor_of(op);
    char place[PLU_PLACE_MAX];
    error_estimate estimate;
    PLU_CHECK(estimate_error(op, solver, x, &estimate));
    op->estimate = estimate.share;
    op->worst_point = estimate.point;
    if (op->estimate <= op->settings.tolerance) return PLU_OK;
    PLU_CHECK(plu_describe_place(exec, &op->set.points, op->worst_point, place));
    return plu_fail(&exec->handle.context, PLU_INACCURATE,
                    "the discretization error is about %.3g%% of the solution, and arises most of all at point %" PRId64
                    " at %s; add points there",
                    100 * op->estimate, op->worst_point, place);
}

plu_status plu_operator_solve(plu_operator *op, plu_solver *solver, const plu_dense *given, const plu_dense *u) {
    plu_dense x;
    PLU_CHECK(plu_operator_begin_use(op));
    plu_executor *exec = plu_executor_of(op);
    op->estimate = NAN;
    op->worst_point = -1;
    if (!solver || !op->factored || op->factored != plu_matrix_stamp(solver))
        return plu_refuse(exec, "the solver does not hold this system; call plu_operator_factor");
    PLU_CHECK(plu_operator_form_side(op, given, &x));
    PLU_CHECK(plu_check_field(exec, "the solution", u, given->rows, given->cols));
    plu_status status = plu_relay(exec, solver, plu_solve(solver, PLU_NO_TRANSPOSE, &x, &x));
    if (status <= PLU_NEAR_SINGULAR && is_checked(op) && x.cols > 0) {
        plu_status checked = check_solution(op, solver, &x);
        status = checked == PLU_OK ? status : checked;
    }
    if (status <= PLU_INACCURATE) PLU_CHECK(unpack(op, &x, u));
    return status;
}
