/* entries.h: a growing list of (row, column, value), the form in which every file is read and written. */
#pragma once
#include "base/context.h"

typedef struct {
    int32_t rows, cols;
    int width;               /* doubles in a value: 0 in a pattern, 1 if real, 2 if complex */
    int64_t count, capacity; /* below 2^31 */
    int64_t expected;        /* a count that growth need not overshoot; it may be wrong */
    int32_t *row, *col;      /* from 0 */
    double *values;
} plu_entries;

plu_status plu_entries_reserve(plu_context *context, plu_entries *entries, int64_t capacity);
plu_status plu_entries_grow(plu_context *context, plu_entries *entries);
void plu_entries_free(plu_context *context, plu_entries *entries);
/* Frees `to`, gives it the list, and leaves `from` empty. */
void plu_entries_move(plu_context *context, plu_entries *to, plu_entries *from);

static inline plu_status plu_entries_add(plu_context *context, plu_entries *entries, int32_t row, int32_t col,
                                         const double value[2]) {
    if (entries->count == entries->capacity) PLU_CHECK(plu_entries_grow(context, entries));
    int64_t k = entries->count++;
    entries->row[k] = row;
    entries->col[k] = col;
    if (entries->width > 0) entries->values[k * entries->width] = value[0];
    if (entries->width > 1) entries->values[k * entries->width + 1] = value[1];
    return PLU_OK;
}

/* Entry k as (real, imaginary); 1 in a pattern. */
static inline void plu_entries_value(const plu_entries *entries, int64_t k, double value[2]) {
    value[0] = entries->width > 0 ? entries->values[k * entries->width] : 1;
    value[1] = entries->width > 1 ? entries->values[k * entries->width + 1] : 0;
}

/* Turns a_ij into a_ji. */
static inline void plu_mirror_value(plu_symmetry symmetry, double value[2]) {
    if (symmetry == PLU_SKEW_SYMMETRIC) value[0] = -value[0];
    if (symmetry == PLU_SKEW_SYMMETRIC || symmetry == PLU_HERMITIAN) value[1] = -value[1];
}

/* Adds the mirror image of each entry off the diagonal. */
plu_status plu_entries_mirror(plu_context *context, plu_entries *entries, plu_symmetry symmetry);
/* Sorts by row and then column, and sums duplicates in the order in which they came. Takes linear time. */
plu_status plu_entries_sort(plu_context *context, plu_entries *entries);
/* Whether a sorted list has this position. */
bool plu_entries_has(const plu_entries *entries, int32_t row, int32_t col);
void plu_entries_transpose(plu_entries *entries);
/* rows + 1 positions: where each row starts once the list is sorted. */
plu_status plu_entries_starts(plu_context *context, const plu_entries *entries, int32_t **start);
