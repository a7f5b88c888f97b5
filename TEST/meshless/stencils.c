/* stencils.c: operators' weights against reference values, and their action against calculus. */
#include "matrix/small_qr.h"
#include "meshless/samples.h"

#include <stdio.h>

#define OK(call) MUST(call, plu_cloud_message(cloud))
#define BAD(call, status, words) REFUSED(call, status, plu_cloud_message(cloud), words)

static const plu_term LAPLACIAN = {.kind = PLU_LAPLACIAN};

/* Integer points within 3 of the origin, from x = left on. The origin comes first, and the others are ghosts. */
static plu_points integer_points(int left) {
    double *x = NUMBERS(2 * 49);
    int64_t count = 1;
    for (int j = -3; j <= 3; j++)
        for (int i = left; i <= 3; i++)
            if (i || j) x[2 * count] = i, x[2 * count + 1] = j, count++;
    return (plu_points){count, 2, x, .ghosts = count - 1};
}

/* `quadrant` has the weights at (0,0), (1,0), (0,1), (1,1) and (2,0) or (0,2); `odd` has a bit for each odd axis. */
static void expect_weights(const char *options, plu_term term, double radius, int odd, const double quadrant[5]) {
    plu_points points = integer_points(-3);
    plu_cloud *cloud = cloud_of(&points, NULL);
    OK(plu_cloud_find_within(cloud, radius, NULL));
    plu_operator *op = operator_of(cloud, options, 1, term);
    plu_dense field = field_of(49, 2, NUMBERS(98));
    const double *w = field.values;
    OK(plu_operator_build(op));
    OK(plu_operator_stencil_field(op, 0, 0, 0, &field));
    for (int p = 0; p < 49; p++) {
        double x = point_at(&points, p)[0], y = point_at(&points, p)[1];
        bool inside = hypot(x, y) < radius;
        double expected = !inside ? 0 : quadrant[fmax(fabs(x), fabs(y)) == 2 ? 4 : (int)(fabs(x) + 2 * fabs(y))];
        expected *= (odd & 1 && x < 0 ? -1 : 1) * (odd & 2 && y < 0 ? -1 : 1);
        PLU_EXPECT_THAT(fabs(w[p] - expected) < 1e-11 && w[49 + p] == inside, "%s: %.12f at (%g, %g)", options, w[p], x,
                        y);
    }
    plu_operator_destroy(op);
    plu_cloud_destroy(cloud);
}

static void test_reference_weights(void) {
    const plu_term dx = {.derivative = {1}}, dxy = {.derivative = {1, 1}};
    expect_weights("", dx, 1.5, 1, (double[5]){0, 0.219071412841, 0, 0.140464293579});
    expect_weights("form=classic", dx, 1.5, 1, (double[5]){0, 0.219071412841, 0, 0.140464293579});
    expect_weights("width=2", dx, 1.5, 1, (double[5]){0, 0.179232114399, 0, 0.160383942800});
    expect_weights("width=2 form=classic", dx, 1.5, 1, (double[5]){0, 0.179232114399, 0, 0.160383942800});
    expect_weights("order=1", LAPLACIAN, 1.5, 0,
                   (double[5]){-2.561053639074, 0.280526819537, 0.280526819537, 0.359736590232});
    expect_weights("order=1 width=2", LAPLACIAN, 1.5, 0,
                   (double[5]){-2.436742512819, 0.218371256410, 0.218371256410, 0.390814371795});
    expect_weights("order=1", dxy, 1.5, 3, (double[5]){0, 0, 0, 0.25});
    expect_weights("order=1 width=2", dxy, 1.5, 3, (double[5]){0, 0, 0, 0.25});
    expect_weights("", LAPLACIAN, 2.1, 0,
                   (double[5]){-1.627770878693, 0.108410089221, 0.108410089221, 0.151270305514, 0.147262324938});
}

static void expect_failures(plu_points points, double radius, const char *options, const char *words, int64_t count,
                            int32_t first) {
    plu_cloud *cloud = cloud_of(&points, NULL);
    OK(plu_cloud_find_within(cloud, radius, NULL));
    plu_operator *op = operator_of(cloud, options, 1, LAPLACIAN);
    int32_t row = -1;
    int64_t failures = 0;
    BAD(plu_operator_build(op), PLU_SINGULAR, words);
    OK(plu_operator_failures(op, 1, &row, &failures));
    PLU_EXPECT(failures == count && row == first &&
               strstr(plu_operator_message(op), "widen the radius or lower the order"));
    plu_operator_destroy(op);
    plu_cloud_destroy(cloud);
}

