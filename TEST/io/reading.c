/* reading.c: the samples read to their values however they are saved, and damage is refused with line and cause.
 * With an argument, every file is read and written under that locale, which has a decimal comma. */
#include "io/samples.h"
#include "io/scratch.h"

#include <ctype.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

enum { AS_IS, CRLF, CR, MARK, UTF16, TABS, UPPER, LOWER, BLANK_LINES, TRAILING_BLANKS, NO_LAST_NEWLINE, SPELLINGS };
enum { TEXT_MAX = 4096, SMALL_MEMORY = 1 << 21 };

static const char *host_locale = "C";

static plu_status under_locale(plu_status (*action)(plu_system *, const char *), plu_system *system, const char *path) {
    PLU_REQUIRE(setlocale(LC_NUMERIC, host_locale) != NULL);
    plu_status status = action(system, path);
    (void)setlocale(LC_NUMERIC, "C");
    return status;
}

/* Fixed columns are kept, so tabs replace blanks only in Matrix Market. */
static size_t respell(const char *text, int spelling, char to[TEXT_MAX]) {
    static const char *const line_ends[SPELLINGS] = {
        [CRLF] = "\r\n", [CR] = "\r", [BLANK_LINES] = "\n \n\n", [TRAILING_BLANKS] = " \t \n"};
    char *at = stpcpy(to, spelling == MARK ? "\xef\xbb\xbf" : spelling == UTF16 ? "\xff\xfe" : "");
    for (const char *c = text; *c; c++) {
        if (*c == '\n' && line_ends[spelling])
            at = stpcpy(at, line_ends[spelling]);
        else if (*c == ' ' && spelling == TABS && text[0] == '%')
            *at++ = '\t';
        else
            *at++ = (char)(spelling == UPPER ? toupper(*c) : spelling == LOWER ? tolower(*c) : *c);
        if (spelling == UTF16) *at++ = '\0';
    }
    return (size_t)(at - to) - (spelling == NO_LAST_NEWLINE);
}

static void expect_sample(plu_system *system, const char *path, const sample *s, int spelling) {
    plu_status status = under_locale(plu_system_read, system, path);
    if (!PLU_EXPECT_THAT(status == PLU_OK, "%s, spelling %d: %s", s->name, spelling, plu_system_message(system)))
        return;
    const char *shown = scratch_show(system);
    PLU_EXPECT_THAT(strcmp(shown, s->shown) == 0, "%s, spelling %d: %s", s->name, spelling, shown);
}

static void test_sample(plu_system *system, const sample *s) {
    static const char *const misleading[] = {"a.mtx", "a.dat", "a.rua", "a.gz"};
    char text[TEXT_MAX];
    for (int spelling = 0; spelling < SPELLINGS; spelling++) {
        scratch_put(misleading[spelling % 4], text, respell(s->text, spelling, text));
        expect_sample(system, misleading[spelling % 4], s, spelling);
        const char *warning = plu_system_fact(system, "warning");
        PLU_EXPECT_THAT(s->warning ? strstr(warning, s->warning) != NULL : !*warning, "%s: '%s'", s->name, warning);
    }
    const char *copy = s->text[0] == '%' ? "copy.mtx" : "copy.rua";
    PLU_EXPECT_THAT(under_locale(plu_system_write, system, copy) == PLU_OK, "%s", plu_system_message(system));
    expect_sample(system, copy, s, -1);
}

/* A cut within the last number leaves another valid file. A cut at a line's end never does. */
static void test_truncation(plu_system *system, const sample *s) {
    for (const char *end = strchr(s->text, '\n'); end[1]; end = strchr(end + 1, '\n')) {
        scratch_put("cut", s->text, (size_t)(end - s->text) + 1);
        if (plu_system_read(system, "cut") == PLU_OK)
            PLU_EXPECT_THAT(strcmp(scratch_show(system), s->shown) == 0, "%s: a cut file is read", s->name);
        else
            PLU_EXPECT(strncmp(plu_system_message(system), "cut:", 4) == 0);
    }
}

/* Where the other values show how long the last one should be, every cut within it is refused or warned of. */
static void test_cut_value(plu_system *system, const char *name) {
    size_t count = 0;
    PLU_REQUIRE(plu_system_generate(system, "cloud2d_5") == PLU_OK && plu_system_write(system, name) == PLU_OK);
    const char *text = scratch_get(name, &count);
    for (size_t cut = 0; cut < 20; cut++) {
        scratch_put("cut", text, count - cut);
        bool noticed =
            plu_system_read(system, "cut") != PLU_OK || strstr(plu_system_fact(system, "warning"), "truncated");
        PLU_EXPECT_THAT(noticed == (cut > 1), "%s without its last %zu bytes", name, cut);
    }
}

