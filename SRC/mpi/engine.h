/* engine.h: the state of the engine that spreads a matrix and its factors over ranks, and what its files provide.
 * The matrix and the vectors stay on the host, where MPI can reach them; only the factors go to the GPU.
 * Each of these functions is collective, and may fail on one rank alone: engine.c adds the last agreement. */
#pragma once
#include "cpu/simplicial.h"
#include "matrix/store.h"
#include "mpi/factors.h"
#include "mpi/transit.h"
#include "solver/engine.h"

/* All of A on rank 0, for its analysis or its simplicial LU. */
typedef struct {
    plu_scaled scaled;
    int64_t *first_entry; /* of each rank, and nnz; all ranks have it */
    void *vector;
} plu_mpi_whole;

typedef struct {
    plu_engine engine;
    plu_peers peers;
    int64_t *first_row; /* of each rank, and n */

    bool imported;
    plu_signature signature;
    plu_store given;
    bool own_rows; /* every rank gave just its rows, so the slab borrows the store's arrays and there is no transit */
    plu_transit transit;
    plu_slab slab;
    double *row_scale, *col_scale, *col_start; /* the last two by local columns; col_start is NULL without a matching */

    plu_transit transposition;
    plu_slab transpose; /* made on first use */
    bool transpose_made, transpose_current;
    char *extended; /* vectors with a row for each local column */
    size_t extended_bytes;

    plu_analysis analysis; /* rank 0's, while it analyzes alone */
    plu_outline outline;   /* until the factors are opened */
    bool unscheduled;      /* that is still to come */
    char ordering[32];
    plu_dist_factors factors;
    plu_mpi_whole whole;
    plu_simplicial simplicial; /* rank 0's, in place of the factors if the engine says so */
} plu_mpi_engine;

static inline plu_mpi_engine *plu_mpi_engine_of(plu_engine *engine) { return (plu_mpi_engine *)engine; }
static inline bool plu_mpi_leads(const plu_mpi_engine *e) { return e->peers.network.rank == 0; }
static inline bool plu_mpi_has_outline(const plu_mpi_engine *e) { return e->outline.holder; }
static inline plu_scaled plu_mpi_scaled(const plu_mpi_engine *e) {
    return (plu_scaled){e->slab.a, e->row_scale, e->col_scale};
}

/* import.c */
plu_status plu_mpi_import(plu_mpi_engine *e, const plu_sparse *a, bool anew, bool *fresh);
void plu_mpi_drop_matrix(plu_mpi_engine *e); /* not collective */

/* scale.c */
plu_status plu_mpi_scale(plu_mpi_engine *e);
plu_status plu_mpi_take_scales(plu_mpi_engine *e); /* starts from the col_start of rank 0's analysis, from now on */

/* symmetry.c */
plu_status plu_mpi_has_symmetric_pattern(plu_mpi_engine *e, bool *symmetric);
plu_status plu_mpi_find_symmetry(plu_mpi_engine *e, plu_symmetry *found, int64_t *where);

/* whole.c */
plu_status plu_mpi_gather_pattern(plu_mpi_engine *e);
plu_status plu_mpi_gather_values(plu_mpi_engine *e); /* and the scales */
void plu_mpi_drop_whole(plu_mpi_engine *e);          /* not collective */

/* simplicial.c */
extern const plu_factor_ops plu_mpi_simplicial_ops;
/* From the blocks of rank 0's analysis. */
plu_status plu_mpi_plan_simplicial(plu_mpi_engine *e);

/* diagonal.c */
int32_t plu_mpi_find_weak(plu_mpi_engine *e, bool *weak); /* as plu_find_weak, for the rank's rows; not collective */
plu_status plu_mpi_has_strong_diagonal(plu_mpi_engine *e, bool *strong);

/* analysis.c */
plu_status plu_mpi_analyze(plu_mpi_engine *e, const plu_analysis_request *request, bool with_values,
                           plu_strategy *chosen);
plu_status plu_mpi_distribute_plan(plu_mpi_engine *e);
void plu_mpi_drop_plan(plu_mpi_engine *e); /* not collective */

/* analyze/spread.c: plans on all ranks, and sets the results. With values it tries only a saddle point, and postpones.
 * The dissection may decline. */
typedef enum { PLU_UNTRIED, PLU_NO_SADDLE_POINT, PLU_DECLINED, PLU_SPREAD } plu_spreading;
plu_status plu_mpi_analyze_spread(plu_mpi_engine *e, const plu_analysis_request *request, bool with_values,
                                  plu_spreading *outcome);

/* analyze/images.c. The slabs that these make must be freed after a failure too. */
/* Points to A's own slab if its pattern is symmetric, and else makes `sum`, the pattern of A + A^T. */
plu_status plu_mpi_find_graph(plu_mpi_engine *e, plu_slab *sum, plu_slab **graph);
/* Merges the rows and columns of a symmetric pattern that have the same vertex, which is by local columns. */
plu_status plu_contract_slab(plu_peers *peers, const plu_slab *graph, const int32_t *vertex,
                             const int64_t *first_vertex, plu_slab *contracted);

/* analyze/pairs.c: takes the scales of rank 0's analysis, and makes the outline unless the dissection declines. Only
 * that rank has the matching, and gets `order`. */
plu_status plu_mpi_plan_pairs(plu_mpi_engine *e, const int32_t *row_of_col, bool automatic, int32_t *order);

/* analyze/postpone.c: as plu_postpone, for a dissection of `graph`. `weak` is by A's local columns. */
plu_status plu_mpi_postpone(plu_mpi_engine *e, bool symmetric, const bool *weak, plu_slab *graph,
                            plu_dist_dissection *d);

/* analyze/helpers.c. Rank 0 may call on the helpers while the others wait in the second function. It ends their wait by
 * calling that too, which is an agreement on its status. */
plu_helpers plu_mpi_helpers(plu_mpi_engine *e);
plu_status plu_mpi_help(plu_mpi_engine *e, plu_status status);

/* products.c */
plu_status plu_mpi_slab_for(plu_mpi_engine *e, plu_transpose op, plu_slab **slab);
plu_status plu_mpi_residual(plu_mpi_engine *e, plu_transpose op, const plu_residual_job *job,
                            plu_residual_norms *norms);
plu_status plu_mpi_multiply(plu_mpi_engine *e, plu_transpose op, const plu_block *x, const plu_block *y);
void plu_mpi_drop_products(plu_mpi_engine *e); /* not collective */
