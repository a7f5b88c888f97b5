/* dissection.c: see dissection.h. */
#include "mpi/analyze/dissection.h"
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
static plu_status label_rows(plu_temporaries *w, dissector *x, plu_shells *shells, bool on_trial) {
    const int32_t own = (int32_t)shells->route.arriving;
    plu_cutter c = {x->peers, shells, .on_trial = on_trial};
    int32_t *label = NULL, *distance = NULL;
    PLU_CHECK(plu_cut_top(w, &c));
    if (c.on_trial) return PLU_OK;
    PLU_CHECK(PLU_TEMP(w, &label, own));
    const int fields = shells->fields;
    x->lowest_label = c.lowest_label;
    x->levels = shells->first_level[shells->components];
    x->subdomain = (plu_subdomain){.whole = shells->whole, .fields = fields, .tangled = shells->tangled};
    x->subdomain.of_box = shells->of_box;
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
    PLU_CHECK(plu_route_return(x->peers, &shells->route, (size_t)fields * sizeof *distance, distance, x->distance));
    PLU_CHECK(plu_twins_inherit(w, x->peers, x->rows, &shells->twins, sizeof *label, x->label));
    return plu_twins_inherit(w, x->peers, x->rows, &shells->twins, (size_t)fields * sizeof *distance, x->distance);
}

/* Leaves no labels if it declines. */
static plu_status cut_top(dissector *x, const int64_t *first_row, plu_slab *rows, plu_leaving leaving) {
    plu_status status = PLU_OK;
    plu_temporaries w = {.context = x->peers->context};
    plu_shells shells;
    PLU_TRY(plu_shells_make(&w, x->peers, first_row, rows, &shells));
    const bool rivalled = shells.tangled && leaving == PLU_LEAVE_RIVALLED && plu_has_rivals(rows->n, shells.edges);
    const bool left = shells.tangled && (shells.has_hubs || leaving == PLU_LEAVE_ALL);
    if (shells.count == 0 || left || (rivalled && shells.components > 1)) goto done;
    status = label_rows(&w, x, &shells, rivalled);
done:
    plu_shells_free(w.context, &shells);
    return plu_temporaries_close(&w, status);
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

static plu_status order_separators(plu_temporaries *w, const dissector *x) {
    top_vertex *own = NULL, *all = NULL;
    PLU_CHECK(PLU_TEMP(w, &own, x->rows->a.rows));
    for (int64_t i = 0; i < x->rows->a.rows; i++)
        own[i] = (top_vertex){{x->label[i] - x->lowest_label, x->distance[i * x->subdomain.fields] + 1}};
    plu_status status = plu_route_deliver(x->peers, &x->d->top.route, sizeof *own, own, &all);
    if (status == PLU_OK) status = sort_separators(w, x, all);
    plu_free(w->context, all);
    return status;
}

static plu_status order_subdomains(dissector *x) {
    plu_status status = PLU_OK;
    plu_temporaries w = {.context = x->peers->context};
    plu_subgraph *sub = &x->d->subdomain;
    int32_t *distance = NULL;
    PLU_TRY(plu_dist_gather_parts(x->peers, x->rows, x->label, x->d));
    PLU_TRY(plu_temporaries_close(&w, order_separators(&w, x)));
    PLU_TRY(plu_route_deliver(x->peers, &sub->route, (size_t)x->subdomain.fields * sizeof *distance, x->distance,
                              &distance));
    PLU_TRY(plu_dist_order_halo(x->peers, x->d));
    if (x->subdomain.fields == 1) /* so the subdomain finds landmarks of its own */
        memset(distance, -1, (size_t)sub->inner * sizeof *distance);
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
    if (status == PLU_OK && x.label) status = order_subdomains(&x);
    plu_free(peers->context, x.label);
    plu_free(peers->context, x.distance);
    return status;
}
