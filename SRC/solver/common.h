/* common.h: what the handle shares with its engine: settings, the caller's hints, results and the two spaces. */
#pragma once
#include "matrix/kernels.h"
#include "solver/results.h"
#include "solver/settings.h"

typedef struct {
    plu_context context;
    plu_settings settings;
    plu_choices choices; /* as they were when the present analysis began */
    plu_hints hints;
    plu_results results;
    plu_space host, gpu;                 /* gpu.ops is NULL until the GPU is first needed */
    char device_reason[PLU_MESSAGE_MAX]; /* for the result of that name */
    void *stream;
    const void *author; /* see plu_author_of */
    int neighbour;      /* the rank's number on its machine, which decides its GPU; 0 without MPI */
} plu_common;

/* A place where the maker of the present matrix can leave its mark. The next matrix clears it. */
const void **plu_author_of(plu_solver *solver);
/* For a maker whose own solves are not to show in the results. */
plu_results *plu_results_of(plu_solver *solver);

/* The space that can read and write such memory. Opens the GPU if need be. */
PLU_INTERNAL plu_status plu_reach(plu_common *common, plu_memory memory, plu_space **space);
/* The space in which to factor, by the device option, where A lies, and the real flops of one factorization.
 * With device=auto and A on the host it does not fail. */
plu_status plu_choose_space(plu_common *common, plu_memory memory, double flops, plu_space **space);
/* Records why the work is done where it is. */
void plu_explain_device(plu_common *common, const char *reason);
const plu_kernels *plu_kernels_in(const plu_space *space, plu_type type);
/* Copies one dense view to another of its size and type, wherever each of them is. */
plu_status plu_copy_dense(plu_common *common, const plu_dense *from, const plu_dense *to);
