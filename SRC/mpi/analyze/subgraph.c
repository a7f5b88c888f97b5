/* subgraph.c: see subgraph.h. */
#include "mpi/analyze/subgraph.h"
#include "mpi/analyze/numbering.h"

#include <string.h>

typedef struct {
    int32_t id, degree;
} vertex_head;

typedef struct {
    plu_peers *peers;
    const plu_lists *lists;
    const int32_t *destination;
    plu_subgraph *sub;
    vertex_head *heads; /* these two have arrived */
    int32_t *adjacent;
    plu_route edges;
} gathering;

static plu_status send_heads(plu_temporaries *w, gathering *g) {
    const plu_lists *lists = g->lists;
    vertex_head *heads = NULL;
    PLU_CHECK(PLU_TEMP(w, &heads, lists->count));
    for (int32_t v = 0; v < lists->count; v++)
        heads[v] = (vertex_head){lists->id[v], (int32_t)(lists->start[v + 1] - lists->start[v])};
    PLU_CHECK(plu_route_build(g->peers, lists->count, g->destination, &g->sub->route));
    g->sub->inner = (int32_t)g->sub->route.arriving;
    return plu_route_deliver(g->peers, &g->sub->route, sizeof *heads, heads, &g->heads);
}

static plu_status route_edges(gathering *g) {
    const int64_t *start = g->lists->start, *first = g->sub->route.arriving_start;
    PLU_CHECK(plu_route_open(g->peers, &g->edges));
    for (int32_t v = 0; v < g->lists->count; v++)
        if (g->destination[v] >= 0) g->edges.leaving_start[g->destination[v] + 1] += start[v + 1] - start[v];
    for (int r = 0; r < g->peers->network.size; r++)
        for (int64_t v = first[r]; v < first[r + 1]; v++) g->edges.arriving_start[r + 1] += g->heads[v].degree;
    plu_route_tally(g->peers, &g->edges);
    return PLU_OK;
}

/* Sends four bytes for each edge, or what they are in `table`. */
static plu_status send_edges(plu_temporaries *w, const gathering *g, const void *items, const int32_t *table,
                             void *arriving) {
    const int64_t *start = g->lists->start;
    int32_t *leaving = NULL;
    int64_t *next = NULL;
    PLU_CHECK(PLU_TEMP(w, &next, g->peers->network.size));
    PLU_CHECK(PLU_AGREE(g->peers, PLU_TEMP(w, &leaving, g->edges.leaving)));
    memcpy(next, g->edges.leaving_start, (size_t)g->peers->network.size * sizeof *next);
    for (int32_t v = 0; v < g->lists->count; v++) {
        if (g->destination[v] < 0) continue;
        const int32_t *from = (const int32_t *)items + start[v];
        int32_t *to = leaving + next[g->destination[v]];
        const int64_t degree = start[v + 1] - start[v];
        if (!table) memcpy(to, from, (size_t)degree * sizeof *to);
        for (int64_t k = 0; table && k < degree; k++) to[k] = table[from[k]];
        next[g->destination[v]] += degree;
    }
    plu_route_forth(g->peers, &g->edges, sizeof *leaving, leaving, arriving);
    return plu_peers_health(g->peers);
}

static plu_status send_lists(plu_temporaries *w, gathering *g) {
    PLU_CHECK(send_heads(w, g));
    PLU_CHECK(route_edges(g));
    PLU_CHECK(PLU_NEW(w->context, &g->adjacent, g->edges.arriving));
    PLU_CHECK(send_edges(w, g, g->lists->adjacent, g->lists->id_of, g->adjacent));
    if (!g->lists->strength) return PLU_OK;
    PLU_CHECK(PLU_NEW(w->context, &g->sub->strength, g->edges.arriving));
    return send_edges(w, g, g->lists->strength, NULL, g->sub->strength);
}

/* Turns the ids in the lists into the subgraph's vertices, and counts the edges of each halo vertex v in
 * start[v + 2]. */
