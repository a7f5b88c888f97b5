/* frontier.h: one level of a breadth-first search. */
#pragma once
#include "analyze/order/weighted.h"

typedef struct {
    plu_weighted graph; /* without degrees, a list ends where the next begins */
    uint8_t *unseen;    /* 1 or 0 for each vertex */
    int most_chunks;    /* into which a wide level is cut; 0 in a lattice */
    int32_t *candidates;
} plu_frontier;

/* The caller fills `unseen`. */
plu_frontier plu_frontier_take(plu_scratch *scratch, const plu_weighted *graph, bool parallel);

/* Lists the unseen neighbours of some vertices in `to`, which needs a place to spare, and marks them as seen. Their
 * order is that of a serial search. Returns how many there are. */
int32_t plu_frontier_advance(const plu_frontier *frontier, const int32_t *from, int32_t count, int32_t *to);
