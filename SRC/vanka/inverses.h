/* inverses.h: the matrix W, which sums the macros' inverses, with all that is needed to compute it again. */
#pragma once
#include "vanka/layout.h"

typedef struct {
    plu_space *space; /* NULL if there is nothing */
    plu_vanka_layout layout;
    int32_t first_pressure;
    void *batch; /* the inverses of one batch */
    double *workspace;
    uint8_t *masked;
    plu_mask_tally *tally;
} plu_inverses;

static inline const plu_vanka_kernels *plu_vanka_kernels_in(const plu_space *space, plu_type type) {
    if (space->memory == PLU_HOST) return type == PLU_DOUBLE ? &plu_dhost_vanka : &plu_shost_vanka;
    return type == PLU_DOUBLE ? &plu_dgpu_vanka : &plu_sgpu_vanka;
}

/* Allocates everything, from the host's K. Must be closed after a failure too. */
plu_status plu_inverses_open(plu_space *space, const plu_csr *k, const plu_index_lists *macros, int32_t first_pressure,
                             int64_t scratch_bytes, plu_inverses *inverses);
/* Computes W from the K in the space, and the host's tally. With a damping of 0, plu_inverses_damp has to follow. */
plu_status plu_inverses_compute(const plu_inverses *inverses, const plu_csr *k, double damping, plu_mask_tally *tally);
plu_status plu_inverses_damp(const plu_inverses *inverses, double damping);
void plu_inverses_close(plu_inverses *inverses);
