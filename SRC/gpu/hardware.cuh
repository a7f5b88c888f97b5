/* hardware.cuh: the few things in our kernels that are not C++ with CUDA's built-in functions: launches, dynamic shared
 * memory and PTX. Kernels include it as <gpu/hardware.cuh>, so that the tests' emulator can stand in for it. */
#pragma once
#include <cuda_runtime.h>

/* Launches nothing for an empty grid. An `early` kernel may start while the one before it on the stream still runs,
 * which hides its launch and its first loads; it has to call plu_follow before it touches what that one does. */
template <class... Parameters, class... Arguments>
cudaError_t plu_launch_early(bool early, void (*kernel)(Parameters...), dim3 grid, dim3 block, size_t shared_bytes,
                             cudaStream_t stream, Arguments... arguments) {
    if (grid.x == 0 || grid.y == 0 || grid.z == 0) return cudaSuccess;
    if (shared_bytes > 32 * 1024) {
        /* Always the most that the device allows: the setting is shared by all threads that launch this kernel. */
        int device = 0, limit = 0;
        cudaFuncAttributes attributes;
        cudaError_t error = cudaGetDevice(&device);
        if (!error) error = cudaDeviceGetAttribute(&limit, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
        if (!error) error = cudaFuncGetAttributes(&attributes, kernel);
        limit -= error ? 0 : (int)attributes.sharedSizeBytes;
        if (!error && attributes.maxDynamicSharedSizeBytes < limit)
            error = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, limit);
        if (error) return error;
    }
    cudaFuncAttributes compiled = {};
    if (early && CUDART_VERSION >= 12030) (void)cudaFuncGetAttributes(&compiled, kernel); /* graphs need that version */
    cudaLaunchAttribute overlap = {};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config = {grid, block, shared_bytes, stream, &overlap, compiled.ptxVersion >= 90};
    return cudaLaunchKernelEx(&config, kernel, arguments...);
}

template <class Kernel, class... Arguments>
cudaError_t plu_launch(Kernel kernel, dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream,
                       Arguments... arguments) {
    return plu_launch_early(false, kernel, grid, block, shared_bytes, stream, arguments...);
}

/* Waits for the kernel before, and lets the next one start if it is early. */
__device__ inline void plu_follow() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

template <class T>
__device__ inline T *plu_dynamic_shared() {
    extern __shared__ __align__(16) unsigned char plu_shared_bytes[];
    return reinterpret_cast<T *>(plu_shared_bytes);
}

/* A warp's C (16 x 8) += A (16 x 4) B (4 x 8) on the tensor cores. With g = lane / 4 and t = lane % 4, a lane holds
 * a0 = A[g][t], a1 = A[g + 8][t], b = B[t][g], c0, c1 = C[g][2t], C[g][2t + 1], and c2, c3 the same in row g + 8. */
__device__ inline void plu_mma(double &c0, double &c1, double &c2, double &c3, double a0, double a1, double b) {
#if __CUDA_ARCH__ >= 900
    asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
                 : "+d"(c0), "+d"(c1), "+d"(c2), "+d"(c3)
                 : "d"(a0), "d"(a1), "d"(b));
#else
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
                 : "+d"(c0), "+d"(c1)
                 : "d"(a0), "d"(b));
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
                 : "+d"(c2), "+d"(c3)
                 : "d"(a1), "d"(b));
#endif
}

/* Starts *shared = valid ? *global : 0, for an item of 4, 8 or 16 bytes. `global` is not read unless valid. */
template <class T>
__device__ inline void plu_copy_async(T *shared, const T *global, bool valid) {
    const unsigned to = (unsigned)__cvta_generic_to_shared(shared), bytes = valid ? sizeof(T) : 0;
    if constexpr (sizeof(T) == 16) /* only these can bypass the first cache */
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(global), "r"(bytes) : "memory");
    else
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(to), "l"(global), "n"(sizeof(T)), "r"(bytes)
                     : "memory");
}

/* Closes a group of the thread's copies; waits until at most `Pending` of its groups are unfinished. */
__device__ inline void plu_copy_commit() { asm volatile("cp.async.commit_group;" ::: "memory"); }
template <int Pending>
__device__ inline void plu_copy_wait() {
    asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}

/* Counters between the blocks of one launch. What a thread, or its block before a barrier, wrote before plu_signal
 * is visible after a plu_await that it satisfies. plu_await returns the count that it saw, and sleeps for `pause`
 * nanoseconds between two looks. A block may wait only for blocks of lower index: devices start those first, which
 * CUB's scans rely on too. */
__device__ inline void plu_signal(int *counter) {
    asm volatile("red.release.gpu.global.add.s32 [%0], 1;" ::"l"(counter) : "memory");
}
__device__ inline int plu_await(const int *counter, int least, unsigned pause = 0) {
    for (;;) {
        int seen;
        asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
        if (seen >= least) return seen;
        if (pause) __nanosleep(pause);
    }
}

/* A barrier for the block's warps that have not ended, which may each call it from another place. */
__device__ inline void plu_meet() { asm volatile("barrier.sync 0;" ::: "memory"); }

/* 1 / x for a normal x, without the branch for the others, so that other work can be scheduled among its steps. */
__device__ inline double plu_normal_reciprocal(double x) {
    double y;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
    const double error = fma(-x, y, 1.0);
    y = fma(y, fma(error, error, error), y);
    return fma(y, fma(-x, y, 1.0), y);
}
__device__ inline float plu_normal_reciprocal(float x) {
    float y;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
    return fmaf(y, fmaf(-x, y, 1.0F), y);
}

/* A word that another block of the launch reads or writes meanwhile. It orders no other access. A loop that waits for
 * one calls plu_spin on each turn. */
__device__ inline int plu_peek(const int *from) {
    int word;
    asm volatile("ld.relaxed.gpu.global.s32 %0, [%1];" : "=r"(word) : "l"(from));
    return word;
}
__device__ inline long long plu_peek(const long long *from) {
    long long word;
    asm volatile("ld.relaxed.gpu.global.s64 %0, [%1];" : "=l"(word) : "l"(from));
    return word;
}
__device__ inline void plu_post(int *to, int word) {
    asm volatile("st.relaxed.gpu.global.s32 [%0], %1;" ::"l"(to), "r"(word) : "memory");
}
__device__ inline void plu_post(long long *to, long long word) {
    asm volatile("st.relaxed.gpu.global.s64 [%0], %1;" ::"l"(to), "l"(word) : "memory");
}
__device__ inline void plu_spin(unsigned nanoseconds) {
    if (nanoseconds) __nanosleep(nanoseconds);
}

/* A pointer to global memory that the compiler has to keep, rather than work it out again for each use. */
template <class T>
__device__ inline const T *plu_kept(const T *global) {
    size_t address = __cvta_generic_to_global(global);
    asm("" : "+l"(address));
    return (const T *)__cvta_global_to_generic(address);
}

__device__ inline void plu_prefetch(const void *global) { asm volatile("prefetch.global.L2 [%0];" ::"l"(global)); }
