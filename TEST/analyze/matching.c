/* matching.c: checks matchings by their scales, which prove them best, and against exhaustive search. */
#include "analyze/matching.h"
#include "analyze/magnitude.h"
#include "samples.h"
#include "support/check.h"

#include <stdlib.h>

enum { MOST = 3000 };

static plu_context context;

typedef struct {
    int32_t row_of_col[MOST], rows[MOST], cols[MOST];
    double row_scale[MOST], col_scale[MOST];
    plu_matching matching;
} outcome;

static outcome out;

static plu_status match(plu_context *used, void *a) {
    out.matching =
        (plu_matching){out.row_of_col, out.row_scale, out.col_scale, NULL, -1, out.rows, .unmatched_cols = out.cols};
    return plu_match(used, a, &out.matching);
}

static bool is_power_of_two(double x) {
    int exponent = 0;
    return frexp(x, &exponent) == 0.5;
}

/* Returns log2 of the matched product, and counts the matched entries. */
static double check_scales(const plu_csr *a, bool proving, int32_t *matched) {
    double sum = 0;
    *matched = 0;
    PLU_REQUIRE(is_permutation(a->rows, out.row_of_col));
    for (int32_t i = 0; i < a->rows; i++) {
        PLU_EXPECT(is_power_of_two(out.row_scale[i]) && is_power_of_two(out.col_scale[i]));
        for (int64_t p = a->start[i]; p < a->start[i + 1]; p++) {
            double size = plu_magnitude(a, p), scaled = size * out.row_scale[i] * out.col_scale[a->col[p]];
            PLU_EXPECT(scaled <= 2.0001);
            if (out.row_of_col[a->col[p]] != i || size == 0) continue;
            if (proving) PLU_EXPECT(scaled >= 0.4999);
            sum += log2(size);
            ++*matched;
        }
    }
    return sum;
}

/* The best over all subsets of columns, row by row: each matched entry earns BONUS, and its log2. */
static const double BONUS = 1e4;
static double best_score(int32_t n, const double *dense) {
    double best[1 << 10] = {0};
    for (int32_t i = 0; i < n; i++)
        for (int set = (1 << n) - 1; set > 0; set--)
            for (int32_t j = 0; j < n; j++)
                if ((set >> j & 1) && fabs(dense[i * n + j]) > 0)
                    best[set] = fmax(best[set], best[set ^ (1 << j)] + BONUS + log2(fabs(dense[i * n + j])));
    return best[(1 << n) - 1];
}

/* Half of the matrices have few distinct values, and so many ties and stored zeros. */
static void roughen(uint64_t *seed, bool ties, int32_t n, double *dense) {
    for (int32_t k = 0; k < n * n; k++)
        dense[k] = ties ? round(3 * dense[k]) : dense[k] * pow(10, 3 * plu_test_uniform(seed));
}

static void test_small(void) {
    uint64_t seed = 2;
    int singular = 0;
    for (int trial = 0; trial < 2000; trial++) {
        int32_t n = trial % 11, matched = 0;
        double *dense = sample_random(&seed, n, 4);
        roughen(&seed, trial % 8 < 4, n, dense);
        plu_csr a = sample_compress(n, dense);
        sample_retype(&seed, (plu_type)(trial % 4), &a);
        PLU_REQUIRE(match(&context, &a) == PLU_OK);
        int32_t deficiency = out.matching.deficiency;
        double sum = check_scales(&a, deficiency == 0, &matched), best = best_score(n, dense);
        PLU_EXPECT(matched == n - deficiency && matched == lround(best / BONUS));
        if (deficiency == 0) PLU_EXPECT(fabs(n * BONUS + sum - best) < 1e-3);
        for (int32_t k = 0; k < deficiency; k++) {
            PLU_EXPECT(out.row_of_col[out.cols[k]] == out.rows[k] && !(fabs(dense[out.rows[k] * n + out.cols[k]]) > 0));
            PLU_EXPECT(k == 0 || (out.rows[k] > out.rows[k - 1] && out.cols[k] > out.cols[k - 1]));
        }
        singular += deficiency > 0;
        if (trial == 10) refuse_each_allocation(match, &a);
        sample_free(&a);
        free(dense);
    }
    PLU_EXPECT(singular > 200 && singular < 1800);
}

static void test_large(void) {
    uint64_t seed = 3;
    for (int trial = 0; trial < 20; trial++) {
        int32_t n = 400, matched = 0, *hidden = sample_permutation(&seed, n);
        double *dense = sample_random(&seed, n, 2 + trial);
        roughen(&seed, trial % 2, n, dense);
        for (int32_t i = 0; i < n; i++) dense[i * n + hidden[i]] = 0.5;
        plu_csr a = sample_compress(n, dense);
        PLU_REQUIRE(match(&context, &a) == PLU_OK);
        check_scales(&a, true, &matched);
        PLU_EXPECT(matched == n && out.matching.deficiency == 0);
        sample_free(&a);
        free(dense);
        free(hidden);
    }
}

/* The scales that prove this diagonal best would span 1e6000. */
static void test_graded_chain(void) {
    int32_t n = 1000, matched = 0;
    double *dense = sample_dense(n);
    for (int32_t i = 0; i < n; i++) dense[i * n + i] = 1;
    for (int32_t i = 1; i < n; i++) dense[i * n + i - 1] = 1e6;
    plu_csr a = sample_compress(n, dense);
    PLU_REQUIRE(match(&context, &a) == PLU_OK);
    check_scales(&a, false, &matched);
    PLU_EXPECT(matched == n);
    sample_free(&a);
    free(dense);
}

int main(void) {
    plu_context_init(&context, NULL);
    test_small();
    test_large();
    test_graded_chain();
    return plu_test_finish();
}
