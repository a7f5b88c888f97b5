/* plugin.c: registers the solver type panellu with PETSc, and makes its factor matrices. */
#include "plugin.h"

#include <stdio.h>
#include <string.h>

static const char SOLVER_TYPE[] = "panellu";

static PetscErrorCode get_solver_type(Mat factor, MatSolverType *type) {
    PetscFunctionBegin;
    (void)factor;
    *type = SOLVER_TYPE;
    PetscFunctionReturn(0);
}

static PetscErrorCode destroy(Mat factor) {
    plu_petsc *p = factor->data;
    PetscFunctionBegin;
    if (p) plu_destroy(p->solver);
    if (p) plu_destroy(p->schur_solver);
    PetscCall(PetscFree(factor->data));
    PetscCall(PetscObjectComposeFunction((PetscObject)factor, "MatFactorGetSolverType_C", NULL));
    PetscCall(PetscObjectComposeFunction((PetscObject)factor, "MatFactorSetSchurIS_C", NULL));
    PetscFunctionReturn(0);
}

static PetscErrorCode apply_option(Mat factor, const char *flag, const char *name, const char *value) {
    plu_petsc *p = factor->data;
    PetscFunctionBegin;
    PetscCheck(plu_set(p->solver, name, value) == PLU_OK, PetscObjectComm((PetscObject)factor), PETSC_ERR_ARG_WRONG,
               "%s: %s", flag, plu_message(p->solver));
    size_t used = strlen(p->settings);
    PetscCall(PetscSNPrintf(p->settings + used, sizeof p->settings - used, " %s=%s", name, value));
    PetscFunctionReturn(0);
}

/* The analysis waits for the numeric step, since scaling and matching need the values. */
static PetscErrorCode read_options(Mat factor, Mat a) {
    plu_petsc *p = factor->data;
    const char *name = NULL, *fallback = NULL, *help = NULL;
    PetscFunctionBegin;
    p->settings[0] = '\0';
    /* A PC may have made the factor before it had its prefix. */
    if (!((PetscObject)factor)->prefix) PetscCall(MatSetOptionsPrefix(factor, a->factorprefix));
    PetscOptionsBegin(PetscObjectComm((PetscObject)factor), ((PetscObject)factor)->prefix, "PanelLU options", "Mat");
    for (int k = 0; (name = plu_option_at(k, &fallback, &help)); k++) {
        char flag[PLU_PETSC_TEXT], value[PLU_PETSC_TEXT] = "";
        PetscBool given = PETSC_FALSE;
        (void)snprintf(flag, sizeof flag, "-mat_%s_%s", SOLVER_TYPE, name);
        PetscCall(PetscOptionsString(flag, help, "plu_set", fallback, value, sizeof value, &given));
        if (given) PetscCall(apply_option(factor, flag, name, value));
    }
    PetscOptionsEnd();
    PetscFunctionReturn(0);
}

static PetscErrorCode prepare_lu(Mat factor, Mat a, IS rows, IS cols, const MatFactorInfo *info) {
    (void)rows, (void)cols, (void)info;
    return read_options(factor, a);
}

static PetscErrorCode prepare_cholesky(Mat factor, Mat a, IS order, const MatFactorInfo *info) {
    (void)order, (void)info;
    return read_options(factor, a);
}

static void fill_table(MatOps ops) {
    ops->lufactorsymbolic = prepare_lu;
    ops->choleskyfactorsymbolic = prepare_cholesky;
    ops->choleskyfactornumeric = plu_petsc_factor;
    ops->lufactornumeric = plu_petsc_factor;
    ops->solve = plu_petsc_solve;
    ops->solvetranspose = plu_petsc_solve_transpose;
    ops->matsolve = plu_petsc_solve_many;
    ops->matsolvetranspose = plu_petsc_solve_many_transpose;
    ops->getinertia = plu_petsc_get_inertia;
    ops->getinfo = plu_petsc_get_info;
    ops->view = plu_petsc_view;
    ops->destroy = destroy;
}

static PetscErrorCode get_factor(Mat a, MatFactorType type, Mat *result) {
    MPI_Comm comm = PetscObjectComm((PetscObject)a);
    PetscBool congruent = PETSC_FALSE;
    plu_petsc *p = NULL;
    PetscFunctionBegin;
    PetscCall(MatHasCongruentLayouts(a, &congruent));
    PetscCheck(congruent, comm, PETSC_ERR_ARG_SIZ,
               "PanelLU needs a square matrix whose rows and columns are spread over the ranks alike");
    PetscCall(MatCreate(comm, result));
    Mat factor = *result;
    PetscCall(MatSetLayouts(factor, a->rmap, a->cmap));
    PetscCall(PetscStrallocpy(SOLVER_TYPE, &((PetscObject)factor)->type_name));
    PetscCall(PetscFree(factor->solvertype));
    PetscCall(PetscStrallocpy(SOLVER_TYPE, &factor->solvertype));
    PetscCall(PetscObjectComposeFunction((PetscObject)factor, "MatFactorGetSolverType_C", get_solver_type));
    PetscCall(PetscObjectComposeFunction((PetscObject)factor, "MatFactorSetSchurIS_C", plu_petsc_set_schur));
    fill_table(factor->ops);
    factor->factortype = type;
    factor->trivialsymbolic = factor->preallocated = factor->assembled = PETSC_TRUE;
    PetscCall(PetscNew(&p));
    factor->data = p;
    PetscCall(plu_petsc_create_solver(factor, &p->solver));
    PetscFunctionReturn(0);
}

/* PETSc derives this name from the name of the library's file. */
PETSC_EXTERN PetscErrorCode PetscDLLibraryRegister_panellu_petsc(void) {
    static const MatType types[] = {MATSEQAIJ,  MATMPIAIJ,  MATSEQBAIJ,  MATMPIBAIJ,  MATSEQSBAIJ, MATMPISBAIJ,
                                    MATSEQSELL, MATMPISELL, MATSEQDENSE, MATMPIDENSE, MATNEST,     MATIS};
    PetscFunctionBegin;
    /* Registering first would hide PETSc's own solver types. */
    PetscCall(MatInitializePackage());
    for (size_t k = 0; k < sizeof types / sizeof *types; k++) {
        PetscCall(MatSolverTypeRegister(SOLVER_TYPE, types[k], MAT_FACTOR_LU, get_factor));
        PetscCall(MatSolverTypeRegister(SOLVER_TYPE, types[k], MAT_FACTOR_CHOLESKY, get_factor));
    }
    PetscCall(plu_petsc_watch_preonly());
    PetscFunctionReturn(0);
}
