/* assemble.c: carries the children's updates to a shared front. In round d each rank sends to the one d above it, in
 * messages of a bounded size, so every entry is summed in a fixed order and no rank holds much in transit. */
#include "mpi/upper.h"

/* Both ends cut the parcels into messages by this number of scalars, which holds at least a column. A host's message
 * stays in its cache; a GPU's repays the copy. */
static int64_t message_limit(const plu_node *node, plu_memory memory) {
    return PLU_MAX(memory == PLU_HOST ? 1 << 16 : 1 << 22, (int64_t)node->s + node->u);
}

static int64_t longest_message(const plu_shared_front *front, const plu_parcels *parcels, plu_memory memory) {
    int64_t total = 0;
    for (const plu_parcel *p = parcels->items; p < parcels->items + parcels->count; p++)
        total += p->round ? (int64_t)p->count[PLU_ROWS] * p->count[PLU_COLS] : 0;
    return PLU_MIN(total, message_limit(front->node, memory));
}

plu_needs plu_assembly_needs(const plu_shared_front *front, plu_memory memory) {
    return (plu_needs){
        longest_message(front, &front->leaving, memory) + longest_message(front, &front->arriving, memory), 2};
}

/* The next column to send or to receive. */
typedef struct {
    const plu_parcel *parcel, *end;
    int32_t column;
    bool leaving;
} cursor;

static plu_dense_tile update_of(const plu_upper *upper, int32_t child) {
    const plu_share *share = upper->share;
    int32_t index = share->index_of[child];
    if (plu_is_shared(&share->mapping->nodes[child]))
        return plu_upper_block(upper, &share->fronts[index], PLU_LATER, PLU_LATER);
    return (plu_dense_tile){upper->updates[index].values, upper->updates[index].ld};
}

static plu_selection entries_at(const plu_upper *upper, const plu_shared_front *front, cursor c) {
    const plu_parcel *p = c.parcel;
    return (plu_selection){c.leaving ? update_of(upper, p->child)
                                     : plu_upper_block(upper, front, p->part[PLU_ROWS], p->part[PLU_COLS]),
                           upper->lists + p->list[PLU_ROWS], upper->lists + p->list[PLU_COLS] + c.column};
}

/* Steps over one message and returns its length. With a place in the stage, also packs it there or adds it from there.
 */
static int64_t walk_message(const plu_upper *upper, const plu_shared_front *front, int32_t round, cursor *c,
                            const int64_t *place) {
    int64_t length = 0, limit = message_limit(front->node, upper->space->memory);
    while (c->parcel < c->end && c->parcel->round == round) {
        int32_t rows = c->parcel->count[PLU_ROWS];
        int32_t cols = (int32_t)PLU_MIN(c->parcel->count[PLU_COLS] - c->column, (limit - length) / rows);
        if (cols == 0) break;
        if (place) {
            plu_selection packed = {.tile = plu_staged(upper, *place + length, rows)},
                          own = entries_at(upper, front, *c);
            upper->steps->move(upper->state, !c->leaving, rows, cols, c->leaving ? own : packed,
                               c->leaving ? packed : own);
        }
        length += (int64_t)rows * cols, c->column += cols;
        if (c->column == c->parcel->count[PLU_COLS]) c->parcel++, c->column = 0;
    }
    return length;
}

static void run_round(plu_upper *upper, const plu_shared_front *front, int32_t round, cursor *out, cursor *in) {
    plu_group group = front->node->group;
    int me = upper->share->rank - group.first;
    int to = group.first + (me + round) % group.size, from = group.first + (me + group.size - round) % group.size;
    for (;;) {
        const int64_t outbox = 0, sent = walk_message(upper, front, round, out, &outbox), inbox = sent;
        int64_t received = walk_message(upper, front, round, (cursor[]){*in}, NULL);
        if (sent + received == 0) return;
        plu_start_receive(upper->peers, from, PLU_TAG_GENERAL, plu_mirrored(upper, inbox),
                          plu_upper_size(upper, received), &upper->transfers[0]);
        plu_upper_download(upper, outbox, sent);
        plu_start_send(upper->peers, to, PLU_TAG_GENERAL, plu_mirrored(upper, outbox), plu_upper_size(upper, sent),
                       &upper->transfers[1]);
        plu_wait(upper->peers, upper->transfers, 2);
        plu_upper_upload(upper, inbox, received);
        walk_message(upper, front, round, in, &inbox);
    }
}

void plu_upper_assemble(plu_upper *upper, const plu_shared_front *front) {
    cursor out = {front->leaving.items, front->leaving.items + front->leaving.count, 0, true};
    cursor in = {front->arriving.items, front->arriving.items + front->arriving.count, 0, false};
    for (; out.parcel < out.end && out.parcel->round == 0; out.parcel++, in.parcel++)
        upper->steps->move(upper->state, true, out.parcel->count[PLU_ROWS], out.parcel->count[PLU_COLS],
                           entries_at(upper, front, out), entries_at(upper, front, in));
    for (int32_t round = 1; round < front->node->group.size; round++) run_round(upper, front, round, &out, &in);
}
