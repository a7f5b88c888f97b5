/* inputs.c: small inputs of the kinds that break other solvers, and every way of calling the solver wrongly. */
#include "solver/problem.h"

#include <stdio.h>
#include <unistd.h>

/* M3 has the rows (4 1 0), (0 5 2), (3 0 6). */
typedef struct {
    int32_t start[4], col[7];
    double values[7], b[3];
    plu_sparse a;
    plu_dense rhs;
} m3;

static void m3_init(m3 *m, int base) {
    *m = (m3){{0, 2, 4, 6}, {0, 1, 1, 2, 0, 2}, {4, 1, 5, 2, 3, 6}, {6, 16, 21}, {0}, {0}};
    for (int k = 0; k < 6; k++) m->col[k] += base;
    for (int k = 0; k < 4; k++) m->start[k] += base;
    m->a = (plu_sparse){3, 3, 6, m->start, m->col, m->values, .base = base};
    m->rhs = (plu_dense){.rows = 3, .cols = 1, .values = m->b};
}

/* Solves in place, and expects x = (1, 2, ...). */
static void expect_counting(plu_solver *s, const plu_sparse *a, plu_transpose op, const plu_dense *b) {
    EXPECT_OK(s, plu_factor(s, a));
    EXPECT_OK(s, plu_solve(s, op, b, b));
    for (int i = 0; i < b->rows; i++)
        PLU_EXPECT_THAT(cabs(vectors_at(b, i, 0) - (i + 1)) < 1e-13, "x[%d] = %g", i, creal(vectors_at(b, i, 0)));
}

static void expect_usable(plu_solver *s) {
    m3 m;
    m3_init(&m, 0);
    expect_counting(s, &m.a, PLU_NO_TRANSPOSE, &m.rhs);
}

static void test_bad_first_pivot(void) {
    static const char *const options[] = {"", "ordering=natural matching=off", "ordering=natural pivoting=symmetric"};
    for (int k = 0; k < 6; k++) {
        plu_solver *s = solver_new(options[k / 2]);
        m3 m;
        m3_init(&m, 0);
        m.values[0] = k % 2 ? 0 : 1e-20, m.b[0] = 2;
        expect_counting(s, &m.a, PLU_NO_TRANSPOSE, &m.rhs);
        plu_destroy(s);
    }
}

static void test_stale_pivots(plu_solver *s) {
    double values[] = {1, 1, 1, 2}, b[] = {2, 5};
    const plu_sparse a = {2, 2, 4, (int32_t[]){0, 2, 4}, (int32_t[]){0, 1, 0, 1}, values, .format = PLU_CSR};
    EXPECT_OK(s, plu_factor(s, &a));
    double analyses = result(s, "analyses");
    values[0] = 1e-18;
    expect_counting(s, &a, PLU_NO_TRANSPOSE, &(plu_dense){.rows = 2, .cols = 1, .values = b});
    PLU_EXPECT(result(s, "analyses") == analyses);
}

static void test_duplicates_and_scaling(plu_solver *s) {
    m3 m;
    m3_init(&m, 0);
    const plu_sparse split = {3,
                              3,
                              7,
                              (int32_t[]){0, 2, 4, 7},
                              (int32_t[]){1, 0, 2, 1, 2, 0, 2},
                              (double[]){1, 4, 2, 5, 2, 3, 4},
                              .format = PLU_CSR};
    expect_counting(s, &split, PLU_NO_TRANSPOSE, &m.rhs);
    PLU_EXPECT(result(s, "nnz") == 6 && result(s, "n") == 3);

    const double scales[] = {1e-8, 1, 1e8};
    double x[3];
    m3_init(&m, 0);
    for (int k = 0; k < 6; k++) m.values[k] *= scales[k / 2];
    memcpy(m.b, (double[]){13, 11, 22}, sizeof m.b);
    EXPECT_OK(s, plu_factor(s, &m.a));
    EXPECT_OK(s, plu_solve(s, PLU_TRANSPOSE, &m.rhs, &(plu_dense){.rows = 3, .cols = 1, .values = x}));
    for (int i = 0; i < 3; i++) PLU_EXPECT(fabs(x[i] * scales[i] - (i + 1)) < 1e-13);
}

