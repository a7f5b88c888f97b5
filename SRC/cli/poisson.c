/* poisson.c: the command that solves Poisson's equation on a point cloud. */
#include "poisson.h"
#include "problem.h"
#include "report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { NEIGHBORS, WEIGHTS, ASSEMBLE, FACTOR, SOLVE, PHASES };

typedef struct {
    cli_job *job;
    cli_poisson_problem problem;
    plu_cloud *cloud;
    plu_operator *op;
    plu_solver *solver;
    const char *method;
    double order, radius, neighbors; /* one of the last two is 0 */
    double *u, seconds[PHASES];
} solving;

static plu_status from_cloud(const solving *s, plu_status status) {
    return cli_relay(s->job, status, plu_cloud_message(s->cloud));
}

/* RBF-FD takes two points for each monomial, and three with fluxes, whose rows lean on the interior alone. In 3D it
 * takes 60 at least, which leaves enough interior points beside a boundary that is sampled 1.5 times as finely. */
static double rbffd_neighbors(const cli_poisson_problem *p, double order) {
    int d = p->points.dimension;
    double monomials = 1;
    for (int a = 1; a <= d; a++) monomials = monomials * (order + a) / a;
    for (int64_t k = 0; k < p->points.count; k++)
        if (p->kind[k] == PLU_NEUMANN || p->kind[k] == PLU_ROBIN) return fmax(3 * monomials, d == 3 ? 60 : 0);
    return 2 * monomials;
}

/* DC-PSE is stable with 3.1 spacings at order 2 and 4.6 at order 4. */
static plu_status choose_stencils(solving *s) {
    static const double ball_volume[] = {2, 3.14, 4};
    int d = s->problem.points.dimension;
    s->method = cli_value(s->job, "method") ? cli_value(s->job, "method") : "dcpse", s->order = 2;
    bool dcpse = strcmp(s->method, "dcpse") == 0;
    if (!dcpse && strcmp(s->method, "rbffd") != 0)
        return cli_fail(s->job, PLU_ERR_ARG, "--method takes dcpse or rbffd, not '%.60s'", s->method);
    CLI_CHECK(cli_number_flag(s->job, "order", dcpse ? 1 : 2, 12, true, &s->order));
    CLI_CHECK(cli_number_flag(s->job, "radius", 1e-150, 1e150, false, &s->radius));
    CLI_CHECK(cli_number_flag(s->job, "neighbors", 1, 20000, true, &s->neighbors));
    if (s->radius > 0 && s->neighbors > 0)
        return cli_fail(s->job, PLU_ERR_ARG, "give --radius or --neighbors, not both");
    if (s->radius > 0 || s->neighbors > 0) return PLU_OK;
    double spacings = 1.6 + 0.75 * s->order;
    if (dcpse && s->problem.spacing > 0)
        s->radius = spacings * s->problem.spacing;
    else
        s->neighbors =
            fmin(dcpse ? round(ball_volume[d - 1] * pow(spacings, d)) : rbffd_neighbors(&s->problem, s->order),
                 (double)s->problem.points.count - 1);
    return PLU_OK;
}

/* The cloud works where the solver was told to. */
static plu_status share_setting(plu_cloud *cloud, const cli_argument *given) {
    const char *flag = given->flag ? given->flag->name : "", *setting = strcmp(flag, "set") == 0 ? given->text : "";
    if (strcmp(flag, "device") == 0) return plu_cloud_set(cloud, "device", given->text);
    if (strncmp(setting, "device=", 7) == 0) return plu_cloud_set(cloud, "device", setting + 7);
    return strncmp(setting, "threads=", 8) == 0 ? plu_cloud_set(cloud, "threads", setting + 8) : PLU_OK;
}

static plu_status open_handles(solving *s) {
    CLI_CHECK(cli_create_solver(s->job, &s->solver));
    if (plu_cloud_create(&s->cloud) != PLU_OK) return cli_fail(s->job, PLU_ERR_NOMEM, "out of host memory");
    for (int k = 0; k < s->job->count; k++) CLI_CHECK(from_cloud(s, share_setting(s->cloud, &s->job->arguments[k])));
    CLI_CHECK(CLI_NEW(s->job, &s->u, s->problem.points.count));
    return from_cloud(s, plu_cloud_set_points(s->cloud, &s->problem.points));
}

