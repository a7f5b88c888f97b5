/* solve.c: applies the factors. The way up the tree passes updates from child to parent, as factoring does, so that
 * every sum has a fixed order; the way down only reads what the ancestors have finished.
 * The vectors are held side by side, as the rows of a matrix X, and op(A) x = b is solved as X op(A)^T = B. */
#include "cpu/simd.h"
#include "cpu/state.h"

#include <string.h>

enum {
    TASK_ENTRIES = 1 << 16, /* of the factors, that one task reads at least */
    PREFETCH_FRONTS = 2
};

typedef struct {
    const plu_cpu *cpu;
    int width;
    bool transposed;
    plu_scalar *x, *updates;
} sweep;

/* C = C - A B for rows of vectors A and C and a k x n part B of the factors; in tasks, if B is large. */
static void subtract_product(const sweep *w, int n, int k, const plu_scalar *a, plu_view b, plu_scalar *c) {
    plu_product p = {w->width, n, k, a, w->width, b, c, w->width, false};
    int threads = w->cpu->solving.threads;
    if (threads == 1 || (int64_t)n * k < 2 * (int64_t)TASK_ENTRIES) {
        PLU_NAME(dense_product)(w->cpu->micro, &p);
        return;
    }
    /* Few tasks, for long runs along the stored columns. Where they are cut does not change any sum. */
    int step = (int)plu_round_up(PLU_MAX(TASK_ENTRIES / k + 1, plu_ceil_div(n, threads)), b.down == 1 ? 16 : 128);
    for (int j = 0; j < n; j += step) {
        p.n = PLU_MIN(step, n - j), p.b = plu_view_from(b, 0, j), p.c = c + (int64_t)j * w->width;
#pragma omp task firstprivate(p)
        PLU_NAME(dense_product)(w->cpu->micro, &p);
    }
#pragma omp taskwait
}

static void divide(const sweep *w, const plu_diagonal *d, plu_divisor by, plu_scalar *x) {
    if (d->order <= 2 * PLU_TILE) {
        PLU_NAME(dense_divide)(w->cpu->micro, d, by, w->width, x, w->width);
        return;
    }
    plu_halves h = plu_halve(d, by);
    plu_scalar *x_early = x + (int64_t)h.early_at * w->width, *x_late = x + (int64_t)h.late_at * w->width;
    divide(w, &h.early, by, x_early);
    subtract_product(w, h.late.order, h.early.order, x_early, h.between, x_late);
    divide(w, &h.late, by, x_late);
}

/* L21 or the transpose of U12: u x s either way. */
static plu_view outer_panel(const sweep *w, const plu_front *front, bool upper) {
    return upper ? plu_columns(w->cpu->panels + PLU_UPPER_PANEL(front), PLU_UPPER_LD(front))
                 : plu_columns(w->cpu->panels + front->panel + front->below, front->ld);
}

static plu_scalar *update_of(const sweep *w, int32_t f, int64_t scratch) {
    return w->updates + plu_update_offset(&w->cpu->solving, f, scratch) * w->width;
}

static inline void add_children(const sweep *w, int64_t width, const plu_front *front, int64_t scratch, plu_scalar *own,
                                plu_scalar *update) {
    const plu_plan *plan = w->cpu->plan;
    for (int32_t c = front->child; c < front->child + front->children; c++) {
        const plu_front *child = &plan->fronts[plan->children[c]];
        const plu_scalar *restrict from = update_of(w, plan->children[c], scratch);
        const int32_t *slots = plan->slots + child->rows;
        for (int i = 0; i < child->u; i++) {
            plu_scalar *restrict to =
                slots[i] < front->s ? own + slots[i] * width : update + (slots[i] - front->s) * width;
            for (int r = 0; r < width; r++) to[r] += from[i * width + r];
        }
    }
}

/* A small front is read before the processor would notice a stream, so it is asked for ahead of its turn. */
PLU_INLINE void prefetch_front(const sweep *w, const plu_front *front, bool upper) {
    const plu_scalar *panel = w->cpu->panels + front->panel;
    int64_t s = front->s;
    if (!upper || s <= PLU_WINDOW) plu_prefetch(panel, s * front->ld);
    if (upper) plu_prefetch(w->cpu->panels + PLU_UPPER_PANEL(front), s * front->u);
}

static void forward_job(void *self, const plu_job *job, int64_t scratch) {
    const sweep *w = self;
    for (int32_t f = job->begin; f < job->end; f++) {
        const plu_front *front = &w->cpu->plan->fronts[f];
        plu_diagonal d = plu_front_diagonal(w->cpu, front);
        plu_scalar *own = w->x + (int64_t)front->first * w->width, *update = update_of(w, f, scratch);
        if (f + PREFETCH_FRONTS < job->end) prefetch_front(w, front + PREFETCH_FRONTS, w->transposed);
        memset(update, 0, (size_t)front->u * (size_t)w->width * sizeof *update);
        if (w->width == 1) /* a constant, which removes the inner loop */
            add_children(w, 1, front, scratch, own, update);
        else
            add_children(w, w->width, front, scratch, own, update);
        divide(w, &d, w->transposed ? PLU_BY_U : PLU_BY_L_TRANSPOSED, own);
        subtract_product(w, front->u, front->s, own, plu_transposed(outer_panel(w, front, w->transposed)), update);
    }
}

