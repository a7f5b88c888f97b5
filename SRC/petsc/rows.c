/* rows.c: hands the rank's rows of a PETSc matrix to PanelLU. Of an SBAIJ matrix they are the upper triangle. */
#include "plugin.h"

typedef struct {
    Mat a;
    PetscBool upper;
    PetscInt *starts, *cols;
    PetscScalar *values;
} local_rows;

static PetscErrorCode count_entries(Mat a, PetscInt *count) {
    PetscFunctionBegin;
    for (PetscInt row = a->rmap->rstart; row < a->rmap->rend; row++) {
        PetscInt length = 0;
        PetscCall(MatGetRow(a, row, &length, NULL, NULL));
        PetscCall(PetscIntSumError(*count, length, count));
        PetscCall(MatRestoreRow(a, row, &length, NULL, NULL));
    }
    PetscFunctionReturn(0);
}

/* The diagonal blocks of an SBAIJ matrix are stored whole. */
static PetscErrorCode append_row(local_rows *rows, PetscInt i) {
    PetscInt row = rows->a->rmap->rstart + i, length = 0, end = rows->starts[i];
    const PetscInt *cols = NULL;
    const PetscScalar *values = NULL;
    PetscFunctionBegin;
    PetscCall(MatGetRow(rows->a, row, &length, &cols, &values));
    for (PetscInt k = 0; k < length; k++) {
        if (rows->upper && cols[k] < row) continue;
        rows->cols[end] = cols[k];
        rows->values[end++] = values[k];
    }
    rows->starts[i + 1] = end;
    PetscCall(MatRestoreRow(rows->a, row, &length, &cols, &values));
    PetscFunctionReturn(0);
}

static PetscErrorCode copy_rows(local_rows *rows) {
    PetscInt count = 0, height = rows->a->rmap->n;
    PetscFunctionBegin;
    if (rows->upper) PetscCall(MatGetRowUpperTriangular(rows->a));
    PetscCall(count_entries(rows->a, &count));
    size_t length = (size_t)count + 1;
    PetscCall(PetscMalloc3((size_t)height + 1, &rows->starts, length, &rows->cols, length, &rows->values));
    rows->starts[0] = 0;
    for (PetscInt i = 0; i < height; i++) PetscCall(append_row(rows, i));
    if (rows->upper) PetscCall(MatRestoreRowUpperTriangular(rows->a));
    PetscFunctionReturn(0);
}

PetscErrorCode plu_petsc_with_rows(Mat a, Mat *result) {
    PetscBool has_rows = PETSC_FALSE;
    PetscFunctionBegin;
    PetscCall(PetscObjectBaseTypeCompareAny((PetscObject)a, &has_rows, MATSEQAIJ, MATMPIAIJ, MATSEQBAIJ, MATMPIBAIJ,
                                            MATSEQSBAIJ, MATMPISBAIJ, ""));
    *result = has_rows ? a : NULL;
    PetscCall(has_rows ? PetscObjectReference((PetscObject)a) : MatConvert(a, MATAIJ, MAT_INITIAL_MATRIX, result));
    PetscFunctionReturn(0);
}

PetscErrorCode plu_petsc_factor_rows(plu_solver *solver, Mat a, plu_status *status) {
    local_rows rows = {.a = a};
    PetscFunctionBegin;
    PetscCall(PetscObjectBaseTypeCompareAny((PetscObject)a, &rows.upper, MATSEQSBAIJ, MATMPISBAIJ, ""));
    PetscCall(copy_rows(&rows));
    plu_symmetry mirrored =
        PetscDefined(USE_COMPLEX) && a->hermitian == PETSC_BOOL3_TRUE ? PLU_HERMITIAN : PLU_SYMMETRIC;
    const plu_sparse view = {.rows = a->rmap->n,
                             .cols = a->cmap->N,
                             .nnz = rows.starts[a->rmap->n],
                             .row = rows.starts,
                             .col = rows.cols,
                             .values = rows.values,
                             .type = PLU_PETSC_TYPE,
                             .symmetry = rows.upper ? mirrored : PLU_GENERAL,
                             .index_type = PLU_PETSC_INDEX};
    *status = plu_factor(solver, &view);
    PetscCall(PetscFree3(rows.starts, rows.cols, rows.values));
    PetscFunctionReturn(0);
}
