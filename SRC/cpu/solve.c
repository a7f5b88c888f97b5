/* solve.c: applies the factors. The way up the tree passes contributions from child to parent, as factoring does, so
 * that every sum has a fixed order; the way down only reads what the ancestors have finished. The vectors are held side
 * by side, as the rows of a matrix X, and op(A) x = b is solved as X op(A)^T = B. */
#include "base/loop.h"
#include "cpu/ldlt.h"
#include "cpu/state.h"
#include "micro/simd.h"

#include <string.h>

enum {
    TASK_ENTRIES = 1 << 16, /* of the factors, that one task reads at least */
    PREFETCH_FRONTS = 2,
    COPY_ROWS = 64
};

typedef struct {
    const plu_cpu *cpu;
    int width;
    bool transposed;
    plu_scalar *x, *contributions;
} sweep;

/* C = C - A B for rows of vectors A and C and a k x n part B of the factors; in tasks, if B is large. */
static void subtract_product(const sweep *w, int n, int k, const plu_scalar *a, plu_view b, plu_scalar *c) {
    plu_product p = {w->width, n, k, a, w->width, b, c, w->width, false};
    if (n == 0 || k == 0) return;
    int threads = w->cpu->schedule.solving.threads;
    if (threads == 1 || (int64_t)n * k < 2 * (int64_t)TASK_ENTRIES) {
        PLU_NAME(dense_product)(&w->cpu->micro, &p);
        return;
    }
    /* Few tasks, for long runs along the stored columns. Where they are cut does not change any sum. */
    int step = (int)plu_round_up(PLU_MAX(TASK_ENTRIES / k + 1, plu_ceil_div(n, threads)), b.down == 1 ? 16 : 128);
    for (int j = 0; j < n; j += step) {
        p.n = PLU_MIN(step, n - j);
        p.b = plu_view_from(b, 0, j);
        p.c = c + (int64_t)j * w->width;
#pragma omp task firstprivate(p)
        PLU_NAME(dense_product)(&w->cpu->micro, &p);
    }
#pragma omp taskwait
}

static void trsm(const sweep *w, const plu_diagonal *d, plu_triangle by, plu_scalar *x) {
    if (d->order <= 2 * PLU_CPU_TILE) {
        PLU_NAME(dense_trsm)(&w->cpu->micro, d, by, w->width, x, w->width);
        return;
    }
    plu_halves h = plu_halve(d, by);
    plu_scalar *x_early = x + (int64_t)h.early_at * w->width, *x_late = x + (int64_t)h.late_at * w->width;
    trsm(w, &h.early, by, x_early);
    subtract_product(w, h.late.order, h.early.order, x_early, h.between, x_late);
    trsm(w, &h.late, by, x_late);
}

/* The pivots that one step of the panel holds from k on: all of them in an LU. */
static plu_diagonal step_from(const sweep *w, const plu_front *front, int k) {
    int order = w->cpu->plan->layout.symmetric ? PLU_MIN(PLU_PANEL_STEP, front->s - k) : front->s;
    return plu_front_diagonal(w->cpu, front, k, order);
}

/* The step's columns of L21, or the transpose of U12. */
static plu_view outer_panel(const sweep *w, const plu_front *front, const plu_diagonal *step, int k, bool upper) {
    const plu_panels *at = plu_panels_of(w->cpu->plan, front);
    return upper ? plu_columns(w->cpu->factors.panels + at->upper, at->upper_ld)
                 : plu_columns(step->lu + (at->below - k), step->ld);
}

/* The rows of L11 under the step. */
static plu_view inner_panel(const plu_diagonal *step) { return plu_columns(step->lu + step->order, step->ld); }

static plu_scalar *contribution_of(const sweep *w, int32_t f, int64_t scratch) {
    return w->contributions + plu_contribution_offset(&w->cpu->schedule.solving, f, scratch) * w->width;
}

static inline void add_children(const sweep *w, int64_t width, const plu_front *front, int64_t scratch, plu_scalar *own,
                                plu_scalar *contribution) {
    const plu_plan *plan = w->cpu->plan;
    for (int32_t c = front->child; c < front->child + front->children; c++) {
        const plu_front *child = &plan->tree.fronts[plan->tree.children[c]];
        const plu_scalar *restrict from = contribution_of(w, plan->tree.children[c], scratch);
        const int32_t *relative = plan->tree.relative + child->rows;
        for (int i = 0; i < child->u; i++) {
            plu_scalar *restrict to =
                relative[i] < front->s ? own + relative[i] * width : contribution + (relative[i] - front->s) * width;
            for (int r = 0; r < width; r++) to[r] += from[i * width + r];
        }
    }
}

/* A small front is read before the processor would notice a stream, so it is asked for ahead of its turn. */
PLU_INLINE void prefetch_front(const sweep *w, const plu_front *front, bool upper) {
    const plu_panels *at = plu_panels_of(w->cpu->plan, front);
    const plu_scalar *panel = w->cpu->factors.panels + at->lower;
    int64_t s = front->s;
    if (!upper || s <= PLU_WINDOW) plu_prefetch(panel, s * at->ld);
    if (upper) plu_prefetch(w->cpu->factors.panels + at->upper, s * front->u);
}

