/* gpu_rows.c: the GPU's matrix kernels on rows of very different lengths. Small whole numbers make every sum exact, so
 * the results must be those of the host's kernels. */
#include "base/type.h"
#include "gpu/gpu.h"
#include "run.h"
#include "support/check.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ORDER = 9000, COLUMNS = 3 };

/* The arrays of one space. The vectors are b, x and r. */
typedef struct {
    plu_space *space;
    const plu_kernels *kernels;
    plu_scaled a;
    plu_block vectors[3];
} side;

/* Full rows at both ends, neighbours around the lengths at which a row becomes long, and a run of empty ones. */
static int32_t row_length(int32_t i) {
    if (i == 0 || i == ORDER - 1) return ORDER;
    if (i >= 100 && i < 140) return i % 2 ? 31 + i % 3 : 63 + i % 3;
    if (i >= 200 && i < 210) return 97 * (i - 199);
    return i >= 205 && i < 3000 ? 0 : 1;
}

static void *random_values(plu_type type, int64_t count, bool whole, uint64_t *seed) {
    void *values = zeros(count, plu_type_size(type));
    for (int64_t k = 0; k < count; k++) {
        double size = whole ? (double)(plu_test_below(seed, 15) - 7) : plu_test_uniform(seed);
        put_scalar(type, values, k, plu_is_complex(type) && k % 3 == 0 ? size * I : size);
    }
    return values;
}

static void must(const side *s, plu_status status) {
    PLU_REQUIRE(PLU_EXPECT_THAT(status == PLU_OK, "%s", s->space->context->message));
}

static void upload(const side *s, void *pointer, void *host, int64_t count, size_t size) {
    must(s, plu_space_upload(s->space, pointer, host, count, size));
    free(host);
}

static side open_side(plu_space *space, plu_type type, bool whole) {
    side s = {space, space->memory == PLU_HOST ? plu_host_kernels(type) : plu_gpu_kernels(type),
              .a.a = {ORDER, ORDER, .type = type}};
    uint64_t seed = 1;
    int64_t *start = zeros(ORDER + 1, sizeof *start);
    for (int32_t i = 0; i < ORDER; i++) start[i + 1] = s.a.a.nnz += row_length(i);
    int32_t *col = zeros(s.a.a.nnz, sizeof *col);
    for (int32_t i = 0; i < ORDER; i++)
        for (int32_t k = 0; k < row_length(i); k++) col[start[i] + k] = PLU_MIN(i, ORDER - row_length(i)) + k;
    const size_t size = plu_type_size(type);
    void *values = random_values(type, s.a.a.nnz, whole, &seed);
    for (int32_t i = 0; i < ORDER; i++) /* a row's largest entry is its first or its last */
        if (row_length(i) > 1) put_scalar(type, values, i % 2 ? start[i] : start[i + 1] - 1, 100);
    upload(&s, &s.a.a.values, values, s.a.a.nnz, size);
    upload(&s, &s.a.a.start, start, ORDER + 1, sizeof *start);
    upload(&s, &s.a.a.col, col, s.a.a.nnz, sizeof *col);
    must(&s, plu_space_new(space, &s.a.row_scale, ORDER, sizeof(double)));
    must(&s, plu_space_new(space, &s.a.col_scale, ORDER, sizeof(double)));
    for (plu_block *v = s.vectors; v < s.vectors + 3; v++) {
        *v = (plu_block){NULL, ORDER, COLUMNS, ORDER};
        upload(&s, &v->values, random_values(type, v->ld * COLUMNS, whole, &seed), v->ld * COLUMNS, size);
    }
    return s;
}

static void close_side(side *s) {
    plu_csr_free(s->space, &s->a.a);
    plu_space_free(s->space, s->a.row_scale);
    plu_space_free(s->space, s->a.col_scale);
    for (int k = 0; k < 3; k++) plu_space_free(s->space, s->vectors[k].values);
}

static bool same_values(const side *sides, const void *first, const void *second, plu_type type, int64_t count) {
    double complex *values[2];
    for (int k = 0; k < 2; k++) {
        void *host = zeros(count, plu_type_size(type));
        must(&sides[k], plu_space_copy(sides[k].space, host, PLU_HOST, k ? second : first, sides[k].space->memory,
                                       (size_t)count * plu_type_size(type)));
        values[k] = widen(type, host, count);
        free(host);
    }
    int64_t same = 0;
    while (same < count && values[0][same] == values[1][same]) same++;
    free(values[0]);
    free(values[1]);
    return same == count;
}

static bool same_scales(const side *s) {
    return same_values(s, s[0].a.row_scale, s[1].a.row_scale, PLU_DOUBLE, ORDER) &&
           same_values(s, s[0].a.col_scale, s[1].a.col_scale, PLU_DOUBLE, ORDER);
}

static bool same_results(const side *s) {
    return same_values(s, s[0].vectors[2].values, s[1].vectors[2].values, s->a.a.type, (int64_t)ORDER * COLUMNS);
}

static void compare_scales(const side *s) {
    plu_value_faults faults[2];
    bool changed = false;
    for (int k = 0; k < 2; k++) must(&s[k], s[k].kernels->equilibrate(s[k].space, &s[k].a, NULL, true, &faults[k]));
    PLU_EXPECT(same_scales(s) && memcmp(faults, faults + 1, sizeof *faults) == 0);
    for (int k = 0; k < 2; k++) must(&s[k], s[k].kernels->rescale_rows(s[k].space, &s[k].a, 0, &faults[k], &changed));
    PLU_EXPECT(same_scales(s) && memcmp(faults, faults + 1, sizeof *faults) == 0);
}

static void compare_products(const side *s) {
    plu_residual_norms norms[2][COLUMNS];
    for (int k = 0; k < 2; k++) {
        const plu_block *v = s[k].vectors;
        must(&s[k],
             s[k].kernels->residual(s[k].space, &(plu_residual_job){&s[k].a.a, .b = v[0], v[1], v[2]}, norms[k]));
    }
    PLU_EXPECT(same_results(s));
    for (int c = 0; c < COLUMNS; c++)
        PLU_EXPECT(norms[0][c].product == norms[1][c].product && norms[0][c].unscaled_rhs == norms[1][c].unscaled_rhs &&
                   fabs(norms[0][c].unscaled_residual - norms[1][c].unscaled_residual) <=
                       1e-15 * norms[0][c].unscaled_residual &&
                   fabs(norms[0][c].residual - norms[1][c].residual) <= 1e-15 * norms[0][c].residual);
    for (int k = 0; k < 2; k++)
        must(&s[k], s[k].kernels->multiply(s[k].space, &s[k].a.a, true, 2, s[k].vectors[1].values, -1,
                                           s[k].vectors[2].values));
    PLU_EXPECT(same_results(s));
}

int main(int argc, char **argv) {
    (void)plu_test_device(argc, argv);
    plu_context context;
    plu_context_init(&context, NULL);
    plu_space host = plu_host_space(&context), gpu;
    PLU_REQUIRE(plu_gpu_open(&context, &gpu) == PLU_OK);
    for (int k = 0; k < 5; k++) {
        const bool whole = k < 4; /* the last round has sums that round, and must do so alike on two runs */
        const plu_type type = whole ? (plu_type)k : PLU_DOUBLE;
        side sides[] = {open_side(whole ? &host : &gpu, type, whole), open_side(&gpu, type, whole)};
        compare_scales(sides);
        compare_products(sides);
        close_side(&sides[0]);
        close_side(&sides[1]);
    }
    gpu.ops->close(&gpu);
    return plu_test_finish();
}
