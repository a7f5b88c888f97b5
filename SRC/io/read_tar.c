/* read_tar.c: reads an archive of the SuiteSparse collection: NAME/NAME, and its right-hand sides NAME/NAME_b. */
#include "io/matrix_formats.h"

#include <stdio.h>

enum { MARK_AT = 257 };

bool plu_is_tar(const plu_lines *lines) {
    return lines->filled >= MARK_AT + 5 && memcmp(lines->buffer + MARK_AT, "ustar", 5) == 0;
}

/* First what the buffer holds, then the rest of the file by way of it. */
static plu_status give_piece(void *self, plu_span *piece) {
    plu_lines *lines = self;
    if (lines->next == lines->filled) PLU_CHECK(plu_input_read(&lines->input, lines->buffer, &lines->filled));
    lines->next = lines->filled;
    *piece = (plu_span){lines->buffer, lines->buffer + lines->filled};
    return PLU_OK;
}

/* Whether the member is named as its folder, with this suffix, and .mtx or .rb. */
static bool is_named(const char *member, const char *suffix) {
    const char *slash = strrchr(member, '/'), *folder = slash;
    if (!slash) return false;
    while (folder > member && folder[-1] != '/') folder--;
    const size_t length = (size_t)(slash - folder);
    if (strncmp(slash + 1, folder, length) != 0 || strncmp(slash + 1 + length, suffix, strlen(suffix)) != 0)
        return false;
    const char *extension = slash + 1 + length + strlen(suffix);
    return strcmp(extension, ".mtx") == 0 || strcmp(extension, ".rb") == 0;
}

static plu_status read_member(plu_unpacker *archive, const char *member, plu_contents *contents) {
    char path[PLU_MESSAGE_MAX];
    (void)snprintf(path, sizeof path, "%s:%s", archive->path, member);
    for (char *at = path; *at; at++) /* it may be shown on a terminal */
        if ((unsigned char)*at < ' ' || *at == 0x7f) *at = '?';
    if (contents->facts.format)
        return plu_fail(archive->context, PLU_ERR_FILE,
                        "%.300s: the archive has several systems; unpack it, and name the file inside", path);
    plu_reading reading = {.context = archive->context, .contents = contents, .required_rows = -1};
    *contents = (plu_contents){0};
    plu_status status = plu_lines_start_member(archive, path, &reading.lines);
    if (status == PLU_OK) status = plu_read_text(&reading);
    plu_reading_close(&reading);
    return status;
}

static plu_status read_members(plu_unpacker *archive, plu_contents *a, plu_contents *b) {
    const char *member = NULL;
    PLU_CHECK(plu_unpack_open(archive, PLU_TAR));
    for (;;) {
        PLU_CHECK(plu_unpack_next(archive, &member));
        if (!member) break;
        if (is_named(member, "")) PLU_CHECK(read_member(archive, member, a));
        if (is_named(member, "_b")) PLU_CHECK(read_member(archive, member, b));
    }
    /* Reading on has the compression's checksum verified. */
    for (plu_span rest = plu_span_of("."); !plu_span_empty(rest);) PLU_CHECK(give_piece(archive->self, &rest));
    if (a->facts.format) return PLU_OK;
    return plu_fail(
        archive->context, PLU_ERR_FILE,
        "%s: the tar archive has no NAME/NAME.mtx or NAME/NAME.rb, as those of SuiteSparse have; unpack it, "
        "and name the file inside",
        archive->path);
}

static void take_rhs(plu_reading *reading, plu_contents *b) {
    plu_contents *a = reading->contents;
    if (b->matrix.rows != a->matrix.rows || b->matrix.width == 0) {
        plu_reading_warn(reading,
                         "the archive's NAME_b is a pattern or has other rows than the matrix, and is ignored");
        return;
    }
    plu_entries_move(reading->context, &a->rhs, &b->matrix);
    if (!a->facts.warning[0]) memcpy(a->facts.warning, b->facts.warning, sizeof a->facts.warning);
}

plu_status plu_read_tar(plu_reading *reading) {
    plu_unpacker archive = {reading->context, reading->lines.input.path, give_piece, .self = &reading->lines};
    plu_contents b = {0};
    const plu_status status = read_members(&archive, reading->contents, &b);
    if (status == PLU_OK && b.facts.format) take_rhs(reading, &b);
    plu_unpack_close(&archive);
    plu_contents_free(reading->context, &b);
    return status;
}
