/* table_cells.c: see table_cells.h. */
#include "io/table_cells.h"
#include "io/table_words.h"

#include <string.h>

enum { MOST_COLUMNS = 1 << 16, MOST_TITLE_LINES = 1000 };
static const char SEPARATORS[] = "\t;,| ";

/* ---- Lines ---- */

static plu_status read_lines(plu_context *context, plu_lines *lines, plu_table_contents *table) {
    int64_t used = 0, text_room = 0, row_room = 0;
    PLU_CHECK(plu_lines_refuse_binary(lines));
    for (;;) {
        PLU_CHECK(plu_lines_next(lines));
        if (lines->ended) return PLU_OK;
        PLU_CHECK(plu_grow(context, &table->text, &text_room, used + (lines->line.end - lines->line.begin) + 1, 1));
        PLU_CHECK(plu_grow(context, &table->rows, &row_room, table->lines + 1, sizeof *table->rows));
        table->rows[table->lines++] = (plu_table_row){used, lines->number};
        used = plu_copy_plain(lines->line, table->text + used) - table->text;
    }
}

static char *line_at(const plu_table_contents *table, int64_t line) { return table->text + table->rows[line].at; }

/* The quote that closes a cell, or the end of the line. */
static const char *closing_quote(const char *at) {
    while (*at && (*at != '"' || at[1] == '"')) at += *at == '"' ? 2 : 1;
    return at;
}

/* A spreadsheet's cell may hold line breaks, and is then in quotes. They become blanks. The separator is not known yet,
 * so any but a blank may stand before and after such a cell. */
static void join_quoted_lines(plu_table_contents *table) {
    if (table->lines == 0) return;
    char *end = strchr(line_at(table, table->lines - 1), '\0');
    for (char *at = table->text; (at = memchr(at, '"', (size_t)(end - at))); at++) {
        if (at > table->text && !strchr("\t;,|", at[-1])) continue;
        const char *close = closing_quote(at + 1);
        while (!*close && close < end) close = closing_quote(close + 1);
        if (close == end) break;
        if (!strchr("\t;,|", close[1])) continue;
        for (; at < close; at++)
            if (!*at) *at = ' ';
    }
    int64_t kept = 1;
    for (int64_t line = 1; line < table->lines; line++)
        if (!line_at(table, line)[-1]) table->rows[kept++] = table->rows[line];
    table->lines = kept;
}

/* ---- Cells ---- */

/* Fortran's exponent without a letter is not taken: in a table, 2024-03 is no number. */
bool plu_parse_cell(plu_span cell, char decimal_mark, double *value) {
    char plain[400];
    int64_t length = cell.end - cell.begin;
    if (length == 0 || length > (int64_t)sizeof plain) return false;
    for (int64_t k = 0; k < length; k++) {
        char c = cell.begin[k];
        if ((c == '.' || c == ',') && c != decimal_mark) return false;
        if ((c == '-' || c == '+') && k > 0 && !strchr("eEdD", cell.begin[k - 1])) return false;
        plain[k] = (char)(c == ',' ? '.' : c);
    }
    return plu_parse_real((plu_span){plain, plain + length}, value);
}

typedef struct {
    const char *next; /* NULL after the last cell */
    char separator;
    bool quoted, broken; /* of the last cell: it was in quotes; they did not close where it ends */
} cutter;

static bool parts(char c, char separator) { return separator == ' ' ? plu_is_blank(c) : c == separator; }

static const char *skip_padding(const char *at, char separator) {
    while (plu_is_blank(*at) && (separator == ' ' || *at != separator)) at++;
    return at;
}

/* The next cell, without its quotes; inner ones are still doubled. */
static plu_span cut(cutter *c) {
    const char *at = skip_padding(c->next, c->separator);
    c->quoted = *at == '"';
    c->broken = false;
    plu_span cell = {at += c->quoted, NULL};
    if (c->quoted)
        at = closing_quote(at);
    else
        while (*at && !parts(*at, c->separator)) at++;
    cell.end = at;
    if (c->quoted) {
        c->broken = *at != '"';
        at += !c->broken;
        if (c->separator != ' ') at = skip_padding(at, c->separator);
        c->broken |= *at && !parts(*at, c->separator);
    }
    c->next = *at && !c->broken ? at + 1 : NULL;
    return plu_span_trim(cell);
}

/* "#N/A" and "#17" are cells, so a comment needs a blank after its mark, or must have no separators. */
static bool holds_data(const char *line, char separator) {
    line = skip_padding(line, ' ');
    if (line[0] == '#' && (plu_is_blank(line[1]) || separator == ' ' || !strchr(line, separator))) return false;
    for (cutter c = {line, separator, false, false}; c.next;)
        if (!plu_span_empty(cut(&c))) return true;
    return false;
}

/* NumPy writes a header as a comment. */
static char *header_text(const plu_table_contents *table, int64_t line) {
    char *text = line_at(table, line), *first = text + strspn(text, " ");
    return (*first == '#' || *first == '%') && !strchr(";,\t|", first[1]) ? first + 1 : text;
}

