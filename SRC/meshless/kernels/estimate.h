/* estimate.h: kernels that estimate the discretization error. With a second, more accurate operator B, the error of
 * A x = b is about A^-1 (B - A) x. */
#pragma once
#include "meshless/kernels/equations.h"

/* Item: an equation, or a constraint. `x` and `defect` have a column for each field. */
typedef struct {
    plu_system_job system;
    const double *weight, *diagonal; /* B's */
    const double *source;            /* A's less B's, in the layout of the given field; may be NULL */
    plu_strided x, defect;
} plu_defect_job;

PLU_KERNEL void plu_defect(const plu_defect_job *job, int64_t equation) {
    const plu_stencil_set *set = &job->system.set;
    int components = job->system.components, output = (int)(equation % components);
    int64_t row = equation / components;
    bool checked = row < set->rows && plu_kind_at(set, row, output) != PLU_CONTINUED;
    for (int64_t f = 0; f < job->system.fields; f++) {
        double sum = checked && job->source ? job->source[(f * components + output) * set->rows + row] : 0;
        for (int input = 0; input < components && checked; input++) {
            int64_t block = set->block[output][input], at = block * set->rows + row;
            if (block < 0) continue;
            sum += (job->diagonal[at] - set->diagonal[at]) * plu_strided_at(&job->x, row * components + input, f);
            for (int64_t k = set->start[row]; k < set->start[row + 1]; k++)
                sum += (job->weight[block * set->pairs + k] - set->weight[block * set->pairs + k]) *
                       plu_strided_at(&job->x, (int64_t)set->neighbor[k] * components + input, f);
        }
        plu_strided_put(&job->defect, equation, f, job->system.row_scale[equation] * sum);
    }
}

/* Item: an unknown of the cloud's points. Raises a word for each field to the largest modulus, with the unknown's
 * number in place of its last 31 bits. */
typedef struct {
    plu_strided x;
    int64_t fields;
    uint64_t *peaks;
} plu_peaks_job;

PLU_KERNEL void plu_peaks(const plu_peaks_job *job, int64_t i) {
    for (int64_t f = 0; f < job->fields; f++) {
        double size = fabs(plu_strided_at(&job->x, i, f));
        plu_atomic_max(job->peaks + f, plu_tally_real(size < INFINITY ? size : INFINITY) >> 31 << 31 | (uint64_t)i);
    }
}

/* Item: an unknown, which gets the value of a wave about as long as the cloud, plus any error. */
typedef struct {
    plu_positions points;
    double lower[3], frequency[3];
    int components;
    plu_strided x, error; /* the second may have no values */
} plu_wave_job;

PLU_KERNEL void plu_wave(const plu_wave_job *job, int64_t i) {
    int64_t p = i / job->components;
    double phase = 0.3 + (double)(i % job->components);
    for (int a = 0; a < 3 && p < job->points.count; a++)
        phase += job->frequency[a] * (job->points.x[a * job->points.count + p] - job->lower[a]);
    plu_strided_put(&job->x, i, 0,
                    (p < job->points.count ? sin(phase) : 0) +
                        (job->error.values ? plu_strided_at(&job->error, i, 0) : 0));
}
