/* residual.h: measures a solution for one group of a batch, as the solver's kernel of that name does. */
#pragma once
#include "batch/kernels/sweeps.h"

/* A row's terms are summed in runs of this many, and the runs with compensation. */
enum { PLU_PLAIN_RUN = 32 };

/* A column of the members' arrays, or a probe's: each row's size times 1, i, -1 or -i. */
typedef struct {
    const plu_members *members;
    const plu_real *values; /* NULL in a probe */
    int64_t stride;
    bool conjugate;
    uint8_t *turns; /* the power of i, for each position and lane, from the thread's first lane on */
} plu_right_side;

PLU_STEP plu_value plu_probe_entry(const plu_crew *crew, const plu_right_side *b, int64_t position, plu_size size) {
    plu_value v = plu_no_value();
    for (int l = 0; l < PLU_OWN_LANES; l++) {
        const int turns = b->turns[position * plu_lanes_of(crew) + l];
        const plu_real part = (plu_real)(turns < 2 ? PLU_AT(size, l) : -PLU_AT(size, l));
        PLU_AT(v.re, l) = turns % 2 ? 0 : part;
        if (PLU_COMPLEX) PLU_AT(v.im, l) = turns % 2 ? part : 0;
    }
    return v;
}

/* Of one row, in double. */
typedef struct {
    plu_size re, im;  /* -A x */
    plu_size product; /* |A| |x| */
    plu_size size;    /* |A| times the unknowns' units */
} plu_row_sums;

PLU_STEP void plu_add_compensated(plu_size *sum, plu_size *lost, plu_size next) {
    const plu_size before = *sum;
    *sum += next;
    *lost += (before - (*sum - (*sum - before))) + (next - (*sum - before));
}

PLU_STEP plu_row_sums plu_sum_row(const plu_solving *s, int32_t i, const plu_real *x) {
    const plu_batch_rows *rows = &s->plan->rows[s->transposed];
    const plu_real *values = PLU_ENTRY(s->crew, s->record, s->plan->values);
    const plu_size zero = plu_size_of(0);
    const int32_t end = rows->start[i + 1];
    plu_row_sums sums = {zero, zero, zero, zero};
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

/* Outside the first, rows count by the inverses of their sizes. */
typedef struct {
    plu_size error, normwise; /* backward errors */
    plu_size share;           /* see plu_solve_report */
    plu_size stored;          /* the largest residual that is not negligible */
} plu_measures;

/* r is stored as zero in the rows whose error is negligible. The allowance for underflow is a part of the solver's, and
 * the normwise error keeps it from excusing all rows. */
PLU_STEP plu_measures plu_measure_column(const plu_solving *s, double negligible, const plu_right_side *b,
                                         const plu_real *x, plu_real *r) {
    const plu_crew *crew = s->crew;
    const bool single = sizeof(plu_real) == sizeof(float);
    const plu_size zero = plu_size_of(0);
    plu_size error = zero, residual = zero, stored = zero, product = zero, rhs = zero;
    PLU_EACH_ITEM(crew, int32_t, i, s->plan->n) {
        const int32_t position = s->plan->rows[s->transposed].position[i];
        plu_value given = plu_no_value();
        if (b->values) given = plu_conjugate_if(b->conjugate, plu_gather(b->members, b->values, b->stride, i));
        plu_row_sums sums = plu_sum_row(s, i, x);
        if (!b->values) given = plu_probe_entry(crew, b, position, sums.size);
        sums.re += plu_widen(given.re);
        sums.im += plu_widen(given.im);
        const plu_size miss = plu_modulus_of(sums.re, sums.im), weight = 1 / sums.size,
                       load = plu_modulus_of(plu_widen(given.re), plu_widen(given.im)),
                       own = miss / (sums.product + load + PLU_UNDERFLOW(single)),
                       kept = PLU_PICK(own > negligible, plu_size_of(1), zero);
        const plu_value left = {plu_narrow(kept * sums.re), plu_narrow(kept * sums.im)};
        plu_put_entry(crew, r, position, left);
        error = plu_larger(error, own);
        residual = plu_larger(residual, miss * weight);
        stored = plu_larger(stored, kept * miss * weight);
        product = plu_larger(product, sums.product * weight);
        rhs = plu_larger(rhs, load * weight);
    }
    error = plu_crew_reduce(crew, error, false);
    residual = plu_crew_reduce(crew, residual, false);
    product = plu_crew_reduce(crew, product, false);
    rhs = plu_crew_reduce(crew, rhs, false);
    const plu_size rounding = product * ((single ? (double)FLT_EPSILON : DBL_EPSILON) / 2),
                   normwise = plu_quotient(residual, product + rhs);
    const plu_measures measures = {plu_larger(error, normwise / 2), normwise,
                                   plu_quotient(plu_larger(residual, rounding), rhs),
                                   plu_crew_reduce(crew, stored, false)};
    return measures;
}
