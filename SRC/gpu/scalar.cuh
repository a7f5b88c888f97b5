/* scalar.cuh: the scalar types of kernels. `scalar` is the one being compiled, and `wide` its double counterpart. */
#pragma once
#include <gpu/hardware.cuh>

#include <stdint.h>

template <class Real>
struct alignas(2 * sizeof(Real)) plu_complex {
    Real re, im;
    plu_complex() = default;
    __host__ __device__ plu_complex(Real real, Real imaginary = 0) : re(real), im(imaginary) {}
    template <class Other>
    __host__ __device__ explicit plu_complex(plu_complex<Other> x) : re((Real)x.re), im((Real)x.im) {}

    friend __device__ plu_complex operator-(plu_complex a) { return {-a.re, -a.im}; }
    friend __device__ plu_complex operator+(plu_complex a, plu_complex b) { return {a.re + b.re, a.im + b.im}; }
    friend __device__ plu_complex operator-(plu_complex a, plu_complex b) { return {a.re - b.re, a.im - b.im}; }
    friend __device__ plu_complex operator*(plu_complex a, Real b) { return {a.re * b, a.im * b}; }
    friend __device__ plu_complex operator*(plu_complex a, plu_complex b) {
        return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    }
    __device__ void operator+=(plu_complex b) {
        re += b.re;
        im += b.im;
    }
};

#if defined(PLU_SCALAR_D)
using real = double;
#define PLU_COMPLEX 0
#define PLU_NAME(f) plu_d##f
#elif defined(PLU_SCALAR_S)
using real = float;
#define PLU_COMPLEX 0
#define PLU_NAME(f) plu_s##f
#elif defined(PLU_SCALAR_Z)
using real = double;
#define PLU_COMPLEX 1
#define PLU_NAME(f) plu_z##f
#elif defined(PLU_SCALAR_C)
using real = float;
#define PLU_COMPLEX 1
#define PLU_NAME(f) plu_c##f
#else
#error "compile this file through plu_typed_sources"
#endif

/* Each type's version of a function lives in its own object file, under the same name. */
namespace {

constexpr unsigned ALL_LANES = 0xffffffffU;

#if PLU_COMPLEX
using scalar = plu_complex<real>;
using wide = plu_complex<double>;

template <class Real>
__device__ inline Real abs1(plu_complex<Real> x) {
    return (Real)(fabs(x.re) + fabs(x.im));
}
template <class Real>
__device__ inline plu_complex<Real> conjugate_if(bool wanted, plu_complex<Real> x) {
    return {x.re, wanted ? -x.im : x.im};
}
template <class Real>
__device__ inline plu_complex<Real> from_lane(plu_complex<Real> x, int lane) {
    return {__shfl_sync(ALL_LANES, x.re, lane), __shfl_sync(ALL_LANES, x.im, lane)};
}
[[maybe_unused]] __device__ inline real real_part(scalar x) { return x.re; }
[[maybe_unused]] __device__ inline double modulus(wide x) { return hypot(x.re, x.im); }
[[maybe_unused]] __device__ inline wide make_wide(double re, double im) { return {re, im}; }
/* c - a b */
[[maybe_unused]] __device__ inline scalar minus_product(scalar c, scalar a, scalar b) {
    return {c.re - a.re * b.re + a.im * b.im, c.im - a.re * b.im - a.im * b.re};
}
[[maybe_unused]] __device__ inline scalar reciprocal(scalar x) {
    real shrink = 1 / abs1(x); /* so that the squares neither overflow nor vanish */
    scalar y = x * shrink;
    return scalar{y.re, -y.im} * (shrink / (y.re * y.re + y.im * y.im));
}
[[maybe_unused]] __device__ inline scalar normal_reciprocal(scalar x) {
    real shrink = plu_normal_reciprocal(abs1(x));
    scalar y = x * shrink;
    return scalar{y.re, -y.im} * (shrink * plu_normal_reciprocal(y.re * y.re + y.im * y.im));
}
#else
using scalar = real;
using wide = double;

template <class Real>
__device__ inline Real abs1(Real x) {
    return (Real)fabs(x);
}
template <class Real>
__device__ inline Real conjugate_if(bool, Real x) {
    return x;
}
template <class Real>
__device__ inline Real from_lane(Real x, int lane) {
    return __shfl_sync(ALL_LANES, x, lane);
}
[[maybe_unused]] __device__ inline real real_part(scalar x) { return x; }
[[maybe_unused]] __device__ inline double modulus(wide x) { return fabs(x); }
[[maybe_unused]] __device__ inline wide make_wide(double re, double) { return re; }
template <class Real>
__device__ inline Real minus_product(Real c, Real a, Real b) {
    return c - a * b;
}
template <class Real>
__device__ inline Real reciprocal(Real x) {
    return 1 / x;
}
template <class Real>
__device__ inline Real normal_reciprocal(Real x) {
    return plu_normal_reciprocal(x);
}
#endif

[[maybe_unused]] __device__ inline int thread_index() { return (int)threadIdx.x; }
[[maybe_unused]] __device__ inline int lane_index() { return (int)threadIdx.x % 32; }
[[maybe_unused]] __device__ inline int warp_index() { return (int)threadIdx.x / 32; }
/* The same for a whole warp, and known to the compiler to be so. */
[[maybe_unused]] __device__ inline int uniform_warp_index() { return __shfl_sync(ALL_LANES, warp_index(), 0); }
[[maybe_unused]] __device__ inline int64_t grid_index() { return (int64_t)blockIdx.x * blockDim.x + threadIdx.x; }
[[maybe_unused]] inline unsigned blocks_for(int64_t items, int per_block) {
    return (unsigned)((items + per_block - 1) / per_block);
}

} // namespace
