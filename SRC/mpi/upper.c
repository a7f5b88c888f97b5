/* upper.c: the memory behind upper.h, and the ways to address it. */
#include "mpi/upper.h"

static plu_needs most_needed(const plu_share *share, plu_memory memory) {
    plu_needs most = {0};
    for (const plu_shared_front *front = share->fronts; front < share->fronts + share->front_count; front++) {
        plu_needs needs[] = {plu_assembly_needs(front, memory), plu_elimination_needs(front), plu_sweep_needs(front)};
        for (size_t k = 0; k < sizeof needs / sizeof *needs; k++)
            most = (plu_needs){PLU_MAX(most.scalars, needs[k].scalars), PLU_MAX(most.transfers, needs[k].transfers)};
    }
    return most;
}

int64_t plu_upper_bytes(const plu_share *share, plu_type type, plu_memory memory) {
    return (share->size + most_needed(share, memory).scalars) * (int64_t)plu_type_size(type) + share->upper_count +
           share->list_count * (int64_t)sizeof(int32_t);
}

plu_status plu_upper_reserve(plu_upper *upper) {
    if (upper->transfers) return PLU_OK;
    plu_upper_free(upper);
    const plu_share *share = upper->share;
    plu_space *space = upper->space;
    plu_needs needs = most_needed(share, space->memory);
    size_t size = plu_type_size(upper->type);
    PLU_CHECK(upper->steps->open(space, &upper->state));
    PLU_CHECK(PLU_NEW_ZERO(space->context, &upper->updates, share->mapping->count));
    PLU_CHECK(plu_space_new(space, &upper->buffer, share->size, size));
    PLU_CHECK(plu_space_new(space, &upper->pivot_rows, share->upper_count, 1));
    PLU_CHECK(plu_space_upload(space, &upper->lists, share->lists, share->list_count, sizeof *share->lists));
    PLU_CHECK(plu_space_new(space, &upper->stage, needs.scalars, size));
    upper->mirror = space->memory == PLU_HOST ? upper->stage : plu_allocate(space->context, needs.scalars, size, true);
    if (!upper->mirror) return PLU_ERR_NOMEM;
    return PLU_NEW_ZERO(space->context, &upper->transfers, needs.transfers);
}

void plu_upper_free(plu_upper *upper) {
    plu_space *space = upper->space;
    upper->steps->close(upper->state);
    if (upper->mirror != upper->stage) plu_free(space->context, upper->mirror);
    plu_free(space->context, upper->updates);
    plu_free(space->context, upper->transfers);
    plu_space_free(space, upper->buffer);
    plu_space_free(space, upper->pivot_rows);
    plu_space_free(space, upper->lists);
    plu_space_free(space, upper->stage);
    *upper = (plu_upper){
        .peers = upper->peers, .space = space, .share = upper->share, .type = upper->type, .steps = upper->steps};
}

void plu_upper_note(plu_upper *upper, plu_status status) {
    if (upper->status == PLU_OK) upper->status = status;
}

/* A cancelled rank goes on copying, since the other ranks use its pivot rows as indices. */
static bool mirrors(const plu_upper *upper) {
    return upper->mirror != upper->stage && (upper->status == PLU_OK || upper->status == PLU_CANCELLED);
}

void plu_upper_download(plu_upper *upper, int64_t at, int64_t scalars) {
    if (!mirrors(upper)) return;
    plu_upper_note(upper, plu_space_copy(upper->space, plu_mirrored(upper, at), PLU_HOST, plu_staged(upper, at, 1).at,
                                         PLU_DEVICE, plu_upper_size(upper, scalars)));
}

void plu_upper_upload(plu_upper *upper, int64_t at, int64_t scalars) {
    if (!mirrors(upper)) return;
    plu_upper_note(upper, plu_space_copy(upper->space, plu_staged(upper, at, 1).at, PLU_DEVICE, plu_mirrored(upper, at),
                                         PLU_HOST, plu_upper_size(upper, scalars)));
}

plu_dense_tile plu_upper_block(const plu_upper *upper, const plu_shared_front *front, int row_part, int col_part) {
    const plu_home *home = &front->home[row_part][col_part];
    char *base = home->lender < 0 ? upper->buffer : upper->updates[home->lender].values;
    return (plu_dense_tile){base + plu_upper_size(upper, home->offset), home->ld};
}

/* The piece of a stretch that lies in one part, counted from the part's beginning. */
static plu_stretch clip(const plu_shared_front *front, int axis, int part, plu_stretch stretch) {
    int32_t shift = part * front->count[axis][PLU_PIVOTS];
    return (plu_stretch){PLU_MAX(stretch.begin - shift, 0), PLU_MIN(stretch.end - shift, front->count[axis][part])};
}

int plu_upper_patches(const plu_upper *upper, const plu_shared_front *front, plu_stretch rows, plu_stretch cols,
                      plu_patch patches[4]) {
    int count = 0;
    for (int k = 0; k < 4; k++) {
        int row_part = k % 2, col_part = k / 2;
        plu_stretch r = clip(front, PLU_ROWS, row_part, rows), c = clip(front, PLU_COLS, col_part, cols);
        if (r.begin >= r.end || c.begin >= c.end) continue;
        plu_dense_tile block = plu_upper_block(upper, front, row_part, col_part);
        block.at = (char *)block.at + plu_upper_size(upper, r.begin + c.begin * block.ld);
        patches[count++] = (plu_patch){{r.begin + row_part * front->count[PLU_ROWS][PLU_PIVOTS],
                                        c.begin + col_part * front->count[PLU_COLS][PLU_PIVOTS]},
                                       {r.end - r.begin, c.end - c.begin},
                                       block};
    }
    return count;
}

static int32_t held_before(const plu_shared_front *front, int axis, int32_t k) {
    int64_t pivots = PLU_MIN((int64_t)PLU_MAX(k, 0) * front->node->tile[PLU_PIVOTS], front->node->s);
    return plu_seats_among(front->node, axis, front->coordinate[axis], PLU_PIVOTS, (int32_t)pivots);
}

plu_stretch plu_held_tiles(const plu_shared_front *front, int axis, int32_t begin, int32_t end) {
    return (plu_stretch){held_before(front, axis, begin), held_before(front, axis, end)};
}

plu_pivot_tile plu_upper_diagonal(const plu_upper *upper, const plu_shared_front *front, int32_t k) {
    plu_dense_tile lu = plu_upper_block(upper, front, PLU_PIVOTS, PLU_PIVOTS);
    lu.at = (char *)lu.at +
            plu_upper_size(upper, held_before(front, PLU_ROWS, k) + held_before(front, PLU_COLS, k) * lu.ld);
    return (plu_pivot_tile){lu, plu_tile_order(front->node, k),
                            upper->pivot_rows + front->upper + k * front->node->tile[PLU_PIVOTS]};
}
