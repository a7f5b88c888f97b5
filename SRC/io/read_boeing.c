/* read_boeing.c: reads the data of Harwell-Boeing and Rutherford-Boeing files. Pointers and indices describe lists:
 * of the rows in each column, or of the variables in each element. Memory grows only as data arrive. */
#include "io/boeing_header.h"
#include "io/fortran_block.h"
#include "io/matrix_formats.h"

static const double NO_VALUE[2] = {0, 0};

/* A pattern's elements take no room in the file but the square of their size in memory, hence a limit. */
enum { MOST_PATTERN_GROWTH = 256 };

static plu_status read_value(plu_fortran_block *block, int width, double value[2]) {
    value[0] = value[1] = 0;
    if (width > 0) PLU_CHECK(plu_block_real(block, &value[0]));
    if (width > 1) PLU_CHECK(plu_block_real(block, &value[1]));
    return PLU_OK;
}

/* Keeps, for each list that is not empty, its end as the row and its number as the column. */
static plu_status read_pointers(plu_reading *reading, const plu_boeing_header *header, int64_t lists, int64_t indices,
                                plu_entries *ends) {
    plu_fortran_block block = {reading, &header->pointer_format, "pointers", true, .total = lists + 1};
    int64_t last = 0, pointer = 0;
    PLU_CHECK(plu_block_integer(&block, &last));
    if (last != 1) return plu_lines_fail(&reading->lines, "the first pointer is %" PRId64 ", but must be 1", last);
    for (int32_t list = 0; list < lists; list++, last = pointer) {
        PLU_CHECK(plu_block_integer(&block, &pointer));
        if (pointer < last || pointer > indices + 1)
            return plu_lines_fail(&reading->lines,
                                  "pointer %d is %" PRId64 ", but must be from %" PRId64
                                  ", the one before it, to %" PRId64 ", the header's number of entries plus 1",
                                  list + 2, pointer, last, indices + 1);
        if (pointer > last) PLU_CHECK(plu_entries_add(reading->context, ends, (int32_t)(pointer - 1), list, NO_VALUE));
    }
    if (last == indices + 1) return PLU_OK;
    return plu_lines_fail(&reading->lines, "the pointers cover %" PRId64 " entries, but the header declares %" PRId64,
                          last - 1, indices);
}

/* Adds an entry (index, list) without a value for each index. */
static plu_status read_lists(plu_reading *reading, const plu_boeing_header *header, int64_t lists, int64_t indices,
                             plu_entries *entries) {
    plu_status status = PLU_OK;
    plu_entries ends = {0};
    plu_fortran_block block = {reading, &header->index_format, "indices", true, .total = indices};
    PLU_TRY(read_pointers(reading, header, lists, indices, &ends));
    for (int64_t list = 0; list < ends.count; list++)
        while (entries->count < ends.row[list]) {
            int64_t given = 0;
            int32_t row = 0;
            PLU_TRY(plu_block_integer(&block, &given));
            PLU_TRY(plu_reading_index(reading, given, entries->rows, header->elemental ? "variable" : "row", &row));
            PLU_TRY(plu_entries_add(reading->context, entries, row, ends.col[list], NO_VALUE));
        }
done:
    plu_entries_free(reading->context, &ends);
    return status;
}

static plu_status read_assembled(plu_reading *reading, const plu_boeing_header *header) {
    plu_entries *matrix = &reading->contents->matrix;
    plu_fortran_block block = {reading, &header->value_format, "values", .total = header->indices * matrix->width};
    PLU_CHECK(read_lists(reading, header, header->lists, header->indices, matrix));
    for (int64_t k = 0; k < matrix->count; k++) {
        double value[2];
        PLU_CHECK(read_value(&block, matrix->width, value));
        PLU_CHECK(plu_reading_check_entry(reading, matrix->row[k], matrix->col[k], value));
        for (int part = 0; part < 2 && part < matrix->width; part++)
            matrix->values[k * matrix->width + part] = value[part];
    }
    return PLU_OK;
}

static int64_t element_size(const plu_entries *variables, int64_t first) {
    int64_t end = first;
    while (end < variables->count && variables->col[end] == variables->col[first]) end++;
    return end - first;
}

static int64_t count_element_values(const plu_entries *variables, plu_symmetry symmetry) {
    int64_t total = 0;
    for (int64_t first = 0, size = 0; first < variables->count; first += size) {
        size = element_size(variables, first);
        total +=
            symmetry == PLU_GENERAL ? size * size : size * (symmetry == PLU_SKEW_SYMMETRIC ? size - 1 : size + 1) / 2;
    }
    return total;
}

/* An element's lower triangle need not lie in the matrix's, so each entry is moved there. */
static plu_status add_to_triangle(plu_reading *reading, int32_t row, int32_t col, double value[2]) {
    plu_contents *contents = reading->contents;
    if (contents->facts.symmetry == PLU_GENERAL || row >= col)
        return plu_entries_add(reading->context, &contents->matrix, row, col, value);
    plu_mirror_value(contents->facts.symmetry, value);
    return plu_entries_add(reading->context, &contents->matrix, col, row, value);
}

