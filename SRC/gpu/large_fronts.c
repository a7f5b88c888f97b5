/* large_fronts.c: the steps by which cuSOLVER and cuBLAS factor a large front, a diagonal block at a time.
 * getrf and trsm leave most of the device idle. So two urgent streams look ahead to the next block, while two others
 * apply the last one to the rest of the panels and to the contribution block.
 *
 * getrf runs without interchanges, which would make it six times slower. A kernel then inspects its pivots and
 * multipliers, and a front that the pivot rule would have changed goes to our own kernel from then on. */
#include "gpu/step_writer.h"

enum { LOWER_STREAM, TRAILING_STREAM, UPPER_STREAM, CONTRIBUTION_STREAM };

static plu_lu_front front_of(const plu_step_writer *writer, int32_t front) {
    return plu_lu_front_of(writer->needs->plan, front);
}

static void write_assembly(plu_step_writer *writer, plu_member member, int stream,
                           void (*write_tiles)(plu_step_writer *, plu_front_batch)) {
    const plu_step step = {.kind = PLU_STEP_ASSEMBLE, .stream = stream, .task = writer->steps->task_count};
    write_tiles(writer, (plu_front_batch){&member, 1});
    plu_write_launch(writer, step);
}

/* `block` holds the front and the pivots. */
static void write_call(plu_step_writer *writer, plu_step block, plu_step_kind kind, int stream, plu_region region) {
    block.kind = kind;
    block.stream = stream;
    block.region = region;
    if (region.rows > 0 && region.cols > 0) plu_write_step(writer, block);
}

/* Leaves the lower stream after both. */
static void write_block(plu_step_writer *writer, plu_step block, int first_stream) {
    const plu_lu_front f = front_of(writer, block.front);
    const int lower = first_stream + LOWER_STREAM, upper = first_stream + UPPER_STREAM;
    const int32_t end = block.pivot + block.depth;
    write_call(writer, block, PLU_STEP_GETRF, lower, plu_make_region(PLU_IN_LOWER, block.pivot, end, block.pivot, end));
    plu_write_wait(writer, upper, lower);
    write_call(writer, block, PLU_STEP_TRSM, lower,
               plu_make_region(PLU_IN_LOWER, end == f.s ? f.below : end, f.below + f.u, block.pivot, end));
    for (int part = 1; part < PLU_PARTS; part++)
        write_call(writer, block, PLU_STEP_TRSM, upper, plu_pivot_region(&f, block.pivot, end, part));
    plu_write_wait(writer, lower, upper);
}

static void write_trailing(plu_step_writer *writer, plu_step block, int first_stream) {
    const plu_lu_front f = front_of(writer, block.front);
    const int lower = first_stream + LOWER_STREAM, upper = first_stream + UPPER_STREAM,
              trailing = first_stream + TRAILING_STREAM;
    const int32_t next = block.pivot + block.depth, rest = PLU_MIN(next + block.depth, f.s);
    plu_write_wait(writer, lower, trailing);
    plu_write_wait(writer, trailing, lower);
    plu_write_wait(writer, upper, lower);
    for (int part = 0; part < PLU_PARTS; part++)
        write_call(writer, block, PLU_STEP_GEMM, part ? upper : lower, plu_pivot_region(&f, next, rest, part));
    for (int part = 0; part < PLU_PARTS; part++)
        write_call(writer, block, PLU_STEP_GEMM, trailing, plu_pivot_region(&f, rest, f.s, part));
}

void plu_write_large_front(plu_step_writer *writer, plu_member member, int team) {
    const plu_gpu_tuning *tuning = writer->needs->tuning;
    const int32_t front = member.front, s = member.s, blocks = plu_pieces(s, tuning->block_pivots);
    const int32_t width = plu_pieces(plu_pieces(s, blocks), PLU_WINDOW) * PLU_WINDOW;
    const int first_stream = PLU_FIRST_TEAM_STREAM + team * PLU_TEAM_STREAMS, lower = first_stream + LOWER_STREAM;
    write_assembly(writer, member, lower, plu_write_panel_tiles);
    write_assembly(writer, member, first_stream + CONTRIBUTION_STREAM, plu_write_contribution_tiles);
    for (int32_t pivot = 0, applied = 0; pivot < s; pivot += width) {
        const int32_t end = PLU_MIN(pivot + width, s);
        const plu_step block = {.front = front, .pivot = pivot, .depth = end - pivot};
        write_block(writer, block, first_stream);
        if (end == s || end - applied + width > tuning->contribution_pivots) {
            plu_write_wait(writer, first_stream + CONTRIBUTION_STREAM, lower);
            write_call(writer, (plu_step){.front = front, .pivot = applied, .depth = end - applied}, PLU_STEP_GEMM,
                       first_stream + CONTRIBUTION_STREAM,
                       plu_make_region(PLU_IN_CONTRIBUTION, 0, member.u, 0, member.u));
            applied = end;
        }
        if (end < s) write_trailing(writer, block, first_stream);
    }
    plu_write_step(writer, (plu_step){.kind = PLU_STEP_INSPECT, .stream = lower, .front = front});
}
