/* samples.h: small matrices for the tests of analysis. They live on the C heap; sample_free releases them. */
#pragma once
#include "analyze/plan.h"

/* An n x n array of doubles by rows, in which NaN marks what is not stored. */
double *sample_dense(int32_t n);
plu_csr sample_compress(int32_t n, const double *dense);
/* About `per_row` entries a row, uniform in [-1, 1), anywhere. */
double *sample_random(uint64_t *seed, int32_t n, double per_row);
/* The five-point pattern of an m x m grid, and a nested dissection of it. */
plu_csr sample_grid(int32_t m);
int32_t *sample_grid_order(int32_t m);
/* The pattern with a diagonal and a dense first row and column. */
plu_csr sample_arrow(int32_t n);
/* The identity if there is no seed. */
int32_t *sample_permutation(uint64_t *seed, int32_t n);
/* A with scales of one. */
plu_scaled sample_unscaled(plu_csr a);
void sample_free(plu_csr *a);
void sample_free_scaled(plu_scaled *a);

bool is_permutation(int32_t n, const int32_t *list);
/* Builds the graph and then the plan. */
plu_status plan_matrix(plu_context *context, const plu_csr *a, const int32_t *row_of_col, const int32_t *order,
                       plu_plan *plan);
/* The same, leaving the last `open` unknowns of the order open. */
plu_status plan_open(plu_context *context, const plu_csr *a, const int32_t *row_of_col, const int32_t *order,
                     int32_t open, plu_plan *plan);
/* Runs the body once for each of its allocations, refusing that one. */
void refuse_each_allocation(plu_status (*body)(plu_context *context, void *data), void *data);

typedef struct {
    double smallest_pivot, largest_multiplier;
} elimination;

/* Eliminates the closed part of A, dense, by the plan's positions, with no interchange. Skips the `lost` columns, after
 * checking that nothing is left of them. */
elimination eliminate_in_place(const plu_csr *a, const plu_plan *plan, const int32_t *lost, int32_t lost_count);
/* Gives A's double values another type; a complex one turns each by a random angle. */
void sample_retype(uint64_t *seed, plu_type type, plu_csr *a);
