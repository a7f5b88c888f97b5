/* factor.c: MatLUFactorNumeric.
 * A PC asks for failures only after factoring, so a singular matrix has to be found here and not by the first solve. */
#include "plugin.h"

#include <math.h>

typedef struct {
    PetscInt *starts, *cols;
    PetscScalar *values;
} local_rows;

static PetscErrorCode count_rows(Mat a, PetscInt *starts) {
    PetscFunctionBegin;
    starts[0] = 0;
    for (PetscInt i = 0; i < a->rmap->n; i++) {
        PetscInt length = 0;
        PetscCall(MatGetRow(a, a->rmap->rstart + i, &length, NULL, NULL));
        PetscCall(PetscIntSumError(starts[i], length, &starts[i + 1]));
        PetscCall(MatRestoreRow(a, a->rmap->rstart + i, &length, NULL, NULL));
    }
    PetscFunctionReturn(0);
}

static PetscErrorCode copy_rows(Mat a, local_rows *rows) {
    PetscFunctionBegin;
    PetscCall(PetscMalloc1((size_t)a->rmap->n + 1, &rows->starts));
    PetscCall(count_rows(a, rows->starts));
    size_t room = (size_t)rows->starts[a->rmap->n] + 1;
    PetscCall(PetscMalloc2(room, &rows->cols, room, &rows->values));
    for (PetscInt i = 0; i < a->rmap->n; i++) {
        PetscInt length = 0, start = rows->starts[i];
        const PetscInt *cols = NULL;
        const PetscScalar *values = NULL;
        PetscCall(MatGetRow(a, a->rmap->rstart + i, &length, &cols, &values));
        for (PetscInt k = 0; k < length; k++) rows->cols[start + k] = cols[k], rows->values[start + k] = values[k];
        PetscCall(MatRestoreRow(a, a->rmap->rstart + i, &length, &cols, &values));
    }
    PetscFunctionReturn(0);
}

static PetscErrorCode factor_rows(plu_solver *solver, Mat a, plu_status *status) {
    local_rows rows = {0};
    PetscFunctionBegin;
    PetscCall(copy_rows(a, &rows));
    const plu_sparse view = {.rows = a->rmap->n,
                             .cols = a->cmap->N,
                             .nnz = rows.starts[a->rmap->n],
                             .row = rows.starts,
                             .col = rows.cols,
                             .values = rows.values,
                             .type = PLU_PETSC_TYPE,
                             .index_type = sizeof(PetscInt) == sizeof(int64_t) ? PLU_INT64 : PLU_INT32};
    *status = plu_factor(solver, &view);
    PetscCall(PetscFree(rows.starts));
    PetscCall(PetscFree2(rows.cols, rows.values));
    PetscFunctionReturn(0);
}

/* Solves for a right-hand side without structure, which the range of a singular matrix does not hold. */
static PetscErrorCode probe(Mat factor, plu_status *status) {
    plu_petsc *p = factor->data;
    PetscScalar *values = NULL;
    PetscFunctionBegin;
    PetscCall(PetscMalloc1((size_t)factor->rmap->n + 1, &values));
    for (PetscInt i = 0; i < factor->rmap->n; i++) {
        double row = (double)(factor->rmap->rstart + i);
        values[i] = (PetscReal)(0.5 + sin(row * row));
    }
    const plu_dense b = plu_petsc_columns(factor, 1, values);
    *status = plu_solve(p->solver, PLU_NO_TRANSPOSE, &b, &b);
    PetscCall(PetscFree(values));
    PetscFunctionReturn(0);
}

static PetscErrorCode refuse_if_singular(Mat factor, PetscReal zero_pivot) {
    plu_petsc *p = factor->data;
    plu_status status = PLU_OK;
    double smallest = 0, error = 0;
    PetscFunctionBegin;
    plu_get(p->solver, "smallest_pivot", &smallest);
    if (smallest >= PETSC_SQRT_MACHINE_EPSILON) PetscFunctionReturn(0);
    PetscCall(probe(factor, &status));
    /* With check=off a solve gives no verdict, which leaves PETSc's own test of the pivot. */
    plu_get(p->solver, "backward_error", &error);
    if (status == PLU_OK && isnan(error) && smallest <= zero_pivot) status = PLU_SINGULAR;
    if (status == PLU_SINGULAR) {
        factor->factorerror_zeropivot_value = (PetscReal)smallest;
        PetscCall(plu_petsc_note(factor, status,
                                 "the matrix is singular to working precision; if it is meant to be, attach its null "
                                 "space with MatSetNullSpace, or pass -pc_factor_shift_type nonzero"));
    } else if (status > PLU_SINGULAR)
        PetscCall(plu_petsc_note(factor, status, plu_message(p->solver)));
    PetscFunctionReturn(0);
}

/* A PC tries new values only after a numeric zero pivot. So that is the reason for all that other values can cure,
 * among them the entries that are not finite, which PanelLU refuses as arguments. */
static MatFactorError reason_for(plu_status status) {
    switch (status) {
    case PLU_OK: return MAT_FACTOR_NOERROR;
    case PLU_SINGULAR:
    case PLU_ERR_ARG: return MAT_FACTOR_NUMERIC_ZEROPIVOT;
    case PLU_ERR_NOMEM: return MAT_FACTOR_OUTMEMORY;
    default: return MAT_FACTOR_OTHER;
    }
}

PetscErrorCode plu_petsc_factor(Mat factor, Mat a, const MatFactorInfo *info) {
    plu_petsc *p = factor->data;
    plu_status status = PLU_OK;
    MatFactorInfo defaults = {.zeropivot = 100 * PETSC_MACHINE_EPSILON};
    PetscFunctionBegin;
    if (!info) info = &defaults;
    p->raises = a->erroriffailure;
    p->shifted = (MatFactorShiftType)info->shifttype != MAT_SHIFT_NONE ? PETSC_TRUE : PETSC_FALSE;
    factor->factorerror_zeropivot_value = 0, factor->factorerror_zeropivot_row = -1;
    /* PanelLU computes with infinities and NaN on purpose. */
    PetscCall(PetscFPTrapPush(PETSC_FP_TRAP_OFF));
    PetscCall(factor_rows(p->solver, a, &status));
    if (status == PLU_OK) PetscCall(plu_petsc_set_null_space(factor, a, &status));
    PetscCall(plu_petsc_note(factor, status, plu_message(p->solver)));
    if (status == PLU_OK && !p->shifted && !a->nullsp && !a->transnullsp)
        PetscCall(refuse_if_singular(factor, info->zeropivot));
    PetscCall(PetscFPTrapPop());
    factor->factorerrortype = reason_for(p->status);
    if (p->status != PLU_OK) PetscCall(plu_petsc_raise(factor));
    PetscFunctionReturn(0);
}
