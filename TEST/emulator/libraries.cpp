/* libraries.cpp: cuBLAS and cuSOLVER, as stream work that calls OpenBLAS. */
#include "runtime.h"

#include <cusolverDn.h>

#include <algorithm>
#include <complex>
#include <cstring>

struct cublasContext {
    cudaStream_t stream;
};
struct cusolverDnContext {
    cudaStream_t stream;
};

using Gemm = void(const char *, const char *, const int *, const int *, const int *, const void *, const void *,
                  const int *, const void *, const int *, const void *, void *, const int *);
using Trsm = void(const char *, const char *, const char *, const char *, const int *, const int *, const void *,
                  const void *, const int *, void *, const int *);
using Getrf = void(const int *, const int *, void *, const int *, int *, int *);
extern "C" {
Gemm sgemm_, dgemm_, cgemm_, zgemm_;
Trsm strsm_, dtrsm_, ctrsm_, ztrsm_;
Getrf sgetrf_, dgetrf_, cgetrf_, zgetrf_;
}

using namespace emulator;

namespace {

template <class Number, Gemm *Multiply, Trsm *Solve, Getrf *Factor>
struct Routines {
    using Scalar = Number;
    static constexpr auto gemm = Multiply;
    static constexpr auto trsm = Solve;
    static constexpr auto getrf = Factor;
};
template <class T>
struct Blas;
template <>
struct Blas<float> : Routines<float, sgemm_, strsm_, sgetrf_> {};
template <>
struct Blas<double> : Routines<double, dgemm_, dtrsm_, dgetrf_> {};
template <>
struct Blas<cuComplex> : Routines<std::complex<float>, cgemm_, ctrsm_, cgetrf_> {};
template <>
struct Blas<cuDoubleComplex> : Routines<std::complex<double>, zgemm_, ztrsm_, zgetrf_> {};

/* Returns whether the sizes are valid, and ends the program if the matrix is not where it should be. */
template <class T>
bool check_matrix(const char *what, const T *a, int rows, int columns, int ld) {
    if (rows < 0 || columns < 0 || ld < std::max(rows, 1)) return false;
    if (reinterpret_cast<uintptr_t>(a) % sizeof(T)) fail("%s is misaligned", what);
    require_on_device(what, a, extent(size_t(rows), size_t(columns), size_t(ld)) * sizeof(T));
    return true;
}

template <class T>
T read_scalar(const T *from) {
    T value;
    memcpy(&value, static_cast<const void *>(from), sizeof value);
    return value;
}

cublasStatus_t submit(cublasHandle_t handle, Action action) {
    if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
    return enqueue(handle->stream, std::move(action)) ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}

template <class T>
cublasStatus_t gemm(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k, T alpha,
                    const T *a, int lda, const T *b, int ldb, T beta, T *c, int ldc) {
    if (!check_matrix("gemm's A", a, op_a ? k : m, op_a ? m : k, lda) ||
        !check_matrix("gemm's B", b, op_b ? n : k, op_b ? k : n, ldb) || !check_matrix("gemm's C", c, m, n, ldc))
        return CUBLAS_STATUS_INVALID_VALUE;
    return submit(handle, [=] {
        Blas<T>::gemm(&"NTC"[op_a], &"NTC"[op_b], &m, &n, &k, &alpha, a, &lda, b, &ldb, &beta, c, &ldc);
    });
}

template <class T>
cublasStatus_t trsm(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t fill, cublasOperation_t op,
                    cublasDiagType_t diagonal, int m, int n, T alpha, const T *a, int lda, T *b, int ldb) {
    const int order = side == CUBLAS_SIDE_LEFT ? m : n;
    if (!check_matrix("trsm's A", a, order, order, lda) || !check_matrix("trsm's B", b, m, n, ldb))
        return CUBLAS_STATUS_INVALID_VALUE;
    return submit(handle, [=] {
        Blas<T>::trsm(&"LR"[side], &"LU"[fill], &"NTC"[op], &"NU"[diagonal], &m, &n, &alpha, a, &lda, b, &ldb);
    });
}

/* Recursive LU without interchanges. Returns the number of the first zero pivot, from 1, or else 0. */
template <class B>
int eliminate(int m, int n, typename B::Scalar *a, int lda) {
    const typename B::Scalar zero = 0, one = 1, minus_one = -1;
    if (m == 0 || n == 0) return 0;
    if (m == 1 || n == 1) {
        for (int i = 1; i < m; i++) a[i] /= a[0];
        return a[0] == zero;
    }
    const int half = std::min(m, n) / 2, below = m - half, right = n - half;
    auto *upper = a + size_t(half) * size_t(lda);
    const int early = eliminate<B>(m, half, a, lda);
    B::trsm("L", "L", "N", "U", &half, &right, &one, a, &lda, upper, &lda);
    B::gemm("N", "N", &below, &right, &half, &minus_one, a + half, &lda, upper, &lda, &one, upper + half, &lda);
    const int late = eliminate<B>(below, right, upper + half, lda);
    return early || !late ? early : half + late;
}

/* Nothing is kept in the workspace, but it is asked for and overwritten, so that a caller must provide it. */
int workspace_items(int m, int n) { return 16 * (m + n) + 1; }

template <class T>
cusolverStatus_t getrf(cusolverDnHandle_t handle, int m, int n, T *a, int lda, T *work, int *pivots, int *info) {
    if (!handle) return CUSOLVER_STATUS_NOT_INITIALIZED;
    if (!check_matrix("getrf's A", a, m, n, lda)) return CUSOLVER_STATUS_INVALID_VALUE;
    const size_t work_bytes = size_t(workspace_items(m, n)) * sizeof(T);
    require_on_device("getrf's workspace", work, work_bytes);
    require_on_device("getrf's info", info, sizeof *info);
    if (pivots) require_on_device("getrf's pivots", pivots, size_t(std::min(m, n)) * sizeof *pivots);
    const cudaError_t error = enqueue(handle->stream, [=] {
        memset(static_cast<void *>(work), poison, work_bytes);
        if (pivots) return Blas<T>::getrf(&m, &n, a, &lda, pivots, info);
        *info = eliminate<Blas<T>>(m, n, reinterpret_cast<typename Blas<T>::Scalar *>(a), lda);
    });
    return error ? CUSOLVER_STATUS_EXECUTION_FAILED : CUSOLVER_STATUS_SUCCESS;
}

/* The real handles allocate device memory, which a capture forbids. */
template <class Context>
bool create(Context **handle) {
    if (unsafe_call()) return false;
    *handle = new Context{};
    count_resource(1);
    return true;
}

template <class Context>
bool destroy(Context *handle) {
    if (!handle) return false;
    delete handle;
    count_resource(-1);
    return true;
}

template <class Context>
bool set_stream(Context *handle, cudaStream_t stream) {
    if (handle) handle->stream = stream;
    return handle != nullptr;
}

cublasStatus_t blas_status(bool good) { return good ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED; }
cusolverStatus_t solver_status(bool good) { return good ? CUSOLVER_STATUS_SUCCESS : CUSOLVER_STATUS_NOT_INITIALIZED; }

} // namespace

