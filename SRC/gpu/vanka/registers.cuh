/* registers.cuh: inverts macros of up to N unknowns in registers, by Gauss-Jordan elimination with partial pivoting.
 *
 * Lane j holds column j, so that loads and stores run along the rows of K and of the inverse. Columns never move: a
 * step picks a lane. Each step also turns the registers by one place, so that the pivot row is always the first and the
 * loop need not be unrolled; the inverse enters at the other end. All macros of a launch take `largest` steps, the
 * smaller ones bordered by the identity, so that a warp never diverges. */
#pragma once
#include "gpu/scalar.cuh"
#include "gpu/vanka/macro.h"

namespace {

template <int N>
struct macro_team {
    static constexpr int LANES = N <= 8 ? N : N <= 16 ? 16 : (N + 31) / 32 * 32, WARPS = (LANES + 31) / 32;
    static constexpr int THREADS = WARPS > 1 ? LANES : 128, PER_WARP = WARPS > 1 ? 1 : 32 / LANES;
    static constexpr int PER_BLOCK = THREADS / 32 / WARPS * PER_WARP;
    static constexpr bool UNEVEN = 32 * WARPS % LANES != 0; /* then a warp's last team has some idle lanes more */

    struct alignas(16) memory {
        double line[N]; /* what one lane tells the others, or each lane all */
        double row_scale[N];
        double a[N * (N + 1)]; /* an odd row length spares the banks both ways */
        int64_t row_start[N];
        int row_at[N];
        unsigned votes[WARPS];
    };
    /* Neighbouring teams use different banks. */
    static constexpr size_t SHIFT = UNEVEN ? 48 : 64, BYTES = (sizeof(memory) + 127 - SHIFT) / 128 * 128 + SHIFT;

    int in_warp = min(thread_index() % (32 * WARPS) / LANES, PER_WARP - 1), leader = in_warp * LANES;
    int lane = thread_index() % (32 * WARPS) - leader, member = thread_index() / (32 * WARPS) * PER_WARP + in_warp;
    memory &shared = *reinterpret_cast<memory *>(plu_dynamic_shared<char>() + static_cast<size_t>(member) * BYTES);

    __device__ void sync() const { WARPS > 1 ? __syncthreads() : __syncwarp(); }

    /* Over the team's lanes in this warp. */
    template <class T, class Combine>
    __device__ T reduce(T x, Combine combine) const {
        T all = UNEVEN ? __shfl_sync(ALL_LANES, x, leader) : x;
        for (int k = 1; k < LANES && UNEVEN; k++) all = combine(all, __shfl_sync(ALL_LANES, x, leader + k));
        for (int step = LANES < 32 ? LANES / 2 : 16; step > 0 && !UNEVEN; step /= 2)
            all = combine(all, __shfl_xor_sync(ALL_LANES, all, step));
        return all;
    }

    /* Both end with the team in step, and need a sync before the next. */
    __device__ unsigned greatest(unsigned x) const {
        x = LANES >= 32 ? __reduce_max_sync(ALL_LANES, x) : reduce(x, [](unsigned a, unsigned b) { return max(a, b); });
        if (WARPS > 1 && lane % 32 == 0) shared.votes[lane / 32] = x;
        sync();
        for (int w = 0; w < WARPS && WARPS > 1; w++) x = max(x, shared.votes[w]);
        return x;
    }

    __device__ float sum(float x) const {
        x = reduce(x, [](float a, float b) { return a + b; });
        if (WARPS > 1 && lane % 32 == 0) shared.votes[lane / 32] = __float_as_uint(x);
        sync();
        for (int w = 0; w < WARPS && WARPS > 1; w++) x = (w > 0 ? x : 0) + __uint_as_float(shared.votes[w]);
        return x;
    }
};

template <int N>
struct register_inverter {
    const macro_team<N> team;
    const int n, steps;
    double x[N], col_scale = 0;
    int step = -1; /* in which this lane was the pivot's */

    __device__ register_inverter(int size, int largest) : team(), n(size), steps(largest) {}

    /* Leaves the equilibrated matrix in the registers and in shared memory. */
    __device__ __forceinline__ void load(const plu_invert_job &job, const plu_macro &macro) {
        auto &shared = team.shared;
        const plu_local local = {n, N + 1, 1, shared.a, shared.row_start, shared.line};
        int j = team.lane;
        int32_t unknown = j < n ? job.unknowns[macro.first + j] : 0;
        if (j < n) shared.row_start[j] = job.k.start[unknown];
        team.sync();
        if (j < n) plu_gather_column(&job, &macro, &local, j);
        team.sync();
        if (j < n) local.velocity[j] = plu_velocity_scale(&job, &local, unknown, j);
        team.sync();
        if (j < n) {
            plu_scale_pair scales = plu_scales_of(&local, j);
            shared.row_scale[j] = scales.row, col_scale = scales.col;
        }
        team.sync();
#pragma unroll
        for (int i = 0; i < N; i++) {
            x[i] = i == j && j < steps ? 1 : 0;
            if (i < n && j < n) x[i] = shared.a[i * (N + 1) + j] *= shared.row_scale[i] * col_scale;
        }
    }

