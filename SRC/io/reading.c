/* reading.c: see reading.h. */
#include "io/reading.h"

#include <string.h>

plu_status plu_reading_claim(const plu_reading *reading, int64_t count, int bytes, const char *things) {
    const plu_lines *lines = &reading->lines;
    if (count < 0) return plu_lines_fail(lines, "the number of %s, %" PRId64 ", is negative", things, count);
    if (count > lines->input.most_bytes / bytes)
        return plu_lines_fail(lines,
                              "the header claims %" PRId64 " %s, more than the file can hold; it is truncated or the "
                              "header is wrong",
                              count, things);
    if (count >= INT32_MAX)
        return plu_lines_fail(lines, "the header claims %" PRId64 " %s; the limit is %d", count, things, INT32_MAX - 1);
    return PLU_OK;
}

plu_status plu_reading_size(plu_reading *reading, int64_t rows, int64_t cols, int64_t entries) {
    const plu_lines *lines = &reading->lines;
    plu_contents *contents = reading->contents;
    plu_symmetry symmetry = contents->facts.symmetry;
    if (rows < 0 || cols < 0 || rows >= INT32_MAX || cols >= INT32_MAX)
        return plu_lines_fail(lines, "the size %" PRId64 " by %" PRId64 " is outside 0 to %d", rows, cols,
                              INT32_MAX - 1);
    if (symmetry != PLU_GENERAL && rows != cols)
        return plu_lines_fail(lines, "a %s matrix must be square, not %" PRId64 " by %" PRId64,
                              plu_symmetry_name(symmetry), rows, cols);
    if (reading->required_rows >= 0 && rows != reading->required_rows)
        return plu_lines_fail(lines, "the right-hand sides have %" PRId64 " rows, but the matrix has %" PRId64 "%s",
                              rows, reading->required_rows,
                              cols == reading->required_rows ? "; store each as a column" : "");
    if (PLU_MAX(reading->required_rows < 0 ? rows : 0, cols) > 2 * entries + PLU_MOST_EMPTY)
        return plu_lines_fail(lines,
                              "%" PRId64 " by %" PRId64 " with %" PRId64
                              " entries leaves over %d rows or columns empty, "
                              "which is the limit",
                              rows, cols, entries, PLU_MOST_EMPTY);
    contents->matrix.rows = contents->rhs.rows = (int32_t)rows;
    contents->matrix.cols = (int32_t)cols;
    contents->matrix.expected = entries;
    return PLU_OK;
}

plu_status plu_reading_index(const plu_reading *reading, int64_t given, int32_t bound, const char *what,
                             int32_t *index) {
    if (given < 1 || given > bound)
        return plu_lines_fail(&reading->lines, "%s index %" PRId64 " is outside 1 to %d%s", what, given, bound,
                              given == 0 ? "; this format counts from 1" : "");
    *index = (int32_t)(given - 1);
    return PLU_OK;
}

plu_status plu_reading_check_entry(plu_reading *reading, int32_t row, int32_t col, const double value[2]) {
    plu_symmetry symmetry = reading->contents->facts.symmetry;
    if (symmetry == PLU_GENERAL) return PLU_OK;
    if (row > col && reading->line_below == 0) reading->line_below = reading->lines.number;
    if (row < col && reading->line_above == 0) reading->line_above = reading->lines.number;
    if (row != col) return PLU_OK;
    if (symmetry == PLU_SKEW_SYMMETRIC && (value[0] != 0 || value[1] != 0))
        return plu_lines_fail(&reading->lines, "entry (%d, %d) is not zero, but the matrix is labelled skew-symmetric",
                              row + 1, col + 1);
    if (symmetry == PLU_HERMITIAN && value[1] != 0)
        plu_reading_warn(reading,
                         "the matrix is labelled Hermitian, but its diagonal is not real; it is kept as stored");
    return PLU_OK;
}

/* A cut leaves a valid number. But a program that prints several values at full length prints the last one so too. */
void plu_reading_note_value(plu_reading *reading, plu_span text) {
    enum { SEVERAL = 3, FULL_LENGTH = 8 };
    int64_t length = text.end - text.begin - (*text.begin == '-' || *text.begin == '+');
    if (reading->values++ > 0 && length >= reading->shortest_value) return;
    if (reading->values > SEVERAL && reading->shortest_value >= FULL_LENGTH &&
        plu_lines_end_at(&reading->lines, text.end))
        plu_reading_warn(reading,
                         "the last value is shorter than all others and has no line end; the file may be truncated");
    reading->shortest_value = length;
}

void plu_reading_title(plu_reading *reading, plu_span text) {
    char *title = reading->contents->facts.title;
    if (text.end - text.begin > PLU_TITLE_MAX) {
        text.end = text.begin + PLU_TITLE_MAX;
        for (int k = 0; k < 3 && (*text.end & 0xc0) == 0x80; k++) text.end--; /* not within a character of UTF-8 */
    }
    text = plu_span_trim(text);
    for (const char *at = text.begin; at < text.end; at++) {
        char c = plu_is_blank(*at) ? ' ' : *at;
        *title++ = (char)((unsigned char)c < ' ' || c == 0x7f ? '?' : c);
    }
    *title = '\0';
}

void plu_reading_warn(plu_reading *reading, const char *text) {
    char *warning = reading->contents->facts.warning;
    if (warning[0] != '\0') return;
    plu_lines_message(&reading->lines, reading->lines.number, "%s", text);
    memcpy(warning, reading->context->message, strlen(reading->context->message) + 1);
    reading->context->message[0] = '\0';
}

void plu_reading_close(plu_reading *reading) {
    plu_batch_free(reading->context, &reading->batch);
    plu_lines_close(&reading->lines);
}
