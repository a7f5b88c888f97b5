/* petsc_files.c: PETSc's binary matrices and vectors, with both sizes of index, real and complex, whole and damaged. */
#include "fuzz/readers.h"
#include "io/scratch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MATRIX "1211216 2 2 3  2 1  0 1 1  4. 1. 5. "
#define VECTOR "1211214 2  7. 8. "

static char bytes[1024];

/* A number with a point is a double, and any other an index. Returns the length of the file "f". */
static size_t put(const char *numbers, int index_size) {
    size_t count = 0;
    for (char *end = NULL; *numbers; numbers = end + strspn(end, " ")) {
        const double value = strtod(numbers, &end);
        const bool is_value = memchr(numbers, '.', (size_t)(end - numbers)) || isnan(value);
        uint64_t bits = is_value ? 0 : (uint64_t)(int64_t)value;
        if (is_value) memcpy(&bits, &value, sizeof bits);
        for (int k = is_value ? 8 : index_size; k-- > 0;) bytes[count++] = (char)(bits >> 8 * k);
    }
    scratch_put("f", bytes, count);
    return count;
}

static void test_files(plu_system *system, int index_size) {
    static const char *const cases[][3] = {
        {MATRIX, "4 1; . 5", ""},
        {MATRIX VECTOR, "4 1; . 5 | 7; 8", ""},
        {VECTOR MATRIX, "4 1; . 5 | 7; 8", ""},
        {MATRIX VECTOR VECTOR, "4 1; . 5 | 7; 8", "ignored"},
        {MATRIX "1211218 1 0", "4 1; . 5", "ignored"},
        {VECTOR "1211214 2 9. 6.", "7 9; 8 6", ""},
        {"1211216 2 3 -1  1. 2. 3. 4. 5. 6.", "1 2 3; 4 5 6", ""},
        {"1211216 1 2 1  1  1  4. -1.  1211214 1  2. 3.", ". 4-1i | 2+3i", ""},
        {"1211216 2 1 0  0 0", ".; .", ""},
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        put(cases[k][0], index_size);
        PLU_EXPECT_THAT(plu_system_read(system, "f") == PLU_OK, "%s", plu_system_message(system));
        const char *shown = scratch_show(system), *warning = plu_system_fact(system, "warning");
        PLU_EXPECT_THAT(strcmp(shown, cases[k][1]) == 0, "case %zu: %s", k, shown);
        PLU_EXPECT(*cases[k][2] ? strstr(warning, cases[k][2]) != NULL : !*warning);
    }
    for (int with_matrix = 0; with_matrix < 2; with_matrix++) {
        scratch_put_text("a", "1\n2\n");
        put(with_matrix ? MATRIX VECTOR : VECTOR, index_size);
        PLU_EXPECT(plu_system_read(system, "a") == PLU_OK && plu_system_read_rhs(system, "f") == PLU_OK);
        PLU_EXPECT(strcmp(scratch_show(system), "1; 2 | 7; 8") == 0);
    }
    put("1211214 1 7.", index_size);
    PLU_EXPECT(plu_system_read_rhs(system, "f") == PLU_ERR_FILE && strstr(plu_system_message(system), "have 1 rows"));
}

static void test_refusals(plu_system *system, int index_size) {
    static const char *const cases[][2] = {
        {"1211216 2 2", "truncated"},
        {"1211216 2 2 3  2 1  0 1 1  4. 1.", "truncated, or in another precision"},
        {"1211216 2 2 3  2 1  0 2 1  4. 1. 5.", "column 2 in row 0"},
        {"1211216 2 2 3  2 2  0 1 1  4. 1. 5.", "length of row 1"},
        {"1211216 2 2 3  1 1  0 1 1  4. 1. 5.", "cover 2 of 3"},
        {"1211216 2 2 3  2 1  0 1 1  4. nan 5.", "(0, 1), counted from 0, is not finite"},
        {"1211216 2 2 2000000000  2 1", "more than the file can hold"},
        {"1211216 1000000 1000000 -1  1.", "do not fit"},
        {MATRIX "1211214 1 7.", "the vector has 1 rows"},
        {VECTOR "1211214 1 7.", "and another 1"},
        {VECTOR "1211214 2 1. 2. 3. 4.", "mixed"},
        {"1211218 1 0", "class 1211218"},
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        put(cases[k][0], index_size);
        PLU_EXPECT_THAT(plu_system_read(system, "f") == PLU_ERR_FILE && strstr(plu_system_message(system), cases[k][1]),
                        "expected %s, got '%s'", cases[k][1], plu_system_message(system));
    }
}

/* Only the cut between the two objects leaves a valid file. */
static void test_damage(int index_size) {
    const size_t matrix_end = put(MATRIX, index_size), count = put(MATRIX VECTOR, index_size);
    for (size_t at = 0; at < count; at++) {
        PLU_EXPECT_THAT(exercise_readers((const uint8_t *)bytes, at) == (at == matrix_end), "cut at %zu", at);
        for (int bit = 1; bit < 256; bit *= 2) {
            bytes[at] = (char)(bytes[at] ^ bit);
            (void)exercise_readers((const uint8_t *)bytes, count);
            bytes[at] = (char)(bytes[at] ^ bit);
        }
    }
}

int main(void) {
    plu_system *system = NULL;
    scratch_enter();
    PLU_REQUIRE(plu_system_create(&system) == PLU_OK);
    for (int index_size = 4; index_size <= 8; index_size += 4) {
        test_files(system, index_size);
        test_refusals(system, index_size);
    }
    test_damage(4);
    plu_system_destroy(system);
    return plu_test_finish();
}
