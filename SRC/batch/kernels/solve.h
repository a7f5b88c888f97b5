/* solve.h: solves one column for one group of a batch, measures the result and refines it.
 * Vectors are in the order of elimination. For A^H, b and x are conjugated and the equation is that of A^T. */
#pragma once
#include "batch/kernels/steps.h"

/* A residual's terms are summed in runs of this many, and the runs with compensation. */
enum { PLU_PLAIN_RUN = 32 };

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
    const int depth = plu_depth(crew, n + 1, n);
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
    const int depth = plu_depth(crew, n + 1, 2 * n);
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

/* Of one row, in double. */
typedef struct {
    plu_size re, im;  /* b - A x */
    plu_size product; /* |A| |x| */
    plu_size size;    /* |A| times the unknowns' units */
} plu_row_sums;

PLU_STEP void plu_add_compensated(plu_size *sum, plu_size *lost, plu_size next) {
    const plu_size before = *sum;
    *sum += next;
    *lost += (before - (*sum - (*sum - before))) + (next - (*sum - before));
}

PLU_STEP plu_row_sums plu_sum_row(const plu_solving *s, int32_t i, plu_value b, const plu_real *x) {
    const plu_batch_rows *rows = &s->plan->rows[s->transposed];
    const plu_real *values = PLU_ENTRY(s->crew, s->record, s->plan->values);
    const plu_size zero = plu_size_of(0);
    const int32_t end = rows->start[i + 1];
    plu_row_sums sums = {plu_widen(b.re), plu_widen(b.im), zero, zero};
    plu_size lost_re = zero, lost_im = zero;
    for (int32_t run = rows->start[i]; run < end; run += PLU_PLAIN_RUN) {
        plu_size re = zero, im = zero;
        PLU_OVERLAP for (int32_t p = run; p < PLU_MIN(run + PLU_PLAIN_RUN, end); p++) {
            const plu_value a = plu_get_entry(s->crew, values, rows->entry ? rows->entry[p] : p),
                            known = plu_get_entry(s->crew, x, rows->unknown[p]);
            plu_size term_re = plu_widen(a.re) * plu_widen(known.re), term_im = zero;
            if (PLU_COMPLEX) {
                term_re -= plu_widen(a.im) * plu_widen(known.im);
                term_im = plu_widen(a.re) * plu_widen(known.im) + plu_widen(a.im) * plu_widen(known.re);
            }
            re -= term_re;
            im -= term_im;
            sums.product += plu_modulus_of(term_re, term_im);
            sums.size += plu_widen(plu_abs1_of(a)) * rows->unit[rows->unknown[p]];
        }
        plu_add_compensated(&sums.re, &lost_re, re);
        if (PLU_COMPLEX) plu_add_compensated(&sums.im, &lost_im, im);
    }
    sums.re += lost_re;
    sums.im += lost_im;
    return sums;
}

/* Gives each row of b the row's size, times an arbitrary number or else the conjugate of the sign that b has there. */
PLU_STEP void plu_pose_probe(const plu_solving *s, bool arbitrary, plu_real *b) {
    const plu_batch_rows *rows = &s->plan->rows[s->transposed];
    const plu_real *values = PLU_ENTRY(s->crew, s->record, s->plan->values);
    PLU_EACH_ITEM(s->crew, int32_t, i, s->plan->n) {
        uint64_t bits = 0, unused = 0;
        plu_size size = plu_size_of(0);
        plu_value v = plu_no_value();
        plu_fingerprint_add(&bits, &unused, i, 0);
        v.re = plu_narrow(plu_size_of((bits & 1 ? 1 : -1) * (0.5 + (double)(bits >> 11) * 0x1p-54)));
        if (!arbitrary) {
            const plu_value y = plu_get_entry(s->crew, b, rows->position[i]);
            const plu_lane length = plu_abs1_of(y);
            const plu_value sign = {y.re / length, -y.im / length};
            v = plu_choose(length, sign, v);
        }
        PLU_OVERLAP for (int32_t p = rows->start[i]; p < rows->start[i + 1]; p++) {
            const plu_value a = plu_get_entry(s->crew, values, rows->entry ? rows->entry[p] : p);
            size += plu_widen(plu_abs1_of(a)) * rows->unit[rows->unknown[p]];
        }
        v.re *= plu_narrow(size);
        v.im *= plu_narrow(size);
        plu_put_entry(s->crew, b, rows->position[i], v);
    }
}

typedef struct {
    plu_size error, share;
} plu_measures;

