/* waves.h: runs a loop over 0 .. n-1 in parallel, where step k touches only the items reach[k] .. k.
 * Nested dissection gives such loops much room. The outcome is that of the serial loop, whatever the thread count. */
#pragma once
#include "base/context.h"

typedef struct {
    int32_t begin, end;
    int32_t wave; /* pieces of one wave touch no common item */
} plu_wave_piece;

typedef struct {
    int threads;
    int32_t count;
    plu_wave_piece *pieces; /* by ascending wave */
} plu_waves;

/* Takes the steps begin .. end-1. `thread` is below the waves' thread count. */
typedef void plu_visit(void *data, int32_t begin, int32_t end, int thread);

plu_status plu_waves_plan(plu_context *context, int threads, int32_t n, const int32_t *reach, plu_waves *waves);
/* Visits each piece after all that it reaches. */
void plu_waves_up(const plu_waves *waves, plu_visit *visit, void *data);
/* Visits each piece after all that reach it. */
void plu_waves_down(const plu_waves *waves, plu_visit *visit, void *data);

static inline void plu_waves_free(plu_context *context, plu_waves *waves) {
    plu_free(context, waves->pieces);
    waves->pieces = NULL;
}
