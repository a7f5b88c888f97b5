/* panellu.h: solves sparse linear systems by supernodal LU, Cholesky or LDL^T on the GPU or the CPU.
 *
 * No function prints, exits or changes its input. A handle serves one thread at a time; separate handles are
 * independent. After a failure plu_message names the cause, and the handle can be used again. */
#ifndef PANELLU_H
#define PANELLU_H

#include <stdint.h>

#if defined(__GNUC__)
#define PLU_API __attribute__((visibility("default")))
#else
#define PLU_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Outcomes, from best to worst. */
typedef enum {
    PLU_OK = 0,
    PLU_NEAR_SINGULAR = 1, /* a warning: x solves the system, but A is singular to working precision */
    PLU_INACCURATE = 2,    /* the best x found is returned, and it misses the tolerance */
    PLU_SINGULAR = 3,      /* there is no meaningful x */
    PLU_ERR_ARG = 4,       /* a bad argument, option or order of calls */
    PLU_ERR_FILE = 5,      /* a file is missing, damaged or cannot be written */
    PLU_ERR_NOMEM = 6,     /* out of host or device memory */
    PLU_ERR_DEVICE = 7,    /* the GPU is absent or has failed */
    PLU_CANCELLED = 8      /* the progress callback asked to stop */
} plu_status;

/* The first value of each enumeration is the usual one, so a view needs only the fields that differ from zero. */
typedef enum { PLU_DOUBLE = 0, PLU_FLOAT = 1, PLU_COMPLEX_DOUBLE = 2, PLU_COMPLEX_FLOAT = 3 } plu_type;
typedef enum { PLU_CSR = 0, PLU_CSC = 1, PLU_TRIPLETS = 2 } plu_format;
typedef enum { PLU_GENERAL = 0, PLU_SYMMETRIC = 1, PLU_HERMITIAN = 2, PLU_SKEW_SYMMETRIC = 3 } plu_symmetry;
typedef enum { PLU_INT32 = 0, PLU_INT64 = 1 } plu_index_type;
typedef enum { PLU_HOST = 0, PLU_DEVICE = 1 } plu_memory;
typedef enum { PLU_NO_TRANSPOSE = 0, PLU_TRANSPOSE = 1, PLU_CONJUGATE_TRANSPOSE = 2 } plu_transpose;

/* A view of the caller's sparse matrix. Entries may come in any order, and duplicates are summed. */
typedef struct {
    int64_t rows, cols;
    int64_t nnz;        /* stored entries */
    const void *row;    /* CSR: rows + 1 starts; otherwise nnz row indices */
    const void *col;    /* CSC: cols + 1 starts; otherwise nnz column indices */
    const void *values; /* nnz scalars, complex ones as (real, imaginary); NULL for a pattern alone */
    plu_format format;
    plu_type type;
    plu_symmetry symmetry; /* other than PLU_GENERAL: one triangle, either one, is stored */
    plu_index_type index_type;
    int base;          /* 0 or 1, for starts and indices alike */
    plu_memory memory; /* where all three arrays are */
} plu_sparse;

/* A view of the caller's dense matrix, stored by columns. */
typedef struct {
    int64_t rows, cols;
    void *values;
    int64_t ld; /* scalars from one column to the next; 0 means rows */
    plu_type type;
    plu_memory memory;
} plu_dense;

/* (diag(row_scale) A diag(col_scale))(row_order[i], col_order[j]) = (L U)(i, j). All is on the host and counts from 0.
 * L is CSC with its unit diagonal, and U is CSR; both have ascending 64-bit indices and no stored zeros. */
typedef struct {
    plu_sparse l, u;
    const int64_t *row_order, *col_order;
    const double *row_scale, *col_scale;
} plu_factors;

/* Hears that a share, from 0 to 1, of the phase "analyze", "factor" or "solve" is done. It runs on the thread that
 * called the solver, and must not use the handle. Returning nonzero cancels the call. */
typedef int (*plu_progress)(void *user, const char *phase, double share);

typedef struct plu_solver plu_solver;

/* The handle. plu_create applies the environment's PANELLU_OPTIONS; if they are wrong it returns PLU_ERR_ARG and
 * still a handle, which holds the message. */
PLU_API plu_status plu_create(plu_solver **solver);
PLU_API void plu_destroy(plu_solver *solver); /* accepts NULL */
PLU_API const char *plu_message(const plu_solver *solver);

/* Settings. Arrays are copied, and NULL takes a setting back. */
PLU_API plu_status plu_set(plu_solver *solver, const char *option, const char *value);
/* Device work is ordered on this cudaStream_t instead of the default stream. */
PLU_API plu_status plu_set_stream(plu_solver *solver, void *stream);
/* The caller's own ordering, on the host: order[k] is the unknown to eliminate k-th. */
PLU_API plu_status plu_set_ordering(plu_solver *solver, int64_t n, const void *order, plu_index_type type, int base);
/* Real coordinates, a row for each unknown, which speed up the ordering. */
PLU_API plu_status plu_set_coordinates(plu_solver *solver, const plu_dense *coordinates);
/* Columns that span the null spaces of A and of A^H; left = NULL means the same as right. Solves then project b
 * onto the range and return the x that is orthogonal to the null space. */
