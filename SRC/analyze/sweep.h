/* sweep.h: runs a loop over 0 .. n-1 in parallel, where step k touches only the items reach[k] .. k.
 * Nested dissection gives such loops much room. The outcome is that of the serial loop, whatever the thread count. */
#pragma once
#include "base/context.h"

typedef struct {
    int32_t begin, end;
    int32_t wave; /* pieces of one wave touch no common item */
} plu_piece;

typedef struct {
    int threads;
    int32_t count;
    plu_piece *pieces; /* by ascending wave */
} plu_sweep;

/* Takes the steps begin .. end-1. `thread` is below the sweep's thread count. */
typedef void plu_visit(void *data, int32_t begin, int32_t end, int thread);

plu_status plu_sweep_plan(plu_context *context, int threads, int32_t n, const int32_t *reach, plu_sweep *sweep);
/* Visits each piece after all that it reaches. */
void plu_sweep_up(const plu_sweep *sweep, plu_visit *visit, void *data);
/* Visits each piece after all that reach it. */
void plu_sweep_down(const plu_sweep *sweep, plu_visit *visit, void *data);

static inline void plu_sweep_free(plu_context *context, plu_sweep *sweep) {
    plu_free(context, sweep->pieces);
    sweep->pieces = NULL;
}
