/* manifest.h: walks through the public matrices, each with its row of MANIFEST.tsv. */
#pragma once
#include "panellu_io.h"

typedef struct {
    const char *name, *field, *expected;
    int64_t rows, cols, entries, rhs_count;
    double frobenius, sum, weighted_sum, condition;
} plu_test_listing;

/* Reads each file that this build can, and hands it on. One that fails to read fails the test. Skips the test if the
 * matrices are missing. */
void plu_test_each_matrix(void (*visit)(const plu_test_listing *listed, plu_system *system));
