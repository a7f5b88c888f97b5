/* read_plain.c: gives a file of nothing but numbers its meaning: triplets, or the rows of an array.
 * Triplets are "row column value", or have two parts of a value, as MATLAB, CSparse, CHOLMOD and SuperLU save them. */
#include "io/boeing_header.h"
#include "io/matrix_formats.h"
#include "io/number_rows.h"

#include <math.h>

/* A Harwell-Boeing file may have numbers for its title, or no title. */
bool plu_is_plain(const plu_lines *lines) {
    plu_lines ahead = *lines;
    if (lines->ended || !plu_starts_with_number(lines->line)) return false;
    for (int k = 0; k < 2 && plu_lines_next_in_memory(&ahead); k++)
        if (plu_is_boeing_type_line(ahead.line)) return false;
    return true;
}

static bool is_count(double x) { return x >= 0 && x < INT32_MAX && x == floor(x); }

/* Makes messages name the k-th row's line. */
static const plu_lines *at_row(plu_reading *reading, const plu_number_rows *rows, int64_t k) {
    reading->lines.number = rows->lines.item[k];
    return &reading->lines;
}

/* ---- Arrays ---- */

static bool numbers_the_lines(const plu_number_rows *rows) {
    const double first = *plu_number_row(rows, 0);
    for (int64_t k = 0; k < rows->lines.count; k++)
        if (*plu_number_row(rows, k) != first + (double)k) return false;
    return rows->width > 1 && rows->lines.count > 2 && (first == 0 || first == 1);
}

static plu_status read_array(plu_reading *reading, const plu_number_rows *rows) {
    plu_entries *matrix = &reading->contents->matrix;
    const int64_t wanted = reading->required_rows;
    const bool has_length = rows->first_width == 1 && wanted >= 0 && rows->lines.count == wanted + 1 &&
                            *plu_number_row(rows, 0) == (double)wanted;
    const int64_t count = rows->lines.count - has_length;
    if (!has_length && rows->first_width != rows->width)
        return plu_lines_fail(at_row(reading, rows, 1), "the line has %d numbers, and the one before has %d",
                              rows->width, rows->first_width);
    if (wanted < 0 && count == 1 && rows->width > 1)
        return plu_lines_fail(&reading->lines, "the file is one line of numbers; it may be truncated after its header");
    if (wanted >= 0 && numbers_the_lines(rows))
        return plu_lines_fail(at_row(reading, rows, 0), "the first column may be an index or a right-hand side; "
                                                        "remove it, or use Matrix Market");
    reading->contents->facts.storage = "array";
    matrix->width = 1;
    PLU_CHECK(plu_reading_size(reading, count, rows->width, count * rows->width));
    for (int32_t i = 0; i < matrix->rows; i++)
        for (int32_t j = 0; j < matrix->cols; j++)
            PLU_CHECK(plu_entries_add(reading->context, matrix, i, j,
                                      (double[]){plu_number_row(rows, i + has_length)[j], 0}));
    return PLU_OK;
}

/* ---- Triplets ---- */

typedef struct {
    int64_t rows, cols;
    int base; /* 0 if any index is 0, else 1 */
} extent;

/* Of the triplets from the row `first` on. */
static plu_status measure(plu_reading *reading, const plu_number_rows *rows, int64_t first, extent *e) {
    double most[2] = {0, 0};
    e->base = 1;
    for (int64_t k = first; k < rows->lines.count; k++)
        for (int side = 0; side < 2; side++) {
            const double index = plu_number_row(rows, k)[side];
            if (!is_count(index))
                return plu_lines_fail(
                    at_row(reading, rows, k),
                    "the %s index is not a whole number from 0 to %d; a line of %d numbers is read as "
                    "row, column and value",
                    side == 0 ? "row" : "column", INT32_MAX - 1, rows->width);
            if (index == 0) e->base = 0;
            most[side] = fmax(most[side], index);
        }
    e->rows = (int64_t)most[0] + 1 - e->base;
    e->cols = (int64_t)most[1] + 1 - e->base;
    return PLU_OK;
}

/* The first line as "n nnz", "m n nnz" or "m n nnz stype". CHOLMOD's stype is 0, or the sign of the stored triangle. */
typedef struct {
    double rows, cols, count, stype;
} size_line;

