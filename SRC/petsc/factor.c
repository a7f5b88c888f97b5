/* factor.c: MatLUFactorNumeric and MatCholeskyFactorNumeric, which are one, since PanelLU finds symmetry itself.
 * A matrix that is singular only by its values is factored, and each solve tells whether its b is in the range. */
#include "plugin.h"

#include <math.h>

/* With check=off a solve gives no verdict, and not even an empty one has a backward error. That leaves PETSc's own test
 * of the pivot. */
static PetscErrorCode test_pivots(Mat factor, PetscReal zero_pivot) {
    plu_petsc *p = factor->data;
    const plu_dense none = plu_petsc_columns(factor, 0, NULL);
    double smallest = 0, error = 0;
    PetscFunctionBegin;
    plu_get(p->solver, "smallest_pivot", &smallest);
    if (smallest > zero_pivot || plu_solve(p->solver, PLU_NO_TRANSPOSE, &none, &none) != PLU_OK) PetscFunctionReturn(0);
    plu_get(p->solver, "backward_error", &error);
    if (!isnan(error) || factor->rmap->N == 0) PetscFunctionReturn(0);
    factor->factorerror_zeropivot_value = (PetscReal)smallest;
    PetscCall(plu_petsc_note(factor, PLU_SINGULAR,
                             "the matrix is singular to working precision; if it is meant to be, attach its null "
                             "space with MatSetNullSpace, or pass -pc_factor_shift_type nonzero"));
    PetscFunctionReturn(0);
}

/* A PC tries new values only after a numeric zero pivot. So that is the reason for all that other values can cure,
 * among them the entries that are not finite, which PanelLU refuses as arguments. */
static MatFactorError reason_for(plu_status status) {
    switch (status) {
    case PLU_OK:
    case PLU_NEAR_SINGULAR: return MAT_FACTOR_NOERROR;
    case PLU_INACCURATE:
    case PLU_SINGULAR:
    case PLU_ERR_ARG: return MAT_FACTOR_NUMERIC_ZEROPIVOT;
    case PLU_ERR_NOMEM: return MAT_FACTOR_OUTMEMORY;
    default: return MAT_FACTOR_OTHER;
    }
}

static PetscErrorCode factor_matrix(Mat factor, Mat a) {
    plu_petsc *p = factor->data;
    plu_status status = PLU_OK;
    Mat rows = NULL;
    PetscFunctionBegin;
    PetscCall(plu_petsc_with_rows(a, &rows));
    PetscCall(plu_petsc_factor_rows(p->solver, rows, &status));
    if (status == PLU_OK && p->schur_order > 0)
        PetscCall(plu_petsc_form_schur(factor, &status));
    else if (status == PLU_OK)
        PetscCall(plu_petsc_set_null_space(factor, rows, a->nullsp, a->transnullsp, &status));
    PetscCall(MatDestroy(&rows));
    PetscCall(plu_petsc_note(factor, status, plu_message(p->solver)));
    PetscFunctionReturn(0);
}

PetscErrorCode plu_petsc_factor(Mat factor, Mat a, const MatFactorInfo *info) {
    plu_petsc *p = factor->data;
    MatFactorInfo defaults = {.zeropivot = 100 * PETSC_MACHINE_EPSILON};
    PetscFunctionBegin;
    if (!info) info = &defaults;
    p->raises = a->erroriffailure;
    p->shifted = (MatFactorShiftType)info->shifttype != MAT_SHIFT_NONE ? PETSC_TRUE : PETSC_FALSE;
    factor->factorerror_zeropivot_value = 0;
    factor->factorerror_zeropivot_row = -1;
    /* PanelLU computes with infinities and NaN on purpose. */
    PetscCall(PetscFPTrapPush(PETSC_FP_TRAP_OFF));
    PetscCall(factor_matrix(factor, a));
    if (p->status == PLU_OK && !p->shifted && !a->nullsp && !a->transnullsp)
        PetscCall(test_pivots(factor, info->zeropivot));
    PetscCall(PetscFPTrapPop());
    factor->factorerrortype = reason_for(p->status);
    if (factor->factorerrortype != MAT_FACTOR_NOERROR) PetscCall(plu_petsc_raise(factor));
    PetscFunctionReturn(0);
}
