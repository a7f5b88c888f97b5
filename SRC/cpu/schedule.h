/* schedule.h: shares the tree out among threads, and fixes where each front's contribution block lies.
 *
 * A job is a range of fronts that one thread takes in order; a wave is a set of jobs that wait for none of each other.
 * The jobs of a wave are run by workers, each of which has scratch space for the contribution blocks that stay inside a
 * job. A schedule decides only when and where a front is computed, so results do not depend on it. */
#pragma once
#include "analyze/plan.h"

/* The side of the tiles into which large fronts are cut. */
enum { PLU_CPU_TILE = 256 };

typedef enum {
    PLU_FOR_FACTORING, /* contribution blocks of u x u share the panels' buffer, borrowing unfilled panels */
    PLU_FOR_SOLVING    /* contributions of u scalars have a buffer of their own */
} plu_purpose;

typedef struct {
    int32_t begin, end; /* fronts */
    int32_t wave;
    double cost;
    int64_t scratch; /* the k-th job of a wave holds the offset of the k-th worker's scratch space */
} plu_job;

typedef struct {
    int threads; /* that are worth using */
    int team;    /* the most that run it: one or all, since a smaller team would make OpenMP end the others */
    int32_t job_count, wave_count;
    plu_job *jobs;         /* by wave, and costliest first within one */
    int32_t *wave_start;   /* wave_count + 1 indices into the jobs */
    int64_t *contribution; /* of each front: an offset in the buffer, or the complement of one in the scratch */
    int64_t size;          /* scalars in the buffer */
} plu_schedule;

/* Leaves something to free even on failure. */
plu_status plu_schedule_build(plu_context *context, const plu_plan *plan, plu_purpose purpose, plu_schedule *schedule);
void plu_schedule_free(plu_context *context, plu_schedule *schedule);
int64_t plu_schedule_bytes(const plu_schedule *schedule, const plu_plan *plan);

static inline int64_t plu_contribution_offset(const plu_schedule *schedule, int32_t front, int64_t scratch) {
    int64_t offset = schedule->contribution[front];
    return offset >= 0 ? offset : scratch + ~offset;
}

/* Calls `run` for each job, from the leaves up or from the roots down, in a team that also takes the OpenMP tasks
 * which `run` makes. */
typedef void plu_job_runner(void *self, const plu_job *job, int64_t scratch);
void plu_schedule_run(const plu_schedule *schedule, int threads, bool upward, plu_job_runner *run, void *self);

/* The leading dimension of a contribution block: a whole number of cache lines where that wastes little, and an odd
 * one, so that a row's entries do not compete for a few cache sets. */
static inline int64_t plu_contribution_ld(const plu_front *front) {
    return front->u < 64 ? front->u : plu_round_up(front->u, 8) | 8;
}

/* The width of its steps (base/stairs.h). A root's is for the caller, and a plain matrix. */
static inline int32_t plu_contribution_step(const plu_plan *plan, const plu_front *front) {
    return plan->layout.symmetric && front->parent >= 0 ? PLU_CPU_TILE : 0;
}
