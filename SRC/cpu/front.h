/* front.h: one front on its way. A large one becomes a graph of tasks on tiles, whose shapes depend on the front alone;
 * a task waits only for the tiles that it reads, which gives the look-ahead. In the tasks' dependences a tile, or a
 * strip of the later rows, goes by its first entry. */
#pragma once
#include "cpu/progress.h"
#include "cpu/state.h"

enum {
    PLU_TALL_STRIP = 512
}; /* the rows of a strip in a front that has many: tall ones are faster, and many keep threads busy */

/* Its diagonal tiles are factored one after another, so they can share the summary. */
typedef struct {
    const plu_cpu *cpu;
    const plu_front *front;
    const plu_panels *at;
    int64_t scratch;
    plu_pivoting pivoting;
    plu_meter *meter; /* NULL in a small front, which its job counts */
} plu_front_work;

static inline bool plu_is_small_front(const plu_front *front) {
    return front->s <= PLU_CPU_TILE && front->u <= PLU_CPU_TILE;
}
static inline int plu_tallest_strip(const plu_front *front) {
    return front->u > 4 * PLU_TALL_STRIP ? PLU_TALL_STRIP : PLU_CPU_TILE;
}
static inline int plu_tile_side(const plu_front_work *w, int first) {
    return PLU_MIN(PLU_CPU_TILE, w->front->s - first);
}
static inline plu_diagonal plu_diagonal_tile(const plu_front_work *w, int k) {
    return plu_front_diagonal(w->cpu, w->front, k, plu_tile_side(w, k));
}

/* Counts m n k flops, and says whether to do them. */
static inline bool plu_work_on(const plu_front_work *w, double m, double n, double k) {
    return !w->meter || plu_proceed(w->meter, m * n * k);
}

static inline plu_pivoting plu_tile_pivoting(const plu_front_work *w, int k) {
    plu_pivoting pivoting = w->pivoting;
    pivoting.position += k;
    pivoting.ends_root &= k + PLU_CPU_TILE >= w->front->s;
    return pivoting;
}

/* Each takes a front whose panels have been assembled, and forms its contribution block too. */
void PLU_NAME(cpu_lu_front)(const plu_front_work *w);
void PLU_NAME(cpu_ldlt_front)(const plu_front_work *w);
