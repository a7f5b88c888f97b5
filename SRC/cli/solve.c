/* solve.c: the command that solves one system. */
#include "problem.h"
#include "report.h"

#include <stdlib.h>
#include <string.h>

enum { ANALYZE, FACTOR, SOLVE, PHASES };

typedef struct {
    cli_problem problem;
    plu_transpose op;
    plu_dense x; /* holds b until the solve */
    const char *rhs_source;
    int phases; /* begun */
    double seconds[PHASES];
} solving;

static plu_status choose_operation(cli_job *job, plu_transpose *op) {
    bool plain = cli_value(job, "transpose"), conjugate = cli_value(job, "conjugate-transpose");
    *op = plain ? PLU_TRANSPOSE : conjugate ? PLU_CONJUGATE_TRANSPOSE : PLU_NO_TRANSPOSE;
    if (plain && conjugate) return cli_fail(job, PLU_ERR_ARG, "give --transpose or --conjugate-transpose, not both");
    return PLU_OK;
}

static plu_status fill_rhs(solving *s) {
    const cli_problem *problem = &s->problem;
    const char *file = cli_value(problem->job, "rhs");
    plu_dense b;
    if (!file && plu_system_rhs_count(problem->system) == 0) {
        s->rhs_source = "the matrix times ones";
        CLI_CHECK(cli_new_columns(problem, 1, &s->x));
        cli_sum_rows(problem->whole, s->op, &s->x);
        return PLU_OK;
    }
    s->rhs_source = file ? file : problem->name;
    CLI_CHECK(cli_from_system(problem, plu_system_rhs(problem->system, &b)));
    CLI_CHECK(cli_new_columns(problem, b.cols, &s->x));
    memcpy(s->x.values, b.values, (size_t)(b.rows * b.cols) * cli_scalar_size(b.type));
    return PLU_OK;
}

static plu_status run_phases(solving *s) {
    const cli_problem *problem = &s->problem;
    plu_dense x = cli_own_rows(problem, &s->x);
    plu_status status = PLU_OK;
    for (; s->phases < PHASES && status <= PLU_NEAR_SINGULAR; s->phases++) {
        double start = cli_seconds();
        status = s->phases == ANALYZE  ? plu_analyze(problem->solver, &problem->a)
                 : s->phases == FACTOR ? plu_factor(problem->solver, &problem->a)
                                       : plu_solve(problem->solver, s->op, &x, &x);
        s->seconds[s->phases] = cli_seconds() - start;
    }
    return cli_from_solver(problem, status);
}

static plu_status write_solution(const solving *s, const char *name) {
    cli_job *job = s->problem.job;
    plu_status status = PLU_OK;
    if (job->team->gather) job->team->gather(&s->x);
    if (job->team->rank == 0)
        status = cli_from_system(&s->problem, plu_write_dense(s->problem.system, cli_output_path(name), &s->x));
    return cli_agree(job, status);
}

static void print_report(const solving *s, plu_status status) {
    static const char *const phase_names[PHASES] = {"analyze", "factor", "solve"};
    cli_results results;
    cli_results_take(s->problem.solver, &results);
    cli_report report = cli_report_begin(s->problem.job, s->problem.name, status);
    cli_put_text(&report, "rhs", s->rhs_source);
    cli_put_number(&report, "rhs_count", (double)s->x.cols);
    cli_put_results(&report, &results);
    cli_begin_group(&report, "seconds");
    for (int phase = 0; phase < PHASES && phase < s->phases; phase++)
        cli_put_number(&report, phase_names[phase], s->seconds[phase]);
    cli_end_group(&report);
    cli_report_end(&report);
}

static plu_status run(cli_job *job) {
    plu_status status = PLU_OK;
    solving s = {0};
    const char *output = cli_value(job, "output");
    CLI_TRY(choose_operation(job, &s.op));
    CLI_TRY(cli_problem_open(job, cli_operand(job, 0), &s.problem));
    CLI_TRY(cli_agree(job, fill_rhs(&s)));
    plu_status outcome = run_phases(&s);
    if (outcome > PLU_SINGULAR) CLI_TRY(outcome);
    if (output && s.phases == PHASES && outcome <= PLU_INACCURATE) CLI_TRY(write_solution(&s, output));
    print_report(&s, outcome);
    status = outcome;
done:
    free(s.x.values);
    cli_problem_close(&s.problem);
    return status;
}

static const cli_flag flags[] = {
    {"rhs", "B", "a file of right-hand sides; by default the matrix file's own, or else A times ones"},
    {"output", "X", "write the solution to this Matrix Market file"},
    {"transpose", NULL, "solve with the transpose of A"},
    {"conjugate-transpose", NULL, "solve with the conjugate transpose of A"},
    CLI_FLAG_COORDINATES,
    CLI_FLAG_DEVICE,
    CLI_FLAG_SET,
    CLI_FLAG_JSON,
    {0}};

const cli_command cli_solve = {"solve", "MATRIX", "Solve A X = B and check the solution", 1, 1, flags, run};
