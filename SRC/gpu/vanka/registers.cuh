/* registers.cuh: takes macros of up to N unknowns through an elimination in registers.
 *
 * Lane j holds column j, so that loads and stores run along the rows of K and of the inverse: what is inverted is the
 * transpose. All macros of a launch have the order `largest`, the smaller ones bordered by the identity. */
#pragma once
#include "gpu/vanka/elimination.cuh"
#include "vanka/kernels/macro.h"

namespace {

template <int N>
struct register_macro {
    using lanes = lane_team<N>;
    static constexpr int THREADS = lanes::WARPS > 1 ? lanes::LANES : 128;
    static constexpr int PER_BLOCK = THREADS / 32 / lanes::WARPS * lanes::PER_WARP;

    struct alignas(16) memory {
        double line[N]; /* what one lane tells the others, or each lane all */
        double row_scale[N];
        double a[N * (N + 1)]; /* an odd row length spares the banks both ways */
        int64_t row_start[N];
        double votes[lanes::WARPS];
        int row_at[N];
    };
    /* Neighbouring teams use different banks. */
    static constexpr size_t SHIFT = lanes::UNEVEN ? 48 : 64, BYTES = (sizeof(memory) + 127 - SHIFT) / 128 * 128 + SHIFT;

    memory &shared =
        *reinterpret_cast<memory *>(plu_dynamic_shared<char>() + (size_t)lanes().number_in_block() * BYTES);
    const lanes team{shared.votes};
    elimination<N> columns;
    const int n;
    double col_scale = 0;

    __device__ register_macro(int size, int largest) : columns(team, largest, shared.line), n(size) {}

    /* Leaves the equilibrated matrix in the registers and in shared memory. */
    __device__ __forceinline__ void load(const plu_invert_job &job, const plu_macro &macro) {
        const plu_macro_matrix local = {n, N + 1, 1, shared.a, shared.row_start, shared.line};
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
            shared.row_scale[j] = scales.row;
            col_scale = scales.col;
        }
        team.sync();
#pragma unroll
        for (int i = 0; i < N; i++) {
            columns.row[i] = i == j && j < columns.size ? 1 : 0;
            if (i < n && j < n) columns.row[i] = shared.a[i * (N + 1) + j] *= shared.row_scale[i] * col_scale;
        }
    }

    /* Once inverted, the lane has column `columns.place` of the inverse. Row j is in the register that this gives for
     * lane j; the registers of the idle lanes hold zeros. */
    __device__ __forceinline__ int register_of_row() const {
        return columns.place - columns.size + (columns.place < columns.size ? N : 0);
    }

    __device__ __forceinline__ float score() const {
        double residual = 0, inverse = 0;
#pragma unroll 1
        for (int row = 0; row < columns.size; row++) {
            double entry = row < n && team.lane < n ? shared.a[row * (N + 1) + team.lane] : row == team.lane;
            team.sync();
            if (team.lane < N) shared.line[register_of_row()] = entry;
            team.sync();
            double even = row == columns.place ? -1 : 0, odd = 0;
#pragma unroll
            for (int i = 0; i < N; i++) (i % 2 ? odd : even) += shared.line[i] * columns.row[i];
            residual += (even + odd) * (even + odd);
        }
#pragma unroll
        for (int i = 0; i < N; i++) inverse += columns.row[i] * columns.row[i];
        float share = team.lane < columns.size ? static_cast<float>(plu_macro_score(residual, inverse)) : 0;
        return team.reduce(share, [](float a, float b) { return a + b; });
    }

    __device__ __forceinline__ void store(plu_stored *inverse) const {
        team.sync();
        if (team.lane < N) {
            shared.line[register_of_row()] = col_scale;
            shared.row_at[register_of_row()] = team.lane < n ? team.lane * n : -1;
        }
        team.sync();
        if (columns.place >= n) return;
        double row_scale = shared.row_scale[columns.place];
#pragma unroll
        for (int i = 0; i < N; i++)
            if (shared.row_at[i] >= 0)
                inverse[shared.row_at[i] + columns.place] =
                    static_cast<plu_stored>(shared.line[i] * columns.row[i] * row_scale);
    }
};

template <int N>
__global__ void __launch_bounds__(register_macro<N>::THREADS) invert_in_registers(const plu_invert_job job) {
    int64_t item = static_cast<int64_t>(blockIdx.x) * register_macro<N>::PER_BLOCK + lane_team<N>().number_in_block();
    const plu_macro macro = item < job.count ? job.macros[item] : plu_macro{0, job.first_entry, 0, -1};
    register_macro<N> local(macro.size, job.largest);
    local.load(job, macro);
    local.columns.invert();
    float score = local.score();
    if (local.team.lane == 0 && item < job.count) plu_judge_macro(&job, macro.number, static_cast<double>(score));
    local.store(static_cast<plu_stored *>(job.inverses) + (macro.entry - job.first_entry));
}

template <int N>
cudaError_t launch_in_registers(const plu_invert_job &job, cudaStream_t stream) {
    using shape = register_macro<N>;
    return plu_launch(invert_in_registers<N>, dim3(blocks_for(job.count, shape::PER_BLOCK)), dim3(shape::THREADS),
                      shape::PER_BLOCK * shape::BYTES, stream, job);
}

} // namespace
