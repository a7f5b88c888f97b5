/* frontier.c: see frontier.h. Most of the time goes into reading neighbours that have been seen. So they are first
 * filtered, which changes nothing and can be done in parallel; the candidates that remain are then marked in turn.
 * Neither step has a branch that depends on a neighbour: each is written down, and kept only if it counts.
 * In a lattice the processor foresees those branches, and the plain loop is faster. */
#include "analyze/order/frontier.h"

#include <omp.h>

enum { MOST_CHUNKS = 8, EDGES_PER_CHUNK = 10000, CAPACITY = 32768, SERIAL_VERTICES = 64, AHEAD = 12 };
enum { SAMPLE = 32, FEW_NEIGHBOURS = 16 };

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

plu_frontier plu_frontier_take(plu_scratch *scratch, const plu_weighted *graph, bool parallel) {
    const int chunks = is_lattice(graph) ? 0 : parallel && graph->edges > 20 * EDGES_PER_CHUNK ? MOST_CHUNKS : 1;
    return (plu_frontier){*graph, PLU_TAKE(scratch, uint8_t, graph->n), chunks,
                          PLU_TAKE(scratch, int32_t, (int64_t)chunks * CAPACITY)};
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

/* Takes the vertices from *next to `end`, or as many as there is room for. It looks ahead as far as `known`. */
static int32_t filter(const plu_frontier *f, const int32_t *from, int32_t *next, int32_t end, int32_t known,
                      int32_t *restrict to) {
    const plu_weighted graph = f->graph;
    const uint8_t *restrict unseen = f->unseen;
    int32_t count = 0, at = *next;
    for (; at < end; at++) {
        prefetch(&graph, from + at, known - at);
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

static int32_t mark(const plu_frontier *f, const int32_t *restrict candidates, int32_t count, int32_t *restrict to) {
    uint8_t *restrict unseen = f->unseen;
    int32_t kept = 0;
    for (int32_t k = 0; k < count; k++) {
        const int32_t v = to[kept] = candidates[k];
        kept += unseen[v];
        unseen[v] = 0;
    }
    return kept;
}

/* A few vertices at a time, since each mark spares later candidates. */
static int32_t advance_serially(const plu_frontier *f, const int32_t *from, int32_t next, int32_t end, int32_t *to) {
    int32_t found = 0;
    while (next < end) {
        const int32_t first = next,
                      count = filter(f, from, &next, PLU_MIN(next + SERIAL_VERTICES, end), end, f->candidates);
        if (next > first) {
            found += mark(f, f->candidates, count, to + found);
        } else { /* too long a list */
            found += mark(f, plu_neighbours(&f->graph, from[next]), degree_of(&f->graph, from[next]), to + found);
            next++;
        }
    }
    return found;
}

typedef struct {
    const plu_frontier *frontier;
    const int32_t *from;
    int32_t next[MOST_CHUNKS], count[MOST_CHUNKS];
} filtering;

static void filter_chunk(void *job, plu_chunk chunk) {
    filtering *w = job;
    int32_t next = chunk.begin;
    w->count[chunk.index] =
        filter(w->frontier, w->from, &next, chunk.end, chunk.end, w->frontier->candidates + chunk.index * CAPACITY);
    w->next[chunk.index] = next;
}

int32_t plu_frontier_advance(const plu_frontier *frontier, const int32_t *from, int32_t count, int32_t *to) {
    if (frontier->most_chunks == 0) return advance_plainly(frontier, from, count, to);
    const int64_t edges = count * (frontier->graph.edges / frontier->graph.n + 1);
    const int chunks = (int)PLU_MIN(edges / EDGES_PER_CHUNK, frontier->most_chunks);
    if (chunks < 3 || omp_get_num_threads() < 3) return advance_serially(frontier, from, 0, count, to);
    filtering w = {.frontier = frontier, .from = from};
    int32_t found = 0;
    plu_for_chunks(count, chunks, filter_chunk, &w);
    for (int k = 0; k < chunks; k++) {
        found += mark(frontier, frontier->candidates + k * CAPACITY, w.count[k], to + found);
        found += advance_serially(frontier, from, w.next[k], plu_chunk_of(count, chunks, k).end, to + found);
    }
    return found;
}
