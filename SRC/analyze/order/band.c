/* band.c: replaces a separator by the lightest one in a band around it. That irons out the broad bulges which single
 * moves cannot climb over.
 * Cuts are submodular, so a lightest one of the band lies between the lightest of its left half and of its right half.
 * Those two are found side by side, by flows with short paths, and what they enclose is thin. */
#include "analyze/order/frontier.h"
#include "analyze/order/network.h"
#include "analyze/order/separator.h"

#include <string.h>

/* A band takes from each side a share of the whole graph, but so many times the separator's weight at least and at
 * most, and never too much of that side. */
static const double USUAL_SHARE = 0.05;
static const double NARROWEST = 4;
static const double WIDEST = 10;
static const double MOST_OF_A_SIDE = 0.4;
/* With more neighbours, the flow costs more and finds its gains closer by. So the upper bound falls from the
 * usual degree on, and the lower from a high one, down to once. */
static const double USUAL_DEGREE = 21;
static const double HIGH_DEGREE = 34;
enum { AHEAD = 8 };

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
    *b = (separator_band){graph, cut, PLU_TAKE(scratch, int32_t, (int64_t)graph->n + 1),
                          .place = PLU_TAKE(scratch, int32_t, graph->n)};
    if (plu_scratch_failed(scratch)) return false;
    memset(b->place, -1, (size_t)graph->n * sizeof *b->place);
    for (const uint8_t *at = cut->side; (at = memchr(at, PLU_SEPARATOR, (size_t)(end - at))); at++)
        admit(b, (int32_t)(at - cut->side));
    return true;
}

/* In weight, on one side. */
static int32_t band_width(const separator_band *b, uint8_t into) {
    const plu_weighted *graph = b->graph;
    double separator = b->cut->weight[PLU_SEPARATOR];
    const double degree = (double)graph->edges / graph->n;
    double least = separator * fmax(1, NARROWEST * fmin(1, pow(HIGH_DEGREE / degree, 2)));
    double most = separator * WIDEST * fmin(1, pow(USUAL_DEGREE / degree, 2));
    double wanted = fmax(least, fmin(USUAL_SHARE * graph->total_weight, most));
    return (int32_t)fmin(wanted, MOST_OF_A_SIDE * b->cut->weight[into]);
}

/* Breadth first, and not by whole levels, as the last is only partly wanted. */
static bool widen(plu_scratch *scratch, separator_band *b, uint8_t into) {
    const plu_frontier frontier = plu_frontier_take(scratch, b->graph);
    if (plu_scratch_failed(scratch)) return false;
    const uint8_t *restrict side = b->cut->side;
    uint8_t *restrict unseen = frontier.unseen;
    const int32_t n = b->graph->n, stride = b->count / 2 + 1;
#pragma omp simd
    for (int32_t v = 0; v < n; v++) unseen[v] = side[v] == into;
    for (int32_t head = 0, room = band_width(b, into); head < b->count && room > 0;) {
        const int32_t count = PLU_MIN(b->count - head, stride),
                      end = b->count + plu_frontier_advance(&frontier, b->member + head, count, b->member + b->count);
        for (head += count; b->count < end && room > 0; admit(b, b->member[b->count]))
            room -= b->graph->weight[b->member[b->count]];
    }
    return true;
}

typedef struct {
    const separator_band *band;
    plu_weighted *copy;
    uint8_t *borders; /* of each member: a bit for each side on which it has a neighbour beyond the band */
} copying;

static void copy_members(void *job, plu_chunk members) {
    const copying *c = job;
    const plu_weighted *graph = c->band->graph;
    const int32_t *member = c->band->member, *place = c->band->place;
    const uint8_t *side = c->band->cut->side;
    for (int32_t m = members.begin; m < members.end; m++) {
        const int32_t v = member[m], *neighbour = plu_neighbours(graph, v), degree = graph->degree[v];
        int32_t kept = 0, *restrict to = c->copy->adjacent + c->copy->start[m];
        if (m + AHEAD < members.end) __builtin_prefetch(plu_neighbours(graph, member[m + AHEAD]));
        for (int32_t k = 0; k < degree; k++) {
            to[kept] = place[neighbour[k]];
            kept += to[kept] >= 0;
        }
        unsigned borders = side[v] != PLU_SEPARATOR && kept < degree ? 1U << side[v] : 0;
        for (int32_t k = 0; side[v] == PLU_SEPARATOR && kept < degree && k < degree; k++)
            borders |= (unsigned)(place[neighbour[k]] < 0) << side[neighbour[k]];
        c->borders[m] = (uint8_t)borders;
        c->copy->degree[m] = kept;
        c->copy->weight[m] = graph->weight[v];
    }
}

/* The terminals are the members with a neighbour beyond the band. */
static void make_network(const separator_band *b, int source, uint8_t *borders, plu_flow_network *network) {
    plu_weighted *copy = &network->graph;
    int64_t edges = 0;
    for (int32_t m = 0; m < b->count; edges += b->graph->degree[b->member[m++]]) copy->start[m] = edges;
    plu_for_chunks(b->count, plu_slice_count(edges), copy_members, &(copying){b, copy, borders});
    for (int32_t m = 0; m < b->count; m++) {
        copy->edges += copy->degree[m];
        copy->total_weight += copy->weight[m];
        for (int k = 0; k < 2; k++)
            if (borders[m] >> (k ^ source) & 1) network->terminal[k][network->terminal_count[k]++] = m;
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
    make_network(b, source, b->side[0], &network);
    return plu_network_cut(scratch, &network, b->side);
}

typedef struct {
    const separator_band *core;
    int32_t *kept[2], count[2]; /* of each half, the vertices that its lightest separator passes or lies on */
} bracket;

static void search_halves(plu_scratch *scratch, void *job, plu_chunk sides) {
    bracket *r = job;
    for (int into = sides.begin; into < sides.end; into++) {
        separator_band b;
        if (open_band(scratch, r->core->graph, r->core->cut, &b) && widen(scratch, &b, (uint8_t)into) &&
            find_lightest(scratch, &b, 1 - into))
            for (int32_t m = r->core->count; m < b.count; m++)
                if (b.side[0][m] != PLU_RIGHT_PART) r->kept[into][r->count[into]++] = b.member[m];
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
    bracket r = {.core = &b};
    for (int k = 0; k < 2; k++) r.kept[k] = PLU_TAKE(scratch, int32_t, graph->n);
    if (!open_band(scratch, graph, cut, &b)) return;
    plu_for_chunks_with_scratch(scratch, 2, graph->edges > 10000 ? 2 : 1, search_halves, &r);
    for (int k = 0; k < 2; k++)
        for (int32_t m = 0; m < r.count[k]; m++) admit(&b, r.kept[k][m]);
    if (find_lightest(scratch, &b, PLU_LEFT_PART))
        for (int k = 0; k < 2; k++) adopt_if_cheaper(&b, b.side[k], cut);
    scratch->top = mark;
}
