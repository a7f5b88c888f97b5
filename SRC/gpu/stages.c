/* stages.c: groups the fronts into stages, working backwards in time from the roots.
 *
 * Seen backwards, a contribution block is allocated when its parent is scheduled and freed when its own front is. The
 * fronts in between wait on a stack, and a stage takes as many from the top as leave room to finish the rest one at a
 * time. Contribution blocks at even depths of the tree grow from the arena's start and those at odd depths from its
 * end. A stage has one parity, so it frees the top of one side and allocates on the other, and the arena has no holes.
 */
#include "gpu/stages.h"

#include <stdlib.h>

enum { FEW_SIBLINGS = 8, AHEAD = 8 };

/* All that the scheduler asks of a front, in one cache line. */
typedef struct __attribute__((aligned(64))) {
    int64_t contribution, gap;
    int64_t children; /* the size of their contribution blocks */
    int64_t below;    /* the peak while its children's subtrees are done one front at a time */
    int64_t need;     /* the same with the front itself */
    int64_t offset;   /* of its contribution block; on the odd side negative, until the arena's size is known */
    int32_t first_child, child_count;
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
    int32_t *stack, height;
    int64_t held[2];
} scheduler;

static int64_t contribution_of(const scheduler *s, int32_t f) { return s->demands[f].contribution; }

static void measure_fronts(const plu_context *context, const scheduler *s) {
    const plu_plan *plan = s->plan;
#pragma omp parallel for schedule(static) num_threads(plu_threads_for(context, 4 * (int64_t)plan->tree.front_count))
    for (int32_t f = 0; f < plan->tree.front_count; f++) {
        const plu_front *front = &plan->tree.fronts[f];
        const int64_t page = s->needs.paged ? plu_round_up(plu_panel_scalars(plan, f), 8) : 0;
        s->demands[f] = (demand){plu_contribution_scalars(plan, f), page, .first_child = front->child};
        for (int32_t k = front->child; k < front->child + front->children; k++)
            if (!plu_is_fused(s->needs.fused, plan->tree.children[k]))
                s->siblings[front->child + s->demands[f].child_count++].front = plan->tree.children[k];
    }
}

static int by_slack(const void *left, const void *right) {
    const sibling *a = left, *b = right;
    return a->slack != b->slack ? (a->slack < b->slack ? 1 : -1) : a->front - b->front;
}

/* Insertion, for the few children that are the rule. */
static void sort_siblings(sibling *list, int32_t count) {
    if (count > FEW_SIBLINGS) qsort(list, (size_t)count, sizeof *list, by_slack);
    for (int32_t k = 1; k < count && count <= FEW_SIBLINGS; k++) {
        const sibling next = list[k];
        int32_t at = k;
        for (; at > 0 && by_slack(&list[at - 1], &next) > 0; at--) list[at] = list[at - 1];
        list[at] = next;
    }
}

/* Liu's order: the subtree that needs most beyond its own contribution block goes first, lowest on the stack. */
static void order_siblings(const scheduler *s, demand *parent) {
    sibling *list = s->siblings + parent->first_child;
    for (int32_t k = 0; k < parent->child_count; k++)
        list[k].slack = s->demands[list[k].front].need - contribution_of(s, list[k].front);
    sort_siblings(list, parent->child_count);
    for (int32_t k = 0; k < parent->child_count; k++) {
        parent->below = PLU_MAX(parent->below, parent->children + s->demands[list[k].front].need);
        parent->children += contribution_of(s, list[k].front);
    }
    parent->need = PLU_MAX(parent->below, parent->children + parent->contribution + parent->gap);
}

/* Returns the demand of a front above the roots. */
static demand find_demands(const scheduler *s) {
    demand top = {.first_child = s->plan->tree.front_count, .side = 1};
    for (int32_t f = 0; f < s->plan->tree.front_count; f++) {
        if (plu_is_fused(s->needs.fused, f)) continue;
        order_siblings(s, &s->demands[f]);
        if (s->plan->tree.fronts[f].parent < 0) s->siblings[top.first_child + top.child_count++].front = f;
    }
    order_siblings(s, &top);
    return top;
}

static void push_children(scheduler *s, const demand *parent) {
    const int side = !parent->side;
    for (int32_t k = parent->first_child; k < parent->first_child + parent->child_count; k++) {
        demand *d = &s->demands[s->stack[s->height++] = s->siblings[k].front];
        d->offset = side ? -s->held[1] - d->contribution : s->held[0];
        d->side = side;
        s->held[side] += d->contribution;
    }
}

/* How many fronts from the top of the stack fit in one stage, and the arena that they use. */
static int32_t stage_width(const scheduler *s, int64_t budget, int64_t *used) {
    int64_t during = s->held[0] + s->held[1], under = during, later = 0;
    int32_t width = 0;
    for (int side = s->demands[s->stack[s->height - 1]].side; width < s->height; width++) {
        int32_t f = s->stack[s->height - 1 - width];
        const demand *d = &s->demands[f];
        during += d->children + d->gap;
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
    int64_t freed = 0;
    for (int32_t k = 0; k < width; k++) {
        if (k + 2 * AHEAD < width) __builtin_prefetch(&s->siblings[s->demands[members[k + 2 * AHEAD]].first_child]);
        const demand *soon = &s->demands[members[PLU_MIN(k + AHEAD, width - 1)]];
        for (int32_t c = 0; c < PLU_MIN(soon->child_count, AHEAD); c++)
            __builtin_prefetch(&s->demands[s->siblings[soon->first_child + c].front]);
        push_children(s, &s->demands[members[k]]);
        freed += contribution_of(s, members[k]);
    }
    stages->start[t] = *left;
    stages->gap[t] = s->held[0];
    stages->gap_end[t] = -s->held[1];
    stages->size = PLU_MAX(stages->size, used);
    s->held[side] -= freed;
}

static void settle(const scheduler *s, plu_stages *stages) {
    const int32_t fronts = s->plan->tree.front_count;
    const plu_fused *fused = s->needs.fused;
    for (int32_t t = 0, from = fronts - stages->count; t < stages->count; t++, from++) {
        stages->start[t] = stages->start[from];
        stages->gap[t] = stages->gap[from];
        stages->gap_end[t] = stages->gap_end[from] + stages->size;
    }
    stages->start[stages->count] = fronts - (fused ? fused->fronts : 0);
    for (int32_t f = 0; f < fronts; f++) {
        if (plu_is_fused(fused, f))
            stages->contribution[f] =
                fused->offset[f] + (plu_is_fused(fused, s->plan->tree.fronts[f].parent) ? 0 : stages->size);
        else
            stages->contribution[f] = s->demands[f].offset + s->demands[f].side * stages->size;
    }
    stages->size += fused ? fused->scalars : 0;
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
    measure_fronts(context, &s);
    const demand top = find_demands(&s);
    push_children(&s, &top);
    stages->kept = s.held[0];
    budget = PLU_MAX(budget - (needs.fused ? needs.fused->scalars : 0), top.below);
    for (int32_t left = plan->tree.front_count - (needs.fused ? needs.fused->fronts : 0); left > 0;)
        take_stage(&s, budget, &left, stages);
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
