/* analysis.c: gathers the pattern on rank 0 for the serial analysis, and spreads the plan that comes of it.
 * The values are gathered too only where the diagonal has proved weak, since the choice of pivots then needs them. */
#include "base/type.h"
#include "mpi/engine.h"

#include <stdio.h>

void plu_mpi_drop_plan(plu_mpi_engine *e) {
    plu_dist_factors_close(&e->factors);
    plu_free(e->peers.context, e->col_start);
    e->col_start = NULL;
    plu_analysis_free(e->peers.context, &e->analysis);
    e->unscheduled = false;
}

static bool leads(const plu_mpi_engine *e) { return e->peers.network.rank == 0; }

static void shift_columns(const plu_csr *a, int32_t shift) {
    for (int64_t k = 0; k < a->nnz; k++) a->col[k] += shift;
}

/* With its columns counted from the rank's own, a block of rows has its diagonal where a whole matrix has. */
plu_status plu_mpi_has_strong_diagonal(plu_mpi_engine *e, bool *strong) {
    const plu_scaled own = {e->slab.a, e->row_scale, e->col_scale + e->slab.own};
    shift_columns(&own.a, -e->slab.own);
    plu_status status = plu_has_strong_diagonal(e->peers.context, &own, strong);
    shift_columns(&own.a, e->slab.own);
    PLU_CHECK(PLU_AGREE(&e->peers, status));
    uint8_t objection = !*strong;
    plu_combine(&e->peers, &objection, 1, 1, plu_fold_or);
    *strong = !objection;
    return PLU_OK;
}

/* Rank 0 lays the ranks' items end to end in `whole`; those of rank r begin at start[r]. */
static void gather(plu_peers *peers, const int64_t *start, size_t size, const void *own, void *whole) {
    int me = peers->network.rank;
    plu_transfer transfer;
    plu_start_send(peers, 0, PLU_TAG_GENERAL, own, (size_t)(start[me + 1] - start[me]) * size, &transfer);
    for (int r = 0; me == 0 && r < peers->network.size; r++)
        plu_receive(peers, r, PLU_TAG_GENERAL, (char *)whole + (size_t)start[r] * size,
                    (size_t)(start[r + 1] - start[r]) * size);
    plu_wait(peers, &transfer, 1);
}

/* What rank 0 analyzes. */
typedef struct {
    plu_scaled scaled;
    double *coordinates;
} gathered;

static void free_gathered(plu_space *host, gathered *g) {
    plu_csr_free(host, &g->scaled.a);
    plu_space_free(host, g->scaled.row_scale);
    plu_space_free(host, g->scaled.col_scale);
    plu_space_free(host, g->coordinates);
    *g = (gathered){0};
}

static plu_status make_room(plu_mpi_engine *e, bool with_values, plu_scaled *whole) {
    plu_context *context = e->peers.context;
    plu_csr *a = &whole->a;
    *a = (plu_csr){e->slab.n, e->slab.n, (int64_t)e->engine.common->results.nnz, .type = e->slab.a.type};
    PLU_CHECK(PLU_NEW_ZERO(context, &a->start, a->rows + 1));
    PLU_CHECK(PLU_NEW(context, &a->col, a->nnz));
    if (!with_values) return PLU_OK;
    PLU_CHECK(PLU_NEW(context, &whole->row_scale, a->rows));
    PLU_CHECK(PLU_NEW(context, &whole->col_scale, a->rows));
    return plu_space_new(&e->engine.common->host, &a->values, a->nnz, plu_type_size(a->type));
}

static plu_status gather_matrix(plu_mpi_engine *e, bool with_values, plu_scaled *whole) {
    plu_status status = PLU_OK;
    plu_peers *peers = &e->peers;
    const plu_csr *a = &e->slab.a;
    int size = peers->network.size, me = peers->network.rank;
    int64_t *first_entry = NULL, *ends = NULL;
    int32_t *col = NULL;
    PLU_TRY(PLU_NEW_ZERO(peers->context, &first_entry, size + 1));
    PLU_TRY(PLU_NEW(peers->context, &ends, a->rows));
    PLU_TRY(PLU_NEW(peers->context, &col, a->nnz));
    PLU_TRY(PLU_AGREE(peers, leads(e) ? make_room(e, with_values, whole) : PLU_OK));
    for (int r = me; r < size; r++) first_entry[r + 1] = a->nnz;
    plu_combine(peers, first_entry, size + 1, sizeof *first_entry, plu_fold_sum_counts);
    for (int32_t i = 0; i < a->rows; i++) ends[i] = first_entry[me] + a->start[i + 1];
    for (int64_t k = 0; k < a->nnz; k++) col[k] = e->slab.column[a->col[k]];
    gather(peers, e->first_row, sizeof *ends, ends, leads(e) ? whole->a.start + 1 : NULL);
    gather(peers, first_entry, sizeof *col, col, whole->a.col);
    if (with_values) {
        gather(peers, first_entry, plu_type_size(a->type), a->values, whole->a.values);
        gather(peers, e->first_row, sizeof(double), e->row_scale, whole->row_scale);
        gather(peers, e->first_row, sizeof(double), e->col_scale + e->slab.own, whole->col_scale);
    }
    status = plu_peers_health(peers);
done:
    plu_free(peers->context, first_entry);
    plu_free(peers->context, ends);
    plu_free(peers->context, col);
    return status;
}

