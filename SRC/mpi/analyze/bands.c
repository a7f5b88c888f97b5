/* bands.c: improves each cut on its piece's leader, within a band around the separator, after Chevalier and Pellegrini.
 * The rest of each side is one vertex there, its anchor, so that any separator of the band is one of the piece. */
#include "mpi/analyze/cutter.h"
#include "mpi/analyze/search.h"

#include <string.h>

/* A band takes from each side whole layers up to this share of the piece, but at least and at most so many. */
static const double QUICK_SHARE = 0.02, THOROUGH_SHARE = 0.15;
enum { FEWEST_LAYERS = 2, MOST_LAYERS = 15 };

/* What a leader tells all. */
typedef struct {
    int32_t weight[3];
    int32_t side_of_anchor[2];
} outcome;

typedef struct {
    const plu_cutter *cutter;
    const plu_top_cuts *rivals, *cuts;
    int32_t *name; /* of each vertex in the band's graph; before that, its distance from the separator */
    plu_quotient band;
    uint8_t *side;    /* of the band's vertices */
    outcome *results; /* of each piece */
} refinement;

static double wanted_weight(const refinement *r, int piece) {
    return (r->rivals ? THOROUGH_SHARE : QUICK_SHARE) * r->cutter->pieces[piece].weight;
}

/* On an irregular mesh a layer weighs about as much as two separators. */
static plu_status measure_layers(const refinement *r) {
    const plu_cutter *c = r->cutter;
    const plu_csr *a = &c->shells->graph.a;
    plu_search search = {1, r->name, 0, .farthest = FEWEST_LAYERS};
    for (int p = 0; p < c->count; p++) {
        if (!c->pieces[p].wanted) continue;
        const double layers = ceil(wanted_weight(r, p) / (2.0 * r->cuts->weight[p][PLU_SEPARATOR] + 1));
        search.farthest = (int32_t)fmax(search.farthest, fmin(layers, MOST_LAYERS));
    }
    for (int32_t v = 0; v < a->rows; v++)
        r->name[v] = !plu_is_wanted(c, v) ? -1 : r->cuts->side[v] == PLU_SEPARATOR ? 0 : PLU_UNREACHED;
    for (int32_t v = a->rows; v < a->cols; v++) r->name[v] = PLU_UNREACHED;
    return plu_search_run(c->peers, &c->shells->graph, &search);
}

static plu_status choose_band(plu_temporaries *w, const refinement *r) {
    const plu_cutter *c = r->cutter;
    const plu_slab *graph = &c->shells->graph;
    int32_t(*within)[2][MOST_LAYERS + 1] = NULL; /* by piece and side, the weight up to each layer */
    PLU_CHECK(PLU_TEMP_ZERO(w, &within, c->count));
    PLU_CHECK(measure_layers(r));
    for (int32_t v = 0; v < graph->a.rows; v++)
        if (r->name[v] > 0 && r->name[v] != PLU_UNREACHED)
            within[c->label[v]][r->cuts->side[v]][r->name[v]] += c->shells->weight[v];
    plu_combine(c->peers, within, c->count, sizeof *within, plu_fold_sum_ints);
    for (int p = 0; p < c->count; p++)
        for (int side = 0; side < 2; side++)
            for (int k = 0; k < MOST_LAYERS; k++) within[p][side][k + 1] += within[p][side][k];
    for (int32_t v = 0; v < graph->a.rows; v++) {
        const int32_t layer = r->name[v], p = c->label[v];
        if (layer < 0) continue;
        const bool inside = layer <= FEWEST_LAYERS ||
                            (layer != PLU_UNREACHED && within[p][r->cuts->side[v]][layer - 1] < wanted_weight(r, p));
        r->name[v] = inside ? graph->column[v] : graph->n + r->cuts->side[v];
    }
    return PLU_OK;
}

static plu_status send_sides(plu_temporaries *w, const refinement *r, uint8_t *side) {
    uint8_t *own = NULL, *arrived = NULL;
    PLU_CHECK(PLU_TEMP(w, &own, r->band.count));
    for (int32_t g = 0; g < r->band.count; g++) own[g] = r->cuts->side[r->band.head[g]];
    plu_status status = plu_route_deliver(r->cutter->peers, &r->band.sub.route, sizeof *own, own, &arrived);
    if (status == PLU_OK) memcpy(side, arrived, (size_t)r->band.sub.inner);
    plu_free(w->context, arrived);
    return status;
}

