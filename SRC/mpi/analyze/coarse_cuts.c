/* coarse_cuts.c: the multilevel search across ranks. Each rank coarsens its own vertices until a piece is about as
 * small as one rank's share of the graph, and the piece's leader bisects that. */
#include "mpi/analyze/cutter.h"

#include <string.h>

enum {
    COARSE_ENOUGH = 8000, /* vertices, which a leader bisects in the time of a few exchanges */
    LEAST_GROUPS = 33     /* no group weighs more than this part of a piece */
};

/* The wanted vertices with the edges between them, less those to ghosts. Reversed, they form other groups. */
static plu_status copy_wanted(plu_temporaries *w, const plu_cutter *c, bool reversed, int32_t *number,
                              plu_weighted *graph) {
    const plu_csr *a = &c->shells->graph.a;
    int64_t most = 1;
    for (int32_t v = 0; v < a->cols; v++) {
        number[v] = v < a->rows && plu_is_wanted(c, v) ? graph->n++ : -1;
        if (number[v] >= 0) most += a->start[v + 1] - a->start[v];
    }
    for (int32_t v = 0; v < a->rows && reversed; v++)
        if (number[v] >= 0) number[v] = graph->n - 1 - number[v];
    PLU_CHECK(PLU_TEMP(w, &graph->start, graph->n));
    PLU_CHECK(PLU_TEMP(w, &graph->degree, graph->n));
    PLU_CHECK(PLU_TEMP(w, &graph->weight, graph->n));
    PLU_CHECK(PLU_TEMP(w, &graph->adjacent, most));
    for (int32_t v = 0; v < a->rows; v++) {
        if (number[v] < 0) continue;
        int32_t *to = graph->adjacent + graph->edges, kept = 0;
        for (int64_t e = a->start[v]; e < a->start[v + 1]; e++) {
            to[kept] = number[a->col[e]];
            kept += to[kept] >= 0;
        }
        graph->start[number[v]] = graph->edges;
        graph->edges += graph->degree[number[v]] = kept;
        graph->total_weight += graph->weight[number[v]] = c->shells->weight[v];
    }
    return PLU_OK;
}

/* Names each group by its first vertex. */
static plu_status coarsen(plu_temporaries *w, const plu_cutter *c, bool reversed, int32_t *name) {
    const plu_shells *shells = c->shells;
    plu_weighted graph = {0};
    int32_t *group = NULL, *id = NULL, lightest = INT32_MAX, heaviest = 0;
    for (const plu_top_piece *piece = c->pieces; piece < c->pieces + c->count; piece++) {
        if (piece->wanted) lightest = PLU_MIN(lightest, piece->weight);
        if (piece->wanted) heaviest = PLU_MAX(heaviest, piece->weight);
    }
    PLU_CHECK(copy_wanted(w, c, reversed, name, &graph));
    PLU_CHECK(PLU_TEMP(w, &group, graph.n));
    const double share = (double)shells->whole / shells->count;
    int32_t count = (int32_t)fmin(graph.n, 2 * graph.n * fmax(1, COARSE_ENOUGH / share) * c->share / heaviest);
    PLU_CHECK(plu_find_groups(w->context, &graph, 2 + lightest / LEAST_GROUPS, group, &count));
    PLU_CHECK(PLU_TEMP(w, &id, count));
    memset(id, -1, (size_t)count * sizeof *id);
    for (int32_t v = 0; v < shells->graph.a.rows; v++) {
        if (name[v] < 0) continue;
        if (id[group[name[v]]] < 0) id[group[name[v]]] = shells->graph.column[v];
        name[v] = id[group[name[v]]];
    }
    return PLU_OK;
}

static plu_status bisect(plu_temporaries *w, const plu_cutter *c, int attempts, plu_quotient *q,
                         const plu_top_cuts *cuts) {
    plu_temporaries inner = {.context = w->context};
    plu_cut cut[PLU_MOST_ATTEMPTS] = {{0}};
    int32_t *name = NULL;
    PLU_CHECK(PLU_TEMP(w, &name, c->shells->graph.a.cols));
    for (int k = 0; k < attempts; k++) {
        q[k].attempt = k;
        PLU_CHECK(plu_temporaries_close(&inner, coarsen(&inner, c, k > 0, name)));
        PLU_CHECK(plu_quotient_gather(w, c, name, true, &q[k]));
        PLU_CHECK(PLU_TEMP(w, &cut[k].side, q[k].graph.n));
    }
    for (int k = 0; k < attempts; k++)
        if (q[k].graph.n > 0) PLU_CHECK(plu_find_bisection(w->context, &q[k].graph, &cut[k]));
    for (int k = 0; k < attempts; k++) {
        memset(cuts[k].side, PLU_SEPARATOR, (size_t)c->shells->graph.a.cols);
        PLU_CHECK(plu_quotient_project(w, c, &q[k], cut[k].side, cuts[k].side));
    }
    return PLU_OK;
}

static void weigh(const plu_cutter *c, const plu_top_cuts *cuts) {
    memset(cuts->weight, 0, (size_t)c->count * sizeof *cuts->weight);
    for (int32_t v = 0; v < c->shells->graph.a.rows; v++)
        if (plu_is_wanted(c, v)) cuts->weight[c->label[v]][cuts->side[v]] += c->shells->weight[v];
    plu_combine(c->peers, cuts->weight, c->count, sizeof *cuts->weight, plu_fold_sum_ints);
}

/* Each edge across loses its end on the larger side. */
static void separate(const plu_cutter *c, const plu_top_cuts *cuts) {
    const plu_csr *a = &c->shells->graph.a;
    for (int32_t v = 0; v < a->rows; v++) {
        if (!plu_is_wanted(c, v)) continue;
        const int32_t *weight = cuts->weight[c->label[v]];
        const uint8_t smaller = weight[PLU_LEFT_PART] > weight[PLU_RIGHT_PART] ? PLU_RIGHT_PART : PLU_LEFT_PART;
        for (int64_t e = a->start[v]; cuts->side[v] != smaller && e < a->start[v + 1]; e++)
            if (cuts->side[a->col[e]] == smaller) cuts->side[v] = PLU_SEPARATOR;
    }
}

plu_status plu_cut_coarsely(plu_temporaries *w, const plu_cutter *c, int attempts, const plu_top_cuts *cuts) {
    plu_quotient q[PLU_MOST_ATTEMPTS] = {{0}};
    plu_status status = bisect(w, c, attempts, q, cuts);
    for (int k = 0; k < attempts; k++) plu_subgraph_free(w->context, &q[k].sub);
    PLU_CHECK(status);
    for (int k = 0; k < attempts; k++) {
        PLU_CHECK(PLU_FETCH(c->peers, &c->shells->graph, cuts[k].side));
        weigh(c, &cuts[k]);
        separate(c, &cuts[k]);
        weigh(c, &cuts[k]);
    }
    return plu_peers_health(c->peers);
}
