/* eliminate.c: factors a distributed front, a tile of pivots at a time. The diagonal tile travels along its row and
 * column of the grid; the ranks there solve the panels, and send them across the grid; every rank updates what it
 * holds. Look-ahead: the next tile's row and column are updated first, and its panels travel during the rest of the
 * update.
 *
 * A symmetric front solves only the panel of L. The ranks that do so have their rows' columns of U = D L^* too, and
 * send each tile of those to the column of the grid that holds it. Only the lower triangle is updated. */
#include "mpi/front_steps.h"

/* Columns that a host's thread updates between two looks at the network. */
enum { SLICE = 384 };
/* A lower triangle is updated as so many rectangles, unless they would be narrower than that. */
enum { TRIANGLE_STEPS = 12, NARROWEST_STEP = 96 };

/* One tile's turn. Two are under way at a time, each with its own half of the stage and of the transfers. */
typedef struct {
    int32_t k, order;
    plu_held_range own[2], rest[2]; /* what the rank holds of the tile, and of all after it */
    /* In the stage. The panel that runs along the rows is L's, and that along the columns is U's. */
    int64_t diagonal, panel[2], mirrored; /* the last is U for the rank's rows, in a symmetric front */
    plu_transfer *transfers;              /* the arrivals of the diagonal tile and of the panels, then the departures */
    int32_t arrival_count, transfer_count;
    bool solved;
} turn;

enum { DIAGONAL_ARRIVAL, PANEL_ARRIVALS, ARRIVALS = PANEL_ARRIVALS + 2 };

/* The pivot record follows the tile, and takes no more room than a column. */
static int64_t diagonal_length(int64_t order) { return order * order + order; }
static int64_t panel_length(const turn *t, int axis) {
    return (int64_t)t->order * (t->rest[axis].end - t->rest[axis].begin);
}
static plu_tag panel_tag(int axis) { return axis == PLU_ROWS ? PLU_TAG_ROWS : PLU_TAG_COLS; }

static int64_t tiles_held(const plu_dist_front *front, int axis) {
    return plu_ceil_div(front->count[axis][PLU_PIVOTS], front->node->tile[PLU_PIVOTS]) +
           plu_ceil_div(front->count[axis][PLU_LATER], front->node->tile[PLU_LATER]);
}

/* The length of the tile that begins at a row or column which the rank holds. */
static int32_t tile_from(const plu_dist_front *front, int axis, int32_t held) {
    int part = held >= front->count[axis][PLU_PIVOTS];
    return PLU_MIN(front->node->tile[part], (part ? plu_held(front, axis) : front->count[axis][PLU_PIVOTS]) - held);
}

plu_needs plu_elimination_needs(const plu_dist_front *front) {
    const int32_t *extent = front->node->extent;
    int64_t tile = front->node->tile[PLU_PIVOTS], held = plu_held(front, PLU_ROWS) + plu_held(front, PLU_COLS);
    int64_t transfers = ARRIVALS + 2 * (extent[PLU_ROWS] + extent[PLU_COLS]);
    if (front->symmetric) {
        held += plu_held(front, PLU_ROWS);
        transfers += tiles_held(front, PLU_COLS) + tiles_held(front, PLU_ROWS) * extent[PLU_ROWS];
    }
    return (plu_needs){2 * (diagonal_length(tile) + tile * held), 2 * transfers};
}

/* Whether the rank has a share of the panel that runs along `axis` to solve. */
static bool solves_panel(const plu_dist_front *front, const turn *t, int axis) {
    return plu_holds_tile(front, !axis, t->k) && (axis == PLU_ROWS || !front->symmetric);
}

static bool receives_diagonal(const plu_dist_fronts *dist, const plu_dist_front *front, const turn *t) {
    return (solves_panel(front, t, PLU_ROWS) || solves_panel(front, t, PLU_COLS)) &&
           plu_diagonal_rank(front->node, t->k) != dist->share->rank;
}

