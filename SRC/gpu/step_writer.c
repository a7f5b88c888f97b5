/* step_writer.c: see step_writer.h. */
#include "gpu/step_writer.h"
#include "base/list.h"

void plu_write_step(plu_step_writer *writer, plu_step step) {
    plu_steps *steps = writer->steps;
    if (writer->status == PLU_OK)
        writer->status = plu_grow(writer->context, &steps->at, &steps->capacity, steps->count + 1, sizeof step);
    if (writer->status != PLU_OK) return;
    step.stage = writer->stage;
    steps->at[steps->count++] = step;
    uint32_t bit = 1U << step.stream;
    steps->streams |= bit;
    writer->busy |= bit;
    if (step.kind == PLU_STEP_GETRF) steps->getrf_streams |= bit;
    if (step.kind == PLU_STEP_TRSM || step.kind == PLU_STEP_GEMM) steps->blas_streams |= bit;
}

void plu_write_wait(plu_step_writer *writer, int stream, int other) {
    if (stream != other) plu_write_step(writer, (plu_step){.kind = PLU_STEP_WAIT, .stream = stream, .other = other});
}

void plu_write_launch(plu_step_writer *writer, plu_step step) {
    step.count = (int32_t)(writer->steps->task_count - step.task);
    if (step.count > 0) plu_write_step(writer, step);
}

void plu_steps_free(plu_context *context, plu_steps *steps) {
    plu_free(context, steps->at);
    plu_free(context, steps->tasks);
    *steps = (plu_steps){0};
}
