/* share.h: one rank's share of a plan: its subtrees, its blocks of the distributed fronts, and where each lies in
 * memory. It follows from the mapping without any message, so it can be made for ranks that do not exist. */
#pragma once
#include "analyze/part.h"
#include "mpi/mapping.h"

/* The most vectors in one pass over the factors. */
enum { PLU_SWEEP_WIDTH = 32 };

/* A block lies in the rank's own buffer, or in the contribution block of a subtree that no longer needs it. */
typedef struct {
    int32_t lender; /* a root of the part, or -1 */
    int64_t offset, ld;
} plu_home;

/* Entries of a child's contribution block that go from one rank to one block of another: some rows by some columns. */
typedef struct {
    int32_t round; /* how far the receiver's rank is above the sender's, cyclically in the parent's group */
    int32_t child; /* a node */
    int32_t part[2], count[2];
    int64_t list[2]; /* in the share's lists: indices into the sender's block, or into the receiver's */
} plu_block_message;

typedef struct {
    int64_t count;
    plu_block_message *items; /* by round, child and parts */
} plu_block_messages;

/* A front in which the rank takes part. */
typedef struct {
    const plu_node *node;
    bool symmetric; /* only the lower triangle of its blocks counts */
    int32_t coordinate[2];
    int32_t count[2][2]; /* of its rows and columns, by axis and part */
    plu_home home[2][2]; /* by the parts of the rows and of the columns */
    int32_t position;    /* the distributed position of its first pivot */
    plu_block_messages leaving, arriving;
} plu_dist_front;

typedef struct {
    int rank;
    const plu_mapping *mapping;
    plu_part part;
    int32_t *index_of; /* for each node, its index among the part's roots or the distributed fronts, or -1 */

    int32_t front_count;
    plu_dist_front *fronts; /* in the order of factoring: smaller groups first */
    int32_t dist_count;     /* the pivots of these fronts, end to end, are the rank's distributed positions */

    plu_pivot *planned_record; /* of those positions */

    int64_t list_count;
    int32_t *lists;
    int64_t size; /* scalars in the rank's own buffer */
} plu_share;

/* Does not read the relative indices. The share must be freed after a failure too. */
plu_status plu_share_build(plu_context *context, const plu_plan *whole, const plu_mapping *mapping, int rank,
                           plu_share *share);
void plu_share_free(plu_context *context, plu_share *share);

/* The step of plu_share_build that sets the messages and their lists. */
plu_status plu_list_messages(plu_context *context, plu_share *share);

/* The part's number for a position that is in one of the rank's subtrees, or among the rows of its root. */
static inline int32_t plu_subtree_position(const plu_share *share, const plu_node *subtree, int32_t position) {
    if (position >= subtree->first + subtree->s) return plu_part_position(&share->part, position);
    int32_t root = share->part.roots[share->index_of[subtree - share->mapping->nodes]];
    return share->part.plan.tree.fronts[root].first + (position - subtree->first);
}

/* For a position that is a pivot of one of the rank's distributed fronts. */
static inline int32_t plu_dist_position(const plu_share *share, int32_t position) {
    const plu_node *node = plu_node_at(share->mapping, position);
    return share->fronts[share->index_of[node - share->mapping->nodes]].position + (position - node->first);
}

static inline int32_t plu_held(const plu_dist_front *front, int axis) {
    return front->count[axis][PLU_PIVOTS] + front->count[axis][PLU_LATER];
}

/* The index in the front of a row or column that the rank holds, and how many it holds before such an index. */
static inline int32_t plu_index_of_held(const plu_dist_front *front, int axis, int32_t held) {
    int32_t part = held >= front->count[axis][PLU_PIVOTS], k = held - part * front->count[axis][PLU_PIVOTS];
    int32_t tile = front->node->tile[part];
    return part * front->node->s + (k / tile * front->node->extent[axis] + front->coordinate[axis]) * tile + k % tile;
}

static inline int32_t plu_held_before(const plu_dist_front *front, int axis, int32_t index) {
    int32_t part = index >= front->node->s;
    return part * front->count[axis][PLU_PIVOTS] +
           plu_seats_among(front->node, axis, front->coordinate[axis], part, index - part * front->node->s);
}
