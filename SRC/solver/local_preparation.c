/* local_preparation.c: gets the GPU ready while the graph is being ordered. Nothing here has to succeed: the step that
 * needs a thing tries again, and says what is wrong. */
#include "gpu/gpu.h"
#include "solver/local.h"

static plu_tree_builder *prepare(void *local, const plu_graph *graph, double flops) {
    plu_engine *engine = &((plu_local *)local)->engine;
    plu_space *gpu = NULL;
    if (plu_reach(&engine->common->handle, PLU_DEVICE, &gpu) != PLU_OK) return NULL;
    plu_tree_builder *builder = plu_gpu_tree_builder(gpu, graph);
    if (!engine->symmetric_plan && !engine->peeled)
        plu_gpu_load_libraries_for(gpu, flops * (plu_is_complex(engine->vectors.type) ? 4 : 1));
    return builder;
}

/* Only an analysis that reads no values lets A leave the host meanwhile. */
static plu_tree_builder *move_and_prepare(void *local, const plu_graph *graph, double flops) {
    plu_local *l = local;
    plu_space *gpu = NULL;
    if (plu_reach(&l->engine.common->handle, PLU_DEVICE, &gpu) != PLU_OK) return NULL;
    (void)plu_local_move(l, gpu);
    return prepare(l, graph, flops);
}

plu_gpu_preparation plu_local_preparation(plu_local *l, plu_target target, bool with_values) {
    const plu_space *chosen = l->engine.factor_space;
    if (target < PLU_FOR_EITHER || (chosen && chosen->memory == PLU_HOST) ||
        l->engine.common->choices.device_memory_limit > 0)
        return (plu_gpu_preparation){0};
    return (plu_gpu_preparation){with_values || l->border.count ? prepare : move_and_prepare, l};
}
