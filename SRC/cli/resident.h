/* resident.h: a system held where the solver computes, so that no timing includes copying it there. */
#pragma once
#include "cli.h"

enum { CLI_RESIDENT_ARRAYS = 5 };

typedef struct {
    plu_sparse a;
    plu_dense b, x;
    void *owned[CLI_RESIDENT_ARRAYS];
} cli_resident;

/* Copies a CSR matrix with 32-bit indices to `memory`, with so many members' values; b and x each get `copies` copies
 * of the column. Free the result even if this fails. */
plu_status cli_resident_make(cli_job *job, plu_memory memory, const plu_sparse *a, int64_t members,
                             const plu_dense *column, int64_t copies, cli_resident *resident);
void cli_resident_free(cli_resident *resident);
/* Waits until the device is idle. */
plu_status cli_resident_wait(cli_job *job, const cli_resident *resident);
