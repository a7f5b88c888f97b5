/* apply.c: uses a built operator: on fields, and stencil by stencil. */
#include "meshless/operator.h"

plu_status plu_operator_begin_use(plu_operator *op) {
    if (!op) return PLU_ERR_ARG;
    plu_executor *exec = plu_cloud_begin(op->cloud);
    if (op->version == op->cloud->version) return PLU_OK;
    return plu_refuse(exec, "%s; call plu_operator_build",
                      op->version ? "the points have changed since the operator was built"
                                  : "the operator is not built");
}

/* Leaves the results for these rows in a borrowed array. */
static plu_status apply_rows(plu_operator *op, int64_t first, int64_t rows, const plu_dense *in, plu_apply_job *job) {
    plu_executor *exec = plu_executor_of(op);
    double *out = NULL;
    *job = (plu_apply_job){.set = op->set, .first = first, .fields = in->cols / op->set.inputs};
    PLU_CHECK(plu_field_view(exec, in, &job->in));
    PLU_CHECK(PLU_BORROW(exec, &out, rows * job->fields * op->set.outputs));
    job->out = plu_by_columns(out, rows);
    return plu_run_apply(exec, job, rows, plu_typical_length(op), 0);
}

static plu_status check_input(plu_operator *op, const plu_dense *in) {
    PLU_CHECK(plu_check_field(plu_executor_of(op), "the input field", in, op->set.points.count, PLU_ANY));
    if (in->cols % op->set.inputs == 0) return PLU_OK;
    return plu_refuse(plu_executor_of(op), "the input field has %" PRId64 " columns, and needs a multiple of %d",
                      in->cols, op->set.inputs);
}

static plu_status check_row(plu_operator *op, int64_t row) {
    if (row >= 0 && row < op->set.rows) return PLU_OK;
    return plu_refuse(plu_executor_of(op), "there is no row %" PRId64 " among the operator's %" PRId64, row,
                      op->set.rows);
}

plu_status plu_operator_apply(plu_operator *op, const plu_dense *in, const plu_dense *out) {
    plu_apply_job job;
    PLU_CHECK(plu_operator_begin_use(op));
    PLU_CHECK(check_input(op, in));
    PLU_CHECK(plu_check_field(plu_executor_of(op), "the output field", out, op->set.rows,
                              in->cols / op->set.inputs * op->set.outputs));
    PLU_CHECK(apply_rows(op, 0, op->set.rows, in, &job));
    return plu_field_write(plu_executor_of(op), job.out, out);
}

plu_status plu_operator_apply_at(plu_operator *op, int64_t row, const plu_dense *in, double *values) {
    plu_apply_job job;
    PLU_CHECK(plu_operator_begin_use(op));
    PLU_CHECK(check_input(op, in));
    PLU_CHECK(check_row(op, row));
    if (!values) return plu_refuse(plu_executor_of(op), "the place for the values is NULL");
    PLU_CHECK(apply_rows(op, row, 1, in, &job));
    return PLU_DOWNLOAD(plu_executor_of(op), values, job.out.values, job.fields * op->set.outputs);
}

static plu_status begin_block(plu_operator *op, int output, int input, int *block) {
    PLU_CHECK(plu_operator_begin_use(op));
    *block = output >= 0 && output < op->set.outputs && input >= 0 && input < op->set.inputs
                 ? op->set.block[output][input]
                 : -1;
    return *block >= 0 ? PLU_OK : plu_refuse(plu_executor_of(op), "no term joins input %d to output %d", input, output);
}

plu_status plu_operator_stencils(plu_operator *op, int output, int input, plu_memory memory, plu_stencils *stencils) {
    int block;
    PLU_CHECK(begin_block(op, output, input, &block));
    plu_executor *exec = plu_executor_of(op);
    const plu_stencil_set *set = &op->set;
    if (!stencils) return plu_refuse(exec, "the place for the stencils is NULL");
    PLU_CHECK(plu_expose_lists(&op->arena, op->mirrors, op->lists, memory, &stencils->lists));
    PLU_CHECK(plu_expose(exec, &op->arena, &op->mirrors[2], memory, &stencils->weight, set->weight + block * set->pairs,
                         set->pairs, sizeof(double)));
    PLU_CHECK(plu_expose(exec, &op->arena, &op->mirrors[3], memory, &stencils->diagonal,
                         set->diagonal + block * set->rows, set->rows, sizeof(double)));
    return plu_expose(exec, &op->arena, &op->mirrors[4], memory, &stencils->scale, op->scale, set->rows,
                      sizeof(double));
}

plu_status plu_operator_stencil_field(plu_operator *op, int output, int input, int64_t row, const plu_dense *field) {
    int block;
    PLU_CHECK(begin_block(op, output, input, &block));
    plu_executor *exec = plu_executor_of(op);
    plu_spread_stencil_job job = {op->set, row, block, NULL};
    int64_t n = op->set.points.count;
    PLU_CHECK(check_row(op, row));
    PLU_CHECK(plu_check_field(exec, "the field", field, n, field && field->cols == 2 ? 2 : 1));
    PLU_CHECK(PLU_BORROW(exec, &job.field, 2 * n));
    PLU_CHECK(PLU_ZERO(exec, job.field, 2 * n));
    PLU_CHECK(plu_run_spread_stencil(exec, &job, 1));
    return plu_field_write(exec, plu_by_columns(job.field, n), field);
}

plu_status plu_operator_moment(plu_operator *op, int output, int input, const int *power, double *least,
                               double *greatest) {
    enum { MOST_POWER = 64 };
    plu_moment_job job = {.output = output};
    uint64_t words[PLU_TALLY_WORDS];
    PLU_CHECK(begin_block(op, output, input, &job.block));
    plu_executor *exec = plu_executor_of(op);
    if (!power || !least || !greatest) return plu_refuse(exec, "the powers or the places for the moments are NULL");
    for (int a = 0; a < op->dimension; a++) {
        if (power[a] < 0 || power[a] > MOST_POWER)
            return plu_refuse(exec, "the power of axis %d is %d, and must be from 0 to %d", a, power[a], MOST_POWER);
        job.power[a] = power[a];
    }
    job.set = op->set;
    job.first = plu_first_row(op);
    PLU_CHECK(plu_tally_start(exec, &job.tally));
    PLU_CHECK(plu_run_moment(exec, &job, plu_rows_in_range(op)));
    PLU_CHECK(plu_tally_read(exec, job.tally, words));
    if (!words[0]) return plu_refuse(exec, "output %d has no interior rows", output);
    *greatest = plu_tallied_real(words[0]);
    *least = -plu_tallied_real(words[1]);
    return PLU_OK;
}
