/* dissection.h: the dissection with a stopwatch, for benchmarks. */
#pragma once
#include "analyze/ordering.h"

typedef struct {
    double reduce, copy, first_cut, rest; /* seconds */
} plu_dissection_report;

plu_status plu_dissect(plu_context *context, const plu_graph *graph, const plu_coordinates *coordinates, int32_t *order,
                       plu_dissection_report *report);
