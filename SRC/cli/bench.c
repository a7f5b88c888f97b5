/* bench.c: the command that times each phase, with the libraries warm and the system already where it is solved. */
#include "panellu_batch.h"
#include "problem.h"
#include "report.h"
#include "resident.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In the order in which they run: the first three add up to the time to a first solution. */
enum { ANALYZE, FACTOR, CHECKED_SOLVE, REFACTOR, SOLVE, SOLVE32, PHASES };
enum { BLOCK = 32 };

static const struct {
    const char *name;
    int runs; /* of which the best counts */
} phases[PHASES] = {{"analyze", 1}, {"factor", 1}, {"checked_solve", 1}, {"refactor", 3}, {"solve", 5}, {"solve32", 5}};

typedef struct {
    cli_problem problem;
    cli_resident data;
    plu_batch batch;     /* of no members, unless one is asked for */
    plu_status outcome;  /* the worst of any phase */
    cli_results results; /* after the checked solve */
    double seconds[PHASES];
} bench_run;

static plu_status call_batch(const bench_run *t, int phase) {
    plu_dense b = t->data.b, x = t->data.x;
    b.cols = x.cols = 1;
    if (phase == FACTOR || phase == REFACTOR)
        return plu_factor_batch(t->problem.solver, &t->batch, &t->data.a, t->data.a.nnz);
    return plu_solve_batch(t->problem.solver, &t->batch, PLU_NO_TRANSPOSE, &b, b.rows, &x, x.rows);
}

static plu_status call(const bench_run *t, int phase) {
    plu_dense b = t->data.b, x = t->data.x;
    if (t->batch.count > 0) return call_batch(t, phase);
    if (phase == ANALYZE) return plu_analyze(t->problem.solver, &t->data.a);
    if (phase == FACTOR || phase == REFACTOR) return plu_factor(t->problem.solver, &t->data.a);
    if (phase != SOLVE32) b.cols = x.cols = 1;
    return plu_solve(t->problem.solver, PLU_NO_TRANSPOSE, &b, &x);
}

static plu_status wait_for_all(const bench_run *t) {
    return cli_agree(t->problem.job, cli_resident_wait(t->problem.job, &t->data));
}

/* A solve that gives some x does not end the trial. */
static plu_status time_phase(bench_run *t, int phase, int runs) {
    for (int run = 0; run < runs; run++) {
        CLI_CHECK(wait_for_all(t));
        double start = cli_seconds();
        plu_status status = call(t, phase);
        if (status > PLU_INACCURATE) return cli_from_solver(&t->problem, status);
        CLI_CHECK(wait_for_all(t));
        t->seconds[phase] = fmin(t->seconds[phase], cli_seconds() - start);
        if (status > t->outcome) t->outcome = cli_from_solver(&t->problem, status);
    }
    return PLU_OK;
}

/* Each member's entries off the diagonal are up to a tenth smaller than A's, and a symmetric A's stay symmetric. */
static plu_status vary_members(const bench_run *t, double **values) {
    const plu_sparse *a = &t->problem.a;
    const int32_t *start = t->problem.start, *col = t->problem.col;
    const int64_t parts = a->type == PLU_DOUBLE ? 1 : 2;
    if (!(*values = cli_allocate(t->problem.job, t->batch.count, (size_t)a->nnz * cli_scalar_size(a->type) + 1)))
        return PLU_ERR_NOMEM;
    double *next = *values;
    for (int64_t k = 0; k < t->batch.count; k++)
        for (int64_t i = 1; i <= a->rows; i++)
            for (int64_t p = start[i - 1] - 1; p < start[i] - 1; p++) {
                const double turns = (double)k * (sqrt((double)i + 0.5) + sqrt(col[p] + 0.5)),
                             factor = col[p] == i ? 1 : 1 - 0.1 * (turns - floor(turns));
                for (int64_t q = 0; q < parts; q++) *next++ = factor * ((const double *)a->values)[parts * p + q];
            }
    return PLU_OK;
}

