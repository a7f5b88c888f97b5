/* macros.c: W against its definition, for macros of every size, and for singular and badly scaled ones. */
#include "fixtures.h"

#include <math.h>
#include <string.h>

/* In place, by Gauss-Jordan elimination without pivoting, which is safe if the velocities come first. */
static void invert(int32_t n, long double *a) {
    for (int32_t k = 0; k < n; k++) {
        long double pivot = a[k * n + k];
        a[k * n + k] = 1;
        for (int32_t j = 0; j < n; j++) a[k * n + j] /= pivot;
        for (int32_t i = 0; i < n; i++) {
            if (i == k) continue;
            long double factor = a[i * n + k];
            a[i * n + k] = 0;
            for (int32_t j = 0; j < n; j++) a[i * n + j] -= factor * a[k * n + j];
        }
    }
}

static int ascending(const void *a, const void *b) { return *(const int32_t *)a - *(const int32_t *)b; }

static double *defined_w(int32_t n, const double *k, const plu_macros *macros, const uint8_t *masked) {
    const int32_t *start = macros->start, *index = macros->index;
    double *w = zeros(n * n, sizeof *w);
    long double *local = zeros(n * n, sizeof *local);
    int32_t *holders = zeros(n, sizeof *holders), *list = zeros(n, sizeof *list);
    for (int32_t m = 0; m < macros->count; m++) {
        int32_t size = masked[m] ? 0 : start[m + 1] - start[m];
        memcpy(list, index + start[m], (size_t)size * sizeof *list);
        qsort(list, (size_t)size, sizeof *list, ascending);
        for (int32_t e = 0; e < size * size; e++) local[e] = k[list[e / size] * n + list[e % size]];
        invert(size, local);
        for (int32_t e = 0; e < size * size; e++) w[list[e / size] * n + list[e % size]] += (double)local[e];
        for (int32_t i = 0; i < size; i++) holders[list[i]]++;
    }
    for (int32_t i = 0; i < n; i++)
        for (int32_t j = 0; j < n; j++) w[i * n + j] = holders[i] ? w[i * n + j] * 0.7 / holders[i] : i == j;
    return w;
}

static plu_vanka *set_up(int32_t n, const double *k, const plu_macros *macros, plu_type type, const char *scratch) {
    plu_vanka *vanka = new_vanka(NULL, NULL);
    const plu_sparse host = compressed(n, n, k), view = placed_matrix(&host, type, PLU_INT32);
    VANKA_OK(vanka, plu_vanka_set(vanka, "scratch_megabytes", scratch));
    VANKA_OK(vanka, plu_vanka_set_macros(vanka, 1, macros));
    VANKA_OK(vanka, plu_vanka_setup(vanka, &view));
    return vanka;
}

static void expect_mask(plu_vanka *vanka, int64_t count, const uint8_t *expected) {
    uint8_t *mask = zeros(count, 1);
    int masked = 0;
    VANKA_OK(vanka, plu_vanka_mask(vanka, count, mask));
    for (int64_t m = 0; m < count; masked += expected[m++])
        PLU_EXPECT_THAT(mask[m] == expected[m], "macro %d has the mask %d", (int)m, mask[m]);
    PLU_EXPECT(vanka_result(vanka, "masked") == masked);
}

enum { VELOCITIES = 130, ORDER = 160, LONE = 7, TWIN = ORDER - 1 };

/* Unsymmetric, with holes. Pressure p leans on velocity p - VELOCITIES. The last pressure has the row of the first. */
static double *random_saddle(uint64_t *seed) {
    double *k = zeros(ORDER * ORDER, sizeof *k);
    for (int32_t i = 0; i < ORDER; i++)
        for (int32_t j = 0; j < (i < VELOCITIES ? ORDER : VELOCITIES); j++) {
            double value = plu_test_below(seed, 3) ? 0.06 * plu_test_uniform(seed) : 0;
            k[i * ORDER + j] = (float)(i == j || abs(i - j) == VELOCITIES ? 1 + value : value);
        }
    memcpy(k + TWIN * ORDER, k + VELOCITIES * ORDER, ORDER * sizeof *k);
    return k;
}

static void shuffle(uint64_t *seed, int32_t count, int32_t *list) {
    for (int32_t k = 1; k < count; k++) {
        int64_t other = plu_test_below(seed, k + 1);
        int32_t kept = list[k];
        list[k] = list[other], list[other] = kept;
    }
}

/* A fifth are pressures, each with its velocity, in any sequence. No macro has the LONE last velocities. */
static void random_macro(uint64_t *seed, int32_t size, bool singular, int32_t *list) {
    int32_t pool[VELOCITIES - LONE], pressures = size / 5, first = singular ? 0 : (int32_t)plu_test_below(seed, 5),
                                     count = 0;
    for (int32_t v = 0; v < VELOCITIES - LONE; v++)
        if (v < first || v >= first + pressures) pool[count++] = v;
    shuffle(seed, count, pool);
    for (int32_t p = 0; p < pressures; p++) list[2 * p] = first + p, list[2 * p + 1] = VELOCITIES + first + p;
    for (int32_t v = 2 * pressures; v < size; v++) list[v] = pool[v - 2 * pressures];
    if (singular) list[size - 1] = TWIN;
    shuffle(seed, size, list);
}

