/* block.cpp: runs a launch, block after block, with a fiber for each thread.
 * The first ready thread (the last, in reverse) runs until it must wait. So a warp gets as far ahead of the others as
 * the barriers allow, which is the order most likely to show that one is missing. */
#include "fiber.h"
#include "runtime.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <vector>

uint3 threadIdx, blockIdx;
dim3 blockDim, gridDim;

namespace emulator {
namespace {

struct Warp;
/* Computes the results of an operation once all its lanes have arrived. */
using Collective = void (*)(Warp &, unsigned lanes);

struct Warp {
    unsigned alive, ready, at_barrier, in_collective, awaiting; /* sets of lanes */
    unsigned mask[32];
    Collective collective[32];
    int64_t value[32], result[32];
    int source[32];
    double a[16][4], b[4][8], c[32][4];
};

struct Copy {
    void *to;
    unsigned char value[16];
    size_t bytes;
    int group;
};

struct Thread {
    Fiber fiber;
    uint3 index;
    const int *counter;
    int least, committed;
    std::vector<Copy> copies;
};

Thread threads[most_threads];
Warp warps[most_threads / 32];
Fiber host;

struct {
    const Call *call;
    void *shared;
    bool reverse;
    unsigned warp_count, ready_warps;
    int current, alive, at_barrier, yes;
    Votes votes;
} block;

int lowest(unsigned set) { return __builtin_ctz(set); }
int first(unsigned set) { return block.reverse ? 31 - __builtin_clz(set) : lowest(set); }
Warp &this_warp() { return warps[block.current >> 5]; }
unsigned this_lane() { return block.current & 31; }

void wake(Warp &warp, unsigned lanes) {
    warp.ready |= lanes;
    if (lanes) block.ready_warps |= 1U << (&warp - warps);
}

[[noreturn]] void fail_deadlocked() {
    int in_collective = 0, awaiting = 0;
    for (unsigned w = 0; w < block.warp_count; w++) {
        in_collective += __builtin_popcount(warps[w].in_collective);
        awaiting += __builtin_popcount(warps[w].awaiting);
    }
    fail("deadlock in block (%u, %u, %u): %d threads wait at a barrier, %d in a warp operation, and %d for a counter "
         "that no earlier block has raised",
         blockIdx.x, blockIdx.y, blockIdx.z, block.at_barrier, in_collective, awaiting);
}

__attribute__((noinline)) void wake_awaiting() {
    for (unsigned w = 0; w < block.warp_count; w++)
        for (unsigned rest = warps[w].awaiting; rest; rest &= rest - 1) {
            const Thread &thread = threads[32 * w + unsigned(lowest(rest))];
            if (*thread.counter < thread.least) continue;
            warps[w].awaiting &= ~(rest & -rest);
            wake(warps[w], rest & -rest);
        }
    if (!block.ready_warps) fail_deadlocked();
}

inline void run_next(Fiber &from) {
    if (!block.ready_warps) wake_awaiting();
    const int w = first(block.ready_warps), l = first(warps[w].ready);
    if (!(warps[w].ready &= ~(1U << l))) block.ready_warps &= ~(1U << w);
    Thread &next = threads[block.current = 32 * w + l];
    threadIdx = next.index;
    if (&next.fiber != &from) switch_fiber(from, next.fiber);
}

void yield() { run_next(threads[block.current].fiber); }

void release_barrier_if_full() {
    if (block.at_barrier < block.alive) return;
    block.votes = {block.yes, block.at_barrier};
    block.yes = block.at_barrier = 0;
    for (unsigned w = 0; w < block.warp_count; w++) {
        wake(warps[w], warps[w].at_barrier);
        warps[w].at_barrier = 0;
    }
}

/* Finishes the operation in which lane `l` waits, if all its lanes wait in the same one. */
void release_collective_if_full(Warp &warp, unsigned l) {
    const unsigned lanes = warp.mask[l] & warp.alive;
    if (lanes & ~warp.in_collective) return;
    for (unsigned rest = lanes; rest; rest &= rest - 1)
        if (warp.mask[lowest(rest)] != warp.mask[l] || warp.collective[lowest(rest)] != warp.collective[l]) return;
    warp.collective[l](warp, lanes);
    warp.in_collective &= ~lanes;
    wake(warp, lanes);
}

inline void join(Warp &warp, unsigned l, unsigned mask, Collective collective) {
    if (!(mask >> l & 1)) fail("lane %u is not in the mask %#x of its own warp operation", l, mask);
    warp.mask[l] = mask;
    warp.collective[l] = collective;
    warp.in_collective |= 1U << l;
    if (!(mask & warp.alive & ~warp.in_collective)) release_collective_if_full(warp, l);
    yield();
}

int64_t exchange(unsigned mask, int64_t value, Collective collective) {
    Warp &warp = this_warp();
    const unsigned l = this_lane();
    warp.value[l] = value;
    join(warp, l, mask, collective);
    return warp.result[l];
}

void retire_thread() {
    Thread &thread = threads[block.current];
    Warp &warp = this_warp();
    thread.copies.clear();
    thread.committed = 0;
    warp.alive &= ~(1U << this_lane());
    if (--block.alive == 0) return switch_fiber(thread.fiber, host);
    for (unsigned rest = warp.in_collective; rest; rest &= (rest - 1) & warp.in_collective)
        release_collective_if_full(warp, unsigned(lowest(rest)));
    release_barrier_if_full();
    yield();
}

/* A fiber lasts as long as the program, and serves the same thread of every block. */
void serve() {
    for (;;) {
        (*block.call)();
        retire_thread();
    }
}

void run_block(unsigned count) {
    block.alive = int(count);
    for (unsigned w = 0; w < block.warp_count; w++) {
        warps[w].alive = count >= 32 * (w + 1) ? ~0U : (1U << count % 32) - 1;
        wake(warps[w], warps[w].alive);
    }
    run_next(host);
}

void run_grid(const Call &call, dim3 grid, dim3 shape, size_t shared_bytes) {
    const unsigned count = shape.x * shape.y * shape.z;
    for (unsigned t = 0; t < count; t++) {
        if (!threads[t].fiber.stack_pointer) start_fiber(threads[t].fiber, serve);
        threads[t].index = {t % shape.x, t / shape.x % shape.y, t / shape.x / shape.y};
    }
    block = {};
    block.call = &call;
    block.reverse = options().reverse;
    block.warp_count = (count + 31) / 32;
    if (shared_bytes && posix_memalign(&block.shared, 16, shared_bytes) != 0) fail("no memory for shared memory");
    gridDim = grid;
    blockDim = shape;
    for (blockIdx.z = 0; blockIdx.z < grid.z; blockIdx.z++)
        for (blockIdx.y = 0; blockIdx.y < grid.y; blockIdx.y++)
            for (blockIdx.x = 0; blockIdx.x < grid.x; blockIdx.x++) {
                if (block.shared) memset(block.shared, poison, shared_bytes);
                run_block(count);
            }
    free(block.shared);
}

/* A lane that takes no part gives poison. */
void shuffle_lanes(Warp &warp, unsigned lanes) {
    for (unsigned rest = lanes; rest; rest &= rest - 1) {
        const int l = lowest(rest), source = warp.source[l];
        warp.result[l] = lanes >> source & 1 ? warp.value[source] : -1;
    }
}

template <Reduction kind>
void reduce_lanes(Warp &warp, unsigned lanes) {
    int64_t total = warp.value[lowest(lanes)];
    for (unsigned rest = lanes & (lanes - 1); rest; rest &= rest - 1) {
        const int64_t value = warp.value[lowest(rest)];
        switch (kind) {
        case Reduction::none: return;
        case Reduction::add: total += value; break;
        case Reduction::min: total = std::min(total, value); break;
        case Reduction::max: total = std::max(total, value); break;
        case Reduction::bit_and: total &= value; break;
        case Reduction::bit_or: total |= value; break;
        }
    }
    for (unsigned rest = lanes; rest; rest &= rest - 1) warp.result[lowest(rest)] = total;
}

void match_lanes(Warp &warp, unsigned lanes) {
    for (unsigned rest = lanes; rest; rest &= rest - 1) {
        unsigned equal = 0;
        for (int l = 0; l < 32; l++) equal |= unsigned(warp.value[l] == warp.value[lowest(rest)]) << l;
        warp.result[lowest(rest)] = equal & lanes;
    }
}

void multiply_lanes(Warp &warp, unsigned lanes) {
    if (lanes != ~0U) fail("plu_mma needs all 32 lanes, and has only %#x", lanes);
    for (int l = 0; l < 32; l++) {
        const int row = l / 4, column = l % 4 * 2;
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++) {
            warp.c[l][0] += warp.a[row][k] * warp.b[k][column];
            warp.c[l][1] += warp.a[row][k] * warp.b[k][column + 1];
            warp.c[l][2] += warp.a[row + 8][k] * warp.b[k][column];
            warp.c[l][3] += warp.a[row + 8][k] * warp.b[k][column + 1];
        }
    }
}

int source_lane(int l, Shuffle kind, int operand, int width) {
    const int begin = l & -width, end = begin + width;
    operand &= 31;
    switch (kind) {
    case Shuffle::up: return l - operand >= begin ? l - operand : l;
    case Shuffle::down: return l + operand < end ? l + operand : l;
    case Shuffle::butterfly: return (l ^ operand) < end ? l ^ operand : l;
    default: return begin + (operand & (width - 1));
    }
}

} // namespace

