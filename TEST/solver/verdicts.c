/* verdicts.c: systems on which a small backward error, a tiny pivot or a huge x invites the wrong status. */
#include "solver/models.h"
#include "solver/team.h"

/* Takes over all three. */
static void expect_entries(matrix a, plu_dense b, plu_dense exact, const char *options, double tolerance) {
    plu_dense x = vectors_new(a.n, 1, a.type);
    plu_solver *s = team_solver(options);
    EXPECT_OK(s, team_factor(s, &a));
    EXPECT_OK(s, team_solve(s, PLU_NO_TRANSPOSE, &b, &x));
    PLU_EXPECT_THAT(relative_error(&x, &exact) <= tolerance, "n = %d: an entry is off by %g", a.n,
                    relative_error(&x, &exact));
    plu_destroy(s);
    free(b.values), free(exact.values), free(x.values);
    matrix_free(&a);
}

static plu_dense first_unit_vector(int32_t n, plu_type type) {
    plu_dense b = vectors_new(n, 1, type);
    vectors_put(&b, 0, 0, 1);
    return b;
}

/* The balance equations of two queues, with arrivals at 1/4 and service at 1. The first may give way to the sum. */
static matrix queues(const int32_t sides[2], bool summed, plu_dense *steady) {
    matrix a = matrix_new(sides[0] * sides[1], PLU_DOUBLE);
    *steady = vectors_constant(a.n, 1, a.type);
    for (int32_t i = 0; i < a.n; i++) {
        double leaving = 0;
        bool kept = i > 0 || !summed;
        for (int32_t axis = 0, step = 1; axis < 2; step *= sides[axis++]) {
            int32_t length = i / step % sides[axis];
            vectors_put(steady, i, 0,
                        vectors_at(steady, i, 0) * 0.75 * pow(0.25, length) / (1 - pow(0.25, sides[axis])));
            if (kept && length > 0) matrix_add(&a, i, i - step, 0.25), leaving += 1;
            if (kept && length < sides[axis] - 1) matrix_add(&a, i, i + step, 1), leaving += 0.25;
        }
        if (summed) matrix_add(&a, 0, i, 1);
        if (kept) matrix_add(&a, i, i, -leaving);
    }
    return a;
}

static void test_queues(int32_t first, int32_t second, const char *options) {
    plu_dense steady;
    matrix a = queues((int32_t[]){first, second}, true, &steady);
    expect_entries(a, first_unit_vector(a.n, a.type), steady, options, 1e-12);
}

/* The same as a null vector, whose tiny entries are where the last pivot may stand. */
static void test_generator(int32_t first, int32_t second) {
    plu_dense steady;
    matrix a = queues((int32_t[]){first, second}, false, &steady);
    plu_dense x = vectors_new(a.n, 1, a.type);
    plu_solver *s = team_solver("");
    EXPECT_OK(s, team_factor(s, &a));
    EXPECT_OK(s, team_null_space(s, PLU_NO_TRANSPOSE, &x));
    for (int32_t i = 0; i < a.n; i++) vectors_put(&x, i, 0, vectors_at(&x, i, 0) * vectors_at(&steady, 0, 0));
    PLU_EXPECT_THAT(relative_error(&x, &steady) <= 1e-12, "an entry is off by %g", relative_error(&x, &steady));
    plu_destroy(s);
    free(steady.values), free(x.values);
    matrix_free(&a);
}

static void test_scaled_columns(int32_t side, double decades, plu_type type) {
    uint64_t seed = (uint64_t)decades;
    matrix a = matrix_grid((int32_t[]){side, side, 1}, 4, type);
    plu_dense x = vectors_new(a.n, 1, type);
    double *scales = test_array(a.n, sizeof *scales);
    for (int32_t j = 0; j < a.n; j++) {
        scales[j] = (float)exp2(plu_test_uniform(&seed)) * exp2(round(log2(10) * decades * plu_test_uniform(&seed)));
        vectors_put(&x, j, 0, (1.5 + plu_test_uniform(&seed) / 2) / scales[j]);
    }
    matrix_scale(&a, NULL, scales);
    free(scales);
    expect_entries(a, vectors_product(&a, PLU_NO_TRANSPOSE, &x), x, "", side * side * plu_epsilon(type));
}

