/* simplicial.h: what every engine does with a simplicial LU, in the process that has all of A on its host. */
#pragma once
#include "cpu/simplicial.h"
#include "solver/common.h"

/* Takes the blocks of an analysis, and sets the results to bounds. Close the factors on failure too. */
PLU_INTERNAL plu_status plu_simplicial_plan(plu_common *common, const plu_csr *a, const plu_blocks *blocks,
                                            plu_simplicial *f);
/* Keeps the pivots that hold, and searches for the others. If it is abandoned, the factors are closed. */
PLU_INTERNAL plu_status plu_simplicial_factor(plu_common *common, const plu_scaled *a, plu_simplicial *f,
                                              plu_pivot_summary *summary);
PLU_INTERNAL plu_status plu_simplicial_solve(plu_common *common, plu_simplicial *f, const plu_scaled *a,
                                             plu_transpose op, const plu_block *b, const plu_block *x);
/* As an engine's operation `pivots`. */
PLU_INTERNAL void plu_simplicial_pivots(const plu_simplicial *f, const plu_scaled *a, bool scaled,
                                        double _Complex *values, int64_t *const orders[2]);
