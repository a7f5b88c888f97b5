/* cublas_v2.h: the part of cuBLAS that the emulator provides. Alpha and beta are on the host. */
#pragma once
#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef float2 cuComplex, cuFloatComplex;
typedef double2 cuDoubleComplex;
typedef struct cublasContext *cublasHandle_t;
typedef enum {
    CUBLAS_STATUS_SUCCESS = 0,
    CUBLAS_STATUS_NOT_INITIALIZED = 1,
    CUBLAS_STATUS_ALLOC_FAILED = 3,
    CUBLAS_STATUS_INVALID_VALUE = 7,
    CUBLAS_STATUS_EXECUTION_FAILED = 13
} cublasStatus_t;
typedef enum { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C } cublasOperation_t;
typedef enum { CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT } cublasSideMode_t;
typedef enum { CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER } cublasFillMode_t;
typedef enum { CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT } cublasDiagType_t;

cublasStatus_t cublasCreate_v2(cublasHandle_t *handle);
cublasStatus_t cublasDestroy_v2(cublasHandle_t handle);
cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream);
cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void *workspace, size_t bytes);
const char *cublasGetStatusString(cublasStatus_t status);

#define EMULATOR_SCALARS(X) X(S, float) X(D, double) X(C, cuComplex) X(Z, cuDoubleComplex)
/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type */
#define EMULATOR_GEMM(P, T)                                                                                            \
    cublasStatus_t cublas##P##gemm_v2(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m,    \
                                      int n, int k, const T *alpha, const T *a, int lda, const T *b, int ldb,          \
                                      const T *beta, T *c, int ldc)
#define EMULATOR_TRSM(P, T)                                                                                            \
    cublasStatus_t cublas##P##trsm_v2(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t fill,             \
                                      cublasOperation_t op, cublasDiagType_t diagonal, int m, int n, const T *alpha,   \
                                      const T *a, int lda, T *b, int ldb)
/* NOLINTEND(bugprone-macro-parentheses) */
#define EMULATOR_DECLARE_BLAS(P, T)                                                                                    \
    EMULATOR_GEMM(P, T);                                                                                               \
    EMULATOR_TRSM(P, T);
EMULATOR_SCALARS(EMULATOR_DECLARE_BLAS)

#define cublasCreate cublasCreate_v2
#define cublasDestroy cublasDestroy_v2
#define cublasSetStream cublasSetStream_v2
#define cublasSetWorkspace cublasSetWorkspace_v2
#define cublasSgemm cublasSgemm_v2
#define cublasDgemm cublasDgemm_v2
#define cublasCgemm cublasCgemm_v2
#define cublasZgemm cublasZgemm_v2
#define cublasStrsm cublasStrsm_v2
#define cublasDtrsm cublasDtrsm_v2
#define cublasCtrsm cublasCtrsm_v2
#define cublasZtrsm cublasZtrsm_v2

#ifdef __cplusplus
}
#endif
