/* runtime.h: what the emulator's files share. One lock covers all of its state, and is held while work runs. */
#pragma once
#include <emulator/block.h>

#include <functional>
#include <mutex>

namespace emulator {

/* The limits of the smallest supported device. */
constexpr int most_threads = 1024, most_shared_bytes = 99 * 1024;

struct Lock : std::lock_guard<std::recursive_mutex> {
    Lock();
};

struct Options {
    bool reverse, eager, unguarded;
};
const Options &options();
/* Whether PANELLU_EMULATOR_FAULT names this way in which a device is unusable. */
bool has_fault(const char *name);

/* Returns `error`, and keeps it for cudaGetLastError. */
cudaError_t report(cudaError_t error);
/* Counts allocations, streams and handles; a program that ends well while it holds any is made to fail. */
void count_resource(int change);

using Action = std::function<void()>;
cudaError_t enqueue(cudaStream_t handle, Action action);
bool is_capturing(cudaStream_t stream);
/* For calls that CUDA forbids during a capture. Spoils the captures that forbid it, and then returns an error. */
cudaError_t unsafe_call();
void finish_all_streams();

/* Device memory can be touched only between open_memory(true) and open_memory(false). */
void open_memory(bool open);
/* Ends the program unless all the bytes lie within one allocation that the device can reach. */
void require_on_device(const char *what, const void *pointer, size_t bytes);
inline size_t extent(size_t width, size_t height, size_t pitch) {
    return width && height ? (height - 1) * pitch + width : 0;
}

} // namespace emulator