/* The allowance for underflow is a part of the solver's, and the normwise error keeps it from excusing all rows. */
PLU_STEP plu_measures plu_measure_column(const plu_solving *s, const plu_real *b, const plu_real *x, plu_real *r) {
    const plu_crew *crew = s->crew;
    const bool single = sizeof(plu_real) == sizeof(float);
    plu_size error = plu_size_of(0), residual = error, product = error, rhs = error;
    PLU_EACH_ITEM(crew, int32_t, i, s->plan->n) {
        const int32_t position = s->plan->rows[s->transposed].position[i];
        const plu_value given = plu_get_entry(crew, b, position);
        const plu_row_sums sums = plu_sum_row(s, i, given, x);
        const plu_value left = {plu_narrow(sums.re), plu_narrow(sums.im)};
        const plu_size miss = plu_modulus_of(sums.re, sums.im), weight = 1 / sums.size,
                       load = plu_modulus_of(plu_widen(given.re), plu_widen(given.im));
        plu_put_entry(crew, r, position, left);
        error = plu_larger(error, miss / (sums.product + load + PLU_UNDERFLOW(single)));
        residual = plu_larger(residual, miss * weight);
        product = plu_larger(product, sums.product * weight);
        rhs = plu_larger(rhs, load * weight);
    }
    error = plu_crew_reduce(crew, error, false);
    residual = plu_crew_reduce(crew, residual, false);
    product = plu_crew_reduce(crew, product, false);
    rhs = plu_crew_reduce(crew, rhs, false);
    const plu_size rounding = product * ((single ? (double)FLT_EPSILON : DBL_EPSILON) / 2);
    const plu_measures measures = {plu_larger(error, plu_quotient(residual, product + rhs) / 2),
                                   plu_quotient(plu_larger(residual, rounding), rhs)};
    return measures;
}

/* `workspace` is the first entry's, for all lanes. A lane is refined for as long as its own error halves. */
PLU_STEP void plu_solve_group(const plu_crew *crew, const plu_solve_job *job, int64_t group, int64_t column,
                              plu_real *workspace) {
    const plu_batch_plan *plan = &job->part.plan;
    const plu_members m = plu_members_of(crew, &job->part, group);
    plu_solving s = {crew, plan, plu_record_of(crew, &job->part, group), false};
    const bool conjugate = job->op == PLU_CONJUGATE_TRANSPOSE;
    const plu_size zero = plu_size_of(0);
    plu_real *x = workspace + plu_first_lane(crew), *b = PLU_ENTRY(crew, x, plan->n), *r = PLU_ENTRY(crew, b, plan->n);
    plu_measures now = {plu_size_of(HUGE_VAL), zero};
    plu_size active = m.taken, first_error = zero, steps = zero;
    if (!m.any) return;
    /* A probe starts a step earlier, with A^T. If A is singular that gives its left null vector w, and a b with the
     * signs of w then leaves a residual as large as itself, since w^T r = w^T b. */
    for (int step = job->b.values ? 0 : -1;; step++) {
        s.transposed = job->op != PLU_NO_TRANSPOSE || step < 0;
        if (step <= 0) {
            if (job->b.values)
                plu_copy_in(crew, &m, (const plu_real *)job->b.values + column * job->b.ld * PLU_PARTS, job->b.stride,
                            plan->n, plan->rows[s.transposed].position, conjugate, x);
            else
                plu_pose_probe(&s, step < 0, x);
            plu_barrier(crew);
        }
        if (step == 0 && job->checked) {
            PLU_EACH_ITEM(crew, int32_t, k, plan->n) plu_put_entry(crew, b, k, plu_get_entry(crew, x, k));
            plu_barrier(crew);
        }
        plu_apply_factors_to(&s, step <= 0 ? x : r);
        if (step < 0) continue;
        if (!job->checked) break;
        if (step > 0) {
            PLU_EACH_ITEM(crew, int32_t, k, plan->n) {
                const plu_value old = plu_get_entry(crew, x, k);
                plu_put_entry(crew, x, k,
                              plu_choose(plu_narrow(active), plu_plus(old, plu_get_entry(crew, r, k)), old));
            }
            steps += active;
            plu_barrier(crew);
        }
        const plu_size before = now.error;
        now = plu_measure_column(&s, b, x, r);
        if (step == 0) first_error = now.error;
        active = PLU_PICK(now.error > job->tolerance, active, zero);
        active = PLU_PICK(now.error < before / 2, active, zero);
        if (step == job->most_steps || !plu_any(crew, active)) break;
    }
    if (job->x.values)
        plu_copy_out(crew, &m, x, plan->n, plan->rows[!s.transposed].position, conjugate,
                     (plu_real *)job->x.values + column * job->x.ld * PLU_PARTS, job->x.stride);
    for (int l = 0; l < PLU_OWN_LANES && job->checked && plu_first_item(crew, 1) == 0; l++) {
        const plu_solve_report report = {PLU_AT(now.error, l), PLU_AT(first_error, l), PLU_AT(now.share, l),
                                         PLU_AT(steps, l)};
        if (PLU_AT(m.taken, l) > 0) job->reports[column * job->part.count + m.member[l]] = report;
    }
}
