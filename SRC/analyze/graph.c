/* graph.c: the graph of B + B^T. Most matrices are symmetric in pattern, or nearly, so nothing is transposed: each
 * entry looks for its mirror image, and only the lone ones are sent to the other row. Where the two triangles have the
 * same fingerprint, there are none to look for. Lone entries travel by way of their receivers' bins, which keeps them
 * sorted and needs no atomic steps. */
#include "analyze/graph.h"
#include "analyze/sorted.h"
#include "base/fingerprint.h"

#include <string.h>

enum { BINS = 64 };

typedef struct {
    int32_t from, to;
} lone_entry;

typedef struct {
    const plu_csr *a;
    const int32_t *row_of_col;
    int32_t *guess;    /* per row, where the next mirror image should be; threads would fight over those of hubs */
    int32_t *received; /* per row, the lone entries sent to it */
    bool *lone;        /* per entry, whether it has no mirror image; NULL if none is so */
    int ranges;        /* of rows, one for each thread */
    int bin_bits;
    int64_t (*cursor)[BINS]; /* for each range, its count in each bin, and then where its next entry there goes */
    lone_entry *sent;
    int64_t bin_start[BINS + 1];
} graph_builder;

typedef struct {
    const int32_t *col;
    int32_t count;
} row;

static row row_of(const graph_builder *b, int32_t v) {
    int32_t i = b->row_of_col ? b->row_of_col[v] : v;
    return (row){b->a->col + b->a->start[i], (int32_t)(b->a->start[i + 1] - b->a->start[i])};
}

/* Rows are visited in ascending order, so they ask for the entries of row v one after the other. */
static inline bool has_entry(const graph_builder *b, int32_t v, int32_t col) {
    row r = row_of(b, v);
    const bool guesses = b->ranges == 1 || r.count < PLU_LONG_LIST;
    const int32_t guess = guesses ? __atomic_load_n(&b->guess[v], __ATOMIC_RELAXED) : 0;
    const int32_t at = plu_search_from(r.col, r.count, col, guess);
    const bool found = at < r.count && r.col[at] == col;
    if (guesses) __atomic_store_n(&b->guess[v], at + found, __ATOMIC_RELAXED);
    return found;
}

static int32_t first_of_range(const graph_builder *b, int range) {
    return (int32_t)((int64_t)b->a->rows * range / b->ranges);
}

static void find_lone_entries(const graph_builder *b, int range) {
    for (int32_t v = first_of_range(b, range), end = first_of_range(b, range + 1); v < end; v++) {
        const row r = row_of(b, v);
        bool *lone = b->lone + (r.col - b->a->col);
        for (int32_t k = 0; k < r.count; k++)
            if ((lone[k] = r.col[k] != v && !has_entry(b, r.col[k], v))) b->cursor[range][r.col[k] >> b->bin_bits]++;
    }
}

static void send_lone_entries(const graph_builder *b, int range) {
    for (int32_t v = first_of_range(b, range), end = first_of_range(b, range + 1); v < end; v++) {
        const row r = row_of(b, v);
        const bool *lone = b->lone + (r.col - b->a->col);
        for (int32_t k = 0; k < r.count; k++)
            if (lone[k]) b->sent[b->cursor[range][r.col[k] >> b->bin_bits]++] = (lone_entry){v, r.col[k]};
    }
}

static void lay_out_bins(graph_builder *b) {
    int64_t total = 0;
    for (int bin = 0; bin < BINS; b->bin_start[++bin] = total) {
        for (int range = 0; range < b->ranges; range++) {
            const int64_t count = b->cursor[range][bin];
            b->cursor[range][bin] = total;
            total += count;
        }
    }
}

/* Leaves the lone entries in the bins, and their counts in `received`. */
static plu_status bin_lone_entries(plu_context *context, graph_builder *b) {
    while ((b->a->rows - 1) >> b->bin_bits >= BINS) b->bin_bits++;
    PLU_CHECK(PLU_NEW(context, &b->lone, b->a->nnz));
    PLU_CHECK(PLU_NEW_ZERO(context, &b->cursor, b->ranges));
#pragma omp parallel for schedule(static) num_threads(plu_start_threads(b->ranges))
    for (int range = 0; range < b->ranges; range++) find_lone_entries(b, range);
    lay_out_bins(b);
    PLU_CHECK(PLU_NEW(context, &b->sent, b->bin_start[BINS]));
#pragma omp parallel num_threads(plu_start_threads(b->ranges))
    {
#pragma omp for schedule(static)
        for (int range = 0; range < b->ranges; range++) send_lone_entries(b, range);
#pragma omp for schedule(static) nowait
        for (int bin = 0; bin < BINS; bin++)
            for (int64_t p = b->bin_start[bin]; p < b->bin_start[bin + 1]; p++) b->received[b->sent[p].to]++;
    }
    return PLU_OK;
}

