/* structures.c: very sparse matrices store little more than their own entries, are factored once, and are solved right.
 */
#include "solver/models.h"
#include "solver/team.h"

static int32_t *shuffled(int32_t n, uint64_t *seed) {
    int32_t *order = test_array(n, sizeof *order);
    for (int32_t k = 0; k < n; k++) {
        int32_t other = (int32_t)plu_test_below(seed, k + 1);
        order[k] = order[other];
        order[other] = k;
    }
    return order;
}

/* Block lower triangular with dense blocks of this order and 4 more entries a row; rows and columns are shuffled. */
static matrix block_triangular(int32_t n, int32_t block, plu_type type, uint64_t *seed) {
    int32_t *rows = shuffled(n, seed), *cols = shuffled(n, seed);
    matrix a = matrix_new(n, type);
    for (int32_t i = 0; i < n; i++) {
        const int32_t first = i - i % block;
        for (int32_t j = first; j < first + block; j++)
            matrix_add(&a, rows[i], cols[j], random_scalar(type, seed) + (i == j ? 3 : 0));
        for (int k = 0; k < 4 && first > 0; k++)
            matrix_add(&a, rows[i], cols[plu_test_below(seed, first)], random_scalar(type, seed) / 4);
    }
    free(rows);
    free(cols);
    return a;
}

static matrix tridiagonal(int32_t n, double above) {
    matrix a = matrix_new(n, PLU_DOUBLE);
    for (int32_t i = 0; i < n; i++) {
        matrix_add(&a, i, i, 3);
        if (i > 0) matrix_add(&a, i, i - 1, -1);
        if (i > 0) matrix_add(&a, i - 1, i, above);
    }
    return a;
}

/* Takes over the matrix. */
static matrix renumbered(matrix a, uint64_t *seed) {
    int32_t *number = shuffled(a.n, seed);
    for (int64_t k = 0; k < a.nnz; k++) a.row[k] = number[a.row[k]], a.col[k] = number[a.col[k]];
    free(number);
    return a;
}

static void expect_solutions(plu_solver *s, const matrix *a) {
    uint64_t seed = 3;
    plu_dense b = vectors_random(a->n, 2, a->type, &seed), x = vectors_new(a->n, 2, a->type);
    EXPECT_OK(s, team_factor(s, a));
    for (plu_transpose op = PLU_NO_TRANSPOSE; op <= PLU_CONJUGATE_TRANSPOSE; op++) {
        EXPECT_OK(s, team_solve(s, op, &b, &x));
        PLU_EXPECT(backward_error(a, op, &b, &x) <= tolerance_of(a->type));
    }
    free(b.values);
    free(x.values);
}

/* Takes over the matrix. */
static void expect_entries(matrix a, double most) {
    plu_solver *s = team_solver("");
    EXPECT_OK(s, team_factor(s, &a));
    expect_solutions(s, &a);
    PLU_EXPECT_THAT(result(s, "factor_nnz") <= most && result(s, "factorizations") == 2,
                    "n = %d: %.0f entries for at most %.0f, in %.0f factorizations", a.n, result(s, "factor_nnz"), most,
                    result(s, "factorizations"));
    plu_destroy(s);
    matrix_free(&a);
}

/* The pivots are kept while they hold and found again when they do not, with no new ordering. A singular matrix is left
 * to the fronts. */
static void test_changing_values(void) {
    matrix a = tridiagonal(3000, -0.5);
    double *values = a.values;
    plu_solver *s = solver_new("");
    expect_solutions(s, &a);
    for (int64_t k = 0; k < a.nnz; k++) values[k] *= 1 + (double)(k % 7) / 100;
    expect_solutions(s, &a);
    PLU_EXPECT(result(s, "interchanged_pivots") == 0);
    for (int64_t k = 0; k < a.nnz; k++)
        if (a.row[k] == a.col[k] && a.row[k] % 100 == 50) values[k] = 0;
    values[0] = values[a.nnz - 3] = 1e-9;
    expect_solutions(s, &a);
    PLU_EXPECT(result(s, "interchanged_pivots") > 0);
    expect_solutions(s, &a);
    PLU_EXPECT(result(s, "interchanged_pivots") == 0 && result(s, "fronts") == 0);
    PLU_EXPECT(result(s, "orderings") == 1 && result(s, "factorizations") == 4);
    for (int64_t k = 0; k < a.nnz; k++) values[k] = a.row[k] > a.col[k] ? -2 : a.row[k] < a.col[k] ? -2.001 : 4.001;
    values[0] = 2.001;
    values[a.nnz - 3] = 2;
    int64_t deficiency = 0;
    EXPECT_OK(s, solver_factor(s, &a));
    EXPECT_OK(s, plu_rank_deficiency(s, &deficiency));
    PLU_EXPECT(deficiency == 1 && result(s, "fronts") > 0);
    plu_destroy(s);
    matrix_free(&a);
}

