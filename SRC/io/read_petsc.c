/* read_petsc.c: reads what MatView and VecView write to a binary viewer: objects one after another, all big-endian.
 *   matrix   class, rows, columns, entries, the rows' lengths, the columns, the values
 *   dense    class, rows, columns, -1, the values row by row
 *   vector   class, rows, the values
 * The file does not say whether the values are complex. Only the place where the next object starts shows that. */
#include "io/matrix_formats.h"

#include <math.h>

enum { FIRST_CLASS = 1211211, VECTOR = 1211214, MATRIX = 1211216, LAST_CLASS = 1211230, DENSE = -1 };

typedef struct {
    plu_reading *reading;
    plu_span rest;
    int index_size; /* 4 or 8 bytes */
} cursor;

static uint64_t big_endian(const char *bytes, int size) {
    uint64_t value = 0;
    for (int k = 0; k < size; k++) value = value << 8 | (unsigned char)bytes[k];
    return value;
}

static int64_t index_at(const cursor *c, const char *indices, int64_t k) {
    const uint64_t bits = big_endian(indices + k * c->index_size, c->index_size);
    return c->index_size == 4 ? (int32_t)bits : (int64_t)bits;
}

/* Of the object that starts after so many bytes; 0 if there is none. */
static int64_t class_after(const cursor *c, int64_t bytes) {
    if (bytes + c->index_size > c->rest.end - c->rest.begin) return 0;
    const int64_t found = index_at(c, c->rest.begin + bytes, 0);
    return found >= FIRST_CLASS && found <= LAST_CLASS ? found : 0;
}

static cursor start_of(const plu_lines *lines) {
    cursor c = {NULL, {lines->buffer, lines->buffer + lines->filled}, 4};
    if (class_after(&c, 0) == 0) c.index_size = 8;
    return c;
}

bool plu_is_petsc(const plu_lines *lines) {
    const cursor c = start_of(lines);
    return class_after(&c, 0) != 0;
}

#define REFUSE(c, format, ...)                                                                                         \
    plu_fail((c)->reading->context, PLU_ERR_FILE, "%s: " format, (c)->reading->lines.input.path, __VA_ARGS__)

static plu_status take_indices(cursor *c, int64_t count, const char *things, const char **indices) {
    if (count < 0 || count > (c->rest.end - c->rest.begin) / c->index_size)
        return REFUSE(c, "the PETSc file cannot hold %" PRId64 " %s; it is truncated or damaged", count, things);
    *indices = c->rest.begin;
    c->rest.begin += count * c->index_size;
    return PLU_OK;
}

/* Finds the width of the values, and passes over them. */
static plu_status take_values(cursor *c, int64_t count, plu_entries *entries, const char **values) {
    const int64_t left = c->rest.end - c->rest.begin;
    for (int width = 1; width <= 2 && count <= left / 8; width++) {
        const int64_t bytes = 8 * count * width;
        if (bytes != left && class_after(c, bytes) == 0) continue;
        *values = c->rest.begin;
        c->rest.begin += bytes;
        if (entries->count > 0 && entries->width != width) return REFUSE(c, "%s", "real and complex vectors are mixed");
        entries->width = width;
        return PLU_OK;
    }
    return REFUSE(
        c,
        "%" PRId64
        " real or complex doubles do not fit the PETSc file's length; it is truncated, or in another precision",
        count);
}

static plu_status add_entry(const cursor *c, plu_entries *entries, int64_t row, int64_t col, const char **values) {
    double value[2] = {0, 0};
    for (int part = 0; part < entries->width; part++, *values += 8) {
        const uint64_t bits = big_endian(*values, 8);
        memcpy(&value[part], &bits, sizeof bits);
    }
    if (col < 0 || col >= entries->cols)
        return REFUSE(c, "column %" PRId64 " in row %" PRId64 " is outside 0 to %d", col, row, entries->cols - 1);
    if (!isfinite(value[0]) || !isfinite(value[1]))
        return REFUSE(c, "the value at (%" PRId64 ", %" PRId64 "), counted from 0, is not finite", row, col);
    return plu_entries_add(c->reading->context, entries, (int32_t)row, (int32_t)col, value);
}

static plu_status read_dense(cursor *c, plu_entries *a) {
    const char *values = NULL;
    const int64_t count = (int64_t)a->rows * a->cols;
    PLU_CHECK(take_values(c, count, a, &values));
    for (int64_t k = 0; k < count; k++) PLU_CHECK(add_entry(c, a, k / a->cols, k % a->cols, &values));
    return PLU_OK;
}

