/* ordering.c: the orderings give permutations, the same at any thread count, that cost no more than they should. */
#include "analyze/ordering.h"
#include "analyze/cost.h"
#include "graphs.h"
#include "panellu_io.h"
#include "support/check.h"
#include "support/heap.h"

#include <math.h>
#include <metis.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef plu_status ordering(plu_context *, const plu_graph *, const plu_coordinates *, int32_t *);

static plu_status by_metis(plu_context *context, const plu_graph *graph, const plu_coordinates *at, int32_t *order) {
    (void)at;
    return plu_order_metis(context, graph, order);
}

static plu_status by_auto(plu_context *context, const plu_graph *graph, const plu_coordinates *at, int32_t *order) {
    const char *method = NULL;
    return plu_order_auto(context, graph, at, order, &method);
}

static int errands;
static double guessed_flops;

static void note_errand(void *self, double flops) {
    PLU_EXPECT(pthread_equal(pthread_self(), *(pthread_t *)self));
    errands++;
    guessed_flops = flops;
}

static plu_status for_gpu(plu_context *context, const plu_graph *graph, const plu_coordinates *at, int32_t *order) {
    const char *method = NULL;
    pthread_t caller = pthread_self();
    return plu_order_for_gpu(context, graph, at, &(plu_errand){note_errand, &caller}, order, &method);
}

static bool is_permutation(int32_t n, const int32_t *order) {
    bool *seen = calloc((size_t)n + 1, sizeof *seen), valid = true;
    PLU_REQUIRE(seen);
    for (int32_t k = 0; valid && k < n; k++) {
        valid = order[k] >= 0 && order[k] < n && !seen[order[k]];
        if (valid) seen[order[k]] = true;
    }
    free(seen);
    return valid;
}

static int32_t *order_with(ordering *method, const plu_graph *graph, const plu_coordinates *at, int threads) {
    plu_context context;
    plu_context_init(&context, NULL);
    context.threads = threads;
    int32_t *order = malloc(((size_t)graph->n + 1) * sizeof *order);
    PLU_REQUIRE(order);
    memset(order, -1, (size_t)graph->n * sizeof *order);
    PLU_REQUIRE(method(&context, graph, at, order) == PLU_OK);
    PLU_REQUIRE(is_permutation(graph->n, order));
    return order;
}

/* Also checks that the order does not depend on the thread count. */
static plu_cost cost_with(ordering *method, const plu_graph *graph, const plu_coordinates *at) {
    plu_context context;
    plu_cost cost;
    plu_context_init(&context, NULL);
    int32_t *order = order_with(method, graph, at, 1);
    if (method != by_metis) {
        int32_t *again = order_with(method, graph, at, 2 + graph->n % 5);
        PLU_EXPECT_THAT(memcmp(order, again, (size_t)graph->n * sizeof *order) == 0,
                        "the order of %d vertices depends on the thread count", graph->n);
        free(again);
    }
    PLU_REQUIRE(plu_order_cost(&context, graph, order, &cost) == PLU_OK);
    free(order);
    return cost;
}

/* The factors may have this many times the entries of the matrix. */
static void expect_fill(const char *name, edge_list *list, double bound) {
    plu_graph graph = finish_graph(list);
    double entries = (double)cost_with(plu_order_dissection, &graph, NULL).entries;
    double given = (double)(graph.n + graph.start[graph.n]);
    PLU_EXPECT_THAT(entries <= bound * given, "%s: %.0f entries become %.0f", name, given, entries);
    free(order_with(by_auto, &graph, NULL, 2));
    free_graph(&graph);
}

static void test_graphs_with_little_fill(void) {
    edge_list list = {0};
    uint64_t seed = 1;
    expect_fill("empty", &list, 1);
    add_isolated(&list, 1);
    expect_fill("one vertex", &list, 1);
    add_isolated(&list, 30000);
    expect_fill("diagonal", &list, 1);
    add_clique(&list, 300);
    expect_fill("full", &list, 1);
    for (int k = 0; k < 3000; k++) add_clique(&list, 1 + k % 7);
    shuffle_rows(&list, &seed);
    expect_fill("block diagonal", &list, 1);
    add_isolated(&list, 20000);
    for (int32_t v = 0; v < 20000; v++) add_edge(&list, v, 7), add_edge(&list, v, 11);
    expect_fill("arrow", &list, 1);
    add_isolated(&list, 20000);
    for (int32_t v = 0; v < 20000; v++) add_edge(&list, v, v / 1000 * 1000);
    expect_fill("stars", &list, 1);
    add_path(&list, 30000);
    expect_fill("path", &list, 5.0 / 3); /* each vertex has at most two later neighbours */
    add_hubs(&list, 20000, 1, &seed);
    expect_fill("tree", &list, 1.2);
    add_isolated(&list, 400);
    for (int32_t k = 0; k < 200 * 200; k++) add_edge(&list, k / 200, 200 + k % 200);
    expect_fill("complete bipartite", &list, 1.51);
}

