/* lines.c: see lines.h. */
#include "io/lines.h"
#include "base/list.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { PIECE = 2 * PLU_INPUT_CHUNK, LARGEST_BLOCK = 1 << 20, PATH_SHOWN = 200, END_OF_DOS_FILE = 0x1a };

#ifdef PLU_HAVE_ARCHIVE
#define UNPACK_IT " within another packing; unpack it first"
#else
#define UNPACK_IT ", and PanelLU was built without libarchive; unpack it first"
#endif

/* Text that was copied from a web page has these, and they look like blanks. */
static bool has_no_break_space(plu_span line) {
    for (const char *at = line.begin; at < line.end; at++)
        if (at > line.begin && at[-1] == '\xc2' && *at == '\xa0') return true;
    return false;
}

void plu_lines_message(const plu_lines *lines, int64_t number, const char *format, ...) {
    char cause[PLU_MESSAGE_MAX];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    for (char *at = cause; *at; at++) /* it may quote the file, and may be shown on a terminal */
        if ((unsigned char)*at < ' ' || *at == 0x7f) *at = *at == '\t' ? ' ' : '?';
    const char *path = lines->input.path;
    size_t length = strlen(path);
    plu_set_message(lines->input.context, "%s%s:%" PRId64 ": %s%s", length > PATH_SHOWN ? "..." : "",
                    length > PATH_SHOWN ? path + length - PATH_SHOWN : path, PLU_MAX(number, 1), cause,
                    number == lines->number && has_no_break_space(lines->line) ? " (the line holds a no-break space)"
                                                                               : "");
}

/* Moves the unfinished line to the front, and reads on behind it. The buffer grows until it holds enough lines for
 * several threads, so that a small file takes little memory. */
static plu_status refill(plu_lines *lines) {
    plu_context *context = lines->input.context;
    const size_t kept = lines->filled - lines->next;
    const size_t capacity = PLU_MAX(2 * kept + PIECE, PLU_MIN(4 * lines->filled, LARGEST_BLOCK));
    char *buffer = lines->buffer;
    lines->line = (plu_span){NULL, NULL};
    if (kept > PLU_LINE_MAX) {
        lines->number++;
        return plu_lines_fail(lines, "the line is longer than %d bytes", PLU_LINE_MAX);
    }
    if (kept + PIECE > lines->capacity || lines->capacity < PLU_MIN(capacity, LARGEST_BLOCK)) {
        PLU_CHECK(PLU_NEW(context, &buffer, (int64_t)capacity));
        lines->capacity = capacity;
    }
    if (kept > 0 && buffer != lines->buffer + lines->next) memmove(buffer, lines->buffer + lines->next, kept);
    if (buffer != lines->buffer) plu_free(context, lines->buffer);
    lines->buffer = buffer;
    lines->next = 0;
    lines->filled = kept;
    do {
        size_t count = 0;
        PLU_CHECK(plu_input_read(&lines->input, buffer + lines->filled, &count));
        lines->filled += count;
        lines->drained = count == 0;
    } while (!lines->drained && lines->filled + PIECE <= PLU_MIN(lines->capacity, LARGEST_BLOCK));
    return PLU_OK;
}

plu_status plu_lines_refuse_binary(const plu_lines *lines) {
    static const struct {
        size_t offset;
        const char *mark, *what;
    } kinds[] = {
        {257, "ustar", "a tar archive; unpack it, and name the file inside"},
        {0, "PK\x03\x04", "a zip archive or a spreadsheet; only text files are read"},
        {4, "1AY&SY", "compressed with bzip2" UNPACK_IT},
        {1, "7zXZ", "compressed with xz" UNPACK_IT},
        {0, "\x28\xb5\x2f\xfd", "compressed with zstd" UNPACK_IT},
        {0, "\x1f\x9d", "compressed with compress" UNPACK_IT},
        {0, "MATLAB 5.0 MAT-file", "a MATLAB file; only text files are read"},
    };
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++) {
        size_t length = strlen(kinds[k].mark);
        if (kinds[k].offset + length <= lines->filled &&
            memcmp(lines->buffer + kinds[k].offset, kinds[k].mark, length) == 0)
            return plu_lines_fail(lines, "this is %s", kinds[k].what);
    }
    if (memchr(lines->buffer, '\0', PLU_MIN(lines->filled, 512)))
        return plu_lines_fail(lines, "this is not a text file");
    return PLU_OK;
}

