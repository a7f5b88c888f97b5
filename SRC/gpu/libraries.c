/* libraries.c: makes and destroys a space's streams and library handles. */
#include "gpu/libraries.h"
#include "gpu/gpu.h"

/* Without a workspace of the caller's for each stream, cuBLAS neither gives the same bits on every run nor can be
 * captured without allocations. */
enum { BLAS_WORK_BYTES = 4 << 20 };

plu_status plu_blas_status(plu_space *space, cublasStatus_t error, const char *what) {
    if (error == CUBLAS_STATUS_SUCCESS) return PLU_OK;
    (void)cudaGetLastError();
    return plu_fail(space->context, error == CUBLAS_STATUS_ALLOC_FAILED ? PLU_ERR_NOMEM : PLU_ERR_DEVICE,
                    "cuBLAS failed in %s: %s", what,
                    plu_device_of(space)->libraries->call.cublasGetStatusString(error));
}

plu_status plu_solver_status(plu_space *space, cusolverStatus_t error, const char *what) {
    if (error == CUSOLVER_STATUS_SUCCESS) return PLU_OK;
    (void)cudaGetLastError();
    return plu_fail(space->context, error == CUSOLVER_STATUS_ALLOC_FAILED ? PLU_ERR_NOMEM : PLU_ERR_DEVICE,
                    "cuSOLVER failed in %s with status %d", what, (int)error);
}

static plu_status open_stream(plu_space *space, plu_libraries *l, int stream) {
    int least = 0, greatest = 0;
    PLU_CHECK(PLU_CUDA(space, cudaDeviceGetStreamPriorityRange(&least, &greatest)));
    return PLU_CUDA(
        space, cudaStreamCreateWithPriority(&l->streams[stream], cudaStreamNonBlocking, stream % 2 ? least : greatest));
}

static plu_status open_handles(plu_space *space, plu_libraries *l, uint32_t blas_streams, uint32_t getrf_streams) {
    if (blas_streams && !l->blas) PLU_CHECK(plu_blas_status(space, l->call.cublasCreate(&l->blas), "cublasCreate"));
    for (int stream = 0; stream < PLU_STREAMS; stream++) {
        if (blas_streams & 1U << stream && !l->blas_work[stream])
            PLU_CHECK(PLU_CUDA(space, cudaMalloc(&l->blas_work[stream], BLAS_WORK_BYTES)));
        if (!(getrf_streams & 1U << stream) || l->solvers[stream]) continue;
        PLU_CHECK(plu_solver_status(space, l->call.cusolverDnCreate(&l->solvers[stream]), "cusolverDnCreate"));
        PLU_CHECK(plu_solver_status(space, l->call.cusolverDnSetStream(l->solvers[stream], l->streams[stream]),
                                    "cusolverDnSetStream"));
    }
    return PLU_OK;
}

plu_status plu_libraries_open(plu_space *space, uint32_t streams, uint32_t blas_streams, uint32_t getrf_streams) {
    plu_device *device = plu_device_of(space);
    if (!device->libraries) PLU_CHECK(PLU_NEW_ZERO(space->context, &device->libraries, 1));
    plu_libraries *l = device->libraries;
    if (!l->event) PLU_CHECK(PLU_CUDA(space, cudaEventCreateWithFlags(&l->event, cudaEventDisableTiming)));
    for (int stream = 0; stream < PLU_STREAMS; stream++)
        if (streams & 1U << stream && !l->streams[stream]) PLU_CHECK(open_stream(space, l, stream));
    if (!blas_streams && !getrf_streams) return PLU_OK;
    if (blas_streams) PLU_CHECK(plu_load_cublas(space->context, &l->call));
    if (getrf_streams) PLU_CHECK(plu_load_cusolver(space->context, &l->call));

    /* The libraries do not say what they hold. */
    size_t before = 0, after = 0, total = 0;
    PLU_CHECK(PLU_CUDA(space, cudaMemGetInfo(&before, &total)));
    PLU_CHECK(open_handles(space, l, blas_streams, getrf_streams));
    PLU_CHECK(PLU_CUDA(space, cudaMemGetInfo(&after, &total)));
    device->library_bytes += before > after ? (int64_t)(before - after) : 0;
    return PLU_OK;
}

void plu_gpu_load_libraries_for(const plu_space *space, double flops) {
    plu_routines unused;
    if (flops >= plu_device_of(space)->tuning.library_flops && plu_load_cublas(space->context, &unused) == PLU_OK)
        (void)plu_load_cusolver(space->context, &unused);
}

plu_status plu_libraries_use_blas(plu_space *space, int stream) {
    const plu_libraries *l = plu_device_of(space)->libraries;
    PLU_CHECK(plu_blas_status(space, l->call.cublasSetStream(l->blas, l->streams[stream]), "cublasSetStream"));
    return plu_blas_status(space, l->call.cublasSetWorkspace(l->blas, l->blas_work[stream], BLAS_WORK_BYTES),
                           "cublasSetWorkspace");
}

plu_status plu_libraries_wait(plu_space *space, cudaStream_t stream, cudaStream_t other) {
    cudaEvent_t event = plu_device_of(space)->libraries->event;
    PLU_CHECK(PLU_CUDA(space, cudaEventRecord(event, other)));
    return PLU_CUDA(space, cudaStreamWaitEvent(stream, event, 0));
}

void plu_libraries_close(plu_space *space) {
    plu_libraries *l = plu_device_of(space)->libraries;
    if (!l) return;
    if (l->blas) (void)l->call.cublasDestroy(l->blas);
    for (int stream = 0; stream < PLU_STREAMS; stream++) {
        if (l->solvers[stream]) (void)l->call.cusolverDnDestroy(l->solvers[stream]);
        if (l->blas_work[stream]) (void)cudaFree(l->blas_work[stream]);
        if (l->streams[stream]) (void)cudaStreamDestroy(l->streams[stream]);
    }
    if (l->event) (void)cudaEventDestroy(l->event);
    plu_free(space->context, l);
    plu_device_of(space)->libraries = NULL;
}
