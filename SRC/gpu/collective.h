/* collective.h: prefix sums, maxima and sorts on the GPU, by CUB. As in CUB, a call without a workspace only sets
 * `bytes` to the size of the one that it needs. */
#pragma once
#include <cuda_runtime_api.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Replaces the values by their exclusive prefix sums, after writing the greatest of them. */
cudaError_t plu_launch_prefix_sums(void *workspace, size_t *bytes, int64_t *values, int64_t count, int64_t *greatest,
                                   cudaStream_t stream);
/* A stable sort by the keys' lowest bits, which starts from the first array of each pair. `sorted` gets the index of
 * the arrays in which it ends. */
cudaError_t plu_launch_sort_by_key(void *workspace, size_t *bytes, int64_t *const keys[2], int32_t *const values[2],
                                   int64_t count, int bits, int *sorted, cudaStream_t stream);

#ifdef __cplusplus
}
#endif
