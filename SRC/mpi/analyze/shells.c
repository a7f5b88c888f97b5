/* shells.c: see shells.h. */
#include "mpi/analyze/shells.h"
#include "analyze/order/dense.h"
#include "analyze/order/dissection.h"
#include "analyze/order/steps.h"
#include "analyze/sorted.h"
#include "mpi/analyze/dissection.h"
#include "mpi/analyze/search.h"
#include "mpi/analyze/temporaries.h"

#include <string.h>

/* A graph with fewer vertices to a level is a chain, whose search would be all messages. */
static int32_t most_levels(int32_t n) { return n / 32 + 64; }

typedef struct {
    plu_peers *peers;
    const int64_t *first_row;
    plu_slab *rows;
    plu_shells *shells;
    int32_t *degree, *depth, *destination; /* of the rank's rows */
} survey;

/* A view of the rows less twins. */
static plu_slab thinned(const survey *s) {
    plu_slab rows = *s->rows;
    rows.a = s->shells->twins.a;
    return rows;
}

static plu_status count_edges(plu_temporaries *w, survey *s) {
    const plu_csr *a = &s->rows->a;
    PLU_CHECK(PLU_NEW(w->context, &s->shells->depth, a->cols));
    PLU_CHECK(PLU_TEMP(w, &s->destination, a->rows));
    PLU_CHECK(PLU_AGREE(s->peers, PLU_TEMP(w, &s->degree, a->rows)));
    s->depth = s->shells->depth + s->rows->own;
    for (int32_t i = 0; i < a->rows; i++) {
        s->degree[i] = (int32_t)(a->start[i + 1] - a->start[i]) - (plu_find_entry(a, i, s->rows->own + i) >= 0);
        s->shells->edges += s->degree[i];
    }
    plu_combine(s->peers, &s->shells->edges, 1, sizeof(int64_t), plu_fold_sum_counts);
    return plu_peers_health(s->peers);
}

/* Returns how many rows are left to search. */
static int64_t set_rows_aside(const survey *s) {
    const int32_t n = s->rows->n;
    const int64_t dense = plu_dense_degree_of(n, s->shells->edges), hub = plu_least_hub_degree(n, s->shells->edges);
    int64_t counts[2] = {0, 0};
    for (int32_t j = 0; j < s->rows->a.cols; j++) s->shells->depth[j] = PLU_UNREACHED;
    for (int32_t i = 0; i < s->rows->a.rows; i++) {
        if (s->degree[i] == 0) s->depth[i] = PLU_ISOLATED_ROW;
        if (s->degree[i] > dense) s->depth[i] = PLU_DENSE_ROW;
        if (s->shells->twins.weight[i] == 0) s->depth[i] = PLU_TWIN_ROW;
        counts[0] += s->depth[i] == PLU_UNREACHED;
        counts[1] += s->degree[i] > hub && s->degree[i] <= dense;
    }
    plu_combine(s->peers, counts, 2, sizeof *counts, plu_fold_sum_counts);
    s->shells->has_hubs = counts[1] > 0;
    return counts[0];
}

/* Searches from the first row with the fewest neighbours among those not yet reached. Gives the count of those that it
 * reaches, and the level after their last; or a count of 0 for a chain. */