static matrix bidiagonal(int32_t n, double beside, bool lower) {
    matrix a = matrix_new(n, PLU_DOUBLE);
    for (int32_t i = 0; i < n; i++) {
        matrix_add(&a, i, i, 1);
        if (i > 0) matrix_add(&a, i - !lower, i - lower, beside);
    }
    return a;
}

static void test_growing_solution(int32_t n, double ratio) {
    plu_dense x = vectors_new(n, 1, PLU_DOUBLE);
    for (int32_t i = 0; i < n; i++) vectors_put(&x, i, 0, pow(ratio, i));
    expect_entries(bidiagonal(n, -ratio, true), first_unit_vector(n, PLU_DOUBLE), x, "", n * DBL_EPSILON);
}

static void test_unit_determinant(int32_t n, double beside) {
    for (int lower = 0; lower < 2; lower++) {
        matrix a = bidiagonal(n, beside, lower);
        double mantissa[2] = {0};
        int64_t exponent = 0;
        plu_solver *s = team_solver("");
        EXPECT_OK(s, team_factor(s, &a));
        EXPECT_OK(s, plu_determinant(s, mantissa, &exponent));
        double determinant = mantissa[0] * pow(10, (double)exponent);
        PLU_EXPECT_THAT(fabs(determinant - 1) < 1e-12, "n = %d: the determinant is %g", n, determinant);
        plu_destroy(s);
        matrix_free(&a);
    }
}

static double log_determinant_of_grid(const int32_t sides[3], double diagonal, double *sign) {
    double sum = 0;
    *sign = 1;
    for (int32_t i = 0; i < sides[0] * sides[1] * sides[2]; i++) {
        double shift = 0;
        for (int32_t axis = 0, step = 1; axis < 3; step *= sides[axis++])
            shift += 2 * cos(acos(-1) * (i / step % sides[axis] + 1) / (sides[axis] + 1));
        const double eigenvalue = diagonal - (fabs(shift) < 1e-14 ? 0 : shift);
        sum += log10(fabs(eigenvalue));
        *sign *= copysign(1, eigenvalue);
    }
    return sum;
}

/* Several eigenvalues equal the diagonal, far above rounding. Where all sides are odd a matching has to take a diagonal
 * entry, and its scales make A far worse conditioned than it is. */
static void test_tiny_diagonal(int32_t x, int32_t y, int32_t z, double diagonal, const char *options) {
    const int32_t sides[3] = {x, y, z};
    double sign = 0, mantissa[2] = {0};
    const double wanted = log_determinant_of_grid(sides, diagonal, &sign);
    int64_t exponent = 0;
    matrix a = matrix_grid(sides, diagonal, PLU_DOUBLE);
    plu_dense b = first_unit_vector(a.n, a.type), solution = vectors_new(a.n, 1, a.type);
    for (int solve_first = 0; solve_first < 2; solve_first++) {
        plu_solver *s = team_solver(options);
        EXPECT_OK(s, team_factor(s, &a));
        if (solve_first) EXPECT_OK(s, team_solve(s, PLU_NO_TRANSPOSE, &b, &solution));
        EXPECT_OK(s, plu_determinant(s, mantissa, &exponent));
        const double ratio = sign * mantissa[0] * pow(10, (double)exponent - wanted);
        PLU_EXPECT_THAT(fabs(ratio - 1) < 1e-2, "%d x %d x %d: %g times the determinant", x, y, z, ratio);
        plu_destroy(s);
    }
    free(b.values), free(solution.values);
    matrix_free(&a);
}

