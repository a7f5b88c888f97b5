/* weakest.h: finds the direction in which A is nearest to a singular matrix, entry by entry. */
#pragma once
#include "solver/equation.h"

typedef enum {
    PLU_WEAKEST_REGULAR, /* A is regular even there */
    PLU_WEAKEST_NULL,    /* it is a null vector */
    PLU_WEAKEST_BLURRED, /* the factors are too far from A there to tell */
    PLU_WEAKEST_OVERFLOWS
} plu_weakest_kind;

typedef struct {
    plu_weakest_kind kind;
    double error; /* the factors' backward error in that direction */
    bool loose;   /* a null pair's residuals are far above rounding, so its quotient may have cancelled by chance */
    /* A null pivot in a place where v and w are tiny makes the factors far more singular than rounding does, and too
     * much so to deflate. This is then the unknown that should have been eliminated last, and otherwise -1. */
    int64_t anchor;
    plu_block vectors[2], duals[2]; /* of a null pair, by side, until the next search */
} plu_weakest;

/* Searches among the directions that the diagnosis has not yet deflated. */
plu_status plu_find_weakest(plu_solver *s, plu_weakest *found);
