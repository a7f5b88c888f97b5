/* stages.c: groups the fronts into stages, working backwards in time from the roots.
 *
 * Seen backwards, a contribution block is allocated when its parent is scheduled and freed when its own front is. The
 * fronts in between wait on a stack, and a stage takes as many from the top as leave room to finish the rest one at a
 * time. Contribution blocks at even depths of the tree grow from the arena's start and those at odd depths from its
 * end. A stage has one parity, so it frees the top of one side and allocates on the other, and the arena has no holes.
 */
#include "gpu/stages.h"

#include <stdlib.h>

typedef struct {
    int64_t children; /* the size of their contribution blocks */
    int64_t below;    /* the peak while its children's subtrees are done one front at a time */
    int64_t need;     /* the same with the front itself */
    int side;
} demand;

typedef struct {
    int64_t slack;
    int32_t front;
} sibling;

typedef struct {
    const plu_plan *plan;
    plu_stage_needs needs;
    demand *demands;
    sibling *siblings; /* like the plan's children, in the order that they are stacked; the roots come last */
    int32_t roots;
    int32_t *stack, height;
    int64_t held[2];
} scheduler;

static int64_t contribution_of(const scheduler *s, int32_t f) { return plu_contribution_scalars(s->plan, f); }

static int64_t gap_of(const scheduler *s, int32_t f) {
    return (s->needs.paged ? plu_round_up(plu_panel_scalars(s->plan, f), 8) : 0) +
           plu_front_workspace(s->plan, s->needs, f);
}

static int by_slack(const void *left, const void *right) {
    const sibling *a = left, *b = right;
    return a->slack != b->slack ? (a->slack < b->slack ? 1 : -1) : a->front - b->front;
}

/* Liu's order: the subtree that needs most beyond its own contribution block goes first, lowest on the stack. */
static demand order_siblings(const scheduler *s, sibling *list, int32_t count) {
    demand total = {0};
    for (int32_t k = 0; k < count; k++)
        list[k].slack = s->demands[list[k].front].need - contribution_of(s, list[k].front);
    if (count > 2) qsort(list, (size_t)count, sizeof *list, by_slack);
    if (count == 2 && by_slack(list, list + 1) > 0) {
        sibling first = list[0];
        list[0] = list[1];
        list[1] = first;
    }
    for (int32_t k = 0; k < count; k++) {
        total.below = PLU_MAX(total.below, total.children + s->demands[list[k].front].need);
        total.children += contribution_of(s, list[k].front);
    }
    return total;
}

/* Returns the least arena. */
static int64_t find_demands(scheduler *s) {
    const plu_plan *plan = s->plan;
    for (int32_t f = 0; f < plan->tree.front_count; f++) {
        const plu_front *front = &plan->tree.fronts[f];
        for (int32_t k = front->child; k < front->child + front->children; k++)
            s->siblings[k].front = plan->tree.children[k];
        demand d = order_siblings(s, s->siblings + front->child, front->children);
        d.need = PLU_MAX(d.below, d.children + contribution_of(s, f) + gap_of(s, f));
        s->demands[f] = d;
        if (front->parent < 0) s->siblings[plan->tree.front_count + s->roots++].front = f;
    }
    return order_siblings(s, s->siblings + plan->tree.front_count, s->roots).below;
}

/* Offsets on the odd side are negative until the arena's size is known. */
static void push(scheduler *s, const sibling *list, int32_t count, int side, int64_t *contribution) {
    for (int32_t k = 0; k < count; k++) {
        int32_t f = list[k].front;
        contribution[f] = side ? -s->held[1] - contribution_of(s, f) : s->held[0];
        s->held[side] += contribution_of(s, f);
        s->demands[f].side = side;
        s->stack[s->height++] = f;
    }
}

