/* hard.c: ranks without rows, faults on one rank alone, and many solvers on several communicators. */
#include "mpi/rows.h"

#include <unistd.h>

static const double M3[] = {4, 1, 0, 0, 5, 2, 3, 0, 6};

/* The profiling interface counts the communicators that the library makes and frees. */
static int communicators;

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *made) { return communicators++, PMPI_Comm_dup(comm, made); }
int MPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm *made) {
    return communicators++, PMPI_Comm_split_type(comm, type, key, info, made);
}
int MPI_Comm_create_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *made) {
    return communicators++, PMPI_Comm_create_group(comm, group, tag, made);
}
int MPI_Comm_free(MPI_Comm *comm) { return communicators--, PMPI_Comm_free(comm); }

/* And stands for an MPI whose error handler returns. */
static bool broken;

int MPI_Isend(const void *data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request *request) {
    return broken ? MPI_ERR_INTERN : PMPI_Isend(data, count, type, peer, tag, comm, request);
}
int MPI_Irecv(void *data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request *request) {
    return broken ? MPI_ERR_INTERN : PMPI_Irecv(data, count, type, peer, tag, comm, request);
}

static void expect_solves(plu_solver *s, const partition *p, const matrix *a) {
    EXPECT_OK(s, factor_rows(s, p, a));
    PLU_EXPECT(solve_error(s, p, a, PLU_NO_TRANSPOSE, 1) <= 1e-14);
}

static void test_few_rows(void) {
    matrix a = matrix_of_rows(3, M3, PLU_DOUBLE), none = matrix_new(0, PLU_DOUBLE);
    double b[2][3] = {{6, 16, 21}, {13, 11, 22}}, x[3];
    plu_solver *s = solver_on(MPI_COMM_WORLD, "");
    for (int how = 0; how < SHAPES; how++) {
        partition p = partition_of(MPI_COMM_WORLD, 3, (shape)how);
        EXPECT_OK(s, factor_rows(s, &p, &a));
        for (int op = 0; op < 2; op++) {
            EXPECT_OK(s, solve_rows(s, &p, (plu_transpose)op, &(plu_dense){3, 1, .values = b[op]},
                                    &(plu_dense){3, 1, .values = x}));
            for (int i = 0; i < 3; i++) PLU_EXPECT(fabs(x[i] - (i + 1)) < 1e-14);
        }
        solve_error(s, &p, &a, PLU_NO_TRANSPOSE, 0);
    }
    partition p = partition_of(MPI_COMM_WORLD, 0, EVEN);
    expect_solves(s, &p, &none);
    plu_destroy(s);
    matrix_free(&a);
}

typedef enum {
    INDEX_TOO_LARGE,
    INDEX_NEGATIVE,
    STARTS_DECREASE,
    NOT_FINITE,
    NO_VIEW,
    NO_VALUES,
    OTHER_TYPE,
    OTHER_ORDER,
    A_ROW_SHORT,
    ZERO_ROW,
    FAULTS
} fault;

static const struct {
    plu_status status;
    const char *words;
} outcomes[FAULTS] = {{PLU_ERR_ARG, "column index 64"}, {PLU_ERR_ARG, "column index -1"},
                      {PLU_ERR_ARG, "decrease"},        {PLU_ERR_ARG, "is not finite"},
                      {PLU_ERR_ARG, "A is NULL"},       {PLU_ERR_ARG, "NULL on others"},
                      {PLU_ERR_ARG, "type = "},         {PLU_ERR_ARG, "cols = 64 on one rank and 65"},
                      {PLU_ERR_ARG, "63 x 64"},         {PLU_SINGULAR, "has no nonzero entry"}};

static const plu_sparse *spoil(plu_sparse *view, fault which) {
    int32_t *start = (int32_t *)view->row, *col = (int32_t *)view->col;
    double *values = (double *)view->values;
    switch (which) {
    case INDEX_TOO_LARGE: col[3] = (int32_t)view->cols; break;
    case INDEX_NEGATIVE: col[3] = -1; break;
    case STARTS_DECREASE: start[2] = 1; break;
    case NOT_FINITE: values[2] = (double)NAN; break;
    case NO_VIEW: return NULL;
    case NO_VALUES: view->values = NULL; break;
    case OTHER_TYPE: view->type = PLU_FLOAT; break;
    case OTHER_ORDER: view->cols++; break;
    case A_ROW_SHORT: view->nnz = start[--view->rows]; break;
    default: memset(values, 0, (size_t)start[1] * sizeof *values);
    }
    return view;
}

static void test_bad_matrices(plu_solver *s, const partition *p, const matrix *a, int culprit) {
    for (int which = 0; which < FAULTS; which++) {
        plu_sparse rows = rows_of(p, a), view = rows;
        const plu_sparse *given = p->rank == culprit ? spoil(&view, (fault)which) : &view;
        EXPECT_FAILURE(s, alike(s, p->comm, plu_factor(s, given)), outcomes[which].status, outcomes[which].words);
        rows_free(&rows);
        expect_solves(s, p, a);
    }
}

