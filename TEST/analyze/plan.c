/* plan.c: checks graphs, costs and plans against symbolic elimination on a dense pattern. */
#include "analyze/cost.h"
#include "plan_check.h"
#include "samples.h"
#include "support/check.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static plu_context context;

/* The pattern of B + B^T without its diagonal. */
static bool *dense_graph(const plu_csr *a, const int32_t *row_of_col) {
    int32_t n = a->rows;
    bool *edge = calloc((size_t)n * n + 1, sizeof *edge);
    PLU_REQUIRE(edge != NULL);
    for (int32_t v = 0; v < n; v++) {
        int32_t i = row_of_col ? row_of_col[v] : v;
        for (int64_t p = a->start[i]; p < a->start[i + 1]; p++)
            edge[v * n + a->col[p]] = edge[a->col[p] * n + v] = a->col[p] != v;
    }
    return edge;
}

static void check_graph(const plu_graph *graph, const bool *edge) {
    int64_t p = 0;
    for (int32_t v = 0; v < graph->n; v++) {
        PLU_REQUIRE(graph->start[v] == p);
        for (int32_t w = 0; w < graph->n; w++)
            if (edge[v * graph->n + w]) PLU_REQUIRE(graph->adjacent[p++] == w);
    }
    PLU_EXPECT(graph->start[graph->n] == p);
}

/* Afterwards edge[v][w] says that w is in the column of v, and so must come later. */
static plu_cost eliminate(int32_t n, const int32_t *order, bool *edge) {
    plu_cost cost = {0};
    for (int32_t k = 0; k < n; k++) {
        const bool *column = &edge[(int64_t)order[k] * n];
        int64_t below = 0;
        for (int32_t w = 0; w < n; w++) {
            if (!column[w]) continue;
            below++;
            for (int32_t x = 0; x < n; x++) edge[w * n + x] |= column[x];
            edge[w * n + w] = edge[w * n + order[k]] = false;
        }
        cost.entries += 2 * below + 1;
        cost.flops += (double)(below + 2 * below * below);
    }
    return cost;
}

/* Every entry of the eliminated pattern has its place, unless it is open. */
static void check_fill(const plu_csr *a, const int32_t *row_of_col, const int32_t *order, int32_t open,
                       const bool *edge) {
    int32_t n = a->rows;
    plu_plan plan;
    PLU_REQUIRE(plan_open(&context, a, row_of_col, order, open, &plan) == PLU_OK && plan.open == open);
    check_plan(a, row_of_col, &plan);
    for (int32_t k = n - open; k < n; k++) PLU_EXPECT(plan.col_position[order[k]] == k);
    for (int32_t k = 0; k < n * n; k++) {
        int32_t col = plan.col_position[k / n], row = plan.col_position[k % n];
        if (edge[k] && col < n - open) PLU_REQUIRE(col < row && offset_of(&plan, row, col) >= 0);
    }
    plu_plan_free(&context, &plan);
}

static void check_against_elimination(const plu_csr *a, const int32_t *row_of_col, const int32_t *order, int32_t open) {
    int32_t n = a->rows;
    plu_graph graph;
    plu_cost cost;
    bool *edge = dense_graph(a, row_of_col);
    PLU_REQUIRE(plu_graph_build(&context, a, row_of_col, &graph) == PLU_OK);
    check_graph(&graph, edge);
    plu_cost exact = eliminate(n, order, edge);
    PLU_REQUIRE(plu_order_cost(&context, &graph, order, &cost) == PLU_OK);
    PLU_EXPECT(cost.entries == exact.entries && cost.flops == exact.flops);
    check_fill(a, row_of_col, order, 0, edge);
    check_fill(a, row_of_col, order, open, edge);
    plu_graph_free(&context, &graph);
    free(edge);
}

/* Every third has a few dense rows at the end of the order, under which siblings are merged. */
static void test_random_patterns(void) {
    uint64_t seed = 1;
    for (int trial = 0; trial < 300; trial++) {
        int32_t n = trial < 4 ? trial : (int32_t)plu_test_below(&seed, 200);
        bool hubs = trial % 3 == 0;
        double *dense = sample_random(&seed, n, hubs ? 0.2 : 2 + 2 * plu_test_uniform(&seed));
        for (int32_t k = 0; hubs && k < PLU_MIN(n, 1 + trial % 5) * n; k++)
            if (plu_test_below(&seed, 3) > 0) dense[n * n - 1 - k] = 1;
        plu_csr a = sample_compress(n, dense);
        int32_t *order = sample_permutation(hubs ? NULL : &seed, n), *rows = sample_permutation(&seed, n);
        check_against_elimination(&a, trial % 2 && !hubs ? rows : NULL, order,
                                  trial % 50 ? (int32_t)plu_test_below(&seed, n / 3 + 1) : n);
        sample_free(&a);
        free(dense);
        free(order);
        free(rows);
    }
}

