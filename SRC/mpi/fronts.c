/* fronts.c: the memory behind fronts.h, and the ways to address it. */
#include "mpi/fronts.h"

int64_t plu_dist_bytes(const plu_share *share, plu_type type, plu_needs needs) {
    return (share->size + needs.scalars) * (int64_t)plu_type_size(type) +
           share->dist_count * (int64_t)sizeof(plu_pivot) + share->list_count * (int64_t)sizeof(int32_t);
}

plu_status plu_dist_reserve(plu_dist_fronts *dist, plu_needs needs) {
    if (dist->transfers) return PLU_OK;
    plu_dist_free(dist);
    const plu_share *share = dist->share;
    plu_space *space = dist->space;
    size_t size = plu_type_size(dist->type);
    PLU_CHECK(dist->steps->open(space, &dist->state));
    PLU_CHECK(PLU_NEW_ZERO(space->context, &dist->contributions, share->mapping->count));
    PLU_CHECK(plu_space_new(space, &dist->buffer, share->size, size));
    PLU_CHECK(
        plu_space_upload(space, &dist->pivot_record, share->planned_record, share->dist_count, sizeof(plu_pivot)));
    PLU_CHECK(plu_space_upload(space, &dist->lists, share->lists, share->list_count, sizeof *share->lists));
    PLU_CHECK(plu_space_new(space, &dist->stage, needs.scalars, size));
    dist->mirror = space->memory == PLU_HOST ? dist->stage : plu_allocate(space->context, needs.scalars, size, true);
    if (!dist->mirror) return PLU_ERR_NOMEM;
    return PLU_NEW_ZERO(space->context, &dist->transfers, needs.transfers);
}

void plu_dist_free(plu_dist_fronts *dist) {
    plu_space *space = dist->space;
    dist->steps->close(dist->state);
    if (dist->mirror != dist->stage) plu_free(space->context, dist->mirror);
    plu_free(space->context, dist->contributions);
    plu_free(space->context, dist->transfers);
    plu_space_free(space, dist->buffer);
    plu_space_free(space, dist->pivot_record);
    plu_space_free(space, dist->lists);
    plu_space_free(space, dist->stage);
    *dist = (plu_dist_fronts){
        .peers = dist->peers, .space = space, .share = dist->share, .type = dist->type, .steps = dist->steps};
}

void plu_dist_note(plu_dist_fronts *dist, plu_status status) {
    if (dist->status == PLU_OK) dist->status = status;
}

/* A cancelled rank goes on copying, since the other ranks use its pivot record as indices. */
static bool mirrors(const plu_dist_fronts *dist) {
    return dist->mirror != dist->stage && (dist->status == PLU_OK || dist->status == PLU_CANCELLED);
}

void plu_dist_download(plu_dist_fronts *dist, int64_t at, int64_t scalars) {
    if (!mirrors(dist)) return;
    plu_dist_note(dist, plu_space_copy(dist->space, plu_mirrored(dist, at), PLU_HOST, plu_staged(dist, at, 1).at,
                                       PLU_DEVICE, plu_dist_size(dist, scalars)));
}

void plu_dist_upload(plu_dist_fronts *dist, int64_t at, int64_t scalars) {
    if (!mirrors(dist)) return;
    plu_dist_note(dist, plu_space_copy(dist->space, plu_staged(dist, at, 1).at, PLU_DEVICE, plu_mirrored(dist, at),
                                       PLU_HOST, plu_dist_size(dist, scalars)));
}

plu_dense_tile plu_dist_block(const plu_dist_fronts *dist, const plu_dist_front *front, int row_part, int col_part) {
    const plu_home *home = &front->home[row_part][col_part];
    char *base = home->lender < 0 ? dist->buffer : dist->contributions[home->lender].values;
    return (plu_dense_tile){base + plu_dist_size(dist, home->offset), home->ld};
}

/* The piece of a range that lies in one part, counted from the part's beginning. */
static plu_held_range clip(const plu_dist_front *front, int axis, int part, plu_held_range range) {
    int32_t shift = part * front->count[axis][PLU_PIVOTS];
    return (plu_held_range){PLU_MAX(range.begin - shift, 0), PLU_MIN(range.end - shift, front->count[axis][part])};
}

int plu_dist_subblocks(const plu_dist_fronts *dist, const plu_dist_front *front, plu_held_range rows,
                       plu_held_range cols, plu_subblock subblocks[4]) {
    int count = 0;
    for (int k = 0; k < 4; k++) {
        int row_part = k % 2, col_part = k / 2;
        plu_held_range r = clip(front, PLU_ROWS, row_part, rows), c = clip(front, PLU_COLS, col_part, cols);
        if (r.begin >= r.end || c.begin >= c.end) continue;
        plu_dense_tile block = plu_dist_block(dist, front, row_part, col_part);
        block.at = (char *)block.at + plu_dist_size(dist, r.begin + c.begin * block.ld);
        subblocks[count++] = (plu_subblock){{r.begin + row_part * front->count[PLU_ROWS][PLU_PIVOTS],
                                             c.begin + col_part * front->count[PLU_COLS][PLU_PIVOTS]},
                                            {r.end - r.begin, c.end - c.begin},
                                            block};
    }
    return count;
}

static int32_t held_before(const plu_dist_front *front, int axis, int32_t k) {
    int64_t pivots = PLU_MIN((int64_t)PLU_MAX(k, 0) * front->node->tile[PLU_PIVOTS], front->node->s);
    return plu_seats_among(front->node, axis, front->coordinate[axis], PLU_PIVOTS, (int32_t)pivots);
}

plu_held_range plu_held_tiles(const plu_dist_front *front, int axis, int32_t begin, int32_t end) {
    return (plu_held_range){held_before(front, axis, begin), held_before(front, axis, end)};
}

plu_pivot_tile plu_dist_diagonal(const plu_dist_fronts *dist, const plu_dist_front *front, int32_t k) {
    plu_dense_tile lu = plu_dist_block(dist, front, PLU_PIVOTS, PLU_PIVOTS);
    lu.at =
        (char *)lu.at + plu_dist_size(dist, held_before(front, PLU_ROWS, k) + held_before(front, PLU_COLS, k) * lu.ld);
    return (plu_pivot_tile){lu, plu_tile_order(front->node, k),
                            dist->pivot_record + front->position + k * front->node->tile[PLU_PIVOTS]};
}
