/* pivot.h: how pivots are chosen and recorded, on the CPU, on the GPU and over ranks. Shared by C and CUDA code.
 *
 * Rows are interchanged only inside windows of PLU_WINDOW pivots, counted from a front's first. An interchange moves
 * a row's entries in and to the right of its window, and not those to the left. So L11 is block lower triangular with
 * diagonal blocks P^T L, L unit lower triangular, and a forward solve permutes a window when it reaches it. */
#pragma once
#include <stdint.h>

enum { PLU_WINDOW = 32 };

/* What happened at one position. A pivot record is an array of these, which begins at a window's first pivot. */
typedef struct {
    uint8_t row; /* of the window, from 0 to PLU_WINDOW - 1, that became the pivot row */
} plu_pivot;

/* The row that became the k-th pivot row, counted like k from the record's beginning. */
static inline int32_t plu_pivot_source(const plu_pivot *record, int32_t k) {
    return k / PLU_WINDOW * PLU_WINDOW + record[k].row;
}

/* How a column's pivot is chosen among the window's remaining rows, by plu_abs1: the row now on the diagonal if it
 * reaches `threshold` times the largest or if all are below `tiny`, and otherwise the largest. A pivot below `tiny`
 * keeps its direction (+1 if zero) and gets the size `replacement`. In the last window of a front with u = 0, where the
 * whole column is then known to be negligible, it gets the size `last_replacement` instead. */
typedef struct {
    double threshold, tiny, replacement, last_replacement;
} plu_pivot_rule;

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
    if (size < summary->smallest || (size == summary->smallest && position < summary->smallest_position)) {
        summary->smallest = size;
        summary->smallest_position = position;
    }
}

static inline void plu_merge_summaries(plu_pivot_summary *all, const plu_pivot_summary *some) {
    all->interchanged += some->interchanged;
    all->replaced += some->replaced;
    all->lost += some->lost;
    plu_note_pivot(all, some->smallest, some->smallest_position);
}
