/* supernodes.h: the steps by which an elimination tree becomes a plan. Each adds to the plan, which its caller frees.
 */
#pragma once
#include "analyze/etree.h"
#include "analyze/plan.h"

/* What later steps need to know beyond the plan. */
typedef struct {
    int32_t *last_node; /* of each front, ascending */
    int32_t *vertex_at; /* of each position */
    bool *adds_rows;    /* by position: if not, its column has only rows that a child's has */
} plu_supernodes;

/* Sets col_position, and the fronts with their first, s, parent and an upper bound for u. */
plu_status plu_find_supernodes(plu_context *context, const plu_etree *etree, plu_front_style style,
                               plu_supernodes *supernodes, plu_plan *plan);
/* Moves single pivots within their fronts, so that no pair straddles two windows. `paired` is by columns. */
void plu_let_pairs_lead(const bool *paired, const plu_supernodes *supernodes, plu_plan *plan);
/* Given the children too, sets rows and each front's u. */
plu_status plu_find_rows(plu_context *context, const plu_graph *graph, const plu_etree *etree,
                         const plu_supernodes *supernodes, plu_plan *plan);
/* Then sets `paired`, from the same by columns, and cuts the fronts so that each pair lies in one window. */
plu_status plu_place_pairs(plu_context *context, const bool *paired, plu_plan *plan);
