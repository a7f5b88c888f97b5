/* top_tree.h: the part of the assembly tree that eliminates the separators of the top cuts. */
#pragma once
#include "analyze/plan.h"
#include "mpi/analyze/dissection.h"

/* Its positions count from 0. Every rank has the fronts, without children; only rank 0 has their rows. */
typedef struct {
    plu_assembly_tree tree;
    int32_t *position; /* of each step */
} plu_top_tree;

/* Collective. `forest` is the plan of the rank's subdomain, whose halo is open. `paired` is by the separators'
 * vertices, or NULL. Free both members after a failure too. */
plu_status plu_top_tree_build(plu_peers *peers, const plu_dist_dissection *d, const bool *paired,
                              const plu_plan *forest, plu_top_tree *top);
