// device_reduce.cuh: a stand-in for CUB's maximum.
#pragma once
#include "stand_in.cuh"

#include <algorithm>
#include <limits>

namespace cub {

struct DeviceReduce {
    template <class T>
    static void maximum(const T *in, T *out, int64_t count) {
        *out = count > 0 ? *std::max_element(in, in + count) : std::numeric_limits<T>::lowest();
    }

    template <class T>
    static cudaError_t Max(void *workspace, size_t &bytes, T *in, T *out, int64_t count, cudaStream_t stream) {
        return stand_in(workspace, bytes, 1 + static_cast<size_t>(count), stream, maximum<T>, in, out, count);
    }
};

} // namespace cub
