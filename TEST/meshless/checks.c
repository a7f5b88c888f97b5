/* checks.c: the estimate of the discretization error, the repair of unstable systems, and what a system with ghost
 * points looks like from outside. */
#include "meshless/shapes.h"

#define OK(call) MUST(call, plu_operator_message(op))
#define BAD(call, words) REFUSED(call, PLU_ERR_ARG, plu_operator_message(op), words)

/* The second field has a bump that is narrower than the spacing. */
static void test_inaccurate(void) {
    mesh m = mesh_of((const int[]){13, 13, 0}, 0.25, NULL);
    mesh_problem problem;
    pose_on_mesh(&m, PLU_NEUMANN, &problem);
    int64_t n = m.points.count, bump = 13 * 4 + 8;
    double *given = memcpy(NUMBERS(2 * n), problem.given, (size_t)n * sizeof *given), *u = NUMBERS(2 * n), before,
           after;
    for (int64_t p = 0; p < n; p++) {
        double s = 200 * pow(hypot(m.box[3 * p] - m.box[3 * bump], m.box[3 * p + 1] - m.box[3 * bump + 1]), 2);
        given[n + p] = problem.boundary.kind[p] == PLU_INTERIOR ? 800 * (1 - s) * exp(-s) : 0;
    }
    plu_dense one = field_of(n, 1, given), both = field_of(n, 2, given), found = field_of(n, 2, u);
    plu_operator *op = default_poisson(cloud_of(&m.points, NULL), "", &problem.boundary);
    plu_solver *solver = new_solver();
    double *sources = memcpy(NUMBERS(2 * n), problem.source, (size_t)n * sizeof *given);
    OK(plu_operator_set_source(op, &(plu_dense){n, 2, .values = sources}));
    OK(plu_operator_build(op));
    OK(plu_operator_factor(op, solver));
    PLU_EXPECT(isnan(result_of(op, "error_estimate")));
    REFUSED(plu_operator_solve(op, solver, &both, &found), PLU_INACCURATE, plu_operator_message(op),
            "most of all at point");
    PLU_EXPECT(result_of(op, "error_estimate") > 0.1 && largest_difference(n, u, problem.exact) < 0.01);
    const double *worst = m.box + 3 * (int64_t)result_of(op, "worst_point");
    PLU_EXPECT(hypot(worst[0] - m.box[3 * bump], worst[1] - m.box[3 * bump + 1]) < 0.15);
    OK(plu_operator_set(op, "error_tolerance", "100"));
    OK(plu_operator_solve(op, solver, &both, &found));

    /* The solver's results are those of the solution, and not of its check. */
    found.cols = 1;
    OK(plu_operator_set_source(op, NULL));
    OK(plu_operator_solve(op, solver, &one, &found));
    OK(plu_get(solver, "backward_error", &before));
    OK(plu_operator_set(op, "error_tolerance", "off"));
    OK(plu_operator_solve(op, solver, &one, &found));
    OK(plu_get(solver, "backward_error", &after));
    PLU_EXPECT(before == after && isnan(result_of(op, "error_estimate")));
    plu_destroy(solver);
    plu_operator_destroy(op);
    release_samples();
}

static void test_estimate(const char *options, bool single) {
    mesh m = mesh_of((const int[]){17, 17, 0}, 0.25, NULL);
    mesh_problem problem;
    pose_on_mesh(&m, PLU_ROBIN, &problem);
    int64_t n = m.points.count;
    plu_points points = single ? in_float(&m.points) : m.points;
    plu_operator *op = default_poisson(cloud_of(&points, NULL), options, &problem.boundary);
    OK(plu_operator_set_source(op, &(plu_dense){n, 1, .values = problem.source}));
    double error = largest_difference(n, solved(op, n, 1, problem.given), problem.exact),
           estimate = result_of(op, "error_estimate");
    PLU_EXPECT_THAT(estimate > error / 2 && estimate < 2 * error, "\"%s\": error %g, estimated as %g", options, error,
                    estimate);
    plu_operator_destroy(op);
    release_samples();
}

