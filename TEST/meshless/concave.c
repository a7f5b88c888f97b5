/* concave.c: Neumann and Robin conditions on the wall of a cavity, where a boundary point has neighbours on both sides
 * of its tangent plane. */
#include "meshless/samples.h"

#define OK(call) MUST(call, plu_operator_message(op))

/* How deep x lies in the cavity, and the direction in which that grows. */
typedef double cavity(const double *x, int d, double *normal);

static double notch(const double *x, int d, double *normal) {
    for (int a = 0; a < d; a++) normal[a] = a == (x[1] < x[0]);
    return fmin(x[0], x[1]) - 0.5;
}

static double hole(const double *x, int d, double *normal) {
    double r = 0;
    for (int a = 0; a < d; a++) r = hypot(r, x[a] - 0.5);
    for (int a = 0; a < d; a++) normal[a] = r > 0 ? (0.5 - x[a]) / r : 0;
    return 0.25 - r;
}

/* A jittered lattice without the cavity. Points within half a spacing of the wall are put on it and get a normal. */
static plu_points carve(const poisson_setup *setup, cavity *shape, double *normal) {
    int d = setup->dimension;
    plu_points plain = lattice(setup->n, d, PLAIN), jittered = lattice(setup->n, d, JITTERED);
    double *x = NUMBERS(plain.count * d), half = 0.5 / (setup->n - 1), direction[3];
    int64_t count = 0;
    for (int64_t p = 0; p < plain.count; p++) {
        double depth = shape(point_at(&plain, p), d, direction);
        if (depth > half) continue;
        for (int a = 0; a < d; a++) {
            x[count * d + a] =
                depth < -half ? point_at(&jittered, p)[a] : point_at(&plain, p)[a] - depth * direction[a];
            normal[a * plain.count + count] = depth < -half ? 0 : direction[a];
        }
        count++;
    }
    return points_of(count, d, x);
}

/* Solves for `wave` in two components: with its values on the wall, and with the setup's condition there. Returns the
 * second error over the first. Robin rows have alpha = beta = factor. */
static double error_ratio(poisson_setup setup, cavity *shape, double factor) {
    int d = setup.dimension;
    int64_t room = (int64_t)pow(setup.n, d);
    double *normal = NUMBERS(room * d);
    plu_points points = carve(&setup, shape, normal);
    int64_t n = points.count;
    poisson box;
    pose_poisson(&points, PLU_DIRICHLET, &box);
    int32_t *kind = sample_memory(2 * n, sizeof *kind);
    double *given = NUMBERS(2 * n), *factors = NUMBERS(n);
    for (int64_t p = 0; p < n; p++) {
        bool wall = false;
        for (int a = 0; a < d; a++) wall |= normal[a * room + p] != 0;
        kind[p] = kind[n + p] = box.boundary.kind[p], given[p] = given[n + p] = box.given[p], factors[p] = factor;
        if (!wall || kind[p] == PLU_DIRICHLET) continue;
        double flux = wave_flux(point_at(&points, p), d, normal + p, room);
        kind[p] = PLU_DIRICHLET, given[p] = box.exact[p];
        kind[n + p] = setup.sides, given[n + p] = setup.sides == PLU_ROBIN ? factor * (box.exact[p] + flux) : flux;
    }
    plu_dense normals = {.rows = n, .cols = d, .values = normal, .ld = room}, both = field_of(n, 1, factors);
    box.boundary.kind = kind;
    plu_operator *op = poisson_operator(&setup, &points, &box);
    OK(plu_operator_add(op, -1, &(plu_term){PLU_LAPLACIAN, .output = 1, .input = 1}));
    OK(plu_operator_set_boundary(op, &(plu_boundary){n, kind + n, PLU_HOST, &normals, &both, &both, 1}));
    double *u = solved(op, n, 2, given);
    double ratio = largest_difference(n, u + n, box.exact) / largest_difference(n, u, box.exact);
    plu_operator_destroy(op);
    release_samples();
    return ratio;
}

/* A flux on the wall may cost a digit, and no more. */
static void test_cavities(poisson_setup setup) {
    if (!affordable_setup(&setup)) return;
    for (int k = 0; k < 6; k++) {
        setup.sides = k % 3 == 0 ? PLU_NEUMANN : PLU_ROBIN;
        double factor = k % 3 == 2 ? -2 : 1, ratio = error_ratio(setup, k < 3 ? notch : hole, factor);
        PLU_EXPECT_THAT(ratio < 10, "%dD %s, %s, kind %d, factor %g: ratio %g", setup.dimension,
                        k < 3 ? "notch" : "hole", setup.options, (int)setup.sides, factor, ratio);
    }
}

