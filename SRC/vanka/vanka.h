/* vanka.h: the inside of a Vanka handle. */
#pragma once
#include "vanka/coarse.h"
#include "vanka/inverses.h"

typedef struct {
    int device, steps, masking, pressures; /* steps and pressures are -1 for "auto" */
    double damping, scratch;               /* damping is negative for "auto" */
} plu_vanka_settings;

/* The vectors of one application, in the space. */
typedef struct {
    void *b, *x, *defect, *correction;
    void *random;          /* where the power method starts */
    double *unconstrained; /* ones and zeros; NULL without constraints */
} plu_cycle_vectors;

struct plu_vanka {
    plu_handle handle;

    /* What the caller has set. */
    plu_vanka_settings settings;
    int list_count;
    plu_index_lists lists[2];
    plu_index_lists constraints; /* `count` indices, and no starts */
    plu_operand prolongation;
    plu_solver *coarse_solver;

    /* What the last set-up has made. */
    bool stale, ready; /* the pattern has to be analyzed again; W is that of the present settings */
    plu_operand k;
    plu_inverses inverses;
    plu_coarse coarse;
    plu_cycle_vectors vectors;
    plu_mask_tally tally;
    double damping;
    int64_t analyses;
};

/* By the option "device" or, if that is left open, by PANELLU_OPTIONS. */
static inline plu_memory plu_working_memory(const plu_handle *handle, int device, plu_memory data) {
    return plu_chosen_memory(device, plu_chosen_memory(handle->environment.device, data));
}

/* Tests give their own heaps. */
plu_status plu_vanka_create_on(const plu_heap *heap, plu_vanka **vanka);
plu_status plu_gmres_create_on(const plu_heap *heap, plu_gmres **gmres);

/* Frees what was made from the pattern. */
void plu_vanka_forget(plu_vanka *vanka);
plu_status plu_vanka_check_ready(plu_vanka *vanka);
/* Damps a W that has been computed without. */
plu_status plu_vanka_choose_damping(plu_vanka *vanka);
/* One application to distinct vectors in the space of a handle that is ready. x is not read if it starts from zero. */
plu_status plu_vanka_cycle(plu_vanka *vanka, const void *b, bool from_zero, void *x);
