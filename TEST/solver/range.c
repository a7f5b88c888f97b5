/* range.c: right-hand sides in and just outside the range of a singular A, where a huge x can blur the difference. */
#include "solver/models.h"
#include "solver/team.h"

/* A b in the range gets a solution with the warning, or a failure. Takes over the matrix. */
static void expect_warned_solution(matrix a, plu_transpose op) {
    plu_dense x = vectors_new(a.n, 1, a.type);
    for (int32_t i = 0; i < a.n; i++) vectors_put(&x, i, 0, i + 1);
    plu_dense b = vectors_product(&a, op, &x);
    plu_solver *s = team_solver("");
    EXPECT_OK(s, team_factor(s, &a));
    const plu_status status = team_solve(s, op, &b, &x);
    plu_dense fit = vectors_product(&a, op, &x);
    PLU_EXPECT_THAT(status == PLU_NEAR_SINGULAR ? vectors_distance(&fit, &b) < 1e-5 : status == PLU_INACCURATE,
                    "n = %d: %s, and A x is off by %g", a.n, plu_status_name(status), vectors_distance(&fit, &b));
    plu_destroy(s);
    free(b.values), free(x.values), free(fit.values);
    matrix_free(&a);
}

/* A b in the range but for that share of one entry. Takes over the matrix. */
static void expect_refusal(matrix a, plu_transpose op, int32_t row, double share) {
    uint64_t seed = 1;
    plu_dense x = vectors_random(a.n, 1, a.type, &seed), b = vectors_product(&a, op, &x);
    vectors_put(&b, row, 0, vectors_at(&b, row, 0) * (1 + share));
    plu_solver *s = team_solver("");
    EXPECT_OK(s, team_factor(s, &a));
    EXPECT_FAILURE(s, team_solve(s, op, &b, &x), PLU_SINGULAR, "not in its range");
    plu_destroy(s);
    free(b.values), free(x.values);
    matrix_free(&a);
}

/* The first factors miss every b, and later ones have no verdict. Neither may pass one that is slightly off. */
static void test_refusal_after_miss(void) {
    matrix a = matrix_doubled_grid((int32_t[]){5, 3, 2}, 0x1p-37);
    uint64_t seed = 1;
    for (int32_t row = 0; row < a.n / 2; row++) {
        plu_solver *s = team_solver("factorization=lu");
        EXPECT_OK(s, team_factor(s, &a));
        plu_dense x = vectors_random(a.n, 1, a.type, &seed), b = vectors_product(&a, PLU_TRANSPOSE, &x);
        plu_status status = team_solve(s, PLU_TRANSPOSE, &b, &x);
        PLU_EXPECT_THAT(status == PLU_NEAR_SINGULAR || status == PLU_INACCURATE, "%s", plu_status_name(status));
        vectors_put(&b, row, 0, vectors_at(&b, row, 0) + 1e-5);
        status = team_solve(s, PLU_TRANSPOSE, &b, &x);
        PLU_EXPECT_THAT(status == PLU_SINGULAR || status == PLU_INACCURATE, "row %d: %s", row, plu_status_name(status));
        plu_destroy(s);
        free(b.values), free(x.values);
    }
    matrix_free(&a);
}

/* Each b is in the range but for `offset` in a row that depends on others. Takes over the matrix. */
static void expect_no_solution(matrix a, int32_t row, double offset) {
    uint64_t seed = 1;
    for (int k = 0; k < 4; k++) {
        plu_dense x = vectors_random(a.n, 1, a.type, &seed), b = vectors_product(&a, PLU_NO_TRANSPOSE, &x);
        vectors_put(&b, row, 0, vectors_at(&b, row, 0) + offset);
        plu_solver *s = team_solver("");
        EXPECT_OK(s, team_factor(s, &a));
        const plu_status status = team_solve(s, PLU_NO_TRANSPOSE, &b, &x);
        PLU_EXPECT_THAT(status == PLU_SINGULAR || status == PLU_INACCURATE, "n = %d: %s", a.n, plu_status_name(status));
        plu_destroy(s);
        free(b.values), free(x.values);
    }
    matrix_free(&a);
}

/* No way to fix pivots finds these null spaces, but they are no flat kernel's. */
static void test_refusal_beside_gap(void) {
    for (int twos = 39; twos <= 42; twos++) {
        expect_no_solution(matrix_doubled_grid((int32_t[]){4, 3, 1}, -1 + ldexp(1, -twos)), 0, 1e-5);
        expect_no_solution(matrix_doubled_grid((int32_t[]){4, 5, 1}, 1 + ldexp(1, -twos)), 0, 1e-5);
    }
}

