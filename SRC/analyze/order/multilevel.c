/* multilevel.c: finds a separator on a much coarser graph and refines it on the way back.
 * Coarse graphs judge a cut only roughly, so several are carried up, and the worse half drops out at each level. */
#include "analyze/order/separator.h"

#include <string.h>

enum { MAX_TRIES = 32, MAX_DEPTH = 48 };
static const int COARSEST = 100;     /* vertices */
static const int HEAVIEST_GROUP = 3; /* in mean weights of a coarsest vertex */

typedef struct {
    plu_cut cut[MAX_TRIES]; /* best first, once ranked */
    int count;
} field;

/* One level's work on all of its cuts. */
typedef struct {
    plu_scratch *scratch;
    const plu_weighted *graph;
    const int32_t *group; /* NULL on the coarsest level */
    const field *coarse;
    field *cuts;
} heat;

static void run_try(const heat *h, plu_scratch *scratch, int k) {
    plu_cut *cut = &h->cuts->cut[k];
    int32_t n = h->graph->n;
    if (!h->group) {
        plu_cut_grow(scratch, h->graph, (int32_t)((int64_t)n * k / h->cuts->count), cut);
        return;
    }
    const plu_cut *coarse = &h->coarse->cut[k];
    const uint8_t *restrict coarse_side = coarse->side;
    const int32_t *restrict group = h->group;
    uint8_t *restrict side = cut->side;
    for (int32_t v = 0; v < n; v++) side[v] = coarse_side[group[v]];
    memcpy(cut->weight, coarse->weight, sizeof cut->weight);
    plu_cut_refine(scratch, h->graph, cut);
}

static void run_tries(void *job, plu_chunk tries) {
    const heat *h = job;
    plu_scratch *scratch = tries.index == 0 ? h->scratch : plu_scratch_borrow(h->scratch->pool);
    if (!scratch) return;
    for (int k = tries.begin; k < tries.end; k++) run_try(h, scratch, k);
    if (tries.index != 0) plu_scratch_return(scratch);
}

static bool look_alike(const plu_cut *a, const plu_cut *b) {
    return a->weight[PLU_SEPARATOR] == b->weight[PLU_SEPARATOR] &&
           (a->weight[PLU_LEFT] == b->weight[PLU_LEFT] || a->weight[PLU_LEFT] == b->weight[PLU_RIGHT]);
}

/* Sorts the cuts by cost, and drops repeats. */
static void rank(field *cuts) {
    int kept = 1;
    for (int k = 1; k < cuts->count; k++) {
        plu_cut cut = cuts->cut[k];
        int at = kept;
        while (at > 0 && plu_cut_cost(cuts->cut[at - 1].weight) > plu_cut_cost(cut.weight)) at--;
        if (at > 0 && look_alike(&cuts->cut[at - 1], &cut)) continue;
        memmove(&cuts->cut[at + 1], &cuts->cut[at], (size_t)(kept++ - at) * sizeof cut);
        cuts->cut[at] = cut;
    }
    cuts->count = kept;
}

static bool find_cuts(plu_scratch *scratch, const plu_weighted *graph, int depth, int tries, field *cuts) {
    plu_weighted coarse;
    field coarse_cuts;
    int32_t *group = NULL;
    cuts->count = tries;
    if (graph->n > COARSEST && depth < MAX_DEPTH) {
        int32_t max_weight = 2 + graph->total_weight / COARSEST * HEAVIEST_GROUP;
        if (!plu_coarsen(scratch, graph, max_weight, &coarse, &group)) return false;
        bool stalled = coarse.n > graph->n - graph->n / 8;
        if (!find_cuts(scratch, &coarse, stalled ? MAX_DEPTH : depth + 1, tries, &coarse_cuts)) return false;
        cuts->count = depth == 0 ? 1 : (coarse_cuts.count + 1) / 2;
    }
    for (int k = 0; k < cuts->count; k++) cuts->cut[k].side = PLU_TAKE(scratch, uint8_t, graph->n);
    if (plu_scratch_failed(scratch)) return false;
    heat h = {scratch, graph, group, &coarse_cuts, cuts};
    plu_for_chunks(cuts->count, graph->edges > 10000 ? cuts->count : 1, run_tries, &h);
    if (plu_scratch_failed(scratch)) return false;
    rank(cuts);
    return true;
}

void plu_cut_multilevel(plu_scratch *scratch, const plu_weighted *graph, int tries, plu_cut *cut) {
    plu_scratch_mark mark = scratch->top;
    field cuts;
    if (find_cuts(scratch, graph, 0, PLU_MIN(tries, MAX_TRIES), &cuts)) {
        memcpy(cut->side, cuts.cut[0].side, (size_t)graph->n);
        memcpy(cut->weight, cuts.cut[0].weight, sizeof cut->weight);
    }
    scratch->top = mark;
}