/* A triple eigenvalue of 2^-45, in whose space inverse iteration finds pairs that are orthogonal. */
static void test_small_triple_eigenvalue(void) {
    matrix a = matrix_grid((int32_t[]){11, 3, 3}, 1 - 0x1p-45, PLU_DOUBLE);
    plu_dense b = first_unit_vector(a.n, a.type);
    plu_solver *s = team_solver("");
    EXPECT_OK(s, team_factor(s, &a));
    EXPECT_OK(s, team_solve(s, PLU_NO_TRANSPOSE, &b, &b));
    plu_destroy(s);
    free(b.values);
    matrix_free(&a);
}

/* One null vector beside weak regular directions, which make x huge. */
static void test_null_beside_weak(int count) {
    uint64_t seed = 21;
    int named = 0, counted = 0;
    for (int k = 0; k < count; k++) {
        const int32_t sides[3] = {3 + 2 * (k % 3), 3 + 2 * (k / 3 % 2), 3}, third = sides[0] * sides[1];
        int32_t rows[3];
        for (int32_t r = 0; r < 3; r++) rows[r] = (k + r) % 3 * third + (int32_t)plu_test_below(&seed, third);
        matrix a = matrix_dependent_row(sides, ldexp(1, -26 - k % 7), rows);
        plu_dense b = vectors_random(a.n, 1, a.type, &seed), x = vectors_new(a.n, 1, a.type);
        plu_solver *s = team_solver("");
        EXPECT_OK(s, team_factor(s, &a));
        const plu_status status = team_solve(s, (plu_transpose)(k / 6 % 2), &b, &x);
        PLU_EXPECT_THAT(status == PLU_SINGULAR || status == PLU_INACCURATE, "%d: %s", k, plu_status_name(status));
        named += status == PLU_SINGULAR;
        int64_t deficiency = 0;
        const plu_status rank = plu_rank_deficiency(s, &deficiency);
        PLU_EXPECT_THAT(rank == PLU_OK ? deficiency == 1 : rank == PLU_INACCURATE, "%d: %s, a deficiency of %" PRId64,
                        k, plu_status_name(rank), deficiency);
        counted += rank == PLU_OK;
        plu_destroy(s);
        free(b.values), free(x.values);
        matrix_free(&a);
    }
    PLU_EXPECT_THAT(named >= count * 9 / 10, "only %d of %d are called singular", named, count);
    PLU_EXPECT_THAT(counted >= count * 3 / 4, "only %d of %d have a rank", counted, count);
}

/* Takes over the matrix. */
static void expect_one_null_vector(matrix a) {
    plu_solver *s = team_solver("");
    int64_t deficiency = -1;
    EXPECT_OK(s, team_factor(s, &a));
    EXPECT_OK(s, plu_rank_deficiency(s, &deficiency));
    PLU_EXPECT_THAT(deficiency == 1, "n = %d: a deficiency of %" PRId64, a.n, deficiency);
    plu_destroy(s);
    matrix_free(&a);
}

/* Every choice of the three rows, or a sample. Weak directions must neither add to the count nor hide the null vector.
 */
static void test_counts_beside_weak(const int32_t sides[3], int twos, int stride) {
    const int32_t n = sides[0] * sides[1] * sides[2];
    int tried = 0, counted = 0;
    for (int32_t k = 0; k < n * n * n; k += stride) {
        const int32_t rows[3] = {k / n / n, k / n % n, k % n};
        if (rows[0] == rows[1] || rows[0] == rows[2] || rows[1] >= rows[2]) continue;
        matrix a = matrix_dependent_row(sides, ldexp(1, -twos), rows);
        plu_solver *s = team_solver("");
        int64_t deficiency = 0;
        EXPECT_OK(s, team_factor(s, &a));
        PLU_EXPECT(!(result(s, "rank_deficiency") > 1));
        const plu_status status = plu_rank_deficiency(s, &deficiency);
        PLU_EXPECT_THAT(status == PLU_OK ? deficiency == 1 : status == PLU_INACCURATE,
                        "n = %d, rows %d %d %d: %s, a deficiency of %" PRId64, n, rows[0], rows[1], rows[2],
                        plu_status_name(status), deficiency);
        tried++, counted += status == PLU_OK;
        plu_destroy(s);
        matrix_free(&a);
    }
    PLU_EXPECT_THAT(counted >= tried * 3 / 4, "only %d of %d have a rank", counted, tried);
}

