/* spread.c: the analysis that all ranks share, for a matrix whose pattern alone decides the plan. */
#include "mpi/analyze/temporaries.h"
#include "mpi/engine.h"

#include <string.h>

/* An entry, or with its indices exchanged its mirror image. */
typedef struct {
    int32_t row, col;
} entry;

/* Sends the mirror image of each of the rank's entries to the owner of its row. */
static plu_status send_images(plu_temporaries *w, plu_mpi_engine *e, plu_route *route, entry **arrived) {
    const plu_slab *rows = &e->slab;
    int32_t *owner = NULL;
    int64_t *next = NULL;
    entry *leaving = NULL;
    PLU_CHECK(PLU_TEMP(w, &owner, rows->a.cols));
    PLU_CHECK(PLU_TEMP(w, &next, e->peers.network.size));
    PLU_CHECK(PLU_TEMP(w, &leaving, rows->a.nnz));
    PLU_CHECK(plu_route_open(&e->peers, route));
    for (int32_t j = 0; j < rows->a.cols; j++) owner[j] = plu_row_owner(&e->peers, e->first_row, rows->column[j]);
    for (int64_t k = 0; k < rows->a.nnz; k++) route->leaving_start[owner[rows->a.col[k]] + 1]++;
    PLU_CHECK(plu_route_announce(&e->peers, route));
    memcpy(next, route->leaving_start, (size_t)e->peers.network.size * sizeof *next);
    for (int32_t i = 0; i < rows->a.rows; i++)
        for (int64_t k = rows->a.start[i]; k < rows->a.start[i + 1]; k++)
            leaving[next[owner[rows->a.col[k]]]++] = (entry){rows->column[rows->a.col[k]], rows->first + i};
    PLU_CHECK(PLU_AGREE(&e->peers, PLU_NEW(w->context, arrived, route->arriving)));
    plu_route_forth(&e->peers, route, sizeof *leaving, leaving, *arrived);
    return plu_peers_health(&e->peers);
}

/* The images come by ascending column, so each row takes its own entries as it passes them. */
static plu_status merge_images(plu_temporaries *w, const plu_slab *rows, const entry *images, int64_t count,
                               plu_csr *sum) {
    const plu_csr *a = &rows->a;
    int64_t *next = NULL, *end = NULL; /* of each row: its next own entry, and its end in the sum */
    *sum = (plu_csr){a->rows, rows->n, .type = a->type};
    PLU_CHECK(PLU_TEMP(w, &next, a->rows));
    PLU_CHECK(PLU_TEMP(w, &end, a->rows));
    PLU_CHECK(PLU_NEW_ZERO(w->context, &sum->start, a->rows + 1));
    PLU_CHECK(PLU_NEW(w->context, &sum->col, a->nnz + count));
    for (int64_t k = 0; k < count; k++) sum->start[images[k].row - rows->first + 1]++;
    for (int32_t i = 0; i < a->rows; i++) {
        next[i] = a->start[i];
        end[i] = sum->start[i];
        sum->start[i + 1] += end[i] + (a->start[i + 1] - a->start[i]);
    }
    for (const entry *image = images; image < images + count; image++) {
        const int32_t i = image->row - rows->first;
        for (; next[i] < a->start[i + 1] && rows->column[a->col[next[i]]] <= image->col; next[i]++)
            if (rows->column[a->col[next[i]]] < image->col) sum->col[end[i]++] = rows->column[a->col[next[i]]];
        sum->col[end[i]++] = image->col;
    }
    for (int32_t i = 0; i < a->rows; i++) {
        const int64_t length = end[i] - sum->start[i];
        memmove(sum->col + sum->nnz, sum->col + sum->start[i], (size_t)length * sizeof *sum->col);
        sum->start[i] = sum->nnz;
        sum->nnz += length;
        for (int64_t k = next[i]; k < a->start[i + 1]; k++) sum->col[sum->nnz++] = rows->column[a->col[k]];
    }
    sum->start[a->rows] = sum->nnz;
    return PLU_OK;
}

/* The rank's rows of the pattern of A + A^T. */
static plu_status symmetrize(plu_mpi_engine *e, plu_slab *graph) {
    plu_temporaries w = {.context = e->peers.context};
    plu_route route = {0};
    entry *images = NULL;
    plu_status status = plu_temporaries_close(&w, send_images(&w, e, &route, &images));
    if (status == PLU_OK)
        status = plu_temporaries_close(&w, merge_images(&w, &e->slab, images, route.arriving, &graph->a));
    plu_route_free(w.context, &route);
    plu_free(w.context, images);
    PLU_CHECK(status);
    return plu_slab_localize(&e->peers, e->first_row, graph);
}

/* One rank has to look for the block triangular form of a tangled matrix that may have one. */
static plu_status dissect(plu_mpi_engine *e, const plu_analysis_request *request, plu_dist_dissection *d) {
    plu_status status = PLU_OK;
    plu_slab graph = {0};
    bool symmetric = false;
    PLU_TRY(plu_mpi_has_symmetric_pattern(e, &symmetric));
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
