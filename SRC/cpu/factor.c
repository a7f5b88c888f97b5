/* factor.c: factors the fronts of a schedule. */
#include "cpu/front.h"

#include <pthread.h>

enum {
    ASSEMBLY_WIDTH = 64, /* columns that one task assembles */
    BATCH_FLOPS = 1 << 20
};

typedef struct {
    const plu_cpu *cpu;
    const plu_pivot_rule *rule;
    plu_pivot_summary *summary;
    plu_meter meter;
    pthread_mutex_t summary_turn;
} factorization;

static void assemble_in_tasks(const plu_front_work *w) {
    for (int j = 0; j < w->front->s; j += ASSEMBLY_WIDTH) {
        plu_index_range columns = {j, PLU_MIN(j + ASSEMBLY_WIDTH, w->front->s)};
#pragma omp task
        PLU_NAME(cpu_assemble_panels)(w->cpu, w->front, w->scratch, columns);
    }
#pragma omp taskwait
}

static void factor_front(const plu_front_work *w) {
    if (plu_is_small_front(w->front))
        PLU_NAME(cpu_assemble_panels)(w->cpu, w->front, w->scratch, (plu_index_range){0, w->front->s});
    else
        assemble_in_tasks(w);
    PLU_NAME(cpu_add_entries)(w->cpu, w->front);
    (w->cpu->plan->layout.symmetric ? PLU_NAME(cpu_ldlt_front) : PLU_NAME(cpu_lu_front))(w);
}

static void factor_job(void *self, const plu_job *job, int64_t scratch) {
    factorization *all = self;
    plu_pivot_summary summary = {.smallest = INFINITY};
    double uncounted = 0; /* small fronts are counted in batches, since all threads share the meter */
    for (int32_t f = job->begin; f < job->end && !all->meter.cancelled; f++) {
        const plu_front *front = &all->cpu->plan->tree.fronts[f];
        const plu_factor_layout *layout = &all->cpu->plan->layout;
        bool small = plu_is_small_front(front);
        plu_pivoting pivoting = {all->rule, &summary, front->first, front->u == 0};
        plu_front_work w = {all->cpu, front, &layout->panels[f], scratch, pivoting, small ? NULL : &all->meter};
        if (small) {
            factor_front(&w);
            uncounted += plu_front_flops(layout->symmetric, front->s, front->u);
        } else { /* in a task of its own, since libgomp can leak the dependence table of a thread's implicit task */
#pragma omp task if (0) shared(w)
            factor_front(&w);
        }
        if (uncounted >= BATCH_FLOPS || f == job->end - 1) {
            (void)plu_proceed(&all->meter, uncounted);
            uncounted = 0;
        }
    }
    pthread_mutex_lock(&all->summary_turn);
    plu_merge_summaries(all->summary, &summary);
    pthread_mutex_unlock(&all->summary_turn);
}

/* Alignment leaves gaps between some fronts' panels, through which contribution blocks have passed. */
static void clear_gaps(const plu_cpu *cpu) {
    const plu_plan *plan = cpu->plan;
    for (int32_t f = 0; f < plan->tree.front_count; f++) {
        const plu_panels *at = &plan->layout.panels[f];
        int64_t next = f + 1 < plan->tree.front_count ? at[1].lower : plan->layout.size;
        for (int64_t k = at->end; k < next; k++) cpu->factors.panels[k] = 0;
    }
}

plu_status PLU_NAME(cpu_factor)(const plu_cpu *cpu, const plu_pivot_rule *rule, plu_pivot_summary *summary) {
    *summary = (plu_pivot_summary){.smallest = INFINITY};
    factorization all = {
        cpu, rule, summary, {.context = cpu->context, .total = cpu->plan->layout.flops + 1}, PTHREAD_MUTEX_INITIALIZER};
    plu_schedule_run(&cpu->schedule.factoring, cpu->context->threads, true, factor_job, &all);
    clear_gaps(cpu);
    return all.meter.cancelled ? PLU_CANCELLED : PLU_OK;
}
