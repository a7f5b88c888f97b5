/* reduce.h: the graph that is left to order once dense rows are set aside and identical rows are merged.
 * Its vertices have names, given breadth first and component by component, so neighbours have near names.
 * Rows that already have near numbers may keep their sequence. */
#pragma once
#include "analyze/graph.h"
#include "analyze/order/weighted.h"

#include <math.h>

typedef struct {
    const plu_graph *original;
    int32_t n;
    int32_t *row;       /* by name: the first of the rows that it stands for */
    int32_t *depth;     /* by name: the distance from the first vertex of its component, where it is 0 */
    int32_t *name;      /* by row: negative for a dense row, and for all but the first of identical ones */
    int32_t *weight;    /* by row: 0 where there is no name */
    int32_t *next_twin; /* by row: the next identical one, or -1 */
    int32_t *dense;
    int32_t dense_count, components;
    int32_t widest; /* the most vertices of one depth in a component, less one */
    int32_t height; /* 0, or about the greatest depth if the names just follow the rows, and `depth` is not set */
    int64_t edges;  /* the summed lengths of the named rows */
} plu_reduced;

/* Whether a breadth-first level is wider than in a solid mesh, where it has about 3 n^(2/3) vertices at most. */
static inline bool plu_is_tangled(int32_t n, int32_t widest_level) { return widest_level > 4.5 * pow(n, 2.0 / 3); }

/* Rows with more than `dense_degree` neighbours are dense. The arrays stay on the stack. */
bool plu_reduce(plu_scratch *scratch, const plu_graph *graph, int64_t dense_degree, plu_reduced *reduced);
/* The same, but rows that are numbered much as a search would, as a grid's are, are named in turn without one. */
bool plu_reduce_quickly(plu_scratch *scratch, const plu_graph *graph, int64_t dense_degree, plu_reduced *reduced);
/* The same for the first `inner` rows. The others are a halo: they have a weight of 1, and no name. */
bool plu_reduce_inner(plu_scratch *scratch, const plu_graph *graph, int32_t inner, int64_t dense_degree,
                      plu_reduced *reduced);
/* Fills a graph that has room for reduced->n vertices and reduced->edges edges. */
void plu_reduced_copy(const plu_reduced *reduced, plu_weighted *graph);
/* Turns an order of the names into one of all rows. */
void plu_reduced_expand(const plu_reduced *reduced, const int32_t *names, int32_t *order);

/* naming.c: lists the rows that are `wanted` in reduced->row with their depths, and counts them and their components.
 * The first search starts at `corner`, unless that is negative, and each other one at the first row that is left. */
bool plu_name_by_search(plu_scratch *scratch, const uint8_t *wanted, int32_t corner, plu_reduced *reduced);
