/* factors.h: the plan and the factors as kernels see them. Shared by C and CUDA code.
 *
 * A parent gathers: for each of its entries it asks each child, in order, whether it has that row and that column.
 * A bit mask over the parent's rows answers, and counting the bits before one gives the child's own index. */
#pragma once
#include "base/anywhere.h"
#include "base/pivot.h"
#include "base/stairs.h"

#include <stdbool.h>

/* A plu_front with its plu_panels (analyze/layout.h), packed so that a plu_device_front is one line of 64 bytes. */
typedef struct {
    int32_t first, s, u, parent, child, children;
    int32_t below, ld;
    int64_t rows;
    int64_t panel; /* where the L panel begins */
} plu_lu_front;

PLU_ANYWHERE static inline int32_t plu_upper_ld(const plu_lu_front *f) { return f->ld - f->below; }
PLU_ANYWHERE static inline int64_t plu_upper_panel(const plu_lu_front *f) { return f->panel + (int64_t)f->ld * f->s; }

/* The width of the steps of a symmetric contribution block. A root's is for the caller, and a plain matrix. */
enum { PLU_CONTRIBUTION_STEP = 32 };
PLU_ANYWHERE static inline int32_t plu_device_contribution_step(bool symmetric, int32_t parent) {
    return symmetric && parent >= 0 ? PLU_CONTRIBUTION_STEP : 0;
}

typedef struct {
    plu_lu_front shape;
    int64_t contribution; /* where its u x u contribution block begins, with the U panel's column length */
    int64_t masks;        /* where its children's masks begin; each child has PLU_MASK_WORDS of them */
} plu_device_front;

#define PLU_MASK_WORDS(front) (((front)->s + (front)->u + 31) / 32)

typedef struct __attribute__((aligned(8))) {
    uint32_t bits;  /* which of 32 rows of the parent the child has */
    int32_t before; /* how many rows it has before these */
} plu_mask;

/* What a parent needs of a child, in the order of the plan's children. */
typedef struct {
    int64_t contribution, rows; /* where its contribution begins in a factorization, and in a solve */
    int32_t ld;
} plu_link;

enum { PLU_FUSED_PIVOTS = 16, PLU_FUSED_STACK = 640 }; /* the most pivots of a front, and scalars, in fused.h */

/* One block's or warp's share of a launch. */
typedef struct __attribute__((aligned(8))) {
    int32_t front, index;
} plu_task;

enum {
    PLU_SOLVE_COLUMNS = 32, /* right-hand sides in one pass over the factors */
    PLU_SOLVE_ROWS = 64,    /* rows of a block's task */
    PLU_LEAF_ROWS = 128     /* the most later unknowns of a front in a leaf subtree */
};

/* A warp's task in a solve. Its fronts are a range of a list, each after its children. */
typedef struct {
    int32_t root, first, count;
} plu_leaf_subtree;

/* A block's task: rows of the pivots, or after those rows of the contribution, `index` times PLU_SOLVE_ROWS from the
 * top. */
typedef struct {
    int32_t front, index;
    int32_t awaited; /* forward: the tasks of the children that contribute; backward: the front's first gate */
    int32_t inverse; /* which pair of inverses its triangles have, or -1 */
} plu_solve_task;

/* In a backward sweep, PLU_SOLVE_ROWS of a front's later unknowns are known once this ancestor has done so many tasks.
 */
typedef struct __attribute__((aligned(8))) {
    int32_t front, blocks;
} plu_gate;

/* A run of scalars to be moved. */
typedef struct {
    int64_t from, to, length;
} plu_copy_piece;

/* Zeroed before a factorization. */
typedef struct {
    unsigned long long smallest; /* the complement of: the least pivot size as a float's bits, then its position */
    unsigned long long interchanged, replaced, lost, pairs, negative;
    unsigned long long first_negative; /* the complement of its position */
    unsigned long long refused;        /* windows in which getrf should have interchanged rows or replaced a pivot */
} plu_tally;

/* On the device. It follows from the plan and its stages, and serves any values. */
typedef struct {
    plu_device_front *fronts;
    plu_link *links;
    plu_mask *masks;
    int32_t *rows;
    int32_t *first_counter; /* of each front, in `progress` */
    bool symmetric;
} plu_device_tree;

/* One set of values on such a tree. */
typedef struct {
    plu_device_tree tree;
    void *panels, *contributions;
    void
        *inverses; /* squares of order PLU_SOLVE_ROWS: of a diagonal block of L, then in an LU of the same block of U */
    uint8_t *sound; /* for each of those, whether it may be used */
    plu_pivot *pivot_record;
    void *diagonal; /* D, as a back end reads it; NULL in an LU */
    int32_t n;
    uint8_t *refused; /* for each front */
    plu_tally *tally;
    int *progress; /* the counters of tiles.h, which follow the tally and are zeroed with it */
    plu_pivot_rule rule;
} plu_device_lu;
