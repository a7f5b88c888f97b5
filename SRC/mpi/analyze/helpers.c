/* helpers.c: lets the other ranks dissect a graph for rank 0, or plan its pairs, in the middle of its serial analysis.
 */
#include "mpi/analyze/temporaries.h"
#include "mpi/engine.h"

/* What rank 0 asks of the others: to order a graph of n vertices or to plan n unknowns, or with 0 to stop waiting. */
typedef struct {
    int32_t n, automatic, pairs;
} summons;

static plu_status summon(plu_peers *peers, plu_status status, summons *call) {
    PLU_CHECK(PLU_AGREE(peers, status));
    plu_broadcast(peers, call, sizeof *call);
    return plu_peers_health(peers);
}

/* The graph has arrays on rank 0 alone. */
static plu_status deal_graph(plu_temporaries *w, plu_peers *peers, const plu_graph *graph, int64_t *first_row,
                             plu_slab *slab) {
    const int size = peers->network.size, me = peers->network.rank;
    int64_t *first_entry = NULL;
    PLU_CHECK(PLU_AGREE(peers, PLU_TEMP_ZERO(w, &first_entry, size + 1)));
    for (int r = 0; r <= size; r++) {
        first_row[r] = (int64_t)graph->n * r / size;
        if (graph->start) first_entry[r] = graph->start[first_row[r]];
    }
    plu_broadcast(peers, first_entry, (size_t)(size + 1) * sizeof *first_entry);
    plu_csr *a = &slab->a;
    *a =
        (plu_csr){(int32_t)(first_row[me + 1] - first_row[me]), graph->n, .nnz = first_entry[me + 1] - first_entry[me]};
    PLU_CHECK(PLU_NEW(w->context, &a->start, a->rows + 1));
    PLU_CHECK(PLU_AGREE(peers, PLU_NEW(w->context, &a->col, a->nnz)));
    plu_scatter(peers, first_row, sizeof *a->start, graph->start, a->start);
    plu_scatter(peers, first_entry, sizeof *a->col, graph->adjacent, a->col);
    PLU_CHECK(plu_peers_health(peers));
    for (int32_t i = 0; i < a->rows; i++) a->start[i] -= first_entry[me];
    a->start[a->rows] = a->nnz;
    return plu_slab_localize(peers, first_row, slab);
}

static plu_status order_together(plu_peers *peers, const plu_graph *graph, bool automatic, int32_t *order, bool *made) {
    plu_status status = PLU_OK;
    plu_temporaries w = {.context = peers->context};
    plu_slab slab = {0};
    plu_dist_dissection d = {0};
    int64_t *first_row = NULL;
    PLU_TRY(PLU_TEMP(&w, &first_row, peers->network.size + 1));
    PLU_TRY(deal_graph(&w, peers, graph, first_row, &slab));
    PLU_TRY(plu_dist_dissect(peers, first_row, &slab, automatic ? PLU_LEAVE_RIVALLED : PLU_LEAVE_NONE, &d));
    *made = d.made;
    if (d.made) status = plu_dist_dissection_order(peers, &d, order);
done:
    plu_dist_dissection_free(w.context, &d);
    plu_slab_free(w.context, &slab);
    return plu_temporaries_close(&w, status);
}

static plu_status order_with_help(void *self, const plu_graph *graph, bool automatic, int32_t *order, bool *made) {
    plu_peers *peers = &((plu_mpi_engine *)self)->peers;
    *made = false;
    if (plu_ranks_worth_using(peers, graph->n, graph->start[graph->n]) < 2) return PLU_OK;
    PLU_CHECK(summon(peers, PLU_OK, &(summons){graph->n, automatic, false}));
    return order_together(peers, graph, automatic, order, made);
}

static plu_status plan_with_help(void *self, const int32_t *row_of_col, bool automatic, int32_t *order, bool *made) {
    plu_mpi_engine *e = self;
    *made = false;
    if (plu_ranks_worth_using(&e->peers, e->slab.n, e->whole.scaled.a.nnz) < 2) return PLU_OK;
    PLU_CHECK(summon(&e->peers, PLU_OK, &(summons){e->slab.n, automatic, true}));
    PLU_CHECK(plu_mpi_plan_pairs(e, row_of_col, automatic, order));
    *made = plu_mpi_has_outline(e);
    return PLU_OK;
}

plu_helpers plu_mpi_helpers(plu_mpi_engine *e) { return (plu_helpers){order_with_help, plan_with_help, e}; }

plu_status plu_mpi_help(plu_mpi_engine *e, plu_status status) {
    for (;;) {
        summons call = {0};
        bool made = false;
        PLU_CHECK(summon(&e->peers, status, &call));
        if (call.n == 0) return PLU_OK;
        PLU_CHECK(call.pairs ? plu_mpi_plan_pairs(e, NULL, call.automatic, NULL)
                             : order_together(&e->peers, &(plu_graph){.n = call.n}, call.automatic, NULL, &made));
    }
}
