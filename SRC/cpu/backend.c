/* backend.c: the CPU's table of backend/backend.h for one type: it owns the memory, and calls the steps. */
#include "base/loop.h"
#include "cpu/ldlt.h"
#include "cpu/state.h"

#include <string.h>

enum { WIDEST_SOLVE = 32 }; /* vectors in one pass over the factors */

static int64_t ldlt_scalars(const plu_plan *plan) {
    int64_t most = 0;
    for (const plu_front *f = plan->tree.fronts;
         plan->layout.symmetric && f < plan->tree.fronts + plan->tree.front_count; f++)
        most = PLU_MAX(most, plu_ldlt_scalars(PLU_MIN(PLU_MAX(f->s, f->u), PLU_CPU_TILE), PLU_MIN(f->s, PLU_CPU_TILE)));
    return most;
}

static plu_status open_plan(plu_space *space, const plu_plan *plan, void **state) {
    plu_cpu *cpu = *state = plu_allocate(space->context, 1, sizeof(plu_cpu), true);
    if (!cpu) return PLU_ERR_NOMEM;
    cpu->context = space->context;
    cpu->plan = plan;
    cpu->micro = *plu_best_micro();
    cpu->ldlt_scalars = ldlt_scalars(plan);
    PLU_CHECK(plu_schedule_build(cpu->context, plan, PLU_FOR_FACTORING, &cpu->schedule.factoring));
    return plu_schedule_build(cpu->context, plan, PLU_FOR_SOLVING, &cpu->schedule.solving);
}

static void close_plan(void *state) {
    plu_cpu *cpu = state;
    if (!cpu) return;
    plu_schedule_free(cpu->context, &cpu->schedule.factoring);
    plu_schedule_free(cpu->context, &cpu->schedule.solving);
    plu_front_entries_free(cpu->context, &cpu->schedule.entries);
    plu_free(cpu->context, cpu->factors.scaled);
    plu_free(cpu->context, cpu->factors.panels);
    plu_free(cpu->context, cpu->factors.pivot_record);
    plu_free(cpu->context, cpu->work);
    plu_free(cpu->context, cpu->ldlt_workspace);
    plu_free(cpu->context, cpu->micro.packing);
    plu_free(cpu->context, cpu);
}

static int64_t work_per_vector(const plu_cpu *cpu) { return cpu->plan->n + cpu->schedule.solving.size; }

/* A product is no deeper than its front has pivots. */
static int64_t packing_bytes(const plu_cpu *cpu) {
    for (int32_t f = cpu->plan->tree.front_count - 1; f >= 0; f--)
        if (cpu->plan->tree.fronts[f].s >= PLU_PACKED_SIDE)
            return (int64_t)cpu->schedule.factoring.team * PLU_PACKING_BYTES;
    return 0;
}

static int64_t ldlt_workspace_size(const plu_cpu *cpu) { return cpu->schedule.factoring.team * cpu->ldlt_scalars; }

static int64_t bytes_held(const void *state) {
    const plu_cpu *cpu = state;
    const plu_plan *plan = cpu->plan;
    int64_t scalars = cpu->schedule.factoring.size + plan->layout.nnz + work_per_vector(cpu) + ldlt_workspace_size(cpu),
            offsets = plan->layout.nnz + plan->tree.front_count + 2;
    return (int64_t)sizeof *cpu + scalars * (int64_t)sizeof(plu_scalar) + offsets * (int64_t)sizeof(int64_t) +
           plan->n * (int64_t)sizeof(plu_pivot) + plu_schedule_bytes(&cpu->schedule.factoring, plan) +
           plu_schedule_bytes(&cpu->schedule.solving, plan) + packing_bytes(cpu);
}

static plu_status reserve_work(plu_cpu *cpu, int width) {
    if (width <= cpu->work_width) return PLU_OK;
    plu_free(cpu->context, cpu->work);
    cpu->work_width = 0;
    PLU_CHECK(PLU_NEW(cpu->context, &cpu->work, work_per_vector(cpu) * width));
    cpu->work_width = width;
    return PLU_OK;
}

static plu_status reserve_factors(plu_cpu *cpu) {
    if (!cpu->factors.panels) PLU_CHECK(PLU_NEW(cpu->context, &cpu->factors.panels, cpu->schedule.factoring.size));
    if (!cpu->factors.pivot_record) {
        PLU_CHECK(PLU_NEW(cpu->context, &cpu->factors.pivot_record, cpu->plan->n));
        plu_start_pivot_record(cpu->plan, 0, cpu->plan->n, cpu->factors.pivot_record);
    }
    return reserve_work(cpu, 1);
}

typedef struct {
    plu_scaled from;
    plu_scalar *to;
} scaling;

static void scale_rows(void *job, int64_t begin, int64_t end) {
    const scaling s = *(scaling *)job;
    const plu_csr a = s.from.a;
    const bool wide = a.type != PLU_TYPE;
    for (int64_t i = begin; i < end; i++)
        for (int64_t k = a.start[i]; k < a.start[i + 1]; k++)
            s.to[k] = (plu_scalar)(plu_entry(a.values, wide, k) * s.from.row_scale[i] * s.from.col_scale[a.col[k]]);
}

