/* symmetric.c: symmetry is found and followed, and Cholesky and LDL^T serve wherever an LU does. */
#include "solver/models.h"
#include "solver/symmetric_models.h"
#include "solver/team.h"

static const plu_transpose OPS[] = {PLU_NO_TRANSPOSE, PLU_TRANSPOSE, PLU_CONJUGATE_TRANSPOSE};

/* Returns the normwise error. */
static double solve_some(plu_solver *s, const matrix *a, plu_transpose op, int columns) {
    uint64_t seed = 4;
    plu_dense b = vectors_random(a->n, columns, a->type, &seed), x = vectors_new(a->n, columns, a->type);
    EXPECT_OK(s, team_solve(s, op, &b, &x));
    double error = normwise_error(a, op, &b, &x);
    free(b.values);
    free(x.values);
    return error;
}

static void expect_factored_by(plu_solver *s, const matrix *a, const char *name) {
    EXPECT_OK(s, team_factor(s, a));
    PLU_EXPECT(solve_some(s, a, PLU_NO_TRANSPOSE, 1) <= tolerance_of(a->type));
    PLU_EXPECT_THAT(result_is(s, "factorization", name), "n = %d is not factored by %s", a->n, name);
}

static void change_entry(const matrix *a, int32_t i, int32_t j, double complex factor) {
    for (int64_t k = 0; k < a->nnz; k++)
        if (a->row[k] == i && a->col[k] == j) plu_value_put(a->values, a->type, k, factor * matrix_value(a, k));
}

/* One pattern's values lose their properties one by one. */
static void test_choice(plu_type type) {
    matrix a = matrix_grid((int32_t[]){7, 6, 2}, 6.5, type);
    plu_solver *s = team_solver("");
    expect_factored_by(s, &a, "cholesky");
    const double symmetric_entries = result(s, "factor_nnz");
    change_entry(&a, 3, 4, 1 + 2 * plu_epsilon(type));
    expect_factored_by(s, &a, "cholesky");
    change_entry(&a, 40, 40, -1);
    expect_factored_by(s, &a, "ldlt");
    if (plu_is_complex(type)) change_entry(&a, 41, 41, I);
    expect_factored_by(s, &a, "ldlt");
    change_entry(&a, 80, 79, 1 + 1000 * plu_epsilon(type));
    expect_factored_by(s, &a, "lu");
    PLU_EXPECT(result(s, "orderings") == 1 && result(s, "analyses") == 1 && result(s, "factorizations") == 5);
    PLU_EXPECT(result(s, "factor_nnz") > symmetric_entries);
    plu_destroy(s);
    matrix_free(&a);
}

/* An entry without an image is an asymmetry, whichever triangle it is in, unless it is rounding noise. */
static void test_lone_entries(void) {
    for (int k = 0; k < 4; k++) {
        matrix a = matrix_grid((int32_t[]){5, 4, 1}, 4, PLU_DOUBLE);
        plu_solver *s = team_solver("");
        matrix_add(&a, k % 2 ? 2 : 17, k % 2 ? 17 : 2, k < 2 ? 1e-9 : 1e-17);
        expect_factored_by(s, &a, k < 2 ? "lu" : "cholesky");
        plu_destroy(s);
        matrix_free(&a);
    }
}

/* A Dirichlet row that is a penalty on the diagonal, whose column was left as it is. */
static void test_penalty_row(void) {
    matrix a = matrix_of_rows(2, (double[]){1, -1, 0, 1e30}, PLU_DOUBLE);
    plu_solver *s = team_solver("");
    expect_factored_by(s, &a, "lu");
    plu_destroy(s);
    matrix_free(&a);
}

static void test_forced(void) {
    matrix a = matrix_grid((int32_t[]){9, 8, 1}, 4, PLU_COMPLEX_DOUBLE);
    plu_solver *s = team_solver("factorization=ldlt");
    expect_factored_by(s, &a, "ldlt");
    solver_set(s, "factorization=lu");
    expect_factored_by(s, &a, "lu");
    solver_set(s, "factorization=cholesky precision=mixed");
    expect_factored_by(s, &a, "cholesky");
    change_entry(&a, 31, 31, -1);
    EXPECT_FAILURE(s, team_factor(s, &a), PLU_ERR_ARG, "the pivot of column 31 is negative");
    change_entry(&a, 31, 31, -1);
    expect_factored_by(s, &a, "cholesky");
    change_entry(&a, 5, 5, I);
    EXPECT_FAILURE(s, team_factor(s, &a), PLU_ERR_ARG, "needs a Hermitian A, but its entry (5, 5)");
    solver_set(s, "factorization=ldlt");
    expect_factored_by(s, &a, "ldlt");
    change_entry(&a, 5, 5, -I);
    change_entry(&a, 11, 10, 2);
    EXPECT_FAILURE(s, team_factor(s, &a), PLU_ERR_ARG, "(11, 10)");
    plu_destroy(s);
    matrix_free(&a);
}

