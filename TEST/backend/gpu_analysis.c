/* gpu_analysis.c: the steps of an analysis that run on the device give what the host's do. */
#include "analyze/etree.h"
#include "analyze/ordering.h"
#include "analyze/samples.h"
#include "gpu/device.h"
#include "gpu/gpu.h"
#include "support/check.h"

#include <stdlib.h>
#include <string.h>

#ifdef PLU_TEST_EMULATED
enum { TRIALS = 40, SIDE = 30 };
#else
enum { TRIALS = 300, SIDE = 500 };
#endif

static plu_context context;
static plu_space gpu;

static bool are_equal(const int32_t *a, const int32_t *b, int64_t n) { return !memcmp(a, b, (size_t)n * sizeof *a); }

/* Some nodes are paired with their parents, as a search would leave them. */
static bool *draw_pairs(uint64_t *seed, const plu_graph *graph, const int32_t *order) {
    plu_etree tree;
    bool *paired = calloc((size_t)graph->n, sizeof *paired);
    PLU_REQUIRE(paired && plu_etree_build(&context, graph, &(plu_elimination){order}, &tree) == PLU_OK);
    for (int32_t k = 0; k + 1 < graph->n; k++)
        if (tree.parent[tree.node[k]] == tree.node[k + 1] && plu_test_below(seed, 2)) paired[order[k++]] = true;
    plu_etree_free(&context, &tree);
    return paired;
}

static void compare_trees(const plu_graph *graph, const int32_t *order, const bool *paired) {
    const plu_elimination elimination = {order, .paired = paired};
    plu_etree host, device;
    plu_tree_builder *builder = plu_gpu_tree_builder(&gpu, graph);
    PLU_REQUIRE(builder && builder->build(builder, &elimination, &device) == PLU_OK);
    builder->close(builder);
    PLU_REQUIRE(plu_etree_build(&context, graph, &elimination, &host) == PLU_OK);
    PLU_REQUIRE(plu_count_columns(&context, &host) == PLU_OK);
    PLU_EXPECT(are_equal(host.vertex, device.vertex, graph->n));
    PLU_EXPECT(are_equal(host.parent, device.parent, graph->n));
    PLU_EXPECT(are_equal(host.first, device.first, graph->n));
    PLU_EXPECT(are_equal(host.below, device.below, graph->n));
    plu_etree_free(&context, &host);
    plu_etree_free(&context, &device);
}

/* From forests of single nodes to nearly full matrices. */
static void test_random_trees(int trials) {
    uint64_t seed = 1;
    for (int trial = 0; trial < trials; trial++) {
        const int32_t n = trial < 3 ? trial + 1 : 1 + (int32_t)plu_test_below(&seed, 300);
        double *dense = sample_random(&seed, n, (double[]){0.3, 1, 2, 4, 30}[trial % 5]);
        plu_csr a = sample_compress(n, dense);
        int32_t *order = sample_permutation(&seed, n);
        plu_graph graph;
        PLU_REQUIRE(plu_graph_build(&context, &a, NULL, &graph) == PLU_OK);
        if (trial % 3 == 0) PLU_REQUIRE(plu_order_dissection(&context, &graph, NULL, order) == PLU_OK);
        bool *paired = trial % 2 ? draw_pairs(&seed, &graph, order) : NULL;
        compare_trees(&graph, order, paired);
        plu_graph_free(&context, &graph);
        sample_free(&a);
        free(dense), free(order), free(paired);
    }
}

/* A dissection, a band, whose tree is one path, and no order at all. */
static void test_grid_trees(int32_t side) {
    uint64_t seed = 2;
    plu_csr a = sample_grid(side);
    int32_t *orders[] = {sample_grid_order(side), sample_permutation(NULL, a.rows), sample_permutation(&seed, a.rows)};
    plu_graph graph;
    PLU_REQUIRE(plu_graph_build(&context, &a, NULL, &graph) == PLU_OK);
    for (int k = 0; k < 3; k++) {
        compare_trees(&graph, orders[k], NULL);
        free(orders[k]);
    }
    plu_graph_free(&context, &graph);
    sample_free(&a);
}

