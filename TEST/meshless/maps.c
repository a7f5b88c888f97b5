/* maps.c: radial basis maps, against reference errors and the identities that they must keep. */
#include "meshless/samples.h"

#include <stdio.h>

#define OK(call) MUST(call, plu_map_message(map))
#define BAD(call, words) REFUSED(call, PLU_ERR_ARG, plu_map_message(map), words)

static double *mapped(const char *options, const plu_points *sources, const plu_points *targets, int64_t fields,
                      double *values) {
    plu_map *map = map_with(options);
    plu_dense in = field_of(sources->count, fields, values),
              out = field_of(targets->count, fields, NUMBERS(targets->count * fields));
    OK(plu_map_factor(map, sources, targets));
    OK(plu_map_apply(map, &in, &out));
    plu_map_destroy(map);
    return out.values;
}

static void expect_franke_error(const char *options, int n, double expected) {
    if (!affordable(emulated() ? 3 * n * n : n * n)) return;
    plu_points sources = lattice(n, 2, JITTERED), targets = halton(1000, 2);
    double error = largest_difference(1000, mapped(options, &sources, &targets, 1, sampled(&sources, franke)),
                                      sampled(&targets, franke));
    PLU_EXPECT_THAT(fabs(error - expected) <= 1e-3 * expected, "%s, n = %d: error %.4e, not %.4e", options, n, error,
                    expected);
    release_samples();
}

static void expect_basis_value(const char *options, double expected) {
    plu_map *map = map_with(options);
    plu_points from = points_of(1, 2, (double[]){1, 1}), to = points_of(1, 2, (double[]){1.12, 0.84});
    double value = 0;
    OK(plu_map_dense_basis(map, &from, &to, &(plu_dense){1, 1, .values = &value}));
    CLOSE(value, expected, 1e-11);
    plu_map_destroy(map);
}

static const struct {
    const char *options;
    double at_a_fifth, errors[3];
} bases[] = {
    {"basis=thin_plate", -0.0643775164974, {5.560e-3, 5.764e-3, 4.833e-3}},
    {"basis=multiquadric shape=0.1", 0.223606797750, {1.111e-3, 1.856e-3, 7.735e-4}},
    {"basis=inverse_multiquadric shape=0.1", 4.47213595500, {9.522e-3, 1.003e-2, 6.185e-3}},
    {"basis=volume_spline", 0.2, {1.547e-2, 1.552e-2, 1.549e-2}},
    {"basis=gaussian shape=12", 0.00315111159844, {6.221e-2, 3.003e-2, 2.676e-2}},
    {"basis=compact_thin_plate radius=0.5", 0.169116410397, {2.766e-2, 1.402e-2, 1.061e-2}},
    {"basis=compact_c0 radius=0.5", 0.36, {1.540e-2, 1.633e-2, 1.622e-2}},
    {"basis=compact_c2 radius=0.5", 0.33696, {1.352e-2, 6.890e-3, 4.615e-3}},
    {"basis=compact_c4 radius=0.5", 0.7371648, {1.004e-2, 5.255e-3, 3.647e-3}},
    {"basis=compact_c6 radius=0.5", 0.17212704768, {9.586e-3, 4.996e-3, 3.575e-3}},
    {"basis=compact_c8 radius=0.5", 1.78464225411, {1.068e-2, 5.491e-3, 4.068e-3}},
};
static const char *const polynomials[] = {"off", "separate", "on"};

static void test_reference_figures(void) {
    static const double partition_errors[] = {3.103e-3, 1.735e-4, 9.883e-6},
                        narrow_errors[] = {1.607e-2, 1.379e-2, 9.331e-3};
    char options[160];
    CLOSE(franke((double[]){0.5, 0.5}, 2), 0.32576209, 1e-7);
    for (size_t b = 0; b < sizeof bases / sizeof *bases; b++) {
        expect_basis_value(bases[b].options, bases[b].at_a_fifth);
        for (int p = 0; p < 3; p++) {
            (void)snprintf(options, sizeof options, "%s polynomial=%s", bases[b].options, polynomials[p]);
            expect_franke_error(options, 17, bases[b].errors[p]);
        }
    }
    expect_basis_value("basis=gaussian shape=12 radius=0.25", 0.00302770179436);
    expect_basis_value("basis=gaussian radius=0.4", pow(1e-9, 0.25));
    expect_basis_value("basis=gaussian shape=23", 0);
    expect_franke_error("basis=thin_plate polynomial=on", 33, 5.439e-4);
    expect_franke_error("basis=thin_plate polynomial=on method=global", 65, 8.103e-5);
    expect_franke_error("basis=compact_c2 radius=0.5", 33, 1.390e-3);
    expect_franke_error("basis=compact_c2 radius=0.5 method=global", 65, 1.699e-4);
    for (int k = 0, cells = 16; k < 3; k++, cells *= 2) {
        (void)snprintf(options, sizeof options, "basis=compact_c2 radius=%.17g", 5.0 / cells);
        expect_franke_error(options, cells + 1, narrow_errors[k]);
        (void)snprintf(options, sizeof options, "basis=compact_c6 radius=0.5 patch_radius=%.17g patch_spacing=%.17g",
                       4.1 / cells, 4.0 / cells);
        expect_franke_error(options, cells + 1, partition_errors[k]);
    }
}