static void test_missing_rows(plu_solver *s) {
    m3 m;
    double condition = 0, mantissa[2] = {1, 1};
    int64_t exponent = 1;
    m3_init(&m, 1);
    const plu_sparse empty = {3,        3, 4, (int32_t[]){1, 3, 3, 5}, (int32_t[]){1, 2, 1, 3}, (double[]){4, 1, 3, 6},
                              .base = 1};
    EXPECT_FAILURE(s, plu_factor(s, &empty), PLU_SINGULAR, "row 2 ");
    expect_usable(s);
    m.values[2] = m.values[3] = 0;
    EXPECT_FAILURE(s, plu_factor(s, &m.a), PLU_SINGULAR, "row 2 ");
    EXPECT_FAILURE(s, plu_set(s, "check", "perhaps"), PLU_ERR_ARG, "on|report|off");
    EXPECT_FAILURE(s, plu_solve(s, PLU_NO_TRANSPOSE, &m.rhs, &m.rhs), PLU_SINGULAR, "row 2 ");
    PLU_EXPECT(plu_condition(s, &condition) == PLU_OK && isinf(condition));
    PLU_EXPECT(plu_determinant(s, mantissa, &exponent) == PLU_OK && mantissa[0] == 0 && mantissa[1] == 0);
    m3_init(&m, 1);
    m.values[3] = m.values[5] = 0;
    EXPECT_FAILURE(s, plu_factor(s, &m.a), PLU_SINGULAR, "column 3 ");

    matrix arrowhead = matrix_of_rows(3, (double[]){1, 1, 1, 1, 0, 0, 1, 0, 0}, PLU_DOUBLE);
    EXPECT_FAILURE(s, solver_factor(s, &arrowhead), PLU_SINGULAR, "rank at most 2 in 3");
    matrix_free(&arrowhead);
    expect_usable(s);
}

static void test_not_finite(plu_solver *s) {
    for (int k = 0; k < 2; k++) {
        m3 m;
        m3_init(&m, 1);
        m.values[3] = k ? HUGE_VAL : (double)NAN;
        EXPECT_FAILURE(s, plu_factor(s, &m.a), PLU_ERR_ARG, "A in row 2, column 3");
        EXPECT_FAILURE(s, plu_solve(s, PLU_NO_TRANSPOSE, &m.rhs, &m.rhs), PLU_ERR_ARG, "no factors");
        m.b[1] = m.values[3], m.values[3] = 2;
        EXPECT_OK(s, plu_factor(s, &m.a));
        EXPECT_FAILURE(s, plu_solve(s, PLU_NO_TRANSPOSE, &m.rhs, &m.rhs), PLU_ERR_ARG, "B in row 2, column 1");
        PLU_EXPECT(m.b[0] == 6 && m.b[2] == 21 && isnan(result(s, "backward_error")));
    }
    plu_dense many = vectors_new(3, 70, PLU_DOUBLE);
    vectors_put(&many, 0, 0, 1);
    vectors_put(&many, 2, 69, (double)NAN);
    EXPECT_FAILURE(s, plu_solve(s, PLU_NO_TRANSPOSE, &many, &many), PLU_ERR_ARG, "row 3, column 70");
    PLU_EXPECT(vectors_at(&many, 0, 0) == 1);
    free(many.values);
    expect_usable(s);
}

/* A GPU looks for these faults only after it has refactored. */
static void test_bad_new_values(void) {
    static const struct {
        double value;
        bool of_row, of_column;
        plu_status status;
        const char *words;
    } faults[] = {{(double)NAN, true, true, PLU_ERR_ARG, "A in row 41, column 40"},
                  {HUGE_VAL, true, true, PLU_ERR_ARG, "A in row 41, column 40"},
                  {0, true, false, PLU_SINGULAR, "row 41 has no nonzero"},
                  {0, false, true, PLU_SINGULAR, "column 40 has no nonzero"}};
    plu_solver *s = solver_new("");
    matrix good = matrix_of_gallery("cd3d_6", PLU_DOUBLE), bad = matrix_of_gallery("cd3d_6", PLU_DOUBLE);
    for (size_t k = 0; k < sizeof faults / sizeof *faults; k++) {
        for (int64_t e = 0; e < good.nnz; e++) {
            const bool hit = (!faults[k].of_row || good.row[e] == 41) && (!faults[k].of_column || good.col[e] == 40);
            ((double *)bad.values)[e] = hit ? faults[k].value : ((double *)good.values)[e];
        }
        expect_solved(s, &good, PLU_OK);
        EXPECT_FAILURE(s, solver_factor(s, &bad), faults[k].status, faults[k].words);
    }
    matrix_free(&good);
    matrix_free(&bad);
    plu_destroy(s);
}

