/* contents.h: what a matrix file holds. */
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

static inline void plu_contents_free(plu_context *context, plu_contents *contents) {
    plu_entries_free(context, &contents->matrix);
    plu_entries_free(context, &contents->rhs);
}

/* Matrix Market's word. */
static inline const char *plu_symmetry_name(plu_symmetry symmetry) {
    static const char *const names[] = {"general", "symmetric", "hermitian", "skew-symmetric"};
    return names[symmetry];
}
