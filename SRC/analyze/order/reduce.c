/* reduce.c: see reduce.h. Rows are identical, or twins, if they are neighbours and share all their other neighbours. */
#include "analyze/order/reduce.h"

#include <string.h>

enum { FEW_ROWS = 1 << 13 }; /* of which a search takes no time worth saving */

typedef struct {
    plu_reduced *reduced;
    int64_t dense_degree;
    uint32_t *checksum;
    int32_t *first_twin;
    uint8_t *wanted; /* by row: whether it is to have a name */
    int64_t edges[PLU_MAX_CHUNKS];
    int32_t corner[PLU_MAX_CHUNKS]; /* the chunk's first row with the fewest neighbours, if it has any */
    int32_t kept[PLU_MAX_CHUNKS];
    int32_t band[PLU_MAX_CHUNKS]; /* how far back a row reaches; all the rows if one after the first does not */
} reduction;

static void sum_rows(void *job, plu_chunk chunk) {
    reduction *r = job;
    const plu_graph *graph = r->reduced->original;
    for (int32_t v = chunk.begin; v < chunk.end; v++) {
        uint32_t sum = (uint32_t)v;
        for (int64_t e = graph->start[v]; e < graph->start[v + 1]; e++) sum += (uint32_t)graph->adjacent[e];
        r->checksum[v] = sum;
    }
}

/* Twins mostly stand together, so the row before is asked first if its own answer is `known`. */
static int32_t first_twin_of(const reduction *r, int32_t v, bool known) {
    const plu_graph *graph = r->reduced->original;
    if (known && r->checksum[v - 1] == r->checksum[v] && plu_are_twins(graph, v - 1, v)) return r->first_twin[v - 1];
    for (int64_t e = graph->start[v]; e < graph->start[v + 1] && graph->adjacent[e] < v; e++)
        if (r->checksum[graph->adjacent[e]] == r->checksum[v] && plu_are_twins(graph, graph->adjacent[e], v))
            return graph->adjacent[e];
    return v;
}

static bool is_better_corner(const plu_graph *graph, int32_t v, int32_t corner) {
    return v >= 0 && plu_degree(graph, v) > 0 && (corner < 0 || plu_degree(graph, v) < plu_degree(graph, corner));
}

/* A row on a wall may have only later neighbours, and then goes by way of the first. */
static int32_t reach_back(const plu_graph *graph, int32_t v) {
    int32_t first = plu_degree(graph, v) > 0 ? graph->adjacent[graph->start[v]] : v;
    if (first > v) first = graph->adjacent[graph->start[first]];
    return first < v ? v - first : v > 0 ? graph->n : 0;
}

static void classify_rows(void *job, plu_chunk chunk) {
    reduction *r = job;
    plu_reduced *reduced = r->reduced;
    int32_t corner = -1, count = 0, band = 0;
    int64_t edges = 0;
    for (int32_t v = chunk.begin; v < chunk.end; v++) {
        r->first_twin[v] =
            plu_degree(reduced->original, v) > r->dense_degree ? -1 : first_twin_of(r, v, v > chunk.begin);
        bool kept = r->first_twin[v] == v;
        r->wanted[v] = kept;
        reduced->name[v] = -1;
        reduced->weight[v] = kept;
        reduced->next_twin[v] = -1;
        count += kept;
        band = PLU_MAX(band, reach_back(reduced->original, v));
        edges += kept ? plu_degree(reduced->original, v) : 0;
        if (kept && is_better_corner(reduced->original, v, corner)) corner = v;
    }
    r->corner[chunk.index] = corner;
    r->edges[chunk.index] = edges;
    r->kept[chunk.index] = count;
    r->band[chunk.index] = band;
}