static plu_status gather_coordinates(plu_mpi_engine *e, double **whole) {
    const plu_hints *hints = &e->engine.common->hints;
    plu_peers *peers = &e->peers;
    int64_t rows = e->slab.a.rows, n = e->slab.n;
    if (hints->coordinates && hints->points != rows)
        return plu_fail(peers->context, PLU_ERR_ARG,
                        "rank %d: the coordinates have %" PRId64 " rows, but A has %" PRId64, peers->network.rank,
                        hints->points, rows);
    if (hints->coordinates && leads(e)) PLU_CHECK(PLU_NEW(peers->context, whole, n * hints->dimensions));
    PLU_CHECK(plu_agree_on(peers, PLU_OK, (uint64_t)hints->dimensions));
    for (int d = 0; d < hints->dimensions; d++)
        gather(peers, e->first_row, sizeof(double), hints->coordinates + d * rows, leads(e) ? *whole + d * n : NULL);
    return plu_peers_health(peers);
}

static plu_status analyze_whole(plu_mpi_engine *e, const gathered *g, const plu_analysis_request *request) {
    plu_results *results = &e->engine.common->results;
    plu_hints hints = *request->hints;
    plu_analysis_request whole = *request;
    hints.coordinates = g->coordinates;
    hints.points = e->slab.n;
    whole.hints = &hints;
    whole.simplicial = false;
    PLU_CHECK(plu_analysis_make(e->peers.context, &g->scaled, &whole, &e->analysis));
    plu_add_figures(&e->analysis.figures, results);
    plu_describe_plan(&e->analysis.plan, e->slab.a.type, results);
    return PLU_OK;
}

/* Returns whether the analysis has scales of its own. */
static bool announce(plu_mpi_engine *e, plu_analysis *analysis) {
    plu_results *results = &e->engine.common->results;
    struct {
        plu_results results; /* whose texts mean nothing on other ranks */
        char ordering[sizeof e->ordering];
        int strategy, scaled;
    } news = {*results, "", (int)analysis->strategy, analysis->col_start != NULL};
    if (leads(e)) (void)snprintf(news.ordering, sizeof news.ordering, "%s", results->ordering);
    plu_broadcast(&e->peers, &news, sizeof news);
    (void)snprintf(e->ordering, sizeof e->ordering, "%s", news.ordering);
    news.results.ordering = e->ordering;
    news.results.device = results->device;
    news.results.pivoting = results->pivoting;
    news.results.precision = results->precision;
    news.results.factorization = results->factorization;
    *results = news.results;
    analysis->strategy = (plu_strategy)news.strategy;
    return news.scaled;
}

static plu_status take_scales(plu_mpi_engine *e, const double *whole) {
    plu_peers *peers = &e->peers;
    const int64_t *first = e->first_row;
    plu_transfer transfer;
    PLU_CHECK(PLU_AGREE(peers, PLU_NEW_ZERO(peers->context, &e->col_start, e->slab.a.cols)));
    plu_start_receive(peers, 0, PLU_TAG_GENERAL, e->col_start + e->slab.own, (size_t)e->slab.a.rows * sizeof *whole,
                      &transfer);
    for (int r = 0; leads(e) && r < peers->network.size; r++)
        plu_send(peers, r, PLU_TAG_GENERAL, whole + first[r], (size_t)(first[r + 1] - first[r]) * sizeof *whole);
    plu_wait(peers, &transfer, 1);
    const plu_block scales = {e->col_start, e->slab.a.cols, 1, e->slab.a.cols};
    PLU_CHECK(plu_slab_fetch(peers, &e->slab, sizeof *whole, &scales));
    return plu_mpi_scale(e);
}

plu_status plu_mpi_analyze(plu_mpi_engine *e, const plu_analysis_request *request, bool with_values,
                           plu_strategy *chosen) {
    plu_status status = PLU_OK;
    gathered g = {0};
    plu_mpi_drop_plan(e);
    PLU_TRY(gather_matrix(e, with_values, &g.scaled));
    PLU_TRY(gather_coordinates(e, &g.coordinates));
    PLU_TRY(PLU_AGREE(&e->peers, leads(e) ? analyze_whole(e, &g, request) : PLU_OK));
    if (announce(e, &e->analysis)) PLU_TRY(take_scales(e, e->analysis.col_start));
    *chosen = e->analysis.strategy;
    e->unscheduled = true;
done:
    free_gathered(&e->engine.common->host, &g);
    return status;
}

plu_status plu_mpi_distribute_plan(plu_mpi_engine *e) {
    if (!e->unscheduled) return PLU_OK;
    const plu_plan *whole = leads(e) ? &e->analysis.plan : NULL;
    plu_status status = plu_dist_factors_open(&e->peers, e->engine.factor_space, whole, &e->slab, &e->factors);
    plu_analysis_free(e->peers.context, &e->analysis);
    e->unscheduled = false;
    return PLU_AGREE(&e->peers, status);
}
