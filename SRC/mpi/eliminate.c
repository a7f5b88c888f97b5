/* eliminate.c: factors a shared front, a tile of pivots at a time. The diagonal tile travels along its row and column
 * of the grid; the ranks there solve the panels, and send them across the grid; every rank updates what it holds.
 * Look-ahead: the next tile's row and column are updated first, and its panels travel during the rest of the update. */
#include "mpi/upper.h"

/* Columns that a host's thread updates between two looks at the network. */
enum { SLICE = 384 };

/* One tile's turn. Two are under way at a time, each with its own half of the stage and of the transfers. */
typedef struct {
    int32_t k, order;
    plu_stretch own[2], rest[2]; /* what the rank holds of the tile, and of all after it */
    /* In the stage. The panel that runs along the rows is L's, and that along the columns is U's. */
    int64_t diagonal, panel[2];
    plu_transfer *transfers; /* the arrivals of the two panels and of the diagonal tile, then the departures */
    int32_t transfer_count;
    bool solved;
} turn;

enum { DIAGONAL_ARRIVAL = 2, ARRIVALS = 3 };

/* The pivot rows follow the tile, and take no more room than a column. */
static int64_t diagonal_length(int64_t order) { return order * order + order; }
static int64_t panel_length(const turn *t, int axis) {
    return (int64_t)t->order * (t->rest[axis].end - t->rest[axis].begin);
}
static plu_tag panel_tag(int axis) { return axis == PLU_ROWS ? PLU_TAG_ROWS : PLU_TAG_COLS; }

plu_needs plu_elimination_needs(const plu_shared_front *front) {
    int64_t tile = front->node->tile[PLU_PIVOTS], held = plu_held(front, PLU_ROWS) + plu_held(front, PLU_COLS);
    return (plu_needs){2 * (diagonal_length(tile) + tile * held),
                       2 * (ARRIVALS + 2 * (front->node->extent[PLU_ROWS] + front->node->extent[PLU_COLS]))};
}

/* Whether the rank has a share of the panel that runs along `axis` to solve. */
static bool solves_panel(const plu_shared_front *front, const turn *t, int axis) {
    return plu_holds_tile(front, !axis, t->k);
}

static turn open_turn(plu_upper *upper, const plu_shared_front *front, int32_t k) {
    const plu_node *node = front->node;
    plu_needs both = plu_elimination_needs(front);
    turn t = {
        .k = k, .order = plu_tile_order(node, k), .diagonal = k % 2 * both.scalars / 2, .transfer_count = ARRIVALS};
    t.transfers = upper->transfers + k % 2 * both.transfers / 2;
    for (int axis = 0; axis < 2; axis++) {
        t.own[axis] = plu_held_tiles(front, axis, k, k + 1);
        t.rest[axis] = (plu_stretch){t.own[axis].end, plu_held(front, axis)};
        t.panel[axis] = axis == 0 ? t.diagonal + diagonal_length(t.order) : t.panel[0] + panel_length(&t, 0);
        int source = plu_rank_at(node, axis, front->coordinate[axis], k % node->extent[!axis]);
        if (!solves_panel(front, &t, axis))
            plu_start_receive(upper->peers, source, panel_tag(axis), plu_mirrored(upper, t.panel[axis]),
                              plu_upper_size(upper, panel_length(&t, axis)), &t.transfers[axis]);
    }
    if (solves_panel(front, &t, PLU_ROWS) != solves_panel(front, &t, PLU_COLS))
        plu_start_receive(upper->peers, plu_diagonal_rank(node, k), PLU_TAG_DIAGONAL, plu_mirrored(upper, t.diagonal),
                          plu_upper_size(upper, diagonal_length(t.order)), &t.transfers[DIAGONAL_ARRIVAL]);
    return t;
}

