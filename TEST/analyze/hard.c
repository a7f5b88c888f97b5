/* hard.c: the remedies of analysis on matrices that defeat static pivoting. */
#include "analyze/matching.h"
#include "analyze/ordering.h"
#include "analyze/pivot_search.h"
#include "analyze/postpone.h"
#include "matrix/gallery.h"
#include "panellu_io.h"
#include "samples.h"
#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>

static plu_context context;

static void order_by_metis(const plu_csr *a, const int32_t *row_of_col, int32_t *order) {
    plu_graph graph;
    PLU_REQUIRE(plu_graph_build(&context, a, row_of_col, &graph) == PLU_OK);
    PLU_REQUIRE(plu_order_metis(&context, &graph, order) == PLU_OK);
    plu_graph_free(&context, &graph);
}

/* Returns the size of the factors, and if `seen` is not NULL eliminates A. */
static int64_t try_order(const plu_csr *a, const int32_t *row_of_col, const int32_t *order, elimination *seen) {
    plu_plan plan;
    PLU_REQUIRE(plan_matrix(&context, a, row_of_col, order, &plan) == PLU_OK);
    int64_t size = plan.layout.size;
    if (seen) *seen = eliminate_in_place(a, &plan, NULL, 0);
    plu_plan_free(&context, &plan);
    return size;
}

/* Postponed pressures all get pivots, for less fill than a matching causes. */
static void test_stokes(const char *name, bool eliminate) {
    plu_csr k;
    plu_space host = plu_host_space(&context);
    PLU_REQUIRE(plu_gallery(&context, name, &k) == PLU_OK);
    plu_scaled a = sample_unscaled(k);
    int32_t *order = sample_permutation(NULL, k.rows), *rows = sample_permutation(NULL, k.rows);
    bool *weak = calloc((size_t)k.rows, sizeof *weak);
    elimination seen = {0};
    PLU_REQUIRE(weak && plu_find_weak(&context, &a, 0.01, weak) > 0);
    order_by_metis(&k, NULL, order);
    int64_t plain = try_order(&k, NULL, order, NULL);
    PLU_REQUIRE(plu_postpone(&context, &a, false, weak, order) == PLU_OK);
    int64_t postponed = try_order(&k, NULL, order, eliminate ? &seen : NULL);
    if (eliminate) PLU_EXPECT_THAT(seen.smallest_pivot > 1e-5, "a pivot of %g", seen.smallest_pivot);
    plu_matching matching = {.row_of_col = rows, .row_scale = a.row_scale, .col_scale = a.col_scale};
    PLU_REQUIRE(plu_match(&context, &k, &matching) == PLU_OK && matching.deficiency == 0);
    order_by_metis(&k, rows, order);
    int64_t matched = try_order(&k, rows, order, NULL);
    printf("%s: entries %" PRId64 ", postponed %" PRId64 ", matched %" PRId64 "\n", name, plain, postponed, matched);
    PLU_EXPECT(postponed < matched && postponed < plain * 3 / 2);
    plu_csr_free(&host, &k);
    free(a.row_scale);
    free(order);
    free(rows);
    free(weak);
}

static plu_csr read_matrix(const char *name) {
    char path[1024];
    plu_system *system = NULL;
    (void)snprintf(path, sizeof path, "%s/solve/%s", plu_test_matrices(), name);
    PLU_REQUIRE(plu_system_create(&system) == PLU_OK && plu_system_read(system, path) == PLU_OK);
    const plu_sparse *a = plu_system_matrix(system);
    const int32_t *start = a->row, *col = a->col;
    double *dense = sample_dense((int32_t)a->rows);
    for (int64_t i = 0; i < a->rows; i++)
        for (int32_t p = start[i]; p < start[i + 1]; p++) dense[i * a->rows + col[p]] = ((const double *)a->values)[p];
    plu_csr copy = sample_compress((int32_t)a->rows, dense);
    plu_system_destroy(system);
    free(dense);
    return copy;
}

/* Matches A, and scales it in place. */
static void match(const plu_csr *a, int32_t *rows) {
    double *scales = calloc(2 * (size_t)a->rows, sizeof *scales), *values = a->values;
    plu_matching matching = {.row_of_col = rows, .row_scale = scales, .col_scale = scales + a->rows};
    PLU_REQUIRE(scales && plu_match(&context, a, &matching) == PLU_OK && matching.deficiency == 0);
    for (int32_t i = 0; i < a->rows; i++)
        for (int64_t p = a->start[i]; p < a->start[i + 1]; p++) values[p] *= scales[i] * scales[a->rows + a->col[p]];
    free(scales);
}

/* Matching alone leaves huge multipliers; the search bounds them. */
static void test_search(const char *name) {
    plu_scaled a = sample_unscaled(read_matrix(name));
    int32_t *order = sample_permutation(NULL, a.a.rows), *rows = sample_permutation(NULL, a.a.rows);
    plu_pivot_sequence sequence = {.row_of_col = rows, .order = order};
    plu_plan plan;
    elimination before, after;
    match(&a.a, rows);
    order_by_metis(&a.a, rows, order);
    int64_t matched = try_order(&a.a, rows, order, &before);
    PLU_REQUIRE(plan_matrix(&context, &a.a, rows, order, &plan) == PLU_OK);
    PLU_REQUIRE(plu_pivot_search(&context, &a, &plan, false, 1e-15, &sequence) == PLU_OK && sequence.lost == 0);
    int64_t searched = try_order(&a.a, rows, order, &after);
    printf("%s: multipliers %.3g to %.3g, pivots %.3g to %.3g, entries %" PRId64 " to %" PRId64 "\n", name,
           before.largest_multiplier, after.largest_multiplier, before.smallest_pivot, after.smallest_pivot, matched,
           searched);
    PLU_EXPECT(before.largest_multiplier > 1e3 || before.smallest_pivot == 0);
    PLU_EXPECT(after.largest_multiplier < 8.1 && after.smallest_pivot > 1e-15 && searched < 3 * matched);
    plu_plan_free(&context, &plan);
    sample_free_scaled(&a);
    free(order);
    free(rows);
}

/* An argument names another Stokes system, whose fill is then reported. */
int main(int argc, char **argv) {
    plu_context_init(&context, NULL);
    test_stokes("stokes2d_16", true);
    test_stokes(argc > 1 ? argv[1] : "stokes2d_60", false);
    test_search("nnc1374.mtx.gz");
    test_search("plskz362.mtx.gz");
    return plu_test_finish();
}
