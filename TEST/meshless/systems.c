/* systems.c: from points to solved equations, against reference errors and manufactured solutions. */
#include "meshless/samples.h"

#define OK(call) MUST(call, plu_cloud_message(cloud))

static const plu_term LAPLACIAN = {.kind = PLU_LAPLACIAN};

typedef struct {
    poisson_setup setup;
    double error;
    int64_t nnz; /* with identity rows; 0 if there is no reference */
} reference;

static const reference references[] = {
    {{2, 17, "", 3.1, PLU_DIRICHLET}, 5.4078e-3, 0},
    {{2, 33, "dirichlet=identity", 3.1, PLU_DIRICHLET}, 1.3876e-3, 0},
    {{2, 65, "", 3.1, PLU_DIRICHLET}, 3.4857e-4, 121359},
    {{2, 17, "dirichlet=identity", 3.1, PLU_NEUMANN}, 5.6748e-3, 0},
    {{2, 33, "", 3.1, PLU_NEUMANN}, 1.3642e-3, 0},
    {{2, 65, "", 3.1, PLU_NEUMANN}, 3.5979e-4, 123607},
    {{2, 17, "", 3.1, PLU_ROBIN}, 5.5936e-3, 0},
    {{2, 33, "", 3.1, PLU_ROBIN}, 1.3685e-3, 0},
    {{2, 65, "", 3.1, PLU_ROBIN}, 3.5681e-4, 123607},
    {{2, 17, "order=4", 4.6, PLU_DIRICHLET}, 1.3873e-4, 0},
    {{2, 33, "order=4", 4.6, PLU_DIRICHLET}, 9.7730e-6, 0},
    {{2, 65, "order=4", 4.6, PLU_DIRICHLET}, 6.7091e-7, 261033},
    {{2, 17, "order=4", 4.6, PLU_NEUMANN}, 2.4376e-4, 0},
    {{2, 33, "order=4", 4.6, PLU_NEUMANN}, 1.1316e-5, 0},
    {{2, 65, "order=4", 4.6, PLU_NEUMANN}, 7.8670e-7, 265655},
    {{3, 9, "", 3.1, PLU_DIRICHLET}, 2.4924e-2, 0},
    {{3, 13, "", 3.1, PLU_DIRICHLET}, 1.0795e-2, 0},
    {{3, 17, "", 3.1, PLU_DIRICHLET}, 6.1381e-3, 388169},
    {{3, 9, "", 3.1, PLU_NEUMANN}, 7.0402e-2, 0},
    {{3, 13, "", 3.1, PLU_NEUMANN}, 2.3515e-2, 0},
    {{3, 17, "", 3.1, PLU_NEUMANN}, 1.2658e-2, 420183},
    {{3, 9, "order=4", 4.6, PLU_DIRICHLET}, 1.1213e-3, 0},
    {{3, 13, "order=4", 4.6, PLU_DIRICHLET}, 3.8251e-4, 0},
    {{3, 17, "order=4", 4.6, PLU_DIRICHLET}, 1.5523e-4, 1163036},
    {{3, 21, "order=4", 4.6, PLU_DIRICHLET}, 6.5278e-5, 0},
    {{3, 9, "order=4", 4.6, PLU_NEUMANN}, 3.6118e-3, 0},
    {{3, 13, "order=4", 4.6, PLU_NEUMANN}, 9.9447e-4, 0},
    {{3, 17, "order=4", 4.6, PLU_NEUMANN}, 3.3247e-4, 1259611},
    {{2, 17, "method=rbffd", -13, PLU_DIRICHLET}, 2.493e-3, 0},
    {{2, 33, "method=rbffd", -13, PLU_DIRICHLET}, 8.796e-4, 0},
    {{2, 65, "method=rbffd", -13, PLU_DIRICHLET}, 1.600e-4, 0},
    {{2, 17, "method=rbffd order=4", -31, PLU_DIRICHLET}, 5.125e-5, 0},
    {{2, 33, "method=rbffd order=4", -31, PLU_DIRICHLET}, 2.570e-6, 0},
    {{2, 65, "method=rbffd order=4", -31, PLU_DIRICHLET}, 1.440e-7, 0},
};

