/* problem.c: see problem.h. */
#include "problem.h"
#include "head_start.h"
#include "interrupt.h"
#include "progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *cli_input_path(const char *name) { return strcmp(name, "-") == 0 ? "/dev/stdin" : name; }

const char *cli_output_path(const char *name) {
    if (strcmp(name, "-") == 0) return "/dev/stdout";
    cli_expect_output(name);
    return name;
}

plu_status cli_from_system(const cli_problem *problem, plu_status status) {
    return status == PLU_OK ? PLU_OK : cli_fail(problem->job, status, "%s", plu_system_message(problem->system));
}

plu_status cli_from_solver(const cli_problem *problem, plu_status status) {
    cli_clear_progress();
    if (status == PLU_OK) return PLU_OK;
    return cli_fail(problem->job, status, "%s: %s", problem->name, plu_message(problem->solver));
}

static plu_status apply_setting(cli_job *job, plu_solver *solver, const cli_argument *given) {
    char name[64] = "device";
    const char *value = given->text;
    if (strcmp(given->flag->name, "set") == 0) {
        value = strchr(given->text, '=');
        if (!value) return cli_fail(job, PLU_ERR_ARG, "--set takes NAME=VALUE, not '%.60s'", given->text);
        (void)snprintf(name, sizeof name, "%.*s", (int)(value++ - given->text), given->text);
    } else if (strcmp(given->flag->name, "device") != 0) {
        return PLU_OK;
    }
    plu_status status = plu_set(solver, name, value);
    return status == PLU_OK ? PLU_OK : cli_fail(job, status, "%s", plu_message(solver));
}

plu_status cli_create_solver(cli_job *job, plu_solver **solver) {
    plu_status status = job->team->create(solver);
    if (status != PLU_OK) return cli_fail(job, status, "%s", *solver ? plu_message(*solver) : "out of host memory");
    for (int k = 0; k < job->count; k++)
        if (job->arguments[k].flag) CLI_CHECK(apply_setting(job, *solver, &job->arguments[k]));
    return PLU_OK;
}

static bool is_gallery_name(const char *name) {
    const char *family = NULL;
    size_t length = strcspn(name, "_");
    if (strpbrk(name, "./")) return false;
    for (int k = 0; (family = plu_gallery_at(k, NULL)); k++)
        if (strlen(family) == length && strncmp(name, family, length) == 0) return true;
    return false;
}

static plu_status load(cli_problem *problem) {
    const char *name = problem->name;
    CLI_CHECK(cli_from_system(problem, plu_system_create(&problem->system)));
    problem->whole = plu_system_matrix(problem->system);
    if (is_gallery_name(name) && access(name, F_OK) != 0)
        return cli_from_system(problem, plu_system_generate(problem->system, name));
    CLI_CHECK(cli_from_system(problem, plu_system_read(problem->system, cli_input_path(name))));
    const char *warning = plu_system_fact(problem->system, "warning");
    if (*warning) cli_warn(problem->job, "warning: %s", warning);
    return PLU_OK;
}

static plu_status read_rhs(const cli_problem *problem) {
    const char *name = cli_value(problem->job, "rhs");
    if (!name) return PLU_OK;
    char before[CLI_MESSAGE_MAX];
    (void)snprintf(before, sizeof before, "%s", plu_system_fact(problem->system, "warning"));
    CLI_CHECK(cli_from_system(problem, plu_system_read_rhs(problem->system, cli_input_path(name))));
    const char *warning = plu_system_fact(problem->system, "warning");
    if (strcmp(warning, before) != 0) cli_warn(problem->job, "warning: %s", warning);
    return PLU_OK;
}

plu_status cli_problem_load(cli_job *job, const char *name, cli_problem *problem) {
    *problem = (cli_problem){.job = job, .name = name};
    CLI_CHECK(load(problem));
    return read_rhs(problem);
}

static plu_status require_solvable(const cli_problem *problem) {
    const plu_sparse *a = problem->whole;
    if (a->rows != a->cols)
        return cli_fail(problem->job, PLU_ERR_ARG,
                        "%s: the matrix has %" PRId64 " rows and %" PRId64 " columns, and LU needs a square one",
                        problem->name, a->rows, a->cols);
    if (!a->values)
        return cli_fail(problem->job, PLU_ERR_ARG, "%s: the file holds a pattern without values", problem->name);
    return PLU_OK;
}