/* A mesh has its fronts. */
static void test_mesh(void) {
    matrix a = matrix_grid((int32_t[]){70, 70, 1}, 4, PLU_DOUBLE);
    plu_solver *s = solver_new("factorization=lu");
    expect_solutions(s, &a);
    PLU_EXPECT(result(s, "fronts") > 0 && result_is(s, "ordering", "dissection"));
    plu_destroy(s);
    matrix_free(&a);
}

/* Lower triangular but for the block of the unknowns 100 and 101, whose last entry is the matrix's last, and which is
 * singular if that is 1. A constraint adds a dense row and column without a diagonal. */
static matrix nearly_triangular(int32_t n, bool constrained) {
    uint64_t seed = 2;
    matrix triangle = matrix_random_triangle(n, PLU_DOUBLE, &seed), a = matrix_new(n + constrained, PLU_DOUBLE);
    for (int64_t k = 0; k < triangle.nnz; k++)
        if (triangle.row[k] != 101 || triangle.col[k] < 100)
            matrix_add(&a, triangle.row[k], triangle.col[k], matrix_value(&triangle, k));
    for (int32_t i = 0; i < n && constrained; i++) matrix_add(&a, i, n, 1), matrix_add(&a, n, i, 1);
    matrix_add(&a, 100, 101, 3);
    matrix_add(&a, 101, 100, 1);
    matrix_add(&a, 101, 101, 3);
    matrix_free(&triangle);
    return a;
}

/* A triangle with so many constraints, each on every step-th unknown. */
static matrix constrained_triangle(int32_t n, int32_t count, int32_t step) {
    uint64_t seed = 8;
    matrix triangle = matrix_random_triangle(n, PLU_DOUBLE, &seed), a = matrix_new(n + count, PLU_DOUBLE);
    for (int64_t k = 0; k < triangle.nnz; k++)
        matrix_add(&a, triangle.row[k], triangle.col[k], matrix_value(&triangle, k));
    for (int32_t c = 0; c < count; c++)
        for (int32_t i = c % step; i < n; i += step) {
            const double complex value = random_scalar(PLU_DOUBLE, &seed);
            matrix_add(&a, i, n + c, value), matrix_add(&a, n + c, i, value);
        }
    matrix_free(&triangle);
    return a;
}

static void test_singular_block(void) {
    matrix a = nearly_triangular(20000, false);
    plu_dense b = vectors_constant(a.n, 1, a.type), x = vectors_new(a.n, 1, a.type);
    plu_solver *s = team_solver("");
    expect_solutions(s, &a);
    ((double *)a.values)[a.nnz - 1] = 1;
    vectors_put(&b, 101, 0, 5);
    EXPECT_OK(s, team_factor(s, &a));
    EXPECT_STATUS(s, team_solve(s, PLU_NO_TRANSPOSE, &b, &x), PLU_SINGULAR);
    PLU_EXPECT(result(s, "factor_nnz") <= (double)a.nnz);
    ((double *)a.values)[a.nnz - 1] = 3;
    expect_solutions(s, &a);
    PLU_EXPECT(result(s, "factor_nnz") <= (double)a.nnz);
    plu_destroy(s);
    free(b.values), free(x.values);
    matrix_free(&a);
}

/* Rows are reversed, and the diagonal has as many twos as halves. */
static void test_determinant(void) {
    uint64_t seed = 2;
    matrix a = matrix_new(5002, PLU_DOUBLE);
    for (int32_t i = 0; i < a.n; i++) {
        matrix_add(&a, a.n - 1 - i, i, i % 2 ? 2 : 0.5);
        for (int k = 0; k < 4 && i > 0; k++) matrix_add(&a, a.n - 1 - i, (int32_t)plu_test_below(&seed, i), 0.1);
    }
    plu_solver *s = team_solver("");
    double mantissa[2] = {0, 0};
    int64_t exponent = 1;
    EXPECT_OK(s, team_factor(s, &a));
    EXPECT_OK(s, plu_determinant(s, mantissa, &exponent));
    PLU_EXPECT(mantissa[0] == -1 && exponent == 0 && result(s, "fronts") == 0);
    plu_destroy(s);
    matrix_free(&a);
}

