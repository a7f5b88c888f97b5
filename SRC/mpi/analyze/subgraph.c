/* subgraph.c: see subgraph.h. */
#include "mpi/analyze/subgraph.h"
#include "analyze/sorted.h"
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
    vertex_head *heads; /* that have arrived */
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

/* The lists arrive where they will stay, with room for the halo's after them. */
static plu_status send_edges(plu_temporaries *w, const gathering *g) {
    const plu_lists *lists = g->lists;
    int32_t *leaving = NULL;
    int64_t *next = NULL;
    PLU_CHECK(PLU_NEW(w->context, &g->sub->graph.adjacent, 2 * g->edges.arriving));
    PLU_CHECK(PLU_TEMP(w, &next, g->peers->network.size));
    PLU_CHECK(PLU_AGREE(g->peers, PLU_TEMP(w, &leaving, g->edges.leaving)));
    memcpy(next, g->edges.leaving_start, (size_t)g->peers->network.size * sizeof *next);
    for (int32_t v = 0; v < lists->count; v++) {
        if (g->destination[v] < 0) continue;
        int32_t *to = leaving + next[g->destination[v]];
        for (int64_t e = lists->start[v]; e < lists->start[v + 1]; e++) *to++ = lists->id_of[lists->adjacent[e]];
        next[g->destination[v]] = to - leaving;
    }
    plu_route_forth(g->peers, &g->edges, sizeof *leaving, leaving, g->sub->graph.adjacent);
    return plu_peers_health(g->peers);
}

static plu_status send_lists(plu_temporaries *w, gathering *g) {
    PLU_CHECK(send_heads(w, g));
    PLU_CHECK(route_edges(g));
    return send_edges(w, g);
}

/* Turns the ids of inner vertices into their numbers, and drops loops. The other ids are marked in `halo`, and go to
 * the end of their list as ~id. */
static void number_inner(const gathering *g, const plu_numbering *inner, plu_numbering *halo) {
    int32_t *adjacent = g->sub->graph.adjacent, *outer = adjacent + g->edges.arriving, *to = adjacent;
    const int32_t *from = adjacent;
    for (int32_t v = 0; v < g->sub->inner; v++) {
        const int32_t own = g->heads[v].id;
        int32_t outer_count = 0;
        for (const int32_t *end = from + g->heads[v].degree; from < end; from++) {
            const int32_t id = *from;
            if (!plu_has_number(inner, id))
                outer[outer_count++] = id;
            else if (id != own)
                *to++ = plu_number_of(inner, id);
        }
        for (int32_t k = 0; k < outer_count; k++) {
            plu_numbering_mark(halo, outer[k]);
            *to++ = ~outer[k];
        }
        g->heads[v].degree = (int32_t)(to - adjacent);
        adjacent = to;
    }
}

/* The halo's lists are the transpose of those ends. start[u + 2] first counts the edges of u. */
static void list_halo(const gathering *g, const plu_numbering *halo) {
    const plu_subgraph *sub = g->sub;
    int32_t *adjacent = sub->graph.adjacent;
    int64_t *start = sub->graph.start;
    for (int32_t v = 0; v < sub->inner; v++) {
        sub->id[v] = g->heads[v].id;
        start[v + 1] = start[v] + g->heads[v].degree;
        for (int64_t e = start[v + 1] - 1; e >= start[v] && adjacent[e] < 0; e--) {
            const int32_t id = ~adjacent[e], u = adjacent[e] = sub->inner + plu_number_of(halo, id);
            sub->id[u] = id;
            start[u + 2]++;
        }
    }
    for (int32_t u = sub->inner; u <= sub->graph.n; u++) start[u + 1] += start[u];
    for (int32_t v = 0; v < sub->inner; v++)
        for (int64_t e = start[v + 1] - 1; e >= start[v] && adjacent[e] >= sub->inner; e--)
            adjacent[start[adjacent[e] + 1]++] = v;
}

static plu_status make_graph(plu_temporaries *w, const gathering *g) {
    plu_subgraph *sub = g->sub;
    const int64_t ids = sub->inner ? g->lists->ids : 0;
    plu_numbering *inner = NULL, *halo = NULL;
    PLU_CHECK(plu_numbering_open(w, ids, &inner));
    PLU_CHECK(plu_numbering_open(w, ids, &halo));
    for (int32_t v = 0; v < sub->inner; v++) plu_numbering_mark(inner, g->heads[v].id);
    plu_numbering_seal(inner, ids);
    number_inner(g, inner, halo);
    sub->graph.n = sub->inner + plu_numbering_seal(halo, ids);
    PLU_CHECK(PLU_NEW(w->context, &sub->id, sub->graph.n));
    PLU_CHECK(PLU_NEW_ZERO(w->context, &sub->graph.start, (int64_t)sub->graph.n + 2));
    list_halo(g, halo);
    return PLU_OK;
}

plu_status plu_subgraph_gather(plu_peers *peers, const plu_lists *lists, const int32_t *destination,
                               plu_subgraph *sub) {
    plu_temporaries w = {.context = peers->context};
    gathering g = {peers, lists, destination, .sub = sub};
    *sub = (plu_subgraph){0};
    plu_status status = plu_temporaries_close(&w, send_lists(&w, &g));
    if (status == PLU_OK) status = plu_temporaries_close(&w, make_graph(&w, &g));
    plu_free(peers->context, g.heads);
    plu_route_free(peers->context, &g.edges);
    return status;
}

void plu_subgraph_free(plu_context *context, plu_subgraph *sub) {
    plu_graph_free(context, &sub->graph);
    plu_free(context, sub->id);
    plu_route_free(context, &sub->route);
    *sub = (plu_subgraph){0};
}

void plu_tidy_lists(int32_t n, int64_t *start, int32_t *adjacent) {
    for (int64_t v = 0, from = 0, to = 0; v < n; start[++v] = to) {
        plu_sort_indices(adjacent + from, start[v + 1] - from);
        for (int32_t last = -1; from < start[v + 1]; last = adjacent[from++]) {
            adjacent[to] = adjacent[from];
            to += adjacent[from] != last;
        }
    }
}
