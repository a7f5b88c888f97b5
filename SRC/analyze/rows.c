/* rows.c: the rows of each front: the later neighbours of its pivots, and the later rows of its children. */
#include "analyze/index_set.h"
#include "analyze/supernodes.h"

#include <string.h>

typedef struct {
    const plu_graph *graph;
    const plu_supernodes *supernodes;
    plu_plan *plan;
    plu_index_sets sets;
} gatherer;

static void gather_front(const gatherer *g, plu_front *front, plu_index_set set) {
    const plu_plan *plan = g->plan;
    int32_t end = front->first + front->s;
    for (int32_t c = front->child; c < front->child + front->children; c++) {
        const plu_front *child = &plan->tree.fronts[plan->tree.children[c]];
        const int32_t *rows = plan->tree.rows + child->rows;
        for (int32_t k = child->u - 1; k >= 0 && rows[k] >= end; k--) plu_index_set_insert(&set, rows[k]);
    }
    for (int32_t k = front->first; k < end; k++) {
        const int32_t *next = g->supernodes->vertex_at + k, v = *next;
        plu_prefetch_ahead(g->graph, next, plan->n - k);
        if (!g->supernodes->adds_rows[k]) continue;
        for (int64_t p = g->graph->start[v], stop = g->graph->start[v + 1]; p < stop; p++) {
            int32_t position = plan->col_position[g->graph->adjacent[p]];
            if (position >= end) plu_index_set_insert(&set, position);
        }
    }
    front->u = plu_index_set_drain(&set, plan->tree.rows + front->rows);
}

/* Takes the fronts that end at the nodes begin .. end-1. */
static void gather_fronts(void *data, int32_t begin, int32_t end, int thread) {
    const gatherer *g = data;
    const int32_t *last_node = g->supernodes->last_node;
    int32_t count = g->plan->tree.front_count;
    const plu_index_set set = plu_index_set_of(&g->sets, thread);
    for (int32_t f = plu_count_below(last_node, count, begin); f < count && last_node[f] < end; f++)
        if (g->plan->tree.fronts[f].u > 0) gather_front(g, &g->plan->tree.fronts[f], set);
}

static void reserve_rows(plu_plan *plan) {
    for (int32_t f = 0; f < plan->tree.front_count; f++) {
        plan->tree.fronts[f].rows = plan->tree.row_count;
        plan->tree.row_count += plan->tree.fronts[f].u;
    }
}

/* Merged siblings may have needed less than was reserved. */
static void close_gaps(plu_plan *plan) {
    int64_t count = 0;
    for (int32_t f = 0; f < plan->tree.front_count; f++) {
        plu_front *front = &plan->tree.fronts[f];
        if (front->rows != count) {
            memmove(plan->tree.rows + count, plan->tree.rows + front->rows, (size_t)front->u * sizeof *plan->tree.rows);
            front->rows = count;
        }
        count += front->u;
    }
    plan->tree.row_count = count;
}

plu_status plu_find_rows(plu_context *context, const plu_graph *graph, const plu_etree *etree,
                         const plu_supernodes *supernodes, plu_plan *plan) {
    plu_status status = PLU_OK;
    gatherer g = {.graph = graph, .supernodes = supernodes, .plan = plan};
    reserve_rows(plan);
    PLU_TRY(PLU_NEW(context, &plan->tree.rows, plan->tree.row_count));
    PLU_TRY(plu_index_sets_make(context, etree->waves.threads, plan->n, &g.sets));
    plu_waves_up(&etree->waves, gather_fronts, &g);
    close_gaps(plan);
done:
    plu_index_sets_free(context, &g.sets);
    return status;
}
