/* factor.c: the command that writes the factors of P R A C Q = L U, each as a sparse matrix. */
#include "interrupt.h"
#include "problem.h"
#include "progress.h"
#include "report.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static plu_status write_part(const cli_problem *problem, char letter, const plu_sparse *part) {
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s.%c.mtx", cli_value(problem->job, "output"), letter) >= PATH_MAX)
        return cli_fail(problem->job, PLU_ERR_ARG, "the prefix is too long");
    CLI_CHECK(cli_from_system(problem, plu_write_sparse(problem->system, cli_output_path(path), part)));
    cli_hold_output(path);
    return PLU_OK;
}

static plu_sparse triplets(int64_t n, const int64_t *row, const int64_t *col, const double *values) {
    return (plu_sparse){n, n, n, row, col, values, .format = PLU_TRIPLETS, .index_type = PLU_INT64};
}

/* The six files are one result: after a failure, none of the new ones stays. */
static plu_status write_factors(const cli_problem *problem) {
    plu_status status = PLU_OK;
    const plu_factors *f = NULL;
    int64_t n = problem->a.rows, *counting = NULL;
    double *ones = NULL;
    const plu_status exported = plu_get_factors(problem->solver, &f);
    CLI_TRY(
        cli_from_solver(problem, f ? PLU_OK : exported)); /* the files hold the scaled A's factors, and the scales */
    CLI_TRY(CLI_NEW(problem->job, &counting, n));
    CLI_TRY(CLI_NEW(problem->job, &ones, n));
    for (int64_t i = 0; i < n; i++) {
        counting[i] = i;
        ones[i] = 1;
    }
    const plu_sparse parts[] = {f->l,
                                f->u,
                                triplets(n, counting, f->row_order, ones),
                                triplets(n, f->col_order, counting, ones),
                                triplets(n, counting, counting, f->row_scale),
                                triplets(n, counting, counting, f->col_scale)};
    for (int k = 0; k < 6; k++) CLI_TRY(write_part(problem, "LUPQRC"[k], &parts[k]));
    cli_keep_outputs();
done:
    cli_remove_outputs();
    free(counting);
    free(ones);
    return status;
}

/* A vector of no special kind. Times ones, a Neumann matrix leaves only rounding, which is not in its range. */
static double uneven(int64_t j) { return 0.75 + 0.25 * cos((double)(j * j)); }

/* Only a solve shows whether the factors are good, and has them repaired if they are not. */
static plu_status factor_and_check(const cli_problem *problem) {
    plu_dense x;
    CLI_CHECK(cli_new_columns(problem, 1, &x));
    cli_sum_rows(problem->whole, PLU_NO_TRANSPOSE, uneven, &x);
    plu_status status = plu_factor(problem->solver, &problem->a);
    if (status <= PLU_NEAR_SINGULAR) status = plu_solve(problem->solver, PLU_NO_TRANSPOSE, &x, &x);
    free(x.values);
    return cli_from_solver(problem, status);
}

static void print_report(const cli_problem *problem, plu_status status) {
    cli_results results;
    cli_results_take(problem->solver, &results);
    cli_report report = cli_report_begin(problem->job, problem->name, status);
    cli_put_results(&report, &results);
    cli_begin_group(&report, "seconds");
    cli_put_number(&report, "analyze", cli_result_value(&results, "analyze_seconds"));
    cli_put_number(&report, "factor", cli_result_value(&results, "factor_seconds"));
    cli_end_group(&report);
    cli_report_end(&report);
    if (status != PLU_SINGULAR && cli_result_value(&results, "replaced_pivots") > 0)
        cli_warn(problem->job, "warning: tiny pivots were replaced, so these are the factors of a nearby matrix");
}

static plu_status run(cli_job *job) {
    plu_status status = PLU_OK;
    cli_problem problem;
    if (!cli_value(job, "output")) return cli_fail(job, PLU_ERR_ARG, "factor needs --output PREFIX");
    if (strcmp(cli_value(job, "output"), "-") == 0)
        return cli_fail(job, PLU_ERR_ARG, "factor writes six files, and cannot use standard output");
    CLI_TRY(cli_problem_open(job, cli_operand(job, 0), &problem));
    cli_show_progress(job, problem.solver);
    plu_status outcome = factor_and_check(&problem);
    if (outcome > PLU_SINGULAR) CLI_TRY(outcome);
    if (outcome != PLU_SINGULAR) CLI_TRY(write_factors(&problem));
    print_report(&problem, outcome);
    status = outcome;
done:
    cli_problem_close(&problem);
    return status;
}

static const cli_flag flags[] = {{"output", "PREFIX", "write PREFIX.L.mtx, and likewise U, P, Q, R and C"},
                                 CLI_FLAG_DEVICE,
                                 CLI_FLAG_SET,
                                 CLI_FLAG_JSON,
                                 {0}};

const cli_command cli_factor = {"factor", "MATRIX", "Write the factors of P R A C Q = L U", 1, 1, flags, run};
