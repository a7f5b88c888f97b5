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
/* A front's tasks from `begin` to `end` - 1. */
void plu_write_tasks(plu_step_writer *writer, int32_t front, int32_t begin, int32_t end);

/* A large front, by a team of streams. */
void plu_write_large_front(plu_step_writer *writer, int32_t front, int team);
/* Gathers a front's contribution block. Then subtracts from it the product over some pivots. */
void plu_write_contribution_gather(plu_step_writer *writer, int32_t front, int stream);
void plu_write_contribution_product(plu_step_writer *writer, int32_t front, int stream, int32_t pivot, int32_t end);
