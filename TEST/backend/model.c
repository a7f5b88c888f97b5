/* model.c: see model.h. Each window has one large entry in each row and column, and all the others are too small to
 * change that as elimination goes on. */
#include "model.h"
#include "support/check.h"

#include <math.h>
#include <stdlib.h>

enum { DEEPEST = 64, PER_COLUMN = 24 };
static const double SMALL = 0.04, TINY = 1e-5;
const plu_pivot_rule MODEL_RULE = {.threshold = 0.25, .tiny = 0x1p-7, .replacement = 0.5, .last_replacement = 0x1p-6};

void *zeros(int64_t count, size_t size) {
    void *block = calloc((size_t)count + 1, size);
    PLU_REQUIRE(block != NULL);
    return block;
}

double complex random_scalar(uint64_t *seed, bool is_complex) {
    double real = plu_test_uniform(seed);
    return is_complex ? real + I * plu_test_uniform(seed) : real;
}

/* An outline read backwards is in postorder. */
static void list_fronts(const outline *lines, plu_plan *plan) {
    for (const outline *line = lines; line->copies; line++) plan->tree.front_count += line->copies;
    plan->tree.fronts = zeros(plan->tree.front_count, sizeof *plan->tree.fronts);
    int32_t f = plan->tree.front_count, latest[DEEPEST] = {-1};
    for (const outline *line = lines; line->copies; line++) {
        PLU_REQUIRE(line->depth + 1 < DEEPEST);
        for (int copy = 0; copy < line->copies; copy++)
            plan->tree.fronts[--f] = (plu_front){.s = line->s, .u = line->u, .parent = latest[line->depth]};
        latest[line->depth + 1] = f;
    }
}

static void lay_out(plu_plan *plan) {
    plan->layout.panels = zeros(plan->tree.front_count, sizeof *plan->layout.panels);
    plan->tree.children = zeros(plan->tree.front_count, sizeof *plan->tree.children);
    for (int32_t f = 0, listed = 0; f < plan->tree.front_count; f++) {
        plu_front *front = &plan->tree.fronts[f];
        plu_panels *at = &plan->layout.panels[f];
        int alignment = front->s >= 64 && front->s + front->u >= 512 ? 8 : 1;
        front->first = plan->n;
        front->rows = plan->tree.row_count;
        front->child = listed;
        at->below = (int32_t)plu_round_up(front->s, alignment);
        at->upper_ld = (int32_t)plu_round_up(front->u, alignment);
        at->ld = at->below + at->upper_ld;
        at->lower = plu_round_up(plan->layout.size, alignment);
        at->upper = at->lower + at->ld * front->s;
        at->end = at->upper + (int64_t)at->upper_ld * front->s;
        for (int32_t c = 0; c < f; c++)
            if (plan->tree.fronts[c].parent == f) {
                plan->tree.children[listed++] = c;
                front->children++;
            }
        plan->n += front->s;
        plan->tree.row_count += front->u;
        plan->layout.size = at->end;
        for (int32_t m = front->u; m < front->u + front->s; m++) plan->layout.flops += m * (2.0 * m + 1);
    }
    plan->n += plan->open;
}

/* A random part of the parent's rows, which starts among its pivots, or of the open ones. */
static void choose_rows(model *m, const plu_front *front) {
    plu_plan *plan = &m->plan;
    const plu_front *parent = front->parent < 0 ? NULL : &plan->tree.fronts[front->parent];
    int32_t offered = parent ? parent->s + parent->u : plan->open;
    PLU_REQUIRE(front->u <= offered);
    for (int32_t slot = 0, taken = 0; taken < front->u; slot++) {
        bool last_chance = parent && taken == 0 && slot == parent->s - 1;
        if (!last_chance && plu_test_below(&m->seed, offered - slot) >= front->u - taken) continue;
        plan->tree.relative[front->rows + taken] = slot;
        plan->tree.rows[front->rows + taken++] = parent ? position_in(plan, parent, slot) : plan->n - plan->open + slot;
    }
}

