/* storage.c: saved operators, whole and damaged, and handles whose memory is refused. */
#include "io/scratch.h"
#include "meshless/archive.h"
#include "meshless/cloud.h"
#include "meshless/map.h"
#include "meshless/samples.h"
#include "support/heap.h"

#define OK(call) MUST(call, plu_cloud_message(cloud))

enum { N = 16 };

/* The points of TEST/data/operator_v1.pluop. They are exact in binary. */
static plu_points sample_points(void) {
    double *x = NUMBERS(2 * N);
    for (int p = 0; p < N; p++) x[2 * p] = (p & 3) + (p * p % 5) / 16.0, x[2 * p + 1] = (p >> 2) + (p * p % 7) / 32.0;
    return points_of(N, 2, x);
}

/* Its operator: -(1 + p) Laplace u at the four inner points p, du/dy at point 13, and u at the others. */
static const int32_t kinds[N] = {1, 1, 1, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, PLU_NEUMANN, 1, 1};

static plu_operator *sample_operator(plu_cloud *cloud) {
    plu_dense coefficient = field_of(N, 1, NUMBERS(N)), normal = field_of(N, 2, (double[2 * N]){[N + 13] = 1});
    for (int p = 0; p < N; p++) ((double *)coefficient.values)[p] = 1 + p;
    OK(plu_cloud_find_nearest(cloud, 12, NULL));
    plu_operator *op = operator_of(cloud, "", -1, (plu_term){.kind = PLU_LAPLACIAN, .coefficient = &coefficient});
    OK(plu_operator_set_boundary(op, &(plu_boundary){N, kinds, .normal = &normal}));
    OK(plu_operator_build(op));
    return op;
}

/* With u = x^2 + 3 y^2. */
static void check_sample(plu_operator *op, const plu_points *points) {
    double u[N], expected[N], result[N];
    plu_solver *solver = new_solver();
    plu_dense field = field_of(N, 1, result);
    for (int p = 0; p < N; p++) {
        const double *x = point_at(points, p);
        result[p] = u[p] = x[0] * x[0] + 3 * x[1] * x[1], expected[p] = kinds[p] == PLU_INTERIOR ? -8 * (1 + p)
                                                                        : p == 13                ? 6 * x[1]
                                                                                                 : u[p];
    }
    MUST(plu_operator_apply(op, &field, &field), plu_operator_message(op));
    PLU_EXPECT(largest_difference(N, result, expected) < 1e-9);
    MUST(plu_operator_factor(op, solver), plu_operator_message(op));
    MUST(plu_operator_solve(op, solver, &field, &field), plu_operator_message(op));
    PLU_EXPECT(largest_difference(N, result, u) < 1e-11);
    plu_destroy(solver);
}

static void test_loading(const char *path) {
    plu_points points = sample_points(), moved = sample_points();
    plu_cloud *cloud = cloud_of(&points, NULL);
    plu_operator *op = NULL, *other = NULL;
    OK(plu_operator_load(cloud, path, &op));
    check_sample(op, &points);
    ((double *)moved.coordinates)[9] += 0.1;
    OK(plu_cloud_set_points(cloud, &moved));
    REFUSED(plu_operator_load(cloud, path, &other), PLU_ERR_ARG, plu_cloud_message(cloud), "other points");
    OK(plu_operator_build(op));
    check_sample(op, &moved);
    plu_operator_destroy(op);
    plu_cloud_destroy(cloud);
}

/* Between them, this operator and the next use the parts of the format that the sample leaves at their defaults. */
static plu_operator *gradient_at_queries(plu_cloud *cloud) {
    plu_points queries = halton(5, 2);
    OK(plu_cloud_find_within(cloud, 3, &queries));
    return operator_of(cloud, "method=rbffd", 1, (plu_term){.kind = PLU_GRADIENT});
}

static plu_operator *coupled_system(plu_cloud *cloud) {
    static const int32_t walls[N] = {PLU_DIRICHLET, [13] = PLU_ROBIN};
    plu_dense normal = field_of(N, 2, (double[2 * N]){[N + 13] = 1}), beta = field_of(N, 1, (double[N]){[13] = 3});
    OK(plu_cloud_find_nearest(cloud, 12, NULL));
    plu_operator *op =
        operator_of(cloud, "order=1 form=classic width=2 dirichlet=identity", 2, (plu_term){.kind = PLU_LAPLACIAN});
    OK(plu_operator_add(op, 1, &(plu_term){.kind = PLU_DIVERGENCE, .output = 1}));
    OK(plu_operator_set_boundary(op, &(plu_boundary){N, walls, .normal = &normal, .beta = &beta}));
    OK(plu_operator_fix_mean(op, 1));
    return op;
}

