/* front_steps.h: the collective steps on one distributed front: extend-add, elimination and the sweeps of a solve.
 * A failure on one rank is only noted, and its messages go on as planned; the ranks agree at the end of the run. */
#pragma once
#include "mpi/fronts.h"

/* Adds the children's contribution blocks to the front's blocks. */
void plu_dist_extend_add(plu_dist_fronts *dist, const plu_dist_front *front);
plu_needs plu_extend_add_needs(const plu_dist_front *front, plu_memory memory);

/* Reports its progress. Skips the front if one of its ranks has failed or been cancelled. */
void plu_dist_eliminate(plu_dist_fronts *dist, const plu_dist_front *front);
plu_needs plu_elimination_needs(const plu_dist_front *front);

/* Half a solve with one front. `x`, on the host, has `width` scalars for each distributed position. Forward, the
 * front's pivots are the sum of what its ranks bring; backward, each of them ends with the solution. */
void plu_dist_sweep(plu_dist_fronts *dist, const plu_dist_front *front, bool transposed, bool forward, int32_t width,
                    void *x);
plu_needs plu_sweep_needs(const plu_dist_front *front);

/* The most that any step needs, on any of the rank's fronts. */
static inline plu_needs plu_most_needed(const plu_share *share, plu_memory memory) {
    plu_needs most = {0};
    for (const plu_dist_front *front = share->fronts; front < share->fronts + share->front_count; front++) {
        plu_needs needs[] = {plu_extend_add_needs(front, memory), plu_elimination_needs(front), plu_sweep_needs(front)};
        for (size_t k = 0; k < sizeof needs / sizeof *needs; k++)
            most = (plu_needs){PLU_MAX(most.scalars, needs[k].scalars), PLU_MAX(most.transfers, needs[k].transfers)};
    }
    return most;
}
