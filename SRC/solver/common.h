/* common.h: what a solver shares with its engine: the base of every handle, settings, the caller's hints and results.
 */
#pragma once
#include "solver/results.h"
#include "solver/settings.h"

/* The first member of what a higher folder keeps in a solver. */
typedef struct plu_attachment {
    void (*close)(struct plu_attachment *attachment); /* frees it too */
} plu_attachment;

typedef struct {
    union {
        plu_handle handle;
        struct {
            PLU_HANDLE_MEMBERS
        };
    };
    plu_settings settings;
    plu_choices choices; /* as they were when the present analysis began */
    plu_hints hints;
    plu_results results;
    char device_reason[PLU_MESSAGE_MAX]; /* for the result of that name */
    uint64_t stamp;                      /* of the present matrix */
    plu_attachment *batch;               /* which the solver holds in place of a matrix, or NULL */
} plu_common;

void plu_drop_batch(plu_common *common);
/* Notes that the solver is given a matrix, which ends a batch. */
void plu_stamp_matrix(plu_common *common);
/* The space in which to factor, by the device option, where A lies, and the real flops of one factorization.
 * With device=auto and A on the host it does not fail. */
plu_status plu_choose_space(plu_common *common, plu_memory memory, double flops, plu_space **space);
/* The same, for a caller who knows whether the work is `large` enough for a GPU. */
plu_status plu_choose_space_if(plu_common *common, plu_memory memory, bool large, plu_space **space);
/* Records why the work is done where it is. */
void plu_explain_device(plu_common *common, const char *reason);
/* Copies one dense view to another of its size and type, wherever each of them is. */
plu_status plu_copy_dense(plu_common *common, const plu_dense *from, const plu_dense *to);
