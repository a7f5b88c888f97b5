/* space.h: a place where arrays live and work runs: the host, or one GPU with a stream.
 * Work on a device is queued in order. A function that hands a result to the host waits for it; others need not. */
#pragma once
#include "base/context.h"

typedef struct plu_space plu_space;

typedef struct {
    plu_status (*allocate)(plu_space *space, size_t bytes, void **block);
    void (*release)(plu_space *space, void *block);
    /* Copies `count` runs of `bytes` each, a pitch apart. A device space also takes host memory on either side; the
     * host side is finished with when the call returns. */
    plu_status (*copy)(plu_space *space, void *to, size_t to_pitch, plu_memory to_memory, const void *from,
                       size_t from_pitch, plu_memory from_memory, size_t bytes, size_t count);
    plu_status (*zero)(plu_space *space, void *block, size_t bytes);
    /* The fingerprint (base/fingerprint.h) of two arrays of 32-bit words, as if one followed the other. */
    plu_status (*fingerprint)(plu_space *space, const void *first, int64_t first_words, const void *second,
                              int64_t second_words, uint64_t print[2]);
    plu_status (*wait)(plu_space *space);
    void (*close)(plu_space *space);
} plu_space_ops;

struct plu_space {
    const plu_space_ops *ops;
    plu_context *context;
    plu_memory memory;
    void *stream;              /* a cudaStream_t; may be changed after a wait */
    int64_t bytes, peak_bytes; /* device memory held, without the libraries' handles; 0 on the host */
    int64_t limit;             /* the most that `bytes` may be; 0 for whatever the device has */
    int64_t promised;          /* bytes that a back end must leave for its caller's later allocations */
    void *device;              /* the GPU's own state */
};

/* Holds nothing, so it need not be closed. */
PLU_INTERNAL plu_space plu_host_space(plu_context *context);

/* `pointer` is the address of a pointer of any type. */
PLU_INTERNAL plu_status plu_space_new(plu_space *space, void *pointer, int64_t count, size_t size);
/* A new array in the space, with the contents of one on the host. */
PLU_INTERNAL plu_status plu_space_upload(plu_space *space, void *pointer, const void *host, int64_t count, size_t size);
/* The other way round. The caller frees it on failure too. */
plu_status plu_space_download(plu_space *space, void *pointer, const void *from, int64_t count, size_t size);
PLU_INTERNAL void plu_space_free(plu_space *space, void *block); /* accepts NULL */

static inline plu_status plu_space_copy(plu_space *space, void *to, plu_memory to_memory, const void *from,
                                        plu_memory from_memory, size_t bytes) {
    return space->ops->copy(space, to, bytes, to_memory, from, bytes, from_memory, bytes, 1);
}
