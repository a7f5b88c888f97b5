/* schedule.c: see schedule.h. The count of jobs grows with that of threads, and not with the tree. */
#include "cpu/schedule.h"
#include "cpu/placement.h"

#include <omp.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    SUBTREES_PER_THREAD = 8,
    TILES_PER_THREAD = 24,        /* a wave with this many takes no more jobs, so few contribution blocks are alive */
    FACTOR_THREAD_COST = 2000000, /* the least that repays a thread, in flops */
    SOLVE_THREAD_COST = 50000,    /* and in entries */
    LINE = 16                     /* scalars; no two contribution blocks share a cache line */
};

typedef struct {
    plu_context *context;
    const plu_plan *plan;
    plu_purpose purpose;
    plu_schedule *schedule;
    double *subtree_cost;
    int32_t *job_of; /* for each front, while the jobs are in postorder */
} builder;

/* The lesser terms stand for the passes over memory and the calls, which are most of a small front's time. */
static double front_cost(const builder *b, const plu_front *front) {
    double s = front->s, u = front->u;
    if (b->purpose == PLU_FOR_SOLVING) return s * (s + 2 * u) + 4 * u + 100;
    return plu_front_cost(front);
}

static int64_t contribution_size(const builder *b, const plu_front *front) {
    if (b->purpose == PLU_FOR_SOLVING) return front->u;
    return plu_round_up(plu_stairs_size(plu_contribution_ld(front), plu_contribution_step(b->plan, front), front->u),
                        LINE);
}

static double sum_costs(const builder *b) {
    double total = 0;
    for (int32_t f = 0; f < b->plan->tree.front_count; f++) {
        const plu_front *front = &b->plan->tree.fronts[f];
        b->subtree_cost[f] += front_cost(b, front);
        *(front->parent < 0 ? &total : &b->subtree_cost[front->parent]) += b->subtree_cost[f];
    }
    return total;
}

/* The pieces are the largest subtrees that cost at most `limit`, and the single fronts above them. A cheap piece joins
 * the cheap job before it, unless it would then wait for fronts that it does not need. */
static int32_t assign_jobs(const builder *b, double limit) {
    const plu_front *fronts = b->plan->tree.fronts;
    int32_t count = 0, begin = 0;
    double job_cost = 0;
    bool only_subtrees = true;
    for (int32_t f = 0; f < b->plan->tree.front_count; f++) {
        if (fronts[f].parent >= 0 && b->subtree_cost[fronts[f].parent] <= limit) continue;
        bool subtree = b->subtree_cost[f] <= limit;
        double cost = subtree ? b->subtree_cost[f] : front_cost(b, &fronts[f]);
        bool may_join = begin > 0 && (only_subtrees || fronts[begin - 1].parent == f ||
                                      fronts[begin - 1].parent == fronts[f].parent);
        if (!may_join || job_cost + cost > limit / 4) {
            count++;
            job_cost = 0;
            only_subtrees = true;
        }
        job_cost += cost;
        only_subtrees &= subtree;
        while (begin <= f) b->job_of[begin++] = count - 1;
    }
    return count;
}

static void describe_jobs(const builder *b) {
    for (int32_t f = 0; f < b->plan->tree.front_count; f++) {
        plu_job *job = &b->schedule->jobs[b->job_of[f]];
        if (job->end == 0) job->begin = f;
        job->end = f + 1;
        job->cost += front_cost(b, &b->plan->tree.fronts[f]);
    }
}

static void delay_parents(const builder *b, const plu_job *job) {
    for (int32_t f = job->begin; f < job->end; f++) {
        if (b->plan->tree.fronts[f].parent < job->end) continue;
        plu_job *parent = &b->schedule->jobs[b->job_of[b->plan->tree.fronts[f].parent]];
        parent->wave = PLU_MAX(parent->wave, job->wave + 1);
    }
}

/* The last wave that reads a contribution block of the job's. A root's is kept for the caller. */
static int32_t last_reader(const builder *b, const plu_job *job) {
    int32_t wave = job->wave;
    for (int32_t f = job->begin; f < job->end; f++) {
        const plu_front *front = &b->plan->tree.fronts[f];
        if (front->parent < 0 && front->u > 0) return INT32_MAX;
        if (front->parent >= job->end) wave = PLU_MAX(wave, b->schedule->jobs[b->job_of[front->parent]].wave);
    }
    return wave;
}