/* log10 of its modulus, and its direction. */
static double complex determinant_of(plu_solver *s, double *decades) {
    double mantissa[2] = {0, 0};
    int64_t exponent = 0;
    EXPECT_OK(s, plu_determinant(s, mantissa, &exponent));
    *decades = (double)exponent + log10(hypot(mantissa[0], mantissa[1]));
    return (mantissa[0] + I * mantissa[1]) / hypot(mantissa[0], mantissa[1]);
}

static void expect_determinant_of_lu(plu_solver *s, const matrix *a) {
    double ours = 0, theirs = 0;
    plu_solver *lu = solver_new("device=cpu factorization=lu");
    EXPECT_OK(lu, solver_factor(lu, a));
    double turn = cabs(determinant_of(s, &ours) - determinant_of(lu, &theirs));
    PLU_EXPECT_THAT(turn + fabs(ours - theirs) < sqrt(plu_epsilon(a->type)) * 10,
                    "n = %d: 10^%g, not 10^%g, turned by %g", a->n, ours, theirs, turn);
    plu_destroy(lu);
}

/* With check=off no refinement can hide a fault of the factors. Growth may cost them a few digits. */
static void check_factors(const matrix *a, const char *options) {
    plu_solver *s = team_solver("factorization=ldlt check=off"); /* a check would let replaced pivots stay */
    solver_set(s, options);
    EXPECT_OK(s, team_factor(s, a));
    const double epsilon = result_is(s, "precision", "double") ? DBL_EPSILON : FLT_EPSILON;
    for (int k = 0; k < 3; k++) {
        double error = solve_some(s, a, OPS[k], 1 + 2 * k * k);
        PLU_EXPECT_THAT(error <= 3000 * epsilon, "n = %d, type %d, %s, op %d: %g", a->n, a->type, options, k, error);
    }
    solver_set(s, "check=on");
    PLU_EXPECT(solve_some(s, a, PLU_TRANSPOSE, 2) <= tolerance_of(a->type));
    if (!plu_is_single(a->type) || a->n < 100) expect_determinant_of_lu(s, a);
    plu_destroy(s);
}

/* The shapes are definite, indefinite, and without most of the diagonal. The largest have fronts of several steps. */
static void test_factors(plu_type type, plu_symmetry symmetry) {
    uint64_t seed = (uint64_t)type;
    const int32_t large = test_small ? 140 : type == PLU_DOUBLE ? 1500 : type == PLU_COMPLEX_DOUBLE ? 700 : 300;
    const random_shape shapes[] = {{large, 6, 12, 0}, {large, 5, 0, 0.7}, {70, 70, 0, 1}, {45, 2, 0, 0.3}};
    for (int k = 0; k < 4; k++) {
        matrix a = matrix_symmetric(shapes[k], symmetry, type, &seed);
        check_factors(&a, k == 0 ? "" : "pivoting=search");
        if (k == 0 && !plu_is_single(type)) check_factors(&a, "precision=mixed");
        if (k == 3) check_factors(&a, "pivoting=symmetric");
        plu_solver *s = team_solver("");
        expect_factored_by(s, &a, k == 0 && (symmetry == PLU_HERMITIAN || !plu_is_complex(type)) ? "cholesky" : "ldlt");
        plu_destroy(s);
        matrix_free(&a);
    }
}

int main(int argc, char **argv) {
    team_start(argc, argv);
    test_lone_entries();
    test_penalty_row();
    test_forced();
    for (plu_type type = PLU_DOUBLE; type <= PLU_COMPLEX_FLOAT; type++) {
        test_choice(type);
        test_factors(type, PLU_HERMITIAN);
        if (plu_is_complex(type)) test_factors(type, PLU_SYMMETRIC);
    }
    return team_finish();
}
