/* fields.h: kernels that use an operator's weights: on fields and on monomials. */
#pragma once
#include "meshless/kernels/stencils.h"

/* Item: a row from `first` on, for all outputs and fields. A team takes it. */
typedef struct {
    plu_stencil_set set;
    plu_strided in, out;
    int64_t first, fields;
} plu_apply_job;

PLU_KERNEL void plu_apply(const plu_apply_job *job, int64_t item, const plu_team *team) {
    const plu_stencil_set *set = &job->set;
    int64_t row = job->first + item, start = set->start[row];
    int n = (int)(set->start[row + 1] - start);
    for (int64_t f = 0; f < job->fields; f++)
        for (int output = 0; output < set->outputs; output++) {
            double sum = 0;
            for (int input = 0; input < set->inputs; input++) {
                int64_t block = set->block[output][input], col = f * set->inputs + input;
                if (block < 0) continue;
                const double *weight = set->weight + block * set->pairs + start;
                PLU_SHARE(team, i, 0, n) sum += weight[i] * plu_strided_at(&job->in, set->neighbor[start + i], col);
                if (set->own && plu_team_leads(team))
                    sum += set->diagonal[block * set->rows + row] * plu_strided_at(&job->in, row, col);
            }
            sum = plu_team_sum(team, sum);
            if (plu_team_leads(team)) plu_strided_put(&job->out, item, f * set->outputs + output, sum);
        }
}

/* Item: an interior row. Tallies the greatest moment, then the greatest negated one. */
typedef struct {
    plu_stencil_set set;
    int64_t first;
    int output, block, power[PLU_MAX_DIMENSION];
    uint64_t *tally;
} plu_moment_job;

PLU_KERNEL void plu_moment(const plu_moment_job *job, int64_t item) {
    int64_t row = job->first + item;
    const plu_stencil_set *set = &job->set;
    if (plu_kind_at(set, row, job->output) != PLU_INTERIOR) return;
    double sum = set->diagonal[job->block * set->rows + row];
    for (int a = 0; a < set->points.dimension; a++) sum = job->power[a] ? 0 : sum;
    for (int64_t k = set->start[row]; k < set->start[row + 1]; k++) {
        double term = set->weight[job->block * set->pairs + k];
        for (int a = 0; a < set->points.dimension; a++)
            for (int i = 1; i <= job->power[a]; i++) term *= plu_offset_to(set, row, set->neighbor[k], a) / i;
        sum += term;
    }
    plu_atomic_max(job->tally, plu_tally_real(sum));
    plu_atomic_max(job->tally + 1, plu_tally_real(-sum));
}

/* One item: a row's weights and support, into two columns of zeros. */
typedef struct {
    plu_stencil_set set;
    int64_t row, block;
    double *field;
} plu_spread_stencil_job;

PLU_KERNEL void plu_spread_stencil(const plu_spread_stencil_job *job, int64_t item) {
    const plu_stencil_set *set = &job->set;
    double *support = job->field + set->points.count;
    int64_t row = job->row + item;
    for (int64_t k = set->start[row]; k < set->start[row + 1]; k++) {
        job->field[set->neighbor[k]] = set->weight[job->block * set->pairs + k];
        support[set->neighbor[k]] = 1;
    }
    if (set->own) {
        job->field[row] = set->diagonal[job->block * set->rows + row];
        support[row] = 1;
    }
}
