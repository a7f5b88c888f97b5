/* postpone.c: checks that saddle points can be eliminated in a postponed order, and not in the given one. */
#include "analyze/postpone.h"
#include "analyze/ordering.h"
#include "samples.h"
#include "support/check.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 1000 };

static plu_context context;
static bool weak[MOST];
static int orders, broken_orders;

/* Flow on the edges of an m x m grid, with a pressure at each point but the last. The flows come first. */
static plu_csr network(int32_t m) {
    int32_t flows = 2 * m * (m - 1), n = flows + m * m - 1, flow = 0;
    double *dense = sample_dense(n);
    for (int32_t k = 0; k < 2 * m * m; k++) {
        int32_t from = k / 2, to = from + (k % 2 ? m : 1);
        if (to >= m * m || (k % 2 == 0 && to % m == 0)) continue;
        dense[flow * n + flow] = 4;
        if (flow >= 2) dense[flow * n + flow - 2] = dense[(flow - 2) * n + flow] = -1;
        dense[flow * n + flows + from] = dense[(flows + from) * n + flow] = 1;
        if (flows + to < n) dense[flow * n + flows + to] = dense[(flows + to) * n + flow] = -1;
        flow++;
    }
    plu_csr a = sample_compress(n, dense);
    free(dense);
    return a;
}

/* A diagonal Hessian under n / 3 constraints of several unknowns each, whose block holds stored zeros. */
static plu_csr constrained(uint64_t *seed, int32_t n) {
    int32_t free_count = n - n / 3;
    double *dense = sample_dense(n);
    for (int32_t i = 0; i < n; i++) dense[i * n + i] = i < free_count;
    for (int32_t i = free_count; i < n; i++) {
        for (int k = 0; k < 4; k++) {
            int64_t j = k == 0 ? i - free_count : plu_test_below(seed, free_count);
            dense[(int64_t)i * n + j] = dense[j * n + i] = 0.6 + 0.4 * plu_test_uniform(seed);
        }
    }
    plu_csr a = sample_compress(n, dense);
    free(dense);
    return a;
}

static double smallest_pivot(const plu_csr *a, const int32_t *order) {
    plu_plan plan;
    PLU_REQUIRE(plan_matrix(&context, a, NULL, order, &plan) == PLU_OK);
    double smallest = eliminate_in_place(a, &plan, NULL, 0).smallest_pivot;
    plu_plan_free(&context, &plan);
    return smallest;
}

static void check_postponed(const plu_scaled *a, const int32_t *given, double least) {
    int32_t n = a->a.rows, order[MOST];
    memcpy(order, given, (size_t)n * sizeof *order);
    orders++;
    broken_orders += smallest_pivot(&a->a, order) < 1e-12;
    PLU_REQUIRE(plu_postpone(&context, a, false, weak, order) == PLU_OK && is_permutation(n, order));
    double smallest = smallest_pivot(&a->a, order);
    PLU_EXPECT_THAT(smallest > least, "a pivot of %g", smallest);
    for (int32_t k = 0, next = 0; k < n; k++) {
        if (weak[given[k]]) continue;
        while (weak[order[next]]) next++;
        PLU_EXPECT(order[next++] == given[k]);
    }
}

static void check_orders(uint64_t *seed, plu_csr matrix, int32_t weak_count, double least) {
    plu_scaled a = sample_unscaled(matrix);
    int32_t n = matrix.rows, *order = sample_permutation(NULL, n);
    PLU_EXPECT(plu_find_weak(&context, &a, 0.01, weak) == weak_count && !weak[0] && weak[n - 1]);
    PLU_REQUIRE(plu_postpone(&context, &a, false, weak, order) == PLU_OK);
    for (int32_t k = 0; k < n; k++) PLU_EXPECT(order[k] == k); /* the weak ones were last already */
    free(order);
    order = sample_permutation(seed, n);
    check_postponed(&a, order, least);
    plu_graph graph;
    PLU_REQUIRE(plu_graph_build(&context, &matrix, NULL, &graph) == PLU_OK);
    PLU_REQUIRE(plu_order_metis(&context, &graph, order) == PLU_OK);
    check_postponed(&a, order, least);
    plu_graph_free(&context, &graph);
    sample_free_scaled(&a);
    free(order);
}

static plu_status postpone_natural(plu_context *counted, void *data) {
    const plu_scaled *a = data;
    int32_t *order = sample_permutation(NULL, a->a.rows);
    plu_find_weak(counted, a, 0.01, weak);
    plu_status status = plu_postpone(counted, a, false, weak, order);
    free(order);
    return status;
}

int main(void) {
    uint64_t seed = 4;
    plu_context_init(&context, NULL);
    for (int32_t m = 8; m <= 16; m += 2) check_orders(&seed, network(m), m * m - 1, 1e-3);
    for (int32_t n = 90; n <= 450; n += 90) check_orders(&seed, constrained(&seed, n), n / 3, 1e-9);
    PLU_EXPECT(broken_orders > orders * 3 / 4); /* METIS may meet no zero pivot by luck */
    plu_scaled a = sample_unscaled(network(4));
    refuse_each_allocation(postpone_natural, &a);
    sample_free_scaled(&a);
    return plu_test_finish();
}
