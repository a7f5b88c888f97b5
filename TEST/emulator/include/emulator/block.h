/* block.h: what a kernel's built-in functions ask of the scheduler that runs its threads. */
#pragma once
#include <cuda_runtime_api.h>

#include <stdint.h>

#pragma GCC visibility push(default)
/* One thread of one block runs at a time in the whole process, so these need not be thread-local. */
extern uint3 threadIdx, blockIdx;
extern dim3 blockDim, gridDim;

namespace emulator {

/* Fills memory that nothing has written: NaN in every floating type, -1 in every integer. */
constexpr int poison = 0xff;

[[noreturn]] void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A kernel with its arguments. The launch owns it, and calls it once for each thread. */
struct Call {
    virtual void operator()() const = 0;
    virtual ~Call() = default;
};
cudaError_t launch(const Call *call, dim3 grid, dim3 shape, size_t shared_bytes, cudaStream_t stream);
void *dynamic_shared();

struct Votes {
    int yes, all;
};
Votes barrier(bool vote);
int await(const int *counter, int least);

enum class Shuffle { index, up, down, butterfly };
enum class Reduction { none, add, min, max, bit_and, bit_or };
int lane();
uint64_t shuffle(unsigned mask, uint64_t bits, Shuffle kind, int operand, int width);
int64_t reduce(unsigned mask, int64_t value, Reduction kind);
unsigned match(unsigned mask, uint64_t bits);
/* Returns this lane's four entries of C. */
const double *mma(double c0, double c1, double c2, double c3, double a0, double a1, double b);

void start_copy(void *shared, const void *value, size_t bytes);
void commit_copies();
void finish_copies(int pending_groups);

} // namespace emulator
#pragma GCC visibility pop
