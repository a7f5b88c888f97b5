/* blas.h: the BLAS routines in use, for the scalar type being compiled. Matrices are stored by columns. */
#pragma once
#include "base/scalar.h"

void PLU_BLAS(gemm)(const char *, const char *, const int *, const int *, const int *, const plu_scalar *,
                    const plu_scalar *, const int *, const plu_scalar *, const int *, const plu_scalar *, plu_scalar *,
                    const int *);

/* C = alpha op(A) op(B) + beta C, where an op is 'N' or 'T'. */
static inline void plu_gemm(char op_a, char op_b, int m, int n, int k, plu_scalar alpha, const plu_scalar *a, int lda,
                            const plu_scalar *b, int ldb, plu_scalar beta, plu_scalar *c, int ldc) {
    if (m > 0 && n > 0) PLU_BLAS(gemm)(&op_a, &op_b, &m, &n, &k, &alpha, a, &lda, b, &ldb, &beta, c, &ldc);
}
