/* number_rows.c: see number_rows.h. */
#include "io/number_rows.h"

typedef struct {
    char separator; /* a blank stands for any run of them */
    int width;
    bool has_point; /* some number so far has one; looked for only between commas */
} row_layout;

enum { NO_DATA = -1 };

static bool has(plu_span text, char c) { return memchr(text.begin, c, (size_t)(text.end - text.begin)); }

static plu_span without_comment(plu_span line) {
    const char *end = line.begin;
    while (end < line.end && *end != '%' && *end != '#') end++;
    return plu_span_trim((plu_span){line.begin, end});
}

/* In "1 2 3,5" the comma is a decimal one, which is refused later. */
static char find_separator(plu_span line) {
    line = without_comment(line);
    if (has(line, ';')) return ';';
    const plu_span word = plu_span_word(&line), next = plu_span_word(&line);
    if (plu_span_empty(next)) return has(word, ',') ? ',' : ' ';
    return word.end[-1] == ',' || *next.begin == ',' ? ',' : ' ';
}

static plu_span cut_cell(plu_span *rest, char separator) {
    if (separator == ' ') return plu_span_word(rest);
    const char *begin = rest->begin, *end = memchr(begin, separator, (size_t)(rest->end - begin));
    rest->begin = end ? end + 1 : rest->end;
    const plu_span cell = plu_span_trim((plu_span){begin, end ? end : rest->end});
    const bool quoted = cell.end - cell.begin >= 2 && *cell.begin == '"' && cell.end[-1] == '"';
    return (plu_span){cell.begin + quoted, cell.end - quoted};
}

/* A spreadsheet pads short and empty rows with separators. */
static plu_span cells_of(plu_span line, char separator) {
    line = without_comment(line);
    while (line.end > line.begin && (line.end[-1] == separator || plu_is_blank(line.end[-1]))) line.end--;
    return line;
}

static int count_cells(plu_span line, char separator) {
    int count = 0;
    for (line = cells_of(line, separator); !plu_span_empty(line); count++) (void)cut_cell(&line, separator);
    return count;
}

bool plu_starts_with_number(plu_span line) {
    double value = 0;
    plu_span cells = without_comment(line);
    return plu_parse_real(cut_cell(&cells, find_separator(line)), &value);
}

/* Returns how many cells are numbers, counting the end of the line as one more. */
static int parse_row(const void *rules, plu_span line, plu_token *tokens) {
    const row_layout *layout = rules;
    line = cells_of(line, layout->separator);
    if (plu_span_empty(line)) return NO_DATA;
    for (int k = 0; k < layout->width; k++) {
        tokens[k].text = cut_cell(&line, layout->separator);
        if (!plu_parse_real(tokens[k].text, &tokens[k].real)) return k;
    }
    return layout->width + plu_span_empty(line);
}

static plu_status take_row(plu_reading *reading, row_layout *layout, plu_number_rows *rows) {
    plu_lines *lines = &reading->lines;
    const plu_parsed_line *line = plu_batch_visit(&reading->batch, lines);
    if (line->found == NO_DATA) return PLU_OK;
    if (line->found <= layout->width) {
        const int count = count_cells(line->text, layout->separator);
        if (line->found == PLU_MIN(count, layout->width))
            return plu_lines_fail(lines, "the line has %d numbers, and the one before has %d", count, layout->width);
        const plu_span cell = line->tokens[line->found].text;
        return plu_lines_fail(lines, "the value '%.*s' %s", PLU_SHOW(cell), plu_real_fault(cell));
    }
    if (layout->separator == ',' && !layout->has_point) layout->has_point = has(without_comment(line->text), '.');
    plu_reading_note_value(reading, line->tokens[layout->width - 1].text);
    PLU_CHECK(PLU_MAKE_ROOM(reading->context, rows->numbers, layout->width));
    for (int k = 0; k < layout->width; k++) rows->numbers.item[rows->numbers.count++] = line->tokens[k].real;
    return PLU_APPEND(reading->context, rows->lines, line->number);
}

/* Reads up to `most` lines, from the next one that has cells, whose width the others must have. */
static plu_status read_rows(plu_reading *reading, row_layout *layout, int64_t most, plu_number_rows *rows) {
    plu_lines *lines = &reading->lines;
    do {
        PLU_CHECK(plu_lines_next(lines));
        if (lines->ended) return PLU_OK;
    } while (count_cells(lines->line, layout->separator) == 0);
    layout->width = count_cells(lines->line, layout->separator);
    lines->again = true;
    for (; most > 0 && !lines->ended; most -= reading->batch.lines.count) {
        PLU_CHECK(plu_batch_parse(&reading->batch, lines, most, layout->width, parse_row, layout));
        while (!plu_batch_is_spent(&reading->batch)) PLU_CHECK(take_row(reading, layout, rows));
    }
    return PLU_OK;
}

plu_status plu_read_number_rows(plu_reading *reading, plu_number_rows *rows) {
    plu_lines *lines = &reading->lines;
    row_layout layout = {.separator = find_separator(lines->line)};
    lines->again = true;
    PLU_CHECK(read_rows(reading, &layout, 1, rows));
    rows->first_width = layout.width;
    PLU_CHECK(read_rows(reading, &layout, INT64_MAX, rows));
    rows->width = layout.width;
    if (layout.separator != ',' || rows->width != 2 || layout.has_point) return PLU_OK;
    lines->number = rows->lines.item[0];
    return plu_lines_fail(lines, "the commas may mark decimals or part two columns; use decimal points, or blanks");
}

void plu_number_rows_free(plu_context *context, plu_number_rows *rows) {
    plu_free(context, rows->numbers.item);
    plu_free(context, rows->lines.item);
}
