/* pairing.c: see pairing.h. */
#include "analyze/pairing.h"
#include "analyze/index_set.h"

#include <omp.h>
#include <string.h>

/* A cycle of odd length leaves one over, so it is entered just after a strong unknown if it has one. */
void plu_pair_along_cycles(int32_t n, const int32_t *row_of_col, const bool *weak, int32_t *partner) {
    for (int32_t i = 0; i < n; i++) partner[i] = -1;
    for (int32_t first = 0; first < n; first++) {
        if (partner[first] >= 0) continue;
        int32_t last = row_of_col[first];
        while (last != first && weak[last]) last = row_of_col[last];
        for (int32_t i = row_of_col[last]; partner[i] < 0; i = row_of_col[i]) {
            int32_t next = i != last && (weak[i] || weak[row_of_col[i]]) ? row_of_col[i] : i;
            partner[i] = next;
            partner[next] = i;
            i = next;
        }
    }
}

/* Lists the vertices next to an unknown and its partner, and returns how many there are. */
static int32_t merge_neighbours(const plu_graph *graph, const int32_t *vertex, int32_t i, int32_t j, plu_index_set set,
                                int32_t *list) {
    for (int32_t own = i; own >= 0; own = own == j ? -1 : j)
        for (int64_t p = graph->start[own], end = graph->start[own + 1]; p < end; p++)
            if (vertex[graph->adjacent[p]] != vertex[i]) plu_index_set_insert(&set, vertex[graph->adjacent[p]]);
    return plu_index_set_drain(&set, list);
}

/* Shared neighbours leave gaps between the lists of `loose`. The graph has its degrees in place of its starts. */
static plu_status close_gaps(plu_context *context, int threads, const plu_graph *loose, plu_graph *graph) {
    for (int32_t v = 0; v < graph->n; v++) graph->start[v + 1] += graph->start[v];
    PLU_CHECK(PLU_NEW(context, &graph->adjacent, graph->start[graph->n]));
#pragma omp parallel for schedule(static) num_threads(plu_start_threads(threads))
    for (int32_t v = 0; v < graph->n; v++)
        memcpy(graph->adjacent + graph->start[v], loose->adjacent + loose->start[v],
               (size_t)plu_degree(graph, v) * sizeof *graph->adjacent);
    return PLU_OK;
}

plu_status plu_contract_pairs(plu_context *context, const plu_graph *graph, const int32_t *partner,
                              plu_graph *contracted) {
    plu_status status = PLU_OK;
    const int32_t n = graph->n;
    const int threads = plu_threads_for(context, graph->start[n]);
    int32_t *vertex = NULL;
    plu_graph loose = {0};
    plu_index_sets sets = {0};
    *contracted = (plu_graph){0};
    PLU_TRY(PLU_NEW(context, &vertex, n));
    PLU_TRY(PLU_NEW_ZERO(context, &contracted->start, (int64_t)n + 1));
    PLU_TRY(PLU_NEW_ZERO(context, &loose.start, (int64_t)n + 1));
    PLU_TRY(PLU_NEW(context, &loose.adjacent, graph->start[n]));
    PLU_TRY(plu_index_sets_make(context, threads, n, &sets));
    for (int32_t i = 0; i < n; i++) {
        vertex[i] = partner[i] < i ? vertex[partner[i]] : contracted->n++;
        loose.start[vertex[i] + 1] += plu_degree(graph, i);
    }
    for (int32_t v = 0; v < contracted->n; v++) loose.start[v + 1] += loose.start[v];
#pragma omp parallel for schedule(dynamic, 512) num_threads(plu_start_threads(threads))
    for (int32_t i = 0; i < n; i++)
        if (partner[i] >= i)
            contracted->start[vertex[i] + 1] =
                merge_neighbours(graph, vertex, i, partner[i], plu_index_set_of(&sets, omp_get_thread_num()),
                                 loose.adjacent + loose.start[vertex[i]]);
    PLU_TRY(close_gaps(context, threads, &loose, contracted));
done:
    plu_free(context, vertex);
    plu_graph_free(context, &loose);
    plu_index_sets_free(context, &sets);
    if (status != PLU_OK) plu_graph_free(context, contracted);
    return status;
}

plu_status plu_expand_pairs(plu_context *context, int32_t n, const int32_t *partner, int32_t count, int32_t *order) {
    int32_t *first = NULL;
    PLU_CHECK(PLU_NEW(context, &first, count));
    for (int32_t i = 0, v = 0; i < n; i++)
        if (partner[i] >= i) first[v++] = i;
    for (int32_t k = count - 1, end = n; k >= 0; k--) {
        int32_t i = first[order[k]];
        if (partner[i] != i) order[--end] = partner[i];
        order[--end] = i;
    }
    plu_free(context, first);
    return PLU_OK;
}

void plu_join_pairs(int32_t n, const int32_t *partner, int32_t *order, bool *paired) {
    for (int32_t k = 0, end = 0; k < n; k++) {
        int32_t i = order[k];
        paired[i] = partner[i] != i && !paired[partner[i]];
        if (paired[i]) continue;
        if (partner[i] != i) order[end++] = partner[i];
        order[end++] = i;
    }
}
