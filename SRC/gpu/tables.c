/* tables.c: the GPU's tables, by scalar type. The back end's host code is the same for all four. */
#include "gpu/gpu.h"
#include "gpu/state.h"

static plu_status open_state(plu_space *space, const plu_plan *plan, plu_type type, void **state) {
    plu_gpu_state *g = NULL;
    *state = NULL;
    PLU_CHECK(PLU_NEW(space->context, &g, 1));
    *g = (plu_gpu_state){.space = space, .plan = plan, .type = type, .scalar_bytes = (int64_t)plu_type_size(type)};
    *state = g;
    int64_t before = space->bytes;
    PLU_CHECK(plu_add_collectors(space->context, plan, plu_device_of(space)->tuning.fan_in, &g->collected));
    if (g->collected.front_of) g->plan = &g->collected.plan;
    PLU_CHECK(plu_gpu_schedule(g));
    g->index_bytes = space->bytes - before;
    return PLU_OK;
}

#define DEFINE(t, type)                                                                                                \
    extern const plu_kernels plu_##t##gpu_kernels;                                                                     \
    extern const plu_tile_steps plu_##t##gpu_tile_steps;                                                               \
    static plu_status open_##t(plu_space *space, const plu_plan *plan, void **state) {                                 \
        return open_state(space, plan, type, state);                                                                   \
    }                                                                                                                  \
    static const plu_backend plu_##t##gpu_backend = {.open = open_##t,                                                 \
                                                     .bytes = plu_gpu_bytes,                                           \
                                                     .factor = plu_gpu_factor,                                         \
                                                     .solve = plu_gpu_solve,                                           \
                                                     .sweep = plu_gpu_sweep,                                           \
                                                     .contribution = plu_gpu_contribution,                             \
                                                     .read = plu_gpu_read,                                             \
                                                     .write = plu_gpu_write,                                           \
                                                     .close = plu_gpu_close};
DEFINE(d, PLU_DOUBLE)
DEFINE(s, PLU_FLOAT)
DEFINE(z, PLU_COMPLEX_DOUBLE)
DEFINE(c, PLU_COMPLEX_FLOAT)

const plu_kernels *plu_gpu_kernels(plu_type type) { return &PLU_BY_TYPE(type, gpu_kernels); }
const plu_backend *plu_gpu_backend(plu_type factor_type) { return &PLU_BY_TYPE(factor_type, gpu_backend); }
const plu_tile_steps *plu_gpu_tile_steps(plu_type factor_type) { return &PLU_BY_TYPE(factor_type, gpu_tile_steps); }