/* Both ends of every class of sizes, a singular macro in each, and the same bits however the macros are batched. */
static void test_sizes(plu_type type, double tolerance) {
    static const int32_t sizes[] = {5,  0,  1,  2,  3,  6,  5,  7,  8,  8,  9,  12, 10, 13, 16,  15, 17, 24,
                                    22, 25, 32, 30, 33, 48, 40, 49, 64, 50, 65, 96, 89, 97, 110, 99, 4,  22};
    enum { COUNT = sizeof sizes / sizeof *sizes };
    uint64_t seed = 3;
    int32_t start[COUNT + 1] = {0}, *index = zeros(COUNT * ORDER, sizeof *index);
    uint8_t singular[COUNT];
    const double *k = random_saddle(&seed);
    for (int m = 0; m < COUNT; m++) {
        singular[m] = m % 3 == 0 && m != 3;
        start[m + 1] = start[m] + sizes[m];
        random_macro(&seed, sizes[m], singular[m], index + start[m]);
    }
    const plu_macros macros = {.count = COUNT, .start = start, .index = index};
    plu_vanka *whole = set_up(ORDER, k, &macros, type, NULL), *batched = set_up(ORDER, k, &macros, type, "0.004");
    const double *w = dense_w(whole, type);
    double error = distance(ORDER * ORDER, w, defined_w(ORDER, k, &macros, singular));
    PLU_EXPECT_THAT(error < tolerance, "W is off by %g", error);
    PLU_EXPECT(whole->inverses.layout.batch_count == 1 && batched->inverses.layout.batch_count > 10);
    PLU_EXPECT(distance(ORDER * ORDER, dense_w(batched, type), w) == 0);
    expect_mask(whole, COUNT, singular);
    expect_mask(batched, COUNT, singular);
    plu_vanka_destroy(whole), plu_vanka_destroy(batched);
}

/* One unknown in every macro makes a row too long for a team's scratch. */
static void test_long_row(void) {
    uint64_t seed = 4;
    int32_t start[VELOCITIES] = {0}, index[2 * VELOCITIES] = {0};
    for (int32_t m = 0; m < VELOCITIES - 1; m++) start[m + 1] = 2 * m + 2, index[2 * m] = m + 1;
    const plu_macros macros = {.count = VELOCITIES - 1, .start = start, .index = index};
    const double *k = random_saddle(&seed);
    plu_vanka *vanka = set_up(ORDER, k, &macros, PLU_DOUBLE, "0.002");
    PLU_EXPECT(distance(ORDER * ORDER, dense_w(vanka, PLU_DOUBLE), defined_w(ORDER, k, &macros, zeros(VELOCITIES, 1))) <
               1e-14);
    plu_vanka_destroy(vanka);
}

static double *dense_cavity(int32_t n, double viscosity, double divergence, double stabilization) {
    triplets t = cavity_matrix(n);
    int32_t order = cavity_unknowns(n), velocities = order - n * n;
    double *k = zeros(order * order, sizeof *k);
    for (int64_t p = 0; p < t.view.nnz; p++)
        k[t.row[p] * order + t.col[p]] = t.values[p] * (t.row[p] >= velocities  ? divergence
                                                        : t.col[p] < velocities ? viscosity
                                                                                : 1);
    for (int32_t i = velocities; i < order; i++) k[i * order + i] = -stabilization;
    triplets_free(&t);
    return k;
}

/* The whole cavity as one macro is singular, mostly without a pivot that is exactly zero. W is then the identity. */
static void test_singular(plu_type type) {
    for (int32_t n = 2; n <= 6; n++) {
        const plu_macros whole = cavity_squares(n, n);
        const double *k = dense_cavity(n, 1, 1, 0);
        int32_t order = cavity_unknowns(n);
        plu_vanka *vanka = set_up(order, k, &whole, type, NULL);
        expect_mask(vanka, 1, &(uint8_t){1});
        PLU_EXPECT(distance(order * order, dense_w(vanka, type), defined_w(order, k, &whole, &(uint8_t){1})) == 0);
        plu_vanka_destroy(vanka);
    }
}

