/* quotient.c: contracts groups of vertices, and sends what is left of each piece to its leader. All wait for a leader,
 * so the senders write their lists in its numbering, and it receives them in place. */
#include "mpi/analyze/cutter.h"

#include <string.h>

enum { ABSENT = -1, ANCHOR = -2 /* less its side */ };

typedef struct {
    int32_t degree, weight;
} group_head;

typedef struct {
    const plu_cutter *cutter;
    const uint8_t *side;
    int32_t *number;        /* on its leader, of each local column's group; or one of the above */
    int32_t *member, *next; /* for each group as they leave its first vertex, and for each vertex the next */
    int32_t *ties;          /* of the group at hand to each number, from ABSENT on; 0 between groups */
    group_head *heads;
    plu_route edges;
    int32_t *adjacent;
    float *strength;
} contraction;

static plu_status route_groups(plu_temporaries *w, const contraction *x, plu_quotient *q) {
    const plu_cutter *c = x->cutter;
    int32_t *leader = NULL;
    PLU_CHECK(PLU_TEMP(w, &leader, q->count));
    for (int32_t v = 0; v < c->shells->graph.a.rows; v++)
        if (q->group[v] >= 0) leader[q->group[v]] = plu_leader_of(c, c->label[v], q->attempt);
    return plu_route_build(c->peers, q->count, leader, &q->route);
}

/* A leader numbers its groups as they arrive. */
static plu_status number_groups(plu_temporaries *w, contraction *x, const plu_quotient *q) {
    const plu_cutter *c = x->cutter;
    plu_slab *graph = &c->shells->graph;
    int32_t *given = NULL, *own = NULL;
    PLU_CHECK(PLU_TEMP(w, &given, q->route.arriving));
    PLU_CHECK(PLU_TEMP(w, &own, q->count));
    PLU_CHECK(PLU_TEMP(w, &x->number, graph->a.cols));
    for (int32_t k = 0; k < q->route.arriving; k++) given[k] = k;
    PLU_CHECK(plu_route_return(c->peers, &q->route, sizeof *own, given, own));
    memset(x->number, ABSENT, (size_t)graph->a.cols * sizeof *x->number);
    for (int32_t v = 0; v < graph->a.rows; v++)
        if (plu_is_wanted(c, v)) x->number[v] = q->group[v] >= 0 ? own[q->group[v]] : ANCHOR - x->side[v];
    return PLU_FETCH(c->peers, graph, x->number);
}

static plu_status list_members(plu_temporaries *w, contraction *x, const plu_quotient *q) {
    const plu_csr *a = &x->cutter->shells->graph.a;
    int64_t edges = 0;
    int32_t numbers = 0;
    PLU_CHECK(PLU_TEMP(w, &x->member, q->count));
    PLU_CHECK(PLU_TEMP(w, &x->next, a->rows));
    PLU_CHECK(PLU_TEMP_ZERO(w, &x->heads, q->count));
    memset(x->member, -1, (size_t)q->count * sizeof *x->member);
    for (int32_t v = a->rows - 1; v >= 0; v--) {
        if (q->group[v] < 0) continue;
        const int64_t place = q->route.place[q->group[v]];
        x->next[v] = x->member[place];
        x->member[place] = v;
        x->heads[place].weight += x->cutter->shells->weight[v];
        edges += a->start[v + 1] - a->start[v];
    }
    PLU_CHECK(PLU_TEMP(w, &x->adjacent, edges));
    if (x->side) return PLU_OK;
    for (int32_t v = 0; v < a->cols; v++) numbers = PLU_MAX(numbers, x->number[v] + 1);
    PLU_CHECK(PLU_TEMP_ZERO(w, &x->ties, (int64_t)numbers + 1));
    x->ties -= ABSENT;
    return PLU_TEMP(w, &x->strength, edges);
}

/* These two write the list of a group, given its first vertex, and return its length. */
static int32_t merge_lists(const contraction *x, int32_t first, int64_t at) {
    const plu_csr *a = &x->cutter->shells->graph.a;
    const int32_t *number = x->number;
    int32_t *restrict adjacent = x->adjacent + at, *restrict ties = x->ties, count = 0;
    ties[ABSENT] = ties[number[first]] = 1; /* so that neither is listed */
    for (int32_t v = first; v >= 0; v = x->next[v]) {
        for (int64_t e = a->start[v], end = a->start[v + 1]; e < end; e++) {
            const int32_t other = adjacent[count] = number[a->col[e]];
            count += ties[other]++ == 0;
        }
    }
    ties[number[first]] = 0;
    for (int32_t k = 0; k < count; k++) {
        x->strength[at + k] = (float)ties[adjacent[k]];
        ties[adjacent[k]] = 0;
    }
    return count;
}

