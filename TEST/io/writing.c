/* writing.c: what is written reads back to the same bits, and a file appears whole or not at all. */
#include "io/samples.h"
#include "io/scratch.h"
#include "support/heap.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct {
    const char *name, *format;
} files[] = {{"a.mtx", "matrix-market"}, {"rua", "matrix-market"},      {"a.RB", "rutherford-boeing"},
             {"a.hb", "harwell-boeing"}, {"a.mtx.gz", "matrix-market"}, {"a.csa.gz", "harwell-boeing"},
             {"a.rua", "harwell-boeing"}};
enum { FILES = sizeof files / sizeof *files };

static plu_system *source, *copy;

static void expect_round_trips(const char *what) {
    for (int k = 0; k < FILES; k++) {
        PLU_EXPECT_THAT(plu_system_write(source, files[k].name) == PLU_OK, "%s", plu_system_message(source));
        PLU_EXPECT_THAT(plu_system_read(copy, files[k].name) == PLU_OK, "%s: %s", what, plu_system_message(copy));
        PLU_EXPECT_THAT(scratch_same_matrix(source, copy), "%s changes in %s", what, files[k].name);
        PLU_EXPECT(strcmp(plu_system_fact(copy, "format"), files[k].format) == 0);
        PLU_EXPECT(strcmp(plu_format_for(files[k].name), files[k].format) == 0);
        PLU_EXPECT(strcmp(plu_system_fact(copy, "symmetry"), plu_system_fact(source, "symmetry")) == 0);
    }
}

static void test_round_trips(void) {
    for (const sample *s = samples; s->text; s++) {
        scratch_put_text("sample", s->text);
        PLU_REQUIRE(plu_system_read(source, "sample") == PLU_OK);
        expect_round_trips(s->name);
    }
    PLU_REQUIRE(plu_system_generate(source, "cloud2d_20") == PLU_OK); /* fills the buffers several times */
    expect_round_trips("cloud2d_20");
    PLU_EXPECT(strcmp(plu_system_fact(copy, "title"), "cloud2d_20") == 0);
    for (const char *line = scratch_get("a.rua", NULL); *line; line = strchr(line, '\n') + 1)
        PLU_EXPECT(strcspn(line, "\n") <= 80);
}

static void expect_text(plu_status status, const char *text) {
    const char *found = scratch_get("out", NULL);
    PLU_EXPECT_THAT(status == PLU_OK && strcmp(found, text) == 0, "%s%s", found, plu_system_message(source));
}

static void test_views(void) {
    static const char expected[] = "%%MatrixMarket matrix coordinate real general\n2 3 3\n2 1 0.5\n1 3 -2\n2 3 7\n";
    const plu_sparse views[] = {
        {2, 3, 3, (int32_t[]){0, 1, 3}, (int32_t[]){2, 2, 0}, (double[]){-2, 7, 0.5}, .format = PLU_CSR},
        {2, 3, 3, (int64_t[]){2, 1, 2}, (int64_t[]){1, 2, 2, 4}, (float[]){0.5F, -2, 7}, .format = PLU_CSC,
         .type = PLU_FLOAT, .index_type = PLU_INT64, .base = 1},
        {2, 3, 4, (int32_t[]){1, 0, 1, 1}, (int32_t[]){2, 2, 0, 2}, (double[]){3, -2, 0.5, 4}, .format = PLU_TRIPLETS}};
    for (int k = 0; k < 3; k++) expect_text(plu_write_sparse(source, "out", &views[k]), expected);
    plu_sparse upper = {2,
                        2,
                        1,
                        (int32_t[]){0},
                        (int32_t[]){1},
                        (float[]){1, 2},
                        .format = PLU_TRIPLETS,
                        .type = PLU_COMPLEX_FLOAT,
                        .symmetry = PLU_HERMITIAN};
    expect_text(plu_write_sparse(source, "out", &upper),
                "%%MatrixMarket matrix coordinate complex hermitian\n2 2 1\n2 1 1 -2\n");
    plu_dense padded = {2, 2, (double[]){0.1, 0, NAN, 1e300, -3}, .ld = 3};
    expect_text(plu_write_dense(source, "out", &padded),
                "%%MatrixMarket matrix array real general\n2 2\n0.10000000000000001\n0\n1.0000000000000001e+300\n-3\n");
    PLU_EXPECT(plu_write_dense(source, "out.rb", &padded) == PLU_OK && plu_system_read(copy, "out.rb") == PLU_OK);
    PLU_EXPECT(strcmp(scratch_show(copy), "0.1 1e+300; 0 -3") == 0);
}

static void expect_refusal(plu_status status, plu_status expected, const char *cause) {
    PLU_EXPECT_THAT(status == expected && strstr(plu_system_message(source), cause), "expected %s, got '%s'", cause,
                    plu_system_message(source));
    PLU_EXPECT(strcmp(scratch_get("out", NULL), "old") == 0);
}

static void refuse_view(plu_sparse a, const char *cause) {
    expect_refusal(plu_write_sparse(source, "out", &a), PLU_ERR_ARG, cause);
}

