/* null_space.h: the null vectors that a caller gave, and orthonormal bases made from them. */
#pragma once
#include "solver/vectors.h"

enum { PLU_RIGHT, PLU_LEFT };

typedef struct {
    int64_t rows, count;            /* count is 0 if there are none */
    double _Complex *given[2];      /* by side, on the host; the left is NULL if it is the right */
    plu_workspace workspaces[2][2]; /* by side, and by whether they are conjugated */
    plu_block bases[2][2];          /* likewise; a basis without columns is not yet made */
    plu_number *coefficients;       /* scratch, for `count` */
} plu_null_space;

/* The bases for a solve with op(A): b has to be orthogonal to `of_b`, and x is made orthogonal to `of_x`. */
typedef struct {
    plu_block of_b, of_x;
    plu_number *coefficients;
} plu_projection;

/* The projection has no columns if there is no null space. */
plu_status plu_null_space_for(plu_null_space *null, const plu_vectors *v, plu_transpose op, plu_projection *projection);
/* Takes from each column of x its components along the basis. */
plu_status plu_project(const plu_vectors *v, const plu_block *basis, plu_number *coefficients, const plu_block *x);
/* Projects onto the range. A column of which less than its own rounding is left becomes zero. */
plu_status plu_project_rhs(const plu_vectors *v, const plu_projection *projection, const plu_block *b);
/* Makes the last column a unit vector orthogonal to the others, which are orthonormal. Gives its norm before and after
 * they were taken from it; it is not normalized if the latter is zero. */
plu_status plu_orthonormalize_last(const plu_vectors *v, const plu_block *basis, plu_number *coefficients,
                                   double norms[2]);
/* Frees the bases, which belong to one kind of vector; the second frees everything. */
void plu_null_space_forget_bases(plu_null_space *null);
void plu_null_space_free(plu_context *context, plu_null_space *null);
