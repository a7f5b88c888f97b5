/* client.c: see client.h. */
#include "solver/client.h"
#include "solver/handle.h"

plu_status plu_create_for(plu_handle *owner, plu_solver **solver) {
    plu_status status = plu_create_with(&owner->context.heap, plu_local_engine, NULL, solver);
    if (status == PLU_OK) return PLU_OK;
    plu_set_message(&owner->context, "%s", *solver ? plu_message(*solver) : "out of host memory");
    plu_destroy(*solver);
    *solver = NULL;
    return status;
}

uint64_t plu_matrix_stamp(const plu_solver *solver) { return solver->common.stamp; }

plu_status plu_solve_unreported(plu_solver *solver, const plu_dense *x) {
    plu_results *results = &solver->common.results;
    const plu_results before = *results;
    plu_status status = plu_solve(solver, PLU_NO_TRANSPOSE, x, x);
    results->backward_error = before.backward_error;
    results->refinement_steps = before.refinement_steps;
    results->gmres_steps = before.gmres_steps;
    results->solve_seconds = before.solve_seconds;
    return status;
}