static void check_reference(const reference *r, plu_type type, double share) {
    const poisson_setup *s = &r->setup;
    if (!affordable_setup(s)) return;
    plu_points points = lattice(s->n, s->dimension, JITTERED), given = type == PLU_FLOAT ? in_float(&points) : points;
    poisson problem;
    plu_sparse a;
    pose_poisson(&points, s->sides, &problem);
    plu_operator *op = poisson_operator(s, &given, &problem);
    double error = largest_difference(points.count, solved(op, points.count, 1, problem.given), problem.exact);
    PLU_EXPECT_THAT(fabs(error - r->error) <= share * r->error, "%d^%d points, %s, kind %d: error %.5e, not %.5e", s->n,
                    s->dimension, s->options, (int)s->sides, error, r->error);
    if (r->nnz) {
        MUST(plu_operator_set(op, "dirichlet", "identity"), plu_operator_message(op));
        /* The pattern is the same, and comes sooner. */
        MUST(plu_operator_set(op, "order", "1"), plu_operator_message(op));
        MUST(plu_operator_build(op), plu_operator_message(op));
    }
    MUST(plu_operator_matrix(op, PLU_HOST, &a), plu_operator_message(op));
    PLU_EXPECT_THAT(a.type == type && (!r->nnz || a.nnz == r->nnz), "%ld entries, not %ld", (long)a.nnz, (long)r->nnz);
    plu_operator_destroy(op);
    release_samples();
}

/* With fluxes RBF-FD keeps up with DC-PSE. Rows that interpolate the other boundary points do not. */
static void test_rbffd_fluxes(const reference *r) {
    static const int nearest[2][2] = {{12, 30}, {30, 105}};
    poisson_setup s = r->setup;
    bool fourth = strstr(s.options, "order=4");
    if (s.sides == PLU_DIRICHLET || (s.dimension == 3 && s.n > (fourth ? 9 : 13))) return;
    s.options = fourth ? "method=rbffd order=4" : "method=rbffd", s.support = -nearest[s.dimension - 2][fourth];
    if (!affordable_setup(&s)) return;
    double error = poisson_error(s, 0.2);
    PLU_EXPECT_THAT(error < 1.5 * r->error, "%d^%d points, %s, kind %d: error %.2e against DC-PSE's %.2e", s.n,
                    s.dimension, s.options, (int)s.sides, error, r->error);
}

/* Float factors of the difference form need no more than refinement to reach double precision. */
static void test_mixed_precision(const poisson_setup *setup) {
    static const char *const unneeded[] = {"refactorizations", "gmres_steps", "replaced_pivots"};
    if (!affordable_setup(setup)) return;
    plu_points points = lattice(setup->n, setup->dimension, JITTERED);
    poisson problem;
    pose_poisson(&points, setup->sides, &problem);
    plu_operator *op = poisson_operator(setup, &points, &problem);
    plu_dense given = field_of(points.count, 1, problem.given);
    plu_solver *solver = new_solver();
    double value = 0;
    MUST(plu_set(solver, "precision", "mixed"), plu_message(solver));
    MUST(plu_set(solver, "tolerance", "1e-15"), plu_message(solver));
    MUST(plu_operator_build(op), plu_operator_message(op));
    MUST(plu_operator_factor(op, solver), plu_operator_message(op));
    MUST(plu_operator_solve(op, solver, &given, &given), plu_operator_message(op));
    for (int k = 0; k < 3; k++) PLU_EXPECT(plu_get(solver, unneeded[k], &value) == PLU_OK && value == 0);
    PLU_EXPECT_THAT(plu_get(solver, "refinement_steps", &value) == PLU_OK && value >= 1 && value <= 2, "%g", value);
    plu_destroy(solver);
    plu_operator_destroy(op);
}

static double ripple(const double *x, int dimension) {
    return (void)dimension, sin(2 * M_PI * x[0]) * cos(2 * M_PI * x[1]);
}

static void test_periodic(const char *options, double spacings, const double errors[3]) {
    plu_box box = periodic_box(2);
    for (int k = 0, n = 16; k < 3 && affordable(n * n); k++, n *= 2) {
        plu_points points = lattice(n, 2, PERIODIC);
        plu_cloud *cloud = cloud_of(&points, &box);
        plu_solver *solver = new_solver();
        double *exact = sampled(&points, ripple), *f = NUMBERS(n * n), mean = 0;
        for (int p = 0; p < n * n; p++) f[p] = 8 * M_PI * M_PI * exact[p], mean += exact[p] / (n * n);
        for (int p = 0; p < n * n; p++) exact[p] -= mean;
        OK(plu_cloud_find_within(cloud, spacings / n, NULL));
        plu_operator *op = operator_of(cloud, options, -1, LAPLACIAN);
        OK(plu_operator_build(op));
        REFUSED(plu_operator_factor(op, solver), PLU_SINGULAR, plu_operator_message(op), "fix its mean");
        OK(plu_operator_fix_mean(op, 0));
        CLOSE(largest_difference(n * n, solved(op, n * n, 1, f), exact), errors[k], 1e-3);
        plu_destroy(solver);
        plu_operator_destroy(op);
        plu_cloud_destroy(cloud);
    }
}

/* For u = s (x^2 + xy) and v = s (y^2 - x), with s = 1 and -2:  -(1 + x) Laplace u + v = f  and  -Laplace v + du/dx =
 * g. u is given on the boundary. So is v, but on x = 1, where it is 2 v + (1 + y) dv/dn. */