static plu_status search_component(const survey *s, int32_t first_level, int64_t *count, int64_t *end) {
    const int32_t rows = s->rows->a.rows;
    int64_t corner = INT64_MAX, negated_end = 0;
    for (int32_t i = 0; i < rows; i++)
        if (s->depth[i] == PLU_UNREACHED) corner = PLU_MIN(corner, (int64_t)s->degree[i] << 32 | (s->rows->first + i));
    plu_combine(s->peers, &corner, 1, sizeof corner, plu_fold_min_counts);
    corner = (corner & INT32_MAX) - s->rows->first;
    if (corner >= 0 && corner < rows) s->depth[corner] = first_level;
    plu_search search = {1, s->shells->depth, first_level, .farthest = most_levels(s->rows->n)};
    const plu_slab graph = thinned(s);
    PLU_CHECK(plu_search_run(s->peers, &graph, &search));
    *count = 0;
    for (int32_t i = 0; i < rows && search.complete; i++) {
        if (s->depth[i] < first_level || s->depth[i] == PLU_UNREACHED) continue;
        ++*count;
        negated_end = PLU_MIN(negated_end, -1 - s->depth[i]);
    }
    plu_combine(s->peers, count, 1, sizeof *count, plu_fold_sum_counts);
    plu_combine(s->peers, &negated_end, 1, sizeof negated_end, plu_fold_min_counts);
    *end = -negated_end;
    return plu_peers_health(s->peers);
}

/* Finds the components that are worth a rank. One rank will take all the others, so those must be few. */
static plu_status find_components(const survey *s, bool *found) {
    plu_shells *shells = s->shells;
    const int64_t all = set_rows_aside(s), least = all / (4 * (int64_t)shells->count);
    int64_t left = all, strays = all;
    *found = false;
    for (int tries = 0; tries < PLU_MOST_COMPONENTS && left > least; tries++) {
        const int32_t first_level = shells->first_level[shells->components];
        int64_t count = 0, end = 0;
        PLU_CHECK(search_component(s, first_level, &count, &end));
        if (count == 0) return PLU_OK;
        left -= count;
        if (count > least) {
            shells->first_level[++shells->components] = (int32_t)end;
            strays -= count;
        }
        for (int32_t i = 0; i < s->rows->a.rows && count <= least; i++)
            if (s->depth[i] >= first_level && s->depth[i] != PLU_UNREACHED) s->depth[i] = PLU_STRAY_ROW;
    }
    for (int32_t i = 0; i < s->rows->a.rows; i++)
        if (s->depth[i] == PLU_UNREACHED) s->depth[i] = PLU_STRAY_ROW;
    *found = strays < all - strays;
    return PLU_OK;
}

/* Fills shells up to a load, and returns how many it takes. `shell` may be `load`, or NULL. */
static int64_t fill_shells(const int64_t *load, int32_t levels, int64_t most, int64_t *shell) {
    int64_t last = 0, filled = 0;
    for (int32_t k = 0; k < levels; k++) {
        if (filled > 0 && filled + load[k] > most) {
            last++;
            filled = 0;
        }
        filled += load[k];
        if (shell) shell[k] = last;
    }
    return last + 1;
}

static plu_status deal_levels(plu_temporaries *w, const survey *s) {
    const int32_t levels = s->shells->first_level[s->shells->components];
    int64_t *load = NULL, total = 0;
    PLU_CHECK(PLU_AGREE(s->peers, PLU_TEMP_ZERO(w, &load, levels)));
    for (int32_t i = 0; i < s->rows->a.rows; i++)
        if (s->depth[i] >= 0) load[s->depth[i]] += s->degree[i] + 4;
    plu_combine(s->peers, load, levels, sizeof *load, plu_fold_sum_counts);
    for (int32_t k = 0; k < levels; k++) total += load[k];
    int64_t most = total / s->shells->count;
    while (fill_shells(load, levels, most, NULL) > s->shells->count) most += most / 32 + 1;
    fill_shells(load, levels, most, load);
    for (int32_t i = 0; i < s->rows->a.rows; i++) s->destination[i] = s->depth[i] < 0 ? -1 : (int32_t)load[s->depth[i]];
    return plu_peers_health(s->peers);
}

