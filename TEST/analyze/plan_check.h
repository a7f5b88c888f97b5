/* plan_check.h: the invariants of a plan. */
#pragma once
#include "analyze/plan.h"

/* The offset of an entry of LU by the layout of front.h, or -1. */
int64_t offset_of(const plu_plan *plan, int32_t row, int32_t col);
void check_plan(const plu_csr *a, const int32_t *row_of_col, const plu_plan *plan);
