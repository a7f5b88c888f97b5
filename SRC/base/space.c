/* space.c: the host as a space, and the helpers that serve any space. */
#include "base/space.h"
#include "base/fingerprint.h"

#include <string.h>

static plu_status host_allocate(plu_space *space, size_t bytes, void **block) {
    *block = plu_allocate(space->context, 1, bytes, false);
    return *block ? PLU_OK : PLU_ERR_NOMEM;
}

static void host_release(plu_space *space, void *block) { plu_free(space->context, block); }

static plu_status host_copy(plu_space *space, void *to, size_t to_pitch, plu_memory to_memory, const void *from,
                            size_t from_pitch, plu_memory from_memory, size_t bytes, size_t count) {
    const size_t piece = 1 << 20;
    if (to_memory != PLU_HOST || from_memory != PLU_HOST)
        return plu_fail(space->context, PLU_ERR_DEVICE, "an array is in device memory, but no GPU is in use");
    if (to == from && to_pitch == from_pitch) return PLU_OK;
    if (count == 1 && bytes > 0 && bytes <= piece) {
        memcpy(to, from, bytes);
        return PLU_OK;
    }
    size_t pieces = (bytes + piece - 1) / piece;
#pragma omp parallel for num_threads(plu_start_threads(bytes *count > 4 * piece ? space->context->threads : 1))
    for (size_t k = 0; k < count * pieces; k++) {
        size_t run = k / pieces, at = k % pieces * piece;
        memcpy((char *)to + run * to_pitch + at, (const char *)from + run * from_pitch + at,
               PLU_MIN(piece, bytes - at));
    }
    return PLU_OK;
}

static plu_status host_zero(plu_space *space, void *block, size_t bytes) {
    (void)space;
    if (bytes) memset(block, 0, bytes);
    return PLU_OK;
}

static inline uint32_t word_at(const void *first, int64_t first_words, const void *second, int64_t k) {
    uint32_t word;
    memcpy(&word, k < first_words ? (const char *)first + 4 * k : (const char *)second + 4 * (k - first_words), 4);
    return word;
}

static plu_status host_fingerprint(plu_space *space, const void *first, int64_t first_words, const void *second,
                                   int64_t second_words, uint64_t print[2]) {
    uint64_t low = 0, high = 0;
    int64_t words = first_words + second_words;
    if (words / 4 < PLU_PARALLEL_ITEMS) { /* a region costs half a microsecond, even with one thread */
        for (int64_t k = 0; k < words; k++) plu_fingerprint_add(&low, &high, k, word_at(first, first_words, second, k));
    } else {
#pragma omp parallel for reduction(+ : low, high) num_threads(plu_threads_for(space->context, words / 4))
        for (int64_t k = 0; k < words; k++) plu_fingerprint_add(&low, &high, k, word_at(first, first_words, second, k));
    }
    print[0] = low;
    print[1] = high;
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

void plu_space_free(plu_space *space, void *block) {
    if (block) space->ops->release(space, block);
}
