/* pairing.c: see pairing.h. */
#include "analyze/pairing.h"
#include "analyze/sorted.h"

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
static int32_t merge_neighbours(const plu_graph *graph, const int32_t *vertex, int32_t i, int32_t j, int32_t *list) {
    int32_t count = 0, distinct = 0;
    for (int64_t p = graph->start[i]; p < graph->start[i + 1]; p++) list[count++] = vertex[graph->adjacent[p]];
    for (int64_t p = graph->start[j]; j != i && p < graph->start[j + 1]; p++)
        list[count++] = vertex[graph->adjacent[p]];
    plu_sort_indices(list, count);
    for (int32_t k = 0; k < count; k++)
        if (list[k] != vertex[i] && (distinct == 0 || list[k] != list[distinct - 1])) list[distinct++] = list[k];
    return distinct;
}

plu_status plu_contract_pairs(plu_context *context, const plu_graph *graph, const int32_t *partner,
                              plu_graph *contracted) {
    plu_status status = PLU_OK;
    const int32_t n = graph->n;
    int32_t *vertex = NULL, *degree = NULL, count = 0;
    *contracted = (plu_graph){0};
    PLU_TRY(PLU_NEW(context, &vertex, n));
    PLU_TRY(PLU_NEW(context, &degree, n));
    PLU_TRY(PLU_NEW_ZERO(context, &contracted->start, (int64_t)n + 1));
    PLU_TRY(PLU_NEW(context, &contracted->adjacent, graph->start[n]));
    int64_t *start = contracted->start, end = 0;
    for (int32_t i = 0; i < n; i++) {
        vertex[i] = partner[i] < i ? vertex[partner[i]] : count++;
        start[vertex[i] + 1] += graph->start[i + 1] - graph->start[i];
    }
    for (int32_t v = 0; v < count; v++) start[v + 1] += start[v];
#pragma omp parallel for schedule(dynamic, 512) num_threads(plu_threads_for(context, graph->start[n]))
    for (int32_t i = 0; i < n; i++)
        if (partner[i] >= i)
            degree[vertex[i]] = merge_neighbours(graph, vertex, i, partner[i], contracted->adjacent + start[vertex[i]]);
    for (int32_t v = 0; v < count; v++) { /* closes the gaps that shared neighbours leave */
        const int32_t *list = contracted->adjacent + start[v];
        start[v] = end;
        for (int32_t k = 0; k < degree[v]; k++) contracted->adjacent[end++] = list[k];
    }
    start[count] = end;
    contracted->n = count;
done:
    plu_free(context, vertex);
    plu_free(context, degree);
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