/* Nodes of one to four unknowns. Those of a node are twins, or lack only the edges between them; a few are parted. */
static void test_twins(void) {
    uint64_t seed = 2;
    for (int trial = 0; trial < 100; trial++) {
        enum { NODES = 30 };
        int32_t node[4 * NODES], n = 0;
        for (int32_t v = 0; v < NODES; v++)
            for (int64_t copies = 1 + plu_test_below(&seed, 4); copies > 0; copies--) node[n++] = v;
        double *coarse = sample_random(&seed, NODES, 0.5 + trial % 3), *dense = sample_dense(n);
        for (int32_t v = 0; v < NODES; v++) coarse[v * NODES + v] = v % 5 ? 1 : (double)NAN;
        for (int32_t k = 0; k < n * n; k++) dense[k] = coarse[node[k / n] * NODES + node[k % n]];
        plu_csr a = sample_compress(n, dense);
        int32_t *order = sample_permutation(NULL, n);
        const int32_t moved = (int32_t)plu_test_below(&seed, n / 2);
        order[moved] = n - 1 - moved;
        order[n - 1 - moved] = moved;
        check_against_elimination(&a, NULL, order, (int32_t)plu_test_below(&seed, n / 3));
        sample_free(&a);
        free(coarse);
        free(dense);
        free(order);
    }
}

static bool same_plan(const plu_plan *a, const plu_plan *b) {
    return a->tree.front_count == b->tree.front_count && a->tree.row_count == b->tree.row_count &&
           !memcmp(a->col_position, b->col_position, (size_t)a->n * sizeof *a->col_position) &&
           !memcmp(a->tree.fronts, b->tree.fronts, (size_t)a->tree.front_count * sizeof *a->tree.fronts) &&
           !memcmp(a->tree.rows, b->tree.rows, (size_t)a->tree.row_count * sizeof *a->tree.rows) &&
           !memcmp(a->tree.relative, b->tree.relative, (size_t)a->tree.row_count * sizeof *a->tree.relative) &&
           !memcmp(a->layout.panels, b->layout.panels, (size_t)a->tree.front_count * sizeof *a->layout.panels) &&
           !memcmp(a->layout.target, b->layout.target, (size_t)a->layout.nnz * sizeof *a->layout.target);
}

/* Returns the plan, which is checked and the same at several thread counts. */
static plu_plan plan_on_threads(const plu_csr *a, const int32_t *row_of_col, const int32_t *order) {
    plu_context threaded = context;
    plu_plan serial, parallel;
    threaded.threads = 1;
    PLU_REQUIRE(plan_matrix(&threaded, a, row_of_col, order, &serial) == PLU_OK);
    check_plan(a, row_of_col, &serial);
    for (threaded.threads = 2; threaded.threads < 20; threaded.threads += 7) {
        PLU_REQUIRE(plan_matrix(&threaded, a, row_of_col, order, &parallel) == PLU_OK);
        PLU_EXPECT(same_plan(&serial, &parallel));
        plu_plan_free(&context, &parallel);
    }
    return serial;
}

/* Relaxation gives far fewer fronts than unknowns, for few more flops, in a dissection and in a band alike. */
static void test_grid(int32_t m, bool dissected, double most_entries, double most_flops) {
    plu_csr a = sample_grid(m);
    int32_t *order = dissected ? sample_grid_order(m) : sample_permutation(NULL, m * m);
    plu_graph graph;
    plu_cost cost;
    plu_plan plan = plan_on_threads(&a, NULL, order);
    PLU_REQUIRE(plu_graph_build(&context, &a, NULL, &graph) == PLU_OK);
    PLU_REQUIRE(plu_order_cost(&context, &graph, order, &cost) == PLU_OK);
    PLU_EXPECT((double)plan.layout.size < most_entries * (double)cost.entries &&
               plan.layout.flops < most_flops * cost.flops);
    PLU_EXPECT(plan.tree.front_count < plan.n / 5);
    plu_plan_free(&context, &plan);
    plu_graph_free(&context, &graph);
    sample_free(&a);
    free(order);
}

