/* earlier.c: see earlier.h. Each thread takes a range of steps, and has room for all their neighbours. */
#include "analyze/earlier.h"
#include "base/loop.h"

typedef struct {
    const plu_graph *graph;
    const int32_t *order;
    int32_t closed; /* the steps that are not open */
    int32_t *step, *reach;
    plu_earlier *earlier;
    int64_t taken, minus_longest;
} listing;

static void number_steps(void *job, int64_t begin, int64_t end) {
    const listing *l = job;
    for (int32_t k = (int32_t)begin; k < end; k++) l->step[l->order[k]] = k;
}

/* Returns the length. Every neighbour is written down, and kept only if it is earlier. */
static int32_t list_step(const listing *l, int32_t k, int32_t *restrict list) {
    const int32_t *restrict step = l->step, *restrict adjacent = l->graph->adjacent, v = l->order[k];
    int32_t length = 0, lowest = k;
    for (int64_t p = l->graph->start[v], end = l->graph->start[v + 1]; p < end; p++) {
        const int32_t j = list[length] = step[adjacent[p]];
        length += j < k;
        lowest = PLU_MIN(lowest, j);
    }
    l->reach[k] = lowest;
    return length;
}

static void list_steps(void *job, int64_t begin, int64_t end) {
    listing *l = job;
    const plu_earlier earlier = *l->earlier;
    int64_t room = 0;
    int32_t longest = 0;
    for (int64_t k = begin; k < end; k++) room += plu_degree(l->graph, l->order[k]);
    int64_t at = __atomic_fetch_add(&l->taken, room, __ATOMIC_RELAXED);
    for (int32_t k = (int32_t)begin; k < end; k++) {
        plu_prefetch_ahead(l->graph, l->order + k, (int32_t)end - k);
        earlier.start[k] = at;
        if (k > begin && k < l->closed && plu_are_twins(l->graph, l->order[k - 1], l->order[k])) {
            earlier.length[k] = PLU_TWIN;
            l->reach[k] = l->reach[k - 1];
        } else {
            at += earlier.length[k] = list_step(l, k, earlier.steps + at);
            longest = PLU_MAX(longest, earlier.length[k]);
        }
    }
    plu_lower_to(&l->minus_longest, -longest);
}

plu_status plu_list_earlier(plu_context *context, int threads, const plu_graph *graph, const int32_t *order,
                            int32_t open, int32_t *step, int32_t *reach, plu_earlier *earlier) {
    listing l = {graph, order, graph->n - open, step, reach, .earlier = earlier};
    *earlier = (plu_earlier){0};
    PLU_CHECK(PLU_NEW(context, &earlier->steps, graph->start[graph->n]));
    PLU_CHECK(PLU_NEW(context, &earlier->start, graph->n));
    PLU_CHECK(PLU_NEW(context, &earlier->length, graph->n));
    plu_loop(threads, graph->n, number_steps, &l);
    plu_loop(threads, graph->n, list_steps, &l);
    /* Whole pages: a processor prefetches within one, and would take the next thread's lines away. */
    earlier->spare_size = plu_round_up(1 - l.minus_longest, threads > 1 ? 1024 : 1);
    return PLU_NEW(context, &earlier->spare, threads * earlier->spare_size);
}

void plu_earlier_free(plu_context *context, plu_earlier *earlier) {
    plu_free(context, earlier->steps);
    plu_free(context, earlier->start);
    plu_free(context, earlier->length);
    plu_free(context, earlier->spare);
    *earlier = (plu_earlier){0};
}
