/* calls.c: the calls of panellu.h mean on ranks what they mean in one process. */
#include "mpi/rows.h"
#include "panellu_io.h"

#ifdef PLU_HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

static const char *grid(void) { return test_small ? "cd2d_7" : "cd2d_24"; }

static void expect_solves(plu_solver *s, const partition *p, const matrix *a) {
    for (int op = 0; op < 2; op++)
        PLU_EXPECT(solve_error(s, p, a, (plu_transpose)(2 * op), 2) <= tolerance_of(a->type));
}

/* Each entry is given in two parts, by two ranks that need not own its row, from 1 and with 64-bit indices. */
static void test_triplets(plu_symmetry symmetry) {
    uint64_t seed = 2;
    matrix pattern = matrix_of_gallery(grid(), PLU_DOUBLE), a = matrix_new(pattern.n, PLU_COMPLEX_DOUBLE);
    partition p = partition_of(MPI_COMM_WORLD, a.n, FIRST_EMPTY);
    int64_t *row = test_array(2 * pattern.nnz, sizeof *row), *col = test_array(2 * pattern.nnz, sizeof *col), count = 0;
    double complex *values = test_array(2 * pattern.nnz, sizeof *values);
    for (int64_t k = 0; k < pattern.nnz; k++) {
        int32_t i = pattern.row[k], j = pattern.col[k];
        double complex value = i == j ? 7 : random_scalar(a.type, &seed);
        if (symmetry != PLU_GENERAL && i < j) continue;
        matrix_add(&a, i, j, value);
        if (symmetry != PLU_GENERAL && i > j)
            matrix_add(&a, j, i, symmetry == PLU_HERMITIAN ? conj(value) : symmetry == PLU_SYMMETRIC ? value : -value);
        for (int half = 0; half < 2; half++)
            if (plu_test_below(&seed, p.size) == p.rank) {
                row[count] = i + 1;
                col[count] = j + 1;
                values[count++] = value / 2;
            }
    }
    const plu_sparse view = {own_count(&p), a.n,    count,    row,       col, values,
                             PLU_TRIPLETS,  a.type, symmetry, PLU_INT64, 1,   PLU_HOST};
    plu_solver *s = solver_on(p.comm, "");
    for (int round = 0; round < 2; round++) {
        EXPECT_OK(s, plu_factor(s, &view));
        expect_solves(s, &p, &a);
        for (int64_t k = 0; k < count; k++) values[k] *= 2;
        for (int64_t k = 0; k < a.nnz; k++) plu_value_put(a.values, a.type, k, 2 * matrix_value(&a, k));
    }
    PLU_EXPECT(result(s, "nnz") == (double)a.nnz && result(s, "analyses") == 1);
    plu_destroy(s);
    matrix_free(&a);
    matrix_free(&pattern);
    free(row);
    free(col);
    free(values);
}

/* Rank 0 gives all of A by columns, and the others give nothing. */
static void test_columns(void) {
    matrix a = matrix_of_gallery(grid(), PLU_DOUBLE), transpose = a;
    transpose.row = a.col;
    transpose.col = a.row;
    partition p = partition_of(MPI_COMM_WORLD, a.n, EVEN), all = partition_of(MPI_COMM_SELF, a.n, EVEN);
    const plu_sparse by_rows = rows_of(&all, &transpose);
    plu_sparse view = {own_count(&p), a.n, a.nnz, by_rows.col, by_rows.row, by_rows.values, .format = PLU_CSC};
    if (p.rank > 0) view = (plu_sparse){.rows = view.rows, .cols = a.n};
    plu_solver *s = solver_on(p.comm, "");
    EXPECT_OK(s, plu_factor(s, &view));
    expect_solves(s, &p, &a);
    plu_destroy(s);
    rows_free(&by_rows);
    matrix_free(&a);
}

/* The pattern alone is analyzed first. The same strategy as in one process must come of the values. */
static void test_strategy(const char *name, const char *options, const char *key, const char *expected) {
    matrix a = matrix_of_gallery(name, PLU_DOUBLE);
    partition p = partition_of(MPI_COMM_WORLD, a.n, RAGGED);
    plu_sparse rows = rows_of(&p, &a), pattern = rows;
    plu_solver *s = solver_on(p.comm, options);
    pattern.values = NULL;
    EXPECT_OK(s, plu_analyze(s, &pattern));
    EXPECT_FAILURE(s, plu_factor(s, &pattern), PLU_ERR_ARG, "no values");
    EXPECT_OK(s, plu_factor(s, &rows));
    expect_solves(s, &p, &a);
    PLU_EXPECT_THAT(result_is(s, key, expected), "%s with %s: %s is not %s", name, options, key, expected);
    plu_destroy(s);
    rows_free(&rows);
    matrix_free(&a);
}

