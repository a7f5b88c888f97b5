/* norms.c: the sizes of a distributed matrix, and equilibration by them, for callers who scale it themselves. */
#include "memory.h"
#include "typed.h"

/* Unlike fmax, it keeps a NaN. */
static real larger(real a, real b) { return b > a || isnan(b) ? b : a; }

/* Turns the largest sizes of rows or columns into their scales. Returns the number, from 1, of a zero among them. */
static int invert(int_t count, real *sizes, real *ratio, real *largest) {
    real least = 1 / SLU_TINY;
    *largest = 0;
    for (int_t i = 0; i < count; i++) {
        least = SUPERLU_MIN(least, sizes[i]);
        *largest = larger(*largest, sizes[i]);
    }
    for (int_t i = 0; i < count; i++)
        if (sizes[i] == 0) return (int)i + 1;
    for (int_t i = 0; i < count; i++) sizes[i] = 1 / SUPERLU_MIN(larger(sizes[i], SLU_TINY), 1 / SLU_TINY);
    *ratio = count > 0 ? larger(least, SLU_TINY) / SUPERLU_MIN(*largest, 1 / SLU_TINY) : 1;
    return 0;
}

void SLU_PNAME(gsequ)(SuperMatrix *A, real *R, real *C, real *rowcnd, real *colcnd, real *amax, int *info,
                      gridinfo_t *grid) {
    const NRformat_loc *a = A->Store;
    bool valid = a && A->nrow >= 0 && A->ncol >= 0 && A->Stype == SLU_NR_loc && A->Dtype == SLU_DTYPE;
    *info = -1;
    if (!plu_slu_all(grid->comm, valid)) return;
    for (int_t i = 0; i < A->nrow; i++) R[i] = 0;
    for (int_t i = 0; i < a->m_loc; i++)
        for (int_t k = a->rowptr[i]; k < a->rowptr[i + 1]; k++)
            R[a->fst_row + i] = larger(R[a->fst_row + i], SLU_ABS(scalars(a->nzval)[k]));
    MPI_Allreduce(MPI_IN_PLACE, R, (int)A->nrow, SLU_MPI_REAL, MPI_SUM, grid->comm);
    *info = invert(A->nrow, R, rowcnd, amax);
    if (*info != 0) return;

    real largest = 0;
    for (int_t j = 0; j < A->ncol; j++) C[j] = 0;
    for (int_t i = 0; i < a->m_loc; i++)
        for (int_t k = a->rowptr[i]; k < a->rowptr[i + 1]; k++)
            C[a->colind[k]] = larger(C[a->colind[k]], SLU_ABS(scalars(a->nzval)[k]) * R[a->fst_row + i]);
    MPI_Allreduce(MPI_IN_PLACE, C, (int)A->ncol, SLU_MPI_REAL, MPI_MAX, grid->comm);
    int empty = invert(A->ncol, C, colcnd, &largest);
    *info = empty > 0 ? (int)A->nrow + empty : 0;
}

void SLU_PNAME(laqgs)(SuperMatrix *A, real *R, real *C, real rowcnd, real colcnd, real amax, char *equed) {
    const NRformat_loc *a = A->Store;
    const real worthwhile = (real)0.1, small = SLU_TINY / SLU_EPSILON;
    bool empty = A->nrow <= 0 || A->ncol <= 0;
    bool rows = !empty && (rowcnd < worthwhile || amax < small || amax > 1 / small),
         cols = !empty && colcnd < worthwhile;
    *equed = "NRCB"[rows + 2 * cols];
    for (int_t i = 0; i < a->m_loc; i++)
        for (int_t k = a->rowptr[i]; k < a->rowptr[i + 1]; k++) {
            if (rows) scalars(a->nzval)[k] *= R[a->fst_row + i];
            if (cols) scalars(a->nzval)[k] *= C[a->colind[k]];
        }
}

/* MPI_MAX may drop a NaN. */
static real largest_of_all(real own, MPI_Comm comm) {
    real pair[] = {isnan(own) ? 0 : own, isnan(own) ? (real)1 : 0};
    MPI_Allreduce(MPI_IN_PLACE, pair, 2, SLU_MPI_REAL, MPI_MAX, comm);
    return pair[1] > 0 ? (real)NAN : pair[0];
}

static real largest_entry(const NRformat_loc *a, MPI_Comm comm) {
    real largest = 0;
    for (int_t k = 0; k < plu_slu_entries(a); k++) largest = larger(largest, SLU_ABS(scalars(a->nzval)[k]));
    return largest_of_all(largest, comm);
}

static real largest_row(const NRformat_loc *a, MPI_Comm comm) {
    real largest = 0;
    for (int_t i = 0; i < a->m_loc; i++) {
        real sum = 0;
        for (int_t k = a->rowptr[i]; k < a->rowptr[i + 1]; k++) sum += SLU_ABS(scalars(a->nzval)[k]);
        largest = larger(largest, sum);
    }
    return largest_of_all(largest, comm);
}

static real largest_column(const NRformat_loc *a, int_t n, MPI_Comm comm) {
    real *sums = NULL, largest = (real)NAN;
    if (plu_slu_all(comm, PLU_SLU_NEW(sums, n))) {
        for (int_t k = 0; k < plu_slu_entries(a); k++) sums[a->colind[k]] += SLU_ABS(scalars(a->nzval)[k]);
        MPI_Allreduce(MPI_IN_PLACE, sums, (int)n, SLU_MPI_REAL, MPI_SUM, comm);
        largest = 0;
        for (int_t j = 0; j < n; j++) largest = larger(largest, sums[j]);
    }
    free(sums);
    return largest;
}

static real frobenius(const NRformat_loc *a, MPI_Comm comm) {
    double unit = largest_entry(a, comm), sum = 0;
    if (unit == 0 || !isfinite(unit)) return (real)unit;
    for (int_t k = 0; k < plu_slu_entries(a); k++) sum += pow(SLU_ABS(scalars(a->nzval)[k]) / unit, 2);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, comm);
    return (real)(unit * sqrt(sum));
}

real SLU_PNAME(langs)(char *norm, SuperMatrix *A, gridinfo_t *grid) {
    switch (toupper((unsigned char)*norm)) {
    case 'M': return largest_entry(A->Store, grid->comm);
    case '1':
    case 'O': return largest_column(A->Store, A->ncol, grid->comm);
    case 'I': return largest_row(A->Store, grid->comm);
    case 'E':
    case 'F': return frobenius(A->Store, grid->comm);
    default: return (real)NAN;
    }
}
