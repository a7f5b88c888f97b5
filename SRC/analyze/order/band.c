/* band.c: replaces a separator by the lightest one in a band around it. That irons out the broad bulges which single
 * moves cannot climb over.
 * Cuts are submodular, so a lightest one of the band lies between the lightest of its left half and of its right half.
 * Those two are found side by side, by flows with short paths, and what they enclose is thin. */
#include "analyze/order/network.h"
#include "analyze/order/separator.h"

#include <string.h>

/* A band takes from each side a share of the whole graph, but so many times the separator's weight at least and at
 * most, and never too much of that side. */
static const double USUAL_SHARE = 0.05;
static const double NARROWEST = 2;
static const double WIDEST = 10;
static const double MOST_OF_A_SIDE = 0.4;
/* With more neighbours, the flow costs more and finds its gains closer by. So the band narrows, down to once. */
static const double USUAL_DEGREE = 21;

typedef struct {
    const plu_weighted *graph;
    const plu_cut *cut;
    int32_t *member, count;
    int32_t *place; /* of each vertex among the members, or -1 */
    int64_t edges;
    uint8_t *side[2]; /* of each member, in the two lightest separators */
} separator_band;

static void admit(separator_band *b, int32_t v) {
    b->place[v] = b->count;
    b->member[b->count++] = v;
    b->edges += b->graph->degree[v];
}

/* Of the separator alone. */
static bool open_band(plu_scratch *scratch, const plu_weighted *graph, const plu_cut *cut, separator_band *b) {
    const uint8_t *end = cut->side + graph->n;
    *b = (separator_band){graph, cut, PLU_TAKE(scratch, int32_t, graph->n),
                          .place = PLU_TAKE(scratch, int32_t, graph->n)};
    if (plu_scratch_failed(scratch)) return false;
    memset(b->place, -1, (size_t)graph->n * sizeof *b->place);
    for (const uint8_t *at = cut->side; (at = memchr(at, PLU_SEPARATOR, (size_t)(end - at))); at++)
        admit(b, (int32_t)(at - cut->side));
    return true;
}

/* Breadth first. */
static void widen(separator_band *b, uint8_t into) {
    const plu_weighted *graph = b->graph;
    const uint8_t *side = b->cut->side;
    double separator = b->cut->weight[PLU_SEPARATOR];
    double unit = separator * fmin(1, pow(USUAL_DEGREE * graph->n / (double)graph->edges, 2));
    double wanted = fmax(fmax(separator, NARROWEST * unit), fmin(USUAL_SHARE * graph->total_weight, WIDEST * unit));
    int32_t room = (int32_t)fmin(wanted, MOST_OF_A_SIDE * b->cut->weight[into]);
    for (int32_t head = 0; head < b->count && room > 0; head++) {
        const int32_t v = b->member[head], *neighbour = plu_neighbours(graph, v);
        for (int32_t k = 0; k < graph->degree[v] && room > 0; k++) {
            int32_t u = neighbour[k];
            if (!((b->place[u] < 0) & (side[u] == into))) continue;
            room -= graph->weight[u];
            admit(b, u);
            __builtin_prefetch(plu_neighbours(graph, u));
        }
    }
}

/* The terminals are the members with a neighbour beyond the band. */
static void copy_members(const separator_band *b, int source, plu_flow_network *network) {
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
            if (borders[k ^ source]) network->terminal[k][network->terminal_count[k]++] = m;
        copy->start[m] = copy->edges;
        copy->degree[m] = kept;
        copy->edges += kept;
        copy->total_weight += copy->weight[m] = graph->weight[v];
    }
}

/* The flow comes from the side `source`, which the results count as the left. */
static bool find_lightest(plu_scratch *scratch, separator_band *b, int source) {
    plu_flow_network network = {.graph.n = b->count};
    network.graph.start = PLU_TAKE(scratch, int64_t, b->count);
    network.graph.degree = PLU_TAKE(scratch, int32_t, b->count);
    network.graph.weight = PLU_TAKE(scratch, int32_t, b->count);
    network.graph.adjacent = PLU_TAKE(scratch, int32_t, b->edges);
    for (int k = 0; k < 2; k++) {
        network.terminal[k] = PLU_TAKE(scratch, int32_t, b->count);
        b->side[k] = PLU_TAKE(scratch, uint8_t, b->count);
    }
    if (plu_scratch_failed(scratch)) return false;
    copy_members(b, source, &network);
    return plu_network_cut(scratch, &network, b->side);
}

typedef struct {
    const separator_band *core;
    plu_scratch *scratch[2];
    separator_band half[2];
} bracket;

/* Leaves of each half the vertices that its lightest separator passes or lies on. */
static void search_halves(void *job, plu_chunk sides) {
    bracket *r = job;
    for (int into = sides.begin; into < sides.end; into++) {
        separator_band *b = &r->half[into];
        int32_t kept = 0;
        if (open_band(r->scratch[into], r->core->graph, r->core->cut, b)) {
            widen(b, (uint8_t)into);
            if (find_lightest(r->scratch[into], b, 1 - into))
                for (int32_t m = r->core->count; m < b->count; m++)
                    if (b->side[0][m] != PLU_RIGHT_PART) b->member[kept++] = b->member[m];
        }
        b->count = kept;
    }
}

static void adopt_if_cheaper(const separator_band *b, const uint8_t *side, plu_cut *cut) {
    plu_cut moved = *cut;
    for (int32_t m = 0; m < b->count; m++) {
        int32_t v = b->member[m];
        moved.weight[moved.side[v]] -= b->graph->weight[v];
        moved.weight[side[m]] += b->graph->weight[v];
    }
    if (plu_cut_cost(moved.weight) >= plu_cut_cost(cut->weight)) return;
    for (int32_t m = 0; m < b->count; m++) moved.side[b->member[m]] = side[m];
    *cut = moved;
}

void plu_cut_tighten(plu_scratch *scratch, const plu_weighted *graph, plu_cut *cut) {
    plu_scratch_mark mark = scratch->top;
    separator_band b;
    if (!open_band(scratch, graph, cut, &b)) return;
    bracket r = {&b, .scratch = {scratch, plu_scratch_borrow(scratch->pool)}};
    if (!r.scratch[1]) return;
    plu_for_chunks(2, graph->edges > 10000 ? 2 : 1, search_halves, &r);
    for (int k = 0; k < 2; k++)
        for (int32_t m = 0; m < r.half[k].count; m++) admit(&b, r.half[k].member[m]);
    plu_scratch_return(r.scratch[1]);
    if (find_lightest(scratch, &b, PLU_LEFT_PART))
        for (int k = 0; k < 2; k++) adopt_if_cheaper(&b, b.side[k], cut);
    scratch->top = mark;
}
