/* problems.c: systems with a known solution, and the error of a computed one. */
#include "typed.h"

void SLU_NAME(GenXtrue_dist)(int_t n, int_t nrhs, element *x, int_t ldx) {
    for (int64_t j = 0; j < nrhs; j++)
        for (int_t i = 0; i < n; i++) scalars(x)[i + j * ldx] = i % 2 ? 1 : -1;
}

static void multiply(int op, const SuperMatrix *A, const scalar *x, scalar *b) {
    const NCformat *a = A->Store;
    for (int_t i = 0; i < (op == 'N' ? A->nrow : A->ncol); i++) b[i] = 0;
    for (int_t j = 0; j < A->ncol; j++)
        for (int_t k = a->colptr[j]; k < a->colptr[j + 1]; k++) {
            scalar value = scalars(a->nzval)[k];
            if (op == 'C') value = SLU_CONJ(value);
            b[op == 'N' ? a->rowind[k] : j] += value * x[op == 'N' ? j : a->rowind[k]];
        }
}

void SLU_NAME(FillRHS_dist)(char *trans, int_t nrhs, element *x, int_t ldx, SuperMatrix *A, element *b, int_t ldb) {
    for (int64_t j = 0; j < nrhs; j++)
        multiply(toupper((unsigned char)*trans), A, scalars(x + j * ldx), scalars(b + j * ldb));
}

void SLU_PNAME(inf_norm_error)(int iam, int_t m_loc, int_t nrhs, element x[], int_t ldx, element xtrue[], int_t ldxtrue,
                               MPI_Comm comm) {
    for (int64_t j = 0; j < nrhs; j++) {
        double largest[] = {0, 0}; /* error and size */
        for (int_t i = 0; i < m_loc; i++) {
            scalar value = scalars(x)[i + j * ldx];
            double error = SLU_ABS(value - scalars(xtrue)[i + j * ldxtrue]);
            largest[0] = fmax(largest[0], isnan(error) ? HUGE_VAL : error);
            largest[1] = fmax(largest[1], SLU_ABS(value));
        }
        if (comm != MPI_COMM_NULL) MPI_Allreduce(MPI_IN_PLACE, largest, 2, MPI_DOUBLE, MPI_MAX, comm);
        if (iam == 0)
            printf("solution %" PRId64 ": max|x - xtrue| / max|x| = %.3e\n", j,
                   largest[0] > 0 ? largest[0] / largest[1] : 0);
    }
    (void)fflush(stdout);
}

void SLU_NAME(inf_norm_error_dist)(int_t n, int_t nrhs, element *x, int_t ldx, element *xtrue, int_t ldxtrue,
                                   gridinfo_t *grid) {
    (void)grid;
    SLU_PNAME(inf_norm_error)(0, n, nrhs, x, ldx, xtrue, ldxtrue, MPI_COMM_NULL);
}
