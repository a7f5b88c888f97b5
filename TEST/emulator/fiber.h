/* fiber.h: stacks between which one host thread switches by itself. */
#pragma once
#include <cstddef>

#pragma GCC visibility push(hidden)
extern "C" void emulator_switch_stack(void **from, void *to);

namespace emulator {

/* A fiber that was never started stands for the host thread's own stack. */
struct Fiber {
    void *stack_pointer;
    const void *bottom; /* these three are for AddressSanitizer */
    size_t size;
    void *fake_stack;
};

/* The first switch to the fiber calls `entry`, which must not return. */
void start_fiber(Fiber &fiber, void (*entry)());

#ifdef EMULATOR_ASAN
void switch_fiber(Fiber &from, Fiber &to);
#else
inline void switch_fiber(Fiber &from, Fiber &to) { emulator_switch_stack(&from.stack_pointer, to.stack_pointer); }
#endif

} // namespace emulator
#pragma GCC visibility pop
