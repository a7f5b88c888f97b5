/* solve.h: solves one column for one group of a batch, and refines each lane for as long as that helps it.
 * For A^H, b and x are conjugated and the equation is that of A^T. */
#pragma once
#include "batch/kernels/residual.h"

/* Steps that gain little, while only small rows miss. */
enum { PLU_PATIENCE = 5 };

/* The power of i that turns y nearest to the positive reals. */
PLU_STEP void plu_note_turns(const plu_crew *crew, const plu_right_side *b, int64_t position, plu_value y) {
    const plu_lane re = PLU_ABS(y.re), im = PLU_ABS(y.im);
    for (int l = 0; l < PLU_OWN_LANES; l++)
        b->turns[position * plu_lanes_of(crew) + l] =
            PLU_AT(im, l) > PLU_AT(re, l) ? (PLU_AT(y.im, l) < 0 ? 1 : 3) : (PLU_AT(y.re, l) < 0 ? 2 : 0);
}

/* Gives each row of x the row's size, times an arbitrary number, or else turned against the x that is there. */
PLU_STEP void plu_pose_probe(const plu_solving *s, const plu_right_side *b, bool arbitrary, plu_real *x) {
    const plu_batch_rows *rows = &s->plan->rows[s->transposed];
    const plu_real *values = PLU_ENTRY(s->crew, s->record, s->plan->values);
    PLU_EACH_ITEM(s->crew, int32_t, i, s->plan->n) {
        const int32_t position = rows->position[i];
        plu_size size = plu_size_of(0);
        plu_value v = plu_no_value();
        PLU_OVERLAP for (int32_t p = rows->start[i]; p < rows->start[i + 1]; p++) {
            const plu_value a = plu_get_entry(s->crew, values, rows->entry ? rows->entry[p] : p);
            size += plu_widen(plu_abs1_of(a)) * rows->unit[rows->unknown[p]];
        }
        if (arbitrary) {
            uint64_t bits = 0, unused = 0;
            plu_fingerprint_add(&bits, &unused, i, 0);
            v.re = plu_narrow(size * ((bits & 1 ? 1 : -1) * (0.5 + (double)(bits >> 11) * 0x1p-54)));
        } else {
            plu_note_turns(s->crew, b, position, plu_get_entry(s->crew, x, position));
            v = plu_probe_entry(s->crew, b, position, size);
        }
        plu_put_entry(s->crew, x, position, v);
    }
}

typedef struct {
    plu_measures now;
    plu_size active, patience, steps;
} plu_refinement;

/* The rules of solver/refine.c and repair.c: an error has to halve, until only rows far below the largest miss. From
 * then on, progress shows in the largest of their residuals. */
PLU_STEP void plu_judge_step(plu_refinement *state, plu_measures next, double target) {
    const plu_size zero = plu_size_of(0), one = plu_size_of(1);
    const plu_size halves = PLU_PICK(next.error < state->now.error / 2, one, zero) +
                            PLU_PICK(next.normwise < state->now.normwise / 2, one, zero),
                   cost = PLU_PICK(next.stored < PLU_CANCELLED_SHARE * state->now.stored, zero, one);
    state->patience -= PLU_PICK(next.normwise <= target, cost, zero);
    const plu_size hope = PLU_PICK(next.normwise <= target, state->patience, halves);
    state->active = PLU_PICK((next.error > target) & (hope > 0), state->active, zero);
    state->now = next;
}

/* Where only small rows miss, an entry that cancels was noise in place of a zero, and zeros take no further noise. */
PLU_STEP void plu_correct(const plu_solving *s, const plu_refinement *state, double target, const plu_real *dx,
                          plu_real *x) {
    const plu_size zero = plu_size_of(0), one = plu_size_of(1);
    const plu_size small = PLU_PICK(state->now.normwise <= target, one, zero),
                   noise = state->now.stored * (sizeof(plu_real) == sizeof(float) ? 0x1p-15 : 0x1p-35);
    PLU_EACH_ITEM(s->crew, int32_t, k, s->plan->n) {
        const plu_value old = plu_get_entry(s->crew, x, k), next = plu_plus(old, plu_get_entry(s->crew, dx, k));
        const plu_size before = plu_widen(plu_abs1_of(old)),
                       least = PLU_PICK(before == 0, noise * s->plan->rows[s->transposed].unit[k],
                                        before * PLU_CANCELLED_SHARE),
                       dropped = PLU_PICK(plu_widen(plu_abs1_of(next)) < least, small, zero);
        const plu_value corrected = plu_choose(plu_narrow(dropped), plu_no_value(), next);
        plu_put_entry(s->crew, x, k, plu_choose(plu_narrow(state->active), corrected, old));
    }
    plu_barrier(s->crew);
}

/* A probe starts a step earlier, with A^T. If A is singular that gives its left null vector w, and a b with the signs
 * of w then leaves a residual as large as itself, since w^T r = w^T b. */
PLU_STEP void plu_solve_group(const plu_crew *crew, const plu_solve_job *job, int64_t group, int64_t column,
                              plu_real *workspace) {
    const plu_batch_plan *plan = &job->part.plan;
    const plu_members m = plu_members_of(crew, &job->part, group);
    const plu_size zero = plu_size_of(0), huge = plu_size_of(HUGE_VAL);
    plu_solving s = {crew, plan, plu_record_of(crew, &job->part, group), false};
    plu_real *x = workspace + plu_first_lane(crew), *r = PLU_ENTRY(crew, x, plan->n);
    const plu_right_side b = {
        &m, job->b.values ? (const plu_real *)job->b.values + column * job->b.ld * PLU_PARTS : NULL, job->b.stride,
        job->op == PLU_CONJUGATE_TRANSPOSE, (uint8_t *)PLU_ENTRY(crew, workspace, 2 * plan->n) + plu_first_lane(crew)};
    plu_refinement state = {{huge, huge, zero, huge}, m.taken, plu_size_of(PLU_PATIENCE), zero};
    plu_size first_error = zero;
    if (!m.any) return;
    for (int step = job->b.values ? 0 : -1;; step++) {
        s.transposed = job->op != PLU_NO_TRANSPOSE || step < 0;
        if (step <= 0) {
            if (b.values)
                plu_copy_in(crew, &m, b.values, b.stride, plan->n, plan->rows[s.transposed].position, b.conjugate, x);
            else
                plu_pose_probe(&s, &b, step < 0, x);
            plu_barrier(crew);
        }
        plu_apply_factors_to(&s, step <= 0 ? x : r);
        if (step < 0) continue;
        if (!job->checked) break;
        if (step > 0) plu_correct(&s, &state, job->target, r, x);
        if (step > 0) state.steps += state.active;
        plu_judge_step(&state, plu_measure_column(&s, job->target / 4, &b, x, r), job->target);
        if (step == 0) first_error = state.now.error;
        if (step == job->most_steps || !plu_any(crew, state.active)) break;
    }
    if (job->x.values)
        plu_copy_out(crew, &m, x, plan->n, plan->rows[!s.transposed].position, b.conjugate,
                     (plu_real *)job->x.values + column * job->x.ld * PLU_PARTS, job->x.stride);
    for (int l = 0; l < PLU_OWN_LANES && job->checked && plu_first_item(crew, 1) == 0; l++) {
        const plu_solve_report report = {PLU_AT(state.now.error, l), PLU_AT(first_error, l), PLU_AT(state.now.share, l),
                                         PLU_AT(state.steps, l)};
        if (PLU_AT(m.taken, l) > 0) job->reports[column * job->part.count + m.member[l]] = report;
    }
}