/* At the wall of a notch, component 0 has a flux, component 1 the opposite flux, and component 2 a transport equation.
 * Returns the rows of the components from `first` to `last`, applied to `wave`. */
static double *wall_rows(const poisson_setup *setup, int first, int last) {
    int64_t room = (int64_t)setup->n * setup->n;
    double *normal = NUMBERS(2 * room);
    plu_points points = carve(setup, notch, normal);
    int64_t n = points.count;
    poisson box;
    pose_poisson(&points, PLU_DIRICHLET, &box);
    /* As the caller's own lists, which no normal prunes. */
    plu_cloud *cloud = cloud_of(&points, NULL);
    plu_lists lists;
    MUST(setup->support > 0 ? plu_cloud_find_within(cloud, setup->support / (setup->n - 1), NULL)
                            : plu_cloud_find_nearest(cloud, (int)-setup->support - 1, NULL),
         plu_cloud_message(cloud));
    MUST(plu_cloud_lists(cloud, PLU_HOST, &lists) || plu_cloud_set_lists(cloud, &lists), plu_cloud_message(cloud));
    plu_operator *op = operator_of(cloud, setup->options, -1, (plu_term){.kind = PLU_LAPLACIAN});
    plu_cloud_destroy(cloud);
    OK(plu_operator_set_boundary(op, &box.boundary));
    for (int c = first; c <= last; c++) {
        int32_t *kind = sample_memory(n, sizeof *kind);
        double *own = NUMBERS(2 * n);
        for (int64_t k = 0; k < 2 * n && c < 2; k++) {
            own[k] = (c ? -1 : 1) * normal[k / n * room + k % n];
            if (own[k] != 0) kind[k % n] = PLU_NEUMANN;
        }
        plu_dense normals = field_of(n, 2, own);
        OK(plu_operator_add(op, 1, &(plu_term){PLU_DERIVATIVE, {1}, .output = c}));
        OK(plu_operator_set_boundary(op, &(plu_boundary){n, kind, PLU_HOST, &normals, .component = c}));
    }
    OK(plu_operator_build(op));
    double *in = NUMBERS(3 * n), *out = NUMBERS(3 * room), inputs = 0;
    for (int c = 0; c < 3; c++) memcpy(in + c * n, box.exact, (size_t)n * sizeof *in);
    OK(plu_operator_get(op, "inputs", &inputs));
    OK(plu_operator_apply(op, &(plu_dense){n, (int)inputs, .values = in}, &(plu_dense){n, last + 1, out, .ld = room}));
    plu_operator_destroy(op);
    return out;
}

static void test_components_are_independent(poisson_setup setup) {
    int64_t room = (int64_t)setup.n * setup.n;
    const double *together = wall_rows(&setup, 0, 2);
    for (int c = 0; c < 3; c++) {
        double gap = largest_difference(room, together + c * room, wall_rows(&setup, c, c) + c * room);
        PLU_EXPECT_THAT(gap < 1e-11, "%s: the other components change component %d by %g", setup.options, c, gap);
    }
    release_samples();
}

int main(int argc, char **argv) {
    device = plu_test_device(argc, argv);
    check_errors = false;
    test_cavities((poisson_setup){2, 17, "order=2", .support = 3.1});
    test_cavities((poisson_setup){2, 33, "order=4", .support = 4.6});
    test_cavities((poisson_setup){3, 13, "order=2", .support = 3.1});
    test_cavities((poisson_setup){3, 13, "order=2 width=2", .support = 3.1});
    test_cavities((poisson_setup){3, 13, "order=4", .support = 4.6});
    test_cavities((poisson_setup){2, 17, "method=rbffd", .support = -19});
    test_cavities((poisson_setup){2, 17, "method=rbffd order=4", .support = -46});
    test_cavities((poisson_setup){3, 13, "method=rbffd", .support = -61});
    test_components_are_independent((poisson_setup){2, 13, "order=2", .support = 3.1});
    test_components_are_independent((poisson_setup){2, 13, "method=rbffd", .support = -19});
    return plu_test_finish();
}
