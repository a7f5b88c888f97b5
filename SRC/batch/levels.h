/* levels.h: collects the tasks of a factorization or a sweep, in their order for the host or by levels for the GPU.
 *
 * A level lasts as long as its longest task. So a long sum is cut into pieces, each of which runs one level before
 * the next if its terms are known by then. */
#pragma once
#include "batch/kernels/jobs.h"

typedef struct {
    plu_tile_task task;
    int32_t level, serial;
} plu_leveled_task;

/* Starts zeroed but for the first four. */
typedef struct {
    plu_context *context;
    int32_t piece;        /* the steps at which a sum is cut; 0 on the host */
    const int32_t *stage; /* of each position, which is known from level `pace` * (stage + 1) on */
    int32_t pace;
    plu_leveled_task *tasks;
    int64_t count, capacity;
} plu_task_collector;

/* Adds a whole tile's task, which is due at that level. Its `count` terms have `words` each, and the earliest come
 * first. */
plu_status plu_collect_task(plu_task_collector *collector, plu_tile_task task, const int32_t *terms, int count,
                            int words, int32_t level);
/* Makes the list on the host. The caller frees it, and the collector's tasks, on failure too. */
plu_status plu_list_tasks(plu_task_collector *collector, plu_task_list *list);
