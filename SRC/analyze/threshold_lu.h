/* threshold_lu.h: eliminates from a dense front the pivots that are stable, for the scalar type being compiled. */
#pragma once
#include "base/context.h"
#include "micro/micro.h"

typedef struct {
    int32_t order;
    int32_t candidates;   /* the leading rows and columns, which are fully summed */
    int32_t eliminated;   /* the leading ones of those, which have been pivots */
    int32_t *rows, *cols; /* the names of the candidates, which move with them */
    plu_scalar *values;   /* by columns */
    bool rook;            /* a pivot has to be large in its row too, which bounds growth but rules out panels */
} plu_dense_front;

/* Leaves the Schur complement behind the eliminated rows and columns, and nothing of use in them.
 * The loops must have room to pack for each of the context's threads. */
void PLU_NAME(threshold_lu)(const plu_context *context, const plu_micro *micro, double tiny, plu_dense_front *front);
/* Pairs the null columns among the candidates with null rows, and counts them as eliminated. */
void PLU_NAME(retire_null_pivots)(double tiny, plu_dense_front *front);
