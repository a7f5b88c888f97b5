/* settings.h: the solver's options. */
#pragma once
#include "base/options.h"

enum { PLU_DEVICE_AUTO, PLU_DEVICE_CPU, PLU_DEVICE_GPU };
enum { PLU_ORDERING_AUTO, PLU_ORDERING_METIS, PLU_ORDERING_DISSECTION, PLU_ORDERING_NATURAL };
enum { PLU_MATCHING_AUTO, PLU_MATCHING_ON, PLU_MATCHING_OFF };
enum { PLU_PIVOTING_AUTO, PLU_PIVOTING_STATIC, PLU_PIVOTING_SYMMETRIC, PLU_PIVOTING_SEARCH };
enum { PLU_PRECISION_FULL, PLU_PRECISION_MIXED };
enum { PLU_CHECK_ON, PLU_CHECK_REPORT, PLU_CHECK_OFF };

/* The options that an analysis depends on. */
typedef struct {
    int device, ordering, matching, pivoting, precision, structural_check;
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
