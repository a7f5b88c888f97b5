/* hardware.cuh: stands in for SRC/gpu/hardware.cuh, which says what these functions do. */
#pragma once
#include <cuda_runtime.h>

#include <cmath>
#include <limits>

namespace emulator {
template <class Body>
struct CallOf final : Call {
    Body body;
    explicit CallOf(Body thread) : body(thread) {}
    void operator()() const override { body(); }
};

/* The arguments take the parameters' types at the launch, as on the device. */
template <class... Parameters>
const Call *bind(void (*kernel)(Parameters...), Same<Parameters>... arguments) {
    static_assert((sizeof(Parameters) + ... + 0) <= 4096, "a kernel's parameters must fit in 4 KB");
    return new CallOf([=] { kernel(arguments...); });
}
} // namespace emulator

template <class... Parameters, class... Arguments>
cudaError_t plu_launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream,
                       Arguments... arguments) {
    if (grid.x == 0 || grid.y == 0 || grid.z == 0) return cudaSuccess;
    return emulator::launch(emulator::bind(kernel, arguments...), grid, block, shared_bytes, stream);
}

template <class T>
T *plu_dynamic_shared() {
    return static_cast<T *>(emulator::dynamic_shared());
}

inline void plu_mma(double &c0, double &c1, double &c2, double &c3, double a0, double a1, double b) {
    const double *c = emulator::mma(c0, c1, c2, c3, a0, a1, b);
    c0 = c[0], c1 = c[1], c2 = c[2], c3 = c[3];
}

template <class T>
void plu_copy_async(T *shared, const T *global, bool valid) {
    static_assert(sizeof(T) == 4 || sizeof(T) == 8 || sizeof(T) == 16);
    if (reinterpret_cast<uintptr_t>(shared) % sizeof(T) || (valid && reinterpret_cast<uintptr_t>(global) % sizeof(T)))
        emulator::fail("an asynchronous copy of %zu bytes is misaligned", sizeof(T));
    unsigned char value[sizeof(T)] = {};
    if (valid) memcpy(value, global, sizeof(T));
    memset(static_cast<void *>(shared), emulator::poison, sizeof(T));
    emulator::start_copy(shared, value, sizeof(T));
}

template <class... Arguments>
cudaError_t plu_launch_early(bool /*early*/, Arguments... arguments) {
    return plu_launch(arguments...);
}
inline void plu_follow() {}

inline void plu_copy_commit() { emulator::commit_copies(); }
template <int Pending>
void plu_copy_wait() {
    emulator::finish_copies(Pending);
}

inline void plu_signal(int *counter) { ++*counter; }
inline int plu_await(const int *counter, int least, unsigned /*pause*/ = 0) {
    return *counter >= least ? *counter : emulator::await(counter, least);
}
inline void plu_meet() { __syncthreads(); }

template <class Real>
Real plu_normal_reciprocal(Real x) {
    return std::isnormal(x) ? 1 / x : std::numeric_limits<Real>::quiet_NaN();
}

template <class Word>
Word plu_peek(const Word *from) {
    Word word;
    memcpy(&word, from, sizeof word);
    return word;
}
template <class Word>
void plu_post(Word *to, Word word) {
    memcpy(to, &word, sizeof word);
}
inline void plu_spin(unsigned /*nanoseconds*/) {
    emulator::fail("a thread waits for a word that no earlier block has posted");
}

template <class T>
const T *plu_kept(const T *global) {
    return global;
}

inline void plu_prefetch(const void *) {}
