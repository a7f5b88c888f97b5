/* elements.c: on the nodes of graded, stretched and thin meshes, the defaults beat linear finite elements, and know
 * their own error. */
#include "meshless/shapes.h"
#include "solver/problem.h"

#define OK(call) MUST(call, plu_operator_message(op))

static void add_element(const mesh *m, const mesh_problem *problem, int64_t e, matrix *a, double *b) {
    int d = m->points.dimension;
    const int32_t *node = m->elements.neighbor + e * (d + 1);
    double g[4][3], volume = simplex_gradients(m, e, g);
    for (int i = 0; i <= d; i++)
        for (int j = 0; j <= d && problem->boundary.kind[node[i]] != PLU_DIRICHLET; j++) {
            matrix_add(a, node[i], node[j], volume * (g[i][0] * g[j][0] + g[i][1] * g[j][1] + g[i][2] * g[j][2]));
            b[node[i]] += volume * (1 + (i == j)) / ((d + 1) * (d + 2)) * problem->source[node[j]];
        }
}

static void add_face(const mesh *m, const mesh_problem *problem, int64_t f, matrix *a, double *b) {
    int d = m->points.dimension;
    const int32_t *node = m->faces.neighbor + f * d;
    const double *area = m->area + 3 * f;
    for (int i = 0; i < d; i++)
        for (int j = 0; j < d && problem->boundary.kind[node[i]] != PLU_DIRICHLET; j++) {
            double mass = (1.0 + (i == j)) / (d * (d + 1)), robin = mass * hypot(hypot(area[0], area[1]), area[2]);
            b[node[i]] += mass * wave_flux(point_at(&m->points, node[j]), d, area, 1);
            if (problem->boundary.kind[node[i]] == PLU_ROBIN)
                matrix_add(a, node[i], node[j], robin), b[node[i]] += robin * problem->exact[node[j]];
        }
}

static double error_of_elements(const mesh *m, const mesh_problem *problem) {
    int32_t n = (int32_t)m->points.count;
    matrix a = matrix_new(n, PLU_DOUBLE);
    plu_dense u = field_of(n, 1, NUMBERS(n));
    for (int64_t e = 0; e < m->elements.rows; e++) add_element(m, problem, e, &a, u.values);
    for (int64_t f = 0; f < m->faces.rows; f++) add_face(m, problem, f, &a, u.values);
    for (int32_t p = 0; p < n; p++)
        if (problem->boundary.kind[p] == PLU_DIRICHLET)
            matrix_add(&a, p, p, 1), ((double *)u.values)[p] = problem->exact[p];
    const plu_sparse view = matrix_view(&a);
    plu_solver *solver = new_solver();
    MUST(plu_set(solver, "device", "cpu") || plu_factor(solver, &view) || plu_solve(solver, PLU_NO_TRANSPOSE, &u, &u),
         plu_message(solver));
    plu_destroy(solver);
    matrix_free(&a);
    return largest_difference(n, u.values, problem->exact);
}

static void graded(double *x) { x[0] = expm1(3 * x[0]) / expm1(3), x[1] = expm1(3 * x[1]) / expm1(3); }
static void tilted_strip(double *x) {
    double along = x[0], across = x[1] / 30;
    x[0] = 0.8 * along - 0.6 * across, x[1] = 0.6 * along + 0.8 * across;
}
static void plate(double *x) { x[2] /= 10; }
static void wall_layers(double *x) { x[2] = expm1(5 * x[2]) / expm1(5) / 2; }

typedef struct {
    const char *name;
    int counts[3];
    double jitter;
    shape *place;
    plu_boundary_kind rest;
} example;
typedef enum { FROM_POINTS, FROM_MESH, WITHOUT_SOURCE, WAYS } way;

/* Adds the logarithms of our errors over the elements'. */
static int compare(const example *e, double sums[WAYS]) {
    if (!affordable(2 * (int64_t)e->counts[0] * e->counts[1] * (e->counts[2] ? 2 * e->counts[2] : 1))) return 0;
    mesh m = mesh_of(e->counts, e->jitter, e->place);
    mesh_problem problem;
    pose_on_mesh(&m, e->rest, &problem);
    int64_t n = m.points.count;
    double theirs = error_of_elements(&m, &problem), size = largest_difference(n, problem.exact, NUMBERS(n));
    for (int how = 0; how < WAYS; how++) {
        plu_cloud *cloud = cloud_of(&m.points, NULL);
        if (how == FROM_MESH) MUST(plu_cloud_set_connectivity(cloud, &m.elements), plu_cloud_message(cloud));
        plu_operator *op = default_poisson(cloud, "", &problem.boundary);
        if (how != WITHOUT_SOURCE) OK(plu_operator_set_source(op, &(plu_dense){n, 1, .values = problem.source}));
        double ours = largest_difference(n, solved(op, n, 1, problem.given), problem.exact);
        double estimate = result_of(op, "error_estimate") * size;
        PLU_EXPECT_THAT(ours < 2 * theirs && ours < 0.05 * size, "%s, way %d: error %g, and the elements' %g", e->name,
                        how, ours, theirs);
        PLU_EXPECT_THAT(how == WITHOUT_SOURCE || ours < 3 * estimate, "%s, way %d: error %g, estimated as %g", e->name,
                        how, ours, estimate);
        sums[how] += log(ours / theirs);
        plu_operator_destroy(op);
    }
    release_samples();
    return 1;
}

