/* rows.c: see rows.h. */
#include "mpi/rows.h"

#include <stdio.h>

void ranks_start(int argc, char **argv) {
    int threading = 0;
    test_start(argc, argv); /* a skip comes before MPI starts, so that the launcher passes its status on */
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
    PLU_REQUIRE(world_size() <= MOST_RANKS);
}

int ranks_finish(void) {
    MPI_Finalize();
    return plu_test_finish();
}

int world_rank(void) {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

int world_size(void) {
    int size = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return size;
}

partition partition_of(MPI_Comm comm, int32_t n, shape how) {
    partition p = {.comm = comm};
    MPI_Comm_rank(comm, &p.rank);
    MPI_Comm_size(comm, &p.size);
    for (int64_t r = 1; r < p.size; r++) {
        int64_t firsts[SHAPES] = {n * r / p.size, n * r * r / p.size / p.size, n * (r - 1) / (p.size - 1),
                                  n * r / (p.size - 1), 0};
        p.first[r] = (int32_t)firsts[how];
    }
    p.first[p.size] = n;
    return p;
}

plu_sparse rows_of(const partition *p, const matrix *a) {
    int32_t rows = own_count(p), first = p->first[p->rank], *start = test_array(rows + 2, sizeof *start);
    for (int64_t k = 0; k < a->nnz; k++)
        if (a->row[k] >= first && a->row[k] < first + rows) start[a->row[k] - first + 2]++;
    for (int32_t i = 0; i < rows; i++) start[i + 2] += start[i + 1];
    int32_t nnz = start[rows + 1], *col = test_array(nnz, sizeof *col);
    void *values = test_array(nnz, plu_type_size(a->type));
    for (int64_t k = 0; k < a->nnz; k++) {
        if (a->row[k] < first || a->row[k] >= first + rows) continue;
        int32_t at = start[a->row[k] - first + 1]++;
        col[at] = a->col[k];
        plu_value_put(values, a->type, at, matrix_value(a, k));
    }
    return (plu_sparse){rows, a->n, nnz, start, col, values, .type = a->type};
}

void rows_free(const plu_sparse *rows) {
    free((void *)rows->row);
    free((void *)rows->col);
    free((void *)rows->values);
}

plu_dense own_rows(const partition *p, const plu_dense *x) {
    char *values = (char *)x->values + (size_t)p->first[p->rank] * plu_type_size(x->type);
    return (plu_dense){own_count(p), x->cols, own_count(p) ? values : NULL, x->rows, x->type, x->memory};
}

void complete(const partition *p, const plu_dense *x) {
    size_t size = plu_type_size(x->type);
    for (int64_t j = 0; j < x->cols; j++)
        for (int64_t i = 0; i < x->rows; i++)
            if (i < p->first[p->rank] || i >= p->first[p->rank + 1]) vectors_put(x, i, j, 0);
    MPI_Allreduce(MPI_IN_PLACE, x->values, (int)((size_t)(x->rows * x->cols) * size / 4), MPI_UINT32_T, MPI_BOR,
                  p->comm);
}

plu_solver *solver_on(MPI_Comm comm, const char *options) {
    plu_solver *s = NULL;
    PLU_REQUIRE(plu_create_mpi(comm, &s) == PLU_OK && plu_set(s, "device", test_device) == PLU_OK);
    solver_set(s, options);
    return s;
}

plu_status alike(const plu_solver *s, MPI_Comm comm, plu_status status) {
    char own[PLU_MESSAGE_MAX + 32] = "", first[sizeof own];
    (void)snprintf(own, sizeof own, "%s: %s", plu_status_name(status), status == PLU_OK ? "" : plu_message(s));
    memcpy(first, own, sizeof own);
    MPI_Bcast(first, sizeof first, MPI_CHAR, 0, comm);
    PLU_EXPECT_THAT(strcmp(own, first) == 0, "this rank has \"%s\", and the first \"%s\"", own, first);
    return status;
}

plu_status factor_rows(plu_solver *s, const partition *p, const matrix *a) {
    const plu_sparse rows = rows_of(p, a);
    plu_status status = plu_factor(s, &rows);
    rows_free(&rows);
    return alike(s, p->comm, status);
}

plu_status solve_rows(plu_solver *s, const partition *p, plu_transpose op, const plu_dense *b, const plu_dense *x) {
    const plu_dense own_b = own_rows(p, b), own_x = own_rows(p, x);
    plu_status status = plu_solve(s, op, &own_b, &own_x);
    complete(p, x);
    return alike(s, p->comm, status);
}

double solve_error(plu_solver *s, const partition *p, const matrix *a, plu_transpose op, int64_t count) {
    uint64_t seed = 1;
    plu_dense b = vectors_random(a->n, count, a->type, &seed), x = vectors_new(a->n, count, a->type);
    EXPECT_OK(s, solve_rows(s, p, op, &b, &x));
    double error = p->rank == 0 ? backward_error(a, op, &b, &x) : 0;
    MPI_Bcast(&error, 1, MPI_DOUBLE, 0, p->comm);
    free(x.values);
    free(b.values);
    return error;
}
