/* parts.c: brings each subdomain to its rank and the separators to rank 0, and reads or sets their vertices' steps. */
#include "analyze/sorted.h"
#include "mpi/analyze/dissection.h"
#include "mpi/analyze/temporaries.h"

#include <string.h>

/* The rank's rows with only the edges between separators. */
static plu_status list_top_edges(plu_temporaries *w, plu_peers *peers, plu_slab *rows, const int32_t *label,
                                 plu_lists *lists) {
    const plu_csr *a = &rows->a;
    int64_t *start = NULL, most = 1;
    int32_t *adjacent = NULL;
    bool *separates = NULL;
    PLU_CHECK(PLU_TEMP(w, &separates, a->cols));
    for (int32_t i = 0; i < a->rows; i++) {
        separates[rows->own + i] = label[i] < 0;
        if (label[i] < 0) most += a->start[i + 1] - a->start[i];
    }
    PLU_CHECK(PLU_TEMP(w, &start, (int64_t)a->rows + 1));
    PLU_CHECK(PLU_TEMP(w, &adjacent, most));
    PLU_CHECK(PLU_FETCH(peers, rows, separates));
    int64_t count = start[0] = 0;
    for (int32_t i = 0; i < a->rows; start[++i] = count) {
        for (int64_t e = a->start[i]; label[i] < 0 && e < a->start[i + 1]; e++) {
            adjacent[count] = a->col[e];
            count += separates[a->col[e]];
        }
    }
    lists->start = start;
    lists->adjacent = adjacent;
    return PLU_OK;
}

static plu_status gather_top(plu_temporaries *w, plu_peers *peers, plu_slab *rows, const int32_t *label,
                             plu_subgraph *top) {
    plu_lists lists = plu_lists_of(rows);
    int32_t *destination = NULL;
    PLU_CHECK(list_top_edges(w, peers, rows, label, &lists));
    PLU_CHECK(PLU_TEMP(w, &destination, lists.count));
    for (int32_t i = 0; i < lists.count; i++) destination[i] = label[i] < 0 ? 0 : -1;
    return plu_subgraph_gather(peers, &lists, destination, top);
}

plu_status plu_dist_gather_parts(plu_peers *peers, plu_slab *rows, const int32_t *label, plu_dist_dissection *d) {
    plu_temporaries w = {.context = peers->context};
    const plu_lists lists = plu_lists_of(rows);
    *d = (plu_dist_dissection){.made = true};
    PLU_CHECK(plu_temporaries_close(&w, gather_top(&w, peers, rows, label, &d->top)));
    PLU_CHECK(plu_subgraph_gather(peers, &lists, label, &d->subdomain));
    PLU_CHECK(PLU_NEW(w.context, &d->top_step, d->top.inner));
    return PLU_NEW(w.context, &d->order, d->subdomain.graph.n);
}

static plu_status order_halo(plu_temporaries *w, plu_peers *peers, plu_dist_dissection *d) {
    const plu_subgraph *sub = &d->subdomain;
    int32_t *id = NULL;
    d->separated = d->top.inner;
    PLU_CHECK(PLU_AGREE(peers, PLU_NEW(w->context, &d->halo_step, sub->graph.n - sub->inner)));
    plu_broadcast(peers, &d->separated, sizeof d->separated);
    PLU_CHECK(PLU_AGREE(peers, PLU_TEMP(w, &id, 3 * (int64_t)d->separated)));
    int32_t *step = id + d->separated, *vertex_at = step + d->separated;
    memcpy(id, d->top.id, (size_t)d->top.inner * sizeof *id);
    memcpy(step, d->top_step, (size_t)d->top.inner * sizeof *step);
    plu_broadcast(peers, id, 2 * (size_t)d->separated * sizeof *id);
    PLU_CHECK(plu_peers_health(peers));
    memset(vertex_at, -1, (size_t)d->separated * sizeof *vertex_at);
    for (int32_t v = sub->inner; v < sub->graph.n; v++)
        vertex_at[step[plu_count_below(id, d->separated, sub->id[v])]] = v;
    for (int32_t k = 0, placed = 0; k < d->separated; k++) {
        if (vertex_at[k] < 0) continue;
        d->order[sub->inner + placed] = vertex_at[k];
        d->halo_step[placed++] = k;
    }
    return PLU_OK;
}

