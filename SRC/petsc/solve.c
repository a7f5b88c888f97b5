/* solve.c: MatSolve, MatMatSolve and their transposes.
 * Invariant: a failed solve leaves infinities in X, which is how PETSc's solvers learn of it, and keeps the factors. */
#include "plugin.h"

#include <math.h>

static void fill_with_infinity(const plu_dense *x) {
    PetscScalar *values = x->values;
    for (int64_t j = 0; j < x->cols; j++)
        for (int64_t i = 0; i < x->rows; i++) values[i + j * x->ld] = INFINITY;
}

static PetscErrorCode solve_views(Mat factor, plu_transpose op, const plu_dense *b, const plu_dense *x) {
    plu_petsc *p = factor->data;
    PetscFunctionBegin;
    if (factor->factorerrortype != MAT_FACTOR_NOERROR) {
        fill_with_infinity(x);
        PetscFunctionReturn(0);
    }
    PetscCall(PetscFPTrapPush(PETSC_FP_TRAP_OFF));
    if (p->schur_order > 0)
        PetscCall(plu_petsc_solve_by_schur(factor, op, b, x));
    else {
        plu_status status = plu_solve(p->solver, op, b, x);
        PetscCall(plu_petsc_note(factor, status, plu_message(p->solver)));
    }
    PetscCall(PetscFPTrapPop());
    if (plu_petsc_has_failed(factor)) fill_with_infinity(x);
    PetscFunctionReturn(0);
}

static PetscErrorCode solve_vector(Mat factor, plu_transpose op, Vec b, Vec x) {
    const PetscScalar *given = NULL;
    PetscScalar *wanted = NULL;
    PetscInt b_rows = 0, x_rows = 0;
    PetscFunctionBegin;
    PetscCall(VecGetLocalSize(b, &b_rows));
    PetscCall(VecGetLocalSize(x, &x_rows));
    PetscCall(VecGetArrayRead(b, &given));
    PetscCall(VecGetArrayWrite(x, &wanted));
    plu_dense b_view = plu_petsc_columns(factor, 1, given), x_view = plu_petsc_columns(factor, 1, wanted);
    b_view.rows = b_rows;
    x_view.rows = x_rows;
    PetscCall(solve_views(factor, op, &b_view, &x_view));
    PetscCall(VecRestoreArrayWrite(x, &wanted));
    PetscCall(VecRestoreArrayRead(b, &given));
    if (plu_petsc_has_failed(factor)) PetscCall(plu_petsc_raise(factor));
    PetscFunctionReturn(0);
}

/* All of the view but its values. */
static PetscErrorCode shape_of(Mat dense, plu_dense *view) {
    PetscInt ld = 0;
    PetscFunctionBegin;
    PetscCall(MatDenseGetLDA(dense, &ld));
    *view = (plu_dense){.rows = dense->rmap->n, .cols = dense->cmap->N, .ld = ld, .type = PLU_PETSC_TYPE};
    PetscFunctionReturn(0);
}

static PetscErrorCode solve_dense(Mat factor, plu_transpose op, Mat b, Mat x) {
    const PetscScalar *given = NULL;
    PetscScalar *wanted = NULL;
    plu_dense b_view = {0}, x_view = {0};
    PetscFunctionBegin;
    PetscCall(shape_of(b, &b_view));
    PetscCall(shape_of(x, &x_view));
    PetscCall(MatDenseGetArray(x, &wanted));
    if (b != x) PetscCall(MatDenseGetArrayRead(b, &given));
    b_view.values = b != x ? (void *)given : wanted;
    x_view.values = wanted;
    PetscCall(solve_views(factor, op, &b_view, &x_view));
    if (b != x) PetscCall(MatDenseRestoreArrayRead(b, &given));
    PetscCall(MatDenseRestoreArray(x, &wanted));
    PetscFunctionReturn(0);
}

static PetscErrorCode solve_matrix(Mat factor, plu_transpose op, Mat b, Mat x) {
    PetscBool is_dense = PETSC_FALSE;
    Mat copy = NULL;
    PetscFunctionBegin;
    PetscCall(PetscObjectBaseTypeCompareAny((PetscObject)x, &is_dense, MATSEQDENSE, MATMPIDENSE, ""));
    PetscCheck(is_dense, PetscObjectComm((PetscObject)x), PETSC_ERR_ARG_WRONG, "PanelLU needs a dense matrix for X");
    PetscCall(PetscObjectBaseTypeCompareAny((PetscObject)b, &is_dense, MATSEQDENSE, MATMPIDENSE, ""));
    if (!is_dense) PetscCall(MatConvert(b, MATDENSE, MAT_INITIAL_MATRIX, &copy));
    PetscCall(solve_dense(factor, op, copy ? copy : b, x));
    PetscCall(MatDestroy(&copy));
    if (plu_petsc_has_failed(factor)) PetscCall(plu_petsc_raise(factor));
    PetscFunctionReturn(0);
}

PetscErrorCode plu_petsc_solve(Mat factor, Vec b, Vec x) { return solve_vector(factor, PLU_NO_TRANSPOSE, b, x); }

PetscErrorCode plu_petsc_solve_transpose(Mat factor, Vec b, Vec x) { return solve_vector(factor, PLU_TRANSPOSE, b, x); }

PetscErrorCode plu_petsc_solve_many(Mat factor, Mat b, Mat x) { return solve_matrix(factor, PLU_NO_TRANSPOSE, b, x); }

PetscErrorCode plu_petsc_solve_many_transpose(Mat factor, Mat b, Mat x) {
    return solve_matrix(factor, PLU_TRANSPOSE, b, x);
}
