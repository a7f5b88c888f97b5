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

#define PLU_PETSC_INDEX (sizeof(PetscInt) == sizeof(int64_t) ? PLU_INT64 : PLU_INT32)

enum { PLU_PETSC_TEXT = 512 };

typedef struct {
    plu_solver *solver;
    PetscBool raises;              /* failures are PETSc errors, as MatSetErrorIfFailure asks */
    PetscBool shifted;             /* the caller has asked for a shift, and so takes any x from a singular matrix */
    PetscInt null_vectors;         /* those that PanelLU has been given */
    PetscInt schur_order;          /* 0 without a Schur complement */
    plu_solver *schur_solver;      /* of the Schur complement */
    PetscBool schur_factored;      /* by that solver */
    plu_status status;             /* of the last factorization or solve */
    char message[PLU_PETSC_TEXT];  /* what went with it */
    char settings[PLU_PETSC_TEXT]; /* those taken from PETSc's options */
} plu_petsc;

/* The rank's rows of `cols` packed vectors. */
static inline plu_dense plu_petsc_columns(Mat factor, PetscInt cols, const PetscScalar *values) {
    return (plu_dense){.rows = factor->rmap->n, .cols = cols, .values = (void *)values, .type = PLU_PETSC_TYPE};
}

static inline PetscBool plu_petsc_has_failed(Mat factor) {
    const plu_petsc *p = factor->data;
    return p->status > (p->shifted ? PLU_SINGULAR : PLU_NEAR_SINGULAR) ? PETSC_TRUE : PETSC_FALSE;
}

/* Even on one rank the solver is one of MPI, since only that shares the machine's cores and GPUs with other ranks. */
static inline PetscErrorCode plu_petsc_create_solver(Mat factor, plu_solver **solver) {
    MPI_Comm comm = PetscObjectComm((PetscObject)factor);
    PetscFunctionBegin;
    plu_status status = plu_create_mpi(comm, solver);
    PetscCheck(status == PLU_OK, comm, PETSC_ERR_LIB, "PanelLU: %s", plu_message(*solver));
    PetscFunctionReturn(0);
}

PetscErrorCode plu_petsc_watch_preonly(void);

/* A new reference to A, or to an AIJ copy if its type cannot give rows. */
PetscErrorCode plu_petsc_with_rows(Mat a, Mat *result);
PetscErrorCode plu_petsc_factor_rows(plu_solver *solver, Mat a, plu_status *status);
PetscErrorCode plu_petsc_factor(Mat factor, Mat a, const MatFactorInfo *info);
PetscErrorCode plu_petsc_get_inertia(Mat factor, PetscInt *negative, PetscInt *zero, PetscInt *positive);
/* Keeps a status and its message for -ksp_view, and shows them to -info. */
PetscErrorCode plu_petsc_note(Mat factor, plu_status status, const char *message);
/* Raises the failure last noted, if the caller wants errors. */
PetscErrorCode plu_petsc_raise(Mat factor);

/* Hands A's null spaces to PanelLU, or takes the earlier ones back. */
PetscErrorCode plu_petsc_set_null_space(Mat factor, Mat a, MatNullSpace of_a, MatNullSpace of_transpose,
                                        plu_status *status);

PetscErrorCode plu_petsc_set_schur(Mat factor, IS unknowns);
/* Fills PETSc's Schur complement from new factors. */
PetscErrorCode plu_petsc_form_schur(Mat factor, plu_status *status);
/* Solves the whole system, and notes the outcome. */
PetscErrorCode plu_petsc_solve_by_schur(Mat factor, plu_transpose op, const plu_dense *b, const plu_dense *x);

PetscErrorCode plu_petsc_solve(Mat factor, Vec b, Vec x);
PetscErrorCode plu_petsc_solve_transpose(Mat factor, Vec b, Vec x);
PetscErrorCode plu_petsc_solve_many(Mat factor, Mat b, Mat x);
PetscErrorCode plu_petsc_solve_many_transpose(Mat factor, Mat b, Mat x);

PetscErrorCode plu_petsc_view(Mat factor, PetscViewer viewer);
PetscErrorCode plu_petsc_get_info(Mat factor, MatInfoType scope, MatInfo *info);
