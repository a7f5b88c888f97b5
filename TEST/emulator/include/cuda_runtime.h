/* cuda_runtime.h: CUDA's keywords and built-in functions, for kernels compiled as plain C++. */
#pragma once
#include <cuda_runtime_api.h>

#ifdef __cplusplus
#include <emulator/block.h>

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <type_traits>

#define __host__
#define __device__
#define __global__
#define __constant__
#define __grid_constant__
#define __launch_bounds__(...)
#define __noinline__ /* empty, since the C++ library writes __attribute__((__noinline__)) */
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __shared__ static

constexpr int warpSize = 32;

namespace emulator {
template <class To, class From>
To bit_cast(From from) {
    To to{};
    memcpy(&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
    return to;
}
template <class T>
T shuffled(unsigned mask, T value, Shuffle kind, int operand, int width) {
    static_assert(std::is_arithmetic_v<T>, "CUDA shuffles only numbers");
    return bit_cast<T>(shuffle(mask, bit_cast<uint64_t>(value), kind, operand, width));
}
template <class T>
T reduced(unsigned mask, T value, Reduction kind) {
    static_assert(std::is_integral_v<T> && sizeof(T) == 4, "CUDA reduces only 32-bit integers");
    return static_cast<T>(reduce(mask, value, kind));
}
/* A parameter of this type takes no part in deducing T. */
template <class T>
using Same = std::remove_cv_t<T>;
template <class A, class B>
using Number = std::enable_if_t<std::is_arithmetic_v<decltype(A() + B())>, decltype(A() + B())>;
} // namespace emulator

/* Overloads of the runtime for C++. */
template <class T>
cudaError_t cudaMalloc(T **pointer, size_t bytes) {
    return cudaMalloc(reinterpret_cast<void **>(pointer), bytes);
}
template <class T>
cudaError_t cudaMallocHost(T **pointer, size_t bytes) {
    return cudaMallocHost(reinterpret_cast<void **>(pointer), bytes);
}
template <class... Parameters>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, void (*kernel)(Parameters...)) {
    return cudaFuncGetAttributes(attributes, reinterpret_cast<const void *>(kernel));
}
template <class... Parameters>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, void (*kernel)(Parameters...), int threads,
                                                          size_t shared) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, reinterpret_cast<void *>(kernel), threads, shared);
}

/* Blocks. */
inline void __syncthreads() { emulator::barrier(false); }
inline int __syncthreads_count(int vote) { return emulator::barrier(vote != 0).yes; }
inline int __syncthreads_or(int vote) { return __syncthreads_count(vote) != 0; }
inline int __syncthreads_and(int vote) { return __syncthreads_count(!vote) == 0; }
inline void __threadfence() {}
inline void __threadfence_block() {}
[[noreturn]] inline void __trap() { emulator::fail("the kernel trapped"); }

/* Warps. */
inline void __syncwarp(unsigned mask = ~0U) { emulator::reduce(mask, 0, emulator::Reduction::none); }
#define EMULATOR_SHUFFLE(name, kind, Operand)                                                                          \
    template <class T>                                                                                                 \
    auto name(unsigned mask, T value, Operand operand, int width = warpSize) {                                         \
        return emulator::shuffled(mask, +value, emulator::Shuffle::kind, static_cast<int>(operand), width);            \
    }
EMULATOR_SHUFFLE(__shfl_sync, index, int)
EMULATOR_SHUFFLE(__shfl_up_sync, up, unsigned)
EMULATOR_SHUFFLE(__shfl_down_sync, down, unsigned)
EMULATOR_SHUFFLE(__shfl_xor_sync, butterfly, int)
#define EMULATOR_REDUCTION(name, kind)                                                                                 \
    template <class T>                                                                                                 \
    T name(unsigned mask, T value) {                                                                                   \
        return emulator::reduced(mask, value, emulator::Reduction::kind);                                              \
    }
EMULATOR_REDUCTION(__reduce_add_sync, add)
EMULATOR_REDUCTION(__reduce_min_sync, min)
EMULATOR_REDUCTION(__reduce_max_sync, max)
EMULATOR_REDUCTION(__reduce_and_sync, bit_and)
EMULATOR_REDUCTION(__reduce_or_sync, bit_or)
inline unsigned __ballot_sync(unsigned mask, int vote) {
    return __reduce_or_sync(mask, vote ? 1U << emulator::lane() : 0U);
}
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }
template <class T>
unsigned __match_any_sync(unsigned mask, T value) {
    return emulator::match(mask, emulator::bit_cast<uint64_t>(value));
}

