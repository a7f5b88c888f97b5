/* number.c: see number.h. The C library converts, in its own locale, once Fortran's spellings have been put into C's.
 */
#define _GNU_SOURCE /* NOLINT: for strtod_l */
#include "io/number.h"

#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

/* The exact expansion of a double has under 1400 characters. */
enum { WORD_DIGITS = 19, LONGEST_MANTISSA = 4096, HUGE_EXPONENT = 100000000 };

static locale_t plain_locale;
static void make_c_locale(void) { plain_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0); }

/* The host program's locale may have a decimal comma. */
static locale_t c_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, make_c_locale);
    return plain_locale;
}

typedef struct {
    plu_span mantissa; /* with its sign */
    bool has_point, has_exponent;
    int64_t exponent;
} spelled_number;

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static const char *skip_sign(const char *at, const char *end) {
    return at < end && (*at == '-' || *at == '+') ? at + 1 : at;
}

static const char *skip_digits(const char *at, const char *end) {
    while (at < end && is_digit(*at)) at++;
    return at;
}

/* Outside a Fortran field, only what Fortran itself writes may go without a letter: 1-2 is a slip, not 0.01. */
static bool scan_exponent(const char *at, const char *end, bool fortran, spelled_number *number) {
    const char letter = plu_lower(*at);
    if (letter == 'e' || letter == 'd' || letter == 'q')
        at++;
    else if ((*at != '+' && *at != '-') || !number->has_point || (!fortran && end - at != 4))
        return false;
    const char *digit = skip_sign(at, end);
    if (digit == end) return false;
    for (; digit < end && is_digit(*digit); digit++)
        if (number->exponent < HUGE_EXPONENT) number->exponent = 10 * number->exponent + (*digit - '0');
    if (*at == '-') number->exponent = -number->exponent;
    number->has_exponent = true;
    return digit == end;
}

static bool scan(plu_span text, bool fortran, spelled_number *number) {
    const char *first = skip_sign(text.begin, text.end), *at = skip_digits(first, text.end);
    const bool has_point = at < text.end && *at == '.';
    if (has_point) at = skip_digits(at + 1, text.end);
    *number = (spelled_number){{text.begin, at}, .has_point = has_point};
    if (at - first == (has_point ? 1 : 0)) return false;
    return at == text.end || scan_exponent(at, text.end, fortran, number);
}

static bool convert(const spelled_number *number, double *value) {
    char text[LONGEST_MANTISSA + 1 + PLU_NUMBER_MAX];
    const size_t length = (size_t)(number->mantissa.end - number->mantissa.begin);
    if (length > LONGEST_MANTISSA) return false;
    memcpy(text, number->mantissa.begin, length);
    text[length] = number->exponent == 0 ? '\0' : 'e';
    if (number->exponent != 0) plu_format_integer(text + length + 1, number->exponent);
    *value = strtod_l(text, NULL, c_locale());
    return isfinite(*value);
}

/* Most numbers in a file are indices: digits alone, which need no rounding. */
static bool parse_digits(plu_span text, int64_t *value) {
    const char *at = skip_sign(text.begin, text.end);
    int64_t size = 0;
    if (at == text.end || text.end - at >= WORD_DIGITS) return false;
    for (; at < text.end; at++) {
        if (!is_digit(*at)) return false;
        size = 10 * size + (*at - '0');
    }
    *value = *text.begin == '-' ? -size : size;
    return true;
}

bool plu_parse_real(plu_span text, double *value) {
    spelled_number number;
    int64_t whole = 0;
    if (!parse_digits(text, &whole)) return scan(text, false, &number) && convert(&number, value);
    *value = copysign((double)whole, *text.begin == '-' ? -1 : 1);
    return true;
}

bool plu_parse_fortran_real(plu_span text, plu_fortran_rules rules, double *value) {
    spelled_number number;
    if (!scan(text, true, &number)) return false;
    if (!number.has_point) number.exponent -= rules.decimals;
    if (!number.has_exponent) number.exponent -= rules.scale;
    return convert(&number, value);
}

bool plu_parse_integer(plu_span text, int64_t *value) {
    double real = 0;
    if (parse_digits(text, value)) return true;
    if (!plu_parse_real(text, &real) || fabs(real) > 0x1p53 || real != floor(real)) return false;
    *value = (int64_t)real;
    return true;
}

const char *plu_real_fault(plu_span text) {
    spelled_number number;
    if (scan(text, false, &number))
        return number.mantissa.end - text.begin > LONGEST_MANTISSA ? "has too many digits"
                                                                   : "is too large for double precision";
    const char *word = skip_sign(text.begin, text.end);
    if (text.end - word >= 3 && (strncasecmp(word, "nan", 3) == 0 || strncasecmp(word, "inf", 3) == 0))
        return "is not finite";
    if (text.end > word && *word == '*') return "stands for a number that did not fit its field";
    for (const char *at = word; at + 1 < text.end; at++)
        if (at[0] == ',' && is_digit(at[1])) return "is not a number: the decimal mark must be a point, with no commas";
    return "is not a number";
}

int plu_format_integer(char *text, int64_t value) {
    char reversed[WORD_DIGITS + 1];
    int count = 0, length = 0;
    uint64_t size = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    do reversed[count++] = (char)('0' + size % 10);
    while (size /= 10);
    if (value < 0) text[length++] = '-';
    while (count > 0) text[length++] = reversed[--count];
    text[length] = '\0';
    return length;
}

static int print_real(char *text, bool scientific, double value) {
    const locale_t callers = uselocale(c_locale());
    const int length = snprintf(text, PLU_NUMBER_MAX, scientific ? "%.16E" : "%.17g", value);
    (void)uselocale(callers);
    return length;
}

int plu_format_real(char *text, double value) {
    if (value != 0 && fabs(value) < 1e15 && value == floor(value)) return plu_format_integer(text, (int64_t)value);
    return print_real(text, false, value);
}

int plu_format_scientific(char *text, double value) { return print_real(text, true, value); }
