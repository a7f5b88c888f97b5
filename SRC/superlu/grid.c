/* grid.c: process grids. The solver takes only a grid's communicator; rows, columns and layers are for the caller.
 * Invariant: ranks are numbered along a row first, then down the rows, then through the layers. */
#include "superlu_defs.h"

#include <stdbool.h>

static superlu_scope_t split(MPI_Comm comm, int color, int key) {
    superlu_scope_t scope = {MPI_COMM_NULL, 0, -1};
    if (comm == MPI_COMM_NULL) return scope;
    MPI_Comm_split(comm, key < 0 ? MPI_UNDEFINED : color, key, &scope.comm);
    if (scope.comm == MPI_COMM_NULL) return scope;
    MPI_Comm_size(scope.comm, &scope.Np);
    MPI_Comm_rank(scope.comm, &scope.Iam);
    return scope;
}

static gridinfo_t lay_out(superlu_scope_t members, int nprow, int npcol) {
    int row = members.Iam < 0 ? 0 : members.Iam / npcol, col = members.Iam < 0 ? 0 : members.Iam % npcol;
    gridinfo_t grid = {.comm = members.comm, .iam = members.Iam, .nprow = nprow, .npcol = npcol};
    grid.rscp = split(members.comm, row, col);
    grid.cscp = split(members.comm, col, row);
    return grid;
}

static superlu_scope_t whole(MPI_Comm parent) {
    superlu_scope_t scope = {parent, 0, -1};
    if (parent == MPI_COMM_NULL) return scope;
    MPI_Comm_size(parent, &scope.Np);
    MPI_Comm_rank(parent, &scope.Iam);
    return scope;
}

static bool fits(superlu_scope_t parent, int nprow, int npcol, int npdep) {
    if (nprow > 0 && npcol > 0 && npdep > 0 && (double)nprow * npcol * npdep <= parent.Np) return true;
    if (parent.Iam == 0)
        (void)fprintf(stderr, "PanelLU: a grid of %d x %d x %d cannot be made of %d ranks\n", nprow, npcol, npdep,
                      parent.Np);
    return false;
}

static superlu_scope_t first_ranks(MPI_Comm comm, int nprow, int npcol, int npdep) {
    superlu_scope_t parent = whole(comm);
    bool inside = fits(parent, nprow, npcol, npdep) && parent.Iam < nprow * npcol * npdep;
    return split(comm, 0, inside ? parent.Iam : -1);
}

void superlu_gridinit(MPI_Comm parent, int nprow, int npcol, gridinfo_t *grid) {
    *grid = lay_out(first_ranks(parent, nprow, npcol, 1), nprow, npcol);
}

/* Ranks may come with different maps, for disjoint grids; each map's first entry, its `color`, tells them apart. */
static superlu_scope_t mapped_ranks(MPI_Comm parent, int color, int place, int count) {
    superlu_scope_t members = split(parent, color, place);
    if (members.Iam < 0 || members.Np == count) return members;
    if (members.Iam == 0)
        (void)fprintf(stderr, "PanelLU: the map of a grid of %d ranks names %d distinct ones\n", count, members.Np);
    MPI_Comm_free(&members.comm);
    return (superlu_scope_t){MPI_COMM_NULL, 0, -1};
}

void superlu_gridmap(MPI_Comm parent, int nprow, int npcol, int usermap[], int ldumap, gridinfo_t *grid) {
    superlu_scope_t all = whole(parent);
    int place = -1, color = 0;
    if (fits(all, nprow, npcol, 1) && usermap) {
        color = SUPERLU_MAX(usermap[0], 0);
        for (int k = 0; k < nprow * npcol; k++)
            if (usermap[k / npcol + k % npcol * ldumap] == all.Iam) place = k;
    }
    *grid = lay_out(mapped_ranks(parent, color, place, place < 0 ? 0 : nprow * npcol), nprow, npcol);
}

static void lay_out_layers(superlu_scope_t members, int nprow, int npcol, int npdep, gridinfo3d_t *grid) {
    int area = members.Iam < 0 ? 1 : nprow * npcol, layer = members.Iam / area, place = members.Iam % area;
    *grid = (gridinfo3d_t){.comm = members.comm, .iam = members.Iam, .nprow = nprow, .npcol = npcol, .npdep = npdep};
    grid->zscp = split(members.comm, place, layer);
    grid->grid2d = lay_out(split(members.comm, layer, place), nprow, npcol);
    grid->rscp = grid->grid2d.rscp;
    grid->cscp = grid->grid2d.cscp;
}

void superlu_gridinit3d(MPI_Comm parent, int nprow, int npcol, int npdep, gridinfo3d_t *grid) {
    lay_out_layers(first_ranks(parent, nprow, npcol, npdep), nprow, npcol, npdep, grid);
}

void superlu_gridmap3d(MPI_Comm parent, int nprow, int npcol, int npdep, int usermap[], gridinfo3d_t *grid) {
    superlu_scope_t all = whole(parent);
    int count = fits(all, nprow, npcol, npdep) && usermap ? nprow * npcol * npdep : 0, place = -1;
    for (int k = 0; k < count; k++)
        if (usermap[k] == all.Iam) place = k;
    int color = count > 0 ? SUPERLU_MAX(usermap[0], 0) : 0;
    lay_out_layers(mapped_ranks(parent, color, place, count), nprow, npcol, npdep, grid);
}

/* A grid that was never made may be all zeros. */
static void release(MPI_Comm *comm) {
    int finalized = 0;
    MPI_Finalized(&finalized);
    if (!finalized && *comm != MPI_COMM_NULL && *comm != (MPI_Comm)0) MPI_Comm_free(comm);
    *comm = MPI_COMM_NULL;
}

void superlu_gridexit(gridinfo_t *grid) {
    if (!grid) return;
    release(&grid->rscp.comm);
    release(&grid->cscp.comm);
    release(&grid->comm);
}

void superlu_gridexit3d(gridinfo3d_t *grid) {
    if (!grid) return;
    superlu_gridexit(&grid->grid2d);
    grid->rscp.comm = grid->cscp.comm = MPI_COMM_NULL;
    release(&grid->zscp.comm);
    release(&grid->comm);
}
