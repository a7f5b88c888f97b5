/* ldlt.h: the steps of a block L D L^* on tiles, by the rule of base/symmetric_pivot.h, with the manners of dense.h.
 * Here * and "mirror" conjugate if the factors are Hermitian. */
#pragma once
#include "cpu/dense.h"

typedef struct {
    const plu_micro *micro;
    bool hermitian;
    plu_scalar *workspace; /* the calling thread's, of plu_ldlt_scalars */
} plu_ldlt;

/* For updates of at most so many columns, by tiles of at most so many pivots. Factoring needs half of each. */
static inline int64_t plu_ldlt_scalars(int columns, int pivots) { return plu_round_up(columns + 8, 8) * pivots; }

/* Reads the lower triangle, and the pairs that the record plans. */
void PLU_NAME(ldlt_factor)(const plu_ldlt *f, const plu_diagonal *d, plu_pivoting pivoting);
/* Turns m rows of the front, from below the tile, into the transpose of their columns of U = D L^*. */
void PLU_NAME(ldlt_trsm)(const plu_ldlt *f, const plu_diagonal *d, int m, plu_scalar *x, int64_t ldx);
/* Applies D^-1 to each of the m rows of X, and mirrors it. That makes L of the above, and is the middle of a solve. */
void PLU_NAME(ldlt_divide)(bool hermitian, const plu_diagonal *d, int m, plu_scalar *x, int64_t ldx);
/* A product whose B is given as n rows of L, and stands for their columns of U. With `lower`, C begins on the front's
 * diagonal, and entries above that may be left as they are. */
void PLU_NAME(ldlt_update)(const plu_ldlt *f, const plu_diagonal *d, const plu_product *p, bool lower);
