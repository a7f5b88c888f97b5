/* entries.c: see entries.h. */
#include "io/entries.h"

#include <string.h>

enum { FIRST_CAPACITY = 1024 };

void plu_entries_free(plu_context *context, plu_entries *entries) {
    plu_free(context, entries->row);
    plu_free(context, entries->col);
    plu_free(context, entries->values);
    entries->row = entries->col = NULL;
    entries->values = NULL;
    entries->count = entries->capacity = 0;
}

void plu_entries_move(plu_context *context, plu_entries *to, plu_entries *from) {
    plu_entries_free(context, to);
    *to = *from;
    *from = (plu_entries){0};
}

/* A list like `model` with arrays of its own, not filled. */
static plu_status allocate_like(plu_context *context, const plu_entries *model, int64_t capacity, plu_entries *fresh) {
    plu_status status = PLU_OK;
    *fresh = *model;
    fresh->row = fresh->col = NULL;
    fresh->values = NULL;
    fresh->capacity = capacity;
    if (capacity > INT32_MAX)
        return plu_fail(context, PLU_ERR_FILE, "a matrix in a file may have at most %d entries", INT32_MAX);
    PLU_TRY(PLU_NEW(context, &fresh->row, capacity));
    PLU_TRY(PLU_NEW(context, &fresh->col, capacity));
    PLU_TRY(PLU_NEW(context, &fresh->values, capacity * model->width));
done:
    if (status != PLU_OK) plu_entries_free(context, fresh);
    return status;
}

plu_status plu_entries_reserve(plu_context *context, plu_entries *entries, int64_t capacity) {
    plu_entries fresh;
    size_t count = (size_t)entries->count;
    if (entries->row && capacity <= entries->capacity) return PLU_OK;
    PLU_CHECK(allocate_like(context, entries, capacity, &fresh));
    if (entries->row) {
        memcpy(fresh.row, entries->row, count * sizeof *fresh.row);
        memcpy(fresh.col, entries->col, count * sizeof *fresh.col);
        memcpy(fresh.values, entries->values, count * (size_t)entries->width * sizeof *fresh.values);
    }
    plu_entries_free(context, entries);
    *entries = fresh;
    return PLU_OK;
}

plu_status plu_entries_grow(plu_context *context, plu_entries *entries) {
    int64_t capacity = PLU_MIN(PLU_MAX(4 * entries->count, FIRST_CAPACITY), INT32_MAX);
    if (entries->expected > entries->count) capacity = PLU_MIN(capacity, entries->expected);
    return plu_entries_reserve(context, entries, PLU_MAX(capacity, entries->count + 1));
}

plu_status plu_entries_mirror(plu_context *context, plu_entries *entries, plu_symmetry symmetry) {
    int64_t stored = entries->count, total = stored;
    for (int64_t k = 0; k < stored; k++) total += entries->row[k] != entries->col[k];
    PLU_CHECK(plu_entries_reserve(context, entries, total));
    for (int64_t k = 0; k < stored; k++) {
        double value[2];
        if (entries->row[k] == entries->col[k]) continue;
        plu_entries_value(entries, k, value);
        plu_mirror_value(symmetry, value);
        PLU_CHECK(plu_entries_add(context, entries, entries->col[k], entries->row[k], value));
    }
    return PLU_OK;
}

void plu_entries_transpose(plu_entries *entries) {
    plu_entries old = *entries;
    entries->rows = old.cols;
    entries->cols = old.rows;
    entries->row = old.col;
    entries->col = old.row;
}

plu_status plu_entries_starts(plu_context *context, const plu_entries *entries, int32_t **start) {
    PLU_CHECK(PLU_NEW_ZERO(context, start, (int64_t)entries->rows + 1));
    for (int64_t k = 0; k < entries->count; k++) (*start)[entries->row[k] + 1]++;
    for (int32_t i = 0; i < entries->rows; i++) (*start)[i + 1] += (*start)[i];
    return PLU_OK;
}

static void copy_entry(plu_entries *to, int64_t at, const plu_entries *from, int64_t k) {
    to->row[at] = from->row[k];
    to->col[at] = from->col[k];
    for (int part = 0; part < to->width; part++) to->values[at * to->width + part] = from->values[k * to->width + part];
}

static bool precedes(const plu_entries *entries, int64_t k, int32_t row, int32_t col) {
    return entries->row[k] < row || (entries->row[k] == row && entries->col[k] < col);
}

static bool is_sorted(const plu_entries *entries) {
    for (int64_t k = 1; k < entries->count; k++)
        if (precedes(entries, k, entries->row[k - 1], entries->col[k - 1])) return false;
    return true;
}

/* A stable counting sort. */
static plu_status group_by_row(plu_context *context, plu_entries *entries) {
    plu_status status = PLU_OK;
    plu_entries grouped;
    int32_t *next = NULL;
    PLU_TRY(plu_entries_starts(context, entries, &next));
    PLU_TRY(allocate_like(context, entries, entries->count, &grouped));
    for (int64_t k = 0; k < entries->count; k++) copy_entry(&grouped, next[entries->row[k]]++, entries, k);
    plu_entries_free(context, entries);
    *entries = grouped;
done:
    plu_free(context, next);
    return status;
}

static void sum_duplicates(plu_entries *entries) {
    int64_t last = -1;
    for (int64_t k = 0; k < entries->count; k++) {
        if (last < 0 || precedes(entries, last, entries->row[k], entries->col[k])) {
            if (++last != k) copy_entry(entries, last, entries, k);
            continue;
        }
        for (int part = 0; part < entries->width; part++)
            entries->values[last * entries->width + part] += entries->values[k * entries->width + part];
    }
    entries->count = last + 1;
}

plu_status plu_entries_sort(plu_context *context, plu_entries *entries) {
    /* Most files are in the order of rows or of columns, and need at most this one pass. */
    if (!is_sorted(entries)) PLU_CHECK(group_by_row(context, entries));
    if (!is_sorted(entries)) {
        plu_entries_transpose(entries);
        plu_status status = group_by_row(context, entries);
        plu_entries_transpose(entries);
        PLU_CHECK(status);
        PLU_CHECK(group_by_row(context, entries));
    }
    sum_duplicates(entries);
    return PLU_OK;
}

bool plu_entries_has(const plu_entries *entries, int32_t row, int32_t col) {
    int64_t low = 0, high = entries->count;
    while (low < high) {
        int64_t middle = (low + high) / 2;
        if (precedes(entries, middle, row, col))
            low = middle + 1;
        else
            high = middle;
    }
    return low < entries->count && entries->row[low] == row && entries->col[low] == col;
}
