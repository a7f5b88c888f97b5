/* probe.h: how much the inverse of a weighted A can magnify a residual, in any direction.
 *
 * A solve meets only the directions that its b holds above the tolerance. So GMRES is also run on A e = 0 from a random
 * e, which holds about 1 of every direction, and whose error is e itself. Once e is gone, all of them have been met. */
#pragma once
#include "solver/gmres.h"

typedef enum {
    PLU_PROBE_OPEN,    /* weaker directions may hide in what is left of e */
    PLU_PROBE_SETTLED, /* nothing is left, but for constants that A annihilates */
    PLU_PROBE_SINGULAR /* what is left is another null vector, to working precision */
} plu_probe_verdict;

/* Starts zeroed, and serves one kind of vector until it is freed. What it has found holds until A or its weights
 * change. */
typedef struct {
    plu_workspace columns;
    double *random; /* two numbers a row, in the columns' space */
    bool started;   /* clearing this starts it afresh */
    plu_probe_verdict verdict;
    bool has_null;     /* A has shown a null vector, be it a constant */
    bool has_reaction; /* such a constant's level is not free, but held by terms that drown in rounding */
    int steps;
    double gain;      /* the most for any residual, as far as the directions taken from e tell */
    double seen;      /* the most that the iterations have met */
    double open_gain; /* that of e itself, while the verdict is open */
} plu_gain_probe;

/* Forgets what was found of another matrix. This and the next overwrite the two vectors of `work`. */
plu_status plu_probe_recognize(plu_gain_probe *probe, const plu_linear_map *a, const plu_block *work);
/* Goes on until there is a verdict, nothing more is gained, or `steps` have been taken for this matrix. */
plu_status plu_probe_advance(plu_gain_probe *probe, const plu_linear_map *a, const plu_block *work,
                             plu_fgmres_workspace *workspace, int restart, int steps);
/* Gives each row of `terms` an arbitrary sign, and about the size that it would have in A x if nothing cancelled. */
plu_status plu_draw_terms(const plu_gain_probe *probe, const plu_linear_map *a, const plu_block *x,
                          const plu_block *spare, const plu_block *terms);
/* The share of them that may be rounding. Assembly leaves a few eps, and double can afford a wider margin. */
double plu_rounding_share(plu_type type);
void plu_probe_free(plu_gain_probe *probe);
