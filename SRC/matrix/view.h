/* view.h: checks and reads the caller's views, as far as that can be done without looking into their arrays. */
#pragma once
#include "base/type.h"
#include "matrix/csr.h"

/* `name` is what messages call the matrix. A sparse one may be rectangular, and may lack values. */
PLU_INTERNAL plu_status plu_check_sparse(plu_context *context, const char *name, const plu_sparse *a);
plu_status plu_check_dense(plu_context *context, const char *name, const plu_dense *a);

const char *plu_type_name(plu_type type);

static inline size_t plu_index_size(plu_index_type type) { return type == PLU_INT64 ? 8 : 4; }
static inline int64_t plu_index_at(const void *array, plu_index_type type, int64_t k) {
    return type == PLU_INT64 ? ((const int64_t *)array)[k] : ((const int32_t *)array)[k];
}

/* The lengths of a view's two index arrays. An empty matrix may do without its starts. */
static inline int64_t plu_row_array_length(const plu_sparse *a) {
    return a->format == PLU_CSR && a->row ? a->rows + 1 : a->nnz;
}
static inline int64_t plu_col_array_length(const plu_sparse *a) {
    return a->format == PLU_CSC && a->col ? a->cols + 1 : a->nnz;
}

static inline plu_block plu_block_of(const plu_dense *a) {
    return (plu_block){a->values, a->rows, a->cols, a->ld ? a->ld : a->rows};
}

/* Scalar k of a host array, for code that is compiled once. */
static inline double _Complex plu_value_at(const void *array, plu_type type, int64_t k) {
    switch (type) {
    case PLU_DOUBLE: return ((const double *)array)[k];
    case PLU_FLOAT: return (double)((const float *)array)[k];
    case PLU_COMPLEX_DOUBLE: return ((const double _Complex *)array)[k];
    default: return (double _Complex)((const float _Complex *)array)[k];
    }
}

static inline void plu_value_put(void *array, plu_type type, int64_t k, double _Complex value) {
    switch (type) {
    case PLU_DOUBLE: ((double *)array)[k] = (double)value; break;
    case PLU_FLOAT: ((float *)array)[k] = (float)value; break;
    case PLU_COMPLEX_DOUBLE: ((double _Complex *)array)[k] = value; break;
    default: ((float _Complex *)array)[k] = (float _Complex)value;
    }
}

/* Refuses a block on the host that holds a NaN or an infinity. Messages number its rows and columns from these. */
plu_status plu_check_finite(plu_context *context, const char *name, const plu_block *a, plu_type type,
                            int64_t first_row, int64_t first_col);