static void add_random_part(edge_list *list, uint64_t *seed) {
    int32_t size = 1 + (int32_t)plu_test_below(seed, 20);
    switch (plu_test_below(seed, 5)) {
    case 0: add_isolated(list, size); break;
    case 1: add_clique(list, size); break;
    case 2: add_path(list, 10 * size); break;
    case 3: add_grid(list, size, 1 + (int32_t)plu_test_below(seed, 12), 1 + size % 3); break;
    default: add_hubs(list, 15 * size, 1 + size % 4, seed);
    }
}

static void test_random_mixtures(void) {
    uint64_t seed = 2;
    for (int round = 0; round < 150; round++) {
        edge_list list = {0};
        for (int k = 0; k <= round % 6; k++) add_random_part(&list, &seed);
        for (int k = 0; k < round % 7 * 3; k++)
            add_edge(&list, (int32_t)plu_test_below(&seed, list.n), (int32_t)plu_test_below(&seed, list.n));
        for (int32_t v = 0; round % 5 == 0 && v < list.n; v++) add_edge(&list, v, list.n / 2);
        if (round % 4 == 0) repeat_rows(&list, 2 + round % 3);
        if (round % 2 == 0) shuffle_rows(&list, &seed);
        plu_graph graph = finish_graph(&list);
        cost_with(round % 3 ? plu_order_dissection : by_auto, &graph, NULL);
        free_graph(&graph);
    }
}

static void expect_flops(const char *name, plu_graph graph, const plu_coordinates *at, double bound) {
    double ratio = cost_with(plu_order_dissection, &graph, at).flops / cost_with(by_metis, &graph, NULL).flops;
    PLU_EXPECT_THAT(ratio <= bound, "%s takes %.3f times the flops of METIS", name, ratio);
    free_graph(&graph);
}

static void test_quality(void) {
    static double x[3 * 12000];
    edge_list list = {0};
    uint64_t seed = 3;
    expect_flops("cd2d_170", gallery_graph("cd2d_170"), NULL, 0.8);
    expect_flops("cd3d_20", gallery_graph("cd3d_20"), NULL, 0.9);
    expect_flops("stokes2d_50", gallery_graph("stokes2d_50"), NULL, 0.9);
    expect_flops("elast3d_12", gallery_graph("elast3d_12"), NULL, 1.1);
    expect_flops("cloud2d_100", gallery_graph("cloud2d_100"), NULL, 1.1);
    expect_flops("cloud3d_16", gallery_graph("cloud3d_16"), NULL, 1.15);
    add_cloud(&list, 12000, 2, 14, &seed, x);
    shuffle_rows(&list, &seed);
    expect_flops("random points", finish_graph(&list), NULL, 1.15);
    add_hubs(&list, 3000, 2, &seed);
    expect_flops("hubs", finish_graph(&list), NULL, 1.15);
    add_grid(&list, 120, 120, 1);
    for (int32_t v = 0; v < list.n; v++) add_edge(&list, v, 144 * (int32_t)plu_test_below(&seed, 100));
    expect_flops("a grid with hubs", finish_graph(&list), NULL, 1);
    for (int k = 0; k < 3; k++) add_grid(&list, 30 + 10 * k, 40, 1);
    add_isolated(&list, 1);
    for (int32_t v = 0; v < list.n; v++) add_edge(&list, v, list.n - 1);
    repeat_rows(&list, 2);
    shuffle_rows(&list, &seed);
    expect_flops("bordered grids", finish_graph(&list), NULL, 1);
}