/* Sends a range of the mirror to the other ranks that have this one's coordinate on `axis`, the next one first. */
static void send_across(plu_upper *upper, const plu_shared_front *front, turn *t, int axis, plu_tag tag, int64_t at,
                        int64_t length) {
    int32_t extent = front->node->extent[!axis];
    for (int32_t shift = 1; shift < extent; shift++) {
        int peer = plu_rank_at(front->node, axis, front->coordinate[axis], (front->coordinate[!axis] + shift) % extent);
        plu_start_send(upper->peers, peer, tag, plu_mirrored(upper, at), plu_upper_size(upper, length),
                       &t->transfers[t->transfer_count++]);
    }
}

static plu_pivot_tile staged_diagonal(const plu_upper *upper, const turn *t) {
    return (plu_pivot_tile){plu_staged(upper, t->diagonal, t->order), t->order,
                            plu_staged(upper, t->diagonal + (int64_t)t->order * t->order, 1).at};
}

static void copy_tile(const plu_upper *upper, int32_t rows, int32_t cols, plu_dense_tile from, plu_dense_tile to) {
    upper->steps->move(upper->state, false, rows, cols, (plu_selection){.tile = from}, (plu_selection){.tile = to});
}

static void factor_diagonal(plu_upper *upper, const plu_shared_front *front, turn *t) {
    const plu_node *node = front->node;
    if (plu_diagonal_rank(node, t->k) != upper->share->rank) return;
    plu_pivot_tile kept = plu_upper_diagonal(upper, front, t->k), staged = staged_diagonal(upper, t);
    upper->steps->factor(upper->state, &kept, node->first + t->k * node->tile[PLU_PIVOTS],
                         node->u == 0 && t->k == plu_tile_count(node) - 1);
    copy_tile(upper, t->order, t->order, kept.lu, staged.lu);
    plu_memory memory = upper->space->memory;
    plu_upper_note(upper,
                   plu_space_copy(upper->space, staged.pivot_rows, memory, kept.pivot_rows, memory, (size_t)t->order));
    plu_upper_download(upper, t->diagonal, diagonal_length(t->order));
    for (int axis = 0; axis < 2; axis++)
        send_across(upper, front, t, axis, PLU_TAG_DIAGONAL, t->diagonal, diagonal_length(t->order));
}

/* The staged panel from one of its rows or columns on. L's is stored tall and U's wide, as in the front. */
static plu_dense_tile panel_from(const plu_upper *upper, const turn *t, int axis, int32_t index) {
    int64_t skipped = index - t->rest[axis].begin;
    return axis == PLU_ROWS ? plu_staged(upper, t->panel[axis] + skipped, t->rest[axis].end - t->rest[axis].begin)
                            : plu_staged(upper, t->panel[axis] + skipped * t->order, t->order);
}

static void solve_panel(plu_upper *upper, const plu_shared_front *front, turn *t, int axis) {
    plu_pivot_tile d = staged_diagonal(upper, t);
    plu_patch patches[4];
    int count = axis == PLU_ROWS ? plu_upper_patches(upper, front, t->rest[PLU_ROWS], t->own[PLU_COLS], patches)
                                 : plu_upper_patches(upper, front, t->own[PLU_ROWS], t->rest[PLU_COLS], patches);
    for (const plu_patch *p = patches; p < patches + count; p++) {
        if (axis == PLU_ROWS)
            upper->steps->divide(upper->state, &d, true, false, p->count[PLU_ROWS], p->tile);
        else
            upper->steps->divide_left(upper->state, &d, p->count[PLU_COLS], p->tile);
        copy_tile(upper, p->count[PLU_ROWS], p->count[PLU_COLS], p->tile, panel_from(upper, t, axis, p->first[axis]));
    }
    if (front->node->extent[!axis] > 1) plu_upper_download(upper, t->panel[axis], panel_length(t, axis));
    send_across(upper, front, t, axis, panel_tag(axis), t->panel[axis], panel_length(t, axis));
}

