/* inverses.c: runs a layout: batch by batch, inverts the macros and adds them to the rows of W. */
#include "vanka/inverses.h"
#include "base/type.h"

plu_status plu_inverses_open(plu_space *space, const plu_csr *k, const plu_index_lists *macros, int32_t first_pressure,
                             int64_t scratch_bytes, plu_inverses *inverses) {
    const plu_vanka_kernels *kernels = plu_vanka_kernels_in(space, k->type);
    plu_vanka_layout *layout = &inverses->layout;
    size_t size = plu_type_size(k->type);
    int64_t entries = 0, doubles = 0;
    *inverses = (plu_inverses){.space = space, .first_pressure = first_pressure};
    PLU_CHECK(plu_vanka_lay_out(space, k, macros, scratch_bytes / (int64_t)size, layout));
    for (int32_t t = 0; t < layout->batch_count; t++)
        entries = PLU_MAX(entries, layout->batches[t + 1].entry - layout->batches[t].entry);
    for (int32_t g = 0; g < layout->batches[layout->batch_count].group; g++)
        doubles = PLU_MAX(doubles, kernels->workspace(space, layout->groups[g].count, layout->groups[g].largest));
    PLU_CHECK(plu_space_new(space, &layout->w.values, layout->w.nnz, size));
    PLU_CHECK(plu_space_new(space, &inverses->batch, entries, size));
    PLU_CHECK(space->ops->zero(space, inverses->batch, (size_t)entries * size));
    PLU_CHECK(plu_space_new(space, &inverses->workspace, doubles, sizeof(double)));
    PLU_CHECK(plu_space_new(space, &inverses->masked, layout->macro_count, 1));
    return plu_space_new(space, &inverses->tally, 1, sizeof *inverses->tally);
}

static plu_status invert_batch(const plu_inverses *inverses, const plu_macro_batch *batch, const plu_csr *k) {
    const plu_vanka_layout *layout = &inverses->layout;
    plu_invert_job job = {.k = *k,
                          .first_pressure = inverses->first_pressure,
                          .unknowns = layout->unknowns,
                          .source = layout->source,
                          .first_entry = batch->entry,
                          .inverses = inverses->batch,
                          .masked = inverses->masked,
                          .tally = inverses->tally,
                          .workspace = inverses->workspace};
    for (const plu_macro_group *group = layout->groups + batch->group; group < layout->groups + batch[1].group;
         group++) {
        job.macros = layout->macros + group->first;
        job.count = group->count;
        job.largest = group->largest;
        PLU_CHECK(plu_vanka_kernels_in(inverses->space, k->type)->invert(inverses->space, &job));
    }
    return PLU_OK;
}

static plu_status assemble_batch(const plu_inverses *inverses, const plu_macro_batch *batch, double damping) {
    const plu_vanka_layout *layout = &inverses->layout;
    const plu_assemble_job job = {.w = layout->w,
                                  .damping = damping,
                                  .count = batch[1].visit - batch->visit,
                                  .visits = layout->visits + batch->visit,
                                  .holder_start = layout->holder_start,
                                  .holders = layout->holders,
                                  .slot = layout->slot,
                                  .first_entry = batch->entry,
                                  .inverses = inverses->batch,
                                  .masked = inverses->masked,
                                  .mean_size = layout->mean_size,
                                  .capacity = layout->longest_row};
    return plu_vanka_kernels_in(inverses->space, layout->w.type)->assemble(inverses->space, &job);
}

plu_status plu_inverses_compute(const plu_inverses *inverses, const plu_csr *k, double damping, plu_mask_tally *tally) {
    plu_space *space = inverses->space;
    PLU_CHECK(space->ops->zero(space, inverses->tally, sizeof *tally));
    for (int32_t t = 0; t < inverses->layout.batch_count; t++) {
        PLU_CHECK(invert_batch(inverses, &inverses->layout.batches[t], k));
        PLU_CHECK(assemble_batch(inverses, &inverses->layout.batches[t], damping));
    }
    return plu_space_copy(space, tally, PLU_HOST, inverses->tally, space->memory, sizeof *tally);
}

plu_status plu_inverses_damp(const plu_inverses *inverses, double damping) {
    const plu_vanka_layout *layout = &inverses->layout;
    const plu_assemble_job job = {.w = layout->w,
                                  .damping = damping,
                                  .holder_start = layout->holder_start,
                                  .holders = layout->holders,
                                  .masked = inverses->masked};
    return plu_vanka_kernels_in(inverses->space, layout->w.type)->damp(inverses->space, &job);
}

void plu_inverses_close(plu_inverses *inverses) {
    plu_space *space = inverses->space;
    if (!space) return;
    plu_vanka_layout_free(space, &inverses->layout);
    plu_space_free(space, inverses->batch);
    plu_space_free(space, inverses->workspace);
    plu_space_free(space, inverses->masked);
    plu_space_free(space, inverses->tally);
    *inverses = (plu_inverses){0};
}