/* The scales shrink the dependent rows, and a huge x meets them to rounding. */
static void test_refusal_in_small_rows(void) {
    for (int twos = 36; twos <= 39; twos++) {
        expect_no_solution(matrix_dependent_row((int32_t[]){17, 3, 1}, -ldexp(1, -twos), (int32_t[]){27, 43, 50}), 27,
                           1e-4);
        expect_no_solution(matrix_dependent_row((int32_t[]){5, 3, 1}, -ldexp(1, -twos), (int32_t[]){9, 12, 7}), 9,
                           1e-3);
    }
}

/* Growth in the first factors lifts the null vector above a weak regular direction. */
static void test_refusal_after_regular_verdict(void) {
    expect_no_solution(matrix_dependent_row((int32_t[]){9, 4, 2}, -1 - 0x1p-33, (int32_t[]){47, 30, 45}), 47, 1);
    expect_no_solution(matrix_dependent_row((int32_t[]){5, 3, 3}, -1 + 0x1p-34, (int32_t[]){13, 21, 16}), 13, 1);
}

/* The balance equations of a walk on a grid, whose rates are 1 or `fast` at random. Each column sums to zero. */
static matrix random_walk(const int32_t sides[3], double fast, uint64_t *seed) {
    matrix grid = matrix_grid(sides, 0, PLU_DOUBLE), a = matrix_new(grid.n, PLU_DOUBLE);
    double *leaving = test_array(a.n, sizeof *leaving);
    for (int64_t k = 0; k < grid.nnz; k++) {
        if (grid.row[k] == grid.col[k]) continue;
        const double rate = plu_test_below(seed, 2) ? fast : 1;
        matrix_add(&a, grid.row[k], grid.col[k], rate);
        leaving[grid.col[k]] += rate;
    }
    for (int32_t i = 0; i < a.n; i++) matrix_add(&a, i, i, -leaving[i]);
    free(leaving);
    matrix_free(&grid);
    return a;
}

/* No pivot need be small, and the scales may shrink the offending row, which then shows only in the caller's units. */
static void test_refusal_by_walk(uint64_t seed, double offset) {
    const matrix a = random_walk((int32_t[]){15, 19, 1}, 1e10, &seed);
    expect_no_solution(a, a.n - 1, offset);
}

/* Copies that share no unknown, with rows and columns multiplied by powers of i. */
static matrix complex_copies(const matrix *one, int32_t copies) {
    matrix a = matrix_new(copies * one->n, PLU_COMPLEX_DOUBLE);
    for (int32_t first = 0; first < a.n; first += one->n)
        for (int64_t k = 0; k < one->nnz; k++) {
            const int32_t i = first + one->row[k], j = first + one->col[k];
            matrix_add(&a, i, j, matrix_value(one, k) * (i % 3 ? I : 1) * (j % 5 < 2 ? I : 1));
        }
    return a;
}

/* Solutions with entries below 1 exist, so one with a large null part will not do. Takes over the matrix. */
static void expect_short_solutions(matrix a, plu_transpose op) {
    uint64_t seed = 1;
    plu_dense x = vectors_random(a.n, 3, a.type, &seed), b = vectors_product(&a, op, &x);
    plu_solver *s = team_solver("");
    EXPECT_OK(s, team_factor(s, &a));
    EXPECT_STATUS(s, team_solve(s, op, &b, &x), PLU_NEAR_SINGULAR);
    plu_dense fit = vectors_product(&a, op, &x);
    PLU_EXPECT_THAT(vectors_distance(&fit, &b) <= sqrt(DBL_EPSILON), "n = %d: A x is off by %g", a.n,
                    vectors_distance(&fit, &b));
    plu_destroy(s);
    free(b.values), free(x.values), free(fit.values);
    matrix_free(&a);
}

/* The null vectors are tiny where the factors pin them: the right one, and for A^T the left one too. */
static void test_short_solutions(void) {
    const struct {
        int32_t sides[3], rows[3];
        double diagonal;
        plu_transpose op;
    } cases[] = {{{7, 6, 1}, {3, 10, 18}, 0x1p-42, PLU_NO_TRANSPOSE},
                 {{3, 3, 2}, {3, 4, 14}, -0x1p-41, PLU_TRANSPOSE},
                 {{5, 6, 1}, {4, 6, 13}, 0x1p-41, PLU_NO_TRANSPOSE},
                 {{9, 3, 1}, {5, 0, 2}, -0x1p-42, PLU_TRANSPOSE},
                 {{13, 5, 1}, {30, 58, 64}, 0x1p-37, PLU_TRANSPOSE}};
    for (int k = 0; k < (test_small ? 2 : 5); k++) {
        const matrix a = matrix_dependent_row(cases[k].sides, cases[k].diagonal, cases[k].rows);
        for (int32_t copies = 1; copies <= 2; copies++) expect_short_solutions(complex_copies(&a, copies), cases[k].op);
        expect_short_solutions(a, cases[k].op);
    }
}

