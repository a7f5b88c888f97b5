/* main.c: runs the tests of the pdgssvx interface on the grids that four ranks can form. */
#include "system.h"

_Static_assert(sizeof(int_t) * CHAR_BIT == INDEX_BITS, "int_t has the width that was asked for");

/* A 3 x 1 grid in reverse order, and at the same time a grid of the rank that is left. */
static void disjoint_grids(int rank) {
    gridinfo_t three, one;
    superlu_gridmap(MPI_COMM_WORLD, 3, 1, (int[]){3, 2, 1}, 3, &three);
    superlu_gridinit(MPI_COMM_WORLD, 1, 1, &one);
    PLU_EXPECT(rank == 0 ? three.iam == -1 && three.comm == MPI_COMM_NULL : three.iam == 3 - rank && one.iam == -1);
    test_sweep(rank == 0 ? &one : &three, 0, rank == 0 ? 1 : 7);
    if (rank == 0) test_traps(&one);
    superlu_gridexit(&three);
    superlu_gridexit(&one);
}

/* Each layer takes its factors down in its own way, as in MFEM. */
static void layers(int rank) {
    gridinfo3d_t grid;
    test_system s;
    int info = -1;
    superlu_gridinit3d(MPI_COMM_WORLD, 1, 2, 2, &grid);
    PLU_EXPECT(grid.iam == rank && grid.zscp.Iam == rank / 2 && grid.grid2d.iam == rank % 2);
    gridinfo_t all = {grid.comm, .iam = grid.iam};
    open_system(&s, &all);
    for (int pass = 0; pass < 2; pass++) {
        pose(&s, (int)s.rows->fst_row, (int)s.rows->m_loc);
        SLU_PNAME(gssvx3d)(&s.options, &s.a, &s.sp, s.b, LD, 2, &grid, &s.lu, &s.sv, s.berr, &s.stat, &info);
        PLU_EXPECT(info == 0 && is_solved(&s, (int)s.rows->fst_row, (int)s.rows->m_loc, 2));
        if (grid.zscp.Iam == 0) {
            SLU_NAME(Destroy_LU)(N, &grid.grid2d, &s.lu);
            SLU_NAME(SolveFinalize)(&s.options, &s.sv);
        } else {
            PLU_EXPECT(SLU_NAME(DeAllocLlu_3d)(N, &s.lu, &grid) == 0 && SLU_NAME(DeAllocGlu_3d)(&s.lu) == 0);
        }
    }
    close_system(&s);
    superlu_gridexit3d(&grid);
}

static void mapped_layers(int rank) {
    gridinfo3d_t grid;
    superlu_gridmap3d(MPI_COMM_WORLD, 1, 1, 2, (int[]){3, 1}, &grid);
    PLU_EXPECT(rank % 2 == 0 ? grid.iam == -1 : grid.iam == (rank == 1) && grid.zscp.Iam == grid.iam);
    superlu_gridexit3d(&grid);
}

int main(int argc, char **argv) {
    gridinfo_t grid;
    int rank = 0;
    if (strcmp(plu_test_device(argc, argv), "gpu") == 0) setenv("PANELLU_OPTIONS", "device=gpu", 1);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    superlu_gridinit(MPI_COMM_WORLD, 2, 2, &grid);
    PLU_EXPECT(grid.iam == rank && grid.rscp.Iam == rank % 2 && grid.cscp.Iam == rank / 2);
    PLU_EXPECT(MYROW(rank, &grid) == grid.cscp.Iam && MYCOL(rank, &grid) == grid.rscp.Iam);
    PLU_EXPECT((PNUM(grid.cscp.Iam, grid.rscp.Iam, &grid) == rank) == TRUE);
    test_sweep(&grid, 0, 5);
    test_traps(&grid);
    test_helpers(&grid);
    superlu_gridexit(&grid);
    disjoint_grids(rank);
    layers(rank);
    mapped_layers(rank);
    MPI_Finalize();
    return plu_test_finish();
}
