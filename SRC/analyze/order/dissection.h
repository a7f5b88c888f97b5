/* dissection.h: what the automatic choice and the benchmark need beyond ordering.h. */
#pragma once
#include "analyze/ordering.h"

typedef struct {
    double reduce, copy, first_cut, rest; /* seconds */
    bool tangled;                         /* a search spreads through the graph faster than through any mesh */
} plu_dissection_report;

plu_status plu_dissect(plu_context *context, const plu_graph *graph, const plu_coordinates *coordinates, int32_t *order,
                       plu_dissection_report *report);
