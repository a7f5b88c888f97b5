/* steps.c: sorts each stage's fronts into batches by size, and writes the steps that factor each batch.
 * Fronts are classed by their pivots, not by their order: a library call has a fixed cost that only a deep product
 * repays. The bounds are in tuning.h. */
#include "gpu/step_writer.h"

#include <stdlib.h>

/* Small batch k gives each front 2^k warps. */
enum { FIRST_MIDDLE = PLU_SMALL_BATCHES, LARGE = FIRST_MIDDLE + PLU_MIDDLE_BATCHES, BATCHES, BUSY_WARPS = 16 };

typedef struct {
    int32_t front, s, u;
} member;

typedef struct {
    member *at;
    int32_t count;
} batch;

static int32_t block_of(const plu_step_writer *writer) { return writer->needs->stages->needs.block; }

/* Writes a front's tasks in a launch of tiles, from its tile `first` on. A symmetric region that begins on the diagonal
 * has none above it. */
static void write_tiles(plu_step_writer *writer, member m, const plu_step *step, int32_t first) {
    const plu_lu_front f = plu_lu_front_of(writer->needs->plan, m.front);
    for (int32_t part = 0, index = 0; part < PLU_PARTS; part++) {
        const plu_region r = plu_phase_region(&f, block_of(writer), step->phase, step->pivot, part);
        const int32_t down = plu_pieces(r.rows, PLU_GPU_TILE);
        for (int32_t left = 0; left < r.cols; left += PLU_GPU_TILE, index += down) {
            int32_t above = block_of(writer) && r.row == r.col ? left / PLU_GPU_TILE : 0;
            plu_write_tasks(writer, m.front, PLU_MAX(index + above, first), index + down);
        }
    }
}

static int32_t count_strips(const plu_step_writer *writer, member m, int32_t pivot) {
    const plu_lu_front f = plu_lu_front_of(writer->needs->plan, m.front);
    int32_t count = 0;
    for (int part = 0; part < (block_of(writer) ? 1 : PLU_PARTS); part++)
        count += plu_pieces(plu_strip_length(&f, pivot, part), PLU_STRIP_ROWS);
    return count;
}

static bool uses_libraries(const plu_step_needs *needs) {
    return !needs->plan->layout.symmetric && needs->flops >= needs->tuning->library_flops;
}

/* A stage with few fronts spends more warps on each. */
static int batch_of(const plu_step_needs *needs, int32_t front, int32_t stage_size) {
    const plu_front *f = &needs->plan->tree.fronts[front];
    if (f->s == 0 && f->u > PLU_WINDOW) return FIRST_MIDDLE; /* a collector's tiles need not share a block */
    if (f->s > 0 && f->s >= needs->tuning->library_pivots && !needs->refused[front] && uses_libraries(needs))
        return LARGE;
    if (f->s > PLU_WINDOW || f->u > needs->tuning->small_rows || plu_small_scalars(f->s, f->u) > needs->shared_scalars)
        return FIRST_MIDDLE + (f->s > 2 * PLU_WINDOW) + (f->s > 6 * PLU_WINDOW);
    int k = 0;
    while (k + 1 < PLU_SMALL_BATCHES && (plu_small_scalars(f->s, f->u) > needs->warp_scalars << k ||
                                         stage_size <= (needs->multiprocessors * BUSY_WARPS) >> (k + 1)))
        k++;
    return k;
}

static int widest_first(const void *left, const void *right) {
    const member *a = left, *b = right;
    return a->s != b->s ? b->s - a->s : a->front - b->front;
}

