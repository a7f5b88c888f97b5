/* messages.c: works out which entries of its children's contribution blocks a rank sends and receives for each
 * distributed front. Both ends of a message list its rows and columns in the child's order, so no index ever travels.
 */
#include "mpi/share.h"

#include <stdlib.h>
#include <string.h>

/* The work is done twice: to count, while the lists are NULL, and to fill. */
typedef struct {
    plu_share *share;
    int64_t *start[2]; /* for each axis, the buckets of one child: by the peer's coordinate, then the parent's part */
} message_lister;

typedef struct {
    const plu_node *child, *parent;
    bool leaving;
} handover;

static const plu_node *own_end(handover h) { return h.leaving ? h.child : h.parent; }
static const plu_node *far_end(handover h) { return h.leaving ? h.parent : h.child; }

static int32_t rest_of_tile(const plu_node *node, plu_seat seat) {
    return node->tile[seat.part] - seat.index % node->tile[seat.part];
}

/* Advances the bucket of each of the child's rows that this rank has, and lists the row there if there are lists. Rows
 * are taken in runs that stay within a tile at both ends, since each seat costs two divisions. */
static void deal_rows(handover h, int axis, int rank, int64_t *cursor, int32_t *lists) {
    const int32_t coordinate = plu_coordinate(own_end(h), axis, rank), *relative = h.child->relative;
    for (int32_t i = 0, end = 0; i < h.child->u; i = end) {
        const plu_seat from = plu_seat_of(h.child, axis, h.child->s + i), to = plu_seat_of(h.parent, axis, relative[i]);
        const int32_t last = PLU_MIN(h.child->u, i + rest_of_tile(h.child, from));
        int32_t bound = relative[i] + rest_of_tile(h.parent, to);
        if (to.part == PLU_PIVOTS) bound = PLU_MIN(bound, h.parent->s);
        while (end < last && relative[end] < bound) end++;
        if ((h.leaving ? from : to).coordinate != coordinate) continue;
        int64_t *at = &cursor[2 * (h.leaving ? to : from).coordinate + to.part];
        for (int32_t k = i; lists && k < end; k++)
            lists[*at + k - i] = h.leaving ? from.index + (k - i) : to.index + (relative[k] - relative[i]);
        *at += end - i;
    }
}

static void sort_rows(const message_lister *l, handover h, int axis) {
    int64_t *start = l->start[axis];
    int32_t buckets = 2 * far_end(h)->extent[axis];
    memset(start, 0, (size_t)(buckets + 2) * sizeof *start);
    deal_rows(h, axis, l->share->rank, start + 2, NULL);
    start[0] = start[1] = l->share->list_count;
    for (int32_t b = 0; b < buckets; b++) start[b + 2] += start[b + 1];
    deal_rows(h, axis, l->share->rank, start + 1, l->share->lists);
    l->share->list_count = start[buckets];
}

static void add_messages(const message_lister *l, handover h, plu_block_messages *messages) {
    int size = h.parent->group.size, me = l->share->rank;
    sort_rows(l, h, PLU_ROWS);
    sort_rows(l, h, PLU_COLS);
    for (int32_t r = 0; r < 2 * far_end(h)->extent[PLU_ROWS]; r++) {
        for (int32_t c = 0; c < 2 * far_end(h)->extent[PLU_COLS]; c++) {
            const int64_t *rows = l->start[PLU_ROWS] + r, *cols = l->start[PLU_COLS] + c;
            if (rows[1] == rows[0] || cols[1] == cols[0]) continue;
            int peer = plu_rank_at(far_end(h), PLU_ROWS, r / 2, c / 2);
            plu_block_message message = {(size + (h.leaving ? peer - me : me - peer)) % size,
                                         (int32_t)(h.child - l->share->mapping->nodes),
                                         {r % 2, c % 2},
                                         {(int32_t)(rows[1] - rows[0]), (int32_t)(cols[1] - cols[0])},
                                         {rows[0], cols[0]}};
            if (messages->items) messages->items[messages->count] = message;
            messages->count++;
        }
    }
}

static void add_all_messages(const message_lister *l) {
    plu_share *share = l->share;
    const plu_node *nodes = share->mapping->nodes;
    share->list_count = 0;
    for (plu_dist_front *front = share->fronts; front < share->fronts + share->front_count; front++) {
        front->leaving.count = front->arriving.count = 0;
        for (int32_t c = front->node->child; c >= 0; c = nodes[c].sibling) {
            if (plu_takes_part(&nodes[c], share->rank))
                add_messages(l, (handover){&nodes[c], front->node, true}, &front->leaving);
            add_messages(l, (handover){&nodes[c], front->node, false}, &front->arriving);
        }
    }
}

static int by_round(const void *left, const void *right) {
    const plu_block_message *a = left, *b = right;
    if (a->round != b->round) return a->round - b->round;
    if (a->child != b->child) return a->child - b->child;
    return 2 * (a->part[PLU_COLS] - b->part[PLU_COLS]) + a->part[PLU_ROWS] - b->part[PLU_ROWS];
}

plu_status plu_list_messages(plu_context *context, plu_share *share) {
    plu_status status = PLU_OK;
    message_lister l = {.share = share};
    int32_t most_ranks = share->front_count ? share->fronts[share->front_count - 1].node->group.size : 0;
    for (int axis = 0; axis < 2; axis++) PLU_TRY(PLU_NEW(context, &l.start[axis], 2 * most_ranks + 2));
    add_all_messages(&l);
    PLU_TRY(PLU_NEW(context, &share->lists, share->list_count));
    for (plu_dist_front *front = share->fronts; front < share->fronts + share->front_count; front++) {
        PLU_TRY(PLU_NEW(context, &front->leaving.items, front->leaving.count));
        PLU_TRY(PLU_NEW(context, &front->arriving.items, front->arriving.count));
    }
    add_all_messages(&l);
    for (plu_dist_front *front = share->fronts; front < share->fronts + share->front_count; front++) {
        qsort(front->leaving.items, (size_t)front->leaving.count, sizeof(plu_block_message), by_round);
        qsort(front->arriving.items, (size_t)front->arriving.count, sizeof(plu_block_message), by_round);
    }
done:
    plu_free(context, l.start[PLU_ROWS]);
    plu_free(context, l.start[PLU_COLS]);
    return status;
}