/* Returns the inverse of the permutation. */
static int32_t *shuffle(uint64_t *seed, int32_t n, int32_t *list) {
    int32_t *inverse = zeros(n, sizeof *inverse);
    for (int32_t k = 0; k < n; k++) {
        int64_t other = plu_test_below(seed, k + 1);
        list[k] = list[other];
        list[other] = k;
    }
    for (int32_t k = 0; k < n; k++) inverse[list[k]] = k;
    return inverse;
}

typedef struct {
    int32_t row, col;
    int64_t target;
} place;

static int by_row_and_column(const void *left, const void *right) {
    const place *a = left, *b = right;
    return a->row != b->row ? a->row - b->row : a->col - b->col;
}

/* Whole windows, some entries of the panels around them, and the open rows' diagonal. */
static int64_t choose_places(model *m, const int32_t *row_at, const int32_t *col_at, place *places) {
    const plu_plan *plan = &m->plan;
    int64_t count = 0;
    for (const plu_front *front = plan->tree.fronts; front < plan->tree.fronts + plan->tree.front_count; front++) {
        int32_t order = front->s + front->u;
        for (int32_t j = 0; j < order; j++) {
            for (int32_t i = 0; i < (j < front->s ? order : front->s); i++) {
                bool in_window = i < front->s && j < front->s && i / PLU_WINDOW == j / PLU_WINDOW;
                if (!in_window && plu_test_below(&m->seed, order + PER_COLUMN) >= PER_COLUMN) continue;
                places[count++] = (place){row_at[position_in(plan, front, i)], col_at[position_in(plan, front, j)],
                                          offset_in(plan, front, i, j)};
            }
        }
    }
    for (int32_t p = plan->n - plan->open; p < plan->n; p++) places[count++] = (place){row_at[p], col_at[p], -1};
    qsort(places, (size_t)count, sizeof *places, by_row_and_column);
    return count;
}

static void choose_pattern(model *m) {
    plu_plan *plan = &m->plan;
    int32_t n = plan->n;
    plan->row_position = zeros(n, sizeof(int32_t));
    plan->col_position = zeros(n, sizeof(int32_t));
    int32_t *row_at = shuffle(&m->seed, n, plan->row_position), *col_at = shuffle(&m->seed, n, plan->col_position);
    place *places = zeros(plan->layout.size + plan->open, sizeof *places);
    int64_t nnz = plan->layout.nnz = choose_places(m, row_at, col_at, places);
    m->a.a = (plu_csr){n, n, nnz, zeros(n + 1, sizeof(int64_t)), zeros(nnz, sizeof(int32_t)), NULL, PLU_DOUBLE};
    m->given = (entry_list){nnz, zeros(nnz, sizeof(entry))};
    m->factored = (entry_list){nnz, zeros(nnz, sizeof(entry))};
    plan->layout.target = zeros(nnz, sizeof *plan->layout.target);
    for (int64_t k = 0; k < nnz; k++) {
        m->a.a.start[places[k].row + 1] = k + 1;
        m->a.a.col[k] = places[k].col;
        plan->layout.target[k] = places[k].target;
        m->given.entries[k] = (entry){plan->row_position[places[k].row], plan->col_position[places[k].col], 0};
    }
    free(places);
    free(row_at);
    free(col_at);
}

model model_build(const outline *lines, int32_t open) {
    model m = {.seed = 1, .plan.open = open};
    plu_plan *plan = &m.plan;
    list_fronts(lines, plan);
    lay_out(plan);
    plan->tree.rows = zeros(plan->tree.row_count, sizeof(int32_t));
    plan->tree.relative = zeros(plan->tree.row_count, sizeof(int32_t));
    m.front_at = zeros(plan->n, sizeof *m.front_at);
    for (int32_t f = plan->tree.front_count - 1; f >= 0; f--) {
        choose_rows(&m, &plan->tree.fronts[f]);
        for (int32_t k = 0; k < plan->tree.fronts[f].s; k++) m.front_at[plan->tree.fronts[f].first + k] = f;
    }
    choose_pattern(&m);
    m.a.row_scale = zeros(plan->n, sizeof(double));
    m.a.col_scale = zeros(plan->n, sizeof(double));
    m.pivot_record = zeros(plan->n, sizeof(plu_pivot));
    return m;
}

