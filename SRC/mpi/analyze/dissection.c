/* dissection.c: see dissection.h. */
#include "mpi/analyze/dissection.h"
#include "analyze/sorted.h"
#include "mpi/analyze/cutter.h"

#include <string.h>

typedef struct {
    plu_peers *peers;
    plu_slab *rows;
    plu_dist_dissection *d;
    int32_t *label, *distance; /* of the caller's rows: one, and one for each field */
    int32_t lowest_label, levels;
    plu_subdomain subdomain;
} dissector;

/* That of the heaviest piece in the rank's subdomain serves for all. */
static plu_record own_record(const plu_cutter *c) {
    plu_top_piece heaviest = {0};
    for (const plu_top_piece *piece = c->pieces; piece < c->pieces + c->count; piece++)
        if (piece->rank == c->peers->network.rank && piece->weight > heaviest.weight) heaviest = *piece;
    return heaviest.record;
}

static void label_rows_aside(const dissector *x, const plu_cutter *c) {
    const int32_t *depth = c->shells->depth + x->rows->own, lightest = c->last_rank;
    for (int32_t i = 0; i < x->rows->a.rows; i++) {
        const int32_t even = (int32_t)((int64_t)(x->rows->first + i) * c->shells->count / x->rows->n);
        x->label[i] = depth[i] == PLU_ISOLATED_ROW ? even : depth[i] == PLU_STRAY_ROW ? lightest : PLU_LAST_LABEL;
    }
    memset(x->distance, -1, (size_t)x->rows->a.rows * (size_t)c->shells->fields * sizeof *x->distance);
}

/* Cuts, and brings the labels and distances back to the caller's rows. */
static plu_status label_rows(plu_temporaries *w, dissector *x, plu_shells *shells) {
    const int32_t own = (int32_t)shells->route.arriving;
    const int fields = shells->fields;
    plu_cutter c = {x->peers, .shells = shells};
    int32_t *label = NULL, *distance = NULL;
    PLU_CHECK(plu_cut_top(w, &c));
    PLU_CHECK(PLU_TEMP(w, &label, own));
    x->lowest_label = c.lowest_label;
    x->levels = shells->first_level[shells->components];
    x->subdomain = (plu_subdomain){.whole = shells->whole, .fields = fields, .tangled = shells->tangled};
    x->subdomain.record = own_record(&c);
    PLU_CHECK(PLU_NEW(w->context, &x->label, x->rows->a.rows));
    PLU_CHECK(PLU_NEW(w->context, &x->distance, (int64_t)x->rows->a.rows * fields));
    PLU_CHECK(PLU_TEMP(w, &distance, (int64_t)own * fields));
    for (int64_t v = 0; v < own; v++) {
        const int32_t vertex = shells->vertex[v], piece = c.label[vertex];
        label[v] = piece < 0 ? piece : c.pieces[piece].rank;
        for (int k = 0; k < fields; k++) distance[v * fields + k] = plu_shell_field(shells, k)[vertex];
    }
    label_rows_aside(x, &c);
    PLU_CHECK(plu_route_return(x->peers, &shells->route, sizeof *label, label, x->label));
    return plu_route_return(x->peers, &shells->route, (size_t)fields * sizeof *distance, distance, x->distance);
}

/* Leaves no labels if it declines. */
static plu_status cut_top(dissector *x, const int64_t *first_row, plu_slab *rows, plu_leaving leaving) {
    plu_status status = PLU_OK;
    plu_temporaries w = {.context = x->peers->context};
    plu_shells shells;
    PLU_TRY(plu_shells_make(x->peers, first_row, rows, &shells));
    const bool rivalled = shells.has_hubs || leaving == PLU_LEAVE_ALL ||
                          (leaving == PLU_LEAVE_RIVALLED && plu_has_rivals(rows->n, shells.edges));
    if (shells.count == 0 || (shells.tangled && rivalled)) goto done;
    PLU_TRY(plu_shells_measure(x->peers, &shells));
    status = plu_temporaries_close(&w, label_rows(&w, x, &shells));
done:
    plu_shells_free(w.context, &shells);
    return status;
}

/* By which a separator's vertex gets its step: its label, counted from the lowest, and then its depth. */
typedef struct {
    int32_t key[2];
} top_vertex;

/* Two stable counting sorts. */
static plu_status sort_separators(plu_temporaries *w, const dissector *x, const top_vertex *vertices) {
    const int32_t count = x->d->top.inner, keys[2] = {-x->lowest_label, x->levels + 1};
    int32_t *by_depth = NULL, *next[2] = {NULL, NULL};
    PLU_CHECK(PLU_TEMP(w, &by_depth, count));
    for (int k = 0; k < 2; k++) {
        PLU_CHECK(PLU_TEMP_ZERO(w, &next[k], keys[k] + 1));
        for (int32_t v = 0; v < count; v++) next[k][vertices[v].key[k] + 1]++;
        for (int32_t key = 0; key < keys[k]; key++) next[k][key + 1] += next[k][key];
    }
    for (int32_t v = 0; v < count; v++) by_depth[next[1][vertices[v].key[1]]++] = v;
    for (int32_t k = 0; k < count; k++) x->d->top_step[by_depth[k]] = next[0][vertices[by_depth[k]].key[0]]++;
    return PLU_OK;
}

