/* device.cpp: the emulated device as a whole: its options, its attributes and its errors. */
#include "runtime.h"

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unistd.h>

namespace emulator {
namespace {

constexpr int threads_per_multiprocessor = 1536, shared_per_multiprocessor = 100 * 1024;
thread_local cudaError_t last_error;
long resources;

Options read_options(const char *text) {
    Options chosen = {};
    while (text && *(text += strspn(text, ", "))) {
        const size_t length = strcspn(text, ", ");
        const auto is = [&](const char *word) { return strlen(word) == length && !strncmp(text, word, length); };
        if (!is("reverse") && !is("eager") && !is("unguarded"))
            fail("PANELLU_EMULATOR takes reverse, eager and unguarded, not \"%.*s\"", int(length), text);
        chosen.reverse |= is("reverse");
        chosen.eager |= is("eager");
        chosen.unguarded |= is("unguarded");
        text += length;
    }
    return chosen;
}

void check_for_leaks(int status, void *) {
    if (status != 0 || resources == 0) return;
    fprintf(stderr, "CUDA emulator: %ld allocations, streams, events, graphs or handles were never released\n",
            resources);
    fflush(nullptr);
    _exit(EXIT_FAILURE);
}

cudaError_t check_device(int device) {
    if (has_fault("old_driver")) return report(cudaErrorInsufficientDriver);
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (visible && (visible[0] == '\0' || visible[0] == '-')) return report(cudaErrorNoDevice);
    return report(device == 0 ? cudaSuccess : cudaErrorInvalidDevice);
}

int attribute_value(cudaDeviceAttr attribute) {
    switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock: return most_threads;
    case cudaDevAttrMaxSharedMemoryPerBlock: return 48 * 1024;
    case cudaDevAttrWarpSize: return 32;
    case cudaDevAttrMultiProcessorCount: return 4;
    case cudaDevAttrL2CacheSize: return 2 << 20;
    case cudaDevAttrMaxThreadsPerMultiProcessor: return threads_per_multiprocessor;
    case cudaDevAttrComputeCapabilityMajor: return 8;
    case cudaDevAttrComputeCapabilityMinor: return 6;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return shared_per_multiprocessor;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return most_shared_bytes;
    }
    fail("%d is not a device attribute", int(attribute));
}

std::recursive_mutex mutex;

} // namespace

Lock::Lock() : lock_guard(mutex) {}

const Options &options() {
    static const Options chosen = read_options(getenv("PANELLU_EMULATOR"));
    return chosen;
}

bool has_fault(const char *name) {
    const char *fault = getenv("PANELLU_EMULATOR_FAULT");
    return fault && !strcmp(fault, name);
}

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    fputs("CUDA emulator: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    abort();
}

cudaError_t report(cudaError_t error) {
    if (error) last_error = error;
    return error;
}

void count_resource(int change) {
    const Lock lock;
    [[maybe_unused]] static const int registered = on_exit(check_for_leaks, nullptr);
    resources += change;
}

} // namespace emulator

using namespace emulator;

cudaError_t cudaPeekAtLastError() { return last_error; }

cudaError_t cudaGetLastError() {
    const cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

#define NAME_CASE(name, code, text)                                                                                    \
    case name: return #name;
const char *cudaGetErrorName(cudaError_t error) {
    switch (error) { EMULATOR_ERRORS(NAME_CASE) }
    return "unknown";
}

#define TEXT_CASE(name, code, text)                                                                                    \
    case name: return text;
const char *cudaGetErrorString(cudaError_t error) {
    switch (error) { EMULATOR_ERRORS(TEXT_CASE) }
    return "unknown";
}

cudaError_t cudaGetDeviceCount(int *count) {
    const cudaError_t error = check_device(0);
    *count = error ? 0 : 1;
    return error;
}

cudaError_t cudaGetDevice(int *device) { return check_device(*device = 0); }
cudaError_t cudaSetDevice(int device) { return check_device(device); }

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device) {
    *value = attribute_value(attribute);
    return check_device(device);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    if (least) *least = 0;
    if (greatest) *greatest = -5;
    return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *) {
    *attributes = {most_threads};
    return report(has_fault("no_image") ? cudaErrorNoKernelImageForDevice : cudaSuccess);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *, int threads, size_t shared) {
    if (threads < 1) return report(cudaErrorInvalidValue);
    const int by_shared = int(shared_per_multiprocessor / (shared + 1024));
    *blocks = threads > most_threads ? 0 : std::min({16, threads_per_multiprocessor / threads, by_shared});
    return cudaSuccess;
}
