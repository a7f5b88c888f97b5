/* settings.h: the solver's options. */
#pragma once
#include "analyze/analysis.h"
#include "handle/handle.h"

enum { PLU_PRECISION_FULL, PLU_PRECISION_MIXED };
enum { PLU_CHECK_ON, PLU_CHECK_REPORT, PLU_CHECK_OFF };

/* The options that an analysis depends on. */
typedef struct {
    plu_analysis_options analysis;
    int device, precision;
    double device_memory_limit;
} plu_choices;

/* A negative number means "auto". */
typedef struct {
    plu_choices choices;
    int check, max_refinement_steps, max_gmres_steps, threads;
    double tolerance, pivot_threshold;
} plu_settings;

extern const plu_option plu_solver_options[];

bool plu_same_choices(const plu_choices *a, const plu_choices *b);
