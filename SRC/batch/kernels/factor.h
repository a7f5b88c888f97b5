/* factor.h: loads and factors one group of a batch, without interchanges. Tiles are summed in registers, from the
 * columns to their left. */
#pragma once
#include "batch/kernels/steps.h"

typedef struct {
    const plu_crew *crew;
    const plu_batch_plan *plan;
    plu_real *record;
    plu_size cancellation;
} plu_factoring;

PLU_STEP plu_value plu_sum_terms(const plu_factor_job *job, const plu_members *m, int64_t k) {
    const plu_batch_plan *plan = &job->part.plan;
    const int64_t end = plan->map_start ? plan->map_start[k + 1] : k + 1;
    plu_value sum = plu_no_value();
    for (int64_t t = plan->map_start ? plan->map_start[k] : k; t < end; t++) {
        const int64_t term = plan->map_term[t];
        const plu_value v = plu_gather(m, (const plu_real *)job->values, job->stride, term / 4);
        sum = plu_plus(sum, plu_conjugate_if(term & PLU_TERM_CONJUGATE, term & PLU_TERM_NEGATE ? plu_negated(v) : v));
    }
    return sum;
}

/* The other lanes keep their A, from which they get the same factors again. */
PLU_STEP void plu_load_values(const plu_crew *crew, const plu_factor_job *job, const plu_members *m, plu_real *a) {
    const plu_batch_plan *plan = &job->part.plan;
    if (m->all && !plan->map_term) {
        plu_copy_in(crew, m, (const plu_real *)job->values, job->stride, plan->nnz, NULL, false, a);
        return;
    }
    PLU_EACH_ITEM(crew, int64_t, k, plan->nnz) {
        const plu_value v =
            plan->map_term ? plu_sum_terms(job, m, k) : plu_gather(m, (const plu_real *)job->values, job->stride, k);
        plu_put_entry(crew, a, k, plu_choose(plu_narrow(m->taken), v, plu_get_entry(crew, a, k)));
    }
}

/* Turns the entries of a tile into those that it starts from. */
PLU_STEP void plu_load_tile(const plu_factoring *f, const plu_tile_task *task, int32_t entry[][PLU_LARGEST_TILE],
                            plu_value c[][PLU_LARGEST_TILE], const int m, const int n) {
    if (task->flags & PLU_TASK_OPENS) {
        PLU_EACH(i, m) PLU_EACH(j, n) entry[i][j] = f->plan->source[entry[i][j]];
    }
    PLU_EACH(i, m) PLU_EACH(j, n) c[i][j] = plu_get_entry(f->crew, f->record, entry[i][j]);
}

/* What turns an entry of the other triangle, in the column at `position`, into L's if the plan has no L. */
PLU_STEP plu_value plu_column_scale(const plu_factoring *f, int32_t position) {
    return f->plan->symmetric ? plu_get_entry(f->crew, f->record, f->plan->pivots + position) : plu_no_value();
}

PLU_STEP plu_value plu_partner(const plu_factoring *f, plu_value stored, plu_value scale) {
    return f->plan->symmetric ? plu_product_of(plu_conjugate_if(f->plan->hermitian, stored), scale) : stored;
}

PLU_STEP void plu_apply_pivots(const plu_factoring *f, const plu_tile_task *task, const plu_real *other,
                               plu_value c[][PLU_LARGEST_TILE], const int m, const int n) {
    plu_value pivots[PLU_LARGEST_TILE][PLU_LARGEST_TILE];
    PLU_EACH(j, n) {
        PLU_EACH(k, j) pivots[j][k] = plu_get_entry(f->crew, other, task->own[j] + k);
        pivots[j][j] = plu_get_entry(f->crew, f->record, f->plan->pivots + task->pivot + j);
    }
    PLU_EACH(j, n) {
        PLU_EACH(k, j) {
            const plu_value right = plu_partner(f, pivots[j][k], pivots[k][k]);
            PLU_EACH(i, m) c[i][j] = plu_less_product(c[i][j], c[i][k], right);
        }
        if (task->flags & PLU_TASK_LOWER) {
            PLU_EACH(i, m) c[i][j] = plu_product_of(c[i][j], pivots[j][j]);
        }
    }
}

