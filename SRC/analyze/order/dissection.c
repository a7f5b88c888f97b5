/* dissection.c: nested dissection. A separator is ordered after the two pieces that it parts, and these become tasks.
 * A piece's result depends on nothing but the piece, so the order is the same however the tasks are run.
 *
 *     reduce.c, naming.c                   merge identical rows, find the components, and number each breadth first
 *     landmarks.c, projection.c, levels.c  the quick search: level sets of distances from up to eight corners, and of
 *                                          projections of the coordinates
 *     box.c                                the same distances in a plain grid, which needs no other search
 *     coarsen.c, bisect.c, multilevel.c    the thorough search
 *     refine.c, band.c, network.c          improve a separator by single moves, and the top ones by a minimum cut
 *     choose.c, split.c                    decide which searches run, and make the two pieces
 *     ahead.c                              searches a top piece's halves while its own separator is being improved
 *     leaf.c, small_leaf.c, min_degree.c   order a piece that is small, or has no separator with both sides within 80%
 *
 * A separator costs its weight over the product of the two sides' shares. The top pieces are coarsened, split and
 * priced in parallel chunks, whose bounds depend on the graph alone. So are a band's network and the gains of a sweep,
 * and threads share the wide levels of the first search. The moves of a sweep and the pushes of a flow follow each
 * other, a few milliseconds at a time, so other searches run beside them. */
#include "analyze/order/dense.h"
#include "analyze/order/min_degree.h"
#include "analyze/order/piece.h"

#include <string.h>

/* Smaller pieces stay with the task that made them. */
static bool is_worth_a_task(const plu_dissection *d, const plu_piece *piece) {
    return piece->graph.edges > PLU_MAX(1000, d->reduced->edges / 2048);
}

static void spawn(const plu_dissection *d, plu_piece piece);

static void order_as_leaf(plu_scratch *scratch, const plu_dissection *d, const plu_piece *piece) {
    int32_t *names = d->order + piece->first;
    memcpy(names, piece->name, (size_t)piece->graph.n * sizeof *names);
    plu_order_leaf(scratch, d->reduced, names, piece->graph.n);
}

/* Returns the separator's weight, or -1 if the piece is done with and has no halves. */
static int32_t part(plu_scratch *scratch, const plu_dissection *d, plu_piece *piece, plu_piece half[2]) {
    plu_scratch_mark mark = scratch->top;
    plu_cut cut = {0};
    double began = piece->graph.n == d->reduced->n ? plu_seconds() : 0;
    if (piece->graph.n > d->leaf_size) cut = plu_piece_cut(scratch, d, piece);
    if (piece->graph.n == d->reduced->n) {
        d->report->first_cut = plu_seconds() - began;
        d->report->solid = plu_cut_is_of_solid(&piece->graph, &cut);
    }
    bool parted = plu_cut_is_balanced(cut.weight) && plu_piece_split(scratch, d, piece, &cut, half);
    scratch->top = mark;
    if (plu_scratch_failed(scratch)) return -1;
    if (!parted) order_as_leaf(scratch, d, piece);
    return parted ? cut.weight[PLU_SEPARATOR] : -1;
}

static void dissect(plu_scratch *scratch, const plu_dissection *d, plu_piece *piece) {
    plu_piece half[2];
    if (part(scratch, d, piece, half) < 0) return;
    int smaller = half[PLU_LEFT_PART].graph.n < half[PLU_RIGHT_PART].graph.n ? PLU_LEFT_PART : PLU_RIGHT_PART;
    if (is_worth_a_task(d, &half[smaller]))
        spawn(d, half[smaller]);
    else
        dissect(scratch, d, &half[smaller]);
    dissect(scratch, d, &half[1 - smaller]);
}

/* The LU of a mesh takes about 10 to 30 times the cube of its first separator. */
static void dissect_beside(plu_scratch *scratch, const plu_dissection *d, plu_piece *piece, const plu_errand *errand) {
    plu_piece half[2];
    const double separator = part(scratch, d, piece, half);
    if (separator < 0) return;
    for (int side = 0; side < 2; side++) spawn(d, half[side]);
    if (errand) errand->run(errand->self, 10 * separator * separator * separator);
}

