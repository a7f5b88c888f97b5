/* assemble.c: sums a front from its children's contribution blocks and A's entries, each entry in a fixed order. */
#include "cpu/state.h"

#include <string.h>

enum { AHEAD = 48 }; /* a front's entries lie all over A, so each is asked for this many before its turn */

/* Entry (i, j) of a front is at[plu_stairs_column(ld, step, j - col_shift) + i - row_shift]. */
typedef struct {
    plu_scalar *at;
    int64_t ld;
    int32_t step, row_shift, col_shift;
} block;

typedef struct {
    block contribution;
    const int32_t *relative;
    int u;
} child;

/* Which of a child's entries are added, and how. */
typedef enum { AS_STORED, TRANSPOSED, LOWER_TRIANGLE } manner;

static block contribution_block(const plu_cpu *cpu, const plu_front *front, int64_t scratch) {
    return (block){plu_contribution_of(cpu, front, scratch), plu_contribution_ld(front),
                   plu_contribution_step(cpu->plan, front), front->s, front->s};
}

static inline child child_of(const plu_cpu *cpu, const plu_front *front, int32_t c, int64_t scratch) {
    const plu_plan *plan = cpu->plan;
    const plu_front *own = &plan->tree.fronts[plan->tree.children[front->child + c]];
    return (child){contribution_block(cpu, own, scratch), plan->tree.relative + own->rows, own->u};
}

static inline int count_below(const child *c, int index) {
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

/* Extend-adds `width` columns from j on, which share each look-up of a row. */
static inline __attribute__((always_inline)) void add_columns(const child *c, manner how, plu_index_range rows, int j,
                                                              int width, block to) {
    const block from = c->contribution;
    const int64_t down = how == TRANSPOSED ? from.ld : 1;
    const int32_t *relative = c->relative;
    const int common = how == LOWER_TRIANGLE ? PLU_MIN(PLU_MAX(rows.begin, j + width - 1), rows.end) : rows.begin;
    int64_t source[4], target[4];
    for (int k = 0; k < width; k++) {
        source[k] = how == TRANSPOSED ? j + k : plu_stairs_column(from.ld, how == AS_STORED ? 0 : from.step, j + k);
        target[k] = plu_stairs_column(to.ld, how == LOWER_TRIANGLE ? to.step : 0, relative[j + k] - to.col_shift) -
                    to.row_shift;
        for (int i = PLU_MAX(rows.begin, j + k); i < common; i++)
            to.at[target[k] + relative[i]] += from.at[source[k] + i];
    }
    for (int i = common; i < rows.end; i++)
        for (int k = 0; k < width; k++) to.at[target[k] + relative[i]] += from.at[source[k] + i * down];
}

static inline __attribute__((always_inline)) void extend_add(const child *c, manner how, plu_index_range rows,
                                                             plu_index_range columns, block to) {
    int j = columns.begin;
    for (; j + 4 <= columns.end; j += 4) add_columns(c, how, rows, j, 4, to);
    for (; j < columns.end; j++) add_columns(c, how, rows, j, 1, to);
}

static void add_to_block(const plu_cpu *cpu, const child *c, plu_index_range rows, plu_index_range columns, block to) {
    if (cpu->plan->layout.symmetric)
        extend_add(c, LOWER_TRIANGLE, rows, columns, to);
    else
        extend_add(c, AS_STORED, rows, columns, to);
}

static void clear_columns(block b, plu_index_range columns) {
    int64_t begin = plu_stairs_size(b.ld, b.step, columns.begin), end = plu_stairs_size(b.ld, b.step, columns.end);
    memset(b.at + begin, 0, (size_t)(end - begin) * sizeof *b.at);
}

/* For a front that is assembled at once, and has no padding between its pivots' rows and the later ones. */
static void add_to_whole_panels(const plu_cpu *cpu, const child *c, int s, block f11, block f12) {
    const plu_index_range pivots = {0, count_below(c, s)};
    add_to_block(cpu, c, (plu_index_range){0, c->u}, pivots, f11);
    if (!cpu->plan->layout.symmetric) extend_add(c, TRANSPOSED, (plu_index_range){pivots.end, c->u}, pivots, f12);
}

void PLU_NAME(cpu_assemble_panels)(const plu_cpu *cpu, const plu_front *front, int64_t scratch,
                                   plu_index_range columns) {
    const plu_factor_layout *layout = &cpu->plan->layout;
    const plu_panels *at = plu_panels_of(cpu->plan, front);
    const block f11 = {cpu->factors.panels + at->lower, at->ld, plu_panel_step(layout), 0, 0};
    const block f21 = {f11.at, f11.ld, f11.step, front->s - at->below, 0};
    const block f12 = {cpu->factors.panels + at->upper, at->upper_ld, 0, front->s, 0};
    clear_columns(f11, columns);
    if (!layout->symmetric) clear_columns(f12, columns);
    for (int32_t k = 0; k < front->children; k++) {
        child c = child_of(cpu, front, k, scratch);
        if (columns.end - columns.begin == at->below) {
            add_to_whole_panels(cpu, &c, front->s, f11, f12);
            continue;
        }
        plu_index_range own = landing_in(&c, columns.begin, columns.end);
        plu_index_range pivots = {0, count_below(&c, front->s)}, later = {pivots.end, c.u};
        add_to_block(cpu, &c, pivots, own, f11);
        add_to_block(cpu, &c, later, own, f21);
        if (!layout->symmetric) extend_add(&c, TRANSPOSED, later, own, f12);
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
    const int s = front->s;
    const bool square = rows.begin == columns.begin && rows.end == columns.end;
    const block to = contribution_block(cpu, front, scratch);
    for (int32_t k = 0; k < front->children; k++) {
        child c = child_of(cpu, front, k, scratch);
        const plu_index_range down = landing_in(&c, s + rows.begin, s + rows.end);
        add_to_block(cpu, &c, down, square ? down : landing_in(&c, s + columns.begin, s + columns.end), to);
    }
}
