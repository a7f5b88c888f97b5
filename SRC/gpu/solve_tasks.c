/* solve_tasks.c: orders a solve's tasks so that few of them wait while they hold a place on the device.
 * Leaf fronts go by height. Other fronts go by depth, and within a depth all first blocks come before all second ones.
 *
 * A sweep is two launches, whose tasks wait for each other through counters. A task loads its factors before it waits,
 * which one launch for each level could not do. Large fronts keep the inverses of their well-conditioned diagonal
 * blocks, to shorten the chain of dependent steps. */
#include "gpu/solve_tasks.h"

#include "gpu/regions.h"

typedef struct {
    bool leaf;
    int32_t level;         /* a leaf front's height; another front's depth */
    int32_t arrivals;      /* tasks of its children, other than leaf fronts, that write contributions */
    int32_t gate, inverse; /* the first of each; -1 for no inverses */
} role;

typedef struct {
    const plu_plan *plan;
    role *roles;
    int32_t *start, *sorted, levels; /* the fronts of one kind, by level */
    int32_t *active;
} lister;

static int32_t pivot_blocks(const plu_front *f) { return plu_pieces(f->s, PLU_SOLVE_ROWS); }
static int32_t border_blocks(const plu_front *f) { return plu_pieces(f->u, PLU_SOLVE_ROWS); }

static void find_roles(const lister *l, const plu_gpu_tuning *tuning, plu_solve_tasks *tasks) {
    const plu_front *fronts = l->plan->tree.fronts;
    for (int32_t f = 0; f < l->plan->tree.front_count; f++)
        l->roles[f] = (role){.leaf = fronts[f].s <= PLU_WINDOW && fronts[f].u <= tuning->leaf_rows};
    for (int32_t f = 0; f < l->plan->tree.front_count; f++) {
        role *own = &l->roles[f];
        bool inverted = !own->leaf && fronts[f].s >= tuning->inverse_pivots;
        own->gate = tasks->gate_count;
        own->inverse = inverted ? tasks->inverse_count : -1;
        tasks->gate_count += own->leaf ? 0 : border_blocks(&fronts[f]);
        tasks->inverse_count += inverted ? pivot_blocks(&fronts[f]) : 0;
        tasks->leaf_count += own->leaf;
        tasks->backward_count += own->leaf ? 0 : pivot_blocks(&fronts[f]);
        tasks->forward_count += own->leaf ? 0 : pivot_blocks(&fronts[f]) + border_blocks(&fronts[f]);
        tasks->open_root_count += fronts[f].parent < 0 && fronts[f].u > 0;
        if (fronts[f].parent < 0) continue;
        role *above = &l->roles[fronts[f].parent];
        above->leaf &= own->leaf;
        above->level = PLU_MAX(above->level, own->level + 1);
        above->arrivals += own->leaf ? 0 : border_blocks(&fronts[f]);
    }
    for (int32_t f = l->plan->tree.front_count - 1; f >= 0; f--)
        if (!l->roles[f].leaf) l->roles[f].level = fronts[f].parent < 0 ? 0 : l->roles[fronts[f].parent].level + 1;
}

static void sort_by_level(lister *l, bool leaves) {
    const int32_t count = l->plan->tree.front_count;
    l->levels = 0;
    for (int32_t k = 0; k <= count; k++) l->start[k] = 0;
    for (int32_t f = 0; f < count; f++)
        if (l->roles[f].leaf == leaves) {
            l->start[l->roles[f].level]++;
            l->levels = PLU_MAX(l->levels, l->roles[f].level + 1);
        }
    for (int32_t k = 0; k < l->levels; k++) l->start[k + 1] += l->start[k];
    for (int32_t f = count - 1; f >= 0; f--)
        if (l->roles[f].leaf == leaves) l->sorted[--l->start[l->roles[f].level]] = f;
}

static void list_leaves(lister *l, plu_solve_tasks *tasks) {
    sort_by_level(l, true);
    for (int32_t k = 0; k < tasks->leaf_count; k++) {
        int32_t parent = l->plan->tree.fronts[l->sorted[k]].parent;
        tasks->leaves[k] = (plu_task){l->sorted[k], parent >= 0 && l->roles[parent].leaf};
    }
}

