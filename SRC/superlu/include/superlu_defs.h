/* superlu_defs.h: PanelLU behind the driver interface of SuperLU_DIST 9; the part that no scalar type changes.
 * Programs include superlu_sdefs.h, superlu_ddefs.h or superlu_zdefs.h. DOC/superlu.md lists what differs. */
#ifndef PANELLU_SUPERLU_DEFS_H
#define PANELLU_SUPERLU_DEFS_H

#include "superlu_dist_config.h"

#include <assert.h>
#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Callers wrap this header in extern "C", which the C++ parts of these two would not survive. */
#ifdef __cplusplus
extern "C++" {
#endif
#include <mpi.h>
#ifdef _OPENMP
#include <omp.h>
#endif
#ifdef __cplusplus
}
extern "C" {
#endif
#if defined(__GNUC__)
#pragma GCC visibility push(default)
#endif

#define SUPERLU_DIST_MAJOR_VERSION 9
#define SUPERLU_DIST_MINOR_VERSION 2
#define SUPERLU_DIST_PATCH_VERSION 1
#define PANELLU_SUPERLU 1 /* tells this implementation from the original */

#ifdef _LONGINT
typedef int64_t int_t;
#define mpi_int_t MPI_INT64_T
#define IFMT "%" PRId64
#else
typedef int int_t;
#define mpi_int_t MPI_INT
#define IFMT "%d"
#endif
typedef int64_t handle_t;
typedef float flops_t;
typedef struct {
    double r, i;
} doublecomplex;

#define SuperLU_MPI_DOUBLE_COMPLEX MPI_C_DOUBLE_COMPLEX
#define SLU_EMPTY (-1)
#ifndef FALSE
#define FALSE 0
#endif
#ifndef TRUE
#define TRUE 1
#endif
#define MYROW(iam, grid) ((iam) / (grid)->npcol)
#define MYCOL(iam, grid) ((iam) % (grid)->npcol)
#define PNUM(row, column, grid) ((row) * (grid)->npcol + (column))
#define MAX_SUPER_SIZE 512 /* for a program's own sp_ienv_dist; PanelLU has no such limit */
#define SUPERLU_MALLOC(bytes) superlu_malloc_dist(bytes)
#define SUPERLU_FREE(pointer) free(pointer)
#define SUPERLU_MAX(a, b) ((a) > (b) ? (a) : (b))
#define SUPERLU_MIN(a, b) ((a) < (b) ? (a) : (b))
#define CEILING(a, b) ((a) / (b) + ((a) % (b) != 0))
#define CHECK_MALLOC(rank, place) ((void)0)
/* For callers; the library never ends a program. It is a block, since callers omit the semicolon after it. */
#define ABORT(text)                                                                                                    \
    {                                                                                                                  \
        (void)fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, text);                                                \
        exit(EXIT_FAILURE);                                                                                            \
    }
#define z_add(sum, a, b) ((sum)->r = (a)->r + (b)->r, (sum)->i = (a)->i + (b)->i)
#define z_sub(difference, a, b) ((difference)->r = (a)->r - (b)->r, (difference)->i = (a)->i - (b)->i)

