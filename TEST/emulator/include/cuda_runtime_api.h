/* cuda_runtime_api.h: the part of CUDA's runtime interface that the emulator provides. */
#pragma once
#include <stddef.h>

#define PLU_EMULATED_CUDA 1
#define CUDART_VERSION 12000

#ifdef __cplusplus
#define EMULATOR_DEFAULT(value) = value
extern "C" {
#else
#define EMULATOR_DEFAULT(value)
#endif

#define EMULATOR_ERRORS(X)                                                                                             \
    X(cudaSuccess, 0, "no error")                                                                                      \
    X(cudaErrorInvalidValue, 1, "invalid argument")                                                                    \
    X(cudaErrorMemoryAllocation, 2, "out of memory")                                                                   \
    X(cudaErrorInvalidConfiguration, 9, "the launch exceeds the device's limits")                                      \
    X(cudaErrorInvalidPitchValue, 12, "a pitch is less than the width")                                                \
    X(cudaErrorInsufficientDriver, 35, "the driver is too old")                                                        \
    X(cudaErrorDevicesUnavailable, 46, "the device is busy")                                                           \
    X(cudaErrorNoDevice, 100, "there is no device")                                                                    \
    X(cudaErrorInvalidDevice, 101, "there is no such device")                                                          \
    X(cudaErrorNoKernelImageForDevice, 209, "the kernel was not built for this device")                                \
    X(cudaErrorInvalidResourceHandle, 400, "invalid handle")                                                           \
    X(cudaErrorIllegalState, 401, "the stream is in the wrong state for this call")                                    \
    X(cudaErrorNotReady, 600, "not ready")                                                                             \
    X(cudaErrorLaunchFailure, 719, "a launch failed")                                                                  \
    X(cudaErrorNotSupported, 801, "not supported")                                                                     \
    X(cudaErrorStreamCaptureUnsupported, 900, "this call is not allowed during a capture")                             \
    X(cudaErrorStreamCaptureInvalidated, 901, "an earlier error spoiled the capture")                                  \
    X(cudaErrorStreamCaptureMerge, 902, "this wait would merge two captures")                                          \
    X(cudaErrorStreamCaptureUnmatched, 903, "the capture did not begin in this stream")                                \
    X(cudaErrorStreamCaptureUnjoined, 904, "a stream forked during the capture was not joined")                        \
    X(cudaErrorStreamCaptureIsolation, 905, "a capture would depend on work outside it")                               \
    X(cudaErrorStreamCaptureImplicit, 906, "the default stream would depend on a capture")                             \
    X(cudaErrorCapturedEvent, 907, "the event was last recorded in a capture")                                         \
    X(cudaErrorUnknown, 999, "unknown error")
#define EMULATOR_ENUMERATOR(name, code, text) name = (code),
typedef enum cudaError { EMULATOR_ERRORS(EMULATOR_ENUMERATOR) } cudaError_t;

cudaError_t cudaGetLastError(void);
cudaError_t cudaPeekAtLastError(void);
const char *cudaGetErrorName(cudaError_t error);
const char *cudaGetErrorString(cudaError_t error);

/* The device. */
enum cudaDeviceAttr {
    cudaDevAttrMaxThreadsPerBlock,
    cudaDevAttrMaxSharedMemoryPerBlock,
    cudaDevAttrWarpSize,
    cudaDevAttrMultiProcessorCount,
    cudaDevAttrL2CacheSize,
    cudaDevAttrMaxThreadsPerMultiProcessor,
    cudaDevAttrComputeCapabilityMajor,
    cudaDevAttrComputeCapabilityMinor,
    cudaDevAttrMaxSharedMemoryPerMultiprocessor,
    cudaDevAttrMaxSharedMemoryPerBlockOptin
};
cudaError_t cudaGetDeviceCount(int *count);
cudaError_t cudaGetDevice(int *device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device);
cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest);
cudaError_t cudaDeviceSynchronize(void);
struct cudaFuncAttributes {
    int maxThreadsPerBlock;
};
cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *kernel);
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel, int threads, size_t shared);

