/* steps.c: see steps.h. Each step gets its own scratch memory and team of threads. */
#include "analyze/order/steps.h"
#include "analyze/order/piece.h"

typedef struct {
    const plu_graph *graph;
    int32_t inner, *list;
} list_job;

static void list_breadth_first(plu_scratch *scratch, void *job) {
    const list_job *j = job;
    plu_reduced reduced;
    if (!plu_reduce_inner(scratch, j->graph, j->inner, j->graph->n, &reduced)) return;
    for (int32_t name = 0, count = 0; name < reduced.n; name++)
        for (int32_t v = reduced.row[name]; v >= 0; v = reduced.next_twin[v]) j->list[count++] = v;
}

plu_status plu_list_breadth_first(plu_context *context, const plu_graph *graph, int32_t inner, int32_t *list) {
    return plu_scratch_run(context, graph->start[inner], list_breadth_first, &(list_job){graph, inner, list});
}

typedef struct {
    const plu_weighted *graph;
    int32_t max_weight, *group, *count;
} groups_job;

static void find_groups(plu_scratch *scratch, void *job) {
    const groups_job *j = job;
    plu_weighted fine = *j->graph, coarse;
    for (int32_t v = 0; v < fine.n; v++) j->group[v] = v;
    for (bool again = fine.n > 0; again; fine = coarse) {
        int32_t *group = NULL;
        if (!plu_coarsen(scratch, &fine, j->max_weight, &coarse, &group)) return;
        for (int32_t v = 0; v < j->graph->n; v++) j->group[v] = group[j->group[v]];
        again = coarse.n > *j->count && coarse.n < fine.n - fine.n / 4;
    }
    *j->count = fine.n;
}

plu_status plu_find_groups(plu_context *context, const plu_weighted *graph, int32_t max_weight, int32_t *group,
                           int32_t *count) {
    return plu_scratch_run(context, graph->edges, find_groups, &(groups_job){graph, max_weight, group, count});
}

typedef struct {
    const plu_weighted *graph;
    const plu_rival_cut *rival;
    plu_cut *cut;
} cut_job;

static void find_bisection(plu_scratch *scratch, void *job) {
    const cut_job *j = job;
    plu_bisect_multilevel(scratch, j->graph, j->cut);
}

plu_status plu_find_bisection(plu_context *context, const plu_weighted *graph, plu_cut *cut) {
    return plu_scratch_run(context, graph->edges, find_bisection, &(cut_job){graph, NULL, cut});
}

static void improve_cut(plu_scratch *scratch, void *job) {
    const cut_job *j = job;
    plu_cut_refine(scratch, j->graph, j->cut);
    if (j->rival) plu_cut_polish(scratch, j->graph, j->rival->quick_cost, j->rival->doubted, j->rival->hurried, j->cut);
}

plu_status plu_improve_cut(plu_context *context, const plu_weighted *graph, const plu_rival_cut *rival, plu_cut *cut) {
    return plu_scratch_run(context, graph->edges, improve_cut, &(cut_job){graph, rival, cut});
}