static void test_bad_stencils(void) {
    plu_points strip = points_of(6, 2, (double[]){0, 0, 1, 0, 2, 0, 0, 1, 1, 1, 2, 1}), lonely = halton(40, 2);
    ((double *)lonely.coordinates)[2 * 17] = 50;
    expect_failures(integer_points(-1), 3.1, "order=4", "the 22 neighbours of point 0 at (0, 0)", 1, 0);
    expect_failures(strip, 3, "order=1", "point 0 at (0, 0) lie on too few lines", 6, 0);
    expect_failures(strip, 3, "method=rbffd", "point 0 at (0, 0) lie on too few lines", 6, 0);
    expect_failures(lonely, 0.9, "", "point 17 at (50, ", 1, 17);
    plu_points half = integer_points(-1);
    expect_failures(in_float(&half), 3.1, "order=4", "22 neighbours", 1, 0);
}

/* The rank of DC-PSE's matrix at point p, with the monomials from degree 1 to `degree`, by the operators' own QR. */
static int moment_rank(const plu_points *points, const plu_lists *lists, int64_t p, int degree, double tolerance) {
    enum { MOST_ROWS = 500, MOST_COLS = 55 };
    static double b[MOST_ROWS * MOST_COLS];
    double z[MOST_ROWS][3] = {{0}}, left[MOST_COLS], scale = 0;
    int32_t order[MOST_COLS];
    int n = (int)(lists->start[p + 1] - lists->start[p]), d = points->dimension;
    plu_small_qr qr = {n, 0, b, 0, b, left, order};
    PLU_REQUIRE(n <= MOST_ROWS && degree <= 5);
    for (int q = 0; q < n; q++)
        for (int a = 0; a < d; a++) {
            z[q][a] = point_at(points, p)[a] - point_at(points, lists->neighbor[lists->start[p] + q])[a];
            scale += fabs(z[q][a]) / n;
        }
    for (int m = 1; m < 6 * 6 * (d == 3 ? 6 : 1); m++) {
        const int power[3] = {m % 6, m / 6 % 6, m / 36};
        if (power[0] + power[1] + power[2] > degree) continue;
        double *column = plu_qr_column(&qr, qr.cols++);
        for (int q = 0; q < n; q++) {
            column[q] = exp(-(z[q][0] * z[q][0] + z[q][1] * z[q][1] + z[q][2] * z[q][2]) / (2 * scale * scale));
            for (int a = 0; a < d; a++)
                for (int k = 0; k < power[a]; k++) column[q] *= z[q][a] / scale;
        }
    }
    const plu_team alone = {.size = 1};
    plu_qr_normalize(&alone, &qr);
    return plu_qr_factor(&alone, &qr, tolerance);
}

/* Of the Laplacian's stencils in the Poisson test, at the interior points. */
static void expect_healthy_pivots(int d, int n, int order, double spacings, int monomials) {
    if (!affordable((int64_t)pow(n, d) * order / 2)) return;
    plu_points points = lattice(n, d, JITTERED);
    plu_cloud *cloud = cloud_of(&points, NULL);
    plu_lists lists;
    poisson problem;
    int weak = 0;
    pose_poisson(&points, PLU_DIRICHLET, &problem);
    OK(plu_cloud_find_within(cloud, spacings / (n - 1), NULL));
    OK(plu_cloud_lists(cloud, PLU_HOST, &lists));
    for (int64_t p = 0; p < points.count; p++)
        weak +=
            problem.boundary.kind[p] == PLU_INTERIOR && moment_rank(&points, &lists, p, order + 1, 1e-3) != monomials;
    PLU_EXPECT_THAT(weak == 0, "%d dimensions, order %d: %d stencils have a pivot below 1e-3", d, order, weak);
    plu_cloud_destroy(cloud);
}

