/* mapping.h: which ranks take which fronts. Whole subtrees go to single ranks, and each front above them is shared by
 * a grid of ranks. The nodes of the mapping are those subtrees and distributed fronts, in postorder.
 * Invariant: a node's ranks are consecutive, and are among its parent's. */
#pragma once
#include "analyze/plan.h"
#include "mpi/peers.h"

/* Whatever holds for a front's rows holds for its columns, so code names the axis. */
enum { PLU_ROWS = 0, PLU_COLS = 1 };
/* Along either axis, a front has its pivots and then its later unknowns. */
enum { PLU_PIVOTS = 0, PLU_LATER = 1 };

typedef struct {
    int32_t front;            /* of the whole plan: the distributed front, or the subtree's root */
    int32_t begin;            /* the node's positions are begin .. first + s - 1 */
    int32_t first, s, u;      /* of that front */
    int32_t parent;           /* a node, or -1 */
    int32_t child, sibling;   /* the first child, and the parent's next; or -1 */
    plu_group group;          /* one rank for a subtree */
    int32_t extent[2];        /* of the grid, which is numbered by rows */
    int32_t tile[2];          /* how many pivots, and how many later unknowns, are dealt to a rank at a time */
    int32_t *rows, *relative; /* as in the plan */
} plu_node;

typedef struct {
    int32_t count;
    plu_node *nodes;
    int32_t *indices; /* holds the nodes' rows and relative indices */
} plu_mapping;

/* Sets *group to a new array with each front's ranks, which are none inside a subtree. Reads no rows. */
plu_status plu_assign_groups(plu_context *context, const plu_assembly_tree *tree, int ranks, plu_group **group);
/* Reads only the rows of the nodes. The mapping, like the groups, must be freed after a failure too. */
plu_status plu_mapping_build(plu_context *context, const plu_assembly_tree *tree, const plu_group *group,
                             plu_memory memory, plu_mapping *mapping);
void plu_mapping_free(plu_context *context, plu_mapping *mapping);

const plu_node *plu_node_at(const plu_mapping *mapping, int32_t position);
/* The index of a position in the node's front. */
int32_t plu_node_index(const plu_node *node, int32_t position);
/* The rank that holds an entry of LU. */
int plu_owner(const plu_mapping *mapping, int32_t row, int32_t col);

static inline bool plu_is_distributed(const plu_node *node) { return node->group.size > 1; }
static inline bool plu_takes_part(const plu_node *node, int rank) {
    return rank >= node->group.first && rank < node->group.first + node->group.size;
}
static inline int32_t plu_coordinate(const plu_node *node, int axis, int rank) {
    int32_t index = rank - node->group.first;
    return axis == PLU_ROWS ? index / node->extent[PLU_COLS] : index % node->extent[PLU_COLS];
}
/* The rank with one coordinate on `axis`, and another on the other axis. */
static inline int plu_rank_at(const plu_node *node, int axis, int32_t on_axis, int32_t on_other) {
    return node->group.first + (axis == PLU_ROWS ? on_axis * node->extent[PLU_COLS] + on_other
                                                 : on_other * node->extent[PLU_COLS] + on_axis);
}

/* Where a row or column of a front is kept. */
typedef struct {
    int32_t coordinate, part, index;
} plu_seat;

static inline plu_seat plu_seat_of(const plu_node *node, int axis, int32_t index_in_front) {
    int32_t part = index_in_front >= node->s, k = index_in_front - part * node->s, tile = node->tile[part],
            extent = node->extent[axis];
    return (plu_seat){k / tile % extent, part, k / tile / extent * tile + k % tile};
}

/* How many of a part's first `count` rows or columns are kept at a coordinate. */
static inline int32_t plu_seats_among(const plu_node *node, int axis, int32_t coordinate, int part, int32_t count) {
    int32_t tile = node->tile[part], cycle = tile * node->extent[axis];
    return count / cycle * tile + PLU_MAX(0, PLU_MIN(tile, count % cycle - coordinate * tile));
}