/* They begin their receivers' lists. */
static void deliver_bin(const graph_builder *b, int bin, plu_graph *graph) {
    for (int64_t p = b->bin_start[bin + 1] - 1; p >= b->bin_start[bin]; p--)
        graph->adjacent[graph->start[b->sent[p].to] + --b->received[b->sent[p].to]] = b->sent[p].from;
}

/* Merges the row's own entries, from the back, with the ones it was sent. */
static void finish_row(const graph_builder *b, int32_t v, plu_graph *graph) {
    row r = row_of(b, v);
    int32_t *list = graph->adjacent + graph->start[v];
    int32_t end = (int32_t)plu_degree(graph, v);
    int32_t diagonal = plu_count_below(r.col, r.count, v);
    int32_t sent = end - r.count + (diagonal < r.count && r.col[diagonal] == v);
    if (sent == 0) {
        memcpy(list, r.col, (size_t)diagonal * sizeof *list);
        memcpy(list + diagonal, r.col + r.count - (end - diagonal), (size_t)(end - diagonal) * sizeof *list);
        return;
    }
    for (int32_t k = r.count - 1; k >= 0; k--) {
        if (r.col[k] == v) continue;
        while (sent > 0 && list[sent - 1] > r.col[k]) list[--end] = list[--sent];
        list[--end] = r.col[k];
    }
}

/* Starts each row as if it had no lone entries, and says whether that is so. */
static bool survey_triangles(const graph_builder *b, int threads, plu_graph *graph) {
    uint64_t low = 0, high = 0;
#pragma omp parallel for schedule(static) reduction(+ : low, high) num_threads(plu_start_threads(threads))
    for (int32_t v = 0; v < graph->n; v++) {
        row r = row_of(b, v);
        uint64_t lower[2] = {0, 0}, upper[2] = {0, 0};
        int32_t k = 0;
        for (; k < r.count && r.col[k] < v; k++) plu_fingerprint_add(lower, lower + 1, v, (uint32_t)r.col[k]);
        const bool diagonal = k < r.count && r.col[k] == v;
        for (k += diagonal; k < r.count; k++) plu_fingerprint_add(upper, upper + 1, r.col[k], (uint32_t)v);
        low += lower[0] - upper[0];
        high += lower[1] - upper[1];
        graph->start[v + 1] = r.count - diagonal;
        b->guess[v] = b->received[v] = 0;
    }
    return low == 0 && high == 0;
}

static plu_status find_starts(plu_context *context, graph_builder *b, int threads, plu_graph *graph) {
    if (!survey_triangles(b, threads, graph)) PLU_CHECK(bin_lone_entries(context, b));
    int64_t total = graph->start[0] = 0;
    for (int32_t v = 0; v < graph->n; v++) graph->start[v + 1] = total += graph->start[v + 1] + b->received[v];
    return PLU_OK;
}

static void fill_lists(const graph_builder *b, int threads, plu_graph *graph) {
#pragma omp parallel num_threads(plu_start_threads(threads))
    {
        if (b->lone) {
#pragma omp for schedule(static)
            for (int bin = 0; bin < BINS; bin++) deliver_bin(b, bin, graph);
        }
#pragma omp for schedule(static)
        for (int32_t v = 0; v < graph->n; v++) finish_row(b, v, graph);
    }
}

plu_status plu_graph_build(plu_context *context, const plu_csr *a, const int32_t *row_of_col, plu_graph *graph) {
    plu_status status = PLU_OK;
    int threads = plu_threads_for(context, a->nnz);
    graph_builder b = {.a = a, .row_of_col = row_of_col, .ranges = threads};
    *graph = (plu_graph){.n = a->rows};
    PLU_TRY(PLU_NEW(context, &graph->start, (int64_t)graph->n + 1));
    PLU_TRY(PLU_NEW(context, &b.guess, graph->n));
    PLU_TRY(PLU_NEW(context, &b.received, graph->n));
    PLU_TRY(find_starts(context, &b, threads, graph));
    PLU_TRY(PLU_NEW(context, &graph->adjacent, graph->start[graph->n]));
    fill_lists(&b, threads, graph);
done:
    plu_free(context, b.guess);
    plu_free(context, b.received);
    plu_free(context, b.lone);
    plu_free(context, b.cursor);
    plu_free(context, b.sent);
    if (status != PLU_OK) plu_graph_free(context, graph);
    return status;
}
