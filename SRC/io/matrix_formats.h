/* matrix_formats.h: the reader and the writer of each format, which read.c, read_text.c and write.c choose between. */
#pragma once
#include "io/output.h"
#include "io/reading.h"

/* Each starts with the file's first line as the current one. */
plu_status plu_read_market(plu_reading *reading);
plu_status plu_read_boeing(plu_reading *reading);
plu_status plu_read_plain(plu_reading *reading);
bool plu_is_market_banner(plu_span line);
/* Whether the current line begins a file of nothing but numbers. */
bool plu_is_plain(const plu_lines *lines);

/* Starts before the first line, and chooses among those three. */
plu_status plu_read_text(plu_reading *reading);

/* These start before the first line. Their files may hold a matrix and right-hand sides as separate things. */
plu_status plu_read_petsc(plu_reading *reading);
plu_status plu_read_tar(plu_reading *reading);
bool plu_is_petsc(const plu_lines *lines);
bool plu_is_tar(const plu_lines *lines);

typedef struct {
    plu_entries entries;   /* finite, sorted by column and then row; the lower triangle if there is a symmetry */
    plu_symmetry symmetry; /* one that the values can have: a real matrix is not called Hermitian */
    bool dense;            /* the entries cover every position */
    const char *title;
    plu_dense rhs; /* of the matrix's type and without padding; may have no columns */
} plu_matrix_output;

void plu_write_market(plu_output *output, const plu_matrix_output *what);
plu_status plu_write_boeing(plu_output *output, const plu_matrix_output *what, bool rutherford);