/* Each job takes the first wave after its children's that has room. The leaves all go in the first. */
static plu_status assign_waves(const builder *b) {
    plu_schedule *schedule = b->schedule;
    int64_t *tiles = NULL, capacity = (int64_t)TILES_PER_THREAD * schedule->threads;
    PLU_CHECK(PLU_NEW_ZERO(b->context, &tiles, schedule->job_count));
    for (int32_t j = 0; j < schedule->job_count; j++) {
        plu_job *job = &schedule->jobs[j];
        if (b->purpose == PLU_FOR_FACTORING && job->wave > 0) {
            int64_t side = plu_ceil_div(b->plan->layout.panels[job->end - 1].ld, PLU_CPU_TILE);
            while (tiles[job->wave] >= capacity) job->wave++;
            tiles[job->wave] += b->plan->layout.symmetric ? side * (side + 1) / 2 : side * side;
        }
        delay_parents(b, job);
        schedule->wave_count = PLU_MAX(schedule->wave_count, job->wave + 1);
    }
    plu_free(b->context, tiles);
    return PLU_OK;
}

/* Fronts at even and odd depths put their contribution blocks on two stacks that grow towards each other. A parent's
 * contribution block then never lies on its children's, and nothing is moved. Returns the scratch space needed. On
 * entry contribution[f] is the depth's parity; on return it is the complement of an offset. */
static int64_t stack_contributions(const builder *b, const plu_job *job, int64_t span, bool record) {
    const plu_plan *plan = b->plan;
    int64_t height[2] = {0, 0}, peak = 0, *contribution = b->schedule->contribution;
    for (int32_t f = job->begin; f < job->end; f++) {
        const plu_front *front = &plan->tree.fronts[f];
        int64_t side = contribution[f], size = contribution_size(b, front);
        if (front->parent >= 0 && front->parent < job->end) {
            height[side] += size;
            if (record) contribution[f] = ~(side ? span - height[1] : height[0] - size);
        }
        peak = PLU_MAX(peak, height[0] + height[1]);
        for (int32_t c = front->child; c < front->child + front->children; c++)
            if (plan->tree.children[c] >= job->begin)
                height[1 - side] -= contribution_size(b, &plan->tree.fronts[plan->tree.children[c]]);
    }
    return peak;
}

/* Lays the contribution blocks that leave the job end to end, from `offset` if that is known. Returns their size. */
static int64_t line_up_exports(const builder *b, const plu_job *job, int64_t offset) {
    int64_t size = 0;
    for (int32_t f = job->begin; f < job->end; f++) {
        const plu_front *front = &b->plan->tree.fronts[f];
        if (front->parent >= 0 && front->parent < job->end) continue;
        if (offset >= 0) b->schedule->contribution[f] = offset + size;
        size += contribution_size(b, front);
    }
    return size;
}

static int by_wave_and_cost(const void *left, const void *right) {
    const plu_job *a = left, *b = right;
    if (a->wave != b->wave) return a->wave - b->wave;
    if (a->cost != b->cost) return a->cost < b->cost ? 1 : -1;
    return a->begin - b->begin;
}

static void sort_jobs(plu_schedule *schedule) {
    qsort(schedule->jobs, (size_t)schedule->job_count, sizeof *schedule->jobs, by_wave_and_cost);
    for (int32_t j = 0; j < schedule->job_count; j++) schedule->wave_start[schedule->jobs[j].wave + 1] = j + 1;
}

static int workers_of(const plu_schedule *schedule, int32_t wave) {
    return PLU_MIN(schedule->threads, schedule->wave_start[wave + 1] - schedule->wave_start[wave]);
}

static plu_lease panel_lease(const builder *b, const plu_job *job) {
    const plu_plan *plan = b->plan;
    if (b->purpose == PLU_FOR_SOLVING) return (plu_lease){0};
    int64_t begin = plan->layout.panels[job->begin].lower;
    int64_t end = job->end < plan->tree.front_count ? plan->layout.panels[job->end].lower : plan->layout.size;
    return (plu_lease){end - begin, begin, job->wave, INT32_MAX};
}

/* Each job has three leases: its panels and its exports, in postorder, and scratch space, in the order of running. */
static plu_status place_contributions(const builder *b) {
    plu_schedule *schedule = b->schedule;
    int32_t count = schedule->job_count;
    plu_lease *panels = NULL;
    PLU_CHECK(PLU_NEW_ZERO(b->context, &panels, 3 * (int64_t)count));
    plu_lease *exports = panels + count, *scratch = exports + count;
    for (int32_t j = 0; j < count; j++) {
        const plu_job *job = &schedule->jobs[j];
        panels[j] = panel_lease(b, job);
        exports[j] = (plu_lease){line_up_exports(b, job, -1), -1, job->wave, last_reader(b, job)};
    }
    sort_jobs(schedule);
    for (int32_t wave = 0; wave < schedule->wave_count; wave++) {
        int64_t largest = 0;
        for (int32_t j = schedule->wave_start[wave]; j < schedule->wave_start[wave + 1]; j++) {
            int64_t span = stack_contributions(b, &schedule->jobs[j], 0, false);
            stack_contributions(b, &schedule->jobs[j], span, true);
            largest = PLU_MAX(largest, span);
        }
        for (int worker = 0; worker < workers_of(schedule, wave); worker++)
            scratch[schedule->wave_start[wave] + worker] = (plu_lease){largest, -1, wave, wave};
    }
    plu_status status = plu_place(b->context, panels, 3 * count, LINE, &schedule->size);
    for (int32_t j = 0; j < count && status == PLU_OK; j++) {
        plu_job *job = &schedule->jobs[j];
        job->scratch = scratch[j].offset;
        line_up_exports(b, job, exports[b->job_of[job->begin]].offset);
    }
    plu_free(b->context, panels);
    return status;
}