/* A tile of either triangle loses its own rows times those of the other triangle that its pivots have. */
PLU_STEP void plu_update_tile(const plu_factoring *f, const plu_tile_task *task, const int m, const int n) {
    const plu_crew *crew = f->crew;
    const int32_t base = task->flags & PLU_TASK_LOWER ? f->plan->lower : 0;
    const plu_real *own = PLU_ENTRY(crew, f->record, base), *other = PLU_ENTRY(crew, f->record, f->plan->lower - base);
    const int depth = plu_depth(m + n + 1, m * n);
    int32_t entry[PLU_LARGEST_TILE][PLU_LARGEST_TILE];
    plu_value c[PLU_LARGEST_TILE][PLU_LARGEST_TILE];
    PLU_EACH(i, m) PLU_EACH(j, n) entry[i][j] = base + task->target[i] + j;
    plu_load_tile(f, task, entry, c, m, n);
    for (plu_cursor at = plu_first_step(f->plan, task); at.left > 0;) {
        plu_value operand[PLU_DEEPEST][2 * PLU_LARGEST_TILE], scale[PLU_DEEPEST];
        PLU_EACH(u, depth) {
            plu_next_step(crew, &at, own, m, other, n);
            PLU_EACH(i, m + n) operand[u][i] = plu_get_entry(crew, at.row[i], at.column);
            scale[u] = plu_column_scale(f, at.position + at.column);
        }
        PLU_EACH(u, depth) PLU_EACH(j, n) {
            const plu_value right = plu_partner(f, operand[u][m + j], scale[u]);
            if (!plu_was_step(&at, u, depth)) continue;
            PLU_EACH(i, m) c[i][j] = plu_less_product(c[i][j], operand[u][i], right);
        }
    }
    if (task->flags & PLU_TASK_CLOSES) plu_apply_pivots(f, task, other, c, m, n);
    PLU_EACH(i, m) PLU_EACH(j, n) plu_put_entry(crew, f->record, base + task->target[i] + j, c[i][j]);
}

PLU_STEP void plu_update_rows(const plu_factoring *f, const plu_tile_task *task, const int m) {
    PLU_WITH_ORDER(task->cols, plu_update_tile, f, task, m);
}

/* A diagonal tile is held transposed: U^T below its diagonal, and L^T above. */
PLU_STEP int32_t plu_diagonal_entry(const plu_factoring *f, const plu_tile_task *task, int i, int j) {
    return i > j ? task->own[i] + j : i < j ? f->plan->lower + task->own[j] + i : f->plan->pivots + task->pivot + i;
}

PLU_STEP void plu_eliminate(plu_factoring *f, plu_value c[][PLU_LARGEST_TILE], plu_lane *size, const int n) {
    PLU_EACH(k, n) {
        if (f->plan->symmetric && f->plan->hermitian) c[k][k].im = plu_no_value().im;
        size[k] += plu_abs1_of(c[k][k]);
        c[k][k] = plu_inverse(c[k][k]);
        f->cancellation = plu_larger(f->cancellation, plu_widen(size[k] * plu_abs1_of(c[k][k])));
        PLU_EACH(j, n) if (j > k) {
            c[k][j] =
                plu_product_of(f->plan->symmetric ? plu_conjugate_if(f->plan->hermitian, c[j][k]) : c[k][j], c[k][k]);
            size[j] += plu_abs1_of(c[j][k]) * plu_abs1_of(c[k][j]);
            PLU_EACH(i, n) if (i > k) c[i][j] = plu_less_product(c[i][j], c[i][k], c[k][j]);
        }
    }
}

PLU_STEP void plu_update_diagonal(plu_factoring *f, const plu_tile_task *task, const int n) {
    const plu_crew *crew = f->crew;
    const int depth = plu_depth(2 * n + 1, n * n + n);
    plu_real *sizes = PLU_ENTRY(crew, f->record, task->target[0]);
    int32_t entry[PLU_LARGEST_TILE][PLU_LARGEST_TILE];
    plu_value c[PLU_LARGEST_TILE][PLU_LARGEST_TILE];
    plu_lane size[PLU_LARGEST_TILE];
    PLU_EACH(i, n) PLU_EACH(j, n) entry[i][j] = plu_diagonal_entry(f, task, i, j);
    plu_load_tile(f, task, entry, c, n, n);
    PLU_EACH(j, n) size[j] = plu_get_entry(crew, task->flags & PLU_TASK_OPENS ? f->record : sizes, j).re;
    for (plu_cursor at = plu_first_step(f->plan, task); at.left > 0;) {
        plu_value upper[PLU_DEEPEST][PLU_LARGEST_TILE], lower[PLU_DEEPEST][PLU_LARGEST_TILE], scale[PLU_DEEPEST];
        PLU_EACH(u, depth) {
            plu_next_step(crew, &at, f->record, n, NULL, 0);
            PLU_EACH(i, n) upper[u][i] = plu_get_entry(crew, at.row[i], at.column);
            PLU_EACH(i, n) lower[u][i] = plu_get_entry(crew, at.row[i], f->plan->lower + at.column);
            scale[u] = plu_column_scale(f, at.position + at.column);
        }
        PLU_EACH(u, depth) PLU_EACH(j, n) {
            const plu_value right = plu_partner(f, lower[u][j], scale[u]);
            if (!plu_was_step(&at, u, depth)) continue;
            size[j] += plu_abs1_of(upper[u][j]) * plu_abs1_of(right);
            PLU_EACH(i, n) c[i][j] = plu_less_product(c[i][j], upper[u][i], right);
        }
    }
    if (task->flags & PLU_TASK_CLOSES)
        plu_eliminate(f, c, size, n);
    else
        PLU_EACH(j, n) plu_write_lanes(PLU_ENTRY(crew, sizes, j), size[j]);
    PLU_EACH(i, n) PLU_EACH(j, n) {
        if (i >= j || !f->plan->symmetric) plu_put_entry(crew, f->record, plu_diagonal_entry(f, task, i, j), c[i][j]);
    }
}

