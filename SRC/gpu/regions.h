/* regions.h: the rectangles of a large front that cuBLAS works on. */
#pragma once
#include "gpu/factors.h"

#include <stdbool.h>

enum { PLU_PARTS = 3 };

typedef enum { PLU_IN_LOWER, PLU_IN_UPPER, PLU_IN_CONTRIBUTION } plu_storage;

/* Rows and columns as stored. Either count may be zero, and none is negative. */
typedef struct {
    plu_storage storage;
    int32_t row, col, rows, cols;
} plu_region;

/* region -= A B^T. Offsets are in the panels, but c's is in the contribution blocks for PLU_IN_CONTRIBUTION. */
typedef struct {
    int64_t c, a, b;
    int32_t ldc, lda, ldb;
    bool b_by_rows; /* B^T, rather than B, is stored by columns */
} plu_gemm_operands;

static inline plu_region plu_make_region(plu_storage storage, int32_t row, int32_t row_end, int32_t col,
                                         int32_t col_end) {
    plu_region region = {storage, row, col, row_end - row, col_end - col};
    return region;
}

/* The parts of the panels that belong to the pivots from `begin` to `end`, on and beyond their diagonal block. */
static inline plu_region plu_pivot_region(const plu_lu_front *f, int32_t begin, int32_t end, int part) {
    if (part == 0) return plu_make_region(PLU_IN_LOWER, begin, f->below + f->u, begin, end);
    if (part == 1) return plu_make_region(PLU_IN_LOWER, begin, end, end, f->s);
    return plu_make_region(PLU_IN_UPPER, 0, f->u, begin, end);
}

/* The product over the pivots from `pivot` on. */
static inline plu_gemm_operands plu_gemm_operands_of(const plu_device_front *front, plu_region r, int32_t pivot) {
    const plu_lu_front *f = &front->shape;
    int32_t ld = f->ld, ldu = plu_upper_ld(f);
    int64_t lower = f->panel, upper = plu_upper_panel(f), col = r.col, k = pivot;
    plu_gemm_operands in_lower = {
        lower + r.row + col * ld, lower + r.row + k * ld, lower + k + col * ld, ld, ld, ld, true};
    plu_gemm_operands in_upper = {
        upper + r.row + col * ldu, upper + r.row + k * ldu, lower + col + k * ld, ldu, ldu, ld, false};
    plu_gemm_operands in_contribution = {front->contribution + r.row + col * ldu,
                                         lower + f->below + r.row + k * ld,
                                         upper + col + k * ldu,
                                         ldu,
                                         ld,
                                         ldu,
                                         false};
    return r.storage == PLU_IN_LOWER ? in_lower : r.storage == PLU_IN_UPPER ? in_upper : in_contribution;
}