/* Asks the ranks that have the ghosts' rows where they sent them. */
static plu_status find_owners(plu_temporaries *w, const survey *s, const int32_t *ghosts, int32_t count,
                              int32_t *owner) {
    plu_status status = PLU_OK;
    plu_route route = {0};
    int32_t *asked = NULL;
    for (int32_t k = 0; k < count; k++) owner[k] = plu_row_owner(s->peers, s->first_row, ghosts[k]);
    PLU_TRY(plu_route_build(s->peers, count, owner, &route));
    PLU_TRY(plu_route_deliver(s->peers, &route, sizeof *ghosts, ghosts, &asked));
    for (int64_t k = 0; k < route.arriving; k++) asked[k] = s->destination[asked[k] - s->rows->first];
    status = plu_route_return(s->peers, &route, sizeof *asked, asked, owner);
done:
    plu_route_free(w->context, &route);
    plu_free(w->context, asked);
    return status;
}

static plu_status connect_shell(plu_temporaries *w, const survey *s) {
    plu_slab *graph = &s->shells->graph;
    const int32_t own = graph->a.rows, count = graph->a.cols - own, *ghosts = graph->column + own;
    int32_t *owner = NULL;
    PLU_CHECK(PLU_TEMP(w, &owner, count));
    PLU_CHECK(find_owners(w, s, ghosts, count, owner));
    PLU_CHECK(plu_route_build(s->peers, count, owner, &graph->halo));
    PLU_CHECK(plu_route_deliver(s->peers, &graph->halo, sizeof *ghosts, ghosts, &graph->wanted));
    for (int64_t k = 0; k < graph->halo.arriving; k++)
        graph->wanted[k] = plu_count_below(graph->column, own, graph->wanted[k]);
    return PLU_OK;
}

static plu_status move_rows(plu_temporaries *w, const survey *s) {
    plu_shells *shells = s->shells;
    const plu_slab rows = thinned(s);
    const plu_lists lists = plu_lists_of(&rows);
    plu_subgraph sub;
    plu_status status = plu_subgraph_gather(s->peers, &lists, s->destination, &sub);
    shells->route = sub.route;
    shells->graph =
        (plu_slab){s->rows->n, .a = {sub.inner, sub.graph.n, .start = sub.graph.start, .col = sub.graph.adjacent}};
    shells->graph.column = sub.id;
    PLU_CHECK(status);
    return connect_shell(w, s);
}

/* Coarsening makes rounder groups of vertices that are numbered breadth first, and every step finds them in cache.
 * Ghosts keep their numbers, but those that are in no shell leave the lists. */
static plu_status renumber(plu_temporaries *w, plu_peers *peers, plu_shells *shells) {
    plu_slab *graph = &shells->graph;
    const plu_csr old = graph->a;
    int32_t *row = NULL, *number = NULL, *id = NULL;
    int64_t *start = NULL;
    PLU_CHECK(PLU_NEW(w->context, &shells->vertex, old.cols));
    PLU_CHECK(PLU_TEMP(w, &row, old.rows));
    PLU_CHECK(PLU_TEMP(w, &id, old.rows));
    PLU_CHECK(PLU_TEMP(w, &start, (int64_t)old.rows + 1));
    PLU_CHECK(plu_list_breadth_first(w->context, &(plu_graph){old.cols, old.start, old.col}, old.rows, row));
    memcpy(start, old.start, ((size_t)old.rows + 1) * sizeof *start);
    memcpy(id, graph->column, (size_t)old.rows * sizeof *id);
    memset(number = shells->vertex, -1, (size_t)old.cols * sizeof *number);
    for (int32_t v = 0; v < old.rows; v++) {
        number[row[v]] = v;
        graph->column[v] = id[row[v]];
    }
    PLU_CHECK(PLU_FETCH(peers, graph, number));
    for (int32_t v = old.rows; v < old.cols; v++) number[v] = number[v] < 0 ? -1 : v;
    plu_csr a = {old.rows, old.cols, .start = old.start};
    PLU_CHECK(PLU_NEW(w->context, &a.col, start[old.rows]));
    for (int32_t v = 0; v < a.rows; a.start[++v] = a.nnz) {
        for (int64_t e = start[row[v]]; e < start[row[v] + 1]; e++) {
            a.col[a.nnz] = number[old.col[e]];
            a.nnz += a.col[a.nnz] >= 0;
        }
    }
    plu_free(w->context, old.col);
    graph->a = a;
    for (int64_t k = 0; k < graph->halo.arriving; k++) graph->wanted[k] = number[graph->wanted[k]];
    return PLU_OK;
}

