/* samples.c: see samples.h. */
#include "meshless/samples.h"
#include "gpu/gpu.h"

#include <stdio.h>

const char *device = "cpu";

void must(plu_status status, const char *call, const char *file, int line, const char *message) {
    if (!plu_test_expect(status == PLU_OK, file, line, "%s: %s", plu_status_name(status), message))
        plu_test_abort(file, line, call);
}

void refused(plu_status status, plu_status expected, const char *words, const char *file, int line,
             const char *message) {
    plu_test_expect(status == expected && strstr(message, words), file, line, "%s \"%s\", not %s \"%s\"",
                    plu_status_name(status), message, plu_status_name(expected), words);
}

bool check_errors = true;
bool emulated(void) { return PLU_TEST_EMULATED && device_memory() == PLU_DEVICE; }
bool affordable(int64_t points) {
    return points <= (emulated() && PLU_TEST_SANITIZED ? 300 : emulated() || PLU_TEST_SANITIZED ? 1100 : INT64_MAX);
}
plu_memory device_memory(void) { return strcmp(device, "gpu") == 0 ? PLU_DEVICE : PLU_HOST; }

static struct {
    plu_context context;
    plu_space gpu;
    void *on_host[4096], *on_gpu[256];
    int host_count, gpu_count;
} kept;

void *sample_memory(int64_t count, size_t size) {
    void *block = calloc((size_t)count + 1, size);
    PLU_REQUIRE(block && kept.host_count < 4096);
    return kept.on_host[kept.host_count++] = block;
}

void release_samples(void) {
    while (kept.host_count > 0) free(kept.on_host[--kept.host_count]);
    while (kept.gpu_count > 0) plu_space_free(&kept.gpu, kept.on_gpu[--kept.gpu_count]);
    if (kept.gpu.ops) kept.gpu.ops->close(&kept.gpu);
    kept.gpu.ops = NULL;
}

static plu_space *gpu(void) {
    if (kept.gpu.ops) return &kept.gpu;
    plu_context_init(&kept.context, NULL);
    MUST(plu_gpu_open(&kept.context, &kept.gpu), kept.context.message);
    return &kept.gpu;
}

void *to_device(const void *host, size_t bytes) {
    if (device_memory() == PLU_HOST) return memcpy(sample_memory(1, bytes + 1), host, bytes);
    PLU_REQUIRE(kept.gpu_count < 256);
    MUST(plu_space_upload(gpu(), &kept.on_gpu[kept.gpu_count], host, 1, bytes), kept.context.message);
    return kept.on_gpu[kept.gpu_count++];
}

void *to_host(const void *array, size_t bytes) {
    void *copy = sample_memory(1, bytes + 1);
    if (device_memory() == PLU_HOST) return memcpy(copy, array, bytes);
    MUST(plu_space_copy(gpu(), copy, PLU_HOST, array, PLU_DEVICE, bytes), kept.context.message);
    return copy;
}

plu_points points_of(int64_t count, int dimension, const double *coordinates) {
    return (plu_points){.count = count, .dimension = dimension, .coordinates = coordinates};
}

static double radical_inverse(int64_t k, int axis) {
    static const int bases[PLU_MAX_DIMENSION] = {2, 3, 5, 7, 11, 13, 17, 19};
    double value = 0, scale = 1;
    for (; k > 0; k /= bases[axis]) scale /= bases[axis], value += scale * (double)(k % bases[axis]);
    return value;
}

plu_points halton(int64_t count, int dimension) {
    double *x = NUMBERS(count * dimension);
    for (int64_t k = 0; k < count; k++)
        for (int a = 0; a < dimension; a++) x[k * dimension + a] = radical_inverse(k + 1, a);
    return points_of(count, dimension, x);
}