/* The leading 32 x 32 block is singular, so a pivot is replaced, and the next values are searched before they are
 * factored. The search must not see a NaN. */
static void test_bad_values_before_a_search(void) {
    plu_solver *s = solver_new("ordering=natural factorization=lu matching=on");
    matrix a = matrix_new(34, PLU_DOUBLE);
    for (int32_t i = 0; i < a.n; i++)
        for (int32_t j = PLU_MAX(i - 1, 0); j < a.n; j++) matrix_add(&a, i, j, j <= i + 1);
    EXPECT_OK(s, solver_factor(s, &a));
    PLU_EXPECT(result(s, "replaced_pivots") == 1);
    for (int64_t k = 0; k < a.nnz; k++)
        if (a.row[k] == 5) ((double *)a.values)[k] = (double)NAN;
    EXPECT_FAILURE(s, solver_factor(s, &a), PLU_ERR_ARG, "A in row 5, column 4");
    matrix_free(&a);
    plu_destroy(s);
}

static void test_bad_indices(plu_solver *s) {
    m3 m;
    for (int k = 0; k < 2; k++) {
        m3_init(&m, 0);
        m.col[3] = k ? 3 : -1;
        EXPECT_FAILURE(s, plu_factor(s, &m.a), PLU_ERR_ARG, "entry 3 of A has the column index");
    }
    m3_init(&m, 0);
    m.start[2] = 1;
    EXPECT_FAILURE(s, plu_factor(s, &m.a), PLU_ERR_ARG, "row 1 starts at 2 and ends at 1");
    m3_init(&m, 1);
    m.a.base = 0;
    EXPECT_FAILURE(s, plu_factor(s, &m.a), PLU_ERR_ARG, "fit base = 1");
    m3_init(&m, 0);
    m.a.cols = 4;
    EXPECT_FAILURE(s, plu_factor(s, &m.a), PLU_ERR_ARG, "not square");
    expect_usable(s);
}

static void test_nothing_to_do(plu_solver *s) {
    const plu_dense none = {.cols = 2};
    const plu_factors *factors = NULL;
    double mantissa[2] = {0}, bounds[2] = {1, 1}, condition = 0;
    int64_t exponent = 1;
    EXPECT_OK(s, plu_factor(s, &(plu_sparse){0}));
    EXPECT_OK(s, plu_solve(s, PLU_TRANSPOSE, &none, &none));
    PLU_EXPECT(plu_determinant(s, mantissa, &exponent) == PLU_OK && mantissa[0] == 1 && exponent == 0);
    PLU_EXPECT(plu_forward_error(s, PLU_NO_TRANSPOSE, &none, &none, bounds) == PLU_OK && bounds[1] == 0);
    PLU_EXPECT(plu_condition(s, &condition) == PLU_OK && condition == 1);
    PLU_EXPECT(plu_get_factors(s, &factors) == PLU_OK && factors->l.nnz == 0);
    expect_usable(s);
    EXPECT_OK(s, plu_solve(s, PLU_NO_TRANSPOSE, &(plu_dense){.rows = 3}, &(plu_dense){.rows = 3}));
    const plu_dense zero = {.rows = 3, .cols = 1, .values = (double[3]){0}};
    EXPECT_OK(s, plu_solve(s, PLU_NO_TRANSPOSE, &zero, &zero));
    PLU_EXPECT(result(s, "backward_error") == 0 && vectors_at(&zero, 1, 0) == 0);
}

