/* metis.c: the ordering of METIS. METIS_NodeND takes over SIGTERM and SIGABRT while it runs; METIS_NodeNDP leaves them
 * alone, and for one part gives the same order. Both reseed the C library's generator, so calls take turns. */
#include "analyze/order/dense.h"
#include "analyze/order/weighted.h"
#include "analyze/ordering.h"
#include "base/memory.h"

#include <math.h>
#include <metis.h>
#include <pthread.h>
#include <stdlib.h>

/* The graph without its dense and isolated vertices. Vertex k is the caller's vertex[k]. */
typedef struct {
    idx_t n;
    idx_t *start, *adjacent;
    int32_t *vertex;
} metis_graph;

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static void take_turn(void) { pthread_mutex_lock(&turn); }
static void end_turn(void) { pthread_mutex_unlock(&turn); }

/* A fork waits for its turn too, or the child would find the turn and the generator taken for ever. */
__attribute__((constructor)) static void on_load(void) { (void)pthread_atfork(take_turn, end_turn, end_turn); }

/* Whether merging identical vertices removes over a third of them. METIS_NodeND then tries each separator twice. */
static bool shrinks_much(const metis_graph *graph, idx_t *checksum) {
    int64_t distinct = 0;
    for (idx_t v = 0; v < graph->n; v++) {
        uint32_t sum = plu_scramble((uint32_t)v);
        bool first = true;
        for (idx_t e = graph->start[v]; e < graph->start[v + 1]; e++) sum += plu_scramble((uint32_t)graph->adjacent[e]);
        checksum[v] = (idx_t)sum;
        for (idx_t e = graph->start[v]; e < graph->start[v + 1]; e++)
            first &= graph->adjacent[e] > v || checksum[graph->adjacent[e]] != checksum[v];
        distinct += first;
    }
    return 3 * distinct < 2 * (int64_t)graph->n;
}

/* METIS prints and aborts when it is refused memory. It keeps two words an edge on each level of coarsening, and even
 * a random graph starts to lose its edges halfway down. Such graphs take 60% of this bound, and meshes 20%. */
static size_t most_bytes(const metis_graph *graph) {
    double words = (4 + log2(graph->n)) * graph->start[graph->n] + 40.0 * graph->n;
    return (size_t)words * sizeof(idx_t) + PLU_HEADROOM;
}

static int call_metis(metis_graph *graph, idx_t *order, idx_t *position) {
    idx_t options[METIS_NOPTIONS], part_sizes[1];
    int32_t generator[32]; /* as large as the C library's own, so METIS draws the numbers it always does */
    int result = METIS_ERROR_MEMORY;
    METIS_SetDefaultOptions(options);
    options[METIS_OPTION_NSEPS] = shrinks_much(graph, position) ? 2 : 1;

    take_turn();
    char *callers_generator = initstate(1, (char *)generator, sizeof generator);
    if (plu_is_granted(most_bytes(graph)))
        result = METIS_NodeNDP(graph->n, graph->start, graph->adjacent, NULL, 1, options, order, position, part_sizes);
    setstate(callers_generator);
    end_turn();
    return result;
}

static bool has_sparse_neighbour(const plu_graph *graph, int32_t v, int64_t dense) {
    for (int64_t e = graph->start[v]; e < graph->start[v + 1]; e++)
        if (plu_degree(graph, graph->adjacent[e]) <= dense) return true;
    return false;
}

/* Puts dense vertices at the end of the order and those isolated without them at its start, and numbers the others.
 * Returns how many are at the start. */
static int32_t set_aside(const plu_graph *graph, metis_graph *kept, idx_t *number, int32_t *order) {
    int64_t dense = plu_dense_degree(graph);
    int32_t first = 0, last = graph->n;
    for (int32_t v = 0; v < graph->n; v++) {
        number[v] = -1;
        if (plu_degree(graph, v) > dense) {
            order[--last] = v;
        } else if (has_sparse_neighbour(graph, v, dense)) {
            kept->vertex[kept->n] = v;
            number[v] = kept->n++;
        } else {
            order[first++] = v;
        }
    }
    return first;
}

static void copy_edges(const plu_graph *graph, const idx_t *number, metis_graph *kept) {
    idx_t edges = 0;
    for (idx_t k = 0; k < kept->n; k++) {
        int32_t v = kept->vertex[k];
        kept->start[k] = edges;
        for (int64_t e = graph->start[v]; e < graph->start[v + 1]; e++)
            if (number[graph->adjacent[e]] >= 0) kept->adjacent[edges++] = number[graph->adjacent[e]];
    }
    kept->start[kept->n] = edges;
}

plu_status plu_order_metis(plu_context *context, const plu_graph *graph, int32_t *order) {
    plu_status status = PLU_OK;
    metis_graph kept = {0};
    idx_t *number = NULL, *kept_order = NULL;
    if (graph->n == 0) return PLU_OK;
    int64_t edges = graph->start[graph->n];
    if (edges > IDX_MAX)
        return plu_fail(context, PLU_ERR_ARG,
                        "the graph's %" PRId64 " entries are too many for this build of METIS; use ordering=dissection",
                        edges);
    PLU_TRY(PLU_NEW(context, &number, graph->n));
    PLU_TRY(PLU_NEW(context, &kept_order, graph->n));
    PLU_TRY(PLU_NEW(context, &kept.vertex, graph->n));
    PLU_TRY(PLU_NEW(context, &kept.start, (int64_t)graph->n + 1));
    PLU_TRY(PLU_NEW(context, &kept.adjacent, edges));

    int32_t first = set_aside(graph, &kept, number, order);
    if (kept.n == 0) goto done;
    copy_edges(graph, number, &kept);
    int result = call_metis(&kept, kept_order, number);
    if (result != METIS_OK)
        PLU_TRY(plu_fail(context, result == METIS_ERROR_MEMORY ? PLU_ERR_NOMEM : PLU_ERR_ARG,
                         "METIS %s on a graph of %" PRId32 " vertices",
                         result == METIS_ERROR_MEMORY ? "is out of memory" : "failed", graph->n));
    for (idx_t k = 0; k < kept.n; k++) order[first + k] = kept.vertex[kept_order[k]];
done:
    plu_free(context, number);
    plu_free(context, kept_order);
    plu_free(context, kept.vertex);
    plu_free(context, kept.start);
    plu_free(context, kept.adjacent);
    return status;
}
