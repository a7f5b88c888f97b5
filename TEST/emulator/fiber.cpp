/* fiber.cpp: see fiber.h. The switch is written by hand because swapcontext makes a system call each time. */
#include "fiber.h"
#include "runtime.h"

#include <sys/mman.h>

/* Saves the registers that the x86-64 System V convention has a callee keep. A new fiber's frame returns into
 * emulator_enter_stack, with a function in r12 and its argument in rbx. */
asm(R"(
    .pushsection .text
    .globl emulator_switch_stack, emulator_enter_stack
    .hidden emulator_switch_stack, emulator_enter_stack
emulator_switch_stack:
    .irp register, rbp, rbx, r12, r13, r14, r15
    push %\register
    .endr
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    .irp register, r15, r14, r13, r12, rbx, rbp
    pop %\register
    .endr
    ret
emulator_enter_stack:
    .cfi_startproc
    .cfi_undefined rip
    mov %rbx, %rdi
    call *%r12
    .cfi_endproc
    .popsection
)");
extern "C" __attribute__((visibility("hidden"))) void emulator_enter_stack();

#ifdef EMULATOR_ASAN
extern "C" void __sanitizer_start_switch_fiber(void **fake_stack, const void *bottom, size_t size);
extern "C" void __sanitizer_finish_switch_fiber(void *fake_stack, const void **old_bottom, size_t *old_size);
#endif

namespace emulator {

#ifdef EMULATOR_ASAN
static Fiber *last_left;

/* This is also how the bounds of the host's stack become known. */
static void arrive(void *fake_stack) {
    __sanitizer_finish_switch_fiber(fake_stack, &last_left->bottom, &last_left->size);
}

void switch_fiber(Fiber &from, Fiber &to) {
    last_left = &from;
    __sanitizer_start_switch_fiber(&from.fake_stack, to.bottom, to.size);
    emulator_switch_stack(&from.stack_pointer, to.stack_pointer);
    arrive(from.fake_stack);
}
#else
static void arrive(void *) {}
#endif

static void enter(void (*entry)()) {
    arrive(nullptr);
    entry();
}

void start_fiber(Fiber &fiber, void (*entry)()) {
    constexpr size_t page = 4096, size = 64 * page;
    struct Frame {
        void *r15, *r14, *r13;
        void (*r12)(void (*)());
        void (*rbx)();
        void *rbp;
        void (*resume)();
    };
    void *mapping = mmap(nullptr, page + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED || mprotect(mapping, page, PROT_NONE) != 0) fail("no memory for a thread's stack");
    char *bottom = static_cast<char *>(mapping) + page;

    /* Stacks that all began at a page boundary would compete for the same few cache sets. */
    static size_t started;
    const size_t stagger = 64 + started++ * 320 % page;
    Frame *frame = reinterpret_cast<Frame *>(bottom + size - stagger) - 1;
    *frame = {nullptr, nullptr, nullptr, enter, entry, nullptr, emulator_enter_stack};
    fiber = {frame, bottom, size, nullptr};
}

} // namespace emulator
