/* memory.cpp: device and pinned memory, and copies between them.
 * A device allocation has pages of its own, between two that always fault. Its own pages fault too while no device
 * work runs, which catches host code that follows a device pointer. */
#include "runtime.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <sys/mman.h>
#include <vector>

#ifdef EMULATOR_ASAN
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes)
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes)
#endif

namespace emulator {
namespace {

constexpr size_t page = 4096, alignment = 256, device_bytes = size_t(4) << 30;

struct Allocation {
    char *start;
    size_t bytes;
    char *pages; /* NULL for pinned memory */
    size_t page_bytes;
};
std::map<const void *, Allocation> allocations;
size_t used_bytes;

size_t round_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

const Allocation *find(const void *pointer) {
    auto next = allocations.upper_bound(pointer);
    if (next == allocations.begin()) return nullptr;
    const Allocation &found = (--next)->second;
    return pointer < found.start + found.bytes ? &found : nullptr;
}

bool on_device(const void *pointer) {
    const Allocation *allocation = find(pointer);
    return allocation && allocation->pages;
}

void protect(const Allocation &allocation, bool open) {
    if (mprotect(allocation.pages, allocation.page_bytes, open ? PROT_READ | PROT_WRITE : PROT_NONE) != 0)
        fail("cannot change the protection of device memory");
}

/* The allocation ends as near to the faulting page as its alignment allows. */
Allocation map_device(size_t bytes) {
    const size_t page_bytes = round_up(bytes, page);
    void *mapping = mmap(nullptr, page_bytes + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) return {};
    char *pages = static_cast<char *>(mapping) + page;
    const Allocation allocation = {pages + page_bytes - round_up(bytes, alignment), bytes, pages, page_bytes};
    protect(allocation, true);
    memset(pages, poison, page_bytes);
    protect(allocation, options().unguarded);
    ASAN_POISON_MEMORY_REGION(pages, size_t(allocation.start - pages));
    ASAN_POISON_MEMORY_REGION(allocation.start + bytes, round_up(bytes, alignment) - bytes);
    return allocation;
}

Allocation pin(size_t bytes) {
    void *start = nullptr;
    if (posix_memalign(&start, alignment, bytes) != 0) return {};
    return {static_cast<char *>(start), bytes, nullptr, 0};
}

/* Other processes may hold all of the device, or nearly all. */
size_t free_device_bytes() {
    const size_t ours = has_fault("full") ? 0 : has_fault("crowded") ? size_t(20) << 20 : device_bytes;
    return ours - std::min(ours, used_bytes);
}

cudaError_t allocate(void **pointer, size_t bytes, bool device) {
    const Lock lock;
    *pointer = nullptr;
    if (const cudaError_t error = unsafe_call()) return error;
    if (has_fault("exclusive")) return report(cudaErrorDevicesUnavailable);
    if (bytes == 0) return cudaSuccess;
    if (bytes > (device ? free_device_bytes() : device_bytes)) return report(cudaErrorMemoryAllocation);
    const Allocation allocation = device ? map_device(bytes) : pin(bytes);
    if (!allocation.start) return report(cudaErrorMemoryAllocation);
    allocations[ *pointer = allocation.start] = allocation;
    used_bytes += allocation.page_bytes;
    count_resource(1);
    return cudaSuccess;
}

cudaError_t release(void *pointer, bool device) {
    const Lock lock;
    if (!pointer) return cudaSuccess;
    if (const cudaError_t error = unsafe_call()) return error;
    if (!allocations.count(pointer) || on_device(pointer) != device)
        fail("%p is freed, but is not an allocation of %s memory", pointer, device ? "device" : "pinned");
    finish_all_streams();
    const Allocation allocation = allocations.extract(pointer).mapped();
    if (device) {
        ASAN_UNPOISON_MEMORY_REGION(allocation.pages, allocation.page_bytes);
        munmap(allocation.pages - page, allocation.page_bytes + 2 * page);
    } else {
        free(allocation.start);
    }
    used_bytes -= allocation.page_bytes;
    count_resource(-1);
    return cudaSuccess;
}

void check_side(const char *what, const void *pointer, size_t bytes, cudaMemcpyKind kind, bool said_device) {
    if (kind != cudaMemcpyDefault && on_device(pointer) != said_device)
        fail("%s, %p, is not in %s memory", what, pointer, said_device ? "device" : "host");
    if (find(pointer)) require_on_device(what, pointer, bytes);
}

void copy_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height) {
    for (size_t row = 0; row < height; row++)
        memcpy(static_cast<char *>(to) + row * to_pitch, static_cast<const char *>(from) + row * from_pitch, width);
}

} // namespace

