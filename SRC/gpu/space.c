/* space.c: one GPU as a space: its memory, and copies to and from it. */
#include "gpu/device.h"
#include "gpu/gpu.h"
#include "gpu/libraries.h"

#include <omp.h>
#include <string.h>

/* Pageable memory moves at a tenth of the bus's speed and pinning is slow, so long copies go through two small pinned
 * buffers in turn. Pinning our own huge pages takes a quarter of the time of cudaMallocHost. */
enum { STAGE_BYTES = 4 << 20, STAGED_FROM = STAGE_BYTES, THREAD_SHARE = 256 << 10, PAGE_BYTES = 64 << 10 };

struct plu_device_block {
    plu_device_block *next;
    void *address;
    int64_t bytes;
};

static plu_status refuse(plu_space *space, size_t bytes) {
    size_t unused = 0, total = 0;
    if (cudaMemGetInfo(&unused, &total) != cudaSuccess) (void)cudaGetLastError();
    return plu_fail(space->context, PLU_ERR_NOMEM,
                    "out of GPU memory: %zu more bytes are needed, and %zu of %zu are free", bytes, unused, total);
}

plu_status plu_gpu_require(plu_space *space, int64_t bytes) {
    size_t unused = 0, total = 0;
    PLU_CHECK(PLU_CUDA(space, cudaMemGetInfo(&unused, &total)));
    return bytes <= (int64_t)unused ? PLU_OK : refuse(space, (size_t)bytes);
}

static plu_status allocate(plu_space *space, size_t bytes, void **address) {
    plu_device *device = plu_device_of(space);
    plu_device_block *block = NULL;
    if (space->limit > 0 && space->bytes + (int64_t)bytes > space->limit)
        return plu_fail(space->context, PLU_ERR_NOMEM,
                        "out of GPU memory: %" PRId64 " bytes are needed, and the limit is %" PRId64,
                        space->bytes + (int64_t)bytes, space->limit);
    PLU_CHECK(plu_check_current(space));
    PLU_CHECK(PLU_NEW(space->context, &block, 1));
    plu_status status = PLU_CUDA(space, cudaMalloc(address, bytes ? bytes : 1));
    if (status == PLU_ERR_NOMEM) status = refuse(space, bytes);
    if (status != PLU_OK) {
        plu_free(space->context, block);
        return status;
    }
    *block = (plu_device_block){device->blocks, *address, (int64_t)bytes};
    device->blocks = block;
    space->bytes += block->bytes;
    space->peak_bytes = PLU_MAX(space->peak_bytes, space->bytes);
    return PLU_OK;
}

static void release(plu_space *space, void *address) {
    plu_device_block **link = &plu_device_of(space)->blocks;
    while ((*link)->address != address) link = &(*link)->next;
    plu_device_block *block = *link;
    *link = block->next;
    space->bytes -= block->bytes;
    (void)cudaFree(address);
    plu_free(space->context, block);
}

static plu_status wait_for_stream(plu_space *space) {
    return PLU_CUDA(space, cudaStreamSynchronize(plu_stream_of(space)));
}

/* New memory is slow to touch, and one piece has too few huge pages to keep all threads busy. */
static void touch(const plu_context *context, char *block, size_t bytes) {
#pragma omp parallel for schedule(static) num_threads(plu_start_threads(context->threads))
    for (size_t at = 0; at < bytes; at += PAGE_BYTES) block[at] = 0;
}

static plu_status open_staging(plu_space *space) {
    plu_device *device = plu_device_of(space);
    for (int k = 0; k < 2; k++)
        if (!device->staged[k])
            PLU_CHECK(PLU_CUDA(space, cudaEventCreateWithFlags(&device->staged[k], cudaEventDisableTiming)));
    if (device->staging) return PLU_OK;
    if (!device->staging_block)
        PLU_CHECK(PLU_NEW(space->context, &device->staging_block, 2 * STAGE_BYTES + PAGE_BYTES));
    char *pages = device->staging_block + -(uintptr_t)device->staging_block % PAGE_BYTES;
    touch(space->context, pages, (size_t)2 * STAGE_BYTES);
    PLU_CHECK(PLU_CUDA(space, cudaHostRegister(pages, (size_t)2 * STAGE_BYTES, cudaHostRegisterDefault)));
    device->staging = pages;
    return PLU_OK;
}