/* Waves of ever fewer points a period, through the errors at which the verdict turns. An estimate is no bound. */
static void test_coarse_waves(void) {
    enum { WAVES = 60 };
    mesh m = mesh_of((const int[]){13, 13, 0}, 0.25, NULL);
    mesh_problem problem;
    pose_on_mesh(&m, PLU_NEUMANN, &problem);
    int64_t n = m.points.count;
    double *u = NUMBERS(n), *exact = NUMBERS(n), *given = NUMBERS(n);
    int refused = 0;
    plu_operator *op = default_poisson(cloud_of(&m.points, NULL), "", &problem.boundary);
    plu_solver *solver = new_solver();
    OK(plu_operator_build(op));
    OK(plu_operator_factor(op, solver));
    for (int k = 0; k < WAVES; k++) {
        const double length = 4 + 6.0 * k / WAVES, w[2] = {length * cos(k), length * sin(k)};
        for (int64_t p = 0; p < n; p++) {
            const double *x = point_at(&m.points, p), phase = w[0] * x[0] + w[1] * x[1] + k;
            const int32_t kind = ((const int32_t *)problem.boundary.kind)[p];
            exact[p] = sin(phase);
            given[p] = kind == PLU_NEUMANN ? cos(phase) * (w[0] * m.normal[p] + w[1] * m.normal[n + p])
                                           : (kind == PLU_INTERIOR ? length * length : 1) * exact[p];
        }
        plu_status status =
            plu_operator_solve(op, solver, &(plu_dense){n, 1, .values = given}, &(plu_dense){n, 1, .values = u});
        const double error = largest_difference(n, exact, u);
        refused += status == PLU_INACCURATE;
        PLU_EXPECT_THAT(status == PLU_OK ? error <= 0.15 : status == PLU_INACCURATE && error > 0.03,
                        "wave %d: %s with an error of %g", k, plu_status_name(status), error);
    }
    PLU_EXPECT(refused > WAVES / 5 && refused < WAVES - WAVES / 5);
    plu_destroy(solver);
    plu_operator_destroy(op);
    release_samples();
}

/* The flow around a sharp tip is found to a few per cent, though a few rows of the check disagree wildly on it. */
static void test_no_false_alarm(void) {
    mesh m = mesh_of((const int[]){25, 37, 0}, 0, layers_at_tip);
    mesh_problem problem;
    pose_on_mesh(&m, PLU_NEUMANN, &problem);
    int64_t n = m.points.count;
    for (int64_t p = 0; p < n; p++) {
        problem.exact[p] = m.box[3 * p];
        problem.given[p] = m.box[3 * p] == 1;
        if (m.box[3 * p] == 1) ((int32_t *)problem.boundary.kind)[p] = PLU_DIRICHLET;
    }
    plu_operator *op = default_poisson(cloud_of(&m.points, NULL), "", &problem.boundary);
    double error = largest_difference(n, solved(op, n, 1, problem.given), problem.exact),
           estimate = result_of(op, "error_estimate");
    PLU_EXPECT_THAT(error < 0.05 && estimate > error / 3 && estimate < 3 * error, "error %g, estimated as %g", error,
                    estimate);
    plu_operator_destroy(op);
    release_samples();
}

/* The first stencils do poorly in a coarse pipe. */
static void test_repair(void) {
    mesh m = mesh_of((const int[]){24, 4, 8}, 0.2, split_pipe);
    mesh_problem problem;
    pose_on_mesh(&m, PLU_NEUMANN, &problem);
    int64_t n = m.points.count;
    double errors[2];
    for (int k = 0; k < 2; k++) {
        plu_operator *op =
            default_poisson(cloud_of(&m.points, NULL), k ? "" : "error_tolerance=off", &problem.boundary);
        OK(plu_operator_set_source(op, &(plu_dense){n, 1, .values = problem.source}));
        errors[k] = largest_difference(n, solved(op, n, 1, problem.given), problem.exact);
        PLU_EXPECT(result_of(op, "repaired") == k);
        plu_operator_destroy(op);
    }
    PLU_EXPECT_THAT(errors[1] < errors[0] / 10, "error %g, and %g after the repair", errors[0], errors[1]);
    release_samples();
}

/* Around the pole of a polar grid, stencils lie on two circles, where degree 4 is nearly singular. */
static void test_pole(void) {
    enum { RAYS = 40, RINGS = 20, N = 1 + RAYS * RINGS };
    double *x = NUMBERS(2 * N), *given = NUMBERS(N);
    int32_t *kind = sample_memory(N, sizeof *kind);
    for (int p = 1; p < N; p++) {
        int ring = (p - 1) / RAYS + 1;
        x[2 * p] = ring * cos(2 * M_PI * (p - 1) / RAYS) / RINGS,
              x[2 * p + 1] = ring * sin(2 * M_PI * (p - 1) / RAYS) / RINGS;
        kind[p] = ring == RINGS;
    }
    plu_points points = points_of(N, 2, x);
    const double *exact = sampled(&points, wave);
    for (int p = 0; p < N; p++) given[p] = kind[p] ? exact[p] : 13 * exact[p];
    plu_operator *op = default_poisson(cloud_of(&points, NULL), "", &(plu_boundary){.count = N, .kind = kind});
    double error = largest_difference(N, solved(op, N, 1, given), exact);
    PLU_EXPECT_THAT(error < 0.005, "error %g", error);
    plu_operator_destroy(op);
    release_samples();
}

