/* inertia.c: plu_inertia gives the right counts, and with pivoting=symmetric so do the signs of the pivots. */
#include "solver/models.h"
#include "solver/symmetric_models.h"
#include "solver/team.h"

typedef struct {
    int64_t negative, zero;
} counts;

static void expect_counts(plu_solver *s, int32_t n, counts wanted) {
    int64_t positive = -1, negative = -1, zero = -1;
    EXPECT_OK(s, plu_inertia(s, &positive, &negative, &zero));
    PLU_EXPECT_THAT(negative == wanted.negative && zero == wanted.zero && positive == n - negative - zero,
                    "n = %d: %" PRId64 " negative and %" PRId64 " zero, not %" PRId64 " and %" PRId64, n, negative,
                    zero, wanted.negative, wanted.zero);
}

static void expect_signs(const matrix *a, counts wanted, const char *options) {
    plu_dense pivots = vectors_new(a->n, 1, a->type);
    plu_solver *s = team_solver(options);
    solver_set(s, "pivoting=symmetric structural_check=off");
    EXPECT_OK(s, team_factor(s, a));
    EXPECT_STATUS(s, plu_get_pivots(s, &pivots), wanted.zero ? PLU_NEAR_SINGULAR : PLU_OK);
    int64_t found = 0;
    for (int32_t k = 0; k < a->n; k++) found += creal(vectors_at(&pivots, k, 0)) < 0;
    PLU_EXPECT_THAT(found >= wanted.negative && found <= wanted.negative + wanted.zero,
                    "n = %d: %" PRId64 " negative pivots for %" PRId64, a->n, found, wanted.negative);
    plu_destroy(s);
    free(pivots.values);
}

/* Takes over the matrix. */
static void check_inertia(matrix a, counts wanted, const char *options) {
    plu_solver *s = team_solver(options);
    plu_status status = team_factor(s, &a);
    PLU_EXPECT(status == PLU_OK || (status == PLU_SINGULAR && wanted.zero > 0));
    expect_counts(s, a.n, wanted);
    plu_destroy(s);
    expect_signs(&a, wanted, options);
    matrix_free(&a);
}

/* The eigenvalues of a grid are known. */
static counts counts_of_grid(const int32_t sides[3], double diagonal) {
    counts found = {0, 0};
    for (int32_t i = 0; i < sides[0] * sides[1] * sides[2]; i++) {
        double shift = 0;
        for (int32_t axis = 0, step = 1; axis < 3; step *= sides[axis++])
            shift += 2 * cos(acos(-1) * (i / step % sides[axis] + 1) / (sides[axis] + 1));
        if (fabs(shift - round(shift)) < 1e-14) shift = round(shift);
        found.zero += diagonal == shift;
        found.negative += diagonal < shift;
    }
    return found;
}

/* Powers of two on both sides, and for a complex type phases, leave the inertia as it is. */
static void disguise(const matrix *a, double twos, uint64_t *seed) {
    double *scales = test_array(a->n, sizeof *scales);
    for (int32_t i = 0; i < a->n; i++) scales[i] = exp2(round(twos * plu_test_uniform(seed)));
    matrix_scale(a, scales, scales);
    for (int64_t k = 0; plu_is_complex(a->type) && k < a->nnz; k++) {
        const double complex phases[4] = {1, I, -1, -I};
        plu_value_put(a->values, a->type, k, phases[a->row[k] % 4] * matrix_value(a, k) * conj(phases[a->col[k] % 4]));
    }
    free(scales);
}

static counts check_grid(int32_t x, int32_t y, int32_t z, double diagonal, plu_type type, double twos) {
    const int32_t sides[3] = {x, y, z};
    const counts wanted = counts_of_grid(sides, diagonal);
    matrix a = matrix_grid(sides, diagonal, type);
    disguise(&a, twos, (uint64_t[]){(uint64_t)x});
    check_inertia(a, wanted, type == PLU_DOUBLE && x == 13 ? "precision=mixed" : "");
    return wanted;
}

