/* step_writer.c: the growing arrays of a list of steps. */
#include "gpu/step_writer.h"
#include "base/list.h"

/* For one more item. */
static bool grow(plu_step_writer *writer, void *array, int64_t count, int64_t *capacity, size_t size) {
    if (writer->status == PLU_OK) writer->status = plu_grow(writer->context, array, capacity, count + 1, size);
    return writer->status == PLU_OK;
}

void plu_write_step(plu_step_writer *writer, plu_step step) {
    plu_steps *steps = writer->steps;
    if (!grow(writer, &steps->at, steps->count, &steps->capacity, sizeof step)) return;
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

void plu_write_task(plu_step_writer *writer, int32_t front, int32_t index) {
    plu_steps *steps = writer->steps;
    if (grow(writer, &steps->tasks, steps->task_count, &steps->task_capacity, sizeof(plu_task)))
        steps->tasks[steps->task_count++] = (plu_task){front, index};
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
