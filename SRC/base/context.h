/* context.h: what every internal function is handed: a heap, a thread count and a place for the failure's message.
 * All of these functions may be called from several threads at once. */
#pragma once
#include "base/threads.h"
#include "panellu.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>

enum { PLU_MESSAGE_MAX = 512 };

/* Returns 64-byte aligned memory or NULL. Tests replace it, to count blocks and to make them fail. */
typedef struct {
    void *(*allocate)(void *self, size_t bytes);
    void (*release)(void *self, void *block);
    void *self;
} plu_heap;

typedef struct {
    plu_heap heap;
    int threads; /* at least 1; no parallel region has more */
    char message[PLU_MESSAGE_MAX];
    bool writing;          /* some thread is writing the message */
    plu_progress progress; /* may be NULL */
    void *progress_user;
} plu_context;

/* A NULL heap means the system's. The thread count starts as OpenMP's. */
PLU_INTERNAL void plu_context_init(plu_context *context, const plu_heap *heap);

PLU_INTERNAL void plu_set_message(plu_context *context, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Writes the message and has the status as its value. A macro, so that static analysis sees the status. */
#define plu_fail(context, status, ...) (plu_set_message((context), __VA_ARGS__), (status))

/* Tells the caller's callback, if there is one; PLU_CANCELLED if it asks to stop. Only the thread that entered the
 * library may call this one. */
static inline plu_status plu_report(plu_context *context, const char *phase, double share) {
    if (!context->progress || context->progress(context->progress_user, phase, share) == 0) return PLU_OK;
    return plu_fail(context, PLU_CANCELLED, "cancelled by the progress callback, in the phase %s", phase);
}

/* Needs a local `status` and a label `done`. */
#define PLU_TRY(call)                                                                                                  \
    do {                                                                                                               \
        status = (call);                                                                                               \
        if (status != PLU_OK) goto done;                                                                               \
    } while (0)

/* The same for a function that has nothing to clean up. */
#define PLU_CHECK(call)                                                                                                \
    do {                                                                                                               \
        plu_status checked_ = (call);                                                                                  \
        if (checked_ != PLU_OK) return checked_;                                                                       \
    } while (0)

/* NULL, with the message written, on failure or overflow. A count of 0 gives a block too. */
PLU_INTERNAL void *plu_allocate(plu_context *context, int64_t count, size_t size, bool zero);
PLU_INTERNAL void plu_free(plu_context *context, void *block); /* accepts NULL */

/* PLU_TRY(PLU_NEW(context, &array, n)) */
#define PLU_NEW(context, pointer, count)                                                                               \
    ((*(pointer) = plu_allocate((context), (count), sizeof **(pointer), false)) ? PLU_OK : PLU_ERR_NOMEM)
#define PLU_NEW_ZERO(context, pointer, count)                                                                          \
    ((*(pointer) = plu_allocate((context), (count), sizeof **(pointer), true)) ? PLU_OK : PLU_ERR_NOMEM)

enum { PLU_PARALLEL_ITEMS = 20000 };

/* The threads worth waking for a loop over this many light items. As with plu_start_threads, two calls may
 * give different answers. */
static inline int plu_threads_for(const plu_context *context, int64_t items) {
    return items < PLU_PARALLEL_ITEMS ? 1 : plu_start_threads(context->threads);
}

double plu_seconds(void); /* a monotonic clock */

#define PLU_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PLU_MAX(a, b) ((a) > (b) ? (a) : (b))
static inline int64_t plu_ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }
static inline int64_t plu_round_up(int64_t a, int64_t b) { return plu_ceil_div(a, b) * b; }

/* Adds the time since *clock to *total, and restarts the clock. */
static inline void plu_lap(double *clock, double *total) {
    double now = plu_seconds();
    *total += now - *clock;
    *clock = now;
}
