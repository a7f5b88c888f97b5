/* device.h: a GPU space as seen by host code that calls CUDA. */
#pragma once
#include "base/space.h"
#include "gpu/tuning.h"

#include <cuda_runtime_api.h>

enum { PLU_SCRATCH_BYTES = 1 << 20 };

typedef struct plu_device_block plu_device_block;
typedef struct plu_libraries plu_libraries;

typedef struct {
    int ordinal, multiprocessors;
    int shared_bytes;    /* the most that one block may have, which is nearly all of a multiprocessor's */
    void *scratch;       /* PLU_SCRATCH_BYTES on the device, for use within one operation */
    char *staging;       /* pinned host memory, through which long copies pass; made on first use */
    char *staging_block; /* of which those are whole pages */
    cudaEvent_t staged[2];
    plu_device_block *blocks;
    plu_gpu_tuning tuning;
    plu_libraries *libraries; /* made on first use */
    int64_t library_bytes;
} plu_device;

static inline plu_device *plu_device_of(const plu_space *space) { return (plu_device *)space->device; }
static inline cudaStream_t plu_stream_of(const plu_space *space) { return (cudaStream_t)space->stream; }

/* PLU_OK for cudaSuccess; otherwise a status, with a message that names `what` was being done. */
plu_status plu_cuda_status(plu_space *space, cudaError_t error, const char *what);
#define PLU_CUDA(space, call) plu_cuda_status((space), (call), __func__)
/* Fails unless the space's device is the thread's current one: a launch on another would wreck that one's context. */
plu_status plu_check_current(plu_space *space);

/* Loads a kernel without a launch, which would have to wait for a stream. */
cudaError_t plu_load_fingerprint(void);
/* Adds the fingerprint of two arrays of words, one after the other, to the device's two sums. */
cudaError_t plu_launch_fingerprint(const uint32_t *head, int64_t head_count, const uint32_t *tail, int64_t tail_count,
                                   uint64_t *sums, cudaStream_t stream);