static void test_unsymmetric_on_threads(void) {
    int32_t m = 150, *order = sample_grid_order(m), *rows = sample_permutation(NULL, m * m);
    plu_csr a = sample_grid(m);
    for (int32_t v = 0; v + 1 < m * m; v += 7) {
        rows[v] = v + 1;
        rows[v + 1] = v;
    }
    plu_plan plan = plan_on_threads(&a, rows, order);
    plu_plan_free(&context, &plan);
    sample_free(&a);
    free(order);
    free(rows);
}

static void test_arrow(void) {
    int32_t n = 50000, *order = sample_permutation(NULL, n);
    plu_csr a = sample_arrow(n);
    plu_plan plan = plan_on_threads(&a, NULL, order);
    PLU_EXPECT(plan.tree.front_count == 1 && plan.layout.size == (int64_t)n * n);
    plu_plan_free(&context, &plan);
    order[0] = n - 1;
    order[n - 1] = 0;
    plan = plan_on_threads(&a, NULL, order);
    PLU_EXPECT(plan.tree.front_count < n / 15 && plan.layout.size < (int64_t)n * (PLU_WINDOW + 3));
    plu_plan_free(&context, &plan);
    sample_free(&a);
    free(order);
}

/* Checks the plan, and gives the fronts on its longest path. */
static int32_t count_levels(const plu_csr *a, const int32_t *order, plu_front_style style) {
    plu_graph graph;
    plu_plan plan;
    int32_t levels = 0;
    PLU_REQUIRE(plu_graph_build(&context, a, NULL, &graph) == PLU_OK);
    PLU_REQUIRE(plu_plan_outline(&context, &graph, &(plu_elimination){order, .style = style}, &plan) == PLU_OK);
    PLU_REQUIRE(plu_plan_targets(&context, a, &plan) == PLU_OK);
    check_plan(a, NULL, &plan);
    for (int32_t f = 0; f < plan.tree.front_count; f++) {
        int32_t depth = 0;
        for (int32_t above = f; above >= 0; above = plan.tree.fronts[above].parent) depth++;
        levels = PLU_MAX(levels, depth);
    }
    plu_plan_free(&context, &plan);
    plu_graph_free(&context, &graph);
    return levels;
}

/* Forests of long branches, with a few loops. */
static void test_few_levels(void) {
    enum { N = 400 };
    uint64_t seed = 3;
    int32_t usual = 0, few = 0, *order = sample_permutation(NULL, N);
    for (int trial = 0; trial < 30; trial++) {
        double *dense = sample_dense(N);
        for (int32_t k = 0; k < N * N; k++) dense[k] = k / N == k % N ? 1 : (double)NAN;
        for (int32_t v = 0; v < N; v++)
            for (int edges = v % 150 == 0 ? 0 : 1 + (v % 40 == 0); edges > 0; edges--)
                dense[v * N + PLU_MIN(v + 1 + plu_test_below(&seed, 1 + trial), N - 1)] = 1;
        plu_csr a = sample_compress(N, dense);
        const int32_t before = count_levels(&a, order, PLU_USUAL_FRONTS),
                      after = count_levels(&a, order, PLU_FEW_LEVELS);
        PLU_EXPECT(after <= before);
        usual += before, few += after;
        sample_free(&a);
        free(dense);
    }
    PLU_EXPECT_THAT(few < usual * 2 / 3, "%d levels for %d", few, usual);
    free(order);
}

static plu_status plan_and_free(plu_context *counted, void *a) {
    plu_plan plan;
    int32_t *order = sample_grid_order(9);
    plu_status status = plan_matrix(counted, a, NULL, order, &plan);
    if (status == PLU_OK) plu_plan_free(counted, &plan);
    free(order);
    return status;
}

int main(void) {
    plu_context_init(&context, NULL);
    test_random_patterns();
    test_twins();
    test_grid(400, true, 1.25, 1.1);
    test_grid(150, false, 1.15, 1.3);
    test_unsymmetric_on_threads();
    test_arrow();
    test_few_levels();
    plu_csr a = sample_grid(9);
    refuse_each_allocation(plan_and_free, &a);
    sample_free(&a);
    return plu_test_finish();
}