/* A firm null vector does not vouch for a loose pair in another part of A. */
static void test_floating_pair_beside_weak(const int32_t sides[3], double diagonal) {
    matrix grid = matrix_grid(sides, diagonal, PLU_DOUBLE), a = matrix_new(grid.n + 2, PLU_DOUBLE);
    for (int64_t k = 0; k < grid.nnz; k++) matrix_add(&a, grid.row[k], grid.col[k], matrix_value(&grid, k));
    for (int k = 0; k < 4; k++) matrix_add(&a, grid.n + k / 2, grid.n + k % 2, k % 3 ? -1 : 1);
    matrix_free(&grid);
    expect_one_null_vector(a);
}

static void test_near_overflow(void) {
    uint64_t seed = 3;
    matrix a = matrix_grid((int32_t[]){10, 10, 1}, 4, PLU_DOUBLE);
    plu_dense x = vectors_new(a.n, 1, a.type);
    for (int64_t k = 0; k < a.nnz; k++) plu_value_put(a.values, a.type, k, matrix_value(&a, k) * 2e307);
    for (int32_t i = 0; i < a.n; i++) vectors_put(&x, i, 0, 1.5 + plu_test_uniform(&seed) / 2);
    expect_entries(a, vectors_product(&a, PLU_NO_TRANSPOSE, &x), x, "", 1e-13);
}

/* The solution falls below the least number long before the chain ends, which is no reason to refine. */
static void test_underflow(plu_type type) {
    matrix a = matrix_grid((int32_t[]){400, 1, 1}, 100, type);
    plu_dense b = first_unit_vector(a.n, type), x = vectors_new(a.n, 1, type);
    plu_solver *s = team_solver("");
    EXPECT_OK(s, team_factor(s, &a));
    EXPECT_OK(s, team_solve(s, PLU_NO_TRANSPOSE, &b, &x));
    PLU_EXPECT(result(s, "refinement_steps") == 0 && vectors_at(&x, a.n - 1, 0) == 0);
    for (int64_t k = 0; k < a.nnz; k++)
        plu_value_put(a.values, type, k, matrix_value(&a, k) * (plu_is_single(type) ? 1e30 : 1e290));
    vectors_put(&b, 0, 0, plu_is_single(type) ? 1e-30 : 1e-290);
    EXPECT_OK(s, team_factor(s, &a));
    EXPECT_STATUS(s, team_solve(s, PLU_NO_TRANSPOSE, &b, &x), PLU_INACCURATE); /* all of it underflows */
    plu_destroy(s);
    free(b.values), free(x.values);
    matrix_free(&a);
}

/* The pivots suit A11, and lose the complement to cancellation. `copies` of the matrix share no unknown. */
static void test_scaled_schur(int32_t copies) {
    const double m[3][3] = {{3e-13, -5, -1}, {-5, -2e-14, -1}, {-1, -1, -4e-14}}, d[3] = {0x1p-54, 0x1p37, 0x1p10};
    matrix a = matrix_new(3 * copies, PLU_DOUBLE);
    int32_t *border = test_array(copies, sizeof *border);
    for (int32_t k = 0; k < 9 * copies; k++) {
        int32_t i = k % 9 / 3, j = k % 3;
        matrix_add(&a, k / 9 * 3 + i, k / 9 * 3 + j, d[i] * m[i][j] * d[j]);
        border[k / 9] = k / 9 * 3 + 2;
    }
    plu_dense complement = vectors_new(copies, copies, a.type);
    plu_solver *s = solver_new("");
    EXPECT_OK(s, plu_set_schur(s, copies, border, PLU_INT32, 0));
    EXPECT_OK(s, solver_factor(s, &a));
    EXPECT_OK(s, plu_schur(s, &complement));
    for (int32_t k = 0; k < copies * copies; k++)
        PLU_EXPECT(cabs(vectors_at(&complement, k / copies, k % copies) / 0x1p20 - 0.4 * (k / copies == k % copies)) <
                   1e-12);
    plu_destroy(s);
    free(border), free(complement.values);
    matrix_free(&a);
}