static void test_declined_graphs(void) {
    plu_csr matrices[] = {sample_arrow(3000), sample_grid(20)};
    const int64_t held = gpu.bytes;
    for (int k = 0; k < 2; k++) {
        plu_graph graph;
        PLU_REQUIRE(plu_graph_build(&context, &matrices[k], NULL, &graph) == PLU_OK);
        gpu.limit = k == 1 ? held + 1000 : 0;
        PLU_EXPECT(plu_gpu_tree_builder(&gpu, &graph) == NULL && gpu.bytes == held);
        plu_graph_free(&context, &graph);
        sample_free(&matrices[k]);
    }
    gpu.limit = 0;
}

enum { N = 5, NNZ = 7 };

static void *upload_indices(const int64_t *from, int count, plu_index_type type, int base) {
    int64_t wide[NNZ];
    int32_t narrow[NNZ];
    void *there = NULL;
    for (int k = 0; k < count; k++) narrow[k] = (int32_t)(wide[k] = from[k] + base);
    PLU_REQUIRE((type == PLU_INT64 ? plu_space_upload(&gpu, &there, wide, count, sizeof *wide)
                                   : plu_space_upload(&gpu, &there, narrow, count, sizeof *narrow)) == PLU_OK);
    return there;
}

static bool is_imported(const int64_t *start, const int64_t *col, plu_index_type type, int base) {
    void *row_there = upload_indices(start, N + 1, type, base), *col_there = upload_indices(col, NNZ, type, base);
    const plu_sparse view = {N, N, NNZ, row_there, col_there, .index_type = type, .base = base, .memory = PLU_DEVICE};
    plu_csr a;
    int64_t got_start[N + 1];
    int32_t got_col[NNZ];
    PLU_REQUIRE(plu_gpu_import_pattern(&gpu, &view, &a) == PLU_OK);
    const bool imported = a.start != NULL;
    if (imported) {
        PLU_REQUIRE(plu_space_copy(&gpu, got_start, PLU_HOST, a.start, PLU_DEVICE, sizeof got_start) == PLU_OK);
        PLU_REQUIRE(plu_space_copy(&gpu, got_col, PLU_HOST, a.col, PLU_DEVICE, sizeof got_col) == PLU_OK);
        PLU_EXPECT(!memcmp(got_start, start, sizeof got_start));
        for (int k = 0; k < NNZ; k++) PLU_EXPECT(got_col[k] == col[k]);
    }
    plu_csr_free(&gpu, &a);
    plu_space_free(&gpu, row_there);
    plu_space_free(&gpu, col_there);
    return imported;
}

static bool is_in_order(const int64_t *start, const int64_t *col) {
    bool sound = start[0] == 0 && start[N] == NNZ;
    for (int i = 0; i < N; i++) sound &= start[i] <= start[i + 1];
    for (int i = 0; sound && i < N; i++)
        for (int64_t p = start[i]; p < start[i + 1]; p++)
            sound &= col[p] >= 0 && col[p] < N && (p == start[i] || col[p] > col[p - 1]);
    return sound;
}

/* Each index in turn takes every small value, and one that 32 bits would wrap into range. */
static void test_import(void) {
    int64_t indices[] = {0, 2, 2, 2, 5, 7, 1, 3, 0, 2, 4, 1, 2}, *col = indices + N + 1;
    PLU_EXPECT(is_imported(indices, col, PLU_INT32, 1));
    for (int at = 0; at < N + 1 + NNZ; at++) {
        const int64_t kept = indices[at];
        for (int value = -1; value <= NNZ + 1; value++) {
            indices[at] = value;
            PLU_EXPECT(is_imported(indices, col, (value + at) % 2 ? PLU_INT64 : PLU_INT32, at / 2 % 2) ==
                       is_in_order(indices, col));
        }
        indices[at] = kept + ((int64_t)1 << 32);
        PLU_EXPECT(!is_imported(indices, col, PLU_INT64, 0));
        indices[at] = kept;
    }
}

/* A second argument makes it small enough for a sanitizer. */
int main(int argc, char **argv) {
    (void)plu_test_device(argc > 2 ? 2 : argc, argv);
    plu_context_init(&context, NULL);
    PLU_REQUIRE(plu_gpu_open(&context, &gpu) == PLU_OK);
    plu_device_of(&gpu)->tuning.analysis_items = 0;
    test_random_trees(argc > 2 ? 10 : TRIALS);
    test_grid_trees(argc > 2 ? 30 : SIDE);
    test_declined_graphs();
    test_import();
    gpu.ops->close(&gpu);
    return plu_test_finish();
}
