/* refine.c: improves a separator by moving single vertices, after Fiduccia and Mattheyses.
 * A sweep pushes the separator one way: a vertex leaves it for one side, and pulls in its neighbours from the other.
 * The cheapest move comes first even if it is a loss, and the sweep is then undone back to the best cut it met. */
#include "analyze/order/separator.h"

#include <string.h>

enum { KEYS = 256, KEY_OF_NO_CHANGE = 64, MAX_SWEEPS = 20, BATCH = 64, SPARE_OFFERS = 1 << 16 };
static const int PATIENCE = 300;        /* moves without a new best, after which a sweep ends */
static const double HIGHEST_HILL = 1.3; /* it also ends at this multiple of the best cost */
static const double SETTLED = 0.999;    /* a sweep that leaves this much of the cost has gained nothing */

/* Within a sweep a move only gets cheaper. So it is offered again under its new key, and the old offer comes too late.
 */
typedef struct {
    int32_t vertex, next;
} offer;

typedef struct {
    const plu_weighted *graph;
    plu_cut *cut;
    uint8_t to, from;
    int shift;        /* changes of weight are queued in units of 2^shift */
    int32_t weighted; /* a mask for the index of a weight: 0 if all are 1 */
    int32_t *growth;  /* of the separator's weight, if this vertex of it moves */
    int32_t *members; /* the separator as the sweep began, then the vertices pulled in */
    int32_t *moved;   /* the vertices that left it */
    int32_t member_count, move_count;
    offer *offers; /* those beyond their room are dropped, so that the sweep runs out of moves */
    int32_t offer_count, offer_room;
    int32_t newest[KEYS], least; /* the last offer of each key, and a key below which there is none */
} sweeper;

static bool open_sweeper(plu_scratch *scratch, const plu_weighted *graph, plu_cut *cut, sweeper *s) {
    *s = (sweeper){.graph = graph, .cut = cut, .weighted = graph->unweighted ? 0 : -1};
    s->offer_room = (int32_t)PLU_MIN(graph->n + PLU_MIN(graph->edges, SPARE_OFFERS), INT32_MAX);
    s->growth = PLU_TAKE(scratch, int32_t, graph->n);
    s->members = PLU_TAKE(scratch, int32_t, graph->n);
    s->moved = PLU_TAKE(scratch, int32_t, graph->n);
    s->offers = PLU_TAKE(scratch, offer, s->offer_room);
    return !plu_scratch_failed(scratch);
}

static inline void offer_move(sweeper *s, int32_t v, int32_t growth) {
    const int32_t key = PLU_MAX(0, PLU_MIN((growth >> s->shift) + KEY_OF_NO_CHANGE, KEYS - 1));
    s->growth[v] = growth;
    if (s->offer_count == s->offer_room) return;
    s->offers[s->offer_count] = (offer){v, s->newest[key]};
    s->newest[key] = s->offer_count++;
    s->least = PLU_MIN(s->least, key);
}

/* -1 if there is none. */
static int32_t cheapest_move(sweeper *s) {
    for (; s->least < KEYS; s->least++)
        for (int32_t *newest = &s->newest[s->least]; *newest >= 0;) {
            const offer taken = s->offers[*newest];
            *newest = taken.next;
            if (s->cut->side[taken.vertex] == PLU_SEPARATOR) return taken.vertex;
        }
    return -1;
}

static void find_growths(void *job, plu_chunk members) {
    const sweeper *s = job;
    const int32_t *weight = s->graph->weight, weighted = s->weighted;
    const uint8_t *side = s->cut->side, from = s->from;
    for (int32_t m = members.begin; m < members.end; m++) {
        const int32_t v = s->members[m], *neighbour = plu_neighbours(s->graph, v);
        int32_t growth = -weight[v & weighted];
        for (int32_t k = 0, degree = s->graph->degree[v]; k < degree; k++)
            growth += weight[neighbour[k] & weighted] & -(side[neighbour[k]] == from);
        s->moved[m] = growth; /* which is free until the first move */
    }
}

/* A neighbour's side cannot be foreseen, so those in the separator are first listed without a branch. */
static void pull_in(sweeper *s, int32_t v) {
    const int32_t *neighbour = plu_neighbours(s->graph, v), *weight = s->graph->weight, weighted = s->weighted;
    const int32_t own = weight[v & weighted], degree = s->graph->degree[v];
    uint8_t *side = s->cut->side, from = s->from;
    int32_t growth = -own, listed[BATCH];
    for (int32_t k = 0; k < degree;) {
        int32_t count = 0;
        for (const int32_t end = k + PLU_MIN(BATCH, degree - k); k < end; k++) {
            const int32_t u = listed[count] = neighbour[k];
            growth += weight[u & weighted] & -(side[u] == from);
            count += side[u] == PLU_SEPARATOR;
        }
        // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.ArraySubscript): a count grows by 0 or 1
        for (int32_t j = 0; j < count; j++) offer_move(s, listed[j], s->growth[listed[j]] - own);
    }
    side[v] = PLU_SEPARATOR;
    s->cut->weight[from] -= own;
    s->cut->weight[PLU_SEPARATOR] += own;
    s->members[s->member_count++] = v;
    offer_move(s, v, growth);
}

