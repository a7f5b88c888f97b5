/* unpack.c: see unpack.h. */
#include "io/unpack.h"

#ifdef PLU_HAVE_ARCHIVE
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>

static la_ssize_t pull(struct archive *archive, void *self, const void **bytes) {
    plu_unpacker *unpacker = self;
    plu_span piece = {NULL, NULL};
    (void)archive;
    if (unpacker->of_source == PLU_OK) unpacker->of_source = unpacker->source(unpacker->self, &piece);
    *bytes = piece.begin;
    return unpacker->of_source == PLU_OK ? piece.end - piece.begin : -1;
}

/* A failure of the source has its own message. A warning is about a member's name or owner. */
static plu_status judge(const plu_unpacker *unpacker, la_ssize_t result) {
    PLU_CHECK(unpacker->of_source);
    if (result >= ARCHIVE_WARN) return PLU_OK;
    if (archive_errno(unpacker->archive) == ENOMEM)
        return plu_fail(unpacker->context, PLU_ERR_NOMEM, "out of host memory");
    const char *cause = archive_error_string(unpacker->archive);
    return plu_fail(unpacker->context, PLU_ERR_FILE, "%s: the packed data are damaged or truncated%s%s", unpacker->path,
                    cause ? ": " : "", cause ? cause : "");
}

plu_status plu_unpack_open(plu_unpacker *unpacker, plu_packing packing) {
    static int (*const parts[][7])(struct archive *) = {
        [PLU_COMPRESSED] = {archive_read_support_format_raw, archive_read_support_format_empty,
                            archive_read_support_filter_bzip2, archive_read_support_filter_xz,
                            archive_read_support_filter_zstd, archive_read_support_filter_compress},
        [PLU_TAR] = {archive_read_support_format_tar}};
    unpacker->archive = archive_read_new();
    if (!unpacker->archive) return plu_fail(unpacker->context, PLU_ERR_NOMEM, "out of host memory");
    for (int k = 0; parts[packing][k]; k++) PLU_CHECK(judge(unpacker, parts[packing][k](unpacker->archive)));
    return judge(unpacker, archive_read_open(unpacker->archive, unpacker, NULL, pull, NULL));
}

plu_status plu_unpack_next(plu_unpacker *unpacker, const char **name) {
    for (*name = NULL; !*name;) {
        struct archive_entry *entry = NULL;
        const int result = archive_read_next_header(unpacker->archive, &entry);
        PLU_CHECK(judge(unpacker, result == ARCHIVE_RETRY ? ARCHIVE_FATAL : result));
        if (result == ARCHIVE_EOF) break;
        if (archive_entry_filetype(entry) == AE_IFREG) *name = archive_entry_pathname(entry);
    }
    return PLU_OK;
}

plu_status plu_unpack_read(plu_unpacker *unpacker, char *to, size_t room, size_t *count) {
    *count = 0;
    if (archive_format(unpacker->archive) == ARCHIVE_FORMAT_EMPTY) return PLU_OK;
    const la_ssize_t result = archive_read_data(unpacker->archive, to, room);
    PLU_CHECK(judge(unpacker, result < 0 ? ARCHIVE_FATAL : result));
    *count = (size_t)result;
    return PLU_OK;
}

bool plu_unpack_expands(const plu_unpacker *unpacker) { return archive_filter_count(unpacker->archive) > 1; }

void plu_unpack_close(plu_unpacker *unpacker) { (void)archive_read_free(unpacker->archive); }

#else
static plu_status refuse(const plu_unpacker *unpacker) {
    return plu_fail(unpacker->context, PLU_ERR_FILE,
                    "%s: this is an archive, and PanelLU was built without libarchive; unpack it first",
                    unpacker->path);
}

plu_status plu_unpack_open(plu_unpacker *unpacker, plu_packing packing) {
    return packing == PLU_TAR ? refuse(unpacker) : PLU_OK;
}

plu_status plu_unpack_next(plu_unpacker *unpacker, const char **name) {
    *name = NULL;
    return refuse(unpacker);
}

plu_status plu_unpack_read(plu_unpacker *unpacker, char *to, size_t room, size_t *count) { /* NOLINT(*-non-const-*) */
    (void)to, (void)room;
    *count = 0;
    return refuse(unpacker);
}

bool plu_unpack_expands(const plu_unpacker *unpacker) { return unpacker->archive; }

void plu_unpack_close(plu_unpacker *unpacker) { (void)unpacker; }
#endif
