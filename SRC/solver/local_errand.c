/* local_errand.c: gets the GPU ready while the graph is being ordered. Nothing here has to succeed: the step that needs
 * a thing tries again, and says what is wrong. */
#include "gpu/gpu.h"
#include "solver/local.h"

static plu_tree_builder *run(void *self, const plu_graph *graph, double flops) {
    const plu_local_errand *errand = self;
    plu_local *l = errand->local;
    plu_space *gpu = NULL;
    const bool started = plu_has_opened_gpu();
    plu_tree_builder *builder = NULL;
    if (plu_reach(&l->engine.common->handle, PLU_DEVICE, &gpu) != PLU_OK) return NULL;
    /* CUDA's start outlasts most orderings, and the other threads would then wait for this one's uploads. */
    if (started && errand->moves_matrix) (void)plu_local_move(l, gpu);
    if (started) builder = plu_gpu_tree_builder(gpu, graph);
    if (errand->is_lu) plu_gpu_load_libraries_for(gpu, flops * (plu_is_complex(l->engine.vectors.type) ? 4 : 1));
    return builder;
}

const plu_gpu_errand *plu_local_errand_for(plu_local *l, const plu_analysis_request *request, bool with_values,
                                           plu_local_errand *errand) {
    const plu_space *chosen = l->engine.factor_space;
    if (request->target < PLU_FOR_EITHER || (chosen && chosen->memory == PLU_HOST)) return NULL;
    if (l->engine.common->choices.device_memory_limit > 0) return NULL;
    *errand = (plu_local_errand){
        {run, errand}, l, .moves_matrix = !with_values && !l->border.count, .is_lu = request->symmetry == PLU_GENERAL};
    return &errand->errand;
}
