/* view.c: tells PETSc what PanelLU has done, through MatView, MatGetInfo, -info and errors. */
#include "plugin.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>

PetscErrorCode plu_petsc_note(Mat factor, plu_status status, const char *message) {
    plu_petsc *p = factor->data;
    PetscFunctionBegin;
    p->status = status;
    PetscCall(PetscStrncpy(p->message, status == PLU_OK ? "" : message, sizeof p->message));
    if (status != PLU_OK) PetscCall(PetscInfo(factor, "PanelLU: %s: %s\n", plu_status_name(status), message));
    PetscFunctionReturn(0);
}

PetscErrorCode plu_petsc_raise(Mat factor) {
    const plu_petsc *p = factor->data;
    PetscErrorCode code = p->status == PLU_SINGULAR     ? PETSC_ERR_MAT_LU_ZRPVT
                          : p->status == PLU_INACCURATE ? PETSC_ERR_NOT_CONVERGED
                                                        : PETSC_ERR_LIB;
    const bool of_solve = p->status == PLU_SINGULAR && factor->factorerrortype == MAT_FACTOR_NOERROR;
    PetscFunctionBegin;
    PetscCheck(!p->raises, PetscObjectComm((PetscObject)factor), code, "PanelLU: %s%s", p->message,
               of_solve ? ". Call MatSetNullSpace, or pass -pc_factor_shift_type nonzero" : "");
    PetscFunctionReturn(0);
}

static double number(const plu_petsc *p, const char *key) {
    double value = 0;
    plu_get(p->solver, key, &value);
    return value;
}

static PetscErrorCode view_results(const plu_petsc *p, PetscViewer viewer) {
    const char *key = NULL, *text = NULL;
    int is_text = 0;
    PetscFunctionBegin;
    for (int k = 0; (key = plu_result_at(k, &is_text, NULL)); k++) {
        char value[PLU_PETSC_TEXT];
        if (is_text && plu_get_text(p->solver, key, &text) == PLU_OK)
            PetscCall(PetscStrncpy(value, text, sizeof value));
        else {
            /* PETSc's own formatting would put a point after each count. */
            double x = number(p, key);
            (void)snprintf(value, sizeof value, x == floor(x) ? "%.0f" : "%.3g", x);
        }
        PetscCall(PetscViewerASCIIPrintf(viewer, "  %s: %s\n", key, value));
    }
    PetscFunctionReturn(0);
}

PetscErrorCode plu_petsc_view(Mat factor, PetscViewer viewer) {
    const plu_petsc *p = factor->data;
    PetscBool is_ascii = PETSC_FALSE;
    PetscFunctionBegin;
    PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_ascii));
    if (!is_ascii) PetscFunctionReturn(0);
    PetscCall(PetscViewerASCIIPrintf(viewer, "PanelLU %s:\n", plu_version()));
    PetscCall(PetscViewerASCIIPrintf(viewer, "  options:%s\n", *p->settings ? p->settings : " none"));
    PetscCall(PetscViewerASCIIPrintf(viewer, "  status: %s%s%s\n", plu_status_name(p->status), *p->message ? ": " : "",
                                     p->message));
    PetscCall(PetscViewerASCIIPrintf(viewer, "  null vectors: %" PetscInt_FMT "\n", p->null_vectors));
    PetscCall(view_results(p, viewer));
    PetscFunctionReturn(0);
}

/* PanelLU counts for the whole system, so a rank is said to hold the mean. */
PetscErrorCode plu_petsc_get_info(Mat factor, MatInfoType scope, MatInfo *info) {
    const plu_petsc *p = factor->data;
    PetscMPIInt sharers = 1;
    double entries = number(p, "factor_nnz"), given = number(p, "nnz");
    PetscFunctionBegin;
    if (scope != MAT_GLOBAL_SUM) PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)factor), &sharers));
    *info = (MatInfo){.block_size = 1,
                      .nz_allocated = entries / sharers,
                      .nz_used = entries / sharers,
                      .memory = number(p, "factor_bytes") / sharers,
                      .fill_ratio_needed = given > 0 ? entries / given : 0};
    PetscFunctionReturn(0);
}
