// device_scan.cuh: a stand-in for CUB's prefix sums.
#pragma once
#include "stand_in.cuh"

namespace cub {

struct DeviceScan {
    template <class T>
    static void scan(const T *in, T *out, int64_t count) {
        T sum = 0;
        for (int64_t i = 0; i < count; i++) {
            T value = in[i];
            out[i] = sum;
            sum += value;
        }
    }

    template <class T>
    static cudaError_t ExclusiveSum(void *workspace, size_t &bytes, T *in, T *out, int64_t count, cudaStream_t stream) {
        return stand_in(workspace, bytes, 1023 + static_cast<size_t>(count) / 64, stream, scan<T>, in, out, count);
    }
};

} // namespace cub
