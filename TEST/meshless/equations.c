/* equations.c: the defaults on other equations than Poisson's: heat steps, elasticity, convection, and on surfaces. */
#include "meshless/shapes.h"

#define OK(call) MUST(call, plu_operator_message(op))
#define BAD(call, words) REFUSED(call, PLU_ERR_ARG, plu_operator_message(op), words)

static const double PI = 3.14159265358979323846;

/* 50 implicit steps of u_t = Laplace u, whose solution is exp(-13 t) wave. */
static void test_heat(shape *layers, plu_boundary_kind walls, double dt, bool with_source) {
    mesh m = mesh_of((const int[]){25, 37, 0}, 0, layers);
    mesh_problem problem;
    pose_on_mesh(&m, walls, &problem);
    int64_t n = m.points.count;
    double *u = sampled(&m.points, wave), *source = NUMBERS(n), error = 0;
    plu_dense field = field_of(n, 1, u), sources = field_of(n, 1, source);
    plu_operator *op = default_poisson(cloud_of(&m.points, NULL), "", &problem.boundary);
    plu_solver *solver = new_solver();
    OK(plu_operator_add(op, 1 / dt, &(plu_term){.kind = PLU_DERIVATIVE}));
    OK(plu_operator_set_source(op, with_source ? &sources : NULL));
    OK(plu_operator_build(op));
    OK(plu_operator_factor(op, solver));
    for (int step = 1; step <= 50; step++) {
        double decay = exp(-13 * dt * step);
        for (int64_t p = 0; p < n; p++) {
            source[p] = u[p] / dt;
            u[p] = problem.boundary.kind[p] == PLU_INTERIOR ? source[p] : decay * problem.given[p];
        }
        OK(plu_operator_set_source(op, with_source ? &sources : NULL));
        OK(plu_operator_solve(op, solver, &field, &field));
        for (int64_t p = 0; p < n; p++) error = fmax(error, fabs(u[p] / decay - problem.exact[p]));
    }
    PLU_EXPECT_THAT(error < 0.01, "walls %d, dt %g, source %d: error %g", (int)walls, dt, with_source, error);
    OK(plu_operator_set_source(op, with_source ? NULL : &sources));
    if (walls != PLU_DIRICHLET) BAD(plu_operator_solve(op, solver, &field, &field), "call plu_operator_factor");
    plu_destroy(solver);
    plu_operator_destroy(op);
    release_samples();
}

static const double LAMBDA = 0.3 / 1.3 / 0.4, MU = 1 / 2.6, HOLE = 0.2;

/* A quarter of the square of side 2, without the hole. */
static void quarter_plate(double *x) {
    double angle = PI / 2 * x[0], c = x[0] == 1 ? 0 : cos(angle), s = sin(angle),
           radius = HOLE * pow(1 / fmax(c, s) / HOLE, x[1]);
    x[0] = radius * c, x[1] = radius * s;
}

/* Kirsch's displacement and stress under a unit tension along x. */
static void kirsch(const double *x, double u[2], double stress[2][2]) {
    double r = HOLE / hypot(x[0], x[1]), t = atan2(x[1], x[0]), kappa = (LAMBDA + 3 * MU) / (LAMBDA + MU), q = r * r;
    u[0] = HOLE / 8 / MU * ((kappa + 1) * (1 / r + 2 * r) * cos(t) + 2 * r * (1 - q) * cos(3 * t));
    u[1] = HOLE / 8 / MU * (((kappa - 3) / r + 2 * r * (1 - kappa)) * sin(t) + 2 * r * (1 - q) * sin(3 * t));
    stress[0][0] = 1 - 1.5 * q * cos(2 * t) - q * (1 - 1.5 * q) * cos(4 * t);
    stress[1][1] = -0.5 * q * cos(2 * t) + q * (1 - 1.5 * q) * cos(4 * t);
    stress[0][1] = stress[1][0] = -0.5 * q * sin(2 * t) - q * (1 - 1.5 * q) * sin(4 * t);
}

/* The traction, term by term. */
static void add_traction(plu_operator *op, const mesh *m) {
    int64_t n = m->points.count;
    plu_dense normal[2] = {field_of(n, 1, m->normal), field_of(n, 1, m->normal + n)}, both = field_of(n, 2, m->normal);
    for (int i = 0; i < 2; i++) {
        OK(plu_operator_add_flux(op, LAMBDA, &(plu_term){PLU_DIVERGENCE, .coefficient = &normal[i], .output = i}));
        OK(plu_operator_add_flux(op, MU, &(plu_term){PLU_ADVECTION, .coefficient = &both, .output = i, .input = i}));
        for (int j = 0; j < 2; j++)
            OK(plu_operator_add_flux(op, MU, &(plu_term){PLU_DERIVATIVE, {i == 0, i == 1}, &normal[j], i, j}));
    }
    BAD(plu_operator_add_flux(op, 1, &(plu_term){.kind = PLU_LAPLACIAN}), "first derivatives at most");
    BAD(plu_operator_add_flux(op, 1, &(plu_term){.kind = PLU_GRADIENT}), "one output");
    BAD(plu_operator_add_flux(op, 1, &(plu_term){.output = 2}), "component 2 has no boundary");
}

