/* fortran_format.h: turns a Fortran format such as (1P,3E12.4) into the places of the fields on a line. */
#pragma once
#include "io/number.h"

enum { PLU_FORMAT_MAX = 64, PLU_FIELDS_MAX = 256 };

typedef struct {
    int offset, width;
    plu_fortran_rules rules;
} plu_fortran_field;

typedef struct {
    int count;
    plu_fortran_field field[PLU_FIELDS_MAX];
} plu_line_layout;

typedef struct {
    char text[PLU_FORMAT_MAX + 1]; /* without blanks */
    plu_line_layout first, later;  /* on later lines Fortran goes back only to the format's last group */
} plu_fortran_format;

/* Takes I, F, E, D, G, ES and EN fields, nX, kP, and groups. Returns false for anything else. */
bool plu_parse_fortran_format(plu_span text, plu_fortran_format *format);