static void spawn(const plu_dissection *d, plu_piece piece) {
#pragma omp task firstprivate(d, piece)
    {
        plu_scratch *scratch = plu_scratch_borrow(d->pool);
        if (scratch) {
            dissect(scratch, d, &piece);
            plu_scratch_return(scratch);
        }
    }
}

/* The next component, or as many small ones as make a leaf, ends here. */
static int32_t end_of_piece(const plu_dissection *d, int32_t first) {
    const plu_reduced *reduced = d->reduced;
    int32_t end = reduced->components == 1 ? reduced->n : first;
    while (end < reduced->n) {
        int32_t next = end + 1;
        while (next < reduced->n && reduced->depth[next] > 0) next++;
        if (end > first && next - first > d->leaf_size) break;
        end = next;
    }
    return end;
}

typedef struct {
    const plu_piece *piece;
    int32_t weight[PLU_MAX_CHUNKS];
    int64_t edges[PLU_MAX_CHUNKS];
} opening;

static void open_vertices(void *job, plu_chunk chunk) {
    opening *o = job;
    const plu_weighted graph = o->piece->graph;
    int32_t *const name = o->piece->name, first = o->piece->first, weight = 0;
    int64_t edges = 0;
    for (int32_t v = chunk.begin; v < chunk.end; v++) {
        name[v] = first + v;
        weight += graph.weight[v];
        edges += graph.degree[v];
        for (int32_t k = 0; first > 0 && k < graph.degree[v]; k++) graph.adjacent[graph.start[v] + k] -= first;
    }
    o->weight[chunk.index] = weight;
    o->edges[chunk.index] = edges;
}

/* Makes a piece of the vertices [first, end) of the first store, which no edge leaves. */
static plu_piece piece_of(const plu_dissection *d, const plu_levels *levels, int32_t first, int32_t end) {
    plu_piece piece = {.graph.n = end - first, .first = first, .levels = *levels};
    plu_piece_place(d, &piece);
    piece.levels.field[0].high = levels->has_depth ? d->reduced->depth[end - 1] : d->reduced->height;
    plu_weighted *graph = &piece.graph;
    piece.first_edge = graph->start[0];
    opening o = {.piece = &piece};
    const int chunks = plu_chunk_count(graph->n, 0);
    plu_for_chunks(graph->n, chunks, open_vertices, &o);
    for (int k = 0; k < chunks; k++) {
        graph->total_weight += o.weight[k];
        graph->edges += o.edges[k];
    }
    graph->unweighted = graph->total_weight == graph->n;
    return piece;
}

static bool is_tangled(const plu_reduced *reduced) { return plu_is_tangled(reduced->n, reduced->widest); }

/* The least of 5, 10, 20, ... times the mean degree that so few vertices exceed that their dense block costs less than
 * a plane mesh does. */
static int64_t hub_degree(const plu_graph *graph, int32_t *hubs) {
    for (int64_t degree = plu_least_hub_degree(graph->n, graph->start[graph->n]);; degree *= 2) {
        *hubs = 0;
        for (int32_t v = 0; v < graph->n; v++) *hubs += plu_degree(graph, v) > degree;
        if (*hubs <= 2 * sqrt(graph->n)) return degree;
    }
}

/* A few hubs that tie distant parts of a mesh together hide its separators, and belong in the first one anyway. So they
 * count as dense rows if the graph is no longer tangled without them. */
static void set_hubs_aside(plu_scratch *scratch, const plu_graph *graph, plu_reduced *reduced) {
    plu_scratch_mark mark = scratch->top;
    plu_reduced rest;
    int32_t hubs = 0;
    int64_t degree = hub_degree(graph, &hubs);
    if (hubs <= reduced->dense_count || !plu_reduce(scratch, graph, degree, &rest)) return;
    if (is_tangled(&rest))
        scratch->top = mark;
    else
        *reduced = rest;
}