plu_status plu_dist_order_halo(plu_peers *peers, plu_dist_dissection *d) {
    plu_temporaries w = {.context = peers->context};
    return plu_temporaries_close(&w, order_halo(&w, peers, d));
}

plu_status plu_dist_get_steps(plu_peers *peers, const plu_dist_dissection *d, int64_t *first_step, int32_t *step) {
    plu_status status = PLU_OK;
    int32_t *own = NULL;
    PLU_TRY(PLU_NEW(peers->context, &own, PLU_MAX(d->subdomain.inner, d->top.inner)));
    PLU_TRY(plu_line_up(peers, d->subdomain.inner, first_step));
    for (int32_t k = 0; k < d->subdomain.inner; k++) own[d->order[k]] = (int32_t)first_step[peers->network.rank] + k;
    PLU_TRY(plu_route_return(peers, &d->subdomain.route, sizeof *own, own, step));
    for (int32_t v = 0; v < d->top.inner; v++) own[v] = (int32_t)first_step[peers->network.size] + d->top_step[v];
    status = plu_route_return(peers, &d->top.route, sizeof *own, own, step);
done:
    plu_free(peers->context, own);
    return status;
}

plu_status plu_dist_set_steps(plu_peers *peers, plu_slab *rows, const int64_t *first_step, const int32_t *step,
                              plu_dist_dissection *d) {
    plu_status status = PLU_OK;
    const int64_t first_top = first_step[peers->network.size];
    int32_t *label = NULL, *inner = NULL, *top = NULL;
    PLU_TRY(PLU_NEW(peers->context, &label, rows->a.rows));
    for (int32_t i = 0; i < rows->a.rows; i++)
        label[i] = step[i] < first_top ? plu_row_owner(peers, first_step, step[i]) : -1;
    PLU_TRY(plu_dist_gather_parts(peers, rows, label, d));
    PLU_TRY(plu_route_deliver(peers, &d->subdomain.route, sizeof *step, step, &inner));
    PLU_TRY(plu_route_deliver(peers, &d->top.route, sizeof *step, step, &top));
    for (int32_t v = 0; v < d->subdomain.inner; v++) d->order[inner[v] - first_step[peers->network.rank]] = v;
    for (int32_t v = 0; v < d->top.inner; v++) d->top_step[v] = (int32_t)(top[v] - first_top);
    status = plu_dist_order_halo(peers, d);
done:
    plu_free(peers->context, label);
    plu_free(peers->context, inner);
    plu_free(peers->context, top);
    return status;
}

static plu_status gather_order(plu_temporaries *w, plu_peers *peers, const plu_dist_dissection *d, int32_t *order) {
    int32_t *ids = NULL;
    int64_t *start = NULL;
    PLU_CHECK(PLU_TEMP(w, &ids, d->subdomain.inner));
    PLU_CHECK(PLU_TEMP(w, &start, peers->network.size + 1));
    for (int32_t k = 0; k < d->subdomain.inner; k++) ids[k] = d->subdomain.id[d->order[k]];
    PLU_CHECK(plu_line_up(peers, d->subdomain.inner, start));
    plu_gather(peers, start, sizeof *ids, ids, order);
    for (int32_t v = 0; v < d->top.inner; v++) order[start[peers->network.size] + d->top_step[v]] = d->top.id[v];
    return plu_peers_health(peers);
}

plu_status plu_dist_dissection_order(plu_peers *peers, const plu_dist_dissection *d, int32_t *order) {
    plu_temporaries w = {.context = peers->context};
    return plu_temporaries_close(&w, gather_order(&w, peers, d, order));
}

void plu_dist_dissection_free(plu_context *context, plu_dist_dissection *d) {
    plu_subgraph_free(context, &d->subdomain);
    plu_subgraph_free(context, &d->top);
    plu_free(context, d->order);
    plu_free(context, d->halo_step);
    plu_free(context, d->top_step);
    *d = (plu_dist_dissection){0};
}