/* The anchors come last. */
static int32_t copy_list(const contraction *x, int32_t v, int64_t at) {
    const plu_csr *a = &x->cutter->shells->graph.a;
    int32_t *restrict adjacent = x->adjacent + at, count = 0;
    unsigned met = 0;
    for (int64_t e = a->start[v]; e < a->start[v + 1]; e++) {
        const int32_t other = adjacent[count] = x->number[a->col[e]];
        count += other >= 0;
        met |= (unsigned)(other == ANCHOR) | (unsigned)(other == ANCHOR - 1) << 1;
    }
    for (int side = 0; side < 2; side++)
        if (met >> side & 1) adjacent[count++] = ANCHOR - side;
    return count;
}

static plu_status write_lists(contraction *x, const plu_quotient *q) {
    plu_peers *peers = x->cutter->peers;
    int64_t at = 0;
    PLU_CHECK(plu_route_open(peers, &x->edges));
    for (int r = 0; r < peers->network.size; r++) {
        for (int64_t g = q->route.leaving_start[r]; g < q->route.leaving_start[r + 1]; g++) {
            at += x->heads[g].degree = (x->side ? copy_list : merge_lists)(x, x->member[g], at);
            x->edges.leaving_start[r + 1] += x->heads[g].degree;
        }
    }
    return plu_route_announce(peers, &x->edges);
}

/* The graph's arrays are taken from `kept`, with room for the anchors. */
static plu_status send_lists(plu_temporaries *w, plu_temporaries *kept, const contraction *x, plu_quotient *q) {
    plu_peers *peers = x->cutter->peers;
    plu_weighted *graph = &q->graph;
    const int32_t n = graph->n = (int32_t)q->route.arriving;
    group_head *heads = NULL;
    PLU_CHECK(PLU_TEMP(kept, &graph->start, n + 2));
    PLU_CHECK(PLU_TEMP(kept, &graph->degree, n + 2));
    PLU_CHECK(PLU_TEMP(kept, &graph->weight, n + 2));
    PLU_CHECK(PLU_TEMP(kept, &graph->adjacent, x->edges.arriving + (x->side ? 2 * (int64_t)n : 0)));
    if (x->strength) PLU_CHECK(PLU_TEMP(kept, &graph->strength, x->edges.arriving));
    PLU_CHECK(PLU_AGREE(peers, PLU_TEMP(w, &heads, n)));
    plu_route_forth(peers, &q->route, sizeof *heads, x->heads, heads);
    plu_route_forth(peers, &x->edges, sizeof *x->adjacent, x->adjacent, graph->adjacent);
    if (x->strength) plu_route_forth(peers, &x->edges, sizeof *x->strength, x->strength, graph->strength);
    PLU_CHECK(plu_peers_health(peers));
    for (int32_t v = 0; v < n; v++) {
        graph->start[v] = graph->edges;
        graph->edges += graph->degree[v] = heads[v].degree;
        graph->total_weight += graph->weight[v] = heads[v].weight;
    }
    return PLU_OK;
}

static void add_anchor(plu_weighted *graph, int32_t inner, int side) {
    const int32_t anchor = graph->n++;
    graph->start[anchor] = graph->edges;
    for (int32_t v = 0; v < inner; v++) {
        int32_t *list = graph->adjacent + graph->start[v];
        for (int32_t k = PLU_MAX(graph->degree[v] - 2, 0); k < graph->degree[v]; k++) {
            if (list[k] != ANCHOR - side) continue;
            list[k] = anchor;
            graph->adjacent[graph->edges++] = v;
        }
    }
    graph->degree[anchor] = (int32_t)(graph->edges - graph->start[anchor]);
}

plu_status plu_quotient_gather(plu_temporaries *w, const plu_cutter *c, const uint8_t *side, plu_quotient *q) {
    plu_status status = PLU_OK;
    plu_temporaries inner = {.context = w->context};
    contraction x = {c, .side = side};
    PLU_TRY(route_groups(&inner, &x, q));
    PLU_TRY(number_groups(&inner, &x, q));
    PLU_TRY(list_members(&inner, &x, q));
    PLU_TRY(write_lists(&x, q));
    PLU_TRY(send_lists(&inner, w, &x, q));
    for (int k = 0; k < 2 && side; k++) add_anchor(&q->graph, (int32_t)q->route.arriving, k);
done:
    plu_route_free(w->context, &x.edges);
    return plu_temporaries_close(&inner, status);
}

plu_status plu_quotient_project(plu_temporaries *w, const plu_cutter *c, const plu_quotient *q, const uint8_t *of_group,
                                uint8_t *of_vertex) {
    uint8_t *own = NULL;
    PLU_CHECK(PLU_TEMP(w, &own, q->count));
    PLU_CHECK(plu_route_return(c->peers, &q->route, sizeof *own, of_group, own));
    for (int32_t v = 0; v < c->shells->graph.a.rows; v++)
        if (q->group[v] >= 0) of_vertex[v] = own[q->group[v]];
    return PLU_OK;
}
