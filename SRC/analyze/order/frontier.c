/* frontier.c: see frontier.h. Most of the time goes into reading neighbours that have been seen. So they are first
 * filtered, and the candidates that remain are then marked in turn.
 * Neither step has a branch that depends on a neighbour: each is written down, and kept only if it counts.
 * In a lattice the processor foresees those branches, and the plain loop is faster. */
#include "analyze/order/frontier.h"

enum { CAPACITY = 32768, BATCH = 64, AHEAD = 12, SAMPLE = 32, FEW_NEIGHBOURS = 16 };

static inline int32_t degree_of(const plu_weighted *graph, int32_t v) {
    return graph->degree ? graph->degree[v] : (int32_t)(graph->start[v + 1] - graph->start[v]);
}

/* Whether most of a sample has the same small degree as the one before. A tiny graph counts as one. */
static bool is_lattice(const plu_weighted *graph) {
    if (graph->n < SAMPLE * SAMPLE) return true;
    int alike = 0;
    for (uint32_t k = 0, last = 0; k < SAMPLE; k++) {
        const uint32_t degree = (uint32_t)degree_of(graph, (int32_t)(plu_scramble(k) % (uint32_t)graph->n));
        alike += degree == last && degree < FEW_NEIGHBOURS;
        last = degree;
    }
    return alike > SAMPLE / 2;
}

plu_frontier plu_frontier_take(plu_scratch *scratch, const plu_weighted *graph) {
    return (plu_frontier){*graph, PLU_TAKE(scratch, uint8_t, graph->n),
                          is_lattice(graph) ? NULL : PLU_TAKE(scratch, int32_t, CAPACITY)};
}

PLU_PREFETCHER prefetch(const plu_weighted *graph, const int32_t *next, int32_t left) {
    if (left > 2 * AHEAD) __builtin_prefetch(&graph->start[next[2 * AHEAD]]);
    if (left > 2 * AHEAD && graph->degree) __builtin_prefetch(&graph->degree[next[2 * AHEAD]]);
    if (left > AHEAD) plu_prefetch_list(plu_neighbours(graph, next[AHEAD]), degree_of(graph, next[AHEAD]));
}

static int32_t advance_plainly(const plu_frontier *f, const int32_t *from, int32_t count, int32_t *restrict to) {
    const plu_weighted graph = f->graph;
    uint8_t *restrict unseen = f->unseen;
    int32_t found = 0;
    for (int32_t at = 0; at < count; at++) {
        prefetch(&graph, from + at, count - at);
        const int32_t *restrict neighbour = plu_neighbours(&graph, from[at]);
        for (int32_t k = 0, degree = degree_of(&graph, from[at]); k < degree; k++)
            if (unseen[neighbour[k]]) unseen[to[found++] = neighbour[k]] = 0;
    }
    return found;
}

/* Takes a batch of the vertices from *next to `end`, or as many as there is room for. Returns the candidates' count. */
static int32_t filter(const plu_frontier *f, const int32_t *from, int32_t *next, int32_t end) {
    const plu_weighted graph = f->graph;
    const uint8_t *restrict unseen = f->unseen;
    int32_t *restrict to = f->candidates, count = 0, at = *next;
    for (const int32_t stop = at + PLU_MIN(BATCH, end - at); at < stop; at++) {
        prefetch(&graph, from + at, end - at);
        const int32_t *restrict neighbour = plu_neighbours(&graph, from[at]), degree = degree_of(&graph, from[at]);
        if (degree >= CAPACITY - count) break;
        for (int32_t k = 0; k < degree; k++) {
            to[count] = neighbour[k];
            count += unseen[neighbour[k]];
        }
    }
    *next = at;
    return count;
}

int32_t plu_frontier_mark(const plu_frontier *frontier, const int32_t *restrict candidates, int32_t count,
                          int32_t *restrict to) {
    uint8_t *restrict unseen = frontier->unseen;
    int32_t kept = 0;
    for (int32_t k = 0; k < count; k++) {
        const int32_t v = to[kept] = candidates[k];
        kept += unseen[v];
        unseen[v] = 0;
    }
    return kept;
}

/* A few vertices at a time, since each mark spares later candidates. */
int32_t plu_frontier_advance(const plu_frontier *frontier, const int32_t *from, int32_t count, int32_t *to) {
    const plu_weighted *graph = &frontier->graph;
    int32_t found = 0;
    if (!frontier->candidates) return advance_plainly(frontier, from, count, to);
    for (int32_t next = 0; next < count;) {
        const int32_t first = next, candidates = filter(frontier, from, &next, count);
        if (next > first) {
            found += plu_frontier_mark(frontier, frontier->candidates, candidates, to + found);
        } else { /* too long a list */
            found += plu_frontier_mark(frontier, plu_neighbours(graph, from[next]), degree_of(graph, from[next]),
                                       to + found);
            next++;
        }
    }
    return found;
}