/* The blocks are found in a pattern without values too. */
static void test_pattern_first(void) {
    uint64_t seed = 2;
    matrix a = matrix_new(5000, PLU_DOUBLE);
    for (int32_t i = 0; i < a.n; i++) {
        matrix_add(&a, i, i, 3);
        for (int k = 0; k < 4 && i > 0; k++) matrix_add(&a, i, (int32_t)plu_test_below(&seed, i), 0.25);
    }
    plu_sparse pattern = matrix_view(&a);
    plu_solver *s = solver_new("");
    double share = 0;
    pattern.values = NULL;
    EXPECT_OK(s, plu_analyze(s, &pattern));
    EXPECT_OK(s, plu_get_density(s, 1, &share));
    PLU_EXPECT(result(s, "factor_nnz") == result(s, "nnz") && fabs(share * a.n * a.n - result(s, "nnz")) < 0.5);
    expect_solutions(s, &a);
    PLU_EXPECT(result(s, "factor_nnz") == result(s, "nnz") && result(s, "orderings") == 1);
    plu_destroy(s);
    matrix_free(&a);
}

/* A ladder of conductances over nine orders with one-way gains, and a voltage source at every twentieth node. */
static matrix circuit(int32_t nodes) {
    uint64_t seed = 4;
    matrix a = matrix_new(nodes + nodes / 20, PLU_DOUBLE);
    double *sum = test_array(nodes, sizeof *sum);
    for (int32_t i = 0; i < nodes; i++) {
        for (int32_t j = i + 1; j < PLU_MIN(nodes, i + 9); j += 2 + (int32_t)plu_test_below(&seed, 12)) {
            const double conductance = pow(10, -(double)plu_test_below(&seed, 10));
            matrix_add(&a, i, j, -conductance);
            matrix_add(&a, j, i, -0.9 * conductance);
            sum[i] += conductance;
            sum[j] += conductance;
        }
        matrix_add(&a, i, i, sum[i] + 1e-9);
        if (i % 20 == 0) matrix_add(&a, i, nodes + i / 20, 1), matrix_add(&a, nodes + i / 20, i, 1);
    }
    free(sum);
    return a;
}

static void test_circuit(const char *options) {
    matrix a = circuit(test_small ? 2000 : 20000);
    plu_solver *s = team_solver(options);
    expect_solutions(s, &a);
    PLU_EXPECT(result(s, "orderings") == 1 && result(s, "factorizations") == 1);
    plu_destroy(s);
    matrix_free(&a);
}

/* Large enough for the waves of a simplicial LU, whose pivots then fail half way. */
static void test_threads(void) {
    uint64_t seed = 5;
    matrix a = circuit(40000);
    plu_dense b = vectors_random(a.n, 1, a.type, &seed), x[3];
    double interchanged[3];
    for (int k = 0; k < 3; k++) {
        plu_solver *s = solver_new((const char *[]){"threads=1", "threads=3", "threads=5"}[k]);
        solver_set(s, "check=off");
        matrix changed = circuit(40000);
        for (int64_t p = 0; p < a.nnz; p++)
            if (a.row[p] == a.col[p] && a.row[p] % 5000 == 4990) ((double *)changed.values)[p] *= 1e-9;
        x[k] = vectors_new(a.n, 1, a.type);
        EXPECT_OK(s, solver_factor(s, &a));
        EXPECT_OK(s, solver_factor(s, &changed));
        interchanged[k] = result(s, "interchanged_pivots");
        EXPECT_OK(s, solver_factor(s, &changed));
        EXPECT_OK(s, plu_solve(s, PLU_NO_TRANSPOSE, &b, &x[k]));
        PLU_EXPECT(result(s, "fronts") == 0 && normwise_error(&changed, PLU_NO_TRANSPOSE, &b, &x[k]) < 1e-11);
        plu_destroy(s);
        matrix_free(&changed);
    }
    for (int k = 1; k < 3; k++)
        PLU_EXPECT(vectors_identical(&x[0], &x[k]) && interchanged[0] == interchanged[k] && interchanged[0] > 0);
    free(b.values), free(x[0].values), free(x[1].values), free(x[2].values);
    matrix_free(&a);
}

