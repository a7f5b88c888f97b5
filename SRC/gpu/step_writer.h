/* step_writer.h: appends to a list of steps. After a failure it appends nothing more, and keeps the status. */
#pragma once
#include "gpu/steps.h"

typedef struct {
    plu_context *context;
    const plu_step_needs *needs;
    plu_steps *steps;
    int32_t stage;
    uint32_t busy; /* streams that have work in this stage */
    plu_status status;
} plu_step_writer;

void plu_write_step(plu_step_writer *writer, plu_step step);
void plu_write_wait(plu_step_writer *writer, int stream, int other);
static inline void plu_write_task(plu_step_writer *writer, int32_t front, int32_t index) {
    if (writer->status == PLU_OK) writer->steps->tasks[writer->steps->task_count++] = (plu_task){front, index};
}
/* A step for the tasks that were written since step.task, if any were. */
void plu_write_launch(plu_step_writer *writer, plu_step step);

typedef struct {
    int32_t front, s, u;
} plu_member;

typedef struct {
    plu_member *at; /* widest first */
    int32_t count;
} plu_front_batch;

/* The tasks of a batch's tiles, each after those that it waits for. */
void plu_write_panel_tiles(plu_step_writer *writer, plu_front_batch batch);
void plu_write_contribution_tiles(plu_step_writer *writer, plu_front_batch batch);
/* A large front, by a team of streams. */
void plu_write_large_front(plu_step_writer *writer, plu_member member, int team);
