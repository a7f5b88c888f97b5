/* results.h: what a solver has found, and how it is read by key. */
#pragma once
#include "analyze/analysis.h"

typedef struct {
    double n, nnz, factor_nnz, flops, fronts, largest_front, factor_bytes;
    double device_bytes, device_bytes_estimate, library_bytes, threads;
    double interchanged_pivots, replaced_pivots, lost_pivots, delayed_pivots, smallest_pivot, rank_deficiency;
    double backward_error, tolerance, refinement_steps, gmres_steps;
    double analyses, orderings, factorizations, refactorizations;
    double analyze_seconds, import_seconds, matching_seconds, ordering_seconds, symbolic_seconds, search_seconds;
    double schedule_seconds, factor_seconds, solve_seconds;
    const char *device, *factorization, *ordering, *pivoting, *precision; /* static; NULL reads as "none" */
    const char *device_reason;                                            /* set when it is read */
} plu_results;

plu_status plu_results_number(plu_context *context, const plu_results *results, const char *key, double *value);
plu_status plu_results_text(plu_context *context, const plu_results *results, const char *key, const char **text);

/* Sets the results that describe a plan, and adds an analysis's figures to the others. */
PLU_INTERNAL void plu_describe_plan(const plu_plan *plan, plu_type type, plu_results *results);
PLU_INTERNAL void plu_add_figures(const plu_analysis_figures *figures, plu_results *results);
