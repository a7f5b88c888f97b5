/* assembly_tree.h: the product of the symbolic step: the fronts and their rows. It says nothing of storage.
 * Invariant: fronts are in postorder, so a subtree is a range of fronts and of positions.
 *
 * A front is a dense matrix of order s + u: its s pivots, then the u later unknowns that they touch.
 *
 *     [ F11 F12 ]      Eliminating the pivots leaves the contribution block F22 - F21 F11^-1 F12,
 *     [ F21 F22 ]      which the parent extend-adds to its own front. */
#pragma once
#include "base/context.h"

typedef struct {
    int32_t first;           /* position of the first pivot */
    int32_t s, u;            /* s >= 1; u = 0 at a root, unless the plan stops short */
    int32_t parent;          /* -1 at a root */
    int32_t child, children; /* a range of the tree's children */
    int64_t rows;            /* where its u entries of the tree's rows and relative indices begin */
} plu_front;

typedef struct {
    int32_t front_count;
    plu_front *fronts;
    int32_t *children; /* ascending for each parent, which is the order of its extend-adds */

    int64_t row_count;
    int32_t *rows;     /* for each front, the ascending positions of its u later unknowns */
    int32_t *relative; /* for each of those, its index in the parent's front, or at a root among the open positions */
} plu_assembly_tree;

/* Given each front's parent, and no children yet, lists them. */
PLU_INTERNAL plu_status plu_list_children(plu_context *context, plu_assembly_tree *tree);
/* Given the rows, sets the relative indices. The open positions begin at `first_open`. */
plu_status plu_find_relative_indices(plu_context *context, int32_t first_open, plu_assembly_tree *tree);
PLU_INTERNAL void plu_assembly_tree_free(plu_context *context,
                                         plu_assembly_tree *tree); /* accepts a zeroed tree, and leaves one */
