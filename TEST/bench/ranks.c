/* ranks.c: times the analysis of one real system on ranks, and measures their memory. Each rank reads only its own rows
 * of the .csr file, as an application would hold them. Prints one JSON object.
 * Usage: mpiexec -n RANKS bench_ranks FILE.csr [ANALYSES]     With a count, it only analyzes. */
#include <panellu_mpi.h>

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { ANALYSES = 3 }; /* the first also opens MPI's connections */

static int rank, ranks;

static void require(bool holds, const char *message) {
    if (holds) return;
    (void)fprintf(stderr, "bench_ranks: %s\n", message);
    MPI_Abort(MPI_COMM_WORLD, 1);
    exit(EXIT_FAILURE);
}

static void *read_items(FILE *file, int64_t offset, int64_t count, size_t size) {
    void *items = calloc((size_t)count + 1, size);
    require(items && fseek(file, offset, SEEK_SET) == 0 && fread(items, size, (size_t)count, file) == (size_t)count,
            "the file ends early");
    return items;
}

static plu_sparse read_rows(const char *path) {
    int64_t header[4]; /* n, nnz, whether it is complex, and its kind */
    FILE *file = fopen(path, "rb");
    require(file && fread(header, sizeof header, 1, file) == 1 && !header[2], "that is no .csr file of a real system");
    const int64_t n = header[0], first = n * rank / ranks, rows = n * (rank + 1) / ranks - first;
    const int64_t starts = sizeof header, cols = starts + 4 * (n + 1), values = cols + 4 * header[1];
    int32_t *start = read_items(file, starts + 4 * first, rows + 1, sizeof *start);
    const int64_t before = start[0];
    for (int64_t i = 0; i <= rows; i++) start[i] -= (int32_t)before;
    plu_sparse a = {.rows = rows, .cols = n, .nnz = start[rows], .row = start};
    a.col = read_items(file, cols + 4 * before, a.nnz, sizeof(int32_t));
    a.values = read_items(file, values + 8 * before, a.nnz, sizeof(double));
    (void)fclose(file);
    return a;
}

static double now(void) {
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Wtime();
}

static plu_solver *analyze(const plu_sparse *a, double *seconds) {
    plu_solver *s = NULL;
    require(plu_create_mpi(MPI_COMM_WORLD, &s) == PLU_OK && plu_set(s, "device", "cpu") == PLU_OK,
            "there is no solver");
    const double start = now();
    require(plu_analyze(s, a) == PLU_OK, plu_message(s));
    *seconds = now() - start;
    return s;
}

static void print(const char *key, double value) {
    if (rank == 0) printf("\"%s\": %.6g, ", key, value);
}

static void print_result(plu_solver *s, const char *key) {
    double value = 0;
    require(plu_get(s, key, &value) == PLU_OK, plu_message(s));
    print(key, value);
}

/* The resident bytes at their peak so far: rank 0's, the mean, and the most. */
static void print_peaks(const char *key) {
    struct rusage usage;
    require(getrusage(RUSAGE_SELF, &usage) == 0, "the peak is unknown");
    double own = 1024.0 * (double)usage.ru_maxrss, sum = 0, most = 0;
    MPI_Reduce(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    MPI_Reduce(&own, &most, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
    if (rank == 0) printf("\"%s\": [%.0f, %.0f, %.0f], ", key, own, sum / ranks, most);
}

static void factor_and_solve(plu_solver *s, const plu_sparse *a) {
    double *x = calloc((size_t)a->rows + 1, sizeof *x);
    const plu_dense b = {.rows = a->rows, .cols = 1, .values = x};
    require(x, "out of memory");
    for (int64_t i = 0; i < a->rows; i++) x[i] = 1;
    const double start = now();
    require(plu_factor(s, a) == PLU_OK, plu_message(s));
    print("factor", now() - start);
    require(plu_solve(s, PLU_NO_TRANSPOSE, &b, &b) == PLU_OK, plu_message(s));
    print_result(s, "backward_error");
    print_peaks("peak");
    free(x);
}

int main(int argc, char **argv) {
    int provided = 0;
    double seconds = 0, best = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    require(argc > 1, "give a .csr file");
    const plu_sparse a = read_rows(argv[1]);
    plu_solver *s = analyze(&a, &best);
    if (rank == 0) printf("{");
    print("first_analysis", best);
    print_result(s, "flops");
    print_peaks("analysis_peak");
    if (argc == 2) factor_and_solve(s, &a);
    for (long run = 1; run < (argc > 2 ? strtol(argv[2], NULL, 10) : ANALYSES); run++) {
        plu_destroy(s);
        s = analyze(&a, &seconds);
        best = fmin(best, seconds);
    }
    print_result(s, "ordering_seconds");
    print_result(s, "symbolic_seconds");
    print_result(s, "schedule_seconds");
    if (rank == 0) printf("\"analysis\": %.6g}\n", best);
    plu_destroy(s);
    free((void *)a.row);
    free((void *)a.col);
    free((void *)a.values);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
