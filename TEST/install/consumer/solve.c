/* solve.c: a user's program, in what C and C++ have in common. Solves a file's real system for a known solution. */
#include <panellu.h>
#include <panellu_io.h>
#include <stdio.h>
#include <stdlib.h>

static void require(int holds, const char *message) {
    if (holds) return;
    fprintf(stderr, "%s\n", message);
    exit(1);
}

/* b = A (1, 2, ..., n) */
static double *make_rhs(const plu_sparse *a) {
    const int32_t *start = (const int32_t *)a->row, *col = (const int32_t *)a->col;
    const double *values = (const double *)a->values;
    double *b = (double *)calloc((size_t)a->rows, sizeof *b);
    require(b != NULL, "out of memory");
    for (int64_t i = 0; i < a->rows; i++)
        for (int32_t k = start[i]; k < start[i + 1]; k++) b[i] += values[k] * (col[k] + 1);
    return b;
}

int main(int argc, char **argv) {
    plu_system *system;
    plu_solver *solver;
    require(argc == 2, "usage: solve FILE");
    require(plu_system_create(&system) == PLU_OK && plu_create(&solver) == PLU_OK, "no handles");
    if (plu_system_read(system, argv[1]) != PLU_OK) require(0, plu_system_message(system));

    const plu_sparse *a = plu_system_matrix(system);
    double *values = make_rhs(a);
    plu_dense x = {a->rows, 1, values, 0, PLU_DOUBLE, PLU_HOST};
    if (plu_factor(solver, a) != PLU_OK || plu_solve(solver, PLU_NO_TRANSPOSE, &x, &x) != PLU_OK)
        require(0, plu_message(solver));
    for (int64_t i = 0; i < a->rows; i++) {
        double error = values[i] - (double)(i + 1);
        require(error > -1e-8 && error < 1e-8, "the solution is wrong");
    }
    printf("%s solved %s with PanelLU %s\n", argv[0], argv[1], plu_version());
    free(values);
    plu_destroy(solver);
    plu_system_destroy(system);
    return 0;
}
