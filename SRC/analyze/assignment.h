/* assignment.h: the sparse linear assignment problem: match rows to columns at the least total cost.
 * Invariant: cost - row_dual - col_dual is nowhere negative, and is zero on matched entries. Costs are integers, so
 * this holds exactly, and equal entries tie exactly. */
#pragma once
#include "matrix/csr.h"

enum { PLU_NO_EDGE = INT32_MAX };

/* The caller provides the arrays. */
typedef struct {
    const plu_csr *pattern;
    int32_t *cost;                    /* per entry */
    int32_t *row_of_col, *col_of_row; /* -1 if unmatched */
    int64_t *row_dual, *col_dual;
    int32_t slack; /* by so much the cost of each matched entry may be lowered, to save time */
} plu_assignment;

/* Duals that give each row and column with an edge one of zero reduced cost. */
void plu_assignment_start(const plu_context *context, const plu_assignment *problem);
/* Finds a matching of the largest size. If it is not perfect, its cost need not be least and the duals mean nothing. */
plu_status plu_assignment_solve(plu_context *context, const plu_assignment *problem);
/* A step of that, for a positive slack: matches most of the unmatched rows, and keeps the duals feasible and tight. */
plu_status plu_auction(plu_context *context, const plu_assignment *problem);