/* 0 unless the line names a column x. Then 2 if a number or a unit is below it, or there are no data; else 1. */
static int header_likeness(const plu_table_contents *table, int64_t line, char separator) {
    cutter c = {header_text(table, line), separator, false, false};
    int x = 0;
    for (; !plu_names_column(cut(&c), "x"); x++)
        if (!c.next) return 0;
    if (c.broken) return 0;
    while (++line < table->lines && !holds_data(line_at(table, line), separator)) continue;
    if (line == table->lines) return 2;
    plu_span cell = {NULL, NULL};
    double value;
    for (c.next = line_at(table, line); c.next && x >= 0; x--) cell = cut(&c);
    return x < 0 && (plu_parse_cell(cell, '.', &value) || plu_parse_cell(cell, ',', &value) || plu_is_length_unit(cell))
               ? 2
               : 1;
}

/* A title or a comment can name an x too, so the likeliest line wins; among equals, the last before the data. */
static plu_status find_header(plu_context *context, plu_table_contents *table, int64_t *header) {
    int best = 0;
    for (int64_t line = 0; line < PLU_MIN(table->lines, MOST_TITLE_LINES); line++) {
        if (best == 2 && holds_data(line_at(table, line), table->separator)) break;
        for (const char *separator = SEPARATORS; *separator; separator++) {
            int likeness = header_likeness(table, line, *separator);
            if (likeness > best || (likeness > 0 && likeness == best && line > *header && *separator != ' ')) {
                best = likeness;
                *header = line;
                table->separator = *separator;
            }
        }
    }
    if (best > 0) return PLU_OK;
    if (table->lines == 0) return plu_fail(context, PLU_ERR_FILE, "%s: the file is empty", table->path);
    return plu_table_fail(context, table, table->rows[0].number, "%s",
                          "no header names a column x; put a line such as \"x,y,z,name\" above the numbers");
}

/* Ends a cell with a zero, where it stands, and undoes its doubled quotes. */
static const char *detach(plu_span cell, bool quoted) {
    char *to = (char *)cell.begin;
    for (const char *at = cell.begin; at < cell.end; at += quoted && *at == '"' ? 2 : 1) *to++ = *at;
    *to = '\0';
    return cell.begin;
}

/* Fills a row of cells. Those that the line lacks are empty, and any further ones must be. Between blanks there is no
 * telling which cell is lacking. */
static plu_status cut_line(plu_context *context, plu_table_contents *table, const char *line, int64_t number,
                           const char **cells) {
    cutter c = {line, table->separator, false, false};
    for (int64_t k = 0; k < table->columns || c.next; k++) {
        bool present = c.next;
        if (!present && table->separator == ' ')
            return plu_table_fail(context, table, number, "there are %" PRId64 " cells, and the header has %d names", k,
                                  table->columns);
        plu_span cell = present ? cut(&c) : plu_span_of("");
        if (c.broken)
            return plu_table_fail(context, table, number, "the quotes of cell %" PRId64 " do not close at its end",
                                  k + 1);
        if (k < table->columns)
            cells[k] = present ? detach(cell, c.quoted) : "";
        else if (!plu_span_empty(cell))
            return plu_table_fail(context, table, number, "there are more cells than the header's %d names%s",
                                  table->columns,
                                  table->separator == ',' ? "; with decimal commas, part the cells by semicolons" : "");
    }
    return PLU_OK;
}

static bool repeats_header(const plu_table_contents *table, const char **cells) {
    for (int k = 0; k < table->columns; k++)
        if (strcmp(cells[k], table->cells[k]) != 0) return false;
    return true;
}

static plu_status cut_rows(plu_context *context, plu_table_contents *table, int64_t header) {
    int64_t rows = 0, room = 0;
    for (cutter c = {header_text(table, header), table->separator, false, false}; c.next && rows <= MOST_COLUMNS;) {
        rows++;
        if (!plu_span_empty(cut(&c))) table->columns = (int)rows;
    }
    if (rows > MOST_COLUMNS)
        return plu_table_fail(context, table, table->rows[header].number, "there are more than %d columns",
                              MOST_COLUMNS);
    rows = 0;
    for (int64_t line = header; line < table->lines; line++) {
        const char *text = line == header ? header_text(table, line) : line_at(table, line);
        if (line > header && !holds_data(text, table->separator)) continue;
        PLU_CHECK(plu_grow(context, &table->cells, &room, (rows + 1) * table->columns, sizeof *table->cells));
        const char **cells = table->cells + rows * table->columns;
        PLU_CHECK(cut_line(context, table, text, table->rows[line].number, cells));
        if (rows == 0 || !repeats_header(table, cells)) table->rows[rows++] = table->rows[line];
    }
    table->lines = rows;
    return PLU_OK;
}

plu_status plu_table_read_cells(plu_context *context, plu_lines *lines, plu_table_contents *contents) {
    int64_t header = 0;
    PLU_CHECK(read_lines(context, lines, contents));
    join_quoted_lines(contents);
    PLU_CHECK(find_header(context, contents, &header));
    return cut_rows(context, contents, header);
}
