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
    PetscCall(PetscFree(factor->data));
    PetscCall(PetscObjectComposeFunction((PetscObject)factor, "MatFactorGetSolverType_C", NULL));
    PetscFunctionReturn(0);
}

/* PetscOptionsString finds the enclosing block through a variable of this name. */
static PetscErrorCode read_option(PetscOptionItems *PetscOptionsObject, Mat factor, int index) {
    plu_petsc *p = factor->data;
    const char *fallback = NULL, *help = NULL, *name = plu_option_at(index, &fallback, &help);
    char flag[PLU_PETSC_TEXT], value[PLU_PETSC_TEXT] = "";
    PetscBool given = PETSC_FALSE;
    PetscFunctionBegin;
    (void)snprintf(flag, sizeof flag, "-mat_%s_%s", SOLVER_TYPE, name);
    PetscCall(PetscOptionsString(flag, help, "plu_set", fallback, value, sizeof value, &given));
    if (!given) PetscFunctionReturn(0);
    PetscCheck(plu_set(p->solver, name, value) == PLU_OK, PetscObjectComm((PetscObject)factor), PETSC_ERR_ARG_WRONG,
               "%s: %s", flag, plu_message(p->solver));
    size_t used = strlen(p->settings);
    PetscCall(PetscSNPrintf(p->settings + used, sizeof p->settings - used, " %s=%s", name, value));
    PetscFunctionReturn(0);
}

/* The analysis waits for the numeric step, since scaling and matching need the values. */
static PetscErrorCode read_options(Mat factor, Mat a, IS rows, IS cols, const MatFactorInfo *info) {
    plu_petsc *p = factor->data;
    PetscFunctionBegin;
    (void)rows, (void)cols, (void)info;
    p->settings[0] = '\0';
    /* A PC may have made the factor before it had its prefix. */
    if (!((PetscObject)factor)->prefix) PetscCall(MatSetOptionsPrefix(factor, a->factorprefix));
    PetscOptionsBegin(PetscObjectComm((PetscObject)factor), ((PetscObject)factor)->prefix, "PanelLU options", "Mat");
    for (int k = 0; plu_option_at(k, NULL, NULL); k++) PetscCall(read_option(PetscOptionsObject, factor, k));
    PetscOptionsEnd();
    PetscFunctionReturn(0);
}

static PetscErrorCode create_solver(Mat factor) {
    MPI_Comm comm = PetscObjectComm((PetscObject)factor);
    PetscMPIInt ranks = 0;
    plu_petsc *p = NULL;
    PetscFunctionBegin;
    PetscCall(PetscNew(&p));
    factor->data = p;
    PetscCallMPI(MPI_Comm_size(comm, &ranks));
    plu_status status = ranks > 1 ? plu_create_mpi(comm, &p->solver) : plu_create(&p->solver);
    PetscCheck(status == PLU_OK, comm, PETSC_ERR_LIB, "PanelLU: %s", plu_message(p->solver));
    PetscFunctionReturn(0);
}

static void fill_table(MatOps ops) {
    ops->lufactorsymbolic = read_options;
    ops->lufactornumeric = plu_petsc_factor;
    ops->solve = plu_petsc_solve;
    ops->solvetranspose = plu_petsc_solve_transpose;
    ops->matsolve = plu_petsc_solve_many;
    ops->matsolvetranspose = plu_petsc_solve_many_transpose;
    ops->getinfo = plu_petsc_get_info;
    ops->view = plu_petsc_view;
    ops->destroy = destroy;
}

static PetscErrorCode get_factor(Mat a, MatFactorType type, Mat *result) {
    MPI_Comm comm = PetscObjectComm((PetscObject)a);
    PetscBool congruent = PETSC_FALSE;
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
    fill_table(factor->ops);
    factor->factortype = type;
    factor->trivialsymbolic = factor->preallocated = factor->assembled = PETSC_TRUE;
    PetscCall(create_solver(factor));
    PetscFunctionReturn(0);
}

/* PETSc derives this name from the name of the library's file. */
PETSC_EXTERN PetscErrorCode PetscDLLibraryRegister_panellu_petsc(void) {
    static const MatType types[] = {MATSEQAIJ, MATMPIAIJ, MATSEQBAIJ, MATMPIBAIJ};
    PetscFunctionBegin;
    /* Registering first would hide PETSc's own solver types. */
    PetscCall(MatInitializePackage());
    for (size_t k = 0; k < sizeof types / sizeof *types; k++)
        PetscCall(MatSolverTypeRegister(SOLVER_TYPE, types[k], MAT_FACTOR_LU, get_factor));
    PetscFunctionReturn(0);
}
