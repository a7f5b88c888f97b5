/* storage.c: the GPU back end's arrays of scalars: their size, their allocation, their way to the host and their end.
 */
#include "gpu/state.h"

static int64_t getrf_scalars(const plu_gpu_state *g) { return g->getrf_work * g->teams; }

int64_t plu_gpu_bytes(const void *state) {
    const plu_gpu_state *g = state;
    int64_t scalars = g->arena_size + getrf_scalars(g) + plu_inverse_scalars(g) + plu_diagonal_scalars(g) +
                      (plu_is_paged(g) ? g->plan->layout.nnz : g->plan->layout.size);
    return g->index_bytes + scalars * g->scalar_bytes;
}

/* Kernels reach it over the bus. */
static plu_status reserve_on_host(plu_gpu_state *g) {
    int64_t bytes = PLU_MAX(g->plan->layout.size * g->scalar_bytes, 1);
    void *panels = NULL;
    plu_status status = PLU_CUDA(g->space, cudaHostAlloc(&panels, (size_t)bytes, cudaHostAllocMapped));
    if (status == PLU_ERR_NOMEM)
        return plu_fail(g->space->context, status,
                        "out of memory: the factors need %" PRId64
                        " bytes, which fit neither on the GPU nor in pinned host memory",
                        bytes);
    if (status == PLU_OK) g->lu.panels = panels;
    return status;
}

plu_status plu_gpu_reserve(plu_gpu_state *g) {
    plu_space *space = g->space;
    const size_t size = (size_t)g->scalar_bytes;
    const bool paged = plu_is_paged(g);
    if (!g->lu.contributions) PLU_CHECK(plu_space_new(space, &g->lu.contributions, g->arena_size, size));
    if (!g->lu.inverses) PLU_CHECK(plu_space_new(space, &g->lu.inverses, plu_inverse_scalars(g), size));
    if (!g->lu.diagonal && g->plan->layout.symmetric)
        PLU_CHECK(plu_space_new(space, &g->lu.diagonal, plu_diagonal_scalars(g), size));
    if (!g->getrf_buffer && g->getrf_work) PLU_CHECK(plu_space_new(space, &g->getrf_buffer, getrf_scalars(g), size));
    if (!g->paged_values && paged) PLU_CHECK(plu_space_new(space, &g->paged_values, g->plan->layout.nnz, size));
    if (!g->lu.panels)
        PLU_CHECK(paged ? reserve_on_host(g) : plu_space_new(space, &g->lu.panels, g->plan->layout.size, size));
    plu_device_front *paged_fronts = g->working.tree.fronts;
    g->working = g->lu;
    if (paged) {
        g->working.tree.fronts = paged_fronts;
        g->working.panels = g->lu.contributions;
    }
    return PLU_OK;
}

plu_block plu_gpu_contribution(const void *state, int32_t root) {
    const plu_gpu_state *g = state;
    if (g->collected.front_of) root = g->collected.front_of[root];
    const plu_front *f = &g->plan->tree.fronts[root];
    return (plu_block){plu_scalar_at(g, g->lu.contributions, g->stages.contribution[root]), f->u, f->u,
                       g->plan->layout.panels[root].upper_ld};
}

static plu_memory panel_memory(const plu_gpu_state *g) { return plu_is_paged(g) ? PLU_HOST : PLU_DEVICE; }

static plu_status gather_diagonal(const plu_gpu_state *g, void *to) {
    return PLU_CUDA(g->space, PLU_BY_TYPE(g->type, factor_launchers)
                                  .diagonal(&g->lu, g->plan->tree.front_count, to, plu_stream_of(g->space)));
}

