/* gpu.h: all that the rest of the library sees of the GPU. A build without CUDA has these functions too. */
#pragma once
#include "analyze/plan.h"
#include "backend/tile_steps.h"
#include "matrix/kernels.h"

/* A space on the calling thread's current device, on the default stream. PLU_ERR_DEVICE says why there is none. */
plu_status plu_gpu_open(plu_context *context, plu_space *space);
/* Makes the GPU of a machine's `neighbour`-th rank the current one, unless the thread has chosen or used one. */
void plu_gpu_claim(int neighbour);
/* PLU_ERR_NOMEM unless the device has this many bytes free. */
plu_status plu_gpu_require(plu_space *space, int64_t bytes);
/* Bytes held by the cuBLAS and cuSOLVER handles of an open GPU space. */
int64_t plu_gpu_library_bytes(const plu_space *space);
/* Loads those libraries ahead of time, if an LU of so many flops would call them. */
void plu_gpu_load_libraries_for(const plu_space *space, double flops);

/* The pattern of a square view on the device, which stays there. It has no arrays unless the view is a faultless CSR
 * with both triangles and ascending columns. */
plu_status plu_gpu_import_pattern(plu_space *space, const plu_sparse *view, plu_csr *a);
/* Uploads a graph. NULL if the host had better build its tree, as when the device has no room. */
plu_tree_builder *plu_gpu_tree_builder(plu_space *space, const plu_graph *graph);

const plu_kernels *plu_gpu_kernels(plu_type type);
PLU_INTERNAL const plu_backend *plu_gpu_backend(plu_type factor_type);
PLU_INTERNAL const plu_tile_steps *plu_gpu_tile_steps(plu_type factor_type);
