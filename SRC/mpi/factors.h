/* factors.h: factors that are distributed over the ranks. A rank's subtrees run on an ordinary back end, and the
 * distributed fronts on the same space. The matrix and the vectors are on the host, by blocks of rows. All calls but
 * the last are collective. */
#pragma once
#include "mpi/front_steps.h"
#include "mpi/outline.h"

/* The scatter map of A's entries to the ranks that factor them. There they are sorted by the rows of the part, and
 * after those by the blocks of the distributed fronts. */
typedef struct {
    plu_route route;
    int64_t *slot;   /* of each entry that arrives */
    int64_t *start;  /* of each row and block */
    int32_t *col;    /* of the part's entries */
    int64_t *offset; /* of the others, in their blocks */
    char *outbox, *inbox;
    plu_scaled matrix; /* the part's, in the space; its values go on with the others */
    int64_t *offset_in_space;
} plu_intake;

/* The scatter map of a vector's rows to the ranks that eliminate them. */
typedef struct {
    int32_t *position, *place; /* of each of the rank's rows: in the plan, and among those that leave */
    plu_route route;
    int32_t *slot; /* of each row that arrives: a position of the part, or the part's n plus a distributed position */
} plu_scatter_map;

typedef struct {
    plu_peers *peers;
    plu_space *space;
    const plu_backend *backend;
    void *state; /* of the back end */
    int32_t n;
    plu_mapping mapping;
    plu_share share;
    plu_dist_fronts dist;
    plu_intake intake;
    bool reserved; /* every rank has factored once, and so has all the memory for it */

    plu_scatter_map maps[2]; /* by axis */
    int32_t width;           /* of the arrays that follow */
    char *outbox, *inbox, *dist_x, *part_x, *part_x_in_space;
} plu_dist_factors;

/* Uses the outline up. The factors must be closed after a failure too. */
plu_status plu_dist_factors_open(plu_peers *peers, plu_space *space, plu_outline *outline, const plu_slab *rows,
                                 plu_dist_factors *factors);
/* Opens the back end for factors of this type, unless it is open for them. Comes before all that follows. */
plu_status plu_dist_factors_prepare(plu_dist_factors *factors, plu_type factor_type);
/* `a` holds the rank's rows, with a column scale for each local column. The summary is that of all ranks. */
plu_status plu_dist_factors_compute(plu_dist_factors *factors, const plu_scaled *a, const plu_pivot_rule *rule,
                                    plu_pivot_summary *summary);
/* As a back end's solve. Here a's column scales are those of the rank's own unknowns. */
plu_status plu_dist_factors_solve(plu_dist_factors *factors, const plu_scaled *a, plu_transpose op, const plu_block *b,
                                  const plu_block *x);
/* As an engine's pivots, with `a` as in a solve. */
plu_status plu_dist_factors_pivots(plu_dist_factors *factors, const plu_scaled *a, int32_t first_row, bool scaled,
                                   bool rows_stay, double _Complex *pivots, int64_t *const orders[2]);
int64_t plu_dist_factors_bytes(const plu_dist_factors *factors); /* of this rank's space, once it has factored */
void plu_dist_factors_close(plu_dist_factors *factors);          /* accepts zeroed factors, and leaves them so */

/* The parts of the above that have files of their own. Releasing frees what depends on the type. */
plu_status plu_intake_open(plu_dist_factors *factors, const plu_outline *outline, const plu_slab *rows);
plu_status plu_intake_reserve(plu_dist_factors *factors);
void plu_intake_send(plu_dist_factors *factors, const plu_scaled *scaled);
void plu_intake_fill(plu_dist_factors *factors, int32_t front); /* zeroes the front's blocks, and puts its entries in */
void plu_intake_release(plu_dist_factors *factors);
void plu_intake_close(plu_dist_factors *factors);
plu_status plu_scatter_maps_open(plu_dist_factors *factors, const plu_outline *outline, const plu_slab *rows);
void plu_scatter_maps_release(plu_dist_factors *factors);
void plu_scatter_maps_close(plu_dist_factors *factors);
