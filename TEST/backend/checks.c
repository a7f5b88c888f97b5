/* checks.c: see checks.h. Products of matrices are compared by what they do to a random vector, and many vectors by a
 * random combination of them, so that a check costs one pass over the factors. */
#include "checks.h"
#include "base/type.h"
#include "support/check.h"

#include <math.h>
#include <stdlib.h>

static double abs1(double complex x) { return fabs(creal(x)) + fabs(cimag(x)); }

/* Pivots are near 2 and nothing grows, so a few dozen roundings bound every error. */
static double tolerance(const run *r) { return 64 * plu_epsilon(r->types.factors); }

double complex *random_vectors(const run *r, int columns) {
    uint64_t seed = (uint64_t)columns;
    int64_t count = (int64_t)r->m->plan.n * columns;
    double complex *vectors = zeros(count, sizeof *vectors);
    for (int64_t k = 0; k < count; k++) vectors[k] = random_scalar(&seed, plu_is_complex(r->types.factors));
    return vectors;
}

static double complex *combination(const run *r, int columns, const double complex *vectors) {
    uint64_t seed = 1;
    int64_t n = r->m->plan.n;
    double complex *sum = zeros(n, sizeof *sum);
    for (int c = 0; c < columns; c++) {
        double weight = 2 + plu_test_uniform(&seed);
        for (int64_t i = 0; i < n; i++) sum[i] += weight * vectors[i + c * n];
    }
    return sum;
}

static double complex *times(const run *r, entry_list matrix, plu_transpose op, const double complex *x) {
    double complex *y = zeros(r->m->plan.n, sizeof *y);
    for (const entry *e = matrix.entries; e < matrix.entries + matrix.count; e++) {
        if (op == PLU_NO_TRANSPOSE)
            y[e->row] += e->value * x[e->col];
        else
            y[e->col] += (op == PLU_TRANSPOSE ? e->value : conj(e->value)) * x[e->row];
    }
    return y;
}

/* Two products with x agree. Names the first front in which they do not. */
static void expect_close(const run *r, const char *what, int columns, const double complex *got,
                         const double complex *wanted, const double complex *x) {
    const plu_plan *plan = &r->m->plan;
    double size = 0;
    for (int32_t p = 0; p < plan->n; p++) size = fmax(size, abs1(x[p]));
    int32_t p = 0;
    while (p < plan->n && isfinite(size) && abs1(got[p] - wanted[p]) <= tolerance(r) * size) p++;
    if (p >= plan->n - plan->open) {
        PLU_EXPECT_THAT(p == plan->n, "%s: %s, %d wide: wrong in open position %d", r->name, what, columns, p);
        return;
    }
    const plu_front *front = &plan->tree.fronts[r->m->front_at[p]];
    PLU_EXPECT_THAT(false, "%s: %s, %d wide: off by %.2g of %.2g at pivot %d of front %d (s %d, u %d)", r->name, what,
                    columns, abs1(got[p] - wanted[p]), size, p - front->first, r->m->front_at[p], front->s, front->u);
}

/* op(matrix) x = b */
static void expect_solution(const run *r, const char *what, entry_list matrix, plu_transpose op, int columns,
                            const double complex *x) {
    double complex *b = random_vectors(r, columns), *one_b = combination(r, columns, b),
                   *one_x = combination(r, columns, x);
    double complex *product = times(r, matrix, op, one_x);
    expect_close(r, what, columns, product, one_b, one_x);
    free(b);
    free(one_b);
    free(one_x);
    free(product);
}

void check_solve(const run *r, plu_transpose op, int columns) {
    const char *what = op == PLU_NO_TRANSPOSE ? "solve" : op == PLU_TRANSPOSE ? "solve with A^T" : "solve with A^H";
    double complex *x = random_vectors(r, columns);
    if (PLU_EXPECT_THAT(run_solve(r, op, (columns + (int)op) % 2, columns, x) == PLU_OK, "%s: %s", r->name,
                        r->space->context->message))
        expect_solution(r, what, r->m->factored, op, columns, x);
    free(x);
}

