/* operator.h: the inside of an operator. Its definition is a list of summands, with their coefficients and each row's
 * kind; building adds the weights, and assembly the system. */
#pragma once
#include "meshless/cloud.h"

/* The numbers of these words are stored in files. */
typedef enum { PLU_DCPSE, PLU_RBFFD } plu_operator_method;
typedef struct {
    int method, order, classic, identity_rows;
    double width;
} plu_operator_settings;

enum { PLU_MOST_ORDER = 12, PLU_MOST_DERIVATIVES = 8 };

struct plu_operator {
    plu_cloud *cloud;
    plu_support *support;
    plu_arena arena;
    plu_operator_settings settings;

    int dimension;         /* 0 until the first term or boundary, which also fixes... */
    int64_t rows;          /* ...the length of the columns below */
    plu_summand *summands; /* on the host */
    int summand_count, coefficient_count, kind_count;
    double *coefficients;
    int32_t *kinds;
    int boundary_column[PLU_MAX_COMPONENTS]; /* 1 + the first of a boundary's coefficients; 0 if it has none */
    unsigned means;                          /* a bit for each component */

    int64_t version; /* of the cloud's points, for which `set` was built; 0 if it was not */
    plu_stencil_set set;
    int blocks;
    double *scale;
    int32_t *fault;
    int64_t fault_rows; /* 0 unless the last build refused a row */

    bool assembled;
    plu_system_job system;
    plu_lists pattern;
    unsigned floating;          /* the components whose constants the system annihilates */
    const plu_solver *factored; /* the solver that was last given the system */

    plu_sparse_view matrix_view;
    void *mirrors[5];
};

/* Makes an operator on a support, which it then holds. */
plu_status plu_operator_on(plu_cloud *cloud, plu_support *support, plu_operator **op);
/* Lays out `set` for the definition and the support, and reserves its arrays. */
plu_status plu_operator_lay_out(plu_operator *op);
/* Lengthens the kinds to so many components, with interior rows. */
plu_status plu_operator_extend_kinds(plu_operator *op, int components);
/* Starts a public call that needs the weights. */
plu_status plu_operator_begin_use(plu_operator *op);

static inline plu_site *plu_site_of(const plu_operator *op) { return &op->cloud->site; }
static inline int64_t plu_rows_now(const plu_operator *op) {
    const plu_positions *queries = &op->support->search.queries;
    return queries->x ? queries->count : op->cloud->grid.owned;
}
/* The rows that get stencils: those in the cloud's range. */
static inline int64_t plu_first_row(const plu_operator *op) { return op->set.own ? op->cloud->grid.first : 0; }
static inline int64_t plu_rows_in_range(const plu_operator *op) {
    return op->set.own ? PLU_MAX(PLU_MIN(op->cloud->grid.end, op->set.rows) - op->cloud->grid.first, 0) : op->set.rows;
}
static inline int64_t plu_typical_length(const plu_operator *op) { return op->set.pairs / PLU_MAX(op->set.rows, 1); }
