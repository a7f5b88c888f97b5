/* thin.c: thinning leaves a sound core, counts its cost exactly, and does the same on any number of threads. */
#include "analyze/order/thin.h"
#include "analyze/etree.h"
#include "analyze/order/dissection.h"
#include "graphs.h"
#include "support/check.h"
#include "support/heap.h"

#include <stdlib.h>
#include <string.h>

static plu_graph network(int32_t n, int32_t copies) {
    edge_list list = {0};
    uint64_t seed = 1;
    add_path(&list, n);
    for (int32_t k = 0; k < n / 2; k++) {
        const int32_t v = (int32_t)plu_test_below(&seed, n - 50);
        add_edge(&list, v, v + 2 + (int32_t)plu_test_below(&seed, 40));
    }
    add_hubs(&list, n / 2, 1, &seed);
    add_isolated(&list, 10);
    repeat_rows(&list, copies);
    shuffle_rows(&list, &seed);
    return finish_graph(&list);
}

/* In any order of the core, the costs of the two parts add up to that of the whole. */
static int32_t *thin_on(int threads, const plu_graph *graph, bool shallow) {
    plu_context context;
    plu_core core;
    plu_cost rest, whole;
    int32_t *order = calloc((size_t)graph->n, sizeof *order), *count = calloc((size_t)graph->n, sizeof *count);
    plu_context_init(&context, NULL);
    context.threads = threads;
    PLU_REQUIRE(order && count && plu_thin(&context, graph, shallow, order, &core) == PLU_OK);
    PLU_EXPECT(core.graph.n < graph->n / 2);
    int32_t *last = order + graph->n - core.graph.n;
    PLU_REQUIRE(plu_order_dissection(&context, &core.graph, NULL, last) == PLU_OK);
    PLU_REQUIRE(plu_order_cost(&context, &core.graph, last, &rest) == PLU_OK);
    PLU_REQUIRE(plu_core_expand(&context, &core, graph->n, order) == PLU_OK);
    for (int32_t k = 0; k < graph->n; k++) PLU_REQUIRE(count[order[k]]++ == 0);
    PLU_REQUIRE(plu_order_cost(&context, graph, order, &whole) == PLU_OK);
    PLU_EXPECT(whole.entries == core.cost.entries + rest.entries && whole.flops == core.cost.flops + rest.flops);
    plu_core_free(&context, &core);
    free(count);
    return order;
}

static void test_network(int32_t n, int32_t copies, bool shallow) {
    plu_graph graph = network(n, copies);
    int32_t *order = thin_on(1, &graph, shallow), *again = thin_on(3, &graph, shallow);
    PLU_EXPECT(memcmp(order, again, (size_t)graph.n * sizeof *order) == 0);
    free(order);
    free(again);
    free_graph(&graph);
}

/* Minimum degree counts the cost before it puts the subtrees together. */
static void test_subtrees(void) {
    plu_graph graph = gallery_graph("cloud2d_60");
    int32_t *order = calloc((size_t)graph.n, sizeof *order);
    plu_context context;
    plu_cost counted, exact;
    plu_etree tree;
    plu_context_init(&context, NULL);
    PLU_REQUIRE(order && plu_order_min_degree(&context, &graph, order, &counted) == PLU_OK);
    PLU_REQUIRE(plu_order_cost(&context, &graph, order, &exact) == PLU_OK);
    PLU_EXPECT(counted.entries == exact.entries);
    PLU_REQUIRE(plu_etree_build(&context, &graph, &(plu_elimination){.order = order}, &tree) == PLU_OK);
    int32_t before_parent = 0;
    for (int32_t k = 0; k + 1 < graph.n; k++) before_parent += tree.parent[tree.node[k]] == tree.node[k + 1];
    for (int32_t k = 0; k < graph.n; k++) before_parent -= tree.first[k] < k;
    PLU_EXPECT_THAT(-before_parent < graph.n / 100, "%d parents do not follow a child", -before_parent);
    plu_etree_free(&context, &tree);
    free(order);
    free_graph(&graph);
}

