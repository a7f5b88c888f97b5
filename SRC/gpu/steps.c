/* steps.c: sorts each stage's fronts into batches by size, and writes the steps that factor each batch.
 * Fronts are classed by their pivots, not by their order: a library call has a fixed cost that only a deep product
 * repays. The bounds are in tuning.h. */
#include "gpu/step_writer.h"

#include <stdlib.h>

/* Small batch k gives each front 2^k warps. */
enum { TILED = PLU_SMALL_BATCHES, LARGE, BATCHES, BUSY_WARPS = 16 };

static bool uses_libraries(const plu_step_needs *needs) {
    return !needs->plan->layout.symmetric && needs->flops >= needs->tuning->library_flops;
}

/* A collector's tiles need not share a block. */
static bool is_small(const plu_step_needs *needs, const plu_front *f) {
    return f->s <= PLU_WINDOW && f->u <= (f->s > 0 ? needs->tuning->small_rows : PLU_WINDOW) &&
           plu_small_scalars(f->s, f->u) <= needs->shared_scalars;
}

/* A stage with few fronts spends more warps on each. */
static int batch_of(const plu_step_needs *needs, int32_t front, int32_t stage_size) {
    const plu_front *f = &needs->plan->tree.fronts[front];
    if (!is_small(needs, f))
        return f->s > 0 && f->s >= needs->tuning->library_pivots && !needs->refused[front] && uses_libraries(needs)
                   ? LARGE
                   : TILED;
    int k = 0;
    while (k + 1 < PLU_SMALL_BATCHES && (plu_small_scalars(f->s, f->u) > needs->warp_scalars << k ||
                                         stage_size <= (needs->multiprocessors * BUSY_WARPS) >> (k + 1)))
        k++;
    return k;
}

static int widest_first(const void *left, const void *right) {
    const plu_member *a = left, *b = right;
    return a->s != b->s ? b->s - a->s : a->front - b->front;
}

static void sort_stage(const plu_step_needs *needs, int32_t stage, plu_member *members, plu_front_batch *batches) {
    const int32_t *fronts = needs->stages->fronts + needs->stages->start[stage];
    const int32_t size = needs->stages->start[stage + 1] - needs->stages->start[stage];
    int32_t counts[BATCHES] = {0};
    for (int32_t k = 0; k < size; k++) counts[batch_of(needs, fronts[k], size)]++;
    for (int b = 0; b < BATCHES; members += counts[b++]) batches[b] = (plu_front_batch){members, 0};
    for (int32_t k = 0; k < size; k++) {
        const plu_front *f = &needs->plan->tree.fronts[fronts[k]];
        plu_front_batch *b = &batches[batch_of(needs, fronts[k], size)];
        b->at[b->count++] = (plu_member){fronts[k], f->s, f->u};
    }
    for (int b = TILED; b < BATCHES; b++) qsort(batches[b].at, (size_t)counts[b], sizeof *members, widest_first);
}

/* A launch that has its stage to itself, after another such, overlaps its start with that one's end. */
static plu_step start_launch(const plu_step_writer *writer, plu_step_kind kind, int stream) {
    const plu_steps *steps = writer->steps;
    const plu_step_kind last = steps->count > 0 ? steps->at[steps->count - 1].kind : PLU_STEP_WAIT;
    return (plu_step){.kind = kind,
                      .stream = stream,
                      .task = steps->task_count,
                      .early = writer->busy == 0 && (last == PLU_STEP_SMALL || last == PLU_STEP_TILES)};
}

static void write_small(plu_step_writer *writer, plu_front_batch b, int warps, int stream) {
    plu_step step = start_launch(writer, PLU_STEP_SMALL, stream);
    step.threads = 32 * warps;
    for (int32_t k = 0; k < b.count; k++) {
        plu_write_task(writer, b.at[k].front, 0);
        step.scalars = PLU_MAX(step.scalars, plu_small_scalars(b.at[k].s, b.at[k].u));
    }
    plu_write_launch(writer, step);
}

static void write_tiled(plu_step_writer *writer, plu_front_batch b) {
    const plu_step step = start_launch(writer, PLU_STEP_TILES, 0);
    plu_write_panel_tiles(writer, b);
    plu_write_contribution_tiles(writer, b);
    plu_write_launch(writer, step);
}

