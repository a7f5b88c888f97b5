/* fortran_block.c: see fortran_block.h. Many writers miss the columns that their own format names, so a line that
 * falls into just the right number of words is read by words. Any other is read by columns, as Fortran reads it,
 * except that a blank field is a fault and not a zero: it would hide a truncated line. */
#include "io/fortran_block.h"

#include <string.h>

enum { LONGEST_NUMBER = 128 };

static plu_span columns_of(plu_span line, const plu_field *field) {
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

static bool parse(const plu_fortran_block *block, plu_span text, const plu_field *field, double *value) {
    char digits[LONGEST_NUMBER];
    int64_t whole = 0;
    if (!remove_blanks(text, digits, &text)) return false;
    if (!block->whole) return plu_parse_fortran_real(text, field->rules, value);
    if (!plu_parse_integer(text, &whole)) return false;
    *value = (double)whole;
    return true;
}

/* Whole numbers that run together look like one, but a longer one than the field. */
static bool split_by_words(plu_fortran_block *block, const plu_field *fields, int count, plu_span *texts) {
    plu_span rest = block->reading->lines.line;
    for (int k = 0; k < count; k++) {
        texts[k] = plu_span_word(&rest);
        if (count > 1 && texts[k].end - texts[k].begin > fields[k].width &&
            !memchr(texts[k].begin, '.', (size_t)(texts[k].end - texts[k].begin)))
            return false;
        if (!parse(block, texts[k], &fields[k], &block->number[k])) return false;
    }
    return plu_span_empty(rest);
}

/* Returns how many fields could be read. */
static int split_by_columns(plu_fortran_block *block, const plu_field *fields, int count, plu_span *texts) {
    for (int k = 0; k < count; k++) {
        texts[k] = plu_span_trim(columns_of(block->reading->lines.line, &fields[k]));
        if (!parse(block, texts[k], &fields[k], &block->number[k])) return k;
    }
    return count;
}

static plu_status refuse_field(const plu_fortran_block *block, const plu_field *field, plu_span text) {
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
static plu_status check_implied_point(plu_fortran_block *block, const plu_field *field, plu_span text, double value) {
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

static bool ends_with_run(const plu_fortran_block *block, const plu_field *fields, int found) {
    plu_span line = block->reading->lines.line;
    return block->period > 0 && found > 0 && (block->taken + found) % block->period == 0 &&
           line.end - line.begin <= fields[found].offset;
}

static plu_status read_line(plu_fortran_block *block) {
    plu_lines *lines = &block->reading->lines;
    const plu_line_layout *layout = block->taken == 0 ? &block->format->first : &block->format->later;
    const plu_field *fields = layout->field;
    int count = (int)PLU_MIN(layout->count, block->total - block->taken);
    plu_span texts[PLU_FIELDS_MAX];
    PLU_CHECK(plu_lines_next(lines));
    if (lines->ended || count <= 0)
        return plu_lines_fail(lines, "the file ends after %" PRId64 " of %" PRId64 " %s; it may be truncated",
                              block->taken, block->total, block->things);
    int found = split_by_words(block, fields, count, texts) ? count : split_by_columns(block, fields, count, texts);
    if (found < count && !ends_with_run(block, fields, found)) return refuse_field(block, &fields[found], texts[found]);
    for (int k = 0; k < found; k++) PLU_CHECK(check_implied_point(block, &fields[k], texts[k], block->number[k]));
    for (int k = 0; k < found && !block->whole; k++) plu_reading_note_value(block->reading, texts[k]);
    block->next = 0, block->held = found;
    return PLU_OK;
}

plu_status plu_block_real(plu_fortran_block *block, double *value) {
    if (block->next == block->held) PLU_CHECK(read_line(block));
    *value = block->number[block->next++];
    block->taken++;
    return PLU_OK;
}

plu_status plu_block_integer(plu_fortran_block *block, int64_t *value) {
    double number = 0;
    PLU_CHECK(plu_block_real(block, &number));
    *value = (int64_t)number;
    return PLU_OK;
}
