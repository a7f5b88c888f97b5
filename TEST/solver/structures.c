/* structures.c: very sparse matrices store little more than their own entries on the CPU, and are solved right. */
#include "solver/models.h"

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

static void expect_solutions(plu_solver *s, const matrix *a) {
    uint64_t seed = 3;
    plu_dense b = vectors_random(a->n, 2, a->type, &seed), x = vectors_new(a->n, 2, a->type);
    EXPECT_OK(s, solver_factor(s, a));
    for (plu_transpose op = PLU_NO_TRANSPOSE; op <= PLU_CONJUGATE_TRANSPOSE; op++) {
        EXPECT_OK(s, plu_solve(s, op, &b, &x));
        PLU_EXPECT(backward_error(a, op, &b, &x) <= tolerance_of(a->type));
    }
    free(b.values);
    free(x.values);
}

/* Takes over the matrix. */
static void expect_entries(matrix a, double most) {
    plu_solver *s = solver_new("");
    expect_solutions(s, &a);
    PLU_EXPECT_THAT(result(s, "factor_nnz") <= most && result(s, "factorizations") == 1,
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

int main(void) {
    uint64_t seed = 1;
    test_device = "cpu";
    for (plu_type type = PLU_DOUBLE; type <= PLU_COMPLEX_FLOAT; type++) {
        for (int32_t block = 1; block <= 10; block += 9) {
            matrix a = block_triangular(type == PLU_DOUBLE ? 100000 : 3000, block, type, &seed);
            expect_entries(a, (double)a.nnz);
        }
    }
    expect_entries(tridiagonal(100000, -0.5), 3 * 100000);
    expect_entries(tridiagonal(100000, -1), 6 * 100000);
    test_changing_values();
    test_mesh();
    return plu_test_finish();
}
