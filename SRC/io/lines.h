/* lines.h: reads a text file line by line, and words messages as "PATH:LINE: cause".
 * Gzip, UTF-16, a byte-order mark, the kind of line end and a missing final one make no difference. */
#pragma once
#include "io/input.h"
#include "io/number.h"

enum { PLU_LINE_MAX = 1 << 24 };

typedef struct {
    plu_input input;
    plu_span line;  /* without its line end and trailing blanks; valid until the next line is read */
    int64_t number; /* of that line, from 1; at the end, of the last one */
    bool ended;     /* there was no further line */
    bool again;     /* set this to have the next call give the same line */
    char newline, *buffer;
    size_t capacity, next, filled;
    bool drained;
} plu_lines;

/* Refuses archives and other binary files by name. The path must outlast the reader. Close it even if this fails. */
plu_status plu_lines_open(plu_context *context, const char *path, plu_lines *lines);
/* The same in two steps, between which the buffer shows the start of the file. */
plu_status plu_lines_start(plu_context *context, const char *path, plu_lines *lines);
plu_status plu_lines_refuse_binary(const plu_lines *lines);
/* In place of any line: all the bytes of a reader that has been started. They last until it is closed. */
plu_status plu_lines_read_all(plu_lines *lines, plu_span *all);
/* Moves to the next line that is not blank, or sets `ended`. */
plu_status plu_lines_next(plu_lines *lines);
/* Whether the file has no byte from this place in the current line on, not even a line end. */
static inline bool plu_lines_end_at(const plu_lines *lines, const char *at) {
    return lines->drained && at == lines->buffer + lines->filled;
}
void plu_lines_close(plu_lines *lines); /* accepts a zeroed reader */

void plu_lines_message(const plu_lines *lines, int64_t number, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Writes a message about the current line, and has PLU_ERR_FILE as its value. */
#define plu_lines_fail(lines, ...) (plu_lines_message((lines), (lines)->number, __VA_ARGS__), PLU_ERR_FILE)

static inline bool plu_is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
static inline bool plu_span_empty(plu_span text) { return text.begin == text.end; }
/* Not tolower, which follows the locale. */
static inline char plu_lower(char c) { return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c); }

static inline plu_span plu_span_trim(plu_span text) {
    while (text.begin < text.end && plu_is_blank(*text.begin)) text.begin++;
    while (text.begin < text.end && plu_is_blank(text.end[-1])) text.end--;
    return text;
}

/* Takes the first word off the text. It is empty if there is none. */
static inline plu_span plu_span_word(plu_span *text) {
    const char *at = text->begin, *end = text->end;
    while (at < end && plu_is_blank(*at)) at++;
    const char *first = at;
    while (at < end && !plu_is_blank(*at)) at++;
    text->begin = at;
    return (plu_span){first, at};
}

/* Whether the text is this lower-case word, in any letter case. */
bool plu_span_is(plu_span text, const char *word);
