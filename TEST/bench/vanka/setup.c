/* setup.c: times the numeric Vanka set-up against cuBLAS getrfBatched and getriBatched on the same local matrices, and
 * checks W against cuBLAS's inverses. Usage: bench_vanka [DIVISOR of the meshes' sides]. */
#include "analyze/sorted.h"
#include "matrix/view.h"
#include "meshes.h"
#include "support/check.h"
#include "vanka/vanka.h"

#include <cublas_v2.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { REPEATS = 7 };

static plu_context context;
static cublasHandle_t cublas;

static void *on_host(int64_t count, size_t size) {
    void *block = plu_allocate(&context, count, size, false);
    PLU_REQUIRE(block != NULL);
    return block;
}

static void copy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind) {
    PLU_REQUIRE(cudaMemcpy(to, from, bytes, kind) == cudaSuccess);
}

/* A NULL host leaves it unset. */
static void *on_device(const void *host, int64_t count, size_t size) {
    void *block = NULL;
    PLU_REQUIRE(cudaMalloc(&block, (size_t)count * size) == cudaSuccess);
    if (host) copy(block, host, (size_t)count * size, cudaMemcpyHostToDevice);
    return block;
}

static double milliseconds(void) {
    PLU_REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
    return 1e3 * plu_seconds();
}

static double rhs_at(int32_t i) { return 1 + i % 7; }

/* By columns. A smaller macro is bordered by the identity, since cuBLAS takes one size. */
static void *local_matrices(const mesh *m, plu_type type) {
    int64_t square = m->size * m->size;
    void *local = on_host(m->macros * square, plu_type_size(type));
#pragma omp parallel for schedule(static)
    for (int32_t e = 0; e < m->macros; e++) {
        const int32_t *list = m->macro_index + m->macro_start[e], size = m->macro_start[e + 1] - m->macro_start[e];
        for (int32_t i = 0; i < m->size; i++)
            for (int32_t j = 0, at = -1; j < m->size; j++) {
                double value = i == j;
                if (i < size && j < size) {
                    int32_t first = m->start[list[i]], length = m->start[list[i] + 1] - first;
                    at = plu_search_from(m->col + first, length, list[j], at + 1);
                    value = at < length && m->col[first + at] == list[j] ? m->values[first + at] : 0;
                }
                plu_value_put(local, type, e * square + j * m->size + i, value);
            }
    }
    return local;
}

static void *pointers_into(char *array, int32_t count, size_t step) {
    void **host = on_host(count, sizeof *host);
    for (int32_t e = 0; e < count; e++) host[e] = array + (size_t)e * step;
    void *pointers = on_device(host, count, sizeof *host);
    plu_free(&context, host);
    return pointers;
}

/* Replaces the host's local matrices by their inverses, and returns the best time. */
static double time_cublas(const mesh *m, plu_type type, void *local) {
    int n = m->size, count = m->macros;
    size_t each = (size_t)(n * n) * plu_type_size(type), bytes = (size_t)count * each;
    void *given = on_device(local, count, each), *lu = on_device(NULL, count, each),
         *inverses = on_device(NULL, count, each);
    void *a = pointers_into(lu, count, each), *x = pointers_into(inverses, count, each);
    int *pivots = on_device(NULL, count * n, sizeof(int)), *info = on_device(NULL, count, sizeof(int));
    double best = INFINITY;
    for (int r = 0; r < REPEATS; r++) {
        copy(lu, given, bytes, cudaMemcpyDeviceToDevice);
        double start = milliseconds();
        PLU_REQUIRE(type == PLU_DOUBLE ? !cublasDgetrfBatched(cublas, n, a, n, pivots, info, count) &&
                                             !cublasDgetriBatched(cublas, n, a, n, pivots, x, n, info, count)
                                       : !cublasSgetrfBatched(cublas, n, a, n, pivots, info, count) &&
                                             !cublasSgetriBatched(cublas, n, a, n, pivots, x, n, info, count));
        best = fmin(best, milliseconds() - start);
    }
    copy(local, inverses, bytes, cudaMemcpyDeviceToHost);
    void *arrays[] = {given, lu, inverses, a, x, pivots, info};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++) (void)cudaFree(arrays[k]);
    return best;
}

/* max|W b - the same from the inverses| / max|W b| */
static double disagreement(const mesh *m, plu_type type, const void *inverses, plu_vanka *vanka) {
    const plu_dense x = {.rows = m->n, .cols = 1, .values = on_host(m->n, plu_type_size(type)), .type = type};
    double *sums = on_host(2 * m->n, sizeof *sums), *holders = sums + m->n, gap = 0, size = 0;
    for (int32_t i = 0; i < m->n; i++) plu_value_put(x.values, type, i, rhs_at(i)), sums[i] = holders[i] = 0;
    PLU_REQUIRE(plu_vanka_apply(vanka, &x, &x) == PLU_OK);
    for (int64_t e = 0; e < m->macros; e++) {
        const int32_t *list = m->macro_index + m->macro_start[e], count = m->macro_start[e + 1] - m->macro_start[e];
        for (int32_t j = 0; j < count; j++) holders[list[j]]++;
        for (int32_t j = 0; j < count; j++)
            for (int32_t i = 0; i < count; i++)
                sums[list[i]] +=
                    (double)plu_value_at(inverses, type, (e * m->size + j) * m->size + i) * rhs_at(list[j]);
    }
    for (int32_t i = 0; i < m->n; i++) {
        double ours = (double)plu_value_at(x.values, type, i), difference = fabs(ours - 0.7 * sums[i] / holders[i]);
        gap = isnan(difference) ? (double)INFINITY : fmax(gap, difference), size = fmax(size, fabs(ours));
    }
    plu_free(&context, x.values), plu_free(&context, sums);
    return gap / size;
}

