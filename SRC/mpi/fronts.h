/* fronts.h: the numbers of one rank's distributed fronts, and the stage, a workspace for their messages. */
#pragma once
#include "backend/tile_steps.h"
#include "base/type.h"
#include "mpi/share.h"

typedef struct {
    plu_peers *peers;
    plu_space *space;
    const plu_share *share;
    plu_type type;
    const plu_tile_steps *steps;
    void *state;         /* of the steps */
    plu_pivot_rule rule; /* of the last factorization */
    plu_status status;
    double flops, done; /* the rank's part of a factorization, and how much of it came before the present front */

    plu_block *contributions; /* of the part's roots */
    /* In the space. */
    char *buffer;
    plu_pivot *pivot_record; /* by distributed position */
    int32_t *lists;

    /* Messages are made and used in the stage, and travel from and to its mirror on the host, which on the CPU is
     * the stage itself. Both are addressed in scalars. */
    char *stage, *mirror;
    plu_transfer *transfers;
} plu_dist_fronts;

/* What a step needs of the stage and of the transfers. */
typedef struct {
    int64_t scalars, transfers;
} plu_needs;

/* The memory of the distributed fronts: reserve may be called again after a failure, and free at any time. */
plu_status plu_dist_reserve(plu_dist_fronts *dist, plu_needs needs);
void plu_dist_free(plu_dist_fronts *dist);
int64_t plu_dist_bytes(const plu_share *share, plu_type type, plu_needs needs);

void plu_dist_note(plu_dist_fronts *dist, plu_status status);
/* Copy a range of the stage to the mirror, and back. */
void plu_dist_download(plu_dist_fronts *dist, int64_t at, int64_t scalars);
void plu_dist_upload(plu_dist_fronts *dist, int64_t at, int64_t scalars);

static inline size_t plu_dist_size(const plu_dist_fronts *dist, int64_t scalars) {
    return (size_t)scalars * plu_type_size(dist->type);
}
static inline plu_dense_tile plu_staged(const plu_dist_fronts *dist, int64_t at, int64_t ld) {
    return (plu_dense_tile){dist->stage + plu_dist_size(dist, at), PLU_MAX(ld, 1)};
}
static inline void *plu_mirrored(const plu_dist_fronts *dist, int64_t at) {
    return dist->mirror + plu_dist_size(dist, at);
}

plu_dense_tile plu_dist_block(const plu_dist_fronts *dist, const plu_dist_front *front, int row_part, int col_part);

/* Some of the rows or columns that the rank holds of a front, which are numbered with the pivots first. */
typedef struct {
    int32_t begin, end;
} plu_held_range;

/* A rectangle within one block. */
typedef struct {
    int32_t first[2], count[2];
    plu_dense_tile tile;
} plu_subblock;

/* Cuts a rectangle at the blocks' edges, and returns the number of subblocks. */
int plu_dist_subblocks(const plu_dist_fronts *dist, const plu_dist_front *front, plu_held_range rows,
                       plu_held_range cols, plu_subblock subblocks[4]);

/* What each of a front's ranks has to do, on average, from its k-th tile on. */
static inline double plu_flops_from(const plu_dist_front *front, int32_t k) {
    const plu_node *node = front->node;
    return plu_front_flops(front->symmetric, node->s - k * node->tile[PLU_PIVOTS], node->u) / node->group.size;
}

/* The pivots are eliminated a tile at a time. */
static inline int32_t plu_tile_count(const plu_node *node) {
    return (int32_t)plu_ceil_div(node->s, node->tile[PLU_PIVOTS]);
}
static inline int32_t plu_tile_order(const plu_node *node, int32_t k) {
    return PLU_MIN(node->tile[PLU_PIVOTS], node->s - k * node->tile[PLU_PIVOTS]);
}
static inline bool plu_holds_tile(const plu_dist_front *front, int axis, int32_t k) {
    return k % front->node->extent[axis] == front->coordinate[axis];
}
static inline int plu_diagonal_rank(const plu_node *node, int32_t k) {
    return plu_rank_at(node, PLU_ROWS, k % node->extent[PLU_ROWS], k % node->extent[PLU_COLS]);
}
/* What the rank holds of the tiles begin .. end - 1, which may reach past either end of the pivots. */
plu_held_range plu_held_tiles(const plu_dist_front *front, int axis, int32_t begin, int32_t end);
/* For the rank that holds it. */
plu_pivot_tile plu_dist_diagonal(const plu_dist_fronts *dist, const plu_dist_front *front, int32_t k);
