/* read.h: what a matrix file holds, and the reader that finds its format. */
#pragma once
#include "io/entries.h"

enum { PLU_TITLE_MAX = 72 };

typedef struct {
    const char *format, *storage, *field;
    plu_symmetry symmetry;
    char title[PLU_TITLE_MAX + 1];
    char warning[PLU_MESSAGE_MAX];
} plu_facts;

typedef struct {
    plu_entries matrix; /* both triangles; neither sorted nor summed */
    plu_entries rhs;
    plu_facts facts;
} plu_contents;

/* `rows` is the number that the matrix must have, or -1. Free the contents even if reading fails. */
plu_status plu_read_contents(plu_context *context, const char *path, int64_t rows, plu_contents *contents);
void plu_contents_free(plu_context *context, plu_contents *contents);

const char *plu_symmetry_name(plu_symmetry symmetry); /* Matrix Market's word */