static bool is_narrow(const sweep *w, const plu_front *front) {
    return front->s <= PLU_NARROW_PIVOTS && w->width == 1 && w->cpu->plan->layout.symmetric;
}

static void forward_narrow(const sweep *w, const plu_front *front, plu_scalar *own, plu_scalar *contribution) {
    const plu_diagonal d = plu_front_diagonal(w->cpu, front, 0, front->s);
    plu_scalar y[PLU_NARROW_PIVOTS];
    for (int k = 0; k < d.order; k++) {
        const plu_scalar *column = d.lu + k * d.ld + d.order;
        plu_scalar sum = own[d.pivot_record[k].row];
        for (int earlier = 0; earlier < k; earlier++) sum -= d.lu[k + earlier * d.ld] * y[earlier];
        for (int i = 0; i < front->u; i++) contribution[i] -= column[i] * sum;
        y[k] = sum;
    }
    for (int k = 0; k < PLU_NARROW_PIVOTS && k < d.order; k++) own[k] = y[k];
    PLU_NAME(ldlt_divide)(w->cpu->factors.rule.hermitian, &d, 1, own, 1);
}

static void backward_narrow(const sweep *w, const plu_front *front, plu_scalar *own) {
    const plu_diagonal d = plu_front_diagonal(w->cpu, front, 0, front->s);
    const int32_t *rows = w->cpu->plan->tree.rows + front->rows;
    plu_scalar x[PLU_NARROW_PIVOTS];
    for (int k = d.order - 1; k >= 0; k--) {
        const plu_scalar *column = d.lu + k * d.ld;
        plu_scalar sum = own[k];
        for (int i = 0; i < front->u; i++) sum -= column[d.order + i] * w->x[rows[i]];
        for (int later = k + 1; later < d.order; later++) sum -= column[later] * x[later];
        x[k] = sum;
    }
    for (int k = 0; k < d.order; k++) own[d.pivot_record[k].row] = x[k];
}

/* y1 = L11^-1 (b1 + c1), and the contribution is c2 - L21 y1, where (c1, c2) is the extend-add of the children's. */
static void forward_job(void *self, const plu_job *job, int64_t scratch) {
    const sweep *w = self;
    for (int32_t f = job->begin; f < job->end; f++) {
        const plu_front *front = &w->cpu->plan->tree.fronts[f];
        plu_scalar *own = w->x + (int64_t)front->first * w->width, *contribution = contribution_of(w, f, scratch);
        if (f + PREFETCH_FRONTS < job->end) prefetch_front(w, front + PREFETCH_FRONTS, w->transposed);
        memset(contribution, 0, (size_t)front->u * (size_t)w->width * sizeof *contribution);
        if (w->width == 1) /* a constant, which removes the inner loop */
            add_children(w, 1, front, scratch, own, contribution);
        else
            add_children(w, w->width, front, scratch, own, contribution);
        if (is_narrow(w, front)) {
            forward_narrow(w, front, own, contribution);
            continue;
        }
        for (int k = 0, end = 0; k < front->s; k = end) {
            const plu_diagonal d = step_from(w, front, k);
            plu_scalar *y = own + (int64_t)k * w->width;
            end = k + d.order;
            trsm(w, &d, w->transposed ? PLU_BY_U : PLU_BY_L_TRANSPOSED, y);
            subtract_product(w, front->s - end, d.order, y, plu_transposed(inner_panel(&d)),
                             own + (int64_t)end * w->width);
            subtract_product(w, front->u, d.order, y, plu_transposed(outer_panel(w, front, &d, k, w->transposed)),
                             contribution);
            if (w->cpu->factors.rule.symmetric)
                PLU_NAME(ldlt_divide)(w->cpu->factors.rule.hermitian, &d, w->width, y, w->width);
        }
    }
}

static void gather(const sweep *w, const int32_t *rows, int count, plu_scalar *to) {
    int64_t width = w->width;
    if (width == 1)
        for (int i = 0; i < count; i++) to[i] = w->x[rows[i]];
    else
        for (int i = 0; i < count; i++) memcpy(to + i * width, w->x + rows[i] * width, (size_t)width * sizeof *to);
}

/* x1 = U11^-1 (y1 - U12 x2), where the ancestors have finished x2. */
static void backward_job(void *self, const plu_job *job, int64_t scratch) {
    const sweep *w = self;
    for (int32_t f = job->end - 1; f >= job->begin; f--) {
        const plu_front *front = &w->cpu->plan->tree.fronts[f];
        plu_scalar *own = w->x + (int64_t)front->first * w->width, *known = contribution_of(w, f, scratch);
        if (f - PREFETCH_FRONTS >= job->begin) prefetch_front(w, front - PREFETCH_FRONTS, !w->transposed);
        if (is_narrow(w, front)) {
            backward_narrow(w, front, own);
            continue;
        }
        gather(w, w->cpu->plan->tree.rows + front->rows, front->u, known);
        for (int end = front->s, k = 0; end > 0; end = k) {
            k = (end - 1) & -plu_panel_step(&w->cpu->plan->layout);
            const plu_diagonal d = step_from(w, front, k);
            plu_scalar *x = own + (int64_t)k * w->width;
            subtract_product(w, d.order, front->u, known, outer_panel(w, front, &d, k, !w->transposed), x);
            subtract_product(w, d.order, front->s - end, own + (int64_t)end * w->width, inner_panel(&d), x);
            trsm(w, &d, w->transposed ? PLU_BY_L : PLU_BY_U_TRANSPOSED, x);
        }
    }
}

