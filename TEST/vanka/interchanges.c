/* interchanges.c: well-conditioned macros of every class of sizes that only row interchanges invert accurately. */
#include "fixtures.h"

#include <math.h>

/* A unit diagonal, which the equilibration keeps, and 1e10 along one random cycle. The other entries stay below
 * 10^decades: with 0 the cycle's is the only candidate above the diagonal entry, and with 9 most are poor ones. */
static void fill_block(uint64_t *seed, int32_t size, int decades, double *block, int32_t row_length) {
    int32_t *next = zeros(size, sizeof *next);
    for (int32_t i = 1; i < size; i++) {
        int64_t earlier = plu_test_below(seed, i);
        next[i] = next[earlier], next[earlier] = i;
    }
    for (int32_t i = 0; i < size; i++)
        for (int32_t j = 0; j < size; j++) {
            double other = plu_test_uniform(seed) * pow(10, (double)plu_test_below(seed, decades + 1));
            block[i * row_length + j] = (float)(i == j ? 1 : j == next[i] ? 1e10 : other);
        }
}

/* K is block diagonal with a macro for each block, so that W K = I. There are enough macros to fill several warps. */
static void test_class(plu_type type, int32_t largest, double tolerance) {
    uint64_t seed = (uint64_t)largest;
    int32_t count = largest <= 16 ? 14 : 4, *start = zeros(count + 1, sizeof *start);
    for (int32_t m = 0; m < count; m++) start[m + 1] = start[m] + largest - (m % 3 == 2);
    int32_t n = start[count], *index = zeros(n, sizeof *index);
    double *k = zeros(n * n, sizeof *k);
    for (int32_t i = 0; i < n; i++) index[i] = i;
    for (int32_t m = 0; m < count; m++)
        fill_block(&seed, start[m + 1] - start[m], m % 2 * 9, k + start[m] * (n + 1), n);

    const plu_macros macros = {.count = count, .start = start, .index = index};
    const plu_sparse host = compressed(n, n, k), view = placed_matrix(&host, type, PLU_INT32);
    plu_vanka *vanka = new_vanka("1", NULL);
    VANKA_OK(vanka, plu_vanka_set_macros(vanka, 1, &macros));
    VANKA_OK(vanka, plu_vanka_setup(vanka, &view));
    PLU_EXPECT_THAT(vanka_result(vanka, "masked") == 0, "macros of %d are masked", (int)largest);

    const double *w = dense_w(vanka, type);
    double *product = zeros(n * n, sizeof *product), *identity = zeros(n * n, sizeof *identity);
    for (int32_t i = 0; i < n; i++) identity[i * (n + 1)] = 1;
    for (int32_t e = 0; e < n * n; e++)
        for (int32_t j = 0; j < n && w[e] != 0; j++) product[e / n * n + j] += w[e] * k[e % n * n + j];
    double error = distance(n * n, product, identity);
    PLU_EXPECT_THAT(error < tolerance, "W K is off by %g for macros of %d", error, (int)largest);
    plu_vanka_destroy(vanka);
    tidy();
}

int main(int argc, char **argv) {
    static const int32_t classes[] = {5, 6, 8, 12, 16, 24, 32, 48, 64, 96, 100};
    begin(argc, argv);
    for (size_t c = 0; c < sizeof classes / sizeof *classes; c++) {
        test_class(PLU_DOUBLE, classes[c], 1e-14);
        test_class(PLU_FLOAT, classes[c], 2e-7);
    }
    return finish();
}
