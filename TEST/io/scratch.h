/* scratch.h: files in a folder that the test makes its working one, and that is removed when the test ends. */
#pragma once
#include "io/system.h"
#include "support/check.h"

void scratch_enter(void);
void scratch_put(const char *name, const void *bytes, size_t count);
void scratch_put_text(const char *name, const char *text);
/* The file's bytes with a terminator, valid until the next call. `count` may be NULL. */
char *scratch_get(const char *name, size_t *count);
int scratch_file_count(void);

/* A small system as "4 . 1+2i; . 5 . | 6; 16": rows, with a point for what is not stored, then the right-hand sides.
 * An entry of a pattern is "x". The text is valid until the next call. */
const char *scratch_show(plu_system *system);
/* Whether two systems have the same matrix, bit for bit. */
bool scratch_same_matrix(const plu_system *one, const plu_system *other);

/* A heap that adds the bytes of each request to *total, and refuses those that take it past `most`. */
typedef struct {
    size_t total, most;
} scratch_budget;
plu_heap scratch_heap(scratch_budget *budget);
