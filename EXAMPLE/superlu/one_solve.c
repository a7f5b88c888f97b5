/* one_solve.c: solves one system on all ranks. */
#include "solve_file.h"

int main(int argc, char **argv) {
    gridinfo_t grid;
    int ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    superlu_gridinit(MPI_COMM_WORLD, 1, ranks, &grid);
    int status = solve_file(argv[1], &grid);
    superlu_gridexit(&grid);
    MPI_Finalize();
    return status;
}
