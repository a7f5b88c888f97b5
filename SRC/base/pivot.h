/* pivot.h: how pivots are chosen and recorded, on the CPU, on the GPU and over ranks. Shared by C and CUDA code.
 *
 * Rows are interchanged only inside windows of PLU_WINDOW pivots, counted from a front's first. An interchange moves
 * a row's entries in and to the right of its window, and not those to the left. So L11 is block lower triangular with
 * diagonal blocks P^T L, L unit lower triangular, and a forward solve permutes a window when it reaches it.
 * In a symmetric front the columns follow the rows; see symmetric_pivot.h. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum { PLU_WINDOW = 32 };
enum { PLU_SINGLE, PLU_FIRST_OF_PAIR, PLU_SECOND_OF_PAIR };

/* What happened at one position. A pivot record is an array of these, which begins at a window's first pivot. */
typedef struct {
    uint8_t row;  /* of the window, from 0 to PLU_WINDOW - 1, that became the pivot row */
    uint8_t pair; /* its part in a block of D; PLU_SINGLE in an LU */
    bool planned; /* read, not written: the plan pairs this position with the next */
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
    bool symmetric, hermitian; /* the first as the plan is; the second if so are the values, as real ones always are */
    bool positive;             /* a replaced pivot does not keep its direction */
} plu_pivot_rule;

typedef struct {
    int64_t interchanged; /* pivots taken from another row */
    int64_t replaced;     /* tiny pivots given the rule's replacement */
    int64_t lost;         /* tiny pivots in a root's last window */
    /* The least plu_abs1 of a pivot before any replacement, to a few digits; 0 if a pivot is not finite. */
    double smallest;
    int32_t smallest_position;
    int32_t first_negative;    /* the position of the first of those that follow, if there is one */
    int64_t negative;          /* eigenvalues of a Hermitian D */
    int64_t pairs;             /* its blocks of order 2 */
    double largest_multiplier; /* noted only by a simplicial LU, whose threshold lets it be large */
    bool abandoned;            /* such an LU has found no pivots, and there are no factors */
} plu_pivot_summary;

/* Keeps the least pivot; of equal ones the first, in whatever order they are noted. */
static inline void plu_note_pivot(plu_pivot_summary *summary, double size, int32_t position) {
    if (size < summary->smallest || (size == summary->smallest && position < summary->smallest_position)) {
        summary->smallest = size;
        summary->smallest_position = position;
    }
}

static inline void plu_note_negative(plu_pivot_summary *summary, int64_t count, int32_t position) {
    if (count > 0 && (summary->negative == 0 || position < summary->first_negative)) summary->first_negative = position;
    summary->negative += count;
}

static inline void plu_merge_summaries(plu_pivot_summary *all, const plu_pivot_summary *some) {
    plu_note_negative(all, some->negative, some->first_negative);
    all->pairs += some->pairs;
    all->interchanged += some->interchanged;
    all->replaced += some->replaced;
    all->lost += some->lost;
    plu_note_pivot(all, some->smallest, some->smallest_position);
}
