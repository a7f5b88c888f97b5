/* costs.c: what the checks cost, counted in the engine's operations. */
#include "solver/handle.h"
#include "solver/models.h"

/* Solves and residuals count once for a batch of columns. */
typedef struct {
    int factorizations, solves, residuals, products;
} tally;

static tally spent;
static plu_engine inner;

static plu_status residual(plu_engine *engine, plu_transpose op, plu_residual_job *job, plu_residual_norms *norms) {
    spent.residuals++;
    return inner.matrix->residual(engine, op, job, norms);
}

static plu_status multiply(plu_engine *engine, plu_transpose op, const plu_block *x, const plu_block *y) {
    spent.products++;
    return inner.matrix->multiply(engine, op, x, y);
}

static plu_status factor(plu_engine *engine, bool single, const plu_pivot_rule *rule, plu_pivot_summary *summary) {
    spent.factorizations++;
    return inner.factors->factor(engine, single, rule, summary);
}

static plu_status solve(plu_engine *engine, plu_transpose op, const plu_block *b, const plu_block *x) {
    spent.solves++;
    return inner.factors->solve(engine, op, b, x);
}

/* Each analysis may choose other operations. */
static plu_status analyze(plu_engine *engine, const plu_analysis_request *request, bool with_values,
                          plu_strategy *chosen) {
    static plu_factor_ops counting;
    plu_status status = inner.analyze(engine, request, with_values, chosen);
    counting = *(inner.factors = engine->factors);
    counting.factor = factor, counting.solve = solve;
    engine->factors = &counting;
    return status;
}

static plu_solver *counting_solver(const char *options) {
    static plu_matrix_ops counting;
    plu_solver *s = solver_new(options);
    inner = *s->engine, counting = *inner.matrix;
    counting.residual = residual, counting.multiply = multiply;
    s->engine->matrix = &counting, s->engine->analyze = analyze;
    return s;
}

/* Of a factorization, and a solve for columns in the range. */
static tally cost_of(plu_solver *s, const matrix *a, plu_transpose op, int64_t cols, plu_status status) {
    plu_dense x = vectors_random(a->n, cols, a->type, (uint64_t[]){1}), b = vectors_product(a, op, &x);
    spent = (tally){0};
    EXPECT_OK(s, solver_factor(s, a));
    EXPECT_STATUS(s, plu_solve(s, op, &b, &x), status);
    PLU_EXPECT(normwise_error(a, op, &b, &x) <= tolerance_of(a->type));
    free(x.values), free(b.values);
    return spent;
}

/* Takes over the matrix. Its first factorization costs no more than the later ones. */
static void expect_one_residual(matrix a, const char *options, int residuals) {
    plu_solver *s = counting_solver(options);
    for (int op = PLU_NO_TRANSPOSE; op <= PLU_CONJUGATE_TRANSPOSE; op++) {
        const tally t = cost_of(s, &a, (plu_transpose)op, 1 + 2 * op, PLU_OK);
        PLU_EXPECT_THAT(t.factorizations == 1 && t.solves == 1 && t.residuals == residuals && t.products == 0,
                        "n = %d, \"%s\": %d factorizations, %d solves, %d residuals and %d products", a.n, options,
                        t.factorizations, t.solves, t.residuals, t.products);
    }
    plu_destroy(s);
    matrix_free(&a);
}

static void test_well_behaved(void) {
    const int32_t side = test_small ? 4 : 12;
    for (plu_type type = 0; type < (test_small ? 1 : 4); type++) {
        expect_one_residual(matrix_of_gallery(test_small ? "cd3d_4" : "cd3d_12", type), "", 1);
        expect_one_residual(matrix_grid((int32_t[]){side, side, side}, 6, type), "", 1);
    }
    expect_one_residual(matrix_of_rows(3, (double[]){4, 1, 0, 0, 5, 2, 3, 0, 6}, PLU_DOUBLE), "", 1);
    expect_one_residual(matrix_grid((int32_t[]){side, side, 1}, 4, PLU_DOUBLE), "check=report", 1);
    expect_one_residual(matrix_grid((int32_t[]){side, side, 1}, 4, PLU_DOUBLE), "check=off", 0);
}

/* Large rows in which b is zero leave a residual that is large in the caller's units. One solve shows them harmless. */
static void test_uneven_rows(void) {
    matrix a = matrix_grid((int32_t[]){6, 6, 1}, 4, PLU_DOUBLE);
    plu_dense b = vectors_new(a.n, 1, a.type), x = vectors_new(a.n, 1, a.type);
    double rows[36];
    for (int32_t i = 0; i < a.n; i++) rows[i] = i % 2 ? 0x1p40 : 1;
    matrix_scale(&a, rows, NULL);
    vectors_put(&b, 0, 0, 1);
    plu_solver *s = counting_solver("");
    EXPECT_OK(s, solver_factor(s, &a));
    spent = (tally){0};
    for (int k = 0; k < 3; k++) EXPECT_OK(s, plu_solve(s, PLU_NO_TRANSPOSE, &b, &x));
    PLU_EXPECT_THAT(spent.solves == 4 && spent.factorizations == 0, "%d solves", spent.solves);
    plu_destroy(s);
    free(b.values), free(x.values);
    matrix_free(&a);
}

/* Half its unknowns are null. A solve costs about a twentieth of the analysis and a factorization. */
static void test_curl_curl(int32_t side) {
    matrix a = matrix_curl_curl(side, 4, PLU_DOUBLE, (uint64_t[]){1});
    plu_solver *s = counting_solver("");
    const tally t = cost_of(s, &a, PLU_NO_TRANSPOSE, 1, PLU_NEAR_SINGULAR);
    PLU_EXPECT_THAT(t.factorizations == 2 && t.solves <= 28, "%d factorizations and %d solves", t.factorizations,
                    t.solves);
    plu_destroy(s);
    matrix_free(&a);
}

int main(int argc, char **argv) {
    test_start(argc, argv);
    test_well_behaved();
    test_uneven_rows();
    if (!test_small) test_curl_curl(224);
    return plu_test_finish();
}