static void test_bad_calls(plu_solver *s, const partition *p, const matrix *a, int culprit) {
    uint64_t seed = 1;
    bool guilty = p->rank == culprit;
    plu_dense whole = vectors_random(a->n, 2, a->type, &seed), b = own_rows(p, &whole), other = b;
    double number = 0;
    other.rows -= guilty;
    EXPECT_FAILURE(s, alike(s, p->comm, plu_solve(s, PLU_NO_TRANSPOSE, &other, &other)), PLU_ERR_ARG, "rows");
    other = b;
    other.cols -= guilty;
    EXPECT_FAILURE(s, alike(s, p->comm, plu_solve(s, PLU_NO_TRANSPOSE, &other, &other)), PLU_ERR_ARG,
                   "right-hand sides");
    EXPECT_FAILURE(s, alike(s, p->comm, plu_solve(s, (plu_transpose)guilty, &b, &b)), PLU_ERR_ARG, "transpose");
    EXPECT_FAILURE(s, alike(s, p->comm, plu_condition(s, guilty ? NULL : &number)), PLU_ERR_ARG, "NULL");
    EXPECT_FAILURE(s, alike(s, p->comm, plu_set(s, "check", guilty ? "maybe" : "off")), PLU_ERR_ARG, "maybe");
    EXPECT_FAILURE(s, alike(s, p->comm, plu_set(s, "check", guilty ? "off" : "on")), PLU_ERR_ARG, "differ");
    EXPECT_FAILURE(s, alike(s, p->comm, plu_set_null_space(s, guilty ? &other : &b, NULL)), PLU_ERR_ARG, "differ");
    EXPECT_OK(s, plu_set_coordinates(s, guilty ? &other : &b));
    EXPECT_FAILURE(s, factor_rows(s, p, a), PLU_ERR_ARG, "differ");
    EXPECT_OK(s, plu_set_coordinates(s, NULL));
    expect_solves(s, p, a);
    if (guilty) vectors_put(&b, 0, 1, HUGE_VAL);
    EXPECT_FAILURE(s, alike(s, p->comm, plu_solve(s, PLU_NO_TRANSPOSE, &b, &b)), PLU_ERR_ARG, "not finite");
    free(whole.values);
}

static void test_bad_patterns(plu_solver *s, const partition *p, matrix *a) {
    plu_sparse rows = rows_of(p, a);
    rows.symmetry = PLU_SYMMETRIC;
    EXPECT_FAILURE(s, alike(s, p->comm, plu_factor(s, &rows)), PLU_ERR_ARG, "one triangle");
    rows_free(&rows);
    for (int64_t k = 0; k < a->nnz; k++)
        if (a->col[k] == 31) plu_value_put(a->values, a->type, k, 0);
    EXPECT_FAILURE(s, factor_rows(s, p, a), PLU_SINGULAR, "column 31 has no");
}

static int cancel(void *phase, const char *now, double share) { return strcmp(phase, now) == 0 && share < 1; }

static void test_cancelling(plu_solver *s, const partition *p, const matrix *a, int culprit) {
    static char phases[][8] = {"analyze", "factor"};
    for (int k = 0; k < 2; k++) {
        EXPECT_OK(s, plu_set_coordinates(s, NULL)); /* which calls for a new analysis */
        if (p->rank == culprit) EXPECT_OK(s, plu_set_progress(s, cancel, phases[k]));
        EXPECT_FAILURE(s, factor_rows(s, p, a), PLU_CANCELLED, phases[k]);
        EXPECT_OK(s, plu_set_progress(s, NULL, NULL));
        expect_solves(s, p, a);
    }
}

typedef struct {
    double last, widest_step, limit;
} watcher;

static int watch(void *self, const char *phase, double share) {
    watcher *w = self;
    if (strcmp(phase, "factor") != 0) return 0;
    PLU_EXPECT(share >= w->last && share <= 1 && w->last <= w->limit);
    w->widest_step = fmax(w->widest_step, share - w->last);
    w->last = share;
    return share > w->limit;
}

/* An arrow in its natural order is one dense front, which all ranks share. */
static void test_progress_in_a_shared_front(void) {
    matrix a = matrix_new(400, PLU_DOUBLE);
    partition p = partition_of(MPI_COMM_WORLD, a.n, EVEN);
    for (int32_t i = 0; i < a.n; i++) {
        if (i > 0) matrix_add(&a, i, 0, 1);
        matrix_add(&a, i, i, 4);
    }
    plu_solver *s = solver_on(p.comm, "ordering=natural");
    watcher w = {.limit = p.rank == 1 ? 0.5 : 1};
    EXPECT_OK(s, plu_set_progress(s, watch, &w));
    EXPECT_FAILURE(s, factor_rows(s, &p, &a), PLU_CANCELLED, "factor");
    PLU_EXPECT(w.last > 0.5 && w.last < 1);
    w = (watcher){.limit = 1};
    EXPECT_OK(s, factor_rows(s, &p, &a));
    PLU_EXPECT(w.last == 1 && w.widest_step < 0.5);
    PLU_EXPECT(solve_error(s, &p, &a, PLU_NO_TRANSPOSE, 1) <= 1e-14);
    plu_destroy(s);
    matrix_free(&a);
}

