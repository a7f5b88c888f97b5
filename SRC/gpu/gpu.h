/* gpu.h: all that the rest of the library sees of the GPU. A build without CUDA has these functions too. */
#pragma once
#include "analyze/backend.h"
#include "matrix/kernels.h"

/* A space on the calling thread's current device, on the default stream. PLU_ERR_DEVICE says why there is none. */
plu_status plu_gpu_open(plu_context *context, plu_space *space);
/* Bytes held by the cuBLAS and cuSOLVER handles of an open GPU space. */
int64_t plu_gpu_library_bytes(const plu_space *space);

const plu_kernels *plu_gpu_kernels(plu_type type);
const plu_backend *plu_gpu_backend(plu_type factor_type);
