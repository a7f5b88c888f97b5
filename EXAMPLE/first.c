/* first.c: solves -u'' = 1 on (0, 1) with u(0) = u(1) = 0, by finite differences. */
#include <panellu.h>
#include <stdio.h>

enum { N = 99 };

int main(void) {
    int row[3 * N], col[3 * N], nnz = 0;
    double value[3 * N], u[N], h = 1.0 / (N + 1);
    for (int i = 0; i < N; i++) {
        u[i] = h * h;
        for (int j = i - 1; j <= i + 1; j++)
            if (j >= 0 && j < N) row[nnz] = i, col[nnz] = j, value[nnz++] = i == j ? 2 : -1;
    }
    plu_sparse a = {.rows = N, .cols = N, .nnz = nnz, .row = row, .col = col, .values = value, .format = PLU_TRIPLETS};
    plu_dense b = {.rows = N, .cols = 1, .values = u};

    plu_solver *solver;
    double error = 0;
    plu_status status = plu_create(&solver);
    if (status == PLU_OK) status = plu_factor(solver, &a);
    if (status == PLU_OK) status = plu_solve(solver, PLU_NO_TRANSPOSE, &b, &b);
    if (status == PLU_OK) status = plu_get(solver, "backward_error", &error);
    if (status == PLU_OK)
        printf("u(1/2) = %.6f, backward error %.1e\n", u[N / 2], error);
    else
        fprintf(stderr, "%s: %s\n", plu_status_name(status), plu_message(solver));
    plu_destroy(solver);
    return status != PLU_OK;
}
