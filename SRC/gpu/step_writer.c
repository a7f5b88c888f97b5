/* step_writer.c: the growing arrays of a list of steps. */
#include "gpu/step_writer.h"

#include <string.h>

/* `array` is the address of a pointer. */
static bool grow(plu_step_writer *writer, void *array, int64_t count, int64_t more, int64_t *capacity, size_t size) {
    if (writer->status != PLU_OK) return false;
    if (count + more <= *capacity) return true;
    void *old = NULL, *grown = plu_allocate(writer->context, 2 * (count + more) + 1024, size, false);
    if (!grown) {
        writer->status = PLU_ERR_NOMEM;
        return false;
    }
    memcpy(&old, array, sizeof old);
    if (count > 0) memcpy(grown, old, (size_t)count * size);
    plu_free(writer->context, old);
    memcpy(array, &grown, sizeof grown);
    *capacity = 2 * (count + more) + 1024;
    return true;
}

void plu_write_step(plu_step_writer *writer, plu_step step) {
    plu_steps *steps = writer->steps;
    if (!grow(writer, &steps->at, steps->count, 1, &steps->capacity, sizeof step)) return;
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

void plu_write_tasks(plu_step_writer *writer, int32_t front, int32_t begin, int32_t end) {
    plu_steps *steps = writer->steps;
    if (!grow(writer, &steps->tasks, steps->task_count, end - begin, &steps->task_capacity, sizeof(plu_task))) return;
    for (int32_t index = begin; index < end; index++) steps->tasks[steps->task_count++] = (plu_task){front, index};
}

void plu_steps_free(plu_context *context, plu_steps *steps) {
    plu_free(context, steps->at);
    plu_free(context, steps->tasks);
    *steps = (plu_steps){0};
}
