/* matching.c: the largest product is the least sum of -log2 |a|, an assignment problem whose duals are the logarithms
 * of the scales (Olschowka and Neumaier). */
#include "analyze/matching.h"
#include "analyze/assignment.h"
#include "analyze/balance.h"
#include "analyze/magnitude.h"
#include "base/exponent.h"

enum { COST_OF_HALVING = 1 << 16 };

static int32_t start_dual(const plu_matching *matching, int32_t j) {
    return matching->col_start ? plu_exponent_of(matching->col_start[j]) * COST_OF_HALVING : 0;
}

/* Splits a positive size into a mantissa in [1, 2) and an exponent. */
static int split(double size, float *mantissa) {
    const int shift = size < DBL_MIN ? 64 : 0;
    uint64_t bits = 0;
    if (shift) size *= 0x1p64;
    memcpy(&bits, &size, sizeof bits);
    const uint32_t short_bits = 0x3f800000U | ((uint32_t)(bits >> 29) & 0x7fffffU);
    memcpy(mantissa, &short_bits, sizeof short_bits);
    return plu_exponent_of(size) - shift;
}

/* log2 m, to the nearest unit. With z = (m - 1) / (m + 1), ln m = 2 (z + z^3 / 3 + ...), of which five terms leave a
 * tenth of a unit. */
static int32_t logarithm_of(float m) {
    const float z = (m - 1) / (m + 1), w = z * z;
    const float half = z * (1 + w * (1 / 3.0F + w * (1 / 5.0F + w * (1 / 7.0F + w * (1 / 9.0F)))));
    return (int32_t)(half * (float)(2 * COST_OF_HALVING / M_LN2) + 0.5F);
}

/* -log2 |a|. The mantissas wait for a second loop, which the compiler vectorizes. */
static void set_costs(const plu_context *context, const plu_csr *a, const plu_matching *matching, int32_t *cost) {
    enum { BATCH = 256 };
#pragma omp parallel for schedule(static) num_threads(plu_threads_for(context, a->nnz))
    for (int64_t first = 0; first < a->nnz; first += BATCH) {
        const int64_t count = PLU_MIN(BATCH, a->nnz - first);
        float mantissa[BATCH];
        for (int64_t k = 0, p = first; k < count; k++, p++) {
            const double size = plu_magnitude(a, p);
            mantissa[k] = 1;
            cost[p] =
                size > 0 ? -split(size, &mantissa[k]) * COST_OF_HALVING - start_dual(matching, a->col[p]) : PLU_NO_EDGE;
        }
#pragma omp simd
        for (int64_t k = 0; k < count; k++) cost[first + k] -= logarithm_of(mantissa[k]);
    }
}

/* Pairs the unmatched rows with the unmatched columns, in order. */
static void complete(const plu_assignment *problem, plu_matching *matching) {
    matching->deficiency = 0;
    for (int32_t j = 0, i = 0; j < problem->pattern->rows; j++) {
        if (matching->row_of_col[j] >= 0) continue;
        while (problem->col_of_row[i] >= 0) i++;
        if (matching->unmatched_rows) matching->unmatched_rows[matching->deficiency] = i;
        if (matching->unmatched_cols) matching->unmatched_cols[matching->deficiency] = j;
        matching->row_of_col[j] = i++;
        matching->deficiency++;
    }
}

/* Adds the start, and finds the common factor to move between rows and columns that brings all scales nearest to one.
 * Returns the furthest's dual. */
static int64_t center_duals(const plu_context *context, const plu_assignment *problem, const plu_matching *matching,
                            int64_t *middle) {
    const int32_t n = problem->pattern->rows;
    int64_t low = n > 0 ? problem->row_dual[0] : 0, high = low;
#pragma omp parallel for reduction(min : low) reduction(max : high) num_threads(plu_threads_for(context, n))
    for (int32_t k = 0; k < n; k++) {
        problem->col_dual[k] += start_dual(matching, k);
        low = PLU_MIN(low, PLU_MIN(problem->row_dual[k], -problem->col_dual[k]));
        high = PLU_MAX(high, PLU_MAX(problem->row_dual[k], -problem->col_dual[k]));
    }
    *middle = (low + high) / 2;
    return high - *middle;
}

/* The nearest power of two. */
static double scale_of(int64_t dual, int limit) {
    const int64_t shifted = dual + COST_OF_HALVING / 2;
    return plu_power_of_two(shifted / COST_OF_HALVING - (shifted % COST_OF_HALVING < 0), limit);
}

/* Duals add up along chains of entries, and may leave the range in which vectors can be scaled. */
static void set_scales(const plu_context *context, const plu_assignment *problem, plu_matching *matching) {
    const int limit = plu_widest_exponent(problem->pattern->type);
    int64_t middle = 0;
    matching->out_of_range = matching->deficiency == 0 &&
                             center_duals(context, problem, matching, &middle) > (int64_t)limit * COST_OF_HALVING;
    if (matching->deficiency > 0 || matching->out_of_range) {
        plu_assignment_start(context, problem);
        center_duals(context, problem, matching, &middle);
    }
#pragma omp parallel for schedule(static) num_threads(plu_threads_for(context, problem->pattern->rows))
    for (int32_t k = 0; k < problem->pattern->rows; k++) {
        matching->row_scale[k] = scale_of(problem->row_dual[k] - middle, limit);
        matching->col_scale[k] = scale_of(problem->col_dual[k] + middle, limit);
    }
}

plu_status plu_match(plu_context *context, const plu_csr *a, plu_matching *matching) {
    plu_status status = PLU_OK;
    plu_assignment problem = {.pattern = a, .row_of_col = matching->row_of_col};
    int32_t *cost = NULL;
    PLU_TRY(PLU_NEW(context, &cost, a->nnz));
    PLU_TRY(PLU_NEW(context, &problem.col_of_row, a->rows));
    PLU_TRY(PLU_NEW(context, &problem.row_dual, a->rows));
    PLU_TRY(PLU_NEW(context, &problem.col_dual, a->rows));
    set_costs(context, a, matching, cost);
    problem.cost = cost;
    problem.slack = (int32_t)(matching->slack * COST_OF_HALVING);
    PLU_TRY(plu_assignment_solve(context, &problem));
    complete(&problem, matching);
    if (matching->row_scale) set_scales(context, &problem, matching);
done:
    plu_free(context, cost);
    plu_free(context, problem.col_of_row);
    plu_free(context, problem.row_dual);
    plu_free(context, problem.col_dual);
    return status;
}