static void take_store(plu_scratch *scratch, const plu_reduced *reduced, plu_piece_store *store) {
    store->name = PLU_TAKE(scratch, int32_t, reduced->n);
    store->graph.start = PLU_TAKE(scratch, int64_t, reduced->n);
    store->graph.degree = PLU_TAKE(scratch, int32_t, reduced->n);
    store->graph.weight = PLU_TAKE(scratch, int32_t, reduced->n);
    store->graph.adjacent = PLU_TAKE(scratch, int32_t, reduced->edges);
}

/* Gives a component of a subdomain the distances that were measured in the whole graph, if they were. */
static void inherit(const plu_subdomain *subdomain, const plu_reduced *reduced, int32_t *first_field,
                    plu_piece *piece) {
    const int32_t *row = reduced->row + piece->first;
    const int64_t fields = subdomain->fields;
    if (piece->graph.n <= PLU_LEAF_SIZE || subdomain->distance[row[0] * fields] < 0) return;
    piece->record = subdomain->record;
    piece->levels.count = subdomain->fields;
    piece->levels.suffice = subdomain->of_box;
    piece->levels.field[0].level = first_field;
    for (int k = 0; k < fields; k++) {
        plu_level_field *field = &piece->levels.field[k];
        int32_t low = INT32_MAX, high = 0;
        for (int32_t v = 0; v < piece->graph.n; v++) {
            int32_t level = field->level[piece->first + v] = subdomain->distance[row[v] * fields + k];
            low = PLU_MIN(low, level);
            high = PLU_MAX(high, level);
        }
        field->low = low;
        field->high = high;
    }
}

typedef struct {
    const plu_graph *graph;
    plu_dissection_options options;
    const plu_subdomain *subdomain; /* NULL for a whole graph */
    int32_t *order;
    plu_dissection_report *report;
} request;

static bool have_same_lists(const plu_graph *graph, int32_t u, int32_t v) {
    const int32_t *of_u = graph->adjacent + graph->start[u], *of_v = graph->adjacent + graph->start[v];
    return plu_degree(graph, u) == plu_degree(graph, v) &&
           memcmp(of_u, of_v, (size_t)plu_degree(graph, u) * sizeof *of_u) == 0;
}

/* A small leaf counts vertices and not weights, so where the inner twins are merged the halo's must be too. They have
 * the same list, and so meet at the end of their first neighbour's. */
static void merge_halo(const plu_graph *graph, int32_t inner, int32_t *weight) {
    for (int32_t v = inner; v < graph->n; v++) {
        const int32_t first = graph->adjacent[graph->start[v]];
        for (int64_t e = graph->start[first + 1] - 1; weight[first] > 1 && graph->adjacent[e] >= inner; e--) {
            const int32_t u = graph->adjacent[e];
            if (u >= v || weight[u] == 0 || !have_same_lists(graph, u, v)) continue;
            weight[u]++;
            weight[v] = 0;
            break;
        }
    }
}

static bool reduce(plu_scratch *scratch, const request *r, plu_reduced *reduced, bool *tangled) {
    if (r->subdomain) {
        *tangled = r->subdomain->tangled;
        if (!plu_reduce_inner(scratch, r->graph, r->subdomain->inner, r->graph->n, reduced)) return false;
        merge_halo(r->graph, r->subdomain->inner, reduced->weight);
        return true;
    }
    if (!plu_reduce_quickly(scratch, r->graph, plu_dense_degree(r->graph), reduced)) return false;
    *tangled = is_tangled(reduced);
    if (*tangled) set_hubs_aside(scratch, r->graph, reduced);
    return true;
}

