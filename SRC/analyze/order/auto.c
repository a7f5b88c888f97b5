/* auto.c: chooses the ordering that suits a graph. A network is thinned first, and its core ordered. Where a rival of
 * the dissection may do better and its time is small, or small beside the factorization's, it runs too, and exact
 * counts of flops decide. */
#include "analyze/order/dense.h"
#include "analyze/order/dissection.h"
#include "analyze/order/min_degree.h"
#include "analyze/order/thin.h"
#include "analyze/sorted.h"

#include <string.h>

/* The serial orderings take a time in proportion to this size; METIS about a third of a microsecond for each unit. */
static double size_of(int32_t n, int64_t edges) { return (double)edges + 10.0 * n; }

static const double SMALL_SIZE = 1e4; /* here METIS always runs */
static const double HUGE_SIZE = 5e6;  /* here no rival does */
/* The flops for each unit of size that take a CPU as long as the rival does. */
static const double WORTH_MIN_DEGREE = 2e3;
static const double WORTH_METIS = 2e4;
static const double GPU_SPEED = 20; /* a GPU does so many times more */
/* Minimum degree makes deep trees, so it has to win clearly. */
static const double DEPTH_HANDICAP = 1.1;
/* Vertices. A CPU gains from thinning only on a large graph. */
enum { WORTH_THINNING = 1 << 16 };
enum { BALL = 4096, NARROW = 32 }; /* vertices of a search, and of its mean level in a graph that is a ribbon */

bool plu_has_rivals(int32_t n, int64_t edges) { return size_of(n, edges) < HUGE_SIZE; }

bool plu_order_will_do(int32_t n, int64_t edges, double flops) { return flops <= WORTH_MIN_DEGREE * size_of(n, edges); }

typedef struct {
    plu_context *context;
    const plu_graph *graph;
    int32_t *order, *candidate;
    bool has_candidate; /* of minimum degree, which is not run again */
    plu_dissection_options options;
    double flops;
} choice;

/* Takes the candidate if it is cheaper. */
static plu_status compare(choice *c, double handicap, bool *taken) {
    plu_cost cost;
    PLU_CHECK(plu_order_cost(c->context, c->graph, c->candidate, &cost));
    *taken = handicap * cost.flops < c->flops;
    if (!*taken) return PLU_OK;
    c->flops = cost.flops;
    memcpy(c->order, c->candidate, (size_t)c->graph->n * sizeof *c->order);
    return PLU_OK;
}

static plu_status try_rivals(choice *c, double size, bool *metis_won) {
    plu_cost cost;
    const double speed = c->options.for_gpu ? GPU_SPEED : 1;
    bool min_degree_won = false;
    PLU_CHECK(plu_order_cost(c->context, c->graph, c->order, &cost));
    c->flops = cost.flops;
    if (!c->candidate) PLU_CHECK(PLU_NEW(c->context, &c->candidate, c->graph->n));
    if (!c->has_candidate && c->flops > speed * WORTH_MIN_DEGREE * size) {
        PLU_CHECK(plu_min_degree_whole(c->context, c->graph, c->candidate, &cost));
        c->has_candidate = true;
    }
    if (c->has_candidate) PLU_CHECK(compare(c, DEPTH_HANDICAP, &min_degree_won));
    if (size > SMALL_SIZE && (size >= HUGE_SIZE || c->flops <= speed * WORTH_METIS * size)) return PLU_OK;
    PLU_CHECK(plu_order_metis(c->context, c->graph, c->candidate));
    return compare(c, 1, metis_won);
}

/* `size` is that of the whole graph, of which c's may be the core. */
static plu_status choose(choice *c, double size, const char **method) {
    plu_dissection_report report;
    bool metis_won = false;
    PLU_CHECK(plu_dissect(c->context, c->graph, c->options, c->order, &report));
    if (c->graph->n > 0 &&
        (c->has_candidate || size <= SMALL_SIZE || (report.tangled && !report.solid && size < HUGE_SIZE)))
        PLU_CHECK(try_rivals(c, size, &metis_won));
    *method = metis_won ? "metis" : "dissection";
    return PLU_OK;
}

/* With one or two neighbours, or with three of which two touch, as where a leaf has two unknowns. */
static bool hangs_loosely(const plu_graph *graph, int32_t v) {
    const int64_t degree = plu_degree(graph, v);
    if (degree != 3) return degree == 1 || degree == 2;
    const int32_t *own = graph->adjacent + graph->start[v], *next = graph->adjacent + graph->start[own[0]];
    const int32_t count = (int32_t)(graph->start[own[0] + 1] - graph->start[own[0]]),
                  at = plu_count_below(next, count, own[1]);
    return at < count && next[at] == own[1];
}

