/* readers.c: the readers' entry points. The first three are one, since a file's content tells its format. */
#include "read.h"
#include "typed.h"

static int read_as(plu_slu_format format, FILE *file, int_t *m, int_t *n, int_t *nnz, element **values, int_t **rowind,
                   int_t **colptr) {
    plu_slu_columns a = plu_slu_read(file, format, SLU_TYPE);
    *m = a.m;
    *n = a.n;
    *nnz = a.store.nnz;
    *values = a.store.nzval;
    *rowind = a.store.rowind;
    *colptr = a.store.colptr;
    return a.n < 0 ? -1 : 0;
}

void SLU_NAME(readhb_dist)(int iam, FILE *file, int_t *m, int_t *n, int_t *nnz, element **values, int_t **rowind,
                           int_t **colptr) {
    (void)iam, (void)read_as(PLU_SLU_DESCRIBED, file, m, n, nnz, values, rowind, colptr);
}

void SLU_NAME(readrb_dist)(int iam, FILE *file, int_t *m, int_t *n, int_t *nnz, element **values, int_t **rowind,
                           int_t **colptr) {
    (void)iam, (void)read_as(PLU_SLU_DESCRIBED, file, m, n, nnz, values, rowind, colptr);
}

void SLU_NAME(readMM_dist)(FILE *file, int_t *m, int_t *n, int_t *nnz, element **values, int_t **rowind,
                           int_t **colptr) {
    (void)read_as(PLU_SLU_DESCRIBED, file, m, n, nnz, values, rowind, colptr);
}

void SLU_NAME(readtriple_dist)(FILE *file, int_t *m, int_t *n, int_t *nnz, element **values, int_t **rowind,
                               int_t **colptr) {
    (void)read_as(PLU_SLU_TRIPLETS, file, m, n, nnz, values, rowind, colptr);
}

void SLU_NAME(readtriple_noheader)(FILE *file, int_t *m, int_t *n, int_t *nnz, element **values, int_t **rowind,
                                   int_t **colptr) {
    (void)read_as(PLU_SLU_BARE_TRIPLETS, file, m, n, nnz, values, rowind, colptr);
}

int SLU_NAME(read_binary)(FILE *file, int_t *m, int_t *n, int_t *nnz, element **values, int_t **rowind,
                          int_t **colptr) {
    return read_as(PLU_SLU_BINARY, file, m, n, nnz, values, rowind, colptr);
}
