/* context.c: the system heap and the messages behind context.h. */
#include "base/context.h"
#include "base/memory.h"

#include <omp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

enum { CACHE_LINE = 64, TWO_LINES = 128, HUGE_PAGE = 2 << 20, COUNTED_FROM = 32 << 20 };

/* Asks the system only when enough has been allocated to matter. */
static bool leaves_headroom(size_t bytes) {
    static atomic_size_t unchecked = PLU_HEADROOM;
    if (atomic_fetch_add(&unchecked, bytes) + bytes < PLU_HEADROOM / 4) return true;
    if (!plu_is_granted(PLU_HEADROOM)) return false;
    unchecked = 0;
    return true;
}

#ifdef __SANITIZE_ADDRESS__
static const size_t SMALL_BLOCK = 1; /* so that it sees the bounds */
#else
static const size_t SMALL_BLOCK = 880;
#endif

/* posix_memalign would double the time of a tiny system's analysis. These blocks begin at odd lines, which tells them
 * from the others, after the address that malloc gave. */
static void *allocate_small(size_t bytes) {
    char *given = malloc(bytes + TWO_LINES);
    if (!given) return NULL;
    char *block = given + TWO_LINES - ((uintptr_t)given + CACHE_LINE) % TWO_LINES;
    memcpy(block - sizeof given, &given, sizeof given);
    return block;
}

/* Large blocks ask for huge pages: with small ones, first touches cost more than most passes over the data. */
static void *system_allocate(void *self, size_t bytes) {
    (void)self;
    void *block = NULL;
    bool huge = bytes >= HUGE_PAGE / 2;
    if (bytes % HUGE_PAGE >= HUGE_PAGE / 2) bytes += HUGE_PAGE - bytes % HUGE_PAGE;
    if (bytes >= COUNTED_FROM && (double)bytes > plu_available_bytes()) return NULL;
    if (bytes < SMALL_BLOCK) return leaves_headroom(bytes + TWO_LINES) ? allocate_small(bytes) : NULL;
    if (posix_memalign(&block, huge ? HUGE_PAGE : TWO_LINES, bytes) != 0) return NULL;
    if (!leaves_headroom(bytes)) {
        free(block);
        return NULL;
    }
#ifdef MADV_HUGEPAGE
    if (huge) (void)madvise(block, bytes, MADV_HUGEPAGE);
#endif
    return block;
}

static void system_release(void *self, void *block) {
    (void)self;
    if ((uintptr_t)block % TWO_LINES != 0) memcpy(&block, (char *)block - sizeof block, sizeof block);
    free(block);
}

void plu_context_init(plu_context *context, const plu_heap *heap) {
    context->heap = heap ? *heap : (plu_heap){system_allocate, system_release, NULL};
    context->threads = omp_get_max_threads();
    context->message[0] = '\0';
    context->writing = false;
    context->progress = NULL;
    context->progress_user = NULL;
}

void plu_set_message(plu_context *context, const char *format, ...) {
    char text[PLU_MESSAGE_MAX]; /* the old message may be one of the arguments */
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (__atomic_test_and_set(&context->writing, __ATOMIC_ACQUIRE)) return; /* as if the other thread had come second */
    memcpy(context->message, text, strlen(text) + 1);
    __atomic_clear(&context->writing, __ATOMIC_RELEASE);
}

void *plu_allocate(plu_context *context, int64_t count, size_t size, bool zero) {
    size_t bytes = 0;
    void *block = NULL;
    if (count >= 0 && !__builtin_mul_overflow((size_t)count, size, &bytes) && bytes <= (size_t)PTRDIFF_MAX)
        block = context->heap.allocate(context->heap.self, bytes ? bytes : 1);
    if (!block) plu_set_message(context, "out of host memory: %.0f bytes were refused", (double)count * (double)size);
    if (block && zero) memset(block, 0, bytes);
    return block;
}

void plu_free(plu_context *context, void *block) {
    if (block) context->heap.release(context->heap.self, block);
}

PLU_INTERNAL double plu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
