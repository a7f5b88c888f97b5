/* mutations.c: the readers survive seeded mutations of the samples. With an argument, it instead saves the samples in
 * that folder, as a first corpus for libFuzzer. */
#include "fuzz/readers.h"
#include "io/samples.h"
#include "io/scratch.h"

#include <stdio.h>
#include <string.h>

enum { ROUNDS = 150, TEXT_MAX = 4096, PIECE_MAX = 24 };

static size_t below(uint64_t *seed, size_t bound) { return (size_t)plu_test_below(seed, (int64_t)bound); }

static size_t splice(char *text, size_t length, size_t at, size_t removed, const char *piece, size_t added) {
    memmove(text + at + added, text + at + removed, length - at - removed);
    memcpy(text + at, piece, added);
    return length - removed + added;
}

static size_t mutate(uint64_t *seed, char *text, size_t length) {
    static const char *const pieces[] = {"\n",
                                         "\r",
                                         " ",
                                         "-",
                                         ".",
                                         "0",
                                         "9",
                                         "E",
                                         "(",
                                         ")",
                                         "P",
                                         "X",
                                         "%",
                                         "Z",
                                         "C",
                                         "99999",
                                         "2147483647",
                                         "-2147483648",
                                         "9223372036854775808",
                                         "1e308",
                                         "1e-400"};
    char piece[PIECE_MAX];
    if (length == 0) return 0;
    size_t at = below(seed, length), from = below(seed, length), span = 1 + below(seed, PIECE_MAX);
    const char *word = pieces[below(seed, sizeof pieces / sizeof *pieces)];
    switch (below(seed, 8)) {
    case 0: return at;
    case 1: text[at] = (char)plu_test_random(seed); return length;
    case 2: return splice(text, length, at, PLU_MIN(span, length - at), "", 0);
    case 3: return splice(text, length, at, below(seed, 2), word, strlen(word));
    case 4:
        span = PLU_MIN(span, length - from);
        return splice(text, length, at, 0, memcpy(piece, text + from, span), span);
    default: /* a changed digit gets furthest into a reader */
        while (at + 1 < length && (text[at] < '0' || text[at] > '9')) at++;
        text[at] = (char)('0' + below(seed, 10));
        return length;
    }
}

static int survivors_of(uint64_t *seed, const char *original, size_t count) {
    char text[TEXT_MAX];
    int read = 0;
    for (int round = 0; round < ROUNDS; round++) {
        size_t length = count;
        memcpy(text, original, count);
        for (size_t k = 1 + below(seed, 3); k > 0; k--) length = mutate(seed, text, length);
        read += exercise_readers((const uint8_t *)text, length);
    }
    return read;
}

static int save_corpus(const char *folder) {
    char path[1024];
    for (const sample *s = samples; s->text; s++) {
        (void)snprintf(path, sizeof path, "%s/%s", folder, s->name);
        scratch_put_text(path, s->text);
    }
    return 0;
}

int main(int argc, char **argv) {
    uint64_t seed = 1;
    int read = 0, tried = 0;
    if (argc > 1) return save_corpus(argv[1]);
    scratch_enter();
    for (const sample *s = samples; s->text; s++, tried += ROUNDS)
        read += survivors_of(&seed, s->text, strlen(s->text));
    for (const sample *s = bare_samples; s->text; s++) (void)survivors_of(&seed, s->text, strlen(s->text));
    plu_system *system = NULL;
    size_t count = 0;
    PLU_REQUIRE(plu_system_create(&system) == PLU_OK && plu_system_generate(system, "cd2d_3") == PLU_OK);
    PLU_REQUIRE(plu_system_write(system, "packed.gz") == PLU_OK);
    plu_system_destroy(system);
    const char *packed = scratch_get("packed.gz", &count);
    (void)survivors_of(&seed, packed, count);
    PLU_EXPECT_THAT(read > tried / 20 && read < tried / 2, "%d of %d are read: too few of one outcome", read, tried);
    return plu_test_finish();
}