static void receive_mirrored(plu_dist_fronts *dist, const plu_dist_front *front, turn *t) {
    const plu_node *node = front->node;
    const plu_held_range cols = t->rest[PLU_COLS];
    for (int32_t j = cols.begin, width = 0; j < cols.end; j += width) {
        int32_t row = plu_seat_of(node, PLU_ROWS, plu_index_of_held(front, PLU_COLS, j)).coordinate;
        width = tile_from(front, PLU_COLS, j);
        plu_start_receive(dist->peers, plu_rank_at(node, PLU_ROWS, row, t->k % node->extent[PLU_COLS]), PLU_TAG_COLS,
                          plu_mirrored(dist, t->panel[PLU_COLS] + (int64_t)(j - cols.begin) * t->order),
                          plu_dist_size(dist, (int64_t)width * t->order), &t->transfers[t->transfer_count++]);
    }
}

static void send_mirrored(plu_dist_fronts *dist, const plu_dist_front *front, turn *t) {
    const plu_node *node = front->node;
    const plu_held_range rows = t->rest[PLU_ROWS];
    plu_dist_download(dist, t->mirrored, panel_length(t, PLU_ROWS));
    for (int32_t i = rows.begin, height = 0; i < rows.end; i += height) {
        int32_t column = plu_seat_of(node, PLU_COLS, plu_index_of_held(front, PLU_ROWS, i)).coordinate;
        height = tile_from(front, PLU_ROWS, i);
        for (int32_t row = 0; row < node->extent[PLU_ROWS]; row++)
            plu_start_send(dist->peers, plu_rank_at(node, PLU_ROWS, row, column), PLU_TAG_COLS,
                           plu_mirrored(dist, t->mirrored + (int64_t)(i - rows.begin) * t->order),
                           plu_dist_size(dist, (int64_t)height * t->order), &t->transfers[t->transfer_count++]);
    }
}

static turn open_turn(plu_dist_fronts *dist, const plu_dist_front *front, int32_t k) {
    const plu_node *node = front->node;
    plu_needs both = plu_elimination_needs(front);
    turn t = {.k = k,
              .order = plu_tile_order(node, k),
              .diagonal = k % 2 * both.scalars / 2,
              .transfer_count = PANEL_ARRIVALS};
    t.transfers = dist->transfers + k % 2 * both.transfers / 2;
    for (int axis = 0; axis < 2; axis++) {
        t.own[axis] = plu_held_tiles(front, axis, k, k + 1);
        t.rest[axis] = (plu_held_range){t.own[axis].end, plu_held(front, axis)};
        t.panel[axis] = axis == 0 ? t.diagonal + diagonal_length(t.order) : t.panel[0] + panel_length(&t, 0);
        int source = plu_rank_at(node, axis, front->coordinate[axis], k % node->extent[!axis]);
        if (axis == PLU_COLS && front->symmetric)
            receive_mirrored(dist, front, &t);
        else if (!solves_panel(front, &t, axis))
            plu_start_receive(dist->peers, source, panel_tag(axis), plu_mirrored(dist, t.panel[axis]),
                              plu_dist_size(dist, panel_length(&t, axis)), &t.transfers[t.transfer_count++]);
    }
    t.mirrored = t.panel[PLU_COLS] + panel_length(&t, PLU_COLS);
    t.arrival_count = t.transfer_count;
    if (receives_diagonal(dist, front, &t))
        plu_start_receive(dist->peers, plu_diagonal_rank(node, k), PLU_TAG_DIAGONAL, plu_mirrored(dist, t.diagonal),
                          plu_dist_size(dist, diagonal_length(t.order)), &t.transfers[DIAGONAL_ARRIVAL]);
    return t;
}

/* Sends a range of the mirror to the other ranks that have this one's coordinate on `axis`, the next one first. */
static void send_across(plu_dist_fronts *dist, const plu_dist_front *front, turn *t, int axis, plu_tag tag, int64_t at,
                        int64_t length) {
    int32_t extent = front->node->extent[!axis];
    for (int32_t shift = 1; shift < extent; shift++) {
        int peer = plu_rank_at(front->node, axis, front->coordinate[axis], (front->coordinate[!axis] + shift) % extent);
        plu_start_send(dist->peers, peer, tag, plu_mirrored(dist, at), plu_dist_size(dist, length),
                       &t->transfers[t->transfer_count++]);
    }
}

static plu_pivot_tile staged_diagonal(const plu_dist_fronts *dist, const turn *t) {
    return (plu_pivot_tile){plu_staged(dist, t->diagonal, t->order), t->order,
                            plu_staged(dist, t->diagonal + (int64_t)t->order * t->order, 1).at};
}

