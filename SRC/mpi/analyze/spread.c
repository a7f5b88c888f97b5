/* spread.c: the analysis that all ranks share, for a matrix that needs no matching. */
#include "analyze/postpone.h"
#include "mpi/engine.h"

typedef struct {
    plu_mpi_engine *e;
    const plu_analysis_request *request;
    bool symmetric;
    bool *weak; /* by local columns; NULL if the diagonal is strong */
    plu_weak_counts counts;
    plu_slab *graph, sum; /* A itself, or A + A^T */
    plu_dist_dissection dissection;
    plu_analysis_figures figures;
    double clock;
} spreader;

static plu_status count_weak(spreader *s) {
    plu_mpi_engine *e = s->e;
    PLU_CHECK(PLU_NEW(e->peers.context, &s->weak, e->slab.a.cols));
    int64_t counts[2] = {plu_mpi_find_weak(e, s->weak + e->slab.own), 0};
    PLU_CHECK(PLU_FETCH(&e->peers, &e->slab, s->weak));
    if (!s->symmetric) counts[1] = plu_count_orphans(e->peers.context, &e->slab.a, e->slab.own, s->weak);
    plu_combine(&e->peers, counts, 2, sizeof *counts, plu_fold_sum_counts);
    s->counts.weak = counts[0];
    s->counts.orphans = counts[1];
    return plu_peers_health(&e->peers);
}

static bool needs_matching(const spreader *s) {
    if (!s->weak) return false;
    const bool allowed = plu_strategy_allowed(s->request->options, s->symmetric, PLU_MATCHED);
    return s->counts.weak == 0 || (allowed && !plu_is_saddle_point(&s->counts));
}

/* Gives the count of the entries that A + A^T has beyond A's. */
static plu_status find_graph(spreader *s, int64_t *one_way) {
    plu_mpi_engine *e = s->e;
    PLU_CHECK(plu_mpi_find_graph(e, &s->sum, &s->graph));
    const plu_csr *a = &s->graph->a;
    int64_t counts[2] = {a->nnz, a->nnz - e->slab.a.nnz};
    for (int32_t i = 0; i < a->rows && s->weak; i++) counts[0] -= plu_find_entry(a, i, s->graph->own + i) >= 0;
    PLU_CHECK(PLU_AGREE(&e->peers, PLU_OK));
    plu_combine(&e->peers, counts, 2, sizeof *counts, plu_fold_sum_counts);
    s->counts.edges = counts[0];
    *one_way = counts[1];
    return plu_peers_health(&e->peers);
}

/* One rank has to look for the block triangular form of a tangled matrix that may have one. */
static plu_leaving leaving_of(const spreader *s, int64_t one_way) {
    if (s->request->options->ordering != PLU_ORDERING_AUTO) return PLU_LEAVE_NONE;
    const bool reducible = s->request->simplicial && one_way > plu_many_below(s->e->slab.n, s->counts.nnz);
    return reducible ? PLU_LEAVE_ALL : PLU_LEAVE_RIVALLED;
}

static plu_status order(spreader *s, plu_spreading *outcome) {
    plu_mpi_engine *e = s->e;
    int64_t one_way = 0;
    if (!needs_matching(s)) PLU_CHECK(find_graph(s, &one_way));
    if (needs_matching(s)) {
        *outcome = s->counts.weak > 0 ? PLU_NO_SADDLE_POINT : PLU_UNTRIED;
        return PLU_OK;
    }
    PLU_CHECK(PLU_AGREE(&e->peers, plu_report(e->peers.context, "analyze", 0.1)));
    PLU_CHECK(plu_dist_dissect(&e->peers, e->first_row, s->graph, leaving_of(s, one_way), &s->dissection));
    *outcome = s->dissection.made ? PLU_SPREAD : PLU_DECLINED;
    return PLU_AGREE(&e->peers, s->dissection.made ? plu_report(e->peers.context, "analyze", 0.8) : PLU_OK);
}

static plu_status make_outline(spreader *s) {
    plu_mpi_engine *e = s->e;
    s->figures.ordering = "dissection";
    s->figures.orderings = 1;
    if (s->weak) PLU_CHECK(plu_mpi_postpone(e, s->symmetric, s->weak, s->graph, &s->dissection));
    plu_slab_free(e->peers.context, &s->sum);
    plu_lap(&s->clock, &s->figures.matching_seconds);
    PLU_CHECK(plu_outline_of_dissection(&e->peers, &e->slab, &s->dissection, s->symmetric, NULL, &e->outline));
    plu_lap(&s->clock, &s->figures.symbolic_seconds);
    plu_describe_plan(&e->outline.plan, e->slab.a.type, &e->engine.common->results);
    return PLU_OK;
}

plu_status plu_mpi_analyze_spread(plu_mpi_engine *e, const plu_analysis_request *request, bool with_values,
                                  plu_spreading *outcome) {
    plu_status status = PLU_OK;
    plu_results *results = &e->engine.common->results;
    spreader s = {e, request, request->symmetry != PLU_GENERAL, .clock = plu_seconds()};
    s.counts = (plu_weak_counts){e->slab.n, .nnz = (int64_t)results->nnz};
    if (with_values) PLU_TRY(count_weak(&s));
    plu_lap(&s.clock, &s.figures.matching_seconds);
    PLU_TRY(order(&s, outcome));
    plu_lap(&s.clock, &s.figures.ordering_seconds);
    if (*outcome == PLU_SPREAD) PLU_TRY(make_outline(&s));
    plu_add_figures(&s.figures, results);
done:
    plu_free(e->peers.context, s.weak);
    plu_slab_free(e->peers.context, &s.sum);
    plu_dist_dissection_free(e->peers.context, &s.dissection);
    return status;
}
