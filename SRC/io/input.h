/* input.h: the bytes of a file, a pipe or an archive's member. Compression is undone, a byte-order mark is dropped, and
 * UTF-16 becomes UTF-8. */
#pragma once
#include "io/unpack.h"

#include <iconv.h>

enum { PLU_INPUT_CHUNK = 1 << 16 };

typedef struct {
    plu_context *context;
    const char *path;
    int64_t most_bytes;           /* a bound on the characters it can hold; INT64_MAX if there is none, as for a pipe */
    struct plu_packed_file *file; /* NULL for a member */
    plu_unpacker *unpacker;       /* the file's or the archive's; NULL without libarchive */
    char *chunk;
    size_t next, filled; /* the part of the chunk that has not been given out */
    bool is_utf16;
    iconv_t transcoder; /* if it is */
} plu_input;

/* The path must outlast the input. Close it even if opening fails. */
plu_status plu_input_open(plu_context *context, const char *path, plu_input *input);
/* The same for the member that an archive has moved to. The path is for messages. */
plu_status plu_input_open_member(plu_unpacker *archive, const char *path, plu_input *input);
/* Gives the next piece, of at most 2 * PLU_INPUT_CHUNK bytes. An empty one is the end. */
plu_status plu_input_read(plu_input *input, char *to, size_t *count);
void plu_input_close(plu_input *input);

/* Fails with the system's words for errno: "PATH: cannot ACTION: No such file or directory". */
plu_status plu_fail_errno(plu_context *context, const char *path, const char *action);