static plu_points any_lattice(int n, int dimension, bool periodic, double jitter) {
    int64_t count = 1;
    for (int a = 0; a < dimension; a++) count *= n;
    double *x = NUMBERS(count * dimension), cells = periodic ? n : n - 1;
    for (int64_t k = 0; k < count; k++) {
        bool moves = true;
        for (int64_t a = 0, rest = k; a < dimension; a++, rest /= n)
            moves &= periodic || (rest % n > 0 && rest % n < n - 1);
        for (int64_t a = 0, rest = k; a < dimension; a++, rest /= n)
            x[k * dimension + a] =
                ((double)(rest % n) + (moves ? jitter * (2 * radical_inverse(k + 1, (int)a) - 1) : 0)) / cells;
    }
    return points_of(count, dimension, x);
}

plu_points lattice(int n, int dimension, lattice_kind kind) {
    return any_lattice(n, dimension, kind == PERIODIC, kind == PLAIN ? 0 : 0.2);
}

plu_points jittered_lattice(int n, int dimension, double jitter) { return any_lattice(n, dimension, false, jitter); }

plu_points in_float(const plu_points *points) {
    plu_points single = *points;
    float *x = sample_memory(points->count * points->dimension, sizeof *x);
    for (int64_t k = 0; k < points->count * points->dimension; k++) x[k] = (float)point_at(points, 0)[k];
    single.coordinates = x, single.type = PLU_FLOAT;
    return single;
}

plu_box periodic_box(int dimension) {
    plu_box box = {.padding = 0};
    for (int a = 0; a < dimension; a++) box.upper[a] = box.periodic[a] = 1;
    return box;
}

double *sampled(const plu_points *points, double (*function)(const double *x, int dimension)) {
    double *values = NUMBERS(points->count);
    for (int64_t p = 0; p < points->count; p++) values[p] = function(point_at(points, p), points->dimension);
    return values;
}

double wave(const double *x, int dimension) {
    return sin(2 * x[0] + 1) * (dimension > 1 ? cos(3 * x[1]) : 1) * (dimension > 2 ? exp(x[2]) : 1);
}

double wave_flux(const double *x, int dimension, const double *normal, int64_t step) {
    double u = wave(x, dimension), flux = normal[0] * 2 * u / tan(2 * x[0] + 1);
    if (dimension > 1) flux -= normal[step] * 3 * u * tan(3 * x[1]);
    return dimension > 2 ? flux + normal[2 * step] * u : flux;
}

double franke(const double *x, int dimension) {
    double u = 9 * x[0], v = dimension > 1 ? 9 * x[1] : 4;
    return 0.75 * exp(-((u - 2) * (u - 2) + (v - 2) * (v - 2)) / 4) +
           0.75 * exp(-(u + 1) * (u + 1) / 49 - (v + 1) / 10) +
           0.5 * exp(-((u - 7) * (u - 7) + (v - 3) * (v - 3)) / 4) - 0.2 * exp(-(u - 4) * (u - 4) - (v - 7) * (v - 7));
}

double largest_difference(int64_t count, const double *a, const double *b) {
    double largest = 0;
    for (int64_t k = 0; k < count; k++) largest = isnan(a[k] - b[k]) ? INFINITY : fmax(largest, fabs(a[k] - b[k]));
    return largest;
}

plu_cloud *cloud_of(const plu_points *points, const plu_box *box) {
    plu_cloud *cloud = NULL;
    PLU_REQUIRE(plu_cloud_create(&cloud) == PLU_OK);
    MUST(plu_cloud_set(cloud, "device", device), plu_cloud_message(cloud));
    MUST(plu_cloud_set_box(cloud, box), plu_cloud_message(cloud));
    if (points) MUST(plu_cloud_set_points(cloud, points), plu_cloud_message(cloud));
    return cloud;
}

/* The solver's own tests cover it on the emulator, which is slow. */
plu_solver *new_solver(void) {
    plu_solver *solver = NULL;
    PLU_REQUIRE(plu_create(&solver) == PLU_OK);
    MUST(plu_set(solver, "device", emulated() ? "cpu" : device), plu_message(solver));
    return solver;
}

static bool next_option(const char **options, char name[32], char value[32]) {
    int length = 0;
    bool found = sscanf(*options, " %31[^=]=%31s%n", name, value, &length) == 2;
    *options += length;
    return found;
}

