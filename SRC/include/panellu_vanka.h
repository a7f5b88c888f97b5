/* panellu_vanka.h: additive Vanka smoothing for saddle-point systems, a two-level cycle, and GMRES.
 *
 * The rules of panellu.h hold. Arrays are copied, and may be on the host or the device. */
#ifndef PANELLU_VANKA_H
#define PANELLU_VANKA_H

#include "panellu.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A sparse matrix whose entries are dense tiles. Its rows, cols, nnz and indices count tiles, and its values hold one
 * tile after the other, each by rows. A zeroed struct is a block of zeros, of whatever size fits. */
typedef struct {
    plu_sparse tiles;
    int tile_rows, tile_cols; /* 0 means 1 */
} plu_tiled;

/* Lists of unknowns: macro m has index[start[m]] to index[start[m + 1] - 1]. */
typedef struct {
    int64_t count;
    const void *start; /* count + 1 starts; NULL if every macro has `size` indices */
    const void *index;
    int64_t size;
    plu_index_type index_type;
    int base;
    plu_memory memory;
} plu_macros;

typedef struct plu_vanka plu_vanka;

PLU_API plu_status plu_vanka_create(plu_vanka **vanka);
PLU_API void plu_vanka_destroy(plu_vanka *vanka); /* accepts NULL */
PLU_API const char *plu_vanka_message(const plu_vanka *vanka);
PLU_API plu_status plu_vanka_set_stream(plu_vanka *vanka, void *stream);

/* Settings. Each calls for a new set-up, except the option "steps". */
PLU_API plu_status plu_vanka_set(plu_vanka *vanka, const char *option, const char *value);
/* With a list for each block row of K, a macro is the union of its entries in them, and indices name that block's rows
 * of tiles. A single list for 2 x 2 blocks names the unknowns of the whole. With no lists, which is the default, each
 * pressure makes a macro with the velocities in its row. */
PLU_API plu_status plu_vanka_set_macros(plu_vanka *vanka, int lists, const plu_macros *macros);
/* Unknowns, listed on the host, whose defect and correction are held at zero. */
PLU_API plu_status plu_vanka_set_constraints(plu_vanka *vanka, int64_t count, const void *unknowns, plu_index_type type,
                                             int base);
/* Makes the smoother a two-level cycle, whose coarse matrix P^T K P is factored at each set-up. NULL takes it back. */
PLU_API plu_status plu_vanka_set_prolongation(plu_vanka *vanka, const plu_sparse *p);
/* The handle's own solver of the coarse level, for its options and results. */
PLU_API plu_solver *plu_vanka_coarse_solver(plu_vanka *vanka);

/* Inverts the macros of a float or double K, and sums the inverses into one matrix W. If the pattern is the last one
 * seen, only the numbers are computed again. */
PLU_API plu_status plu_vanka_setup(plu_vanka *vanka, const plu_sparse *k);
/* The same for K as side x side blocks, listed by rows. `side` is 1, or 2 for velocities and then pressures. */
PLU_API plu_status plu_vanka_setup_blocks(plu_vanka *vanka, int side, const plu_tiled *blocks);

/* Improves each column of X towards K X = B: "steps" times x += W (b - K x), or one two-level cycle. */
PLU_API plu_status plu_vanka_smooth(plu_vanka *vanka, const plu_dense *b, const plu_dense *x);
/* The same from X = 0, as a preconditioner. X may be B. */
PLU_API plu_status plu_vanka_apply(plu_vanka *vanka, const plu_dense *b, const plu_dense *x);

/* Writes a byte for each macro to the host: 1 if it was left out of W as singular or nearly so, and otherwise 0. */
PLU_API plu_status plu_vanka_mask(plu_vanka *vanka, int64_t count, uint8_t *masked);
/* Copies W, as CSR from 0 with ascending columns, to those arrays that are not NULL. The results "unknowns" and
 * "entries" give their lengths; the values have K's type. */
PLU_API plu_status plu_vanka_matrix(plu_vanka *vanka, plu_memory memory, int64_t *start, int32_t *col, void *values);
PLU_API plu_status plu_vanka_get(plu_vanka *vanka, const char *key, double *value);
PLU_API const char *plu_vanka_option_at(int index, const char **default_value, const char **help);

/* Restarted flexible GMRES, preconditioned from the right, in any of the four types. */
typedef struct plu_gmres plu_gmres;

/* Computes y from the one vector x. On a device its work must be ordered on the handle's stream. PLU_NEAR_SINGULAR and
 * PLU_INACCURATE count as PLU_OK, as y is then written; any other status ends the solve, which returns it. */
typedef plu_status plu_callback(void *data, const plu_dense *x, const plu_dense *y);

PLU_API plu_status plu_gmres_create(plu_gmres **gmres);
PLU_API void plu_gmres_destroy(plu_gmres *gmres); /* accepts NULL */
PLU_API const char *plu_gmres_message(const plu_gmres *gmres);
PLU_API plu_status plu_gmres_set_stream(plu_gmres *gmres, void *stream);
PLU_API plu_status plu_gmres_set(plu_gmres *gmres, const char *option, const char *value);

/* The preconditioner is the last one set; NULL means none. A Vanka handle is borrowed, and solves then run on its
 * device and stream. */
PLU_API plu_status plu_gmres_set_vanka(plu_gmres *gmres, plu_vanka *vanka);
PLU_API plu_status plu_gmres_set_preconditioner(plu_gmres *gmres, plu_callback *apply, void *data);
/* The product with A, for solves that are given no matrix. */
PLU_API plu_status plu_gmres_set_operator(plu_gmres *gmres, plu_callback *multiply, void *data);

/* Solves A X = B. A NULL `a` means the operator, or without one the Vanka handle's K. X may be B.
 * PLU_INACCURATE says that the residual or the estimated error is above its tolerance; X is then the best iterate.
 * PLU_NEAR_SINGULAR says that X is one of many solutions, which differ by more than a constant. */
PLU_API plu_status plu_gmres_solve(plu_gmres *gmres, const plu_sparse *a, const plu_dense *b, const plu_dense *x);
PLU_API plu_status plu_gmres_get(plu_gmres *gmres, const char *key, double *value);
PLU_API const char *plu_gmres_option_at(int index, const char **default_value, const char **help);

#ifdef __cplusplus
}
#endif
#endif