static bool read_size_line(const plu_number_rows *rows, size_line *size) {
    const double *x = plu_number_row(rows, 0);
    if (rows->first_width < 2 || rows->first_width > 4) return false;
    *size = rows->first_width == 2 ? (size_line){x[0], x[0], x[1], 0}
                                   : (size_line){x[0], x[1], x[2], rows->first_width == 4 ? x[3] : 0};
    return is_count(size->rows) && is_count(size->cols) && is_count(size->count) &&
           (size->stype == 0 || fabs(size->stype) == 1);
}

/* A first line that could be an entry is taken for the sizes if it bounds all the others. It must then count them. */
static plu_status find_sizes(plu_reading *reading, const plu_number_rows *rows, bool *has_sizes, extent *e) {
    const int64_t count = rows->lines.count - 1;
    const bool alike = rows->first_width == rows->width;
    size_line size = {0};
    PLU_CHECK(measure(reading, rows, 1, e));
    const bool valid = read_size_line(rows, &size),
               bounds = size.rows >= (double)e->rows && size.cols >= (double)e->cols;
    const plu_lines *first = at_row(reading, rows, 0);
    *has_sizes = !alike || (valid && bounds && size.count > 0);
    if (!*has_sizes && valid && size.count == (double)count && size.rows > 1 && size.cols > 1)
        plu_reading_warn(reading, "the line is taken as an entry, not as the sizes, since later indices exceed it");
    if (!*has_sizes && count + 1 == rows->width)
        return plu_lines_fail(first, "%d lines of %d numbers may be triplets or a full matrix; use Matrix Market",
                              rows->width, rows->width);
    if (!*has_sizes) return measure(reading, rows, 0, e);
    if (!valid)
        return plu_lines_fail(first, "the line is neither like the triplets below, nor their rows, columns and count");
    if (size.count != (double)count)
        return plu_lines_fail(first,
                              "the line promises %.0f entries, and %" PRId64 " follow; the file may be truncated%s",
                              size.count, count, alike ? ". If the line is an entry, put one of sizes above it" : "");
    if (!bounds)
        return plu_lines_fail(first, "the size is %.0f by %.0f, but the indices need %" PRId64 " by %" PRId64,
                              size.rows, size.cols, e->rows, e->cols);
    if (size.stype != 0) reading->contents->facts.symmetry = rows->width == 4 ? PLU_HERMITIAN : PLU_SYMMETRIC;
    *e = (extent){(int64_t)size.rows, (int64_t)size.cols, e->base};
    return PLU_OK;
}

static plu_status read_triplets(plu_reading *reading, const plu_number_rows *rows) {
    plu_entries *matrix = &reading->contents->matrix;
    bool has_sizes = false, below = false, above = false;
    extent e;
    reading->contents->facts.storage = "coordinate";
    matrix->width = rows->width - 2;
    PLU_CHECK(find_sizes(reading, rows, &has_sizes, &e));
    PLU_CHECK(plu_reading_size(reading, e.rows, e.cols, rows->lines.count - has_sizes));
    for (int64_t k = has_sizes; k < rows->lines.count; k++) {
        const double *x = plu_number_row(rows, k), value[2] = {x[2], matrix->width == 2 ? x[3] : 0};
        const int32_t row = (int32_t)x[0] - e.base, col = (int32_t)x[1] - e.base;
        below |= row > col;
        above |= row < col;
        (void)at_row(reading, rows, k);
        PLU_CHECK(plu_reading_check_entry(reading, row, col, value));
        PLU_CHECK(plu_entries_add(reading->context, matrix, row, col, value));
    }
    if (below != above && e.rows == e.cols && !(has_sizes && rows->first_width == 4))
        plu_reading_warn(reading, "the entries fill one triangle, and are taken as they are; if the matrix is "
                                  "symmetric, put the line 'ROWS COLUMNS ENTRIES -1' at the top");
    return PLU_OK;
}

plu_status plu_read_plain(plu_reading *reading) {
    plu_status status = PLU_OK;
    plu_number_rows rows = {0};
    plu_contents *contents = reading->contents;
    PLU_TRY(plu_read_number_rows(reading, &rows));
    const bool triplets = reading->required_rows < 0 && (rows.width == 3 || rows.width == 4);
    PLU_TRY(triplets ? read_triplets(reading, &rows) : read_array(reading, &rows));
    contents->facts.format = "plain";
    contents->facts.field = contents->matrix.width == 2 ? "complex" : "real";
done:
    plu_number_rows_free(reading->context, &rows);
    return status;
}