/* (H J^T; J 0) with J = (K -I) has a negative eigenvalue for each constraint, if H is positive on J's null space. */
static void check_control(int32_t side, double least_cost, double most_cost, bool all_observed) {
    uint64_t seed = 8;
    int32_t n = side * side;
    matrix k = matrix_grid((int32_t[]){side, side, 1}, 4, PLU_DOUBLE), a = matrix_new(3 * n, PLU_DOUBLE);
    for (int64_t p = 0; p < k.nnz; p++)
        matrix_add_pair(&a, PLU_HERMITIAN, 2 * n + k.row[p], k.col[p], matrix_value(&k, p) * (side + 1) * (side + 1));
    for (int32_t i = 0; i < n; i++) {
        if (all_observed || plu_test_below(&seed, 2)) matrix_add(&a, i, i, 1.0 / n);
        matrix_add(&a, n + i, n + i, least_cost * pow(most_cost / least_cost, (plu_test_uniform(&seed) + 1) / 2));
        matrix_add_pair(&a, PLU_HERMITIAN, 2 * n + i, n + i, -1);
    }
    matrix_free(&k);
    check_inertia(a, (counts){n, 0}, "");
}

/* Zero and tiny diagonals, where rounding decides many signs. */
static void test_small_grids(int count) {
    static const double diagonals[] = {-1e-12, 0, 1e-9, -1e-6, 1, -1e-11, 2, 1e-3};
    uint64_t seed = 5;
    for (int k = 0; k < count; k++) {
        int32_t x = 2 + (int32_t)plu_test_below(&seed, 11), y = 1 + (int32_t)plu_test_below(&seed, 11);
        check_grid(x, y, 1 + k % 7 / 6, diagonals[k % 8], k % 3 ? PLU_DOUBLE : PLU_COMPLEX_DOUBLE, k % 5 ? 0 : 40);
    }
}

/* Returns whether the dense eigenvalues leave no doubt. */
static bool count_eigenvalues(const matrix *a, counts *found) {
    double *values = eigenvalues_of(a);
    bool clear = true;
    *found = (counts){0, 0};
    for (int32_t k = 0; k < a->n; k++) {
        bool zero = fabs(values[k]) < 1e-14;
        found->zero += zero;
        found->negative += !zero && values[k] < 0;
        clear &= zero || fabs(values[k]) > (plu_is_single(a->type) ? 1e-3 : 1e-9);
    }
    free(values);
    return clear;
}

/* With few neighbours and an empty diagonal, some of these are singular. */
static void test_random(int count) {
    uint64_t seed = 11;
    int tried = 0, singular = 0;
    for (int k = 0; k < count; k++) {
        const random_shape shape = {1 + (int32_t)plu_test_below(&seed, k % 8 ? 24 : 70), k % 5 * (k % 5) / 2.0, 0,
                                    k % 3 / 2.0};
        matrix a = matrix_symmetric(shape, PLU_HERMITIAN, (plu_type)(k % 4), &seed);
        counts wanted;
        if (count_eigenvalues(&a, &wanted)) {
            disguise(&a, k % 7 ? 0 : 15, &seed);
            check_inertia(a, wanted, "");
            tried++;
            singular += wanted.zero > 0;
        } else {
            matrix_free(&a);
        }
    }
    PLU_EXPECT_THAT(tried > count / 2 && (singular > 0 || test_small), "%d of %d, %d singular", tried, count, singular);
}

/* The barrier terms move through 16 orders of magnitude. */
static void test_interior_point(int32_t side) {
    plu_solver *s = team_solver("");
    for (int step = 0; step < 20; step++) {
        uint64_t seed = 1;
        matrix a = matrix_network_kkt(side, 8.0 * step / 19);
        plu_dense b = vectors_random(a.n, 1, a.type, &seed), x = vectors_new(a.n, 1, a.type);
        EXPECT_OK(s, team_factor(s, &a));
        expect_counts(s, a.n, (counts){(int64_t)side * side, 0});
        EXPECT_OK(s, team_solve(s, PLU_NO_TRANSPOSE, &b, &x));
        PLU_EXPECT(backward_error(&a, PLU_NO_TRANSPOSE, &b, &x) <= tolerance_of(a.type));
        PLU_EXPECT_THAT(result(s, "orderings") == 1 && result_is(s, "factorization", "ldlt"), "step %d", step);
        matrix_free(&a);
        free(b.values);
        free(x.values);
    }
    plu_destroy(s);
}