/* L or U as front.h describes them, with ones on the open diagonal. */
static entry_list triangle(const plu_plan *plan, const double complex *panels, const plu_pivot *pivot_record,
                           bool lower) {
    entry_list list = {0, zeros(plan->layout.size + plan->n, sizeof(entry))};
    for (const plu_front *front = plan->tree.fronts; front < plan->tree.fronts + plan->tree.front_count; front++) {
        for (int32_t j = 0; j < front->s; j++) {
            int32_t window = j - j % PLU_WINDOW, window_end = PLU_MIN(window + PLU_WINDOW, front->s),
                    pivot = front->first + j;
            for (int32_t i = j; i < front->s + front->u; i++) {
                int32_t row =
                    position_in(plan, front, i < window_end && lower ? window + pivot_record[front->first + i].row : i);
                list.entries[list.count++] =
                    lower ? (entry){row, pivot, i == j ? 1 : panels[offset_in(plan, front, i, j)]}
                          : (entry){pivot, row, panels[offset_in(plan, front, j, i)]};
            }
        }
    }
    for (int32_t p = plan->n - plan->open; p < plan->n; p++) list.entries[list.count++] = (entry){p, p, 1};
    return list;
}

static void add_contributions(const run *r, const double complex *x, double complex *y) {
    const plu_plan *plan = &r->m->plan;
    for (int32_t f = 0; f < plan->tree.front_count; f++) {
        const plu_front *front = &plan->tree.fronts[f];
        if (front->parent >= 0 || front->u == 0) continue;
        double complex *contribution = run_contribution(r, f);
        const int32_t *rows = plan->tree.rows + front->rows;
        for (int32_t j = 0; j < front->u; j++)
            for (int32_t i = 0; i < front->u; i++) y[rows[i]] += contribution[i + j * front->u] * x[rows[j]];
        free(contribution);
    }
}

static void check_product(const run *r, entry_list lower, entry_list upper) {
    const plu_plan *plan = &r->m->plan;
    double complex *x = random_vectors(r, 1), *wanted = times(r, r->m->factored, PLU_NO_TRANSPOSE, x);
    double complex *half = times(r, upper, PLU_NO_TRANSPOSE, x), *got = times(r, lower, PLU_NO_TRANSPOSE, half);
    for (int32_t p = plan->n - plan->open; p < plan->n; p++) got[p] -= x[p];
    add_contributions(r, x, got);
    expect_close(r, "L U", 1, got, wanted, x);
    free(x);
    free(wanted);
    free(half);
    free(got);
}

static void check_sweeps(const run *r, entry_list lower, entry_list upper, int columns) {
    static const char *const names[2][2] = {{"sweep with U", "sweep with L"}, {"sweep with L^T", "sweep with U^T"}};
    for (int transpose = 0; transpose < 2; transpose++) {
        for (int forward = 0; forward < 2; forward++) {
            double complex *x = random_vectors(r, columns);
            if (PLU_EXPECT(run_sweep(r, transpose, forward, columns, x) == PLU_OK))
                expect_solution(r, names[transpose][forward], forward != transpose ? lower : upper,
                                transpose ? PLU_TRANSPOSE : PLU_NO_TRANSPOSE, columns, x);
            free(x);
        }
    }
}

static void check_padding(const run *r, const double complex *panels) {
    const plu_plan *plan = &r->m->plan;
    bool *used = zeros(plan->layout.size, sizeof *used);
    for (const plu_front *front = plan->tree.fronts; front < plan->tree.fronts + plan->tree.front_count; front++)
        for (int32_t j = 0; j < front->s; j++)
            for (int32_t i = j; i < front->s + front->u; i++)
                used[offset_in(plan, front, i, j)] = used[offset_in(plan, front, j, i)] = true;
    int64_t k = 0;
    while (k < plan->layout.size && (used[k] || panels[k] == 0)) k++;
    PLU_EXPECT_THAT(k == plan->layout.size, "%s: the padding at %" PRId64 " is not zero", r->name, k);
    free(used);
}

static bool check_pivots(const run *r, const stored_factors *stored, const double complex *panels) {
    const model *m = r->m;
    double complex *diagonal = widen(r->types.factors, stored->diagonal, m->plan.n);
    bool right = true;
    for (int32_t p = 0; p < m->plan.n - m->plan.open && right; p++) {
        const plu_front *front = &m->plan.tree.fronts[m->front_at[p]];
        int32_t j = p - front->first;
        right =
            PLU_EXPECT_THAT(stored->pivot_record[p].row == m->pivot_record[p].row,
                            "%s: pivot %d of front %d (s %d, u %d) is from row %d, not %d", r->name, j, m->front_at[p],
                            front->s, front->u, stored->pivot_record[p].row, m->pivot_record[p].row) &&
            PLU_EXPECT_THAT(diagonal[p] == panels[offset_in(&m->plan, front, j, j)],
                            "%s: the diagonal differs from pivot %d of front %d", r->name, j, m->front_at[p]);
    }
    free(diagonal);
    return right;
}

