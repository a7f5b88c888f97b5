/* jobs.h: the numeric steps of a Vanka set-up, which the host and the GPU both provide in a table per real type.
 * The local matrices, each by rows, are numbered one after the other: these are the local entries. Macros are taken in
 * batches, so that only one batch's inverses exist at a time. All arrays are in the space. */
#pragma once
#include "base/anywhere.h"
#include "matrix/csr.h"

typedef struct {
    int64_t first, entry; /* where its unknowns and its local entries begin */
    int32_t size, number;
} plu_macro;

/* One launch takes macros of one class: those of at most so many unknowns. Larger ones form a further class. */
enum { PLU_LARGEST_CLASS = 96 };
#define PLU_MACRO_CLASSES(each)                                                                                        \
    each(5) each(6) each(8) each(12) each(16) each(24) each(32) each(48) each(64) each(PLU_LARGEST_CLASS)

typedef struct {
    uint64_t masked;
    uint64_t first_masked; /* the complement of its number, so that a zeroed tally can be raised to it */
} plu_mask_tally;

typedef struct {
    plu_csr k;
    int32_t first_pressure;
    int32_t count, largest;
    const plu_macro *macros;
    const int32_t *unknowns;
    const int32_t *source; /* per local entry, its index in its row of K, or -1 */
    int64_t first_entry;   /* of the batch */
    void *inverses;        /* from that entry on; those of masked macros mean nothing */
    uint8_t *masked;
    plu_mask_tally *tally;
    double *workspace;
} plu_invert_job;

/* A row of a local matrix. */
typedef struct {
    int64_t entry;
    int32_t size, macro;
} plu_holder;

/* The holders that a row of W has in one batch. Every row has a visit, even without a holder. */
typedef struct {
    int64_t first;
    int32_t count, row;
} plu_row_visit;

typedef struct {
    plu_csr w;
    double damping; /* 0 leaves W undamped, and zero in the rows that no macro holds, for `damp` to finish */
    int64_t count;
    const plu_row_visit *visits;
    const int64_t *holder_start; /* per row */
    const plu_holder *holders;   /* by ascending macro within a row */
    const int32_t *slot;         /* per local entry, its index in its row of W */
    int64_t first_entry;
    const void *inverses;
    const uint8_t *masked;
    int32_t mean_size; /* of the macros */
    int32_t capacity;  /* the longest row; kernels lower it to what their scratch holds */
} plu_assemble_job;

/* The values of coarse = r k p, whose pattern is given. */
typedef struct {
    plu_csr r, k, p, coarse;
} plu_project_job;

/* The weights of a square matrix's rows. */
typedef struct {
    plu_csr a;
    int parts; /* of an entry: 2 if it is complex */
    int32_t first_pressure;
    uint8_t *kind; /* workspace, for each unknown */
    double *weight;
} plu_weigh_job;

/* The steps by which rows are measured from products, or beside a solution x. Each takes a row at a time. */
typedef enum {
    PLU_GATHER_SIZES, /* `sizes` become the 2-norms of themselves and the vector's entries */
    PLU_INVERT_SIZES, /* into weights */
    PLU_DROP_SMALL,   /* the units that are not large become zero */
    PLU_SUM_TERMS,    /* sets `terms` and `leading` from the matrix */
    PLU_FIND_LEVEL,
    PLU_REWEIGH /* sets by_solution, and divides the vector by the terms in the rows that count; others become zero */
} plu_sizing_step;

typedef struct {
    plu_sizing_step step;
    plu_weigh_job rows; /* its matrix may have no arrays */
    void *vector;
    double *sizes, *by_solution;
    double *unit, *terms, *leading; /* |x|; about |A||x|, and the same for the large entries of x alone */
    uint64_t *largest, *level;      /* the bits of the largest unit, and of the largest weighted terms */
    double large;                   /* the share of the largest from which a unit is large */
} plu_sizing_job;

/* A row that is zero or not finite keeps its units. */
PLU_ANYWHERE static inline double plu_weight_for(double size) { return size > 1e-300 && size < 1e300 ? 1 / size : 1; }

typedef struct {
    /* The doubles of workspace that `invert` needs. */
    int64_t (*workspace)(const plu_space *space, int32_t count, int32_t largest);
    plu_status (*invert)(plu_space *space, const plu_invert_job *job);
    plu_status (*assemble)(plu_space *space, const plu_assemble_job *job);
    plu_status (*damp)(plu_space *space, const plu_assemble_job *job); /* all rows; takes no visits */
    plu_status (*project)(plu_space *space, const plu_project_job *job);
    plu_status (*weigh)(plu_space *space, const plu_weigh_job *job);
    plu_status (*size)(plu_space *space, const plu_sizing_job *job);
} plu_vanka_kernels;

extern const plu_vanka_kernels plu_dhost_vanka, plu_shost_vanka;
/* Empty in a build without CUDA, where there is no space to run them in. */
extern const plu_vanka_kernels plu_dgpu_vanka, plu_sgpu_vanka;