/* Blocks (0 1; 1 d) without interchanges leave x a few digits off, whatever an unknown beside them comes to. */
static void test_report_beside_huge_unknown(void) {
    uint64_t seed = 6;
    matrix a = matrix_new(7, PLU_DOUBLE);
    for (int32_t i = 0; i < 6; i += 2)
        matrix_add(&a, i, i + 1, 1), matrix_add(&a, i + 1, i, 1), matrix_add(&a, i + 1, i + 1, 1e-4 * (i + 1));
    matrix_add(&a, 6, 6, 1);
    plu_dense b = vectors_random(a.n, 1, a.type, &seed), x = vectors_new(a.n, 1, a.type);
    vectors_put(&b, 6, 0, 1e30);
    plu_solver *s = team_solver("factorization=lu ordering=natural pivoting=symmetric check=report");
    EXPECT_OK(s, team_factor(s, &a));
    EXPECT_FAILURE(s, team_solve(s, PLU_NO_TRANSPOSE, &b, &x), PLU_INACCURATE, "check=on");
    plu_destroy(s);
    free(b.values), free(x.values);
    matrix_free(&a);
}

static void expect_null_space(plu_solver *s, const matrix *a, plu_transpose op, int64_t count) {
    plu_dense basis = vectors_new(a->n, count, a->type);
    EXPECT_OK(s, team_null_space(s, op, &basis));
    PLU_EXPECT_THAT(normwise_error(a, op, NULL, &basis) <= 100 * tolerance_of(a->type) && independence(&basis) > 1e-3,
                    "n = %d: A V is %g, and V's columns are independent by %g", a->n,
                    normwise_error(a, op, NULL, &basis), independence(&basis));
    free(basis.values);
}

/* Weak directions magnify the rounding errors of each null vector. */
static void test_basis_beside_weak(void) {
    matrix a = matrix_doubled_grid((int32_t[]){7, 7, 3}, -0x1p-38);
    plu_solver *s = team_solver("");
    EXPECT_OK(s, team_factor(s, &a));
    expect_null_space(s, &a, PLU_NO_TRANSPOSE, a.n / 2);
    expect_null_space(s, &a, PLU_TRANSPOSE, a.n / 2);
    plu_destroy(s);
    matrix_free(&a);
}

/* Here they do so beyond what refinement can mend. */
static void test_unrefined_null_vector(void) {
    matrix a = matrix_dependent_row((int32_t[]){5, 5, 3}, 0x1p-36, (int32_t[]){29, 43, 62});
    plu_dense x = vectors_new(a.n, 1, a.type);
    plu_solver *s = team_solver("factorization=lu");
    EXPECT_OK(s, team_factor(s, &a));
    const plu_status status = team_null_space(s, PLU_TRANSPOSE, &x);
    const double error = normwise_error(&a, PLU_TRANSPOSE, NULL, &x);
    PLU_EXPECT_THAT(status == PLU_OK ? error <= 100 * tolerance_of(a.type) : status == PLU_INACCURATE,
                    "%s, and A^T x is %g", plu_status_name(status), error);
    plu_destroy(s);
    free(x.values);
    matrix_free(&a);
}

/* Elimination on a weak diagonal leaves some null pivots too large to be fixed with the others. */
static void test_no_undercount(const int32_t sides[3], double diagonal) {
    for (int twos = 31; twos <= 37; twos++) {
        matrix a = matrix_doubled_grid(sides, diagonal - ldexp(1, -twos));
        plu_solver *s = team_solver("");
        int64_t deficiency = 0;
        EXPECT_OK(s, team_factor(s, &a));
        const plu_status status = plu_rank_deficiency(s, &deficiency);
        PLU_EXPECT_THAT(status == PLU_OK ? deficiency == a.n / 2 : status == PLU_INACCURATE,
                        "n = %d, 2^-%d: %s, a deficiency of %" PRId64, a.n, twos, plu_status_name(status), deficiency);
        plu_destroy(s);
        matrix_free(&a);
    }
}