/* Whole groups of columns, and then part of one or single columns. Nothing is refined. */
static void test_many_columns(plu_type type) {
    uint64_t seed = 6;
    matrix a = block_triangular(3000, 3, type, &seed);
    plu_solver *s = solver_new("threads=2 check=off");
    EXPECT_OK(s, solver_factor(s, &a));
    for (int op = PLU_NO_TRANSPOSE; op <= PLU_CONJUGATE_TRANSPOSE; op++) {
        plu_dense b = vectors_random(a.n, 19 + 2 * op, type, &seed), x = vectors_new(a.n, b.cols, type);
        EXPECT_OK(s, plu_solve(s, (plu_transpose)op, &b, &x));
        PLU_EXPECT(result(s, "fronts") == 0 && normwise_error(&a, (plu_transpose)op, &b, &x) < 10 * tolerance_of(type));
        EXPECT_OK(s, plu_solve(s, (plu_transpose)op, &b, &b));
        PLU_EXPECT(vectors_identical(&b, &x));
        free(b.values), free(x.values);
    }
    plu_destroy(s);
    matrix_free(&a);
}

/* A symmetric tree with weak diagonals has fronts of a few pivots: single, interchanged and paired. */
static void test_narrow_fronts(plu_type type, bool hermitian) {
    uint64_t seed = 7;
    matrix a = matrix_new(4000, type);
    for (int32_t i = 0; i < a.n; i++) {
        const double complex value = i % 2 ? 2 + random_scalar(type, &seed) / 2 : random_scalar(type, &seed) / 8;
        const int32_t j = i % 2 ? i - 1 : (int32_t)plu_test_below(&seed, PLU_MAX(i / 8, 1));
        matrix_add(&a, i, i, (const double[]){1e-4, 1e-4, 9, -9, 9, 2e-2, 2e-2, 9}[i % 8]);
        if (i > 0) matrix_add(&a, i, j, value), matrix_add(&a, j, i, hermitian ? conj(value) : value);
    }
    plu_dense b = vectors_random(a.n, 1, type, &seed), x = vectors_new(a.n, 1, type);
    plu_solver *s = solver_new("check=off");
    EXPECT_OK(s, solver_factor(s, &a));
    PLU_EXPECT(result_is(s, "factorization", "ldlt") && result(s, "fronts") > a.n / 8.0);
    for (plu_transpose op = PLU_NO_TRANSPOSE; op <= PLU_CONJUGATE_TRANSPOSE; op++) {
        EXPECT_OK(s, plu_solve(s, op, &b, &x));
        PLU_EXPECT(normwise_error(&a, op, &b, &x) < 100 * tolerance_of(type));
    }
    plu_destroy(s);
    free(b.values), free(x.values);
    matrix_free(&a);
}

/* In one dimension: of quadratic functions, their products and those of their slopes; of linear functions, their
 * products with quadratic ones and with those slopes. */
enum { ELEMENTS = 3, NODES = 2 * ELEMENTS + 1, CORNERS = ELEMENTS + 1, VELOCITIES = NODES * NODES * NODES };
typedef struct {
    double quadratic[2][NODES][NODES], mixed[2][CORNERS][NODES];
} integrals;

static integrals integrate(void) {
    static const double quadratic[2][3][3] = {{{4, 2, -1}, {2, 16, 2}, {-1, 2, 4}},
                                              {{70, -80, 10}, {-80, 160, -80}, {10, -80, 70}}};
    static const double mixed[2][2][3] = {{{5, 10, 0}, {0, 10, 5}}, {{-25, 20, 5}, {-5, -20, 25}}};
    integrals sums = {0};
    for (int e = 0; e < ELEMENTS; e++)
        for (int k = 0; k < 18; k++) {
            const int slope = k / 9, i = k / 3 % 3, j = k % 3;
            sums.quadratic[slope][2 * e + i][2 * e + j] += quadratic[slope][i][j] / 30;
            if (i < 2) sums.mixed[slope][e + i][2 * e + j] += mixed[slope][i][j] / 30;
        }
    return sums;
}

static int digit(int number, int base, int axis) {
    return number / (axis == 0 ? 1 : axis == 1 ? base : base * base) % base;
}

