/* state.h: what the GPU back end holds for one plan, and the functions of its table. */
#pragma once
#include "backend/backend.h"
#include "gpu/collectors.h"
#include "gpu/launchers.h"
#include "gpu/libraries.h"
#include "gpu/solve_tasks.h"

typedef struct {
    plu_space *space;
    const plu_plan *plan; /* the caller's, or the one with collectors */
    plu_collected_plan collected;
    plu_type type;
    int64_t scalar_bytes;

    plu_fused fused;
    plu_stages stages;
    plu_pages pages; /* zero unless the factors' buffer is on the host */
    plu_steps steps;
    plu_solve_tasks listed; /* until they are uploaded */
    uint8_t *refused;
    bool has_factored;
    int64_t arena_size; /* scalars: a factorization's contribution blocks, and afterwards a solve's vectors */
    int64_t getrf_work; /* scalars for each team, the last of which take getrf's status */
    int teams;
    int64_t index_bytes, tally_bytes; /* the second with the counters that follow it */

    /* On the device. If the panels are paged, `working` finds them in the arena and `tree` on the host. */
    plu_device_lu lu, working;
    plu_task *tasks;
    plu_solve_tasks solve;
    int *counters;
    int32_t *row_position, *col_position;
    int64_t *target, *paged_target;
    bool unmapped; /* `target` is to be filled from the first A */
    plu_copy_piece *pieces;
    char *paged_values, *getrf_buffer;
    struct {
        void *values;           /* NULL until a solve has had more columns than the arena holds */
        int64_t columns, asked; /* that it holds, and the most that it was wanted for */
    } wide;

    cudaGraphExec_t graph; /* of the steps, under working.rule */
} plu_gpu_state;

static inline bool plu_is_paged(const plu_gpu_state *g) { return g->pages.pages != NULL; }
static inline int plu_triangles(const plu_gpu_state *g) { return g->plan->layout.symmetric ? 1 : 2; }
static inline int64_t plu_diagonal_scalars(const plu_gpu_state *g) {
    return g->plan->layout.symmetric ? 2 * (int64_t)g->plan->n : 0;
}
static inline int64_t plu_inverse_scalars(const plu_gpu_state *g) {
    return (int64_t)g->solve.counts.inverses * plu_triangles(g) * PLU_SOLVE_ROWS * PLU_SOLVE_ROWS;
}
static inline void *plu_scalar_at(const plu_gpu_state *g, void *base, int64_t offset) {
    return (char *)base + offset * g->scalar_bytes;
}

/* schedule.c */
/* Uploads the plan too. */
plu_status plu_gpu_schedule(plu_gpu_state *g);
/* Writes the steps anew, for the fronts now refused. */
plu_status plu_gpu_prepare_steps(plu_gpu_state *g);

/* upload.c: the arrays that need no schedule, the others, and the bytes of both. */
plu_status plu_gpu_upload_plan(plu_gpu_state *g);
plu_status plu_gpu_upload_schedule(plu_gpu_state *g);
int64_t plu_gpu_upload_bytes(const plu_gpu_state *g);

/* storage.c: the arrays of scalars, made when first needed. */
plu_status plu_gpu_reserve(plu_gpu_state *g);
int64_t plu_gpu_bytes(const void *state);
plu_block plu_gpu_contribution(const void *state, int32_t root);
plu_status plu_gpu_read(void *state, void *panels, void *diagonal, plu_pivot *pivot_record);
void plu_gpu_drop_graph(plu_gpu_state *g);
void plu_gpu_take_rule(plu_gpu_state *g, const plu_pivot_rule *rule);
plu_status plu_gpu_write(void *state, const plu_pivot_rule *rule, const void *panels, const plu_pivot *pivot_record);
void plu_gpu_close(void *state);

/* issue.c */
plu_status plu_gpu_issue(const plu_gpu_state *g, const plu_step *step);

/* factor.c */
plu_status plu_gpu_load(plu_gpu_state *g, const plu_scaled *a);
plu_pivot_summary plu_gpu_summarize(const plu_tally *tally);
plu_status plu_gpu_factor(void *state, const plu_scaled *a, const plu_pivot_rule *rule, plu_pivot_summary *summary);

/* solve.c */
plu_status plu_gpu_prepare_solves(const plu_gpu_state *g); /* once the factors are in place */
plu_status plu_gpu_solve(void *state, const plu_scaled *a, plu_transpose op, const plu_block *b, const plu_block *x);
plu_status plu_gpu_sweep(void *state, bool transpose, bool forward, const plu_block *x);
/* Scalars of the arena that each right-hand side of a solve takes. One alone takes 2n more. */
static inline int64_t plu_solve_scalars(const plu_gpu_state *g) {
    return plu_round_up(g->plan->n, 8) + g->solve.counts.rows;
}
