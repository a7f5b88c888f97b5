/* separator.h: vertex separators, what they cost, and the ways to find and improve them.
 * Once scratch memory has run out, a cut means nothing. */
#pragma once
#include "analyze/order/weighted.h"
#include "analyze/ordering.h"

#include <math.h>

enum { PLU_LEFT_PART, PLU_RIGHT_PART, PLU_SEPARATOR };

/* No edge joins the left side to the right. A cut whose weights are all zero has not been found yet. */
typedef struct {
    uint8_t *side;
    int32_t weight[3];
} plu_cut;

static const double PLU_LARGEST_SHARE = 0.8;

/* Whether the larger side has shrunk enough to keep the recursion shallow. */
static inline bool plu_cut_is_balanced(const int32_t weight[3]) {
    double total = (double)weight[PLU_LEFT_PART] + weight[PLU_RIGHT_PART] + weight[PLU_SEPARATOR];
    return weight[PLU_LEFT_PART] > 0 && weight[PLU_RIGHT_PART] > 0 &&
           PLU_MAX(weight[PLU_LEFT_PART], weight[PLU_RIGHT_PART]) <= PLU_LARGEST_SHARE * total;
}

/* The separator's weight over the product of the sides' shares: an uneven cut wins if it is smaller by enough. */
static inline double plu_cut_cost(const int32_t weight[3]) {
    double left = weight[PLU_LEFT_PART], right = weight[PLU_RIGHT_PART], total = left + right + weight[PLU_SEPARATOR];
    if (left == 0 || right == 0) return INFINITY;
    double cost = (weight[PLU_SEPARATOR] + 0.5) * total * total / (4 * left * right);
    return plu_cut_is_balanced(weight) ? cost : cost * total;
}

/* Whether it has about n^(2/3) vertices, as in a solid mesh. There one minimum cut leaves so little to gain that only a
 * small graph is worth more of them, or another ordering. */
static inline bool plu_cut_is_of_solid(const plu_weighted *graph, const plu_cut *cut) {
    const double ratio = cut->weight[PLU_SEPARATOR] * cbrt(graph->n) / graph->total_weight;
    return graph->edges > 200000 && ratio > 0.3 && ratio < 2 && plu_cut_is_balanced(cut->weight);
}

/* Puts each of n vertices on the side of its group. */
static inline void plu_cut_project(const plu_cut *coarse, const int32_t *restrict group, int32_t n, plu_cut *cut) {
    const uint8_t *restrict coarse_side = coarse->side;
    uint8_t *restrict side = cut->side;
    for (int32_t v = 0; v < n; v++) side[v] = coarse_side[group[v]];
    for (int k = 0; k < 3; k++) cut->weight[k] = coarse->weight[k];
}

/* refine.c */
void plu_cut_refine(plu_scratch *scratch, const plu_weighted *graph, plu_cut *cut);

/* bisect.c: cuts without a separator, of a graph with strengths. The first two return a cost of their own. */
double plu_bisection_refine(plu_scratch *scratch, const plu_weighted *graph, plu_cut *cut);
double plu_bisection_grow(plu_scratch *scratch, const plu_weighted *graph, int32_t seed, plu_cut *cut);
/* Uses the bisection up. */
void plu_bisection_to_separator(const plu_weighted *coarse, plu_cut *bisection, const plu_weighted *fine,
                                const int32_t *group, plu_cut *cut);

/* band.c */
void plu_cut_tighten(plu_scratch *scratch, const plu_weighted *graph, plu_cut *cut);

/* coarsen.c: vertex v becomes part of the coarse vertex (*group)[v]. Both results stay on the stack. */
bool plu_coarsen(plu_scratch *scratch, const plu_weighted *fine, int32_t max_weight, plu_weighted *coarse,
                 int32_t **group);

/* multilevel.c: the best of several tries: a bisection of a graph with strengths, and an unrefined separator of any. */
enum { PLU_MAX_TRIES = 16 };
void plu_bisect_multilevel(plu_scratch *scratch, const plu_weighted *graph, plu_cut *cut);
void plu_cut_multilevel(plu_scratch *scratch, const plu_weighted *graph, int tries, plu_cut *cut);