static plu_status begin(plu_lines *lines) {
    PLU_CHECK(refill(lines));
    bool only_returns = !memchr(lines->buffer, '\n', lines->filled) && memchr(lines->buffer, '\r', lines->filled);
    lines->newline = only_returns ? '\r' : '\n';
    return PLU_OK;
}

plu_status plu_lines_start(plu_context *context, const char *path, plu_lines *lines) {
    *lines = (plu_lines){0};
    PLU_CHECK(plu_input_open(context, path, &lines->input));
    return begin(lines);
}

plu_status plu_lines_start_member(plu_unpacker *archive, const char *path, plu_lines *lines) {
    *lines = (plu_lines){0};
    PLU_CHECK(plu_input_open_member(archive, path, &lines->input));
    return begin(lines);
}

plu_status plu_lines_read_all(plu_lines *lines, plu_span *all) {
    int64_t room = (int64_t)lines->capacity;
    while (!lines->drained) {
        size_t count = 0;
        PLU_CHECK(plu_grow(lines->input.context, &lines->buffer, &room, (int64_t)(lines->filled + PIECE), 1));
        PLU_CHECK(plu_input_read(&lines->input, lines->buffer + lines->filled, &count));
        lines->capacity = (size_t)room;
        lines->filled += count;
        lines->drained = count == 0;
    }
    *all = (plu_span){lines->buffer, lines->buffer + lines->filled};
    return PLU_OK;
}

static plu_status next_line(plu_lines *lines) {
    size_t searched = 0;
    for (;;) {
        const char *begin = lines->buffer + lines->next;
        size_t left = lines->filled - lines->next;
        const char *end = memchr(begin + searched, lines->newline, left - searched);
        if (end || lines->drained) {
            lines->line = (plu_span){begin, end ? end : begin + left};
            lines->next += end ? (size_t)(end - begin) + 1 : left;
            lines->ended = left == 0;
            lines->number += !lines->ended;
            return PLU_OK;
        }
        searched = left;
        PLU_CHECK(refill(lines));
    }
}

static plu_span without_trailing_blanks(plu_span line) {
    while (line.end > line.begin && (plu_is_blank(line.end[-1]) || line.end[-1] == END_OF_DOS_FILE)) line.end--;
    return line;
}

plu_status plu_lines_next(plu_lines *lines) {
    if (lines->again) {
        lines->again = false;
        return PLU_OK;
    }
    do {
        PLU_CHECK(next_line(lines));
        lines->line = without_trailing_blanks(lines->line);
    } while (plu_span_empty(lines->line) && !lines->ended);
    return PLU_OK;
}

bool plu_lines_next_in_memory(plu_lines *lines) {
    const char *begin = lines->buffer + lines->next, *last = lines->buffer + lines->filled, *end = NULL;
    for (int64_t passed = 1; (end = memchr(begin, lines->newline, (size_t)(last - begin))); passed++) {
        const plu_span line = without_trailing_blanks((plu_span){begin, end});
        begin = end + 1;
        if (plu_span_empty(line)) continue;
        lines->line = line;
        lines->number += passed;
        lines->next = (size_t)(begin - lines->buffer);
        return true;
    }
    return false;
}

void plu_lines_close(plu_lines *lines) {
    plu_free(lines->input.context, lines->buffer);
    plu_input_close(&lines->input);
    *lines = (plu_lines){0};
}