static void test_arrow(void) {
    int32_t n = test_small ? 500 : 50000;
    matrix a = matrix_new(n, PLU_DOUBLE);
    matrix_add(&a, 0, 0, n);
    for (int32_t i = 1; i < n; i++) {
        matrix_add(&a, i, i, 3);
        matrix_add(&a, 0, i, 0.1);
        matrix_add(&a, i, 0, -0.7);
    }
    const plu_sparse view = matrix_view(&a);
    plu_solver *s = solver_new("ordering=natural device=cpu");
    EXPECT_OK(s, plu_analyze(s, &view));
    PLU_EXPECT(fabs(result(s, "factor_nnz") / n / n - 1) < 0.02);
    EXPECT_OK(s, plu_set(s, "ordering", NULL));
    EXPECT_OK(s, plu_set(s, "device", test_device));
    expect_solved(s, &a, PLU_OK);
    PLU_EXPECT(result(s, "factor_nnz") < 40.0 * n && result(s, "flops") < 2000.0 * n);
    plu_destroy(s);
    matrix_free(&a);
}

static void test_bad_solves(plu_solver *s) {
    m3 m;
    double x[6];
    m3_init(&m, 0);
    EXPECT_OK(s, plu_analyze(s, &m.a));
    EXPECT_FAILURE(s, plu_solve(s, PLU_NO_TRANSPOSE, &m.rhs, &m.rhs), PLU_ERR_ARG, "no factors");
    EXPECT_FAILURE(s, plu_factor(s, NULL), PLU_ERR_ARG, "A is NULL");
    EXPECT_OK(s, plu_factor(s, &m.a));
    const struct {
        plu_dense x;
        const char *words;
    } cases[] = {{{.rows = 2, .cols = 1, .values = x}, "X has 2 rows"},
                 {{.rows = 3, .cols = 2, .values = x}, "X has 2 columns"},
                 {{.rows = 3, .cols = 1, .values = x, .type = PLU_FLOAT}, "X is float, but A is double"},
                 {{.rows = 3, .cols = 1, .values = x, .ld = 2}, "ld = 2"},
                 {{.rows = 3, .cols = 1}, "NULL values"}};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++)
        EXPECT_FAILURE(s, plu_solve(s, PLU_NO_TRANSPOSE, &m.rhs, &cases[k].x), PLU_ERR_ARG, cases[k].words);
    EXPECT_FAILURE(s, plu_solve(s, (plu_transpose)3, &m.rhs, &m.rhs), PLU_ERR_ARG, "plu_transpose");
    EXPECT_FAILURE(s, plu_solve(s, PLU_NO_TRANSPOSE, NULL, &m.rhs), PLU_ERR_ARG, "B is NULL");
    EXPECT_FAILURE(s, plu_condition(s, NULL), PLU_ERR_ARG, "NULL");
    EXPECT_FAILURE(s, plu_schur(s, &m.rhs), PLU_ERR_ARG, "plu_set_schur");
    EXPECT_FAILURE(s, plu_get_pivots(s, &cases[0].x), PLU_ERR_ARG, "3 x 1");
    PLU_EXPECT(plu_factor(NULL, &m.a) == PLU_ERR_ARG && plu_create(NULL) == PLU_ERR_ARG && *plu_message(NULL));
    expect_counting(s, &m.a, PLU_NO_TRANSPOSE, &m.rhs);
}