/* Brings a number for each row to its vertex, in a new array of the given length. */
static plu_status move_numbers(const survey *s, const int32_t *of_row, int64_t length, int32_t **of_vertex) {
    const plu_shells *shells = s->shells;
    int32_t *arrived = NULL;
    PLU_CHECK(PLU_NEW(s->peers->context, of_vertex, length));
    plu_status status = plu_route_deliver(s->peers, &shells->route, sizeof *arrived, of_row, &arrived);
    for (int64_t v = 0; v < shells->route.arriving && status == PLU_OK; v++)
        (*of_vertex)[shells->vertex[v]] = arrived[v];
    plu_free(s->peers->context, arrived);
    return status;
}

static plu_status measure_levels(plu_temporaries *w, plu_peers *peers, plu_shells *shells) {
    int32_t *width = NULL;
    int64_t whole = shells->graph.a.rows, negated_widest = 0;
    PLU_CHECK(PLU_AGREE(peers, PLU_TEMP_ZERO(w, &width, shells->first_level[shells->components])));
    for (int32_t v = 0; v < shells->graph.a.rows; v++) {
        width[shells->distance[v]]++;
        negated_widest = PLU_MIN(negated_widest, -width[shells->distance[v]]);
    }
    plu_combine(peers, &whole, 1, sizeof whole, plu_fold_sum_counts);
    plu_combine(peers, &negated_widest, 1, sizeof negated_widest, plu_fold_min_counts);
    shells->whole = (int32_t)whole;
    shells->tangled = plu_is_tangled(shells->whole, (int32_t)-negated_widest);
    return plu_peers_health(peers);
}

static plu_status make_shells(plu_temporaries *w, plu_temporaries *kept, survey *s) {
    plu_shells *shells = s->shells;
    bool found = false;
    PLU_CHECK(count_edges(w, s));
    shells->count = plu_ranks_worth_using(s->peers, s->rows->n, shells->edges);
    if (shells->count > 1) PLU_CHECK(plu_shells_of_box(s->peers, s->rows, most_levels(s->rows->n), shells));
    if (shells->of_box) return PLU_OK;
    if (shells->count > 1) PLU_CHECK(plu_twins_find(kept, s->peers, s->rows, &shells->twins));
    if (shells->count > 1) PLU_CHECK(find_components(s, &found));
    if (!found) shells->count = 0;
    if (!found) return plu_peers_health(s->peers);
    PLU_CHECK(deal_levels(w, s));
    PLU_CHECK(move_rows(w, s));
    PLU_CHECK(renumber(w, s->peers, shells));
    PLU_CHECK(move_numbers(s, shells->twins.weight, shells->graph.a.rows, &shells->weight));
    PLU_CHECK(move_numbers(s, s->depth, (int64_t)PLU_MAX_LANDMARKS * shells->graph.a.cols, &shells->distance));
    return measure_levels(w, s->peers, shells);
}

plu_status plu_shells_make(plu_temporaries *kept, plu_peers *peers, const int64_t *first_row, plu_slab *rows,
                           plu_shells *shells) {
    plu_temporaries w = {.context = peers->context};
    survey s = {peers, first_row, rows, .shells = shells};
    *shells = (plu_shells){.fields = 1};
    return plu_temporaries_close(&w, make_shells(&w, kept, &s));
}

void plu_shells_free(plu_context *context, plu_shells *shells) {
    plu_free(context, shells->depth);
    plu_route_free(context, &shells->route);
    plu_slab_free(context, &shells->graph);
    plu_free(context, shells->vertex);
    plu_free(context, shells->weight);
    plu_free(context, shells->distance);
    *shells = (plu_shells){0};
}
