/* absent.c: gpu.h for a build without CUDA. No GPU space can be opened, so the tables are never asked for. */
#include "gpu/gpu.h"

int plu_gpu_available(void) { return 0; }

plu_status plu_gpu_open(plu_context *context, plu_space *space) {
    (void)space;
    return plu_fail(context, PLU_ERR_DEVICE, "no GPU can be used: PanelLU was built without CUDA");
}

void plu_gpu_claim(int neighbour) { (void)neighbour; }

plu_status plu_gpu_require(plu_space *space, int64_t bytes) {
    (void)bytes;
    return plu_gpu_open(space->context, space);
}

int64_t plu_gpu_library_bytes(const plu_space *space) {
    (void)space;
    return 0;
}

void plu_gpu_load_libraries_for(const plu_space *space, double flops) {
    (void)space;
    (void)flops;
}

plu_status plu_gpu_import_pattern(plu_space *space, const plu_sparse *view, plu_csr *a) {
    (void)view;
    *a = (plu_csr){0};
    return plu_gpu_open(space->context, space);
}

plu_tree_builder *plu_gpu_tree_builder(plu_space *space, const plu_graph *graph) {
    (void)space;
    (void)graph;
    return NULL;
}

const plu_kernels *plu_gpu_kernels(plu_type type) {
    (void)type;
    return NULL;
}

const plu_backend *plu_gpu_backend(plu_type factor_type) {
    (void)factor_type;
    return NULL;
}

const plu_tile_steps *plu_gpu_tile_steps(plu_type factor_type) {
    (void)factor_type;
    return NULL;
}
