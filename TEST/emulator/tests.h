/* tests.h: what the parts of the emulator's own test share. */
#pragma once
#include <gpu/hardware.cuh>

#include <vector>

#define _Noreturn [[noreturn]]
extern "C" {
#include "support/check.h"
}

#define EXPECT_OK(call) PLU_EXPECT((call) == cudaSuccess)

template <class T>
struct DeviceArray {
    T *data = nullptr;
    size_t count;

    explicit DeviceArray(size_t items) : count(items) { PLU_REQUIRE(!cudaMalloc(&data, count * sizeof(T))); }
    explicit DeviceArray(const std::vector<T> &host) : DeviceArray(host.size()) {
        EXPECT_OK(cudaMemcpy(data, host.data(), count * sizeof(T), cudaMemcpyHostToDevice));
    }
    DeviceArray(const DeviceArray &) = delete;
    ~DeviceArray() { EXPECT_OK(cudaFree(data)); }

    std::vector<T> read() const {
        std::vector<T> host(count);
        EXPECT_OK(cudaMemcpy(host.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost));
        return host;
    }
};

void test_kernels(bool reverse);
void test_runtime();
/* Runs this program once for each fault, with the fault's name as its argument, which main passes to commit_fault. */
void test_faults(const char *program);
void commit_fault(const char *name);
