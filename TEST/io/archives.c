/* archives.c: compressed files and SuiteSparse's archives, or their refusal by a build without libarchive. */
#include "io/scratch.h"
#include "support/heap.h"

#include <string.h>

static void expect_failure(plu_system *system, const char *path, const char *cause) {
    PLU_EXPECT_THAT(plu_system_read(system, path) == PLU_ERR_FILE && strstr(plu_system_message(system), cause),
                    "expected %s, got '%s'", cause, plu_system_message(system));
}

#ifdef PLU_HAVE_ARCHIVE
#include <archive.h>
#include <archive_entry.h>

#define A "%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 1 4\n2 1 3\n"
#define B "%%MatrixMarket matrix array real general\n2 1\n7\n8\n"
#define MEMBERS(...) ((const char *[]){__VA_ARGS__, NULL})

/* Writes the file "f" from names and texts in turn. */
static void pack(int format, int filter, const char *const *members) {
    struct archive *archive = archive_write_new();
    PLU_REQUIRE(archive_write_set_format(archive, format) == ARCHIVE_OK);
    PLU_REQUIRE(archive_write_add_filter(archive, filter) == ARCHIVE_OK);
    PLU_REQUIRE(archive_write_open_filename(archive, "f") == ARCHIVE_OK);
    for (; *members; members += 2) {
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, members[0]);
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_entry_set_size(entry, (la_int64_t)strlen(members[1]));
        PLU_REQUIRE(archive_write_header(archive, entry) == ARCHIVE_OK);
        PLU_REQUIRE(archive_write_data(archive, members[1], strlen(members[1])) >= 0);
        archive_entry_free(entry);
    }
    PLU_REQUIRE(archive_write_free(archive) == ARCHIVE_OK);
}

static void pack_tar(const char *const *members) { pack(ARCHIVE_FORMAT_TAR_USTAR, ARCHIVE_FILTER_GZIP, members); }

static void expect_system(plu_system *system, const char *shown) {
    PLU_EXPECT_THAT(plu_system_read(system, "f") == PLU_OK, "%s", plu_system_message(system));
    PLU_EXPECT_THAT(strcmp(scratch_show(system), shown) == 0, "%s", scratch_show(system));
}

/* No cut is read, and no flipped bit gives another system. */
static void expect_damage_noticed(plu_system *system, const char *shown) {
    size_t count = 0;
    char *bytes = scratch_get("f", &count);
    for (size_t at = 0; at < count; at += 1 + at % 3) {
        scratch_put("bad", bytes, at);
        expect_failure(system, "bad", "bad:");
        bytes[at] ^= 4;
        scratch_put("bad", bytes, count);
        bytes[at] ^= 4;
        PLU_EXPECT_THAT(plu_system_read(system, "bad") != PLU_OK || strcmp(scratch_show(system), shown) == 0,
                        "byte %zu", at);
    }
}

static void test_compression(plu_system *system, int filter) {
    pack(ARCHIVE_FORMAT_RAW, filter, MEMBERS("", A));
    expect_system(system, "4 3; 3 .");
    expect_damage_noticed(system, "4 3; 3 .");
    pack(ARCHIVE_FORMAT_TAR_USTAR, filter,
         MEMBERS("m/m_b.mtx", B, "m/m_x.mtx", "not read", "m/m.mtx", A, "m/m.txt", "notes"));
    expect_system(system, "4 3; 3 . | 7; 8");
    expect_damage_noticed(system, "4 3; 3 . | 7; 8");
}

static void test_members(plu_system *system) {
    pack_tar(MEMBERS("./HB/m/._m.rb", "?", "./HB/m/m.rb",
                     "Title\n 3 1 1 1\nrua 1 1 1 0\n(8I2) (8I2) (8F4.0)\n 1 2\n 1\n  4.\n"));
    expect_system(system, "4");
    pack_tar(MEMBERS("m/m.mtx", A, "m/m_b.mtx", "%%MatrixMarket matrix coordinate complex general\n2 1 1\n2 1 7 8\n"));
    expect_system(system, "4+0i 3+0i; 3+0i . | 0+0i; 7+8i");
    pack_tar(MEMBERS("m/m.mtx", A, "m/m_b.mtx", "1\n2\n3\n"));
    expect_system(system, "4 3; 3 .");
    PLU_EXPECT(strstr(plu_system_fact(system, "warning"), "ignored"));
    pack_tar(MEMBERS("m/m.mtx", A, "m/m_b.mtx", B));
    PLU_EXPECT(plu_system_read_rhs(system, "f") == PLU_OK && strcmp(scratch_show(system), "4 3; 3 . | 7; 8") == 0);
    pack_tar(MEMBERS("m/m.mtx", A, "n/n.mtx", A));
    expect_failure(system, "f", "several systems");
    pack_tar(MEMBERS("m.mtx", A, "m/other.mtx", A));
    expect_failure(system, "f", "no NAME/NAME.mtx");
    pack_tar(MEMBERS("m/m.mtx", A "2 2 1\n"));
    expect_failure(system, "f", "f:m/m.mtx:5: '2 2 1' follows");
}

/* Each member spans many pieces of the archive. */
static void test_large(plu_system *system) {
    plu_system *source = NULL;
    PLU_REQUIRE(plu_system_create(&source) == PLU_OK && plu_system_generate(source, "cloud2d_25") == PLU_OK);
    PLU_REQUIRE(plu_system_write(source, "a.mtx") == PLU_OK);
    const char *text = scratch_get("a.mtx", NULL);
    pack(ARCHIVE_FORMAT_TAR_GNUTAR, ARCHIVE_FILTER_NONE, MEMBERS("m/m_coord.mtx", text, "m/m.mtx", text));
    PLU_EXPECT(plu_system_read(system, "f") == PLU_OK && scratch_same_matrix(source, system));
    plu_system_destroy(source);
}

static void test_allocation_failures(void) {
    pack_tar(MEMBERS("m/m.mtx", "1 1 4\n2 2 5\n", "m/m_b.mtx",
                     "%%MatrixMarket matrix array complex general\n2 1\n1 2\n3 4\n"));
    for (long k = 0, failed = 1; failed; k++) {
        plu_test_heap counts = {.fail_at = k};
        const plu_heap heap = plu_test_heap_of(&counts);
        plu_system *system = NULL;
        plu_status status = plu_system_create_on(&heap, &system);
        if (status == PLU_OK) status = plu_system_read(system, "f");
        plu_system_destroy(system);
        failed = counts.failed;
        PLU_EXPECT(counts.live == 0 && status == (failed ? PLU_ERR_NOMEM : PLU_OK));
    }
}

static void test_archives(plu_system *system) {
    test_compression(system, ARCHIVE_FILTER_GZIP);
    test_compression(system, ARCHIVE_FILTER_BZIP2);
    test_compression(system, ARCHIVE_FILTER_XZ);
    test_members(system);
    test_large(system);
    test_allocation_failures();
}

#else
static void test_archives(plu_system *system) {
    char tar[512] = {[257] = 'u', 's', 't', 'a', 'r'};
    scratch_put("f", tar, sizeof tar);
    expect_failure(system, "f", "built without libarchive");
    scratch_put_text("f", "BZh91AY&SY");
    expect_failure(system, "f", "bzip2, and PanelLU was built without libarchive");
}
#endif

int main(void) {
    plu_system *system = NULL;
    scratch_enter();
    PLU_REQUIRE(plu_system_create(&system) == PLU_OK);
    test_archives(system);
    plu_system_destroy(system);
    return plu_test_finish();
}
