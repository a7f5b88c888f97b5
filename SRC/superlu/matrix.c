/* matrix.c: makes, copies and combines the matrices that callers hold. Nothing here communicates. */
#include "memory.h"
#include "typed.h"

element *SLU_OF_ELEMENTS(Malloc_dist)(int_t count) { return plu_slu_allocate(count, sizeof(element), false); }
element *SLU_OF_ELEMENTS(Calloc_dist)(int_t count) { return plu_slu_allocate(count, sizeof(element), true); }

void SLU_NAME(allocateA_dist)(int_t n, int_t nnz, element **values, int_t **indices, int_t **starts) {
    *values = SLU_OF_ELEMENTS(Malloc_dist)(nnz);
    *indices = intMalloc_dist(nnz);
    *starts = intMalloc_dist(n + 1);
}

void SLU_NAME(Create_CompRowLoc_Matrix_dist)(SuperMatrix *A, int_t m, int_t n, int_t nnz_loc, int_t m_loc,
                                             int_t fst_row, element *nzval, int_t *colind, int_t *rowptr, Stype_t stype,
                                             Dtype_t dtype, Mtype_t mtype) {
    NRformat_loc *store = malloc(sizeof *store);
    if (store) *store = (NRformat_loc){nnz_loc, m_loc, fst_row, nzval, rowptr, colind};
    *A = (SuperMatrix){stype, dtype, mtype, m, n, store};
}

void SLU_NAME(Create_CompCol_Matrix_dist)(SuperMatrix *A, int_t m, int_t n, int_t nnz, element *nzval, int_t *rowind,
                                          int_t *colptr, Stype_t stype, Dtype_t dtype, Mtype_t mtype) {
    NCformat *store = malloc(sizeof *store);
    if (store) *store = (NCformat){nnz, nzval, rowind, colptr};
    *A = (SuperMatrix){stype, dtype, mtype, m, n, store};
}

void SLU_NAME(Create_Dense_Matrix_dist)(SuperMatrix *X, int_t m, int_t n, element *x, int_t ldx, Stype_t stype,
                                        Dtype_t dtype, Mtype_t mtype) {
    DNformat *store = malloc(sizeof *store);
    if (store) *store = (DNformat){ldx, x};
    *X = (SuperMatrix){stype, dtype, mtype, m, n, store};
}

/* While the columns are being filled, colptr[j + 1] is where the next entry of column j goes. */
void SLU_NAME(CompRow_to_CompCol_dist)(int_t m, int_t n, int_t nnz, element *by_rows, int_t *colind, int_t *rowptr,
                                       element **by_columns, int_t **rowind, int_t **colptr) {
    element *values = SLU_OF_ELEMENTS(Malloc_dist)(nnz);
    int_t *rows = intMalloc_dist(nnz), *starts = plu_slu_allocate((int64_t)n + 2, sizeof *starts, true);
    bool sound = values && rows && starts && m >= 0 && n >= 0 && rowptr[0] == 0 && rowptr[m] <= nnz;
    for (int_t i = 0; sound && i < m; i++) sound = rowptr[i] <= rowptr[i + 1];
    for (int_t k = 0; sound && k < rowptr[m]; k++) sound = colind[k] >= 0 && colind[k] < n;
    *by_columns = sound ? values : NULL;
    *rowind = sound ? rows : NULL;
    *colptr = sound ? starts : NULL;
    if (!sound) {
        free(values);
        free(rows);
        free(starts);
        return;
    }
    for (int_t k = 0; k < rowptr[m]; k++) starts[colind[k] + 2]++;
    for (int_t j = 0; j < n; j++) starts[j + 2] += starts[j + 1];
    for (int_t i = 0; i < m; i++)
        for (int_t k = rowptr[i]; k < rowptr[i + 1]; k++) {
            int_t at = starts[colind[k] + 1]++;
            rows[at] = i;
            values[at] = by_rows[k];
        }
}

