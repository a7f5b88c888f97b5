/* number.h: decimal numbers to and from text, whatever the locale. */
#pragma once
#include "io/text.h"

#include <stdint.h>

/* What Fortran's input rules make of a field that leaves something out. */
typedef struct {
    int decimals; /* without a point, this many digits follow the implied one */
    int scale;    /* without an exponent, the value is divided by this power of ten */
} plu_fortran_rules;

/* Each takes the whole span, which has no blanks, and returns false if it is not such a number. */

/* Digits with an optional sign, or a real number such as 1.0e+02 that is whole; below 10^18 in size. */
bool plu_parse_integer(plu_span text, int64_t *value);
/* A finite number, correctly rounded. The exponent's letter is E, D or Q, and may be left out as in 1.5-101. */
bool plu_parse_real(plu_span text, double *value);
bool plu_parse_fortran_real(plu_span text, plu_fortran_rules rules, double *value);
/* Why plu_parse_real refused, as the rest of a sentence that starts with the text: "is not a number". */
const char *plu_real_fault(plu_span text);

enum { PLU_NUMBER_MAX = 48 }; /* room for any number that the following write; they return the length */
int plu_format_integer(char *text, int64_t value);
int plu_format_real(char *text, double value);       /* up to 17 digits, so that it reads back to the same bits */
int plu_format_scientific(char *text, double value); /* exactly 17 digits, as in -1.5000000000000000E+00 */
