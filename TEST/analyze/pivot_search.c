/* pivot_search.c: checks that a plan made from searched pivots can be eliminated stably with no interchange. */
#include "analyze/pivot_search.h"
#include "samples.h"
#include "support/check.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 600 };
static const double TINY = 1e-11;

static plu_context context;
static int32_t row_of_col[MOST], order[MOST], lost[MOST];
static plu_pivot_sequence sequence = {.row_of_col = row_of_col, .order = order, .lost_cols = lost};

typedef struct {
    plu_scaled a;
    plu_plan plan;
} problem;

static plu_status search(plu_context *used, void *data) {
    const problem *p = data;
    return plu_pivot_search(used, &p->a, &p->plan, false, TINY, &sequence);
}

static void check_search(plu_csr a, const int32_t *first_order, int32_t nullity, bool refuse) {
    problem p = {.a = sample_unscaled(a)};
    PLU_REQUIRE(plan_matrix(&context, &a, NULL, first_order, &p.plan) == PLU_OK);
    if (refuse) refuse_each_allocation(search, &p);
    PLU_REQUIRE(search(&context, &p) == PLU_OK);
    PLU_REQUIRE(is_permutation(a.rows, order) && is_permutation(a.rows, row_of_col));
    PLU_EXPECT_THAT(sequence.lost == nullity, "%d columns lost, not %d", sequence.lost, nullity);
    plu_plan_free(&context, &p.plan);
    PLU_REQUIRE(plan_matrix(&context, &a, row_of_col, order, &p.plan) == PLU_OK);
    elimination seen = eliminate_in_place(&a, &p.plan, lost, sequence.lost);
    PLU_EXPECT_THAT(seen.largest_multiplier < 8.01 && seen.smallest_pivot > TINY, "multiplier %g, pivot %g",
                    seen.largest_multiplier, seen.smallest_pivot);
    plu_plan_free(&context, &p.plan);
    sample_free_scaled(&p.a);
}

/* A dominant entry per row hides off the diagonal. Then `nullity` rows become copies of others. */
static void test_random(void) {
    uint64_t seed = 5;
    int64_t delayed = 0;
    for (int trial = 0; trial < 120; trial++) {
        int32_t n = trial < 3 ? trial : (int32_t)plu_test_below(&seed, trial % 40 ? 150 : MOST);
        plu_type type = (plu_type)(trial % 4);
        int32_t nullity = plu_is_complex(type) ? 0 : PLU_MIN(trial % 3, n / 2);
        int32_t *hidden = sample_permutation(&seed, n), *first_order = sample_permutation(&seed, n);
        double *dense = sample_random(&seed, n, 1 + trial % 5);
        for (int32_t i = 0; i < n; i++) dense[i * n + hidden[i]] = 3;
        memcpy(dense, dense + (int64_t)(n - nullity) * n, (size_t)nullity * n * sizeof *dense);
        plu_csr a = sample_compress(n, dense);
        sample_retype(&seed, type, &a);
        check_search(a, first_order, nullity, trial == 5);
        delayed += sequence.delayed;
        free(dense);
        free(hidden);
        free(first_order);
    }
    PLU_EXPECT(delayed > 0);
}

/* A dominant diagonal needs neither delay nor interchange. */
static void test_grid(void) {
    int32_t m = 20, *first_order = sample_grid_order(m);
    check_search(sample_grid(m), first_order, 0, false);
    PLU_EXPECT(sequence.delayed == 0);
    for (int32_t j = 0; j < m * m; j++) PLU_EXPECT(row_of_col[j] == j);
    free(first_order);
}

/* The open rows are much the largest, which must not count against the pivots. */
static void test_open(void) {
    uint64_t seed = 6;
    int32_t n = 120, open = 9, closed = n - open;
    int32_t *hidden = sample_permutation(&seed, closed), *natural = sample_permutation(NULL, n);
    double *dense = sample_random(&seed, n, 2);
    for (int32_t i = 0; i < closed; i++) {
        dense[i * n + hidden[i]] = 3;
        dense[(closed + i % open) * n + i] = 1e3;
    }
    problem p = {.a = sample_unscaled(sample_compress(n, dense))};
    PLU_REQUIRE(plan_open(&context, &p.a.a, NULL, natural, open, &p.plan) == PLU_OK);
    PLU_REQUIRE(search(&context, &p) == PLU_OK && is_permutation(n, order) && sequence.lost == 0);
    for (int32_t k = closed; k < n; k++) PLU_EXPECT(order[k] == k && row_of_col[k] == k);
    plu_plan_free(&context, &p.plan);
    PLU_REQUIRE(plan_open(&context, &p.a.a, row_of_col, order, open, &p.plan) == PLU_OK);
    PLU_EXPECT(eliminate_in_place(&p.a.a, &p.plan, NULL, 0).largest_multiplier < 8.01);
    plu_plan_free(&context, &p.plan);
    sample_free_scaled(&p.a);
    free(dense);
    free(hidden);
    free(natural);
}

int main(void) {
    plu_context_init(&context, NULL);
    test_random();
    test_grid();
    test_open();
    return plu_test_finish();
}