/* Two equal points would have equal equations. */
static plu_status check_distinct(const solving *s) {
    const cli_poisson_problem *p = &s->problem;
    int d = p->points.dimension;
    plu_lists nearest;
    CLI_CHECK(from_cloud(s, plu_cloud_find_nearest(s->cloud, 1, NULL)));
    CLI_CHECK(from_cloud(s, plu_cloud_lists(s->cloud, PLU_HOST, &nearest)));
    for (int64_t k = 0; k < nearest.rows; k++) {
        int a = 0;
        while (a < d && p->coordinates[k * d + a] == p->coordinates[nearest.neighbor[k] * d + a]) a++;
        if (a == d && plu_table_line(p->table, k) == 0)
            return cli_fail_at(
                s->job, p, k, "%s",
                "two points are the same; merge them, by Coherence in Gmsh or Clean to Grid in ParaView");
        if (a == d)
            return cli_fail(s->job, PLU_ERR_FILE,
                            "%s:%" PRId64 ": the point is the same as on line %" PRId64 "; remove one of them", p->path,
                            plu_table_line(p->table, nearest.neighbor[k]), plu_table_line(p->table, k));
    }
    return PLU_OK;
}

static plu_status find_neighbors(solving *s) {
    if (s->problem.table) CLI_CHECK(check_distinct(s));
    return from_cloud(s, s->radius > 0 ? plu_cloud_find_within(s->cloud, s->radius, NULL)
                                       : plu_cloud_find_nearest(s->cloud, (int)s->neighbors, NULL));
}

static plu_status build_operator(solving *s) {
    const cli_poisson_problem *p = &s->problem;
    int64_t n = p->points.count;
    plu_dense normal = {n, p->points.dimension, .values = p->normal}, alpha = {n, 1, .values = p->alpha},
              beta = {n, 1, .values = p->beta};
    char order[16];
    (void)snprintf(order, sizeof order, "%d", (int)s->order);
    plu_operator_destroy(s->op);
    CLI_CHECK(plu_operator_create(s->cloud, &s->op));
    CLI_CHECK(plu_operator_set(s->op, "method", s->method));
    CLI_CHECK(plu_operator_set(s->op, "order", order));
    for (int a = 0; a < p->points.dimension; a++) {
        plu_term second = {.kind = PLU_DERIVATIVE};
        second.derivative[a] = 2;
        CLI_CHECK(plu_operator_add(s->op, -p->stretch[a] * p->stretch[a], &second));
    }
    CLI_CHECK(plu_operator_set_boundary(s->op, &(plu_boundary){n, p->kind, PLU_HOST, &normal, &alpha, &beta, 0}));
    return plu_operator_build(s->op);
}

/* In a grid of long cells a point's nearest neighbours lie on too few lines, and merely taking more of them is
 * unstable. Leaves the job's message alone if stretching does not help either. */
static plu_status build_stretched(solving *s) {
    bool stretched = false;
    if (s->radius == 0) CLI_CHECK(cli_square_cells(s->job, &s->problem, &stretched));
    if (!stretched) return PLU_SINGULAR;
    CLI_CHECK(from_cloud(s, plu_cloud_set_points(s->cloud, &s->problem.points)));
    plu_status status = build_operator(s);
    return status == PLU_SINGULAR ? status : from_cloud(s, status);
}

static plu_status find_weights(solving *s) {
    int32_t row = 0;
    int64_t failures = 0;
    plu_status status = from_cloud(s, build_operator(s));
    if (status == PLU_OK || !s->problem.table || plu_operator_failures(s->op, 1, &row, &failures) != PLU_OK ||
        failures == 0)
        return status;
    cli_set_message(s->job, "%s: %s (%" PRId64 " in all have no stencil; see --neighbors and --order)",
                    cli_place_of(&s->problem, row), s->job->message, failures);
    return status == PLU_SINGULAR ? build_stretched(s) : status;
}

static plu_status anchor(solving *s) {
    if (cli_is_anchored(&s->problem)) return PLU_OK;
    cli_warn(
        s->job,
        "warning: only fluxes are given, so u gets the mean 0, and f is shifted by the constant that balances them");
    return from_cloud(s, plu_operator_fix_mean(s->op, 0));
}

static plu_status assemble(solving *s) {
    double on_gpu = 0;
    plu_sparse a;
    CLI_CHECK(anchor(s));
    CLI_CHECK(from_cloud(s, plu_cloud_get(s->cloud, "on_gpu", &on_gpu)));
    return from_cloud(s, plu_operator_matrix(s->op, on_gpu > 0 ? PLU_DEVICE : PLU_HOST, &a));
}

static plu_status factor(solving *s) { return from_cloud(s, plu_operator_factor(s->op, s->solver)); }

static plu_status solve(solving *s) {
    int64_t n = s->problem.points.count;
    return from_cloud(s, plu_operator_solve(s->op, s->solver, &(plu_dense){n, 1, .values = s->problem.given},
                                            &(plu_dense){n, 1, .values = s->u}));
}

static plu_status run_phases(solving *s) {
    static plu_status (*const phases[PHASES])(solving *) = {find_neighbors, find_weights, assemble, factor, solve};
    plu_status status = PLU_OK;
    for (int phase = 0; phase < PHASES && status <= PLU_NEAR_SINGULAR; phase++) {
        double start = cli_seconds();
        status = phases[phase](s);
        s->seconds[phase] = cli_seconds() - start;
    }
    return status;
}

