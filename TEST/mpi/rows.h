/* rows.h: what the tests on ranks share. Every rank makes the whole problem, gives the solver its own rows, and
 * checks the gathered answer by itself. */
#pragma once
#include "panellu_mpi.h"
#include "solver/problem.h"

enum { MOST_RANKS = 64 };

/* Who has which rows. */
typedef struct {
    MPI_Comm comm;
    int rank, size;
    int32_t first[MOST_RANKS + 1];
} partition;

typedef enum { EVEN, RAGGED, FIRST_EMPTY, LAST_EMPTY, ALL_ON_LAST, SHAPES } shape;

void ranks_start(int argc, char **argv);
int ranks_finish(void); /* main's return value */
int world_rank(void);
int world_size(void);

partition partition_of(MPI_Comm comm, int32_t n, shape how);
static inline int32_t own_count(const partition *p) { return p->first[p->rank + 1] - p->first[p->rank]; }

/* The rank's rows of A in CSR form. Free it with rows_free. */
plu_sparse rows_of(const partition *p, const matrix *a);
void rows_free(const plu_sparse *rows);
/* A view of the rank's rows. */
plu_dense own_rows(const partition *p, const plu_dense *x);
/* Gives every rank the others' rows. */
void complete(const partition *p, const plu_dense *x);

plu_solver *solver_on(MPI_Comm comm, const char *options);
plu_status factor_rows(plu_solver *s, const partition *p, const matrix *a);
/* Takes and gives whole vectors. */
plu_status solve_rows(plu_solver *s, const partition *p, plu_transpose op, const plu_dense *b, const plu_dense *x);
/* Solves for `count` random right-hand sides, expects PLU_OK, and returns the backward error. */
double solve_error(plu_solver *s, const partition *p, const matrix *a, plu_transpose op, int64_t count);

/* Expects all ranks to have this status and, unless it is PLU_OK, the same message. Returns the status. */
plu_status alike(const plu_solver *s, MPI_Comm comm, plu_status status);