plu_status cli_take_own_rows(cli_problem *problem) {
    const cli_team *team = problem->job->team;
    plu_sparse *a = &problem->a;
    *a = *problem->whole;
    problem->first_row = cli_first_row(a->rows, team->rank, team->size);
    a->rows = cli_first_row(a->rows, team->rank + 1, team->size) - problem->first_row;
    const int32_t *start = (const int32_t *)a->row + problem->first_row, *col = (const int32_t *)a->col + start[0];
    a->nnz = start[a->rows] - start[0];
    CLI_CHECK(CLI_NEW(problem->job, &problem->start, a->rows + 1));
    CLI_CHECK(CLI_NEW(problem->job, &problem->col, a->nnz));
    for (int64_t i = 0; i <= a->rows; i++) problem->start[i] = start[i] - start[0] + 1;
    for (int64_t k = 0; k < a->nnz; k++) problem->col[k] = col[k] + 1;
    a->row = problem->start;
    a->col = problem->col;
    a->base = 1;
    if (a->values) a->values = (const char *)a->values + (size_t)start[0] * cli_scalar_size(a->type);
    return PLU_OK;
}

static plu_status prepare(cli_problem *problem) {
    cli_head_start start = {0};
    if (problem->job->team->size == 1) start = cli_begin_head_start(problem->solver, cli_input_path(problem->name));
    const plu_status status = load(problem);
    cli_end_head_start(&start);
    CLI_CHECK(status);
    CLI_CHECK(require_solvable(problem));
    CLI_CHECK(read_rhs(problem));
    return cli_take_own_rows(problem);
}

static plu_status give_coordinates(const cli_problem *problem) {
    plu_dense points;
    plu_status status = cli_from_system(problem, plu_system_coordinates(problem->system, &points));
    CLI_CHECK(cli_agree(problem->job, status));
    points = cli_own_rows(problem, &points);
    return cli_from_solver(problem, plu_set_coordinates(problem->solver, &points));
}

plu_status cli_problem_open(cli_job *job, const char *name, cli_problem *problem) {
    *problem = (cli_problem){.job = job, .name = name};
    CLI_CHECK(cli_agree(job, cli_create_solver(job, &problem->solver))); /* a mistyped option shows at once */
    CLI_CHECK(cli_agree(job, prepare(problem)));
    return cli_value(job, "coordinates") ? give_coordinates(problem) : PLU_OK;
}

void cli_problem_close(cli_problem *problem) {
    plu_destroy(problem->solver);
    plu_system_destroy(problem->system);
    free(problem->start);
    free(problem->col);
}

plu_status cli_new_columns(const cli_problem *problem, int64_t count, plu_dense *x) {
    const plu_sparse *a = problem->whole;
    void *values = cli_allocate(problem->job, a->rows * count, cli_scalar_size(a->type));
    *x = (plu_dense){a->rows, count, values, a->rows, a->type, PLU_HOST};
    return values ? PLU_OK : PLU_ERR_NOMEM;
}

static plu_status copy_columns(const cli_problem *problem, const cli_problem *file, plu_dense *x) {
    const plu_sparse *a = file->whole;
    const int32_t *start = a->row, *col = a->col;
    size_t from = cli_scalar_size(a->type), to = cli_scalar_size(problem->whole->type);
    if (a->rows != problem->whole->rows)
        return cli_fail(problem->job, PLU_ERR_ARG, "%s has %" PRId64 " rows, but the matrix has %" PRId64, file->name,
                        a->rows, problem->whole->rows);
    if (!a->values || from > to)
        return cli_fail(problem->job, PLU_ERR_ARG, "%s needs %svalues", file->name, a->values ? "real " : "");
    CLI_CHECK(cli_new_columns(problem, a->cols, x));
    for (int64_t i = 0; i < a->rows; i++)
        for (int64_t k = start[i]; k < start[i + 1]; k++)
            memcpy((char *)x->values + (size_t)(col[k] * a->rows + i) * to, (const char *)a->values + (size_t)k * from,
                   from);
    return PLU_OK;
}

plu_status cli_read_columns(const cli_problem *problem, const char *name, plu_dense *x) {
    cli_problem file = {.job = problem->job, .name = name};
    plu_status status = load(&file);
    if (status == PLU_OK) status = copy_columns(problem, &file, x);
    cli_problem_close(&file);
    return status;
}

void cli_sum_rows(const plu_sparse *a, plu_transpose op, double (*weight)(int64_t), const plu_dense *b) {
    const int32_t *start = a->row, *col = a->col;
    const double *values = a->values;
    double *sum = b->values, sign = op == PLU_CONJUGATE_TRANSPOSE ? -1 : 1;
    int64_t width = a->type == PLU_DOUBLE ? 1 : 2;
    for (int64_t i = 0; i < a->rows; i++)
        for (int64_t k = start[i]; k < start[i + 1]; k++) {
            int64_t to = op == PLU_NO_TRANSPOSE ? i : col[k];
            double times = weight ? weight(op == PLU_NO_TRANSPOSE ? col[k] : i) : 1;
            sum[to * width] += values[k * width] * times;
            if (width == 2) sum[2 * to + 1] += sign * values[2 * k + 1] * times;
        }
}

plu_dense cli_own_rows(const cli_problem *problem, const plu_dense *x) {
    void *values = (char *)x->values + (size_t)problem->first_row * cli_scalar_size(x->type);
    return (plu_dense){problem->a.rows, x->cols, values, x->rows, x->type, x->memory};
}
