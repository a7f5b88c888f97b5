/* collective.cu: see collective.h. CUB takes the thread's last CUDA error for its own, so one that the caller's program
 * has left is cleared first. */
#include "gpu/collective.h"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

cudaError_t plu_launch_prefix_sums(void *workspace, size_t *bytes, int64_t *values, int64_t count, int64_t *greatest,
                                   cudaStream_t stream) {
    size_t for_maximum = *bytes, for_sums = *bytes;
    (void)cudaGetLastError();
    cudaError_t error = cub::DeviceReduce::Max(workspace, for_maximum, values, greatest, count, stream);
    if (!error) error = cub::DeviceScan::ExclusiveSum(workspace, for_sums, values, values, count, stream);
    *bytes = for_maximum > for_sums ? for_maximum : for_sums;
    return error;
}

cudaError_t plu_launch_sort_by_key(void *workspace, size_t *bytes, int64_t *const keys[2], int32_t *const values[2],
                                   int64_t count, int bits, int *sorted, cudaStream_t stream) {
    cub::DoubleBuffer<int64_t> key(keys[0], keys[1]);
    cub::DoubleBuffer<int32_t> value(values[0], values[1]);
    (void)cudaGetLastError();
    cudaError_t error = cub::DeviceRadixSort::SortPairs(workspace, *bytes, key, value, count, 0, bits, stream);
    *sorted = key.selector;
    return error;
}
