/* info.c: the command that describes a matrix. */
#include "plot.h"
#include "progress.h"
#include "report.h"
#include "statistics.h"

static void put_prediction(cli_report *report, plu_solver *solver) {
    static const char *const keys[] = {"factor_nnz", "factor_bytes", "flops", "device_bytes_estimate"};
    cli_results results;
    cli_results_take(solver, &results);
    cli_put_text(report, "device", cli_result_text(&results, "device"));
    for (size_t k = 0; k < sizeof keys / sizeof *keys; k++)
        cli_put_number(report, keys[k], cli_result_value(&results, keys[k]));
}

static void print_report(const cli_problem *problem, const cli_statistics *s, bool analyzed) {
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
    if (analyzed) put_prediction(&report, problem->solver);
    cli_report_end(&report);
}

/* A matrix that has no LU factors is still described. */
static plu_status analyze(cli_problem *problem, bool *analyzed) {
    cli_job *job = problem->job;
    CLI_CHECK(cli_create_solver(job, &problem->solver));
    if (problem->whole->rows != problem->whole->cols || problem->whole->rows == 0) return PLU_OK;
    CLI_CHECK(cli_take_own_rows(problem));
    cli_show_progress(job, problem->solver);
    plu_status status = cli_from_solver(problem, plu_analyze(problem->solver, &problem->a));
    *analyzed = status == PLU_OK;
    if (status != PLU_SINGULAR) return status;
    cli_warn(job, "warning: %s", job->message);
    return PLU_OK;
}

static plu_status run(cli_job *job) {
    plu_status status = PLU_OK;
    cli_problem problem;
    cli_statistics statistics;
    const char *plot = cli_value(job, "plot");
    bool analyzed = false;
    CLI_TRY(cli_problem_load(job, cli_operand(job, 0), &problem));
    CLI_TRY(cli_describe(job, problem.whole, &statistics));
    if (plot || cli_value(job, "analyze")) CLI_TRY(analyze(&problem, &analyzed));
    if (plot) CLI_TRY(cli_plot(&problem, analyzed, plot));
    print_report(&problem, &statistics, analyzed);
done:
    cli_problem_close(&problem);
    return status;
}

static const cli_flag flags[] = {{"analyze", NULL, "also predict the factors' entries, memory and flops"},
                                 {"plot", "OUT.svg", "analyze, and draw the patterns of A and of its factors"},
                                 CLI_FLAG_DEVICE,
                                 CLI_FLAG_SET,
                                 CLI_FLAG_JSON,
                                 {0}};

const cli_command cli_info = {"info", "MATRIX", "Describe a matrix", 1, 1, flags, run};