/* Hardly any vertex of a mesh does. */
static bool is_network(const plu_context *context, const plu_graph *graph) {
    int32_t count = 0;
#pragma omp parallel for schedule(static) reduction(+ : count) num_threads(plu_threads_for(context, graph->n / 8))
    for (int32_t v = 0; v < graph->n; v++) count += hangs_loosely(graph, v);
    return count > graph->n / 32;
}

/* Whether a search from the source finds it long and narrow, dense rows aside. */
static plu_status is_ribbon(plu_context *context, const plu_graph *graph, int32_t source, bool *ribbon) {
    const int64_t dense = plu_dense_degree(graph);
    int32_t *queue = NULL, count = 1, levels = 0;
    PLU_CHECK(PLU_NEW_ZERO(context, &queue, BALL + graph->n / 4 + 1));
    uint8_t *seen = (uint8_t *)(queue + BALL);
    seen[queue[0] = source] = 1;
    for (int32_t next = 0; next < count && count < BALL; levels++) {
        for (const int32_t end = count; next < end; next++) {
            const int64_t *start = graph->start + queue[next];
            for (int64_t p = start[0]; start[1] - start[0] <= dense && p < start[1] && count < BALL; p++)
                if (!seen[graph->adjacent[p]]) seen[queue[count++] = graph->adjacent[p]] = 1;
        }
    }
    *ribbon = levels > BALL / NARROW;
    plu_free(context, queue);
    return PLU_OK;
}

/* Many threads dissect a small network no faster than a few, so it is thinned for a GPU. But the dissection of a ribbon
 * is quick, and its tree half as deep. Neither gains from better cuts at the top, unless thinning leaves a mesh. */
static plu_status look_at(choice *c, bool *thin) {
    const bool large = c->graph->n > WORTH_THINNING, small = c->options.for_gpu && !large && c->graph->n > BALL;
    bool ribbon = false;
    if (small) PLU_CHECK(is_ribbon(c->context, c->graph, c->graph->n / 2, &ribbon));
    if (ribbon) PLU_CHECK(is_ribbon(c->context, c->graph, c->graph->n / 4, &ribbon)); /* or just a narrow part */
    *thin = (large || (small && !ribbon)) && is_network(c->context, c->graph);
    c->options.haste = ribbon ? PLU_HASTY_RIBBON : small && *thin ? PLU_HASTY : PLU_NO_HASTE;
    return PLU_OK;
}

static plu_status thin_and_choose(plu_context *context, const plu_graph *graph, plu_dissection_options options,
                                  int32_t *order, const char **method) {
    plu_status status = PLU_OK;
    plu_core core = {.graph = *graph};
    choice c = {.context = context, .graph = &core.graph, .options = options};
    bool thin = false;
    if (!options.coordinates) PLU_TRY(look_at(&c, &thin));
    if (thin) PLU_TRY(plu_thin(context, graph, true, order, &core));
    if (core.is_mesh) c.options.haste = PLU_NO_HASTE;
    c.order = order + (graph->n - core.graph.n);
    PLU_TRY(choose(&c, size_of(graph->n, graph->start[graph->n]), method));
    PLU_TRY(plu_core_expand(context, &core, graph->n, order));
done:
    plu_free(context, c.candidate);
    plu_core_free(context, &core);
    return status;
}

plu_status plu_order_auto(plu_context *context, const plu_graph *graph, const plu_coordinates *coordinates,
                          int32_t *order, const char **method) {
    return thin_and_choose(context, graph, (plu_dissection_options){.coordinates = coordinates}, order, method);
}

plu_status plu_order_for_gpu(plu_context *context, const plu_graph *graph, const plu_coordinates *coordinates,
                             const plu_errand *errand, int32_t *order, const char **method) {
    const plu_dissection_options options = {coordinates, errand, .for_gpu = true};
    return thin_and_choose(context, graph, options, order, method);
}

plu_status plu_order_min_degree(plu_context *context, const plu_graph *graph, int32_t *order, plu_cost *cost) {
    plu_status status = PLU_OK;
    plu_core core;
    PLU_TRY(plu_thin(context, graph, false, order, &core));
    int32_t *rest = order + (graph->n - core.graph.n);
    PLU_TRY(plu_min_degree_whole(context, &core.graph, rest, cost));
    PLU_TRY(plu_core_expand(context, &core, graph->n, order));
    cost->entries += core.cost.entries;
    cost->flops += core.cost.flops;
done:
    plu_core_free(context, &core);
    return status;
}

plu_status plu_improve_order(plu_context *context, const plu_graph *graph, int32_t *order, const char **method) {
    choice c = {.context = context, .graph = graph, .order = order, .has_candidate = true};
    PLU_CHECK(PLU_NEW(context, &c.candidate, graph->n));
    memcpy(c.candidate, order, (size_t)graph->n * sizeof *order);
    plu_status status = choose(&c, size_of(graph->n, graph->start[graph->n]), method);
    plu_free(context, c.candidate);
    return status;
}