/* Too ill-conditioned for factors in float, so the ladder has to open the back end again in double. */
static void test_return_to_double(void) {
    uint64_t seed = 4;
    matrix a = matrix_neumann(2, test_small ? 6 : 14, PLU_DOUBLE, &seed);
    ((double *)a.values)[a.nnz - 1] += 1e-9;
    partition p = partition_of(MPI_COMM_WORLD, a.n, EVEN);
    plu_solver *s = solver_on(p.comm, "precision=mixed");
    EXPECT_OK(s, factor_rows(s, &p, &a));
    expect_solves(s, &p, &a);
    PLU_EXPECT(result_is(s, "precision", "double"));
    plu_destroy(s);
    matrix_free(&a);
}

static void test_hints(void) {
    matrix a = matrix_of_gallery(grid(), PLU_DOUBLE);
    partition p = partition_of(MPI_COMM_WORLD, a.n, LAST_EMPTY);
    int32_t side = (int32_t)lround(sqrt(a.n)), *order = test_array(a.n, sizeof *order);
    plu_dense points = vectors_new(a.n, 2, PLU_DOUBLE), own = own_rows(&p, &points);
    for (int32_t i = 0; i < a.n; i++) {
        div_t place = div(i, side);
        order[i] = a.n - 1 - i;
        vectors_put(&points, i, 0, place.rem);
        vectors_put(&points, i, 1, place.quot);
    }
    plu_solver *s = solver_on(p.comm, "ordering=dissection"), *alone = solver_new("ordering=dissection");
    EXPECT_OK(s, plu_set_coordinates(s, &own));
    EXPECT_OK(alone, plu_set_coordinates(alone, &points));
    for (int round = 0; round < 2; round++) {
        const plu_sparse whole = matrix_view(&a);
        EXPECT_OK(s, factor_rows(s, &p, &a));
        EXPECT_OK(alone, plu_analyze(alone, &whole));
        PLU_EXPECT(result(s, "flops") == result(alone, "flops") &&
                   result_is(s, "ordering", round ? "given" : "dissection"));
        expect_solves(s, &p, &a);
        EXPECT_OK(s, plu_set_ordering(s, a.n, order, PLU_INT32, 0));
        EXPECT_OK(alone, plu_set_ordering(alone, a.n, order, PLU_INT32, 0));
    }
    plu_destroy(s);
    plu_destroy(alone);
    matrix_free(&a);
    free(points.values);
    free(order);
}

static void test_estimates(void) {
    uint64_t seed = 6;
    matrix a = matrix_of_gallery(grid(), PLU_DOUBLE);
    partition p = partition_of(MPI_COMM_WORLD, a.n, RAGGED);
    plu_dense x = vectors_random(a.n, 1, a.type, &seed), b = vectors_product(&a, PLU_TRANSPOSE, &x);
    const plu_dense own_b = own_rows(&p, &b), own_x = own_rows(&p, &x);
    plu_solver *s = solver_on(p.comm, ""), *alone = solver_new("");
    double condition[2] = {0}, bound[2] = {0};
    solver_set(alone, "device=cpu");
    vectors_put(&x, a.n / 2, 0, vectors_at(&x, a.n / 2, 0) + 1e-6);
    EXPECT_OK(s, factor_rows(s, &p, &a));
    EXPECT_OK(s, plu_condition(s, &condition[0]));
    EXPECT_OK(s, plu_forward_error(s, PLU_TRANSPOSE, &own_b, &own_x, &bound[0]));
    EXPECT_OK(alone, solver_factor(alone, &a));
    EXPECT_OK(alone, plu_condition(alone, &condition[1]));
    EXPECT_OK(alone, plu_forward_error(alone, PLU_TRANSPOSE, &b, &x, &bound[1]));
    PLU_EXPECT(fabs(condition[0] / condition[1] - 1) < 1e-8 && fabs(bound[0] / bound[1] - 1) < 1e-6 && bound[0] > 1e-6);
    plu_destroy(s);
    plu_destroy(alone);
    matrix_free(&a);
    free(x.values);
    free(b.values);
}

