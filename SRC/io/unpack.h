/* unpack.h: what libarchive undoes: bzip2, xz, zstd and compress, and tar. */
#pragma once
#include "base/context.h"
#include "io/text.h"

/* Gives the next packed bytes, which last until it is called again. An empty piece is the end. */
typedef plu_status plu_byte_source(void *self, plu_span *piece);

typedef enum {
    PLU_COMPRESSED, /* one member; bytes that are not compressed are passed on */
    PLU_TAR
} plu_packing;

/* Set the first four members. It must not move while it is open. */
typedef struct {
    plu_context *context;
    const char *path;
    plu_byte_source *source;
    void *self;
    plu_status of_source; /* its last status */
    struct archive *archive;
} plu_unpacker;

/* Close it even if this fails. Without libarchive it refuses tar, and otherwise leaves `archive` NULL. */
plu_status plu_unpack_open(plu_unpacker *unpacker, plu_packing packing);
/* Moves to the next regular file. Its name lasts until the next move, and is NULL at the end. */
plu_status plu_unpack_next(plu_unpacker *unpacker, const char **name);
/* Gives fewer bytes than there is room for only at the member's end. */
plu_status plu_unpack_read(plu_unpacker *unpacker, char *to, size_t room, size_t *count);
bool plu_unpack_expands(const plu_unpacker *unpacker); /* whether it has found a compression */
void plu_unpack_close(plu_unpacker *unpacker);
