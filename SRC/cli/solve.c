/* solve.c: the command that solves one system. */
#include "problem.h"
#include "progress.h"
#include "report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ANALYZE, FACTOR, SOLVE, PHASES };

typedef struct {
    cli_problem problem;
    plu_transpose op;
    plu_dense b, x;
    void *own_b; /* b's values, unless they are the system's */
    const char *rhs_source;
    int phases; /* begun */
    double seconds[PHASES];
    cli_results results;
    double condition, forward_error, mantissa[2]; /* where asked for */
    int64_t exponent;
    int64_t inertia[3];
    bool has_inertia;
} solve_run;

static plu_status choose_operation(cli_job *job, plu_transpose *op) {
    bool plain = cli_value(job, "transpose"), conjugate = cli_value(job, "conjugate-transpose");
    *op = plain ? PLU_TRANSPOSE : conjugate ? PLU_CONJUGATE_TRANSPOSE : PLU_NO_TRANSPOSE;
    if (plain && conjugate) return cli_fail(job, PLU_ERR_ARG, "give --transpose or --conjugate-transpose, not both");
    return PLU_OK;
}

static plu_status make_vectors(solve_run *s) {
    const cli_problem *problem = &s->problem;
    const char *file = cli_value(problem->job, "rhs");
    if (file || plu_system_rhs_count(problem->system) > 0) {
        s->rhs_source = file ? file : problem->name;
        CLI_CHECK(cli_from_system(problem, plu_system_rhs(problem->system, &s->b)));
    } else {
        s->rhs_source = "the matrix times ones";
        CLI_CHECK(cli_new_columns(problem, 1, &s->b));
        s->own_b = s->b.values;
        cli_sum_rows(problem->whole, s->op, NULL, &s->b);
    }
    return cli_new_columns(problem, s->b.cols, &s->x);
}

static plu_status give_null_space(const cli_problem *problem) {
    plu_status status = PLU_OK;
    plu_dense right = {0}, left = {0};
    const char *right_name = cli_value(problem->job, "null-space"),
               *left_name = cli_value(problem->job, "left-null-space");
    if (!right_name)
        return left_name ? cli_fail(problem->job, PLU_ERR_ARG, "--left-null-space needs --null-space too") : PLU_OK;
    CLI_TRY(cli_agree(problem->job, cli_read_columns(problem, right_name, &right)));
    if (left_name) CLI_TRY(cli_agree(problem->job, cli_read_columns(problem, left_name, &left)));
    plu_dense own_right = cli_own_rows(problem, &right), own_left = left_name ? cli_own_rows(problem, &left) : left;
    CLI_TRY(cli_from_solver(problem, plu_set_null_space(problem->solver, &own_right, left_name ? &own_left : NULL)));
done:
    free(right.values);
    free(left.values);
    return status;
}

/* A row sum that is only rounding error stands for zero. Kept, it would put b outside a singular A's range. */
static plu_status drop_rounding(const solve_run *s) {
    const plu_sparse *a = s->problem.whole;
    const int32_t *start = a->row, *col = a->col;
    int64_t width = a->type == PLU_DOUBLE ? 1 : 2;
    double *sizes = NULL, *b = s->own_b, tolerance = 0;
    CLI_CHECK(cli_agree(s->problem.job, CLI_NEW(s->problem.job, &sizes, a->rows)));
    (void)plu_get(s->problem.solver, "tolerance", &tolerance);
    for (int64_t i = 0; i < a->rows; i++)
        for (int64_t k = width * start[i]; k < width * start[i + 1]; k++)
            sizes[s->op == PLU_NO_TRANSPOSE ? i : col[k / width]] += fabs(((const double *)a->values)[k]);
    for (int64_t k = 0; k < width * a->rows; k++)
        if (fabs(b[k]) <= tolerance * sizes[k / width]) b[k] = 0;
    free(sizes);
    return PLU_OK;
}

