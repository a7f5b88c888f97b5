/* equations.h: kernels that make a linear system of an operator's weights. */
#pragma once
#include "meshless/kernels/stencils.h"

/* Item: a point's kind of row. Tallies the first that is no kind, then the first that needs a normal and lacks it. */
typedef struct {
    const int32_t *kind;
    const double *normal; /* may be NULL */
    int64_t rows;
    int dimension;
    uint64_t *tally;
} plu_check_boundary_job;

PLU_KERNEL void plu_check_boundary(const plu_check_boundary_job *job, int64_t row) {
    int32_t kind = job->kind[row];
    bool directed = false;
    for (int a = 0; job->normal && a < job->dimension; a++) directed |= job->normal[a * job->rows + row] != 0;
    if (kind < PLU_INTERIOR || kind > PLU_ROBIN) plu_atomic_max(job->tally, plu_tally_first(row));
    if (plu_is_flux(kind) && !directed) plu_atomic_max(job->tally + 1, plu_tally_first(row));
}

/* The square system of an operator on its own points. Component c of point p is unknown p * components + c. */
typedef struct {
    plu_stencil_set set;
    int64_t points; /* of the cloud, which come before the ghosts */
    int components, means;
    int mean_of[PLU_MAX_COMPONENTS]; /* the number of the component's constraint, or -1 */
    /* Bit i: rows of this output and kind hold input i at their own point, or at their neighbours too. */
    uint16_t at_center[PLU_MAX_COMPONENTS][PLU_ROW_KINDS], at_neighbors[PLU_MAX_COMPONENTS][PLU_ROW_KINDS];
    bool eliminate; /* the columns of Dirichlet unknowns go to the right side */
    int64_t *start;
    int32_t *col;
    plu_strided values;
    double *row_scale;
    uint64_t *anchored; /* word c is raised if a constant in component c does not vanish from every row */
    plu_strided given, side;
    int64_t fields;
} plu_system_job;
typedef plu_system_job plu_count_equation_job, plu_fill_equation_job, plu_fill_mean_job, plu_right_side_job;

PLU_KERNEL bool plu_is_eliminated(const plu_system_job *job, int64_t point, int component) {
    return job->eliminate && point < job->set.rows && plu_kind_at(&job->set, point, component) == PLU_DIRICHLET;
}

/* Writes an equation's entries at one point, if there is a place `at` for them, and returns how many there are. */
PLU_KERNEL int plu_entries_at(const plu_system_job *job, int64_t equation, unsigned inputs, int64_t point,
                              const double *weight, int64_t step, int64_t at) {
    int count = 0, output = (int)((uint32_t)equation % (uint32_t)job->components);
    for (int input = 0; input < job->components; input++) {
        int64_t col = point * job->components + input;
        if (!(inputs >> input & 1) || (col != equation && plu_is_eliminated(job, point, input))) continue;
        if (at >= 0) {
            job->col[at + count] = (int32_t)col;
            plu_strided_put(&job->values, at + count, 0,
                            job->row_scale[equation] * weight[job->set.block[output][input] * step]);
        }
        count++;
    }
    return count;
}

/* The entries of an equation by ascending column; written from `at` on, unless that is negative. */
PLU_KERNEL int64_t plu_visit_equation(const plu_system_job *job, int64_t equation, int64_t at) {
    const plu_stencil_set *set = &job->set;
    int64_t row = equation / job->components, count = 0, k = set->start[row];
    int output = (int)(equation % job->components), kind = plu_kind_at(set, row, output);
    unsigned near = job->at_neighbors[output][kind], center = job->at_center[output][kind];
    int64_t end = near ? set->start[row + 1] : k;
    for (bool passed = false; k < end || !passed;) {
        bool own = !passed && (k == end || set->neighbor[k] > row);
        count += plu_entries_at(job, equation, own ? center : near, own ? row : set->neighbor[k],
                                own ? set->diagonal + row : set->weight + k, own ? set->rows : set->pairs,
                                at < 0 ? at : at + count);
        passed |= own;
        k += !own;
    }
    if (job->mean_of[output] < 0 || kind != PLU_INTERIOR) return count;
    if (at >= 0) {
        job->col[at + count] = (int32_t)(set->points.count * job->components + job->mean_of[output]);
        plu_strided_put(&job->values, at + count, 0, job->row_scale[equation]);
    }
    return count + 1;
}

