/* frontier.h: one level of a breadth-first search. */
#pragma once
#include "analyze/order/weighted.h"

typedef struct {
    plu_weighted graph;  /* without degrees, a list ends where the next begins */
    uint8_t *unseen;     /* 1 or 0 for each vertex */
    int32_t *candidates; /* NULL in a lattice */
} plu_frontier;

/* The caller fills `unseen`. */
plu_frontier plu_frontier_take(plu_scratch *scratch, const plu_weighted *graph);

/* Lists the unseen neighbours of some vertices in `to`, which needs a place to spare, and marks them as seen.
 * Returns how many there are. */
int32_t plu_frontier_advance(const plu_frontier *frontier, const int32_t *from, int32_t count, int32_t *to);
/* The same for those of some candidates that are unseen. */
int32_t plu_frontier_mark(const plu_frontier *frontier, const int32_t *restrict candidates, int32_t count,
                          int32_t *restrict to);
