/* number.c: see number.h. Up to 19 digits with a modest exponent are converted exactly in integers; all else goes to
 * strtod, in a form without a decimal point, which is the one thing that a locale changes. */
#include "io/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* No more than 768 digits can bear on the rounding of a double. */
enum { WORD_DIGITS = 19, MOST_FIVES = 27, DECISIVE_DIGITS = 800, HUGE_EXPONENT = 100000000 };

/* The number is (the digits, read as an integer) * 10^exponent. */
typedef struct {
    bool negative, has_point, has_exponent;
    plu_span digits; /* may hold the point */
    int64_t count;   /* of digits, from the first that is not zero */
    uint64_t word;   /* their value, if there are at most WORD_DIGITS */
    int64_t exponent;
} decimal;

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static const char *scan_sign(const char *at, const char *end, bool *negative) {
    *negative = at < end && *at == '-';
    return at < end && (*at == '-' || *at == '+') ? at + 1 : at;
}

static const char *scan_digits(const char *at, const char *end, decimal *number) {
    if (number->count == 0)
        while (at < end && *at == '0') at++;
    const char *first = at;
    uint64_t word = number->word;
    for (; at < end && is_digit(*at); at++) word = 10 * word + (uint64_t)(*at - '0');
    number->word = word;
    number->count += at - first;
    return at;
}

/* Outside a Fortran field, only what Fortran itself writes may go without a letter: 1-2 is a slip, not 0.01. */
static bool scan_exponent(const char *at, const char *end, bool fortran, decimal *number) {
    char letter = (char)(*at | 0x20);
    if (letter == 'e' || letter == 'd' || letter == 'q')
        at++;
    else if ((*at != '+' && *at != '-') || !number->has_point || (!fortran && end - at != 4))
        return false;
    bool negative = false;
    int64_t exponent = 0;
    at = scan_sign(at, end, &negative);
    if (at == end) return false;
    for (; at < end && is_digit(*at); at++)
        if (exponent < HUGE_EXPONENT) exponent = 10 * exponent + (*at - '0');
    number->exponent += negative ? -exponent : exponent;
    number->has_exponent = true;
    return at == end;
}

static bool scan(plu_span text, bool fortran, decimal *number) {
    *number = (decimal){0};
    const char *first = scan_sign(text.begin, text.end, &number->negative);
    const char *at = scan_digits(first, text.end, number);
    if (at < text.end && *at == '.') {
        const char *fraction = at + 1;
        at = scan_digits(fraction, text.end, number);
        number->has_point = true;
        number->exponent = fraction - at;
    }
    number->digits = (plu_span){first, at};
    if (at - first == (number->has_point ? 1 : 0)) return false;
    return at == text.end || scan_exponent(at, text.end, fortran, number);
}

static double power_of_two(int exponent) {
    uint64_t bits = (uint64_t)(1023 + exponent) << 52;
    double power = 0;
    memcpy(&power, &bits, sizeof power);
    return power;
}

static uint64_t power_of_five(int exponent) {
    uint64_t power = 1;
    for (uint64_t square = 5; exponent > 0; exponent /= 2, square *= square)
        if (exponent % 2) power *= square;
    return power;
}

/* word * 10^exponent. The quotient has over 60 bits, and its last records any remainder, so it rounds just once. */
static double convert_exactly(uint64_t word, int exponent) {
    __extension__ typedef unsigned __int128 wide;
    uint64_t fives = power_of_five(abs(exponent));
    if (exponent >= 0) return (double)((wide)word * fives) * power_of_two(exponent);
    int shift = 62 + __builtin_clzll(word) - __builtin_clzll(fives);
    wide numerator = (wide)word << shift;
    int64_t quotient = (int64_t)(numerator / fives);
    quotient |= (wide)quotient * fives != numerator;
    return (double)quotient * power_of_two(exponent - shift);
}

static double convert_by_library(const decimal *number) {
    char text[DECISIVE_DIGITS + 2 + PLU_NUMBER_MAX];
    int length = 0;
    for (const char *at = number->digits.begin; at < number->digits.end; at++) {
        if (*at == '.' || (*at == '0' && length == 0)) continue;
        if (length < DECISIVE_DIGITS)
            text[length++] = *at;
        else if (*at != '0')
            text[DECISIVE_DIGITS] = '1', length = DECISIVE_DIGITS + 1;
    }
    text[length] = 'e';
    plu_format_integer(text + length + 1, number->exponent + number->count - length);
    return strtod(text, NULL);
}

static double convert(const decimal *number) {
    double size = 0;
    if (number->count > WORD_DIGITS || (number->count > 0 && llabs(number->exponent) > MOST_FIVES))
        size = convert_by_library(number);
    else if (number->word > 0)
        size = convert_exactly(number->word, (int)number->exponent);
    return number->negative ? -size : size;
}

bool plu_parse_real(plu_span text, double *value) {
    decimal number;
    if (!scan(text, false, &number)) return false;
    *value = convert(&number);
    return isfinite(*value);
}

bool plu_parse_fortran_real(plu_span text, plu_fortran_rules rules, double *value) {
    decimal number;
    if (!scan(text, true, &number)) return false;
    if (!number.has_point) number.exponent -= rules.decimals;
    if (!number.has_exponent) number.exponent -= rules.scale;
    *value = convert(&number);
    return isfinite(*value);
}

bool plu_parse_integer(plu_span text, int64_t *value) {
    decimal number;
    if (!scan(text, false, &number)) return false;
    if (number.exponent == 0 && number.count < WORD_DIGITS) {
        *value = number.negative ? -(int64_t)number.word : (int64_t)number.word;
        return true;
    }
    double real = convert(&number);
    if (fabs(real) > 0x1p53 || real != floor(real)) return false;
    *value = (int64_t)real;
    return true;
}

const char *plu_real_fault(plu_span text) {
    decimal number;
    bool negative = false;
    if (scan(text, false, &number)) return "is too large for double precision";
    const char *word = scan_sign(text.begin, text.end, &negative);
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

/* Replaces the locale's decimal mark, which may take several bytes, by a point. */
static int restore_point(char *text) {
    char *mark = text + strspn(text, "-0123456789");
    if (mark > text && is_digit(mark[-1]) && *mark != '\0' && *mark != '.' && *mark != 'e') {
        const char *fraction = mark + strcspn(mark, "0123456789");
        *mark = '.';
        memmove(mark + 1, fraction, strlen(fraction) + 1);
    }
    return (int)strlen(text);
}

int plu_format_real(char *text, double value) {
    if (value != 0 && fabs(value) < 1e15 && value == floor(value)) return plu_format_integer(text, (int64_t)value);
    (void)snprintf(text, PLU_NUMBER_MAX, "%.17g", value);
    return restore_point(text);
}

int plu_format_scientific(char *text, double value) {
    (void)snprintf(text, PLU_NUMBER_MAX, "%.16E", value);
    return restore_point(text);
}