/* Component 0 of the point `except` is not compared; -1 is none. */
static void expect_same(plu_operator *op, plu_operator *model, const plu_points *points, int except) {
    double results[2][2 * N] = {{0}}, rows, inputs;
    plu_sparse a[2] = {{0}};
    PLU_REQUIRE(plu_operator_get(model, "rows", &rows) == PLU_OK &&
                plu_operator_get(model, "inputs", &inputs) == PLU_OK);
    plu_dense in = field_of(N, (int)inputs, memcpy(NUMBERS(2 * N), points->coordinates, sizeof(double[2 * N])));
    for (int k = 0; k < 2; k++, op = model) {
        MUST(plu_operator_apply(op, &in, &(plu_dense){(int)rows, 2, .values = results[k]}), plu_operator_message(op));
        if (rows == N) MUST(plu_operator_matrix(op, PLU_HOST, &a[k]), plu_operator_message(op));
    }
    if (except >= 0) results[0][except] = results[1][except];
    PLU_EXPECT(results[0][9] != 0 && largest_difference(2 * N, results[0], results[1]) < 1e-11);
    PLU_REQUIRE(a[0].rows == a[1].rows && a[0].nnz == a[1].nnz);
    for (int64_t i = 0; i < a[0].rows; i++) {
        const int32_t *start = (const int32_t *)a[0].row + i;
        const double *one = a[0].values, *other = a[1].values;
        if (i != 2 * (int64_t)except)
            PLU_EXPECT(largest_difference(start[1] - *start, one + *start, other + *start) < 1e-11);
    }
}

static void expect_saved_as(plu_operator *op, const char *path) {
    size_t count = 0, again = 0;
    const char *bytes = scratch_get(path, &count);
    bytes = memcpy(sample_memory((int64_t)count, 1), bytes, count);
    MUST(plu_operator_save(op, "again"), plu_operator_message(op));
    const char *saved = scratch_get("again", &again);
    PLU_EXPECT(again == count && memcmp(saved, bytes, count) == 0);
}

/* An operator that is saved now, and one that an earlier release saved, keep every byte and act like a new one, also
 * when they are built again. Until then the point `differing` of the stored one has the file's weights, from another
 * window. */
static void test_round_trip(plu_operator *(*define)(plu_cloud *), const plu_box *box, const char *stored,
                            int differing) {
    plu_points points = sample_points();
    plu_cloud *cloud = cloud_of(&points, box);
    plu_operator *model = define(cloud), *op = NULL;
    OK(plu_operator_build(model));
    OK(plu_operator_save(model, "fresh"));
    for (int k = 0; k < 2; k++) {
        OK(plu_operator_load(cloud, k ? stored : "fresh", &op));
        expect_saved_as(op, k ? stored : "fresh");
        expect_same(op, model, &points, k ? differing : -1);
        OK(plu_operator_build(op));
        expect_same(op, model, &points, -1);
        plu_operator_destroy(op);
    }
    plu_operator_destroy(model);
    plu_cloud_destroy(cloud);
}

/* Uses what only version 2 holds. */
static plu_operator *elastic_body(plu_cloud *cloud) {
    plu_dense normal = field_of(N, 2, (double[2 * N]){[N + 13] = 1});
    plu_operator *op = operator_of(cloud, "method=auto neighbors=14 upwind=off error_tolerance=7", 1, (plu_term){0});
    OK(plu_operator_add_elasticity(op, 1, 2));
    for (int c = 0; c < 2; c++)
        OK(plu_operator_set_boundary(op, &(plu_boundary){N, kinds, .normal = &normal, .component = c}));
    OK(plu_operator_set_traction(op, 1, 2));
    return op;
}

/* RBF-FD with a flux, as version 1 saved it, keeps its system without ghost points. */
static void test_stored_rbffd(void) {
    plu_points points = sample_points();
    plu_cloud *cloud = cloud_of(&points, NULL);
    plu_operator *op = NULL;
    plu_sparse a;
    test_loading(DATA "/operator_v1_rbffd.pluop");
    OK(plu_operator_load(cloud, DATA "/operator_v1_rbffd.pluop", &op));
    expect_saved_as(op, DATA "/operator_v1_rbffd.pluop");
    OK(plu_operator_matrix(op, PLU_HOST, &a));
    PLU_EXPECT(a.rows == N);
    plu_operator_destroy(op);
    plu_cloud_destroy(cloud);
}

static void seal(char *bytes, size_t at) {
    const uint32_t crc = plu_crc_add(0, bytes, at);
    memcpy(bytes + at, &crc, sizeof crc);
}

static bool is_sound(const plu_sparse *a) {
    const int32_t *start = a->row, *col = a->col;
    bool sound = a->rows >= N && a->rows == a->cols && start[0] == 0 && start[a->rows] == a->nnz;
    for (int64_t i = 0; i < a->rows && sound; i++) {
        sound = start[i] <= start[i + 1] && start[i + 1] <= a->nnz;
        for (int32_t k = start[i]; k < start[i + 1] && sound; k++)
            sound = col[k] < a->cols && col[k] > (k > start[i] ? col[k - 1] : -1);
    }
    return sound;
}

