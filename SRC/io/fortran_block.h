/* fortran_block.h: reads a block of numbers that Fortran wrote with one format, starting on a new line. */
#pragma once
#include "io/fortran_format.h"
#include "io/reading.h"

typedef struct {
    /* Set these, and zero the rest. */
    plu_reading *reading;
    const plu_fortran_format *format;
    const char *things; /* what the numbers are, for messages */
    bool whole;
    int64_t total;
    int64_t period; /* if not 0, a line may also end after each run of this many numbers */

    int64_t taken;
    int next, held;
    const plu_token *tokens; /* those of the current line */
} plu_fortran_block;

plu_status plu_block_real(plu_fortran_block *block, double *value);
plu_status plu_block_integer(plu_fortran_block *block, int64_t *value);
