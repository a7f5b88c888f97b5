/* stencils.h: what the kernels that compute an operator's weights have in common. A team takes a row.
 *
 * An operator is a list of summands. Those that join the same input to the same output form a block, with one array
 * of weights. A pass serves all summands of some orders of differentiation with one factorization for each row.
 * The normal derivatives of each output have a pass to themselves, since their stencils are made one-sided. */
#pragma once
#include "meshless/kernels/neighbors.h"

enum { PLU_MAX_COMPONENTS = 16 };
/* After the plu_boundary_kind: the row of a ghost in a component without a flux, which makes it continue the others. */
enum { PLU_CONTINUED = PLU_ROBIN + 1, PLU_ROW_KINDS };
typedef enum {
    PLU_STENCIL_FOUND,
    PLU_STENCIL_TOO_FEW,
    PLU_STENCIL_DEGENERATE,
    PLU_STENCIL_NOT_FINITE
} plu_stencil_fault;

/* factor * coefficients * a derivative, in the rows of one kind. */
typedef struct {
    double factor;
    int32_t output, input, kind;
    int32_t coefficient[2]; /* columns of the operator's coefficients, or -1 */
    int32_t order;          /* the sum of the counts */
    uint8_t derivative[PLU_MAX_DIMENSION];
} plu_summand;

/* A summand's place in a pass. */
typedef struct {
    plu_summand summand;
    int32_t block, side; /* a pass has one right side for each block in it */
    int32_t monomial;    /* the one whose powers are the derivative's counts */
} plu_pass_term;

/* An earlier monomial, or 1 for a parent of -1, times a coordinate, or times 1 for an axis of -1. */
typedef struct {
    int32_t parent, axis;
} plu_monomial;

/* What a built operator's kernels read. */
typedef struct {
    plu_positions points, centers; /* the same, unless the rows are queries */
    double period[PLU_MAX_DIMENSION];
    bool own; /* the rows are points of the cloud */
    int64_t rows, pairs;
    const int64_t *start;
    const int32_t *neighbor;
    const int32_t *kind;       /* `rows` for each output; NULL if all are interior */
    double *weight, *diagonal; /* `pairs` and `rows` for each block */
    int outputs, inputs;
    int16_t block[PLU_MAX_COMPONENTS][PLU_MAX_COMPONENTS]; /* by output and input; -1 for none */
} plu_stencil_set;

PLU_KERNEL int plu_kind_at(const plu_stencil_set *set, int64_t row, int output) {
    return set->kind ? set->kind[output * set->rows + row] : PLU_INTERIOR;
}

PLU_KERNEL bool plu_is_flux(int kind) { return kind == PLU_NEUMANN || kind == PLU_ROBIN; }

/* Along one axis, from the row's centre to a point. */
PLU_KERNEL double plu_offset_to(const plu_stencil_set *set, int64_t row, int64_t point, int a) {
    return plu_offset(set->points.x[a * set->points.count + point], set->centers.x[a * set->centers.count + row],
                      set->period[a]);
}

typedef struct {
    plu_stencil_set set;
    int64_t first; /* the row of item 0 */
    const double *coefficients;
    const plu_pass_term *terms; /* sorted by side */
    const plu_monomial *monomials;
    int term_count, sides, monomial_count;
    int flux;     /* the output whose normal derivatives the terms are, or -1 */
    int order;    /* DC-PSE: of the derivatives. RBF-FD: the odd power of r */
    double sign;  /* a diagonal is this times the sum of the row's weights */
    double width; /* DC-PSE: the scale over the mean distance */
    double tolerance;
    double *scale;
    int32_t *fault; /* a plu_stencil_fault for each row */
    uint64_t *first_fault;
} plu_pass_job;
typedef plu_pass_job plu_identity_job, plu_dcpse_job, plu_dcpse_fluxes_job, plu_rbffd_job;