cublasStatus_t cublasCreate(cublasHandle_t *handle) { return blas_status(!has_fault("no_cublas") && create(handle)); }
cublasStatus_t cublasDestroy(cublasHandle_t handle) { return blas_status(destroy(handle)); }
cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
    return blas_status(set_stream(handle, stream));
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *workspace, size_t bytes) {
    if (reinterpret_cast<uintptr_t>(workspace) % 256) return CUBLAS_STATUS_INVALID_VALUE;
    require_on_device("cuBLAS's workspace", workspace, bytes);
    return blas_status(handle != nullptr);
}

const char *cublasGetStatusString(cublasStatus_t status) {
    switch (status) {
    case CUBLAS_STATUS_SUCCESS: return "no error";
    case CUBLAS_STATUS_NOT_INITIALIZED: return "there is no handle";
    case CUBLAS_STATUS_ALLOC_FAILED: return "out of memory";
    case CUBLAS_STATUS_INVALID_VALUE: return "invalid argument";
    default: return "the call could not be run";
    }
}

cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t *handle) { return solver_status(create(handle)); }
cusolverStatus_t cusolverDnDestroy(cusolverDnHandle_t handle) { return solver_status(destroy(handle)); }
cusolverStatus_t cusolverDnSetStream(cusolverDnHandle_t handle, cudaStream_t stream) {
    return solver_status(set_stream(handle, stream));
}

#define DEFINE_ROUTINES(P, T)                                                                                          \
    EMULATOR_GEMM(P, T) {                                                                                              \
        return gemm(handle, op_a, op_b, m, n, k, read_scalar(alpha), a, lda, b, ldb, read_scalar(beta), c, ldc);       \
    }                                                                                                                  \
    EMULATOR_TRSM(P, T) { return trsm(handle, side, fill, op, diagonal, m, n, read_scalar(alpha), a, lda, b, ldb); }   \
    EMULATOR_GETRF(P, T) { return getrf(handle, m, n, a, lda, work, pivots, info); }                                   \
    EMULATOR_GETRF_SIZE(P, T) {                                                                                        \
        (void)a;                                                                                                       \
        if (m < 0 || n < 0 || lda < std::max(m, 1)) return CUSOLVER_STATUS_INVALID_VALUE;                              \
        *items = workspace_items(m, n);                                                                                \
        return solver_status(handle != nullptr);                                                                       \
    }
EMULATOR_SCALARS(DEFINE_ROUTINES)