/* The rank test's tolerances lie in a wide gap. */
static void test_pivots(void) {
    expect_healthy_pivots(2, 17, 2, 3.1, 9);
    expect_healthy_pivots(2, 17, 4, 4.6, 20);
    expect_healthy_pivots(3, 9, 2, 3.1, 19);
    expect_healthy_pivots(3, 9, 4, 4.6, 55);
    plu_points half = integer_points(-1);
    plu_cloud *cloud = cloud_of(&half, NULL);
    plu_lists lists;
    OK(plu_cloud_find_within(cloud, 3.1, NULL));
    OK(plu_cloud_lists(cloud, PLU_HOST, &lists));
    PLU_EXPECT(moment_rank(&half, &lists, 0, 5, 1e-8) == 18 && moment_rank(&half, &lists, 0, 5, 1e-5) == 18);
    plu_cloud_destroy(cloud);
}

/* A point needs a neighbour for each monomial. */
static void test_basis_sizes(void) {
    static const int sizes[2][2][2] = {{{5, 14}, {9, 20}}, {{9, 34}, {19, 55}}}; /* by dimension, derivative, order */
    for (int k = 0; k < 8; k++) {
        int d = 2 + k / 4, size = sizes[d - 2][k / 2 % 2][k % 2];
        char words[32];
        plu_points points = halton(60, d);
        points.ghosts = points.count - 1;
        plu_cloud *cloud = cloud_of(&points, NULL);
        OK(plu_cloud_find_nearest(cloud, size - 1, NULL));
        plu_operator *op = operator_of(cloud, k % 2 ? "order=4" : "", 1, (plu_term){.derivative = {1 + k / 2 % 2}});
        (void)snprintf(words, sizeof words, "needs at least %d;", size);
        BAD(plu_operator_build(op), PLU_SINGULAR, words);
        plu_operator_destroy(op);
        plu_cloud_destroy(cloud);
    }
}

static double *first_stencil(const plu_points *points, const char *options, plu_term term, int nearest) {
    plu_cloud *cloud = cloud_of(points, NULL);
    OK(plu_cloud_find_nearest(cloud, nearest, NULL));
    plu_operator *op = operator_of(cloud, options, 1, term);
    plu_dense field = field_of(points->count, 1, NUMBERS(points->count));
    OK(plu_operator_build(op));
    OK(plu_operator_stencil_field(op, 0, 0, 0, &field));
    plu_operator_destroy(op);
    plu_cloud_destroy(cloud);
    return field.values;
}

/* Normal equations in float would leave the first weights 1% off. The classic form has no weight at the centre. */
static void test_float_and_classic_weights(void) {
    plu_points points = halton(400, 3);
    points.ghosts = points.count - 1;
    plu_points single = in_float(&points);
    const double *w = first_stencil(&points, "order=4", LAPLACIAN, 330);
    PLU_EXPECT(largest_difference(400, first_stencil(&single, "order=4", LAPLACIAN, 330), w) < 6e-5 * fabs(w[0]));
    PLU_EXPECT(fabs(*first_stencil(&points, "form=classic", (plu_term){.derivative = {1}}, 30)) < 1e-13);
    PLU_EXPECT(fabs(*first_stencil(&points, "", (plu_term){.derivative = {1}}, 30)) > 1e-2);
}

/* The same bound for each row of the 3D Poisson test, as a share of its largest weight off the centre. */
static void test_float_lattice(void) {
    const poisson_setup setup = {3, 9, "order=4", 4.6, PLU_NEUMANN};
    if (!affordable_setup(&setup)) return;
    plu_points points[2] = {lattice(9, 3, JITTERED)};
    plu_operator *ops[2];
    plu_stencils s[2];
    poisson problem;
    double worst = 0;
    points[1] = in_float(&points[0]);
    pose_poisson(&points[0], setup.sides, &problem);
    for (int k = 0; k < 2; k++) {
        ops[k] = poisson_operator(&setup, &points[k], &problem);
        MUST(plu_operator_build(ops[k]), plu_operator_message(ops[k]));
        MUST(plu_operator_stencils(ops[k], 0, 0, PLU_HOST, &s[k]), plu_operator_message(ops[k]));
    }
    PLU_REQUIRE(s[0].lists.pairs == s[1].lists.pairs);
    for (int64_t p = 0; p < points[0].count; p++) {
        if (problem.boundary.kind[p] == PLU_DIRICHLET) continue;
        int64_t first = s[0].lists.start[p], count = s[0].lists.start[p + 1] - first;
        double largest = 0;
        for (int64_t k = first; k < first + count; k++) largest = fmax(largest, fabs(s[0].weight[k]));
        worst = fmax(worst, largest_difference(count, s[0].weight + first, s[1].weight + first) / largest);
    }
    PLU_EXPECT_THAT(worst < 6e-5, "float weights are off by %g", worst);
    for (int k = 0; k < 2; k++) plu_operator_destroy(ops[k]);
}

