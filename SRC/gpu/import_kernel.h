/* import_kernel.h: the launcher of import_kernel.cu. */
#pragma once
#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    int64_t n, nnz;
    const void *given_start, *given_col;
    bool wide; /* those have 64 bits */
    int base;
    int64_t *start;
    int32_t *col;
} plu_pattern_job;

/* Adds to two counts, which both stay as they are only if the indices are in range and each row's ascend. */
cudaError_t plu_launch_import_pattern(const plu_pattern_job *job, uint64_t *faults, cudaStream_t stream);

#ifdef __cplusplus
}
#endif
