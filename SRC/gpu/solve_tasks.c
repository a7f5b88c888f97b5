/* solve_tasks.c: orders a solve's tasks so that few of them wait while they hold a place on the device.
 * Fronts above the leaf subtrees go by depth, and within a depth all first blocks come before all second ones. */
#include "gpu/solve_tasks.h"

#include "gpu/tiles.h"

#include <math.h>

/* What a front and each of its pivots cost a warp, in entries of the factors; and what is too little for a subtree. */
enum { FRONT_COST = 600, PIVOT_COST = 30, LEAST_COST = 3000 };

typedef struct {
    float cost;            /* of its subtree for one warp; infinite if that cannot be a leaf subtree */
    int32_t subtree;       /* or -1 */
    int32_t level;         /* its depth */
    int32_t arrivals;      /* tasks of its children, outside leaf subtrees, that write contributions */
    int32_t gate, inverse; /* the first of each; -1 for no inverses */
} role;

typedef struct {
    const plu_plan *plan;
    role *roles;
    int32_t *start, *sorted, levels; /* the fronts above the leaf subtrees, by level */
    int32_t *active;
} lister;

static int32_t pivot_blocks(const plu_front *f) { return plu_pieces(f->s, PLU_SOLVE_ROWS); }
static int32_t border_blocks(const plu_front *f) { return plu_pieces(f->u, PLU_SOLVE_ROWS); }

/* Returns the most that a leaf subtree may cost. */
static float price_subtrees(const lister *l, const plu_gpu_tuning *tuning) {
    const int32_t most_rows = PLU_MIN(tuning->leaf_rows, PLU_LEAF_ROWS);
    double total = 0;
    for (int32_t f = 0; f < l->plan->tree.front_count; f++) {
        const plu_front *front = &l->plan->tree.fronts[f];
        const bool small = front->s <= PLU_WINDOW && front->u <= most_rows;
        const float cost = small ? (float)(FRONT_COST + front->s * (PIVOT_COST + front->s + front->u)) : INFINITY;
        l->roles[f].cost += cost;
        total += isfinite(l->roles[f].cost) ? (double)cost : 0;
        if (front->parent >= 0) l->roles[front->parent].cost += l->roles[f].cost;
    }
    return (float)fmax(total / tuning->leaf_subtrees, LEAST_COST);
}

static void take_upper_role(const lister *l, int32_t f, const plu_gpu_tuning *tuning, plu_solve_counts *counts) {
    const plu_front *front = &l->plan->tree.fronts[f];
    const bool inverted = front->s >= tuning->inverse_pivots;
    role *own = &l->roles[f];
    own->subtree = -1;
    own->level = front->parent < 0 ? 0 : l->roles[front->parent].level + 1;
    own->gate = counts->gates;
    own->inverse = inverted ? counts->inverses : -1;
    counts->gates += border_blocks(front);
    counts->inverses += inverted ? pivot_blocks(front) : 0;
    counts->backward += pivot_blocks(front);
    counts->forward += pivot_blocks(front) + border_blocks(front);
    if (front->parent >= 0) l->roles[front->parent].arrivals += border_blocks(front);
}

static void find_roles(const lister *l, const plu_gpu_tuning *tuning, plu_solve_tasks *tasks) {
    const float most = price_subtrees(l, tuning);
    plu_solve_counts *counts = &tasks->counts;
    for (int32_t f = l->plan->tree.front_count - 1; f >= 0; f--) {
        const plu_front *front = &l->plan->tree.fronts[f];
        role *own = &l->roles[f];
        own->subtree = front->parent < 0 ? -1 : l->roles[front->parent].subtree;
        tasks->first_row[f] = counts->rows;
        if (own->subtree >= 0) continue;
        counts->rows += front->u;
        counts->open_roots += front->parent < 0 && front->u > 0;
        if (own->cost <= most || (front->children == 0 && isfinite(own->cost)))
            own->subtree = counts->subtrees++;
        else
            take_upper_role(l, f, tuning, counts);
    }
}

