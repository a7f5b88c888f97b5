/* lines.h: reads a text file line by line, and words messages as "PATH:LINE: cause".
 * Compression, UTF-16, a byte-order mark, the kind of line end and a missing final one make no difference. */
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

/* The buffer then shows the start of the file. The path must outlast the reader. Close it even if this fails. */
plu_status plu_lines_start(plu_context *context, const char *path, plu_lines *lines);
plu_status plu_lines_start_member(plu_unpacker *archive, const char *path, plu_lines *lines);
/* Refuses archives and other binary files by name. */
plu_status plu_lines_refuse_binary(const plu_lines *lines);
/* In place of any line: all the bytes of a reader that has been started. They last until it is closed. */
plu_status plu_lines_read_all(plu_lines *lines, plu_span *all);
/* Moves to the next line that is not blank, or sets `ended`. */
plu_status plu_lines_next(plu_lines *lines);
/* The same if all of that line is in memory, so that the lines before it stay valid. Otherwise false, with no change.
 */
bool plu_lines_next_in_memory(plu_lines *lines);
/* Whether the file has no byte from this place in the current line on, not even a line end. */
static inline bool plu_lines_end_at(const plu_lines *lines, const char *at) {
    return lines->drained && at == lines->buffer + lines->filled;
}
void plu_lines_close(plu_lines *lines); /* accepts a zeroed reader */

void plu_lines_message(const plu_lines *lines, int64_t number, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Writes a message about the current line, and has PLU_ERR_FILE as its value. */
#define plu_lines_fail(lines, ...) (plu_lines_message((lines), (lines)->number, __VA_ARGS__), PLU_ERR_FILE)
