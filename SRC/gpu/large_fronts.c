/* large_fronts.c: the steps by which cuSOLVER and cuBLAS factor a large front, a diagonal block at a time.
 * getrf and trsm leave most of the device idle. So two urgent lanes look ahead to the next block, while two others
 * apply the last one to the rest of the panels and to the update. */
#include "gpu/step_writer.h"

enum { LOWER_LANE, TRAILING_LANE, UPPER_LANE, UPDATE_LANE };

static const plu_front *front_of(const plu_step_writer *writer, int32_t front) {
    return &writer->needs->plan->fronts[front];
}

static void write_gather(plu_step_writer *writer, int32_t front, int lane, plu_phase phase) {
    plu_write_step(writer, (plu_step){.kind = PLU_STEP_TILES,
                                      .lane = lane,
                                      .task = -1,
                                      .front = front,
                                      .phase = phase,
                                      .count = plu_phase_tiles(front_of(writer, front), phase, 0)});
}

/* `block` holds the front and the pivots. */
static void write_call(plu_step_writer *writer, plu_step block, plu_step_kind kind, int lane, plu_region region) {
    block.kind = kind, block.lane = lane, block.region = region;
    if (region.rows > 0 && region.cols > 0) plu_write_step(writer, block);
}

void plu_write_update_gather(plu_step_writer *writer, int32_t front, int lane) {
    if (front_of(writer, front)->u > 0) write_gather(writer, front, lane, PLU_GATHER_UPDATE);
}

void plu_write_update_product(plu_step_writer *writer, int32_t front, int lane, int32_t pivot, int32_t end) {
    write_call(writer, (plu_step){.front = front, .pivot = pivot, .depth = end - pivot}, PLU_STEP_GEMM, lane,
               plu_phase_region(front_of(writer, front), PLU_FINISH, 0, 0));
}

/* Leaves the lower lane after both. */
static void write_block(plu_step_writer *writer, plu_step block, int lanes) {
    const plu_front *f = front_of(writer, block.front);
    const int lower = lanes + LOWER_LANE, upper = lanes + UPPER_LANE;
    const int32_t end = block.pivot + block.depth;
    write_call(writer, block, PLU_STEP_GETRF, lower, plu_make_region(PLU_IN_LOWER, block.pivot, end, block.pivot, end));
    plu_write_wait(writer, upper, lower);
    write_call(writer, block, PLU_STEP_TRSM, lower,
               plu_make_region(PLU_IN_LOWER, end == f->s ? f->below : end, f->below + f->u, block.pivot, end));
    for (int part = 1; part < PLU_PARTS; part++)
        write_call(writer, block, PLU_STEP_TRSM, upper, plu_pivot_region(f, block.pivot, end, part));
    plu_write_wait(writer, lower, upper);
}

static void write_trailing(plu_step_writer *writer, plu_step block, int lanes) {
    const plu_front *f = front_of(writer, block.front);
    const int lower = lanes + LOWER_LANE, upper = lanes + UPPER_LANE, trailing = lanes + TRAILING_LANE;
    const int32_t next = block.pivot + block.depth, rest = PLU_MIN(next + block.depth, f->s);
    plu_write_wait(writer, lower, trailing);
    plu_write_wait(writer, trailing, lower);
    plu_write_wait(writer, upper, lower);
    for (int part = 0; part < PLU_PARTS; part++)
        write_call(writer, block, PLU_STEP_GEMM, part ? upper : lower, plu_pivot_region(f, next, rest, part));
    for (int part = 0; part < PLU_PARTS; part++)
        write_call(writer, block, PLU_STEP_GEMM, trailing, plu_pivot_region(f, rest, f->s, part));
}

void plu_write_large_front(plu_step_writer *writer, int32_t front, int team) {
    const plu_gpu_tuning *tuning = writer->needs->tuning;
    const int32_t s = front_of(writer, front)->s, blocks = plu_pieces(s, tuning->block_pivots);
    const int32_t width = plu_pieces(plu_pieces(s, blocks), PLU_WINDOW) * PLU_WINDOW;
    const int lanes = PLU_FIRST_TEAM_LANE + team * PLU_TEAM_LANES, lower = lanes + LOWER_LANE;
    write_gather(writer, front, lower, PLU_GATHER_PANELS);
    plu_write_update_gather(writer, front, lanes + UPDATE_LANE);
    for (int32_t pivot = 0, applied = 0; pivot < s; pivot += width) {
        const int32_t end = PLU_MIN(pivot + width, s);
        const plu_step block = {.front = front, .pivot = pivot, .depth = end - pivot};
        write_block(writer, block, lanes);
        if (end == s || end - applied + width > tuning->update_pivots) {
            plu_write_wait(writer, lanes + UPDATE_LANE, lower);
            plu_write_update_product(writer, front, lanes + UPDATE_LANE, applied, end);
            applied = end;
        }
        if (end < s) write_trailing(writer, block, lanes);
    }
    plu_write_step(writer, (plu_step){.kind = PLU_STEP_INSPECT, .lane = lower, .front = front});
}