    /* Ordered by the leading bits of the modulus, and then by the lower lane. */
    __device__ __forceinline__ unsigned bid() const {
        unsigned leading = static_cast<unsigned>(__double2hiint(x[0])) | 0x8000007fU;
        return step >= 0 || team.lane >= steps ? 0 : leading - static_cast<unsigned>(team.lane);
    }

    /* The registers of the lane with that bid. Few lanes pass them faster by shuffles than through shared memory. */
    __device__ __forceinline__ const double *pivot_line(unsigned best, bool chosen, double *own) const {
        if (N <= 8) {
            int source = team.leader + static_cast<int>(~best & 0x7fU);
#pragma unroll
            for (int i = 0; i < N; i++) own[i] = __shfl_sync(ALL_LANES, x[i], source);
            return own;
        }
        if (chosen) {
#pragma unroll
            for (int i = 0; i < N; i++) team.shared.line[i] = x[i];
        }
        team.sync();
        return team.shared.line;
    }

    /* A lane divides by its own pivot only at the end. */
    __device__ __forceinline__ void eliminate() {
        double own_reciprocal = 0;
#pragma unroll 1
        for (int k = 0; k < steps; k++) {
            double copy[N];
            unsigned mine = bid(), best = team.greatest(mine);
            bool chosen = best == mine;
            const double *line = pivot_line(best, chosen, copy);
            double inverse = __drcp_rn(line[0]), multiplier = chosen ? 0 : -x[0] * inverse;
#pragma unroll
            for (int i = 1; i < N; i++) x[i - 1] = x[i] + multiplier * line[i];
            x[N - 1] = chosen ? 1 : multiplier;
            if (chosen) step = k, own_reciprocal = inverse;
        }
#pragma unroll
        for (int i = 0; i < N; i++) x[i] *= own_reciprocal;
    }

    /* The lane now has column `step` of the inverse. Row j is in the register at lane j's place, and the registers
     * before the first step's place hold zeros. */
    __device__ __forceinline__ int place() const { return step >= 0 ? N - steps + step : team.lane - steps; }

    __device__ __forceinline__ float score() const {
        auto &shared = team.shared;
        double residual = 0, inverse = 0;
#pragma unroll 1
        for (int row = 0; row < steps; row++) {
            double entry = row < n && team.lane < n ? shared.a[row * (N + 1) + team.lane] : row == team.lane;
            team.sync();
            if (team.lane < N) shared.line[place()] = entry;
            team.sync();
            double even = row == step ? -1 : 0, odd = 0;
#pragma unroll
            for (int i = 0; i < N; i++) (i % 2 ? odd : even) += shared.line[i] * x[i];
            residual += (even + odd) * (even + odd);
        }
#pragma unroll
        for (int i = 0; i < N; i++) inverse += x[i] * x[i];
        return team.sum(step >= 0 ? static_cast<float>(plu_macro_score(residual, inverse)) : 0);
    }

    __device__ __forceinline__ void store(plu_stored *inverse) const {
        auto &shared = team.shared;
        if (team.lane < N)
            shared.line[place()] = col_scale, shared.row_at[place()] = team.lane < n ? team.lane * n : -1;
        team.sync();
        if (step < 0 || step >= n) return;
        double row_scale = shared.row_scale[step];
#pragma unroll
        for (int i = 0; i < N; i++)
            if (shared.row_at[i] >= 0)
                inverse[shared.row_at[i] + step] = static_cast<plu_stored>(shared.line[i] * x[i] * row_scale);
    }
};

template <int N>
__global__ void __launch_bounds__(macro_team<N>::THREADS) invert_in_registers(const plu_invert_job job) {
    int64_t item = static_cast<int64_t>(blockIdx.x) * macro_team<N>::PER_BLOCK + macro_team<N>().member;
    const plu_macro macro = item < job.count ? job.macros[item] : plu_macro{0, job.first_entry, 0, -1};
    register_inverter<N> inverter(macro.size, job.largest);
    inverter.load(job, macro);
    inverter.eliminate();
    float score = inverter.score();
    if (inverter.team.lane == 0 && item < job.count) plu_judge_macro(&job, macro.number, static_cast<double>(score));
    inverter.store(static_cast<plu_stored *>(job.inverses) + (macro.entry - job.first_entry));
}

template <int N>
cudaError_t launch_in_registers(const plu_invert_job &job, cudaStream_t stream) {
    using team = macro_team<N>;
    return plu_launch(invert_in_registers<N>, dim3(blocks_for(job.count, team::PER_BLOCK)), dim3(team::THREADS),
                      team::PER_BLOCK * team::BYTES, stream, job);
}

} // namespace
