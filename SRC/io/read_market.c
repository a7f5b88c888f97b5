/* read_market.c: reads Matrix Market files. */
#include "io/matrix_formats.h"

typedef struct {
    bool vector, array;
    int64_t count; /* of stored entries */
} market_header;

/* Takes the banner's first word off the line, if it is one. */
static bool take_banner(plu_span *line) {
    const char *first = line->begin;
    while (line->begin < line->end && (*line->begin == '%' || plu_is_blank(*line->begin))) line->begin++;
    return line->begin > first && plu_span_is(plu_span_word(line), "matrixmarket");
}

bool plu_is_market_banner(plu_span line) {
    static const char mark[] = "%%matrixmarket";
    ptrdiff_t length = sizeof mark - 1;
    if (line.end - line.begin >= length && plu_span_is((plu_span){line.begin, line.begin + length}, mark)) return true;
    if (!take_banner(&line)) return false;
    /* One percent sign will do, so a comment about the format must not pass for the banner. */
    plu_span object = plu_span_word(&line);
    return plu_span_is(object, "matrix") || plu_span_is(object, "vector");
}

static plu_status refuse_word(const plu_lines *lines, plu_span word, const char *choices) {
    if (plu_span_empty(word)) return plu_lines_fail(lines, "the banner ends early: expected %s", choices);
    return plu_lines_fail(lines, "the banner says '%.*s' where %s is expected", PLU_SHOW(word), choices);
}

static plu_status read_field(plu_reading *reading, plu_span word) {
    static const struct {
        const char *word, *field;
        int width;
    } fields[] = {{"real", "real", 1},       {"double", "real", 1},     {"integer", "integer", 1},
                  {"complex", "complex", 2}, {"pattern", "pattern", 0}, {"unsigned-integer", "integer", 1}};
    for (size_t k = 0; k < sizeof fields / sizeof *fields; k++) {
        if (!plu_span_is(word, fields[k].word)) continue;
        reading->contents->facts.field = fields[k].field;
        reading->contents->matrix.width = fields[k].width;
        return PLU_OK;
    }
    return refuse_word(&reading->lines, word, "real, complex, integer or pattern");
}

static bool take_symmetry(plu_reading *reading, plu_span word) {
    for (plu_symmetry symmetry = PLU_GENERAL; symmetry <= PLU_SKEW_SYMMETRIC; symmetry++) {
        if (!plu_span_is(word, plu_symmetry_name(symmetry))) continue;
        reading->contents->facts.symmetry = symmetry;
        return true;
    }
    return false;
}

static plu_status read_banner(plu_reading *reading, market_header *header) {
    plu_span rest = reading->lines.line;
    if (!take_banner(&rest)) return plu_lines_fail(&reading->lines, "a blank must follow %%%%MatrixMarket");
    plu_span object = plu_span_word(&rest);
    header->vector = plu_span_is(object, "vector");
    if (!header->vector && !plu_span_is(object, "matrix")) return refuse_word(&reading->lines, object, "matrix");
    plu_span storage = plu_span_word(&rest);
    header->array = plu_span_is(storage, "array");
    if (!header->array && !plu_span_is(storage, "coordinate"))
        return refuse_word(&reading->lines, storage, "coordinate or array");
    reading->contents->facts.format = "matrix-market";
    reading->contents->facts.storage = header->array ? "array" : "coordinate";
    const plu_span field = plu_span_word(&rest), symmetry = plu_span_word(&rest);
    if (plu_span_empty(symmetry) && take_symmetry(reading, field)) /* some programs leave the field out */
        return read_field(reading, plu_span_of(plu_span_is(field, "hermitian") ? "complex" : "real"));
    PLU_CHECK(read_field(reading, field));
    if (header->array && reading->contents->matrix.width == 0)
        return plu_lines_fail(&reading->lines, "an array cannot be a pattern");
    if (take_symmetry(reading, symmetry)) return PLU_OK;
    return refuse_word(&reading->lines, symmetry, "general, symmetric, skew-symmetric or hermitian");
}

static plu_status next_data_line(plu_lines *lines) {
    do PLU_CHECK(plu_lines_next(lines));
    while (plu_is_comment(plu_span_trim(lines->line)));
    return PLU_OK;
}

/* The first comment with a letter in it serves as the title. */
static plu_status skip_comments(plu_reading *reading) {
    for (;;) {
        PLU_CHECK(plu_lines_next(&reading->lines));
        plu_span text = plu_span_trim(reading->lines.line);
        if (!plu_is_comment(text)) return PLU_OK;
        while (text.begin < text.end && (unsigned char)*text.begin < '0') text.begin++;
        if (reading->contents->facts.title[0] == '\0') plu_reading_title(reading, text);
    }
}

static bool at_line_end(plu_span rest) {
    plu_span word = plu_span_word(&rest);
    return plu_span_empty(word) || plu_is_comment(word);
}

static int64_t array_count(int64_t rows, int64_t cols, plu_symmetry symmetry) {
    if (rows < 0 || cols < 0 || rows > INT32_MAX || cols > INT32_MAX) return 0; /* the size is refused later */
    if (symmetry == PLU_GENERAL) return rows * cols;
    return rows * (symmetry == PLU_SKEW_SYMMETRIC ? rows - 1 : rows + 1) / 2;
}

