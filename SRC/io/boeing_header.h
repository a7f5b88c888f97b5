/* boeing_header.h: the header of a Harwell-Boeing or Rutherford-Boeing file. */
#pragma once
#include "io/fortran_format.h"
#include "io/reading.h"

typedef struct {
    bool elemental;
    int64_t lists;   /* columns, or elements */
    int64_t indices; /* in all the lists */
    plu_fortran_format pointer_format, index_format, value_format, rhs_format;
    bool sparse_rhs;     /* stored as the matrix is */
    int64_t rhs_indices; /* of sparse right-hand sides */
    int extra_vectors;   /* starting guesses and solutions that follow each right-hand side: 0, 1 or 2 */
} plu_boeing_header;

/* Also sets the facts, and the sizes of the matrix and of the right-hand sides. */
plu_status plu_read_boeing_header(plu_reading *reading, plu_boeing_header *header);
/* Whether the line starts with a type such as RUA. */
bool plu_is_boeing_type_line(plu_span line);
