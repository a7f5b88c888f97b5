/* blas_threads.c: see blas_threads.h. OpenBLAS's thread count belongs to the process, so the count of users does too.
 */
#include "base/blas_threads.h"

#include <omp.h>
#include <pthread.h>

int openblas_get_num_threads(void);
void openblas_set_num_threads(int threads);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int users, callers_threads;

/* The OpenMP build of OpenBLAS sets OpenMP's thread count along with its own. */
static void set_blas_threads(int threads) {
    int openmp_threads = omp_get_max_threads();
    openblas_set_num_threads(threads);
    omp_set_num_threads(openmp_threads);
}

void plu_serial_blas_begin(void) {
    pthread_mutex_lock(&lock);
    if (users++ == 0) {
        callers_threads = openblas_get_num_threads();
        set_blas_threads(1);
    }
    pthread_mutex_unlock(&lock);
}

void plu_serial_blas_end(void) {
    pthread_mutex_lock(&lock);
    if (--users == 0) set_blas_threads(callers_threads);
    pthread_mutex_unlock(&lock);
}