typedef enum { NO, YES } yes_no_t;
typedef enum { DOFACT, SamePattern, SamePattern_SameRowPerm, FACTORED } fact_t;
typedef enum { NOTRANS, TRANS, CONJ } trans_t;
typedef enum { NOEQUIL, ROW, COL, BOTH } DiagScale_t;
typedef enum { NOROWPERM, LargeDiag_MC64, LargeDiag_HWPM, MY_PERMR } rowperm_t;
#define LargeDiag_AWPM LargeDiag_HWPM
typedef enum { NOREFINE, SLU_SINGLE, SLU_DOUBLE, SLU_EXTRA } IterRefine_t;
typedef enum {
    NATURAL,
    MMD_ATA,
    MMD_AT_PLUS_A,
    COLAMD,
    METIS_AT_PLUS_A,
    PARMETIS,
    METIS_ATA,
    ZOLTAN,
    MY_PERMC
} colperm_t;
typedef enum { SLU_NC, SLU_NCP, SLU_NR, SLU_SC, SLU_SCP, SLU_SR, SLU_DN, SLU_NR_loc } Stype_t;
typedef enum { SLU_S, SLU_D, SLU_C, SLU_Z } Dtype_t;
typedef enum { SLU_GE, SLU_TRLU, SLU_TRUU, SLU_TRL, SLU_TRU, SLU_SYL, SLU_SYU, SLU_HEL, SLU_HEU } Mtype_t;
typedef enum {
    COLPERM,
    ROWPERM,
    RELAX,
    ETREE,
    EQUIL,
    SYMBFAC,
    DIST,
    FACT,
    COMM,
    COMM_DIAG,
    COMM_RIGHT,
    COMM_DOWN,
    SOL_COMM,
    SOL_GEMM,
    SOL_TRSM,
    SOL_TOT,
    RCOND,
    SOLVE,
    REFINE,
    TRSV,
    GEMV,
    FERR,
    NPHASES
} PhaseType;

typedef struct {
    Stype_t Stype;
    Dtype_t Dtype;
    Mtype_t Mtype;
    int_t nrow, ncol; /* of the whole matrix */
    void *Store;      /* an NCformat, an NRformat_loc or a DNformat */
} SuperMatrix;

/* A whole matrix by columns, counted from 0. */
typedef struct {
    int_t nnz;
    void *nzval;
    int_t *rowind, *colptr;
} NCformat;

/* One rank's rows. rowptr starts at 0, and colind is global. The blocks ascend with the rank, and may be empty.
 * nnz_loc is the length of the arrays, which may exceed rowptr[m_loc]. */
typedef struct {
    int_t nnz_loc, m_loc, fst_row;
    void *nzval;
    int_t *rowptr, *colind;
} NRformat_loc;

/* A dense matrix by columns. */
typedef struct {
    int_t lda;
    void *nzval;
} DNformat;

typedef struct {
    MPI_Comm comm;
    int Np, Iam;
} superlu_scope_t;

/* May be copied by value. A rank outside the grid has iam = -1 and MPI_COMM_NULL. */
typedef struct {
    MPI_Comm comm;
    superlu_scope_t rscp, cscp; /* the ranks of this one's row, and of its column */
    int iam;
    int_t nprow, npcol;
} gridinfo_t;

typedef struct {
    MPI_Comm comm;
    superlu_scope_t rscp, cscp, zscp;
    gridinfo_t grid2d; /* this rank's layer */
    int iam;
    int_t nprow, npcol, npdep;
    int rankorder;
} gridinfo3d_t;

typedef struct {
    fact_t Fact;
    yes_no_t Equil, DiagInv;
    colperm_t ColPerm;
    trans_t Trans;
    IterRefine_t IterRefine;
    double DiagPivotThresh;
    yes_no_t SymmetricMode, PivotGrowth, ConditionNumber;
    rowperm_t RowPerm;
    int ILU_level, ILU_DropRule;
    double ILU_DropTol, ILU_FillFactor, ILU_FillTol, ILU_MILU_Dim;
    int ILU_Norm, ILU_MILU;
    yes_no_t ParSymbFact, ReplaceTinyPivot, SolveOnly, SolveInitialized, RefineInitialized, PrintStat;
    yes_no_t lookahead_etree, SymPattern, UserDefineSupernode, Use_TensorCore, Algo3d;
    int num_lookaheads, batchCount;
    int superlu_relax, superlu_maxsup, superlu_n_gemm, superlu_max_buffer_size, superlu_num_gpu_streams;
    int superlu_acc_offload;
    char superlu_rankorder[4], superlu_lbs[4];
} superlu_dist_options_t;