plu_status plu_gpu_read(void *state, void *panels, void *diagonal, plu_pivot *pivot_record) {
    plu_gpu_state *g = state;
    plu_space *space = g->space;
    const plu_plan *plan = g->plan;
    const size_t size = (size_t)g->scalar_bytes, pivots = (size_t)(plan->n - plan->open);
    if (panels)
        PLU_CHECK(
            plu_space_copy(space, panels, PLU_HOST, g->lu.panels, panel_memory(g), (size_t)plan->layout.size * size));
    if (pivot_record)
        PLU_CHECK(
            plu_space_copy(space, pivot_record, PLU_HOST, g->lu.pivot_record, PLU_DEVICE, pivots * sizeof(plu_pivot)));
    if (!diagonal) return PLU_OK;
    const size_t beside = (size_t)plan->n * size;
    if (plan->layout.symmetric) {
        PLU_CHECK(plu_space_copy(space, diagonal, PLU_HOST, g->lu.diagonal, PLU_DEVICE, pivots * size));
        return plu_space_copy(space, (char *)diagonal + beside, PLU_HOST, (char *)g->lu.diagonal + beside, PLU_DEVICE,
                              pivots * size);
    }
    void *workspace = plu_scalar_at(g, g->lu.contributions, g->stages.kept);
    PLU_CHECK(gather_diagonal(g, workspace));
    return plu_space_copy(space, diagonal, PLU_HOST, workspace, PLU_DEVICE, pivots * size);
}

void plu_gpu_drop_graph(plu_gpu_state *g) {
    if (g->graph) (void)cudaGraphExecDestroy(g->graph);
    g->graph = NULL;
}

/* The graph has the rule among its kernels' arguments. */
void plu_gpu_take_rule(plu_gpu_state *g, const plu_pivot_rule *rule) {
    const plu_pivot_rule last = g->lu.rule;
    if (last.threshold != rule->threshold || last.tiny != rule->tiny || last.replacement != rule->replacement ||
        last.last_replacement != rule->last_replacement || last.hermitian != rule->hermitian ||
        last.positive != rule->positive)
        plu_gpu_drop_graph(g);
    g->lu.rule = *rule;
}

plu_status plu_gpu_write(void *state, const plu_pivot_rule *rule, const void *panels, const plu_pivot *pivot_record) {
    plu_gpu_state *g = state;
    plu_gpu_take_rule(g, rule);
    PLU_CHECK(plu_gpu_reserve(g));
    PLU_CHECK(g->space->ops->wait(g->space));
    PLU_CHECK(plu_space_copy(g->space, g->lu.panels, panel_memory(g), panels, PLU_HOST,
                             (size_t)(g->plan->layout.size * g->scalar_bytes)));
    PLU_CHECK(plu_space_copy(g->space, g->lu.pivot_record, PLU_DEVICE, pivot_record, PLU_HOST,
                             (size_t)(g->plan->n - g->plan->open) * sizeof(plu_pivot)));
    if (g->lu.diagonal) PLU_CHECK(gather_diagonal(g, g->lu.diagonal));
    return plu_gpu_prepare_solves(g);
}

void plu_gpu_close(void *state) {
    plu_gpu_state *g = state;
    if (!g) return;
    plu_context *context = g->space->context;
    void *arrays[] = {g->lu.tree.fronts,
                      g->lu.tree.links,
                      g->lu.tree.masks,
                      g->lu.tree.rows,
                      g->lu.tree.first_counter,
                      g->lu.diagonal,
                      g->lu.contributions,
                      g->lu.pivot_record,
                      g->lu.refused,
                      g->lu.tally,
                      g->tasks,
                      g->solve.subtrees,
                      g->solve.leaf_fronts,
                      g->solve.first_row,
                      g->solve.forward,
                      g->solve.backward,
                      g->solve.open_roots,
                      g->solve.gates,
                      g->lu.inverses,
                      g->lu.sound,
                      g->counters,
                      g->row_position,
                      g->col_position,
                      g->target,
                      g->paged_target,
                      g->pieces,
                      g->paged_values,
                      g->getrf_buffer,
                      g->wide.values,
                      plu_is_paged(g) ? g->working.tree.fronts : g->lu.panels};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++) plu_space_free(g->space, arrays[k]);
    if (plu_is_paged(g) && g->lu.panels) (void)cudaFreeHost(g->lu.panels);
    plu_gpu_drop_graph(g);
    plu_steps_free(context, &g->steps);
    plu_solve_tasks_free(context, &g->listed);
    plu_pages_free(context, &g->pages);
    plu_fused_free(context, &g->fused);
    plu_stages_free(context, &g->stages);
    plu_collected_plan_free(context, &g->collected);
    plu_free(context, g->refused);
    plu_free(context, g);
}