static void test_damage(const damaged_sample *d) {
    scratch_budget budget = {0, SMALL_MEMORY};
    plu_heap heap = scratch_heap(&budget);
    plu_system *system = NULL;
    char place[32];
    PLU_REQUIRE(plu_system_create_on(&heap, &system) == PLU_OK && plu_system_generate(system, "cd2d_1") == PLU_OK);
    scratch_put_text("bad", d->text);
    plu_status status = under_locale(plu_system_read, system, "bad");
    const char *message = plu_system_message(system);
    (void)snprintf(place, sizeof place, "bad:%d: ", d->line);
    PLU_EXPECT_THAT(status == PLU_ERR_FILE && strstr(message, place) == message && strstr(message, d->cause),
                    "expected %s%s, got '%s'", place, d->cause, message);
    PLU_EXPECT(strcmp(scratch_show(system), "4") == 0);
    plu_system_destroy(system);
}

static void expect_failure(plu_system *system, plu_status status, const char *cause) {
    PLU_EXPECT_THAT(status == PLU_ERR_FILE && strstr(plu_system_message(system), cause), "expected %s, got '%s'", cause,
                    plu_system_message(system));
}

static void test_separate_rhs(plu_system *system) {
    scratch_put_text("a", "%%MatrixMarket matrix array real general\n2 1\n1\n2\n");
    scratch_put_text("b", "%%MatrixMarket matrix coordinate complex general\n2 2 1\n2 2 3 4\n");
    scratch_put_text("row", "%%MatrixMarket matrix array real general\n1 2\n1\n2\n");
    scratch_put_text("pattern", "%%MatrixMarket matrix coordinate pattern general\n2 1 1\n1 1\n");
    PLU_EXPECT(plu_system_read(system, "a") == PLU_OK && plu_system_read_rhs(system, "b") == PLU_OK);
    expect_failure(system, plu_system_read_rhs(system, "row"), "store each as a column");
    expect_failure(system, plu_system_read_rhs(system, "pattern"), "need values");
    PLU_EXPECT(strcmp(scratch_show(system), "1+0i; 2+0i | 0+0i 0+0i; 0+0i 3+4i") == 0);
    PLU_EXPECT(plu_system_read_rhs(system, "a") == PLU_OK);
    PLU_EXPECT(strcmp(scratch_show(system), "1+0i; 2+0i | 1+0i; 2+0i") == 0);
}

static void test_plain_rhs(plu_system *system) {
    static const char *const cases[][2] = {{"7\n8.5\n9\n", "1; 2; 3 | 7; 8.5; 9"},
                                           {"3\n7\n8\n9\n", "1; 2; 3 | 7; 8; 9"},
                                           {"1 1 4\n1 2 5\n2 2 6\n", "1; 2; 3 | 1 1 4; 1 2 5; 2 2 6"}};
    static const char *const refusals[][2] = {{"7\n8\n", "have 2 rows, but the matrix has 3"},
                                              {"4\n7\n8\n9\n", "have 4 rows"},
                                              {"7 8 9\n", "store each as a column"},
                                              {"1 7\n2 8\n3 9\n", "may be an index"}};
    scratch_put_text("a", "1\n2\n3\n");
    PLU_REQUIRE(plu_system_read(system, "a") == PLU_OK);
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        scratch_put_text("b", cases[k][0]);
        PLU_EXPECT(plu_system_read_rhs(system, "b") == PLU_OK && strcmp(scratch_show(system), cases[k][1]) == 0);
    }
    for (size_t k = 0; k < sizeof refusals / sizeof *refusals; k++) {
        scratch_put_text("b", refusals[k][0]);
        expect_failure(system, plu_system_read_rhs(system, "b"), refusals[k][1]);
    }
    scratch_put_text("b", "7 8\n");
    PLU_REQUIRE(plu_system_generate(system, "helm3d_1") == PLU_OK);
    expect_failure(system, plu_system_read_rhs(system, "b"), "one complex right-hand side or two real ones");
}

static void test_unreadable(plu_system *system) {
    expect_failure(system, plu_system_read(system, "missing"), "missing: cannot open");
    expect_failure(system, plu_system_read(system, "."), "directory");
    scratch_put_text("sum", "%%MatrixMarket matrix coordinate real general\n2 2 2\n2 1 1e308\n2 1 1e308\n");
    expect_failure(system, plu_system_read(system, "sum"), "(2, 1) overflows");
    PLU_EXPECT(plu_system_read(system, NULL) == PLU_ERR_ARG && plu_system_read(NULL, "sum") == PLU_ERR_ARG);
}

