/* run.h: one back end at work on a model. Numbers enter and leave as double complex arrays on the host. */
#pragma once
#include "model.h"

typedef struct {
    plu_type factors, source; /* the source type is that of A and of the vectors */
} precision;

typedef struct {
    const char *name; /* for messages */
    const model *m;
    precision types;
    plu_space *space;
    const plu_backend *backend;
    void *state;
    plu_scaled a; /* in the space */
    plu_pivot_summary summary;
} run;

/* Leaves something to close even on failure. */
plu_status run_open(run *r, const char *name, const model *m, precision types, plu_space *space);
void run_close(run *r);
/* Hands the model's present values to the space, without allocating. */
plu_status run_load(run *r);
plu_status run_factor(run *r); /* loads first */

/* Vectors by position, n to a column, overwritten by op(B)^-1 or a sweep's result, where B is the scaled matrix. */
plu_status run_solve(const run *r, plu_transpose op, bool in_place, int columns, double complex *vectors);
plu_status run_sweep(const run *r, bool transpose, bool forward, int columns, double complex *vectors);

/* These return arrays from the C heap. An contribution block has u entries to a column. */
double complex *run_contribution(const run *r, int32_t root);
double complex *widen(plu_type type, const void *values, int64_t count);
void put_scalar(plu_type type, void *values, int64_t k, double complex value);

typedef struct {
    void *panels, *diagonal;
    plu_pivot *pivot_record;
} stored_factors;

stored_factors run_read(const run *r);
void stored_free(stored_factors *factors);