/* Collectors have nothing to do there. */
static void list_subtrees(const lister *l, plu_solve_tasks *tasks) {
    const plu_front *fronts = l->plan->tree.fronts;
    for (int32_t f = 0; f < l->plan->tree.front_count; f++) {
        if (l->roles[f].subtree < 0) continue;
        tasks->subtrees[l->roles[f].subtree].root = f;
        tasks->subtrees[l->roles[f].subtree].count += fronts[f].s > 0;
    }
    for (plu_leaf_subtree *subtree = tasks->subtrees; subtree < tasks->subtrees + tasks->counts.subtrees; subtree++)
        subtree->first = tasks->counts.leaf_fronts +=
            subtree->count; /* the range's end, until it is filled from the back */
    for (int32_t f = l->plan->tree.front_count - 1; f >= 0; f--)
        if (l->roles[f].subtree >= 0 && fronts[f].s > 0)
            tasks->leaf_fronts[--tasks->subtrees[l->roles[f].subtree].first] = f;
}

static void sort_by_level(lister *l) {
    const int32_t count = l->plan->tree.front_count;
    for (int32_t f = 0; f < count; f++)
        if (l->roles[f].subtree < 0) {
            l->start[l->roles[f].level]++;
            l->levels = PLU_MAX(l->levels, l->roles[f].level + 1);
        }
    for (int32_t k = 0; k < l->levels; k++) l->start[k + 1] += l->start[k];
    for (int32_t f = count - 1; f >= 0; f--)
        if (l->roles[f].subtree < 0) l->sorted[--l->start[l->roles[f].level]] = f;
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
    sort_by_level(l);
    for (int32_t level = l->levels - 1; level >= 0; level--)
        forward = list_border_blocks(l, level, list_pivot_blocks(l, level, true, forward));
    for (int32_t level = 0; level < l->levels; level++) backward = list_pivot_blocks(l, level, false, backward);
    for (int32_t k = 0; k < tasks->counts.backward; k++)
        if (tasks->backward[k].inverse >= 0) tasks->counts.inverting = k + 1;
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
    PLU_TRY(PLU_NEW_ZERO(context, &l.roles, plan->tree.front_count));
    PLU_TRY(PLU_NEW_ZERO(context, &l.start, (int64_t)plan->tree.front_count + 1));
    PLU_TRY(PLU_NEW(context, &l.sorted, plan->tree.front_count));
    PLU_TRY(PLU_NEW(context, &l.active, plan->tree.front_count));
    PLU_TRY(PLU_NEW(context, &tasks->first_row, plan->tree.front_count));
    PLU_TRY(PLU_NEW(context, &tasks->leaf_fronts, plan->tree.front_count));
    find_roles(&l, tuning, tasks);
    PLU_TRY(PLU_NEW_ZERO(context, &tasks->subtrees, tasks->counts.subtrees));
    PLU_TRY(PLU_NEW(context, &tasks->forward, tasks->counts.forward));
    PLU_TRY(PLU_NEW(context, &tasks->backward, tasks->counts.backward));
    PLU_TRY(PLU_NEW(context, &tasks->open_roots, tasks->counts.open_roots));
    PLU_TRY(PLU_NEW(context, &tasks->gates, tasks->counts.gates));
    for (int32_t f = 0; f < plan->tree.front_count; f++)
        if (l.roles[f].subtree < 0) list_gates(plan, &plan->tree.fronts[f], tasks->gates + l.roles[f].gate);
    list_subtrees(&l, tasks);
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
    plu_free(context, tasks->subtrees);
    plu_free(context, tasks->leaf_fronts);
    plu_free(context, tasks->first_row);
    plu_free(context, tasks->forward);
    plu_free(context, tasks->backward);
    plu_free(context, tasks->open_roots);
    plu_free(context, tasks->gates);
    *tasks = (plu_solve_tasks){0};
}