static void move_out(sweeper *s, int32_t v) {
    const int32_t *neighbour = plu_neighbours(s->graph, v), *weight = s->graph->weight, own = weight[v & s->weighted];
    s->cut->side[v] = s->to;
    s->cut->weight[s->to] += own;
    s->cut->weight[PLU_SEPARATOR] -= own;
    s->moved[s->move_count++] = v;
    for (int32_t k = 0, left = s->growth[v] + own; left > 0; k++) {
        if (s->cut->side[neighbour[k]] != s->from) continue;
        left -= weight[neighbour[k] & s->weighted];
        pull_in(s, neighbour[k]);
    }
}

/* A point of a sweep that it can go back to. */
typedef struct {
    plu_cut cut;
    double cost;
    int32_t member_count, move_count;
} checkpoint;

static checkpoint checkpoint_of(const sweeper *s, double cost) {
    return (checkpoint){*s->cut, cost, s->member_count, s->move_count};
}

static checkpoint begin_sweep(sweeper *s, uint8_t to) {
    s->to = to;
    s->from = to == PLU_LEFT_PART ? PLU_RIGHT_PART : PLU_LEFT_PART;
    s->move_count = 0;
    s->offer_count = 0;
    s->least = KEYS;
    memset(s->newest, -1, sizeof s->newest);
    plu_for_chunks(s->member_count, plu_slice_count(s->member_count * (s->graph->edges / s->graph->n)), find_growths,
                   s);
    for (int32_t k = 0; k < s->member_count; k++) offer_move(s, s->members[k], s->moved[k]);
    return checkpoint_of(s, plu_cut_cost(s->cut->weight));
}

static void end_sweep(sweeper *s, const checkpoint *best) {
    uint8_t *side = s->cut->side;
    for (int32_t k = best->move_count; k < s->move_count; k++) side[s->moved[k]] = PLU_SEPARATOR;
    for (int32_t k = best->member_count; k < s->member_count; k++) side[s->members[k]] = s->from;
    *s->cut = best->cut;
    s->member_count = 0;
    for (int32_t k = 0; k < best->member_count; k++)
        if (side[s->members[k]] == PLU_SEPARATOR) s->members[s->member_count++] = s->members[k];
}

/* Returns whether the cut is better for it. */
static bool sweep(sweeper *s, uint8_t to) {
    checkpoint best = begin_sweep(s, to);
    double before = best.cost;
    int32_t patience = PLU_MIN(4 + s->member_count, PATIENCE);
    while (s->move_count - best.move_count < patience) {
        int32_t v = cheapest_move(s);
        if (v < 0) break;
        move_out(s, v);
        double cost = plu_cut_cost(s->cut->weight);
        if (cost < best.cost) best = checkpoint_of(s, cost);
        if (cost > HIGHEST_HILL * best.cost) break;
    }
    end_sweep(s, &best);
    return best.cost < SETTLED * before;
}

static void sweep_until_settled(sweeper *s) {
    uint8_t to = s->cut->weight[PLU_LEFT_PART] < s->cut->weight[PLU_RIGHT_PART] ? PLU_LEFT_PART : PLU_RIGHT_PART;
    for (int sweeps = 0; sweeps < MAX_SWEEPS; sweeps++) {
        if (!sweep(s, to) && sweeps > 0) break;
        to = s->from;
    }
}

void plu_cut_refine(plu_scratch *scratch, const plu_weighted *graph, plu_cut *cut) {
    plu_scratch_mark mark = scratch->top;
    sweeper s;
    if (!open_sweeper(scratch, graph, cut, &s)) return;
    const uint8_t *end = cut->side + graph->n;
    for (const uint8_t *at = cut->side; (at = memchr(at, PLU_SEPARATOR, (size_t)(end - at))); at++)
        s.members[s.member_count++] = (int32_t)(at - cut->side);
    /* Not by the graph's mean weight: a vertex far from the separator may stand for a whole side. */
    while (cut->weight[PLU_SEPARATOR] / PLU_MAX(s.member_count, 1) >> s.shift >= 16) s.shift++;
    sweep_until_settled(&s);
    scratch->top = mark;
}
