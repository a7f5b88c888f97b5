/* memory.h: arrays that the caller may pass to free, and the scalars in them. */
#pragma once
#include "panellu.h"
#include "superlu_defs.h"

#include <complex.h>
#include <stdbool.h>

#define PLU_SLU_INDEX (sizeof(int_t) == sizeof(int64_t) ? PLU_INT64 : PLU_INT32)

/* NULL for a negative count or for lack of memory, but never for a count of 0. */
void *plu_slu_allocate(int64_t count, size_t size, bool zero);
#define PLU_SLU_NEW(pointer, count) (((pointer) = plu_slu_allocate((count), sizeof *(pointer), true)) != NULL)

static inline size_t plu_slu_size(plu_type type) {
    return type == PLU_FLOAT ? sizeof(float) : type == PLU_DOUBLE ? sizeof(double) : sizeof(doublecomplex);
}

static inline plu_type plu_slu_real_type(plu_type type) { return type == PLU_FLOAT ? PLU_FLOAT : PLU_DOUBLE; }

static inline void *plu_slu_offset(const void *values, plu_type type, int64_t k) {
    return values ? (char *)values + (size_t)k * plu_slu_size(type) : NULL;
}

static inline double complex plu_slu_get(const void *values, plu_type type, int64_t k) {
    if (type == PLU_FLOAT) return ((const float *)values)[k];
    return type == PLU_DOUBLE ? ((const double *)values)[k] : ((const double complex *)values)[k];
}

static inline void plu_slu_put(void *values, plu_type type, int64_t k, double complex value) {
    if (type == PLU_FLOAT) ((float *)values)[k] = (float)creal(value);
    if (type == PLU_DOUBLE) ((double *)values)[k] = creal(value);
    if (type == PLU_COMPLEX_DOUBLE) ((double complex *)values)[k] = value;
}

static inline MPI_Datatype plu_slu_mpi_type(plu_type type) {
    return type == PLU_FLOAT ? MPI_FLOAT : type == PLU_DOUBLE ? MPI_DOUBLE : MPI_C_DOUBLE_COMPLEX;
}

/* nnz_loc may be only the capacity of the arrays. */
static inline int_t plu_slu_entries(const NRformat_loc *a) {
    if (a->m_loc <= 0) return 0;
    return a->rowptr ? SUPERLU_MIN(a->rowptr[a->m_loc], a->nnz_loc) : a->nnz_loc;
}

/* Whether the condition holds on every rank. */
static inline bool plu_slu_all(MPI_Comm comm, bool condition) {
    int holds = condition;
    MPI_Allreduce(MPI_IN_PLACE, &holds, 1, MPI_INT, MPI_MIN, comm);
    return condition && holds;
}

void plu_slu_copy_columns(plu_type type, int64_t rows, int64_t cols, const void *from, int64_t ld_from, void *to,
                          int64_t ld_to);
