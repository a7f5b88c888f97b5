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
    double order, radius, neighbors; /* 0 where the library chooses */
    double *u, seconds[PHASES];
} solving;

static plu_status from_cloud(const solving *s, plu_status status) {
    return cli_relay(s->job, status, plu_cloud_message(s->cloud));
}

static plu_status pose(cli_job *job, cli_poisson_problem *problem) {
    bool lattice = cli_value(job, "lattice");
    *problem = (cli_poisson_problem){.path = cli_operand(job, 0)};
    if (lattice == (problem->path != NULL))
        return cli_fail(job, PLU_ERR_ARG, "poisson needs either a table of points or --lattice N");
    if (lattice && cli_has_mesh_flags(job))
        return cli_fail(job, PLU_ERR_ARG, "--dirichlet, --neumann, --robin and --source go with a mesh");
    if (lattice) return cli_pose_on_lattice(job, problem);
    if (cli_value(job, "dim") || cli_value(job, "boundary"))
        return cli_fail(job, PLU_ERR_ARG, "--dim and --boundary go with --lattice; a table has its own");
    return cli_read_poisson(job, problem);
}

/* The lattice has the stencils of the reference figures. DC-PSE is stable with 3.1 spacings at order 2 and 4.6 at
 * order 4. RBF-FD takes two points for each monomial, and three with fluxes. */
static void choose_lattice_stencils(solving *s) {
    const cli_poisson_problem *p = &s->problem;
    double order = s->order > 0 ? s->order : 2, monomials = 1, each = 2;
    for (int a = 1; a <= p->points.dimension; a++) monomials = monomials * (order + a) / a;
    for (int64_t k = 0; k < p->points.count; k++) each = p->kind[k] >= PLU_NEUMANN ? 3 : each;
    if (strcmp(s->method, "dcpse") == 0) s->radius = (1.6 + 0.75 * order) * p->spacing;
    if (strcmp(s->method, "rbffd") == 0) s->neighbors = fmin(each * monomials, (double)p->points.count - 1);
}