static void list_left_out(const reduction *r, plu_chunk chunk) {
    plu_reduced *reduced = r->reduced;
    for (int32_t v = chunk.end - 1; v >= chunk.begin; v--) {
        int32_t first = r->first_twin[v];
        if (first < 0) reduced->dense[reduced->dense_count++] = v;
        if (first < 0 || first == v) continue;
        reduced->weight[first]++;
        reduced->next_twin[v] = reduced->next_twin[first];
        reduced->next_twin[first] = v;
    }
}

static int32_t best_corner(const reduction *r, int chunks) {
    int32_t corner = -1;
    for (int k = 0; k < chunks; k++)
        if (is_better_corner(r->reduced->original, r->corner[k], corner)) corner = r->corner[k];
    return corner;
}

static void list_kept_rows(void *job, plu_chunk chunk) {
    const reduction *r = job;
    int32_t *row = r->reduced->row;
    for (int k = 0; k < chunk.index; k++) row += r->kept[k];
    for (int32_t v = chunk.begin; v < chunk.end; v++)
        if (r->wanted[v]) *row++ = v;
}

/* Every row has an earlier neighbour, so there is one component. */
static void name_in_turn(reduction *r, int chunks) {
    plu_reduced *reduced = r->reduced;
    const plu_graph *graph = reduced->original;
    plu_for_chunks(graph->n, chunks, list_kept_rows, r);
    for (int k = 0; k < chunks; k++) reduced->n += r->kept[k];
    for (int32_t v = graph->n - 1; v > 0; v -= reach_back(graph, v)) reduced->height++;
    reduced->components = 1;
}

static void give_names(void *job, plu_chunk chunk) {
    const plu_reduced *reduced = job;
    for (int32_t v = chunk.begin; v < chunk.end; v++) reduced->name[reduced->row[v]] = v;
}

static bool reduce(plu_scratch *scratch, const plu_graph *graph, int32_t inner, int64_t dense_degree, bool quickly,
                   plu_reduced *reduced) {
    int32_t n = inner, band = 0;
    int chunks = plu_chunk_count(n, graph->start[n]);
    reduction r = {.reduced = reduced, .dense_degree = dense_degree};
    *reduced = (plu_reduced){.original = graph};
    r.wanted = PLU_TAKE(scratch, uint8_t, graph->n);
    reduced->row = PLU_TAKE(scratch, int32_t, (int64_t)n + 1);
    reduced->depth = PLU_TAKE(scratch, int32_t, n);
    reduced->name = PLU_TAKE(scratch, int32_t, graph->n);
    reduced->weight = PLU_TAKE(scratch, int32_t, graph->n);
    reduced->next_twin = PLU_TAKE(scratch, int32_t, n);
    reduced->dense = PLU_TAKE(scratch, int32_t, graph->start[n] / (r.dense_degree + 1));
    if (plu_scratch_failed(scratch)) return false;
    r.checksum = (uint32_t *)reduced->row; /* both are done with before the naming */
    r.first_twin = reduced->depth;
    for (int32_t v = inner; v < graph->n; v++) {
        r.wanted[v] = 0;
        reduced->name[v] = -1;
        reduced->weight[v] = 1;
    }

    plu_for_chunks(n, chunks, sum_rows, &r);
    plu_for_chunks(n, chunks, classify_rows, &r);
    for (int k = chunks - 1; k >= 0; k--) {
        const plu_chunk chunk = plu_chunk_of(n, chunks, k);
        if (r.kept[k] < chunk.end - chunk.begin) list_left_out(&r, chunk);
        reduced->edges += r.edges[k];
        band = PLU_MAX(band, r.band[k]);
    }
    if (quickly && n > FEW_ROWS && reduced->dense_count == 0 && !plu_is_tangled(n, band))
        name_in_turn(&r, chunks);
    else if (!plu_name_by_search(scratch, r.wanted, best_corner(&r, chunks), reduced))
        return false;
    plu_for_chunks(reduced->n, plu_chunk_count(reduced->n, 0), give_names, reduced);
    return true;
}