/* Takes over the graph. */
static bool is_thinned_for_gpu(plu_graph graph) {
    int32_t *order = calloc(2 * (size_t)graph.n, sizeof *order);
    const char *method = NULL;
    plu_context context;
    plu_context_init(&context, NULL);
    PLU_REQUIRE(order && plu_order_for_gpu(&context, &graph, NULL, NULL, order, &method) == PLU_OK);
    PLU_REQUIRE(plu_order_dissection(&context, &graph, NULL, order + graph.n) == PLU_OK);
    bool thinned = memcmp(order, order + graph.n, (size_t)graph.n * sizeof *order) != 0;
    PLU_REQUIRE(plu_dissect(&context, &graph, (plu_dissection_options){.haste = PLU_HASTY_RIBBON}, order + graph.n,
                            &(plu_dissection_report){0}) == PLU_OK);
    thinned &= memcmp(order, order + graph.n, (size_t)graph.n * sizeof *order) != 0;
    free(order);
    free_graph(&graph);
    return thinned;
}

static void test_choice_for_gpu(void) {
    edge_list list = {0};
    add_path(&list, 9000);
    PLU_EXPECT(!is_thinned_for_gpu(finish_graph(&list)));
    add_grid(&list, 90, 90, 1);
    PLU_EXPECT(!is_thinned_for_gpu(finish_graph(&list)));
    add_grid(&list, 90, 90, 1);
    for (int32_t v = 0; v < 90 * 90; v += 3) add_edge(&list, v, add_isolated(&list, 1));
    PLU_EXPECT(is_thinned_for_gpu(finish_graph(&list)));
}

/* A plane grid with a vertex on every edge, as the power grid of a chip has. A `tail` has the middle vertex. */
static plu_graph mesh_with_chains(bool tail) {
    enum { SIDE = 100 };
    edge_list list = {0};
    add_isolated(&list, SIDE * SIDE);
    for (int32_t v = 0; v < SIDE * SIDE; v++) {
        for (int32_t step = 1; step <= SIDE; step *= SIDE) {
            if (v / step % SIDE == SIDE - 1) continue;
            const int32_t between = add_isolated(&list, 1);
            add_edge(&list, v, between);
            add_edge(&list, between, v + step);
        }
        if (tail && v == SIDE * SIDE / 4) add_edge(&list, v, add_path(&list, 2000));
    }
    return finish_graph(&list);
}

/* Of the choice for a GPU. */
static double flops_over_dissection(const plu_graph *graph) {
    int32_t *order = calloc((size_t)graph->n, sizeof *order);
    const char *method = NULL;
    plu_context context;
    plu_cost thinned, plain;
    plu_context_init(&context, NULL);
    PLU_REQUIRE(order && plu_order_for_gpu(&context, graph, NULL, NULL, order, &method) == PLU_OK);
    PLU_REQUIRE(plu_order_cost(&context, graph, order, &thinned) == PLU_OK);
    PLU_REQUIRE(plu_order_dissection(&context, graph, NULL, order) == PLU_OK);
    PLU_REQUIRE(plu_order_cost(&context, graph, order, &plain) == PLU_OK);
    free(order);
    return thinned.flops / plain.flops;
}

static void test_mesh_is_spared(void) {
    plu_graph graph = mesh_with_chains(false);
    const double ratio = flops_over_dissection(&graph);
    PLU_EXPECT_THAT(ratio < 1.05, "%g times the flops of a plain dissection", ratio);
    PLU_EXPECT(is_thinned_for_gpu(graph));
}

