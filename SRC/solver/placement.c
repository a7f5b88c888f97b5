/* placement.c: see placement.h. The figures are seconds, as measured on 16 cores beside an H200, and scaled to fewer.
 * They count the processors and not the threads, on which no result may depend. */
#include "solver/placement.h"
#include "handle/handle.h"

#include <math.h>
#include <omp.h>

/* Once, for each entry of A, for each entry of the factors, and for each flop. */
typedef struct {
    double fixed, per_entry, per_factor_entry, per_flop;
} rates;

static const rates HOST_ROUND = {1e-4, 8e-9, 2e-9, 2.5e-12}; /* a factorization and a checked solve */
static const rates GPU_ROUND = {4e-4, 2e-9, 5e-11, 1e-13};   /* with the arrays on the host */
static const rates MOVE = {2e-3, 15e-9, 0, 0};               /* of A and its plan */
static const rates GPU_ANALYSIS = {5e-3, 1e-7, 0, 0};
static const double MEASURED_CORES = 16, SIMPLICIAL_FLOP = 4e-10, REDUCIBLE_FILL = 6;
static const double CUDA_START = 0.29; /* for the first GPU that a process opens */
/* Entries of A from which the GPU's first solution comes no later, with CUDA started and without. */
static const double LARGE = 1e5, LARGE_FROM_COLD = 4e6;
/* A pattern is expected to come back so many times more for each that it has, but a hundred are a long run. */
static const double RETURNS = 32, LONG_RUN = 100;

static double seconds(rates at, const plu_results *plan) {
    return at.fixed + at.per_entry * plan->nnz + at.per_factor_entry * plan->factor_nnz + at.per_flop * plan->flops;
}

/* Passes over memory gain from more cores about as their square root. */
static double host_round(const plu_results *plan) {
    const double fewer = fmax(MEASURED_CORES / omp_get_num_procs(), 1);
    rates at = HOST_ROUND;
    at.per_entry *= sqrt(fewer);
    at.per_factor_entry *= sqrt(fewer);
    at.per_flop = plan->fronts > 0 ? at.per_flop * fewer : SIMPLICIAL_FLOP;
    return seconds(at, plan);
}

static double start_seconds(void) { return plu_has_opened_gpu() ? 0 : CUDA_START; }

/* A weak diagonal doubles the host's time for each entry, unless a small matrix gets the simplicial LU. */
bool plu_gpu_is_likely(double nnz, bool weak, bool symmetric) {
    return nnz >= (plu_has_opened_gpu() ? LARGE / (1 + (weak && symmetric)) : LARGE_FROM_COLD / (1 + weak));
}

bool plu_gpu_pays_at_once(const plu_results *plan) {
    return host_round(plan) > seconds(GPU_ROUND, plan) + seconds(MOVE, plan) + start_seconds();
}

bool plu_gpu_pays_by_now(const plu_results *plan, bool reducible, int64_t times) {
    const double past = (double)times, future = fmin(RETURNS * past, fmax(LONG_RUN - past, past));
    const double gain = host_round(plan) - (reducible ? REDUCIBLE_FILL : 1) * seconds(GPU_ROUND, plan);
    return future * gain > seconds(GPU_ANALYSIS, plan) + start_seconds();
}