static double plane(const double *x, int dimension) { return 1 + 2 * x[0] - 3 * x[dimension - 1]; }

static double dot(int64_t n, const double *x, const double *y) {
    double sum = 0;
    for (int64_t i = 0; i < n; i++) sum += x[i] * (y ? y[i] : 1);
    return sum;
}

/* A consistent map keeps its data and, with a polynomial, linear fields. The conservative one back is its transpose. */
static void check_identities(const char *basis, const char *polynomial, int d) {
    enum { N = 40, M = 30, FIELDS = 5 };
    char options[160];
    plu_points a = halton(N, d), b = points_of(M, d, point_at(&a, 0));
    b.coordinates = memcpy(NUMBERS(M * d), point_at(&a, 0), sizeof(double) * (size_t)(M * d));
    for (int k = 10 * d; k < M * d; k++) ((double *)b.coordinates)[k] = 0.9 * point_at(&b, 0)[k] + 0.03;
    double *f = NUMBERS(FIELDS * N), *g = sampled(&b, franke);
    memcpy(f, sampled(&a, wave), sizeof(double[N]));
    memcpy(f + (FIELDS - 1) * N, sampled(&a, plane), sizeof(double[N]));
    (void)snprintf(options, sizeof options, "%s polynomial=%s", basis, polynomial);
    double *forth = mapped(options, &a, &b, FIELDS, f);
    (void)snprintf(options, sizeof options, "%s polynomial=%s constraint=conservative", basis, polynomial);
    double *back = mapped(options, &b, &a, 1, g);
    double kept = largest_difference(10, forth, f), transposed = fabs(dot(M, forth, g) - dot(N, f, back));
    double linear = largest_difference(M, forth + (FIELDS - 1) * M, sampled(&b, plane)),
           sum = fabs(dot(N, back, NULL) / dot(M, g, NULL) - 1);
    PLU_EXPECT_THAT(kept < 1e-9 && transposed < 1e-9, "%s: data off by %g, transpose by %g", options, kept, transposed);
    PLU_EXPECT_THAT(strcmp(polynomial, "off") == 0 || (linear < 1e-14 && sum < 1e-14),
                    "%s: linear off by %g, sum by %g", options, linear, sum);
    release_samples();
}

static void test_identities(void) {
    static const char *const kinds[] = {"basis=thin_plate", "basis=compact_c4 radius=0.7", "patch_size=14",
                                        "basis=multiquadric shape=0.02 patch_radius=1 patch_spacing=0.5"};
    for (int k = 0; k < 4; k++)
        for (int p = 0; p < 3; p++)
            for (int d = 1; d <= 4; d++)
                if (!emulated() || d == 2 + (k + p) % 2) check_identities(kinds[k], polynomials[p], d);
}

/* The maps of the reference errors, and their transposes applied to Franke's function. */
static void test_reference_identities(void) {
    if (!affordable(289 + 1000)) return;
    char options[160];
    for (size_t b = 0; b < sizeof bases / sizeof *bases; b++)
        for (int p = 0; p < 3; p++) {
            plu_points sources = lattice(17, 2, JITTERED), targets = halton(1000, 2);
            double *g = sampled(&targets, franke);
            (void)snprintf(options, sizeof options, "%s polynomial=%s", bases[b].options, polynomials[p]);
            double linear =
                p == 0 ? 0
                       : largest_difference(1000, mapped(options, &sources, &targets, 1, sampled(&sources, plane)),
                                            sampled(&targets, plane));
            (void)snprintf(options, sizeof options, "%s polynomial=%s constraint=conservative", bases[b].options,
                           polynomials[p]);
            double sum = fabs(dot(289, mapped(options, &targets, &sources, 1, g), NULL) / dot(1000, g, NULL) - 1);
            PLU_EXPECT_THAT(linear < 1e-14 && sum < (p == 0 ? 0.004 : 1e-14), "%s: linear off by %g, sum by %g",
                            options, linear, sum);
            release_samples();
        }
}