/* A plain grid is cut by its strides alone. One that only begins like it has other separators. */
static void test_boxes(void) {
    edge_list list = {0};
    add_grid(&list, 40, 15, 12);
    expect_flops("a box", finish_graph(&list), NULL, 0.9);
    add_grid(&list, 90, 70, 1);
    repeat_rows(&list, 2);
    expect_flops("a box with twins", finish_graph(&list), NULL, 0.9);
    add_grid(&list, 30, 300, 1);
    for (int32_t v = 60; v < list.n; v += 30) add_edge(&list, v, v + 29);
    expect_flops("a tube", finish_graph(&list), NULL, 1.1);
    add_grid(&list, 80, 80, 1);
    for (int32_t v = 160; v + 81 < list.n; v++)
        if (v % 80 > 0 && v % 80 < 79) add_edge(&list, v, v + 81), add_edge(&list, v, v + 79);
    expect_flops("a grid with diagonals", finish_graph(&list), NULL, 1.1);
}

static void test_coordinates(void) {
    enum { N = 6000 };
    static double x[4 * N];
    edge_list list = {0};
    uint64_t seed = 4;
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        add_cloud(&list, N, dimensions, 20, &seed, x);
        expect_flops("points", finish_graph(&list), &(plu_coordinates){dimensions, x}, 1.15);
    }

    add_grid(&list, 20, 20, N / 400);
    add_edge(&list, 0, 21); /* a plain one would need no coordinates */
    plu_graph grid = finish_graph(&list);
    for (int32_t v = 0; v < N; v++) {
        int32_t at[3] = {v % 20, v / 20 % 20, v / 400};
        for (int k = 0; k < 3; k++) x[k * N + v] = at[k];
    }
    double square = cost_with(plu_order_dissection, &grid, &(plu_coordinates){3, x}).flops;
    for (int32_t v = 0; v < N; v++) x[v] *= 1e-9, x[N + v] += 1e6, x[2 * N + v] *= 50;
    PLU_EXPECT(cost_with(plu_order_dissection, &grid, &(plu_coordinates){3, x}).flops == square);
    expect_flops("stretched grid", grid, &(plu_coordinates){3, x}, 1);

    const double useless[] = {0, NAN, INFINITY, -1e308, 1e308, 5e-324, 1};
    for (int kinds = 1; kinds <= 7; kinds++) {
        for (int k = 0; k < 4 * N; k++) x[k] = useless[plu_test_below(&seed, kinds)];
        add_grid(&list, 50, 40, 1);
        add_path(&list, 300);
        expect_flops("useless coordinates", finish_graph(&list), &(plu_coordinates){kinds % 5, x}, 1.1);
    }
}

/* Planes cut a staggered grid worse than distances do. */
static void test_planes_do_no_harm(const char *name) {
    plu_system *system = NULL;
    plu_dense points;
    plu_graph graph = gallery_graph(name);
    PLU_REQUIRE(plu_system_create(&system) == PLU_OK && plu_system_generate(system, name) == PLU_OK);
    PLU_REQUIRE(plu_system_coordinates(system, &points) == PLU_OK);
    double with = cost_with(plu_order_dissection, &graph, &(plu_coordinates){(int)points.cols, points.values}).flops;
    double ratio = with / cost_with(plu_order_dissection, &graph, NULL).flops;
    PLU_EXPECT_THAT(ratio <= 1.02, "coordinates multiply the flops of %s by %.3f", name, ratio);
    plu_system_destroy(system);
    free_graph(&graph);
}

static const char *choice_for(const plu_graph *graph) {
    plu_context context;
    const char *method = NULL;
    int32_t *order = calloc((size_t)graph->n + 1, sizeof *order);
    plu_context_init(&context, NULL);
    PLU_REQUIRE(order && plu_order_auto(&context, graph, NULL, order, &method) == PLU_OK);
    free(order);
    return method;
}

static void test_automatic_choice(void) {
    edge_list list = {0};
    uint64_t seed = 5;
    int metis_wins = 0;
    for (int round = 0; round < 40; round++) {
        double x[3 * 300];
        add_cloud(&list, 300, 3, 8 + round % 10, &seed, x);
        plu_graph graph = finish_graph(&list);
        double ours = cost_with(plu_order_dissection, &graph, NULL).flops,
               metis = cost_with(by_metis, &graph, NULL).flops;
        PLU_EXPECT(cost_with(by_auto, &graph, NULL).flops == fmin(ours, metis));
        PLU_EXPECT(strcmp(choice_for(&graph), metis < ours ? "metis" : "dissection") == 0);
        metis_wins += metis < ours;
        free_graph(&graph);
    }
    PLU_EXPECT(metis_wins > 0 && metis_wins < 40);

    add_hubs(&list, 6000, 2, &seed); /* a graph for minimum degree */
    plu_graph graph = finish_graph(&list);
    PLU_EXPECT(cost_with(by_auto, &graph, NULL).flops < 0.9 * cost_with(by_metis, &graph, NULL).flops);
    free_graph(&graph);
}

