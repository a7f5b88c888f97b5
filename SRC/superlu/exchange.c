/* exchange.c: see exchange.h. */
#include "exchange.h"

plu_status plu_slu_blocks(MPI_Comm comm, int64_t n, int64_t first_row, int64_t rows, int **first) {
    int rank = 0, ranks = 0, count = rows >= 0 && rows <= n && n <= INT_MAX ? (int)rows : -1;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    if (!plu_slu_all(comm, PLU_SLU_NEW(*first, ranks + 1))) return PLU_ERR_NOMEM;
    int *starts = *first;
    MPI_Allgather(&count, 1, MPI_INT, starts + 1, 1, MPI_INT, comm);
    bool fits = count >= 0;
    for (int r = 0; fits && r < ranks; r++) {
        fits = starts[r + 1] >= 0 && starts[r + 1] <= n - starts[r];
        if (fits) starts[r + 1] += starts[r];
    }
    return plu_slu_all(comm, fits && starts[ranks] == n && (rows == 0 || starts[rank] == first_row)) ? PLU_OK
                                                                                                     : PLU_ERR_ARG;
}

static int ascending(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

/* Lists the distinct wanted entries in ascending order, which groups them by owner. Returns how many, or -1. */
static int list_distinct(int n, int64_t count, const int_t *wanted, int *distinct, int *slot) {
    int length = 0;
    for (int64_t k = 0; k < count; k++) {
        if (wanted[k] < 0 || wanted[k] >= n) return -1;
        distinct[k] = slot[k] = (int)wanted[k];
    }
    qsort(distinct, (size_t)count, sizeof *distinct, ascending);
    for (int64_t k = 0; k < count; k++)
        if (length == 0 || distinct[k] != distinct[length - 1]) distinct[length++] = distinct[k];
    for (int64_t k = 0; k < count; k++)
        slot[k] = (int)((int *)bsearch(&slot[k], distinct, (size_t)length, sizeof *distinct, ascending) - distinct);
    return length;
}

/* Returns the total, or -1 if MPI cannot count that far. */
static int accumulate(int ranks, const int *counts, int *starts) {
    int total = 0;
    for (int r = 0; r < ranks; r++) {
        if (counts[r] > INT_MAX - total) return -1;
        starts[r] = total;
        total += counts[r];
    }
    return total;
}

static bool tell_owners(plu_slu_exchange *e, MPI_Comm comm, int ranks, const int *first, int *distinct, int length) {
    for (int k = 0, owner = 0; k < length; k++) {
        while (distinct[k] >= first[owner + 1]) owner++;
        e->asked_count[owner]++;
        distinct[k] -= first[owner];
    }
    (void)accumulate(ranks, e->asked_count, e->asked_start);
    MPI_Alltoall(e->asked_count, 1, MPI_INT, e->given_count, 1, MPI_INT, comm);
    e->given_total = accumulate(ranks, e->given_count, e->given_start);
    e->received = plu_slu_allocate(length, plu_slu_size(e->type), false);
    e->outgoing = plu_slu_allocate(e->given_total, plu_slu_size(e->type), false);
    if (!plu_slu_all(comm, e->received && e->outgoing && PLU_SLU_NEW(e->given, e->given_total))) return false;
    MPI_Alltoallv(distinct, e->asked_count, e->asked_start, MPI_INT, e->given, e->given_count, e->given_start, MPI_INT,
                  comm);
    return true;
}

plu_slu_exchange *plu_slu_exchange_new(MPI_Comm comm, const int *first, plu_type type, int64_t count,
                                       const int_t *wanted) {
    plu_slu_exchange *e = NULL;
    int ranks = 0, *distinct = NULL, length = -1;
    MPI_Comm_size(comm, &ranks);
    if (PLU_SLU_NEW(e, 1) && PLU_SLU_NEW(e->asked_count, ranks) && PLU_SLU_NEW(e->asked_start, ranks) &&
        PLU_SLU_NEW(e->given_count, ranks) && PLU_SLU_NEW(e->given_start, ranks) && PLU_SLU_NEW(e->slot, count) &&
        PLU_SLU_NEW(distinct, count)) {
        e->type = type;
        length = list_distinct(first[ranks], count, wanted, distinct, e->slot);
    }
    bool ready = plu_slu_all(comm, length >= 0) && tell_owners(e, comm, ranks, first, distinct, length);
    free(distinct);
    if (!ready) plu_slu_exchange_free(e);
    return ready ? e : NULL;
}

void plu_slu_exchange_run(plu_slu_exchange *exchange, MPI_Comm comm, const void *own) {
    const plu_slu_exchange *e = exchange;
    MPI_Datatype type = plu_slu_mpi_type(e->type);
    for (int k = 0; k < e->given_total; k++)
        plu_slu_put(e->outgoing, e->type, k, plu_slu_get(own, e->type, e->given[k]));
    MPI_Alltoallv(e->outgoing, e->given_count, e->given_start, type, e->received, e->asked_count, e->asked_start, type,
                  comm);
}

void plu_slu_exchange_free(plu_slu_exchange *exchange) {
    if (!exchange) return;
    const plu_slu_exchange *e = exchange;
    void *arrays[] = {e->slot,        e->received,    e->asked_count, e->asked_start,
                      e->given_count, e->given_start, e->given,       e->outgoing};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++) free(arrays[k]);
    free(exchange);
}
