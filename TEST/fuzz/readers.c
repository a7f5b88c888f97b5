/* readers.c: see readers.h. */
#include "fuzz/readers.h"
#include "io/scratch.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The fixed part is what the limits on empty rows and on a pattern's elements allow. */
enum { FIXED_MEMORY = 1 << 28, MEMORY_PER_BYTE = 1 << 14, MOST_WRITTEN = 1000 };

static void insist(bool holds, const char *what, const plu_system *system) {
    if (holds) return;
    (void)fprintf(stderr, "%s; the message is '%s', and the input is kept in the scratch folder\n", what,
                  plu_system_message(system));
    abort();
}

static bool is_well_formed(const plu_sparse *a) {
    const int32_t *start = a->row, *col = a->col;
    const double *values = a->values;
    for (int32_t i = 0; i < a->rows; i++) {
        if (start[i + 1] < start[i]) return false;
        for (int32_t k = start[i]; k < start[i + 1]; k++)
            if (col[k] < 0 || col[k] >= a->cols || (k > start[i] && col[k] <= col[k - 1])) return false;
    }
    for (int64_t k = 0; values && k < a->nnz * (a->type == PLU_DOUBLE ? 1 : 2); k++)
        if (!isfinite(values[k])) return false;
    return start[0] == 0 && start[a->rows] == a->nnz;
}

/* Mirroring may turn the sign of a zero, so values are compared as numbers. */
static bool has_equal_values(const plu_sparse *a, const plu_sparse *b) {
    if (a->nnz != b->nnz || a->type != b->type || !a->values != !b->values) return false;
    for (int64_t k = 0; a->values && k < a->nnz * (a->type == PLU_DOUBLE ? 1 : 2); k++)
        if (((const double *)a->values)[k] != ((const double *)b->values)[k]) return false;
    return memcmp(a->col, b->col, (size_t)a->nnz * sizeof(int32_t)) == 0;
}

static void check_copy(plu_system *system, const char *name) {
    plu_system *copy = NULL;
    insist(plu_system_write(system, name) == PLU_OK, "cannot write what was read", system);
    insist(plu_system_create(&copy) == PLU_OK && plu_system_read(copy, name) == PLU_OK, "cannot read the copy", copy);
    insist(has_equal_values(plu_system_matrix(system), plu_system_matrix(copy)), "the copy differs", copy);
    plu_system_destroy(copy);
}

bool exercise_readers(const uint8_t *bytes, size_t count) {
    scratch_budget budget = {0, FIXED_MEMORY + MEMORY_PER_BYTE * count};
    plu_heap heap = scratch_heap(&budget);
    plu_system *system = NULL;
    scratch_put("input", bytes, count);
    insist(plu_system_create_on(&heap, &system) == PLU_OK, "no handle", system);
    plu_status status = plu_system_read(system, "input");
    const plu_sparse *a = plu_system_matrix(system);
    insist(status == PLU_OK || (status == PLU_ERR_FILE && strncmp(plu_system_message(system), "input:", 6) == 0),
           "a refusal must name the file", system);
    insist(is_well_formed(a), "the matrix is malformed", system);
    if (status == PLU_OK && a->rows + a->cols + a->nnz + plu_system_rhs_count(system) < MOST_WRITTEN)
        check_copy(system, (const char *[]){"copy.mtx", "copy.rb", "copy.rua"}[count % 3]);
    plu_system_destroy(system);
    return status == PLU_OK;
}

/* libFuzzer's entry. It changes folder, so give the fuzzer absolute paths. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    static bool started = false;
    if (!started) scratch_enter();
    started = true;
    (void)exercise_readers(bytes, count);
    return 0;
}
