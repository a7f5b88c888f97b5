/* sweep.c: half a solve with a distributed front. Each rank keeps partial sums for the rows that it holds (the columns,
 * in a transposed solve). Those of a tile meet at its diagonal, and the solved tile goes to the ranks that multiply by
 * it. These first finish the sums that the next tiles wait for, so all columns of the grid are at work together. */
#include "mpi/front_steps.h"

#include <string.h>

typedef struct {
    plu_dist_fronts *dist;
    const plu_dist_front *front;
    int along; /* the axis of the sums; the other is that of the known values */
    bool forward;
    int32_t width;
    char *x;
    int64_t sums, known, inbox; /* in the stage, with `width` scalars for each row or column held */
    int32_t sent;
} sweep;

plu_needs plu_sweep_needs(const plu_dist_front *front) {
    const plu_node *node = front->node;
    return (plu_needs){(int64_t)PLU_SWEEP_WIDTH * (plu_held(front, PLU_ROWS) + plu_held(front, PLU_COLS) + node->s),
                       (int64_t)plu_tile_count(node) * node->extent[PLU_COLS]};
}

static int64_t scalars_in(const sweep *w, int32_t rows) { return (int64_t)rows * w->width; }
static size_t bytes_in(const sweep *w, int32_t rows) { return plu_dist_size(w->dist, scalars_in(w, rows)); }
static plu_fold *addition(const sweep *w) {
    return plu_is_single(w->dist->type) ? plu_fold_sum_floats : plu_fold_sum_doubles;
}

static int64_t sums_of(const sweep *w, int32_t k) {
    return w->sums + scalars_in(w, plu_held_tiles(w->front, w->along, k, k).begin);
}
static int64_t known_of(const sweep *w, int32_t k) {
    return w->known + scalars_in(w, plu_held_tiles(w->front, !w->along, k, k).begin);
}
static char *x_of(const sweep *w, int32_t k) {
    return w->x + bytes_in(w, w->front->position + k * w->front->node->tile[PLU_PIVOTS]);
}
static bool has_diagonal(const sweep *w, int32_t k) {
    return plu_diagonal_rank(w->front->node, k) == w->dist->share->rank;
}

/* The tile that the sweep meets at a step, and what the rank holds of those at the steps begin .. end - 1. */
static int32_t tile_at(const sweep *w, int32_t step) {
    return w->forward ? step : plu_tile_count(w->front->node) - 1 - step;
}
static plu_held_range held_steps(const sweep *w, int32_t begin, int32_t end) {
    return w->forward ? plu_held_tiles(w->front, w->along, begin, end)
                      : plu_held_tiles(w->front, w->along, tile_at(w, end) + 1, tile_at(w, begin) + 1);
}
static plu_held_range held_later(const sweep *w, int axis) {
    return (plu_held_range){w->front->count[axis][PLU_PIVOTS], plu_held(w->front, axis)};
}

static void subtract(const sweep *w, plu_held_range sums, plu_held_range known) {
    const plu_dist_fronts *dist = w->dist;
    bool by_rows = w->along == PLU_ROWS;
    plu_subblock subblocks[4];
    int count = plu_dist_subblocks(dist, w->front, by_rows ? sums : known, by_rows ? known : sums, subblocks);
    for (const plu_subblock *p = subblocks; p < subblocks + count; p++)
        dist->steps->subtract(dist->state, w->width, p->count[w->along], p->count[!w->along],
                              plu_staged(dist, w->known + scalars_in(w, p->first[!w->along]), w->width), p->tile,
                              by_rows, plu_staged(dist, w->sums + scalars_in(w, p->first[w->along]), w->width));
}

static void start_sums(const sweep *w) {
    int32_t held = plu_held(w->front, w->along);
    memset(plu_mirrored(w->dist, w->sums), 0, bytes_in(w, held));
    for (int32_t k = 0; k < plu_tile_count(w->front->node); k++)
        if (has_diagonal(w, k))
            memcpy(plu_mirrored(w->dist, sums_of(w, k)), x_of(w, k), bytes_in(w, plu_tile_order(w->front->node, k)));
    memset(x_of(w, 0), 0, bytes_in(w, w->front->node->s));
    plu_dist_upload(w->dist, w->sums, scalars_in(w, held));
}

/* Forward, adds the later unknowns' sums to x; backward, takes their values from x. */
static void pass_later(const sweep *w) {
    const plu_node *node = w->front->node;
    int axis = w->forward ? w->along : !w->along;
    plu_held_range later = held_later(w, axis);
    int64_t at = (w->forward ? w->sums : w->known) + scalars_in(w, later.begin);
    if (w->forward) plu_dist_download(w->dist, at, scalars_in(w, later.end - later.begin));
    for (int32_t i = 0; i < node->u; i++) {
        plu_seat seat = plu_seat_of(node, axis, node->s + i);
        if (seat.coordinate != w->front->coordinate[axis]) continue;
        char *x = w->x + bytes_in(w, plu_dist_position(w->dist->share, node->rows[i]));
        void *staged = plu_mirrored(w->dist, at + scalars_in(w, seat.index));
        if (w->forward)
            addition(w)(x, staged, bytes_in(w, 1));
        else
            memcpy(staged, x, bytes_in(w, 1));
    }
    if (!w->forward) plu_dist_upload(w->dist, at, scalars_in(w, later.end - later.begin));
}

static void send_sums(sweep *w, int32_t k) {
    int32_t order = plu_tile_order(w->front->node, k);
    plu_dist_download(w->dist, sums_of(w, k), scalars_in(w, order));
    plu_start_send(w->dist->peers, plu_diagonal_rank(w->front->node, k), PLU_TAG_ROWS,
                   plu_mirrored(w->dist, sums_of(w, k)), bytes_in(w, order), &w->dist->transfers[w->sent++]);
}

