/* mpi_meshless.c: Poisson's equation on scattered points in the unit square, spread over ranks. Each rank owns a band
 * of points, and has copies of those near the band as ghosts. It builds stencils for its own points only, and gives
 * the solver their rows with the columns renumbered from local to global.
 *
 *     mpirun -n 4 example_mpi_meshless [POINTS PER SIDE] */
#include <panellu_meshless.h>
#include <panellu_mpi.h>

#include <stdio.h>
#include <stdlib.h>

/* In spacings of the lattice. Two points may come 2 JITTER nearer, so ghosts reach RADIUS + 2 JITTER lines out. */
static const double RADIUS = 2.6, JITTER = 0.2;
enum { GHOST_LINES = 3 };

/* The owned points come first, in the order of their global numbers. */
typedef struct {
    int count, owned;
    double *xy;
    int32_t *global, *kind;
    double *given;
} band;

static void *allocate(int64_t count, size_t size) {
    void *array = calloc((size_t)count + 1, size);
    if (array) return array;
    MPI_Abort(MPI_COMM_WORLD, 1);
    exit(1);
}

static double exact(const double *xy) { return sin(2 * xy[0]) * cos(xy[1]); }

/* Here a rank can compute its ghosts; a simulation would receive their coordinates and numbers from their owners. */
static void add_line(band *b, int side, int j) {
    for (int i = 0; i < side && j >= 0 && j < side; i++, b->count++) {
        int number = i + side * j, inside = i > 0 && j > 0 && i < side - 1 && j < side - 1;
        double *xy = &b->xy[2 * b->count];
        xy[0] = (i + inside * JITTER * sin(12.9 * number)) / (side - 1);
        xy[1] = (j + inside * JITTER * sin(78.2 * number)) / (side - 1);
        b->global[b->count] = number;
        b->kind[b->count] = inside ? PLU_INTERIOR : PLU_DIRICHLET;
        b->given[b->count] = (inside ? -5 : 1) * exact(xy);
    }
}

static band make_band(int side, int rank, int size) {
    int first = side * rank / size, end = side * (rank + 1) / size, most = side * (end - first + 2 * GHOST_LINES);
    band b = {.xy = allocate(most, 2 * sizeof(double)), .given = allocate(most, sizeof(double))};
    b.global = allocate(most, sizeof(int32_t)), b.kind = allocate(most, sizeof(int32_t));
    for (int j = first; j < end; j++) add_line(&b, side, j);
    b.owned = b.count;
    for (int k = 0; k < GHOST_LINES; k++) add_line(&b, side, first - 1 - k), add_line(&b, side, end + k);
    return b;
}

/* Clouds and operators know nothing of the other ranks, so a failure has to stop them all. */
static void require(plu_status status, const plu_cloud *cloud) {
    if (status == PLU_OK) return;
    (void)fprintf(stderr, "%s\n", plu_cloud_message(cloud));
    MPI_Abort(MPI_COMM_WORLD, 1);
}

/* Makes the rank's rows, with local columns, which belong to the operator; and fills in their right side. */
static plu_operator *discretize(plu_cloud *cloud, const band *b, int side, plu_sparse *a, const plu_dense *rhs) {
    const plu_points points = {.count = b->count, .dimension = 2, .coordinates = b->xy, .ghosts = b->count - b->owned};
    plu_operator *op = NULL;
    require(plu_cloud_set_points(cloud, &points), cloud);
    require(plu_cloud_find_within(cloud, RADIUS / (side - 1), NULL), cloud);
    require(plu_operator_create(cloud, &op), cloud);
    require(plu_operator_set(op, "method", "dcpse"), cloud); /* the same stencils on one rank as on many */
    /* A rank does not know which of its ghosts are on the boundary, so their columns have to stay. */
    require(plu_operator_set(op, "dirichlet", "identity"), cloud);
    require(plu_operator_add(op, 1, &(plu_term){.kind = PLU_LAPLACIAN}), cloud);
    require(plu_operator_set_boundary(op, &(plu_boundary){.count = b->owned, .kind = b->kind}), cloud);
    require(plu_operator_build(op), cloud);
    require(plu_operator_matrix(op, PLU_HOST, a), cloud);
    require(plu_operator_right_side(op, &(plu_dense){.rows = b->owned, .cols = 1, .values = b->given}, rhs), cloud);
    return op;
}

/* The columns by their global numbers, in the view's own index type. */
static void *global_columns(const plu_sparse *a, const int32_t *global) {
    void *col = allocate(a->nnz, sizeof(int64_t));
    for (int64_t k = 0; k < a->nnz; k++) {
        if (a->index_type == PLU_INT64)
            ((int64_t *)col)[k] = global[((const int64_t *)a->col)[k]];
        else
            ((int32_t *)col)[k] = global[((const int32_t *)a->col)[k]];
    }
    return col;
}

static int run(int side, int rank, int size) {
    band b = make_band(side, rank, size);
    const plu_dense u = {.rows = b.owned, .cols = 1, .values = allocate(b.owned, sizeof(double))};
    plu_cloud *cloud = NULL;
    plu_sparse a = {0};
    require(plu_cloud_create(&cloud), cloud);
    plu_operator *op = discretize(cloud, &b, side, &a, &u);
    void *col = global_columns(&a, b.global);
    a.col = col, a.cols = side * side;

    plu_solver *solver = NULL;
    plu_status status = plu_create_mpi(MPI_COMM_WORLD, &solver);
    if (status == PLU_OK) status = plu_factor(solver, &a);
    if (status == PLU_OK) status = plu_solve(solver, PLU_NO_TRANSPOSE, &u, &u);

    double error = 0;
    for (int i = 0; i < b.owned; i++) error = fmax(error, fabs(((double *)u.values)[i] - exact(&b.xy[2 * i])));
    MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (rank == 0 && status != PLU_OK) (void)fprintf(stderr, "%s\n", plu_message(solver));
    if (rank == 0 && status == PLU_OK)
        printf("%d points on %d ranks: the largest error is %.3e\n", side * side, size, error);
    plu_destroy(solver);
    plu_operator_destroy(op);
    plu_cloud_destroy(cloud);
    void *arrays[] = {b.xy, b.global, b.kind, b.given, u.values, col};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++) free(arrays[k]);
    return status != PLU_OK || error > 1.0 / side / side;
}

int main(int argc, char **argv) {
    int threading = 0, rank = 0, size = 1, failed = 1;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    long side = argc > 1 ? strtol(argv[1], NULL, 10) : 100;
    if (side >= 8 && side >= size && side <= 10000)
        failed = run((int)side, rank, size);
    else if (rank == 0)
        (void)fprintf(stderr,
                      "usage: example_mpi_meshless [POINTS PER SIDE, from 8 and the number of ranks to 10000]\n");
    MPI_Finalize();
    return failed;
}