static plu_status choose_stencils(solving *s) {
    bool lattice = s->problem.spacing > 0;
    s->method = cli_value(s->job, "method");
    if (!s->method) s->method = lattice || cli_value(s->job, "radius") ? "dcpse" : "auto";
    bool dcpse = strcmp(s->method, "dcpse") == 0, automatic = strcmp(s->method, "auto") == 0;
    if (!dcpse && !automatic && strcmp(s->method, "rbffd") != 0)
        return cli_fail(s->job, PLU_ERR_ARG, "--method takes auto, dcpse or rbffd, not '%.60s'", s->method);
    CLI_CHECK(cli_number_flag(s->job, "order", dcpse ? 1 : 2, 12, true, &s->order));
    CLI_CHECK(cli_number_flag(s->job, "radius", 1e-150, 1e150, false, &s->radius));
    CLI_CHECK(cli_number_flag(s->job, "neighbors", 1, lattice ? 20000 : 2000, true, &s->neighbors));
    if (s->radius > 0 && (s->neighbors > 0 || automatic))
        return cli_fail(s->job, PLU_ERR_ARG, "give --radius or %s, not both",
                        automatic ? "--method auto" : "--neighbors");
    if (lattice && s->radius == 0 && s->neighbors == 0) choose_lattice_stencils(s);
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

/* Two equal points would have equal equations. The search is made in a
 * copy of the cloud, so that the operator does not take it for its stencils. */
static plu_status check_distinct(const solving *s) {
    const cli_poisson_problem *p = &s->problem;
    size_t d = (size_t)p->points.dimension;
    plu_cloud *copy = NULL;
    plu_lists nearest = {0};
    if (plu_cloud_create(&copy) != PLU_OK) return cli_fail(s->job, PLU_ERR_NOMEM, "out of host memory");
    plu_status status = plu_cloud_copy(s->cloud, copy);
    if (status == PLU_OK) status = plu_cloud_find_nearest(copy, 1, NULL);
    if (status == PLU_OK) status = plu_cloud_lists(copy, PLU_HOST, &nearest);
    status = cli_relay(s->job, status, plu_cloud_message(copy));
    for (int64_t k = 0; status == PLU_OK && k < nearest.rows; k++) {
        size_t a = 0;
        while (a < d && p->coordinates[(size_t)k * d + a] == p->coordinates[(size_t)nearest.neighbor[k] * d + a]) a++;
        if (a == d && plu_table_line(p->table, k) == 0)
            status =
                cli_fail_at(s->job, p, k, "%s",
                            "two points are the same; merge them, by Coherence in Gmsh or Clean to Grid in ParaView");
        else if (a == d)
            status = cli_fail(s->job, PLU_ERR_FILE,
                              "%s:%" PRId64 ": the point is the same as on line %" PRId64 "; remove one of them",
                              p->path, plu_table_line(p->table, nearest.neighbor[k]), plu_table_line(p->table, k));
    }
    plu_cloud_destroy(copy);
    return status;
}

static bool takes_nearest(const solving *s) {
    return s->problem.spacing > 0 && s->neighbors > 0 && strcmp(s->method, "auto") != 0;
}

/* Without a search the operator finds its own. */
static plu_status find_neighbors(solving *s) {
    if (s->problem.table) CLI_CHECK(check_distinct(s));
    if (s->problem.elements.rows > 0)
        CLI_CHECK(from_cloud(s, plu_cloud_set_connectivity(s->cloud, &s->problem.elements)));
    if (s->radius > 0) return from_cloud(s, plu_cloud_find_within(s->cloud, s->radius, NULL));
    return takes_nearest(s) ? from_cloud(s, plu_cloud_find_nearest(s->cloud, (int)s->neighbors, NULL)) : PLU_OK;
}

/* 0 leaves the default. */
static plu_status set_count(plu_operator *op, const char *option, double count) {
    char text[16];
    (void)snprintf(text, sizeof text, "%d", (int)count);
    return count > 0 ? plu_operator_set(op, option, text) : PLU_OK;
}

static plu_status build_operator(solving *s) {
    const cli_poisson_problem *p = &s->problem;
    int64_t n = p->points.count;
    plu_dense normal = {n, p->points.dimension, .values = p->normal}, alpha = {n, 1, .values = p->alpha},
              beta = {n, 1, .values = p->beta};
    CLI_CHECK(plu_operator_create(s->cloud, &s->op));
    CLI_CHECK(plu_operator_set(s->op, "method", s->method));
    CLI_CHECK(plu_operator_set(s->op, "error_tolerance", cli_value(s->job, "error-tolerance")));
    CLI_CHECK(set_count(s->op, "order", s->order));
    CLI_CHECK(set_count(s->op, "neighbors", takes_nearest(s) ? 0 : s->neighbors));
    CLI_CHECK(plu_operator_add(s->op, -1, &(plu_term){.kind = PLU_LAPLACIAN}));
    CLI_CHECK(plu_operator_set_boundary(s->op, &(plu_boundary){n, p->kind, PLU_HOST, &normal, &alpha, &beta, 0}));
    if (p->source) CLI_CHECK(plu_operator_set_source(s->op, &(plu_dense){n, 1, .values = p->source}));
    return plu_operator_build(s->op);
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
    return status;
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

static double result_of(const solving *s, const char *key) {
    double value = NAN;
    return plu_operator_get(s->op, key, &value) == PLU_OK ? value : NAN;
}

static void print_report(const solving *s, const cli_results *results, plu_status status) {
    static const char *const phase_names[PHASES] = {"neighbors", "weights", "assemble", "factor", "solve"};
    const cli_poisson_problem *p = &s->problem;
    double error = p->exact ? 0 : NAN, total = 0;
    for (int64_t k = 0; k < p->points.count && p->exact; k++) error = fmax(error, fabs(s->u[k] - p->exact[k]));
    cli_report report = cli_report_begin(s->job, p->path ? p->path : "lattice", status);
    cli_put_number(&report, "points", (double)p->points.count);
    cli_put_number(&report, "dim", p->points.dimension);
    cli_put_text(&report, "method", result_of(s, "by_rbffd") > 0 ? "rbffd" : "dcpse");
    cli_put_number(&report, "order", result_of(s, "order"));
    cli_put_number(&report, "radius", s->radius > 0 ? s->radius : NAN);
    cli_put_number(&report, "neighbors", s->radius > 0 ? NAN : result_of(s, "most_neighbors"));
    cli_put_number(&report, "repaired", result_of(s, "repaired"));
    cli_put_number(&report, "error_estimate", result_of(s, "error_estimate"));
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
    CLI_TRY(pose(job, &s.problem));
    CLI_TRY(choose_stencils(&s));
    CLI_TRY(open_handles(&s));
    plu_status outcome = run_phases(&s);
    if (outcome > PLU_INACCURATE) CLI_TRY(outcome);
    const plu_dense u = {s.problem.points.count, 1, .values = s.u};
    if (output && s.problem.table) CLI_TRY(cli_write_fields(job, s.problem.table, output, (const char *[]){"u"}, &u));
    if (output && !s.problem.table) CLI_TRY(cli_write_table(job, output, &s.problem.points, (const char *[]){"u"}, &u));
    cli_results_take(s.solver, &results);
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
    {"method", "auto|dcpse|rbffd",
     "how the weights are found; the default is auto, and dcpse with --lattice or --radius"},
    {"order", "R", "the order of accuracy; by default the method decides"},
    {"radius", "R", "make each stencil of the points within this distance"},
    {"neighbors", "K", "or of this many points; by default the order decides"},
    {"error-tolerance", "SHARE", "the estimated error over the largest |u| above which u is inaccurate; 0.1, or off"},
    CLI_FLAG_DEVICE,
    CLI_FLAG_SET,
    CLI_FLAG_JSON,
    {0}};

const cli_command cli_poisson = {
    "poisson", "[POINTS]", "Solve -Laplace u = f on a mesh, or a table of x, y, z, f, boundary, value, nx, ny, nz",
    0,         1,          flags,
    run};