static plu_status read_size(plu_reading *reading, market_header *header) {
    plu_lines *lines = &reading->lines;
    int64_t rows = 0, cols = 1;
    PLU_CHECK(skip_comments(reading));
    if (lines->ended) return plu_lines_fail(lines, "the file ends before the line with the matrix's size");
    plu_span rest = lines->line;
    if (!plu_parse_integer(plu_span_word(&rest), &rows) ||
        (!header->vector && !plu_parse_integer(plu_span_word(&rest), &cols)) ||
        (!header->array && !plu_parse_integer(plu_span_word(&rest), &header->count)) || !at_line_end(rest))
        return plu_lines_fail(lines, "expected the numbers of rows%s%s, but found '%.*s'",
                              header->vector ? "" : ", columns", header->array ? "" : " and entries",
                              PLU_SHOW(plu_span_trim(lines->line)));
    if (header->array) header->count = array_count(rows, cols, reading->contents->facts.symmetry);
    PLU_CHECK(plu_reading_claim(reading, header->count, 2, "entries"));
    return plu_reading_size(reading, rows, cols, header->count);
}

/* An entry's line has up to two indices, and then up to two parts of a value. */
typedef struct {
    int indices, words;
} entry_layout;

enum { COMMENT_LINE = -1 };

/* Returns how many words are as they should be, counting the end of the line as one more. */
static int parse_entry(const void *rules, plu_span line, plu_token *tokens) {
    const entry_layout *layout = rules;
    for (int k = 0; k < layout->words; k++) {
        const plu_span word = tokens[k].text = plu_span_word(&line);
        if (k == 0 && plu_is_comment(word)) return COMMENT_LINE;
        if (k < layout->indices ? !plu_parse_integer(word, &tokens[k].whole) : !plu_parse_real(word, &tokens[k].real))
            return k;
    }
    return layout->words + at_line_end(line);
}

static plu_status take_index(const plu_reading *reading, const plu_parsed_line *line, int k, int32_t *index) {
    const plu_entries *matrix = &reading->contents->matrix;
    const plu_token *token = &line->tokens[k];
    const char *what = k == 0 ? "row" : "column";
    if (k < line->found)
        return plu_reading_index(reading, token->whole, k == 0 ? matrix->rows : matrix->cols, what, index);
    if (plu_span_empty(token->text)) return plu_lines_fail(&reading->lines, "the line ends before the %s index", what);
    return plu_lines_fail(&reading->lines, "the %s index '%.*s' is not a whole number", what, PLU_SHOW(token->text));
}

static plu_status take_value(plu_reading *reading, const entry_layout *layout, const plu_parsed_line *line,
                             double value[2]) {
    const plu_lines *lines = &reading->lines;
    for (int part = 0; part < 2 && layout->indices + part < layout->words; part++) {
        const plu_token *token = &line->tokens[layout->indices + part];
        if (plu_span_empty(token->text))
            return plu_lines_fail(lines, "the line ends before the %s", part == 0 ? "value" : "imaginary part");
        if (layout->indices + part == line->found)
            return plu_lines_fail(lines, "the value '%.*s' %s", PLU_SHOW(token->text), plu_real_fault(token->text));
        value[part] = token->real;
        plu_reading_note_value(reading, token->text);
    }
    if (line->found > layout->words) return PLU_OK;
    const plu_span rest = {line->tokens[layout->words - 1].text.end, line->text.end};
    return plu_lines_fail(lines, "'%.*s' follows the entry; a line holds one entry, and the banner says they are %s",
                          PLU_SHOW(plu_span_trim(rest)), reading->contents->facts.field);
}

/* An array runs down the columns, or down their parts in the lower triangle. */
static int32_t first_array_row(plu_symmetry symmetry, int32_t col) {
    if (symmetry == PLU_GENERAL) return 0;
    return symmetry == PLU_SKEW_SYMMETRIC ? col + 1 : col;
}

static plu_status read_entries(plu_reading *reading, const market_header *header) {
    plu_lines *lines = &reading->lines;
    plu_entries *matrix = &reading->contents->matrix;
    plu_symmetry symmetry = reading->contents->facts.symmetry;
    int32_t col = 0, row = first_array_row(symmetry, 0);
    const int indices = header->array ? 0 : header->vector ? 1 : 2;
    const entry_layout layout = {indices, indices + matrix->width};
    while (matrix->count < header->count) {
        double value[2] = {0, 0};
        if (plu_batch_is_spent(&reading->batch))
            PLU_CHECK(plu_batch_parse(&reading->batch, lines, header->count - matrix->count, layout.words, parse_entry,
                                      &layout));
        if (lines->ended)
            return plu_lines_fail(lines, "the file ends after %" PRId64 " of %" PRId64 " entries; it may be truncated",
                                  matrix->count, header->count);
        const plu_parsed_line *line = plu_batch_visit(&reading->batch, lines);
        if (line->found == COMMENT_LINE) continue;
        for (int k = 0; k < indices; k++) PLU_CHECK(take_index(reading, line, k, k == 0 ? &row : &col));
        PLU_CHECK(take_value(reading, &layout, line, value));
        PLU_CHECK(plu_reading_check_entry(reading, row, col, value));
        PLU_CHECK(plu_entries_add(reading->context, matrix, row, col, value));
        if (header->array && ++row == matrix->rows) row = first_array_row(symmetry, ++col);
    }
    return PLU_OK;
}

plu_status plu_read_market(plu_reading *reading) {
    market_header header = {0};
    PLU_CHECK(read_banner(reading, &header));
    PLU_CHECK(read_size(reading, &header));
    PLU_CHECK(read_entries(reading, &header));
    PLU_CHECK(next_data_line(&reading->lines));
    if (reading->lines.ended) return PLU_OK;
    return plu_lines_fail(&reading->lines,
                          "'%.*s' follows the last of the %" PRId64 " entries that the header declares",
                          PLU_SHOW(plu_span_trim(reading->lines.line)), header.count);
}