static void mark_depth_parity(const plu_plan *plan, int64_t *parity) {
    for (int32_t f = plan->tree.front_count - 1; f >= 0; f--)
        parity[f] = plan->tree.fronts[f].parent < 0 ? 0 : 1 - parity[plan->tree.fronts[f].parent];
}

plu_status plu_schedule_build(plu_context *context, const plu_plan *plan, plu_purpose purpose, plu_schedule *schedule) {
    plu_status status = PLU_OK;
    builder b = {context, plan, purpose, schedule, NULL, NULL};
    *schedule = (plu_schedule){0};
    PLU_TRY(PLU_NEW_ZERO(context, &b.subtree_cost, plan->tree.front_count));
    PLU_TRY(PLU_NEW(context, &b.job_of, plan->tree.front_count));
    double total = sum_costs(&b), worth = total / (purpose == PLU_FOR_SOLVING ? SOLVE_THREAD_COST : FACTOR_THREAD_COST);
    schedule->threads = (int)PLU_MAX(1, PLU_MIN(worth, context->threads));
    schedule->team = schedule->threads > 1 ? context->threads : 1;
    schedule->job_count = assign_jobs(&b, total / (SUBTREES_PER_THREAD * schedule->threads));
    PLU_TRY(PLU_NEW_ZERO(context, &schedule->jobs, schedule->job_count));
    describe_jobs(&b);
    PLU_TRY(assign_waves(&b));
    PLU_TRY(PLU_NEW_ZERO(context, &schedule->wave_start, schedule->wave_count + 1));
    PLU_TRY(PLU_NEW(context, &schedule->contribution, plan->tree.front_count));
    mark_depth_parity(plan, schedule->contribution);
    PLU_TRY(place_contributions(&b));
done:
    plu_free(context, b.subtree_cost);
    plu_free(context, b.job_of);
    return status;
}

void plu_schedule_free(plu_context *context, plu_schedule *schedule) {
    plu_free(context, schedule->jobs);
    plu_free(context, schedule->wave_start);
    plu_free(context, schedule->contribution);
    *schedule = (plu_schedule){0};
}

int64_t plu_schedule_bytes(const plu_schedule *schedule, const plu_plan *plan) {
    return schedule->job_count * (int64_t)sizeof *schedule->jobs +
           (schedule->wave_count + 1) * (int64_t)sizeof *schedule->wave_start +
           plan->tree.front_count * (int64_t)sizeof *schedule->contribution;
}

static void run_alone(const plu_schedule *schedule, bool upward, plu_job_runner *run, void *self) {
    for (int32_t step = 0; step < schedule->wave_count; step++) {
        const int32_t *start = schedule->wave_start + (upward ? step : schedule->wave_count - 1 - step);
        for (int32_t j = start[0]; j < start[1]; j++) run(self, &schedule->jobs[j], schedule->jobs[start[0]].scratch);
    }
}

/* Waves count their jobs on two counters in turn, so that one barrier is enough between them. One thread needs a
 * region only to keep its tasks out of the caller's team. */
void plu_schedule_run(const plu_schedule *schedule, int threads, bool upward, plu_job_runner *run, void *self) {
    if (schedule->team == 1 && omp_get_level() == 0) {
        run_alone(schedule, upward, run, self);
        return;
    }
    atomic_int taken[2] = {0, 0};
#pragma omp parallel num_threads(plu_start_threads(PLU_MIN(threads, schedule->team)))
    for (int32_t step = 0; step < schedule->wave_count; step++) {
        int32_t wave = upward ? step : schedule->wave_count - 1 - step;
        int32_t count = schedule->wave_start[wave + 1] - schedule->wave_start[wave];
        const plu_job *jobs = &schedule->jobs[schedule->wave_start[wave]];
        if (omp_get_thread_num() == 0) taken[1 - step % 2] = 0;
#pragma omp for schedule(dynamic)
        for (int worker = 0; worker < workers_of(schedule, wave); worker++)
            for (int32_t j = taken[step % 2]++; j < count; j = taken[step % 2]++)
                run(self, &jobs[j], jobs[worker].scratch);
    }
}
