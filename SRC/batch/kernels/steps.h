/* steps.h: walks through a task's terms one column at a time.
 * A GPU thread asks for the operands of several steps before it uses any, since it would wait as long for one. */
#pragma once
#include "batch/kernels/values.h"

enum { PLU_DEEPEST = 4 };

typedef struct {
    const int32_t *term;            /* the next one */
    int32_t left, skipped;          /* steps of the task, and columns of the next term */
    int32_t position, column, last; /* of the term at hand */
    const plu_real *row[2 * PLU_LARGEST_TILE];
} plu_cursor;

PLU_STEP plu_cursor plu_first_step(const plu_batch_plan *plan, const plu_tile_task *task) {
    const plu_cursor cursor = {plan->terms + task->term, task->steps, task->skipped, 0, 0, 0, {NULL}};
    return cursor;
}

/* A term has m rows of one triangle, and then n of another. Past the last step the cursor stays on it. */
PLU_STEP void plu_next_step(const plu_crew *crew, plu_cursor *c, const plu_real *first, const int m,
                            const plu_real *second, const int n) {
    if (c->left-- <= 0 || c->column++ < c->last) return;
    c->position = c->term[0] / PLU_PANEL_WIDTH;
    c->last = c->term[0] % PLU_PANEL_WIDTH;
    c->column = c->skipped;
    c->skipped = 0;
    PLU_EACH(i, m + n) c->row[i] = PLU_ENTRY(crew, i < m ? first : second, c->term[1 + i]);
    c->term += 1 + m + n;
}

/* Whether the u-th of the `depth` steps just taken was one of the task's. */
PLU_STEP bool plu_was_step(const plu_cursor *c, int u, const int depth) { return u == 0 || c->left + depth > u; }
