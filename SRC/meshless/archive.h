/* archive.h: a binary file of little-endian arrays, checked by CRC-32. One function moves an array either way, so that
 * a format is written down once. */
#pragma once
#include "io/input.h"
#include "io/output.h"
#include "meshless/site.h"

typedef struct {
    uint32_t table[256], value;
} plu_crc;

void plu_crc_start(plu_crc *crc);
void plu_crc_add(plu_crc *crc, const void *bytes, size_t count);

typedef struct {
    plu_site *site;
    const char *path;
    bool reading;
    plu_input input;
    plu_output output;
    char *buffer;
    size_t next, filled;
    plu_crc crc; /* of all that has been moved */
} plu_archive;

/* After a success, close it with the status of what followed. */
plu_status plu_archive_open(plu_site *site, const char *path, bool reading, plu_archive *archive);
plu_status plu_archive_close(plu_archive *archive, plu_status status);

/* Writes or reads an array of the host. */
plu_status plu_archive_move(plu_archive *archive, void *array, int64_t count, size_t size);
/* Writes the checksum so far, or compares it with the one read. */
plu_status plu_archive_seal(plu_archive *archive);

#define plu_archive_damaged(archive, cause)                                                                            \
    plu_fail(&(archive)->site->context, PLU_ERR_FILE, "%s: the file is damaged: %s", (archive)->path, (cause))
