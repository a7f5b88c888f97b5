// stand_in.cuh: what the stand-ins for CUB share. Each runs as a kernel of one thread, and so in its stream's order.
#pragma once
#include <gpu/hardware.cuh>

namespace cub {

// Follows CUB's rule for the workspace, and spoils all of it, so that one too small or in other use shows.
template <class... Parameters, class... Arguments>
cudaError_t stand_in(void *workspace, size_t &bytes, size_t needed, cudaStream_t stream, void (*kernel)(Parameters...),
                     Arguments... arguments) {
    if (!workspace) {
        bytes = needed;
        return cudaSuccess;
    }
    if (bytes < needed) return cudaErrorInvalidValue;
    cudaError_t error = cudaMemsetAsync(workspace, 0xff, needed, stream);
    return error ? error : plu_launch(kernel, dim3(1), dim3(1), 0, stream, arguments...);
}

} // namespace cub
