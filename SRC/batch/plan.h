/* plan.h: makes the plan of a batch (kernels/jobs.h) from the pivots of a reference member. */
#pragma once
#include "batch/panels.h"
#include "matrix/kernels.h"
#include "solver/results.h"

/* Pivots that suit one member, and what else the solver has learnt from it. */
typedef struct {
    plu_batch_pattern pattern;
    plu_symmetry symmetry; /* PLU_GENERAL unless its factors were L D L^* */
    double *scales;        /* of the rows, and then of the columns */
    plu_results results;   /* of its solver, for their words */
} plu_reference;

/* Whether all offsets of a plan would fit their types. */
bool plu_fits_plan(const plu_batch_pattern *pattern, int64_t nnz);
/* A plan in the space for the host's A, whose values come by the map. Without a reference it holds only A. The plan
 * starts zeroed; free it on failure too. */
plu_status plu_batch_plan_make(plu_space *space, const plu_csr *a, const plu_value_map *map,
                               const plu_reference *reference, int tile, plu_batch_plan *plan);
void plu_batch_plan_free(plu_space *space, plu_batch_plan *plan);

/* tasks.c: sets the terms and the three lists, on the host, and moves `values` past the sizes that they need. */
plu_status plu_plan_tasks(plu_context *context, const plu_batch_pattern *pattern, int tile, bool by_levels,
                          plu_batch_plan *plan);
