/* backend.h: what it means to run a plan. The CPU and the GPU each fill this table once per type of the factors.
 * Matrices and vectors are in the back end's space. Their type is the factors', or in mixed precision its double
 * counterpart. The plan and the space outlive the state. */
#pragma once
#include "analyze/plan.h"

typedef struct {
    int64_t interchanged; /* pivots taken from another row */
    int64_t replaced;     /* tiny pivots given the rule's replacement */
    int64_t lost;         /* tiny pivots in a root's last window */
    /* The least plu_abs1 of a pivot before any replacement, to a few digits; 0 if a pivot is not finite. */
    double smallest;
    int32_t smallest_position;
} plu_pivot_summary;

/* Keeps the least pivot; of equal ones the first, in whatever order they are noted. */
static inline void plu_note_pivot(plu_pivot_summary *summary, double size, int32_t position) {
    if (size < summary->smallest || (size == summary->smallest && position < summary->smallest_position))
        summary->smallest = size, summary->smallest_position = position;
}

static inline void plu_merge_summaries(plu_pivot_summary *all, const plu_pivot_summary *some) {
    all->interchanged += some->interchanged, all->replaced += some->replaced, all->lost += some->lost;
    plu_note_pivot(all, some->smallest, some->smallest_position);
}

typedef struct {
    /* Schedules the plan, and allocates nothing of the size of the factors. Sets *state even on failure. */
    plu_status (*open)(plu_space *space, const plu_plan *plan, void **state);
    /* Bytes of the space that the state will hold once it has factored and solved for one vector. */
    int64_t (*bytes)(const void *state);
    /* Factors the scaled matrix. The first call allocates. Later ones do not, except that the GPU schedules a large
     * front anew the first time that it needs interchanges. */
    plu_status (*factor)(void *state, const plu_scaled *a, const plu_pivot_rule *rule, plu_pivot_summary *summary);
    /* x = op(A)^-1 b for the matrix last factored: scales, permutes and applies the factors once. x may be b. */
    plu_status (*solve)(void *state, const plu_scaled *a, plu_transpose op, const plu_block *b, const plu_block *x);
    /* Half a solve with LU or its plain transpose, in place, on unscaled vectors of the factors' type whose rows are
     * the plan's n positions. Forward, the open rows have the roots' contributions subtracted; backward, they are read
     * as already solved, and left as they are. */
    plu_status (*sweep)(void *state, bool transpose, bool forward, const plu_block *x);
    /* The u x u update matrix of a root, in the space, until the next factorization. Adding it to the entries of A
     * whose row and column are open gives their Schur complement. */
    plu_block (*update)(const void *state, int32_t root);
    /* Copies to the host whichever are not NULL: the factors' buffer; the n pivots; and for each position the row
     * of its window, from 0 to PLU_WINDOW - 1, that was its pivot row. */
    plu_status (*read)(void *state, void *panels, void *diagonal, uint8_t *pivot_rows);
    /* Takes factors from the host, in place of a factorization. */
    plu_status (*write)(void *state, const void *panels, const uint8_t *pivot_rows);
    void (*close)(void *state); /* accepts NULL */
} plu_backend;
