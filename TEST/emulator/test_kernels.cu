/* test_kernels.cu: the built-in functions of kernels. */
#include "tests.h"

namespace {

constexpr unsigned all = ~0U;

/* Runs a kernel that checks itself, as only an emulated one can. */
void run(void (*kernel)(), dim3 block, size_t shared_bytes = 0) {
    EXPECT_OK(plu_launch(kernel, 2, block, shared_bytes, nullptr));
    EXPECT_OK(cudaDeviceSynchronize());
}

__global__ void count_visits(int *visits) {
    const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    atomicAdd(&visits[((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x], 1);
}

void test_indices() {
    const std::vector<int> ones(2 * 3 * 2 * 5 * 7 * 3, 1);
    const DeviceArray<int> visits(std::vector<int>(ones.size()));
    EXPECT_OK(plu_launch(count_visits, dim3(2, 3, 2), dim3(5, 7, 3), 0, nullptr, visits.data));
    PLU_EXPECT(visits.read() == ones);
}

void test_limits() {
    void (*nothing)() = [] {};
    PLU_EXPECT(plu_launch(nothing, 1, 1025, 0, nullptr) == cudaErrorInvalidConfiguration);
    PLU_EXPECT(plu_launch(nothing, dim3(1, 65536), 1, 0, nullptr) == cudaErrorInvalidConfiguration);
    PLU_EXPECT(plu_launch(nothing, 1, 1, 99 * 1024 + 1, nullptr) == cudaErrorInvalidValue);
    PLU_EXPECT(cudaGetLastError() == cudaErrorInvalidValue);
    EXPECT_OK(cudaGetLastError());
    run(nothing, 1024, 99 * 1024);
}

__global__ void check_barriers() {
    __shared__ unsigned mirror[100];
    const unsigned t = threadIdx.x;
    if (t >= 100) return;
    mirror[t] = t + blockIdx.x;
    __syncthreads();
    PLU_EXPECT(mirror[99 - t] == 99 - t + blockIdx.x);
    PLU_EXPECT(__syncthreads_count(t % 4 == 0) == 25);
    PLU_EXPECT(__syncthreads_or(t == 77) && !__syncthreads_or(0));
    PLU_EXPECT(__syncthreads_and(1) && !__syncthreads_and(t != 3));
}

__global__ void check_warp_operations() {
    const int lane = int(threadIdx.x % 32);
    PLU_EXPECT(__shfl_sync(all, lane + 0.5, 37) == 5.5);
    PLU_EXPECT(__shfl_sync(all, lane, 3, 8) == lane / 8 * 8 + 3);
    PLU_EXPECT(__shfl_up_sync(all, lane, 2, 16) == (lane % 16 < 2 ? lane : lane - 2));
    PLU_EXPECT(__shfl_down_sync(all, float(lane), 3, 8) == float(lane % 8 > 4 ? lane : lane + 3));
    PLU_EXPECT(__shfl_xor_sync(all, -1LL - lane, 5) == -1 - (lane ^ 5));
    PLU_EXPECT(__ballot_sync(all, lane % 2) == 0xaaaaaaaa);
    PLU_EXPECT(__any_sync(all, lane == 31) && !__all_sync(all, lane != 31));
    PLU_EXPECT(__reduce_min_sync(all, 7 - lane) == -24 && __reduce_max_sync(all, unsigned(7 - lane)) == ~0U);
    PLU_EXPECT(__match_any_sync(all, lane / 4) == 0xfU << lane / 4 * 4);
    if (lane < 16) PLU_EXPECT(__reduce_add_sync(0xffff, lane) == 120);
    if (lane >= 16) PLU_EXPECT(__reduce_max_sync(0xffff0000, -lane) == -16);
    __syncwarp();
    if (lane % 2) return;
    PLU_EXPECT(__ballot_sync(all, 1) == 0x55555555);
    PLU_EXPECT(isnan(__shfl_sync(all, 1.0, 1)));
}

__global__ void check_mma() {
    const auto a = [](int i, int k) { return double(i * i + 3 * k); };
    const auto b = [](int k, int j) { return double(k * k - 5 * j); };
    const int g = int(threadIdx.x % 32 / 4), t = int(threadIdx.x % 4);
    double c[4] = {0, 1, 2, 3};
    plu_mma(c[0], c[1], c[2], c[3], a(g, t), a(g + 8, t), b(t, g));
    for (int e = 0; e < 4; e++) {
        double sum = e;
        for (int k = 0; k < 4; k++) sum += a(g + 8 * (e >> 1), k) * b(k, 2 * t + e % 2);
        PLU_EXPECT(c[e] == sum);
    }
}

__global__ void check_async_copies() {
    double *shared = plu_dynamic_shared<double>();
    const double value = 7;
    PLU_EXPECT(isnan(shared[0]));
    shared[0] = shared[1] = 1;
    plu_copy_async(shared, &value, true);
    plu_copy_commit();
    plu_copy_async<double>(shared + 1, nullptr, false);
    plu_copy_commit();
    PLU_EXPECT(isnan(shared[0]));
    plu_copy_wait<1>();
    PLU_EXPECT(shared[0] == 7 && isnan(shared[1]));
    plu_copy_wait<0>();
    PLU_EXPECT(shared[1] == 0);
}

/* Threads take turns from the last of each block to the first. */
__global__ void take_turns(int *counter) {
    const int turn = int((blockIdx.x + 1) * blockDim.x - 1 - threadIdx.x);
    PLU_EXPECT(plu_await(counter, turn) == turn);
    plu_signal(counter);
}

__global__ void race(unsigned *last) { *last = threadIdx.x; }

} // namespace

void test_kernels(bool reverse) {
    test_indices();
    test_limits();
    run(check_barriers, 160);
    run(check_warp_operations, 64);
    run(check_mma, 96);
    run(check_async_copies, 1, 2 * sizeof(double));

    const DeviceArray<int> counter(std::vector<int>{0});
    EXPECT_OK(plu_launch(take_turns, 3, 40, 0, nullptr, counter.data));
    PLU_EXPECT(counter.read()[0] == 120);

    const DeviceArray<unsigned> last(1);
    EXPECT_OK(plu_launch(race, 1, 70, 0, nullptr, last.data));
    PLU_EXPECT(last.read()[0] == (reverse ? 0 : 69));
}
