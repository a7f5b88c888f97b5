/* mpi_heat.c: the heat equation on the unit cube, by implicit steps. Each rank assembles its own rows, and the matrix
 * is factored once for all the steps.
 *
 *     mpirun -n 4 example_mpi_heat [POINTS PER SIDE] */
#include <panellu_mpi.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const double PI = 3.14159265358979323846, TIME_STEP = 1e-3;
enum { STEPS = 10 };

static void *allocate(int count, size_t size) {
    void *array = calloc((size_t)count + 1, size);
    if (array) return array;
    MPI_Abort(MPI_COMM_WORLD, 1);
    exit(1);
}

/* The rows first .. first + rows - 1 of I - dt Laplacian, with u = 0 on the boundary. Columns are numbered globally. */
static plu_sparse assemble(int side, int first, int rows) {
    int *start = allocate(rows + 1, sizeof *start), *col = allocate(7 * rows, sizeof *col), nnz = 0;
    double *values = allocate(7 * rows, sizeof *values), coupling = TIME_STEP * (side + 1) * (side + 1);
    for (int i = first; i < first + rows; i++) {
        col[nnz] = i, values[nnz++] = 1 + 6 * coupling;
        for (int axis = 0, stride = 1; axis < 3; axis++, stride *= side) {
            if (i / stride % side > 0) col[nnz] = i - stride, values[nnz++] = -coupling;
            if (i / stride % side < side - 1) col[nnz] = i + stride, values[nnz++] = -coupling;
        }
        start[i - first + 1] = nnz;
    }
    return (plu_sparse){
        .rows = rows, .cols = side * side * side, .nnz = nnz, .row = start, .col = col, .values = values};
}

/* The slowest mode, which keeps its shape as it decays. */
static double mode(int side, int i) {
    double value = 1;
    for (int axis = 0; axis < 3; axis++, i /= side) value *= sin(PI * (i % side + 1) / (side + 1));
    return value;
}

static double largest_error(int side, int first, const plu_dense *u) {
    double rate = 3 * pow(2 * (side + 1) * sin(PI / 2 / (side + 1)), 2), decay = pow(1 + TIME_STEP * rate, -STEPS);
    double error = 0;
    for (int i = 0; i < u->rows; i++)
        error = fmax(error, fabs(((double *)u->values)[i] - decay * mode(side, first + i)));
    MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return error;
}

static int run(int side, int rank, int size) {
    int64_t n = (int64_t)side * side * side;
    int first = (int)(n * rank / size), rows = (int)(n * (rank + 1) / size) - first;
    const plu_sparse a = assemble(side, first, rows);
    const plu_dense u = {.rows = rows, .cols = 1, .values = allocate(rows, sizeof(double))};
    for (int i = 0; i < rows; i++) ((double *)u.values)[i] = mode(side, first + i);

    /* Every rank gets the same status, so all of them take the same path. */
    plu_solver *solver = NULL;
    plu_status status = plu_create_mpi(MPI_COMM_WORLD, &solver);
    if (status == PLU_OK) status = plu_factor(solver, &a);
    for (int step = 0; step < STEPS && status == PLU_OK; step++) status = plu_solve(solver, PLU_NO_TRANSPOSE, &u, &u);

    double error = largest_error(side, first, &u);
    if (rank == 0 && status != PLU_OK) (void)fprintf(stderr, "%s\n", plu_message(solver));
    if (rank == 0 && status == PLU_OK)
        printf("%d steps with %d unknowns on %d ranks: %.1e from the exact discrete solution\n", STEPS, (int)n, size,
               error);
    plu_destroy(solver);
    free((void *)a.row);
    free((void *)a.col);
    free((void *)a.values);
    free(u.values);
    return status != PLU_OK || error > 1e-10;
}

int main(int argc, char **argv) {
    int threading = 0, rank = 0, size = 1, failed = 1;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    long side = argc > 1 ? strtol(argv[1], NULL, 10) : 24;
    if (side >= 1 && side <= 600)
        failed = run((int)side, rank, size);
    else if (rank == 0)
        (void)fprintf(stderr, "usage: example_mpi_heat [POINTS PER SIDE, from 1 to 600]\n");
    MPI_Finalize();
    return failed;
}
