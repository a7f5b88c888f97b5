/* library_calls.c: one scalar type's table of library_calls.h. */
#include "gpu/library_calls.h"

#include "base/scalar.h"

#if defined(PLU_SCALAR_D)
#define CUDA_NAME(library, f) library##D##f
#elif defined(PLU_SCALAR_S)
#define CUDA_NAME(library, f) library##S##f
#elif defined(PLU_SCALAR_Z)
#define CUDA_NAME(library, f) library##Z##f
#else
#define CUDA_NAME(library, f) library##C##f
#endif

static _Alignas(16) const plu_scalar ONE = 1, MINUS_ONE = -1;

static cusolverStatus_t getrf_work(const plu_libraries *l, int stream, int order, void *a, int ld, int *scalars) {
    return l->call.CUDA_NAME(cusolverDn, getrf_bufferSize)(l->solvers[stream], order, order, a, ld, scalars);
}

static cusolverStatus_t getrf(const plu_libraries *l, int stream, int order, void *a, int ld, void *work, int *info) {
    return l->call.CUDA_NAME(cusolverDn, getrf)(l->solvers[stream], order, order, a, ld, work, NULL, info);
}

static cublasStatus_t trsm(const plu_libraries *l, cublasSideMode_t side, cublasFillMode_t fill, cublasOperation_t op,
                           int rows, int cols, const void *a, int lda, void *b, int ldb) {
    cublasDiagType_t diagonal = fill == CUBLAS_FILL_MODE_LOWER ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
    return l->call.CUDA_NAME(cublas, trsm)(l->blas, side, fill, op, diagonal, rows, cols, (const void *)&ONE, a, lda, b,
                                           ldb);
}

static cublasStatus_t gemm(const plu_libraries *l, cublasOperation_t op, int rows, int cols, int depth, const void *a,
                           int lda, const void *b, int ldb, void *c, int ldc) {
    return l->call.CUDA_NAME(cublas, gemm)(l->blas, CUBLAS_OP_N, op, rows, cols, depth, (const void *)&MINUS_ONE, a,
                                           lda, b, ldb, (const void *)&ONE, c, ldc);
}

const plu_library_calls PLU_NAME(library_calls) = {getrf_work, getrf, trsm, gemm};