/* In its natural order an arrow fills in completely: this one has 2 TB of factors. */
static void test_too_large(void) {
    matrix a = matrix_new(500000, PLU_DOUBLE);
    partition p = partition_of(MPI_COMM_WORLD, a.n, EVEN);
    for (int32_t i = p.first[p.rank]; i < p.first[p.rank + 1]; i++) {
        matrix_add(&a, i, i, 4);
        if (i > 0) matrix_add(&a, i, 0, 1);
    }
    plu_solver *s = solver_on(p.comm, "ordering=natural");
    EXPECT_FAILURE(s, factor_rows(s, &p, &a), PLU_ERR_NOMEM, "host memory on the machine of rank");
    plu_destroy(s);
    matrix_free(&a);
}

static void test_faults(void) {
    matrix a = matrix_of_gallery("cd2d_8", PLU_DOUBLE);
    partition p = partition_of(MPI_COMM_WORLD, a.n, EVEN);
    plu_solver *s = solver_on(p.comm, ""), *refused = s;
    for (int culprit = 0; culprit < p.size; culprit += p.size - 1) {
        test_bad_matrices(s, &p, &a, culprit);
        test_bad_calls(s, &p, &a, culprit);
        test_cancelling(s, &p, &a, culprit);
    }
    const plu_factors *factors = NULL;
    EXPECT_FAILURE(s, plu_get_factors(s, &factors), PLU_ERR_ARG, "several ranks");
    EXPECT_FAILURE(s, plu_set_schur(s, 1, (int32_t[]){0}, PLU_INT32, 0), PLU_ERR_ARG, "several ranks");
    test_bad_patterns(s, &p, &a);
    PLU_EXPECT(plu_create_mpi(MPI_COMM_NULL, &refused) == PLU_ERR_ARG && !refused);
    PLU_EXPECT(plu_create_mpi(p.comm, p.rank == 1 ? NULL : &refused) == PLU_ERR_ARG && !refused);
    if (p.rank == 1) PLU_REQUIRE(setenv("PANELLU_OPTIONS", "check=off", 1) == 0);
    PLU_EXPECT(plu_create_mpi(p.comm, &refused) == PLU_ERR_ARG && strstr(plu_message(refused), "differ"));
    PLU_REQUIRE(unsetenv("PANELLU_OPTIONS") == 0);
    plu_destroy(refused);
    broken = true;
    EXPECT_FAILURE(s, factor_rows(s, &p, &a), PLU_ERR_DEVICE, "MPI has failed");
    broken = false;
    plu_destroy(s);
    matrix_free(&a);
}

/* A receive of the caller's is pending all the while, and must get the caller's message. */
static void test_many_solvers(void) {
    matrix a = matrix_of_gallery("cd2d_9", PLU_DOUBLE), small = matrix_of_rows(3, M3, PLU_DOUBLE);
    MPI_Comm half;
    MPI_Request request;
    int received = -1, rank = world_rank();
    PMPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
    MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, half, &request);
    partition p = partition_of(half, a.n, EVEN), q = partition_of(half, 3, EVEN);
    plu_solver *first = solver_on(half, ""), *second = NULL;
    PLU_REQUIRE(plu_create_mpi_fortran(MPI_Comm_c2f(half), &second) == PLU_OK);
    EXPECT_OK(first, factor_rows(first, &p, &a));
    for (int round = 0; round <= 3 * (rank % 2); round++) expect_solves(second, &q, &small);
    PLU_EXPECT(solve_error(first, &p, &a, PLU_TRANSPOSE, 1) <= 1e-14);
    plu_destroy(rank < 2 ? first : second);
    plu_destroy(rank < 2 ? second : first);
    MPI_Send(&rank, 1, MPI_INT, p.rank, 0, half);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    PLU_EXPECT(received == rank);
    PMPI_Comm_free(&half);

    q = partition_of(MPI_COMM_WORLD, 3, EVEN);
    for (int round = 0; round < 200; round++) {
        first = solver_on(q.comm, "");
        expect_solves(first, &q, &small);
        plu_destroy(first);
    }
    matrix_free(&a);
    matrix_free(&small);
}

static void test_share_of_cores(void) {
    plu_solver *all = solver_on(MPI_COMM_WORLD, ""), *alone = solver_on(MPI_COMM_SELF, "");
    double share = fmax(1, floor((double)sysconf(_SC_NPROCESSORS_ONLN) / world_size()));
    PLU_EXPECT(result(all, "threads") <= share && result(alone, "threads") <= share);
    plu_destroy(all);
    plu_destroy(alone);
}

int main(int argc, char **argv) {
    plu_solver *early = NULL;
    PLU_EXPECT(plu_create_mpi(MPI_COMM_WORLD, &early) == PLU_ERR_ARG && !early);
    ranks_start(argc, argv);
    PLU_REQUIRE(world_size() >= 2);
    test_few_rows();
    test_faults();
    test_progress_in_a_shared_front();
    test_too_large();
    test_many_solvers();
    test_share_of_cores();
    PLU_EXPECT(communicators == 0);
    return ranks_finish();
}
