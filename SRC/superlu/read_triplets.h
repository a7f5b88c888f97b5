/* read_triplets.h: reads lines of "row column value", after a line of "m n nnz" or "n nnz" or without one.
 * The indices count from 0 if any of them is 0, and from 1 otherwise. */
#pragma once
#include "memory.h"

typedef struct {
    int_t row, col;
    double complex value;
} plu_slu_entry;

typedef struct {
    int_t m, n, count;
    plu_slu_entry *entries; /* counted from 0 */
} plu_slu_triplets;

/* The caller frees the entries on failure too. */
bool plu_slu_read_triplets(FILE *file, bool has_sizes, bool is_complex, plu_slu_triplets *triplets);