static void add_divergence(const integrals *sums, int corner, int node, int component, matrix *a) {
    double value = 1;
    for (int axis = 0; axis < 3; axis++)
        value *= sums->mixed[axis == component][digit(corner, CORNERS, axis)][digit(node, NODES, axis)];
    if (value == 0) return;
    matrix_add(a, 3 * VELOCITIES + corner, 3 * node + component, value);
    matrix_add(a, 3 * node + component, 3 * VELOCITIES + corner, value);
}

/* Stokes flow with friction in a cube of Q2-Q1 elements, with natural boundaries. */
static matrix taylor_hood(bool stored_zeros) {
    const integrals sums = integrate();
    const int pressures = CORNERS * CORNERS * CORNERS;
    matrix a = matrix_new(3 * VELOCITIES + pressures, PLU_DOUBLE);
    for (int i = 0; i < VELOCITIES; i++) {
        for (int j = 0; j < VELOCITIES; j++) {
            double mass = 1, stiffness = 0;
            for (int axis = 0; axis < 3; axis++) {
                const int p = digit(i, NODES, axis), q = digit(j, NODES, axis);
                stiffness = stiffness * sums.quadratic[0][p][q] + mass * sums.quadratic[1][p][q];
                mass *= sums.quadratic[0][p][q];
            }
            for (int c = 0; c < 3 && mass != 0; c++) matrix_add(&a, 3 * i + c, 3 * j + c, stiffness + mass);
        }
        for (int k = 0; k < 3 * pressures; k++) add_divergence(&sums, k / 3, i, k % 3, &a);
    }
    for (int k = 0; k < pressures * pressures && stored_zeros; k++) {
        int distance = 0;
        for (int axis = 0; axis < 3; axis++)
            distance =
                PLU_MAX(distance, abs(digit(k / pressures, CORNERS, axis) - digit(k % pressures, CORNERS, axis)));
        if (distance <= 1) matrix_add(&a, 3 * VELOCITIES + k / pressures, 3 * VELOCITIES + k % pressures, 0);
    }
    return a;
}

static void test_stored_zeros(const char *options) {
    double flops[2];
    for (int zeros = 0; zeros < 2; zeros++) {
        matrix a = taylor_hood(zeros);
        plu_solver *s = team_solver(options);
        expect_solutions(s, &a);
        PLU_EXPECT(result(s, "orderings") == 1 && result(s, "factorizations") == 1);
        flops[zeros] = result(s, "flops");
        plu_destroy(s);
        matrix_free(&a);
    }
    PLU_EXPECT_THAT(flops[1] <= 1.2 * flops[0], "%g flops with the zeros, and %g without", flops[1], flops[0]);
}

int main(int argc, char **argv) {
    uint64_t seed = 1;
    team_start(argc, argv);
    const bool on_one_cpu = team_is_alone() && strcmp(test_device, "cpu") == 0;
    for (plu_type type = PLU_DOUBLE; type <= PLU_COMPLEX_FLOAT; type++) {
        for (int32_t block = 1; block <= 10; block += 9) {
            matrix a = block_triangular(type == PLU_DOUBLE && on_one_cpu ? 100000 : 10000, block, type, &seed);
            expect_entries(a, (double)a.nnz);
        }
    }
    test_determinant();
    test_singular_block();
    expect_entries(nearly_triangular(20000, true), 10 * 20000);
    expect_entries(constrained_triangle(6000, 3, 60), 30 * 6000);  /* too short to be dense */
    expect_entries(constrained_triangle(6000, 20, 2), 120 * 6000); /* so long that A passes for a saddle point */
    test_circuit("");
    test_circuit("ordering=dissection");
    test_stored_zeros("");
    if (!test_small) test_stored_zeros("factorization=lu");
    if (team_is_alone()) test_pattern_first();
    if (!on_one_cpu) return team_finish();
    expect_entries(tridiagonal(100000, -0.5), 3 * 100000);
    expect_entries(tridiagonal(1000000, -1), 6 * 1000000);
    expect_entries(renumbered(tridiagonal(100000, -1), &seed), 6 * 100000);
    test_changing_values();
    test_threads();
    for (plu_type type = PLU_DOUBLE; type <= PLU_COMPLEX_FLOAT; type++) {
        test_many_columns(type);
        test_narrow_fronts(type, false);
        test_narrow_fronts(type, true);
    }
    test_mesh();
    return team_finish();
}
