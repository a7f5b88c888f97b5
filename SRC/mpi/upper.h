/* upper.h: the numbers of one rank's shared fronts, and the steps that factor and apply them.
 * A failure on one rank is only noted, and its messages go on as planned; the ranks agree at the end of the run. */
#pragma once
#include "analyze/tile_steps.h"
#include "base/type.h"
#include "mpi/share.h"

typedef struct {
    plu_peers *peers;
    plu_space *space;
    const plu_share *share;
    plu_type type;
    const plu_tile_steps *steps;
    void *state; /* of the steps */
    plu_status status;
    double flops, done; /* the rank's part of a factorization, and how much of it came before the present front */

    plu_block *updates; /* of the part's roots */
    /* In the space. */
    char *buffer;
    uint8_t *pivot_rows; /* by upper position */
    int32_t *lists;

    /* Messages are made and used in the stage, and travel from and to its mirror on the host, which on the CPU is
     * the stage itself. Both are addressed in scalars. */
    char *stage, *mirror;
    plu_transfer *transfers;
} plu_upper;

/* What a step needs of the stage and of the transfers. */
typedef struct {
    int64_t scalars, transfers;
} plu_needs;

/* Adds the children's updates to the front's blocks. */
void plu_upper_assemble(plu_upper *upper, const plu_shared_front *front);
plu_needs plu_assembly_needs(const plu_shared_front *front, plu_memory memory);

/* Reports its progress. Skips the front if one of its ranks has failed or been cancelled. */
void plu_upper_eliminate(plu_upper *upper, const plu_shared_front *front);
plu_needs plu_elimination_needs(const plu_shared_front *front);

/* Half a solve with one front. `x`, on the host, has `width` scalars for each upper position. Forward, the front's
 * pivots are the sum of what its ranks bring; backward, each of them ends with the solution. */
void plu_upper_sweep(plu_upper *upper, const plu_shared_front *front, bool transposed, bool forward, int32_t width,
                     void *x);
plu_needs plu_sweep_needs(const plu_shared_front *front);

/* The memory of the shared fronts: reserve may be called again after a failure, and free at any time. */
plu_status plu_upper_reserve(plu_upper *upper);
void plu_upper_free(plu_upper *upper);
int64_t plu_upper_bytes(const plu_share *share, plu_type type, plu_memory memory);

void plu_upper_note(plu_upper *upper, plu_status status);
/* Copy a range of the stage to the mirror, and back. */
void plu_upper_download(plu_upper *upper, int64_t at, int64_t scalars);
void plu_upper_upload(plu_upper *upper, int64_t at, int64_t scalars);

static inline size_t plu_upper_size(const plu_upper *upper, int64_t scalars) {
    return (size_t)scalars * plu_type_size(upper->type);
}
static inline plu_dense_tile plu_staged(const plu_upper *upper, int64_t at, int64_t ld) {
    return (plu_dense_tile){upper->stage + plu_upper_size(upper, at), PLU_MAX(ld, 1)};
}
static inline void *plu_mirrored(const plu_upper *upper, int64_t at) {
    return upper->mirror + plu_upper_size(upper, at);
}

plu_dense_tile plu_upper_block(const plu_upper *upper, const plu_shared_front *front, int row_part, int col_part);

/* Some of the rows or columns that the rank holds of a front, which are numbered with the pivots first. */
typedef struct {
    int32_t begin, end;
} plu_stretch;

/* A rectangle within one block. */
typedef struct {
    int32_t first[2], count[2];
    plu_dense_tile tile;
} plu_patch;

/* Cuts a rectangle at the blocks' edges, and returns the number of patches. */
int plu_upper_patches(const plu_upper *upper, const plu_shared_front *front, plu_stretch rows, plu_stretch cols,
                      plu_patch patches[4]);

/* What each of a front's ranks has to do, on average, from its k-th tile on. */
static inline double plu_flops_from(const plu_node *node, int32_t k) {
    return plu_front_flops(node->s - k * node->tile[PLU_PIVOTS], node->u) / node->group.size;
}

/* The pivots are eliminated a tile at a time. */
static inline int32_t plu_tile_count(const plu_node *node) {
    return (int32_t)plu_ceil_div(node->s, node->tile[PLU_PIVOTS]);
}
static inline int32_t plu_tile_order(const plu_node *node, int32_t k) {
    return PLU_MIN(node->tile[PLU_PIVOTS], node->s - k * node->tile[PLU_PIVOTS]);
}
static inline bool plu_holds_tile(const plu_shared_front *front, int axis, int32_t k) {
    return k % front->node->extent[axis] == front->coordinate[axis];
}
static inline int plu_diagonal_rank(const plu_node *node, int32_t k) {
    return plu_rank_at(node, PLU_ROWS, k % node->extent[PLU_ROWS], k % node->extent[PLU_COLS]);
}
/* What the rank holds of the tiles begin .. end - 1, which may reach past either end of the pivots. */
plu_stretch plu_held_tiles(const plu_shared_front *front, int axis, int32_t begin, int32_t end);
/* For the rank that holds it. */
plu_pivot_tile plu_upper_diagonal(const plu_upper *upper, const plu_shared_front *front, int32_t k);

const plu_tile_steps *plu_host_tile_steps(plu_type type);
