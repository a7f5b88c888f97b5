/* search.h: breadth-first searches of a graph whose vertices lie on several ranks. */
#pragma once
#include "mpi/slab.h"

enum { PLU_UNREACHED = INT32_MAX };

typedef struct {
    int fields;
    /* For each field, one for each local column. At first the ghosts are unreached, and the sources have their values,
     * which are at least `nearest`. No path leads through a vertex with less. The ghosts' results mean nothing. */
    int32_t *distance;
    int32_t nearest, farthest;
    bool complete; /* no vertex is as far as `farthest`, where the search stops */
} plu_search;

/* Collective. The slab's pattern is symmetric. */
plu_status plu_search_run(plu_peers *peers, const plu_slab *graph, plu_search *search);