/* Three quadratics, which every stencil of order 2 differentiates exactly: c + g.x + x.Hx/2. */
static double hessian(int f, int a, int b) { return 1 + f + a * b - 0.5 * (a + b) * f; }

static double gradient(int f, int a, const double *x, int d) {
    double value = a - 2 * f + 0.5;
    for (int b = 0; b < d; b++) value += hessian(f, a, b) * x[b];
    return value;
}

static plu_dense quadratics(const plu_points *points, int count) {
    int64_t n = points->count;
    double *values = NUMBERS(n * count);
    for (int f = 0; f < count; f++)
        for (int64_t p = 0; p < n; p++)
            for (int a = 0; a < points->dimension; a++) {
                const double *x = point_at(points, p);
                values[f * n + p] += 1 + x[a] * (a - 2 * f + 0.5 + gradient(f, a, x, points->dimension)) / 2;
            }
    return field_of(n, count, values);
}

/* The velocity of the advection term is the position. */
static double exact_term(plu_term_kind kind, int output, const double *x, int d) {
    double sum = 0;
    for (int a = 0, pair = 0; a < d; a++) {
        sum += kind == PLU_LAPLACIAN    ? hessian(0, a, a)
               : kind == PLU_DIVERGENCE ? gradient(a, a, x, d)
                                        : x[a] * gradient(0, a, x, d);
        for (int b = a; b < d && kind == PLU_HESSIAN; b++)
            if (pair++ == output) return hessian(0, a, b);
    }
    int a = d == 2 ? 0 : (output + 1) % 3, b = d == 2 ? 1 : (output + 2) % 3;
    return kind == PLU_GRADIENT ? gradient(0, output, x, d)
           : kind == PLU_CURL   ? gradient(b, a, x, d) - gradient(a, b, x, d)
                                : sum;
}

static plu_dense positions_as_field(const plu_points *points) {
    double *x = NUMBERS(points->count * points->dimension);
    for (int64_t p = 0; p < points->count; p++)
        for (int a = 0; a < points->dimension; a++) x[a * points->count + p] = point_at(points, p)[a];
    return field_of(points->count, points->dimension, x);
}

static void check_term(plu_cloud *cloud, const char *options, plu_term_kind kind, const plu_points *points,
                       const plu_points *rows) {
    int d = points->dimension;
    double inputs, outputs, at_row[16], worst = 0;
    plu_dense velocity = positions_as_field(rows);
    plu_operator *op = operator_of(cloud, options, 3,
                                   (plu_term){.kind = kind, .coefficient = kind == PLU_ADVECTION ? &velocity : NULL});
    OK(plu_operator_build(op));
    OK(plu_operator_get(op, "inputs", &inputs));
    OK(plu_operator_get(op, "outputs", &outputs));
    plu_dense in = quadratics(points, (int)inputs),
              out = field_of(rows->count, (int)outputs, NUMBERS(rows->count * (int)outputs));
    const double *values = out.values;
    OK(plu_operator_apply(op, &in, &out));
    OK(plu_operator_apply_at(op, 2, &in, at_row));
    for (int c = 0; c < out.cols; c++) {
        for (int64_t p = 0; p < out.rows; p++)
            worst += fabs(values[c * out.rows + p] - 3 * exact_term(kind, c, point_at(rows, p), d));
        PLU_EXPECT(at_row[c] == values[c * out.rows + 2]);
    }
    PLU_EXPECT_THAT(worst < 1e-8, "term %d in %d dimensions with %s is off by %g", (int)kind, d, options, worst);
    plu_operator_destroy(op);
}

static void test_terms(void) {
    static const char *const methods[] = {"", "form=classic", "method=rbffd"};
    static const int neighbors[] = {0, 5, 16, 34, 60};
    for (int d = 1; d <= 4; d++) {
        plu_points points = halton(70, d), rows = points, queries = lattice(3, d, JITTERED);
        rows.count = queries.count = 3, points.ghosts = points.count - rows.count;
        plu_cloud *cloud = cloud_of(&points, NULL);
        for (int at_queries = 0; at_queries < 2; at_queries++) {
            OK(plu_cloud_find_nearest(cloud, neighbors[d], at_queries ? &queries : NULL));
            for (int kind = PLU_LAPLACIAN; kind <= PLU_HESSIAN; kind++)
                for (int m = 0; m < 3; m++)
                    if (kind != PLU_CURL || d == 2 || d == 3)
                        check_term(cloud, methods[m], (plu_term_kind)kind, &points, at_queries ? &queries : &rows);
        }
        plu_cloud_destroy(cloud);
    }
}

