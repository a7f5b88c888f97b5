/* local_preparation.c: gets the GPU ready while the graph is being ordered. Nothing here has to succeed: the step that
 * needs a thing tries again, and says what is wrong. */
#include "gpu/gpu.h"
#include "solver/local.h"

static plu_tree_builder *prepare(void *self, const plu_graph *graph, double flops) {
    const plu_local_preparation *p = self;
    plu_engine *engine = &p->local->engine;
    plu_space *gpu = NULL;
    if (plu_reach(&engine->common->handle, PLU_DEVICE, &gpu) != PLU_OK) return NULL;
    if (p->moves_matrix) (void)plu_local_move(p->local, gpu);
    plu_tree_builder *builder = plu_gpu_tree_builder(gpu, graph);
    if (p->is_lu) plu_gpu_load_libraries_for(gpu, flops * (plu_is_complex(engine->vectors.type) ? 4 : 1));
    return builder;
}

const plu_gpu_preparation *plu_local_preparation_for(plu_local *l, const plu_analysis_request *request,
                                                     bool with_values, plu_local_preparation *p) {
    const plu_space *chosen = l->engine.factor_space;
    if (request->target < PLU_FOR_EITHER || (chosen && chosen->memory == PLU_HOST)) return NULL;
    if (l->engine.common->choices.device_memory_limit > 0) return NULL;
    *p = (plu_local_preparation){
        {prepare, p}, l, .moves_matrix = !with_values && !l->border.count, .is_lu = request->symmetry == PLU_GENERAL};
    return &p->preparation;
}
