/* test_faults.cu: each fault that the emulator is to catch ends a child process, with the right message. */
#include "tests.h"

#include <stdio.h>
#include <string>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

constexpr size_t items = 64;

template <void (*kernel)(int *)>
void launch(int *device) {
    EXPECT_OK(plu_launch(kernel, 1, 32, sizeof(int), nullptr, device));
}

__global__ void wait_apart(int *) { threadIdx.x ? __syncthreads() : __syncwarp(); }
__global__ void await_nobody(int *counter) { plu_await(counter, 1); }
__global__ void leave_own_mask(int *) { __syncwarp(1); }
__global__ void overrun(int *array) { array[items + threadIdx.x] = 0; }
#ifdef __SANITIZE_ADDRESS__
__global__ void overrun_shared(int *) { plu_dynamic_shared<int>()[threadIdx.x] = 0; }
#endif

struct Fault {
    const char *name, *message; /* none for a segmentation fault, which the sanitizer names by where it lies */
    void (*commit)(int *device);
};
const Fault faults[] = {
    {"deadlock", "31 threads wait at a barrier, 1 in a warp operation", launch<wait_apart>},
    {"await", "32 for a counter", launch<await_nobody>},
    {"mask", "not in the mask", launch<leave_own_mask>},
    {"kernel-overrun", nullptr, launch<overrun>},
#ifdef __SANITIZE_ADDRESS__
    {"shared-overrun", "overrun_shared", launch<overrun_shared>},
#endif
    {"host-access", nullptr, [](int *device) { *static_cast<volatile int *>(device) = 0; }},
    {"memset-overrun", "overruns an allocation", [](int *device) { cudaMemset(device + 1, 0, items * sizeof(int)); }},
    {"copy-direction", "not in host memory",
     [](int *device) { cudaMemcpy(device, device + 1, 4, cudaMemcpyHostToDevice); }},
    {"leak", "never released", [](int *device) { cudaMalloc(&device, 1); }},
};

/* Returns what the child wrote to stderr. */
std::string run_child(const char *program, const char *argument, int *status) {
    int channel[2];
    PLU_REQUIRE(pipe(channel) == 0);
    const pid_t child = fork();
    PLU_REQUIRE(child >= 0);
    if (child == 0) {
        const rlimit no_core = {0, 0};
        setrlimit(RLIMIT_CORE, &no_core);
        dup2(channel[1], STDERR_FILENO);
        execl(program, program, argument, nullptr);
        _exit(127);
    }
    close(channel[1]);
    std::string output;
    char buffer[4096];
    for (ssize_t got; (got = read(channel[0], buffer, sizeof buffer)) > 0;) output.append(buffer, size_t(got));
    close(channel[0]);
    PLU_REQUIRE(waitpid(child, status, 0) == child);
    return output;
}

} // namespace

void commit_fault(const char *name) {
    const DeviceArray<int> array(items);
    for (const Fault &fault : faults)
        if (strcmp(name, fault.name) == 0) fault.commit(array.data);
}

void test_faults(const char *program) {
    int status = 0;
    PLU_EXPECT(run_child(program, "none", &status).empty() && status == 0);
    for (const Fault &fault : faults) {
        const std::string output = run_child(program, fault.name, &status);
        const bool said = output.find(fault.message ? fault.message : "DEADLYSIGNAL") != std::string::npos;
        const bool crashed = !fault.message && WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV;
        PLU_EXPECT_THAT(status != 0 && (said || crashed), "%s: status %d after \"%s\"", fault.name, status,
                        output.c_str());
    }
}
