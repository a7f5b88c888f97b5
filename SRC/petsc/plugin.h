/* plugin.h: what a PETSc factor matrix of type panellu holds, and the operations that fill its table.
 * Invariant: every rank gets the same status from PanelLU, so all ranks take the same branches here. */
#pragma once
#include "panellu_mpi.h"

#include <petsc/private/matimpl.h>

#if !defined(PETSC_USE_REAL_DOUBLE) && !defined(PETSC_USE_REAL_SINGLE)
#error "PanelLU needs a PETSc in single or double precision; build with -DPANELLU_PETSC=OFF"
#elif defined(PETSC_USE_COMPLEX)
#define PLU_PETSC_TYPE (sizeof(PetscReal) == sizeof(double) ? PLU_COMPLEX_DOUBLE : PLU_COMPLEX_FLOAT)
#else
#define PLU_PETSC_TYPE (sizeof(PetscReal) == sizeof(double) ? PLU_DOUBLE : PLU_FLOAT)
#endif

enum { PLU_PETSC_TEXT = 512 };

typedef struct {
    plu_solver *solver;
    PetscBool raises;              /* failures are PETSc errors, as MatSetErrorIfFailure asks */
    PetscBool shifted;             /* the caller has asked for a shift, and so takes any x from a singular matrix */
    PetscInt null_vectors;         /* those that PanelLU has been given */
    plu_status status;             /* of the last factorization or solve */
    char message[PLU_PETSC_TEXT];  /* what went with it */
    char settings[PLU_PETSC_TEXT]; /* those taken from PETSc's options */
} plu_petsc;

/* The rank's rows of `cols` packed vectors. */
static inline plu_dense plu_petsc_columns(Mat factor, PetscInt cols, const PetscScalar *values) {
    return (plu_dense){.rows = factor->rmap->n, .cols = cols, .values = (void *)values, .type = PLU_PETSC_TYPE};
}

PetscErrorCode plu_petsc_factor(Mat factor, Mat a, const MatFactorInfo *info);
/* Keeps a status and its message for -ksp_view, and shows them to -info. */
PetscErrorCode plu_petsc_note(Mat factor, plu_status status, const char *message);
/* Raises the failure last noted, if the caller wants errors. */
PetscErrorCode plu_petsc_raise(Mat factor);

/* Hands A's null spaces to PanelLU, or takes the earlier ones back. */
PetscErrorCode plu_petsc_set_null_space(Mat factor, Mat a, plu_status *status);

PetscErrorCode plu_petsc_solve(Mat factor, Vec b, Vec x);
PetscErrorCode plu_petsc_solve_transpose(Mat factor, Vec b, Vec x);
PetscErrorCode plu_petsc_solve_many(Mat factor, Mat b, Mat x);
PetscErrorCode plu_petsc_solve_many_transpose(Mat factor, Mat b, Mat x);

PetscErrorCode plu_petsc_view(Mat factor, PetscViewer viewer);
PetscErrorCode plu_petsc_get_info(Mat factor, MatInfoType scope, MatInfo *info);
