/* dense.c: the CPU's steps on tiles, with the loops of every instruction set that this processor runs, and not only
 * the widest, which the back end takes. Compiled once per scalar type. */
#include "cpu/dense.h"
#include "model.h"
#include "support/check.h"

#include <stdlib.h>
#include <string.h>

/* Exactly as large as its contents, so that a sanitizer sees any access beyond them. */
static plu_scalar *random_matrix(uint64_t *seed, int rows, int columns) {
    plu_scalar *a = malloc((size_t)(rows * columns) * sizeof *a);
    PLU_REQUIRE(a != NULL);
    for (int k = 0; k < rows * columns; k++) a[k] = (plu_scalar)random_scalar(seed, PLU_COMPLEX);
    return a;
}

/* Whether C = A B, for an m x k matrix A. */
static bool is_product(int m, int n, int k, plu_view c, plu_view a, plu_view b) {
    for (int i = 0; i < m; i++) {
        for (int j = 0; j < n; j++) {
            plu_wide sum = 0;
            for (int l = 0; l < k; l++) sum += (plu_wide)*plu_view_from(a, i, l).at * *plu_view_from(b, l, j).at;
            if (!(plu_abs1(sum - *plu_view_from(c, i, j).at) <= 8 * (k + 1) * plu_epsilon(PLU_TYPE))) return false;
        }
    }
    return true;
}

static void test_form(const plu_micro *micro, bool packed, bool fresh, bool transposed, int m, int n, int k,
                      uint64_t *seed) {
    uint64_t again = *seed;
    plu_scalar *c = random_matrix(seed, m, n), *change = random_matrix(&again, m, n);
    plu_scalar *a = random_matrix(seed, m, k), *b = random_matrix(seed, k, n);
    plu_view right = transposed ? plu_transposed(plu_columns(b, n)) : plu_columns(b, k);
    const plu_product product = {m, n, k, a, m, right, c, m, fresh};
    if (packed)
        micro->packed_product(&product, micro->packing);
    else
        PLU_NAME(dense_product)(micro, &product);
    for (int i = 0; i < m * n; i++) change[i] = (fresh ? 0 : change[i]) - c[i];
    PLU_EXPECT_THAT(is_product(m, n, k, plu_columns(change, m), plu_columns(a, m), right),
                    "type %d: product %d x %d x %d", PLU_TYPE, m, n, k);
    free(a);
    free(b);
    free(c);
    free(change);
}

static void test_product(const plu_micro *micro, bool packed, int m, int n, int k, uint64_t *seed) {
    for (int form = 0; form < 4; form++) test_form(micro, packed, form & 1, form & 2, m, n, k, seed);
}

static void split_factors(const plu_diagonal *d, plu_scalar *lower, plu_scalar *upper) {
    int n = d->order;
    for (int j = 0; j < n; j++) {
        for (int i = 0; i < n; i++) {
            int window = j - j % PLU_WINDOW,
                row = i >= window && i < window + PLU_WINDOW ? window + d->pivot_record[i].row : i;
            lower[row + j * n] = i > j ? d->lu[i + j * n] : i == j;
            upper[i + j * n] = i > j ? 0 : d->lu[i + j * n];
        }
    }
}

static void test_divisions(const plu_micro *micro, const plu_diagonal *d, plu_view lower, plu_view upper, int m,
                           uint64_t seed) {
    int n = d->order;
    const plu_view triangles[] = {[PLU_BY_U] = upper,
                                  [PLU_BY_L_TRANSPOSED] = plu_transposed(lower),
                                  [PLU_BY_L] = lower,
                                  [PLU_BY_U_TRANSPOSED] = plu_transposed(upper)};
    plu_scalar *b = random_matrix(&seed, m, n), *x = random_matrix(&seed, m, n);
    for (plu_triangle by = PLU_BY_U; by <= PLU_BY_U_TRANSPOSED; by++) {
        memcpy(x, b, (size_t)(m * n) * sizeof *x);
        PLU_NAME(dense_trsm)(micro, d, by, m, x, m);
        PLU_EXPECT_THAT(is_product(m, n, n, plu_columns(b, m), plu_columns(x, m), triangles[by]),
                        "type %d: division %d of %d x %d", PLU_TYPE, by, m, n);
    }
    memcpy(x, b, (size_t)(m * n) * sizeof *x);
    PLU_NAME(dense_trsm_left)(micro, d, m, x, n);
    PLU_EXPECT(is_product(n, m, n, plu_columns(b, n), lower, plu_columns(x, n)));
    free(b);
    free(x);
}

/* The large entries are on each window's antidiagonal. */
static void test_tile(const plu_micro *micro, int n, uint64_t *seed) {
    plu_scalar *a = random_matrix(seed, n, n), *lower = random_matrix(seed, n, n), *upper = random_matrix(seed, n, n);
    plu_diagonal d = {n, random_matrix(seed, n, n), n, zeros(n, sizeof(plu_pivot))};
    for (int k = 0; k < n * n; k++) a[k] /= 16;
    for (int j = 0; j < n; j++) a[PLU_MIN(n, j - j % PLU_WINDOW + PLU_WINDOW) - 1 - j % PLU_WINDOW + j * n] += 2;
    memcpy(d.lu, a, (size_t)(n * n) * sizeof *a);
    plu_pivot_summary summary = {.smallest = INFINITY};
    PLU_NAME(dense_factor)(micro, &d, (plu_pivoting){&MODEL_RULE, &summary, 0, true});
    split_factors(&d, lower, upper);
    PLU_EXPECT_THAT(is_product(n, n, n, plu_columns(a, n), plu_columns(lower, n), plu_columns(upper, n)) &&
                        summary.interchanged == n / 2,
                    "type %d: tile of order %d", PLU_TYPE, n);
    test_divisions(micro, &d, plu_columns(lower, n), plu_columns(upper, n), 1, *seed);
    test_divisions(micro, &d, plu_columns(lower, n), plu_columns(upper, n), 71 - n, *seed);
    free(a);
    free(lower);
    free(upper);
    free(d.lu);
    free(d.pivot_record);
}

static void test_loops(const plu_micro *table) {
    uint64_t seed = 1;
    plu_micro own = *table, *micro = &own;
    own.packing = malloc(PLU_PACKING_BYTES);
    PLU_REQUIRE(own.packing != NULL);
    /* Each side in turn spans several packed blocks. */
    test_product(micro, true, 531, 7, 5, &seed);
    test_product(micro, true, 3, 1039, 9, &seed);
    test_product(micro, true, 19, 13, 521, &seed);
    test_product(micro, false, 131, 67, 140, &seed);
    for (int size = 1; size <= 70; size++) {
        test_product(micro, true, size, 1 + size % 13, 71 - size, &seed);
        test_product(micro, false, size, 1 + size % 13, 71 - size, &seed);
        test_product(micro, false, 1, size, 71 - size, &seed);
        if (size <= 36 || size % 5 == 0) test_tile(micro, size, &seed);
    }
    free(own.packing);
}

void PLU_NAME(test_dense)(void) {
    test_loops(&PLU_NAME(micro_portable));
#ifdef __x86_64__
    if (plu_best_micro() != &PLU_NAME(micro_portable)) test_loops(&PLU_NAME(micro_avx2));
    if (plu_best_micro() == &PLU_NAME(micro_avx512)) test_loops(&PLU_NAME(micro_avx512));
#endif
}
