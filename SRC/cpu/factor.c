/* factor.c: factors the fronts of a schedule. A large front becomes a graph of tasks on tiles, whose shapes depend on
 * the front alone; a task waits only for the tiles that it reads, which gives the look-ahead. */
#include "cpu/progress.h"
#include "cpu/state.h"

#include <pthread.h>

enum {
    ASSEMBLY_WIDTH = 64, /* columns that one task assembles */
    BATCH_FLOPS = 1 << 20,
    STRIP_MOST = 512 /* rows in a strip of L21 or of the U panel; two strips make a tile of the contribution block */
};

typedef struct {
    const plu_cpu *cpu;
    const plu_pivot_rule *rule;
    plu_pivot_summary *summary;
    plu_meter meter;
    pthread_mutex_t summary_turn;
} factorization;

/* One front on its way. Its diagonal tiles are factored one after another, so they can share the summary. */
typedef struct {
    const plu_cpu *cpu;
    const plu_front *front;
    const plu_panels *at;
    int64_t scratch;
    plu_diagonal f11;
    plu_pivoting pivoting;
    plu_meter *meter; /* NULL in a small front, which its job counts */
} front_work;

static plu_scalar *tile_at(const front_work *w, int i, int j) { return w->f11.lu + i + j * w->f11.ld; }
static int tile_side(const front_work *w, int first) { return PLU_MIN(PLU_CPU_TILE, w->front->s - first); }
static plu_diagonal diagonal_tile(const front_work *w, int k) { return plu_diagonal_part(&w->f11, k, tile_side(w, k)); }

static plu_scalar *lower_strip(const front_work *w, int row) { return w->f11.lu + w->at->below + row; }
static plu_scalar *upper_strip(const front_work *w, int row) { return w->cpu->factors.panels + w->at->upper + row; }

static bool proceed(const front_work *w, double m, double n, double k) {
    return !w->meter || plu_proceed(w->meter, m * n * k);
}

static void factor_tile(const front_work *w, int k) {
    plu_diagonal d = diagonal_tile(w, k);
    if (!proceed(w, d.order, d.order, 2.0 / 3 * d.order)) return;
    plu_pivoting pivoting = w->pivoting;
    pivoting.position += k;
    pivoting.ends_root &= k + d.order == w->front->s;
    PLU_NAME(dense_factor)(&w->cpu->micro, &d, pivoting);
}

static void trsm_tile_below(const front_work *w, int i, int k) {
    plu_diagonal d = diagonal_tile(w, k);
    if (!proceed(w, tile_side(w, i), d.order, d.order)) return;
    PLU_NAME(dense_trsm)(&w->cpu->micro, &d, PLU_BY_U, tile_side(w, i), tile_at(w, i, k), d.ld);
}

static void trsm_tile_beside(const front_work *w, int k, int j) {
    plu_diagonal d = diagonal_tile(w, k);
    if (!proceed(w, tile_side(w, j), d.order, d.order)) return;
    PLU_NAME(dense_trsm_left)(&w->cpu->micro, &d, tile_side(w, j), tile_at(w, k, j), d.ld);
}

static void update_trailing_tile(const front_work *w, int i, int j, int k) {
    int64_t ld = w->f11.ld;
    plu_product p = {tile_side(w, i),
                     tile_side(w, j),
                     PLU_CPU_TILE,
                     tile_at(w, i, k),
                     ld,
                     plu_columns(tile_at(w, k, j), ld),
                     tile_at(w, i, j),
                     ld,
                     false};
    if (proceed(w, p.m, p.n, 2 * p.k)) PLU_NAME(dense_product)(&w->cpu->micro, &p);
}

