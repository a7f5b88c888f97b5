/* library_calls.h: the cuBLAS and cuSOLVER routines that we use, for arrays of a type known at run time. */
#pragma once
#include "base/type.h"
#include "gpu/libraries.h"

typedef struct {
    cusolverStatus_t (*getrf_work)(const plu_libraries *l, int stream, int order, void *a, int ld, int *scalars);
    /* Without interchanges. */
    cusolverStatus_t (*getrf)(const plu_libraries *l, int stream, int order, void *a, int ld, void *work, int *info);
    /* A lower triangle has a unit diagonal. */
    cublasStatus_t (*trsm)(const plu_libraries *l, cublasSideMode_t side, cublasFillMode_t fill, cublasOperation_t op,
                           int rows, int cols, const void *a, int lda, void *b, int ldb);
    /* C -= A op(B) */
    cublasStatus_t (*gemm)(const plu_libraries *l, cublasOperation_t op, int rows, int cols, int depth, const void *a,
                           int lda, const void *b, int ldb, void *c, int ldc);
} plu_library_calls;

#define PLU_DECLARE(t) extern const plu_library_calls plu_##t##library_calls;
PLU_EACH_TYPE(PLU_DECLARE)
#undef PLU_DECLARE
