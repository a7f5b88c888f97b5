/* fingerprint.cu: the digest of base/fingerprint.h, on the device. */
#include <gpu/hardware.cuh>

#include "base/fingerprint.h"

namespace {

constexpr int THREADS = 256, WARPS = THREADS / 32, AT_ONCE = 8; /* loads in flight */
constexpr int64_t PIECE = int64_t{THREADS} * AT_ONCE, MOST_BLOCKS = 4096;

/* A block adds to the sums once, because atomic additions to one address take turns. */
__global__ void __launch_bounds__(THREADS) fingerprint(const uint32_t *head, int64_t head_count, const uint32_t *tail,
                                                       int64_t count, unsigned long long *sums) {
    uint64_t low = 0, high = 0, *of_warps = plu_dynamic_shared<uint64_t>();
    for (int64_t first = blockIdx.x * PIECE + threadIdx.x; first < count; first += gridDim.x * PIECE) {
        uint32_t word[AT_ONCE];
#pragma unroll
        for (int64_t t = 0, k = first; t < AT_ONCE; t++, k += THREADS)
            word[t] = k >= count ? 0 : k < head_count ? head[k] : tail[k - head_count];
#pragma unroll
        for (int64_t t = 0; t < AT_ONCE; t++)
            if (first + t * THREADS < count) plu_fingerprint_add(&low, &high, first + t * THREADS, word[t]);
    }
    for (int distance = 16; distance > 0; distance /= 2) {
        low += __shfl_xor_sync(0xffffffffU, low, distance);
        high += __shfl_xor_sync(0xffffffffU, high, distance);
    }
    if (threadIdx.x % 32 == 0) {
        of_warps[threadIdx.x / 32] = low;
        of_warps[WARPS + threadIdx.x / 32] = high;
    }
    __syncthreads();
    if (threadIdx.x >= 2) return;
    unsigned long long sum = 0;
    for (unsigned w = 0; w < WARPS; w++) sum += of_warps[threadIdx.x * WARPS + w];
    atomicAdd(&sums[threadIdx.x], sum);
}

} // namespace

extern "C" cudaError_t plu_load_fingerprint(void) {
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, fingerprint);
}

extern "C" cudaError_t plu_launch_fingerprint(const uint32_t *head, int64_t head_count, const uint32_t *tail,
                                              int64_t tail_count, uint64_t *sums, cudaStream_t stream) {
    const int64_t count = head_count + tail_count, blocks = (count + PIECE - 1) / PIECE;
    return plu_launch(fingerprint, (unsigned)(blocks < MOST_BLOCKS ? blocks : MOST_BLOCKS), THREADS,
                      sizeof(uint64_t) * 2 * WARPS, stream, head, head_count, tail, count, (unsigned long long *)sums);
}