/* What is planned for one column. */
typedef struct {
    int32_t pivot_row, rival_row; /* the rival is twice the pivot, which the threshold lets pass */
    double complex pivot, admitted;
    bool weak;
} column;

/* Makes the interchanges that the factorization must make, in its order. A weak column takes no part in them. */
static void plan_window(model *m, const plu_front *front, int32_t begin, flavour kind, bool is_complex,
                        column *columns) {
    int32_t order = PLU_MIN(PLU_WINDOW, front->s - begin), first = front->first + begin;
    bool shuffled = kind != DOMINANT && plu_test_below(&m->seed, 3) > 0;
    bool last = front->u == 0 && begin + order == front->s;
    int32_t weak =
        kind == WEAK && (last || plu_test_below(&m->seed, 2)) ? (int32_t)plu_test_below(&m->seed, order) : -1;
    plu_pivot *record = m->pivot_record + first;
    for (int32_t j = 0; j < order; j++) record[j].row = (uint8_t)j;
    for (int32_t j = 0; j < order; j++) {
        int32_t other = j + (int32_t)plu_test_below(&m->seed, order - j);
        if (shuffled && other != j && j != weak && other != weak) {
            plu_pivot held = record[j];
            record[j] = record[other];
            record[other] = held;
            m->summary.interchanged++;
        }
        double complex turn = random_scalar(&m->seed, is_complex);
        turn /= fabs(creal(turn)) + fabs(cimag(turn));
        double complex pivot = turn * (2 + plu_test_uniform(&m->seed) / 2);
        columns[first + j] = (column){first + record[j].row, -1, pivot, pivot, j == weak};
        if (j != weak) continue;
        bool zero = plu_test_below(&m->seed, 3) == 0;
        columns[first + j].pivot = zero ? 0 : turn * (j % 2 ? TINY : 0x1p-101); /* however small, it keeps its sign */
        columns[first + j].admitted = (zero ? 1 : turn) * (last ? MODEL_RULE.last_replacement : MODEL_RULE.replacement);
        ++*(last ? &m->summary.lost : &m->summary.replaced);
    }
    if (kind == DOMINANT && order > 1) columns[first].rival_row = first + order - 1;
}

void model_choose_values(model *m, flavour kind, bool is_complex) {
    const plu_plan *plan = &m->plan;
    column *columns = zeros(plan->n, sizeof *columns);
    m->summary = (plu_pivot_summary){0};
    for (const plu_front *front = plan->tree.fronts; front < plan->tree.fronts + plan->tree.front_count; front++)
        for (int32_t begin = 0; begin < front->s; begin += PLU_WINDOW)
            plan_window(m, front, begin, kind, is_complex, columns);
    for (int32_t p = plan->n - plan->open; p < plan->n; p++) columns[p] = (column){p, -1, 1, 0, false};
    for (int64_t k = 0; k < plan->layout.nnz; k++) {
        entry *e = &m->given.entries[k];
        const column *c = &columns[e->col];
        e->value = e->row == c->pivot_row   ? c->pivot
                   : e->row == c->rival_row ? 2 * c->pivot
                   : c->weak                ? 0
                                            : SMALL * random_scalar(&m->seed, is_complex);
        m->factored.entries[k] = (entry){e->row, e->col, e->row == c->pivot_row ? c->admitted : e->value};
    }
    for (int32_t i = 0; i < plan->n; i++) {
        m->a.row_scale[i] = ldexp(1, (int)plu_test_below(&m->seed, 21) - 10);
        m->a.col_scale[i] = ldexp(1, (int)plu_test_below(&m->seed, 21) - 10);
    }
    free(columns);
}

void model_free(model *m) {
    plu_plan *plan = &m->plan;
    free(plan->row_position);
    free(plan->col_position);
    free(plan->tree.fronts);
    free(plan->tree.children);
    free(plan->tree.rows);
    free(plan->tree.relative);
    free(plan->layout.panels);
    free(plan->layout.target);
    free(m->a.a.start);
    free(m->a.a.col);
    free(m->a.row_scale);
    free(m->a.col_scale);
    free(m->front_at);
    free(m->given.entries);
    free(m->factored.entries);
    free(m->pivot_record);
}
