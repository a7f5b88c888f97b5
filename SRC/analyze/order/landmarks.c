/* landmarks.c: chooses the corners of a component, and measures every distance from them. */
#include "analyze/order/frontier.h"
#include "analyze/order/levels.h"

#include <string.h>

/* Corners make the best landmarks, and they have the fewest neighbours. Ties fall at random. */
static uint64_t rank_as_landmark(const plu_weighted *graph, int32_t v) {
    return (uint64_t)graph->degree[v] << 32 | plu_scramble((uint32_t)v);
}

static bool outranks_neighbours(const plu_weighted *graph, int given, int32_t v) {
    const int32_t *neighbour = plu_neighbours(graph, v);
    for (int32_t k = 0; k < graph->degree[v]; k++)
        if (neighbour[k] < given || rank_as_landmark(graph, neighbour[k]) < rank_as_landmark(graph, v)) return false;
    return true;
}

/* Vertex 0 is the first if one is `given`. Returns how many there are; the array has room for one more than the most.
 */
static int choose_landmarks(const plu_weighted *graph, int given, int32_t *landmark) {
    int count = given;
    uint64_t bar = UINT64_MAX;
    landmark[0] = 0;
    for (int32_t v = given; v < graph->n; v++) {
        if ((uint64_t)graph->degree[v] > bar >> 32) continue;
        uint64_t rank = rank_as_landmark(graph, v);
        if (rank >= bar || !outranks_neighbours(graph, given, v)) continue;
        int at = count;
        for (; at > given && rank_as_landmark(graph, landmark[at - 1]) > rank; at--) landmark[at] = landmark[at - 1];
        landmark[at] = v;
        count = PLU_MIN(count + 1, PLU_MAX_LANDMARKS);
        if (count == PLU_MAX_LANDMARKS) bar = rank_as_landmark(graph, landmark[count - 1]);
    }
    return count;
}

/* Returns the greatest distance. */
static int32_t search(const plu_frontier *frontier, int32_t source, int32_t *restrict distance,
                      int32_t *restrict queue) {
    int32_t level = 0;
    memset(frontier->unseen, 1, (size_t)frontier->graph.n);
    frontier->unseen[queue[0] = source] = 0;
    for (int32_t head = 0, tail = 1; head < tail; level++) {
        const int32_t end = tail;
        tail += plu_frontier_advance(frontier, queue + head, end - head, queue + end);
        for (; head < end; head++) distance[queue[head]] = level;
    }
    return level - 1;
}

typedef struct {
    const plu_weighted *graph;
    int32_t first_name, landmark[PLU_MAX_LANDMARKS + 1];
    plu_levels *levels;
} survey;

static void search_from_landmarks(plu_scratch *scratch, void *job, plu_chunk landmarks) {
    survey *s = job;
    const int known = s->levels->has_depth;
    int32_t *queue = PLU_TAKE(scratch, int32_t, (int64_t)s->graph->n + 1);
    const plu_frontier frontier = plu_frontier_take(scratch, s->graph);
    for (int k = landmarks.begin + known; !plu_scratch_failed(scratch) && k < landmarks.end + known; k++) {
        plu_level_field *field = &s->levels->field[k];
        field->high = search(&frontier, s->landmark[k], field->level + s->first_name, queue);
    }
}

void plu_levels_measure(plu_scratch *scratch, const plu_weighted *graph, int32_t first_name, plu_levels *levels) {
    survey s = {.graph = graph, .first_name = first_name, .levels = levels};
    int64_t depth = levels->field[0].high;
    bool flat = depth * depth > graph->n; /* then it has fewer corners, unless it is a grid with a ragged outline */
    levels->count = choose_landmarks(graph, levels->has_depth, s.landmark);
    while (flat && levels->count > PLU_MAX_LANDMARKS / 2 && graph->degree[s.landmark[levels->count - 1]] > 2)
        levels->count--;
    int others = levels->count - levels->has_depth;
    plu_for_chunks_with_scratch(scratch, others, graph->edges > 20000 ? PLU_MAX(others, 1) : 1, search_from_landmarks,
                                &s);
}
