/* solve_tasks.h: the tasks of a solve's two sweeps. In each list a task comes after all those that it waits for. */
#pragma once
#include "analyze/plan.h"
#include "gpu/factors.h"
#include "gpu/tuning.h"

typedef struct {
    plu_task *leaves; /* the backward sweep takes them from the end */
    plu_solve_task *forward, *backward;
    int32_t *open_roots; /* those with a contribution */
    plu_gate *gates;
    int32_t leaf_count, forward_count, backward_count, open_root_count, gate_count;
    int32_t inverse_count, inverting; /* pairs of inverses; the backward tasks up to the last that has one */
} plu_solve_tasks;

/* A leaf subtree has only leaf fronts: those of one window with at most leaf_rows rows below it. */
plu_status plu_solve_tasks_build(plu_context *context, const plu_plan *plan, const plu_gpu_tuning *tuning,
                                 plu_solve_tasks *tasks);
void plu_solve_tasks_free(plu_context *context, plu_solve_tasks *tasks);