/* Each row joins a few near unknowns, and now and then a far one. Every round adds edges, though this is no mesh. */
static void test_tangle_is_thinned(void) {
    enum { UNKNOWNS = 20000, NEAR = 60 };
    edge_list list = {0};
    uint64_t seed = 1;
    add_isolated(&list, UNKNOWNS);
    for (int32_t k = 0; k < 3 * UNKNOWNS; k++) {
        const int32_t row = add_isolated(&list, 1), first = (int32_t)plu_test_below(&seed, UNKNOWNS);
        for (int ties = k % 10 ? 4 + k % 3 : 2; ties > 0; ties--) {
            const int32_t reach = plu_test_below(&seed, 400) ? NEAR : UNKNOWNS;
            add_edge(&list, row, (first + (int32_t)plu_test_below(&seed, reach)) % UNKNOWNS);
        }
    }
    plu_graph graph = finish_graph(&list);
    const double ratio = flops_over_dissection(&graph);
    PLU_EXPECT_THAT(ratio < 0.85, "%g times the flops of a plain dissection", ratio);
    free_graph(&graph);
}

/* Minimum degree makes a chain of each leaf, and a GPU waits for every link. */
static void test_ribbon_is_low(void) {
    edge_list list = {0};
    add_grid(&list, 2, 4000, 1);
    plu_graph graph = finish_graph(&list);
    int32_t *order = calloc(2 * (size_t)graph.n, sizeof *order), *depth = order + graph.n, height = 0;
    const char *method = NULL;
    plu_context context;
    plu_etree tree;
    plu_context_init(&context, NULL);
    PLU_REQUIRE(order && plu_order_for_gpu(&context, &graph, NULL, NULL, order, &method) == PLU_OK);
    PLU_REQUIRE(plu_etree_build(&context, &graph, &(plu_elimination){.order = order}, &tree) == PLU_OK);
    for (int32_t k = graph.n - 1; k >= 0; k--) {
        depth[k] = tree.parent[k] < 0 ? 1 : depth[tree.parent[k]] + 1;
        height = PLU_MAX(height, depth[k]);
    }
    PLU_EXPECT_THAT(height <= 64, "%d columns lie on one path", height);
    plu_etree_free(&context, &tree);
    free(order);
    free_graph(&graph);
}

/* Small components share a leaf, which must be no larger than a ribbon's. */
static void test_ribbon_with_fragments(void) {
    edge_list list = {0};
    add_grid(&list, 2, 4000, 1);
    for (int k = 0; k < 200; k++) add_grid(&list, 2, 2 + k % 20, 1);
    plu_graph graph = finish_graph(&list);
    int32_t *order = calloc(2 * (size_t)graph.n, sizeof *order), *seen = order + graph.n, distinct = 0;
    const char *method = NULL;
    plu_context context;
    plu_context_init(&context, NULL);
    PLU_REQUIRE(order && plu_order_for_gpu(&context, &graph, NULL, NULL, order, &method) == PLU_OK);
    for (int32_t k = 0; k < graph.n; k++) distinct += seen[order[k]]++ == 0;
    PLU_EXPECT(distinct == graph.n);
    free(order);
    free_graph(&graph);
}

static void test_refusals(void) {
    plu_graph graph = network(3000, 1);
    int32_t *order = calloc((size_t)graph.n, sizeof *order);
    for (long k = 0;; k++) {
        plu_test_heap counter = {.fail_at = k};
        const plu_heap heap = plu_test_heap_of(&counter);
        plu_context context;
        plu_cost cost;
        plu_context_init(&context, &heap);
        const plu_status status = plu_order_min_degree(&context, &graph, order, &cost);
        PLU_EXPECT(counter.live == 0 && status == (counter.failed ? PLU_ERR_NOMEM : PLU_OK));
        if (!counter.failed) break;
    }
    free(order);
    free_graph(&graph);
}

int main(void) {
    test_network(20000, 1, false);
    test_network(20000, 1, true);
    test_network(30000, 2, false);
    test_network(5000, 2, true);
    test_network(60000, 1, false);
    test_subtrees();
    test_choice_for_gpu();
    test_mesh_is_spared();
    PLU_EXPECT(is_thinned_for_gpu(mesh_with_chains(true)));
    test_tangle_is_thinned();
    test_ribbon_is_low();
    test_ribbon_with_fragments();
    test_refusals();
    return plu_test_finish();
}