/* A sum of a third and a first derivative and the identity, with stencils too large for a GPU's shared memory. */
static void test_moments(const char *options) {
    plu_points points = halton(320, 2);
    points.ghosts = points.count - 3;
    plu_cloud *cloud = cloud_of(&points, NULL);
    OK(plu_cloud_find_nearest(cloud, strstr(options, "rbffd") ? 90 : 300, NULL));
    plu_dense coefficient = field_of(3, 1, (double[]){1, -2, 5});
    plu_operator *op = operator_of(cloud, options, 2, (plu_term){.derivative = {2, 1}});
    OK(plu_operator_add(op, 1, &(plu_term){.derivative = {0, 1}, .coefficient = &coefficient}));
    OK(plu_operator_add(op, 7, &(plu_term){.kind = PLU_DERIVATIVE}));
    OK(plu_operator_build(op));
    for (int i = 0; i <= 4; i++)
        for (int j = 0; i + j <= 4; j++) {
            double least, greatest, factor = i == 2 && j == 1 ? 2 : i + j == 0 ? 7 : 0;
            OK(plu_operator_moment(op, 0, 0, (int[]){i, j}, &least, &greatest));
            bool varies = i == 0 && j == 1;
            PLU_EXPECT_THAT(fabs(least - (varies ? -2 : factor)) < 1e-8 &&
                                fabs(greatest - (varies ? 5 : factor)) < 1e-8,
                            "%s: moment (%d, %d) is from %g to %g", options, i, j, least, greatest);
        }
    plu_operator_destroy(op);
    plu_cloud_destroy(cloud);
}

static void test_interpolation(const char *options, double spacings, const double errors[3]) {
    plu_points targets = halton(1000, 2);
    for (int k = 0, n = 17; k < 3 && affordable(n * n); k++, n = 2 * n - 1) {
        plu_points sources = lattice(n, 2, JITTERED);
        plu_cloud *cloud = cloud_of(&sources, NULL);
        OK(plu_cloud_find_within(cloud, spacings / (n - 1), &targets));
        plu_operator *op = operator_of(cloud, options, 1, (plu_term){.kind = PLU_DERIVATIVE});
        plu_dense in = field_of(n * n, 1, sampled(&sources, wave)), out = field_of(1000, 1, NUMBERS(1000));
        OK(plu_operator_build(op));
        OK(plu_operator_apply(op, &in, &out));
        CLOSE(largest_difference(1000, out.values, sampled(&targets, wave)), errors[k], 1e-3);
        plu_operator_destroy(op);
        plu_cloud_destroy(cloud);
    }
}

static double slope_error(plu_operator *op, const plu_points *points, int axis) {
    plu_dense field = quadratics(points, 1);
    double *exact = NUMBERS(points->count);
    size_t bytes = (size_t)points->count * sizeof(double);
    for (int64_t p = 0; p < points->count; p++) exact[p] = gradient(0, axis, point_at(points, p), 2);
    field.values = to_device(field.values, bytes), field.memory = device_memory();
    MUST(plu_operator_apply(op, &field, &field), plu_operator_message(op));
    return largest_difference(points->count, to_host(field.values, bytes), exact);
}

