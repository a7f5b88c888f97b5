/* space.c: the host as a space, and the helpers that serve any space. */
#include "base/space.h"
#include "base/fingerprint.h"
#include "base/loop.h"

#include <string.h>

static plu_status host_allocate(plu_space *space, size_t bytes, void **block) {
    *block = plu_allocate(space->context, 1, bytes, false);
    return *block ? PLU_OK : PLU_ERR_NOMEM;
}

static void host_release(plu_space *space, void *block) { plu_free(space->context, block); }

enum { PIECE = 1 << 20 }; /* bytes */

typedef struct {
    char *to;
    const char *from;
    size_t to_pitch, from_pitch, bytes, pieces;
} copying;

static void copy_pieces(void *job, int64_t begin, int64_t end) {
    const copying *c = job;
    for (size_t k = (size_t)begin; k < (size_t)end; k++) {
        const size_t run = k / c->pieces, at = k % c->pieces * PIECE;
        memcpy(c->to + run * c->to_pitch + at, c->from + run * c->from_pitch + at, PLU_MIN(PIECE, c->bytes - at));
    }
}

static plu_status host_copy(plu_space *space, void *to, size_t to_pitch, plu_memory to_memory, const void *from,
                            size_t from_pitch, plu_memory from_memory, size_t bytes, size_t count) {
    if (to_memory != PLU_HOST || from_memory != PLU_HOST)
        return plu_fail(space->context, PLU_ERR_DEVICE, "an array is in device memory, but no GPU is in use");
    if (to == from && to_pitch == from_pitch) return PLU_OK;
    copying c = {to, from, to_pitch, from_pitch, bytes, (bytes + PIECE - 1) / PIECE};
    plu_loop(bytes * count / PIECE > 4 ? space->context->threads : 1, (int64_t)(count * c.pieces), copy_pieces, &c);
    return PLU_OK;
}

static plu_status host_zero(plu_space *space, void *block, size_t bytes) {
    (void)space;
    if (bytes) memset(block, 0, bytes);
    return PLU_OK;
}

typedef struct {
    const char *words;
    int64_t position; /* of the first */
    uint64_t *print;
} fingerprinting;

static void add_words(void *job, int64_t begin, int64_t end) {
    const fingerprinting f = *(fingerprinting *)job;
    uint64_t low = 0, high = 0;
    for (int64_t k = begin; k < end; k++) {
        uint32_t word;
        memcpy(&word, f.words + 4 * k, 4);
        plu_fingerprint_add(&low, &high, f.position + k, word);
    }
    __atomic_fetch_add(f.print, low, __ATOMIC_RELAXED);
    __atomic_fetch_add(f.print + 1, high, __ATOMIC_RELAXED);
}

static plu_status host_fingerprint(plu_space *space, const void *first, int64_t first_words, const void *second,
                                   int64_t second_words, uint64_t print[2]) {
    const plu_context *context = space->context;
    print[0] = print[1] = 0;
    plu_loop(plu_threads_for(context, first_words / 2), first_words, add_words, &(fingerprinting){first, 0, print});
    plu_loop(plu_threads_for(context, second_words / 2), second_words, add_words,
             &(fingerprinting){second, first_words, print});
    return PLU_OK;
}

static plu_status host_wait(plu_space *space) {
    (void)space;
    return PLU_OK;
}

static void host_close(plu_space *space) { (void)space; }

plu_space plu_host_space(plu_context *context) {
    static const plu_space_ops ops = {host_allocate,    host_release, host_copy, host_zero,
                                      host_fingerprint, host_wait,    host_close};
    return (plu_space){.ops = &ops, .context = context, .memory = PLU_HOST};
}

plu_status plu_space_new(plu_space *space, void *pointer, int64_t count, size_t size) {
    size_t bytes = 0;
    void *block = NULL;
    if (count < 0 || __builtin_mul_overflow((size_t)count, size, &bytes))
        return plu_fail(space->context, PLU_ERR_NOMEM, "%" PRId64 " items of %zu bytes fit in no memory", count, size);
    PLU_CHECK(space->ops->allocate(space, bytes, &block));
    memcpy(pointer, &block, sizeof block);
    return PLU_OK;
}

plu_status plu_space_upload(plu_space *space, void *pointer, const void *host, int64_t count, size_t size) {
    void *block = NULL;
    PLU_CHECK(plu_space_new(space, &block, count, size));
    memcpy(pointer, &block, sizeof block);
    return plu_space_copy(space, block, space->memory, host, PLU_HOST, (size_t)count * size);
}

plu_status plu_space_download(plu_space *space, void *pointer, const void *from, int64_t count, size_t size) {
    plu_space host = plu_host_space(space->context);
    void *block = NULL;
    PLU_CHECK(plu_space_new(&host, &block, count, size));
    memcpy(pointer, &block, sizeof block);
    return count ? plu_space_copy(space, block, PLU_HOST, from, space->memory, (size_t)count * size) : PLU_OK;
}

void plu_space_free(plu_space *space, void *block) {
    if (block) space->ops->release(space, block);
}