static void test_neumann(void) {
    uint64_t seed = 8;
    matrix a = matrix_neumann(2, test_small ? 5 : 12, PLU_DOUBLE, &seed);
    partition p = partition_of(MPI_COMM_WORLD, a.n, EVEN);
    plu_dense ones = vectors_constant(a.n, 1, a.type), x = vectors_random(a.n, 1, a.type, &seed);
    const plu_dense b = vectors_product(&a, PLU_NO_TRANSPOSE, &x), own_ones = own_rows(&p, &ones);
    plu_solver *s = solver_on(p.comm, "");
    EXPECT_OK(s, factor_rows(s, &p, &a));
    EXPECT_FAILURE(s, solve_rows(s, &p, PLU_NO_TRANSPOSE, &ones, &x), PLU_SINGULAR, "not in its range");
    EXPECT_STATUS(s, solve_rows(s, &p, PLU_NO_TRANSPOSE, &b, &x), PLU_NEAR_SINGULAR);
    EXPECT_OK(s, plu_set_null_space(s, &own_ones, NULL));
    EXPECT_OK(s, solve_rows(s, &p, PLU_NO_TRANSPOSE, &b, &x));
    double complex sum = 0;
    for (int32_t i = 0; i < a.n; i++) sum += vectors_at(&x, i, 0);
    PLU_EXPECT(cabs(sum) < 1e-12 && backward_error(&a, PLU_NO_TRANSPOSE, &b, &x) <= 1e-14);
    plu_destroy(s);
    matrix_free(&a);
    free(ones.values);
    free(x.values);
    free(b.values);
}

#ifdef PLU_HAVE_CUDA
static void *on_device(const void *host, size_t bytes) {
    void *copy = NULL;
    PLU_REQUIRE(cudaMalloc(&copy, bytes + 1) == cudaSuccess);
    PLU_REQUIRE(bytes == 0 || cudaMemcpy(copy, host, bytes, cudaMemcpyHostToDevice) == cudaSuccess);
    return copy;
}

static void test_device_arrays(void) {
    uint64_t seed = 10;
    matrix a = matrix_of_gallery(grid(), PLU_DOUBLE);
    partition p = partition_of(MPI_COMM_WORLD, a.n, EVEN);
    plu_dense b = vectors_random(a.n, 1, a.type, &seed), x = vectors_new(a.n, 1, a.type), own = own_rows(&p, &b);
    const plu_sparse rows = rows_of(&p, &a);
    size_t bytes = (size_t)own.rows * sizeof(double), nnz = (size_t)rows.nnz;
    void *arrays[] = {on_device(rows.row, (size_t)(rows.rows + 1) * 4), on_device(rows.col, nnz * 4),
                      on_device(rows.values, nnz * sizeof(double)), on_device(own.values, bytes)};
    const plu_sparse view = {rows.rows, a.n, rows.nnz, arrays[0], arrays[1], arrays[2], .memory = PLU_DEVICE};
    plu_solver *s = solver_on(p.comm, "device=auto");
    cudaStream_t stream = NULL;
    own.values = arrays[3];
    own.memory = PLU_DEVICE;
    PLU_REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess &&
                cudaDeviceSynchronize() == cudaSuccess);
    EXPECT_OK(s, plu_set_stream(s, stream));
    EXPECT_OK(s, plu_factor(s, &view));
    EXPECT_OK(s, plu_solve(s, PLU_NO_TRANSPOSE, &own, &own));
    PLU_REQUIRE(cudaStreamSynchronize(stream) == cudaSuccess);
    PLU_REQUIRE(cudaMemcpy(own_rows(&p, &x).values, own.values, bytes, cudaMemcpyDeviceToHost) == cudaSuccess);
    complete(&p, &x);
    PLU_EXPECT(backward_error(&a, PLU_NO_TRANSPOSE, &b, &x) <= 1e-14 && result_is(s, "device", "gpu"));
    plu_destroy(s);
    PLU_EXPECT(cudaStreamDestroy(stream) == cudaSuccess);
    for (int k = 0; k < 4; k++) PLU_EXPECT(cudaFree(arrays[k]) == cudaSuccess);
    rows_free(&rows);
    matrix_free(&a);
    free(b.values);
    free(x.values);
}
#endif

int main(int argc, char **argv) {
    ranks_start(argc, argv);
    const char *saddle = test_small ? "stokes2d_4" : "stokes2d_12";
#ifdef PLU_HAVE_CUDA
    if (strcmp(test_device, "gpu") == 0) test_device_arrays();
#endif
    test_strategy(saddle, "matching=on", "pivoting", "matched");
    test_strategy(grid(), "precision=mixed", "precision", "mixed");
    test_return_to_double();
    if (test_small) return ranks_finish(); /* the rest differs only in what the host does */
    for (int symmetry = 0; symmetry < 4; symmetry++) test_triplets((plu_symmetry)symmetry);
    test_columns();
    test_strategy(grid(), "", "pivoting", "plain");
    test_strategy(saddle, "", "pivoting", "postponed");
    test_strategy(saddle, "pivoting=search", "pivoting", "searched");
    test_hints();
    test_estimates();
    test_neumann();
    return ranks_finish();
}
