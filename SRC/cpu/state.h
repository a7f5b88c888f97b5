/* state.h: what the CPU back end keeps for one plan, and the steps that its files provide to each other. */
#pragma once
#include "cpu/dense.h"
#include "cpu/entries.h"
#include "cpu/schedule.h"

typedef struct {
    plu_context *context;
    const plu_plan *plan;
    plu_micro micro;
    plu_schedule factoring, solving;
    plu_front_entries entries;
    plu_scalar *values; /* of the scaled matrix */
    plu_scalar *panels; /* the factors' buffer, with room for the updates */
    uint8_t *pivot_rows;
    plu_scalar *work; /* for solves with up to `work_width` vectors */
    int work_width;
} plu_cpu;

/* Rows or columns begin .. end - 1. */
typedef struct {
    int begin, end;
} plu_span;

static inline plu_diagonal plu_front_diagonal(const plu_cpu *cpu, const plu_front *front) {
    return (plu_diagonal){front->s, cpu->panels + front->panel, front->ld, cpu->pivot_rows + front->first};
}

/* Fills some columns of both panels from the children's updates. `scratch` is that of the lane which runs the front. */
void PLU_NAME(cpu_assemble_panels)(const plu_cpu *cpu, const plu_front *front, int64_t scratch, plu_span columns);
/* Then adds A's entries. */
void PLU_NAME(cpu_add_entries)(const plu_cpu *cpu, const plu_front *front);
/* Adds the children's updates to a tile of the front's own. */
void PLU_NAME(cpu_assemble_update)(const plu_cpu *cpu, const plu_front *front, int64_t scratch, plu_span rows,
                                   plu_span columns);

/* Fails only by being cancelled. */
plu_status PLU_NAME(cpu_factor)(const plu_cpu *cpu, const plu_pivot_rule *rule, plu_pivot_summary *summary);
/* For at most work_width vectors. */
void PLU_NAME(cpu_solve)(const plu_cpu *cpu, const plu_scaled *a, plu_transpose op, const plu_block *b,
                         const plu_block *x);

void PLU_NAME(cpu_sweep)(const plu_cpu *cpu, bool transposed, bool forward, const plu_block *x);

static inline plu_scalar *plu_update_of(const plu_cpu *cpu, const plu_front *front, int64_t scratch) {
    return cpu->panels + plu_update_offset(&cpu->factoring, (int32_t)(front - cpu->plan->fronts), scratch);
}

/* Entry k of the caller's array, which holds plu_wide if `wide` and otherwise plu_scalar. */
static inline plu_wide plu_entry(const void *values, bool wide, int64_t k) {
    return wide ? ((const plu_wide *)values)[k] : ((const plu_scalar *)values)[k];
}