/* A b in the range is solved, and one entry off it is not, on factors no larger than the pattern needs. */
static void check_large_null_space(const matrix *a, int64_t deficiency, const char *options) {
    uint64_t seed = 2;
    plu_dense x = vectors_random(a->n, 1, a->type, &seed), b = vectors_product(a, PLU_NO_TRANSPOSE, &x);
    plu_solver *s = team_solver(options);
    matrix regular = matrix_new(a->n, a->type);
    for (int64_t k = 0; k < a->nnz; k++) matrix_add(&regular, a->row[k], a->col[k], a->row[k] == a->col[k] ? 20 : 1);
    EXPECT_OK(s, team_factor(s, &regular));
    double entries = result(s, "factor_nnz");
    EXPECT_OK(s, team_factor(s, a));
    PLU_EXPECT_THAT(result(s, "rank_deficiency") == (double)deficiency && result(s, "factor_nnz") <= 1.5 * entries,
                    "n = %d, %s: deficiency %g, %g entries for %g", a->n, options, result(s, "rank_deficiency"),
                    result(s, "factor_nnz"), entries);
    EXPECT_STATUS(s, team_solve(s, PLU_NO_TRANSPOSE, &b, &x), PLU_NEAR_SINGULAR);
    PLU_EXPECT(normwise_error(a, PLU_NO_TRANSPOSE, &b, &x) <= tolerance_of(a->type));
    double factorizations = result(s, "factorizations");
    vectors_put(&b, a->n / 3, 0, vectors_at(&b, a->n / 3, 0) + 1000);
    EXPECT_FAILURE(s, team_solve(s, PLU_NO_TRANSPOSE, &b, &x), PLU_SINGULAR, "not in its range");
    PLU_EXPECT(!strstr(plu_message(s), "Neumann") && result(s, "factorizations") == factorizations);
    expect_null_space(s, a, PLU_NO_TRANSPOSE, deficiency < 200 ? deficiency : 20);
    plu_destroy(s);
    free(b.values), free(x.values);
    matrix_free(&regular);
}

static void test_curl_curl(int32_t side, double contrast, plu_type type, const char *options) {
    uint64_t seed = 1;
    matrix a = matrix_curl_curl(side, contrast, type, &seed);
    check_large_null_space(&a, (side + 1) * (side + 1) - 1, options);
    matrix_free(&a);
}

/* Two bodies and an unknown that nothing touches. */
static void test_null_space_calls(plu_type type) {
    uint64_t seed = 4;
    matrix one = matrix_neumann(2, 6, type, &seed), a = matrix_new(2 * one.n + 1, type);
    for (int64_t k = 0; k < 2 * one.nnz; k++)
        matrix_add(&a, 2 * one.row[k / 2] + (int32_t)(k % 2), 2 * one.col[k / 2] + (int32_t)(k % 2),
                   matrix_value(&one, k / 2) * (plu_is_complex(type) ? cpow(I, one.row[k / 2] % 2) : 1));
    int64_t deficiency = 0;
    plu_dense wide = vectors_new(a.n, 4, type);
    plu_solver *s = team_solver("");
    EXPECT_STATUS(s, team_factor(s, &a), PLU_SINGULAR);
    EXPECT_OK(s, plu_rank_deficiency(s, &deficiency));
    expect_null_space(s, &a, PLU_NO_TRANSPOSE, 3);
    PLU_EXPECT(deficiency == 3 && team_factor(s, &a) == PLU_SINGULAR);
    solver_set(s, "structural_check=off");
    EXPECT_OK(s, team_factor(s, &a));
    EXPECT_OK(s, plu_rank_deficiency(s, &deficiency));
    PLU_EXPECT(deficiency == 3 && result(s, "rank_deficiency") == 3);
    for (int op = PLU_NO_TRANSPOSE; op <= PLU_CONJUGATE_TRANSPOSE; op++) expect_null_space(s, &a, (plu_transpose)op, 3);
    EXPECT_FAILURE(s, team_null_space(s, PLU_NO_TRANSPOSE, &wide), PLU_ERR_ARG, "rank deficiency is 3");
    plu_destroy(s);
    free(wide.values);
    matrix_free(&one);
    matrix_free(&a);
}

