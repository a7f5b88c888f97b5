/* outline.h: what a rank knows of the plan between the analysis and the cutting of its share: every front, but the rows
 * of only some. All but `free` is collective, and the outline must be freed after a failure too. */
#pragma once
#include "mpi/analyze/dissection.h"
#include "mpi/mapping.h"

typedef struct {
    /* Has the fronts and their children, `paired`, and the layout's kind. A front's `rows` are its holder's. */
    plu_plan plan;
    int32_t *holder;      /* the rank that has each front's rows */
    int32_t *position[2]; /* by axis: of each of the slab's rows, and of each of its local columns */
} plu_outline;

/* Takes over rank 0's plan. */
plu_status plu_outline_of_plan(plu_peers *peers, const int64_t *first_row, plu_slab *rows, plu_plan *whole,
                               plu_outline *outline);
/* analyze/symbolic.c: finds the assembly tree of a dissection of these rows, and the layout's size and flops. `paired`
 * says of each row whether it forms a 2 x 2 pivot with the next step; it is NULL on all ranks or none. */
plu_status plu_outline_of_dissection(plu_peers *peers, plu_slab *rows, const plu_dist_dissection *d, bool symmetric,
                                     const bool *paired, plu_outline *outline);
/* Given plu_assign_groups's result, leaves each rank the rows of the mapping's nodes and of its own subtrees. */
plu_status plu_outline_deal_rows(plu_peers *peers, const plu_group *group, plu_outline *outline);
void plu_outline_free(plu_context *context, plu_outline *outline); /* accepts a zeroed one, and leaves one */