plu_operator *operator_of(plu_cloud *cloud, const char *options, double factor, plu_term term) {
    plu_operator *op = NULL;
    char name[32], value[32];
    MUST(plu_operator_create(cloud, &op), plu_cloud_message(cloud));
    MUST(plu_operator_set(op, "method", "dcpse"), plu_operator_message(op));
    while (next_option(&options, name, value)) MUST(plu_operator_set(op, name, value), plu_operator_message(op));
    MUST(plu_operator_add(op, factor, &term), plu_operator_message(op));
    return op;
}

plu_map *map_with(const char *options) {
    plu_map *map = NULL;
    char name[32], value[32];
    PLU_REQUIRE(plu_map_create(&map) == PLU_OK);
    MUST(plu_map_set(map, "device", device), plu_map_message(map));
    while (next_option(&options, name, value)) MUST(plu_map_set(map, name, value), plu_map_message(map));
    return map;
}

void pose_poisson(const plu_points *points, plu_boundary_kind sides, poisson *problem) {
    int64_t n = points->count;
    int d = points->dimension;
    int32_t *kind = sample_memory(n, sizeof *kind);
    double *normal = NUMBERS(n * d), *given = NUMBERS(n), *exact = sampled(points, wave);
    for (int64_t p = 0; p < n; p++) {
        const double *x = point_at(points, p);
        if (x[0] == 0 || x[0] == 1) kind[p] = sides, normal[p] = 2 * x[0] - 1;
        for (int a = 1; a < d; a++)
            if (x[a] == 0 || x[a] == 1) kind[p] = PLU_DIRICHLET;
        double flux = wave_flux(x, d, normal + p, n);
        const double values[] = {(d == 1 ? 4 : d == 2 ? 13 : 12) * exact[p], exact[p], flux, flux + exact[p]};
        given[p] = values[kind[p]];
    }
    *problem = (poisson){{.count = n, .kind = kind, .normal = &problem->normal}, field_of(n, d, normal), given, exact};
}

bool affordable_setup(const poisson_setup *setup) {
    return affordable((int64_t)pow(setup->n, setup->dimension) * (strstr(setup->options, "order=4") ? 2 : 1));
}

plu_operator *poisson_operator(const poisson_setup *setup, const plu_points *points, const poisson *problem) {
    plu_cloud *cloud = cloud_of(points, NULL);
    MUST(setup->support > 0 ? plu_cloud_find_within(cloud, setup->support / (setup->n - 1), NULL)
                            : plu_cloud_find_nearest(cloud, (int)-setup->support - 1, NULL),
         plu_cloud_message(cloud));
    plu_operator *op = operator_of(cloud, setup->options, -1, (plu_term){.kind = PLU_LAPLACIAN});
    MUST(plu_operator_set_boundary(op, &problem->boundary), plu_operator_message(op));
    if (!check_errors) MUST(plu_operator_set(op, "error_tolerance", "off"), plu_operator_message(op));
    plu_cloud_destroy(cloud);
    return op;
}

double *solved(plu_operator *op, int64_t rows, int64_t cols, double *given) {
    plu_solver *solver = new_solver();
    plu_dense b = field_of(rows, cols, given), u = field_of(rows, cols, NUMBERS(rows * cols));
    MUST(plu_operator_build(op), plu_operator_message(op));
    MUST(plu_operator_factor(op, solver), plu_operator_message(op));
    MUST(plu_operator_solve(op, solver, &b, &u), plu_operator_message(op));
    plu_destroy(solver);
    return u.values;
}

double poisson_error(poisson_setup setup, double jitter) {
    plu_points points = jittered_lattice(setup.n, setup.dimension, jitter);
    poisson problem;
    pose_poisson(&points, setup.sides, &problem);
    plu_operator *op = poisson_operator(&setup, &points, &problem);
    double error = largest_difference(points.count, solved(op, points.count, 1, problem.given), problem.exact);
    plu_operator_destroy(op);
    release_samples();
    return error;
}