static void sort_stage(const plu_step_needs *needs, int32_t stage, member *members, batch *batches) {
    const int32_t *fronts = needs->stages->fronts + needs->stages->start[stage];
    const int32_t size = needs->stages->start[stage + 1] - needs->stages->start[stage];
    int32_t counts[BATCHES] = {0};
    for (int32_t k = 0; k < size; k++) counts[batch_of(needs, fronts[k], size)]++;
    for (int b = 0; b < BATCHES; members += counts[b++]) batches[b] = (batch){members, 0};
    for (int32_t k = 0; k < size; k++) {
        const plu_front *f = &needs->plan->tree.fronts[fronts[k]];
        batch *b = &batches[batch_of(needs, fronts[k], size)];
        b->at[b->count++] = (member){fronts[k], f->s, f->u};
    }
    for (int b = FIRST_MIDDLE; b < BATCHES; b++) qsort(batches[b].at, (size_t)counts[b], sizeof *members, widest_first);
}

/* Writes a step for the tasks that were written since step.task, if any were. */
static void write_launch(plu_step_writer *writer, plu_step step) {
    step.count = (int32_t)(writer->steps->task_count - step.task);
    step.early &= step.count <= writer->needs->tuning->early_blocks;
    if (step.count > 0) plu_write_step(writer, step);
}

static void write_small(plu_step_writer *writer, batch b, int warps, int stream) {
    plu_step step = {
        .kind = PLU_STEP_SMALL, .stream = stream, .task = writer->steps->task_count, .threads = 32 * warps};
    for (int32_t k = 0; k < b.count; k++) {
        plu_write_tasks(writer, b.at[k].front, 0, 1);
        step.scalars = PLU_MAX(step.scalars, plu_small_scalars(b.at[k].s, b.at[k].u));
    }
    write_launch(writer, step);
}

static bool leaves_contribution_to_gemm(const plu_step_writer *writer, member m) {
    return uses_libraries(writer->needs) && m.s >= writer->needs->tuning->gemm_pivots &&
           m.u >= writer->needs->tuning->gemm_rows;
}

/* Each front's first tile goes on to factor a window, so all of those are launched first. */
static void write_window(plu_step_writer *writer, batch b, int stream, int32_t pivot) {
    plu_step step = {.kind = PLU_STEP_TILES,
                     .stream = stream,
                     .task = writer->steps->task_count,
                     .pivot = pivot,
                     .phase = pivot ? PLU_ADVANCE : PLU_START,
                     .early = pivot % PLU_GROUP != 0};
    for (int32_t k = 0; k < b.count; k++) plu_write_tasks(writer, b.at[k].front, 0, 1);
    for (int32_t k = 0; k < b.count; k++) write_tiles(writer, b.at[k], &step, 1);
    write_launch(writer, step);
    step.kind = PLU_STEP_STRIPS;
    step.early = true;
    step.task = writer->steps->task_count;
    for (int32_t k = 0; k < b.count; k++)
        plu_write_tasks(writer, b.at[k].front, 0, count_strips(writer, b.at[k], pivot));
    write_launch(writer, step);
}

/* For all the pivots of an LU, or for a symmetric block. */
static void write_finish(plu_step_writer *writer, batch b, int stream, int32_t pivot) {
    plu_step step = {.kind = PLU_STEP_TILES,
                     .stream = stream,
                     .task = writer->steps->task_count,
                     .pivot = pivot,
                     .phase = PLU_FINISH};
    for (int32_t k = 0; k < b.count; k++)
        if (!leaves_contribution_to_gemm(writer, b.at[k])) write_tiles(writer, b.at[k], &step, 0);
    write_launch(writer, step);
    for (int32_t k = b.count - 1; k >= 0; k--)
        if (leaves_contribution_to_gemm(writer, b.at[k]))
            plu_write_contribution_product(writer, b.at[k].front, stream, 0, b.at[k].s);
}

/* The panels go window by window on `stream`. As the narrower fronts drop out, the next stream forms their contribution
 * blocks. It also takes each symmetric block, and has to be done with that before the block after next begins. */
