/* threads.c: see threads.h. libgomp keeps a pool of workers for each thread that has led a team. Before a pool grows,
 * plain threads stand in for the new workers, to find out how many the system allows. */
#include "base/threads.h"
#include "base/context.h"
#include "base/memory.h"

#include <ctype.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MALLOC_ARENA = 64 << 20 }; /* the address space that glibc sets aside for each thread */
static const double RETRY_SECONDS = 1;

/* What the calling thread knows of its pool. It holds until some worker ends, as the program's own regions can cause.
 */
static _Thread_local struct {
    int size; /* with the leader */
    unsigned departures;
    double retry_at; /* after a shortage */
} pool;

static atomic_uint departures;
static pthread_key_t worker_key;
static bool has_worker_key;
static pthread_mutex_t growth = PTHREAD_MUTEX_INITIALIZER;

/* By OpenMP's rule: kilobytes, unless a unit follows. */
static size_t worker_stack_bytes(const pthread_attr_t *defaults) {
    static const char units[] = "BKMG";
    const char *text = getenv("OMP_STACKSIZE");
    if (!text) text = getenv("GOMP_STACKSIZE");
    char *rest = NULL;
    size_t usual = 0, given = text ? strtoull(text, &rest, 10) : 0;
    (void)pthread_attr_getstacksize(defaults, &usual);
    if (given == 0) return usual;
    const char *unit = strchr(units, toupper((unsigned char)rest[strspn(rest, " \t")]));
    return PLU_MAX(usual, given << 10 * (unit && *unit ? unit - units : 1));
}

typedef struct {
    pthread_attr_t attributes;
    int wanted, started;
} trial;

static void *stand_in(void *argument);

/* Each stand-in starts the next and waits for it, so that all are alive at once. A thread counts against the limits
 * for a moment after it is joined: as long as its clock can be read. */
static void start_next(trial *t) {
    pthread_t thread;
    void *clock = NULL;
    struct timespec ignored;
    if (t->started == t->wanted || pthread_create(&thread, &t->attributes, stand_in, t) != 0) return;
    (void)pthread_join(thread, &clock);
    while (clock && clock_gettime((clockid_t)(intptr_t)clock, &ignored) == 0) (void)sched_yield();
}

static void *stand_in(void *argument) {
    trial *t = argument;
    clockid_t clock = 0;
    t->started++;
    start_next(t);
    return pthread_getcpuclockid(pthread_self(), &clock) == 0 ? (void *)(intptr_t)clock : NULL;
}

/* A team that cannot have all it wants takes half of what it could, and leaves the rest to data and to others. */
static int affordable_size(int size, int wanted) {
    trial t = {.wanted = wanted - size};
    if (pthread_attr_init(&t.attributes) != 0) return size;
    size_t bytes = worker_stack_bytes(&t.attributes) + MALLOC_ARENA + PLU_HEADROOM;
    if (pthread_attr_setstacksize(&t.attributes, bytes) == 0) start_next(&t);
    (void)pthread_attr_destroy(&t.attributes);
    return t.started == t.wanted ? wanted : PLU_MAX(size, (size + t.started + 1) / 2);
}

static void note_departure(void *unused) {
    (void)unused;
    departures++;
}

/* A worker takes its arena at once, and not later out of the headroom. */
static void enrol_worker(void) {
    void *volatile block = malloc(1);
    free(block);
    if (has_worker_key) (void)pthread_setspecific(worker_key, &departures);
}

static void grow_pool(int wanted) {
    pthread_mutex_lock(&growth);
    pool.size = affordable_size(pool.size, wanted);
#pragma omp parallel num_threads(pool.size)
    if (omp_get_thread_num() > 0) enrol_worker();
    pthread_mutex_unlock(&growth);
    pool.retry_at = pool.size < wanted ? plu_seconds() + RETRY_SECONDS : 0;
}

int plu_start_threads(int wanted) {
    if (wanted <= 1 || omp_get_active_level() >= omp_get_max_active_levels()) return 1;
    if (omp_get_level() > 0) return affordable_size(1, wanted); /* a nested team has no pool */
    unsigned now = departures;
    if (pool.size == 0 || pool.departures != now) {
        pool.size = 1;
        pool.departures = now;
    }
    if (pool.size < wanted && plu_seconds() >= pool.retry_at) grow_pool(wanted);
    return pool.size = PLU_MIN(pool.size, wanted);
}

/* A child would inherit the pool without its workers, and wait for them for ever. Both sides start a new one. */
static void before_fork(void) {
    pthread_mutex_lock(&growth);
    (void)omp_pause_resource_all(omp_pause_soft);
}

static void after_fork(void) { pthread_mutex_unlock(&growth); }

/* At once, because the pool may be one that the program's own regions have filled. */
__attribute__((constructor)) static void on_load(void) {
    has_worker_key = pthread_key_create(&worker_key, note_departure) == 0;
    (void)pthread_atfork(before_fork, after_fork, after_fork);
}

__attribute__((destructor)) static void on_unload(void) {
    if (has_worker_key) (void)pthread_key_delete(worker_key);
}
