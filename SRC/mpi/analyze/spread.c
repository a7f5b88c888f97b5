/* spread.c: the analysis that all ranks share, for a matrix whose pattern alone decides the plan. */
#include "base/fingerprint.h"
#include "mpi/engine.h"

/* Whether the entries above the diagonal have the fingerprint of the mirror images of those below it. */
static plu_status has_symmetric_pattern(plu_peers *peers, const plu_slab *rows, bool *symmetric) {
    const plu_csr a = rows->a;
    uint64_t low = 0, high = 0;
#pragma omp parallel for reduction(+ : low, high) num_threads(plu_threads_for(peers->context, a.nnz))
    for (int32_t i = 0; i < a.rows; i++) {
        uint64_t sums[2][2] = {{0}};
        for (int64_t k = a.start[i]; k < a.start[i + 1]; k++) {
            const int32_t row = rows->first + i, col = rows->column[a.col[k]];
            uint64_t *sum = sums[col > row];
            if (col != row) plu_fingerprint_add(sum, sum + 1, PLU_MIN(row, col), (uint32_t)PLU_MAX(row, col));
        }
        low += sums[0][0] - sums[1][0];
        high += sums[0][1] - sums[1][1];
    }
    uint64_t difference[2] = {low, high};
    plu_combine(peers, difference, 2, sizeof *difference, plu_fold_sum_counts);
    *symmetric = difference[0] == 0 && difference[1] == 0;
    return plu_peers_health(peers);
}

/* The rank's rows of the pattern of A + A^T. */
static plu_status symmetrize(plu_mpi_engine *e, plu_slab *graph) {
    const plu_transit_source source = {&e->slab.a, e->slab.first, e->slab.column, false, PLU_SYMMETRIC};
    plu_transit transit = {0};
    plu_status status = plu_transit_build(&e->peers, e->first_row, &source, &transit, &graph->a);
    plu_transit_free(e->peers.context, &transit);
    PLU_CHECK(status);
    return plu_slab_localize(&e->peers, e->first_row, graph);
}

/* One rank has to look for the block triangular form of a tangled matrix that may have one. */
static plu_status dissect(plu_mpi_engine *e, const plu_analysis_request *request, plu_dist_dissection *d) {
    plu_status status = PLU_OK;
    plu_slab graph = {0};
    bool symmetric = false;
    PLU_TRY(has_symmetric_pattern(&e->peers, &e->slab, &symmetric));
    if (!symmetric) PLU_TRY(symmetrize(e, &graph));
    int64_t one_way = symmetric ? 0 : graph.a.nnz - e->slab.a.nnz;
    plu_combine(&e->peers, &one_way, 1, sizeof one_way, plu_fold_sum_counts);
    const bool reducible =
        request->simplicial && one_way > plu_many_below(e->slab.n, (int64_t)e->engine.common->results.nnz);
    const plu_leaving leaving = request->options->ordering != PLU_ORDERING_AUTO ? PLU_LEAVE_NONE
                                : reducible                                     ? PLU_LEAVE_ALL
                                                                                : PLU_LEAVE_RIVALLED;
    status = plu_dist_dissect(&e->peers, e->first_row, symmetric ? &e->slab : &graph, leaving, d);
done:
    plu_slab_free(e->peers.context, &graph);
    return status;
}

plu_status plu_mpi_analyze_spread(plu_mpi_engine *e, const plu_analysis_request *request, bool *made) {
    plu_status status = PLU_OK;
    plu_peers *peers = &e->peers;
    plu_results *results = &e->engine.common->results;
    plu_analysis_figures figures = {.ordering = "dissection", .orderings = 1};
    plu_dist_dissection d = {0};
    double clock = plu_seconds();
    PLU_TRY(PLU_AGREE(peers, plu_report(peers->context, "analyze", 0.1)));
    PLU_TRY(dissect(e, request, &d));
    plu_lap(&clock, &results->ordering_seconds);
    *made = d.made;
    if (!*made) goto done;
    PLU_TRY(PLU_AGREE(peers, plu_report(peers->context, "analyze", 0.8)));
    plu_lap(&clock, &figures.ordering_seconds);
    PLU_TRY(plu_outline_of_dissection(peers, &e->slab, &d, request->symmetry != PLU_GENERAL, &e->outline));
    plu_lap(&clock, &figures.symbolic_seconds);
    plu_add_figures(&figures, results);
    plu_describe_plan(&e->outline.plan, e->slab.a.type, results);
    plu_factor_layout *layout = &e->outline.plan.layout;
    plu_free(peers->context, layout->panels);
    layout->panels = NULL;
done:
    plu_dist_dissection_free(peers->context, &d);
    return status;
}