/* (H J^T; J 0), where J has whole entries and the last of its rows are sums of two others. The scales of a matching
 * would make some of its sound pivots look null, and so do any scales if the diagonal H spans enough decades. */
static matrix redundant_constraints(int n, int m, int redundant, double decades, plu_type type, uint64_t seed) {
    static int j[120][120];
    matrix a = matrix_new(n + m + redundant, type);
    memset(j, 0, sizeof j);
    for (int i = 0; i < m; i++) {
        j[i][i] = 7;
        for (int k = 0; k < 2; k++)
            j[i][(i + 1 + plu_test_below(&seed, n - 1)) % n] = (int)plu_test_below(&seed, 7) - 3;
    }
    for (int i = m; i < m + redundant; i++)
        for (int k = 0; k < 2; k++)
            for (int64_t other = plu_test_below(&seed, m), c = 0; c < n; c++) j[i][c] += (1 + k) * j[other][c];
    for (int c = 0; c < n; c++) {
        matrix_add(&a, c, c, decades > 0 ? pow(10, decades / 2 * plu_test_uniform(&seed)) : 1);
        for (int i = 0; i < m + redundant; i++)
            if (j[i][c]) matrix_add_pair(&a, PLU_HERMITIAN, n + i, c, j[i][c]);
    }
    return a;
}

/* No factors may be able to tell, but a count that is given is right. */
static void test_stiff_constraints(int count) {
    int refused = 0;
    for (int k = 0; k < count; k++) {
        matrix a = redundant_constraints(60, 30, 2, 28, PLU_DOUBLE, (uint64_t)k << 32);
        plu_solver *s = team_solver("");
        int64_t positive = 0, negative = 0, zero = 0;
        const plu_status status = team_factor(s, &a);
        PLU_EXPECT(status == PLU_OK || status == PLU_SINGULAR); /* by its pattern */
        if (plu_inertia(s, &positive, &negative, &zero) == PLU_INACCURATE)
            refused++;
        else
            expect_counts(s, a.n, (counts){30, 2});
        plu_destroy(s);
        matrix_free(&a);
    }
    PLU_EXPECT_THAT(refused <= 1 + count / 25, "%d of %d were refused", refused, count);
}

/* The same constraints under an LU, whose own matching is no better. */
static void test_stiff_constraints_by_lu(int count) {
    for (int k = 0; k < count; k++) {
        matrix a = redundant_constraints(60, 30, 12, 24, PLU_DOUBLE, (uint64_t)k << 32);
        plu_solver *s = team_solver("factorization=lu structural_check=off");
        plu_dense b = vectors_new(a.n, 1, a.type), x = vectors_new(a.n, 1, a.type);
        int64_t deficiency = 0;
        for (int64_t e = 0; e < a.nnz; e++)
            vectors_put(&b, a.row[e], 0, vectors_at(&b, a.row[e], 0) + matrix_value(&a, e) * sin(a.col[e]));
        PLU_EXPECT(team_factor(s, &a) == PLU_OK);
        PLU_EXPECT_THAT(team_solve(s, PLU_NO_TRANSPOSE, &b, &x) == PLU_NEAR_SINGULAR, "%d: %s", k, plu_message(s));
        PLU_EXPECT_THAT(plu_rank_deficiency(s, &deficiency) == PLU_OK && deficiency == 12, "%d: %d; %s", k,
                        (int)deficiency, plu_message(s));
        plu_destroy(s);
        matrix_free(&a);
        free(b.values), free(x.values);
    }
}

static void test_singular(void) {
    uint64_t seed = 2;
    const int32_t side = test_small ? 5 : 12;
    check_inertia(matrix_neumann(2, side, PLU_DOUBLE, &seed), (counts){0, 1}, "");
    check_inertia(matrix_curl_curl(side, 10, PLU_DOUBLE, &seed), (counts){0, (side + 1) * (side + 1) - 1}, "");
    check_inertia(matrix_of_rows(3, (double[]){2, 0, 1, 0, 0, 0, 1, 0, -1}, PLU_DOUBLE), (counts){1, 1}, "");
    PLU_EXPECT(check_grid(5, 5, 1, 0, PLU_DOUBLE, 0).zero == 5);
    PLU_EXPECT(check_grid(11, 11, 1, 0, PLU_COMPLEX_DOUBLE, 3).zero == 11);
}