static void solve_panels(plu_upper *upper, const plu_shared_front *front, turn *t) {
    if (t->solved) return;
    plu_wait(upper->peers, &t->transfers[DIAGONAL_ARRIVAL], 1);
    if (solves_panel(front, t, PLU_ROWS) != solves_panel(front, t, PLU_COLS))
        plu_upper_upload(upper, t->diagonal, diagonal_length(t->order));
    for (int axis = 0; axis < 2; axis++)
        if (solves_panel(front, t, axis)) solve_panel(upper, front, t, axis);
    t->solved = true;
}

static void await_panels(plu_upper *upper, const plu_shared_front *front, turn *t) {
    solve_panels(upper, front, t);
    plu_wait(upper->peers, t->transfers, 2);
    for (int axis = 0; axis < 2; axis++)
        if (!solves_panel(front, t, axis)) plu_upper_upload(upper, t->panel[axis], panel_length(t, axis));
}

static void update(const plu_upper *upper, const plu_shared_front *front, const turn *t, plu_stretch rows,
                   plu_stretch cols) {
    plu_patch patches[4];
    int count = upper->status == PLU_OK ? plu_upper_patches(upper, front, rows, cols, patches) : 0;
    for (const plu_patch *p = patches; p < patches + count; p++)
        upper->steps->subtract(upper->state, p->count[PLU_ROWS], p->count[PLU_COLS], t->order,
                               panel_from(upper, t, PLU_ROWS, p->first[PLU_ROWS]),
                               panel_from(upper, t, PLU_COLS, p->first[PLU_COLS]), false, p->tile);
}

/* Updates all that lies after the next tile, and solves that tile's panels as soon as its diagonal has come. */
static void update_rest(plu_upper *upper, const plu_shared_front *front, turn *t, turn *next) {
    plu_stretch cols = next->rest[PLU_COLS];
    int64_t length = cols.end - cols.begin;
    int64_t slices = upper->space->memory == PLU_HOST ? length / (SLICE * upper->space->context->threads) + 1 : 1;
    for (int32_t width = (int32_t)plu_round_up(length / slices + 1, 16), j = cols.begin; j < cols.end; j += width) {
        plu_poll(upper->peers, t->transfers, t->transfer_count);
        plu_poll(upper->peers, next->transfers, next->transfer_count);
        if (slices == 1 || !next->transfers[DIAGONAL_ARRIVAL].pending) solve_panels(upper, front, next);
        update(upper, front, t, next->rest[PLU_ROWS], (plu_stretch){j, PLU_MIN(j + width, cols.end)});
    }
    solve_panels(upper, front, next);
}

static void report(plu_upper *upper, const plu_node *node, int32_t k) {
    double done = upper->done + (plu_flops_from(node, 0) - plu_flops_from(node, k));
    if (upper->status == PLU_OK) upper->status = plu_report(upper->peers->context, "factor", done / upper->flops);
}

static bool any_has_stopped(const plu_upper *upper, plu_group group) {
    uint8_t stopped = upper->status != PLU_OK, scratch = 0;
    plu_combine_in(upper->peers, group, &stopped, &scratch, 1, plu_fold_or);
    return stopped;
}

void plu_upper_eliminate(plu_upper *upper, const plu_shared_front *front) {
    report(upper, front->node, 0);
    if (any_has_stopped(upper, front->node->group)) return;
    turn t = open_turn(upper, front, 0);
    factor_diagonal(upper, front, &t);
    for (int32_t k = 1; k < plu_tile_count(front->node); k++) {
        turn next = open_turn(upper, front, k);
        await_panels(upper, front, &t);
        update(upper, front, &t, next.own[PLU_ROWS], next.own[PLU_COLS]);
        factor_diagonal(upper, front, &next);
        update(upper, front, &t, next.rest[PLU_ROWS], next.own[PLU_COLS]);
        update(upper, front, &t, next.own[PLU_ROWS], next.rest[PLU_COLS]);
        update_rest(upper, front, &t, &next);
        plu_wait(upper->peers, t.transfers, t.transfer_count);
        report(upper, front->node, k);
        t = next;
    }
    await_panels(upper, front, &t);
    update_rest(upper, front, &t, &t);
    plu_wait(upper->peers, t.transfers, t.transfer_count);
}
