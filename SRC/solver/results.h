/* results.h: what a solver has found, and how it is read by key. */
#pragma once
#include "base/context.h"

typedef struct {
    double n, nnz, factor_nnz, flops, fronts, largest_front, factor_bytes;
    double device_bytes, device_bytes_estimate, library_bytes, threads;
    double interchanged_pivots, replaced_pivots, lost_pivots, delayed_pivots, smallest_pivot, rank_deficiency;
    double backward_error, tolerance, refinement_steps, gmres_steps;
    double analyses, factorizations, refactorizations;
    double analyze_seconds, import_seconds, matching_seconds, ordering_seconds, symbolic_seconds, search_seconds;
    double schedule_seconds, factor_seconds, solve_seconds;
    const char *device, *ordering, *pivoting, *precision; /* static; NULL reads as "none" */
    const char *device_reason;                            /* set when it is read */
} plu_results;

plu_status plu_results_number(plu_context *context, const plu_results *results, const char *key, double *value);
plu_status plu_results_text(plu_context *context, const plu_results *results, const char *key, const char **text);

/* Adds the time since *clock to *total, and restarts the clock. */
static inline void plu_lap(double *clock, double *total) {
    double now = plu_seconds();
    *total += now - *clock;
    *clock = now;
}
