/* device.c: arrays in device memory, the caller's stream, and the limit on device memory. */
#include "panellu_io.h"
#include "solver/models.h"

#include <cuda_runtime_api.h>
#include <stdio.h>

static void *upload(const void *host, size_t bytes) {
    void *device = NULL;
    PLU_REQUIRE(cudaMalloc(&device, bytes) == cudaSuccess);
    PLU_REQUIRE(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice) == cudaSuccess);
    PLU_REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
    return device;
}

static size_t bytes_of(const plu_dense *x) { return (size_t)(x->rows * x->cols) * plu_type_size(x->type); }

static plu_dense vectors_upload(const plu_dense *x) {
    return (plu_dense){x->rows, x->cols, upload(x->values, bytes_of(x)), 0, x->type, PLU_DEVICE};
}

static plu_sparse matrix_upload(const matrix *a) {
    plu_sparse view = matrix_view(a);
    view.row = upload(a->row, (size_t)a->nnz * sizeof *a->row),
    view.col = upload(a->col, (size_t)a->nnz * sizeof *a->col);
    view.values = upload(a->values, (size_t)a->nnz * plu_type_size(a->type));
    view.memory = PLU_DEVICE;
    return view;
}

static void release(const void *device) { PLU_EXPECT(cudaFree((void *)device) == cudaSuccess); }

static void queue_copy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind, cudaStream_t stream) {
    PLU_REQUIRE(cudaMemcpyAsync(to, from, bytes, kind, stream) == cudaSuccess);
}

/* B is filled, and X is read, by work on the same stream, with no wait around the solve. */
static void test_arrays_on_a_stream(const char *options, const char *device, plu_type type) {
    uint64_t seed = 1;
    cudaStream_t stream = NULL;
    matrix a = matrix_of_gallery(test_small ? "cd2d_6" : "cd2d_60", type);
    plu_dense b = vectors_random(a.n, 3, type, &seed), x = vectors_new(a.n, 3, type);
    const plu_dense source = vectors_upload(&b), there = vectors_upload(&x);
    const plu_sparse view = matrix_upload(&a);
    plu_solver *s = solver_new(options);
    PLU_REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
    for (int op = PLU_NO_TRANSPOSE; op <= PLU_CONJUGATE_TRANSPOSE; op++) {
        cudaStream_t now = op == PLU_TRANSPOSE ? NULL : stream;
        EXPECT_OK(s, plu_set_stream(s, now));
        EXPECT_OK(s, plu_factor(s, &view));
        queue_copy(there.values, source.values, bytes_of(&b), cudaMemcpyDeviceToDevice, now);
        EXPECT_OK(s, plu_solve(s, (plu_transpose)op, &there, &there));
        queue_copy(x.values, there.values, bytes_of(&x), cudaMemcpyDeviceToHost, now);
        PLU_REQUIRE(cudaStreamSynchronize(now) == cudaSuccess);
        PLU_EXPECT(backward_error(&a, (plu_transpose)op, &b, &x) <= tolerance_of(type));
    }
    PLU_EXPECT(result_is(s, "device", device));
    expect_solved(s, &a, PLU_OK); /* the same pattern from the host */
    PLU_EXPECT(result(s, "analyses") == 1);
    plu_destroy(s);
    PLU_EXPECT(cudaStreamDestroy(stream) == cudaSuccess);
    release(source.values), release(there.values), release(view.row), release(view.col), release(view.values);
    free(b.values), free(x.values);
    matrix_free(&a);
}

static void test_triangle_on_the_device(void) {
    uint64_t seed = 1;
    matrix a = matrix_random_triangle(5000, PLU_DOUBLE, &seed);
    plu_dense b = vectors_random(a.n, 1, a.type, &seed), x = vectors_new(a.n, 1, a.type);
    const plu_sparse view = matrix_upload(&a);
    const plu_dense there = vectors_upload(&b);
    plu_solver *s = solver_new("device=auto");
    for (int round = 0; round < 2; round++) EXPECT_OK(s, plu_factor(s, &view));
    EXPECT_OK(s, plu_solve(s, PLU_NO_TRANSPOSE, &there, &there));
    PLU_REQUIRE(cudaMemcpy(x.values, there.values, bytes_of(&x), cudaMemcpyDeviceToHost) == cudaSuccess);
    PLU_EXPECT(backward_error(&a, PLU_NO_TRANSPOSE, &b, &x) <= tolerance_of(a.type));
    PLU_EXPECT(result(s, "factor_nnz") == result(s, "nnz") && result_is(s, "device", "cpu"));
    plu_destroy(s);
    release(there.values), release(view.row), release(view.col), release(view.values);
    free(b.values), free(x.values);
    matrix_free(&a);
}