/* A lattice whose boundary has `finer` times as many points along each axis. */
static double error_with_fine_boundary(int d, int cells, int finer, const char *options, int nearest) {
    int side = cells * finer + 1;
    mesh all = mesh_of((const int[]){side, side, d == 3 ? side : 0}, 0.2 * finer, NULL);
    mesh m = {.normal = NUMBERS(d * all.points.count)};
    int64_t n = 0, *kept = sample_memory(all.points.count, sizeof *kept);
    for (int64_t p = 0; p < all.points.count; p++) {
        bool keep = p % side % finer == 0 && p / side % side % finer == 0 && p / side / side % finer == 0;
        for (int a = 0; a < d; a++) keep |= all.normal[a * all.points.count + p] != 0;
        if (keep) kept[n++] = p;
    }
    double *x = NUMBERS(d * n), *box = NUMBERS(3 * n);
    for (int64_t k = 0; k < n; k++)
        for (int a = 0; a < d; a++)
            x[d * k + a] = box[3 * k + a] = all.box[3 * kept[k] + a],
                      m.normal[a * n + k] = all.normal[a * all.points.count + kept[k]];
    m.points = points_of(n, d, x), m.box = box;
    mesh_problem problem;
    pose_on_mesh(&m, PLU_NEUMANN, &problem);
    plu_cloud *cloud = cloud_of(&m.points, NULL);
    if (nearest) MUST(plu_cloud_find_nearest(cloud, nearest, NULL), plu_cloud_message(cloud));
    plu_operator *op = default_poisson(cloud, options, &problem.boundary);
    double error = largest_difference(n, solved(op, n, 1, problem.given), problem.exact) /
                   largest_difference(n, NUMBERS(n), problem.exact);
    plu_operator_destroy(op);
    release_samples();
    return error;
}

/* More points on the boundary do no harm. */
static void test_fine_boundary(int d, int cells, int finer, const char *options, int nearest) {
    if (!affordable(d == 2 ? 600 : 5000)) return;
    double error = error_with_fine_boundary(d, cells, finer, options, nearest);
    double plain = error_with_fine_boundary(d, cells, 1, options, nearest);
    PLU_EXPECT_THAT(error < 3 * plain, "%dD, %d times finer, \"%s\": error %g, not %g", d, finer, options, error,
                    plain);
}

int main(int argc, char **argv) {
    static const example examples[] = {{"square", {12, 12}, 0.3, NULL, PLU_NEUMANN},
                                       {"graded", {25, 25}, 0.25, graded, PLU_ROBIN},
                                       {"long cells", {20, 20}, 0, tilted_strip, PLU_NEUMANN},
                                       {"split ring", {60, 12}, 0.25, split_ring, PLU_NEUMANN},
                                       {"thick layers", {25, 37}, 0, thick_layers, PLU_NEUMANN},
                                       {"thin layers", {25, 37}, 0, thin_layers, PLU_DIRICHLET},
                                       {"thin layers with fluxes", {25, 37}, 0, thin_layers, PLU_ROBIN},
                                       {"cube", {8, 8, 8}, 0.2, NULL, PLU_ROBIN},
                                       {"split pipe", {24, 4, 8}, 0.2, split_pipe, PLU_NEUMANN},
                                       {"plate", {14, 14, 3}, 0.2, plate, PLU_NEUMANN},
                                       {"wall layers", {8, 8, 12}, 0, wall_layers, PLU_NEUMANN}};
    double sums[WAYS] = {0}, count = 0;
    device = plu_test_device(argc, argv);
    for (size_t k = 0; k < sizeof examples / sizeof *examples; k++) count += compare(examples + k, sums);
    for (int how = 0; how < WAYS; how++)
        PLU_EXPECT_THAT(exp(sums[how] / count) < 0.3, "way %d: %g of the elements' error", how, exp(sums[how] / count));
    test_fine_boundary(2, 16, 4, "", 0);
    test_fine_boundary(2, 16, 4, "method=rbffd", 18);
    test_fine_boundary(2, 16, 8, "method=rbffd", 0);
    test_fine_boundary(3, 6, 2, "", 0);
    test_fine_boundary(3, 7, 2, "method=rbffd", 60);
    test_fine_boundary(3, 7, 3, "method=rbffd", 0);
    return plu_test_finish();
}
