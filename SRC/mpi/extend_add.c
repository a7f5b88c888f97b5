/* extend_add.c: carries the children's contribution blocks to a distributed front. In round d each rank sends to the
 * one d above it, in packets of a bounded size, so every entry is summed in a fixed order and no rank holds much in
 * transit. */
#include "mpi/front_steps.h"

/* Both ends cut the messages into packets by this number of scalars, which holds at least a column. A host's packet
 * stays in its cache; a GPU's repays the copy. */
static int64_t packet_limit(const plu_node *node, plu_memory memory) {
    return PLU_MAX(memory == PLU_HOST ? 1 << 16 : 1 << 22, (int64_t)node->s + node->u);
}

static int64_t longest_packet(const plu_dist_front *front, const plu_block_messages *messages, plu_memory memory) {
    int64_t total = 0;
    for (const plu_block_message *p = messages->items; p < messages->items + messages->count; p++)
        total += p->round ? (int64_t)p->count[PLU_ROWS] * p->count[PLU_COLS] : 0;
    return PLU_MIN(total, packet_limit(front->node, memory));
}

plu_needs plu_extend_add_needs(const plu_dist_front *front, plu_memory memory) {
    return (plu_needs){longest_packet(front, &front->leaving, memory) + longest_packet(front, &front->arriving, memory),
                       2};
}

/* The next column to send or to receive. */
typedef struct {
    const plu_block_message *message, *end;
    int32_t column;
    bool leaving;
} cursor;

static plu_dense_tile contribution_of(const plu_dist_fronts *dist, int32_t child) {
    const plu_share *share = dist->share;
    int32_t index = share->index_of[child];
    if (plu_is_distributed(&share->mapping->nodes[child]))
        return plu_dist_block(dist, &share->fronts[index], PLU_LATER, PLU_LATER);
    return (plu_dense_tile){dist->contributions[index].values, dist->contributions[index].ld};
}

static plu_selection entries_at(const plu_dist_fronts *dist, const plu_dist_front *front, cursor c) {
    const plu_block_message *p = c.message;
    return (plu_selection){c.leaving ? contribution_of(dist, p->child)
                                     : plu_dist_block(dist, front, p->part[PLU_ROWS], p->part[PLU_COLS]),
                           dist->lists + p->list[PLU_ROWS], dist->lists + p->list[PLU_COLS] + c.column};
}

/* Steps over one packet and returns its length. With a place in the stage, also packs it or adds it. */
static int64_t walk_packet(const plu_dist_fronts *dist, const plu_dist_front *front, int32_t round, cursor *c,
                           const int64_t *place) {
    int64_t length = 0, limit = packet_limit(front->node, dist->space->memory);
    while (c->message < c->end && c->message->round == round) {
        int32_t rows = c->message->count[PLU_ROWS];
        int32_t cols = (int32_t)PLU_MIN(c->message->count[PLU_COLS] - c->column, (limit - length) / rows);
        if (cols == 0) break;
        if (place) {
            plu_selection packed = {.tile = plu_staged(dist, *place + length, rows)}, own = entries_at(dist, front, *c);
            dist->steps->move(dist->state, !c->leaving, rows, cols, c->leaving ? own : packed,
                              c->leaving ? packed : own);
        }
        length += (int64_t)rows * cols;
        c->column += cols;
        if (c->column == c->message->count[PLU_COLS]) {
            c->message++;
            c->column = 0;
        }
    }
    return length;
}

static void run_round(plu_dist_fronts *dist, const plu_dist_front *front, int32_t round, cursor *out, cursor *in) {
    plu_group group = front->node->group;
    int me = dist->share->rank - group.first;
    int to = group.first + (me + round) % group.size, from = group.first + (me + group.size - round) % group.size;
    for (;;) {
        const int64_t outbox = 0, sent = walk_packet(dist, front, round, out, &outbox), inbox = sent;
        int64_t received = walk_packet(dist, front, round, (cursor[]){*in}, NULL);
        if (sent + received == 0) return;
        plu_start_receive(dist->peers, from, PLU_TAG_GENERAL, plu_mirrored(dist, inbox), plu_dist_size(dist, received),
                          &dist->transfers[0]);
        plu_dist_download(dist, outbox, sent);
        plu_start_send(dist->peers, to, PLU_TAG_GENERAL, plu_mirrored(dist, outbox), plu_dist_size(dist, sent),
                       &dist->transfers[1]);
        plu_wait(dist->peers, dist->transfers, 2);
        plu_dist_upload(dist, inbox, received);
        walk_packet(dist, front, round, in, &inbox);
    }
}

void plu_dist_extend_add(plu_dist_fronts *dist, const plu_dist_front *front) {
    cursor out = {front->leaving.items, front->leaving.items + front->leaving.count, 0, true};
    cursor in = {front->arriving.items, front->arriving.items + front->arriving.count, 0, false};
    for (; out.message < out.end && out.message->round == 0; out.message++, in.message++)
        dist->steps->move(dist->state, true, out.message->count[PLU_ROWS], out.message->count[PLU_COLS],
                          entries_at(dist, front, out), entries_at(dist, front, in));
    for (int32_t round = 1; round < front->node->group.size; round++) run_round(dist, front, round, &out, &in);
}
