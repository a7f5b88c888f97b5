/* earlier.h: the lower triangle of an ordered graph, which is all that its elimination tree and counts need. It is
 * numbered by steps, so that they read it in sequence and find a row's neighbours near each other. */
#pragma once
#include "analyze/graph.h"

/* The length of a step that is a twin of the one before. It has that one's neighbours and that one, and no list. */
enum { PLU_TWIN = -1 };

typedef struct {
    int32_t *steps; /* the earlier neighbours of step k, in any order, are `length[k]` from `start[k]` on */
    int64_t *start;
    int32_t *length;
    int32_t *spare; /* for each thread, room for any list and one item more */
    int64_t spare_size;
} plu_earlier;

static inline int32_t *plu_thread_list(const plu_earlier *earlier, int thread) {
    return earlier->spare + thread * earlier->spare_size;
}

/* None of the last `open` steps counts as a twin. `reach` gets the least of each step and its neighbours. Free the
 * lists after a failure too. */
plu_status plu_list_earlier(plu_context *context, int threads, const plu_graph *graph, const int32_t *order,
                            int32_t open, int32_t *step, int32_t *reach, plu_earlier *earlier);
void plu_earlier_free(plu_context *context, plu_earlier *earlier);
