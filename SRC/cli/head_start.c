/* head_start.c: see head_start.h. */
#include "head_start.h"

#include <omp.h>
#include <sys/stat.h>

enum { LARGE_FILE = 32 << 20 }; /* bytes, which take about as long to read as CUDA does to start */

static void *warm_up(void *solver) {
    plu_warm_up(solver);
    return NULL;
}

cli_head_start cli_begin_head_start(plu_solver *solver, const char *path) {
    cli_head_start start = {.threads = omp_get_max_threads()};
    struct stat file;
    if (stat(path, &file) == 0 && file.st_size >= LARGE_FILE)
        start.running = pthread_create(&start.thread, NULL, warm_up, solver) == 0;
    /* The reader's threads wait for each other often, so none should have to share its core. */
    if (start.running && start.threads > 1) omp_set_num_threads(start.threads - 1);
    return start;
}

void cli_end_head_start(const cli_head_start *start) {
    if (!start->running) return;
    (void)pthread_join(start->thread, NULL);
    omp_set_num_threads(start->threads);
}
