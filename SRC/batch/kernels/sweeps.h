/* sweeps.h: applies the factors of one group of a batch to a vector, in place and in the order of elimination. */
#pragma once
#include "batch/kernels/steps.h"

typedef struct {
    const plu_crew *crew;
    const plu_batch_plan *plan;
    const plu_real *record;
    bool transposed;
} plu_solving;

/* What a closing task will need after its terms. */
PLU_STEP void plu_expect_pivots(const plu_solving *s, const plu_tile_task *task, const plu_real *triangle,
                                const int n) {
    if (!(task->flags & PLU_TASK_CLOSES)) return;
    PLU_EACH(i, n) {
        PLU_EACH(k, i) plu_expect(PLU_ENTRY(s->crew, triangle, task->own[i] + k));
        plu_expect(PLU_ENTRY(s->crew, s->record, s->plan->pivots + task->pivot + i));
    }
}

PLU_STEP void plu_load_pivots(const plu_solving *s, const plu_tile_task *task, const plu_real *triangle, bool conjugate,
                              plu_value pivots[][PLU_LARGEST_TILE], const int n) {
    PLU_EACH(i, n) {
        PLU_EACH(k, i) pivots[i][k] = plu_conjugate_if(conjugate, plu_get_entry(s->crew, triangle, task->own[i] + k));
        pivots[i][i] = plu_get_entry(s->crew, s->record, s->plan->pivots + task->pivot + i);
    }
}

/* A = L U, A^T = U^T L^T, and a symmetric plan's A^T = U^T D^-1 conj(U). So the forward sweep divides by the pivots
 * unless it is L's. */
PLU_STEP void plu_sweep_forward(const plu_solving *s, const plu_tile_task *task, plu_real *x, const int n) {
    const plu_crew *crew = s->crew;
    const bool divides = s->transposed || s->plan->symmetric,
               conjugate = s->plan->symmetric && s->plan->hermitian && !s->transposed;
    const plu_real *triangle = PLU_ENTRY(crew, s->record, divides ? 0 : s->plan->lower);
    const int depth = plu_depth(n + 1, n);
    plu_value c[PLU_LARGEST_TILE], pivots[PLU_LARGEST_TILE][PLU_LARGEST_TILE];
    plu_expect_pivots(s, task, triangle, n);
    PLU_EACH(i, n) c[i] = plu_get_entry(crew, x, task->pivot + i);
    for (plu_cursor at = plu_first_step(s->plan, task); at.left > 0;) {
        plu_value entry[PLU_DEEPEST][PLU_LARGEST_TILE], known[PLU_DEEPEST];
        PLU_EACH(u, depth) {
            plu_next_step(crew, &at, triangle, n, NULL, 0);
            PLU_EACH(i, n) entry[u][i] = plu_get_entry(crew, at.row[i], at.column);
            known[u] = plu_get_entry(crew, x, at.position + at.column);
        }
        PLU_EACH(u, depth) PLU_EACH(i, n) {
            if (plu_was_step(&at, u, depth))
                c[i] = plu_less_product(c[i], plu_conjugate_if(conjugate, entry[u][i]), known[u]);
        }
    }
    if (task->flags & PLU_TASK_CLOSES) {
        plu_load_pivots(s, task, triangle, conjugate, pivots, n);
        PLU_EACH(i, n) {
            PLU_EACH(k, i) c[i] = plu_less_product(c[i], pivots[i][k], c[k]);
            if (divides) c[i] = plu_product_of(c[i], pivots[i][i]);
        }
    }
    PLU_EACH(i, n) plu_put_entry(crew, x, task->pivot + i, c[i]);
}

/* With L^T this adds the sums to x, with U it then divides by the pivots, and in a symmetric plan it divides first. */
PLU_STEP void plu_sweep_backward(const plu_solving *s, const plu_tile_task *task, plu_real *x, const int n) {
    const plu_crew *crew = s->crew;
    const bool symmetric = s->plan->symmetric, closes = task->flags & PLU_TASK_CLOSES,
               conjugate = symmetric && s->plan->hermitian && s->transposed;
    const plu_real *triangle = PLU_ENTRY(crew, s->record, s->transposed ? s->plan->lower : 0);
    const int32_t *term = s->plan->terms + task->term;
    const int depth = plu_depth(n + 1, 2 * n);
    plu_value sum[PLU_LARGEST_TILE], c[PLU_LARGEST_TILE], pivots[PLU_LARGEST_TILE][PLU_LARGEST_TILE];
    plu_expect_pivots(s, task, triangle, n);
    PLU_EACH(j, n) sum[j] = plu_no_value();
    PLU_EACH(j, n) c[j] = plu_get_entry(crew, x, task->pivot + j);
    for (int32_t t = 0; t < task->steps; t += depth) {
        plu_value entry[PLU_DEEPEST][PLU_LARGEST_TILE], known[PLU_DEEPEST];
        PLU_EACH(u, depth) {
            const int32_t *row = term + 2 * (int64_t)PLU_MIN(t + u, task->steps - 1);
            PLU_EACH(j, n) entry[u][j] = plu_get_entry(crew, triangle, row[1] + j);
            known[u] = plu_get_entry(crew, x, row[0] / PLU_PANEL_WIDTH);
        }
        PLU_EACH(u, depth) PLU_EACH(j, n) {
            if (t + u < task->steps)
                sum[j] = plu_less_product(sum[j], plu_conjugate_if(conjugate, entry[u][j]), known[u]);
        }
    }
    if (!closes && !symmetric) {
        PLU_EACH(j, n) plu_put_entry(crew, x, task->pivot + j, plu_plus(c[j], sum[j]));
        return;
    }
    plu_load_pivots(s, task, triangle, conjugate, pivots, n);
    PLU_UNROLL for (int j = n - 1; j >= 0; j--) {
        PLU_EACH(i, n) {
            if (i > j && closes) sum[j] = plu_less_product(sum[j], pivots[i][j], c[i]);
        }
        c[j] = plu_plus(c[j], symmetric ? plu_product_of(sum[j], pivots[j][j]) : sum[j]);
        if (!symmetric && !s->transposed) c[j] = plu_product_of(c[j], pivots[j][j]);
    }
    PLU_EACH(j, n) plu_put_entry(crew, x, task->pivot + j, c[j]);
}

PLU_STEP void plu_apply_factors_to(const plu_solving *s, plu_real *x) {
    PLU_EACH(backward, 2) {
        const plu_task_list *list = backward ? &s->plan->backward : &s->plan->forward;
        for (int32_t level = 0; level < list->levels; level++) {
            const int32_t first = list->start[level], count = list->start[level + 1] - first;
            PLU_EACH_ITEM(s->crew, int32_t, k, count) {
                const plu_tile_task task = list->tasks[first + k];
                if (backward)
                    PLU_WITH_ORDER(task.cols, plu_sweep_backward, s, &task, x);
                else
                    PLU_WITH_ORDER(task.cols, plu_sweep_forward, s, &task, x);
            }
            plu_barrier(s->crew);
        }
    }
}