/* Grids shifted by an eigenvalue have null vectors that vanish in whole rows of points. */
static void test_shifted_grid(void) {
    matrix a = matrix_grid((int32_t[]){8, 11, 1}, 1, PLU_DOUBLE);
    plu_dense units = vectors_new(a.n, test_small ? 4 : a.n, a.type), x = vectors_new(a.n, 1, a.type);
    for (int32_t j = 0; j < units.cols; j++) vectors_put(&units, j, j, 1);
    plu_dense columns = vectors_product(&a, PLU_NO_TRANSPOSE, &units), b = first_unit_vector(a.n, a.type);
    plu_solver *s = team_solver("");
    EXPECT_OK(s, team_factor(s, &a));
    EXPECT_STATUS(s, team_solve(s, PLU_NO_TRANSPOSE, &columns, &units), PLU_NEAR_SINGULAR);
    PLU_EXPECT(normwise_error(&a, PLU_NO_TRANSPOSE, &columns, &units) <= tolerance_of(a.type));
    solver_set(s, "check=off"); /* inverse iteration finds the eigenvector */
    EXPECT_OK(s, team_factor(s, &a));
    EXPECT_OK(s, team_solve(s, PLU_NO_TRANSPOSE, &b, &x));
    PLU_EXPECT(normwise_error(&a, PLU_NO_TRANSPOSE, NULL, &x) < 1e-7 && cabs(vectors_at(&x, 0, 0)) > 1e5);
    plu_destroy(s);
    free(units.values), free(columns.values), free(b.values), free(x.values);
    matrix_free(&a);
}

/* A flat Gaussian kernel has no gap between its null pivots and the others. */
static void test_flat_kernel(int32_t n, double width) {
    matrix a = matrix_new(n, PLU_DOUBLE);
    uint64_t seed = 7;
    plu_dense smooth = vectors_new(n, 1, a.type), rough = vectors_random(n, 1, a.type, &seed);
    plu_dense points = vectors_random(n, 1, PLU_COMPLEX_DOUBLE, &seed), x = vectors_new(n, 1, a.type);
    for (int32_t k = 0; k < n * n; k++) {
        double distance = cabs(vectors_at(&points, k / n, 0) - vectors_at(&points, k % n, 0)) / width;
        matrix_add(&a, k / n, k % n, exp(-distance * distance));
    }
    for (int32_t i = 0; i < n; i++) vectors_put(&smooth, i, 0, sin(creal((1 + 0.5 * I) * vectors_at(&points, i, 0))));
    plu_solver *s = team_solver("");
    EXPECT_OK(s, team_factor(s, &a));
    EXPECT_STATUS(s, team_solve(s, PLU_NO_TRANSPOSE, &smooth, &x), PLU_NEAR_SINGULAR);
    plu_dense fit = vectors_product(&a, PLU_NO_TRANSPOSE, &x);
    PLU_EXPECT(vectors_distance(&fit, &smooth) < 1e-5);
    EXPECT_STATUS(s, team_solve(s, PLU_NO_TRANSPOSE, &rough, &x), PLU_SINGULAR);
    plu_destroy(s);
    free(smooth.values), free(rough.values), free(points.values), free(x.values), free(fit.values);
    matrix_free(&a);
}

static void test_public(void) {
    matrix a = matrix_read("faults/inconsistent.mtx");
    plu_dense b = vectors_read("faults/inconsistent_b.mtx");
    plu_solver *s = team_solver("");
    EXPECT_OK(s, team_factor(s, &a));
    EXPECT_FAILURE(s, team_solve(s, PLU_NO_TRANSPOSE, &b, &b), PLU_SINGULAR, "rank deficiency is 1,");
    plu_destroy(s);
    free(b.values);
    matrix_free(&a);
    expect_entries(matrix_read("faults/scaled.mtx"), vectors_read("faults/scaled_b.mtx"),
                   vectors_read("faults/scaled_x.mtx"), "", 1e-10);
}

