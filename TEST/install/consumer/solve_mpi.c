/* solve_mpi.c: a user's MPI program. Each rank owns one row of 2 x = 6. */
#include <panellu_mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    int32_t start[] = {0, 1}, col = rank;
    double diagonal = 2, value = 6;
    plu_sparse a = {.rows = 1, .cols = ranks, .nnz = 1, .row = start, .col = &col, .values = &diagonal};
    plu_dense x = {.rows = 1, .cols = 1, .values = &value};
    plu_solver *solver = NULL;
    plu_status status = plu_create_mpi(MPI_COMM_WORLD, &solver);
    if (status == PLU_OK) status = plu_factor(solver, &a);
    if (status == PLU_OK) status = plu_solve(solver, PLU_NO_TRANSPOSE, &x, &x);
    printf("%s: %s, x = %g\n", argv[0], plu_status_name(status), value);

    plu_destroy(solver);
    MPI_Finalize();
    return !(status == PLU_OK && value > 3 - 1e-14 && value < 3 + 1e-14);
}
