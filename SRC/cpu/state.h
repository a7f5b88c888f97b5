/* state.h: what the CPU back end keeps for one plan, and the steps that its files provide to each other. */
#pragma once
#include "cpu/dense.h"
#include "cpu/entries.h"
#include "cpu/schedule.h"

/* Follows from the plan alone, and so serves any values. */
typedef struct {
    plu_schedule factoring, solving;
    plu_front_entries entries;
} plu_cpu_schedule;

/* All that one set of values leaves behind. */
typedef struct {
    plu_scalar *scaled; /* the values of the scaled matrix */
    plu_scalar *panels; /* the factors' buffer, with room for the contribution blocks */
    plu_pivot *pivot_record;
    plu_pivot_rule rule;
} plu_cpu_factors;

typedef struct {
    plu_context *context;
    const plu_plan *plan;
    plu_micro micro;
    plu_cpu_schedule schedule;
    plu_cpu_factors factors;
    plu_scalar *work; /* for solves with up to `work_width` vectors */
    int work_width;
    plu_scalar *ldlt_workspace; /* `ldlt_scalars` for each thread */
    int64_t ldlt_scalars;
} plu_cpu;

/* A symmetric front with no more has steps of its own, since the calls of the dense ones would cost more than their
 * work. */
enum { PLU_NARROW_PIVOTS = 3 };

/* Rows or columns begin .. end - 1. */
typedef struct {
    int begin, end;
} plu_index_range;

/* Some of a front's pivots, within one step of the panel. */
static inline plu_diagonal plu_front_diagonal(const plu_cpu *cpu, const plu_front *front, int first, int order) {
    const plu_factor_layout *layout = &cpu->plan->layout;
    const plu_panels *at = plu_panels_of(cpu->plan, front);
    return (plu_diagonal){order, cpu->factors.panels + plu_panel_column(layout, at, first) + first,
                          plu_stairs_ld((int32_t)at->ld, plu_panel_step(layout), first),
                          cpu->factors.pivot_record + front->first + first};
}

/* Fills some columns of the panels from the children's contribution blocks. `scratch` is that of the worker which runs
 * the front. */
void PLU_NAME(cpu_assemble_panels)(const plu_cpu *cpu, const plu_front *front, int64_t scratch,
                                   plu_index_range columns);
/* Then adds A's entries. */
void PLU_NAME(cpu_add_entries)(const plu_cpu *cpu, const plu_front *front);
/* Adds the children's contribution blocks to a tile of the front's own. */
void PLU_NAME(cpu_assemble_contribution)(const plu_cpu *cpu, const plu_front *front, int64_t scratch,
                                         plu_index_range rows, plu_index_range columns);

/* Fails only by being cancelled. */
plu_status PLU_NAME(cpu_factor)(const plu_cpu *cpu, const plu_pivot_rule *rule, plu_pivot_summary *summary);
/* For at most work_width vectors. */
void PLU_NAME(cpu_solve)(const plu_cpu *cpu, const plu_scaled *a, plu_transpose op, const plu_block *b,
                         const plu_block *x);

void PLU_NAME(cpu_sweep)(const plu_cpu *cpu, bool transposed, bool forward, const plu_block *x);

static inline plu_scalar *plu_contribution_of(const plu_cpu *cpu, const plu_front *front, int64_t scratch) {
    return cpu->factors.panels +
           plu_contribution_offset(&cpu->schedule.factoring, (int32_t)(front - cpu->plan->tree.fronts), scratch);
}

/* Entry k of the caller's array, which holds plu_wide if `wide` and otherwise plu_scalar. */
static inline plu_wide plu_entry(const void *values, bool wide, int64_t k) {
    return wide ? ((const plu_wide *)values)[k] : ((const plu_scalar *)values)[k];
}