/* The lines of symmetry are rollers, and the rest has the traction, or u plus twice the traction. */
static double kirsch_error(int side, plu_boundary_kind rest, bool by_terms) {
    mesh m = mesh_of((const int[]){side, side, 0}, 0.25, quarter_plate);
    int64_t n = m.points.count;
    int32_t *kind = sample_memory(2 * n, sizeof *kind);
    double *given = NUMBERS(2 * n), *exact = NUMBERS(2 * n), *beta = NUMBERS(n);
    for (int64_t k = 0; k < 2 * n; k++) {
        int64_t p = k % n, i = k / n;
        double u[2], stress[2][2];
        kirsch(point_at(&m.points, p), u, stress);
        if (m.normal[p] != 0 || m.normal[n + p] != 0)
            kind[k] = point_at(&m.points, p)[i] == 0 ? PLU_DIRICHLET : (int32_t)rest;
        double traction = stress[i][0] * m.normal[p] + stress[i][1] * m.normal[n + p];
        exact[k] = u[i], beta[p] = 2, given[k] = (const double[]){0, 0, traction, u[i] + 2 * traction}[kind[k]];
    }
    plu_cloud *cloud = cloud_of(&m.points, NULL);
    plu_operator *op = NULL;
    plu_dense normal = field_of(n, 2, m.normal), betas = field_of(n, 1, beta);
    MUST(plu_operator_create(cloud, &op), plu_cloud_message(cloud));
    BAD(plu_operator_add_elasticity(op, -MU, MU), "no elastic solid");
    OK(plu_operator_add_elasticity(op, LAMBDA, MU));
    BAD(plu_operator_set_traction(op, LAMBDA, MU), "no boundary with normals");
    for (int i = 0; i < 2; i++)
        OK(plu_operator_set_boundary(op, &(plu_boundary){n, kind + i * n, PLU_HOST, &normal, NULL, &betas, i}));
    if (by_terms) add_traction(op, &m);
    if (!by_terms) OK(plu_operator_set_traction(op, LAMBDA, MU));
    double error =
        largest_difference(2 * n, solved(op, n, 2, given), exact) / largest_difference(2 * n, NUMBERS(2 * n), exact);
    plu_operator_destroy(op);
    plu_cloud_destroy(cloud);
    release_samples();
    return error;
}

static void test_kirsch(void) {
    for (int rest = PLU_NEUMANN; rest <= PLU_ROBIN; rest++) {
        double ready = kirsch_error(17, (plu_boundary_kind)rest, false);
        PLU_EXPECT_THAT(ready < 0.05, "kind %d: error %g", rest, ready);
        if (!emulated()) CLOSE(kirsch_error(17, (plu_boundary_kind)rest, true), ready, 1e-6);
    }
    if (!affordable(3000)) return;
    double coarse = kirsch_error(27, PLU_NEUMANN, false), fine = kirsch_error(55, PLU_NEUMANN, false);
    PLU_EXPECT_THAT(fine < 0.005 && fine < coarse / 4, "errors %g on 729 nodes and %g on 3,025", coarse, fine);
}

typedef enum { OUTFLOW_LAYER, FRONT, SMOOTH } flow;

/* sign (v . grad u - epsilon Laplace u) on a square. Returns by how much u leaves 0 .. 1, or the error of a smooth u.
 */