typedef struct {
    int32_t *kinds[2];
    double *stiffness, *normal, *alpha, *beta, *given, *exact;
} coupled;

static coupled pose_coupled(const plu_points *points) {
    int64_t n = points->count;
    coupled c = {{sample_memory(n, 4), sample_memory(n, 4)},
                 NUMBERS(n),
                 NUMBERS(2 * n),
                 NUMBERS(n),
                 NUMBERS(n),
                 NUMBERS(4 * n),
                 NUMBERS(4 * n)};
    for (int64_t p = 0; p < n; p++) {
        double x = point_at(points, p)[0], y = point_at(points, p)[1], u = x * x + x * y, v = y * y - x;
        bool wall = x == 0 || x == 1 || y == 0 || y == 1;
        c.kinds[0][p] = wall, c.kinds[1][p] = x == 1 ? PLU_ROBIN : wall;
        c.stiffness[p] = 1 + x, c.normal[p] = 1, c.alpha[p] = 2, c.beta[p] = 1 + y;
        c.exact[p] = u, c.exact[n + p] = v;
        c.given[p] = wall ? u : -2 * (1 + x) + v, c.given[n + p] = x == 1 ? 2 * v - (1 + y) : wall ? v : -2 + 2 * x + y;
    }
    for (int64_t k = 0; k < 2 * n; k++) c.given[2 * n + k] = -2 * c.given[k], c.exact[2 * n + k] = -2 * c.exact[k];
    return c;
}

/* The exported system has rows scaled to 1, ascending columns, and the same solution. */
static void check_exported_system(plu_operator *op, int64_t n, const coupled *c) {
    plu_sparse a;
    plu_dense given = field_of(n, 2, c->given), b = field_of(2 * n, 1, NUMBERS(2 * n));
    MUST(plu_operator_matrix(op, PLU_HOST, &a), plu_operator_message(op));
    MUST(plu_operator_right_side(op, &given, &b), plu_operator_message(op));
    PLU_REQUIRE(a.rows == 2 * n && a.cols == 2 * n && a.index_type == PLU_INT32);
    const int32_t *start = a.row, *col = a.col;
    const double *values = a.values;
    for (int64_t i = 0; i < a.rows; i++) {
        double residual = ((double *)b.values)[i], largest = 0;
        for (int32_t k = start[i]; k < start[i + 1]; k++) {
            residual -= values[k] * c->exact[col[k] % 2 * n + col[k] / 2], largest = fmax(largest, fabs(values[k]));
            if (k > start[i] && col[k] <= col[k - 1]) largest = INFINITY;
        }
        PLU_EXPECT(fabs(residual) < 1e-12 && largest > 0 && largest < 1 + 1e-15);
    }
}

static void test_components(const char *options) {
    plu_points points = lattice(7, 2, JITTERED);
    int64_t n = points.count;
    coupled c = pose_coupled(&points);
    plu_dense stiffness = field_of(n, 1, c.stiffness), normal = field_of(n, 2, c.normal),
              alpha = field_of(n, 1, c.alpha), beta = field_of(n, 1, c.beta);
    plu_cloud *cloud = cloud_of(&points, NULL);
    OK(plu_cloud_find_nearest(cloud, 20, NULL));
    plu_operator *op = operator_of(cloud, options, -1, (plu_term){.kind = PLU_LAPLACIAN, .coefficient = &stiffness});
    OK(plu_operator_add(op, 1, &(plu_term){.input = 1}));
    OK(plu_operator_add(op, -1, &(plu_term){.kind = PLU_LAPLACIAN, .output = 1, .input = 1}));
    OK(plu_operator_add(op, 1, &(plu_term){.derivative = {1}, .output = 1}));
    OK(plu_operator_set_boundary(
        op, &(plu_boundary){n, c.kinds[0], .normal = &normal, .component = 1})); /* replaced below */
    OK(plu_operator_set_boundary(op,
                                 &(plu_boundary){n, to_device(c.kinds[0], (size_t)n * 4), .memory = device_memory()}));
    OK(plu_operator_set_boundary(op, &(plu_boundary){n, c.kinds[1], PLU_HOST, &normal, &alpha, &beta, 1}));
    PLU_EXPECT(largest_difference(4 * n, solved(op, n, 4, c.given), c.exact) < 1e-11);
    check_exported_system(op, n, &c);
    plu_operator_destroy(op);
    plu_cloud_destroy(cloud);
}

