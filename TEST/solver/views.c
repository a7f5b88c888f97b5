/* views.c: one matrix in every format, storage, index type and base gives one answer, also with new values. */
#include "solver/problem.h"

enum { N = 8, MOST = 2 * N * N };

typedef struct {
    int64_t row[MOST], col[MOST];
    int32_t narrow_row[MOST], narrow_col[MOST];
    double complex values[MOST];
    plu_sparse view;
} storage;

static bool in_pattern(int i, int j) { return (i + j) % 2 == 1 || (i * j) % 5 == 1 || i == j; }

static matrix make_matrix(plu_type type, plu_symmetry symmetry, uint64_t *seed) {
    matrix a = matrix_new(N, type);
    for (int i = 0; i < a.n; i++)
        for (int j = 0; j <= i; j++) {
            double complex value = random_scalar(type, seed);
            if (!in_pattern(i, j) || (i == j && symmetry == PLU_SKEW_SYMMETRIC)) continue;
            matrix_add(&a, i, j, i == j ? 4 + creal(value) : value);
            const double complex mirrors[] = {random_scalar(type, seed), value, conj(value), -value};
            if (i != j) matrix_add(&a, j, i, mirrors[symmetry]);
        }
    return a;
}

/* Entries come in descending order, and if `split` some of them in two halves. */
static void store(const matrix *a, bool upper, bool split, storage *s) {
    plu_sparse *view = &s->view;
    int64_t *majors = view->format == PLU_CSC ? s->col : s->row, *minors = view->format == PLU_CSC ? s->row : s->col;
    view->nnz = 0;
    for (int32_t major = 0; major <= a->n; major++) {
        if (view->format != PLU_TRIPLETS) majors[major] = view->nnz + view->base;
        for (int64_t k = a->nnz - 1; k >= 0; k--) {
            int32_t i = a->row[k], j = a->col[k], parts = split && k % 3 == 0 ? 2 : 1;
            if ((view->format == PLU_CSC ? j : i) != major ||
                (view->symmetry != PLU_GENERAL && (upper ? i > j : i < j)))
                continue;
            for (int part = 0; part < parts; part++, view->nnz++) {
                if (view->format == PLU_TRIPLETS) majors[view->nnz] = major + view->base;
                minors[view->nnz] = (view->format == PLU_CSC ? i : j) + view->base;
                plu_value_put(s->values, a->type, view->nnz, matrix_value(a, k) / parts);
            }
        }
    }
    for (int k = 0; k < MOST; k++) s->narrow_row[k] = (int32_t)s->row[k], s->narrow_col[k] = (int32_t)s->col[k];
    view->rows = view->cols = a->n, view->values = s->values;
    view->row = view->index_type == PLU_INT64 ? (void *)s->row : s->narrow_row;
    view->col = view->index_type == PLU_INT64 ? (void *)s->col : s->narrow_col;
}

static void check_view(plu_solver *solver, int number) {
    uint64_t seed = (uint64_t)number, bits = plu_test_random(&seed);
    storage s = {.view = {.format = (plu_format)(number % 3),
                          .symmetry = (plu_symmetry)(number % 4),
                          .type = (plu_type)(number / 12 % 4),
                          .index_type = (plu_index_type)(bits & 1),
                          .base = (int)(bits >> 1 & 1)}};
    double analyses = 0;
    for (int round = 0; round < 2; round++) {
        matrix a = make_matrix(s.view.type, s.view.symmetry, &seed);
        plu_dense b = vectors_random(a.n, 1, a.type, &seed), x = vectors_new(a.n, 1, a.type);
        store(&a, bits & 4, bits & 8, &s);
        double complex before[MOST];
        memcpy(before, s.values, sizeof before);
        EXPECT_OK(solver, plu_factor(solver, &s.view));
        for (int64_t k = 0; k < s.view.nnz; k++) {
            PLU_EXPECT(plu_value_at(before, a.type, k) == plu_value_at(s.values, a.type, k));
            plu_value_put(s.values, a.type, k, 0); /* the solver has its own copy */
        }
        EXPECT_OK(solver, plu_solve(solver, PLU_NO_TRANSPOSE, &b, &x));
        PLU_EXPECT_THAT(backward_error(&a, PLU_NO_TRANSPOSE, &b, &x) <= tolerance_of(a.type), "view %d", number);
        PLU_EXPECT(result(solver, "nnz") == (double)a.nnz && (round == 0 || result(solver, "analyses") == analyses));
        analyses = result(solver, "analyses");
        free(b.values), free(x.values);
        matrix_free(&a);
    }
}

static void test_both_triangles(plu_solver *s) {
    matrix a = matrix_of_rows(2, (double[]){2, 1, 1, 2}, PLU_DOUBLE);
    plu_sparse view = matrix_view(&a);
    view.symmetry = PLU_SYMMETRIC;
    EXPECT_FAILURE(s, plu_factor(s, &view), PLU_ERR_ARG, "one triangle");
    matrix_free(&a);
}

/* The caller's arrays stay where they are, and one item changes: the last value, a column, and then a row's start. */
static void test_changes_in_place(plu_solver *s) {
    int32_t start[] = {1, 3, 4, 5}, col[] = {1, 2, 2, 3};
    double values[] = {2, 1, 4, 1}, b[] = {4, 8, 8}, x[3];
    const plu_sparse a = {3, 3, 4, start, col, values, .base = 1};
    const plu_dense rhs = {3, 1, b}, solution = {3, 1, x};
    const double expected[][3] = {{1, 2, 4}, {0, 2, 4}, {2, 6, 4}};
    for (int change = 0; change < 3; change++) {
        EXPECT_OK(s, plu_analyze(s, &a));
        const double analyses = result(s, "analyses");
        if (change == 0) values[3] = 2;
        if (change == 1) col[1] = 3;
        if (change == 2) start[1] = 2, col[1] = 2, col[2] = 3, values[2] = 0.5;
        EXPECT_OK(s, plu_factor(s, &a));
        EXPECT_OK(s, plu_solve(s, PLU_NO_TRANSPOSE, &rhs, &solution));
        PLU_EXPECT(result(s, "analyses") == analyses + (change > 0));
        for (int i = 0; i < 3; i++) PLU_EXPECT(x[i] == expected[change][i]);
    }
}

int main(int argc, char **argv) {
    test_start(argc, argv);
    plu_solver *s = solver_new("");
    for (int number = 0; number < (test_small ? 48 : 480); number++) check_view(s, number);
    test_both_triangles(s);
    test_changes_in_place(s);
    plu_destroy(s);
    return plu_test_finish();
}