/* An upload beside other work has no team of its own, and is helped by those threads that are idle. */
static void copy_on_host(const plu_context *context, char *to, const char *from, size_t bytes) {
    if (omp_in_parallel() && context->threads > 1) {
#pragma omp taskloop grainsize(2)
        for (size_t at = 0; at < bytes; at += THREAD_SHARE)
            memcpy(to + at, from + at, PLU_MIN(bytes - at, THREAD_SHARE));
        return;
    }
#pragma omp parallel for num_threads(plu_start_threads(context->threads))
    for (size_t at = 0; at < bytes; at += THREAD_SHARE) memcpy(to + at, from + at, PLU_MIN(bytes - at, THREAD_SHARE));
}

static plu_status staged_upload(plu_space *space, char *to, const char *from, size_t bytes) {
    plu_device *device = plu_device_of(space);
    for (size_t at = 0, turn = 0; at < bytes; at += STAGE_BYTES, turn ^= 1) {
        size_t piece = PLU_MIN(bytes - at, STAGE_BYTES);
        char *buffer = device->staging + turn * STAGE_BYTES;
        PLU_CHECK(PLU_CUDA(space, cudaEventSynchronize(device->staged[turn])));
        copy_on_host(space->context, buffer, from + at, piece);
        PLU_CHECK(PLU_CUDA(space, cudaMemcpyAsync(to + at, buffer, piece, cudaMemcpyHostToDevice, space->stream)));
        PLU_CHECK(PLU_CUDA(space, cudaEventRecord(device->staged[turn], space->stream)));
    }
    return PLU_OK;
}

/* Each round asks for one piece and unloads the one before. */
static plu_status staged_download(plu_space *space, char *to, const char *from, size_t bytes) {
    plu_device *device = plu_device_of(space);
    touch(space->context, to, bytes);
    for (size_t at = 0, turn = 0; at < bytes + STAGE_BYTES; at += STAGE_BYTES, turn ^= 1) {
        if (at < bytes) {
            PLU_CHECK(PLU_CUDA(space, cudaMemcpyAsync(device->staging + turn * STAGE_BYTES, from + at,
                                                      PLU_MIN(bytes - at, STAGE_BYTES), cudaMemcpyDeviceToHost,
                                                      space->stream)));
            PLU_CHECK(PLU_CUDA(space, cudaEventRecord(device->staged[turn], space->stream)));
        }
        if (at == 0) continue;
        size_t last = at - STAGE_BYTES;
        PLU_CHECK(PLU_CUDA(space, cudaEventSynchronize(device->staged[turn ^ 1])));
        copy_on_host(space->context, to + last, device->staging + (turn ^ 1) * STAGE_BYTES,
                     PLU_MIN(bytes - last, STAGE_BYTES));
    }
    return PLU_OK;
}

static plu_status copy(plu_space *space, void *to, size_t to_pitch, plu_memory to_memory, const void *from,
                       size_t from_pitch, plu_memory from_memory, size_t bytes, size_t count) {
    static const enum cudaMemcpyKind kinds[2][2] = {{cudaMemcpyHostToHost, cudaMemcpyHostToDevice},
                                                    {cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice}};
    enum cudaMemcpyKind kind = kinds[from_memory][to_memory];
    PLU_CHECK(plu_check_current(space));
    if (bytes == 0 || count == 0 || (to == from && to_pitch == from_pitch)) return PLU_OK;
    if (kind == cudaMemcpyHostToHost) {
        plu_space host = plu_host_space(space->context);
        return host.ops->copy(&host, to, to_pitch, to_memory, from, from_pitch, from_memory, bytes, count);
    }
    if (to_pitch == bytes && from_pitch == bytes) {
        bytes *= count;
        count = 1;
    }
    if (to_memory != from_memory && bytes >= STAGED_FROM) {
        PLU_CHECK(open_staging(space));
        for (size_t k = 0; k < count; k++)
            PLU_CHECK((to_memory == PLU_DEVICE ? staged_upload : staged_download)(
                space, (char *)to + k * to_pitch, (const char *)from + k * from_pitch, bytes));
        return PLU_OK;
    }
    PLU_CHECK(PLU_CUDA(
        space, count == 1 ? cudaMemcpyAsync(to, from, bytes, kind, space->stream)
                          : cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, bytes, count, kind, space->stream)));
    return to_memory == from_memory ? PLU_OK : wait_for_stream(space);
}