static void write_middle(plu_step_writer *writer, batch b, int stream) {
    for (int32_t k = 0; k < b.count; k++)
        if (leaves_contribution_to_gemm(writer, b.at[k]))
            plu_write_contribution_gather(writer, b.at[k].front, stream + 1);
    int32_t collectors = 0;
    for (; b.count > 0 && b.at[b.count - 1].s == 0; b.count--) collectors++;
    write_finish(writer, (batch){b.at + b.count, collectors}, stream + 1, 0);
    for (int32_t pivot = 0, updated = b.count; b.count > 0;) {
        write_window(writer, b, stream, pivot);
        pivot += PLU_WINDOW;
        while (b.count > 0 && b.at[b.count - 1].s <= pivot) b.count--;
        const int32_t block = block_of(writer);
        const bool ends_block = block && pivot % block == 0 && b.count > 0;
        const int32_t first = ends_block ? 0 : b.count;
        if (first == updated || (b.count > 0 && pivot % PLU_GROUP != 0)) continue;
        if (ends_block && pivot > block) plu_write_wait(writer, stream, stream + 1);
        plu_write_wait(writer, stream + 1, stream);
        write_finish(writer, (batch){b.at + first, updated - first}, stream + 1,
                     block ? (pivot - 1) / block * block : 0);
        updated = b.count;
    }
}

static void write_large(plu_step_writer *writer, batch b) {
    double load[PLU_TEAMS] = {0};
    for (int32_t k = 0; k < b.count; k++) {
        int team = 0;
        for (int other = 1; other < writer->needs->tuning->teams; other++)
            if (load[other] < load[team]) team = other;
        double order = b.at[k].s + b.at[k].u;
        load[team] += b.at[k].s * order * order;
        plu_write_large_front(writer, b.at[k].front, team);
    }
}

static int small_stream(int k) { return PLU_FIRST_SMALL_STREAM + 2 * k + 1; }
static int middle_stream(int k) { return 2 * (PLU_MIDDLE_BATCHES - 1 - k); }

static void start_streams(plu_step_writer *writer, const batch *batches) {
    int team_streams = PLU_MIN(batches[LARGE].count, writer->needs->tuning->teams) * PLU_TEAM_STREAMS;
    for (int k = 0; k < team_streams; k++) plu_write_wait(writer, PLU_FIRST_TEAM_STREAM + k, 0);
    for (int k = 0; k < PLU_MIDDLE_BATCHES; k++) {
        if (batches[FIRST_MIDDLE + k].count == 0) continue;
        plu_write_wait(writer, middle_stream(k), 0);
        plu_write_wait(writer, middle_stream(k) + 1, 0);
    }
    for (int k = 0; k < PLU_SMALL_BATCHES; k++)
        if (batches[k].count > 0) plu_write_wait(writer, small_stream(k), 0);
}

static void write_stage(plu_step_writer *writer, const batch *batches) {
    writer->busy = 0;
    start_streams(writer, batches);
    write_large(writer, batches[LARGE]);
    for (int k = PLU_MIDDLE_BATCHES - 1; k >= 0; k--) write_middle(writer, batches[FIRST_MIDDLE + k], middle_stream(k));
    for (int k = PLU_SMALL_BATCHES - 1; k >= 0; k--) write_small(writer, batches[k], 1 << k, small_stream(k));
    for (int stream = 1; stream < PLU_STREAMS; stream++)
        if (writer->busy & 1U << stream) plu_write_wait(writer, 0, stream);
}

/* A stage's panels leave during the next one, unless that needs their place. */
static void write_paged_stage(plu_step_writer *writer, const batch *batches) {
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
        plu_write_tasks(writer, fused->subtrees[k].front, fused->subtrees[k].index, fused->subtrees[k].index + 1);
    write_launch(writer, step);
}

plu_status plu_steps_build(plu_context *context, const plu_step_needs *needs, plu_steps *steps) {
    plu_step_writer writer = {.context = context, .needs = needs, .steps = steps};
    member *members = NULL;
    *steps = (plu_steps){.streams = 1};
    writer.status = PLU_NEW(context, &members, needs->plan->tree.front_count);
    write_fused(&writer, needs->stages->needs.fused);
    for (; writer.stage < needs->stages->count && writer.status == PLU_OK; writer.stage++) {
        batch batches[BATCHES];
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
