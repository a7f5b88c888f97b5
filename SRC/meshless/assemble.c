/* assemble.c: a built operator as a linear system. */
#include "base/type.h"
#include "meshless/operator.h"

static plu_status describe_system(plu_operator *op) {
    plu_executor *exec = plu_executor_of(op);
    plu_system_job *job = &op->system;
    const plu_stencil_set *set = &op->set;
    if (!set->own) return plu_refuse(exec, "an operator at queries makes no system");
    if (set->inputs != set->outputs)
        return plu_refuse(exec, "a system needs as many outputs as inputs, and the operator has %d and %d",
                          set->outputs, set->inputs);
    if (op->means >> set->outputs) return plu_refuse(exec, "a mean is fixed for a component that the operator lacks");
    if (op->means && set->rows < set->points.count)
        return plu_refuse(exec, "a mean cannot be fixed in a cloud with ghosts");
    PLU_CHECK(plu_operator_close(op));
    set = &op->closure.set;
    job->points = op->set.rows;
    op->checkable = false;
    if (set->points.count * set->inputs > INT32_MAX - PLU_MAX_COMPONENTS)
        return plu_refuse(exec, "the system would have more than %d unknowns", INT32_MAX);
    job->set = *set;
    job->components = set->outputs;
    job->eliminate = set->kind && !op->settings.identity_rows;
    job->means = 0;
    for (int c = 0; c < job->components; c++) job->mean_of[c] = op->means >> c & 1 ? job->means++ : -1;
    memset(job->at_center, 0, sizeof job->at_center);
    memset(job->at_neighbors, 0, sizeof job->at_neighbors);
    for (const plu_summand *s = op->closure.summands; s < op->closure.summands + op->closure.summand_count; s++) {
        job->at_center[s->output][s->kind] |= (uint16_t)(1U << s->input);
        if (s->order > 0 || (op->closure.extrapolates && s->kind == PLU_INTERIOR))
            job->at_neighbors[s->output][s->kind] |= (uint16_t)(1U << s->input);
    }
    return PLU_OK;
}

static plu_status count_entries(plu_operator *op, int64_t equations, int64_t *nnz) {
    plu_executor *exec = plu_executor_of(op);
    plu_system_job *job = &op->system;
    uint64_t words[PLU_TALLY_WORDS];
    PLU_CHECK(PLU_RESERVE(&op->arena, &job->start, equations + 1));
    PLU_CHECK(PLU_RESERVE(&op->arena, &job->row_scale, equations));
    PLU_CHECK(plu_tally_start(exec, &job->anchored));
    PLU_CHECK(plu_run_count_equation(exec, job, equations));
    PLU_CHECK(plu_lengths_to_starts(exec, job->start, equations, nnz, NULL));
    PLU_CHECK(plu_tally_read(exec, job->anchored, words));
    op->floating = 0;
    for (int c = 0; c < job->components; c++)
        if (!words[c] && job->mean_of[c] < 0 && equations > 0) op->floating |= 1U << c;
    return PLU_OK;
}

/* Starts a public call that needs the system. */
static plu_status assemble(plu_operator *op) {
    PLU_CHECK(plu_operator_begin_use(op));
    if (op->assembled) return PLU_OK;
    plu_executor *exec = plu_executor_of(op);
    plu_system_job *job = &op->system;
    PLU_CHECK(describe_system(op));
    int64_t equations = job->set.rows * job->components + job->means, nnz = 0;
    PLU_CHECK(count_entries(op, equations, &nnz));
    job->values.row_step = 1;
    job->values.single = op->cloud->type == PLU_FLOAT;
    PLU_CHECK(PLU_RESERVE(&op->arena, &job->col, nnz));
    PLU_CHECK(plu_arena_reserve(&op->arena, PLU_DEVICE, &job->values.values, nnz, 0, plu_type_size(op->cloud->type)));
    PLU_CHECK(plu_run_fill_equation(exec, job, equations - job->means));
    if (job->means) PLU_CHECK(plu_run_fill_mean(exec, job, op->set.rows));
    op->pattern = (plu_lists){equations, nnz, job->start, job->col};
    op->assembled = true;
    return PLU_OK;
}

plu_status plu_operator_matrix(plu_operator *op, plu_memory memory, plu_sparse *a) {
    PLU_CHECK(assemble(op));
    if (!a) return plu_refuse(plu_executor_of(op), "the place for the matrix is NULL");
    *a = (plu_sparse){.cols = op->system.set.points.count * op->system.components + op->system.means,
                      .type = op->cloud->type};
    return plu_expose_sparse(&op->arena, &op->matrix_view, &op->pattern, op->system.values.values, memory, a);
}

plu_status plu_operator_form_side(plu_operator *op, const plu_dense *given, plu_dense *b) {
    plu_executor *exec = plu_executor_of(op);
    plu_system_job job = op->system;
    double *values = NULL;
    PLU_CHECK(plu_check_field(exec, "the given field", given, op->set.rows, PLU_ANY));
    if (given->cols % job.components != 0)
        return plu_refuse(exec, "the given field has %" PRId64 " columns, and needs a multiple of %d", given->cols,
                          job.components);
    PLU_CHECK(PLU_BORROW(exec, &values, job.set.rows * given->cols));
    PLU_CHECK(plu_field_read(exec, "the given field", given, values, job.set.rows));
    PLU_CHECK(plu_closure_give(op, values, given->cols));
    job.given = plu_by_columns(values, job.set.rows);
    job.fields = given->cols / job.components;
    *b = (plu_dense){op->pattern.rows, job.fields, NULL, 0, op->cloud->type, exec->space->memory};
    PLU_CHECK(plu_borrow(exec, PLU_DEVICE, &b->values, b->rows * b->cols, plu_type_size(b->type)));
    job.side = (plu_strided){b->values, 1, b->rows, b->type == PLU_FLOAT};
    return plu_run_right_side(exec, &job, b->rows);
}

plu_status plu_operator_right_side(plu_operator *op, const plu_dense *given, const plu_dense *b) {
    plu_dense formed;
    plu_strided view;
    PLU_CHECK(assemble(op));
    PLU_CHECK(plu_operator_form_side(op, given, &formed));
    PLU_CHECK(plu_check_field(plu_executor_of(op), "the right side", b, formed.rows, formed.cols));
    PLU_CHECK(plu_field_view(plu_executor_of(op), &formed, &view));
    return plu_field_write(plu_executor_of(op), view, b);
}
