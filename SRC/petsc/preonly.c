/* preonly.c: makes the KSP type preonly report a solve that PanelLU has failed.
 * That type never looks at x, a PC asks its factor for errors only after factoring, and a factor does not know its PC.
 * So the type is registered anew, around PETSc's own. A KSP with any other solver behaves as before. */
#include "plugin.h"

#include <petsc/private/kspimpl.h>

static PetscErrorCode (*plain_create)(KSP);
static PetscErrorCode (*plain_solve)(KSP);
static PetscErrorCode (*plain_solve_many)(KSP, Mat, Mat);

/* The reason is the one that a Krylov method gives for the infinite x. */
static PetscErrorCode report_failure(KSP ksp) {
    PetscBool direct = PETSC_FALSE;
    Mat factor = NULL;
    PetscFunctionBegin;
    PetscCall(PetscObjectTypeCompareAny((PetscObject)ksp->pc, &direct, PCLU, PCCHOLESKY, ""));
    if (!direct || ksp->reason < 0) PetscFunctionReturn(0);
    PetscCall(PCFactorGetMatrix(ksp->pc, &factor));
    if (factor->ops->solve == plu_petsc_solve && plu_petsc_has_failed(factor)) ksp->reason = KSP_DIVERGED_NANORINF;
    PetscFunctionReturn(0);
}

static PetscErrorCode solve(KSP ksp) {
    PetscFunctionBegin;
    PetscCall(plain_solve(ksp));
    PetscCall(report_failure(ksp));
    PetscFunctionReturn(0);
}

static PetscErrorCode solve_many(KSP ksp, Mat b, Mat x) {
    PetscFunctionBegin;
    PetscCall(plain_solve_many(ksp, b, x));
    PetscCall(report_failure(ksp));
    PetscFunctionReturn(0);
}

static PetscErrorCode create(KSP ksp) {
    PetscFunctionBegin;
    PetscCall(plain_create(ksp));
    plain_solve = ksp->ops->solve;
    plain_solve_many = ksp->ops->matsolve;
    ksp->ops->solve = solve;
    ksp->ops->matsolve = solve_many;
    PetscFunctionReturn(0);
}

PetscErrorCode plu_petsc_watch_preonly(void) {
    static const char *const names[] = {KSPPREONLY, KSPNONE};
    PetscFunctionBegin;
    PetscCall(KSPInitializePackage());
    for (size_t k = 0; k < sizeof names / sizeof *names; k++) {
        PetscErrorCode (*registered)(KSP) = NULL;
        PetscCall(PetscFunctionListFind(KSPList, names[k], &registered));
        if (!plain_create) plain_create = registered;
        if (registered == plain_create) PetscCall(KSPRegister(names[k], create));
    }
    PetscFunctionReturn(0);
}
