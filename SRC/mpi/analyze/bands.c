/* bands.c: improves each cut on its piece's leader, within a band around the separator, after Chevalier and Pellegrini.
 * The rest of each side is one vertex there, its anchor, so that any separator of the band is one of the piece. */
#include "mpi/analyze/cutter.h"

#include <string.h>

/* What a leader tells all. */
typedef struct {
    int32_t weight[3];
    int32_t side_of_anchor[2];
} outcome;

typedef struct {
    const plu_cutter *cutter;
    const plu_top_cuts *rivals, *cuts;
    plu_quotient band;
    uint8_t *side;    /* of the band's vertices */
    outcome *results; /* of each piece */
} refinement;

static plu_status send_sides(plu_temporaries *w, const refinement *r) {
    const plu_quotient *band = &r->band;
    uint8_t *own = NULL;
    PLU_CHECK(PLU_AGREE(r->cutter->peers, PLU_TEMP(w, &own, band->count)));
    for (int32_t v = 0; v < r->cutter->shells->graph.a.rows; v++)
        if (band->group[v] >= 0) own[band->route.place[band->group[v]]] = r->cuts->side[v];
    plu_route_forth(r->cutter->peers, &band->route, sizeof *own, own, r->side);
    return plu_peers_health(r->cutter->peers);
}

static plu_status gather_bands(plu_temporaries *w, refinement *r) {
    const plu_cutter *c = r->cutter;
    PLU_CHECK(PLU_TEMP(w, &r->band.group, c->shells->graph.a.rows));
    PLU_CHECK(PLU_TEMP_ZERO(w, &r->results, c->count));
    for (int32_t v = 0; v < c->shells->graph.a.rows; v++)
        r->band.group[v] = plu_is_wanted(c, v) && r->cuts->in_band[v] ? r->band.count++ : -1;
    PLU_CHECK(plu_quotient_gather(w, c, r->cuts->side, &r->band));
    PLU_CHECK(PLU_TEMP(w, &r->side, r->band.graph.n));
    return send_sides(w, r);
}

static plu_status improve_band(plu_context *context, refinement *r, int piece) {
    const plu_cutter *c = r->cutter;
    plu_weighted *graph = &r->band.graph;
    const int32_t anchor = graph->n - 2;
    plu_cut cut = {.side = r->side};
    int32_t outside[3];
    memcpy(cut.weight, r->cuts->weight[piece], sizeof cut.weight);
    memcpy(outside, cut.weight, sizeof outside);
    for (int32_t v = 0; v < anchor; v++) outside[cut.side[v]] -= graph->weight[v];
    for (uint8_t side = 0; side < 2; side++) {
        cut.side[anchor + side] = side;
        graph->weight[anchor + side] = outside[side];
    }
    graph->total_weight = c->pieces[piece].weight;
    const plu_rival_cut rival = {r->rivals ? plu_cut_cost(r->rivals->weight[piece]) : 0,
                                 c->shells->tangled || c->irregular, c->count > 1};
    if (isfinite(plu_cut_cost(cut.weight))) PLU_CHECK(plu_improve_cut(context, graph, r->rivals ? &rival : NULL, &cut));
    r->results[piece] =
        (outcome){{cut.weight[0], cut.weight[1], cut.weight[2]}, {cut.side[anchor], cut.side[anchor + 1]}};
    return PLU_OK;
}

static plu_status adopt_results(plu_temporaries *w, const refinement *r) {
    const plu_cutter *c = r->cutter;
    uint8_t *side = r->cuts->side;
    PLU_CHECK(plu_quotient_project(w, c, &r->band, r->side, side));
    plu_combine(c->peers, r->results, c->count, sizeof *r->results, plu_fold_sum_ints);
    for (int p = 0; p < c->count; p++)
        if (c->pieces[p].wanted) memcpy(r->cuts->weight[p], r->results[p].weight, sizeof r->results->weight);
    for (int32_t v = 0; v < c->shells->graph.a.rows; v++)
        if (plu_is_wanted(c, v) && r->band.group[v] < 0)
            side[v] = (uint8_t)r->results[c->label[v]].side_of_anchor[side[v]];
    return plu_peers_health(c->peers);
}

static plu_status improve(plu_temporaries *w, const plu_cutter *c, int attempts, refinement *r) {
    for (int k = 0; k < attempts; k++) PLU_CHECK(gather_bands(w, &r[k]));
    for (int k = 0; k < attempts; k++)
        for (int p = 0; p < c->count; p++)
            if (c->pieces[p].wanted && plu_leader_of(c, p, k) == c->peers->network.rank)
                PLU_CHECK(improve_band(w->context, &r[k], p));
    for (int k = 0; k < attempts; k++) PLU_CHECK(adopt_results(w, &r[k]));
    return PLU_OK;
}

plu_status plu_improve_cuts(plu_temporaries *w, const plu_cutter *c, const plu_top_cuts *rivals, int attempts,
                            const plu_top_cuts *cuts) {
    refinement r[PLU_MOST_ATTEMPTS];
    for (int k = 0; k < attempts; k++) r[k] = (refinement){c, rivals, &cuts[k], .band.attempt = k};
    plu_status status = improve(w, c, attempts, r);
    for (int k = 0; k < attempts; k++) plu_route_free(w->context, &r[k].band.route);
    return status;
}
