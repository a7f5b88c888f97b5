/* coarsen.c: contracts small connected groups of vertices into a coarser graph.
 * A group lies within one chunk, so the chunks need nothing from each other. That costs little because the vertices
 * are numbered breadth first, and most neighbours share a chunk. */
#include "analyze/order/separator.h"

#include <string.h>

enum { MAX_PARTNERS = 15, MOST_CANDIDATES = 256 };
static const int USUAL_PARTNERS = 3;
static const int COARSE_PARTNERS = 5;
static const int EDGES_PER_PARTNER = 3;
static const double WEAKEST_TIE = 0.5; /* that is invited, relative to the strongest */

typedef struct {
    const plu_weighted *fine;
    plu_weighted *coarse;
    int32_t max_weight;
    int partners;    /* how many a vertex may invite */
    int32_t *leader; /* of each vertex's group, or -1 */
    int32_t *next;   /* the members of a group, as a list from its leader */
    int32_t *load;   /* the weight of a leader's group */
    int64_t *lists;  /* and the summed length of its lists */
    int32_t *group;
    int chunks, slices; /* groups are formed in the first, and contracted in the second, which subdivide them */
    int32_t first_group[PLU_MAX_SLICES + 1];
    int64_t first_edge[PLU_MAX_SLICES + 1], edges[PLU_MAX_SLICES];
} coarsening;

static bool is_within(plu_chunk chunk, int32_t v) {
    return (uint32_t)(v - chunk.begin) < (uint32_t)(chunk.end - chunk.begin);
}

static void join(coarsening *c, int32_t leader, int32_t v) {
    c->leader[v] = leader;
    c->next[v] = c->next[leader];
    c->next[leader] = v;
    c->load[leader] += c->fine->weight[v];
    c->lists[leader] += c->fine->degree[v];
}

static float strength_of(const plu_weighted *graph, int32_t v, int32_t k) {
    return graph->strength ? graph->strength[graph->start[v] + k] : 1;
}

/* Joins to v the free neighbours that are tied to it most strongly for their weight. */
static void invite(coarsening *c, plu_chunk chunk, int32_t v) {
    const plu_weighted *fine = c->fine;
    const int32_t *neighbour = plu_neighbours(fine, v);
    int32_t guest[MAX_PARTNERS + 1], vacant[MOST_CANDIDATES], candidates = 0;
    float tie[MAX_PARTNERS + 1];
    int count = 0;
    for (int32_t k = 0; k < fine->degree[v] && candidates < MOST_CANDIDATES; k++) {
        vacant[candidates] = k;
        candidates += c->leader[is_within(chunk, neighbour[k]) ? neighbour[k] : v] < 0;
    }
    for (int32_t k = 0; k < candidates; k++) {
        // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.ArraySubscript): a count grows by 0 or 1
        int32_t u = neighbour[vacant[k]];
        float score = strength_of(fine, v, vacant[k]) / (float)fine->weight[u];
        int at = count;
        for (; at > 0 && tie[at - 1] < score; at--) {
            guest[at] = guest[at - 1];
            tie[at] = tie[at - 1];
        }
        guest[at] = u;
        tie[at] = score;
        count = PLU_MIN(count + 1, c->partners);
    }
    for (int k = 0; k < count && tie[k] >= (float)WEAKEST_TIE * tie[0]; k++)
        if (c->load[v] + fine->weight[guest[k]] <= c->max_weight) join(c, v, guest[k]);
}

/* The leader of the neighbouring group that suits v best, or -1. */
static int32_t best_host(const coarsening *c, plu_chunk chunk, int32_t v) {
    const int32_t *neighbour = plu_neighbours(c->fine, v);
    int32_t host = -1;
    float best = 0;
    for (int32_t k = 0; k < c->fine->degree[v]; k++) {
        int32_t leader = is_within(chunk, neighbour[k]) ? c->leader[neighbour[k]] : -1;
        if (leader < 0 || c->load[leader] + c->fine->weight[v] > c->max_weight) continue;
        float score = strength_of(c->fine, v, k) / (float)c->load[leader];
        if (score > best) {
            best = score;
            host = leader;
        }
    }
    return host;
}

/* Of the groups whose leaders are in the slice. */
static void measure_slice(coarsening *c, plu_chunk slice) {
    int32_t groups = 0;
    int64_t edges = 0;
    for (int32_t v = slice.begin; v < slice.end; v++) {
        const bool leads = c->leader[v] == v;
        groups += leads;
        edges += leads ? c->lists[v] : 0;
    }
    c->first_group[slice.index + 1] = groups;
    c->first_edge[slice.index + 1] = edges + 1;
}

static void form_groups(void *job, plu_chunk chunk) {
    coarsening *c = job;
    for (int32_t v = chunk.begin; v < chunk.end; v++) c->leader[v] = -1;
    for (int32_t v = chunk.begin; v < chunk.end; v++) {
        if (c->leader[v] >= 0) continue;
        c->leader[v] = v;
        c->next[v] = -1;
        c->load[v] = c->fine->weight[v];
        c->lists[v] = c->fine->degree[v];
        invite(c, chunk, v);
        int32_t host = c->next[v] < 0 ? best_host(c, chunk, v) : -1;
        if (host >= 0) join(c, host, v);
    }
    for (int each = c->slices / c->chunks, k = each * chunk.index; k < each * (chunk.index + 1); k++)
        measure_slice(c, plu_chunk_of(c->fine->n, c->slices, k));
}

