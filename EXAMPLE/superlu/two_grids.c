/* two_grids.c: the two halves of the ranks each solve a system, at the same time. A second file is optional. */
#include "solve_file.h"

int main(int argc, char **argv) {
    gridinfo_t grids[2];
    int ranks, status = EXIT_SUCCESS;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int half = ranks / 2, *map = int32Malloc_dist(ranks);
    if (half == 0 || !map) ABORT("this example needs two ranks or more");
    for (int r = 0; r < ranks; r++) map[r] = r;
    superlu_gridmap(MPI_COMM_WORLD, half, 1, map, half, &grids[0]);
    superlu_gridmap(MPI_COMM_WORLD, 1, ranks - half, map + half, 1, &grids[1]);
    for (int k = 0; k < 2; k++) {
        if (grids[k].iam >= 0) status = solve_file(argv[argc > 2 ? 1 + k : 1], &grids[k]);
        superlu_gridexit(&grids[k]);
    }
    SUPERLU_FREE(map);
    MPI_Finalize();
    return status;
}
