/* exchange.h: fetches entries, by their global numbers, from a vector that is spread over ranks in blocks. */
#pragma once
#include "memory.h"

/* Collective. Sets *first to where each rank's block starts, and n after them; the caller frees it.
 * PLU_ERR_ARG unless the blocks ascend with the rank and cover 0 to n. */
plu_status plu_slu_blocks(MPI_Comm comm, int64_t n, int64_t first_row, int64_t rows, int **first);

typedef struct plu_slu_exchange {
    int *slot;      /* where in `received` each wanted entry arrives */
    void *received; /* each distinct entry once */
    plu_type type;
    int *asked_count, *asked_start; /* by owner */
    int *given_count, *given_start; /* by asking rank */
    int *given, given_total;        /* local numbers of the entries that others want */
    void *outgoing;
} plu_slu_exchange;

/* Collective. NULL on all ranks if one runs out of memory, or wants an entry that does not exist. */
plu_slu_exchange *plu_slu_exchange_new(MPI_Comm comm, const int *first, plu_type type, int64_t count,
                                       const int_t *wanted);
/* Collective. `own` is this rank's block. */
void plu_slu_exchange_run(plu_slu_exchange *exchange, MPI_Comm comm, const void *own);
void plu_slu_exchange_free(plu_slu_exchange *exchange);
