/* graphs.c: see graphs.h. */
#include "graphs.h"

#include "matrix/gallery.h"
#include "support/check.h"

#include <math.h>
#include <stdlib.h>

static int32_t first_end(uint64_t pair) { return (int32_t)(pair >> 32); }
static int32_t second_end(uint64_t pair) { return (int32_t)(pair & UINT32_MAX); }
static uint64_t pair_of(int32_t u, int32_t v) { return (uint64_t)u << 32 | (uint64_t)v; }

void add_edge(edge_list *list, int32_t u, int32_t v) {
    if (u == v) return;
    if (list->count == list->room) {
        list->room = 2 * list->room + 64;
        uint64_t *larger = realloc(list->pairs, (size_t)list->room * sizeof *larger);
        PLU_REQUIRE(larger);
        list->pairs = larger;
    }
    list->pairs[list->count++] = pair_of(u, v);
    list->pairs[list->count++] = pair_of(v, u);
}

int32_t add_isolated(edge_list *list, int32_t n) {
    list->n += n;
    return list->n - n;
}

int32_t add_path(edge_list *list, int32_t n) { return add_grid(list, n, 1, 1); }

int32_t add_clique(edge_list *list, int32_t n) {
    int32_t first = add_isolated(list, n);
    for (int32_t u = 0; u < n; u++)
        for (int32_t v = 0; v < u; v++) add_edge(list, first + u, first + v);
    return first;
}

int32_t add_grid(edge_list *list, int32_t nx, int32_t ny, int32_t nz) {
    int32_t first = add_isolated(list, nx * ny * nz);
    for (int32_t k = 0; k < nx * ny * nz; k++) {
        if (k % nx > 0) add_edge(list, first + k, first + k - 1);
        if (k / nx % ny > 0) add_edge(list, first + k, first + k - nx);
        if (k >= nx * ny) add_edge(list, first + k, first + k - nx * ny);
    }
    return first;
}

int32_t add_hubs(edge_list *list, int32_t n, int ties, uint64_t *seed) {
    int32_t first = add_isolated(list, n);
    for (int32_t v = 1; v < n; v++)
        for (int k = 0; k < ties; k++)
            add_edge(list, first + v, first + (int32_t)plu_test_below(seed, 1 + plu_test_below(seed, v)));
    return first;
}

/* The points ascend along the first axis, so the search for neighbours can stop early. */
int32_t add_cloud(edge_list *list, int32_t n, int dimensions, double mean_degree, uint64_t *seed, double *x) {
    int32_t first = add_isolated(list, n);
    double radius = pow(mean_degree / n / (dimensions == 2 ? M_PI : 4 * M_PI / 3), 1.0 / dimensions);
    for (int32_t v = 0; v < n; v++) {
        x[v] = (double)v / n;
        for (int k = 1; k < dimensions; k++) x[k * n + v] = (plu_test_uniform(seed) + 1) / 2;
        for (int32_t u = v - 1; u >= 0 && x[v] - x[u] < radius; u--) {
            double squared = 0;
            for (int k = 0; k < dimensions; k++)
                squared += (x[k * n + v] - x[k * n + u]) * (x[k * n + v] - x[k * n + u]);
            if (squared < radius * radius) add_edge(list, first + u, first + v);
        }
    }
    return first;
}

void repeat_rows(edge_list *list, int32_t copies) {
    edge_list repeated = {0};
    for (int32_t v = 0; v < list->n; v++) add_clique(&repeated, copies);
    for (int64_t e = 0; e < list->count; e += 2)
        for (int32_t k = 0; k < copies * copies; k++)
            add_edge(&repeated, first_end(list->pairs[e]) * copies + k / copies,
                     second_end(list->pairs[e]) * copies + k % copies);
    free(list->pairs);
    *list = repeated;
}

void shuffle_rows(edge_list *list, uint64_t *seed) {
    int32_t *number = calloc((size_t)list->n + 1, sizeof *number);
    PLU_REQUIRE(number);
    for (int32_t v = 0; v < list->n; v++) {
        int64_t other = plu_test_below(seed, v + 1);
        number[v] = number[other], number[other] = v;
    }
    for (int64_t e = 0; e < list->count; e++)
        list->pairs[e] = pair_of(number[first_end(list->pairs[e])], number[second_end(list->pairs[e])]);
    free(number);
}

static int by_value(const void *a, const void *b) {
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

plu_graph finish_graph(edge_list *list) {
    plu_graph graph = {list->n, calloc((size_t)list->n + 1, sizeof(int64_t)),
                       calloc((size_t)list->count + 1, sizeof(int32_t))};
    PLU_REQUIRE(graph.start && graph.adjacent);
    if (list->count > 0) qsort(list->pairs, (size_t)list->count, sizeof *list->pairs, by_value);
    for (int64_t e = 0, kept = 0; e < list->count; e++) {
        if (e > 0 && list->pairs[e] == list->pairs[e - 1]) continue;
        graph.adjacent[kept++] = second_end(list->pairs[e]);
        graph.start[first_end(list->pairs[e]) + 1]++;
    }
    for (int32_t v = 0; v < graph.n; v++) graph.start[v + 1] += graph.start[v];
    free(list->pairs);
    *list = (edge_list){0};
    return graph;
}

plu_graph gallery_graph(const char *name) {
    plu_context context;
    plu_csr a;
    plu_graph graph;
    plu_context_init(&context, NULL);
    PLU_REQUIRE(plu_gallery(&context, name, &a) == PLU_OK);
    PLU_REQUIRE(plu_graph_build(&context, &a, NULL, &graph) == PLU_OK);
    plu_free(&context, a.start);
    plu_free(&context, a.col);
    plu_free(&context, a.values);
    return graph;
}

void free_graph(plu_graph *graph) {
    free(graph->start);
    free(graph->adjacent);
}