static plu_status run_phases(solve_run *s) {
    const cli_problem *problem = &s->problem;
    plu_dense b = cli_own_rows(problem, &s->b), x = cli_own_rows(problem, &s->x);
    plu_status status = PLU_OK;
    for (; s->phases < PHASES && status <= PLU_NEAR_SINGULAR; s->phases++) {
        double start = cli_seconds();
        status = s->phases == ANALYZE  ? plu_analyze(problem->solver, &problem->a)
                 : s->phases == FACTOR ? plu_factor(problem->solver, &problem->a)
                                       : plu_solve(problem->solver, s->op, &b, &x);
        s->seconds[s->phases] = cli_seconds() - start;
    }
    if (status == PLU_SINGULAR && s->phases == PHASES && s->own_b) {
        CLI_CHECK(drop_rounding(s));
        status = plu_solve(problem->solver, s->op, &b, &x);
    }
    cli_results_take(problem->solver, &s->results);
    return cli_from_solver(problem, status);
}

/* An estimate's warning must not replace the message of the solve. */
static plu_status unless_warning(const cli_problem *problem, plu_status status) {
    return status <= PLU_INACCURATE ? PLU_OK : cli_from_solver(problem, status);
}

static plu_status estimate_errors(solve_run *s) {
    plu_status status = PLU_OK;
    const cli_problem *problem = &s->problem;
    plu_dense b = cli_own_rows(problem, &s->b), x = cli_own_rows(problem, &s->x);
    double *bounds = NULL;
    CLI_TRY(cli_agree(problem->job, CLI_NEW(problem->job, &bounds, x.cols)));
    CLI_TRY(unless_warning(problem, plu_condition(problem->solver, &s->condition)));
    CLI_TRY(unless_warning(problem, plu_forward_error(problem->solver, s->op, &b, &x, bounds)));
    for (int64_t j = 0; j < x.cols; j++)
        if (isnan(bounds[j]) || bounds[j] > s->forward_error) s->forward_error = bounds[j];
done:
    free(bounds);
    return status;
}

static plu_status write_columns(const solve_run *s, const char *name, const plu_dense *x) {
    cli_job *job = s->problem.job;
    plu_status status = PLU_OK;
    if (job->team->gather) job->team->gather(x);
    if (job->team->rank == 0)
        status = cli_from_system(&s->problem, plu_write_dense(s->problem.system, cli_output_path(name), x));
    return cli_agree(job, status);
}

static plu_status write_null_space(solve_run *s, const char *name) {
    plu_status status = PLU_OK;
    const cli_problem *problem = &s->problem;
    plu_dense basis = {0};
    int64_t deficiency = 0;
    CLI_TRY(cli_from_solver(problem, plu_rank_deficiency(problem->solver, &deficiency)));
    for (cli_result *item = s->results.item; item < s->results.item + s->results.count; item++)
        if (strcmp(item->key, "rank_deficiency") == 0) item->value = (double)deficiency;
    CLI_TRY(cli_agree(problem->job, cli_new_columns(problem, deficiency, &basis)));
    const plu_dense own = cli_own_rows(problem, &basis);
    CLI_TRY(cli_from_solver(problem, plu_get_null_space(problem->solver, s->op, &own)));
    CLI_TRY(write_columns(s, name, &basis));
done:
    free(basis.values);
    return status;
}

/* A determinant that may be wrong is not reported. */
static plu_status find_determinant(solve_run *s) {
    plu_status status = plu_determinant(s->problem.solver, s->mantissa, &s->exponent);
    if (status == PLU_INACCURATE) s->mantissa[0] = (double)NAN;
    return status;
}

/* The outcome becomes that of a later result if that is worse. */
static plu_status use_solution(solve_run *s, plu_status *outcome) {
    const cli_problem *problem = &s->problem;
    const char *output = cli_value(problem->job, "output");
    bool overflowed = isinf(cli_result_value(&s->results, "backward_error"));
    if (output && !overflowed) CLI_CHECK(write_columns(s, output, &s->x));
    if (cli_value(problem->job, "condition")) CLI_CHECK(estimate_errors(s));
    plu_status status = cli_value(problem->job, "determinant") ? find_determinant(s) : PLU_OK;
    if (status > *outcome) *outcome = cli_from_solver(problem, status);
    return *outcome > PLU_INACCURATE ? *outcome : PLU_OK;
}

/* A singular A has an inertia too. Counts that may be wrong are not reported. */
static plu_status find_inertia(solve_run *s, plu_status *outcome) {
    plu_status status = plu_inertia(s->problem.solver, &s->inertia[0], &s->inertia[1], &s->inertia[2]);
    s->has_inertia = status == PLU_OK;
    if (status > *outcome) *outcome = cli_from_solver(&s->problem, status);
    return *outcome > PLU_SINGULAR ? *outcome : PLU_OK;
}