cudaError_t launch(const Call *call, dim3 grid, dim3 shape, size_t shared_bytes, cudaStream_t stream) {
    const std::shared_ptr<const Call> owned(call);
    if (has_fault("no_image")) return report(cudaErrorNoKernelImageForDevice);
    const double count = double(shape.x) * shape.y * shape.z;
    if (count < 1 || count > most_threads || shape.z > 64 || grid.x > INT32_MAX || grid.y > 65535 || grid.z > 65535)
        return report(cudaErrorInvalidConfiguration);
    if (shared_bytes > most_shared_bytes) return report(cudaErrorInvalidValue);
    return enqueue(stream, [=] { run_grid(*owned, grid, shape, shared_bytes); });
}

void *dynamic_shared() { return block.shared; }
int lane() { return int(this_lane()); }

Votes barrier(bool vote) {
    this_warp().at_barrier |= 1U << this_lane();
    block.at_barrier++;
    block.yes += vote;
    release_barrier_if_full();
    yield();
    return block.votes;
}

int await(const int *counter, int least) {
    threads[block.current].counter = counter;
    threads[block.current].least = least;
    this_warp().awaiting |= 1U << this_lane();
    yield();
    return *counter;
}

uint64_t shuffle(unsigned mask, uint64_t bits, Shuffle kind, int operand, int width) {
    if (width < 1 || width > 32 || (width & (width - 1))) fail("%d is not a width for a shuffle", width);
    this_warp().source[this_lane()] = source_lane(int(this_lane()), kind, operand, width);
    return uint64_t(exchange(mask, int64_t(bits), shuffle_lanes));
}