bool plu_reduce(plu_scratch *scratch, const plu_graph *graph, int64_t dense_degree, plu_reduced *reduced) {
    return reduce(scratch, graph, graph->n, dense_degree, false, reduced);
}

bool plu_reduce_quickly(plu_scratch *scratch, const plu_graph *graph, int64_t dense_degree, plu_reduced *reduced) {
    return reduce(scratch, graph, graph->n, dense_degree, true, reduced);
}

bool plu_reduce_inner(plu_scratch *scratch, const plu_graph *graph, int32_t inner, int64_t dense_degree,
                      plu_reduced *reduced) {
    return reduce(scratch, graph, inner, dense_degree, false, reduced);
}

typedef struct {
    const plu_reduced *reduced;
    plu_weighted *graph;
    int64_t first_edge[PLU_MAX_CHUNKS + 1];
} copying;

static void measure_lists(void *job, plu_chunk chunk) {
    copying *c = job;
    int64_t edges = 0;
    for (int32_t v = chunk.begin; v < chunk.end; v++) edges += plu_degree(c->reduced->original, c->reduced->row[v]);
    c->first_edge[chunk.index + 1] = edges;
}

static void copy_lists(void *job, plu_chunk chunk) {
    const copying *c = job;
    const plu_graph *original = c->reduced->original;
    const int32_t *restrict name = c->reduced->name;
    int32_t *restrict adjacent = c->graph->adjacent;
    int64_t at = c->first_edge[chunk.index];
    for (int32_t v = chunk.begin; v < chunk.end; v++) {
        int32_t row = c->reduced->row[v];
        plu_prefetch_ahead(original, c->reduced->row + v, chunk.end - v);
        c->graph->start[v] = at;
        for (int64_t e = original->start[row]; e < original->start[row + 1]; e++) {
            adjacent[at] = name[original->adjacent[e]];
            at += adjacent[at] >= 0;
        }
        c->graph->degree[v] = (int32_t)(at - c->graph->start[v]);
        c->graph->weight[v] = c->reduced->weight[row];
    }
}

void plu_reduced_copy(const plu_reduced *reduced, plu_weighted *graph) {
    copying c = {.reduced = reduced, .graph = graph};
    int chunks = plu_chunk_count(reduced->n, reduced->edges);
    plu_for_chunks(reduced->n, chunks, measure_lists, &c);
    for (int k = 0; k < chunks; k++) c.first_edge[k + 1] += c.first_edge[k];
    plu_for_chunks(reduced->n, chunks, copy_lists, &c);
}

typedef struct {
    const plu_reduced *reduced;
    const int32_t *names;
    int32_t *order;
    int32_t first_place[PLU_MAX_CHUNKS + 1];
} expansion;

static void count_rows(void *job, plu_chunk chunk) {
    expansion *x = job;
    int32_t rows = 0;
    for (int32_t k = chunk.begin; k < chunk.end; k++) rows += x->reduced->weight[x->reduced->row[x->names[k]]];
    x->first_place[chunk.index + 1] = rows;
}

static void place_rows(void *job, plu_chunk chunk) {
    const expansion *x = job;
    int32_t *place = x->order + x->first_place[chunk.index];
    for (int32_t k = chunk.begin; k < chunk.end; k++)
        for (int32_t row = x->reduced->row[x->names[k]]; row >= 0; row = x->reduced->next_twin[row]) *place++ = row;
}

void plu_reduced_expand(const plu_reduced *reduced, const int32_t *names, int32_t *order) {
    expansion x = {.reduced = reduced, .names = names, .order = order};
    int chunks = plu_chunk_count(reduced->n, 0);
    plu_for_chunks(reduced->n, chunks, count_rows, &x);
    for (int k = 0; k < chunks; k++) x.first_place[k + 1] += x.first_place[k];
    plu_for_chunks(reduced->n, chunks, place_rows, &x);
    memcpy(order + x.first_place[chunks], reduced->dense, (size_t)reduced->dense_count * sizeof *order);
}
