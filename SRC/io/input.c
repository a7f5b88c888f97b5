/* input.c: see input.h. Every chunk but the last is full, so a mark or a UTF-16 unit is never split. */
#include "io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_COMPRESSION = 1032 }; /* the limit of the deflate format */

plu_status plu_fail_errno(plu_context *context, const char *path, const char *action) {
    char reason[128] = "unknown error";
    (void)strerror_r(errno, reason, sizeof reason);
    return plu_fail(context, PLU_ERR_FILE, "%s: cannot %s: %s", path, action, reason);
}

static plu_status read_stored(plu_input *input) {
    size_t count = 0;
    while (count < PLU_INPUT_CHUNK && !input->drained) {
        ssize_t got = read(input->descriptor, input->stored + count, PLU_INPUT_CHUNK - count);
        if (got < 0 && errno != EINTR) return plu_fail_errno(input->context, input->path, "read");
        if (got > 0) count += (size_t)got;
        input->drained = got == 0;
    }
    input->window.in = input->stored, input->window.in_left = count;
    return PLU_OK;
}

static bool has_mark(const char *bytes, size_t count, const char *mark) {
    return count >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0;
}

plu_status plu_input_open(plu_context *context, const char *path, plu_input *input) {
    struct stat facts;
    *input = (plu_input){context, path, .most_bytes = INT64_MAX, .descriptor = open(path, O_RDONLY | O_CLOEXEC)};
    if (input->descriptor < 0 || fstat(input->descriptor, &facts) != 0) return plu_fail_errno(context, path, "open");
    PLU_CHECK(PLU_NEW(context, &input->stored, PLU_INPUT_CHUNK));
    PLU_CHECK(read_stored(input));
    bool gzipped = has_mark(input->stored, input->window.in_left, "\x1f\x8b");
    if (S_ISREG(facts.st_mode) && facts.st_size > 0 && facts.st_size < INT64_MAX / MOST_COMPRESSION)
        input->most_bytes = facts.st_size * (gzipped ? MOST_COMPRESSION : 1);
    if (!gzipped) return PLU_OK;
    PLU_CHECK(PLU_NEW(context, &input->text, PLU_INPUT_CHUNK));
    return plu_gzip_open(context, path, false, &input->gzip);
}

static plu_status inflate_chunk(plu_input *input, size_t *count) {
    plu_gzip_window *window = &input->window;
    window->out = input->text, window->out_left = PLU_INPUT_CHUNK;
    while (window->out_left > 0) {
        bool finished = false;
        if (window->in_left == 0) PLU_CHECK(read_stored(input));
        PLU_CHECK(plu_gzip_step(input->gzip, window, input->drained, &finished));
        if (window->in_left > 0 || !input->drained || window->out_left == 0) continue;
        if (finished) break;
        return plu_fail(input->context, PLU_ERR_FILE, "%s: the gzip data end early; the file is truncated",
                        input->path);
    }
    *count = PLU_INPUT_CHUNK - window->out_left;
    return PLU_OK;
}

static plu_status next_chunk(plu_input *input, const char **bytes, size_t *count) {
    *bytes = input->gzip ? input->text : input->stored;
    if (input->gzip) return inflate_chunk(input, count);
    if (input->window.in_left == 0) PLU_CHECK(read_stored(input));
    *count = input->window.in_left;
    input->window.in_left = 0;
    return PLU_OK;
}

/* Returns the length of the byte-order mark. */
static size_t find_encoding(plu_input *input, const char *bytes, size_t count) {
    if (has_mark(bytes, count, "\xff\xfe")) input->encoding = PLU_UTF16_LITTLE;
    if (has_mark(bytes, count, "\xfe\xff")) input->encoding = PLU_UTF16_BIG;
    if (input->encoding != PLU_UTF8) return 2;
    return has_mark(bytes, count, "\xef\xbb\xbf") ? 3 : 0;
}

/* Characters beyond the basic plane, which no number or keyword holds, become question marks. */
static size_t narrow(const unsigned char *bytes, size_t count, bool big_endian, char *to) {
    size_t length = 0;
    for (size_t k = 0; k + 1 < count; k += 2) {
        unsigned unit = big_endian ? bytes[k] * 256U + bytes[k + 1] : bytes[k + 1] * 256U + bytes[k];
        if (unit >= 0xd800 && unit < 0xe000) unit = '?';
        if (unit >= 0x800) to[length++] = (char)(0xe0 | unit >> 12);
        if (unit >= 0x80) to[length++] = (char)(unit >= 0x800 ? 0x80 | (unit >> 6 & 0x3f) : 0xc0 | unit >> 6);
        to[length++] = (char)(unit >= 0x80 ? 0x80 | (unit & 0x3f) : unit);
    }
    return length;
}

plu_status plu_input_read(plu_input *input, char *to, size_t *count) {
    const char *bytes = NULL;
    PLU_CHECK(next_chunk(input, &bytes, count));
    size_t mark = input->started ? 0 : find_encoding(input, bytes, *count);
    input->started = true;
    bytes += mark, *count -= mark;
    if (input->encoding == PLU_UTF8)
        memcpy(to, bytes, *count);
    else
        *count = narrow((const unsigned char *)bytes, *count, input->encoding == PLU_UTF16_BIG, to);
    return PLU_OK;
}

void plu_input_close(plu_input *input) {
    if (!input->context) return;
    if (input->descriptor >= 0) (void)close(input->descriptor);
    plu_gzip_close(input->gzip);
    plu_free(input->context, input->stored);
    plu_free(input->context, input->text);
    *input = (plu_input){0};
}
