/* macro.h: gathers, equilibrates, inverts and judges one macro's matrix, in double precision whatever K's type. */
#pragma once
#include "matrix/small_lu.h"
#include "vanka/kernels/jobs.h"
#include "vanka/kernels/stored.h"

/* Entry (i, j) is a[i * row_step + j * col_step]. */
typedef struct {
    int n, row_step, col_step;
    double *a;
    int64_t *row_start; /* in K */
    double *velocity;   /* the scale of each velocity; 0 for a pressure */
} plu_macro_matrix;

typedef struct {
    double row, col;
} plu_scale_pair;

PLU_KERNEL void plu_gather_column(const plu_invert_job *job, const plu_macro *macro, const plu_macro_matrix *local,
                                  int j) {
    enum { AT_ONCE = 8 }; /* loads in flight */
    const int32_t *source = job->source + macro->entry + j;
    const plu_stored *values = (const plu_stored *)job->k.values;
    for (int first = 0; first < local->n; first += AT_ONCE) {
        int32_t index[AT_ONCE];
        plu_stored value[AT_ONCE];
        for (int t = 0; t < AT_ONCE; t++) index[t] = first + t < local->n ? source[(first + t) * local->n] : -1;
        for (int t = 0; t < AT_ONCE; t++) value[t] = index[t] < 0 ? 0 : values[local->row_start[first + t] + index[t]];
        for (int t = 0; t < AT_ONCE; t++)
            if (first + t < local->n) local->a[(first + t) * local->row_step + j * local->col_step] = (double)value[t];
    }
}

PLU_KERNEL double plu_inverse_root(double square) {
#ifdef __cplusplus
    return rsqrt(square == 0 ? 1 : square);
#else
    return square == 0 ? 1 : 1 / sqrt(square);
#endif
}

/* Whether the row has nothing but its diagonal, as that of a Dirichlet condition has. */
PLU_KERNEL bool plu_is_pinned(const plu_macro_matrix *local, int j) {
    for (int i = local->n - 1; i >= 0; i--)
        if (i != j && local->a[j * local->row_step + i * local->col_step] != 0) return false;
    return true;
}

/* A diagonal that is zero or pins its unknown says nothing of units, so that unknown is scaled as a pressure. */
PLU_KERNEL double plu_velocity_scale(const plu_invert_job *job, const plu_macro_matrix *local, int32_t unknown, int j) {
    double diagonal = fabs(local->a[j * (local->row_step + local->col_step)]);
    return unknown >= job->first_pressure || diagonal == 0 || plu_is_pinned(local, j) ? 0 : plu_inverse_root(diagonal);
}

/* Adds a diagonal to the squared lengths of its row and column, in shares that follow the units of each. */
PLU_KERNEL plu_scale_pair plu_with_diagonal(plu_scale_pair squares, double diagonal) {
    double row = squares.row, col = squares.col;
    double balance = row > 0 && col > 0 ? sqrt(row) / sqrt(col)
                     : row > 0          ? row / diagonal
                     : col > 0          ? diagonal / col
                                        : 1;
    squares.row += diagonal * balance;
    squares.col += diagonal / balance;
    return squares;
}

/* The squared lengths of row and column j, over the scaled velocities. */
PLU_KERNEL plu_scale_pair plu_squares_of(const plu_macro_matrix *local, int j) {
    plu_scale_pair squares = {0, 0};
    for (int i = 0; i < local->n; i++) {
        double across = local->a[j * local->row_step + i * local->col_step] * local->velocity[i];
        double down = local->a[i * local->row_step + j * local->col_step] * local->velocity[i];
        squares.row += across * across;
        squares.col += down * down;
    }
    return squares;
}

/* The squared length of column j over the scaled pressures, for an unknown that no velocity is tied to. */
PLU_KERNEL double plu_square_in_pressures(const plu_macro_matrix *local, int j) {
    double square = 0;
    for (int i = 0; i < local->n; i++) {
        double entry = local->a[i * local->row_step + j * local->col_step];
        double length = entry == 0 ? 0 : plu_squares_of(local, i).row;
        if (length > 0) square += entry * entry / length;
    }
    return square;
}

/* A pressure's row and column get unit length, against the scaled velocities and its own diagonal. */
PLU_KERNEL plu_scale_pair plu_scales_of(const plu_macro_matrix *local, int j) {
    plu_scale_pair scales = {local->velocity[j], local->velocity[j]};
    if (scales.row != 0) return scales;
    plu_scale_pair squares = plu_squares_of(local, j);
    double diagonal = fabs(local->a[j * (local->row_step + local->col_step)]);
    if (squares.row == 0 && squares.col == 0) squares.col = plu_square_in_pressures(local, j);
    if (diagonal > 0) squares = plu_with_diagonal(squares, diagonal);
    scales.row = plu_inverse_root(squares.row);
    scales.col = plu_inverse_root(squares.col);
    return scales;
}