static void write_large(plu_step_writer *writer, plu_front_batch b) {
    double load[PLU_TEAMS] = {0};
    for (int32_t k = 0; k < b.count; k++) {
        int team = 0;
        for (int other = 1; other < writer->needs->tuning->teams; other++)
            if (load[other] < load[team]) team = other;
        double order = b.at[k].s + b.at[k].u;
        load[team] += b.at[k].s * order * order;
        plu_write_large_front(writer, b.at[k], team);
    }
}

/* The batch of the largest fronts stays on stream 0. */
static int small_stream(const plu_front_batch *batches, int k) {
    for (int larger = k + 1; larger <= TILED; larger++)
        if (batches[larger].count > 0) return PLU_FIRST_SMALL_STREAM + 2 * k + 1;
    return 0;
}

static void start_streams(plu_step_writer *writer, const plu_front_batch *batches) {
    int team_streams = PLU_MIN(batches[LARGE].count, writer->needs->tuning->teams) * PLU_TEAM_STREAMS;
    for (int k = 0; k < team_streams; k++) plu_write_wait(writer, PLU_FIRST_TEAM_STREAM + k, 0);
    for (int k = 0; k < PLU_SMALL_BATCHES; k++)
        if (batches[k].count > 0) plu_write_wait(writer, small_stream(batches, k), 0);
}

static void write_stage(plu_step_writer *writer, const plu_front_batch *batches) {
    writer->busy = 0;
    start_streams(writer, batches);
    write_large(writer, batches[LARGE]);
    write_tiled(writer, batches[TILED]);
    for (int k = PLU_SMALL_BATCHES - 1; k >= 0; k--) write_small(writer, batches[k], 1 << k, small_stream(batches, k));
    for (int stream = 1; stream < PLU_STREAMS; stream++)
        if (writer->busy & 1U << stream) plu_write_wait(writer, 0, stream);
}

/* A stage's panels leave during the next one, unless that needs their place. */
static void write_paged_stage(plu_step_writer *writer, const plu_front_batch *batches) {
    const int32_t stage = writer->stage;
    if (writer->needs->pages[stage].displaces) plu_write_wait(writer, 0, PLU_PAGING_STREAM);
    plu_write_step(writer, (plu_step){.kind = PLU_STEP_PAGE_IN});
    write_stage(writer, batches);
    if (stage > 0) plu_write_wait(writer, 0, PLU_PAGING_STREAM);
    plu_write_wait(writer, PLU_PAGING_STREAM, 0);
    plu_write_step(writer, (plu_step){.kind = PLU_STEP_PAGE_OUT, .stream = PLU_PAGING_STREAM});
    if (stage + 1 == writer->needs->stages->count) plu_write_wait(writer, 0, PLU_PAGING_STREAM);
}

static void write_fused(plu_step_writer *writer, const plu_fused *fused) {
    const plu_step step = {.kind = PLU_STEP_FUSED, .task = writer->steps->task_count};
    for (int32_t k = 0; fused && k < fused->count; k++)
        plu_write_task(writer, fused->subtrees[k].front, fused->subtrees[k].index);
    plu_write_launch(writer, step);
}

/* An upper bound: a fused subtree has one task for all its fronts. */
static int64_t count_tasks(const plu_step_needs *needs) {
    int64_t count = 0;
    for (const plu_front *f = needs->plan->tree.fronts; f < needs->plan->tree.fronts + needs->plan->tree.front_count;
         f++) {
        const int64_t bands = plu_pieces(f->s, PLU_GPU_TILE) + plu_pieces(f->u, PLU_GPU_TILE);
        count += is_small(needs, f) ? 1 : needs->plan->layout.symmetric ? bands * (bands + 1) / 2 : bands * bands;
    }
    return count;
}

plu_status plu_steps_build(plu_context *context, const plu_step_needs *needs, plu_steps *steps) {
    plu_step_writer writer = {.context = context, .needs = needs, .steps = steps};
    plu_member *members = NULL;
    *steps = (plu_steps){.streams = 1};
    writer.status = PLU_NEW(context, &members, needs->plan->tree.front_count);
    if (writer.status == PLU_OK) writer.status = PLU_NEW(context, &steps->tasks, count_tasks(needs));
    write_fused(&writer, needs->stages->needs.fused);
    for (; writer.stage < needs->stages->count && writer.status == PLU_OK; writer.stage++) {
        plu_front_batch batches[BATCHES];
        sort_stage(needs, writer.stage, members, batches);
        if (needs->pages)
            write_paged_stage(&writer, batches);
        else
            write_stage(&writer, batches);
    }
    plu_free(context, members);
    if (writer.status != PLU_OK) plu_steps_free(context, steps);
    return writer.status;
}
