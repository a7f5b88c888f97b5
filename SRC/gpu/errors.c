/* errors.c: turns what goes wrong in the CUDA runtime into a status and a message. */
#include "gpu/device.h"

plu_status plu_cuda_status(plu_space *space, cudaError_t error, const char *what) {
    if (error == cudaSuccess) return PLU_OK;
    (void)cudaGetLastError(); /* the caller's own CUDA calls must not see our failure */
    return plu_fail(space->context, error == cudaErrorMemoryAllocation ? PLU_ERR_NOMEM : PLU_ERR_DEVICE,
                    "the GPU failed in %s: %s", what, cudaGetErrorString(error));
}

plu_status plu_check_current(plu_space *space) {
    int own = plu_device_of(space)->ordinal, current = own;
    PLU_CHECK(PLU_CUDA(space, cudaGetDevice(&current)));
    if (current == own) return PLU_OK;
    return plu_fail(space->context, PLU_ERR_ARG, "the handle works on CUDA device %d, but device %d is current", own,
                    current);
}
