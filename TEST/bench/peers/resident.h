/* resident.h: copies of a job's arrays in the memory where it runs, so that no time includes moving them. */
#pragma once
#include "peer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef PLU_HAVE_CUDA
#include <cuda_runtime_api.h>
#define PEER_CUDA(call) PEER_OK(call)
#else
#define PEER_CUDA(call) (fputs("this build has no CUDA\n", stderr), exit(1))
#endif

typedef struct {
    bool on_gpu;
    void *start, *col, *values, *b, *x;
} peer_resident;

static inline void resident_wait(const peer_resident *r) {
    if (r->on_gpu) PEER_CUDA(cudaDeviceSynchronize());
}

/* Writes `copies` copies, one after the other. Either side may be the host's. */
static inline void resident_copy(const peer_resident *r, void *to, const void *from, size_t bytes, int copies) {
    for (size_t k = 0; k < (size_t)copies; k++) {
        if (r->on_gpu)
            PEER_CUDA(cudaMemcpy((char *)to + k * bytes, from, bytes, cudaMemcpyDefault));
        else
            memcpy((char *)to + k * bytes, from, bytes);
    }
    resident_wait(r);
}

static inline void *resident_array(const peer_resident *r, const void *host, size_t bytes, int copies) {
    void *array = NULL;
    if (r->on_gpu)
        PEER_CUDA(cudaMalloc(&array, bytes * (size_t)copies));
    else
        array = csr_zeros((size_t)copies, bytes);
    resident_copy(r, array, host, bytes, copies);
    return array;
}

/* The values of all members, and b and x as many times as any phase needs. */
static inline peer_resident resident_make(const peer_job *job) {
    const csr_matrix *a = &job->a;
    peer_resident r = {.on_gpu = job->on_gpu};
    int columns = job->on_gpu && job->batch == 1 ? PEER_BLOCK : job->batch;
    r.start = resident_array(&r, a->start, ((size_t)a->n + 1) * sizeof *a->start, 1);
    r.col = resident_array(&r, a->col, (size_t)a->nnz * sizeof *a->col, 1);
    r.values = resident_array(&r, job->values, (size_t)job->batch * (size_t)a->nnz * a->scalar_bytes, 1);
    r.b = resident_array(&r, job->b, (size_t)a->n * a->scalar_bytes, columns);
    r.x = resident_array(&r, job->x, (size_t)a->n * a->scalar_bytes, columns);
    return r;
}

static inline void resident_load_values(const peer_resident *r, const peer_job *job) {
    resident_copy(r, r->values, job->values, (size_t)job->batch * (size_t)job->a.nnz * job->a.scalar_bytes, 1);
}

static inline void resident_fetch_x(const peer_resident *r, const peer_job *job) {
    resident_copy(r, job->x, r->x, (size_t)job->a.n * job->a.scalar_bytes, 1);
}

static inline void resident_free(const peer_resident *r) {
    void *arrays[] = {r->start, r->col, r->values, r->b, r->x};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++) {
        if (r->on_gpu)
            PEER_CUDA(cudaFree(arrays[k]));
        else
            free(arrays[k]);
    }
}
