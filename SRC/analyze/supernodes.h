/* supernodes.h: the steps by which an elimination tree becomes a plan. Each adds to the plan, which its caller frees.
 */
#pragma once
#include "analyze/plan.h"
#include "analyze/tree.h"

/* What later steps need to know beyond the plan. */
typedef struct {
    int32_t *last_node; /* of each front, ascending */
    int32_t *vertex_at; /* of each position */
} plu_supernodes;

/* Sets col_position, and the fronts with their first, s, parent and an upper bound for u. */
plu_status plu_find_supernodes(plu_context *context, const plu_tree *tree, plu_supernodes *supernodes, plu_plan *plan);
/* Given the children too, sets rows and each front's u. */
plu_status plu_find_rows(plu_context *context, const plu_graph *graph, const plu_tree *tree,
                         const plu_supernodes *supernodes, plu_plan *plan);
/* Given each front's parent, and no children yet, lists them. */
plu_status plu_list_children(plu_context *context, plu_plan *plan);
/* Given the rows, lays out the panels, counts the flops and sets slots. */
plu_status plu_lay_out(plu_context *context, plu_plan *plan);