static void order_graph(plu_scratch *scratch, void *job) {
    const request *r = job;
    plu_dissection_report *report = r->report;
    plu_reduced reduced;
    double began = plu_seconds();
    if (!reduce(scratch, r, &reduced, &report->tangled)) return;
    report->reduce = plu_seconds() - began;
    plu_dissection d = {
        .reduced = &reduced, .coordinates = r->options.coordinates, .pool = scratch->pool, .report = report};
    d.whole = r->subdomain ? r->subdomain->whole : r->options.haste != PLU_NO_HASTE ? INT32_MAX : reduced.n;
    d.leaf_size = r->options.haste == PLU_HASTY_RIBBON ? PLU_RIBBON_LEAF_SIZE : PLU_LEAF_SIZE;
    plu_levels levels = {.has_depth = reduced.height == 0, .field[0].level = reduced.depth};
    for (int k = 1; k < (r->options.coordinates ? PLU_MAX_FIELDS : PLU_MAX_LANDMARKS); k++) {
        levels.field[k].level = PLU_TAKE(scratch, int32_t, reduced.n);
        if (k >= PLU_MAX_LANDMARKS) levels.field[k].reach = PLU_TAKE(scratch, int32_t, reduced.n);
    }
    int32_t *first_field = r->subdomain ? PLU_TAKE(scratch, int32_t, reduced.n) : NULL;
    for (int k = 0; k < 2; k++) take_store(scratch, &reduced, &d.store[k]);
    if (r->options.for_gpu) d.foreseen = PLU_TAKE(scratch, uint8_t, reduced.n);
    d.order = PLU_TAKE(scratch, int32_t, reduced.n);
    if (plu_scratch_failed(scratch)) return;
    plu_reduced_copy(&reduced, &d.store[0].graph);
    report->copy = plu_seconds() - began - report->reduce;
#pragma omp taskgroup
    {
        plu_piece largest = {0};
        for (int32_t first = 0, end = 0; first < reduced.n; first = end) {
            end = end_of_piece(&d, first);
            plu_piece piece = piece_of(&d, &levels, first, end);
            if (first_field) inherit(r->subdomain, &reduced, first_field, &piece);
            if (piece.graph.n > reduced.n / 2)
                largest = piece;
            else
                spawn(&d, piece);
        }
        if (largest.graph.n > 0) dissect_beside(scratch, &d, &largest, r->options.errand);
    }
    if (!plu_scratch_failed(scratch)) plu_reduced_expand(&reduced, d.order, r->order);
    report->rest = plu_seconds() - began - report->reduce - report->copy - report->first_cut;
}

static plu_status run(plu_context *context, void (*step)(plu_scratch *scratch, void *job), request r) {
    *r.report = (plu_dissection_report){0};
    return r.graph->n == 0 ? PLU_OK : plu_scratch_run(context, r.graph->n + r.graph->start[r.graph->n], step, &r);
}

plu_status plu_dissect(plu_context *context, const plu_graph *graph, plu_dissection_options options, int32_t *order,
                       plu_dissection_report *report) {
    if (options.coordinates && options.coordinates->dimensions < 1) options.coordinates = NULL;
    return run(context, order_graph, (request){graph, options, NULL, order, report});
}

plu_status plu_dissect_subdomain(plu_context *context, const plu_subdomain *subdomain, int32_t *order) {
    plu_dissection_report report;
    return run(context, order_graph, (request){&subdomain->graph, {0}, subdomain, order, &report});
}

static void test_graph(plu_scratch *scratch, void *job) {
    const request *r = job;
    plu_reduced reduced;
    r->report->tangled =
        plu_reduce_quickly(scratch, r->graph, plu_dense_degree(r->graph), &reduced) && is_tangled(&reduced);
}

plu_status plu_graph_is_tangled(plu_context *context, const plu_graph *graph, bool *tangled) {
    plu_dissection_report report;
    PLU_CHECK(run(context, test_graph, (request){.graph = graph, .report = &report}));
    *tangled = report.tangled;
    return PLU_OK;
}

plu_status plu_order_dissection(plu_context *context, const plu_graph *graph, const plu_coordinates *coordinates,
                                int32_t *order) {
    plu_dissection_report report;
    return plu_dissect(context, graph, (plu_dissection_options){.coordinates = coordinates}, order, &report);
}
