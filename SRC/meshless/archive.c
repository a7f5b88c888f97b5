/* archive.c: see archive.h. */
#include "meshless/archive.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "arrays are stored as they are in memory");

plu_status plu_archive_open(plu_executor *exec, const char *path, bool reading, plu_archive *archive) {
    if (!path) return plu_refuse(exec, "the path is NULL");
    *archive = (plu_archive){.exec = exec, .path = path, .reading = reading};
    if (!reading) return plu_output_open(&exec->handle.context, path, &archive->output);
    PLU_CHECK(PLU_BORROW_HOST(exec, &archive->buffer, 2 * PLU_INPUT_CHUNK));
    plu_status status = plu_input_open(&exec->handle.context, path, &archive->input);
    if (status != PLU_OK) plu_input_close(&archive->input);
    return status;
}

static plu_status refill(plu_archive *archive) {
    if (archive->next < archive->filled) return PLU_OK;
    archive->next = 0;
    return plu_input_read(&archive->input, archive->buffer, &archive->filled);
}

plu_status plu_archive_close(plu_archive *archive, plu_status status) {
    if (!archive->reading) return plu_output_finish(&archive->output, status);
    if (status == PLU_OK) status = refill(archive);
    if (status == PLU_OK && archive->filled > 0) status = plu_archive_damaged(archive, "it goes on after its end");
    plu_input_close(&archive->input);
    return status;
}

static plu_status read_bytes(plu_archive *archive, char *to, size_t bytes) {
    while (bytes > 0) {
        PLU_CHECK(refill(archive));
        size_t piece = PLU_MIN(bytes, archive->filled - archive->next);
        if (piece == 0) return plu_archive_damaged(archive, "it ends early");
        memcpy(to, archive->buffer + archive->next, piece);
        to += piece;
        bytes -= piece;
        archive->next += piece;
    }
    return PLU_OK;
}

plu_status plu_archive_move(plu_archive *archive, void *array, int64_t count, size_t size) {
    size_t bytes = (size_t)count * size;
    if (archive->reading)
        PLU_CHECK(read_bytes(archive, array, bytes));
    else if (bytes > 0)
        plu_output_write(&archive->output, array, bytes);
    archive->crc = plu_crc_add(archive->crc, array, bytes);
    return PLU_OK;
}

plu_status plu_archive_seal(plu_archive *archive) {
    uint64_t expected = archive->crc, stored = expected;
    PLU_CHECK(plu_archive_move(archive, &stored, 1, sizeof stored));
    return stored == expected ? PLU_OK : plu_archive_damaged(archive, "its checksum is wrong");
}