static plu_status read_sparse(cursor *c, int64_t count, plu_entries *a) {
    const char *lengths = NULL, *cols = NULL, *values = NULL;
    PLU_CHECK(take_indices(c, a->rows, "rows", &lengths));
    PLU_CHECK(take_indices(c, count, "entries", &cols));
    PLU_CHECK(take_values(c, count, a, &values));
    for (int32_t i = 0; i < a->rows; i++) {
        const int64_t length = index_at(c, lengths, i);
        if (length < 0 || length > count - a->count)
            return REFUSE(c, "the length of row %d, %" PRId64 ", does not fit %" PRId64 " entries", i, length, count);
        for (int64_t k = 0; k < length; k++) PLU_CHECK(add_entry(c, a, i, index_at(c, cols, a->count), &values));
    }
    if (a->count == count) return PLU_OK;
    return REFUSE(c, "the rows' lengths cover %" PRId64 " of %" PRId64 " entries", a->count, count);
}

static plu_status read_matrix(cursor *c) {
    plu_contents *contents = c->reading->contents;
    const char *header = NULL;
    PLU_CHECK(take_indices(c, 4, "numbers of a matrix's header", &header));
    const int64_t count = index_at(c, header, 3);
    const bool dense = count == DENSE;
    if (!dense) PLU_CHECK(plu_reading_claim(c->reading, count, 1, "entries"));
    PLU_CHECK(plu_reading_size(c->reading, index_at(c, header, 1), index_at(c, header, 2),
                               dense ? (c->rest.end - c->rest.begin) / 8 : count));
    contents->facts.storage = dense ? "array" : "assembled";
    return dense ? read_dense(c, &contents->matrix) : read_sparse(c, count, &contents->matrix);
}

/* Appends a column. */
static plu_status read_vector(cursor *c, plu_entries *columns) {
    const char *header = NULL, *values = NULL;
    PLU_CHECK(take_indices(c, 2, "numbers of a vector's header", &header));
    const int64_t rows = index_at(c, header, 1);
    PLU_CHECK(plu_reading_claim(c->reading, rows, 1, "rows"));
    if (columns->cols > 0 && rows != columns->rows)
        return REFUSE(c, "one vector has %d rows, and another %" PRId64, columns->rows, rows);
    PLU_CHECK(take_values(c, rows, columns, &values));
    columns->rows = (int32_t)rows;
    columns->cols++;
    for (int64_t i = 0; i < rows; i++) PLU_CHECK(add_entry(c, columns, i, columns->cols - 1, &values));
    return PLU_OK;
}

/* Beside a matrix, a second vector is as often a guess or the solution as another right-hand side. */
static plu_status read_objects(cursor *c, plu_entries *vectors) {
    plu_contents *contents = c->reading->contents;
    for (int64_t class = 0; (class = class_after(c, 0)) != 0;) {
        const bool has_matrix = contents->facts.storage;
        if (class == MATRIX && !has_matrix && vectors->cols <= 1)
            PLU_CHECK(read_matrix(c));
        else if (class == VECTOR && (!has_matrix || vectors->cols == 0))
            PLU_CHECK(read_vector(c, vectors));
        else if (has_matrix)
            break;
        else
            return REFUSE(
                c, "the PETSc file holds an object of class %" PRId64 " where a matrix, or only vectors, are expected",
                class);
    }
    if (!plu_span_empty(c->rest))
        plu_reading_warn(c->reading, "only a matrix and one vector are read; the objects after them are ignored");
    return PLU_OK;
}

static plu_status place_vectors(const cursor *c, plu_entries *vectors) {
    plu_contents *contents = c->reading->contents;
    const bool has_matrix = contents->facts.storage;
    if (has_matrix && vectors->cols > 0 && vectors->rows != contents->matrix.rows)
        return REFUSE(c, "the vector has %d rows, but the matrix has %d", vectors->rows, contents->matrix.rows);
    plu_entries_move(c->reading->context, has_matrix ? &contents->rhs : &contents->matrix, vectors);
    if (!has_matrix) contents->facts.storage = "array";
    contents->facts.format = "petsc";
    contents->facts.field = contents->matrix.width == 2 ? "complex" : "real";
    return PLU_OK;
}

plu_status plu_read_petsc(plu_reading *reading) {
    plu_status status = PLU_OK;
    plu_entries vectors = {0};
    cursor c = start_of(&reading->lines);
    c.reading = reading;
    PLU_TRY(plu_lines_read_all(&reading->lines, &c.rest));
    PLU_TRY(read_objects(&c, &vectors));
    PLU_TRY(place_vectors(&c, &vectors));
done:
    plu_entries_free(reading->context, &vectors);
    return status;
}
