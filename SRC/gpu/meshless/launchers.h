/* launchers.h: starts each meshless kernel on the GPU. */
#pragma once
#include "meshless/kernels/list.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PLU_DECLARE_ITEMS(name, grain)                                                                                 \
    cudaError_t plu_launch_meshless_##name(const plu_##name##_job *job, int64_t count, cudaStream_t stream);
#define PLU_DECLARE_TEAMS(name, grain)                                                                                 \
    cudaError_t plu_launch_meshless_##name(const plu_##name##_job *job, const plu_team_grid *grid, cudaStream_t stream);
PLU_EACH_ITEM_KERNEL(PLU_DECLARE_ITEMS)
PLU_EACH_TEAM_KERNEL(PLU_DECLARE_TEAMS)

#ifdef __cplusplus
}
#endif