static plu_status place(bench_run *t, plu_memory memory) {
    plu_status status = PLU_OK;
    const int64_t members = t->batch.count;
    plu_sparse a = t->problem.a;
    plu_dense b;
    double *values = NULL;
    CLI_CHECK(cli_new_columns(&t->problem, 1, &b));
    cli_sum_rows(t->problem.whole, PLU_NO_TRANSPOSE, NULL, &b);
    const plu_dense own = cli_own_rows(&t->problem, &b);
    if (members > 0) CLI_TRY(vary_members(t, &values));
    if (values) a.values = values;
    status =
        cli_resident_make(t->problem.job, memory, &a, values ? members : 1, &own, values ? members : BLOCK, &t->data);
done:
    free(values);
    free(b.values);
    return status;
}

/* Where the options leave the choice of device to the solver, only an analysis tells what it chooses. A batch goes to
 * any GPU. */
static plu_status find_memory(cli_job *job, const char *name, plu_memory *memory) {
    plu_status status = PLU_OK;
    cli_problem probe = {0};
    const char *device = cli_value(job, "device");
    *memory = PLU_HOST;
    if (device && strcmp(device, "cpu") == 0) return PLU_OK;
    if (cli_agree(job, plu_gpu_available() ? PLU_OK : PLU_ERR_DEVICE) != PLU_OK) return PLU_OK;
    if (cli_value(job, "batch")) device = "gpu";
    if (!device || strcmp(device, "gpu") != 0) {
        CLI_TRY(cli_problem_open(job, name, &probe));
        CLI_TRY(cli_from_solver(&probe, plu_analyze(probe.solver, &probe.a)));
        CLI_TRY(cli_from_solver(&probe, plu_get_text(probe.solver, "device", &device)));
    }
    if (strcmp(device, "gpu") == 0) *memory = PLU_DEVICE;
done:
    cli_problem_close(&probe);
    return status;
}

static plu_status run_phases(bench_run *t, plu_memory memory, bool once) {
    for (int phase = 0; phase < PHASES; phase++) t->seconds[phase] = (double)NAN;
    CLI_CHECK(cli_agree(t->problem.job, place(t, memory)));
    for (int phase = 0; phase < PHASES; phase++) {
        if (t->batch.count > 0 && (phase == ANALYZE || phase == SOLVE32)) continue;
        if (phase == SOLVE) CLI_CHECK(cli_from_solver(&t->problem, plu_set(t->problem.solver, "check", "off")));
        CLI_CHECK(time_phase(t, phase, once ? 1 : phases[phase].runs));
        if (phase == CHECKED_SOLVE) cli_results_take(t->problem.solver, &t->results);
    }
    if (t->batch.count == 0) return PLU_OK;
    t->seconds[ANALYZE] = cli_result_value(&t->results, "analyze_seconds"); /* a part of the first factorization */
    t->seconds[FACTOR] -= t->seconds[ANALYZE];
    return PLU_OK;
}

static void close_trial(bench_run *t) {
    cli_problem_close(&t->problem);
    cli_resident_free(&t->data);
}

/* Loads the kernels and starts the threads. On the GPU the system has fronts of each class of size. */
static plu_status warm_up(cli_job *job, plu_type type, plu_memory memory, bool large, bool batch) {
    plu_status status = PLU_OK;
    bench_run t = {.batch.count = batch ? BLOCK : 0};
    char name[32];
    (void)snprintf(name, sizeof name, "%s_%d", type == PLU_DOUBLE ? "cd3d" : "helm3d",
                   !large || batch        ? 4
                   : memory == PLU_DEVICE ? 44
                                          : 20);
    CLI_TRY(cli_problem_open(job, name, &t.problem));
    CLI_TRY(cli_from_solver(&t.problem, plu_set(t.problem.solver, "device", memory == PLU_DEVICE ? "gpu" : "cpu")));
    CLI_TRY(run_phases(&t, memory, true));
done:
    close_trial(&t);
    return status;
}

static void print_heading(void) {
    printf("%-16s %-6s %9s %9s %9s %9s %8s %8s %8s %9s %9s %7s %8s %s\n", "times in ms", "device", "n", "analyze",
           "factor", "refactor", "solve", "solve32", "checked", "nnz(LU)", "flops", "GB", "error", "status");
}

