/* steps.h: single steps of the dissection, for ranks that make the top cuts of a graph together. */
#pragma once
#include "analyze/order/separator.h"

/* Lists the first `inner` vertices breadth first. */
PLU_INTERNAL plu_status plu_list_breadth_first(plu_context *context, const plu_graph *graph, int32_t inner,
                                               int32_t *list);

/* Coarsens the graph at least once, and again while it has more than `*count` vertices and still shrinks. Gives each
 * vertex's group, and their count. */
PLU_INTERNAL plu_status plu_find_groups(plu_context *context, const plu_weighted *graph, int32_t max_weight,
                                        int32_t *group, int32_t *count);

/* A cut without a separator, of a coarse graph with strengths. */
PLU_INTERNAL plu_status plu_find_bisection(plu_context *context, const plu_weighted *graph, plu_cut *cut);

/* What a thorough cut is up against. */
typedef struct {
    double quick_cost;
    bool doubted; /* so that the thorough cut is polished however far behind it is */
    bool hurried; /* so that the cut of a mesh is tightened only once */
} plu_rival_cut;

/* Refines a separator, and polishes it too if there is a rival. The cut's weights may count vertices that the graph
 * leaves out. */
PLU_INTERNAL plu_status plu_improve_cut(plu_context *context, const plu_weighted *graph, const plu_rival_cut *rival,
                                        plu_cut *cut);