int64_t reduce(unsigned mask, int64_t value, Reduction kind) {
    static constexpr Collective by_kind[] = {reduce_lanes<Reduction::none>,    reduce_lanes<Reduction::add>,
                                             reduce_lanes<Reduction::min>,     reduce_lanes<Reduction::max>,
                                             reduce_lanes<Reduction::bit_and>, reduce_lanes<Reduction::bit_or>};
    return exchange(mask, value, by_kind[int(kind)]);
}

unsigned match(unsigned mask, uint64_t bits) { return unsigned(exchange(mask, int64_t(bits), match_lanes)); }

const double *mma(double c0, double c1, double c2, double c3, double a0, double a1, double b) {
    Warp &warp = this_warp();
    const unsigned l = this_lane(), g = l / 4, t = l % 4;
    double *c = warp.c[l];
    c[0] = c0, c[1] = c1, c[2] = c2, c[3] = c3;
    warp.a[g][t] = a0, warp.a[g + 8][t] = a1, warp.b[t][g] = b;
    join(warp, l, ~0U, multiply_lanes);
    return c;
}

void start_copy(void *shared, const void *value, size_t bytes) {
    Thread &thread = threads[block.current];
    thread.copies.push_back({shared, {}, bytes, thread.committed});
    memcpy(thread.copies.back().value, value, bytes);
}

void commit_copies() { threads[block.current].committed++; }

void finish_copies(int pending_groups) {
    Thread &thread = threads[block.current];
    auto copy = thread.copies.begin();
    for (; copy != thread.copies.end() && copy->group < thread.committed - pending_groups; ++copy)
        memcpy(copy->to, copy->value, copy->bytes);
    thread.copies.erase(thread.copies.begin(), copy);
}

} // namespace emulator