static void test_bad_settings(plu_solver *s) {
    m3 m;
    double value = 0;
    m3_init(&m, 0);
    EXPECT_FAILURE(s, plu_set(s, "devise", "cpu"), PLU_ERR_ARG, "device");
    EXPECT_FAILURE(s, plu_set(s, "tolerance", "2"), PLU_ERR_ARG, "from 0 to 1");
    EXPECT_FAILURE(s, plu_set(s, "threads", "1.5"), PLU_ERR_ARG, "an integer");
    EXPECT_FAILURE(s, plu_get(s, "flop", &value), PLU_ERR_ARG, "flops");
    EXPECT_FAILURE(s, plu_get(s, "device", &value), PLU_ERR_ARG, "plu_get_text");
    EXPECT_FAILURE(s, plu_set_ordering(s, 3, (int32_t[]){0, 2, 2}, PLU_INT32, 0), PLU_ERR_ARG,
                   "entry 2 of the ordering is 2");
    EXPECT_FAILURE(s, plu_set_ordering(s, 3, (int64_t[]){1, 2, 4}, PLU_INT64, 1), PLU_ERR_ARG,
                   "is 4, which is no unknown");
    EXPECT_OK(s, plu_set_ordering(s, 2, (int32_t[]){1, 0}, PLU_INT32, 0));
    EXPECT_FAILURE(s, plu_factor(s, &m.a), PLU_ERR_ARG, "the ordering has 2 unknowns");
    EXPECT_OK(s, plu_set_ordering(s, 0, NULL, PLU_INT32, 0));
    EXPECT_OK(s, plu_set_schur(s, 1, (int32_t[]){3}, PLU_INT32, 0));
    EXPECT_FAILURE(s, plu_factor(s, &m.a), PLU_ERR_ARG, "A has only 3");
    EXPECT_OK(s, plu_set_schur(s, 0, NULL, PLU_INT32, 0));
    EXPECT_FAILURE(s, plu_set_coordinates(s, &(plu_dense){.rows = 1, .cols = 4, .values = m.values}), PLU_ERR_ARG,
                   "1 to 3 columns");
    EXPECT_OK(s, plu_set_coordinates(s, &(plu_dense){.rows = 2, .cols = 2, .values = m.values}));
    EXPECT_FAILURE(s, plu_factor(s, &m.a), PLU_ERR_ARG, "the coordinates have 2 rows");
    EXPECT_OK(s, plu_set_coordinates(s, NULL));
    if (!plu_gpu_available()) {
        solver_set(s, "device=gpu");
        EXPECT_FAILURE(s, plu_factor(s, &m.a), PLU_ERR_DEVICE, "no GPU");
        solver_set(s, "device=auto");
    }
    expect_usable(s);
}

static void test_environment(void) {
    plu_solver *s = NULL;
    PLU_REQUIRE(setenv("PANELLU_OPTIONS", "Ordering=NATURAL, threads=3 tolerance=1e-9", 1) == 0);
    PLU_REQUIRE(plu_create(&s) == PLU_OK);
    expect_usable(s);
    PLU_EXPECT(result_is(s, "ordering", "natural") && result(s, "threads") == 3 && result(s, "tolerance") == 1e-9);
    PLU_EXPECT(result_is(s, "device", "cpu"));
    plu_destroy(s);
    PLU_REQUIRE(setenv("PANELLU_OPTIONS", "check", 1) == 0);
    EXPECT_FAILURE(s, plu_create(&s), PLU_ERR_ARG, "PANELLU_OPTIONS");
    plu_destroy(s);
    PLU_REQUIRE(unsetenv("PANELLU_OPTIONS") == 0);
}

static void run_tests(void) {
    plu_solver *s = solver_new("");
    test_bad_first_pivot();
    test_stale_pivots(s);
    test_duplicates_and_scaling(s);
    test_missing_rows(s);
    test_not_finite(s);
    test_bad_new_values();
    test_bad_values_before_a_search();
    test_bad_indices(s);
    test_nothing_to_do(s);
    test_arrow();
    test_bad_solves(s);
    test_bad_settings(s);
    test_environment();
    plu_destroy(s);
}

/* A sanitizer or the emulator needs standard error for its last words. */
static bool may_capture_errors(void) {
#ifdef __SANITIZE_ADDRESS__
    return false;
#else
    return !test_small;
#endif
}

/* All runs with both outputs in a file, which stays empty unless the library prints or an expectation fails. */
int main(int argc, char **argv) {
    test_start(argc, argv);
    FILE *capture = tmpfile();
    int saved = dup(STDOUT_FILENO), saved_errors = dup(STDERR_FILENO);
    PLU_REQUIRE(capture && saved >= 0 && dup2(fileno(capture), STDOUT_FILENO) >= 0);
    PLU_REQUIRE(saved_errors >= 0 && (!may_capture_errors() || dup2(fileno(capture), STDERR_FILENO) >= 0));
    run_tests();
    PLU_REQUIRE(dup2(saved_errors, STDERR_FILENO) >= 0 && close(saved_errors) == 0);
    PLU_REQUIRE(fflush(stdout) == 0 && dup2(saved, STDOUT_FILENO) >= 0 && fseek(capture, 0, SEEK_SET) == 0);
    int printed = 0;
    for (int c = fgetc(capture); c != EOF; c = fgetc(capture), printed++) (void)putchar(c);
    PLU_EXPECT(printed == 0);
    (void)fclose(capture);
    (void)close(saved);
    return plu_test_finish();
}
