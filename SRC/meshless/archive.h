/* archive.h: a binary file of little-endian arrays, checked by CRC-32. One function moves an array either way, so that
 * a format is written down once. */
#pragma once
#include "io/input.h"
#include "io/output.h"
#include "meshless/executor.h"

#include <zlib.h>

/* A checksum starts as 0. zlib would start anew at a null pointer, which an empty array may be. */
static inline uint32_t plu_crc_add(uint32_t crc, const void *bytes, size_t count) {
    return count > 0 ? (uint32_t)crc32_z(crc, bytes, count) : crc;
}

typedef struct {
    plu_executor *exec;
    const char *path;
    bool reading;
    plu_input input;
    plu_output output;
    char *buffer;
    size_t next, filled;
    uint32_t crc; /* of all that has been moved */
} plu_archive;

/* After a success, close it with the status of what followed. */
plu_status plu_archive_open(plu_executor *exec, const char *path, bool reading, plu_archive *archive);
plu_status plu_archive_close(plu_archive *archive, plu_status status);

/* Writes or reads an array of the host. */
plu_status plu_archive_move(plu_archive *archive, void *array, int64_t count, size_t size);
/* Writes the checksum so far, or compares it with the one read. */
plu_status plu_archive_seal(plu_archive *archive);

#define plu_archive_damaged(archive, cause)                                                                            \
    plu_fail(&(archive)->exec->handle.context, PLU_ERR_FILE, "%s: the file is damaged: %s", (archive)->path, (cause))