/* Fluxes alone: the mean is that of the points, and the matrix with its right side is the system that is solved. */
static void test_matrix(const char *options, int64_t ghosts) {
    mesh m = mesh_of((const int[]){13, 13, 0}, 0.25, NULL);
    mesh_problem problem;
    int64_t n = m.points.count;
    double *nowhere = NUMBERS(3 * n);
    for (int64_t k = 0; k < 3 * n; k++) nowhere[k] = 1; /* on the side where u is given */
    m.box = nowhere;
    pose_on_mesh(&m, PLU_NEUMANN, &problem);
    plu_operator *op = default_poisson(cloud_of(&m.points, NULL), options, &problem.boundary);
    plu_solver *solver = new_solver();
    plu_sparse a;
    OK(plu_operator_fix_mean(op, 0));
    double *u = solved(op, n, 1, problem.given), mean = 0;
    OK(plu_operator_matrix(op, PLU_HOST, &a));
    PLU_REQUIRE(result_of(op, "ghost_points") == (double)ghosts && a.rows == n + ghosts + 1 && a.cols == a.rows);
    plu_dense x = field_of(a.rows, 1, NUMBERS(a.rows)), given = field_of(n, 1, problem.given);
    OK(plu_operator_right_side(op, &given, &x));
    MUST(plu_factor(solver, &a) || plu_solve(solver, PLU_NO_TRANSPOSE, &x, &x), plu_message(solver));
    PLU_EXPECT(largest_difference(n, x.values, u) < 1e-10);
    for (int64_t p = 0; p < n; p++) mean += problem.exact[p] / (double)n;
    for (int64_t p = 0; p < n; p++) u[p] += mean;
    PLU_EXPECT_THAT(largest_difference(n, u, problem.exact) < 0.01, "error %g",
                    largest_difference(n, u, problem.exact));
    /* The operator itself takes no ghosts. */
    OK(plu_operator_apply(op, &(plu_dense){n, 1, .values = problem.exact}, &(plu_dense){n, 1, .values = u}));
    PLU_EXPECT(largest_difference(n, u, problem.given) < 0.2);
    OK(plu_operator_set_source(op, &(plu_dense){n, 2, .values = m.normal}));
    if (ghosts) BAD(plu_operator_right_side(op, &given, &x), "the source is 169 by 2");
    plu_destroy(solver);
    plu_operator_destroy(op);
    release_samples();
}

static void sheet(double *x) { x[1] /= 30; }

static void test_sheet_needs_source(void) {
    mesh m = mesh_of((const int[]){30, 2, 0}, 0, sheet);
    mesh_problem problem;
    pose_on_mesh(&m, PLU_NEUMANN, &problem);
    plu_dense given = field_of(60, 1, problem.given), source = field_of(60, 1, problem.source);
    plu_operator *op = default_poisson(cloud_of(&m.points, NULL), "", &problem.boundary);
    plu_solver *solver = new_solver();
    OK(plu_operator_build(op));
    OK(plu_operator_factor(op, solver));
    BAD(plu_operator_solve(op, solver, &given, &given), "no interior neighbour");
    OK(plu_operator_set_source(op, &source));
    OK(plu_operator_solve(op, solver, &given, &given));
    PLU_EXPECT_THAT(largest_difference(60, problem.given, problem.exact) < 0.01, "error %g",
                    largest_difference(60, problem.given, problem.exact));
    plu_destroy(solver);
    plu_operator_destroy(op);
    release_samples();
}

/* Four times the points take four times the entries, and the error falls with the fourth power of the spacing. */
static void test_growth(void) {
    double entries[2], errors[2];
    for (int k = 0; k < 2; k++) {
        mesh m = mesh_of((const int[]){32 << k, 32 << k, 0}, 0.25, NULL);
        mesh_problem problem;
        pose_on_mesh(&m, PLU_DIRICHLET, &problem);
        plu_operator *op = default_poisson(cloud_of(&m.points, NULL), "", &problem.boundary);
        errors[k] = largest_difference(m.points.count, solved(op, m.points.count, 1, problem.given), problem.exact);
        entries[k] = result_of(op, "pairs") / pow((32 << k) - 2, 2);
        plu_operator_destroy(op);
        release_samples();
    }
    PLU_EXPECT_THAT(entries[0] == 30 && entries[1] == 30 && errors[1] < errors[0] / 10, "errors %g and %g", errors[0],
                    errors[1]);
}

int main(int argc, char **argv) {
    device = plu_test_device(argc, argv);
    test_inaccurate();
    test_estimate("", false);
    test_estimate("order=2", true);
    test_estimate("method=dcpse", false);
    if (affordable(2000)) test_coarse_waves();
    if (affordable(2000)) test_no_false_alarm();
    if (affordable(2000)) test_repair();
    if (affordable(2000)) test_pole();
    test_matrix("", 48);
    test_matrix("ghost_points=off order=4 neighbors=45", 0);
    test_sheet_needs_source();
    if (affordable(4096)) test_growth();
    return plu_test_finish();
}
