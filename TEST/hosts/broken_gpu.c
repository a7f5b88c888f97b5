/* broken_gpu.c: with a GPU that is present but unusable, device=auto solves on the CPU and says why. */
#include "handle/handle.h"
#include "hosts/scene.h"
#include "panellu_batch.h"
#include "panellu_meshless.h"

#include <cuda_runtime_api.h>

static const struct {
    const char *fault, *reason;
    bool opens; /* it shows only when the plan is scheduled */
} faults[] = {{"old_driver", "driver is missing or too old", false},
              {"exclusive", "busy", false},
              {"no_image", "not built for this device", false},
              {"full", "out of GPU memory", false},
              {"crowded", "out of GPU memory", true}};

/* In natural order it fills one front. */
static matrix arrow_matrix(int32_t n) {
    uint64_t seed = 1;
    matrix a = matrix_new(n, PLU_DOUBLE);
    for (int32_t i = 0; i < n; i++) {
        matrix_add(&a, i, i, n);
        if (i > 0) matrix_add(&a, i, 0, plu_test_uniform(&seed)), matrix_add(&a, 0, i, plu_test_uniform(&seed));
    }
    return a;
}

static void expect_on_cpu(plu_solver *s, const char *reason) {
    const char *text = "";
    EXPECT_OK(s, plu_get_text(s, "device_reason", &text));
    PLU_EXPECT_THAT(result_is(s, "device", "cpu") && strstr(text, reason), "no \"%s\" in: %s", reason, text);
    PLU_EXPECT(*plu_message(s) == '\0' && cudaGetLastError() == cudaSuccess);
}

/* A border gives A a second store, which has to come back from the GPU too. */
static void test_schur_complement(const matrix *a, const char *reason) {
    const int32_t border[] = {a->n - 1};
    double complex *dense = matrix_dense(a), pivot = dense[0];
    for (int64_t i = 1, n = a->n; i < n - 1; i++) pivot -= dense[i] * dense[i * n] / dense[i + i * n];
    int64_t last = a->n - 1;
    double schur = 0, expected = creal(dense[last + last * a->n] - dense[last] * dense[last * a->n] / pivot);
    plu_solver *s = solver_new("device=auto ordering=natural");
    EXPECT_OK(s, plu_set_schur(s, 1, border, PLU_INT32, 0));
    EXPECT_OK(s, solver_factor(s, a));
    EXPECT_OK(s, plu_schur(s, &(plu_dense){.rows = 1, .cols = 1, .values = &schur, .type = PLU_DOUBLE}));
    expect_on_cpu(s, reason);
    PLU_EXPECT(fabs(schur - expected) < 1e-13 * expected);
    plu_destroy(s);
    free(dense);
}

/* It is large enough to go to the GPU while it is being ordered, and has to come back. */
static void test_grid(const char *reason) {
    matrix a = matrix_of_gallery("cd2d_290", PLU_DOUBLE);
    plu_solver *s = solver_new("device=auto");
    expect_solved(s, &a, PLU_OK);
    expect_on_cpu(s, reason);
    plu_destroy(s);
    matrix_free(&a);
}

/* A GPU that does not open leaves no trace in the plan. */
static void test_plan_is_the_hosts(void) {
    matrix a = matrix_new(60000, PLU_DOUBLE);
    double entries[2];
    for (int32_t i = 0; i < a.n; i++)
        for (int32_t j = PLU_MAX(i - 1, 0); j < PLU_MIN(i + 2, a.n); j++) matrix_add(&a, i, j, i == j ? 4 : j - i);
    for (int k = 0; k < 2; k++) {
        plu_solver *s = solver_new(k ? "device=auto" : "device=cpu");
        expect_solved(s, &a, PLU_OK);
        entries[k] = result(s, "factor_nnz");
        plu_destroy(s);
    }
    PLU_EXPECT(entries[0] == entries[1]);
    matrix_free(&a);
}

