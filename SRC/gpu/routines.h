/* routines.h: the entry points of cuBLAS and cuSOLVER, which are loaded when a plan first needs them. Linked, they
 * would take up to 250 MB of resident memory in every process, even in one that never uses the GPU. */
#pragma once
#include "base/context.h"

#include <cusolverDn.h>

#define PLU_IN_EACH_TYPE(X, library, f) X(library##S##f) X(library##D##f) X(library##C##f) X(library##Z##f)
#define PLU_CUBLAS_ROUTINES(X)                                                                                         \
    X(cublasCreate)                                                                                                    \
    X(cublasDestroy)                                                                                                   \
    X(cublasSetStream)                                                                                                 \
    X(cublasSetWorkspace) X(cublasGetStatusString) PLU_IN_EACH_TYPE(X, cublas, trsm) PLU_IN_EACH_TYPE(X, cublas, gemm)
#define PLU_CUSOLVER_ROUTINES(X)                                                                                       \
    X(cusolverDnCreate)                                                                                                \
    X(cusolverDnDestroy)                                                                                               \
    X(cusolverDnSetStream) PLU_IN_EACH_TYPE(X, cusolverDn, getrf_bufferSize) PLU_IN_EACH_TYPE(X, cusolverDn, getrf)

#define PLU_POINTER(routine) __typeof__(routine) *(routine);
typedef struct {
    PLU_CUBLAS_ROUTINES(PLU_POINTER)
    PLU_CUSOLVER_ROUTINES(PLU_POINTER)
} plu_routines;
#undef PLU_POINTER

/* Each sets all of one library's pointers, or fails. A library stays loaded, so the pointers never go stale. */
plu_status plu_load_cublas(plu_context *context, plu_routines *routines);
plu_status plu_load_cusolver(plu_context *context, plu_routines *routines);
