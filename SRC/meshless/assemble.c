/* assemble.c: a built operator as a linear system, and its way to the solver and back. */
#include "base/type.h"
#include "meshless/operator.h"
#include "solver/common.h"

static plu_status describe_system(plu_operator *op) {
    plu_site *site = plu_site_of(op);
    plu_system_job *job = &op->system;
    const plu_stencil_set *set = &op->set;
    if (!set->own) return plu_refuse(site, "an operator at queries makes no system");
    if (set->inputs != set->outputs)
        return plu_refuse(site, "a system needs as many outputs as inputs, and the operator has %d and %d",
                          set->outputs, set->inputs);
    if (op->means >> set->outputs) return plu_refuse(site, "a mean is fixed for a component that the operator lacks");
    if (op->means && set->rows < set->points.count)
        return plu_refuse(site, "a mean cannot be fixed in a cloud with ghosts");
    if (set->points.count * set->inputs > INT32_MAX - PLU_MAX_COMPONENTS)
        return plu_refuse(site, "the system would have more than %d unknowns", INT32_MAX);
    job->set = *set, job->components = set->outputs, job->eliminate = set->kind && !op->settings.identity_rows,
    job->means = 0;
    for (int c = 0; c < job->components; c++) job->mean_of[c] = op->means >> c & 1 ? job->means++ : -1;
    memset(job->at_center, 0, sizeof job->at_center);
    memset(job->at_neighbors, 0, sizeof job->at_neighbors);
    for (const plu_summand *s = op->summands; s < op->summands + op->summand_count; s++) {
        job->at_center[s->output][s->kind] |= (uint16_t)(1U << s->input);
        if (s->order > 0) job->at_neighbors[s->output][s->kind] |= (uint16_t)(1U << s->input);
    }
    return PLU_OK;
}

static plu_status count_entries(plu_operator *op, int64_t equations, int64_t *nnz) {
    plu_site *site = plu_site_of(op);
    plu_system_job *job = &op->system;
    uint64_t words[PLU_TALLY_WORDS];
    PLU_CHECK(PLU_RESERVE(&op->arena, &job->start, equations + 1));
    PLU_CHECK(PLU_RESERVE(&op->arena, &job->row_scale, equations));
    PLU_CHECK(plu_tally_start(site, &job->anchored));
    PLU_CHECK(plu_run_count_equation(site, job, equations));
    PLU_CHECK(plu_lengths_to_starts(site, job->start, equations, nnz, NULL));
    PLU_CHECK(plu_tally_read(site, job->anchored, words));
    op->floating = 0;
    for (int c = 0; c < job->components; c++)
        if (!words[c] && job->mean_of[c] < 0 && equations > 0) op->floating |= 1U << c;
    return PLU_OK;
}

/* Starts a public call that needs the system. */
static plu_status assemble(plu_operator *op) {
    PLU_CHECK(plu_operator_begin_use(op));
    if (op->assembled) return PLU_OK;
    plu_site *site = plu_site_of(op);
    plu_system_job *job = &op->system;
    PLU_CHECK(describe_system(op));
    int64_t equations = op->set.rows * job->components + job->means, nnz = 0;
    PLU_CHECK(count_entries(op, equations, &nnz));
    job->values.row_step = 1, job->values.single = op->cloud->type == PLU_FLOAT;
    PLU_CHECK(PLU_RESERVE(&op->arena, &job->col, nnz));
    PLU_CHECK(plu_reserve(&op->arena, PLU_DEVICE, &job->values.values, nnz, 0, plu_type_size(op->cloud->type)));
    PLU_CHECK(plu_run_fill_equation(site, job, equations - job->means));
    if (job->means) PLU_CHECK(plu_run_fill_mean(site, job, op->set.rows));
    op->pattern = (plu_lists){equations, nnz, job->start, job->col};
    op->assembled = true;
    return PLU_OK;
}

plu_status plu_operator_matrix(plu_operator *op, plu_memory memory, plu_sparse *a) {
    PLU_CHECK(assemble(op));
    if (!a) return plu_refuse(plu_site_of(op), "the place for the matrix is NULL");
    *a = (plu_sparse){.cols = op->set.points.count * op->system.components + op->system.means, .type = op->cloud->type};
    return plu_expose_sparse(&op->arena, &op->matrix_view, &op->pattern, op->system.values.values, memory, a);
}

/* The right sides in a borrowed array of the matrix's type. */
static plu_status form_right_side(plu_operator *op, const plu_dense *given, plu_dense *b) {
    plu_site *site = plu_site_of(op);
    plu_system_job job = op->system;
    double *values = NULL;
    PLU_CHECK(plu_check_field(site, "the given field", given, op->set.rows, PLU_ANY));
    if (given->cols % job.components != 0)
        return plu_refuse(site, "the given field has %" PRId64 " columns, and needs a multiple of %d", given->cols,
                          job.components);
    PLU_CHECK(PLU_BORROW(site, &values, given->rows * given->cols));
    PLU_CHECK(plu_field_read(site, "the given field", given, values, given->rows));
    job.given = plu_by_columns(values, given->rows), job.fields = given->cols / job.components;
    *b = (plu_dense){op->pattern.rows, job.fields, NULL, 0, op->cloud->type, site->space.memory};
    PLU_CHECK(plu_borrow(site, PLU_DEVICE, &b->values, b->rows * b->cols, plu_type_size(b->type)));
    job.side = (plu_strided){b->values, 1, b->rows, b->type == PLU_FLOAT};
    return plu_run_right_side(site, &job, b->rows);
}