PLU_KERNEL double plu_term_factor(const plu_pass_job *job, const plu_summand *summand, int64_t row) {
    if (plu_kind_at(&job->set, row, summand->output) != summand->kind) return 0;
    double factor = summand->factor;
    for (int k = 0; k < 2; k++)
        if (summand->coefficient[k] >= 0) factor *= job->coefficients[summand->coefficient[k] * job->set.rows + row];
    return factor;
}

/* In a pass of fluxes: how far a point, whose offsets are `step` apart, lies beyond the row's tangent plane. The terms'
 * first coefficients hold the normal. */
PLU_KERNEL double plu_beyond_tangent(const plu_pass_job *job, int64_t row, const double *z, int step) {
    double height = 0, squared = 0;
    for (int t = 0; t < job->term_count; t++) {
        const plu_summand *s = &job->terms[t].summand;
        if (s->kind != plu_kind_at(&job->set, row, job->flux) || s->coefficient[0] < 0) continue;
        double normal = job->coefficients[s->coefficient[0] * job->set.rows + row];
        for (int a = 0; a < job->set.points.dimension; a++) height += normal * s->derivative[a] * z[a * step];
        squared += normal * normal;
    }
    return height > 0 && squared > 0 ? height / sqrt(squared) : 0;
}

PLU_KERNEL void plu_refuse_row(const plu_pass_job *job, int64_t row, plu_stencil_fault fault) {
    job->fault[row] = (int32_t)fault;
    plu_atomic_max(job->first_fault, plu_tally_first(row));
}

/* Whether the row needs this pass, and has the neighbours for it. */
PLU_KERNEL bool plu_row_takes_part(const plu_pass_job *job, int64_t row, int points, const plu_team *team) {
    bool needed = false;
    for (int t = 0; t < job->term_count && !needed; t++)
        needed = plu_term_factor(job, &job->terms[t].summand, row) != 0;
    if (needed && points < job->monomial_count && plu_team_leads(team)) plu_refuse_row(job, row, PLU_STENCIL_TOO_FEW);
    return needed && points >= job->monomial_count;
}

/* The summand's factor times counts! / scale^order: what it makes of its own monomial in the scaled offsets. */
PLU_KERNEL double plu_term_moment(const plu_pass_job *job, const plu_summand *summand, int64_t row, double scale) {
    double moment = plu_term_factor(job, summand, row);
    for (int a = 0; a < job->set.points.dimension; a++)
        for (int k = 1; k <= summand->derivative[a]; k++) moment *= k / scale;
    return moment;
}

/* For one point: values[j * ld] = first * monomial j of z, whose coordinates are `step` apart. */
PLU_KERNEL void plu_monomials_at(const plu_pass_job *job, double first, const double *z, int step, double *values,
                                 int ld) {
    for (int j = 0; j < job->monomial_count; j++) {
        plu_monomial m = job->monomials[j];
        values[j * ld] = (m.parent < 0 ? first : values[m.parent * ld]) * (m.axis < 0 ? 1 : z[m.axis * step]);
    }
}

PLU_KERNEL void plu_add_weights(const plu_pass_job *job, int64_t row, int block, int n, const double *w,
                                const plu_team *team) {
    double *weight = job->set.weight + block * job->set.pairs + job->set.start[row], sum = 0;
    PLU_SHARE(team, i, 0, n) {
        weight[i] += w[i];
        sum += w[i];
    }
    sum = plu_team_sum(team, sum);
    if (!plu_team_leads(team)) return;
    job->set.diagonal[block * job->set.rows + row] += job->sign * sum;
    if (!(fabs(sum) < INFINITY)) plu_refuse_row(job, row, PLU_STENCIL_NOT_FINITE);
}

/* Item: a row. Summands without a derivative, on the cloud's own points. */
PLU_KERNEL void plu_identity(const plu_pass_job *job, int64_t item) {
    int64_t row = job->first + item;
    for (int t = 0; t < job->term_count; t++) {
        double factor = plu_term_factor(job, &job->terms[t].summand, row);
        job->set.diagonal[job->terms[t].block * job->set.rows + row] += factor;
        if (!(fabs(factor) < INFINITY)) plu_refuse_row(job, row, PLU_STENCIL_NOT_FINITE);
    }
}