/* Finishes the columns of a strip that lie under the k-th diagonal tile, given those before. */
static void trsm_strip(const front_work *w, plu_triangle by, plu_index_range rows, int k) {
    plu_diagonal d = diagonal_tile(w, k);
    plu_scalar *x = by == PLU_BY_U ? lower_strip(w, rows.begin) : upper_strip(w, rows.begin);
    int64_t ld = by == PLU_BY_U ? w->at->ld : w->at->upper_ld;
    int m = rows.end - rows.begin;
    if (!proceed(w, m, d.order, 2.0 * k + d.order)) return;
    if (k > 0) {
        plu_view above = plu_view_from(plu_triangle_view(&w->f11, by), 0, k);
        PLU_NAME(dense_product)(&w->cpu->micro, &(plu_product){m, d.order, k, x, ld, above, x + k * ld, ld, false});
    }
    PLU_NAME(dense_trsm)(&w->cpu->micro, &d, by, m, x + k * ld, ld);
}

/* The product comes first and the children after it, so that the tile need not be cleared. */
static void form_contribution(const front_work *w, plu_index_range rows, plu_index_range columns) {
    const plu_front *front = w->front;
    int64_t ld = plu_contribution_ld(front);
    plu_product p = {.m = rows.end - rows.begin,
                     .n = columns.end - columns.begin,
                     .k = front->s,
                     .a = lower_strip(w, rows.begin),
                     .lda = w->at->ld,
                     .b = plu_transposed(plu_columns(upper_strip(w, columns.begin), w->at->upper_ld)),
                     .c = plu_contribution_of(w->cpu, front, w->scratch) + rows.begin + columns.begin * ld,
                     .ldc = ld,
                     .fresh = true};
    if (!proceed(w, p.m, p.n, 2.0 * p.k)) return;
    PLU_NAME(dense_product)(&w->cpu->micro, &p);
    PLU_NAME(cpu_assemble_contribution)(w->cpu, front, w->scratch, rows, columns);
}

static void factor_small_front(const front_work *w) {
    plu_index_range later = {0, w->front->u};
    PLU_NAME(cpu_assemble_panels)(w->cpu, w->front, w->scratch, (plu_index_range){0, w->front->s});
    PLU_NAME(cpu_add_entries)(w->cpu, w->front);
    factor_tile(w, 0);
    if (w->front->u == 0) return;
    trsm_strip(w, PLU_BY_U, later, 0);
    trsm_strip(w, PLU_BY_L_TRANSPOSED, later, 0);
    form_contribution(w, later, later);
}

/* Strips are of equal height, and taller in a front that has many: tall ones are faster, and many keep threads busy. */
static int strip_height(const plu_front *front) {
    int64_t strips = plu_ceil_div(front->u, front->u > 4 * STRIP_MOST ? STRIP_MOST : PLU_CPU_TILE);
    return strips ? (int)plu_round_up(plu_ceil_div(front->u, strips), 32) : 1;
}

static plu_index_range strip_from(const plu_front *front, int row) {
    return (plu_index_range){row, PLU_MIN(row + strip_height(front), front->u)};
}

/* In the tasks' dependences a tile or strip goes by its first entry. */
static void spawn_pivot_step(const front_work *w, int k) {
    int s = w->front->s;
#pragma omp task depend(inout : *tile_at(w, k, k))
    factor_tile(w, k);
    for (int i = k + PLU_CPU_TILE; i < s; i += PLU_CPU_TILE) {
#pragma omp task depend(in : *tile_at(w, k, k)) depend(inout : *tile_at(w, i, k))
        trsm_tile_below(w, i, k);
#pragma omp task depend(in : *tile_at(w, k, k)) depend(inout : *tile_at(w, k, i))
        trsm_tile_beside(w, k, i);
    }
    for (int j = k + PLU_CPU_TILE; j < s; j += PLU_CPU_TILE) {
        for (int i = k + PLU_CPU_TILE; i < s; i += PLU_CPU_TILE) {
#pragma omp task depend(in : *tile_at(w, i, k), *tile_at(w, k, j)) depend(inout : *tile_at(w, i, j))
            update_trailing_tile(w, i, j, k);
        }
    }
}