static plu_status number_vertices(plu_temporaries *w, const gathering *g) {
    plu_subgraph *sub = g->sub;
    plu_numbering *numbering = NULL;
    int32_t *vertex = NULL;
    PLU_CHECK(plu_numbering_open(w, sub->inner ? g->lists->ids : 0, &numbering));
    for (int32_t v = 0; v < sub->inner; v++) plu_numbering_mark(numbering, g->heads[v].id);
    for (int64_t e = 0; e < g->edges.arriving; e++) plu_numbering_mark(numbering, g->adjacent[e]);
    const int32_t n = sub->graph.n = plu_numbering_seal(numbering, sub->inner ? g->lists->ids : 0);
    PLU_CHECK(PLU_TEMP(w, &vertex, n));
    PLU_CHECK(PLU_NEW(w->context, &sub->id, n));
    PLU_CHECK(PLU_NEW_ZERO(w->context, &sub->graph.start, (int64_t)n + 2));
    memset(vertex, -1, (size_t)n * sizeof *vertex);
    for (int32_t v = 0; v < sub->inner; v++) vertex[plu_number_of(numbering, sub->id[v] = g->heads[v].id)] = v;
    for (int32_t k = 0, halo = sub->inner; k < n; k++)
        if (vertex[k] < 0) vertex[k] = halo++;
    for (int64_t e = 0; e < g->edges.arriving; e++) {
        const int32_t id = g->adjacent[e], v = g->adjacent[e] = vertex[plu_number_of(numbering, id)];
        if (v < sub->inner) continue;
        sub->id[v] = id;
        sub->graph.start[v + 2]++;
    }
    return PLU_OK;
}

/* The halo's lists begin after room for every entry that arrived, and close the gap that loops leave at the end. */
static plu_status fill_lists(plu_context *context, const gathering *g) {
    const int32_t inner = g->sub->inner, n = g->sub->graph.n, *from = g->adjacent;
    int64_t *start = g->sub->graph.start, at = 0;
    start[inner + 1] = g->edges.arriving;
    for (int32_t v = inner; v < n; v++) start[v + 2] += start[v + 1];
    PLU_CHECK(PLU_NEW(context, &g->sub->graph.adjacent, start[n + 1] + 1));
    int32_t *adjacent = g->sub->graph.adjacent;
    for (int32_t v = 0; v < inner; from += g->heads[v++].degree) {
        bool outer = false;
        for (int32_t k = 0; k < g->heads[v].degree; k++) {
            adjacent[at] = from[k];
            at += from[k] < inner && from[k] != v;
            outer |= from[k] >= inner;
        }
        for (int32_t k = 0; outer && k < g->heads[v].degree; k++) {
            if (from[k] < inner) continue;
            adjacent[at++] = from[k];
            adjacent[start[from[k] + 1]++] = v;
        }
        start[v + 1] = at;
    }
    const int64_t gap = g->edges.arriving - at;
    if (n > inner) memmove(adjacent + at, adjacent + at + gap, (size_t)(start[n] - at - gap) * sizeof *adjacent);
    for (int32_t v = inner; v < n; v++) start[v + 1] -= gap;
    return PLU_OK;
}

plu_status plu_subgraph_gather(plu_peers *peers, const plu_lists *lists, const int32_t *destination,
                               plu_subgraph *sub) {
    plu_status status = PLU_OK;
    plu_temporaries w = {.context = peers->context};
    gathering g = {peers, lists, destination, .sub = sub};
    *sub = (plu_subgraph){0};
    PLU_TRY(plu_temporaries_close(&w, send_lists(&w, &g)));
    PLU_TRY(plu_temporaries_close(&w, number_vertices(&w, &g)));
    status = fill_lists(peers->context, &g);
done:
    plu_free(peers->context, g.heads);
    plu_free(peers->context, g.adjacent);
    plu_route_free(peers->context, &g.edges);
    return status;
}

void plu_subgraph_free(plu_context *context, plu_subgraph *sub) {
    plu_graph_free(context, &sub->graph);
    plu_free(context, sub->id);
    plu_free(context, sub->strength);
    plu_route_free(context, &sub->route);
    *sub = (plu_subgraph){0};
}