/* Whether all eigenvalues of the basis's matrix on Lattice(17, 2) are above `bound`, by Cholesky's method. */
static bool eigenvalues_exceed(const char *options, double bound) {
    enum { N = 289 };
    plu_points points = lattice(17, 2, JITTERED);
    plu_map *map = map_with(options);
    double *a = NUMBERS(N * N);
    OK(plu_map_dense_basis(map, &points, &points, &(plu_dense){N, N, .values = a}));
    plu_map_destroy(map);
    for (int i = 0; i < N; i++) {
        double *row = a + i * N;
        for (int j = 0; j < i; j++) row[j] = (row[j] - dot(j, row, a + j * N)) / a[j * N + j];
        double pivot = row[i] - bound - dot(i, row, row);
        if (!(pivot > 0)) return false;
        row[i] = sqrt(pivot);
    }
    return true;
}

static void test_definiteness(void) {
    const char *cut = "basis=gaussian shape=6 radius=0.25", *wide = "basis=gaussian shape=4";
    PLU_EXPECT(eigenvalues_exceed(cut, -0.175) && !eigenvalues_exceed(cut, -0.165));
    PLU_EXPECT(eigenvalues_exceed(wide, -6.5e-10) && !eigenvalues_exceed(wide, -5.5e-10));
    for (int b = 0; b < 4; b++)
        PLU_EXPECT(eigenvalues_exceed(bases[b].options, 0) == (strstr(bases[b].options, "inverse") != NULL));
}

/* A map with an indefinite matrix still keeps its data. */
static void test_indefinite_gaussian(void) {
    if (!affordable(emulated() ? 3 * 289 : 289)) return;
    plu_points points = lattice(17, 2, JITTERED);
    double *f = sampled(&points, franke);
    PLU_EXPECT(largest_difference(289, mapped("basis=gaussian shape=6 radius=0.25", &points, &points, 1, f), f) <
               1e-11);
}

static const char *method_for(plu_map *map, const plu_points *sources, const plu_points *targets) {
    const char *text = "";
    OK(plu_map_factor(map, sources, targets));
    OK(plu_map_get_text(map, "method", &text));
    return text;
}

/* Sources whose spacing varies a thousandfold, and sources on a sphere: patches follow them. */
static void test_default_method(void) {
    enum { N = 6000 };
    if (!affordable(1000)) return;
    plu_points all = halton(N + 500, 2), ball = points_of(N + 500, 3, NUMBERS(3 * (N + 500)));
    for (int p = 0; p < all.count; p++) {
        double *x = (double *)point_at(&all, p), *y = (double *)point_at(&ball, p), angle = 2 * M_PI * x[1],
               r = pow(1e-3, x[0]);
        y[2] = 2 * x[0] - 1, y[0] = sqrt(1 - y[2] * y[2]) * cos(angle), y[1] = sqrt(1 - y[2] * y[2]) * sin(angle);
        x[0] = r * cos(angle), x[1] = r * sin(angle);
    }
    for (plu_points *set = &all; set; set = set == &all ? &ball : NULL) {
        plu_points sources = points_of(N, set->dimension, point_at(set, 0)),
                   targets = points_of(500, set->dimension, point_at(set, N));
        double error = largest_difference(500, mapped("", &sources, &targets, 1, sampled(&sources, wave)),
                                          sampled(&targets, wave));
        PLU_EXPECT_THAT(error < 1e-2, "error %g in %d dimensions", error, set->dimension);
        plu_map *map = map_with("basis=thin_plate");
        double weights = 0;
        PLU_EXPECT(strcmp(method_for(map, &sources, &targets), "partition") == 0);
        OK(plu_map_get(map, "nnz", &weights));
        PLU_EXPECT(weights < 500 * 50 * 6);
        sources.count = 200;
        PLU_EXPECT(strcmp(method_for(map, &sources, &targets), "global") == 0);
        plu_map_destroy(map);
    }
}

