/* meshless.c: times neighbour lists, stencils, a Poisson problem and a map, with the points already on the device.
 *
 *     bench_meshless cpu|gpu [SHARE]     SHARE scales the numbers of points; 1 by default
 *
 * Each case runs three times on the same handles. The first run allocates; the best of the others is the steady time.
 * The solver is new each time, so that every solution pays for its analysis. */
#include "base/context.h"
#include "meshless/samples.h"

#include <stdio.h>

#define OK(call) MUST(call, plu_cloud_message(cloud))

enum { RUNS = 3, MOST_PHASES = 6 };

typedef struct {
    const char *names[MOST_PHASES];
    double seconds[RUNS][MOST_PHASES], last;
    int run, phase;
} stopwatch;

static double now(void) {
    static const double *anything;
    if (!anything) anything = to_device(&(double){0}, sizeof(double));
    (void)to_host(anything, sizeof(double)); /* waits for the device */
    return plu_seconds();
}

static void start(stopwatch *watch, int run) { watch->run = run, watch->phase = 0, watch->last = now(); }

static void lap(stopwatch *watch, const char *name) {
    double time = now();
    watch->names[watch->phase] = name, watch->seconds[watch->run][watch->phase++] = time - watch->last;
    watch->last = time;
}

static void report(const stopwatch *watch) {
    double totals[2] = {0, 0};
    for (int phase = 0; phase < watch->phase; phase++) {
        double first = watch->seconds[0][phase], steady = fmin(watch->seconds[1][phase], watch->seconds[2][phase]);
        printf("    %-12s %10.2f %10.2f\n", watch->names[phase], 1e3 * first, 1e3 * steady);
        totals[0] += first, totals[1] += steady;
    }
    printf("    %-12s %10.2f %10.2f\n", "total", 1e3 * totals[0], 1e3 * totals[1]);
}

static plu_points resident(plu_points points) {
    points.coordinates = to_device(points.coordinates, (size_t)(points.count * points.dimension) * sizeof(double));
    points.memory = device_memory();
    return points;
}

static plu_dense resident_field(int64_t rows, const double *values) {
    return (plu_dense){rows, 1, to_device(values, (size_t)rows * sizeof(double)), .memory = device_memory()};
}

static void time_lists(double share) {
    plu_points points = resident(halton((int64_t)(1e6 * share), 3));
    plu_cloud *cloud = cloud_of(NULL, NULL);
    stopwatch watch;
    double pairs = 0;
    for (int run = 0; run < RUNS; run++) {
        start(&watch, run);
        OK(plu_cloud_set_points(cloud, &points));
        lap(&watch, "points");
        OK(plu_cloud_find_within(cloud, 0.02 / cbrt(share), NULL));
        lap(&watch, "lists");
    }
    OK(plu_cloud_get(cloud, "pairs", &pairs));
    printf("Sorted lists of %" PRId64 " Halton points in 3D: %.0f pairs\n", points.count, pairs);
    report(&watch);
    plu_cloud_destroy(cloud);
}

static void time_weights(int dimension, double share) {
    int n = (int)lround(pow(1e6 * share, 1.0 / dimension));
    plu_points points = resident(lattice(n, dimension, JITTERED));
    plu_cloud *cloud = cloud_of(NULL, NULL);
    plu_operator *op = NULL;
    stopwatch watch;
    for (int run = 0; run < RUNS; run++) {
        start(&watch, run);
        OK(plu_cloud_set_points(cloud, &points));
        OK(plu_cloud_find_within(cloud, 3.1 / (n - 1), NULL));
        lap(&watch, "lists");
        if (!op) op = operator_of(cloud, "", 1, (plu_term){.kind = PLU_LAPLACIAN});
        OK(plu_operator_build(op));
        lap(&watch, "weights");
    }
    printf("Laplacian of order 2 on %d^%d points\n", n, dimension);
    report(&watch);
    plu_operator_destroy(op);
    plu_cloud_destroy(cloud);
}

