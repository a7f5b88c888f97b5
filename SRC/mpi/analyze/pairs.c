/* pairs.c: plans a symmetric matrix on all ranks, once rank 0 has a matching. They pair its unknowns, and dissect the
 * graph that has one vertex for each pair or single unknown, so the two of a pair get successive steps. */
#include "analyze/pairing.h"
#include "mpi/analyze/temporaries.h"
#include "mpi/engine.h"

typedef struct {
    plu_mpi_engine *e;
    int32_t *partner; /* on rank 0 */
    int32_t *whole;   /* there too: the vertex of each unknown, and later its step */
    int32_t vertices;
    plu_slab *graph, sum;
    int64_t *first_vertex, *first_step; /* of each rank */
    plu_dist_dissection dissection;
} pair_planner;

static plu_status find_partners(plu_temporaries *w, pair_planner *p, const int32_t *row_of_col) {
    plu_mpi_engine *e = p->e;
    bool *own = NULL, *weak = NULL;
    PLU_CHECK(plu_mpi_take_scales(e));
    if (row_of_col) PLU_CHECK(PLU_TEMP(w, &p->partner, e->slab.n));
    if (row_of_col) PLU_CHECK(PLU_TEMP(w, &weak, e->slab.n));
    PLU_CHECK(PLU_AGREE(&e->peers, PLU_TEMP(w, &own, e->slab.a.rows)));
    plu_mpi_find_weak(e, own);
    plu_gather(&e->peers, e->first_row, sizeof *own, own, weak);
    PLU_CHECK(plu_peers_health(&e->peers));
    if (row_of_col) plu_pair_along_cycles(e->slab.n, row_of_col, weak, p->partner);
    return PLU_OK;
}

static plu_status number_vertices(plu_temporaries *w, pair_planner *p) {
    plu_peers *peers = &p->e->peers;
    const int32_t n = p->partner ? p->e->slab.n : 0, size = peers->network.size;
    PLU_CHECK(PLU_TEMP(w, &p->first_vertex, size + 1));
    PLU_CHECK(PLU_TEMP(w, &p->first_step, size + 1));
    PLU_CHECK(PLU_AGREE(peers, PLU_TEMP(w, &p->whole, n)));
    for (int32_t i = 0; i < n; i++) p->whole[i] = p->partner[i] < i ? p->whole[p->partner[i]] : p->vertices++;
    plu_broadcast(peers, &p->vertices, sizeof p->vertices);
    for (int r = 0; r <= size; r++) p->first_vertex[r] = (int64_t)p->vertices * r / size;
    return plu_peers_health(peers);
}

static plu_status dissect(plu_temporaries *w, pair_planner *p, bool automatic) {
    plu_status status = PLU_OK;
    plu_peers *peers = &p->e->peers;
    plu_slab contracted = {0};
    int32_t *vertex = NULL;
    PLU_TRY(plu_mpi_find_graph(p->e, &p->sum, &p->graph));
    PLU_TRY(PLU_AGREE(peers, PLU_TEMP(w, &vertex, p->graph->a.cols)));
    plu_scatter(peers, p->e->first_row, sizeof *vertex, p->whole, vertex + p->graph->own);
    PLU_TRY(PLU_FETCH(peers, p->graph, vertex));
    PLU_TRY(plu_contract_slab(peers, p->graph, vertex, p->first_vertex, &contracted));
    status = plu_dist_dissect(peers, p->first_vertex, &contracted, automatic ? PLU_LEAVE_RIVALLED : PLU_LEAVE_NONE,
                              &p->dissection);
done:
    plu_slab_free(w->context, &contracted);
    return status;
}

/* On rank 0: turns the steps of the vertices into those of the unknowns. `next` starts zeroed. */
static void expand_steps(const pair_planner *p, const int32_t *vertex_step, int32_t *next, int32_t *order) {
    const int32_t n = p->e->slab.n;
    for (int32_t i = 0; i < n; i++) next[(p->whole[i] = vertex_step[p->whole[i]]) + 1]++;
    for (int32_t k = 0; k < p->vertices; k++) next[k + 1] += next[k];
    for (int r = 0; r <= p->e->peers.network.size; r++) p->first_step[r] = next[p->first_step[r]];
    for (int32_t i = 0; i < n; i++) order[p->whole[i] = next[p->whole[i]]++] = i;
}

/* Replaces the dissection of the vertices by that of the unknowns. */
static plu_status expand(plu_temporaries *w, pair_planner *p, int32_t *order) {
    plu_peers *peers = &p->e->peers;
    const int64_t *first = p->first_vertex + peers->network.rank, vertices = p->partner ? p->vertices : 0;
    int32_t *step = NULL, *vertex_step = NULL, *next = NULL;
    PLU_CHECK(PLU_TEMP(w, &step, PLU_MAX(first[1] - first[0], p->graph->a.rows)));
    PLU_CHECK(PLU_TEMP(w, &vertex_step, vertices));
    PLU_CHECK(PLU_TEMP_ZERO(w, &next, vertices + 1));
    PLU_CHECK(plu_dist_get_steps(peers, &p->dissection, p->first_step, step));
    plu_dist_dissection_free(w->context, &p->dissection);
    plu_gather(peers, p->first_vertex, sizeof *step, step, vertex_step);
    PLU_CHECK(plu_peers_health(peers));
    if (p->partner) expand_steps(p, vertex_step, next, order);
    plu_broadcast(peers, p->first_step, (size_t)(peers->network.size + 1) * sizeof *p->first_step);
    plu_scatter(peers, p->e->first_row, sizeof *step, p->whole, step);
    PLU_CHECK(plu_peers_health(peers));
    return plu_dist_set_steps(peers, p->graph, p->first_step, step, &p->dissection);
}

static plu_status make_outline(plu_temporaries *w, const pair_planner *p) {
    plu_mpi_engine *e = p->e;
    int32_t *partner = NULL;
    bool *paired = NULL;
    PLU_CHECK(PLU_TEMP(w, &partner, e->slab.a.rows));
    PLU_CHECK(PLU_AGREE(&e->peers, PLU_TEMP(w, &paired, e->slab.a.rows)));
    plu_scatter(&e->peers, e->first_row, sizeof *partner, p->partner, partner);
    PLU_CHECK(plu_peers_health(&e->peers));
    for (int32_t i = 0; i < e->slab.a.rows; i++) paired[i] = partner[i] > e->slab.first + i;
    return plu_outline_of_dissection(&e->peers, &e->slab, &p->dissection, true, paired, &e->outline);
}

plu_status plu_mpi_plan_pairs(plu_mpi_engine *e, const int32_t *row_of_col, bool automatic, int32_t *order) {
    plu_status status = PLU_OK;
    plu_temporaries w = {.context = e->peers.context};
    pair_planner p = {.e = e};
    double clock = plu_seconds();
    PLU_TRY(find_partners(&w, &p, row_of_col));
    PLU_TRY(number_vertices(&w, &p));
    PLU_TRY(dissect(&w, &p, automatic));
    if (!p.dissection.made) goto done;
    PLU_TRY(expand(&w, &p, order));
    plu_lap(&clock, &e->analysis.figures.ordering_seconds);
    PLU_TRY(make_outline(&w, &p));
    plu_lap(&clock, &e->analysis.figures.symbolic_seconds);
done:
    plu_slab_free(w.context, &p.sum);
    plu_dist_dissection_free(w.context, &p.dissection);
    return plu_temporaries_close(&w, status);
}