PLU_STEP void plu_run_factor_tasks(plu_factoring *f) {
    const plu_task_list *list = &f->plan->factor;
    for (int32_t level = 0; level < list->levels; level++) {
        const int32_t first = list->start[level], count = list->start[level + 1] - first;
        PLU_EACH_ITEM(f->crew, int32_t, k, count) {
            const plu_tile_task task = list->tasks[first + k];
            if (task.flags & PLU_TASK_DIAGONAL)
                PLU_WITH_ORDER(task.cols, plu_update_diagonal, f, &task);
            else
                PLU_WITH_ORDER(task.rows, plu_update_rows, f, &task);
        }
        plu_barrier(f->crew);
    }
}

PLU_STEP plu_size plu_measure_asymmetry(const plu_factoring *f) {
    plu_size most = plu_size_of(0);
    PLU_EACH_ITEM(f->crew, int32_t, k, f->plan->mirror_count) {
        const plu_mirror_pair pair = f->plan->mirrors[k];
        const plu_value v = plu_get_entry(f->crew, f->record, pair.entry),
                        image = plu_conjugate_if(f->plan->hermitian, plu_get_entry(f->crew, f->record, pair.image));
        const plu_size difference = plu_widen(plu_abs1_of(plu_plus(v, plu_negated(image))));
        const plu_size first = plu_widen(plu_abs1_of(plu_get_entry(f->crew, f->record, pair.diagonal[0]))),
                       second = plu_widen(plu_abs1_of(plu_get_entry(f->crew, f->record, pair.diagonal[1]))),
                       lesser = PLU_PICK(first < second, first, second);
        most = plu_larger(most, plu_quotient(difference, plu_larger(lesser, plu_widen(plu_abs1_of(v)))));
    }
    return most;
}

/* With its rows exchanged, [a b; b* c] has the pivots b* and -determinant / b*, and the multiplier a / b*. */
PLU_STEP plu_size plu_count_negative(const plu_factoring *f) {
    const plu_size none = plu_size_of(0), one = plu_size_of(1);
    plu_size count = none;
    PLU_EACH_ITEM(f->crew, int32_t, k, f->plan->sign_count) {
        const plu_sign_block block = f->plan->signs[k];
        plu_value first = plu_get_entry(f->crew, f->record, f->plan->pivots + block.first);
        if (block.second < 0) {
            count += PLU_PICK(plu_widen(first.re) < 0, one, none);
            continue;
        }
        const plu_lane size = plu_abs1_of(first); /* so that the products keep their signs, whatever the scale */
        first.re /= size;
        first.im /= size;
        const plu_value product =
                            plu_product_of(first, plu_get_entry(f->crew, f->record, f->plan->pivots + block.second)),
                        a = plu_product_of(plu_conjugate_if(true, first),
                                           plu_get_entry(f->crew, f->record, block.multiplier));
        const plu_size if_definite = PLU_PICK(plu_widen(a.re) < 0, one + one, none);
        count += PLU_PICK(plu_widen(product.re) > 0, one, if_definite);
    }
    return count;
}

PLU_STEP void plu_factor_group(const plu_crew *crew, const plu_factor_job *job, int64_t group) {
    const plu_members m = plu_members_of(crew, &job->part, group);
    plu_factoring f = {crew, &job->part.plan, plu_record_of(crew, &job->part, group), plu_size_of(0)};
    if (!m.any) return;
    plu_load_values(crew, job, &m, PLU_ENTRY(crew, f.record, f.plan->values));
    plu_barrier(crew);
    const plu_size asymmetry = plu_crew_reduce(crew, plu_measure_asymmetry(&f), false);
    plu_run_factor_tasks(&f);
    const plu_size cancellation = plu_crew_reduce(crew, f.cancellation, false),
                   negative = plu_crew_reduce(crew, plu_count_negative(&f), true);
    for (int l = 0; l < PLU_OWN_LANES && plu_first_item(crew, 1) == 0; l++) {
        const plu_factor_report report = {PLU_AT(cancellation, l), PLU_AT(asymmetry, l), PLU_AT(negative, l)};
        if (PLU_AT(m.taken, l) > 0) job->reports[m.member[l]] = report;
    }
}
