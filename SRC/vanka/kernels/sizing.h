/* sizing.h: the steps of a plu_sizing_job. Numbers that are not negative are ordered like their bits. */
#pragma once
#include "vanka/kernels/weights.h"

#include <string.h>

PLU_KERNEL void plu_raise_to(uint64_t *most, double x) {
    uint64_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    if (x > 0) plu_atomic_max(most, bits);
}

PLU_KERNEL double plu_raised(const uint64_t *most) {
    double x = 0;
    memcpy(&x, most, sizeof x);
    return x;
}

PLU_KERNEL double plu_large_unit(const plu_sizing_job *job, int64_t j) {
    return job->unit[j] < job->large * plu_raised(job->largest) ? 0 : job->unit[j];
}

PLU_KERNEL void plu_gather_size(const plu_sizing_job *job, int64_t i) {
    const plu_stored *entry = (const plu_stored *)job->vector + i * job->rows.parts;
    const double modulus = job->rows.parts == 1 ? fabs((double)entry[0]) : hypot((double)entry[0], (double)entry[1]);
    job->sizes[i] = job->sizes[i] == 0 ? modulus : hypot(job->sizes[i], modulus);
    if (job->sizes == job->unit) plu_raise_to(job->largest, job->sizes[i]);
}

PLU_KERNEL void plu_sum_terms(const plu_sizing_job *job, int64_t i) {
    const plu_csr *a = &job->rows.a;
    double terms = 0, leading = 0;
    for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
        terms += plu_entry_size(&job->rows, k) * job->unit[a->col[k]];
        leading += plu_entry_size(&job->rows, k) * plu_large_unit(job, a->col[k]);
    }
    job->terms[i] = terms;
    job->leading[i] = leading;
}

/* Rows of small unknowns alone may hold nothing but noise, and so may those that a large one enters by a rounding
 * error in place of a zero. The others count, and get the weights that bring their terms up to the level. */
PLU_KERNEL void plu_reweigh_row(const plu_sizing_job *job, int64_t i) {
    const double level = plu_raised(job->level), terms = fmax(job->terms[i], job->leading[i]);
    const bool counts = job->rows.weight[i] * job->leading[i] > 8 * PLU_STORED_EPSILON * level;
    plu_stored *entry = (plu_stored *)job->vector + i * job->rows.parts;
    job->by_solution[i] = counts ? plu_weight_for(terms / level) : job->rows.weight[i];
    for (int part = 0; part < job->rows.parts; part++)
        entry[part] = (plu_stored)(counts ? (double)entry[part] / terms : 0);
}

PLU_KERNEL void plu_size_row(const plu_sizing_job *job, int64_t i) {
    switch (job->step) {
    case PLU_GATHER_SIZES: plu_gather_size(job, i); break;
    case PLU_INVERT_SIZES: job->sizes[i] = plu_weight_for(job->sizes[i]); break;
    case PLU_DROP_SMALL: job->unit[i] = plu_large_unit(job, i); break;
    case PLU_SUM_TERMS: plu_sum_terms(job, i); break;
    case PLU_FIND_LEVEL: plu_raise_to(job->level, job->rows.weight[i] * job->terms[i]); break;
    case PLU_REWEIGH: plu_reweigh_row(job, i); break;
    }
}
