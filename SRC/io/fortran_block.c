/* fortran_block.c: see fortran_block.h. Many writers miss the columns that their own format names, so a line that
 * falls into just the right number of words is read by words. Any other is read by columns, as Fortran reads it,
 * except that a blank field is a fault and not a zero: it would hide a truncated line. */
#include "io/fortran_block.h"

#include <string.h>

enum { LONGEST_NUMBER = 128 };

static plu_span columns_of(plu_span line, const plu_fortran_field *field) {
    ptrdiff_t length = line.end - line.begin;
    return (plu_span){line.begin + PLU_MIN(field->offset, length),
                      line.begin + PLU_MIN(field->offset + field->width, length)};
}

/* Fortran ignores all blanks in a field. Only those beside a sign or in an exponent are taken as meant. */
static bool remove_blanks(plu_span text, char digits[LONGEST_NUMBER], plu_span *packed) {
    char *to = digits;
    if (text.end - text.begin > LONGEST_NUMBER) return false;
    for (const char *at = text.begin; at < text.end; at++) {
        if (!plu_is_blank(*at))
            *to++ = *at;
        else if (to > digits && (to[-1] == '.' || (to[-1] >= '0' && to[-1] <= '9')) && at + 1 < text.end &&
                 !plu_is_blank(at[1]) && plu_lower(at[1]) != 'e' && plu_lower(at[1]) != 'd')
            return false;
    }
    *packed = (plu_span){digits, to};
    return true;
}

static bool parse(const plu_fortran_block *block, plu_span text, const plu_fortran_field *field, double *value) {
    char digits[LONGEST_NUMBER];
    int64_t whole = 0;
    if (!remove_blanks(text, digits, &text)) return false;
    if (!block->whole) return plu_parse_fortran_real(text, field->rules, value);
    if (!plu_parse_integer(text, &whole)) return false;
    *value = (double)whole;
    return true;
}

/* The next line's fields. */
static const plu_fortran_field *fields_of(const plu_fortran_block *block, int *count) {
    const plu_line_layout *layout = block->taken == 0 ? &block->format->first : &block->format->later;
    *count = (int)PLU_MIN(layout->count, block->total - block->taken);
    return layout->field;
}

/* Whole numbers that run together look like one, but a longer one than the field. */
static bool split_by_words(const plu_fortran_block *block, plu_span rest, plu_token *tokens) {
    int count = 0;
    const plu_fortran_field *fields = fields_of(block, &count);
    for (int k = 0; k < count; k++) {
        const plu_span word = tokens[k].text = plu_span_word(&rest);
        if (count > 1 && word.end - word.begin > fields[k].width &&
            !memchr(word.begin, '.', (size_t)(word.end - word.begin)))
            return false;
        if (!parse(block, word, &fields[k], &tokens[k].real)) return false;
    }
    return plu_span_empty(rest);
}

/* Returns how many fields could be read. */
static int parse_line(const void *block, plu_span line, plu_token *tokens) {
    int count = 0;
    const plu_fortran_field *fields = fields_of(block, &count);
    if (split_by_words(block, line, tokens)) return count;
    for (int k = 0; k < count; k++) {
        tokens[k].text = plu_span_trim(columns_of(line, &fields[k]));
        if (!parse(block, tokens[k].text, &fields[k], &tokens[k].real)) return k;
    }
    return count;
}

static plu_status refuse_field(const plu_fortran_block *block, const plu_fortran_field *field, plu_span text) {
    const plu_lines *lines = &block->reading->lines;
    if (plu_span_empty(text))
        return plu_lines_fail(lines, "columns %d to %d are blank, where the format %s puts one of the %s",
                              field->offset + 1, field->offset + field->width, block->format->text, block->things);
    return plu_lines_fail(lines, "'%.*s' in columns %d to %d %s; the %s have the format %s", PLU_SHOW(text),
                          field->offset + 1, field->offset + field->width,
                          block->whole ? "is not a whole number" : plu_real_fault(text), block->things,
                          block->format->text);
}

/* Fortran reads 15 under E12.4 as 0.0015. That is meant where it fills its field from the right, as a program would
 * write it; elsewhere it may well be a typed 15. */
static plu_status check_implied_point(plu_fortran_block *block, const plu_fortran_field *field, plu_span text,
                                      double value) {
    plu_reading *reading = block->reading;
    if (block->whole || field->rules.decimals == 0 || value == 0 ||
        memchr(text.begin, '.', (size_t)(text.end - text.begin)))
        return PLU_OK;
    if (text.end - reading->lines.line.begin != field->offset + field->width)
        return plu_lines_fail(&reading->lines,
                              "'%.*s' has no decimal point, so the format %s would divide it by 10^%d; write the point",
                              PLU_SHOW(text), block->format->text, field->rules.decimals);
    plu_reading_warn(reading, "a value has no decimal point, so the format places one, as it does in Fortran");
    return PLU_OK;
}

static bool ends_with_run(const plu_fortran_block *block, const plu_fortran_field *fields, int found) {
    plu_span line = block->reading->lines.line;
    return block->period > 0 && found > 0 && (block->taken + found) % block->period == 0 &&
           line.end - line.begin <= fields[found].offset;
}

static plu_status read_line(plu_fortran_block *block) {
    plu_lines *lines = &block->reading->lines;
    plu_batch *batch = &block->reading->batch;
    int count = 0;
    const plu_fortran_field *fields = fields_of(block, &count);
    if (count > 0 && plu_batch_is_spent(batch)) {
        /* The first line has its own layout, and the last may be short. Those between are alike. */
        const int64_t alike = block->taken == 0 ? 1 : (block->total - block->taken) / count;
        PLU_CHECK(plu_batch_parse(batch, lines, alike, count, parse_line, block));
    }
    if (lines->ended || count <= 0)
        return plu_lines_fail(lines, "the file ends after %" PRId64 " of %" PRId64 " %s; it may be truncated",
                              block->taken, block->total, block->things);
    const plu_parsed_line *line = plu_batch_visit(batch, lines);
    const plu_token *tokens = line->tokens;
    const int found = line->found;
    if (found < count && !ends_with_run(block, fields, found))
        return refuse_field(block, &fields[found], tokens[found].text);
    for (int k = 0; k < found; k++) PLU_CHECK(check_implied_point(block, &fields[k], tokens[k].text, tokens[k].real));
    for (int k = 0; k < found && !block->whole; k++) plu_reading_note_value(block->reading, tokens[k].text);
    block->tokens = tokens;
    block->next = 0;
    block->held = found;
    return PLU_OK;
}

plu_status plu_block_real(plu_fortran_block *block, double *value) {
    if (block->next == block->held) PLU_CHECK(read_line(block));
    *value = block->tokens[block->next++].real;
    block->taken++;
    return PLU_OK;
}

plu_status plu_block_integer(plu_fortran_block *block, int64_t *value) {
    double number = 0;
    PLU_CHECK(plu_block_real(block, &number));
    *value = (int64_t)number;
    return PLU_OK;
}