static void copy_tile(const plu_dist_fronts *dist, int32_t rows, int32_t cols, plu_dense_tile from, plu_dense_tile to) {
    dist->steps->move(dist->state, false, rows, cols, (plu_selection){.tile = from}, (plu_selection){.tile = to});
}

static void factor_diagonal(plu_dist_fronts *dist, const plu_dist_front *front, turn *t) {
    const plu_node *node = front->node;
    if (plu_diagonal_rank(node, t->k) != dist->share->rank) return;
    plu_pivot_tile kept = plu_dist_diagonal(dist, front, t->k), staged = staged_diagonal(dist, t);
    dist->steps->factor(dist->state, &kept, node->first + t->k * node->tile[PLU_PIVOTS],
                        node->u == 0 && t->k == plu_tile_count(node) - 1);
    copy_tile(dist, t->order, t->order, kept.lu, staged.lu);
    plu_memory memory = dist->space->memory;
    plu_dist_note(dist, plu_space_copy(dist->space, staged.pivot_record, memory, kept.pivot_record, memory,
                                       (size_t)t->order * sizeof(plu_pivot)));
    plu_dist_download(dist, t->diagonal, diagonal_length(t->order));
    for (int axis = front->symmetric ? PLU_COLS : PLU_ROWS; axis < 2; axis++)
        send_across(dist, front, t, axis, PLU_TAG_DIAGONAL, t->diagonal, diagonal_length(t->order));
}

/* The staged panel from one of its rows or columns on. L's is stored tall and U's wide, as in the front. */
static plu_dense_tile panel_from(const plu_dist_fronts *dist, const turn *t, int axis, int32_t index) {
    int64_t skipped = index - t->rest[axis].begin;
    return axis == PLU_ROWS ? plu_staged(dist, t->panel[axis] + skipped, t->rest[axis].end - t->rest[axis].begin)
                            : plu_staged(dist, t->panel[axis] + skipped * t->order, t->order);
}

static void solve_panel(plu_dist_fronts *dist, const plu_dist_front *front, turn *t, int axis) {
    plu_pivot_tile d = staged_diagonal(dist, t);
    plu_subblock subblocks[4];
    int count = axis == PLU_ROWS ? plu_dist_subblocks(dist, front, t->rest[PLU_ROWS], t->own[PLU_COLS], subblocks)
                                 : plu_dist_subblocks(dist, front, t->own[PLU_ROWS], t->rest[PLU_COLS], subblocks);
    for (const plu_subblock *p = subblocks; p < subblocks + count; p++) {
        int64_t skipped = p->first[axis] - t->rest[axis].begin;
        if (front->symmetric)
            dist->steps->trsm_symmetric(dist->state, &d, p->count[PLU_ROWS], p->tile,
                                        plu_staged(dist, t->mirrored + skipped * t->order, t->order));
        else if (axis == PLU_ROWS)
            dist->steps->trsm(dist->state, &d, true, false, p->count[PLU_ROWS], p->tile);
        else
            dist->steps->trsm_left(dist->state, &d, p->count[PLU_COLS], p->tile);
        copy_tile(dist, p->count[PLU_ROWS], p->count[PLU_COLS], p->tile, panel_from(dist, t, axis, p->first[axis]));
    }
    if (front->node->extent[!axis] > 1) plu_dist_download(dist, t->panel[axis], panel_length(t, axis));
    send_across(dist, front, t, axis, panel_tag(axis), t->panel[axis], panel_length(t, axis));
    if (front->symmetric) send_mirrored(dist, front, t);
}

static void solve_panels(plu_dist_fronts *dist, const plu_dist_front *front, turn *t) {
    if (t->solved) return;
    plu_wait(dist->peers, &t->transfers[DIAGONAL_ARRIVAL], 1);
    if (receives_diagonal(dist, front, t)) plu_dist_upload(dist, t->diagonal, diagonal_length(t->order));
    for (int axis = 0; axis < 2; axis++)
        if (solves_panel(front, t, axis)) solve_panel(dist, front, t, axis);
    t->solved = true;
}

static void await_panels(plu_dist_fronts *dist, const plu_dist_front *front, turn *t) {
    solve_panels(dist, front, t);
    plu_wait(dist->peers, t->transfers, t->arrival_count);
    for (int axis = 0; axis < 2; axis++)
        if (!solves_panel(front, t, axis)) plu_dist_upload(dist, t->panel[axis], panel_length(t, axis));
}

