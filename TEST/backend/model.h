/* model.h: a system made to fit a chosen tree of fronts, with values whose pivots are known in advance.
 * The plan is written down directly, so that a test decides each front's shape and analysis plays no part. */
#pragma once
#include "backend/backend.h"

#include <complex.h>

/* One line of an outline: `copies` sibling fronts. The deeper lines that follow belong to the last of them. */
typedef struct {
    int depth, s, u, copies;
} outline;

typedef struct {
    int32_t row, col; /* positions */
    double complex value;
} entry;

typedef struct {
    int64_t count;
    entry *entries;
} entry_list;

typedef enum {
    DOMINANT, /* no pivot moves, though some are not the largest in their column */
    SHUFFLED, /* in some windows the large entries are off the diagonal */
    WEAK      /* shuffled, and some columns hold nothing but a zero or tiny pivot */
} flavour;

typedef struct {
    uint64_t seed;
    plu_plan plan;
    int32_t *front_at; /* for each position that is not open */
    plu_scaled a;      /* the pattern and the scales */
    entry_list given;  /* the scaled matrix, in the order of A's entries */
    /* What the factorization must come to: the matrix with its tiny pivots replaced, the pivot rows, the counts. */
    entry_list factored;
    plu_pivot *pivot_record;
    plu_pivot_summary summary;
} model;

extern const plu_pivot_rule MODEL_RULE;

void *zeros(int64_t count, size_t size); /* from the C heap */
double complex random_scalar(uint64_t *seed, bool is_complex);

/* The outline ends with a line of no copies. */
model model_build(const outline *lines, int32_t open);
void model_choose_values(model *m, flavour kind, bool is_complex);
void model_free(model *m);

/* The position of a front's k-th row or column. */
static inline int32_t position_in(const plu_plan *plan, const plu_front *front, int32_t k) {
    return k < front->s ? front->first + k : plan->tree.rows[front->rows + k - front->s];
}

/* Where its entry (i, j) lies in the factors' buffer, if i or j is a pivot. */
static inline int64_t offset_in(const plu_plan *plan, const plu_front *front, int64_t i, int64_t j) {
    const plu_panels *at = plu_panels_of(plan, front);
    if (j >= front->s) return at->upper + j - front->s + i * at->upper_ld;
    return at->lower + (i < front->s ? i : at->below + i - front->s) + j * at->ld;
}
