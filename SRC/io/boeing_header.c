/* boeing_header.c: see boeing_header.h. The header is read by words, since its columns are often off, and its line
 * counts are not used, since they are often wrong. */
#include "io/boeing_header.h"

#include <string.h>

enum { MOST_COUNTS = 5 };

/* Returns how many whole numbers start the text, up to `most`. */
static int read_counts(plu_span text, int64_t *counts, int most) {
    int found = 0;
    while (found < most && plu_parse_integer(plu_span_word(&text), &counts[found])) found++;
    return found;
}

static bool is_one_of(char letter, const char *letters) { return letter != '\0' && strchr(letters, plu_lower(letter)); }

bool plu_is_boeing_type_line(plu_span line) {
    plu_span type = plu_span_word(&line);
    return type.end - type.begin == 3 && is_one_of(type.begin[0], "rcipq") && is_one_of(type.begin[1], "ushzr") &&
           is_one_of(type.begin[2], "ae");
}

/* Moves to the line with the type. Before it come the line counts, and a title unless that is blank. */
static plu_status find_type_line(plu_reading *reading) {
    plu_lines *lines = &reading->lines;
    int64_t counts[MOST_COUNTS], first_line = lines->number;
    int found = read_counts(lines->line, counts, MOST_COUNTS);
    plu_reading_title(reading, lines->line);
    PLU_CHECK(plu_lines_next(lines));
    if (found >= 3 && plu_is_boeing_type_line(lines->line)) {
        reading->contents->facts.title[0] = '\0';
    } else {
        found = read_counts(lines->line, counts, MOST_COUNTS);
        PLU_CHECK(plu_lines_next(lines));
    }
    reading->contents->facts.format = found == MOST_COUNTS ? "harwell-boeing" : "rutherford-boeing";
    if (plu_is_boeing_type_line(lines->line)) return PLU_OK;
    if (found >= 4 && lines->ended)
        return plu_lines_fail(lines, "the file ends within the header; it may be truncated");
    if (found >= 4 && plu_lower(*plu_span_trim(lines->line).begin) >= 'a')
        return plu_lines_fail(lines, "expected a Harwell-Boeing type such as RUA, but found '%.*s'",
                              PLU_SHOW(plu_span_trim(lines->line)));
    lines->number = first_line;
    return plu_lines_fail(lines,
                          "this is no matrix file: it starts with neither numbers, a '%%%%MatrixMarket' banner nor a "
                          "Harwell-Boeing header; a title above plain numbers needs a leading '%%' or '#'");
}

static void take_type(plu_reading *reading, const char type[3], plu_boeing_header *header) {
    plu_facts *facts = &reading->contents->facts;
    const char kind = plu_lower(type[0]);
    const int width = kind == 'c' ? 2 : kind == 'r' || kind == 'i' ? 1 : 0;
    facts->field = kind == 'r' ? "real" : kind == 'i' ? "integer" : kind == 'c' ? "complex" : "pattern";
    reading->contents->matrix.width = width;
    switch (plu_lower(type[1])) {
    case 's': facts->symmetry = PLU_SYMMETRIC; break;
    case 'h': facts->symmetry = PLU_HERMITIAN; break;
    case 'z': facts->symmetry = PLU_SKEW_SYMMETRIC; break;
    default: facts->symmetry = PLU_GENERAL;
    }
    header->elemental = plu_lower(type[2]) == 'e';
    facts->storage = header->elemental ? "elemental" : "assembled";
    reading->contents->rhs.width = PLU_MAX(width, 1);
}

static plu_status read_type_line(plu_reading *reading, plu_boeing_header *header) {
    plu_span rest = reading->lines.line, type = plu_span_word(&rest);
    int64_t size[3];
    take_type(reading, type.begin, header);
    if (header->elemental && plu_lower(type.begin[1]) == 'r')
        return plu_lines_fail(&reading->lines, "rectangular elements (type %.*s) are not supported", PLU_SHOW(type));
    if (read_counts(rest, size, 3) < 3)
        return plu_lines_fail(&reading->lines, "the numbers of rows, columns and entries must follow the type");
    header->lists = size[1];
    header->indices = size[2];
    PLU_CHECK(plu_reading_claim(reading, header->indices, 1, "entries"));
    PLU_CHECK(plu_reading_claim(reading, header->lists, 1, header->elemental ? "elements" : "columns"));
    return plu_reading_size(reading, size[0], header->elemental ? size[0] : size[1], header->indices);
}