/* Streams, events and graphs. */
typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
typedef struct CUgraph_st *cudaGraph_t;
typedef struct CUgraphExec_st *cudaGraphExec_t;
#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)
#define cudaStreamDefault 0U
#define cudaStreamNonBlocking 1U
#define cudaEventDefault 0U
#define cudaEventBlockingSync 1U
#define cudaEventDisableTiming 2U
enum { cudaGraphInstantiateFlagUseNodePriority = 8 };
enum cudaStreamCaptureMode {
    cudaStreamCaptureModeGlobal,
    cudaStreamCaptureModeThreadLocal,
    cudaStreamCaptureModeRelaxed
};
enum cudaStreamCaptureStatus {
    cudaStreamCaptureStatusNone,
    cudaStreamCaptureStatusActive,
    cudaStreamCaptureStatusInvalidated
};

cudaError_t cudaStreamCreate(cudaStream_t *stream);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags);
cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority);
cudaError_t cudaStreamDestroy(cudaStream_t handle);
cudaError_t cudaStreamSynchronize(cudaStream_t handle);
cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned flags EMULATOR_DEFAULT(0));
cudaError_t cudaEventCreate(cudaEvent_t *event);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t handle EMULATOR_DEFAULT(nullptr));
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaStreamBeginCapture(cudaStream_t handle, enum cudaStreamCaptureMode mode);
cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t *graph);
cudaError_t cudaStreamIsCapturing(cudaStream_t handle, enum cudaStreamCaptureStatus *status);
cudaError_t cudaGraphInstantiate(cudaGraphExec_t *exec, cudaGraph_t graph, unsigned long long flags);
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *exec, cudaGraph_t graph, unsigned long long flags);
cudaError_t cudaGraphUpload(cudaGraphExec_t exec, cudaStream_t stream);
cudaError_t cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t handle);
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec);
cudaError_t cudaGraphDestroy(cudaGraph_t graph);

/* Memory. */
#define cudaHostAllocDefault 0U
#define cudaHostAllocPortable 1U
#define cudaHostAllocMapped 2U
enum cudaMemcpyKind {
    cudaMemcpyHostToHost,
    cudaMemcpyHostToDevice,
    cudaMemcpyDeviceToHost,
    cudaMemcpyDeviceToDevice,
    cudaMemcpyDefault
};
enum cudaMemoryType { cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice, cudaMemoryTypeManaged };
struct cudaPointerAttributes {
    enum cudaMemoryType type;
    int device;
    void *devicePointer, *hostPointer;
};

cudaError_t cudaMalloc(void **pointer, size_t bytes);
cudaError_t cudaFree(void *pointer);
cudaError_t cudaMallocHost(void **pointer, size_t bytes);
cudaError_t cudaHostAlloc(void **pointer, size_t bytes, unsigned flags);
cudaError_t cudaFreeHost(void *pointer);
enum { cudaHostRegisterDefault };
cudaError_t cudaHostRegister(void *pointer, size_t bytes, unsigned flags);
cudaError_t cudaHostUnregister(void *pointer);
cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes);
cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer);
cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind);
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream EMULATOR_DEFAULT(nullptr));
cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                         enum cudaMemcpyKind kind);
cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                              size_t height, enum cudaMemcpyKind kind, cudaStream_t stream EMULATOR_DEFAULT(nullptr));
cudaError_t cudaMemset(void *to, int byte, size_t bytes);
cudaError_t cudaMemsetAsync(void *to, int byte, size_t bytes, cudaStream_t stream EMULATOR_DEFAULT(nullptr));
cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int byte, size_t width, size_t height,
                              cudaStream_t stream EMULATOR_DEFAULT(nullptr));

/* Vectors have the device's alignment, so that UBSan reports the accesses that would fault there. */
#define EMULATOR_VECTOR(name, type, bytes, ...)                                                                        \
    typedef struct __attribute__((aligned(bytes))) name {                                                              \
        type __VA_ARGS__;                                                                                              \
    } name /* NOLINT(bugprone-macro-parentheses) */
EMULATOR_VECTOR(int2, int, 8, x, y);
EMULATOR_VECTOR(int4, int, 16, x, y, z, w);
EMULATOR_VECTOR(uint2, unsigned, 8, x, y);
EMULATOR_VECTOR(uint3, unsigned, 4, x, y, z);
EMULATOR_VECTOR(uint4, unsigned, 16, x, y, z, w);
EMULATOR_VECTOR(float2, float, 8, x, y);
EMULATOR_VECTOR(float4, float, 16, x, y, z, w);
EMULATOR_VECTOR(double2, double, 16, x, y);

#ifdef __cplusplus
}

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned nx = 1, unsigned ny = 1, unsigned nz = 1) : x(nx), y(ny), z(nz) {}
};
#endif
