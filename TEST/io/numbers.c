/* numbers.c: respelling a number for the C library changes no bit of it, and what is written reads back. */
#include "io/number.h"
#include "support/check.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void expect_as_strtod(const char *text) {
    double ours = 0, theirs = strtod(text, NULL);
    bool taken = plu_parse_real((plu_span){text, text + strlen(text)}, &ours);
    PLU_EXPECT_THAT(taken == (bool)isfinite(theirs) && ours == theirs && !signbit(ours) == !signbit(theirs),
                    "%s gives %a, not %a", text, ours, theirs);
}

static void test_random_digits(uint64_t *seed) {
    char text[64];
    int length = 1 + (int)plu_test_below(seed, 24), point = (int)plu_test_below(seed, length), range = 40;
    for (int k = 0; k <= length; k++) text[k] = (char)(k == point ? '.' : '0' + plu_test_below(seed, 10));
    if (plu_test_below(seed, 8) == 0) range = 350;
    (void)snprintf(text + length + 1, 16, "e%d", (int)plu_test_below(seed, 2 * range) - range);
    expect_as_strtod(text);
}

/* An odd number of 54 bits lies halfway between two doubles, and so does its half or quarter. */
static void test_ties(uint64_t *seed) {
    char text[64];
    unsigned long long odd = plu_test_random(seed) >> 11 | 1ULL << 53 | 1;
    for (unsigned long long nudge = 0; nudge < 3; nudge++) {
        (void)snprintf(text, sizeof text, "%llue-2", 25 * odd + nudge - 1);
        expect_as_strtod(text);
    }
    (void)snprintf(text, sizeof text, "%llu.0000000000000000000000001", odd);
    expect_as_strtod(text);
}

static void test_round_trip(uint64_t *seed) {
    char text[PLU_NUMBER_MAX];
    double value = ldexp(plu_test_uniform(seed), (int)plu_test_below(seed, 2100) - 1076), back = 0;
    for (int scientific = 0; scientific < 2; scientific++) {
        int length = scientific ? plu_format_scientific(text, value) : plu_format_real(text, value);
        PLU_EXPECT_THAT(plu_parse_real((plu_span){text, text + length}, &back) && back == value, "%s", text);
    }
}

int main(void) {
    static const char *const edges[] = {"-0",
                                        "4.9e-324",
                                        "2.4e-324",
                                        "1.7976931348623158e308",
                                        "1.7976931348623159e308",
                                        "0e999999999999",
                                        "1e-999999999999",
                                        "999999999999999999",
                                        "-9007199254740993",
                                        "18446744073709551616"};
    static const char *const wrong[] = {"", ".", "-", "e5", "1e", "1e+", "1..2", "0x10", "1f", "--1", "1e5.0"};
    uint64_t seed = 1;
    double value = 0;
    for (size_t k = 0; k < sizeof edges / sizeof *edges; k++) expect_as_strtod(edges[k]);
    for (size_t k = 0; k < sizeof wrong / sizeof *wrong; k++)
        PLU_EXPECT_THAT(!plu_parse_real((plu_span){wrong[k], wrong[k] + strlen(wrong[k])}, &value), "%s", wrong[k]);
    static char digits[5000];
    memset(digits, '1', sizeof digits);
    digits[0] = '.';
    PLU_EXPECT(plu_parse_real((plu_span){digits, digits + 4096}, &value) && value == 1.0 / 9);
    const plu_span all = {digits, digits + sizeof digits};
    PLU_EXPECT(!plu_parse_real(all, &value) && strstr(plu_real_fault(all), "too many digits"));
    for (int k = 0; k < 30000; k++) test_random_digits(&seed), test_ties(&seed), test_round_trip(&seed);
    return plu_test_finish();
}
