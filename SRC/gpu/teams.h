/* teams.h: lays out teams (matrix/team.h) on a GPU: lanes to a team, teams to a block, and where scratch memory goes.
 */
#pragma once
#include <stdint.h>

enum { PLU_ITEM_THREADS = 128 };

typedef struct {
    int64_t count, blocks;
    int lanes, threads; /* of a team, and of a block */
    int64_t doubles;    /* of scratch, for each team */
    int64_t spilled;    /* doubles that `global` must hold; 0 if the scratch fits in shared memory */
    double *global;
} plu_team_grid;

/* For `count` items whose shared loops are about `length` long. */
static inline plu_team_grid plu_team_grid_for(int64_t count, int64_t length, int64_t doubles) {
    /* Scratch that would leave a multiprocessor with fewer than three warps goes to global memory, within a budget. */
    const int64_t block_doubles = 4096, warp_doubles = 8192, spill_doubles = 1 << 25, most_blocks = 1 << 16;
    plu_team_grid grid = {count, 0, 8, PLU_ITEM_THREADS, doubles, 0, 0};
    while (grid.lanes < 32 && (length > 5 * grid.lanes || 32 / grid.lanes * doubles > block_doubles)) grid.lanes *= 2;
    /* Neighbouring teams of a warp then use different banks. */
    grid.doubles += (24 - doubles % 16) % 16;
    while (grid.threads > 32 && grid.threads / grid.lanes * grid.doubles > block_doubles) grid.threads /= 2;
    int64_t teams = grid.threads / grid.lanes,
            limit = doubles > warp_doubles ? spill_doubles / doubles + 1 : most_blocks;
    grid.blocks = (count + teams - 1) / teams < limit ? (count + teams - 1) / teams : limit;
    if (doubles > warp_doubles) grid.spilled = grid.blocks * teams * grid.doubles;
    return grid;
}
