/* quotient.c: contracts groups of vertices, and sends what is left of each piece to its leader. */
#include "mpi/analyze/cutter.h"
#include "mpi/analyze/numbering.h"

#include <string.h>

typedef struct {
    const plu_cutter *cutter;
    const int32_t *name;
    int32_t *index;                /* of each local column's name among the distinct ones, or -1 */
    int32_t *member, *next;        /* for each index the first own vertex, and for each of those the next */
    int32_t *slot;                 /* for each index, its place in the list at hand; -1 between lists */
    int32_t *id, *weight, *leader; /* of each group */
    int64_t *start;
    int32_t *adjacent;
    float *strength;
} contraction;

static plu_status index_names(plu_temporaries *w, contraction *x) {
    const plu_slab *graph = &x->cutter->shells->graph;
    plu_numbering *numbering = NULL;
    PLU_CHECK(plu_numbering_open(w, (int64_t)graph->n + 2, &numbering));
    for (int32_t v = 0; v < graph->a.cols; v++)
        if (x->name[v] >= 0) plu_numbering_mark(numbering, x->name[v]);
    const int32_t count = plu_numbering_seal(numbering, (int64_t)graph->n + 2);
    PLU_CHECK(PLU_TEMP(w, &x->index, graph->a.cols));
    PLU_CHECK(PLU_TEMP(w, &x->member, 2 * (int64_t)count));
    x->slot = x->member + count;
    memset(x->member, -1, 2 * (size_t)count * sizeof *x->member);
    for (int32_t v = 0; v < graph->a.cols; v++)
        x->index[v] = x->name[v] < 0 ? -1 : plu_number_of(numbering, x->name[v]);
    return PLU_OK;
}

static plu_status list_members(plu_temporaries *w, contraction *x, plu_quotient *q) {
    const plu_slab *graph = &x->cutter->shells->graph;
    int64_t edges = 0;
    PLU_CHECK(PLU_TEMP(w, &x->next, graph->a.rows));
    for (int32_t v = 0; v < graph->a.rows; v++) {
        q->group[v] = -1;
        if (x->name[v] < 0 || x->name[v] >= graph->n) continue;
        x->next[v] = x->member[x->index[v]];
        x->member[x->index[v]] = v;
        edges += graph->a.start[v + 1] - graph->a.start[v];
        if (x->name[v] == graph->column[v]) q->head[q->count++] = v;
    }
    PLU_CHECK(PLU_TEMP(w, &x->id, 3 * (int64_t)q->count));
    x->weight = x->id + q->count;
    x->leader = x->weight + q->count;
    PLU_CHECK(PLU_TEMP_ZERO(w, &x->start, (int64_t)q->count + 1));
    PLU_CHECK(PLU_TEMP(w, &x->adjacent, edges));
    return PLU_TEMP(w, &x->strength, edges);
}

/* Until all lists are merged, they hold a local column of each neighbouring group. */
static void merge_lists(const contraction *x, const plu_quotient *q, int32_t g) {
    const plu_csr *a = &x->cutter->shells->graph.a;
    const int32_t head = q->head[g], own = x->index[head];
    int32_t *adjacent = x->adjacent + x->start[g], count = 0;
    float *strength = x->strength + x->start[g];
    x->weight[g] = 0;
    for (int32_t v = x->member[own]; v >= 0; v = x->next[v]) {
        q->group[v] = g;
        x->weight[g] += x->cutter->shells->weight[v];
        for (int64_t e = a->start[v]; e < a->start[v + 1]; e++) {
            const int32_t other = x->index[a->col[e]];
            if (other < 0 || other == own) continue;
            if (x->slot[other] < 0) {
                adjacent[count] = a->col[e];
                strength[count] = 0;
                x->slot[other] = count++;
            }
            strength[x->slot[other]]++;
        }
    }
    for (int32_t k = 0; k < count; k++) x->slot[x->index[adjacent[k]]] = -1;
    x->start[g + 1] = x->start[g] + count;
    x->id[g] = x->name[head];
    x->leader[g] = plu_leader_of(x->cutter, x->cutter->label[head], q->attempt);
}

static plu_status send_groups(plu_temporaries *w, contraction *x, bool with_strengths, plu_quotient *q,
                              int32_t **weight) {
    plu_peers *peers = x->cutter->peers;
    PLU_CHECK(index_names(w, x));
    PLU_CHECK(list_members(w, x, q));
    for (int32_t g = 0; g < q->count; g++) merge_lists(x, q, g);
    const plu_lists lists = {(int64_t)x->cutter->shells->graph.n + 2, q->count, x->id, x->start, x->adjacent, x->name,
                             with_strengths ? x->strength : NULL};
    PLU_CHECK(plu_subgraph_gather(peers, &lists, x->leader, &q->sub));
    return plu_route_deliver(peers, &q->sub.route, sizeof *x->weight, x->weight, weight);
}

static plu_status make_weighted(plu_temporaries *w, const int32_t *weight, plu_quotient *q) {
    const plu_graph *from = &q->sub.graph;
    plu_weighted *graph = &q->graph;
    *graph = (plu_weighted){.n = from->n,
                            .edges = from->start[from->n],
                            .start = from->start,
                            .adjacent = from->adjacent,
                            .strength = q->sub.strength};
    PLU_CHECK(PLU_TEMP(w, &graph->degree, graph->n));
    PLU_CHECK(PLU_TEMP(w, &graph->weight, graph->n));
    for (int32_t v = 0; v < graph->n; v++) graph->degree[v] = (int32_t)(from->start[v + 1] - from->start[v]);
    for (int32_t v = 0; v < q->sub.inner; v++) graph->total_weight += graph->weight[v] = weight[v];
    return PLU_OK;
}

plu_status plu_quotient_gather(plu_temporaries *w, const plu_cutter *c, int32_t *name, bool with_strengths,
                               plu_quotient *q) {
    plu_status status = PLU_OK;
    plu_slab *graph = &c->shells->graph;
    plu_temporaries inner = {.context = w->context};
    contraction x = {c, .name = name};
    int32_t *weight = NULL;
    for (int32_t v = graph->a.rows; v < graph->a.cols; v++) name[v] = -1;
    PLU_TRY(PLU_TEMP(w, &q->head, graph->a.rows));
    PLU_TRY(PLU_TEMP(w, &q->group, graph->a.rows));
    PLU_TRY(PLU_FETCH(c->peers, graph, name));
    PLU_TRY(plu_temporaries_close(&inner, send_groups(&inner, &x, with_strengths, q, &weight)));
    status = make_weighted(w, weight, q);
done:
    plu_free(w->context, weight);
    return status;
}

plu_status plu_quotient_project(plu_temporaries *w, const plu_cutter *c, const plu_quotient *q,
                                const uint8_t *group_side, uint8_t *side) {
    uint8_t *own = NULL;
    PLU_CHECK(PLU_TEMP(w, &own, q->count));
    PLU_CHECK(plu_route_return(c->peers, &q->sub.route, sizeof *own, group_side, own));
    for (int32_t v = 0; v < c->shells->graph.a.rows; v++)
        if (q->group[v] >= 0) side[v] = own[q->group[v]];
    return PLU_OK;
}
