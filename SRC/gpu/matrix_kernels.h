/* matrix_kernels.h: the launchers behind the GPU's table of matrix/kernels.h. Results go to zeroed device memory. */
#pragma once
#include "base/type.h"
#include "matrix/kernels.h"

#include <cuda_runtime_api.h>

enum { PLU_DOT_BLOCKS = 256, PLU_ROW_CHUNKS = 4096, PLU_RESIDUAL_COLUMNS = 32 };

/* Of each kind of fault, the complement of the first index, so that zero means none. */
typedef struct {
    unsigned long long not_finite, zero_row, zero_col;
    unsigned long long changed, weak;     /* a row whose scale did; one whose diagonal entry is */
    unsigned long long plain, conjugated; /* the entries of a plu_asymmetry */
} plu_device_faults;

/* Where the pieces of long rows meet; see rows.cuh. */
typedef struct {
    int arrivals[PLU_ROW_CHUNKS];
    double partial[PLU_ROW_CHUNKS][2][4] __attribute__((aligned(16)));
} plu_row_pieces;

/* Of a walk over the rows. All before the pieces' partial results must be zero. */
typedef struct {
    plu_device_faults faults;
    plu_residual_norms norms[PLU_RESIDUAL_COLUMNS];
    plu_row_pieces pieces;
} plu_row_workspace;

typedef struct {
    cudaError_t (*gather_values)(const plu_value_map *map, const void *source, void *values, cudaStream_t stream);
    /* a->col_scale must be zero. */
    cudaError_t (*equilibrate)(const plu_scaled *a, const double *col_start, bool scale, plu_row_workspace *work,
                               cudaStream_t stream);
    cudaError_t (*rescale_rows)(const plu_scaled *a, int32_t own, plu_row_workspace *work, cudaStream_t stream);
    cudaError_t (*find_asymmetry)(const plu_scaled *a, plu_row_workspace *work, cudaStream_t stream);
    cudaError_t (*find_weak)(const plu_scaled *a, double threshold, plu_row_workspace *work, cudaStream_t stream);
    cudaError_t (*residual)(const plu_residual_job *job, plu_row_workspace *work, cudaStream_t stream);
    cudaError_t (*multiply)(const plu_csr *a, bool conjugate, double alpha, const void *x, double beta, void *y,
                            plu_row_workspace *work, cudaStream_t stream);
    /* `blocks` partial sums for each column. */
    cudaError_t (*dots)(const plu_block *v, const void *x, int blocks, plu_number *partial, cudaStream_t stream);
    cudaError_t (*combine)(const plu_block *v, const plu_number *c, double beta, void *y, cudaStream_t stream);
    cudaError_t (*scale)(int64_t n, const double *d, bool divide, const void *x, void *y, cudaStream_t stream);
    cudaError_t (*correct)(int64_t n, double noise, const double *unit, const void *x, void *dx, cudaStream_t stream);
} plu_matrix_launchers;

#define PLU_DECLARE(t) extern const plu_matrix_launchers plu_##t##matrix_launchers;
PLU_EACH_TYPE(PLU_DECLARE)
#undef PLU_DECLARE
