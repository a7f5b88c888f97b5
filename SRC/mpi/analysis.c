/* analysis.c: chooses between the analysis that all ranks share and the serial one, for which rank 0 gathers the
 * pattern. The values are gathered too only where the diagonal has proved weak, since the choice of pivots then needs
 * them. */
#include "mpi/engine.h"

#include <stdio.h>

void plu_mpi_drop_plan(plu_mpi_engine *e) {
    plu_dist_factors_close(&e->factors);
    plu_free(e->peers.context, e->col_start);
    e->col_start = NULL;
    plu_outline_free(e->peers.context, &e->outline);
    e->unscheduled = false;
    plu_simplicial_close(e->peers.context, &e->simplicial);
    plu_mpi_drop_whole(e);
    e->engine.simplicial = false;
}

static plu_status check_coordinates(plu_mpi_engine *e) {
    const plu_hints *hints = &e->engine.common->hints;
    if (hints->coordinates && hints->points != e->slab.a.rows)
        return plu_fail(e->peers.context, PLU_ERR_ARG, "rank %d: the coordinates have %" PRId64 " rows, but A has %d",
                        e->peers.network.rank, hints->points, e->slab.a.rows);
    return plu_agree_on(&e->peers, PLU_OK, (uint64_t)hints->dimensions);
}

static plu_status gather_coordinates(plu_mpi_engine *e, double **whole) {
    const plu_hints *hints = &e->engine.common->hints;
    plu_peers *peers = &e->peers;
    int64_t rows = e->slab.a.rows, n = e->slab.n;
    PLU_CHECK(PLU_AGREE(peers, hints->coordinates && plu_mpi_leads(e)
                                   ? PLU_NEW(peers->context, whole, n * hints->dimensions)
                                   : PLU_OK));
    for (int d = 0; d < hints->dimensions; d++)
        plu_gather(peers, e->first_row, sizeof(double), hints->coordinates + d * rows,
                   plu_mpi_leads(e) ? *whole + d * n : NULL);
    return plu_peers_health(peers);
}

static plu_status analyze_whole(plu_mpi_engine *e, double *coordinates, const plu_analysis_request *request) {
    plu_results *results = &e->engine.common->results;
    plu_hints hints = *request->hints;
    plu_analysis_request whole = *request;
    hints.coordinates = coordinates;
    hints.points = e->slab.n;
    whole.hints = &hints;
    PLU_CHECK(plu_analysis_make(e->peers.context, &e->whole.scaled, &whole, &e->analysis));
    plu_add_figures(&e->analysis.figures, results);
    const plu_plan *plan = plu_mpi_has_outline(e) ? &e->outline.plan : &e->analysis.plan;
    if (e->analysis.blocks.count == 0) plu_describe_plan(plan, e->slab.a.type, results);
    return PLU_OK;
}

/* Returns whether the analysis has scales of its own. */
static bool announce(plu_mpi_engine *e, plu_analysis *analysis, bool *simplicial) {
    plu_results *results = &e->engine.common->results;
    struct {
        plu_results results; /* whose texts mean nothing on other ranks */
        char ordering[sizeof e->ordering];
        int strategy, scaled, simplicial;
    } news = {*results, "", (int)analysis->strategy, analysis->col_start != NULL, analysis->blocks.count > 0};
    if (plu_mpi_leads(e)) (void)snprintf(news.ordering, sizeof news.ordering, "%s", results->ordering);
    plu_broadcast(&e->peers, &news, sizeof news);
    (void)snprintf(e->ordering, sizeof e->ordering, "%s", news.ordering);
    news.results.ordering = e->ordering;
    news.results.device = results->device;
    news.results.pivoting = results->pivoting;
    news.results.precision = results->precision;
    news.results.factorization = results->factorization;
    *results = news.results;
    analysis->strategy = (plu_strategy)news.strategy;
    *simplicial = news.simplicial;
    return news.scaled;
}

static plu_status analyze_on_first_rank(plu_mpi_engine *e, const plu_analysis_request *request, bool with_values,
                                        plu_strategy *chosen) {
    plu_status status = PLU_OK;
    double *coordinates = NULL;
    bool simplicial = false;
    PLU_TRY(plu_mpi_gather_pattern(e));
    if (with_values) PLU_TRY(plu_mpi_gather_values(e));
    PLU_TRY(gather_coordinates(e, &coordinates));
    PLU_TRY(plu_mpi_help(e, plu_mpi_leads(e) ? analyze_whole(e, coordinates, request) : PLU_OK));
    const bool scaled = announce(e, &e->analysis, &simplicial);
    *chosen = e->analysis.strategy;
    if (!simplicial) plu_mpi_drop_whole(e);
    if (!simplicial && scaled && !e->col_start) PLU_TRY(plu_mpi_take_scales(e));
    if (simplicial)
        status = plu_mpi_plan_simplicial(e);
    else if (!plu_mpi_has_outline(e))
        status = plu_outline_of_plan(&e->peers, e->first_row, &e->slab, &e->analysis.plan, &e->outline);
done:
    plu_free(e->peers.context, coordinates);
    plu_analysis_free(e->peers.context, &e->analysis);
    return status;
}

/* Whether the request leaves the plain strategy or postponing to choose. Only rank 0 need have been given an order. */
static bool may_spread(plu_mpi_engine *e, const plu_analysis_request *request, bool with_values) {
    const int ordering = request->options->ordering;
    const bool simple = request->least <= PLU_POSTPONED && !request->balanced &&
                        plu_strategy_allowed(request->options, request->symmetry != PLU_GENERAL, PLU_PLAIN);
    uint8_t objection = (with_values && !simple) || request->hints->order || request->last_count > 0 ||
                        request->scales != PLU_ANY_SCALES ||
                        plu_ranks_worth_using(&e->peers, e->slab.n, (int64_t)e->engine.common->results.nnz) < 2 ||
                        (ordering != PLU_ORDERING_AUTO && ordering != PLU_ORDERING_DISSECTION);
    plu_combine(&e->peers, &objection, 1, 1, plu_fold_or);
    return !objection;
}

plu_status plu_mpi_analyze(plu_mpi_engine *e, const plu_analysis_request *request, bool with_values,
                           plu_strategy *chosen) {
    const plu_helpers helpers = plu_mpi_helpers(e);
    plu_analysis_request serial = *request;
    plu_spreading outcome = PLU_UNTRIED;
    plu_mpi_drop_plan(e);
    *chosen = with_values ? PLU_POSTPONED : PLU_PLAIN;
    PLU_CHECK(check_coordinates(e));
    if (may_spread(e, request, with_values)) PLU_CHECK(plu_mpi_analyze_spread(e, request, with_values, &outcome));
    if (outcome != PLU_DECLINED) serial.helpers = &helpers;
    if (outcome == PLU_NO_SADDLE_POINT) serial.least = PLU_MATCHED;
    if (outcome != PLU_SPREAD) PLU_CHECK(analyze_on_first_rank(e, &serial, with_values, chosen));
    e->unscheduled = !e->engine.simplicial;
    return PLU_OK;
}

plu_status plu_mpi_distribute_plan(plu_mpi_engine *e) {
    if (!e->unscheduled) return PLU_OK;
    plu_status status = plu_dist_factors_open(&e->peers, e->engine.factor_space, &e->outline, &e->slab, &e->factors);
    plu_outline_free(e->peers.context, &e->outline);
    e->unscheduled = false;
    return PLU_AGREE(&e->peers, status);
}
