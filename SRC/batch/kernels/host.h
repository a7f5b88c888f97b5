/* host.h: the table of jobs.h for the instruction set being compiled for. One thread takes a whole group, which has as
 * many members as a vector has doubles. */
#pragma once
#include "base/fingerprint.h"
#include "batch/kernels/jobs.h"
#include "matrix/kernels.h"
#include "micro/simd.h"

#include <fenv.h>
#include <omp.h>

enum {
    PLU_OWN_LANES = PLU_VECTOR_BYTES / sizeof(double),
    PLU_TILE = PLU_COMPLEX              ? 2
               : PLU_VECTOR_BYTES == 64 ? 4
                                        : 3,
    PLU_IN_FLIGHT = 1
};

typedef plu_real plu_lane __attribute__((vector_size(PLU_OWN_LANES * sizeof(plu_real))));
typedef double plu_size __attribute__((vector_size(PLU_VECTOR_BYTES)));
typedef void plu_crew;

#define PLU_STEP PLU_INLINE
#define PLU_OVERLAP
#define PLU_AT(x, l) (x)[l]
#define PLU_BITS(x) ((__typeof__((x) < 0))(x))
#define PLU_PICK(mask, a, b) ((__typeof__(a))(((mask)&PLU_BITS(a)) | (~(mask)&PLU_BITS(b))))
#define PLU_ABS(x) ((__typeof__(x))(PLU_BITS(x) & ~PLU_BITS(-(__typeof__(x)){0})))

PLU_STEP plu_size plu_size_of(double x) { return (plu_size){0} + x; }
PLU_STEP plu_size plu_widen(plu_lane x) { return __builtin_convertvector(x, plu_size); }
PLU_STEP plu_lane plu_narrow(plu_size x) { return __builtin_convertvector(x, plu_lane); }
PLU_STEP plu_lane plu_read_lanes(const plu_real *from) { return *(const plu_lane *)from; }
PLU_STEP void plu_write_lanes(plu_real *to, plu_lane x) { *(plu_lane *)to = x; }

PLU_STEP plu_size plu_root(plu_size x) {
    for (int l = 0; l < PLU_OWN_LANES; l++) x[l] = sqrt(x[l]);
    return x;
}

PLU_STEP bool plu_any_lane(plu_size x) {
    bool any = false;
    for (int l = 0; l < PLU_OWN_LANES; l++) any |= x[l] > 0;
    return any;
}

#define plu_lanes_of(crew) ((void)(crew), (int64_t)PLU_OWN_LANES)
#define plu_first_lane(crew) 0
#define plu_first_item(crew, count) 0
#define plu_item_step(crew) 1
#define plu_barrier(crew) (void)0
#define plu_depth(operands, sums) 1
#define plu_expect(entry) (void)(entry)
#define plu_crew_reduce(crew, x, sum) (x)
#define plu_any(crew, x) plu_any_lane(x)

#include "batch/kernels/factor.h"
#include "batch/kernels/solve.h"

static int lanes(const plu_space *space, int64_t count) {
    (void)space;
    (void)count;
    return PLU_OWN_LANES;
}

/* As a number of light items. One job is not worth a team, however large. */
static int64_t work_of(const plu_batch_part *part, int64_t jobs) { return jobs > 1 ? jobs * part->plan.entries : 0; }

/* The jobs are copied, so that the compiler knows that no store changes them. A lane that is empty or singular divides
 * by zero, which must neither trap nor show in the program's flags. */
static plu_status factor(plu_space *space, const plu_factor_job *given) {
    const int64_t groups = plu_ceil_div(given->part.count, PLU_OWN_LANES);
#pragma omp parallel num_threads(plu_threads_for(space->context, work_of(&given->part, groups)))
    {
        const plu_factor_job job = *given;
        fenv_t environment;
        (void)feholdexcept(&environment);
#pragma omp for schedule(dynamic, 1 + PLU_PARALLEL_ITEMS / (job.part.plan.entries + 1)) nowait
        for (int64_t group = 0; group < groups; group++) plu_factor_group(NULL, &job, group);
        (void)fesetenv(&environment);
    }
    return PLU_OK;
}

static plu_status solve(plu_space *space, const plu_solve_job *given) {
    const int64_t jobs = plu_ceil_div(given->part.count, PLU_OWN_LANES) * given->cols;
#pragma omp parallel num_threads(plu_threads_for(space->context, work_of(&given->part, jobs)))
    {
        const plu_solve_job job = *given;
        plu_real *workspace = PLU_ENTRY(NULL, (plu_real *)job.workspace,
                                        omp_get_thread_num() * plu_solve_entries(job.part.plan.n, sizeof(plu_scalar)));
        fenv_t environment;
        (void)feholdexcept(&environment);
#pragma omp for schedule(dynamic, 1 + PLU_PARALLEL_ITEMS / (job.part.plan.entries + 1)) nowait
        for (int64_t k = 0; k < jobs; k++) plu_solve_group(NULL, &job, k / job.cols, k % job.cols, workspace);
        (void)fesetenv(&environment);
    }
    return PLU_OK;
}

const plu_batch_kernels PLU_BATCH_TABLE = {PLU_TILE, lanes, factor, solve};
