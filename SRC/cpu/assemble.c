/* assemble.c: sums a front from its children's contribution blocks and A's entries, each entry in a fixed order. */
#include "cpu/state.h"

#include <string.h>

enum { AHEAD = 48 }; /* a front's entries lie all over A, so each is asked for this many before its turn */

typedef struct {
    const plu_scalar *contribution;
    int64_t ld;
    const int32_t *relative;
    int u;
} child;

static child child_of(const plu_cpu *cpu, const plu_front *front, int32_t c, int64_t scratch) {
    const plu_plan *plan = cpu->plan;
    const plu_front *own = &plan->tree.fronts[plan->tree.children[front->child + c]];
    return (child){plu_contribution_of(cpu, own, scratch), plu_contribution_ld(own), plan->tree.relative + own->rows,
                   own->u};
}

static int count_below(const child *c, int index) {
    if (index <= c->relative[0]) return 0;
    if (index > c->relative[c->u - 1]) return c->u;
    int low = 0;
    for (int count = c->u; count > 1; count -= count / 2) low += c->relative[low + count / 2] < index ? count / 2 : 0;
    return low + 1;
}

/* The child's rows or columns that go to the parent's begin .. end - 1. */
static plu_index_range landing_in(const child *c, int begin, int end) {
    return (plu_index_range){count_below(c, begin), count_below(c, end)};
}

/* Extend-add: adds entry (i, j) of `from` to to[shift + relative[i] + relative[j] * ld]. Four columns share each
 * look-up of a row. */
static inline void extend_add(plu_view from, const int32_t *relative, plu_index_range rows, plu_index_range columns,
                              plu_scalar *to, int64_t shift, int64_t ld) {
    int j = columns.begin;
    for (; j + 4 <= columns.end; j += 4) {
        int64_t at[4];
        for (int k = 0; k < 4; k++) at[k] = shift + relative[j + k] * ld;
        for (int i = rows.begin; i < rows.end; i++)
            for (int k = 0; k < 4; k++) to[at[k] + relative[i]] += *plu_view_from(from, i, j + k).at;
    }
    for (; j < columns.end; j++)
        for (int i = rows.begin; i < rows.end; i++)
            to[shift + relative[j] * ld + relative[i]] += *plu_view_from(from, i, j).at;
}

void PLU_NAME(cpu_assemble_panels)(const plu_cpu *cpu, const plu_front *front, int64_t scratch,
                                   plu_index_range columns) {
    const plu_panels *at = plu_panels_of(cpu->plan, front);
    plu_scalar *lower = cpu->factors.panels + at->lower, *upper = cpu->factors.panels + at->upper;
    int64_t ld = at->ld, upper_ld = at->upper_ld, width = columns.end - columns.begin;
    memset(lower + columns.begin * ld, 0, (size_t)(width * ld) * sizeof *lower);
    memset(upper + columns.begin * upper_ld, 0, (size_t)(width * upper_ld) * sizeof *upper);
    for (int32_t k = 0; k < front->children; k++) {
        child c = child_of(cpu, front, k, scratch);
        plu_view contribution = plu_columns(c.contribution, c.ld);
        plu_index_range own = landing_in(&c, columns.begin, columns.end);
        plu_index_range pivots = {0, count_below(&c, front->s)}, later = {pivots.end, c.u};
        extend_add(contribution, c.relative, pivots, own, lower, 0, ld);
        extend_add(contribution, c.relative, later, own, lower, at->below - front->s, ld);
        extend_add(plu_transposed(contribution), c.relative, later, own, upper, -front->s, upper_ld);
    }
}

void PLU_NAME(cpu_add_entries)(const plu_cpu *cpu, const plu_front *front) {
    const int64_t *start = cpu->schedule.entries.start + (front - cpu->plan->tree.fronts);
    int64_t last = cpu->schedule.entries.start[cpu->plan->tree.front_count] - 1;
    for (int64_t e = start[0]; e < start[1]; e++) {
        int64_t k = cpu->schedule.entries.index[e], later = cpu->schedule.entries.index[PLU_MIN(e + AHEAD, last)];
        __builtin_prefetch(cpu->plan->layout.target + later);
        __builtin_prefetch(cpu->factors.scaled + later);
        cpu->factors.panels[cpu->plan->layout.target[k]] += cpu->factors.scaled[k];
    }
}

void PLU_NAME(cpu_assemble_contribution)(const plu_cpu *cpu, const plu_front *front, int64_t scratch,
                                         plu_index_range rows, plu_index_range columns) {
    int s = front->s;
    int64_t ld = plu_contribution_ld(front);
    for (int32_t k = 0; k < front->children; k++) {
        child c = child_of(cpu, front, k, scratch);
        extend_add(plu_columns(c.contribution, c.ld), c.relative, landing_in(&c, s + rows.begin, s + rows.end),
                   landing_in(&c, s + columns.begin, s + columns.end), plu_contribution_of(cpu, front, scratch),
                   -s - s * ld, ld);
    }
}
