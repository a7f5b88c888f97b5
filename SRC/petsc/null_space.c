/* null_space.c: turns a matrix's MatNullSpace objects into PanelLU's null vectors.
 * PanelLU needs both sides, and PETSc programs often attach one. That one stands for the other if A annihilates it from
 * there too. Otherwise PanelLU is given none, and solves the systems that are consistent. */
#include "plugin.h"

enum { RIGHT, LEFT, ROUNDINGS = 32 };

typedef struct {
    PetscBool has_constant;
    PetscInt count; /* the constant included */
    const Vec *vectors;
    PetscBool conjugate; /* they are null vectors of A^T, where PanelLU takes those of A^H */
} basis;

static PetscErrorCode basis_of(MatNullSpace space, PetscBool conjugate, basis *b) {
    PetscFunctionBegin;
    *b = (basis){.conjugate = conjugate};
    if (space) PetscCall(MatNullSpaceGetVecs(space, &b->has_constant, &b->count, &b->vectors));
    if (b->has_constant) b->count++;
    PetscFunctionReturn(0);
}

/* VecCopy would refuse a nested vector. */
static PetscErrorCode copy_entries(Vec from, Vec to) {
    const PetscScalar *values = NULL;
    PetscScalar *copy = NULL;
    PetscInt rows = 0;
    PetscFunctionBegin;
    PetscCall(VecGetLocalSize(from, &rows));
    PetscCall(VecGetArrayRead(from, &values));
    PetscCall(VecGetArrayWrite(to, &copy));
    for (PetscInt i = 0; i < rows; i++) copy[i] = values[i];
    PetscCall(VecRestoreArrayWrite(to, &copy));
    PetscCall(VecRestoreArrayRead(from, &values));
    PetscFunctionReturn(0);
}

static PetscErrorCode get_vector(const basis *b, PetscInt k, Vec v) {
    PetscFunctionBegin;
    PetscCall(b->has_constant && k == b->count - 1 ? VecSet(v, 1) : copy_entries(b->vectors[k], v));
    if (b->conjugate) PetscCall(VecConjugate(v));
    PetscFunctionReturn(0);
}

/* Copies the basis into packed columns, and clears *valid unless they are null vectors of that side of A. */
static PetscErrorCode gather(Mat a, int side, const basis *b, PetscScalar *columns, PetscBool *valid) {
    Vec v = NULL, image = NULL;
    PetscReal norm = 0, size = 0, rest = 0;
    PetscFunctionBegin;
    PetscCall(MatCreateVecs(a, &v, &image));
    PetscCall(MatNorm(a, NORM_INFINITY, &norm));
    for (PetscInt k = 0; k < b->count; k++) {
        const PetscScalar *values = NULL;
        PetscCall(get_vector(b, k, v));
        PetscCall(side == RIGHT ? MatMult(a, v, image) : MatMultHermitianTranspose(a, v, image));
        PetscCall(VecNorm(v, NORM_INFINITY, &size));
        PetscCall(VecNorm(image, NORM_INFINITY, &rest));
        if (!(size > 0 && rest <= ROUNDINGS * PETSC_MACHINE_EPSILON * norm * size)) *valid = PETSC_FALSE;
        PetscCall(VecGetArrayRead(v, &values));
        for (PetscInt i = 0; i < a->rmap->n; i++) *columns++ = values[i];
        PetscCall(VecRestoreArrayRead(v, &values));
    }
    PetscCall(VecDestroy(&v));
    PetscCall(VecDestroy(&image));
    PetscFunctionReturn(0);
}

static PetscErrorCode set_bases(Mat factor, Mat a, const basis *right, const basis *left, plu_status *status) {
    plu_petsc *p = factor->data;
    PetscScalar *columns[2] = {NULL, NULL};
    PetscBool valid = PETSC_TRUE;
    size_t room = (size_t)a->rmap->n * (size_t)right->count + 1;
    PetscFunctionBegin;
    PetscCall(PetscMalloc2(room, &columns[RIGHT], room, &columns[LEFT]));
    PetscCall(gather(a, RIGHT, right, columns[RIGHT], &valid));
    PetscCall(gather(a, LEFT, left, columns[LEFT], &valid));
    const plu_dense views[] = {plu_petsc_columns(factor, right->count, columns[RIGHT]),
                               plu_petsc_columns(factor, left->count, columns[LEFT])};
    if (valid) *status = plu_set_null_space(p->solver, &views[RIGHT], &views[LEFT]);
    if (valid && *status == PLU_OK) p->null_vectors = right->count;
    PetscCall(PetscFree2(columns[RIGHT], columns[LEFT]));
    PetscFunctionReturn(0);
}

PetscErrorCode plu_petsc_set_null_space(Mat factor, Mat a, MatNullSpace of_a, MatNullSpace of_transpose,
                                        plu_status *status) {
    plu_petsc *p = factor->data;
    basis right = {0}, left = {0};
    PetscFunctionBegin;
    if (p->null_vectors > 0) *status = plu_set_null_space(p->solver, NULL, NULL);
    p->null_vectors = 0;
    PetscCall(basis_of(of_a, PETSC_FALSE, &right));
    PetscCall(basis_of(of_transpose, PETSC_TRUE, &left));
    if (left.count == 0) left = right;
    if (right.count == 0) right = left;
    if (right.count > 0 && right.count == left.count) PetscCall(set_bases(factor, a, &right, &left, status));
    PetscFunctionReturn(0);
}
