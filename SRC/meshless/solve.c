/* solve.c: a system's way to the solver and back, with other stencils if check.c finds the first unstable.
 * The trial solution is a long wave, whose error may be 1%, or 10% with advection. neighbors.c lists the repairs. */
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

/* Stencils or factors that turn out singular, or too large, lose the contest, and do not end it. */
static plu_status try_effort(plu_operator *op, plu_solver *solver, int effort, double *estimate) {
    plu_status status = effort == op->effort ? PLU_OK : plu_operator_build_with(op, effort);
    *estimate = INFINITY;
    if (status == PLU_OK && !op->factored) status = factor(op, solver);
    if (status <= PLU_NEAR_SINGULAR) status = plu_operator_probe(op, solver, estimate);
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
        plu_status checked = plu_operator_check(op, solver, &x);
        status = checked == PLU_OK ? status : checked;
    }
    if (status <= PLU_INACCURATE) PLU_CHECK(unpack(op, &x, u));
    return status;
}