static void put_inertia(cli_report *report, const solve_run *s) {
    static const char *const signs[] = {"positive", "negative", "zero"};
    cli_begin_group(report, "inertia");
    for (int k = 0; k < 3; k++) cli_put_number(report, signs[k], (double)s->inertia[k]);
    cli_end_group(report);
}

static void put_extras(cli_report *report, const solve_run *s) {
    if (cli_value(report->job, "condition")) {
        cli_put_number(report, "condition", s->condition);
        cli_put_number(report, "forward_error", s->forward_error);
    }
    if (!cli_value(report->job, "determinant") || isnan(s->mantissa[0])) return;
    cli_begin_group(report, "determinant");
    cli_put_number(report, "mantissa", s->mantissa[0]);
    if (s->x.type != PLU_DOUBLE) cli_put_number(report, "imaginary", s->mantissa[1]);
    cli_put_number(report, "exponent", (double)s->exponent);
    cli_end_group(report);
}

static void print_report(const solve_run *s, plu_status status) {
    static const char *const phase_names[PHASES] = {"analyze", "factor", "solve"};
    cli_report report = cli_report_begin(s->problem.job, s->problem.name, status);
    cli_put_text(&report, "rhs", s->rhs_source);
    cli_put_number(&report, "rhs_count", (double)s->x.cols);
    cli_put_results(&report, &s->results);
    if (status != PLU_SINGULAR) put_extras(&report, s);
    if (s->has_inertia) put_inertia(&report, s);
    cli_begin_group(&report, "seconds");
    for (int phase = 0; phase < PHASES && phase < s->phases; phase++)
        cli_put_number(&report, phase_names[phase], s->seconds[phase]);
    cli_end_group(&report);
    cli_report_end(&report);
}

static plu_status run(cli_job *job) {
    plu_status status = PLU_OK;
    solve_run s = {0};
    CLI_TRY(choose_operation(job, &s.op));
    CLI_TRY(cli_problem_open(job, cli_operand(job, 0), &s.problem));
    CLI_TRY(cli_agree(job, make_vectors(&s)));
    CLI_TRY(give_null_space(&s.problem));
    const char *null_output = cli_value(job, "null-space-output");
    if (null_output) CLI_TRY(cli_from_solver(&s.problem, plu_set(s.problem.solver, "structural_check", "off")));
    cli_show_progress(job, s.problem.solver);
    plu_status outcome = run_phases(&s);
    if (outcome > PLU_SINGULAR) CLI_TRY(outcome);
    if (outcome != PLU_SINGULAR) CLI_TRY(use_solution(&s, &outcome));
    if (cli_value(job, "inertia")) CLI_TRY(find_inertia(&s, &outcome));
    if (null_output) CLI_TRY(write_null_space(&s, null_output));
    print_report(&s, outcome);
    status = outcome;
done:
    free(s.own_b);
    free(s.x.values);
    cli_problem_close(&s.problem);
    return status;
}

static const cli_flag flags[] = {
    {"rhs", "B", "right-hand sides; by default the matrix file's own, or else A times ones"},
    {"output", "X", "write the solution to this Matrix Market file"},
    {"transpose", NULL, "solve with the transpose of A"},
    {"conjugate-transpose", NULL, "solve with the conjugate transpose of A"},
    {"null-space", "V", "columns that span A's null space; B is projected, and X is orthogonal to them"},
    {"left-null-space", "W", "the same for A's conjugate transpose, if they differ"},
    {"null-space-output", "V", "write a basis of the null space to this Matrix Market file"},
    {"condition", NULL, "estimate the condition number and the error in X"},
    {"determinant", NULL, "report the determinant, as mantissa times 10^exponent"},
    {"inertia", NULL, "count the positive, negative and zero eigenvalues of a symmetric A"},
    CLI_FLAG_DEVICE,
    CLI_FLAG_SET,
    CLI_FLAG_JSON,
    {0}};

const cli_command cli_solve = {"solve", "MATRIX", "Solve A X = B and check the solution", 1, 1, flags, run};