static plu_status zero(plu_space *space, void *block, size_t bytes) {
    PLU_CHECK(plu_check_current(space));
    return bytes ? PLU_CUDA(space, cudaMemsetAsync(block, 0, bytes, space->stream)) : PLU_OK;
}

static plu_status fingerprint(plu_space *space, const void *first, int64_t first_words, const void *second,
                              int64_t second_words, uint64_t print[2]) {
    uint64_t *sums = plu_device_of(space)->scratch;
    PLU_CHECK(zero(space, sums, 2 * sizeof *sums));
    PLU_CHECK(PLU_CUDA(space, plu_launch_fingerprint(first, first_words, second, second_words, sums, space->stream)));
    return plu_space_copy(space, print, PLU_HOST, sums, PLU_DEVICE, 2 * sizeof *sums);
}

static void close_space(plu_space *space) {
    plu_device *device = plu_device_of(space);
    if (!device) return;
    plu_libraries_close(space);
    plu_space_free(space, device->scratch);
    for (int k = 0; k < 2; k++)
        if (device->staged[k]) {
            (void)cudaEventSynchronize(device->staged[k]);
            (void)cudaEventDestroy(device->staged[k]);
        }
    if (device->staging) (void)cudaHostUnregister(device->staging);
    plu_free(space->context, device->staging_block);
    plu_free(space->context, device);
    space->device = NULL;
}

/* NULL if the calling thread's device can run our kernels, and otherwise why not. */
static const char *describe(plu_device *device) {
    int count = 0, major = 0;
    cudaError_t error = cudaGetDeviceCount(&count);
    if (!error && count == 0) return "none was found";
    if (!error) error = cudaGetDevice(&device->ordinal);
    if (!error) error = cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device->ordinal);
    if (!error)
        error = cudaDeviceGetAttribute(&device->multiprocessors, cudaDevAttrMultiProcessorCount, device->ordinal);
    if (!error)
        error = cudaDeviceGetAttribute(&device->shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device->ordinal);
    if (!error) return major >= 8 ? NULL : "its compute capability is below 8.0";
    (void)cudaGetLastError();
    return error == cudaErrorInsufficientDriver ? "the NVIDIA driver is missing or too old" : cudaGetErrorString(error);
}

int plu_gpu_available(void) {
    plu_device device;
    return describe(&device) == NULL;
}

/* Only an allocation shows that the device is not another process's alone, and only a kernel that it can run ours. */
static plu_status try_out(plu_space *space) {
    plu_device *device = plu_device_of(space);
    PLU_CHECK(plu_space_new(space, &device->scratch, PLU_SCRATCH_BYTES, 1));
    return PLU_CUDA(space, plu_load_fingerprint());
}

plu_status plu_gpu_open(plu_context *context, plu_space *space) {
    static const plu_space_ops ops = {allocate, release, copy, zero, fingerprint, wait_for_stream, close_space};
    plu_device found = {.tuning = plu_default_tuning()}, *device = NULL;
    const char *obstacle = describe(&found);
    if (obstacle) return plu_fail(context, PLU_ERR_DEVICE, "no GPU can be used: %s", obstacle);
    PLU_CHECK(PLU_NEW(context, &device, 1));
    *device = found;
    plu_space opened = {.ops = &ops, .context = context, .memory = PLU_DEVICE, .device = device};
    plu_status status = try_out(&opened);
    if (status == PLU_OK) *space = opened;
    if (status != PLU_OK) close_space(&opened);
    return status == PLU_OK ? PLU_OK : plu_fail(context, status, "no GPU can be used: %s", context->message);
}

int64_t plu_gpu_library_bytes(const plu_space *space) { return plu_device_of(space)->library_bytes; }
