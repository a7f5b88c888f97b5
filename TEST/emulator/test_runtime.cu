/* test_runtime.cu: memory, streams, graphs and the libraries. */
#include "tests.h"

#include <cusolverDn.h>

#include <thread>

namespace {

__global__ void append_digit(int *number, int digit) {
    __syncthreads();
    if (threadIdx.x == 0) *number = *number * 10 + digit;
}

struct Streams {
    cudaStream_t main = nullptr, side = nullptr;
    cudaEvent_t event = nullptr;
    int *number = nullptr; /* pinned, so that the host can see what has run */

    Streams() {
        EXPECT_OK(cudaStreamCreateWithFlags(&main, cudaStreamNonBlocking));
        EXPECT_OK(cudaStreamCreateWithPriority(&side, cudaStreamNonBlocking, -1));
        EXPECT_OK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
        PLU_REQUIRE(!cudaMallocHost(&number, sizeof *number));
        *number = 0;
    }
    ~Streams() {
        EXPECT_OK(cudaFreeHost(number));
        EXPECT_OK(cudaEventDestroy(event));
        EXPECT_OK(cudaStreamDestroy(side));
        EXPECT_OK(cudaStreamDestroy(main));
    }
    void append(cudaStream_t stream, int digit) const {
        EXPECT_OK(plu_launch(append_digit, 1, 64, 0, stream, number, digit));
    }
    void order(cudaStream_t earlier, cudaStream_t later) const {
        EXPECT_OK(cudaEventRecord(event, earlier));
        EXPECT_OK(cudaStreamWaitEvent(later, event));
    }
};

void test_memory() {
    const DeviceArray<float> fresh(6);
    PLU_EXPECT(isnan(fresh.read()[5]));
    float rows[] = {1, 2, 3, 4};
    EXPECT_OK(cudaMemset2DAsync(fresh.data + 2, 12, 0, 4, 2));
    EXPECT_OK(cudaMemcpy2DAsync(fresh.data, 12, rows, 8, 8, 2, cudaMemcpyDefault));
    rows[0] = -1;
    PLU_EXPECT(fresh.read() == std::vector<float>({1, 2, 0, 3, 4, 0}));

    cudaPointerAttributes where;
    PLU_EXPECT(!cudaPointerGetAttributes(&where, fresh.data + 5) && where.type == cudaMemoryTypeDevice);
    PLU_EXPECT(!cudaPointerGetAttributes(&where, rows) && where.type == cudaMemoryTypeUnregistered);
    size_t free_bytes = 0, total_bytes = 0;
    void *too_much = nullptr;
    PLU_EXPECT(!cudaMemGetInfo(&free_bytes, &total_bytes) && free_bytes < total_bytes);
    PLU_EXPECT(cudaMalloc(&too_much, free_bytes + 1) == cudaErrorMemoryAllocation);
}

void test_only_awaited_work_runs() {
    const Streams s;
    s.append(s.side, 1);
    s.append(s.main, 2);
    PLU_EXPECT(*s.number == 0);
    PLU_EXPECT(!cudaStreamSynchronize(s.main) && *s.number == 2);
    s.order(s.side, s.main);
    s.append(s.side, 4);
    s.append(s.main, 3);
    PLU_EXPECT(!cudaStreamSynchronize(s.main) && *s.number == 213);
    PLU_EXPECT(!cudaDeviceSynchronize() && *s.number == 2134);
}

void test_graph() {
    const Streams s;
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t exec = nullptr;
    s.append(s.main, 9);
    EXPECT_OK(cudaStreamBeginCapture(s.main, cudaStreamCaptureModeThreadLocal));
    s.append(s.main, 1);
    s.order(s.main, s.side);
    s.append(s.side, 2);
    s.order(s.side, s.main);
    s.append(s.main, 3);
    EXPECT_OK(cudaStreamEndCapture(s.main, &graph));
    EXPECT_OK(cudaGraphInstantiate(&exec, graph, 0));
    EXPECT_OK(cudaGraphDestroy(graph));
    for (int i = 0; i < 2; i++) EXPECT_OK(cudaGraphLaunch(exec, s.main));
    EXPECT_OK(cudaGraphExecDestroy(exec));
    PLU_EXPECT(!cudaStreamSynchronize(s.main) && *s.number == 9123123);
}

void test_bad_captures() {
    const Streams s;
    cudaGraph_t graph = nullptr;
    void *memory = nullptr;
    PLU_EXPECT(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal) == cudaErrorStreamCaptureUnsupported);

