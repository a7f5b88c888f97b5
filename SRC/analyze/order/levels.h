/* levels.h: functions on the vertices of a component whose level sets are separators, there and in every subgraph.
 * They are found once. After that a subgraph prices all those separators from histograms, without reading an edge. */
#pragma once
#include "analyze/order/reduce.h"
#include "analyze/order/separator.h"

enum { PLU_MAX_LANDMARKS = 8, PLU_MAX_PROJECTIONS = 7, PLU_MAX_FIELDS = PLU_MAX_LANDMARKS + PLU_MAX_PROJECTIONS };

/* The separator at t holds the vertices with level <= t < reach. The arrays go by the vertex's name. */
typedef struct {
    int32_t *level;
    int32_t *reach;    /* the highest level among a vertex and its neighbours; NULL means one above its own */
    int32_t low, high; /* bounds on the levels of the subgraph at hand */
} plu_level_field;

typedef struct {
    int count;      /* 0 until they are found */
    bool has_depth; /* the first field is there from the start, as the depth of the naming */
    bool suffice;   /* no other cut is sought, so the pieces need no lists of neighbours */
    plu_level_field field[PLU_MAX_FIELDS];
} plu_levels;

/* These three take a whole component, whose names are consecutive. */

/* landmarks.c: distances from a few corners. On 5- and 7-point grids they give the diagonal cuts, which are the best
 * and which local moves miss. */
void plu_levels_measure(plu_scratch *scratch, const plu_weighted *graph, int32_t first_name, plu_levels *levels);
/* box.c: the same without a search, if the graph is a plain grid. */
bool plu_levels_of_box(const plu_weighted *graph, int32_t first_name, plu_levels *levels);
/* projection.c: positions along the axes and the diagonals. They follow the distances, in the arrays of the last
 * PLU_MAX_PROJECTIONS fields, which need their `reach`. */
void plu_levels_project(const plu_weighted *graph, int32_t first_name, const plu_reduced *reduced,
                        const plu_coordinates *coordinates, plu_levels *levels);

/* levels.c: the cheapest level set, unrefined. Narrows the bounds. */
void plu_cut_at_level(plu_scratch *scratch, const plu_weighted *graph, const int32_t *name, plu_levels *levels,
                      plu_cut *cut);
