/* dense_front.h: eliminates from a dense front the pivots that are stable, for the scalar type being compiled.
 * Each leaves the Schur complement behind the eliminated rows and columns, and nothing of use in them. They make OpenMP
 * tasks, so the loops must have room to pack for each thread of the caller's team. */
#pragma once
#include "base/context.h"
#include "micro/micro.h"

typedef struct {
    int32_t order;
    int32_t candidates;   /* the leading rows and columns, which are fully summed */
    int32_t eliminated;   /* the leading ones of those, which have been pivots */
    int32_t stable;       /* the leading ones of those; null pivots follow */
    int32_t *rows, *cols; /* the names of the candidates, which move with them */
    bool *paired;         /* for L D L^*: whether each pivot forms a block of order 2 with the next */
    plu_scalar *values;   /* by columns */
} plu_dense_front;

/* threshold_lu.c. With `rook` a pivot has to be large in its row too, which bounds growth but rules out panels. Null
 * columns among the candidates are paired with null rows, and eliminated last. */
void PLU_NAME(threshold_lu)(const plu_micro *micro, double tiny, bool rook, plu_dense_front *front);

/* threshold_ldlt.c, which uses the lower triangle, and needs so many more columns as workspace. It takes a null pivot
 * where it finds one, like a stable one. */
static inline int32_t plu_ldlt_workspace(int32_t candidates) { return PLU_MIN(candidates, 64) + 1; }
void PLU_NAME(threshold_ldlt)(const plu_micro *micro, double tiny, bool hermitian, plu_dense_front *front);