/* How many fronts from the top of the stack fit in one stage, and the arena that they use. */
static int32_t stage_width(const scheduler *s, int64_t budget, int64_t *used) {
    int64_t during = s->held[0] + s->held[1], under = during, later = 0;
    int32_t width = 0;
    for (int side = s->demands[s->stack[s->height - 1]].side; width < s->height; width++) {
        int32_t f = s->stack[s->height - 1 - width];
        const demand *d = &s->demands[f];
        during += d->children + gap_of(s, f);
        under -= contribution_of(s, f);
        later = PLU_MAX(d->below, d->children + later);
        if (d->side != side || (width > 0 && (during > budget || under + later > budget))) break;
        *used = during;
    }
    return width;
}

/* Fills the lists from their ends; `left` is the number of fronts still to be placed. */
static void take_stage(scheduler *s, int64_t budget, int32_t *left, plu_stages *stages) {
    int64_t used = 0;
    int32_t width = stage_width(s, budget, &used), t = s->plan->tree.front_count - ++stages->count;
    int32_t *members = stages->fronts + (*left -= width);
    s->height -= width;
    for (int32_t k = 0; k < width; k++) members[k] = s->stack[s->height + k];
    int side = s->demands[members[0]].side;
    for (int32_t k = 0; k < width; k++) {
        const plu_front *front = &s->plan->tree.fronts[members[k]];
        push(s, s->siblings + front->child, front->children, !side, stages->contribution);
    }
    stages->start[t] = *left;
    stages->gap[t] = s->held[0];
    stages->gap_end[t] = -s->held[1];
    stages->size = PLU_MAX(stages->size, used);
    for (int32_t k = 0; k < width; k++) s->held[side] -= contribution_of(s, members[k]);
}

static void settle(const scheduler *s, plu_stages *stages) {
    int32_t fronts = s->plan->tree.front_count;
    for (int32_t t = 0, from = fronts - stages->count; t < stages->count; t++, from++) {
        stages->start[t] = stages->start[from];
        stages->gap[t] = stages->gap[from];
        stages->gap_end[t] = stages->gap_end[from] + stages->size;
    }
    stages->start[stages->count] = fronts;
    for (int32_t f = 0; f < fronts; f++)
        if (s->demands[f].side) stages->contribution[f] += stages->size;
}

plu_status plu_stages_build(plu_context *context, const plu_plan *plan, int64_t budget, plu_stage_needs needs,
                            plu_stages *stages) {
    plu_status status = PLU_OK;
    const int64_t fronts = plan->tree.front_count;
    scheduler s = {.plan = plan, .needs = needs};
    *stages = (plu_stages){.needs = needs};
    PLU_TRY(PLU_NEW(context, &s.demands, fronts));
    PLU_TRY(PLU_NEW(context, &s.siblings, 2 * fronts));
    PLU_TRY(PLU_NEW(context, &s.stack, fronts));
    PLU_TRY(PLU_NEW(context, &stages->start, fronts + 1));
    PLU_TRY(PLU_NEW(context, &stages->fronts, fronts));
    PLU_TRY(PLU_NEW(context, &stages->contribution, fronts));
    PLU_TRY(PLU_NEW(context, &stages->gap, fronts));
    PLU_TRY(PLU_NEW(context, &stages->gap_end, fronts));
    int64_t least = find_demands(&s);
    push(&s, s.siblings + fronts, s.roots, 0, stages->contribution);
    stages->kept = s.held[0];
    for (int32_t left = plan->tree.front_count; left > 0;) take_stage(&s, PLU_MAX(budget, least), &left, stages);
    settle(&s, stages);
done:
    plu_free(context, s.demands);
    plu_free(context, s.siblings);
    plu_free(context, s.stack);
    if (status != PLU_OK) plu_stages_free(context, stages);
    return status;
}

void plu_stages_free(plu_context *context, plu_stages *stages) {
    plu_free(context, stages->start);
    plu_free(context, stages->fronts);
    plu_free(context, stages->contribution);
    plu_free(context, stages->gap);
    plu_free(context, stages->gap_end);
    *stages = (plu_stages){0};
}