/* These depend on the very pivots that one process takes on the CPU. */
static void test_poor_factors(void) {
    expect_warned_solution(matrix_dependent_row((int32_t[]){3, 3, 3}, 0x1p-31, (int32_t[]){4, 6, 24}), PLU_TRANSPOSE);
    expect_warned_solution(matrix_dependent_row((int32_t[]){5, 2, 2}, 0x1p-36, (int32_t[]){15, 6, 4}),
                           PLU_NO_TRANSPOSE);
    /* Only the factors to which the solve climbs lose a pivot. */
    expect_warned_solution(matrix_dependent_row((int32_t[]){5, 2, 2}, 0x1p-31, (int32_t[]){5, 10, 13}),
                           PLU_NO_TRANSPOSE);
    /* Fixed pivots leave factors that miss every b. */
    expect_warned_solution(matrix_dependent_row((int32_t[]){11, 2, 2}, 0x1p-38, (int32_t[]){19, 42, 21}),
                           PLU_TRANSPOSE);
    expect_warned_solution(matrix_dependent_row((int32_t[]){5, 3, 3}, 0x1p-36, (int32_t[]){1, 20, 40}),
                           PLU_NO_TRANSPOSE);
    /* A left null vector convicts b even where the factors are that poor, or the count is in doubt. */
    expect_refusal(matrix_dependent_row((int32_t[]){5, 3, 3}, 0x1p-36, (int32_t[]){1, 20, 40}), PLU_NO_TRANSPOSE, 1, 1);
    expect_refusal(matrix_doubled_grid((int32_t[]){11, 4, 3}, 2 - 0x1p-34), PLU_NO_TRANSPOSE, 8, 1e-4);
    test_refusal_after_miss();
    test_refusal_beside_gap();
    test_refusal_in_small_rows();
    test_refusal_after_regular_verdict();
    /* Here it is a fixed pivot that pins the null vector. */
    expect_short_solutions(matrix_dependent_row((int32_t[]){11, 5, 3}, 1 + 0x1p-38, (int32_t[]){101, 3, 2}),
                           PLU_NO_TRANSPOSE);
    /* Two null vectors, whose count is in doubt. */
    const matrix one = matrix_dependent_row((int32_t[]){16, 7, 1}, 0x1p-39, (int32_t[]){55, 22, 38});
    expect_no_solution(matrix_replace_row(one, (int32_t[]){81, 43, 96}), 55, 1);
    /* The diagnosis finds A regular, or cannot tell, and x is large. */
    expect_no_solution(matrix_dependent_row((int32_t[]){15, 5, 2}, -1 - 0x1p-37, (int32_t[]){118, 66, 132}), 118, 1e-5);
    expect_no_solution(matrix_dependent_row((int32_t[]){11, 7, 2}, 1 + 0x1p-37, (int32_t[]){96, 131, 26}), 96, 1e-5);
    expect_no_solution(matrix_dependent_row((int32_t[]){17, 5, 2}, 1 - 0x1p-32, (int32_t[]){37, 104, 101}), 37, 1e-5);
    expect_no_solution(matrix_dependent_row((int32_t[]){5, 7, 2}, -1 + 0x1p-35, (int32_t[]){57, 46, 53}), 57, 1e-5);
    expect_no_solution(matrix_dependent_row((int32_t[]){15, 3, 3}, 1 + 0x1p-36, (int32_t[]){30, 48, 36}), 30, 1e-5);
    expect_no_solution(matrix_dependent_row((int32_t[]){14, 3, 2}, -0x1p-25, (int32_t[]){22, 27, 80}), 22, 1e-5);
    expect_no_solution(matrix_dependent_row((int32_t[]){7, 5, 2}, -1 - 0x1p-30, (int32_t[]){31, 2, 65}), 31, 1e-5);
}

int main(int argc, char **argv) {
    team_start(argc, argv);
    test_short_solutions();
    if (!test_small) test_refusal_by_walk(54, 1e10), test_refusal_by_walk(164, 1e10), test_refusal_by_walk(1100, 1e7);
    if (team_is_alone() && strcmp(test_device, "cpu") == 0) test_poor_factors();
    return team_finish();
}