/* The rank's rows with only the edges between separators. */
static plu_status list_top_edges(plu_temporaries *w, const dissector *x, plu_lists *lists) {
    const plu_csr *a = &x->rows->a;
    int64_t *start = NULL, most = 1;
    int32_t *adjacent = NULL;
    bool *separates = NULL;
    PLU_CHECK(PLU_TEMP(w, &separates, a->cols));
    for (int32_t i = 0; i < a->rows; i++) {
        separates[x->rows->own + i] = x->label[i] < 0;
        if (x->label[i] < 0) most += a->start[i + 1] - a->start[i];
    }
    PLU_CHECK(PLU_TEMP(w, &start, (int64_t)a->rows + 1));
    PLU_CHECK(PLU_TEMP(w, &adjacent, most));
    PLU_CHECK(PLU_FETCH(x->peers, x->rows, separates));
    int64_t count = start[0] = 0;
    for (int32_t i = 0; i < a->rows; start[++i] = count) {
        for (int64_t e = a->start[i]; x->label[i] < 0 && e < a->start[i + 1]; e++) {
            adjacent[count] = a->col[e];
            count += separates[a->col[e]];
        }
    }
    lists->start = start;
    lists->adjacent = adjacent;
    return PLU_OK;
}

static plu_status order_separators(plu_temporaries *w, const dissector *x) {
    plu_lists lists = plu_lists_of(x->rows);
    plu_dist_dissection *d = x->d;
    top_vertex *own = NULL, *all = NULL;
    int32_t *destination = NULL;
    PLU_CHECK(list_top_edges(w, x, &lists));
    PLU_CHECK(PLU_TEMP(w, &own, lists.count));
    PLU_CHECK(PLU_TEMP(w, &destination, lists.count));
    for (int64_t i = 0; i < lists.count; i++) {
        destination[i] = x->label[i] < 0 ? 0 : -1;
        own[i] = (top_vertex){{x->label[i] - x->lowest_label, x->distance[i * x->subdomain.fields] + 1}};
    }
    PLU_CHECK(plu_subgraph_gather(x->peers, &lists, destination, &d->top));
    PLU_CHECK(PLU_NEW(w->context, &d->top_step, d->top.inner));
    plu_status status = plu_route_deliver(x->peers, &d->top.route, sizeof *own, own, &all);
    if (status == PLU_OK) status = sort_separators(w, x, all);
    plu_free(w->context, all);
    return status;
}

static plu_status order_halo(plu_temporaries *w, const dissector *x) {
    plu_dist_dissection *d = x->d;
    const plu_subgraph *sub = &d->subdomain;
    int32_t *id = NULL;
    d->separated = d->top.inner;
    PLU_CHECK(PLU_NEW(w->context, &d->order, sub->graph.n));
    PLU_CHECK(PLU_AGREE(x->peers, PLU_NEW(w->context, &d->halo_step, sub->graph.n - sub->inner)));
    plu_broadcast(x->peers, &d->separated, sizeof d->separated);
    PLU_CHECK(PLU_AGREE(x->peers, PLU_TEMP(w, &id, 3 * (int64_t)d->separated)));
    int32_t *step = id + d->separated, *vertex_at = step + d->separated;
    memcpy(id, d->top.id, (size_t)d->top.inner * sizeof *id);
    memcpy(step, d->top_step, (size_t)d->top.inner * sizeof *step);
    plu_broadcast(x->peers, id, 2 * (size_t)d->separated * sizeof *id);
    PLU_CHECK(plu_peers_health(x->peers));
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

static plu_status order_subdomains(dissector *x) {
    plu_status status = PLU_OK;
    plu_temporaries w = {.context = x->peers->context};
    const plu_lists lists = plu_lists_of(x->rows);
    plu_subgraph *sub = &x->d->subdomain;
    int32_t *distance = NULL;
    PLU_TRY(plu_temporaries_close(&w, order_separators(&w, x)));
    PLU_TRY(plu_subgraph_gather(x->peers, &lists, x->label, sub));
    PLU_TRY(plu_route_deliver(x->peers, &sub->route, (size_t)x->subdomain.fields * sizeof *distance, x->distance,
                              &distance));
    PLU_TRY(plu_temporaries_close(&w, order_halo(&w, x)));
    x->subdomain.graph = sub->graph;
    x->subdomain.inner = sub->inner;
    x->subdomain.distance = distance;
    status = plu_dissect_subdomain(w.context, &x->subdomain, x->d->order);
done:
    plu_free(w.context, distance);
    return status;
}

plu_status plu_dist_dissect(plu_peers *peers, const int64_t *first_row, plu_slab *rows, plu_leaving leaving,
                            plu_dist_dissection *d) {
    dissector x = {peers, rows, .d = d};
    *d = (plu_dist_dissection){0};
    plu_status status = cut_top(&x, first_row, rows, leaving);
    d->made = x.label != NULL;
    if (status == PLU_OK && d->made) status = order_subdomains(&x);
    plu_free(peers->context, x.label);
    plu_free(peers->context, x.distance);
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