static void test_flat_sources(void) {
    plu_points line = points_of(3, 2, (double[]){1, 4, 2, 4, 3, 4}), between = points_of(1, 2, (double[]){1.5, 4});
    plu_points one = points_of(1, 2, (double[]){7, 7}), above = points_of(1, 2, (double[]){1.5, 90});
    double values[] = {2, 5, 8};
    CLOSE(*mapped("", &line, &between, 1, values), 3.5, 1e-14);
    CLOSE(*mapped("basis=thin_plate polynomial=on", &line, &between, 1, values), 3.5, 1e-14);
    CLOSE(*mapped("patch_radius=3", &line, &between, 1, values), 3.5, 1e-14);
    CLOSE(*mapped("basis=volume_spline", &one, &between, 1, values), 2.0, 1e-14);
    CLOSE(*mapped("basis=thin_plate patch_radius=9", &one, &one, 1, values), 2.0, 1e-14);
    values[1] = 0;
    CLOSE(*mapped("dead_axes=y", &line, &above, 1, values), *mapped("", &line, &between, 1, values), 1e-12);

    /* A tilted plane, far from the origin. */
    plu_points flat = halton(50, 2), tilted = points_of(50, 3, NUMBERS(150));
    for (int p = 0; p < 50; p++) {
        const double *x = point_at(&flat, p);
        memcpy((double *)point_at(&tilted, p), (double[]){1000 + x[0], 1000 + x[1], 1000 + x[0] - 2 * x[1]},
               sizeof(double[3]));
    }
    plu_points sources = points_of(40, 3, point_at(&tilted, 0)), targets = points_of(10, 3, point_at(&tilted, 40));
    double *f = sampled(&tilted, plane);
    PLU_EXPECT(largest_difference(10, mapped("basis=thin_plate polynomial=on", &sources, &targets, 1, f), f + 40) <
               1e-10);
    PLU_EXPECT(largest_difference(10, mapped("patch_size=12", &sources, &targets, 1, f), f + 40) < 1e-10);
}

/* Patches that see one of two lines cannot tell what lies between them. They say so or, if their size is free, grow;
 * but not along a single line, where that gains nothing. Far outside, a plane goes on. */
static void test_distant_targets(void) {
    enum { N = 120 };
    plu_points lines = points_of(N, 2, NUMBERS(2 * N)), square = halton(N, 2);
    plu_points between = points_of(1, 2, (double[]){0.3, 0.05}), far = points_of(1, 2, (double[]){1e4, 1e4});
    for (int p = 0; p < N; p++) memcpy((double *)point_at(&lines, p), (double[]){p % 2, p / 1000.0}, sizeof(double[2]));
    plu_map *map = map_with("patch_size=50");
    REFUSED(plu_map_factor(map, &lines, &between), PLU_NEAR_SINGULAR, plu_map_message(map), "raise patch_size");
    OK(plu_map_set(map, "patch_size", NULL));
    plu_points line = points_of(N, 2, NUMBERS(2 * N));
    double weights = 0;
    for (int p = 0; p < N; p++) ((double *)line.coordinates)[2 * p + 1] = p / 1000.0;
    REFUSED(plu_map_factor(map, &line, &between), PLU_NEAR_SINGULAR, plu_map_message(map), "name dead_axes");
    PLU_EXPECT(plu_map_get(map, "nnz", &weights) == PLU_OK && weights == 50);
    plu_map_destroy(map);
    CLOSE(*mapped("", &lines, &between, 1, sampled(&lines, plane)), 1.45, 1e-12);
    CLOSE(*mapped("patch_size=80", &lines, &between, 1, sampled(&lines, plane)), 1.45, 1e-12);
    CLOSE(*mapped("", &square, &far, 1, sampled(&square, plane)), -9999.0, 1e-12);
}

