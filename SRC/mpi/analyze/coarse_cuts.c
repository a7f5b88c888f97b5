/* coarse_cuts.c: the multilevel search across ranks. Each rank coarsens its own vertices into clusters, until a piece
 * is about as small as one rank's share of the graph, and the piece's leader bisects that. The clusters serve several
 * generations. */
#include "mpi/analyze/cutter.h"

#include <string.h>

enum {
    COARSE_ENOUGH = 8000, /* vertices, which a leader bisects in the time of a few exchanges */
    LEAST_GROUPS = 33,    /* no cluster weighs more than this part of a piece */
    OUTGROWN = 12         /* clusters are too large for a piece that is so many times lighter than theirs */
};
/* A band takes this part of the piece from each side, but at most so many times the groups along the cut, and for the
 * sake of its leader's memory so many shares. */
static const double BAND_PART = 0.25, WIDEST_BAND = 8, MOST_SHARES = 8;

/* The vertices of the pieces with the edges between them, less those to ghosts. Reversed, they form other clusters. */
static plu_status copy_pieces(plu_temporaries *w, const plu_cutter *c, bool reversed, int32_t *number,
                              plu_weighted *graph) {
    const plu_csr *a = &c->shells->graph.a;
    int64_t most = 1;
    for (int32_t v = 0; v < a->cols; v++) {
        number[v] = v < a->rows && c->label[v] >= 0 ? graph->n++ : -1;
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

static plu_status coarsen(plu_temporaries *w, plu_cutter *c, int attempt) {
    const plu_shells *shells = c->shells;
    plu_weighted graph = {0};
    int32_t *number = NULL, *cluster = NULL, lightest = INT32_MAX, heaviest = 0;
    for (const plu_top_piece *piece = c->pieces; piece < c->pieces + c->count; piece++) {
        if (piece->wanted) lightest = PLU_MIN(lightest, piece->weight);
        if (piece->wanted) heaviest = PLU_MAX(heaviest, piece->weight);
    }
    if (c->clustered_for[attempt] > 0 && heaviest > c->clustered_for[attempt] / OUTGROWN) return PLU_OK;
    c->clustered_for[attempt] = heaviest;
    PLU_CHECK(PLU_TEMP(w, &number, shells->graph.a.cols));
    PLU_CHECK(copy_pieces(w, c, attempt > 0, number, &graph));
    PLU_CHECK(PLU_TEMP(w, &cluster, graph.n));
    const double share = (double)shells->whole / shells->count;
    int32_t count = (int32_t)fmin(graph.n, 2 * graph.n * fmax(1, COARSE_ENOUGH / share) * c->share / heaviest);
    PLU_CHECK(plu_find_groups(w->context, &graph, 2 + lightest / LEAST_GROUPS, cluster, &count));
    for (int32_t v = 0; v < shells->graph.a.rows; v++)
        if (number[v] >= 0) c->cluster[attempt][v] = cluster[number[v]];
    return PLU_OK;
}

/* A group is a cluster, or where a separator has parted that, some of its vertices in one piece. */
static plu_status form_groups(plu_temporaries *w, const plu_cutter *c, plu_quotient *q) {
    const int32_t rows = c->shells->graph.a.rows;
    int32_t *latest = NULL; /* vertex of each cluster */
    PLU_CHECK(PLU_TEMP(w, &q->group, rows));
    PLU_CHECK(PLU_TEMP(w, &latest, rows));
    memset(latest, -1, (size_t)rows * sizeof *latest);
    for (int32_t v = 0; v < rows; v++) {
        q->group[v] = -1;
        if (!plu_is_wanted(c, v)) continue;
        int32_t *u = &latest[c->cluster[q->attempt][v]];
        q->group[v] = *u >= 0 && c->label[*u] == c->label[v] ? q->group[*u] : q->count++;
        *u = v;
    }
    return PLU_OK;
}

static bool touches(const int32_t *neighbour, int64_t degree, const uint8_t *side, int wanted) {
    for (int64_t k = 0; k < degree; k++)
        if (side[neighbour[k]] == wanted) return true;
    return false;
}

/* Marks the groups along the cut, and then their surroundings breadth first. Returns how many the first are. */
static int32_t mark_band(const plu_weighted *graph, const uint8_t *side, double most, int32_t *queue,
                         uint8_t *in_band) {
    double taken[2] = {0, 0};
    int32_t count = 0;
    for (int32_t v = 0; v < graph->n; v++) {
        in_band[v] = touches(plu_neighbours(graph, v), graph->degree[v], side, 1 - side[v]);
        if (in_band[v]) taken[side[queue[count++] = v]] += graph->weight[v];
    }
    const int32_t along = count;
    most = fmin(most, WIDEST_BAND * (taken[0] + taken[1]) / 2);
    for (int32_t head = 0; head < count; head++) {
        const int32_t v = queue[head], *neighbour = plu_neighbours(graph, v);
        for (int32_t k = 0; k < graph->degree[v] && taken[side[v]] < most; k++) {
            if (in_band[neighbour[k]]) continue;
            in_band[queue[count++] = neighbour[k]] = true;
            taken[side[v]] += graph->weight[neighbour[k]];
        }
    }
    return along;
}

/* Leaves the smaller side on the left. The groups of the other that touch it go to the separator. */
static plu_status bisect(plu_temporaries *w, const plu_cutter *c, const plu_weighted *graph, plu_top_cuts *coarse) {
    int32_t *queue = NULL;
    PLU_CHECK(PLU_TEMP(w, &coarse->side, graph->n));
    PLU_CHECK(PLU_TEMP(w, &coarse->in_band, graph->n));
    PLU_CHECK(PLU_TEMP(w, &queue, graph->n));
    plu_cut cut = {.side = coarse->side};
    if (graph->n > 0) PLU_CHECK(plu_find_bisection(w->context, graph, &cut));
    const uint8_t smaller = cut.weight[PLU_LEFT_PART] > cut.weight[PLU_RIGHT_PART] ? PLU_RIGHT_PART : PLU_LEFT_PART;
    for (int32_t v = 0; v < graph->n; v++) cut.side[v] = cut.side[v] == smaller ? PLU_LEFT_PART : PLU_RIGHT_PART;
    const double most = fmin(BAND_PART * graph->total_weight, MOST_SHARES * c->share);
    const int32_t along = mark_band(graph, cut.side, most, queue, coarse->in_band);
    for (int32_t k = 0; k < along; k++)
        if (cut.side[queue[k]] == PLU_RIGHT_PART) cut.side[queue[k]] = PLU_SEPARATOR;
    return PLU_OK;
}

/* Of the vertices of those groups, only such as touch the left side stay in the separator. */
static plu_status project(plu_temporaries *w, const plu_cutter *c, const plu_quotient *q, const plu_top_cuts *coarse,
                          const plu_top_cuts *cuts) {
    const plu_csr *a = &c->shells->graph.a;
    uint8_t *side = cuts->side;
    memset(side, PLU_SEPARATOR, (size_t)a->cols);
    PLU_CHECK(plu_quotient_project(w, c, q, coarse->side, side));
    PLU_CHECK(plu_quotient_project(w, c, q, coarse->in_band, cuts->in_band));
    PLU_CHECK(PLU_FETCH(c->peers, &c->shells->graph, side));
    for (int32_t v = 0; v < a->rows; v++) {
        if (!plu_is_wanted(c, v)) continue;
        if (side[v] == PLU_SEPARATOR &&
            !touches(a->col + a->start[v], a->start[v + 1] - a->start[v], side, PLU_LEFT_PART))
            side[v] = PLU_RIGHT_PART;
        cuts->weight[c->label[v]][side[v]] += c->shells->weight[v];
    }
    plu_combine(c->peers, cuts->weight, c->count, sizeof *cuts->weight, plu_fold_sum_ints);
    return plu_peers_health(c->peers);
}

static plu_status cut(plu_temporaries *w, plu_cutter *c, int attempts, plu_quotient *q, const plu_top_cuts *cuts) {
    plu_temporaries inner = {.context = w->context};
    plu_top_cuts coarse[PLU_MOST_ATTEMPTS] = {{0}};
    for (int k = 0; k < attempts; k++) {
        q[k].attempt = k;
        PLU_CHECK(plu_temporaries_close(&inner, coarsen(&inner, c, k)));
        PLU_CHECK(form_groups(w, c, &q[k]));
        PLU_CHECK(plu_quotient_gather(w, c, NULL, &q[k]));
    }
    for (int k = 0; k < attempts; k++) PLU_CHECK(bisect(w, c, &q[k].graph, &coarse[k]));
    for (int k = 0; k < attempts; k++) PLU_CHECK(project(w, c, &q[k], &coarse[k], &cuts[k]));
    return PLU_OK;
}

plu_status plu_cut_coarsely(plu_temporaries *w, plu_cutter *c, int attempts, const plu_top_cuts *cuts) {
    plu_quotient q[PLU_MOST_ATTEMPTS] = {{0}};
    plu_status status = cut(w, c, attempts, q, cuts);
    for (int k = 0; k < attempts; k++) plu_route_free(w->context, &q[k].route);
    return status;
}