/* From the squared Frobenius norms of I - A X and of X, both equilibrated. The second stands for the rounding of X as
 * it is stored, and keeps a huge X from passing by a lucky cancellation. */
PLU_KERNEL double plu_macro_score(double residual, double inverse) {
    return residual + PLU_STORED_EPSILON * PLU_STORED_EPSILON / 16 * inverse;
}

PLU_KERNEL void plu_judge_macro(const plu_invert_job *job, int32_t number, double score) {
    job->masked[number] = !(score < PLU_STORED_EPSILON);
    if (score < PLU_STORED_EPSILON) return;
    plu_atomic_add(&job->tally->masked, 1);
    plu_atomic_max(&job->tally->first_masked, ~(uint64_t)number);
}

/* The rest is for a team with this much scratch, and takes a macro of any size. */
static inline int64_t plu_macro_doubles(int64_t largest) { return 2 * largest * largest + 7 * largest; }

typedef struct {
    plu_macro_matrix local;
    double *lu, *row_scale, *col_scale, *x, *residual;
    int32_t *pivots;
} plu_macro_scratch;

PLU_KERNEL plu_macro_scratch plu_carve_scratch(double *at, int64_t largest, int n) {
    double *lu = at + largest * largest, *v = lu + largest * largest;
    plu_macro_scratch s = {{n, 1, n, at, (int64_t *)v, v + largest},
                           lu,
                           v + 2 * largest,
                           v + 3 * largest,
                           v + 4 * largest,
                           v + 5 * largest,
                           (int32_t *)(v + 6 * largest)};
    return s;
}

PLU_KERNEL void plu_load_macro(const plu_invert_job *job, const plu_macro *macro, const plu_macro_scratch *s,
                               const plu_team *team) {
    const int32_t *unknowns = job->unknowns + macro->first;
    const plu_macro_matrix *local = &s->local;
    int n = local->n;
    PLU_SHARE(team, i, 0, n) local->row_start[i] = job->k.start[unknowns[i]];
    plu_team_sync(team);
    PLU_SHARE(team, j, 0, n) plu_gather_column(job, macro, local, j);
    plu_team_sync(team);
    PLU_SHARE(team, j, 0, n) local->velocity[j] = plu_velocity_scale(job, local, unknowns[j], j);
    plu_team_sync(team);
    PLU_SHARE(team, j, 0, n) {
        plu_scale_pair scales = plu_scales_of(local, j);
        s->row_scale[j] = scales.row;
        s->col_scale[j] = scales.col;
    }
    plu_team_sync(team);
    for (int j = 0; j < n; j++)
        PLU_SHARE(team, i, 0, n) s->lu[j * n + i] = local->a[j * n + i] *= s->row_scale[i] * s->col_scale[j];
}

/* Writes column k of the inverse, and returns its share of the score. */
PLU_KERNEL double plu_invert_column(const plu_macro_scratch *s, int k, plu_stored *inverse, const plu_team *team) {
    int n = s->local.n;
    PLU_SHARE(team, i, 0, n) s->x[i] = s->residual[i] = i == k;
    plu_small_solve(team, n, s->lu, s->pivots, s->x);
    for (int j = 0; j < n; j++) plu_team_axpy(team, n, -s->x[j], s->local.a + j * n, s->residual);
    PLU_SHARE(team, i, 0, n) inverse[i * n + k] = (plu_stored)(s->col_scale[i] * s->x[i] * s->row_scale[k]);
    plu_team_sync(team);
    return plu_macro_score(plu_team_dot(team, n, s->residual, s->residual), plu_team_dot(team, n, s->x, s->x));
}

PLU_KERNEL void plu_invert_macro(const plu_invert_job *job, int64_t item, const plu_team *team) {
    const plu_macro *macro = &job->macros[item];
    const plu_macro_scratch s = plu_carve_scratch(team->scratch, job->largest, macro->size);
    plu_stored *inverse = (plu_stored *)job->inverses + (macro->entry - job->first_entry);
    plu_load_macro(job, macro, &s, team);
    double score = plu_small_factor(team, macro->size, s.lu, s.pivots) > 0 ? 0 : 1;
    for (int k = 0; k < macro->size && score < 1; k++) score += plu_invert_column(&s, k, inverse, team);
    if (plu_team_leads(team)) plu_judge_macro(job, macro->number, score);
}