static void print_row(const bench_run *t) {
    const double *s = t->seconds;
    const cli_results *r = &t->results;
    const char *slash = strrchr(t->problem.name, '/');
    char block[16] = "-"; /* a batch has no such phase */
    if (!isnan(s[SOLVE32])) (void)snprintf(block, sizeof block, "%.2f", 1e3 * s[SOLVE32]);
    printf("%-16s %-6s %9.0f %9.1f %9.2f %9.2f %8.2f %8s %8.2f %9.2e %9.2e %7.2f %8.1e %s\n",
           slash ? slash + 1 : t->problem.name, cli_result_text(r, "device"), cli_result_value(r, "n"),
           1e3 * s[ANALYZE], 1e3 * s[FACTOR], 1e3 * s[REFACTOR], 1e3 * s[SOLVE], block, 1e3 * s[CHECKED_SOLVE],
           cli_result_value(r, "factor_nnz"), cli_result_value(r, "flops"), 1e-9 * cli_result_value(r, "device_bytes"),
           cli_result_value(r, "backward_error"), plu_status_name(t->outcome));
    (void)fflush(stdout);
}

static void print_trial(const bench_run *t) {
    cli_job *job = t->problem.job;
    if (!job->json) {
        if (job->team->rank == 0) print_row(t);
        if (t->outcome != PLU_OK) cli_report_failure(job, t->problem.name, t->outcome);
        return;
    }
    cli_report report = cli_report_begin(job, t->problem.name, t->outcome);
    if (t->batch.count > 0) cli_put_number(&report, "members", (double)t->batch.count);
    cli_put_results(&report, &t->results);
    cli_begin_group(&report, "seconds");
    for (int phase = 0; phase < PHASES; phase++) cli_put_number(&report, phases[phase].name, t->seconds[phase]);
    cli_end_group(&report);
    cli_report_end(&report);
}

/* `warmed` holds, by memory and by type, 0 for cold, 1 for warm on a tiny system, 2 on a larger one. */
static plu_status measure(cli_job *job, const char *name, int64_t members, int warmed[2][2]) {
    plu_status status = PLU_OK;
    bench_run t = {.batch.count = members};
    plu_memory memory = PLU_HOST;
    CLI_TRY(find_memory(job, name, &memory));
    CLI_TRY(cli_problem_open(job, name, &t.problem));
    plu_type type = t.problem.a.type;
    int *warmth = &warmed[memory][type != PLU_DOUBLE], wanted = t.problem.whole->rows < 5000 ? 1 : 2;
    if (*warmth < wanted) {
        CLI_TRY(warm_up(job, type, memory, wanted == 2, members > 0));
        *warmth = wanted;
    }
    CLI_TRY(run_phases(&t, memory, false));
    print_trial(&t);
done:
    if (status != PLU_OK) cli_report_failure(job, name, status);
    close_trial(&t);
    return status != PLU_OK ? status : t.outcome;
}

static plu_status run(cli_job *job) {
    plu_status worst = PLU_OK;
    int warmed[2][2] = {{0}};
    const char *name = NULL, *batch = cli_value(job, "batch");
    char *end = NULL;
    const int64_t members = batch ? strtoll(batch, &end, 10) : 0;
    if (batch && (members < 1 || members > INT_MAX || *end))
        return cli_fail(job, PLU_ERR_ARG, "--batch takes a count from 1 to %d, not \"%s\"", INT_MAX, batch);
    if (!job->json && job->team->rank == 0) print_heading();
    for (int k = 0; (name = cli_operand(job, k)); k++) {
        plu_status status = measure(job, name, members, warmed);
        if (status > worst) worst = status;
    }
    return worst;
}

static const cli_flag flags[] = {{"batch", "COUNT", "time a batch of so many members, each with other values"},
                                 {"coordinates", NULL, "give the ordering the coordinates of a gallery matrix"},
                                 CLI_FLAG_DEVICE,
                                 CLI_FLAG_SET,
                                 CLI_FLAG_JSON,
                                 {0}};

const cli_command cli_bench = {"bench", "MATRIX...", "Time each phase of the solver", 1, INT_MAX, flags, run};