static void test_generated(void) {
    int32_t side = test_small ? 8 : 100;
    test_queues(100, 1, "");
    test_queues(test_small ? 30 : 450, 1, "precision=mixed");
    test_queues(test_small ? 12 : 60, test_small ? 12 : 60, "");
    test_generator(100, 1);
    if (!test_small) test_generator(400, 1), test_generator(60, 50);
    test_scaled_columns(side, 40, PLU_DOUBLE);
    test_scaled_columns(side, 60, PLU_DOUBLE);
    test_scaled_columns(side, 8, PLU_FLOAT);
    test_growing_solution(60, 2);
    test_unit_determinant(10, -100);
    if (!test_small) test_growing_solution(700, 1.05), test_growing_solution(1000, 2);
    if (!test_small) test_unit_determinant(300, -3), test_unit_determinant(5000, -3);
    test_tiny_diagonal(3, 5, 3, -0x1p-32, "");
    if (!test_small) {
        test_tiny_diagonal(3, 7, 3, 0x1p-40, "");
        test_tiny_diagonal(17, 5, 3, 0x1p-33, "");
        test_tiny_diagonal(11, 7, 2, -0x1p-34, "");
        test_tiny_diagonal(14, 5, 3, 0x1p-34, "");
        test_tiny_diagonal(3, 17, 2, -0x1p-35, "factorization=lu");
    }
    if (!test_small) test_null_beside_weak(team_is_alone() && strcmp(test_device, "cpu") == 0 ? 400 : 24);
    /* A weak direction also gets the null vector past its deflation, so that the search finds it again. */
    if (team_is_alone() && strcmp(test_device, "cpu") == 0) {
        expect_one_null_vector(matrix_dependent_row((int32_t[]){3, 2, 2}, 0x1p-30, (int32_t[]){0, 2, 11}));
        expect_one_null_vector(matrix_dependent_row((int32_t[]){3, 2, 2}, 0x1p-30, (int32_t[]){0, 2, 4}));
        test_small_triple_eigenvalue();
        test_basis_beside_weak();
        test_unrefined_null_vector();
        test_floating_pair_beside_weak((int32_t[]){11, 8, 2}, -0x1p-37);
        test_counts_beside_weak((int32_t[]){3, 2, 2}, 30, 1);
        test_counts_beside_weak((int32_t[]){3, 3, 1}, 36, 1);
        test_counts_beside_weak((int32_t[]){3, 3, 3}, 27, 11);
    }
    if (!test_small) test_no_undercount((int32_t[]){5, 3, 2}, -1), test_no_undercount((int32_t[]){17, 2, 2}, 1);
    test_near_overflow();
    if (!test_small) test_underflow(PLU_DOUBLE), test_underflow(PLU_COMPLEX_FLOAT);
    if (team_is_alone()) test_scaled_schur(1), test_scaled_schur(40);
    test_report_beside_huge_unknown();
    test_curl_curl(test_small ? 6 : 12, 4, PLU_DOUBLE, "");
    if (!test_small) {
        test_curl_curl(80, 4, PLU_DOUBLE, "");
        test_curl_curl(40, 1, PLU_COMPLEX_DOUBLE, "precision=mixed");
        test_curl_curl(40, 1e4, PLU_DOUBLE, "");
        test_curl_curl(40, 4, PLU_DOUBLE, "pivoting=search");
        test_curl_curl(30, 4, PLU_FLOAT, "");
    }
    test_null_space_calls(PLU_COMPLEX_DOUBLE);
    test_shifted_grid();
    if (!test_small) test_flat_kernel(300, 0.6), test_flat_kernel(300, 1);
}

int main(int argc, char **argv) {
    if (argc > 2) (void)plu_test_matrices(); /* a skip has to come before MPI starts */
    team_start(argc, argv);
    if (argc > 2)
        test_public();
    else
        test_generated();
    return team_finish();
}
