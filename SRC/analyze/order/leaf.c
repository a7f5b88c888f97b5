/* leaf.c: gathers a leaf of the dissection with its halo, the separator vertices next to it, for minimum degree. */
#include "analyze/order/min_degree.h"

#include <string.h>

typedef struct {
    int32_t row, vertex;
} halo_entry;

/* Finds the leaf's vertex for a row by hashing: an array over all rows for each thread would not stay in cache. */
typedef struct {
    const plu_reduced *reduced;
    plu_weighted graph;
    halo_entry *table;
    int bits;
} gathering;

static inline int32_t vertex_of(gathering *g, int32_t row) {
    size_t mask = ((size_t)1 << g->bits) - 1, at = (size_t)((uint64_t)row * 0x9e3779b97f4a7c15U >> (64 - g->bits));
    for (; g->table[at].row != row; at = (at + 1) & mask) {
        if (g->table[at].row >= 0) continue;
        int32_t v = g->graph.n++;
        g->table[at] = (halo_entry){row, v};
        g->graph.degree[v] = 0;
        g->graph.total_weight += g->graph.weight[v] = g->reduced->weight[row];
        return v;
    }
    return g->table[at].vertex;
}

static void gather(gathering *g, const int32_t *names, int32_t count) {
    const plu_reduced *reduced = g->reduced;
    const plu_graph *original = reduced->original;
    plu_weighted *graph = &g->graph;
    bool all_named = reduced->n == original->n;
    int64_t at = 0;
    memset(g->table, -1, sizeof *g->table << g->bits);
    for (int32_t v = 0; v < count; v++) vertex_of(g, reduced->row[names[v]]);
    for (int32_t v = 0; v < count; v++) {
        int32_t row = reduced->row[names[v]];
        graph->start[v] = at;
        for (int64_t e = original->start[row]; e < original->start[row + 1]; e++) {
            if (!all_named && reduced->weight[original->adjacent[e]] == 0) continue;
            int32_t u = graph->adjacent[at++] = vertex_of(g, original->adjacent[e]);
            graph->degree[u] += u >= count;
        }
        graph->degree[v] = (int32_t)(at - graph->start[v]);
    }
    for (int32_t v = count; v < graph->n; v++) {
        graph->start[v] = at;
        at += graph->degree[v];
    }
    graph->edges = at;
}

void plu_order_leaf(plu_scratch *scratch, const plu_reduced *reduced, int32_t *names, int32_t count) {
    if (count < 2) return;
    plu_scratch_mark mark = scratch->top;
    const plu_graph *original = reduced->original;
    int64_t edges = 0;
    for (int32_t v = 0; v < count; v++) {
        const int32_t row = reduced->row[names[v]];
        edges += plu_degree(original, row);
        plu_prefetch_list(original->adjacent + original->start[row], plu_degree(original, row));
    }
    int64_t most = PLU_MIN(count + edges, reduced->original->n);
    gathering g = {.reduced = reduced, .bits = 2};
    while ((int64_t)1 << g.bits < most + most / 2) g.bits++;
    g.table = PLU_TAKE(scratch, halo_entry, (int64_t)1 << g.bits);
    g.graph.start = PLU_TAKE(scratch, int64_t, most);
    g.graph.degree = PLU_TAKE(scratch, int32_t, most);
    g.graph.weight = PLU_TAKE(scratch, int32_t, most);
    g.graph.adjacent = PLU_TAKE(scratch, int32_t, 2 * edges);
    int32_t *order = PLU_TAKE(scratch, int32_t, count);
    if (plu_scratch_failed(scratch)) return;
    gather(&g, names, count);
    if (plu_is_small_leaf(&g.graph, count))
        plu_order_small_leaf(scratch, &g.graph, count, order);
    else
        plu_min_degree(scratch, &g.graph, count, order);
    if (plu_scratch_failed(scratch)) return;
    for (int32_t k = 0; k < count; k++) order[k] = names[order[k]];
    memcpy(names, order, (size_t)count * sizeof *names);
    scratch->top = mark;
}
