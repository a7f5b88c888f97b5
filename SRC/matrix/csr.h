/* csr.h: the library's own forms of a sparse matrix and of a block of vectors. */
#pragma once
#include "base/anywhere.h"
#include "base/space.h"

/* Both triangles, 0-based, columns ascending and distinct within a row. The arrays are all in one space. */
typedef struct {
    int32_t rows, cols;
    int64_t nnz;
    int64_t *start;
    int32_t *col;
    void *values; /* NULL for a pattern alone */
    plu_type type;
} plu_csr;

/* diag(row_scale) A diag(col_scale), not formed. The scales are positive powers of two, in A's space. */
typedef struct {
    plu_csr a;
    double *row_scale, *col_scale;
} plu_scaled;

/* Vectors, stored by columns. Their type and space are those of the operation that takes them. */
typedef struct {
    void *values;
    int64_t rows, cols, ld;
} plu_block;

/* These two run where the matrix is. */
PLU_ANYWHERE static inline int32_t plu_row_of_entry(const plu_csr *a, int64_t k) {
    int32_t row = 0;
    for (int32_t count = a->rows, half; (half = count / 2) > 0; count -= half)
        row += a->start[row + half] <= k ? half : 0;
    return row;
}

/* Where row i has column j, or -1. */
PLU_ANYWHERE static inline int64_t plu_find_entry(const plu_csr *a, int64_t i, int32_t j) {
    int64_t low = a->start[i], count = a->start[i + 1] - low;
    for (; count > 1; count -= count / 2) low += a->col[low + count / 2] <= j ? count / 2 : 0;
    return count > 0 && a->col[low] == j ? low : -1;
}

static inline void plu_csr_free(plu_space *space, plu_csr *a) {
    plu_space_free(space, a->start);
    plu_space_free(space, a->col);
    plu_space_free(space, a->values);
    a->start = NULL;
    a->col = NULL;
    a->values = NULL;
}