static plu_status read_element(plu_fortran_block *block, const int32_t *variable, int64_t size) {
    plu_reading *reading = block->reading;
    plu_symmetry symmetry = reading->contents->facts.symmetry;
    for (int64_t j = 0; j < size; j++)
        for (int64_t i = symmetry == PLU_GENERAL ? 0 : j + (symmetry == PLU_SKEW_SYMMETRIC); i < size; i++) {
            double value[2];
            PLU_CHECK(read_value(block, reading->contents->matrix.width, value));
            PLU_CHECK(add_to_triangle(reading, variable[i], variable[j], value));
            if (symmetry == PLU_GENERAL || i == j || variable[i] != variable[j]) continue;
            plu_mirror_value(symmetry, value); /* a variable named twice: the image falls on the diagonal too */
            PLU_CHECK(add_to_triangle(reading, variable[i], variable[j], value));
        }
    return PLU_OK;
}

static plu_status read_elemental(plu_reading *reading, const plu_boeing_header *header, plu_entries *variables) {
    plu_entries *matrix = &reading->contents->matrix;
    variables->rows = matrix->rows;
    PLU_CHECK(read_lists(reading, header, header->lists, header->indices, variables));
    matrix->expected = count_element_values(variables, reading->contents->facts.symmetry);
    if (matrix->width > 0)
        PLU_CHECK(plu_reading_claim(reading, matrix->expected, 1, "values in its elements"));
    else if (matrix->expected > PLU_MOST_EMPTY + MOST_PATTERN_GROWTH * header->indices)
        return plu_lines_fail(&reading->lines,
                              "the elements have %" PRId64 " entries, over %d for each of their indices",
                              matrix->expected, MOST_PATTERN_GROWTH);
    plu_fortran_block block = {reading, &header->value_format, "values", .total = matrix->expected * matrix->width};
    for (int64_t first = 0, size = 0; first < variables->count; first += size) {
        size = element_size(variables, first);
        PLU_CHECK(read_element(&block, variables->row + first, size));
    }
    return PLU_OK;
}

/* Reads a vector for each right-hand side, with `length` values that belong to the given rows, or to all in turn. */
static plu_status read_vectors(plu_reading *reading, const plu_boeing_header *header, int64_t length,
                               const int32_t *rows, bool keep) {
    plu_entries *rhs = &reading->contents->rhs;
    const char *things = keep ? "values of right-hand sides" : "values of guesses and solutions";
    PLU_CHECK(plu_reading_claim(reading, length * rhs->cols, 1, things));
    plu_fortran_block block = {reading, &header->rhs_format, things, .total = length * rhs->cols * rhs->width,
                               .period = length * rhs->width};
    rhs->expected = length * rhs->cols;
    for (int32_t j = 0; j < rhs->cols && length > 0; j++)
        for (int32_t i = 0; i < length; i++) {
            double value[2];
            PLU_CHECK(read_value(&block, rhs->width, value));
            if (keep) PLU_CHECK(plu_entries_add(reading->context, rhs, rows ? rows[i] : i, j, value));
        }
    return PLU_OK;
}

static plu_status read_sparse_rhs(plu_reading *reading, const plu_boeing_header *header) {
    plu_entries *rhs = &reading->contents->rhs;
    plu_fortran_block block = {reading, &header->rhs_format, "values of right-hand sides",
                               .total = header->rhs_indices * rhs->width};
    PLU_CHECK(read_lists(reading, header, rhs->cols, header->rhs_indices, rhs));
    for (int64_t k = 0; k < block.total; k++) PLU_CHECK(plu_block_real(&block, &rhs->values[k]));
    return PLU_OK;
}

static plu_status read_rhs(plu_reading *reading, const plu_boeing_header *header, const plu_entries *variables) {
    int32_t rows = reading->contents->matrix.rows, cols = reading->contents->matrix.cols;
    if (!header->sparse_rhs)
        PLU_CHECK(read_vectors(reading, header, rows, NULL, true));
    else if (header->elemental)
        PLU_CHECK(read_vectors(reading, header, variables->count, variables->row, true));
    else
        PLU_CHECK(read_sparse_rhs(reading, header));
    /* These are read only to find damage. Writers disagree on their length where the matrix is rectangular. */
    for (int k = 0; k < header->extra_vectors && rows == cols; k++)
        PLU_CHECK(read_vectors(reading, header, rows, NULL, false));
    return PLU_OK;
}

/* Reading to the end also has a gzipped file's checksum verified. */
static plu_status skip_rest(plu_reading *reading) {
    PLU_CHECK(plu_lines_next(&reading->lines));
    if (!reading->lines.ended)
        plu_reading_warn(reading, "the lines from here on are not part of the system, and are ignored");
    while (!reading->lines.ended) PLU_CHECK(plu_lines_next(&reading->lines));
    return PLU_OK;
}

plu_status plu_read_boeing(plu_reading *reading) {
    plu_status status = PLU_OK;
    plu_boeing_header *header = NULL;
    plu_entries variables = {0};
    PLU_TRY(PLU_NEW_ZERO(reading->context, &header, 1));
    PLU_TRY(plu_read_boeing_header(reading, header));
    PLU_TRY(header->elemental ? read_elemental(reading, header, &variables) : read_assembled(reading, header));
    if (reading->contents->rhs.cols > 0) PLU_TRY(read_rhs(reading, header, &variables));
    PLU_TRY(skip_rest(reading));
done:
    plu_entries_free(reading->context, &variables);
    plu_free(reading->context, header);
    return status;
}
