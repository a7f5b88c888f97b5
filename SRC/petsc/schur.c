/* schur.c: MatFactorSetSchurIS, and solves of the whole system through the Schur complement.
 * PETSc's own copy of S belongs to the caller, who may factor, invert or change it. Solves use a second solver instead,
 * which is given S by the first solve that needs it, and checks its part as the first solver does. */
#include "plugin.h"

PetscErrorCode plu_petsc_set_schur(Mat factor, IS unknowns) {
    plu_petsc *p = factor->data;
    MPI_Comm comm = PetscObjectComm((PetscObject)factor);
    PetscMPIInt ranks = 0;
    PetscInt count = 0;
    const PetscInt *indices = NULL;
    PetscFunctionBegin;
    PetscCallMPI(MPI_Comm_size(comm, &ranks));
    PetscCheck(ranks == 1, comm, PETSC_ERR_SUP, "PanelLU forms a Schur complement only on one rank");
    PetscCall(ISGetLocalSize(unknowns, &count));
    PetscCall(ISGetIndices(unknowns, &indices));
    plu_status status = plu_set_schur(p->solver, count, count > 0 ? indices : NULL, PLU_PETSC_INDEX, 0);
    PetscCall(ISRestoreIndices(unknowns, &indices));
    PetscCheck(status == PLU_OK, comm, PETSC_ERR_ARG_WRONG, "PanelLU: %s", plu_message(p->solver));
    PetscCall(MatDestroy(&factor->schur));
    PetscCall(MatCreateSeqDense(PETSC_COMM_SELF, count, count, NULL, &factor->schur));
    p->schur_order = count;
    PetscFunctionReturn(0);
}

static plu_dense border_columns(const plu_petsc *p, int64_t cols, PetscScalar *values) {
    return (plu_dense){.rows = p->schur_order, .cols = cols, .values = values, .type = PLU_PETSC_TYPE};
}

PetscErrorCode plu_petsc_form_schur(Mat factor, plu_status *status) {
    plu_petsc *p = factor->data;
    PetscScalar *values = NULL;
    PetscFunctionBegin;
    p->schur_factored = PETSC_FALSE;
    PetscCall(MatFactorRestoreSchurComplement(factor, NULL, MAT_FACTOR_SCHUR_UNFACTORED));
    PetscCall(MatDenseGetArrayWrite(factor->schur, &values));
    const plu_dense s = border_columns(p, p->schur_order, values);
    *status = plu_schur(p->solver, &s);
    PetscCall(MatDenseRestoreArrayWrite(factor->schur, &values));
    PetscFunctionReturn(0);
}

/* Keeps the worst outcome of a solve's steps. */
static PetscErrorCode note_step(Mat factor, const plu_solver *solver, plu_status status) {
    const plu_petsc *p = factor->data;
    PetscFunctionBegin;
    if (status > p->status) PetscCall(plu_petsc_note(factor, status, plu_message(solver)));
    PetscFunctionReturn(0);
}

static PetscErrorCode factor_schur(Mat factor) {
    plu_petsc *p = factor->data;
    int64_t order = p->schur_order, *rows = NULL, *starts = NULL;
    PetscScalar *values = NULL;
    PetscFunctionBegin;
    if (!p->schur_solver) PetscCall(plu_petsc_create_solver(factor, &p->schur_solver));
    PetscCall(
        PetscMalloc3((size_t)(order * order), &values, (size_t)(order * order), &rows, (size_t)order + 1, &starts));
    for (int64_t k = 0; k < order * order; k++) rows[k] = k % order;
    for (int64_t j = 0; j <= order; j++) starts[j] = j * order;
    const plu_dense dense = border_columns(p, order, values);
    const plu_sparse s = {order,   order,          order * order,          rows, starts, values,
                          PLU_CSC, PLU_PETSC_TYPE, .index_type = PLU_INT64};
    PetscCall(note_step(factor, p->solver, plu_schur(p->solver, &dense)));
    if (p->status <= PLU_NEAR_SINGULAR) PetscCall(note_step(factor, p->schur_solver, plu_factor(p->schur_solver, &s)));
    p->schur_factored = p->status <= PLU_NEAR_SINGULAR ? PETSC_TRUE : PETSC_FALSE;
    PetscCall(PetscFree3(values, rows, starts));
    PetscFunctionReturn(0);
}

PetscErrorCode plu_petsc_solve_by_schur(Mat factor, plu_transpose op, const plu_dense *b, const plu_dense *x) {
    plu_petsc *p = factor->data;
    PetscScalar *values = NULL;
    PetscFunctionBegin;
    PetscCall(plu_petsc_note(factor, PLU_OK, ""));
    if (!p->schur_factored) PetscCall(factor_schur(factor));
    if (!p->schur_factored) PetscFunctionReturn(0);
    PetscCall(PetscMalloc1((size_t)(p->schur_order * b->cols), &values));
    const plu_dense g = border_columns(p, b->cols, values);
    PetscCall(note_step(factor, p->solver, plu_schur_forward(p->solver, op, b, &g)));
    if (!plu_petsc_has_failed(factor))
        PetscCall(note_step(factor, p->schur_solver, plu_solve(p->schur_solver, op, &g, &g)));
    if (!plu_petsc_has_failed(factor))
        PetscCall(note_step(factor, p->solver, plu_schur_backward(p->solver, op, b, &g, x)));
    PetscCall(PetscFree(values));
    PetscFunctionReturn(0);
}