static void number_groups(void *job, plu_chunk chunk) {
    coarsening *c = job;
    int32_t g = c->first_group[c->slices / c->chunks * chunk.index];
    for (int32_t v = chunk.begin; v < chunk.end; v++) c->group[v] = c->leader[v] == v ? g++ : c->group[c->leader[v]];
}

/* Writes the coarse vertex of a leader at `first`, and returns its degree. Between calls every tie is 0. */
static int32_t merge_lists(const coarsening *c, int32_t leader, int64_t first, float *restrict tie) {
    static const float one = 1;
    const plu_weighted *fine = c->fine;
    const int32_t *group = c->group, stride = fine->strength != NULL;
    int32_t *restrict adjacent = c->coarse->adjacent + first, count = 0;
    tie[group[leader]] = 1; /* so that it is not listed */
    for (int32_t v = leader; v >= 0; v = c->next[v]) {
        const int32_t *neighbour = plu_neighbours(fine, v);
        const float *strength = stride ? fine->strength + fine->start[v] : &one;
        for (int32_t k = 0, degree = fine->degree[v]; k < degree; k++, strength += stride) {
            const int32_t g = adjacent[count] = group[neighbour[k]];
            count += !(tie[g] > 0);
            tie[g] += *strength;
        }
    }
    tie[group[leader]] = 0;
    for (int32_t k = 0; k < count; k++) {
        c->coarse->strength[first + k] = tie[adjacent[k]];
        tie[adjacent[k]] = 0;
    }
    return count;
}

static void contract(plu_scratch *scratch, void *job, plu_chunk slice) {
    coarsening *c = job;
    plu_weighted *coarse = c->coarse;
    float *tie = PLU_TAKE(scratch, float, coarse->n);
    if (!tie) return;
    int64_t at = c->first_edge[slice.index];
    memset(tie, 0, (size_t)coarse->n * sizeof *tie);
    for (int32_t v = slice.begin; v < slice.end; v++) {
        if (c->leader[v] != v) continue;
        int32_t g = c->group[v];
        coarse->weight[g] = c->load[v];
        coarse->start[g] = at;
        at += coarse->degree[g] = merge_lists(c, v, at, tie);
    }
    c->edges[slice.index] = at - c->first_edge[slice.index];
}

/* Pairs would barely thin out the edges of a graph with long rows. */
static int partners_for(const plu_weighted *graph) {
    int64_t degree = graph->edges / graph->n;
    if (graph->strength) return COARSE_PARTNERS;
    return (int)PLU_MAX(USUAL_PARTNERS, PLU_MIN(degree / EDGES_PER_PARTNER, MAX_PARTNERS));
}

bool plu_coarsen(plu_scratch *scratch, const plu_weighted *fine, int32_t max_weight, plu_weighted *coarse,
                 int32_t **group) {
    coarsening c = {.fine = fine, .coarse = coarse, .max_weight = max_weight};
    c.chunks = plu_chunk_count(fine->n, fine->edges);
    c.slices = c.chunks * PLU_MAX(1, plu_slice_count(fine->edges) / c.chunks);
    c.partners = partners_for(fine);
    c.group = *group = PLU_TAKE(scratch, int32_t, fine->n);
    c.leader = PLU_TAKE(scratch, int32_t, fine->n);
    c.next = PLU_TAKE(scratch, int32_t, fine->n);
    c.load = PLU_TAKE(scratch, int32_t, fine->n);
    c.lists = PLU_TAKE(scratch, int64_t, fine->n);
    if (plu_scratch_failed(scratch)) return false;
    plu_for_chunks(fine->n, c.chunks, form_groups, &c);
    for (int k = 0; k < c.slices; k++) {
        c.first_group[k + 1] += c.first_group[k];
        c.first_edge[k + 1] += c.first_edge[k];
    }

    *coarse = (plu_weighted){.n = c.first_group[c.slices], .total_weight = fine->total_weight};
    coarse->start = PLU_TAKE(scratch, int64_t, coarse->n);
    coarse->degree = PLU_TAKE(scratch, int32_t, coarse->n);
    coarse->weight = PLU_TAKE(scratch, int32_t, coarse->n);
    coarse->adjacent = PLU_TAKE(scratch, int32_t, c.first_edge[c.slices]);
    coarse->strength = PLU_TAKE(scratch, float, c.first_edge[c.slices]);
    if (plu_scratch_failed(scratch)) return false;
    plu_for_chunks(fine->n, c.chunks, number_groups, &c);
    plu_for_chunks_with_scratch(scratch, fine->n, c.slices, contract, &c);
    for (int k = 0; k < c.slices; k++) coarse->edges += c.edges[k];
    return !plu_scratch_failed(scratch);
}