    EXPECT_OK(cudaStreamBeginCapture(s.main, cudaStreamCaptureModeGlobal));
    s.order(s.main, s.side);
    s.append(s.side, 1);
    PLU_EXPECT(cudaStreamEndCapture(s.main, &graph) == cudaErrorStreamCaptureUnjoined && !graph);

    for (const bool allocate : {false, true}) {
        EXPECT_OK(cudaStreamBeginCapture(s.main, cudaStreamCaptureModeThreadLocal));
        const cudaError_t error = allocate ? cudaMalloc(&memory, 8) : cudaStreamSynchronize(s.main);
        PLU_EXPECT(error == cudaErrorStreamCaptureUnsupported);
        PLU_EXPECT(cudaStreamEndCapture(s.main, &graph) == cudaErrorStreamCaptureInvalidated);
    }
    PLU_EXPECT(!cudaDeviceSynchronize() && *s.number == 0);
}

void test_two_host_threads() {
    const auto work = [] {
        for (int i = 0; i < 100; i++) test_graph();
    };
    std::thread other(work);
    work();
    other.join();
}

/* A = L U with L = [1 0 0; 2 1 0; 4 -1 1] and U = [1 2 3; 0 2 1; 0 0 4], which pivoting would not give. */
void test_libraries() {
    const std::vector<double> entries = {1, 2, 4, 2, 6, 6, 3, 7, 15};
    const DeviceArray<double> a(entries), lu(entries), x(std::vector<double>{1, -2, 3}), b(3);
    const DeviceArray<int> info(1), pivots(3);
    const double one = 1, zero = 0;
    cublasHandle_t blas = nullptr;
    cusolverDnHandle_t solver = nullptr;
    int items = 0;
    PLU_REQUIRE(!cublasCreate(&blas) && !cusolverDnCreate(&solver));
    PLU_REQUIRE(!cusolverDnDgetrf_bufferSize(solver, 3, 3, lu.data, 3, &items));
    const DeviceArray<double> work(static_cast<size_t>(items));

    PLU_EXPECT(!cusolverDnDgetrf(solver, 3, 3, lu.data, 3, work.data, nullptr, info.data));
    PLU_EXPECT(lu.read() == std::vector<double>({1, 2, 4, 2, 2, -1, 3, 1, 4}) && info.read()[0] == 0);
    PLU_EXPECT(!cublasDgemm(blas, CUBLAS_OP_N, CUBLAS_OP_T, 3, 1, 3, &one, a.data, 3, x.data, 1, &zero, b.data, 3));
    const auto solve = [&](cublasFillMode_t fill, cublasDiagType_t diagonal, int ld) {
        return cublasDtrsm(blas, CUBLAS_SIDE_LEFT, fill, CUBLAS_OP_N, diagonal, 3, 1, &one, lu.data, ld, b.data, 3);
    };
    PLU_EXPECT(solve(CUBLAS_FILL_MODE_LOWER, CUBLAS_DIAG_UNIT, 2) == CUBLAS_STATUS_INVALID_VALUE);
    PLU_EXPECT(!solve(CUBLAS_FILL_MODE_LOWER, CUBLAS_DIAG_UNIT, 3));
    PLU_EXPECT(!solve(CUBLAS_FILL_MODE_UPPER, CUBLAS_DIAG_NON_UNIT, 3));
    PLU_EXPECT(b.read() == x.read());

    PLU_EXPECT(!cusolverDnDgetrf(solver, 3, 3, a.data, 3, work.data, pivots.data, info.data) && pivots.read()[0] == 3);
    const DeviceArray<double> singular(std::vector<double>{1, 2, 3, 6});
    PLU_EXPECT(!cusolverDnDgetrf(solver, 2, 2, singular.data, 2, work.data, nullptr, info.data) && info.read()[0] == 2);
    PLU_EXPECT(!cublasDestroy(blas) && !cusolverDnDestroy(solver));
}

} // namespace

void test_runtime() {
    test_memory();
    test_only_awaited_work_runs();
    test_graph();
    test_bad_captures();
    test_two_host_threads();
    test_libraries();
}