/* With the defaults, or by DC-PSE within a radius. Both check their solution. */
static void time_poisson(double share, bool dcpse) {
    int n = (int)lround(700 * sqrt(share));
    plu_points on_host = lattice(n, 2, JITTERED), points = resident(on_host);
    poisson problem;
    pose_poisson(&on_host, PLU_DIRICHLET, &problem);
    plu_boundary boundary = {points.count, to_device(problem.boundary.kind, (size_t)points.count * 4),
                             .memory = device_memory()};
    plu_dense given = resident_field(points.count, problem.given), u = resident_field(points.count, problem.given);
    plu_cloud *cloud = cloud_of(NULL, NULL);
    plu_operator *op = NULL;
    plu_solver *solver = NULL;
    stopwatch watch;
    plu_sparse a;
    for (int run = 0; run < RUNS; run++) {
        plu_destroy(solver);
        start(&watch, run);
        OK(plu_cloud_set_points(cloud, &points));
        if (dcpse) OK(plu_cloud_find_within(cloud, 3.1 / (n - 1), NULL));
        lap(&watch, "lists");
        if (!op) op = operator_of(cloud, dcpse ? "" : "method=auto", -1, (plu_term){.kind = PLU_LAPLACIAN});
        OK(plu_operator_set_boundary(op, &boundary));
        OK(plu_operator_build(op));
        lap(&watch, "weights");
        OK(plu_operator_matrix(op, device_memory(), &a));
        lap(&watch, "assembly");
        OK(plu_operator_factor(op, solver = new_solver()));
        lap(&watch, "analyze, LU");
        OK(plu_operator_solve(op, solver, &given, &u));
        lap(&watch, "solve");
    }
    double error = largest_difference(u.rows, to_host(u.values, (size_t)u.rows * sizeof(double)), problem.exact), value;
    OK(plu_operator_get(op, "error_estimate", &value));
    printf("Poisson on %d^2 points by %s: error %.3e, estimated %.3e;", n, dcpse ? "DC-PSE" : "default", error, value);
    const char *key;
    for (int k = 0; (key = plu_result_at(k, NULL, NULL)); k++)
        if ((strstr(key, "seconds") || strstr(key, "flops") || strstr(key, "backward")) &&
            plu_get(solver, key, &value) == PLU_OK)
            printf(" %s %.3g", key, value);
    printf("\n");
    report(&watch);
    plu_destroy(solver);
    plu_operator_destroy(op);
    plu_cloud_destroy(cloud);
}

static void time_map(double share) {
    int64_t n = (int64_t)(1e5 * share);
    plu_points all = halton(2 * n, 3), sources = resident(points_of(n, 3, point_at(&all, 0))),
               targets = resident(points_of(n, 3, point_at(&all, n)));
    double *exact = sampled(&all, wave);
    plu_dense in = resident_field(n, exact), out = resident_field(n, exact);
    plu_map *map = map_with("");
    stopwatch watch;
    for (int run = 0; run < RUNS; run++) {
        start(&watch, run);
        MUST(plu_map_factor(map, &sources, &targets), plu_map_message(map));
        lap(&watch, "factor");
        MUST(plu_map_apply(map, &in, &out), plu_map_message(map));
        lap(&watch, "apply");
    }
    printf("Map between two sets of %" PRId64 " points in 3D: error %.3e\n", n,
           largest_difference(n, to_host(out.values, (size_t)n * sizeof(double)), exact + n));
    report(&watch);
    plu_map_destroy(map);
}

int main(int argc, char **argv) {
    double share = argc > 2 ? strtod(argv[2], NULL) : 1;
    device = plu_test_device(argc, argv);
    PLU_REQUIRE(share >= 1e-3 && share <= 100);
    printf("%-16s %10s %10s\n", device, "first, ms", "steady, ms");
    time_lists(share);
    time_weights(2, share);
    time_weights(3, share);
    time_map(share);
    time_poisson(share, false);
    time_poisson(share, true);
    release_samples();
    return EXIT_SUCCESS;
}