static plu_solve_task *list_pivot_blocks(const lister *l, int32_t level, bool forward, plu_solve_task *next) {
    int32_t count = 0;
    for (int32_t k = l->start[level]; k < l->start[level + 1]; k++)
        if (l->plan->tree.fronts[l->sorted[k]].s > 0) l->active[count++] = l->sorted[k];
    for (int32_t turn = 0, kept = 0; count > 0; turn++, count = kept, kept = 0)
        for (int32_t k = 0; k < count; k++) {
            int32_t f = l->active[k];
            const plu_front *front = &l->plan->tree.fronts[f];
            const role *own = &l->roles[f];
            int32_t index = forward ? turn : pivot_blocks(front) - 1 - turn;
            *next++ = (plu_solve_task){f, index, forward ? own->arrivals : own->gate,
                                       own->inverse < 0 ? -1 : own->inverse + index};
            if (turn + 1 < pivot_blocks(front)) l->active[kept++] = f;
        }
    return next;
}

static plu_solve_task *list_border_blocks(const lister *l, int32_t level, plu_solve_task *next) {
    for (int32_t k = l->start[level]; k < l->start[level + 1]; k++) {
        int32_t f = l->sorted[k];
        for (int32_t block = 0; block < border_blocks(&l->plan->tree.fronts[f]); block++)
            *next++ = (plu_solve_task){f, pivot_blocks(&l->plan->tree.fronts[f]) + block, l->roles[f].arrivals, -1};
    }
    return next;
}

static void list_blocks(lister *l, plu_solve_tasks *tasks) {
    plu_solve_task *forward = tasks->forward, *backward = tasks->backward;
    sort_by_level(l, false);
    for (int32_t level = l->levels - 1; level >= 0; level--)
        forward = list_border_blocks(l, level, list_pivot_blocks(l, level, true, forward));
    for (int32_t level = 0; level < l->levels; level++) backward = list_pivot_blocks(l, level, false, backward);
    for (int32_t k = 0; k < tasks->backward_count; k++)
        if (tasks->backward[k].inverse >= 0) tasks->inverting = k + 1;
}

/* The task that solves for a tile's first unknown has waited for all the others. Open unknowns need no gate. */
static void list_gates(const plu_plan *plan, const plu_front *front, plu_gate *gates) {
    int32_t above = front->parent;
    for (int32_t tile = 0; tile < border_blocks(front); tile++) {
        int32_t position = plan->tree.rows[front->rows + (int64_t)tile * PLU_SOLVE_ROWS];
        while (above >= 0 && position >= plan->tree.fronts[above].first + plan->tree.fronts[above].s)
            above = plan->tree.fronts[above].parent;
        const plu_front *owner = above < 0 ? NULL : &plan->tree.fronts[above];
        gates[tile] = (plu_gate){above, owner ? pivot_blocks(owner) - (position - owner->first) / PLU_SOLVE_ROWS : 0};
    }
}

plu_status plu_solve_tasks_build(plu_context *context, const plu_plan *plan, const plu_gpu_tuning *tuning,
                                 plu_solve_tasks *tasks) {
    plu_status status = PLU_OK;
    lister l = {.plan = plan};
    *tasks = (plu_solve_tasks){0};
    PLU_TRY(PLU_NEW(context, &l.roles, plan->tree.front_count));
    PLU_TRY(PLU_NEW(context, &l.start, (int64_t)plan->tree.front_count + 1));
    PLU_TRY(PLU_NEW(context, &l.sorted, plan->tree.front_count));
    PLU_TRY(PLU_NEW(context, &l.active, plan->tree.front_count));
    find_roles(&l, tuning, tasks);
    PLU_TRY(PLU_NEW(context, &tasks->leaves, tasks->leaf_count));
    PLU_TRY(PLU_NEW(context, &tasks->forward, tasks->forward_count));
    PLU_TRY(PLU_NEW(context, &tasks->backward, tasks->backward_count));
    PLU_TRY(PLU_NEW(context, &tasks->open_roots, tasks->open_root_count));
    PLU_TRY(PLU_NEW(context, &tasks->gates, tasks->gate_count));
    for (int32_t f = 0; f < plan->tree.front_count; f++)
        if (!l.roles[f].leaf) list_gates(plan, &plan->tree.fronts[f], tasks->gates + l.roles[f].gate);
    list_leaves(&l, tasks);
    list_blocks(&l, tasks);
    for (int32_t f = 0, k = 0; f < plan->tree.front_count; f++)
        if (plan->tree.fronts[f].parent < 0 && plan->tree.fronts[f].u > 0) tasks->open_roots[k++] = f;
done:
    plu_free(context, l.roles);
    plu_free(context, l.start);
    plu_free(context, l.sorted);
    plu_free(context, l.active);
    return status;
}

void plu_solve_tasks_free(plu_context *context, plu_solve_tasks *tasks) {
    plu_free(context, tasks->leaves);
    plu_free(context, tasks->forward);
    plu_free(context, tasks->backward);
    plu_free(context, tasks->open_roots);
    plu_free(context, tasks->gates);
    *tasks = (plu_solve_tasks){0};
}
