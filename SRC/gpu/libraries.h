/* libraries.h: a GPU space's own streams, and the cuBLAS and cuSOLVER handles that work on them.
 * Each is made when first asked for, and lasts as long as the space. */
#pragma once
#include "gpu/device.h"
#include "gpu/routines.h"
#include "gpu/steps.h"

struct plu_libraries {
    plu_routines call;
    cudaStream_t streams[PLU_STREAMS];
    cudaEvent_t event;
    cublasHandle_t blas;
    void *blas_work[PLU_STREAMS];
    cusolverDnHandle_t solvers[PLU_STREAMS]; /* one cannot serve two streams at once */
};

/* Each mask has a bit for each stream that is to exist, to call cuBLAS, to call cuSOLVER. */
plu_status plu_libraries_open(plu_space *space, uint32_t streams, uint32_t blas_streams, uint32_t getrf_streams);
void plu_libraries_close(plu_space *space);
/* Points the cuBLAS handle at a stream. */
plu_status plu_libraries_use_blas(plu_space *space, int stream);
/* Makes `stream` wait for all that `other` has been given so far. */
plu_status plu_libraries_wait(plu_space *space, cudaStream_t stream, cudaStream_t other);

plu_status plu_blas_status(plu_space *space, cublasStatus_t error, const char *what);
plu_status plu_solver_status(plu_space *space, cusolverStatus_t error, const char *what);
