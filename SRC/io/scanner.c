/* scanner.c: see scanner.h. */
#include "io/scanner.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

void plu_scan_fail(plu_scanner *s, const char *format, ...) {
    char cause[PLU_MESSAGE_MAX];
    va_list arguments;
    if (!plu_scanning(s)) return;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    int64_t line = PLU_MAX(s->line, 1);
    for (const char *at = s->begin; s->line == 0 && at + 1 < s->at; at++) line += *at == '\n';
    plu_lines_message(s->file, line, "%s", cause);
    s->status = PLU_ERR_FILE;
}

plu_span plu_scan_word(plu_scanner *s) {
    plu_span rest = {s->at, plu_scanning(s) ? s->end : s->at}, word = plu_span_word(&rest);
    s->at = rest.begin;
    return word;
}

bool plu_scan_is(plu_scanner *s, const char *word) {
    const char *before = s->at;
    if (plu_span_is(plu_scan_word(s), word)) return true;
    s->at = before;
    return false;
}

plu_span plu_scan_line(plu_scanner *s) {
    plu_span line = {s->at, s->at};
    if (!plu_scanning(s)) return line;
    while (line.end < s->end && *line.end != s->file->newline) line.end++;
    s->at = line.end + (line.end < s->end);
    return plu_span_trim(line);
}

static void fail_at_end(plu_scanner *s) { plu_scan_fail(s, "the data end early; is the file truncated?"); }

void plu_scan_skip(plu_scanner *s, int64_t bytes) {
    if (bytes < 0 || bytes > s->end - s->at) fail_at_end(s);
    if (plu_scanning(s)) s->at += bytes;
}

static double stored_number(plu_scanner *s, plu_stored_as as) {
    const unsigned char *bytes = (const unsigned char *)s->at;
    uint64_t bits = 0, sign = (uint64_t)1 << (8 * PLU_MAX(as.bytes, 1) - 1);
    plu_scan_skip(s, as.bytes);
    if (!plu_scanning(s)) return 0;
    for (int k = 0; k < as.bytes; k++) bits = bits << 8 | bytes[s->big_endian ? k : as.bytes - 1 - k];
    if (as.kind != PLU_FLOATING) return as.kind == PLU_SIGNED ? (double)(int64_t)((bits ^ sign) - sign) : (double)bits;
    const union {
        uint64_t bits;
        double value;
    } wide = {bits};
    const union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    return as.bytes == 8 ? wide.value : (double)narrow.value;
}

static double written_number(plu_scanner *s) {
    plu_span word = plu_scan_word(s), bare = word;
    double value = 0;
    if (plu_span_empty(word)) {
        fail_at_end(s);
        return 0;
    }
    if (plu_parse_real(word, &value)) return value;
    bare.begin += *bare.begin == '-';
    if (plu_span_is(bare, "nan") || plu_span_is(bare, "inf")) return NAN;
    plu_scan_fail(s, "\"%.*s\" %s", PLU_SHOW(word), plu_real_fault(word));
    return 0;
}

double plu_scan_real(plu_scanner *s, plu_stored_as as) { return s->binary ? stored_number(s, as) : written_number(s); }

int64_t plu_scan_integer(plu_scanner *s, plu_stored_as as) {
    double number = plu_scan_real(s, as);
    if (fabs(number) < 0x1p53 && number == floor(number)) return (int64_t)number;
    plu_scan_fail(s, "%g is not a whole number, or too large", number);
    return 0;
}

int64_t plu_scan_index(plu_scanner *s, double number, int64_t bound, const char *what) {
    if (number >= 0 && number < (double)bound && number == floor(number)) return (int64_t)number;
    plu_scan_fail(s, "%s is %.15g, and not one of 0 to %" PRId64, what, number, bound - 1);
    return 0;
}

int32_t plu_scan_count(plu_scanner *s, plu_stored_as as) {
    return (int32_t)plu_scan_index(s, plu_scan_real(s, as), INT32_MAX, "a count");
}

int32_t plu_scan_written_count(plu_scanner *s) {
    return (int32_t)plu_scan_index(s, written_number(s), INT32_MAX, "a count");
}

void plu_scan_reals(plu_scanner *s, plu_stored_as as, int64_t count, plu_reals *reals) {
    reals->count = 0;
    while (reals->count < count && PLU_SCAN_APPEND(s, *reals, plu_scan_real(s, as))) continue;
}
