/* front.h: one supernode of a plan, and the layout of its factors. Shared by C and CUDA code.
 *
 * The front is a dense matrix of order s + u: its s pivots, then the u later unknowns that they touch.
 *
 *     [ F11 F12 ]      F11 = L11 U11        L21 = F21 U11^-1
 *     [ F21 F22 ]      U12 = L11^-1 F12     update = F22 - L21 U12, which the parent adds to its own front
 *
 * Two panels, stored by columns, lie one after the other in the factors' buffer:
 *     the L panel, s columns of length ld: L11 and U11 in rows 0 .. s-1, zeros, L21 from row `below`;
 *     the U panel, s columns of length ld - below: the transpose of U12, so that it has the shape of L21.
 *
 * Rows are interchanged only inside windows of PLU_WINDOW pivots, counted from the front's first. An interchange moves
 * a row's entries in and to the right of its window, and not those to the left. So L11 is block lower triangular with
 * diagonal blocks P^T L, L unit lower triangular, and a forward solve permutes a window when it reaches it. */
#pragma once
#include "micro/window.h"

#include <stdint.h>

typedef struct {
    int32_t first;           /* position of the first pivot */
    int32_t s, u;            /* s >= 1; u = 0 at a root, unless the plan stops short */
    int32_t parent;          /* -1 at a root */
    int32_t child, children; /* a range of the plan's children */
    int32_t below, ld;       /* s and s + u, or in a large front s and u rounded up to multiples of 8 */
    int64_t rows;            /* where its u entries of the plan's rows and slots begin */
    int64_t panel;           /* where the L panel begins, in scalars; a multiple of 8 in a large front */
} plu_front;

#define PLU_UPPER_LD(front) ((front)->ld - (front)->below)
#define PLU_UPPER_PANEL(front) ((front)->panel + (int64_t)(front)->ld * (front)->s)

/* How a column's pivot is chosen among the window's remaining rows, by plu_abs1: the row now on the diagonal if it
 * reaches `threshold` times the largest or if all are below `tiny`, and otherwise the largest. A pivot below `tiny`
 * keeps its direction (+1 if zero) and gets the size `replacement`. In the last window of a front with u = 0, where the
 * whole column is then known to be negligible, it gets the size `last_replacement` instead. */
typedef struct {
    double threshold, tiny, replacement, last_replacement;
} plu_pivot_rule;