static void test_bad_views(void) {
    const int32_t start[] = {0, 1, 2}, col[] = {0, 1};
    const double values[] = {1, 2};
    scratch_put_text("out", "old");
    refuse_view((plu_sparse){2, 2, 2, start, (int32_t[]){0, 2}, .values = values}, "entry 1 is at (1, 2)");
    refuse_view((plu_sparse){2, 2, 2, (int32_t[]){0, 3, 2}, col, .values = values}, "start 2 is 2");
    refuse_view((plu_sparse){2, 2, 2, start, col, values, .base = 1}, "start 0 is 0");
    refuse_view((plu_sparse){2, 2, 2, start, NULL, .values = values}, "NULL");
    refuse_view((plu_sparse){2, 2, 2, start, col, .values = (double[]){1, INFINITY}}, "(2, 2)");
    refuse_view((plu_sparse){2, 2, 2, start, col, values, .symmetry = PLU_SKEW_SYMMETRIC}, "diagonal entry 1");
    refuse_view((plu_sparse){2, 3, 2, start, col, values, .symmetry = PLU_SYMMETRIC}, "square");
    refuse_view((plu_sparse){2, 2, 2, start, col, values, .memory = PLU_DEVICE}, "host");
    refuse_view((plu_sparse){.rows = -1}, "size");
    expect_refusal(plu_write_dense(source, "out", &(plu_dense){2, 1, (double[]){1, 2}, .ld = 1}), PLU_ERR_ARG, "ld");
    expect_refusal(plu_write_dense(source, "out", NULL), PLU_ERR_ARG, "NULL");
    expect_refusal(plu_system_write(source, "no/folder"), PLU_ERR_FILE, "no/folder: cannot write");
    expect_refusal(plu_system_write(source, "."), PLU_ERR_FILE, "directory");
}

/* A limit on the size of files makes write() fail partway, as a full disk does. */
static void test_full_disk(void) {
    struct rlimit usual;
    scratch_put_text("out", "old");
    int before = scratch_file_count();
    PLU_REQUIRE(plu_system_generate(source, "cloud2d_20") == PLU_OK && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    PLU_REQUIRE(getrlimit(RLIMIT_FSIZE, &usual) == 0);
    PLU_REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){5000, usual.rlim_max}) == 0);
    plu_status fresh = plu_system_write(source, "new.rua.gz"), over = plu_system_write(source, "out");
    PLU_REQUIRE(setrlimit(RLIMIT_FSIZE, &usual) == 0);
    expect_refusal(over, PLU_ERR_FILE, "out: cannot write");
    PLU_EXPECT(fresh == PLU_ERR_FILE && scratch_file_count() == before);
}

static void test_replacement(void) {
    struct stat facts;
    scratch_put_text("out", "old");
    PLU_REQUIRE(chmod("out", 0640) == 0 && symlink("out", "link") == 0);
    PLU_EXPECT(plu_system_write(source, "link") == PLU_OK);
    PLU_EXPECT(lstat("link", &facts) == 0 && S_ISLNK(facts.st_mode));
    PLU_EXPECT(stat("out", &facts) == 0 && (facts.st_mode & 0777) == 0640 && facts.st_size > 3);
}

static plu_status use_handle(plu_system *system, const char *text) {
    plu_dense view;
    if (!text) {
        PLU_CHECK(plu_system_generate(system, "cloud2d_4"));
        PLU_CHECK(plu_system_coordinates(system, &view));
        return plu_write_dense(system, "out", &view);
    }
    PLU_CHECK(plu_system_read(system, "sample"));
    PLU_CHECK(plu_system_write(system, files[FILES - 2].name));
    return plu_system_matrix(system)->values ? plu_system_read_rhs(system, files[FILES - 2].name) : PLU_OK;
}

static void test_allocation_failures(const char *text) {
    if (text) scratch_put_text("sample", text);
    for (long k = 0;; k++) {
        plu_test_heap counter = {.fail_at = k};
        plu_heap heap = plu_test_heap_of(&counter);
        plu_system *system = NULL;
        plu_status status = plu_system_create_on(&heap, &system);
        if (status == PLU_OK) status = use_handle(system, text);
        plu_system_destroy(system);
        PLU_EXPECT(counter.live == 0 && status == (counter.failed ? PLU_ERR_NOMEM : PLU_OK));
        if (!counter.failed) break;
    }
}

int main(void) {
    scratch_enter();
    PLU_REQUIRE(plu_system_create(&source) == PLU_OK && plu_system_create(&copy) == PLU_OK);
    test_round_trips();
    test_views();
    test_bad_views();
    test_full_disk();
    test_replacement();
    for (const sample *s = samples; s->text; s++)
        if (strstr("duplicates, mixed triangles, CHA, sparse right-hand sides, RUE", s->name))
            test_allocation_failures(s->text);
    test_allocation_failures(NULL);
    plu_system_destroy(source), plu_system_destroy(copy);
    return plu_test_finish();
}