static void update_rectangle(const plu_dist_fronts *dist, const plu_dist_front *front, const turn *t,
                             plu_held_range rows, plu_held_range cols) {
    plu_subblock subblocks[4];
    int count = dist->status == PLU_OK ? plu_dist_subblocks(dist, front, rows, cols, subblocks) : 0;
    for (const plu_subblock *p = subblocks; p < subblocks + count; p++)
        dist->steps->subtract(dist->state, p->count[PLU_ROWS], p->count[PLU_COLS], t->order,
                              panel_from(dist, t, PLU_ROWS, p->first[PLU_ROWS]),
                              panel_from(dist, t, PLU_COLS, p->first[PLU_COLS]), false, p->tile);
}

static void update(const plu_dist_fronts *dist, const plu_dist_front *front, const turn *t, plu_held_range rows,
                   plu_held_range cols) {
    int32_t step =
        (int32_t)plu_round_up(PLU_MAX(plu_held(front, PLU_COLS) / TRIANGLE_STEPS, NARROWEST_STEP), PLU_WINDOW);
    if (!front->symmetric) step = cols.end - cols.begin;
    for (int32_t j = cols.begin; j < cols.end; j += step) {
        if (front->symmetric)
            rows.begin = PLU_MAX(rows.begin, plu_held_before(front, PLU_ROWS, plu_index_of_held(front, PLU_COLS, j)));
        update_rectangle(dist, front, t, rows, (plu_held_range){j, PLU_MIN(j + step, cols.end)});
    }
}

/* Updates all that lies after the next tile, and solves that tile's panels as soon as its diagonal has come. */
static void update_rest(plu_dist_fronts *dist, const plu_dist_front *front, turn *t, turn *next) {
    plu_held_range cols = next->rest[PLU_COLS];
    int64_t length = cols.end - cols.begin;
    int64_t slices = dist->space->memory == PLU_HOST ? length / (SLICE * dist->space->context->threads) + 1 : 1;
    for (int32_t width = (int32_t)plu_round_up(length / slices + 1, 16), j = cols.begin; j < cols.end; j += width) {
        plu_poll(dist->peers, t->transfers, t->transfer_count);
        plu_poll(dist->peers, next->transfers, next->transfer_count);
        if (slices == 1 || !next->transfers[DIAGONAL_ARRIVAL].pending) solve_panels(dist, front, next);
        update(dist, front, t, next->rest[PLU_ROWS], (plu_held_range){j, PLU_MIN(j + width, cols.end)});
    }
    solve_panels(dist, front, next);
}

static void report(plu_dist_fronts *dist, const plu_dist_front *front, int32_t k) {
    double done = dist->done + (plu_flops_from(front, 0) - plu_flops_from(front, k));
    if (dist->status == PLU_OK) dist->status = plu_report(dist->peers->context, "factor", done / dist->flops);
}

static bool any_has_stopped(const plu_dist_fronts *dist, plu_group group) {
    uint8_t stopped = dist->status != PLU_OK, scratch = 0;
    plu_combine_in(dist->peers, group, &stopped, &scratch, 1, plu_fold_or);
    return stopped;
}

void plu_dist_eliminate(plu_dist_fronts *dist, const plu_dist_front *front) {
    report(dist, front, 0);
    if (any_has_stopped(dist, front->node->group)) return;
    turn t = open_turn(dist, front, 0);
    factor_diagonal(dist, front, &t);
    for (int32_t k = 1; k < plu_tile_count(front->node); k++) {
        turn next = open_turn(dist, front, k);
        await_panels(dist, front, &t);
        update(dist, front, &t, next.own[PLU_ROWS], next.own[PLU_COLS]);
        factor_diagonal(dist, front, &next);
        update(dist, front, &t, next.rest[PLU_ROWS], next.own[PLU_COLS]);
        update(dist, front, &t, next.own[PLU_ROWS], next.rest[PLU_COLS]);
        update_rest(dist, front, &t, &next);
        plu_wait(dist->peers, t.transfers, t.transfer_count);
        report(dist, front, k);
        t = next;
    }
    await_panels(dist, front, &t);
    update_rest(dist, front, &t, &t);
    plu_wait(dist->peers, t.transfers, t.transfer_count);
}
