/* cusolverDn.h: the part of cuSOLVER that the emulator provides. */
#pragma once
#include <cublas_v2.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cusolverDnContext *cusolverDnHandle_t;
typedef enum {
    CUSOLVER_STATUS_SUCCESS = 0,
    CUSOLVER_STATUS_NOT_INITIALIZED = 1,
    CUSOLVER_STATUS_ALLOC_FAILED = 2,
    CUSOLVER_STATUS_INVALID_VALUE = 3,
    CUSOLVER_STATUS_EXECUTION_FAILED = 6
} cusolverStatus_t;

cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t *handle);
cusolverStatus_t cusolverDnDestroy(cusolverDnHandle_t handle);
cusolverStatus_t cusolverDnSetStream(cusolverDnHandle_t handle, cudaStream_t stream);

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type */
#define EMULATOR_GETRF_SIZE(P, T)                                                                                      \
    cusolverStatus_t cusolverDn##P##getrf_bufferSize(cusolverDnHandle_t handle, int m, int n, T *a, int lda, int *items)
/* No rows are interchanged if `pivots` is NULL. */
#define EMULATOR_GETRF(P, T)                                                                                           \
    cusolverStatus_t cusolverDn##P##getrf(cusolverDnHandle_t handle, int m, int n, T *a, int lda, T *work,             \
                                          int *pivots, int *info)
/* NOLINTEND(bugprone-macro-parentheses) */
#define EMULATOR_DECLARE_GETRF(P, T)                                                                                   \
    EMULATOR_GETRF_SIZE(P, T);                                                                                         \
    EMULATOR_GETRF(P, T);
EMULATOR_SCALARS(EMULATOR_DECLARE_GETRF)

#ifdef __cplusplus
}
#endif
