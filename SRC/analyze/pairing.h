/* pairing.h: chooses 2 x 2 pivots for a symmetric matrix before it is ordered, after Duff and Pralet. */
#pragma once
#include "analyze/graph.h"

/* Cuts the cycles of a matching into pairs, of which at least one is weak. partner[i] is i if it stays single. */
PLU_INTERNAL void plu_pair_along_cycles(int32_t n, const int32_t *row_of_col, const bool *weak, int32_t *partner);

/* The graph with one vertex for each pair or single unknown, in the sequence of their first members. */
plu_status plu_contract_pairs(plu_context *context, const plu_graph *graph, const int32_t *partner,
                              plu_graph *contracted);
/* Turns an order of that graph's `count` vertices into one of the n unknowns, in place. */
plu_status plu_expand_pairs(plu_context *context, int32_t n, const int32_t *partner, int32_t count, int32_t *order);

/* Moves the earlier member of each pair up to the later one, and marks it in `paired`, which starts false. */
void plu_join_pairs(int32_t n, const int32_t *partner, int32_t *order, bool *paired);