/* A file is refused by name, or gives an operator. That has a sound matrix, unless its components do not pair up. */
static plu_status load_and_use(plu_cloud *cloud, const char *bytes, size_t count) {
    plu_operator *op = NULL;
    plu_sparse a;
    scratch_put("changed", bytes, count);
    plu_status status = plu_operator_load(cloud, "changed", &op);
    const char *message = plu_cloud_message(cloud);
    if (status != PLU_OK) {
        PLU_EXPECT_THAT(!op && strstr(message, "changed") &&
                            status == (strstr(message, "built for other points") ? PLU_ERR_ARG : PLU_ERR_FILE),
                        "%s: %s", plu_status_name(status), message);
        return status;
    }
    plu_status assembled = plu_operator_matrix(op, PLU_HOST, &a);
    bool unpaired =
        strstr(message, "as many outputs as inputs") || strstr(message, "component that the operator lacks");
    PLU_EXPECT_THAT(assembled == PLU_OK ? is_sound(&a) : assembled == PLU_ERR_ARG && unpaired, "%s: %s",
                    plu_status_name(assembled), message);
    plu_operator_destroy(op);
    return status;
}

/* Every change is noticed; and one that comes with fresh checksums is refused or harmless. */
static void test_damage(plu_cloud *cloud, const char *path, size_t header_seal) {
    enum { SUMMANDS_END = 500 };
    size_t count = 0;
    const char *whole = scratch_get(path, &count);
    char *bytes = sample_memory((int64_t)count + 1, 1);
    for (size_t at = 0; at < count; at += at < SUMMANDS_END && !emulated() ? 1 : 29) {
        memcpy(bytes, whole, count);
        PLU_EXPECT(load_and_use(cloud, bytes, at) == PLU_ERR_FILE);
        bytes[at] = (char)(bytes[at] ^ 1 << at % 7);
        PLU_EXPECT(load_and_use(cloud, bytes, count) == PLU_ERR_FILE);
        seal(bytes, header_seal), seal(bytes, count - 8);
        load_and_use(cloud, bytes, count);
    }
    memcpy(bytes, whole, count);
    REFUSED(load_and_use(cloud, bytes, count + 1), PLU_ERR_FILE, plu_cloud_message(cloud), "after its end");
    bytes[8] = 3;
    REFUSED(load_and_use(cloud, bytes, count), PLU_ERR_FILE, plu_cloud_message(cloud), "format version 3");
}

static plu_status use_operator(const plu_heap *heap, const plu_points *points) {
    plu_status status = PLU_OK;
    plu_cloud *cloud = NULL;
    plu_operator *op = NULL;
    plu_sparse a;
    double f[N] = {1};
    plu_dense field = field_of(N, 1, f);
    PLU_TRY(plu_cloud_create_with(heap, &cloud));
    PLU_TRY(plu_cloud_set(cloud, "device", device));
    PLU_TRY(plu_cloud_set_points(cloud, points));
    PLU_TRY(plu_operator_load(cloud, "sample", &op));
    PLU_TRY(plu_cloud_find_within(cloud, 2, points));
    PLU_TRY(plu_operator_add(op, 1, &(plu_term){.coefficient = &field}));
    PLU_TRY(plu_cloud_set_points(cloud, points));
    PLU_TRY(plu_operator_build(op));
    PLU_TRY(plu_operator_apply(op, &field, &field));
    PLU_TRY(plu_operator_matrix(op, PLU_HOST, &a));
    PLU_TRY(plu_operator_save(op, "again"));
done:
    plu_operator_destroy(op);
    plu_cloud_destroy(cloud);
    return status;
}

/* From points to a checked solution, with the defaults. The solver has a heap of its own. */
static plu_status use_defaults(const plu_heap *heap, const plu_points *points) {
    plu_status status = PLU_OK;
    plu_cloud *cloud = NULL;
    plu_operator *op = NULL;
    plu_solver *solver = new_solver();
    plu_dense field = field_of(N, 1, (double[N]){0}), normal = field_of(N, 2, (double[2 * N]){[N + 13] = 1});
    PLU_TRY(plu_cloud_create_with(heap, &cloud));
    PLU_TRY(plu_cloud_set(cloud, "device", device));
    PLU_TRY(plu_cloud_set_points(cloud, points));
    PLU_TRY(plu_operator_create(cloud, &op));
    PLU_TRY(plu_operator_set(op, "order", "2"));
    PLU_TRY(plu_operator_set(op, "neighbors", "12"));
    PLU_TRY(plu_operator_add(op, 1, &(plu_term){.kind = PLU_LAPLACIAN}));
    PLU_TRY(plu_operator_set_boundary(op, &(plu_boundary){N, kinds, .normal = &normal}));
    PLU_TRY(plu_operator_build(op));
    PLU_TRY(plu_operator_factor(op, solver));
    PLU_TRY(plu_operator_solve(op, solver, &field, &field));
    PLU_TRY(plu_cloud_set_connectivity(cloud, &(plu_lists){1, 2, (int64_t[]){0, 2}, (int32_t[]){0, 1}}));
    PLU_TRY(plu_cloud_set_lists(cloud, &(plu_lists){N, 0, (int64_t[N + 1]){0}, NULL}));
done:
    plu_destroy(solver);
    plu_operator_destroy(op);
    plu_cloud_destroy(cloud);
    return status;
}