PLU_API plu_status plu_set_null_space(plu_solver *solver, const plu_dense *right, const plu_dense *left);

/* Keeps these unknowns, listed on the host, out of the factorization; see plu_schur. */
PLU_API plu_status plu_set_schur(plu_solver *solver, int64_t count, const void *unknowns, plu_index_type type,
                                 int base);
PLU_API plu_status plu_set_progress(plu_solver *solver, plu_progress progress, void *user);
/* Optional: starts CUDA on the calling thread's device, unless the option device is cpu. Another thread may do that
 * while A is being made, and should finish before the solver's next call. */
PLU_API void plu_warm_up(const plu_solver *solver);

/* Orders A and predicts fill, flops and memory, without allocating the factors. */
PLU_API plu_status plu_analyze(plu_solver *solver, const plu_sparse *a);
/* Factors a copy of A. Analyzes first, unless the pattern is the last one seen. */
PLU_API plu_status plu_factor(plu_solver *solver, const plu_sparse *a);
/* Solves op(A) X = B, checks X and repairs it if need be. X may be B. */
PLU_API plu_status plu_solve(plu_solver *solver, plu_transpose op, const plu_dense *b, const plu_dense *x);

/* An estimate, from below, of the 1-norm condition number of A. */
PLU_API plu_status plu_condition(plu_solver *solver, double *estimate);
/* For each column of any X, the componentwise backward error max |B - op(A) X| / (|op(A)| |X| + |B|). */
PLU_API plu_status plu_backward_error(plu_solver *solver, plu_transpose op, const plu_dense *b, const plu_dense *x,
                                      double *errors);
/* For each column of X, an estimated bound on max|x - exact| / max|x|. */
PLU_API plu_status plu_forward_error(plu_solver *solver, plu_transpose op, const plu_dense *b, const plu_dense *x,
                                     double *bounds);
/* det(A) = (mantissa[0] + i mantissa[1]) * 10^exponent, with a modulus in [1, 10) or zero. */
PLU_API plu_status plu_determinant(plu_solver *solver, double mantissa[2], int64_t *exponent);

/* How many eigenvalues of a real symmetric or Hermitian A are positive, negative, and zero to working precision.
 * Under plu_set_schur they are those of A11. */
PLU_API plu_status plu_inertia(plu_solver *solver, int64_t *positive, int64_t *negative, int64_t *zero);

/* The dimension of the null space of A, to working precision. */
PLU_API plu_status plu_rank_deficiency(plu_solver *solver, int64_t *deficiency);
/* Fills the columns of `basis`, of which there may be that many, with independent null vectors of op(A). */
PLU_API plu_status plu_get_null_space(plu_solver *solver, plu_transpose op, const plu_dense *basis);

/* The diagonal of U without the scalings, in the order of elimination, into n x 1 scalars of A's type on the host.
 * They are filled in also where the status says that they are not A's, or that their signs are not its inertia. */
PLU_API plu_status plu_get_pivots(plu_solver *solver, const plu_dense *pivots);
/* The row and the column of A, counted from 0, in which each of those n pivots stands. */
PLU_API plu_status plu_get_orders(plu_solver *solver, int64_t *row_order, int64_t *col_order);

/* The factors as sparse arrays. They are the handle's own, and last until it next analyzes, factors or exports. */
PLU_API plu_status plu_get_factors(plu_solver *solver, const plu_factors **factors);
/* After analysis: cuts L + U into size x size cells, and gives the share of each that is stored, row by row. */
PLU_API plu_status plu_get_density(plu_solver *solver, int size, double *shares);

/* With 2 for the unknowns of plu_set_schur, in the order given, and 1 for the rest: S = A22 - A21 A11^-1 A12. */
PLU_API plu_status plu_schur(plu_solver *solver, const plu_dense *s);
/* The halves of a solve with op(A). Forward makes the right-hand sides of op(S) X2 = G from B, which has all n rows.
 * Backward completes X from B and X2; X may be B. Both are checked as plu_solve is. */
PLU_API plu_status plu_schur_forward(plu_solver *solver, plu_transpose op, const plu_dense *b, const plu_dense *g);
PLU_API plu_status plu_schur_backward(plu_solver *solver, plu_transpose op, const plu_dense *b, const plu_dense *x2,
                                      const plu_dense *x);

/* Results by key: numbers (counts are exact), and words such as "device". */
PLU_API plu_status plu_get(plu_solver *solver, const char *key, double *value);
PLU_API plu_status plu_get_text(plu_solver *solver, const char *key, const char **text);

/* Each returns the name of the index-th option or result, or NULL past the last. Outputs may be NULL. */
PLU_API const char *plu_option_at(int index, const char **default_value, const char **help);
PLU_API const char *plu_result_at(int index, int *is_text, const char **help);

PLU_API const char *plu_status_name(plu_status status); /* "ok", "near_singular", ... */
PLU_API const char *plu_version(void);
PLU_API int plu_gpu_available(void); /* 1 if this build can use a GPU on this machine */

#ifdef __cplusplus
}
#endif
#endif
