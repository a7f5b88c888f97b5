/* write.h: the writers of each format, which write.c chooses between. */
#pragma once
#include "io/entries.h"
#include "io/output.h"

typedef struct {
    plu_entries entries;   /* finite, sorted by column and then row; the lower triangle if there is a symmetry */
    plu_symmetry symmetry; /* one that the values can have: a real matrix is not called Hermitian */
    bool dense;            /* the entries cover every position */
    const char *title;
    plu_dense rhs; /* of the matrix's type and without padding; may have no columns */
} plu_writing;

void plu_write_market(plu_output *output, const plu_writing *what);
plu_status plu_write_boeing(plu_output *output, const plu_writing *what, bool rutherford);
