/* levels.c: separators made of all the vertices at one distance from a landmark.
 * Distances are measured once, in the whole component; after that a subgraph prices every such separator from a
 * histogram, without reading an edge. On 5- and 7-point grids these are the diagonal cuts, which local moves miss. */
#include "analyze/order/separator.h"

#include <string.h>

/* Corners make the best landmarks, and they have the fewest neighbours. Ties fall at random. */
static uint64_t rank_as_landmark(const plu_weighted *graph, int32_t v) {
    return (uint64_t)graph->degree[v] << 32 | plu_scramble((uint32_t)v);
}

static bool outranks_neighbours(const plu_weighted *graph, int32_t v) {
    const int32_t *neighbour = plu_neighbours(graph, v);
    for (int32_t k = 0; k < graph->degree[v]; k++)
        if (neighbour[k] == 0 || rank_as_landmark(graph, neighbour[k]) < rank_as_landmark(graph, v)) return false;
    return true;
}

/* Vertex 0 is the first. Returns how many there are, at most `wanted`; the array has room for one more. */
static int choose_landmarks(const plu_weighted *graph, int wanted, int32_t *landmark) {
    int count = 1;
    uint64_t bar = UINT64_MAX;
    landmark[0] = 0;
    for (int32_t v = 1; v < graph->n; v++) {
        if ((uint64_t)graph->degree[v] > bar >> 32) continue;
        uint64_t rank = rank_as_landmark(graph, v);
        if (rank >= bar || !outranks_neighbours(graph, v)) continue;
        int at = count;
        for (; at > 1 && rank_as_landmark(graph, landmark[at - 1]) > rank; at--) landmark[at] = landmark[at - 1];
        landmark[at] = v;
        count = PLU_MIN(count + 1, wanted);
        if (count == wanted) bar = rank_as_landmark(graph, landmark[count - 1]);
    }
    return count;
}

/* Returns the greatest distance. */
static int32_t search(const plu_weighted *graph, int32_t source, int32_t *restrict distance, int32_t *restrict queue) {
    memset(distance, -1, (size_t)graph->n * sizeof *distance);
    distance[source] = 0;
    queue[0] = source;
    for (int32_t head = 0, tail = 1; tail < graph->n; head++) {
        int32_t v = queue[head], next = distance[v] + 1;
        const int32_t *neighbour = plu_neighbours(graph, v);
        for (int32_t k = 0, degree = graph->degree[v]; k < degree; k++)
            if (distance[neighbour[k]] < 0) distance[neighbour[k]] = next, queue[tail++] = neighbour[k];
    }
    return distance[queue[graph->n - 1]];
}

typedef struct {
    plu_scratch_pool *pool;
    const plu_weighted *graph;
    int32_t first_name, landmark[PLU_MAX_LANDMARKS + 1];
    plu_levels *levels;
} survey;

static void search_from_landmarks(void *job, plu_chunk landmarks) {
    survey *s = job;
    plu_scratch *scratch = plu_scratch_borrow(s->pool);
    if (!scratch) return;
    int32_t *queue = PLU_TAKE(scratch, int32_t, s->graph->n);
    for (int k = landmarks.begin + 1; queue && k <= landmarks.end; k++)
        s->levels->high[k] = search(s->graph, s->landmark[k], s->levels->distance[k] + s->first_name, queue);
    plu_scratch_return(scratch);
}

void plu_levels_measure(plu_scratch *scratch, const plu_weighted *graph, const int32_t *name, plu_levels *levels) {
    survey s = {.pool = scratch->pool, .graph = graph, .first_name = name[0], .levels = levels};
    int64_t depth = levels->distance[0][name[graph->n - 1]];
    bool flat = depth * depth > graph->n; /* then it has fewer corners */
    levels->count = choose_landmarks(graph, flat ? PLU_MAX_LANDMARKS / 2 : PLU_MAX_LANDMARKS, s.landmark);
    memset(levels->low, 0, sizeof levels->low);
    levels->high[0] = (int32_t)depth;
    int others = levels->count - 1;
    plu_for_chunks(others, graph->edges > 20000 ? PLU_MAX(others, 1) : 1, search_from_landmarks, &s);
}

typedef struct {
    const plu_weighted *graph;
    const int32_t *name;
    plu_levels *levels;
    int32_t *histogram[PLU_MAX_LANDMARKS];
    int32_t level[PLU_MAX_LANDMARKS];
    plu_cut best[PLU_MAX_LANDMARKS];
    int chosen;
    uint8_t *side;
} pricing;

static void price_levels(pricing *p, int k) {
    const int32_t *restrict distance = p->levels->distance[k], *restrict weight = p->graph->weight;
    int32_t *restrict histogram = p->histogram[k];
    int32_t base = p->levels->low[k], low = 0, high = p->levels->high[k] - base;
    memset(histogram, 0, ((size_t)high + 1) * sizeof *histogram);
    for (int32_t v = 0, n = p->graph->n; v < n; v++) histogram[distance[p->name[v]] - base] += weight[v];
    while (histogram[low] == 0) low++;
    while (histogram[high] == 0) high--;
    p->levels->low[k] = base + low, p->levels->high[k] = base + high;

    double least = INFINITY;
    plu_cut cut = {NULL, {0, p->graph->total_weight, 0}};
    for (int32_t level = low; level <= high; level++) {
        cut.weight[PLU_LEFT] += cut.weight[PLU_SEPARATOR];
        cut.weight[PLU_SEPARATOR] = histogram[level];
        cut.weight[PLU_RIGHT] -= histogram[level];
        double cost = plu_cut_cost(cut.weight);
        if (cost < least) least = cost, p->best[k] = cut, p->level[k] = base + level;
    }
}

static void price_landmarks(void *job, plu_chunk landmarks) {
    for (int k = landmarks.begin; k < landmarks.end; k++) price_levels(job, k);
}

static void assign_sides(void *job, plu_chunk chunk) {
    const pricing *p = job;
    const int32_t *restrict distance = p->levels->distance[p->chosen], *restrict name = p->name;
    int32_t level = p->level[p->chosen];
    uint8_t *restrict side = p->side;
    for (int32_t v = chunk.begin; v < chunk.end; v++)
        side[v] = distance[name[v]] == level ? PLU_SEPARATOR : distance[name[v]] > level ? PLU_RIGHT : PLU_LEFT;
}

void plu_cut_at_level(plu_scratch *scratch, const plu_weighted *graph, const int32_t *name, plu_levels *levels,
                      plu_cut *cut) {
    plu_scratch_mark mark = scratch->top;
    pricing p = {.graph = graph, .name = name, .levels = levels, .side = cut->side};
    int chunks = plu_chunk_count(graph->n, 0);
    for (int k = 0; k < levels->count; k++)
        p.histogram[k] = PLU_TAKE(scratch, int32_t, levels->high[k] - levels->low[k] + 1);
    if (plu_scratch_failed(scratch)) return;
    plu_for_chunks(levels->count, chunks > 1 ? levels->count : 1, price_landmarks, &p);
    for (int k = 1; k < levels->count; k++)
        if (plu_cut_cost(p.best[k].weight) < plu_cut_cost(p.best[p.chosen].weight)) p.chosen = k;
    if (isfinite(plu_cut_cost(p.best[p.chosen].weight))) {
        plu_for_chunks(graph->n, chunks, assign_sides, &p);
        memcpy(cut->weight, p.best[p.chosen].weight, sizeof cut->weight);
    }
    scratch->top = mark;
}
