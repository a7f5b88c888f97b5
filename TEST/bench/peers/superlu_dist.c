/* superlu_dist.c: drives SuperLU_DIST on real systems, with METIS, on the squarest grid of all ranks.
 * Linked with panellu_superlu, it drives PanelLU through the same calls.
 * pdgssvx analyzes and factors in one call. So a factorization's time is its own timer's, with that for distributing
 * the values, on the slowest rank; the analysis is the rest of the first call. */
#include "peer.h"

#include <superlu_ddefs.h>

static gridinfo_t grid;
static superlu_dist_options_t options;
static dScalePermstruct_t scaling;
static dLUstruct_t factors;
static dSOLVEstruct_t solve_plan;
static SuperMatrix local;
static int first_row, rows;
static double numeric_seconds; /* of the last call */

/* pdgssvx scales and permutes A in place, so each factorization gets a copy. */
static void copy_rows(const csr_matrix *a) {
    int offset = a->start[first_row], nnz = a->start[first_row + rows] - offset;
    int_t *start = intMalloc_dist(rows + 1), *col = intMalloc_dist(nnz);
    double *values = doubleMalloc_dist(nnz);
    for (int i = 0; i <= rows; i++) start[i] = a->start[first_row + i] - offset;
    for (int k = 0; k < nnz; k++) {
        col[k] = a->col[offset + k];
        values[k] = a->values[offset + k];
    }
    dCreate_CompRowLoc_Matrix_dist(&local, a->n, a->n, nnz, rows, first_row, values, col, start, SLU_NR_loc, SLU_D,
                                   SLU_GE);
}

/* Only factors if x is NULL. */
static void call(fact_t fact, double *x) {
    SuperLUStat_t stat;
    double backward_error = 0;
    int info = 0;
    PStatInit(&stat);
    options.Fact = fact;
    pdgssvx(&options, &local, &scaling, x, rows, x != NULL, &grid, &factors, &solve_plan, &backward_error, &stat,
            &info);
    PEER_OK(info);
    numeric_seconds = stat.utime[DIST] + stat.utime[FACT];
    MPI_Allreduce(MPI_IN_PLACE, &numeric_seconds, 1, MPI_DOUBLE, MPI_MAX, grid.comm);
    PStatFree(&stat);
}

void peer_open(peer_job *job) {
    int ranks = 0, height = 1;
    int64_t n = job->a.n;
    peer_require_real(job);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int h = 2; h * h <= ranks; h++)
        if (ranks % h == 0) height = h;
    superlu_gridinit(MPI_COMM_WORLD, height, ranks / height, &grid);
    first_row = (int)(n * grid.iam / ranks);
    rows = (int)(n * (grid.iam + 1) / ranks) - first_row;
    set_default_options_dist(&options);
    options.ColPerm = METIS_AT_PLUS_A;
    options.PrintStat = NO;
    options.IterRefine = job->refinement_steps ? SLU_DOUBLE : NOREFINE;
    dScalePermstructInit(job->a.n, job->a.n, &scaling);
    dLUstructInit(job->a.n, &factors);
    copy_rows(&job->a);
}

void peer_prepare(peer_job *job, peer_phase phase) {
    for (int i = 0; i < job->a.n; i++) job->x[i] = i >= first_row && i < first_row + rows ? job->b[i] : 0;
    if (phase != PEER_REFACTOR) return;
    Destroy_CompRowLoc_Matrix_dist(&local);
    copy_rows(&job->a);
}

void peer_run(peer_job *job, peer_phase phase) {
    double start = MPI_Wtime();
    switch (phase) {
    case PEER_ANALYZE:
        call(DOFACT, NULL);
        job->own_seconds = MPI_Wtime() - start - numeric_seconds;
        break;
    case PEER_FACTOR: job->own_seconds = numeric_seconds; break;
    case PEER_REFACTOR:
        call(SamePattern_SameRowPerm, NULL);
        job->own_seconds = numeric_seconds;
        break;
    default: call(FACTORED, job->x + first_row);
    }
}

void peer_fetch(peer_job *job) { MPI_Allreduce(MPI_IN_PLACE, job->x, job->a.n, MPI_DOUBLE, MPI_SUM, grid.comm); }

void peer_close(void) {
    dDestroy_LU(local.ncol, &grid, &factors);
    dSolveFinalize(&options, &solve_plan);
    dLUstructFree(&factors);
    dScalePermstructFree(&scaling);
    Destroy_CompRowLoc_Matrix_dist(&local);
    superlu_gridexit(&grid);
}