static double convect(int side, double peclet, flow kind_of_flow, double sign, const char *options) {
    mesh m = mesh_of((const int[]){side, side, 0}, 0.25, NULL);
    int64_t n = m.points.count;
    int32_t *kind = sample_memory(n, sizeof *kind);
    double *v = NUMBERS(2 * n), *given = NUMBERS(n), *exact = NUMBERS(n), epsilon = 0.5 / (side - 1) / peclet, off = 0;
    for (int64_t p = 0; p < n; p++) {
        double x = point_at(&m.points, p)[0], y = point_at(&m.points, p)[1];
        kind[p] = m.normal[p] != 0 || m.normal[n + p] != 0, v[p] = 0.8, v[n + p] = 0.6;
        exact[p] = kind_of_flow == SMOOTH ? sin(2 * x + y) : kind_of_flow == FRONT ? y > 0.2 + x / 2 && x < 1 : x == 1;
        given[p] = kind[p]                  ? exact[p]
                   : kind_of_flow == SMOOTH ? sign * (5 * epsilon * exact[p] + 2.2 * cos(2 * x + y))
                                            : 0;
    }
    plu_cloud *cloud = cloud_of(&m.points, NULL);
    plu_dense velocity = field_of(n, 2, v);
    plu_operator *op = operator_of(cloud, options, -sign * epsilon, (plu_term){.kind = PLU_LAPLACIAN});
    OK(plu_operator_add(op, sign, &(plu_term){PLU_ADVECTION, .coefficient = &velocity}));
    OK(plu_operator_set_boundary(op, &(plu_boundary){.count = n, .kind = kind}));
    const double *u = solved(op, n, 1, given);
    for (int64_t p = 0; p < n; p++)
        off = fmax(off, kind_of_flow == SMOOTH ? fabs(u[p] - exact[p]) : fmax(-u[p], u[p] - 1));
    plu_operator_destroy(op);
    plu_cloud_destroy(cloud);
    release_samples();
    return off;
}

/* On so few points a front is smeared, and the check says so. */
static void test_convection(int side) {
    const char *options = side < 30 ? "method=auto error_tolerance=off" : "method=auto";
    for (int k = 0; k < (emulated() ? 1 : 4); k++) {
        double peclet = k < 2 ? 17 : 1000, off = convect(side, peclet, (flow)(k % 2), k % 3 ? -1 : 1, options);
        PLU_EXPECT_THAT(off < 0.1, "Peclet number %g, flow %d: out of bounds by %g", peclet, k % 2, off);
    }
    if (side < 30) return;
    PLU_EXPECT(convect(side, 17, OUTFLOW_LAYER, 1, "method=auto upwind=off error_tolerance=off") > 0.5);
    double coarse = convect(side, 17, SMOOTH, 1, options), fine = convect(2 * side, 17, SMOOTH, 1, options);
    PLU_EXPECT_THAT(coarse < 0.02 && fine < 0.6 * coarse, "a smooth flow is off by %g, and then by %g", coarse, fine);
}

/* On the unit sphere u = xyz has -Laplace u = 12 u. Returns the errors of a solve and of the gradient. */
static void on_sphere(int64_t n, double errors[2]) {
    double *x = NUMBERS(3 * n), *normal = NUMBERS(3 * n), *u = NUMBERS(n), *f = NUMBERS(n), *gradient = NUMBERS(3 * n),
           *found = NUMBERS(3 * n);
    for (int64_t p = 0; p < n; p++) {
        double *at = x + 3 * p, z = 1 - (2 * (double)p + 1) / (double)n, angle = PI * (3 - sqrt(5)) * (double)p;
        at[0] = sqrt(1 - z * z) * cos(angle), at[1] = sqrt(1 - z * z) * sin(angle), at[2] = z;
        u[p] = at[0] * at[1] * at[2], f[p] = 13 * u[p];
        for (int a = 0; a < 3; a++)
            normal[a * n + p] = p % 2 ? at[a] : -2 * at[a],
                           gradient[a * n + p] = at[(a + 1) % 3] * at[(a + 2) % 3] - 3 * u[p] * at[a];
    }
    plu_points points = points_of(n, 3, x);
    plu_cloud *cloud = cloud_of(&points, NULL);
    plu_operator *op = operator_of(cloud, "method=auto", -1, (plu_term){.kind = PLU_LAPLACIAN});
    OK(plu_operator_add(op, 1, &(plu_term){.kind = PLU_DERIVATIVE}));
    BAD(plu_operator_set_surface(op, &(plu_dense){n, 3, .values = found}), "normal at point 0 is zero");
    OK(plu_operator_set_surface(op, &(plu_dense){n, 3, .values = normal}));
    errors[0] = largest_difference(n, solved(op, n, 1, f), u);
    plu_operator_clear(op);
    OK(plu_operator_set_surface(op, &(plu_dense){n, 3, .values = normal}));
    OK(plu_operator_add(op, 1, &(plu_term){.kind = PLU_GRADIENT}));
    OK(plu_operator_build(op));
    OK(plu_operator_apply(op, &(plu_dense){n, 1, .values = u}, &(plu_dense){n, 3, .values = found}));
    errors[1] = largest_difference(3 * n, found, gradient);
    OK(plu_operator_set(op, "method", "dcpse"));
    BAD(plu_operator_build(op), "a surface needs RBF-FD");
    plu_operator_destroy(op);
    plu_cloud_destroy(cloud);
    release_samples();
}