/* A tiny pivot is as A gave it, since nothing else is in its column. */
static void check_summary(const run *r, const void *stored_diagonal) {
    const model *m = r->m;
    const plu_pivot_summary *got = &r->summary, *wanted = &m->summary;
    PLU_EXPECT_THAT(
        got->interchanged == wanted->interchanged && got->replaced == wanted->replaced && got->lost == wanted->lost,
        "%s: interchanged, replaced, lost: %" PRId64 " %" PRId64 " %" PRId64 ", not %" PRId64 " %" PRId64 " %" PRId64,
        r->name, got->interchanged, got->replaced, got->lost, wanted->interchanged, wanted->replaced, wanted->lost);
    int32_t pivots = m->plan.n - m->plan.open, at = got->smallest_position;
    if (pivots == 0) return;
    double complex *diagonal = widen(r->types.factors, stored_diagonal, m->plan.n);
    for (int64_t k = 0; k < m->given.count; k++)
        if (m->given.entries[k].value != m->factored.entries[k].value)
            diagonal[m->given.entries[k].col] = m->given.entries[k].value;
    double least = INFINITY;
    for (int32_t p = 0; p < pivots; p++) least = fmin(least, abs1(diagonal[p]));
    PLU_EXPECT_THAT(fabs(got->smallest - least) <= 1e-3 * least && at >= 0 && at < pivots &&
                        abs1(diagonal[at]) <= 1.001 * least,
                    "%s: the least pivot is %g, not %g at %d", r->name, least, got->smallest, at);
    free(diagonal);
}

void check_factors(const run *r, int columns) {
    const plu_plan *plan = &r->m->plan;
    stored_factors stored = run_read(r);
    double complex *panels = widen(r->types.factors, stored.panels, plan->layout.size);
    check_summary(r, stored.diagonal);
    check_padding(r, panels);
    if (check_pivots(r, &stored, panels)) {
        entry_list lower = triangle(plan, panels, stored.pivot_record, true),
                   upper = triangle(plan, panels, stored.pivot_record, false);
        if (columns > 0) check_sweeps(r, lower, upper, columns);
        check_product(r, lower, upper); /* after the sweeps, which the contribution blocks must outlast */
        free(lower.entries);
        free(upper.entries);
    }
    free(panels);
    stored_free(&stored);
}

static bool same_front(const run *r, int32_t f, const double complex *got, const double complex *wanted) {
    const plu_plan *plan = &r->m->plan;
    const plu_front *front = &plan->tree.fronts[f];
    for (int32_t j = 0; j < front->s; j++) {
        for (int32_t k = 2 * j; k < 2 * (front->s + front->u); k++) { /* in the order of elimination */
            int32_t row = k % 2 ? k / 2 : j, col = k % 2 ? j : k / 2;
            double complex x = got[offset_in(plan, front, row, col)], y = wanted[offset_in(plan, front, row, col)];
            if (abs1(x - y) <= tolerance(r) * (1 + abs1(y))) continue;
            return PLU_EXPECT_THAT(
                false,
                "%s: entry (%d, %d) of front %d (s %d, u %d, %d children) is %.9g%+.9gi, and on the CPU %.9g%+.9gi",
                r->name, row, col, f, front->s, front->u, front->children, creal(x), cimag(x), creal(y), cimag(y));
        }
    }
    return true;
}

void check_same_panels(const run *r, const run *other) {
    const plu_plan *plan = &r->m->plan;
    stored_factors ours = run_read(r), theirs = run_read(other);
    double complex *got = widen(r->types.factors, ours.panels, plan->layout.size),
                   *wanted = widen(r->types.factors, theirs.panels, plan->layout.size);
    for (int32_t f = 0; f < plan->tree.front_count && same_front(r, f, got, wanted);) f++;
    free(got);
    free(wanted);
    stored_free(&ours);
    stored_free(&theirs);
}
