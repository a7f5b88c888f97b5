/* band.c: replaces a separator by the lightest one in a band around it. That irons out the broad bulges which single
 * moves cannot climb over. */
#include "analyze/order/network.h"
#include "analyze/order/separator.h"

#include <string.h>

/* A band takes from each side a share of the whole graph, but so many times the separator's weight at least and at
 * most, and never too much of that side. */
static const double USUAL_SHARE = 0.05;
static const double NARROWEST = 2;
static const double WIDEST = 10;
static const double MOST_OF_A_SIDE = 0.4;

typedef struct {
    const plu_weighted *graph;
    plu_cut *cut;
    int32_t *member, count;
    int32_t *place; /* of each vertex among the members, or -1 */
} separator_band;

static void admit(separator_band *b, int32_t v) {
    b->place[v] = b->count;
    b->member[b->count++] = v;
}

/* The separator, and then its surroundings breadth first. Returns a bound on the edges. */
static int64_t gather(separator_band *b) {
    const plu_weighted *graph = b->graph;
    const uint8_t *side = b->cut->side, *end = side + graph->n;
    int64_t edges = 0;
    int32_t room[2];
    double separator = b->cut->weight[PLU_SEPARATOR];
    double wanted = fmax(NARROWEST * separator, fmin(USUAL_SHARE * graph->total_weight, WIDEST * separator));
    for (int k = 0; k < 2; k++) room[k] = (int32_t)fmin(wanted, MOST_OF_A_SIDE * b->cut->weight[k]);
    memset(b->place, -1, (size_t)graph->n * sizeof *b->place);
    for (const uint8_t *at = side; (at = memchr(at, PLU_SEPARATOR, (size_t)(end - at))); at++)
        admit(b, (int32_t)(at - side));
    for (int32_t head = 0; head < b->count; head++) {
        int32_t v = b->member[head];
        const int32_t *neighbour = plu_neighbours(graph, v);
        edges += graph->degree[v];
        if (side[v] != PLU_SEPARATOR && room[side[v]] <= 0) continue;
        for (int32_t k = 0; k < graph->degree[v]; k++) {
            int32_t u = neighbour[k];
            if (b->place[u] >= 0 || room[side[u]] <= 0) continue;
            room[side[u]] -= graph->weight[u];
            admit(b, u);
        }
    }
    return edges;
}

/* The terminals are the members with a neighbour beyond the band. */
static void copy_members(const separator_band *b, plu_flow_network *network) {
    const plu_weighted *graph = b->graph;
    plu_weighted *copy = &network->graph;
    for (int32_t m = 0; m < b->count; m++) {
        int32_t v = b->member[m], kept = 0, *restrict to = copy->adjacent + copy->edges;
        const int32_t *neighbour = plu_neighbours(graph, v);
        bool borders[2] = {false, false};
        for (int32_t k = 0, degree = graph->degree[v]; k < degree; k++) {
            to[kept] = b->place[neighbour[k]];
            kept += to[kept] >= 0;
        }
        if (b->cut->side[v] != PLU_SEPARATOR)
            borders[b->cut->side[v]] = kept < graph->degree[v];
        else if (kept < graph->degree[v])
            for (int32_t k = 0; k < graph->degree[v]; k++)
                if (b->place[neighbour[k]] < 0) borders[b->cut->side[neighbour[k]]] = true;
        for (int k = 0; k < 2; k++)
            if (borders[k]) network->terminal[k][network->terminal_count[k]++] = m;
        copy->start[m] = copy->edges;
        copy->degree[m] = kept;
        copy->edges += kept;
        copy->total_weight += copy->weight[m] = graph->weight[v];
    }
}

static void adopt_if_cheaper(const separator_band *b, const uint8_t *side) {
    plu_cut moved = *b->cut;
    for (int32_t m = 0; m < b->count; m++) {
        int32_t v = b->member[m];
        moved.weight[moved.side[v]] -= b->graph->weight[v];
        moved.weight[side[m]] += b->graph->weight[v];
    }
    if (plu_cut_cost(moved.weight) >= plu_cut_cost(b->cut->weight)) return;
    for (int32_t m = 0; m < b->count; m++) moved.side[b->member[m]] = side[m];
    *b->cut = moved;
}

void plu_cut_tighten(plu_scratch *scratch, const plu_weighted *graph, plu_cut *cut) {
    plu_scratch_mark mark = scratch->top;
    separator_band b = {.graph = graph, .cut = cut};
    b.member = PLU_TAKE(scratch, int32_t, graph->n);
    b.place = PLU_TAKE(scratch, int32_t, graph->n);
    if (plu_scratch_failed(scratch)) return;
    int64_t edges = gather(&b);
    plu_flow_network network = {.graph.n = b.count};
    uint8_t *side[2];
    network.graph.start = PLU_TAKE(scratch, int64_t, b.count);
    network.graph.degree = PLU_TAKE(scratch, int32_t, b.count);
    network.graph.weight = PLU_TAKE(scratch, int32_t, b.count);
    network.graph.adjacent = PLU_TAKE(scratch, int32_t, edges);
    for (int k = 0; k < 2; k++) {
        network.terminal[k] = PLU_TAKE(scratch, int32_t, b.count);
        side[k] = PLU_TAKE(scratch, uint8_t, b.count);
    }
    if (plu_scratch_failed(scratch)) return;
    copy_members(&b, &network);
    if (plu_network_cut(scratch, &network, side))
        for (int k = 0; k < 2; k++) adopt_if_cheaper(&b, side[k]);
    scratch->top = mark;
}