static void spawn_strip_step(const front_work *w, int k) {
    for (int row = 0; row < w->front->u; row += strip_height(w->front)) {
#pragma omp task depend(in : *tile_at(w, k, k)) depend(inout : *lower_strip(w, row))
        trsm_strip(w, PLU_BY_U, strip_from(w->front, row), k);
#pragma omp task depend(in : *tile_at(w, k, k)) depend(inout : *upper_strip(w, row))
        trsm_strip(w, PLU_BY_L_TRANSPOSED, strip_from(w->front, row), k);
    }
}

static void factor_large_front(const front_work *w) {
    const plu_front *front = w->front;
    for (int j = 0; j < front->s; j += ASSEMBLY_WIDTH) {
        plu_index_range columns = {j, PLU_MIN(j + ASSEMBLY_WIDTH, front->s)};
#pragma omp task
        PLU_NAME(cpu_assemble_panels)(w->cpu, front, w->scratch, columns);
    }
#pragma omp taskwait
    PLU_NAME(cpu_add_entries)(w->cpu, front);
    for (int k = 0; k < front->s; k += PLU_CPU_TILE) {
        spawn_pivot_step(w, k);
        spawn_strip_step(w, k);
    }
    for (int column = 0; column < front->u; column += strip_height(front)) {
        for (int row = 0; row < front->u; row += strip_height(front)) {
#pragma omp task depend(in : *lower_strip(w, row), *upper_strip(w, column))
            form_contribution(w, strip_from(front, row), strip_from(front, column));
        }
    }
#pragma omp taskwait
}

static void factor_job(void *self, const plu_job *job, int64_t scratch) {
    factorization *all = self;
    plu_pivot_summary summary = {.smallest = INFINITY};
    double uncounted = 0; /* small fronts are counted in batches, since all threads share the meter */
    for (int32_t f = job->begin; f < job->end && !all->meter.cancelled; f++) {
        const plu_front *front = &all->cpu->plan->tree.fronts[f];
        bool small = front->s <= PLU_CPU_TILE && front->u <= PLU_CPU_TILE;
        plu_pivoting pivoting = {all->rule, &summary, front->first, front->u == 0};
        front_work w = {all->cpu,
                        front,
                        &all->cpu->plan->layout.panels[f],
                        scratch,
                        plu_front_diagonal(all->cpu, front),
                        pivoting,
                        small ? NULL : &all->meter};
        if (small) {
            factor_small_front(&w);
        } else { /* in a task of its own, since libgomp can leak the dependence table of a thread's implicit task */
#pragma omp task if (0) shared(w)
            factor_large_front(&w);
        }
        double s = front->s, u = front->u;
        if (small) uncounted += 2 * s * (s * s / 3 + s * u + u * u);
        if (uncounted >= BATCH_FLOPS || f == job->end - 1) {
            (void)plu_proceed(&all->meter, uncounted);
            uncounted = 0;
        }
    }
    pthread_mutex_lock(&all->summary_turn);
    plu_merge_summaries(all->summary, &summary);
    pthread_mutex_unlock(&all->summary_turn);
}

/* Alignment leaves gaps between some fronts' panels, through which contribution blocks have passed. */
static void clear_gaps(const plu_cpu *cpu) {
    const plu_plan *plan = cpu->plan;
    for (int32_t f = 0; f < plan->tree.front_count; f++) {
        const plu_panels *at = &plan->layout.panels[f];
        int64_t next = f + 1 < plan->tree.front_count ? at[1].lower : plan->layout.size;
        for (int64_t k = plu_panels_end(at, &plan->tree.fronts[f]); k < next; k++) cpu->factors.panels[k] = 0;
    }
}

plu_status PLU_NAME(cpu_factor)(const plu_cpu *cpu, const plu_pivot_rule *rule, plu_pivot_summary *summary) {
    *summary = (plu_pivot_summary){.smallest = INFINITY};
    factorization all = {
        cpu, rule, summary, {.context = cpu->context, .total = cpu->plan->layout.flops + 1}, PTHREAD_MUTEX_INITIALIZER};
    plu_schedule_run(&cpu->schedule.factoring, cpu->context->threads, true, factor_job, &all);
    clear_gaps(cpu);
    return all.meter.cancelled ? PLU_CANCELLED : PLU_OK;
}