/* Once CUDA has been started, a long tridiagonal matrix goes to the GPU when it has come back a few times, and stays.
 */
static void test_change_of_mind(void) {
    matrix a = matrix_new(30000, PLU_DOUBLE), tiny = matrix_of_gallery("cd2d_5", PLU_DOUBLE);
    for (int32_t i = 0; i < a.n; i++)
        for (int32_t j = PLU_MAX(i - 1, 0); j < PLU_MIN(i + 2, a.n); j++) matrix_add(&a, i, j, i == j ? 4 : j - i);
    plu_solver *s = solver_new("device=auto");
    expect_solved(s, &a, PLU_OK);
    PLU_EXPECT(result_is(s, "device", "cpu"));
    for (int round = 0; round < 20 && result_is(s, "device", "cpu"); round++) expect_solved(s, &a, PLU_OK);
    expect_solved(s, &a, PLU_OK);
    PLU_EXPECT(result_is(s, "device", "gpu") && result(s, "analyses") == 2);
    for (int round = 0; round < 200; round++) EXPECT_OK(s, solver_factor(s, &tiny));
    PLU_EXPECT(result_is(s, "device", "cpu") && result(s, "analyses") == 3);
    plu_destroy(s);
    matrix_free(&a);
    matrix_free(&tiny);
}

static void test_faults_on_the_device(void) {
    matrix a = matrix_of_rows(3, (double[]){4, 1, 0, 0, 5, 2, 3, 0, 6}, PLU_DOUBLE);
    const plu_sparse view = matrix_upload(&a);
    const plu_dense b = vectors_upload(&(plu_dense){.rows = 3, .cols = 1, .values = (double[]){1, 1, HUGE_VAL}});
    plu_solver *s = solver_new("");
    EXPECT_OK(s, plu_factor(s, &view));
    EXPECT_FAILURE(s, plu_solve(s, PLU_NO_TRANSPOSE, &b, &b), PLU_ERR_ARG, "B in row 2, column 0");
    queue_copy((void *)view.values, b.values, 3 * sizeof(double), cudaMemcpyDeviceToDevice, NULL);
    EXPECT_FAILURE(s, plu_factor(s, &view), PLU_ERR_ARG, "A in row 1, column 1");
    queue_copy((void *)view.col, &(int32_t){7}, sizeof(int32_t), cudaMemcpyHostToDevice, NULL);
    EXPECT_FAILURE(s, plu_factor(s, &view), PLU_ERR_ARG, "column index 7");
    expect_solved(s, &a, PLU_OK);
    plu_destroy(s);
    release(b.values), release(view.row), release(view.col), release(view.values);
    matrix_free(&a);
}

static void test_schur_on_the_device(void) {
    matrix a = matrix_of_rows(3, (double[]){4, 1, 0, 0, 5, 2, 3, 0, 6}, PLU_DOUBLE);
    double corner = 0;
    const plu_dense there = vectors_upload(&(plu_dense){.rows = 1, .cols = 1, .values = &corner});
    plu_solver *s = solver_new("");
    EXPECT_OK(s, plu_set_schur(s, 1, (int32_t[]){2}, PLU_INT32, 0));
    EXPECT_OK(s, solver_factor(s, &a));
    EXPECT_OK(s, plu_schur(s, &there));
    PLU_EXPECT(cudaMemcpy(&corner, there.values, sizeof corner, cudaMemcpyDeviceToHost) == cudaSuccess);
    PLU_EXPECT(fabs(corner - 6.3) < 1e-14);
    plu_destroy(s);
    release(there.values);
    matrix_free(&a);
}

static plu_solver *solver_with_limit(double bytes) {
    char option[64];
    (void)snprintf(option, sizeof option, "device_memory_limit=%.0f", bytes);
    return solver_new(option);
}