/* The largest entry of an equation. Notes the components whose constants it does not annihilate. */
PLU_KERNEL double plu_equation_size(const plu_system_job *job, int64_t row, int output) {
    const plu_stencil_set *set = &job->set;
    double largest = job->mean_of[output] >= 0 && plu_kind_at(set, row, output) == PLU_INTERIOR;
    for (int input = 0; input < job->components; input++) {
        int64_t block = set->block[output][input];
        if (block < 0) continue;
        double sum = set->diagonal[block * set->rows + row], size = fabs(sum);
        largest = size > largest ? size : largest;
        for (int64_t k = set->start[row]; k < set->start[row + 1]; k++) {
            double weight = set->weight[block * set->pairs + k];
            sum += weight;
            size += fabs(weight);
            largest = fabs(weight) > largest ? fabs(weight) : largest;
        }
        if (fabs(sum) > 1e-14 * size) plu_atomic_max(job->anchored + input, 1);
    }
    return largest;
}

/* Item: an equation or, after them, a constraint. */
PLU_KERNEL void plu_count_equation(const plu_system_job *job, int64_t equation) {
    bool constraint = equation >= job->set.rows * job->components;
    double size =
        constraint ? 1 : plu_equation_size(job, equation / job->components, (int)(equation % job->components));
    job->row_scale[equation] = size > 0 ? 1 / size : 1;
    job->start[equation] = constraint ? job->points : plu_visit_equation(job, equation, -1);
}

PLU_KERNEL void plu_fill_equation(const plu_system_job *job, int64_t equation) {
    plu_visit_equation(job, equation, job->start[equation]);
}

/* Item: a point, in each constraint. */
PLU_KERNEL void plu_fill_mean(const plu_system_job *job, int64_t point) {
    for (int c = 0; c < job->components; c++) {
        if (job->mean_of[c] < 0) continue;
        int64_t at = job->start[job->set.rows * job->components + job->mean_of[c]] + point;
        job->col[at] = (int32_t)(point * job->components + c);
        plu_strided_put(&job->values, at, 0, 1);
    }
}

/* What the eliminated unknowns contribute to an equation. */
PLU_KERNEL double plu_known_part(const plu_system_job *job, int64_t row, int output, int64_t field) {
    const plu_stencil_set *set = &job->set;
    double sum = 0;
    for (int input = 0; input < job->components; input++) {
        int64_t block = set->block[output][input], col = field * job->components + input;
        if (block < 0) continue;
        if (input != output && plu_is_eliminated(job, row, input))
            sum += set->diagonal[block * set->rows + row] * plu_strided_at(&job->given, row, col);
        for (int64_t k = set->start[row]; k < set->start[row + 1]; k++)
            if (plu_is_eliminated(job, set->neighbor[k], input))
                sum += set->weight[block * set->pairs + k] * plu_strided_at(&job->given, set->neighbor[k], col);
    }
    return sum;
}

/* Item: an equation or a constraint. */
PLU_KERNEL void plu_right_side(const plu_system_job *job, int64_t equation) {
    int64_t row = equation / job->components;
    int output = (int)(equation % job->components);
    for (int64_t f = 0; f < job->fields; f++) {
        double b = row < job->set.rows ? plu_strided_at(&job->given, row, f * job->components + output) : 0;
        if (row < job->set.rows && job->eliminate) b -= plu_known_part(job, row, output, f);
        plu_strided_put(&job->side, equation, f, job->row_scale[equation] * b);
    }
}

/* Item: an unknown, which gets its point's coordinates. A multiplier gets those of the last point. */
typedef struct {
    plu_positions points;
    int64_t components, unknowns;
    double *x;
} plu_place_unknown_job;

PLU_KERNEL void plu_place_unknown(const plu_place_unknown_job *job, int64_t i) {
    int64_t n = job->points.count, point = i / job->components < n ? i / job->components : n - 1;
    for (int a = 0; a < job->points.dimension; a++) job->x[a * job->unknowns + i] = job->points.x[a * n + point];
}