static void test_matrices(void) {
    enum { N = 289, M = 5 };
    plu_points sources = lattice(17, 2, JITTERED), few = halton(M, 2), single = in_float(&few);
    plu_map *map = map_with("basis=compact_c2 radius=0.5");
    plu_sparse a;
    OK(plu_map_sparse_basis(map, &sources, &sources, PLU_HOST, &a));
    PLU_EXPECT(lround((double)a.nnz / N) == 127);

    double *dense = NUMBERS((M + 1) * (N + 1)), *q = NUMBERS(2 * M);
    for (int k = 0; k < (M + 1) * (N + 1); k++) dense[k] = -1;
    OK(plu_map_dense_basis(map, &few, &sources, &(plu_dense){M + 1, N + 1, .values = dense}));
    OK(plu_map_sparse_basis(map, &single, &sources, PLU_HOST, &a));
    PLU_REQUIRE(a.rows == M && a.cols == N && a.type == PLU_FLOAT);
    for (int i = 0; i < M; i++)
        for (int32_t k = ((const int32_t *)a.row)[i]; k < ((const int32_t *)a.row)[i + 1]; k++)
            dense[((const int32_t *)a.col)[k] * (M + 1) + i] -= ((const float *)a.values)[k];
    for (int k = 0; k < (M + 1) * (N + 1); k++)
        PLU_EXPECT(k % (M + 1) == M || k / (M + 1) == N ? dense[k] == -1 : fabs(dense[k]) < 1e-6);

    OK(plu_map_set(map, "dead_axes", "x"));
    OK(plu_map_polynomial(map, &few, &(plu_dense){M, 2, .values = q}));
    for (int i = 0; i < M; i++) PLU_EXPECT(q[i] == 1 && q[M + i] == point_at(&few, i)[1]);
    plu_map_destroy(map);
    map = map_with("basis=gaussian shape=12");
    OK(plu_map_sparse_basis(map, &sources, &sources, device_memory(), &a));
    PLU_EXPECT(lround((double)a.nnz / N) == 83);
    plu_map_destroy(map);
}

static void test_refusals(void) {
    plu_points twice = points_of(5, 2, (double[]){0, 0, 1, 0, 0, 1, 1, 1, 1, 1}),
               square = points_of(4, 2, twice.coordinates);
    plu_points none = points_of(0, 2, NULL), far = points_of(1, 2, (double[]){9, 9}), solid = halton(4, 3);
    plu_dense in = field_of(4, 1, (double[]){1, 2, NAN, 4}), out = field_of(0, 1, NULL);
    plu_map *map = map_with("");
    BAD(plu_map_apply(map, &in, &out), "not factored");
    BAD(plu_map_factor(map, &twice, &square), "source points 3 and 4 are both at (1, 1)");
    BAD(plu_map_factor(map, &none, &square), "no source");
    BAD(plu_map_factor(map, &square, &solid), "dimension");
    OK(plu_map_factor(map, &square, &none));
    OK(plu_map_apply(map, &in, &out));
    OK(plu_map_factor(map, &square, &twice));
    out = field_of(5, 1, NUMBERS(5));
    BAD(plu_map_apply(map, &in, &out), "row 2");
    OK(plu_map_set(map, "patch_radius", "1"));
    BAD(plu_map_factor(map, &square, &far), "target point 0 at (9, 9) is in no patch");
    OK(plu_map_set(map, "basis", "multiquadric"));
    BAD(plu_map_factor(map, &square, &square), "needs a positive shape");
    OK(plu_map_set(map, "shape", "1e20"));
    OK(plu_map_set(map, "patch_radius", "3"));
    REFUSED(plu_map_factor(map, &square, &square), PLU_SINGULAR, plu_map_message(map), "too flat");
    OK(plu_map_set(map, "patch_radius", NULL));
    in = field_of(4, 1, (double[]){1, 0, 0, 1});
    plu_status status = plu_map_factor(map, &square, &twice);
    if (status == PLU_OK) status = plu_map_apply(map, &in, &out);
    PLU_EXPECT(status != PLU_OK && strstr(plu_map_message(map), "singular") &&
               strstr(plu_map_message(map), "too flat"));
    OK(plu_map_set(map, "dead_axes", "xy"));
    BAD(plu_map_factor(map, &square, &square), "every axis");
    plu_map_destroy(map);
}

static double step(const double *x, int d) { return x[0] + 0.3 * x[d - 1] > 0.6; }
static double one(const double *x, int d) { return (void)x, (void)d, 1; }

static double extreme(int64_t count, const double *values, double sign) {
    double most = -INFINITY;
    for (int64_t k = 0; k < count; k++) most = fmax(most, sign * values[k]);
    return sign * most;
}

