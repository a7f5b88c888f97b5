/* compress.c: see compress.h. Threads drop entries into rows in any order; sorting each row then settles it. */
#include "matrix/compress.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    int64_t term;
    int32_t col;
} row_term;

typedef struct {
    int threads;
    int32_t rows;
    int64_t *start;
    row_term *entries;
} buckets;

static int64_t take(int64_t *counter, int threads) {
    return threads > 1 ? __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED) : (*counter)++;
}

static void counts_to_starts(int64_t *start, int32_t rows) {
    start[0] = 0;
    for (int32_t i = 0; i < rows; i++) start[i + 1] += start[i];
}

static void count_entries(const plu_triplets *t, buckets *b) {
#pragma omp parallel for num_threads(plu_start_threads(b->threads))
    for (int64_t k = 0; k < t->count; k++) {
        take(&b->start[t->row[k] + 1], b->threads);
        if (t->symmetry != PLU_GENERAL && t->row[k] != t->col[k]) take(&b->start[t->col[k] + 1], b->threads);
    }
    counts_to_starts(b->start, b->rows);
}

static void drop_entries(const plu_triplets *t, buckets *b, int64_t *next) {
    int mirror = t->symmetry == PLU_HERMITIAN        ? PLU_TERM_CONJUGATE
                 : t->symmetry == PLU_SKEW_SYMMETRIC ? PLU_TERM_NEGATE
                                                     : 0;
    memcpy(next, b->start, (size_t)b->rows * sizeof *next);
#pragma omp parallel for num_threads(plu_start_threads(b->threads))
    for (int64_t k = 0; k < t->count; k++) {
        int32_t i = t->row[k], j = t->col[k];
        b->entries[take(&next[i], b->threads)] = (row_term){4 * k, j};
        if (t->symmetry != PLU_GENERAL && i != j)
            b->entries[take(&next[j], b->threads)] = (row_term){4 * k + mirror, i};
    }
}

static bool precedes(const row_term *a, const row_term *b) {
    return a->col != b->col ? a->col < b->col : a->term < b->term;
}
static int compare_entries(const void *a, const void *b) { return precedes(a, b) ? -1 : precedes(b, a); }

/* Insertion suits the usual row, which is short or nearly sorted; one that proves to be neither goes to qsort. */
static void sort_row(row_term *row, int64_t length) {
    int64_t moves_left = 24 * length;
    for (int64_t k = 1; k < length && moves_left >= 0; k++) {
        row_term moving = row[k];
        int64_t at = k;
        for (; at > 0 && precedes(&moving, &row[at - 1]); at--) row[at] = row[at - 1];
        row[at] = moving;
        moves_left -= k - at;
    }
    if (moves_left < 0) qsort(row, (size_t)length, sizeof *row, compare_entries);
}

static void sort_and_count_distinct(const buckets *b, int64_t *start) {
#pragma omp parallel for schedule(dynamic, 512) num_threads(plu_start_threads(b->threads))
    for (int32_t i = 0; i < b->rows; i++) {
        row_term *row = b->entries + b->start[i];
        int64_t length = b->start[i + 1] - b->start[i], distinct = 0;
        sort_row(row, length);
        for (int64_t k = 0; k < length; k++) distinct += k == 0 || row[k].col != row[k - 1].col;
        start[i + 1] = distinct;
    }
    counts_to_starts(start, b->rows);
}

static void merge(const buckets *b, const plu_csr *a, const plu_value_map *map) {
#pragma omp parallel for schedule(dynamic, 512) num_threads(plu_start_threads(b->threads))
    for (int32_t i = 0; i < b->rows; i++) {
        int64_t at = a->start[i];
        for (int64_t k = b->start[i]; k < b->start[i + 1]; k++) {
            map->term[k] = b->entries[k].term;
            if (k > b->start[i] && b->entries[k].col == b->entries[k - 1].col) continue;
            if (map->start) map->start[at] = k;
            a->col[at++] = b->entries[k].col;
        }
    }
    if (map->start) map->start[a->nnz] = b->start[b->rows];
}

plu_status plu_compress(plu_context *context, const plu_triplets *triplets, plu_csr *a, plu_value_map *map) {
    plu_status status = PLU_OK;
    buckets b = {.threads = plu_threads_for(context, triplets->count), .rows = a->rows};
    PLU_TRY(PLU_NEW_ZERO(context, &b.start, (int64_t)a->rows + 1));
    PLU_TRY(PLU_NEW(context, &a->start, (int64_t)a->rows + 1));
    count_entries(triplets, &b);
    int64_t terms = b.start[a->rows];
    PLU_TRY(PLU_NEW(context, &b.entries, terms));
    drop_entries(triplets, &b, a->start);
    sort_and_count_distinct(&b, a->start);
    map->count = a->nnz = a->start[a->rows];
    PLU_TRY(PLU_NEW(context, &a->col, a->nnz));
    PLU_TRY(PLU_NEW(context, &map->term, terms));
    if (terms != a->nnz) PLU_TRY(PLU_NEW(context, &map->start, a->nnz + 1));
    merge(&b, a, map);
done:
    plu_free(context, b.start);
    plu_free(context, b.entries);
    return status;
}