static void add_roots_to_open_rows(const sweep *w) {
    const plu_plan *plan = w->cpu->plan;
    for (int32_t f = 0; plan->open > 0 && f < plan->tree.front_count; f++) {
        const plu_front *front = &plan->tree.fronts[f];
        if (front->parent >= 0) continue;
        const plu_scalar *contribution = contribution_of(w, f, 0);
        for (int64_t i = 0, width = w->width; i < front->u; i++)
            for (int r = 0; r < width; r++)
                w->x[plan->tree.rows[front->rows + i] * width + r] += contribution[i * width + r];
    }
}

static void run_sweep(sweep *w, bool forward) {
    if (w->cpu->plan->layout.symmetric) w->transposed = !forward;
    plu_schedule_run(&w->cpu->schedule.solving, w->cpu->context->threads, forward, forward ? forward_job : backward_job,
                     w);
    if (forward) add_roots_to_open_rows(w);
}

/* How the caller's vectors map to ours. */
typedef struct {
    plu_block block;
    const int32_t *position; /* NULL if the rows are ours already, and then there is no scale */
    const double *scale;
    bool wide, conjugate;
} vector_map;

PLU_INLINE void copy_entry(vector_map map, bool inward, int32_t i, int64_t r, plu_scalar *x) {
    int64_t k = i + r * map.block.ld;
    plu_scalar *ours = x + (map.position ? map.position[i] : i) * map.block.cols + r;
    plu_wide value = inward ? plu_entry(map.block.values, map.wide, k) : *ours;
    if (map.position) value *= map.scale[i];
    if (map.conjugate) value = plu_conj(value);
    if (inward)
        *ours = (plu_scalar)value;
    else if (map.wide)
        ((plu_wide *)map.block.values)[k] = value;
    else
        ((plu_scalar *)map.block.values)[k] = (plu_scalar)value;
}

typedef struct {
    vector_map map;
    bool inward;
    plu_scalar *x;
} copying;

/* Takes the rows in pieces, whose scattered places in X stay in the cache while each vector is gone through. */
static void copy_rows(void *job, int64_t first, int64_t last) {
    const copying c = *(copying *)job;
    for (int64_t piece = first; piece < last; piece += COPY_ROWS) {
        const int32_t begin = (int32_t)piece, end = (int32_t)PLU_MIN(piece + COPY_ROWS, last);
        for (int32_t i = begin; i < end && c.map.position && c.map.block.cols > 1; i++)
            plu_prefetch(c.x + c.map.position[i] * c.map.block.cols, c.map.block.cols);
        for (int64_t r = 0; r < c.map.block.cols; r++)
            for (int32_t i = begin; i < end; i++) copy_entry(c.map, c.inward, i, r, c.x);
    }
}

static void copy_vectors(const sweep *w, vector_map map, bool inward) {
    const int32_t n = w->cpu->plan->n;
    plu_loop(plu_threads_for(w->cpu->context, n * map.block.cols), n, copy_rows, &(copying){map, inward, w->x});
}

void PLU_NAME(cpu_solve)(const plu_cpu *cpu, const plu_scaled *a, plu_transpose op, const plu_block *b,
                         const plu_block *x) {
    const plu_plan *plan = cpu->plan;
    const plu_solve_form form = plu_solve_form_of(&cpu->factors.rule, op);
    const int32_t *const positions[] = {plan->row_position, plan->col_position};
    const double *const scales[] = {a->row_scale, a->col_scale};
    bool wide = a->a.type != PLU_TYPE, in = form.transposed, out = !in;
    sweep w = {cpu, (int)b->cols, form.transposed, cpu->work, cpu->work + plan->n * b->cols};
    copy_vectors(&w, (vector_map){*b, positions[in], scales[in], wide, form.conjugate_b}, true);
    run_sweep(&w, true);
    run_sweep(&w, false);
    copy_vectors(&w, (vector_map){*x, positions[out], scales[out], wide, form.conjugate_x}, false);
}

void PLU_NAME(cpu_sweep)(const plu_cpu *cpu, bool transposed, bool forward, const plu_block *x) {
    bool in_place = x->cols == 1;
    sweep w = {cpu, (int)x->cols, transposed, in_place ? x->values : cpu->work, cpu->work + cpu->plan->n * x->cols};
    if (!in_place) copy_vectors(&w, (vector_map){.block = *x}, true);
    run_sweep(&w, forward);
    if (!in_place) copy_vectors(&w, (vector_map){.block = *x}, false);
}
