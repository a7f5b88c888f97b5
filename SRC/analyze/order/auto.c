/* auto.c: chooses the ordering that suits a graph. The dissection always runs. Where a rival may do better and its time
 * is small, or small beside the factorization's, it runs too, and exact counts of flops decide. */
#include "analyze/cost.h"
#include "analyze/order/dissection.h"

#include <string.h>

/* The serial orderings take a time in proportion to this size; METIS about a third of a microsecond for each unit. */
static double size_of(int32_t n, int64_t edges) { return (double)edges + 10.0 * n; }

static const double SMALL_SIZE = 1e4; /* here METIS always runs */
static const double HUGE_SIZE = 5e6;  /* here no rival does */
/* The flops for each unit of size that take a CPU as long as the rival does. */
static const double WORTH_MIN_DEGREE = 2e3;
static const double WORTH_METIS = 2e4;
/* Minimum degree makes deep trees, so it has to win clearly. */
static const double DEPTH_HANDICAP = 1.1;

bool plu_has_rivals(int32_t n, int64_t edges) { return size_of(n, edges) < HUGE_SIZE; }

bool plu_order_will_do(int32_t n, int64_t entries_of_a, double flops) {
    return flops <= WORTH_MIN_DEGREE * ((double)entries_of_a + 9.0 * n);
}

typedef struct {
    plu_context *context;
    const plu_graph *graph;
    int32_t *order, *candidate;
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

static plu_status try_rivals(plu_context *context, const plu_graph *graph, int32_t *order, bool *metis_won) {
    plu_status status = PLU_OK;
    choice c = {.context = context, .graph = graph, .order = order};
    double size = size_of(graph->n, graph->start[graph->n]);
    plu_cost cost;
    bool min_degree_won = false;
    PLU_TRY(plu_order_cost(context, graph, order, &cost));
    PLU_TRY(PLU_NEW(context, &c.candidate, graph->n));
    c.flops = cost.flops;
    if (c.flops > WORTH_MIN_DEGREE * size) {
        PLU_TRY(plu_order_min_degree(context, graph, c.candidate));
        PLU_TRY(compare(&c, DEPTH_HANDICAP, &min_degree_won));
    }
    if (size <= SMALL_SIZE || c.flops > WORTH_METIS * size) {
        PLU_TRY(plu_order_metis(context, graph, c.candidate));
        PLU_TRY(compare(&c, 1, metis_won));
    }
done:
    plu_free(context, c.candidate);
    return status;
}

plu_status plu_order_auto(plu_context *context, const plu_graph *graph, const plu_coordinates *coordinates,
                          int32_t *order, const char **method) {
    plu_dissection_report report;
    bool metis_won = false;
    PLU_CHECK(plu_dissect(context, graph, coordinates, order, &report));
    int64_t edges = graph->start[graph->n];
    if (graph->n > 0 && (size_of(graph->n, edges) <= SMALL_SIZE || (report.tangled && plu_has_rivals(graph->n, edges))))
        PLU_CHECK(try_rivals(context, graph, order, &metis_won));
    *method = metis_won ? "metis" : "dissection";
    return PLU_OK;
}