/* Units make no macro singular, and cost no block of W its digits. */
static void test_scaled(plu_type type, double viscosity, double divergence, double stabilization, double tolerance) {
    enum { N = 5, ALL = 2 * N * (N - 1) + N * N, FIRST = ALL - N * N };
    const plu_macros squares = cavity_squares(N, 2);
    const double *k = dense_cavity(N, viscosity, divergence, stabilization);
    const plu_sparse host = compressed(ALL, ALL, k), view = placed_matrix(&host, type, PLU_INT32);
    plu_vanka *vanka = new_vanka(NULL, NULL);
    if (stabilization > 0) VANKA_OK(vanka, plu_vanka_set(vanka, "pressures", "25"));
    VANKA_OK(vanka, plu_vanka_set_macros(vanka, 1, &squares));
    VANKA_OK(vanka, plu_vanka_setup(vanka, &view));
    expect_mask(vanka, squares.count, zeros(squares.count, 1));
    const double *w = dense_w(vanka, type), *exact = defined_w(ALL, k, &squares, zeros(squares.count, 1));
    for (int32_t i = 0; i < ALL; i++) {
        PLU_EXPECT(distance(FIRST, w + i * ALL, exact + i * ALL) < tolerance);
        PLU_EXPECT(distance(N * N, w + i * ALL + FIRST, exact + i * ALL + FIRST) < tolerance);
    }
    plu_vanka_destroy(vanka);
}

/* Rows of the identity for some unknowns, whose columns stay. */
static double *pinned(double *k, int32_t order, int32_t first, int32_t end, int32_t step) {
    for (int32_t i = first; i < end; i += step)
        for (int32_t j = 0; j < order; j++) k[i * order + j] = i == j;
    return k;
}

/* Diagonals in other units than the rest of their row or column mask nothing either. */
static void test_odd_diagonals(plu_type type, int32_t side, double tolerance) {
    enum { N = 5, ALL = 2 * N * (N - 1) + N * N, FIRST = ALL - N * N };
    const double *matrices[] = {dense_cavity(N, 1, 1e-18, 1e-20), dense_cavity(N, 1, 1e12, 1e10),
                                pinned(dense_cavity(N, 1e21, 1, 0), ALL, 0, FIRST, 7),
                                pinned(dense_cavity(N, 1e-18, 1, 0), ALL, FIRST + N + 1, ALL, ALL)};
    const plu_macros squares = cavity_squares(N, side);
    for (size_t m = 0; m < sizeof matrices / sizeof *matrices; m++) {
        const plu_sparse host = compressed(ALL, ALL, matrices[m]), view = placed_matrix(&host, type, PLU_INT32);
        plu_vanka *vanka = new_vanka(NULL, NULL);
        VANKA_OK(vanka, plu_vanka_set(vanka, "pressures", "25"));
        VANKA_OK(vanka, plu_vanka_set_macros(vanka, 1, &squares));
        VANKA_OK(vanka, plu_vanka_setup(vanka, &view));
        expect_mask(vanka, squares.count, zeros(squares.count, 1));
        const double *exact = defined_w(ALL, matrices[m], &squares, zeros(squares.count, 1));
        PLU_EXPECT_THAT(distance(ALL * ALL, dense_w(vanka, type), exact) < tolerance, "matrix %zu", m);
        plu_vanka_destroy(vanka);
    }
}

/* A value that is not finite masks the macros that have it. New values bring them back without a new analysis. */
static void test_new_values(double poison) {
    enum { N = 4, ALL = 2 * N * (N - 1) + N * N };
    const plu_macros cells = cavity_squares(N, 1);
    double *k = dense_cavity(N, 1, 1, 0);
    uint8_t masked[N * N] = {1, 1};
    k[0] = poison;
    plu_vanka *vanka = set_up(ALL, k, &cells, PLU_DOUBLE, NULL);
    expect_mask(vanka, N * N, masked);
    PLU_EXPECT(distance(ALL * ALL, dense_w(vanka, PLU_DOUBLE), defined_w(ALL, k, &cells, masked)) < 1e-14);
    k = dense_cavity(N, 3, 1, 0), masked[0] = masked[1] = 0;
    for (int analyses = 1; analyses <= 2; analyses++) {
        if (analyses == 2) k[1] = 0;
        const plu_sparse host = compressed(ALL, ALL, k), view = placed_matrix(&host, PLU_DOUBLE, PLU_INT32);
        VANKA_OK(vanka, plu_vanka_setup(vanka, &view));
        expect_mask(vanka, N * N, masked);
        PLU_EXPECT(distance(ALL * ALL, dense_w(vanka, PLU_DOUBLE), defined_w(ALL, k, &cells, masked)) < 1e-14);
        PLU_EXPECT(vanka_result(vanka, "analyses") == analyses);
    }
    plu_vanka_destroy(vanka);
}

int main(int argc, char **argv) {
    begin(argc, argv);
    for (int single = 0; single < 2; single++) {
        plu_type type = single ? PLU_FLOAT : PLU_DOUBLE;
        double tolerance = single ? 2e-6 : 1e-13;
        test_sizes(type, tolerance);
        test_singular(type);
        test_scaled(type, 1e9, 1, 0, tolerance);
        test_scaled(type, 1e-9, 1e7, 0, tolerance);
        test_scaled(type, 1, 1, 1e-24, tolerance);
        for (int32_t side = 1; side <= 2; side++) test_odd_diagonals(type, side, tolerance);
    }
    test_long_row();
    test_new_values(NAN);
    test_new_values(INFINITY);
    return finish();
}