/* For a GPU the top pieces of a solid are cut ahead. That gives other cuts, whose flops scatter by a few percent. */
static void test_cuts_made_ahead(void) {
    enum { N = 12000, CLOUDS = 6 };
    static double x[3 * N];
    edge_list list = {0};
    uint64_t seed = 7;
    double mean = 1;
    for (int k = 0; k < CLOUDS; k++) {
        add_isolated(&list, 100 * k);
        add_cloud(&list, N, 3, 30, &seed, x);
        shuffle_rows(&list, &seed);
        plu_graph graph = finish_graph(&list);
        errands = 0;
        const double flops = cost_with(for_gpu, &graph, NULL).flops;
        PLU_EXPECT_THAT(errands == 2 && guessed_flops < 2 * flops && guessed_flops > flops / 4, "%g for %g",
                        guessed_flops, flops);
        mean *= pow(flops / cost_with(by_auto, &graph, NULL).flops, 1.0 / CLOUDS);
        free_graph(&graph);
    }
    PLU_EXPECT_THAT(mean != 1 && mean < 1.05, "cuts made ahead multiply the flops by %.3f", mean);
}

/* Identical rows change how many separators METIS_NodeND tries. */
static void test_metis_keeps_its_order(int32_t copies) {
    edge_list list = {0};
    add_grid(&list, 12, 11, 10);
    repeat_rows(&list, copies);
    plu_graph graph = finish_graph(&list);
    idx_t n = graph.n, edges = (idx_t)graph.start[n], *start = calloc((size_t)(3 * n + 1 + edges), sizeof *start);
    PLU_REQUIRE(start != NULL);
    idx_t *expected = start + n + 1, *position = expected + n, *adjacent = position + n, differences = 0;
    for (idx_t v = 0; v <= n; v++) start[v] = (idx_t)graph.start[v];
    for (idx_t e = 0; e < edges; e++) adjacent[e] = graph.adjacent[e];
    PLU_REQUIRE(METIS_NodeND(&n, start, adjacent, NULL, NULL, expected, position) == METIS_OK);
    int32_t *order = order_with(by_metis, &graph, NULL, 1);
    for (idx_t k = 0; k < n; k++) differences += order[k] != expected[k];
    PLU_EXPECT_THAT(differences == 0, "with %d copies of each row the order is not that of METIS_NodeND", copies);
    free(order), free(start);
    free_graph(&graph);
}

static void refuse_each_allocation(ordering *method, plu_graph graph, int threads) {
    int32_t *expected = order_with(method, &graph, NULL, 1), *order = calloc((size_t)graph.n + 1, sizeof *order);
    PLU_REQUIRE(order);
    for (long k = 0;; k++) {
        plu_test_heap counter = {.fail_at = k};
        plu_heap heap = plu_test_heap_of(&counter);
        plu_context context;
        plu_context_init(&context, &heap);
        context.threads = threads;
        plu_status status = method(&context, &graph, NULL, order);
        PLU_EXPECT(counter.live == 0 && status == (counter.failed ? PLU_ERR_NOMEM : PLU_OK));
        if (!counter.failed) break;
        PLU_EXPECT(strstr(context.message, "memory"));
    }
    PLU_EXPECT(memcmp(order, expected, (size_t)graph.n * sizeof *order) == 0);
    free(order);
    free(expected);
    free_graph(&graph);
}

int main(void) {
    test_graphs_with_little_fill();
    test_random_mixtures();
    test_quality();
    test_boxes();
    test_coordinates();
    test_planes_do_no_harm("stokes2d_100");
    test_automatic_choice();
    test_cuts_made_ahead();
    for (int32_t copies = 1; copies <= 3; copies++) test_metis_keeps_its_order(copies);
    refuse_each_allocation(plu_order_dissection, gallery_graph("cloud2d_80"), 1);
    refuse_each_allocation(plu_order_dissection, gallery_graph("cd2d_170"), 3);
    refuse_each_allocation(plu_order_dissection, gallery_graph("stokes2d_80"), 3);
    refuse_each_allocation(for_gpu, gallery_graph("cloud3d_18"), 3);
    refuse_each_allocation(by_auto, gallery_graph("cd2d_20"), 1);
    edge_list list = {0};
    uint64_t seed = 6;
    add_hubs(&list, 1500, 4, &seed);
    refuse_each_allocation(by_auto, finish_graph(&list), 1);
    return plu_test_finish();
}
