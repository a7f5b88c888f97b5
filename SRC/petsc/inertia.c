/* inertia.c: MatGetInertia. Counts that PanelLU cannot prove are an error, since an eigensolver would trust them. */
#include "plugin.h"

PetscErrorCode plu_petsc_get_inertia(Mat factor, PetscInt *negative, PetscInt *zero, PetscInt *positive) {
    plu_petsc *p = factor->data;
    int64_t above = 0, below = 0, at = 0;
    PetscFunctionBegin;
    PetscCall(PetscFPTrapPush(PETSC_FP_TRAP_OFF));
    const plu_status status = plu_inertia(p->solver, &above, &below, &at);
    PetscCall(PetscFPTrapPop());
    PetscCheck(status == PLU_OK, PetscObjectComm((PetscObject)factor), PETSC_ERR_LIB, "PanelLU: %s",
               plu_message(p->solver));
    if (negative) *negative = (PetscInt)below;
    if (zero) *zero = (PetscInt)at;
    if (positive) *positive = (PetscInt)above;
    PetscFunctionReturn(0);
}
