/* info.c: the command that describes a matrix. */
#include "problem.h"
#include "report.h"
#include "statistics.h"

static void print_report(const cli_problem *problem, const cli_statistics *s) {
    static const char *const facts[] = {"title", "format", "storage", "field", "symmetry"};
    const plu_sparse *a = problem->whole;
    cli_report report = cli_report_begin(problem->job, problem->name, PLU_OK);
    for (size_t k = 0; k < sizeof facts / sizeof *facts; k++)
        cli_put_text(&report, facts[k], plu_system_fact(problem->system, facts[k]));
    if (problem->job->json) cli_put_text(&report, "warning", plu_system_fact(problem->system, "warning"));
    cli_put_number(&report, "rows", (double)a->rows);
    cli_put_number(&report, "cols", (double)a->cols);
    if (problem->job->json && a->rows == a->cols) cli_put_number(&report, "n", (double)a->rows);
    cli_put_number(&report, "nnz", (double)a->nnz);
    cli_put_number(&report, "rhs_count", (double)plu_system_rhs_count(problem->system));
    cli_put_number(&report, "stored_zeros", (double)s->stored_zeros);
    cli_put_number(&report, "zero_diagonals", (double)s->zero_diagonals);
    cli_put_number(&report, "empty_rows", (double)s->empty_rows);
    cli_put_number(&report, "empty_cols", (double)s->empty_cols);
    cli_put_number(&report, "bandwidth", (double)s->bandwidth);
    cli_put_number(&report, "pattern_symmetry", s->pattern_symmetry);
    cli_put_number(&report, "frobenius_norm", s->frobenius_norm);
    cli_report_end(&report);
}

static plu_status run(cli_job *job) {
    plu_status status = PLU_OK;
    cli_problem problem;
    cli_statistics statistics;
    CLI_TRY(cli_problem_load(job, cli_operand(job, 0), &problem));
    CLI_TRY(cli_describe(job, problem.whole, &statistics));
    print_report(&problem, &statistics);
done:
    cli_problem_close(&problem);
    return status;
}

static const cli_flag flags[] = {CLI_FLAG_JSON, {0}};

const cli_command cli_info = {"info", "MATRIX", "Describe a matrix", 1, 1, flags, run};
