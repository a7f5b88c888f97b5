/* etree.h: the elimination tree of an ordered graph, with the column counts of its factor.
 * Invariant: nodes are numbered in postorder, each node's partner in a pair, or else its largest subtree, last, and its
 * other children in the given order. So the children of k are k - 1, first[k - 1] - 1, and so on down to first[k]. */
#pragma once
#include "analyze/earlier.h"
#include "analyze/plan.h"
#include "analyze/waves.h"

struct plu_etree {
    int32_t n;
    int32_t open;           /* the last nodes, which are not eliminated: each is a tree of its own, with no count */
    int32_t *vertex, *node; /* the vertex of each node, and the node of each step of the given order */
    int32_t *parent;        /* -1 at a root */
    int32_t *first;         /* the first node of the subtree */
    int32_t *below;         /* entries of L below the diagonal; set by plu_count_columns */
    const bool *paired;     /* the elimination's, by vertex */
    plu_earlier earlier;    /* until the columns are counted */
    plu_waves waves;        /* in which a node reaches its subtree */
};

/* The tree must be freed after a failure too. */
plu_status plu_etree_build(plu_context *context, const plu_graph *graph, const plu_elimination *elimination,
                           plu_etree *tree);
plu_status plu_count_columns(plu_context *context, plu_etree *tree);
void plu_etree_free(plu_context *context, plu_etree *tree);