static void test_sphere(void) {
    double coarse[2], fine[2];
    on_sphere(300, coarse);
    PLU_EXPECT_THAT(coarse[0] < 2e-3 && coarse[1] < 1e-2, "errors %g and %g", coarse[0], coarse[1]);
    if (!affordable(1200)) return;
    on_sphere(1200, fine);
    PLU_EXPECT_THAT(fine[0] < coarse[0] / 8 && fine[1] < coarse[1] / 8, "errors %g and %g", fine[0], fine[1]);
}

/* On a torus whose tube has 16 points around it, a stencil spans a quarter turn each way. With the sum H of the
 * principal curvatures, -Laplace z = H n_z. */
static void test_torus(void) {
    enum { AROUND = 16, ALONG = 40, N = AROUND * ALONG };
    const double tube = 0.4;
    double *x = NUMBERS(3 * N), *normal = NUMBERS(3 * N), *u = NUMBERS(N), *f = NUMBERS(N);
    for (int p = 0; p < N; p++) {
        int ring = p / AROUND;
        double v = 2 * PI * (p % AROUND + 0.5 * (ring % 2)) / AROUND, w = 2 * PI * ring / ALONG,
               radius = 1 + tube * cos(v);
        x[3 * p] = radius * cos(w), x[3 * p + 1] = radius * sin(w), u[p] = x[3 * p + 2] = tube * sin(v);
        normal[p] = cos(v) * cos(w), normal[N + p] = cos(v) * sin(w), normal[2 * N + p] = sin(v);
        f[p] = u[p] + (1 / tube + cos(v) / radius) * sin(v);
    }
    plu_points points = points_of(N, 3, x);
    plu_cloud *cloud = cloud_of(&points, NULL);
    plu_operator *op = operator_of(cloud, "method=auto", -1, (plu_term){.kind = PLU_LAPLACIAN});
    OK(plu_operator_add(op, 1, &(plu_term){.kind = PLU_DERIVATIVE}));
    OK(plu_operator_set_surface(op, &(plu_dense){N, 3, .values = normal}));
    double error = largest_difference(N, solved(op, N, 1, f), u) / tube;
    PLU_EXPECT_THAT(error < 0.05, "error %g", error);
    plu_operator_destroy(op);
    plu_cloud_destroy(cloud);
    release_samples();
}

/* A sheet rolled up without stretching has the solution of the flat one, with its fluxes too. */
static void test_rolled_sheet(void) {
    mesh m = mesh_of((const int[]){15, 15, 0}, 0.25, NULL);
    mesh_problem problem;
    pose_on_mesh(&m, PLU_NEUMANN, &problem);
    int64_t n = m.points.count;
    double *x = NUMBERS(3 * n), *across = NUMBERS(3 * n), *outward = NUMBERS(3 * n);
    for (int64_t p = 0; p < n; p++) {
        double angle = 2 * m.box[3 * p];
        across[p] = x[3 * p] = cos(angle) / 2, across[n + p] = x[3 * p + 1] = sin(angle) / 2,
        x[3 * p + 2] = m.box[3 * p + 1];
        outward[p] = -sin(angle) * m.normal[p], outward[n + p] = cos(angle) * m.normal[p],
        outward[2 * n + p] = m.normal[n + p];
    }
    plu_points points = points_of(n, 3, x);
    problem.normal = field_of(n, 3, outward);
    plu_operator *op = default_poisson(cloud_of(&points, NULL), "", &problem.boundary);
    OK(plu_operator_set_surface(op, &(plu_dense){n, 3, .values = across}));
    double error = largest_difference(n, solved(op, n, 1, problem.given), problem.exact);
    PLU_EXPECT_THAT(error < 0.01, "error %g", error);
    plu_operator_destroy(op);
    release_samples();
}

int main(int argc, char **argv) {
    device = plu_test_device(argc, argv);
    if (affordable(2000)) {
        test_heat(thick_layers, PLU_DIRICHLET, 1e-3, false);
        test_heat(thin_layers, PLU_DIRICHLET, 1e-6, false);
        test_heat(thick_layers, PLU_NEUMANN, 2e-4, false);
        test_heat(thin_layers, PLU_ROBIN, 1e-5, false);
        test_heat(thin_layers, PLU_NEUMANN, 2e-4, true);
        test_heat(layers_at_tip, PLU_NEUMANN, 1e-5, false);
        test_heat(layers_at_tip, PLU_NEUMANN, 1e-6, false);
    }
    test_kirsch();
    test_convection(affordable(2000) ? 31 : 17);
    test_sphere();
    if (affordable(2000)) test_torus();
    test_rolled_sheet();
    return plu_test_finish();
}
