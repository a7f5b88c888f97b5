/* upload.c: puts a scheduled plan on the device, in the form of factors.h. */
#include "gpu/state.h"

#define UPLOAD(g, to, from, count) plu_space_upload((g)->space, &(to), (from), (count), sizeof *(to))

static int64_t mask_count(const plu_front *f) { return (int64_t)f->children * PLU_MASK_WORDS(f); }

static int64_t solve_task_bytes(plu_solve_counts c) {
    return ((int64_t)c.forward + c.backward) * (int64_t)sizeof(plu_solve_task) + c.gates * (int64_t)sizeof(plu_gate) +
           c.subtrees * (int64_t)sizeof(plu_leaf_subtree) + 4 * ((int64_t)c.leaf_fronts + c.open_roots + c.inverses);
}

int64_t plu_gpu_upload_bytes(const plu_gpu_state *g) {
    const plu_plan *plan = g->plan;
    int64_t masks = 0, counters = 0;
    const int64_t per_front = sizeof(plu_device_front) + sizeof(plu_link) + 5 * sizeof(int) + sizeof(int64_t) + 1;
    for (const plu_front *f = plan->tree.fronts; f < plan->tree.fronts + plan->tree.front_count; f++) {
        masks += mask_count(f);
        counters += plu_progress_counters(f->s, f->u);
    }
    return solve_task_bytes(g->solve.counts) + masks * (int64_t)sizeof(plu_mask) + per_front * plan->tree.front_count +
           4 * counters + 4 * plan->tree.row_count + 8 * plan->layout.nnz + (8 + (int64_t)sizeof(plu_pivot)) * plan->n;
}

static void fill_masks(const plu_plan *plan, const plu_lu_front *child, int32_t words, plu_mask *masks) {
    const int32_t *relative = plan->tree.relative + child->rows;
    for (int32_t word = 0, k = 0; word < words; word++) {
        plu_mask mask = {0, k};
        for (; k < child->u && relative[k] < 32 * (word + 1); k++) mask.bits |= 1U << (relative[k] & 31);
        masks[word] = mask;
    }
}

static void link_children(const plu_gpu_state *g, const plu_device_front *fronts, plu_link *links, plu_mask *masks) {
    const plu_plan *plan = g->plan;
#pragma omp parallel for schedule(dynamic, 512)                                                                        \
    num_threads(plu_threads_for(g->space->context, plan->tree.row_count / 8))
    for (int32_t f = 0; f < plan->tree.front_count; f++) {
        const plu_front *front = &plan->tree.fronts[f];
        for (int32_t k = 0; k < front->children; k++) {
            const int32_t c = plan->tree.children[front->child + k];
            const plu_device_front *child = &fronts[c];
            links[front->child + k] =
                (plu_link){child->contribution, g->listed.first_row[c], plu_upper_ld(&child->shape)};
            fill_masks(plan, &child->shape, PLU_MASK_WORDS(front),
                       masks + fronts[f].masks + (int64_t)k * PLU_MASK_WORDS(front));
        }
    }
}

static plu_status upload_fronts(plu_gpu_state *g) {
    const plu_plan *plan = g->plan;
    plu_context *context = g->space->context;
    plu_status status = PLU_OK;
    plu_device_front *fronts = NULL;
    plu_link *links = NULL;
    plu_mask *masks = NULL;
    int64_t total = 0, link_count = 0;
    PLU_TRY(PLU_NEW(context, &fronts, plan->tree.front_count));
    for (int32_t f = 0; f < plan->tree.front_count; f++) {
        fronts[f] = (plu_device_front){plu_lu_front_of(plan, f), g->stages.contribution[f], total};
        total += mask_count(&plan->tree.fronts[f]);
        link_count += plan->tree.fronts[f].children;
    }
    PLU_TRY(PLU_NEW(context, &links, link_count));
    PLU_TRY(PLU_NEW(context, &masks, total));
    link_children(g, fronts, links, masks);
    PLU_TRY(UPLOAD(g, g->lu.tree.fronts, fronts, plan->tree.front_count));
    PLU_TRY(UPLOAD(g, g->lu.tree.links, links, link_count));
    PLU_TRY(UPLOAD(g, g->lu.tree.masks, masks, total));
    if (!plu_is_paged(g)) goto done;
    for (int32_t f = 0; f < plan->tree.front_count; f++) fronts[f].shape.panel = g->pages.panel[f];
    PLU_TRY(UPLOAD(g, g->working.tree.fronts, fronts, plan->tree.front_count));
done:
    plu_free(context, fronts);
    plu_free(context, links);
    plu_free(context, masks);
    return status;
}

