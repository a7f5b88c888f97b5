/* postpone.h: mends the order of a saddle point that was ordered without matching, so that its pivots are not zero. */
#pragma once
#include "matrix/csr.h"

/* A diagonal entry is weak below this share of its row's largest. */
static const double PLU_WEAK_SHARE = 1e-3;

/* Sets weak[i] where the scaled diagonal entry of the host's A is zero, absent, or below `threshold` times the largest
 * of its row. Returns how many are; or, if `weak` is NULL, a positive number if any is. */
PLU_INTERNAL int32_t plu_find_weak(const plu_context *context, const plu_scaled *a, double threshold, bool *weak);

/* What decides whether a matrix is a saddle point. */
typedef struct {
    int64_t n, nnz, weak;
    int64_t orphans; /* weak unknowns that touch no strong one; none count in a symmetric factorization */
    int64_t edges;   /* of the graph of A + A^T; 0 asks whether the rest would do */
} plu_weak_counts;

/* A source that fixes a node's voltage is weak, and makes that node look weak too. `weak` is by columns, and that of
 * row i is column `first` + i. */
PLU_INTERNAL int32_t plu_count_orphans(const plu_context *context, const plu_csr *a, int32_t first, const bool *weak);
/* Postponing works where the weak unknowns are the fewer, and each is coupled both ways to strong ones. A symmetric
 * front can also pair them with each other. */
PLU_INTERNAL bool plu_is_saddle_point(const plu_weak_counts *counts);

/* Moves each weak unknown of `order` to just after the elimination that gives it a pivot, unless it is already later.
 * The others keep their sequence. A is on the host, and its rows are not permuted. If it is `symmetric`, no mirror
 * image is looked up. */
plu_status plu_postpone(plu_context *context, const plu_scaled *a, bool symmetric, const bool *weak, int32_t *order);

/* Its two halves. A strong unknown i is coupled with a weak one j if a_ij is not zero, and |a_ji| under its column's
 * scale exceeds this least coupling of row j. */
PLU_INTERNAL double plu_least_coupling(const plu_scaled *a, int32_t j);
/* The weak steps that step k is coupled with begin at coupled[start[k]], and end at a -1. Uses up `start`, which has
 * n + 1 entries. */
PLU_INTERNAL plu_status plu_postpone_coupled(plu_context *context, int32_t n, int64_t *start, const int32_t *coupled,
                                             int32_t *order);