static void gather(const sweep *w, const int32_t *rows, int count, plu_scalar *to) {
    int64_t width = w->width;
    if (width == 1)
        for (int i = 0; i < count; i++) to[i] = w->x[rows[i]];
    else
        for (int i = 0; i < count; i++) memcpy(to + i * width, w->x + rows[i] * width, (size_t)width * sizeof *to);
}

static void backward_job(void *self, const plu_job *job, int64_t scratch) {
    const sweep *w = self;
    for (int32_t f = job->end - 1; f >= job->begin; f--) {
        const plu_front *front = &w->cpu->plan->fronts[f];
        plu_diagonal d = plu_front_diagonal(w->cpu, front);
        plu_scalar *own = w->x + (int64_t)front->first * w->width, *known = update_of(w, f, scratch);
        if (f - PREFETCH_FRONTS >= job->begin) prefetch_front(w, front - PREFETCH_FRONTS, !w->transposed);
        gather(w, w->cpu->plan->rows + front->rows, front->u, known);
        subtract_product(w, front->s, front->u, known, outer_panel(w, front, !w->transposed), own);
        divide(w, &d, w->transposed ? PLU_BY_L : PLU_BY_U_TRANSPOSED, own);
    }
}

static void add_roots_to_open_rows(const sweep *w) {
    const plu_plan *plan = w->cpu->plan;
    for (int32_t f = 0; plan->open > 0 && f < plan->front_count; f++) {
        const plu_front *front = &plan->fronts[f];
        if (front->parent >= 0) continue;
        const plu_scalar *update = update_of(w, f, 0);
        for (int64_t i = 0, width = w->width; i < front->u; i++)
            for (int r = 0; r < width; r++) w->x[plan->rows[front->rows + i] * width + r] += update[i * width + r];
    }
}

static void run_sweep(sweep *w, bool forward) {
    plu_schedule_run(&w->cpu->solving, w->cpu->context->threads, forward, forward ? forward_job : backward_job, w);
    if (forward) add_roots_to_open_rows(w);
}

/* How the caller's vectors map to ours. A^H x = b is solved as A^T conj(x) = conj(b). */
typedef struct {
    const plu_block *block;
    const int32_t *position;
    const double *scale;
    bool wide, conjugate;
} vector_map;

static int copying_threads(const sweep *w) {
    return plu_threads_for(w->cpu->context, (int64_t)w->cpu->plan->n * w->width);
}

static void take_in(const sweep *w, vector_map b) {
#pragma omp parallel for num_threads(copying_threads(w))
    for (int32_t i = 0; i < w->cpu->plan->n; i++) {
        for (int r = 0; r < w->width; r++) {
            plu_wide value = b.scale[i] * plu_entry(b.block->values, b.wide, i + r * b.block->ld);
            w->x[(int64_t)b.position[i] * w->width + r] = (plu_scalar)(b.conjugate ? plu_conj(value) : value);
        }
    }
}

static void hand_out(const sweep *w, vector_map x) {
#pragma omp parallel for num_threads(copying_threads(w))
    for (int32_t i = 0; i < w->cpu->plan->n; i++) {
        for (int r = 0; r < w->width; r++) {
            plu_wide value = x.scale[i] * (plu_wide)w->x[(int64_t)x.position[i] * w->width + r];
            if (x.conjugate) value = plu_conj(value);
            if (x.wide)
                ((plu_wide *)x.block->values)[i + r * x.block->ld] = value;
            else
                ((plu_scalar *)x.block->values)[i + r * x.block->ld] = (plu_scalar)value;
        }
    }
}

void PLU_NAME(cpu_solve)(const plu_cpu *cpu, const plu_scaled *a, plu_transpose op, const plu_block *b,
                         const plu_block *x) {
    const plu_plan *plan = cpu->plan;
    bool transposed = op != PLU_NO_TRANSPOSE, wide = a->a.type != PLU_TYPE, conjugate = op == PLU_CONJUGATE_TRANSPOSE;
    sweep w = {cpu, (int)b->cols, transposed, cpu->work, cpu->work + plan->n * b->cols};
    vector_map by_rows = {transposed ? x : b, plan->row_position, a->row_scale, wide, conjugate};
    vector_map by_columns = {transposed ? b : x, plan->col_position, a->col_scale, wide, conjugate};
    take_in(&w, transposed ? by_columns : by_rows);
    run_sweep(&w, true);
    run_sweep(&w, false);
    hand_out(&w, transposed ? by_rows : by_columns);
}

static void copy_vectors(const sweep *w, const plu_block *x, bool inward) {
#pragma omp parallel for num_threads(copying_threads(w))
    for (int32_t i = 0; i < w->cpu->plan->n; i++) {
        for (int r = 0; r < w->width; r++) {
            plu_scalar *ours = &w->x[(int64_t)i * w->width + r], *theirs = (plu_scalar *)x->values + i + r * x->ld;
            *(inward ? ours : theirs) = *(inward ? theirs : ours);
        }
    }
}

void PLU_NAME(cpu_sweep)(const plu_cpu *cpu, bool transposed, bool forward, const plu_block *x) {
    bool in_place = x->cols == 1;
    sweep w = {cpu, (int)x->cols, transposed, in_place ? x->values : cpu->work, cpu->work + cpu->plan->n * x->cols};
    if (!in_place) copy_vectors(&w, x, true);
    run_sweep(&w, forward);
    if (!in_place) copy_vectors(&w, x, false);
}