static plu_status use_map(const plu_heap *heap, const plu_points *points, const char *option, const char *value) {
    plu_status status = PLU_OK;
    plu_map *map = NULL;
    double f[N] = {1};
    plu_dense field = field_of(N, 1, f);
    PLU_TRY(plu_map_create_with(heap, &map));
    PLU_TRY(plu_map_set(map, "device", device));
    PLU_TRY(plu_map_set(map, "polynomial", "on"));
    PLU_TRY(plu_map_set(map, option, value));
    PLU_TRY(plu_map_factor(map, points, points));
    PLU_TRY(plu_map_apply(map, &field, &field));
    PLU_EXPECT(largest_difference(N, f, (const double[N]){1}) < 1e-9);
done:
    plu_map_destroy(map);
    return status;
}

/* The solver within a global map may get by without a block that it is refused; use_map then checks the field. */
static void test_allocation_failures(const plu_points *points) {
    for (int use = 0; use < 4; use++)
        for (long k = 0;; k += !emulated() ? 1 : use == 3 ? 9 : 3) {
            plu_test_heap counts = {.fail_at = k};
            plu_heap heap = plu_test_heap_of(&counts);
            plu_status status = use == 0   ? use_operator(&heap, points)
                                : use == 3 ? use_defaults(&heap, points)
                                           : use_map(&heap, points, use == 1 ? "patch_size" : "radius", "8");
            PLU_EXPECT_THAT(counts.live == 0 &&
                                (status == (counts.failed ? PLU_ERR_NOMEM : PLU_OK) || (use == 2 && status == PLU_OK)),
                            "use %d, request %ld: %s, %ld blocks left", use, k, plu_status_name(status),
                            (long)counts.live);
            if (!counts.failed) break;
        }
}

static void test_rebuilding_allocates_nothing(const plu_points *points) {
    plu_test_heap counts = {.fail_at = -1};
    plu_heap heap = plu_test_heap_of(&counts);
    plu_cloud *cloud = NULL;
    plu_sparse a;
    long before = 0;
    PLU_REQUIRE(plu_cloud_create_with(&heap, &cloud) == PLU_OK);
    OK(plu_cloud_set(cloud, "device", device));
    OK(plu_cloud_set_points(cloud, points));
    plu_operator *op = sample_operator(cloud);
    for (int step = 0; step < 4; step++) {
        if (step == 2) before = counts.requests;
        OK(plu_cloud_set_points(cloud, points));
        OK(plu_operator_build(op));
        OK(plu_operator_matrix(op, PLU_HOST, &a));
    }
    PLU_EXPECT(counts.requests == before);
    plu_operator_destroy(op);
    plu_cloud_destroy(cloud);
}

int main(int argc, char **argv) {
    device = plu_test_device(argc, argv);
    scratch_enter();
    plu_points points = sample_points();
    plu_cloud *cloud = cloud_of(&points, NULL);
    plu_operator *op = sample_operator(cloud);
    OK(plu_operator_save(op, "sample"));
    REFUSED(plu_operator_save(op, "no/such/folder"), PLU_ERR_FILE, plu_cloud_message(cloud), "no/such/folder");
    plu_operator_destroy(op);
    test_loading("sample");
    test_loading(DATA "/operator_v1.pluop");
    test_round_trip(gradient_at_queries, NULL, DATA "/operator_v1_queries.pluop", -1);
    test_round_trip(coupled_system, &(plu_box){.upper = {4}, .periodic = {1}}, DATA "/operator_v1_system.pluop", 13);
    test_stored_rbffd();
    test_round_trip(elastic_body, NULL, DATA "/operator_v2_elastic.pluop", -1);
    test_damage(cloud, "sample", 168);
    if (!emulated()) test_damage(cloud, "fresh", 368);
    test_allocation_failures(&points);
    test_rebuilding_allocates_nothing(&points);
    plu_cloud_destroy(cloud);
    release_samples();
    return plu_test_finish();
}
