/* solve_tasks.h: the tasks of a solve's two sweeps. In each list a task comes after all those that it waits for. */
#pragma once
#include "analyze/plan.h"
#include "gpu/factors.h"
#include "gpu/tuning.h"

typedef struct {
    int32_t subtrees, leaf_fronts, forward, backward, open_roots, gates;
    int32_t inverses, inverting; /* pairs of inverses; the backward tasks up to the last that has one */
    int64_t rows;                /* of all the contributions */
} plu_solve_counts;

typedef struct {
    plu_leaf_subtree *subtrees;
    int32_t *leaf_fronts;
    int64_t *first_row; /* of each front's contribution. Within a leaf subtree only the root has one. */
    plu_solve_task *forward, *backward;
    int32_t *open_roots; /* those with a contribution */
    plu_gate *gates;
    plu_solve_counts counts;
} plu_solve_tasks;

/* A leaf subtree has only fronts of one window with at most leaf_rows rows below it, and a small share of their work.
 */
plu_status plu_solve_tasks_build(plu_context *context, const plu_plan *plan, const plu_gpu_tuning *tuning,
                                 plu_solve_tasks *tasks);
void plu_solve_tasks_free(plu_context *context, plu_solve_tasks *tasks);
