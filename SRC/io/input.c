/* input.c: see input.h. */
#include "io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { MOST_COMPRESSION = 1032 }; /* the limit of the deflate format */

/* Gzip is left to zlib, which every build has, and which unlike libarchive verifies the checksum. Each of the two
 * passes on what it does not know. */
typedef struct plu_packed_file {
    gzFile gzip;
    plu_unpacker unpacker;
    char piece[PLU_INPUT_CHUNK];
} plu_packed_file;

plu_status plu_fail_errno(plu_context *context, const char *path, const char *action) {
    char reason[128] = "unknown error";
    (void)strerror_r(errno, reason, sizeof reason);
    return plu_fail(context, PLU_ERR_FILE, "%s: cannot %s: %s", path, action, reason);
}

static plu_status read_file(plu_packed_file *file, char *to, size_t room, size_t *count) {
    plu_context *context = file->unpacker.context;
    const char *path = file->unpacker.path;
    int error = Z_OK;
    *count = gzfread(to, 1, room, file->gzip);
    const char *message = gzerror(file->gzip, &error); /* "<fd:3>: cause" */
    switch (error) {
    case Z_OK: return PLU_OK;
    case Z_ERRNO: return plu_fail_errno(context, path, "read");
    case Z_MEM_ERROR: return plu_fail(context, PLU_ERR_NOMEM, "out of host memory");
    case Z_BUF_ERROR:
        return plu_fail(context, PLU_ERR_FILE, "%s: the gzip data end early; the file is truncated", path);
    default:
        return plu_fail(context, PLU_ERR_FILE, "%s: the gzip data are damaged%s", path,
                        message + strcspn(message, ":"));
    }
}

static plu_status give_piece(void *self, plu_span *piece) {
    plu_packed_file *file = self;
    size_t count = 0;
    PLU_CHECK(read_file(file, file->piece, sizeof file->piece, &count));
    *piece = (plu_span){file->piece, file->piece + count};
    return PLU_OK;
}

/* Fills the chunk, behind what is left of it. */
static plu_status read_chunk(plu_input *input) {
    const size_t kept = input->filled - input->next, room = PLU_INPUT_CHUNK - kept;
    size_t count = 0;
    memmove(input->chunk, input->chunk + input->next, kept);
    input->next = 0;
    input->filled = kept;
    PLU_CHECK(input->unpacker ? plu_unpack_read(input->unpacker, input->chunk + kept, room, &count)
                              : read_file(input->file, input->chunk + kept, room, &count));
    input->filled += count;
    return PLU_OK;
}

static bool starts_with(const plu_input *input, const char *mark) {
    return input->filled >= strlen(mark) && memcmp(input->chunk, mark, strlen(mark)) == 0;
}

static plu_status take_byte_order_mark(plu_input *input) {
    if (starts_with(input, "\xef\xbb\xbf")) input->next = 3;
    if (!starts_with(input, "\xff\xfe") && !starts_with(input, "\xfe\xff")) return PLU_OK;
    input->transcoder = iconv_open("UTF-8", "UTF-16"); /* which takes the mark */
    input->is_utf16 = (intptr_t)input->transcoder != -1;
    return input->is_utf16 ? PLU_OK : plu_fail_errno(input->context, input->path, "convert UTF-16");
}

static plu_status begin(plu_input *input) {
    PLU_CHECK(PLU_NEW(input->context, &input->chunk, PLU_INPUT_CHUNK));
    PLU_CHECK(read_chunk(input));
    return take_byte_order_mark(input);
}

static plu_status start_unpacking(plu_input *input) {
    plu_unpacker *unpacker = &input->file->unpacker;
    const char *name = NULL;
    PLU_CHECK(plu_unpack_open(unpacker, PLU_COMPRESSED));
    if (!unpacker->archive) return PLU_OK;
    input->unpacker = unpacker;
    return plu_unpack_next(unpacker, &name);
}

plu_status plu_input_open(plu_context *context, const char *path, plu_input *input) {
    struct stat facts;
    *input = (plu_input){context, path, .most_bytes = INT64_MAX};
    PLU_CHECK(PLU_NEW(context, &input->file, 1));
    plu_packed_file *file = input->file;
    file->gzip = NULL;
    file->unpacker = (plu_unpacker){context, path, give_piece, .self = file};
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return plu_fail_errno(context, path, "open");
    file->gzip = gzdopen(descriptor, "r");
    if (!file->gzip) {
        (void)close(descriptor);
        return plu_fail(context, PLU_ERR_NOMEM, "out of host memory");
    }
    PLU_CHECK(start_unpacking(input));
    PLU_CHECK(begin(input));
    if (!plu_unpack_expands(&file->unpacker) && fstat(descriptor, &facts) == 0 && S_ISREG(facts.st_mode) &&
        facts.st_size > 0 && facts.st_size < INT64_MAX / MOST_COMPRESSION)
        input->most_bytes = facts.st_size * (gzdirect(file->gzip) ? 1 : MOST_COMPRESSION);
    return PLU_OK;
}

plu_status plu_input_open_member(plu_unpacker *archive, const char *path, plu_input *input) {
    *input = (plu_input){archive->context, path, .most_bytes = INT64_MAX, .unpacker = archive};
    return begin(input);
}

/* A character that the chunk's end has split waits for the next chunk. */
static plu_status transcode(plu_input *input, char *to, size_t *count) {
    char *from = input->chunk + input->next, *end = to;
    size_t left = input->filled - input->next, space = (size_t)2 * PLU_INPUT_CHUNK;
    const bool stopped = iconv(input->transcoder, &from, &left, &end, &space) == (size_t)-1;
    input->next = input->filled - left;
    *count = (size_t)(end - to);
    if (!stopped || (errno == EINVAL && *count > 0)) return PLU_OK;
    return plu_fail(input->context, PLU_ERR_FILE, "%s: the UTF-16 text is damaged or truncated", input->path);
}

plu_status plu_input_read(plu_input *input, char *to, size_t *count) {
    PLU_CHECK(read_chunk(input));
    if (input->is_utf16) return transcode(input, to, count);
    *count = input->filled;
    memcpy(to, input->chunk, *count);
    input->next = input->filled;
    return PLU_OK;
}

void plu_input_close(plu_input *input) {
    if (!input->context) return;
    if (input->file) plu_unpack_close(&input->file->unpacker);
    if (input->file && input->file->gzip) (void)gzclose(input->file->gzip);
    plu_free(input->context, input->file);
    if (input->is_utf16) (void)iconv_close(input->transcoder);
    plu_free(input->context, input->chunk);
    *input = (plu_input){0};
}
