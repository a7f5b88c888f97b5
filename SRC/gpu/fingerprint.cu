/* fingerprint.cu: the digest of base/fingerprint.h, on the device. */
#include <gpu/hardware.cuh>

#include "base/fingerprint.h"

namespace {

__global__ void fingerprint(const uint32_t *words, int64_t count, int64_t position, unsigned long long *sums) {
    uint64_t low = 0, high = 0;
    int64_t stride = (int64_t)gridDim.x * blockDim.x;
#pragma unroll 4
    for (int64_t k = (int64_t)blockIdx.x * blockDim.x + threadIdx.x; k < count; k += stride)
        plu_fingerprint_add(&low, &high, position + k, words[k]);
    for (int distance = 16; distance > 0; distance /= 2) {
        low += __shfl_xor_sync(0xffffffffU, low, distance);
        high += __shfl_xor_sync(0xffffffffU, high, distance);
    }
    if (threadIdx.x % 32 == 0)
        atomicAdd(&sums[0], (unsigned long long)low), atomicAdd(&sums[1], (unsigned long long)high);
}

} // namespace

extern "C" cudaError_t plu_launch_fingerprint(const uint32_t *words, int64_t count, int64_t position, uint64_t *sums,
                                              cudaStream_t stream) {
    int64_t blocks = (count + 1023) / 1024;
    return plu_launch(fingerprint, (unsigned)(blocks < 1024 ? blocks : 1024), 256, 0, stream, words, count, position,
                      (unsigned long long *)sums);
}