/* u = x^2 less its mean, from its flux alone. The arrays and the solver stay on the device. */
static void test_pure_neumann(void) {
    enum { N = 21 };
    plu_points points = lattice(N, 1, JITTERED);
    int32_t kinds[N] = {[0] = PLU_NEUMANN, [N - 1] = PLU_NEUMANN};
    double given[N], exact[N], mean = 0;
    for (int p = 0; p < N; p++) given[p] = p == 0 ? 0 : 2, mean += (exact[p] = pow(*point_at(&points, p), 2)) / N;
    for (int p = 0; p < N; p++) exact[p] -= mean;
    plu_dense normal = field_of(N, 1, (double[N]){[0] = -1, [N - 1] = 1}),
              u = {N, 1, to_device(given, sizeof given), .memory = device_memory()};
    plu_cloud *cloud = cloud_of(&points, NULL);
    plu_solver *solver = new_solver();
    OK(plu_cloud_find_nearest(cloud, 4, NULL));
    plu_operator *op = operator_of(cloud, "", 1, LAPLACIAN);
    OK(plu_operator_set_boundary(op, &(plu_boundary){N, kinds, .normal = &normal}));
    OK(plu_operator_build(op));
    REFUSED(plu_operator_factor(op, solver), PLU_SINGULAR, plu_operator_message(op), "fix its mean");
    OK(plu_operator_fix_mean(op, 0));
    REFUSED(plu_operator_solve(op, solver, &u, &u), PLU_ERR_ARG, plu_operator_message(op), "plu_operator_factor");
    OK(plu_set(solver, "device", device));
    OK(plu_operator_factor(op, solver));
    OK(plu_operator_solve(op, solver, &u, &u));
    PLU_EXPECT(largest_difference(N, to_host(u.values, sizeof given), exact) < 1e-12);
    plu_destroy(solver);
    plu_operator_destroy(op);
    plu_cloud_destroy(cloud);
}

static void test_no_boundary(void) {
    plu_points points = lattice(7, 2, JITTERED);
    plu_cloud *cloud = cloud_of(&points, NULL);
    plu_solver *solver = new_solver();
    OK(plu_cloud_find_nearest(cloud, 20, NULL));
    plu_operator *op = operator_of(cloud, "", 1, LAPLACIAN);
    OK(plu_operator_build(op));
    REFUSED(plu_operator_factor(op, solver), PLU_SINGULAR, plu_operator_message(op), "fix its mean");
    plu_destroy(solver);
    plu_operator_destroy(op);
    plu_cloud_destroy(cloud);
}

/* The second operator's factors must not pass for the first one's. */
static void test_shared_solver(void) {
    plu_points points = lattice(5, 1, PLAIN);
    plu_cloud *cloud = cloud_of(&points, NULL);
    plu_solver *solver = new_solver();
    plu_dense given = field_of(5, 1, sampled(&points, wave)), u = field_of(5, 1, NUMBERS(5));
    OK(plu_cloud_find_nearest(cloud, 4, NULL));
    plu_operator *ops[2];
    for (int k = 0; k < 2; k++) {
        ops[k] = operator_of(cloud, "", 1, (plu_term){.kind = PLU_DERIVATIVE});
        OK(plu_operator_add(ops[k], -1 - k, &LAPLACIAN));
        OK(plu_operator_build(ops[k]));
        OK(plu_operator_factor(ops[k], solver));
    }
    REFUSED(plu_operator_solve(ops[0], solver, &given, &u), PLU_ERR_ARG, plu_cloud_message(cloud), "does not hold");
    OK(plu_operator_solve(ops[1], solver, &given, &u));
    for (int k = 0; k < 2; k++) plu_operator_destroy(ops[k]);
    plu_destroy(solver);
    plu_cloud_destroy(cloud);
}

int main(int argc, char **argv) {
    device = plu_test_device(argc, argv);
    for (const reference *r = references; r < references + sizeof references / sizeof *r; r++) {
        check_reference(r, PLU_DOUBLE, 1e-3);
        test_rbffd_fluxes(r);
    }
    check_reference(&references[6], PLU_FLOAT, 1e-2);
    check_errors = false; /* the classic form is unfit for fluxes */
    check_reference(&(reference){{3, 13, "form=classic", 3.1, PLU_NEUMANN}, 0.36, 0}, PLU_DOUBLE, 0.005 / 0.36);
    check_errors = true;
    test_mixed_precision(&(poisson_setup){2, 17, "", 3.1, PLU_NEUMANN});
    test_mixed_precision(&(poisson_setup){3, 9, "", 3.1, PLU_NEUMANN});
    test_periodic("error_tolerance=0.2", 3.1, (double[]){1.418e-1, 3.297e-2, 8.204e-3});
    test_periodic("order=4", 4.6, (double[]){2.400e-2, 1.588e-3, 1.004e-4});
    test_components("");
    test_components("method=rbffd dirichlet=identity ghost_points=off");
    test_pure_neumann();
    test_no_boundary();
    test_shared_solver();
    release_samples();
    return plu_test_finish();
}
