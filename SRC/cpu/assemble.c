/* assemble.c: sums a front from its children's updates and A's entries, each entry in a fixed order. */
#include "cpu/state.h"

#include <string.h>

enum { AHEAD = 48 }; /* a front's entries lie all over A, so each is asked for this many before its turn */

typedef struct {
    const plu_scalar *update;
    int64_t ld;
    const int32_t *slots;
    int u;
} child;

static child child_of(const plu_cpu *cpu, const plu_front *front, int32_t c, int64_t scratch) {
    const plu_plan *plan = cpu->plan;
    const plu_front *own = &plan->fronts[plan->children[front->child + c]];
    return (child){plu_update_of(cpu, own, scratch), plu_update_ld(own), plan->slots + own->rows, own->u};
}

static int slots_below(const child *c, int slot) {
    if (slot <= c->slots[0]) return 0;
    if (slot > c->slots[c->u - 1]) return c->u;
    int low = 0;
    for (int count = c->u; count > 1; count -= count / 2) low += c->slots[low + count / 2] < slot ? count / 2 : 0;
    return low + 1;
}

/* The child's rows or columns that go to the parent's begin .. end - 1. */
static plu_span landing_in(const child *c, int begin, int end) {
    return (plu_span){slots_below(c, begin), slots_below(c, end)};
}

/* Adds entry (i, j) of `from` to to[shift + slots[i] + slots[j] * ld]. Four columns share each look-up of a row. */
static inline void add_block(plu_view from, const int32_t *slots, plu_span rows, plu_span columns, plu_scalar *to,
                             int64_t shift, int64_t ld) {
    int j = columns.begin;
    for (; j + 4 <= columns.end; j += 4) {
        int64_t at[4];
        for (int k = 0; k < 4; k++) at[k] = shift + slots[j + k] * ld;
        for (int i = rows.begin; i < rows.end; i++)
            for (int k = 0; k < 4; k++) to[at[k] + slots[i]] += *plu_view_from(from, i, j + k).at;
    }
    for (; j < columns.end; j++)
        for (int i = rows.begin; i < rows.end; i++)
            to[shift + slots[j] * ld + slots[i]] += *plu_view_from(from, i, j).at;
}

void PLU_NAME(cpu_assemble_panels)(const plu_cpu *cpu, const plu_front *front, int64_t scratch, plu_span columns) {
    plu_scalar *lower = cpu->panels + front->panel, *upper = cpu->panels + PLU_UPPER_PANEL(front);
    int64_t ld = front->ld, upper_ld = PLU_UPPER_LD(front), width = columns.end - columns.begin;
    memset(lower + columns.begin * ld, 0, (size_t)(width * ld) * sizeof *lower);
    memset(upper + columns.begin * upper_ld, 0, (size_t)(width * upper_ld) * sizeof *upper);
    for (int32_t k = 0; k < front->children; k++) {
        child c = child_of(cpu, front, k, scratch);
        plu_view update = plu_columns(c.update, c.ld);
        plu_span own = landing_in(&c, columns.begin, columns.end);
        plu_span pivots = {0, slots_below(&c, front->s)}, later = {pivots.end, c.u};
        add_block(update, c.slots, pivots, own, lower, 0, ld);
        add_block(update, c.slots, later, own, lower, front->below - front->s, ld);
        add_block(plu_transposed(update), c.slots, later, own, upper, -front->s, upper_ld);
    }
}

void PLU_NAME(cpu_add_entries)(const plu_cpu *cpu, const plu_front *front) {
    const int64_t *start = cpu->entries.start + (front - cpu->plan->fronts);
    int64_t last = cpu->entries.start[cpu->plan->front_count] - 1;
    for (int64_t e = start[0]; e < start[1]; e++) {
        int64_t k = cpu->entries.index[e], later = cpu->entries.index[PLU_MIN(e + AHEAD, last)];
        __builtin_prefetch(cpu->plan->target + later);
        __builtin_prefetch(cpu->values + later);
        cpu->panels[cpu->plan->target[k]] += cpu->values[k];
    }
}

void PLU_NAME(cpu_assemble_update)(const plu_cpu *cpu, const plu_front *front, int64_t scratch, plu_span rows,
                                   plu_span columns) {
    int s = front->s;
    int64_t ld = plu_update_ld(front);
    for (int32_t k = 0; k < front->children; k++) {
        child c = child_of(cpu, front, k, scratch);
        add_block(plu_columns(c.update, c.ld), c.slots, landing_in(&c, s + rows.begin, s + rows.end),
                  landing_in(&c, s + columns.begin, s + columns.end), plu_update_of(cpu, front, scratch), -s - s * ld,
                  ld);
    }
}