/* Takes the next text in balanced parentheses, or all that is left of one that is not closed. */
static plu_span take_parenthesized(plu_span *rest) {
    while (rest->begin < rest->end && *rest->begin != '(') rest->begin++;
    const char *first = rest->begin;
    for (int depth = 0; rest->begin < rest->end;) {
        char c = *rest->begin++;
        depth += (c == '(') - (c == ')');
        if (depth == 0) break;
    }
    return (plu_span){first, rest->begin};
}

static plu_status read_format(const plu_lines *lines, plu_span *rest, const char *things, plu_fortran_format *format) {
    plu_span text = take_parenthesized(rest);
    if (plu_span_empty(text)) return plu_lines_fail(lines, "the Fortran format of the %s is missing", things);
    if (plu_parse_fortran_format(text, format)) return PLU_OK;
    return plu_lines_fail(lines,
                          "the format %.*s of the %s is not understood; it may hold up to %d I, F, E, D or G fields, "
                          "with nX, kP and groups",
                          PLU_SHOW(text), things, PLU_FIELDS_MAX);
}

static plu_status read_format_line(plu_reading *reading, plu_boeing_header *header) {
    plu_lines *lines = &reading->lines;
    PLU_CHECK(plu_lines_next(lines));
    plu_span rest = lines->line;
    PLU_CHECK(read_format(lines, &rest, "pointers", &header->pointer_format));
    PLU_CHECK(read_format(lines, &rest, "indices", &header->index_format));
    if (reading->contents->matrix.width > 0) PLU_CHECK(read_format(lines, &rest, "values", &header->value_format));
    /* Whether this one is needed shows only on the next line. */
    if (!plu_parse_fortran_format(take_parenthesized(&rest), &header->rhs_format)) header->rhs_format.first.count = 0;
    return PLU_OK;
}

/* The line starts with up to three letters, of which the second may be a blank. */
static plu_status read_rhs_line(plu_reading *reading, plu_boeing_header *header) {
    plu_lines *lines = &reading->lines;
    int64_t size[2] = {0, 0};
    PLU_CHECK(plu_lines_next(lines));
    plu_span rest = plu_span_trim(lines->line);
    lines->again = plu_span_empty(rest) || !is_one_of(*rest.begin, "fm");
    if (lines->again) return PLU_OK;
    header->sparse_rhs = plu_lower(*rest.begin) == 'm';
    for (int k = 0; k < 3 && rest.begin < rest.end && (*rest.begin < '0' || *rest.begin > '9'); k++)
        header->extra_vectors += is_one_of(*rest.begin++, "gx");
    if (read_counts(rest, size, 2) < (header->sparse_rhs && !header->elemental ? 2 : 1))
        return plu_lines_fail(lines, "the numbers of right-hand sides and of their entries must follow their type");
    PLU_CHECK(plu_reading_claim(reading, size[0], 1, "right-hand sides"));
    header->rhs_indices = header->sparse_rhs && !header->elemental ? size[1] : 0;
    PLU_CHECK(plu_reading_claim(reading, header->rhs_indices, 1, "entries of right-hand sides"));
    reading->contents->rhs.cols = (int32_t)size[0];
    reading->contents->facts.format = "harwell-boeing";
    if (size[0] > 0 && header->rhs_format.first.count == 0)
        return plu_lines_fail(lines, "there are right-hand sides, but the line above has no usable format for them");
    return PLU_OK;
}

plu_status plu_read_boeing_header(plu_reading *reading, plu_boeing_header *header) {
    PLU_CHECK(find_type_line(reading));
    PLU_CHECK(read_type_line(reading, header));
    PLU_CHECK(read_format_line(reading, header));
    return read_rhs_line(reading, header);
}
