/* weights.h: the weights that free a residual from the units of its rows: one over each row's largest entry.
 * A multiplier, such as a pressure, has units of its own, so its column does not count: at a low viscosity it would
 * hide the viscous terms. Nor does a fixed unknown, which may be a pinned pressure, count in an ordinary row. */
#pragma once
#include "vanka/kernels/jobs.h"
#include "vanka/kernels/stored.h"

enum { PLU_ORDINARY_UNKNOWN, PLU_FIXED_UNKNOWN, PLU_MULTIPLIER };

PLU_KERNEL double plu_entry_size(const plu_weigh_job *job, int64_t k) {
    const plu_stored *entry = (const plu_stored *)job->a.values + k * job->parts;
    return fmax(fabs((double)entry[0]), fabs((double)entry[job->parts - 1]));
}

PLU_KERNEL void plu_classify_unknown(const plu_weigh_job *job, int64_t i) {
    bool diagonal = false, coupled = false;
    for (int64_t k = job->a.start[i]; k < job->a.start[i + 1]; k++)
        if (plu_entry_size(job, k) > 0) *(job->a.col[k] == i ? &diagonal : &coupled) = true;
    if (!diagonal || i >= job->first_pressure)
        job->kind[i] = PLU_MULTIPLIER;
    else
        job->kind[i] = coupled ? PLU_ORDINARY_UNKNOWN : PLU_FIXED_UNKNOWN;
}

PLU_KERNEL void plu_weigh_row(const plu_weigh_job *job, int64_t i) {
    int last_counted = job->kind[i] == PLU_ORDINARY_UNKNOWN ? PLU_ORDINARY_UNKNOWN : PLU_FIXED_UNKNOWN;
    double counted = 0, all = 0;
    for (int64_t k = job->a.start[i]; k < job->a.start[i + 1]; k++) {
        all = fmax(all, plu_entry_size(job, k));
        if (job->kind[job->a.col[k]] <= last_counted) counted = fmax(counted, plu_entry_size(job, k));
    }
    job->weight[i] = plu_weight_for(counted > 0 ? counted : all);
}