typedef struct {
    double *utime; /* seconds, by PhaseType */
    flops_t *ops;  /* this rank's even share of the operations, by PhaseType */
    int TinyPivots, RefineSteps;
    float current_buffer, peak_buffer, gpu_buffer; /* bytes */
    /* What only PanelLU reports, as of the last call of a driver. */
    struct {
        char message[512]; /* why info is not 0, or a warning; otherwise empty */
        char device[8];    /* "cpu" or "gpu" */
        int analyses;      /* since the LU structure was initialized */
        int rank, ranks;
    } panellu;
} SuperLUStat_t;

/* This rank's even share of the factors. */
typedef struct {
    float for_lu, total; /* bytes */
    int expansions;      /* 0 */
    int64_t nnzL, nnzU;  /* entries stored */
} superlu_dist_mem_usage_t;

/* Callers pass these on, or free their members, which are always NULL. */
typedef struct {
    int_t *xsup, *supno;
} Glu_persist_t;
typedef struct {
    int *B_to_X_SendCnt, *X_to_B_SendCnt, *ptr_to_ibuf;
} pxgstrs_comm_t;

/* Collective over `parent`. If it has too few ranks, all of them are left outside, with a line on stderr. */
void superlu_gridinit(MPI_Comm parent, int nprow, int npcol, gridinfo_t *grid);
void superlu_gridmap(MPI_Comm parent, int nprow, int npcol, int usermap[], int ldumap, gridinfo_t *grid);
void superlu_gridinit3d(MPI_Comm parent, int nprow, int npcol, int npdep, gridinfo3d_t *grid);
/* The k-th rank of the map goes to layer k / (nprow npcol), which is filled row by row. */
void superlu_gridmap3d(MPI_Comm parent, int nprow, int npcol, int npdep, int usermap[], gridinfo3d_t *grid);
void superlu_gridexit(gridinfo_t *grid);
void superlu_gridexit3d(gridinfo3d_t *grid);

void set_default_options_dist(superlu_dist_options_t *options);
void print_options_dist(superlu_dist_options_t *options);
void print_sp_ienv_dist(superlu_dist_options_t *options);
int_t sp_ienv_dist(int which, superlu_dist_options_t *options); /* -1 if there is no such parameter */
int get_acc_offload(superlu_dist_options_t *options);           /* 1 if a GPU is there and allowed */
int superlu_dist_GetVersionNumber(int *major, int *minor, int *patch);
/* For callers: says on stderr that the argument at `position` of a routine is invalid. Returns 0. */
int xerr_dist(char *routine, int *position);

/* None of these communicates. */
void PStatInit(SuperLUStat_t *stat);
void PStatClear(SuperLUStat_t *stat);
void PStatPrint(superlu_dist_options_t *options, SuperLUStat_t *stat, gridinfo_t *grid);
void PStatFree(SuperLUStat_t *stat);

void Destroy_CompRowLoc_Matrix_dist(SuperMatrix *A);
void Destroy_CompCol_Matrix_dist(SuperMatrix *A);
void Destroy_SuperMatrix_Store_dist(SuperMatrix *A); /* leaves the three arrays to the caller */

/* Blocks of malloc, for free. A request for nothing succeeds, and one for a negative count gives NULL. */
void *superlu_malloc_dist(size_t bytes);
void superlu_free_dist(void *block);
int_t *intMalloc_dist(int_t count);
int_t *intCalloc_dist(int_t count);
int *int32Malloc_dist(int count);
int *int32Calloc_dist(int count);
float *floatMalloc_dist(int_t count);
float *floatCalloc_dist(int_t count);
double *doubleMalloc_dist(int_t count);
double *doubleCalloc_dist(int_t count);
doublecomplex *doublecomplexMalloc_dist(int_t count);
doublecomplex *doublecomplexCalloc_dist(int_t count);

double SuperLU_timer_(void);
/* Machine parameters, named as LAPACK's dlamch names them. */
double dmach_dist(const char *name);
float smach_dist(const char *name);

#if defined(__GNUC__)
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
#endif