void open_memory(bool open) {
    if (options().unguarded) return;
    for (const auto &entry : allocations)
        if (entry.second.pages) protect(entry.second, open);
}

void require_on_device(const char *what, const void *pointer, size_t bytes) {
    if (bytes == 0) return;
    const Lock lock;
    const Allocation *allocation = find(pointer);
    if (!allocation) fail("%s, %p, is not in device memory", what, pointer);
    const size_t offset = size_t(static_cast<const char *>(pointer) - allocation->start);
    if (bytes > allocation->bytes - offset)
        fail("%s, %zu bytes at offset %zu, overruns an allocation of %zu", what, bytes, offset, allocation->bytes);
}

} // namespace emulator

using namespace emulator;

cudaError_t cudaMalloc(void **pointer, size_t bytes) { return allocate(pointer, bytes, true); }
cudaError_t cudaMallocHost(void **pointer, size_t bytes) { return allocate(pointer, bytes, false); }
cudaError_t cudaHostAlloc(void **pointer, size_t bytes, unsigned) { return allocate(pointer, bytes, false); }
cudaError_t cudaFree(void *pointer) { return release(pointer, true); }
cudaError_t cudaFreeHost(void *pointer) { return release(pointer, false); }

cudaError_t cudaHostRegister(void *pointer, size_t bytes, unsigned) {
    const Lock lock;
    if (const cudaError_t error = unsafe_call()) return error;
    if (find(pointer)) fail("%p is registered, but is pinned or on the device already", pointer);
    allocations[pointer] = {static_cast<char *>(pointer), bytes, nullptr, 0};
    count_resource(1);
    return cudaSuccess;
}

cudaError_t cudaHostUnregister(void *pointer) {
    const Lock lock;
    if (!allocations.erase(pointer)) fail("%p is unregistered, but was not registered", pointer);
    count_resource(-1);
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
    const Lock lock;
    *free_bytes = free_device_bytes();
    *total_bytes = device_bytes;
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *pointer) {
    const Lock lock;
    void *address = const_cast<void *>(pointer);
    *attributes = {cudaMemoryTypeUnregistered, -2, nullptr, address};
    if (find(pointer)) *attributes = {cudaMemoryTypeHost, 0, address, address};
    if (on_device(pointer)) *attributes = {cudaMemoryTypeDevice, 0, address, nullptr};
    return cudaSuccess;
}

/* Outside a capture, CUDA has finished with pageable memory when the call returns; pinned memory is used later. */
cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
    const Lock lock;
    if (width == 0 || height == 0) return cudaSuccess;
    if (width > to_pitch || width > from_pitch) return report(cudaErrorInvalidPitchValue);
    const bool both = kind == cudaMemcpyDeviceToDevice, captured = is_capturing(stream);
    check_side("a copy's target", to, extent(width, height, to_pitch), kind, both || kind == cudaMemcpyHostToDevice);
    check_side("a copy's source", from, extent(width, height, from_pitch), kind,
               both || kind == cudaMemcpyDeviceToHost);

    cudaError_t error;
    if (!captured && !find(from)) {
        const auto staged = std::make_shared<std::vector<char>>(width * height);
        copy_rows(staged->data(), width, from, from_pitch, width, height);
        error = enqueue(stream, [=] { copy_rows(to, to_pitch, staged->data(), width, width, height); });
    } else {
        error = enqueue(stream, [=] { copy_rows(to, to_pitch, from, from_pitch, width, height); });
    }
    return error || captured || find(to) ? error : cudaStreamSynchronize(stream);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
    return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                         cudaMemcpyKind kind) {
    const cudaError_t error = cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind, nullptr);
    return error ? error : cudaStreamSynchronize(nullptr);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind) {
    return cudaMemcpy2D(to, bytes, from, bytes, bytes, 1, kind);
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int byte, size_t width, size_t height, cudaStream_t stream) {
    if (width == 0 || height == 0) return cudaSuccess;
    if (width > pitch) return report(cudaErrorInvalidValue);
    require_on_device("a memset's target", to, extent(width, height, pitch));
    return enqueue(stream, [=] {
        for (size_t row = 0; row < height; row++) memset(static_cast<char *>(to) + row * pitch, byte, width);
    });
}

cudaError_t cudaMemsetAsync(void *to, int byte, size_t bytes, cudaStream_t stream) {
    return cudaMemset2DAsync(to, bytes, byte, bytes, 1, stream);
}

cudaError_t cudaMemset(void *to, int byte, size_t bytes) { return cudaMemsetAsync(to, byte, bytes, nullptr); }
