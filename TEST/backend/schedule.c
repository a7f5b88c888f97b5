/* schedule.c: on trees of any shape the CPU's schedule has few jobs, keeps children before parents, and never lets two
 * things that are needed at the same time share memory. */
#include "cpu/schedule.h"
#include "model.h"
#include "support/check.h"

#include <stdlib.h>

typedef enum { FOREST, STAR, CHAIN, LEAVES_FIRST, LEAVES_BETWEEN, RANDOM, SHAPES } shape;

/* The two combs differ in whether a tooth comes before or after the spine below it. */
static int32_t parent_in(shape kind, int32_t f, int32_t count) {
    if (kind == FOREST || f == count - 1) return -1;
    if (kind == STAR) return count - 1;
    if (kind == LEAVES_FIRST && f < count / 2) return count - 1 - f;
    return kind == LEAVES_BETWEEN && f % 2 == 0 && f + 2 < count ? f + 2 : f + 1;
}

/* In postorder a front's parent is the next front, or one of that one's ancestors. */
static int32_t random_parent(const plu_plan *plan, int32_t f, uint64_t *seed) {
    int32_t parent = f + 1 < plan->tree.front_count ? f + 1 : -1;
    while (parent >= 0 && plu_test_below(seed, 2)) parent = plan->tree.fronts[parent].parent;
    return parent;
}

static plu_plan tree_of(shape kind, int32_t count, uint64_t *seed) {
    plu_plan plan = {.tree = {.front_count = count,
                              .fronts = zeros(count, sizeof(plu_front)),
                              .children = zeros(count, sizeof(int32_t))},
                     .layout = {.panels = zeros(count, sizeof(plu_panels))}};
    for (int32_t f = count - 1; f >= 0; f--) {
        int32_t parent = plan.tree.fronts[f].parent =
            kind == RANDOM ? random_parent(&plan, f, seed) : parent_in(kind, f, count);
        if (parent >= 0) plan.tree.fronts[parent].children++;
    }
    for (int32_t f = 0, listed = 0; f < count; f++) {
        plu_front *front = &plan.tree.fronts[f];
        front->s = 1 + (int32_t)plu_test_below(seed, 8);
        front->u = (int32_t)plu_test_below(seed, 16);
        plan.layout.panels[f].lower = plan.layout.size;
        front->child = listed += front->children;
        plan.layout.size += (int64_t)front->s * (front->s + 2 * front->u);
    }
    for (int32_t f = count - 1; f >= 0; f--)
        if (plan.tree.fronts[f].parent >= 0)
            plan.tree.children[--plan.tree.fronts[plan.tree.fronts[f].parent].child] = f;
    return plan;
}

/* A factorization that only signs the memory it would write. */
typedef struct {
    const plu_plan *plan;
    const plu_schedule *schedule;
    int32_t *memory;
    bool *spoilt; /* for each front: whether it found a child's contribution block missing or overwritten */
} rehearsal;

typedef struct {
    int32_t *begin, *end, signature;
} region;

static region contribution_of(const rehearsal *r, int32_t f, int64_t scratch) {
    int32_t *begin = r->memory + plu_contribution_offset(r->schedule, f, scratch);
    return (region){begin, begin + plu_contribution_ld(&r->plan->tree.fronts[f]) * r->plan->tree.fronts[f].u, f + 1};
}

static region panels_of(const rehearsal *r, int32_t f) {
    int64_t end = f + 1 < r->plan->tree.front_count ? r->plan->layout.panels[f + 1].lower : r->plan->layout.size;
    return (region){r->memory + r->plan->layout.panels[f].lower, r->memory + end, -f - 1};
}

static void sign(region place) {
    while (place.begin < place.end) *place.begin++ = place.signature;
}

static bool is_signed(region place) {
    while (place.begin < place.end && *place.begin == place.signature) place.begin++;
    return place.begin == place.end;
}

static void rehearse(void *self, const plu_job *job, int64_t scratch) {
    const rehearsal *r = self;
    for (int32_t f = job->begin; f < job->end; f++) {
        const plu_front *front = &r->plan->tree.fronts[f];
        sign(panels_of(r, f));
        sign(contribution_of(r, f, scratch));
        for (int32_t c = front->child; c < front->child + front->children; c++)
            r->spoilt[f] |= !is_signed(contribution_of(r, r->plan->tree.children[c], scratch));
    }
}

static void test_shape(shape kind, int threads, uint64_t seed) {
    plu_plan plan = tree_of(kind, 6000, &seed);
    plu_context context;
    plu_schedule schedule;
    plu_context_init(&context, NULL);
    context.threads = threads;
    PLU_REQUIRE(plu_schedule_build(&context, &plan, PLU_FOR_FACTORING, &schedule) == PLU_OK);
    PLU_EXPECT_THAT(schedule.job_count <= 100 * threads, "shape %d: %d jobs for %d threads", kind, schedule.job_count,
                    threads);
    rehearsal r = {&plan, &schedule, zeros(schedule.size, sizeof(int32_t)), zeros(plan.tree.front_count, sizeof(bool))};
    plu_schedule_run(&schedule, 2, true, rehearse, &r);
    int32_t spoilt = 0;
    for (int32_t f = 0; f < plan.tree.front_count; f++)
        spoilt += r.spoilt[f] || !is_signed(panels_of(&r, f)) ||
                  (plan.tree.fronts[f].parent < 0 && !is_signed(contribution_of(&r, f, 0)));
    PLU_EXPECT_THAT(spoilt == 0, "shape %d, %d threads: %d fronts were spoilt", kind, threads, spoilt);
    plu_schedule_free(&context, &schedule);
    free(r.memory);
    free(r.spoilt);
    free(plan.tree.fronts);
    free(plan.tree.children);
    free(plan.layout.panels);
}

int main(void) {
    for (shape kind = FOREST; kind < SHAPES; kind++)
        for (int threads = 1; threads <= 16; threads *= 4)
            for (uint64_t seed = 0; seed < (kind == RANDOM ? 8 : 1); seed++) test_shape(kind, threads, seed);
    return plu_test_finish();
}