static void test_bounded_values(const char *plain, const char *bounded, int d, int n) {
    plu_points sources = lattice(n, d, JITTERED), targets = halton(200, d);
    const double *loose = mapped(plain, &sources, &targets, 1, sampled(&sources, step));
    const double *tight = mapped(bounded, &sources, &targets, 1, sampled(&sources, step));
    PLU_EXPECT(extreme(200, loose, -1) < -0.01 && extreme(200, loose, 1) > 1.01);
    PLU_EXPECT(extreme(200, tight, -1) == 0 && extreme(200, tight, 1) == 1);
    double errors[2];
    for (int k = 0; k < 2; k++)
        errors[k] = largest_difference(200, mapped(k ? bounded : plain, &sources, &targets, 1, sampled(&sources, wave)),
                                       sampled(&targets, wave));
    PLU_EXPECT_THAT(errors[1] < errors[0] + 2.0 / ((n - 1) * (n - 1)), "error %g, unbounded %g", errors[1], errors[0]);
}

/* Equal forces stay positive, and keep their sum and their moments. */
static void test_bounded_forces(int d, int n, int64_t count) {
    plu_points sources = halton(count, d), targets = lattice(n, d, JITTERED);
    const double *loose = mapped("constraint=conservative", &sources, &targets, 1, sampled(&sources, one));
    const double *force = mapped("constraint=conservative bounded=on", &sources, &targets, 1, sampled(&sources, one));
    PLU_EXPECT(extreme(targets.count, loose, -1) < -0.01 && extreme(targets.count, force, -1) >= 0);
    for (int a = -1; a < d; a++) {
        double given = 0, taken = 0;
        for (int64_t p = 0; p < count; p++) given += a < 0 ? 1 : point_at(&sources, p)[a];
        for (int64_t p = 0; p < targets.count; p++) taken += force[p] * (a < 0 ? 1 : point_at(&targets, p)[a]);
        CLOSE(taken, given, a < 0 ? 1e-14 : 1e-6);
    }
    double *values = sampled(&targets, wave);
    PLU_EXPECT(largest_difference(targets.count,
                                  mapped("constraint=conservative bounded=on", &targets, &targets, 1, values),
                                  values) < 1e-14);
}

/* Two fields, onto one target, and onto a line that misses the sources. */
static void test_bounded_few_targets(void) {
    plu_points sources = points_of(2, 2, (double[]){0.25, 0.1, 7, 0}), line = points_of(2, 2, (double[]){0, 0, 1, 0});
    double values[] = {4, 0, 0, -2};
    const double *force = mapped("constraint=conservative bounded=on", &sources, &line, 2, values);
    PLU_EXPECT(largest_difference(4, force, (double[]){3, 1, 0, -2}) < 1e-2 && force[2] <= 0);
    line.count = 1;
    force = mapped("constraint=conservative bounded=on", &sources, &line, 2, values);
    PLU_EXPECT(force[0] == 4 && force[1] == -2);
}

static void expect_first_cause(const char *options, const plu_points *points, const char *cause) {
    plu_map *map = map_with(options);
    plu_dense field = field_of(points->count, 1, sampled(points, step));
    plu_status status = plu_map_factor(map, points, points);
    if (status == PLU_OK) status = plu_map_apply(map, &field, &field);
    const char *message = plu_map_message(map);
    PLU_EXPECT_THAT(status != PLU_OK && strstr(message, cause) == message && !strstr(message, "Neumann"), "%s",
                    message);
    plu_map_destroy(map);
}

static void test_causes(void) {
    plu_points points = halton(120, 2);
    expect_first_cause("basis=gaussian shape=0.1", &points,
                       "the basis gaussian is too flat for these points (raise shape");
    expect_first_cause("basis=multiquadric shape=50 method=partition", &points, "the basis multiquadric is too flat");
    double *x = (double *)points.coordinates;
    x[14] = x[6] + 1e-13, x[15] = x[7];
    expect_first_cause("method=global", &points, "source points 3 and 7");
}

int main(int argc, char **argv) {
    device = plu_test_device(argc, argv);
    test_reference_figures();
    test_identities();
    test_reference_identities();
    test_definiteness();
    test_indefinite_gaussian();
    test_default_method();
    test_flat_sources();
    test_distant_targets();
    test_matrices();
    test_refusals();
    test_causes();
    test_bounded_values("method=global", "method=global bounded=on", 1, 20);
    test_bounded_values("", "bounded=on", 2, 11);
    if (affordable(3000)) test_bounded_values("", "bounded=on", 3, 9);
    test_bounded_forces(2, 11, 90);
    if (affordable(3000)) test_bounded_forces(3, 7, 300);
    test_bounded_few_targets();
    release_samples();
    return plu_test_finish();
}