/* Under a limit that holds A and its plan but no more, the refusal names a figure that is enough. */
static void test_memory_limit(void) {
    matrix a = matrix_of_gallery(test_small ? "cd3d_12" : "cd3d_40", PLU_DOUBLE);
    const plu_sparse view = matrix_view(&a);
    plu_solver *s = solver_new("");
    EXPECT_OK(s, plu_analyze(s, &view));
    double estimate = result(s, "device_bytes_estimate"), analyzed = result(s, "device_bytes");
    PLU_EXPECT(analyzed + result(s, "factor_bytes") <= estimate);
    plu_destroy(s);

    s = solver_with_limit(analyzed / 4);
    EXPECT_FAILURE(s, plu_analyze(s, &view), PLU_ERR_NOMEM, "the limit is");
    plu_destroy(s);

    double low = analyzed;
    for (s = solver_with_limit(low); plu_analyze(s, &view) == PLU_ERR_NOMEM && low < estimate;
         s = solver_with_limit(low)) {
        plu_destroy(s);
        low *= 1.1;
    }
    EXPECT_FAILURE(s, plu_factor(s, &view), PLU_ERR_NOMEM, "device_memory_limit");
    const char *figure = strstr(plu_message(s), "needs ");
    double least = figure ? strtod(figure + strlen("needs "), NULL) : 0;
    PLU_EXPECT(least > low && result(s, "device_bytes") <= low);
    plu_destroy(s);

    s = solver_with_limit(least);
    expect_solved(s, &a, PLU_OK);
    PLU_EXPECT(result(s, "device_bytes") <= least && (test_small || least < 0.8 * estimate));
    plu_destroy(s);
    matrix_free(&a);
}

/* Under a limit the host does all of the analysis. Otherwise the device imports a pattern that is there, and builds the
 * tree; with host arrays A goes there during the ordering. */
static void test_analysis_on_the_device(const char *name) {
    uint64_t seed = 1;
    plu_system *system = NULL;
    PLU_REQUIRE(plu_system_create(&system) == PLU_OK && plu_system_generate(system, name) == PLU_OK);
    const plu_sparse here = *plu_system_matrix(system);
    plu_sparse there = here;
    there.row = upload(here.row, (size_t)(here.rows + 1) * sizeof(int32_t));
    there.col = upload(here.col, (size_t)here.nnz * sizeof(int32_t));
    there.values = upload(here.values, (size_t)here.nnz * plu_type_size(here.type));
    there.memory = PLU_DEVICE;
    plu_dense b = vectors_random(here.rows, 1, here.type, &seed), x[3];
    double fronts[3], flops[3];
    for (int k = 0; k < 3; k++) {
        plu_solver *s = solver_new(k == 0 ? "device_memory_limit=1e12" : "device=auto");
        x[k] = vectors_new(here.rows, 1, here.type);
        EXPECT_OK(s, (test_small ? plu_analyze : plu_factor)(s, k == 2 ? &there : &here));
        if (!test_small) EXPECT_OK(s, plu_solve(s, PLU_NO_TRANSPOSE, &b, &x[k]));
        fronts[k] = result(s, "fronts"), flops[k] = result(s, "flops");
        PLU_EXPECT(result_is(s, "device", "gpu") && fronts[k] == fronts[0] && flops[k] == flops[0]);
        if (!test_small) PLU_EXPECT(vectors_identical(&x[k], &x[0]));
        plu_destroy(s);
    }
    release(there.row), release(there.col), release(there.values);
    free(b.values), free(x[0].values), free(x[1].values), free(x[2].values);
    plu_system_destroy(system);
}

static void test_estimate_and_flat_memory(void) {
    matrix a = matrix_of_gallery(test_small ? "cd3d_6" : "cd3d_30", PLU_DOUBLE);
    size_t unused[2] = {0}, total = 0;
    for (int k = 0; k < (test_small ? 2 : 12); k++) {
        plu_solver *s = solver_new("");
        expect_solved(s, &a, PLU_OK);
        PLU_EXPECT(fabs(result(s, "device_bytes_estimate") / result(s, "device_bytes") - 1) < 0.1);
        plu_destroy(s);
        PLU_REQUIRE(cudaMemGetInfo(&unused[k > 0], &total) == cudaSuccess);
    }
    PLU_EXPECT(unused[1] + (4 << 20) >= unused[0]);
    matrix_free(&a);
}

int main(int argc, char **argv) {
    test_start(argc, argv);
    test_arrays_on_a_stream("device=auto", "gpu", PLU_DOUBLE);
    test_arrays_on_a_stream("check=off", "gpu", PLU_COMPLEX_FLOAT);
    test_arrays_on_a_stream("device=cpu", "cpu", PLU_COMPLEX_DOUBLE);
    test_triangle_on_the_device();
    test_change_of_mind();
    test_faults_on_the_device();
    test_schur_on_the_device();
    test_memory_limit();
    test_analysis_on_the_device("cloud2d_120");
    if (!test_small) test_analysis_on_the_device("stokes2d_200");
    if (!test_small) test_analysis_on_the_device("elast3d_20");
    test_estimate_and_flat_memory();
    return plu_test_finish();
}