void SLU_NAME(Clone_CompRowLoc_Matrix_dist)(SuperMatrix *A, SuperMatrix *B) {
    const NRformat_loc *a = A->Store;
    NRformat_loc *b = malloc(sizeof *b);
    *B = *A;
    B->Store = b;
    if (!b) return;
    *b = *a;
    b->nzval = SLU_OF_ELEMENTS(Malloc_dist)(a->nnz_loc);
    b->colind = intMalloc_dist(a->nnz_loc);
    b->rowptr = intMalloc_dist(a->m_loc + 1);
    if (!b->nzval || !b->colind || !b->rowptr) Destroy_CompRowLoc_Matrix_dist(B);
}

void SLU_NAME(Copy_CompRowLoc_Matrix_dist)(SuperMatrix *A, SuperMatrix *B) {
    const NRformat_loc *a = A->Store, *b = B->Store;
    for (int_t k = 0; k < a->nnz_loc; k++) {
        scalars(b->nzval)[k] = scalars(a->nzval)[k];
        b->colind[k] = a->colind[k];
    }
    for (int_t i = 0; i <= a->m_loc; i++) b->rowptr[i] = a->rowptr[i];
}

void SLU_NAME(Zero_CompRowLoc_Matrix_dist)(SuperMatrix *A) {
    const NRformat_loc *a = A->Store;
    for (int_t k = 0; k < a->nnz_loc; k++) scalars(a->nzval)[k] = 0;
}

void SLU_NAME(ScaleAdd_CompRowLoc_Matrix_dist)(SuperMatrix *A, SuperMatrix *B, element c) {
    const NRformat_loc *a = A->Store, *b = B->Store;
    scalar *values = a->nzval;
    for (int_t k = 0; k < plu_slu_entries(a); k++) values[k] = scalar_of(c) * values[k] + scalars(b->nzval)[k];
}

/* Duplicates are summed, so only the first of a diagonal entry gets the 1. */
void SLU_NAME(ScaleAddId_CompRowLoc_Matrix_dist)(SuperMatrix *A, element c) {
    const NRformat_loc *a = A->Store;
    scalar *values = a->nzval;
    for (int_t k = 0; k < plu_slu_entries(a); k++) values[k] *= scalar_of(c);
    for (int_t i = 0; i < a->m_loc; i++) {
        int_t k = a->rowptr[i];
        while (k < a->rowptr[i + 1] && a->colind[k] != a->fst_row + i) k++;
        if (k < a->rowptr[i + 1]) values[k] += 1;
    }
}

int SLU_AFFIX(file_, Print_CompRowLoc_Matrix_dist)(FILE *file, SuperMatrix *A) {
    const NRformat_loc *a = A->Store;
    (void)fprintf(file, IFMT " rows from row " IFMT " of a " IFMT " x " IFMT " matrix, with " IFMT " entries\n",
                  a->m_loc, a->fst_row, A->nrow, A->ncol, plu_slu_entries(a));
    for (int_t i = 0; i < a->m_loc; i++)
        for (int_t k = a->rowptr[i]; k < a->rowptr[i + 1]; k++) {
            double complex value = scalars(a->nzval)[k];
            (void)fprintf(file, IFMT " " IFMT " %.17g", a->fst_row + i, a->colind[k], creal(value));
            if (SLU_DTYPE == SLU_Z) (void)fprintf(file, " %.17g", cimag(value));
            (void)fputc('\n', file);
        }
    return ferror(file) ? -1 : 0;
}

int SLU_NAME(Print_CompRowLoc_Matrix_dist)(SuperMatrix *A) {
    return SLU_AFFIX(file_, Print_CompRowLoc_Matrix_dist)(stdout, A);
}

void SLU_NAME(Copy_Dense_Matrix_dist)(int_t m, int_t n, element *from, int_t ld_from, element *to, int_t ld_to) {
    plu_slu_copy_columns(SLU_TYPE, m, n, from, ld_from, to, ld_to);
}