static void test_sharing_and_motion(void) {
    plu_points before = lattice(6, 2, JITTERED), after = halton(50, 2);
    plu_cloud *cloud = cloud_of(&before, NULL);
    OK(plu_cloud_find_nearest(cloud, 12, NULL));
    plu_operator *ops[] = {operator_of(cloud, "", 1, (plu_term){.derivative = {1}}),
                           operator_of(cloud, "", 1, (plu_term){.derivative = {0, 1}})};
    plu_stencils stencils[2];
    OK(plu_cloud_find_nearest(cloud, 2, NULL)); /* the operators keep their own search */
    for (int a = 0; a < 2; a++) {
        OK(plu_operator_build(ops[a]));
        OK(plu_operator_stencils(ops[a], 0, 0, device_memory(), &stencils[a]));
        PLU_EXPECT(slope_error(ops[a], &before, a) < 1e-11);
    }
    PLU_EXPECT(stencils[0].lists.neighbor == stencils[1].lists.neighbor && stencils[0].lists.pairs == 36 * 12);
    OK(plu_cloud_set_points(cloud, &after));
    OK(plu_operator_build(ops[0]));
    BAD(plu_operator_stencils(ops[1], 0, 0, PLU_HOST, &stencils[1]), PLU_ERR_ARG, "the points have changed");
    plu_cloud_destroy(cloud);
    PLU_EXPECT(plu_operator_build(ops[1]) == PLU_OK);
    for (int a = 0; a < 2; a++) {
        PLU_EXPECT(slope_error(ops[a], &after, a) < 1e-11);
        plu_operator_destroy(ops[a]);
    }
}

static void test_refusals(void) {
    plu_points points = halton(20, 2), more = halton(21, 2);
    plu_cloud *cloud = cloud_of(&points, NULL);
    plu_operator *op = NULL;
    plu_dense field = field_of(20, 1, NUMBERS(20)), wide = field_of(20, 2, NUMBERS(40));
    OK(plu_cloud_set_range(cloud, 1, 20));
    op = operator_of(cloud, "", 1, (plu_term){.kind = PLU_LAPLACIAN});
    BAD(plu_operator_build(op), PLU_ERR_ARG, "needs neighbours");
    plu_operator_destroy(op);
    OK(plu_cloud_set_range(cloud, 0, 20));
    OK(plu_cloud_find_nearest(cloud, 12, NULL));
    op = operator_of(cloud, "", 1, (plu_term){.kind = PLU_LAPLACIAN, .coefficient = &field});
    BAD(plu_operator_apply(op, &field, &field), PLU_ERR_ARG, "not built");
    BAD(plu_operator_add(op, 1, &(plu_term){.derivative = {0, 0, 1}}), PLU_ERR_ARG, "axis 2");
    BAD(plu_operator_add(op, 1, &(plu_term){.kind = PLU_GRADIENT, .output = 15}), PLU_ERR_ARG, "do not fit");
    BAD(plu_operator_add(op, 1, &(plu_term){.kind = PLU_ADVECTION, .coefficient = &field}), PLU_ERR_ARG, "needs 2");
    ((double *)wide.values)[27] = INFINITY;
    BAD(plu_operator_add(op, 1, &(plu_term){.kind = PLU_ADVECTION, .coefficient = &wide}), PLU_ERR_ARG, "row 7");
    int32_t kinds[20] = {[4] = PLU_NEUMANN};
    BAD(plu_operator_set_boundary(op, &(plu_boundary){.count = 20, .kind = kinds}), PLU_ERR_ARG,
        "point 4 has a Neumann");
    kinds[3] = 9;
    BAD(plu_operator_set_boundary(op, &(plu_boundary){.count = 20, .kind = kinds}), PLU_ERR_ARG, "kind of point 3");
    OK(plu_operator_build(op));
    BAD(plu_operator_apply(op, &field, &wide), PLU_ERR_ARG, "has 2 columns");
    BAD(plu_operator_stencil_field(op, 1, 0, 0, &field), PLU_ERR_ARG, "no term joins");
    OK(plu_cloud_set_points(cloud, &more));
    BAD(plu_operator_build(op), PLU_ERR_ARG, "plu_operator_clear");
    plu_operator_clear(op);
    OK(plu_operator_add(op, 1, &LAPLACIAN));
    OK(plu_operator_build(op));
    plu_operator_destroy(op);
    plu_cloud_destroy(cloud);
}

int main(int argc, char **argv) {
    device = plu_test_device(argc, argv);
    test_reference_weights();
    test_bad_stencils();
    test_pivots();
    test_basis_sizes();
    test_float_and_classic_weights();
    test_float_lattice();
    test_terms();
    test_moments("order=4");
    test_moments("order=4 method=rbffd");
    test_interpolation("order=2", 2.1, (double[]){2.190e-2, 6.161e-3, 1.526e-3});
    test_interpolation("order=4", 4.6, (double[]){1.826e-3, 1.367e-4, 9.514e-6});
    test_sharing_and_motion();
    test_refusals();
    release_samples();
    return plu_test_finish();
}
