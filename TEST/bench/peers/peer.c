/* peer.c: times the phases of the solver that it is linked with, and prints one JSON object for each file. */
#define _POSIX_C_SOURCE 200809L
#include "peer.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#ifdef PEER_MPI
#include <mpi.h>
#endif

static const char USAGE[] = "usage: %s [-d] [-g] [-k] [-r STEPS] [-b COUNT] FILE.csr...\n"
                            "  -d        on the GPU, for PanelLU and cuDSS\n"
                            "  -g        LU, even if the file says that A is symmetric\n"
                            "  -k        cuDSS's ordering for circuits\n"
                            "  -r STEPS  of refinement, for cuDSS, PARDISO, MUMPS, UMFPACK and SuperLU_DIST\n"
                            "  -b COUNT  a batch of so many members, for PanelLU, cuDSS and KLU\n";

static const struct {
    const char *name;
    int runs; /* of which the best counts */
} PHASES[PEER_PHASES] = {{"analyze", 1},       {"factor", 1}, {"first_solve", 1}, {"refactor", 3},
                         {"checked_solve", 1}, {"solve", 5},  {"solve32", 5}};

void peer_require_real(const peer_job *job) {
    if (!job->a.is_complex) return;
    fprintf(stderr, "this driver takes only real systems\n");
    exit(1);
}

void peer_require_zero(int status, const char *call) {
    if (status == 0) return;
    fprintf(stderr, "%s gave %d\n", call, status);
    exit(1);
}

/* Once every rank has arrived. */
static double now(void) {
#ifdef PEER_MPI
    MPI_Barrier(MPI_COMM_WORLD);
#endif
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double best_seconds(peer_job *job, peer_phase phase) {
    double best = (double)NAN;
    if (phase == PEER_SOLVE32 && (!job->on_gpu || job->batch > 1)) return best;
    for (int run = 0; run < PHASES[phase].runs; run++) {
        if (phase == PEER_REFACTOR) { /* so that no solver can keep its old factors */
            csr_scale(&job->a, 1.03);
            if (job->a.kind != CSR_GENERAL) csr_scale(&job->upper, 1.03);
            if (job->batch > 1) csr_vary(&job->a, job->batch, job->values);
        }
        peer_prepare(job, phase);
        job->own_seconds = (double)NAN;
        double start = now();
        peer_run(job, phase);
        double seconds = now() - start;
        best = fmin(best, isnan(job->own_seconds) ? seconds : job->own_seconds);
    }
    return best;
}

static void print_number(const char *key, double value, const char *after) {
    if (isfinite(value))
        printf("\"%s\": %.6g%s", key, value, after);
    else
        printf("\"%s\": null%s", key, after);
}

/* With the keys of `panellu bench --json`. */
static void print_report(const peer_job *job, const double *seconds, double backward_error) {
    printf("{");
    print_number("n", job->a.n, ", ");
    print_number("factor_nnz", job->factor_nnz, ", ");
    print_number("factor_bytes", job->factor_bytes, ", ");
    print_number("flops", job->flops, ", ");
    print_number("device_bytes", job->device_bytes, ", ");
    print_number("backward_error", backward_error, ", \"seconds\": {");
    for (int phase = 0; phase < PEER_PHASES; phase++)
        print_number(PHASES[phase].name, seconds[phase], phase + 1 < PEER_PHASES ? ", " : "}}\n");
    fflush(stdout);
}

static void measure(peer_job job, const char *path, bool general, bool print) {
    double seconds[PEER_PHASES], backward_error = (double)NAN;
    job.a = csr_read(path);
    if (general) job.a.kind = CSR_GENERAL;
    job.upper = job.a.kind == CSR_GENERAL ? job.a : csr_upper_triangle(&job.a);
    job.values = job.batch > 1 ? csr_zeros((size_t)job.batch * (size_t)job.a.nnz, job.a.scalar_bytes) : job.a.values;
    if (job.batch > 1) csr_vary(&job.a, job.batch, job.values);
    job.b = csr_right_hand_side(&job.a);
    job.x = csr_zeros((size_t)job.a.n, job.a.scalar_bytes);
    job.factor_nnz = job.factor_bytes = job.flops = job.device_bytes = (double)NAN;
    peer_open(&job);
    for (peer_phase phase = 0; phase < PEER_PHASES; phase++) {
        seconds[phase] = best_seconds(&job, phase);
        if (phase != PEER_CHECKED_SOLVE) continue;
        peer_fetch(&job);
        backward_error = csr_backward_error(&job.a, job.x, job.b);
    }
    if (print) print_report(&job, seconds, backward_error);
    peer_close();
    if (job.a.kind != CSR_GENERAL) csr_free(&job.upper);
    csr_free(&job.a);
    if (job.batch > 1) free(job.values);
    free(job.b);
    free(job.x);
}

int main(int argc, char **argv) {
    peer_job job = {.batch = 1};
    bool general = false, understood = true;
    int rank = 0;
    for (int flag; (flag = getopt(argc, argv, "dgkr:b:")) != -1;) {
        switch (flag) {
        case 'd': job.on_gpu = true; break;
        case 'g': general = true; break;
        case 'k': job.circuit_ordering = true; break;
        case 'r': job.refinement_steps = atoi(optarg); break;
        case 'b': job.batch = atoi(optarg); break;
        default: understood = false;
        }
    }
    if (!understood || optind == argc || job.batch < 1) {
        fprintf(stderr, USAGE, argv[0]);
        return 2;
    }
#ifdef PEER_MPI
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
    for (int k = optind; k < argc; k++) measure(job, argv[k], general, rank == 0);
#ifdef PEER_MPI
    MPI_Finalize();
#endif
    return 0;
}
