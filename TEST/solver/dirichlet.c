/* dirichlet.c: a matrix that is symmetric but for its Dirichlet rows is factored as symmetric, and is still A. */
#include "solver/models.h"
#include "solver/symmetric_models.h"

/* Every fifth row of a random matrix is left with its diagonal, and perhaps its zeros. */
static matrix with_fixed_rows(random_shape shape, plu_symmetry symmetry, plu_type type, bool zeros) {
    uint64_t seed = 1;
    matrix whole = matrix_symmetric(shape, symmetry, type, &seed), a = matrix_new(shape.n, type);
    for (int64_t k = 0; k < whole.nnz; k++) {
        const int32_t i = whole.row[k], j = whole.col[k];
        if (i % 5 != 0 || (zeros && i != j)) matrix_add(&a, i, j, i % 5 != 0 ? matrix_value(&whole, k) : 0);
    }
    for (int32_t i = 0; i < a.n; i += 5) matrix_add(&a, i, i, 1 + i % 3);
    matrix_free(&whole);
    return a;
}

/* Unchecked, so that refinement cannot hide a wrong substitution. */
static void expect_plain_solutions(plu_solver *s, const matrix *a) {
    uint64_t seed = 2;
    plu_dense b = vectors_random(a->n, 3, a->type, &seed), x = vectors_new(a->n, 3, a->type);
    solver_set(s, "check=off");
    for (plu_transpose op = PLU_NO_TRANSPOSE; op <= PLU_CONJUGATE_TRANSPOSE; op++) {
        EXPECT_OK(s, plu_solve(s, op, &b, &x));
        PLU_EXPECT(normwise_error(a, op, &b, &x) <= 100 * tolerance_of(a->type));
    }
    solver_set(s, "check=on");
    free(b.values);
    free(x.values);
}

static double complex determinant_of(plu_solver *s) {
    double mantissa[2] = {0, 0};
    int64_t exponent = 0;
    EXPECT_OK(s, plu_determinant(s, mantissa, &exponent));
    return (mantissa[0] + mantissa[1] * I) * pow(10, (double)exponent);
}

static void test_kind(double diagonal, plu_symmetry symmetry, plu_type type, bool zeros, const char *factorization) {
    matrix a = with_fixed_rows((random_shape){60, 4, diagonal, 0}, symmetry, type, zeros);
    plu_solver *s = solver_new(""), *lu = solver_new("factorization=lu");
    const plu_factors *factors = NULL;
    for (int round = 0; round < 2; round++) EXPECT_OK(s, solver_factor(s, &a));
    EXPECT_OK(lu, solver_factor(lu, &a));
    expect_plain_solutions(s, &a);
    PLU_EXPECT(cabs(determinant_of(s) / determinant_of(lu) - 1) < 1000 * tolerance_of(type));
    PLU_EXPECT(result_is(s, "factorization", factorization) && result(s, "factorizations") == 2);
    PLU_EXPECT(result_is(lu, "factorization", "lu") && result_is(s, "device", test_device));
    EXPECT_OK(s, plu_get_factors(s, &factors));
    PLU_EXPECT(result_is(s, "factorization", "lu"));
    expect_plain_solutions(s, &a);
    plu_destroy(s);
    plu_destroy(lu);
    matrix_free(&a);
}

/* Later values may free a fixed row, or break the symmetry of the others. */
static void test_form_is_lost(bool in_fixed_row) {
    matrix a = with_fixed_rows((random_shape){60, 4, 20, 0}, PLU_SYMMETRIC, PLU_DOUBLE, true);
    plu_sparse pattern = matrix_view(&a);
    plu_solver *s = solver_new("check=off");
    pattern.values = NULL;
    EXPECT_OK(s, plu_analyze(s, &pattern));
    EXPECT_OK(s, solver_factor(s, &a));
    PLU_EXPECT(result_is(s, "factorization", "cholesky"));
    int64_t k = 0;
    while (a.row[k] == a.col[k] || a.col[k] % 5 == 0 || (a.row[k] % 5 == 0) != in_fixed_row) k++;
    ((double *)a.values)[k] += 0.5;
    EXPECT_OK(s, solver_factor(s, &a));
    PLU_EXPECT(result_is(s, "factorization", "lu"));
    expect_plain_solutions(s, &a);
    plu_destroy(s);
    matrix_free(&a);
}

/* One part of it touches no fixed row. */
static void test_singular(void) {
    uint64_t seed = 1;
    matrix a = with_fixed_rows((random_shape){60, 4, 20, 0}, PLU_SYMMETRIC, PLU_DOUBLE, false);
    matrix floating = matrix_neumann(2, 5, PLU_DOUBLE, &seed);
    a.n += floating.n;
    for (int64_t k = 0; k < floating.nnz; k++)
        matrix_add(&a, 60 + floating.row[k], 60 + floating.col[k], matrix_value(&floating, k));
    plu_solver *s = solver_new("");
    int64_t deficiency = 0;
    expect_solved(s, &a, PLU_NEAR_SINGULAR);
    EXPECT_OK(s, plu_rank_deficiency(s, &deficiency));
    PLU_EXPECT(deficiency == 1);
    plu_destroy(s);
    matrix_free(&floating);
    matrix_free(&a);
}

int main(int argc, char **argv) {
    test_start(argc, argv);
    for (plu_type type = PLU_DOUBLE; type <= PLU_COMPLEX_FLOAT; type++) {
        test_kind(20, PLU_HERMITIAN, type, type % 2, "cholesky");
        test_kind(-20, PLU_SYMMETRIC, type, !(type % 2), "ldlt");
    }
    test_form_is_lost(true);
    test_form_is_lost(false);
    test_singular();
    return plu_test_finish();
}
