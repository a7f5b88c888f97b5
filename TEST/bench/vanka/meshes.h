/* meshes.h: large saddle-point matrices with their macros, on the host. Their arrays are freed with `free`. */
#pragma once
#include <stdint.h>

typedef struct {
    int32_t n, *start, *col; /* CSR, with ascending columns */
    double *values;
    int32_t macros, size; /* the size of the largest */
    int32_t *macro_start, *macro_index;
} mesh;

/* The staggered cavity of cells x cells, with a macro for each cell. */
mesh staggered_mesh(int32_t cells);
/* Q2/Q1 elements on a box of side^dimension, with a macro for each. The pattern is that of Stokes flow with coupled
 * components; the values are pseudo-random, with a dominant diagonal for the velocities. */
mesh taylor_hood_mesh(int dimension, int32_t side);