/* Copies of one matrix, enough to be worth a GPU and too many for a crowded one. */
static void test_batch(const char *reason) {
    matrix a = arrow_matrix(100);
    const plu_sparse view = matrix_view(&a);
    plu_solver *s = solver_new("device=auto ordering=natural");
    EXPECT_OK(s, plu_factor_batch(s, &(plu_batch){.count = 1600}, &view, 0));
    expect_on_cpu(s, reason);
    plu_destroy(s);
    matrix_free(&a);
}

static void test_cloud(void) {
    uint64_t seed = 1;
    plu_cloud *cloud = NULL;
    plu_dense x = vectors_random(30000, 2, PLU_DOUBLE, &seed);
    PLU_REQUIRE(plu_cloud_create(&cloud) == PLU_OK);
    const plu_points points = {.count = x.rows, .dimension = 2, .coordinates = x.values, .type = PLU_DOUBLE};
    PLU_EXPECT_THAT(plu_cloud_set_points(cloud, &points) == PLU_OK, "%s", plu_cloud_message(cloud));
    plu_cloud_destroy(cloud);
    free(x.values);
}

/* Only a large factorization needs it, which the analysis shows. */
static void test_without_cublas(void) {
    matrix small = arrow_matrix(100), large = arrow_matrix(25000);
    PLU_REQUIRE(setenv("PANELLU_EMULATOR_FAULT", "no_cublas", 1) == 0);
    plu_solver *s = solver_new("device=gpu ordering=natural");
    expect_solved(s, &small, PLU_OK);
    PLU_EXPECT(solver_factor(s, &large) >= PLU_ERR_NOMEM && strstr(plu_message(s), "cuBLAS"));
    plu_destroy(s);
    s = solver_new("device=auto ordering=natural");
    const plu_sparse view = matrix_view(&large);
    EXPECT_OK(s, plu_analyze(s, &view));
    expect_on_cpu(s, "cuBLAS");
    plu_destroy(s);
    matrix_free(&small);
    matrix_free(&large);
}

/* The other tests' matrices would not repay the start of CUDA. */
static void test_warm_up(void) {
    plu_solver *s = solver_new("device=cpu");
    plu_warm_up(NULL);
    plu_warm_up(s);
    solver_set(s, "device=auto");
    PLU_REQUIRE(setenv("PANELLU_EMULATOR_FAULT", "exclusive", 1) == 0);
    plu_warm_up(s);
    PLU_EXPECT(!plu_has_opened_gpu() && *plu_message(s) == '\0' && cudaGetLastError() == cudaSuccess);
    PLU_REQUIRE(unsetenv("PANELLU_EMULATOR_FAULT") == 0);
    plu_warm_up(s);
    PLU_EXPECT(plu_has_opened_gpu());
    plu_destroy(s);
}

int main(int argc, char **argv) {
    test_start(argc, argv);
    matrix a = arrow_matrix(1700);
    test_warm_up();
    for (size_t k = 0; k < sizeof faults / sizeof *faults; k++) {
        PLU_REQUIRE(setenv("PANELLU_EMULATOR_FAULT", faults[k].fault, 1) == 0);
        plu_solver *s = solver_new("device=auto ordering=natural");
        expect_solved(s, &a, PLU_OK);
        expect_on_cpu(s, faults[k].reason);
        solver_set(s, "device=gpu");
        PLU_EXPECT(solver_factor(s, &a) >= PLU_ERR_NOMEM && strstr(plu_message(s), faults[k].reason));
        plu_destroy(s);
        if (strcmp(faults[k].fault, "crowded") == 0) test_batch(faults[k].reason);
        test_grid(faults[k].reason);
        if (!faults[k].opens) test_plan_is_the_hosts();
        if (faults[k].opens)
            test_schur_complement(&a, faults[k].reason);
        else
            test_cloud();
    }
    matrix_free(&a);
    test_without_cublas();
    return plu_test_finish();
}
