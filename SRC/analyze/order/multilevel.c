/* multilevel.c: bisects a much coarser graph, refines that on the way back, and makes a separator of it at the end.
 * Coarse graphs judge a cut only roughly, so several are carried up, and the worse half drops out at each level. */
#include "analyze/order/separator.h"

#include <string.h>

static const int COARSEST = 100; /* vertices */
static const int LEAST_BUDGET = 100000;
static const int HEAVIEST_GROUP = 3; /* in mean weights of a coarsest vertex */

typedef struct {
    plu_cut cut;
    double cost;
} entrant;

typedef struct {
    entrant entrants[PLU_MAX_TRIES]; /* best first, once ranked */
    int count;
} lineup;

/* One level's work on all of its cuts. */
typedef struct {
    const plu_weighted *graph;
    const int32_t *group; /* NULL on the coarsest level */
    const lineup *coarse;
    lineup *cuts;
} heat;

/* Returns the cost. */
static double run_try(const heat *h, plu_scratch *scratch, int k) {
    plu_cut *cut = &h->cuts->entrants[k].cut;
    if (!h->group)
        return plu_bisection_grow(scratch, h->graph, (int32_t)((int64_t)h->graph->n * k / h->cuts->count), cut);
    plu_cut_project(&h->coarse->entrants[k].cut, h->group, h->graph->n, cut);
    return plu_bisection_refine(scratch, h->graph, cut);
}

static void run_tries(plu_scratch *scratch, void *job, plu_chunk tries) {
    const heat *h = job;
    for (int k = tries.begin; k < tries.end; k++) h->cuts->entrants[k].cost = run_try(h, scratch, k);
}

/* Sorts the cuts by cost, and drops those that repeat one. */
static void rank(lineup *cuts) {
    entrant *ranked = cuts->entrants;
    int kept = 1;
    for (int k = 1; k < cuts->count; k++) {
        entrant next = ranked[k];
        int at = kept;
        while (at > 0 && ranked[at - 1].cost > next.cost) at--;
        if (at > 0 && ranked[at - 1].cost == next.cost) continue;
        memmove(&ranked[at + 1], &ranked[at], (size_t)(kept++ - at) * sizeof next);
        ranked[at] = next;
    }
    cuts->count = kept;
}

static int32_t heaviest_group(const plu_weighted *graph) { return 2 + graph->total_weight / COARSEST * HEAVIEST_GROUP; }

/* The tries of a level share a budget of edges: a tangled graph keeps most of its edges as it is coarsened. */
static bool find_bisections(plu_scratch *scratch, const plu_weighted *graph, int32_t finer_n, int tries, int64_t budget,
                            lineup *cuts) {
    plu_weighted coarse;
    lineup coarse_cuts;
    int32_t *group = NULL;
    cuts->count = tries;
    if (graph->n > COARSEST && graph->n <= finer_n - finer_n / 8) {
        if (!plu_coarsen(scratch, graph, heaviest_group(graph), &coarse, &group)) return false;
        if (!find_bisections(scratch, &coarse, graph->n, tries, budget, &coarse_cuts)) return false;
        cuts->count = (coarse_cuts.count + 1) / 2;
    }
    cuts->count = (int)PLU_MIN(cuts->count, 1 + budget / (graph->edges + graph->n));
    for (int k = 0; k < cuts->count; k++) cuts->entrants[k].cut.side = PLU_TAKE(scratch, uint8_t, graph->n);
    if (plu_scratch_failed(scratch)) return false;
    heat h = {graph, group, &coarse_cuts, cuts};
    plu_for_chunks_with_scratch(scratch, cuts->count, graph->edges > 10000 ? cuts->count : 1, run_tries, &h);
    if (plu_scratch_failed(scratch)) return false;
    rank(cuts);
    return true;
}

/* The graph is a coarse one already, of a piece with several times its edges. */
void plu_bisect_multilevel(plu_scratch *scratch, const plu_weighted *graph, plu_cut *cut) {
    lineup cuts = {0};
    if (!find_bisections(scratch, graph, INT32_MAX, PLU_MAX_TRIES, 4 * graph->edges + LEAST_BUDGET, &cuts)) return;
    const uint8_t *best = cuts.entrants[0].cut.side;
    if (best) memcpy(cut->side, best, (size_t)graph->n);
    memcpy(cut->weight, cuts.entrants[0].cut.weight, sizeof cut->weight);
}

void plu_cut_multilevel(plu_scratch *scratch, const plu_weighted *graph, int tries, plu_cut *cut) {
    plu_scratch_mark mark = scratch->top;
    plu_weighted coarse;
    lineup cuts = {0};
    int32_t *group = NULL;
    int64_t budget = graph->edges + LEAST_BUDGET;
    if (!plu_coarsen(scratch, graph, heaviest_group(graph), &coarse, &group)) return;
    if (!find_bisections(scratch, &coarse, graph->n, PLU_MAX(1, PLU_MIN(tries, PLU_MAX_TRIES)), budget, &cuts)) return;
    plu_bisection_to_separator(&coarse, &cuts.entrants[0].cut, graph, group, cut);
    scratch->top = mark;
}
