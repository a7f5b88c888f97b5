/* checks.h: holds a back end's results against the mathematics. */
#pragma once
#include "run.h"

/* Reads the factors, and checks the pivots, their summary, the padding, that L U and the roots' contribution blocks
 * make up the matrix, and that each sweep inverts its triangle. Sweeps are tried on this many vectors, which may be
 * none. */
void check_factors(const run *r, int columns);
void check_solve(const run *r, plu_transpose op, int columns);
/* Two back ends that factored the same values agree up to rounding, entry by entry. */
void check_same_panels(const run *r, const run *other);

double complex *random_vectors(const run *r, int columns); /* from the C heap; the same for the same count */