/* Memory. A thread loses the processor only where it waits, so every update is atomic. */
#define EMULATOR_LOAD(name)                                                                                            \
    template <class T>                                                                                                 \
    T name(const T *from) {                                                                                            \
        return *from;                                                                                                  \
    }
EMULATOR_LOAD(__ldg)
EMULATOR_LOAD(__ldcg)
EMULATOR_LOAD(__ldcs)
EMULATOR_LOAD(__ldcv)
#define EMULATOR_STORE(name)                                                                                           \
    template <class T>                                                                                                 \
    void name(T *to, emulator::Same<T> value) {                                                                        \
        *to = value;                                                                                                   \
    }
EMULATOR_STORE(__stcg)
EMULATOR_STORE(__stcs)
#define EMULATOR_ATOMIC(name, result)                                                                                  \
    template <class T>                                                                                                 \
    T name(T *at, emulator::Same<T> value) {                                                                           \
        const T old = *at;                                                                                             \
        *at = (result);                                                                                                \
        return old;                                                                                                    \
    }
EMULATOR_ATOMIC(atomicAdd, old + value)
EMULATOR_ATOMIC(atomicSub, old - value)
EMULATOR_ATOMIC(atomicExch, value)
EMULATOR_ATOMIC(atomicMin, value < old ? value : old)
EMULATOR_ATOMIC(atomicMax, value > old ? value : old)
EMULATOR_ATOMIC(atomicAnd, (old & value))
EMULATOR_ATOMIC(atomicOr, old | value)
EMULATOR_ATOMIC(atomicXor, old ^ value)
EMULATOR_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
template <class T>
T atomicCAS(T *at, emulator::Same<T> expected, emulator::Same<T> value) {
    return atomicExch(at, *at == expected ? value : *at);
}

/* Bits. */
inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline int __clz(int x) { return x ? __builtin_clz(static_cast<unsigned>(x)) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(static_cast<unsigned long long>(x)) : 64; }
inline int __float_as_int(float x) { return emulator::bit_cast<int>(x); }
inline unsigned __float_as_uint(float x) { return emulator::bit_cast<unsigned>(x); }
inline float __int_as_float(int x) { return emulator::bit_cast<float>(x); }
inline float __uint_as_float(unsigned x) { return emulator::bit_cast<float>(x); }
inline long long __double_as_longlong(double x) { return emulator::bit_cast<long long>(x); }
inline double __longlong_as_double(long long x) { return emulator::bit_cast<double>(x); }
inline int __double2loint(double x) { return emulator::bit_cast<int2>(x).x; }
inline int __double2hiint(double x) { return emulator::bit_cast<int2>(x).y; }
inline double __hiloint2double(int high, int low) { return emulator::bit_cast<double>(int2{low, high}); }

/* Arithmetic. */
template <class A, class B, class T = emulator::Number<A, B>>
T min(A a, B b) {
    if constexpr (std::is_floating_point_v<T>) return fmin(T(a), T(b));
    return T(b) < T(a) ? T(b) : T(a);
}
template <class A, class B, class T = emulator::Number<A, B>>
T max(A a, B b) {
    if constexpr (std::is_floating_point_v<T>) return fmax(T(a), T(b));
    return T(b) > T(a) ? T(b) : T(a);
}
inline double __dadd_rn(double a, double b) { return a + b; }
inline double __dsub_rn(double a, double b) { return a - b; }
inline double __dmul_rn(double a, double b) { return a * b; }
inline double __ddiv_rn(double a, double b) { return a / b; }
inline double __drcp_rn(double a) { return 1 / a; }
inline double __dsqrt_rn(double a) { return sqrt(a); }
inline double __fma_rn(double a, double b, double c) { return fma(a, b, c); }
inline float __fadd_rn(float a, float b) { return a + b; }
inline float __fsub_rn(float a, float b) { return a - b; }
inline float __fmul_rn(float a, float b) { return a * b; }
inline float __fdiv_rn(float a, float b) { return a / b; }
inline float __frcp_rn(float a) { return 1 / a; }
inline float __fsqrt_rn(float a) { return sqrtf(a); }
inline float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
inline float __double2float_rn(double a) { return static_cast<float>(a); }
inline double rsqrt(double a) noexcept { return 1 / sqrt(a); }
inline float rsqrtf(float a) noexcept { return 1 / sqrtf(a); }

inline int2 make_int2(int x, int y) { return {x, y}; }
inline int4 make_int4(int x, int y, int z, int w) { return {x, y, z, w}; }
inline uint2 make_uint2(unsigned x, unsigned y) { return {x, y}; }
inline float2 make_float2(float x, float y) { return {x, y}; }
inline float4 make_float4(float x, float y, float z, float w) { return {x, y, z, w}; }
inline double2 make_double2(double x, double y) { return {x, y}; }
#endif