/* The tally and the counters are one block. */
static plu_status upload_counters(plu_gpu_state *g) {
    const plu_assembly_tree *tree = &g->plan->tree;
    int32_t *first = NULL, count = 0;
    PLU_CHECK(PLU_NEW(g->space->context, &first, tree->front_count));
    for (int32_t f = 0; f < tree->front_count; f++) {
        first[f] = count;
        count += plu_progress_counters(tree->fronts[f].s, tree->fronts[f].u);
    }
    plu_status status = UPLOAD(g, g->lu.tree.first_counter, first, tree->front_count);
    plu_free(g->space->context, first);
    PLU_CHECK(status);
    g->tally_bytes = (int64_t)sizeof(plu_tally) + count * (int64_t)sizeof(int);
    PLU_CHECK(plu_space_new(g->space, &g->lu.tally, g->tally_bytes, 1));
    g->lu.progress = (int *)(g->lu.tally + 1);
    return PLU_OK;
}

static plu_status upload_record(plu_gpu_state *g) {
    plu_pivot *record = NULL;
    if (!g->plan->paired) {
        PLU_CHECK(plu_space_new(g->space, &g->lu.pivot_record, g->plan->n, sizeof *record));
        return g->space->ops->zero(g->space, g->lu.pivot_record, (size_t)g->plan->n * sizeof *record);
    }
    PLU_CHECK(PLU_NEW(g->space->context, &record, g->plan->n));
    plu_start_pivot_record(g->plan, 0, g->plan->n, record);
    plu_status status = UPLOAD(g, g->lu.pivot_record, record, g->plan->n);
    plu_free(g->space->context, record);
    return status;
}

static plu_status upload_solve_tasks(plu_gpu_state *g) {
    const plu_solve_tasks *from = &g->listed;
    const int64_t fronts = g->plan->tree.front_count;
    plu_solve_tasks *to = &g->solve;
    *to = (plu_solve_tasks){.counts = from->counts};
    PLU_CHECK(UPLOAD(g, to->gates, from->gates, from->counts.gates));
    PLU_CHECK(UPLOAD(g, to->subtrees, from->subtrees, from->counts.subtrees));
    PLU_CHECK(UPLOAD(g, to->leaf_fronts, from->leaf_fronts, from->counts.leaf_fronts));
    PLU_CHECK(UPLOAD(g, to->first_row, from->first_row, fronts));
    PLU_CHECK(UPLOAD(g, to->forward, from->forward, from->counts.forward));
    PLU_CHECK(UPLOAD(g, to->backward, from->backward, from->counts.backward));
    PLU_CHECK(UPLOAD(g, to->open_roots, from->open_roots, from->counts.open_roots));
    PLU_CHECK(plu_space_new(g->space, &g->lu.sound, from->counts.inverses, 2));
    plu_solve_tasks_free(g->space->context, &g->listed);
    return plu_space_new(g->space, &g->counters, 3 * fronts, sizeof(int));
}

static plu_status upload_targets(plu_gpu_state *g) {
    g->unmapped = !plu_is_paged(g) && !g->plan->layout.target;
    if (g->unmapped) return plu_space_new(g->space, &g->target, g->plan->layout.nnz, sizeof *g->target);
    if (!plu_is_paged(g)) return UPLOAD(g, g->target, g->plan->layout.target, g->plan->layout.nnz);
    PLU_CHECK(UPLOAD(g, g->target, g->pages.slot, g->plan->layout.nnz));
    PLU_CHECK(UPLOAD(g, g->paged_target, g->pages.target, g->plan->layout.nnz));
    return UPLOAD(g, g->pieces, g->pages.pieces, g->pages.piece_count);
}

plu_status plu_gpu_upload_plan(plu_gpu_state *g) {
    const plu_plan *plan = g->plan;
    g->lu.n = plan->n;
    g->lu.tree.symmetric = plan->layout.symmetric;
    PLU_CHECK(UPLOAD(g, g->lu.tree.rows, plan->tree.rows, plan->tree.row_count));
    if (plan->row_position) PLU_CHECK(UPLOAD(g, g->row_position, plan->row_position, plan->n));
    if (plan->col_position) PLU_CHECK(UPLOAD(g, g->col_position, plan->col_position, plan->n));
    PLU_CHECK(upload_record(g));
    PLU_CHECK(UPLOAD(g, g->lu.refused, g->refused, plan->tree.front_count));
    return upload_counters(g);
}

plu_status plu_gpu_upload_schedule(plu_gpu_state *g) {
    PLU_CHECK(upload_fronts(g));
    PLU_CHECK(upload_solve_tasks(g));
    return upload_targets(g);
}