static void test_gzip(plu_system *system) {
    const sample *s = &samples[0];
    size_t count = 0;
    for (int half = 0; half < 2; half++) { /* two members, as from cat */
        gzFile file = gzopen("packed.mtx", half ? "ab" : "wb");
        PLU_REQUIRE(file && gzwrite(file, s->text + 50 * half, half ? (unsigned)strlen(s->text) - 50 : 50) > 0);
        PLU_REQUIRE(gzclose(file) == Z_OK);
    }
    expect_sample(system, "packed.mtx", s, -2);
    char *bytes = scratch_get("packed.mtx", &count);
    scratch_put("short.gz", bytes, count - 3);
    expect_failure(system, plu_system_read(system, "short.gz"), "truncated");
    bytes[count - 6] ^= 1;
    scratch_put("checksum.gz", bytes, count);
    expect_failure(system, plu_system_read(system, "checksum.gz"), "checksum.gz: ");
}

/* With and without one more blank, so that a chunk's end splits a pair of surrogates in one of the two. */
static void test_utf16(plu_system *system) {
    enum { CLEFS = 40000 };
    static const char clef[4] = {'\xd8', '\x34', '\xdd', '\x1e'};
    static char bytes[4 * CLEFS + TEXT_MAX];
    for (int blanks = 0; blanks < 2; blanks++) {
        size_t count = (size_t)(stpcpy(bytes, "\xfe\xff") - bytes);
        for (const char *c = &" %%MatrixMarket matrix array real general\n%*\n1 1\n2.5\n"[blanks]; *c; c++)
            for (int k = 0; k < (*c == '*' ? CLEFS : 1); k++) {
                memcpy(bytes + count, *c == '*' ? clef : (char[4]){0, *c}, 4);
                count += *c == '*' ? 4 : 2;
            }
        scratch_put("wide", bytes, count);
        PLU_EXPECT(plu_system_read(system, "wide") == PLU_OK && strcmp(scratch_show(system), "2.5") == 0);
        scratch_put("wide", bytes, count - 3);
        expect_failure(system, plu_system_read(system, "wide"), "UTF-16 text is damaged or truncated");
    }
}

/* A file of many batches reads to the same bits on any number of threads, and the first fault is the one named. */
static void test_threads(plu_system *source, const char *name) {
    plu_system *system = NULL;
    size_t count = 0;
    char place[64];
    int line = 1;
    PLU_REQUIRE(plu_system_create(&system) == PLU_OK && plu_system_generate(source, "cloud2d_60") == PLU_OK);
    PLU_REQUIRE(under_locale(plu_system_write, source, name) == PLU_OK);
    char *text = scratch_get(name, &count), *fault = strchr(text + count / 2, '.');
    for (const char *at = text; at < fault; at++) line += *at == '\n';
    (void)snprintf(place, sizeof place, "bad:%d: ", line);
    *fault = '!';
    *strchr(fault + 20000, '.') = '?';
    scratch_put("bad", text, count);
    for (int threads = 1; threads <= 3; threads += 2) {
        system->context.threads = threads;
        PLU_EXPECT(under_locale(plu_system_read, system, name) == PLU_OK && scratch_same_matrix(source, system));
        expect_failure(system, plu_system_read(system, "bad"), place);
    }
    plu_system_destroy(system);
}

static void test_title(plu_system *system) {
    scratch_put_text("a", "%%MatrixMarket matrix array real general\n% W\xe4rme \u00b0\x1b\n1 1\n1\n");
    PLU_EXPECT(plu_system_read(system, "a") == PLU_OK);
    PLU_EXPECT(strcmp(plu_system_fact(system, "title"), "W\xe4rme \u00b0?") == 0);
}

int main(int argc, char **argv) {
    plu_system *system = NULL;
    if (argc > 1) {
        host_locale = argv[1];
        if (!setlocale(LC_NUMERIC, host_locale)) plu_test_skip("there is no locale with a decimal comma");
        PLU_REQUIRE(strcmp(localeconv()->decimal_point, ",") == 0 && setlocale(LC_NUMERIC, "C"));
    }
    scratch_enter();
    PLU_REQUIRE(plu_system_create(&system) == PLU_OK);
    for (const sample *s = samples; s->text; s++) test_sample(system, s), test_truncation(system, s);
    for (const sample *s = bare_samples; s->text; s++) test_sample(system, s);
    for (const damaged_sample *d = damaged_samples; d->text; d++) test_damage(d);
    test_cut_value(system, "whole.mtx");
    test_cut_value(system, "whole.rua");
    test_separate_rhs(system);
    test_plain_rhs(system);
    test_unreadable(system);
    test_gzip(system);
    test_utf16(system);
    test_title(system);
    test_threads(system, "large.mtx");
    test_threads(system, "large.rua");
    plu_system_destroy(system);
    return plu_test_finish();
}
