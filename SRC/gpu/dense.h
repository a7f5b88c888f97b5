/* dense.h: the launchers behind the GPU's table of backend/tile_steps.h, in a table per scalar type.
 * A factored tile has the record of base/pivot.h. Its interchanges are also made to the left of each window, so that
 * P A = L U and one cuBLAS trsm applies the whole of L. Only this table reads such an L. */
#pragma once
#include "backend/tile_steps.h"
#include "base/type.h"
#include "gpu/factors.h"

#include <cuda_runtime_api.h>

typedef struct {
    /* Factors the window that starts at `pivot`, and solves the rest of the tile's rows and columns against it. Of the
     * tree only the rule and the tally are used. */
    cudaError_t (*window)(const plu_device_lu *lu, const plu_pivot_tile *d, int32_t pivot, int32_t position,
                          bool ends_root, cudaStream_t stream);
    /* Makes the tile's interchanges in `count` vectors, or takes them back. Entry k of vector v is
     * x[k * step + v * pitch]. */
    cudaError_t (*interchange)(const plu_pivot_tile *d, bool undo, int32_t count, void *x, int64_t step, int64_t pitch,
                               cudaStream_t stream);
    cudaError_t (*divide)(const plu_pivot_tile *d, bool hermitian, int32_t m, plu_dense_tile x, cudaStream_t stream);
    /* For m x n entries. */
    cudaError_t (*transpose)(int32_t m, int32_t n, plu_dense_tile x, plu_dense_tile to, cudaStream_t stream);
    cudaError_t (*conjugate)(int32_t m, int32_t n, plu_dense_tile x, cudaStream_t stream);
    cudaError_t (*move)(bool add, int32_t m, int32_t n, plu_selection from, plu_selection to, cudaStream_t stream);
    cudaError_t (*scatter)(int64_t count, const int64_t *offsets, const void *values, void *to, cudaStream_t stream);
} plu_dense_launchers;

#define PLU_DECLARE(t) extern const plu_dense_launchers plu_##t##dense_launchers;
PLU_EACH_TYPE(PLU_DECLARE)
#undef PLU_DECLARE