static void test_refusals(void) {
    int64_t count = 0;
    matrix a = matrix_of_rows(3, (double[]){2, 1, 0, 1, -2, 1, 0, 1, 2}, PLU_DOUBLE);
    plu_solver *s = team_solver("");
    EXPECT_FAILURE(s, plu_inertia(s, &count, &count, &count), PLU_ERR_ARG, "plu_factor");
    ((double *)a.values)[1] = 3;
    EXPECT_OK(s, team_factor(s, &a));
    EXPECT_FAILURE(s, plu_inertia(s, &count, NULL, &count), PLU_ERR_ARG, "negative is NULL");
    EXPECT_FAILURE(s, plu_inertia(s, &count, &count, &count), PLU_ERR_ARG, "not symmetric");
    ((double *)a.values)[1] = 1; /* the pattern has an LU by now */
    EXPECT_OK(s, team_factor(s, &a));
    expect_counts(s, 3, (counts){1, 0});
    solver_set(s, "factorization=lu");
    EXPECT_OK(s, team_factor(s, &a));
    EXPECT_FAILURE(s, plu_inertia(s, &count, &count, &count), PLU_ERR_ARG, "factorization=lu");
    plu_destroy(s);
    matrix_free(&a);
}

static void test_generated(void) {
    for (int type = PLU_DOUBLE; type <= PLU_COMPLEX_FLOAT; type++)
        check_grid(13, test_small ? 4 : 17, 1, 3.3, (plu_type)type, 2 * type);
    PLU_EXPECT(check_grid(8, 10, 1, -1e-12, PLU_DOUBLE, 0).negative == 40);
    test_refusals();
    test_singular();
    test_random(test_small ? 16 : team_is_alone() ? 600 : 60);
    if (test_small) return;
    for (uint64_t seed = 0; seed < (team_is_alone() ? 100 : 3); seed++)
        check_inertia(redundant_constraints(120, 100, 20, 0, PLU_FLOAT, seed << 32), (counts){100, 20}, "");
    /* Only a later rung matches these, and finds them structurally singular. */
    check_inertia(redundant_constraints(120, 100, 20, 0, PLU_DOUBLE, 127ULL << 32), (counts){100, 20}, "");
    check_inertia(redundant_constraints(120, 100, 20, 0, PLU_FLOAT, 143ULL << 32), (counts){100, 20}, "");
    test_stiff_constraints(team_is_alone() ? 200 : 30);
    test_stiff_constraints_by_lu(test_small ? 1 : 30);
    test_interior_point(30);
    check_grid(16, 16, 16, 1.37, PLU_COMPLEX_DOUBLE, 0);
    check_control(20, 0.1, 10, true);
    PLU_EXPECT(check_grid(16, 16, 16, 0, PLU_DOUBLE, 0).negative == 2048);
    PLU_EXPECT(check_grid(16, 16, 16, 1, PLU_DOUBLE, 0).negative == 1423);
    PLU_EXPECT(check_grid(300, 300, 1, 2, PLU_DOUBLE, 0).negative == 16590);
    check_control(40, 1e-10, 1e8, false);
    /* Several eigenvalues just above rounding, among which poor factors find a pair that looks null. */
    check_grid(11, 8, 2, -1e-11, PLU_DOUBLE, 0);
    check_grid(5, 5, 1, -1e-12, PLU_DOUBLE, 40);
    check_grid(7, 3, 1, -1e-12, PLU_COMPLEX_DOUBLE, 40);
    test_small_grids(team_is_alone() ? 400 : 40);
}

int main(int argc, char **argv) {
    if (argc > 2) (void)plu_test_matrices(); /* a skip has to come before MPI starts */
    team_start(argc, argv);
    if (argc > 2)
        check_inertia(matrix_read("faults/inertia.mtx"), (counts){4, 0}, "");
    else
        test_generated();
    return team_finish();
}
