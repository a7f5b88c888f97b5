/* launchers.cu: see launchers.h. */
#include "gpu/meshless/launchers.h"
#include "gpu/teams.cuh"

#define DEFINE_ITEMS(name, grain)                                                                                      \
    cudaError_t plu_launch_meshless_##name(const plu_##name##_job *job, int64_t count, cudaStream_t stream) {          \
        return plu_launch_items<plu_##name##_job, plu_##name>(*job, count, stream);                                    \
    }
#define DEFINE_TEAMS(name, grain)                                                                                      \
    cudaError_t plu_launch_meshless_##name(const plu_##name##_job *job, const plu_team_grid *grid,                     \
                                           cudaStream_t stream) {                                                      \
        return plu_launch_teams<plu_##name##_job, plu_##name>(*job, *grid, stream);                                    \
    }
PLU_EACH_ITEM_KERNEL(DEFINE_ITEMS)
PLU_EACH_TEAM_KERNEL(DEFINE_TEAMS)