static plu_status factor(void *state, const plu_scaled *a, const plu_pivot_rule *rule, plu_pivot_summary *summary) {
    plu_cpu *cpu = state;
    PLU_CHECK(reserve_factors(cpu));
    if (!cpu->factors.scaled) PLU_CHECK(PLU_NEW(cpu->context, &cpu->factors.scaled, cpu->plan->layout.nnz));
    if (!cpu->micro.packing) PLU_CHECK(PLU_NEW(cpu->context, &cpu->micro.packing, packing_bytes(cpu)));
    if (!cpu->ldlt_workspace) PLU_CHECK(PLU_NEW(cpu->context, &cpu->ldlt_workspace, ldlt_workspace_size(cpu)));
    if (!cpu->schedule.entries.start)
        PLU_CHECK(plu_front_entries_build(cpu->context, cpu->plan, &a->a, &cpu->schedule.entries));
    cpu->factors.rule = *rule;
    plu_loop(plu_threads_for(cpu->context, a->a.nnz), a->a.rows, scale_rows, &(scaling){*a, cpu->factors.scaled});
    return PLU_NAME(cpu_factor)(cpu, rule, summary);
}

static plu_block columns_from(const plu_block *block, int64_t first, plu_type type) {
    char *values = (char *)block->values + (size_t)(first * block->ld) * plu_type_size(type);
    return (plu_block){values, block->rows, PLU_MIN(WIDEST_SOLVE, block->cols - first), block->ld};
}

static plu_status solve(void *state, const plu_scaled *a, plu_transpose op, const plu_block *b, const plu_block *x) {
    plu_cpu *cpu = state;
    PLU_CHECK(reserve_work(cpu, (int)PLU_MIN(WIDEST_SOLVE, b->cols)));
    for (int64_t first = 0; first < b->cols; first += WIDEST_SOLVE) {
        plu_block some_b = columns_from(b, first, a->a.type), some_x = columns_from(x, first, a->a.type);
        PLU_NAME(cpu_solve)(cpu, a, op, &some_b, &some_x);
    }
    return PLU_OK;
}

static plu_status sweep(void *state, bool transpose, bool forward, const plu_block *x) {
    plu_cpu *cpu = state;
    PLU_CHECK(reserve_work(cpu, (int)PLU_MIN(WIDEST_SOLVE, x->cols)));
    for (int64_t first = 0; first < x->cols; first += WIDEST_SOLVE) {
        plu_block some = columns_from(x, first, PLU_TYPE);
        PLU_NAME(cpu_sweep)(cpu, transpose, forward, &some);
    }
    return PLU_OK;
}

static plu_block root_contribution(const void *state, int32_t root) {
    const plu_cpu *cpu = state;
    const plu_front *front = &cpu->plan->tree.fronts[root];
    return (plu_block){plu_contribution_of(cpu, front, 0), front->u, front->u, PLU_MAX(1, plu_contribution_ld(front))};
}

static plu_status read_factors(void *state, void *panels, void *diagonal, plu_pivot *pivot_record) {
    const plu_cpu *cpu = state;
    const plu_plan *plan = cpu->plan;
    if (panels) memcpy(panels, cpu->factors.panels, (size_t)plan->layout.size * sizeof(plu_scalar));
    if (pivot_record) memcpy(pivot_record, cpu->factors.pivot_record, (size_t)plan->n * sizeof(plu_pivot));
    for (int32_t f = 0; diagonal && f < plan->tree.front_count; f++) {
        const plu_front *front = &plan->tree.fronts[f];
        for (int j = 0; j < front->s; j++) {
            const plu_diagonal d = plu_front_diagonal(cpu, front, j, 1);
            plu_scalar *own = (plu_scalar *)diagonal + front->first + j;
            own[0] = d.lu[0];
            if (d.pivot_record->pair == PLU_FIRST_OF_PAIR) own[plan->n] = d.lu[d.ld];
        }
    }
    return PLU_OK;
}

static plu_status write_factors(void *state, const plu_pivot_rule *rule, const void *panels,
                                const plu_pivot *pivot_record) {
    plu_cpu *cpu = state;
    PLU_CHECK(reserve_factors(cpu));
    cpu->factors.rule = *rule;
    memcpy(cpu->factors.panels, panels, (size_t)cpu->plan->layout.size * sizeof(plu_scalar));
    memcpy(cpu->factors.pivot_record, pivot_record, (size_t)cpu->plan->n * sizeof(plu_pivot));
    return PLU_OK;
}

const plu_backend PLU_NAME(cpu_backend) = {.open = open_plan,
                                           .bytes = bytes_held,
                                           .factor = factor,
                                           .solve = solve,
                                           .sweep = sweep,
                                           .contribution = root_contribution,
                                           .read = read_factors,
                                           .write = write_factors,
                                           .close = close_plan};