static plu_status improve_band(plu_context *context, refinement *r, int piece, uint8_t *side, outcome *result) {
    const plu_shells *shells = r->cutter->shells;
    const plu_subgraph *sub = &r->band.sub;
    plu_weighted *graph = &r->band.graph;
    plu_cut cut = {.side = side};
    int32_t outside[3];
    memcpy(cut.weight, r->cuts->weight[piece], sizeof cut.weight);
    memcpy(outside, cut.weight, sizeof outside);
    for (int32_t v = 0; v < sub->inner; v++) outside[side[v]] -= graph->weight[v];
    for (int32_t v = sub->inner; v < graph->n; v++) {
        side[v] = (uint8_t)(sub->id[v] - shells->graph.n);
        graph->weight[v] = outside[side[v]];
    }
    graph->total_weight = r->cutter->pieces[piece].weight;
    const plu_rival_cut rival = {r->rivals ? plu_cut_cost(r->rivals->weight[piece]) : 0,
                                 shells->tangled || r->cutter->irregular, r->cutter->count > 1};
    if (graph->n > 0 && isfinite(plu_cut_cost(cut.weight)))
        PLU_CHECK(plu_improve_cut(context, graph, r->rivals ? &rival : NULL, &cut));
    *result = (outcome){{cut.weight[0], cut.weight[1], cut.weight[2]}, {PLU_LEFT_PART, PLU_RIGHT_PART}};
    for (int32_t v = sub->inner; v < graph->n; v++) result->side_of_anchor[sub->id[v] - shells->graph.n] = side[v];
    return PLU_OK;
}

static plu_status gather_bands(plu_temporaries *w, refinement *r) {
    PLU_CHECK(PLU_TEMP(w, &r->name, r->cutter->shells->graph.a.cols));
    PLU_CHECK(PLU_TEMP_ZERO(w, &r->results, r->cutter->count));
    PLU_CHECK(choose_band(w, r));
    PLU_CHECK(plu_quotient_gather(w, r->cutter, r->name, false, &r->band));
    PLU_CHECK(PLU_TEMP(w, &r->side, r->band.graph.n));
    return send_sides(w, r, r->side);
}

static plu_status adopt_results(plu_temporaries *w, const refinement *r) {
    const plu_cutter *c = r->cutter;
    const plu_slab *graph = &c->shells->graph;
    uint8_t *side = r->cuts->side;
    PLU_CHECK(plu_quotient_project(w, c, &r->band, r->side, side));
    plu_combine(c->peers, r->results, c->count, sizeof *r->results, plu_fold_sum_ints);
    for (int p = 0; p < c->count; p++)
        if (c->pieces[p].wanted) memcpy(r->cuts->weight[p], r->results[p].weight, sizeof r->results->weight);
    for (int32_t v = 0; v < graph->a.rows; v++)
        if (r->name[v] >= graph->n) side[v] = (uint8_t)r->results[c->label[v]].side_of_anchor[side[v]];
    return plu_peers_health(c->peers);
}

static plu_status improve(plu_temporaries *w, const plu_cutter *c, int attempts, refinement *r) {
    for (int k = 0; k < attempts; k++) PLU_CHECK(gather_bands(w, &r[k]));
    for (int k = 0; k < attempts; k++)
        for (int p = 0; p < c->count; p++)
            if (c->pieces[p].wanted && plu_leader_of(c, p, k) == c->peers->network.rank)
                PLU_CHECK(improve_band(w->context, &r[k], p, r[k].side, &r[k].results[p]));
    for (int k = 0; k < attempts; k++) PLU_CHECK(adopt_results(w, &r[k]));
    return PLU_OK;
}

plu_status plu_improve_cuts(plu_temporaries *w, const plu_cutter *c, const plu_top_cuts *rivals, int attempts,
                            const plu_top_cuts *cuts) {
    refinement r[PLU_MOST_ATTEMPTS];
    for (int k = 0; k < attempts; k++) r[k] = (refinement){c, rivals, &cuts[k], .band.attempt = k};
    plu_status status = improve(w, c, attempts, r);
    for (int k = 0; k < attempts; k++) plu_subgraph_free(w->context, &r[k].band.sub);
    return status;
}