static double time_setup(plu_vanka *vanka, const plu_sparse *k, int repeats) {
    double best = INFINITY;
    for (int r = 0; r < repeats; r++) {
        double start = milliseconds();
        PLU_REQUIRE(PLU_EXPECT_THAT(plu_vanka_setup(vanka, k) == PLU_OK, "%s", plu_vanka_message(vanka)));
        best = fmin(best, milliseconds() - start);
    }
    return best;
}

/* The kernels alone, or with no rows to visit, only those that invert. */
static double time_kernels(const plu_vanka *vanka, bool assemble) {
    plu_inverses inverses = vanka->inverses;
    plu_macro_batch *batches = on_host(inverses.layout.batch_count + 1, sizeof *batches);
    plu_mask_tally tally;
    double best = INFINITY;
    for (int32_t t = 0; t <= inverses.layout.batch_count; t++)
        batches[t] = inverses.layout.batches[t], batches[t].visit *= assemble;
    inverses.layout.batches = batches;
    for (int r = 0; r < REPEATS; r++) {
        double start = milliseconds();
        PLU_REQUIRE(plu_inverses_compute(&inverses, &vanka->k.store.scaled.a, 0.7, &tally) == PLU_OK &&
                    tally.masked == 0);
        best = fmin(best, milliseconds() - start);
    }
    plu_free(&context, batches);
    return best;
}

static void compare(const mesh *m, plu_type type) {
    int32_t nnz = m->start[m->n];
    void *values = on_host(nnz, plu_type_size(type)), *local = local_matrices(m, type);
    for (int32_t p = 0; p < nnz; p++) plu_value_put(values, type, p, m->values[p]);
    void *arrays[] = {on_device(m->start, m->n + 1, sizeof *m->start), on_device(m->col, nnz, sizeof *m->col),
                      on_device(values, nnz, plu_type_size(type))};
    const plu_sparse k = {m->n, m->n, nnz, arrays[0], arrays[1], arrays[2], .type = type, .memory = PLU_DEVICE};
    const plu_macros macros = {.count = m->macros, .start = m->macro_start, .index = m->macro_index};
    plu_vanka *vanka = NULL;
    PLU_REQUIRE(plu_vanka_create(&vanka) == PLU_OK && plu_vanka_set_macros(vanka, 1, &macros) == PLU_OK);
    PLU_REQUIRE(plu_vanka_set(vanka, "damping", "0.7") == PLU_OK);
    double first = time_setup(vanka, &k, 1), ours = time_setup(vanka, &k, REPEATS),
           theirs = time_cublas(m, type, local);
    double invert = time_kernels(vanka, false), kernels = time_kernels(vanka, true),
           gap = disagreement(m, type, local, vanka);
    printf("%-6s %8d %4d %8.0f %7.2f %7.2f %8.2f %7.2f %7.2f %6.2f %8.1e\n", plu_type_name(type), m->macros, m->size,
           first, ours - kernels, invert, kernels - invert, ours, theirs, theirs / ours, gap);
    (void)fflush(stdout);
    PLU_EXPECT(gap < 1e3 * plu_epsilon(type));
    plu_vanka_destroy(vanka);
    for (int a = 0; a < 3; a++) (void)cudaFree(arrays[a]);
    plu_free(&context, values), plu_free(&context, local);
}

int main(int argc, char **argv) {
    int32_t divisor = argc > 1 ? (int32_t)PLU_MIN(PLU_MAX(strtol(argv[1], NULL, 10), 1), 100) : 1;
    if (!plu_gpu_available()) plu_test_skip("there is no GPU");
    plu_context_init(&context, NULL);
    PLU_REQUIRE(cublasCreate(&cublas) == CUBLAS_STATUS_SUCCESS);
    printf("Milliseconds. The first set-up includes the analysis; a later one is take (K) + invert + assemble.\n");
    printf("type     macros size    first    take  invert assemble  set-up  cuBLAS  ratio      gap\n");
    for (int kind = 1; kind <= 3; kind++) {
        mesh m = kind == 1 ? staggered_mesh(1000 / divisor)
                           : taylor_hood_mesh(kind, PLU_MAX((kind == 2 ? 317 : 22) / divisor, 2));
        compare(&m, PLU_DOUBLE);
        compare(&m, PLU_FLOAT);
        free(m.start), free(m.col), free(m.values), free(m.macro_start), free(m.macro_index);
    }
    (void)cublasDestroy(cublas);
    return plu_test_finish();
}