plu_status plu_operator_right_side(plu_operator *op, const plu_dense *given, const plu_dense *b) {
    plu_dense formed;
    plu_strided view;
    PLU_CHECK(assemble(op));
    PLU_CHECK(form_right_side(op, given, &formed));
    PLU_CHECK(plu_check_field(plu_site_of(op), "the right side", b, formed.rows, formed.cols));
    PLU_CHECK(plu_field_view(plu_site_of(op), &formed, &view));
    return plu_field_write(plu_site_of(op), view, b);
}

static plu_status check_solvable(plu_operator *op, const plu_solver *solver) {
    plu_site *site = plu_site_of(op);
    if (!solver) return plu_refuse(site, "the solver is NULL");
    if (plu_rows_in_range(op) < op->set.points.count)
        return plu_refuse(site, "ghosts and points outside the range have no equations, so the system is not square");
    if (!op->floating) return PLU_OK;
    return plu_fail(&site->context, PLU_SINGULAR,
                    "the system is singular: any constant can be added to component %d; give it a "
                    "Dirichlet or Robin point, or fix its mean with plu_operator_fix_mean",
                    __builtin_ctz(op->floating));
}

static plu_status hand_over_coordinates(plu_operator *op, plu_solver *solver) {
    plu_site *site = plu_site_of(op);
    plu_place_unknown_job job = {op->set.points, op->system.components, op->pattern.rows, NULL};
    job.points.dimension = PLU_MIN(op->dimension, 3);
    if (op->set.rows == 0) return plu_relay(site, solver, plu_set_coordinates(solver, NULL));
    PLU_CHECK(PLU_BORROW(site, &job.x, job.unknowns * job.points.dimension));
    PLU_CHECK(plu_run_place_unknown(site, &job, job.unknowns));
    plu_dense coordinates = {job.unknowns, job.points.dimension, job.x, .memory = site->space.memory};
    return plu_relay(site, solver, plu_set_coordinates(solver, &coordinates));
}

plu_status plu_operator_factor(plu_operator *op, plu_solver *solver) {
    plu_sparse a;
    if (!op) return PLU_ERR_ARG;
    plu_site *site = plu_site_of(op);
    PLU_CHECK(plu_operator_matrix(op, site->space.memory, &a));
    PLU_CHECK(check_solvable(op, solver));
    op->factored = NULL;
    if (plu_on_gpu(site)) PLU_CHECK(plu_relay(site, solver, plu_set_stream(solver, site->stream)));
    PLU_CHECK(hand_over_coordinates(op, solver));
    plu_status status = plu_relay(site, solver, plu_factor(solver, &a));
    if (status <= PLU_NEAR_SINGULAR) op->factored = solver, *plu_author_of(solver) = op;
    return status;
}

/* From unknowns, whose components run fastest, to a column for each component. */
static plu_status unpack(plu_operator *op, const plu_dense *x, const plu_dense *u) {
    int64_t c = op->system.components;
    size_t x_bytes = (size_t)x->rows * plu_type_size(x->type),
           u_bytes = (size_t)(c * (u->ld ? u->ld : u->rows)) * plu_type_size(u->type);
    for (int64_t f = 0; f < x->cols && u->rows > 0; f++) {
        plu_dense part = *u;
        part.cols = c, part.values = (char *)u->values + (size_t)f * u_bytes;
        int64_t tickets = plu_site_of(op)->tickets;
        PLU_CHECK(plu_field_write(plu_site_of(op),
                                  (plu_strided){(char *)x->values + (size_t)f * x_bytes, c, 1, x->type == PLU_FLOAT},
                                  &part));
        plu_return_since(plu_site_of(op), tickets);
    }
    return PLU_OK;
}

plu_status plu_operator_solve(plu_operator *op, plu_solver *solver, const plu_dense *given, const plu_dense *u) {
    plu_dense x;
    PLU_CHECK(plu_operator_begin_use(op));
    plu_site *site = plu_site_of(op);
    if (!solver || solver != op->factored || *plu_author_of(solver) != op)
        return plu_refuse(site, "the solver does not hold this system; call plu_operator_factor");
    PLU_CHECK(form_right_side(op, given, &x));
    PLU_CHECK(plu_check_field(site, "the solution", u, given->rows, given->cols));
    plu_status status = plu_relay(site, solver, plu_solve(solver, PLU_NO_TRANSPOSE, &x, &x));
    if (status <= PLU_INACCURATE) PLU_CHECK(unpack(op, &x, u));
    return status;
}
