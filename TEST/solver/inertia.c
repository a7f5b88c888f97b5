/* inertia.c: with pivoting=symmetric the signs of the pivots are the inertia, or the status says that they are not. */
#include "solver/models.h"
#include "solver/team.h"

/* Takes over the matrix. Returns whether the inertia was vouched for. */
static bool check_inertia(matrix a, int64_t negative, const char *options) {
    plu_dense pivots = vectors_new(a.n, 1, a.type);
    plu_solver *s = team_solver("pivoting=symmetric");
    solver_set(s, options);
    EXPECT_OK(s, team_factor(s, &a));
    plu_status status = plu_get_pivots(s, &pivots);
    int64_t found = 0;
    for (int32_t k = 0; k < a.n; k++) found += creal(vectors_at(&pivots, k, 0)) < 0;
    PLU_EXPECT_THAT(
        status == PLU_OK ? found == negative : status <= PLU_INACCURATE && strstr(plu_message(s), "inertia"),
        "n = %d: %s, with %" PRId64 " negative pivots for %" PRId64, a.n, plu_status_name(status), found, negative);
    plu_destroy(s);
    free(pivots.values);
    matrix_free(&a);
    return status == PLU_OK;
}

/* The eigenvalues of a grid are known. One that is zero counts as -1, which no sign can match. */
static int64_t negative_in_grid(const int32_t sides[3], double diagonal) {
    int64_t negative = 0;
    for (int32_t i = 0; i < sides[0] * sides[1] * sides[2]; i++) {
        double shift = 0;
        for (int32_t axis = 0, step = 1; axis < 3; step *= sides[axis++])
            shift += 2 * cos(acos(-1) * (i / step % sides[axis] + 1) / (sides[axis] + 1));
        if (fabs(shift - round(shift)) < 1e-14) shift = round(shift);
        if (diagonal == shift) return -1;
        negative += diagonal < shift;
    }
    return negative;
}

/* Powers of two on both sides, and for a complex type phases, leave the inertia as it is. */
static bool check_grid(int32_t x, int32_t y, int32_t z, double diagonal, plu_type type, double twos) {
    const int32_t sides[3] = {x, y, z};
    uint64_t seed = (uint64_t)x;
    matrix a = matrix_grid(sides, diagonal, type);
    double *scales = test_array(a.n, sizeof *scales);
    for (int32_t i = 0; i < a.n; i++) scales[i] = exp2(round(twos * plu_test_uniform(&seed)));
    matrix_scale(&a, scales, scales);
    for (int64_t k = 0; plu_is_complex(type) && k < a.nnz; k++) {
        const double complex phases[4] = {1, I, -1, -I};
        plu_value_put(a.values, type, k, phases[a.row[k] % 4] * matrix_value(&a, k) * conj(phases[a.col[k] % 4]));
    }
    free(scales);
    return check_inertia(a, negative_in_grid(sides, diagonal), type == PLU_DOUBLE && x == 13 ? "precision=mixed" : "");
}

/* (H J^T; J 0) with J = (K -I) has a negative eigenvalue for each constraint, if H is positive on J's null space. */
static bool check_control(int32_t side, double least_cost, double most_cost, bool all_observed) {
    uint64_t seed = 8;
    int32_t n = side * side;
    matrix k = matrix_grid((int32_t[]){side, side, 1}, 4, PLU_DOUBLE), a = matrix_new(3 * n, PLU_DOUBLE);
    for (int64_t p = 0; p < k.nnz; p++) {
        double complex value = matrix_value(&k, p) * (side + 1) * (side + 1);
        matrix_add(&a, 2 * n + k.row[p], k.col[p], value), matrix_add(&a, k.col[p], 2 * n + k.row[p], value);
    }
    for (int32_t i = 0; i < n; i++) {
        if (all_observed || plu_test_below(&seed, 2)) matrix_add(&a, i, i, 1.0 / n);
        matrix_add(&a, n + i, n + i, least_cost * pow(most_cost / least_cost, (plu_test_uniform(&seed) + 1) / 2));
        matrix_add(&a, 2 * n + i, n + i, -1), matrix_add(&a, n + i, 2 * n + i, -1);
    }
    matrix_free(&k);
    return check_inertia(a, n, "");
}

/* Zero and tiny diagonals, where rounding decides many signs. */
static void test_small_grids(int count) {
    static const double diagonals[] = {-1e-12, 0, 1e-9, -1e-6, 1, -1e-15, 2, 1e-3};
    uint64_t seed = 5;
    int vouched = 0;
    for (int k = 0; k < count; k++) {
        int32_t x = 2 + (int32_t)plu_test_below(&seed, 11), y = 1 + (int32_t)plu_test_below(&seed, 11);
        plu_type type = k % 3 ? PLU_DOUBLE : PLU_COMPLEX_DOUBLE;
        vouched += check_grid(x, y, 1 + k % 7 / 6, diagonals[k % 8], type, k % 5 ? 0 : 40);
    }
    PLU_EXPECT_THAT(vouched > count / 4, "only %d of %d", vouched, count);
}

static void test_generated(void) {
    for (int type = PLU_DOUBLE; type <= PLU_COMPLEX_FLOAT; type++)
        PLU_EXPECT(check_grid(13, test_small ? 4 : 17, 1, 3.3, (plu_type)type, 2 * type));
    PLU_EXPECT(!check_grid(5, 5, 1, 0, PLU_DOUBLE, 0)); /* singular */
    (void)check_grid(8, 10, 1, -1e-12, PLU_DOUBLE, 0);
    if (test_small) return;
    PLU_EXPECT(check_grid(16, 16, 16, 1.37, PLU_COMPLEX_DOUBLE, 0) && check_control(20, 0.1, 10, true));
    (void)check_grid(16, 16, 16, 0, PLU_DOUBLE, 0);
    (void)check_grid(16, 16, 16, 1, PLU_DOUBLE, 0);
    (void)check_grid(300, 300, 1, 2, PLU_DOUBLE, 0);
    (void)check_control(40, 1e-10, 1e8, false);
    test_small_grids(team_is_alone() ? 400 : 40);
}

int main(int argc, char **argv) {
    if (argc > 2) (void)plu_test_matrices(); /* a skip has to come before MPI starts */
    team_start(argc, argv);
    if (argc > 2)
        (void)check_inertia(matrix_read("faults/inertia.mtx"), 4, "");
    else
        test_generated();
    return team_finish();
}