static plu_status warn_of_poor_stencils(const solving *s) {
    const double tolerated = 0.05;
    int64_t n = s->problem.points.count;
    double *u = NULL;
    CLI_CHECK(CLI_NEW(s->job, &u, 2 * n));
    plu_dense field = {n, 1, .values = u};
    cli_pose_trial(&s->problem, u, u + n);
    plu_status status = plu_operator_solve(s->op, s->solver, &field, &field);
    double error = cli_trial_error(&s->problem, u, u + n);
    free(u);
    if (status > PLU_INACCURATE) return from_cloud(s, status);
    if (error > tolerated)
        cli_warn(s->job,
                 "warning: a known smooth solution is missed by %.0f%% on these points, so u may be as far off; try "
                 "the other --method, another --order, more --neighbors or more points",
                 100 * error);
    return PLU_OK;
}

static void print_report(const solving *s, const cli_results *results, plu_status status) {
    static const char *const phase_names[PHASES] = {"neighbors", "weights", "assemble", "factor", "solve"};
    const cli_poisson_problem *p = &s->problem;
    double error = p->exact ? 0 : NAN, total = 0;
    for (int64_t k = 0; k < p->points.count && p->exact; k++) error = fmax(error, fabs(s->u[k] - p->exact[k]));
    cli_report report = cli_report_begin(s->job, p->path ? p->path : "lattice", status);
    cli_put_number(&report, "points", (double)p->points.count);
    cli_put_number(&report, "dim", p->points.dimension);
    cli_put_text(&report, "method", s->method);
    cli_put_number(&report, "order", s->order);
    cli_put_number(&report, "radius", s->radius > 0 ? s->radius : NAN);
    cli_put_number(&report, "neighbors", s->neighbors > 0 ? s->neighbors : NAN);
    cli_put_number(&report, "max_error", error);
    cli_put_results(&report, results);
    cli_begin_group(&report, "seconds");
    for (int phase = 0; phase < PHASES; phase++) {
        cli_put_number(&report, phase_names[phase], s->seconds[phase]);
        total += s->seconds[phase];
    }
    cli_put_number(&report, "total", total);
    cli_end_group(&report);
    cli_report_end(&report);
}

static plu_status run(cli_job *job) {
    plu_status status = PLU_OK;
    solving s = {.job = job};
    cli_results results;
    const char *output = cli_value(job, "output");
    CLI_TRY(cli_pose_poisson(job, &s.problem));
    CLI_TRY(choose_stencils(&s));
    CLI_TRY(open_handles(&s));
    plu_status outcome = run_phases(&s);
    if (outcome > PLU_INACCURATE) CLI_TRY(outcome);
    const plu_dense u = {s.problem.points.count, 1, .values = s.u};
    if (output && s.problem.table) CLI_TRY(cli_write_fields(job, s.problem.table, output, (const char *[]){"u"}, &u));
    if (output && !s.problem.table) CLI_TRY(cli_write_table(job, output, &s.problem.points, (const char *[]){"u"}, &u));
    cli_results_take(s.solver, &results);
    if (outcome == PLU_OK && s.problem.table) CLI_TRY(warn_of_poor_stencils(&s));
    print_report(&s, &results, outcome);
    status = outcome;
done:
    free(s.u);
    plu_operator_destroy(s.op);
    plu_cloud_destroy(s.cloud);
    plu_destroy(s.solver);
    cli_free_poisson(&s.problem);
    return status;
}

static const cli_flag flags[] = {
    CLI_FLAG_TABLE,
    {"dirichlet", "[GROUP=]V", "on a mesh: u = V on a group or, without one, on the rest of the boundary"},
    {"neumann", "[GROUP=]V", "du/dn = V; each value is a number or a point field"},
    {"robin", "[GROUP=]A,B,V", "A u + B du/dn = V"},
    {"source", "F", "on a mesh: f; by default the field f, or else 0"},
    {"lattice", "N", "instead of a table, solve a test problem on N jittered points a side"},
    {"dim", "D", "the lattice's dimension, from 1 to 3; 2 is the default"},
    {"boundary", "KIND", "the lattice's boundary: dirichlet (the default), mixed or robin"},
    {"method", "dcpse|rbffd", "how the stencils are found; dcpse is the default"},
    {"order", "R", "the order of accuracy; 2 is the default"},
    {"radius", "R", "make each stencil of the points within this distance"},
    {"neighbors", "K", "or of this many nearest points; by default the order decides"},
    CLI_FLAG_DEVICE,
    CLI_FLAG_SET,
    CLI_FLAG_JSON,
    {0}};

const cli_command cli_poisson = {
    "poisson", "[POINTS]", "Solve -Laplace u = f on a mesh, or a table of x, y, z, f, boundary, value, nx, ny, nz",
    0,         1,          flags,
    run};