/* Sends the sums of the tiles from this step on, up to the next by which the rank multiplies. Returns that step. */
static int32_t send_finished_sums(sweep *w, int32_t step) {
    for (; step < plu_tile_count(w->front->node) && !plu_holds_tile(w->front, !w->along, tile_at(w, step)); step++)
        if (plu_holds_tile(w->front, w->along, tile_at(w, step))) send_sums(w, tile_at(w, step));
    return step;
}

static void collect_sums(const sweep *w, int32_t k) {
    const plu_node *node = w->front->node;
    int32_t order = plu_tile_order(node, k);
    void *total = plu_mirrored(w->dist, known_of(w, k)), *inbox = plu_mirrored(w->dist, w->inbox);
    plu_dist_download(w->dist, sums_of(w, k), scalars_in(w, order));
    memcpy(total, plu_mirrored(w->dist, sums_of(w, k)), bytes_in(w, order));
    for (int32_t other = 0; other < node->extent[!w->along]; other++) {
        if (other == w->front->coordinate[!w->along]) continue;
        int peer = plu_rank_at(node, w->along, w->front->coordinate[w->along], other);
        plu_receive(w->dist->peers, peer, PLU_TAG_ROWS, inbox, bytes_in(w, order));
        addition(w)(total, inbox, bytes_in(w, order));
    }
    plu_dist_upload(w->dist, known_of(w, k), scalars_in(w, order));
}

/* The rest of a forward sweep needs the tile as L leaves it, and x needs it after D. */
static const void *divided(const sweep *w, int32_t k, const plu_pivot_tile *d) {
    plu_dist_fronts *dist = w->dist;
    const plu_dense_tile copy = plu_staged(dist, w->inbox, w->width);
    dist->steps->move(dist->state, false, w->width, d->order,
                      (plu_selection){.tile = plu_staged(dist, known_of(w, k), w->width)},
                      (plu_selection){.tile = copy});
    dist->steps->divide(dist->state, d, dist->rule.hermitian, w->width, copy);
    plu_dist_download(dist, w->inbox, scalars_in(w, d->order));
    return plu_mirrored(dist, w->inbox);
}

static void solve_tile(sweep *w, int32_t k) {
    plu_dist_fronts *dist = w->dist;
    const plu_node *node = w->front->node;
    plu_pivot_tile d = plu_dist_diagonal(dist, w->front, k);
    bool by_rows = w->along == PLU_ROWS;
    void *solved = plu_mirrored(dist, known_of(w, k));
    collect_sums(w, k);
    dist->steps->trsm(dist->state, &d, w->forward != by_rows, by_rows, w->width,
                      plu_staged(dist, known_of(w, k), w->width));
    plu_dist_download(dist, known_of(w, k), scalars_in(w, d.order));
    for (int32_t other = 0; other < node->extent[w->along]; other++)
        if (other != w->front->coordinate[w->along])
            plu_start_send(dist->peers, plu_rank_at(node, w->along, other, w->front->coordinate[!w->along]),
                           PLU_TAG_COLS, solved, bytes_in(w, d.order), &dist->transfers[w->sent++]);
    memcpy(x_of(w, k), w->forward && w->front->symmetric ? divided(w, k, &d) : solved, bytes_in(w, d.order));
}

static void receive_tile(const sweep *w, int32_t k) {
    int32_t order = plu_tile_order(w->front->node, k);
    plu_receive(w->dist->peers, plu_diagonal_rank(w->front->node, k), PLU_TAG_COLS,
                plu_mirrored(w->dist, known_of(w, k)), bytes_in(w, order));
    plu_dist_upload(w->dist, known_of(w, k), scalars_in(w, order));
}

static void run_tiles(sweep *w) {
    int32_t count = plu_tile_count(w->front->node), stride = w->front->node->extent[!w->along];
    for (int32_t step = send_finished_sums(w, 0); step < count; step += stride) {
        int32_t k = tile_at(w, step);
        plu_held_range known = plu_held_tiles(w->front, !w->along, k, k + 1);
        if (has_diagonal(w, k))
            solve_tile(w, k);
        else
            receive_tile(w, k);
        subtract(w, held_steps(w, step + 1, step + stride), known);
        send_finished_sums(w, step + 1);
        subtract(w, held_steps(w, step + stride, count), known);
        if (w->forward) subtract(w, held_later(w, w->along), known);
    }
    plu_wait(w->dist->peers, w->dist->transfers, w->sent);
}

static void sum_pivots(const sweep *w) {
    plu_combine_in(w->dist->peers, w->front->node->group, x_of(w, 0), plu_mirrored(w->dist, w->inbox),
                   bytes_in(w, w->front->node->s), addition(w));
}

void plu_dist_sweep(plu_dist_fronts *dist, const plu_dist_front *front, bool transposed, bool forward, int32_t width,
                    void *x) {
    sweep w = {.dist = dist, .front = front, .along = transposed, .forward = forward, .width = width, .x = x};
    w.known = scalars_in(&w, plu_held(front, w.along));
    w.inbox = w.known + scalars_in(&w, plu_held(front, !w.along));
    if (forward) {
        sum_pivots(&w);
        start_sums(&w);
        run_tiles(&w);
        pass_later(&w);
    } else {
        start_sums(&w);
        pass_later(&w);
        subtract(&w, held_steps(&w, 0, plu_tile_count(front->node)), held_later(&w, !w.along));
        run_tiles(&w);
        sum_pivots(&w);
    }
}
