/* dissection.h: nested dissection of a graph whose rows lie on ranks, none of which ever holds all of it. The ranks
 * make the top cuts together, and then each dissects one subdomain. The order of elimination is the subdomains' by
 * rank, and then the separators'; it depends on the graph and the number of ranks alone.
 *
 *     twins.c, shells.c, landmarks.c, search.c       deal the graph by breadth-first levels, and measure distances
 *     box.c                                          gives a plain grid its distances without that
 *     cutter.c, level_cuts.c, coarse_cuts.c, bands.c make the top cuts
 *     subgraph.c, quotient.c, parts.c                bring a part of the graph to one rank
 *     symbolic.c, top_tree.c                         then finds the assembly tree in the same two halves
 *     postpone.c, pairs.c                            fit the order to the pivots of a saddle point */
#pragma once
#include "mpi/analyze/subgraph.h"

typedef struct {
    bool made;
    plu_subgraph subdomain;
    int32_t *order;     /* of its inner vertices, and then of its halo */
    int32_t *halo_step; /* the step of each vertex of the halo, in that order */
    int32_t separated;  /* the vertices of all separators, whose steps count from 0 */
    plu_subgraph top;   /* those, on rank 0 */
    int32_t *top_step;  /* and their steps */
} plu_dist_dissection;

static inline int plu_ranks_worth_using(const plu_peers *peers, int32_t n, int64_t edges) {
    return (int)PLU_MIN((edges + 10 * (int64_t)n) / peers->network.grain, peers->network.size);
}

/* Which tangled graphs are left to one rank, besides those with hubs. */
typedef enum { PLU_LEAVE_NONE, PLU_LEAVE_RIVALLED, PLU_LEAVE_ALL } plu_leaving;

/* Collective. `rows` has a symmetric pattern. Leaves to one rank, by making nothing, a graph that is small, a chain, or
 * mostly small components; and some tangled ones. The dissection must be freed after a failure too. */
plu_status plu_dist_dissect(plu_peers *peers, const int64_t *first_row, plu_slab *rows, plu_leaving leaving,
                            plu_dist_dissection *d);

/* parts.c has the rest, which is collective but for `free`. */

/* Makes the graphs, and room for the orders. `label` is each row's rank, or negative in a separator. */
plu_status plu_dist_gather_parts(plu_peers *peers, plu_slab *rows, const int32_t *label, plu_dist_dissection *d);
/* Given top_step, orders the halo. */
plu_status plu_dist_order_halo(plu_peers *peers, plu_dist_dissection *d);
/* The step of each of the caller's rows, where those of rank r begin at first_step[r], and the separators' last. */
plu_status plu_dist_get_steps(plu_peers *peers, const plu_dist_dissection *d, int64_t *first_step, int32_t *step);
/* Makes a dissection from those. No edge may join the steps of two ranks. */
plu_status plu_dist_set_steps(plu_peers *peers, plu_slab *rows, const int64_t *first_step, const int32_t *step,
                              plu_dist_dissection *d);
/* Gives rank 0 the whole order. */
plu_status plu_dist_dissection_order(plu_peers *peers, const plu_dist_dissection *d, int32_t *order);
void plu_dist_dissection_free(plu_context *context, plu_dist_dissection *d);
