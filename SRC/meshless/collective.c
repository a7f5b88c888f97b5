/* collective.c: the tallies, prefix sums and sorts of run.h. The GPU has the last two from CUB. */
#include "meshless/run.h"

#ifdef PLU_HAVE_CUDA
#include "gpu/collective.h"
#include "gpu/device.h"
#define CUB(exec, function, ...) PLU_CUDA((exec)->space, function(__VA_ARGS__, plu_stream_of((exec)->space)))
#else
#define CUB(exec, function, ...) PLU_ERR_DEVICE
#endif

enum { LEAST_CHUNK = 1 << 14, MOST_DIGIT_BITS = 9 };

plu_status plu_tally_start(plu_executor *exec, uint64_t **tally) {
    PLU_CHECK(PLU_BORROW(exec, tally, PLU_TALLY_WORDS));
    return PLU_ZERO(exec, *tally, PLU_TALLY_WORDS);
}

plu_status plu_tally_read(plu_executor *exec, const uint64_t *tally, uint64_t words[PLU_TALLY_WORDS]) {
    return PLU_DOWNLOAD(exec, words, tally, PLU_TALLY_WORDS);
}

double plu_tallied_real(uint64_t word) {
    uint64_t bits = word >> 63 ? word << 1 >> 1 : ~word;
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* The host's threads take one chunk of an array each. */
static int chunks_of(const plu_executor *exec, int64_t count) {
    return (int)PLU_MIN(exec->handle.context.threads, 1 + count / LEAST_CHUNK);
}

/* Sums each chunk, and then spreads each from the sum of those before it. */
static plu_status scan_on_host(plu_executor *exec, int64_t *values, int64_t count, int64_t *greatest) {
    const int chunks = chunks_of(exec, count);
    int64_t *before = NULL, most = 0;
    PLU_CHECK(PLU_BORROW(exec, &before, chunks + 1));
    before[0] = 0;
#pragma omp parallel for reduction(max : most) num_threads(plu_start_threads(chunks))
    for (int c = 0; c < chunks; c++) {
        int64_t sum = 0;
        for (int64_t i = count * c / chunks, end = count * (c + 1) / chunks; i < end; i++) {
            sum += values[i];
            most = PLU_MAX(most, values[i]);
        }
        before[c + 1] = sum;
    }
    for (int c = 0; c < chunks; c++) before[c + 1] += before[c];
#pragma omp parallel for num_threads(plu_start_threads(chunks))
    for (int c = 0; c < chunks; c++) {
        int64_t sum = before[c];
        for (int64_t i = count * c / chunks, end = count * (c + 1) / chunks; i < end; i++) {
            int64_t value = values[i];
            values[i] = sum;
            sum += value;
        }
    }
    *greatest = most;
    return PLU_OK;
}

static plu_status prefix_sums(plu_executor *exec, int64_t *values, int64_t count, int64_t *greatest) {
    if (!plu_on_gpu(exec)) return scan_on_host(exec, values, count, greatest);
    char *workspace = NULL;
    size_t bytes = 0;
    PLU_CHECK(CUB(exec, plu_launch_prefix_sums, NULL, &bytes, values, count, greatest));
    PLU_CHECK(PLU_BORROW(exec, &workspace, (int64_t)bytes));
    return CUB(exec, plu_launch_prefix_sums, workspace, &bytes, values, count, greatest);
}

plu_status plu_lengths_to_starts(plu_executor *exec, int64_t *values, int64_t count, int64_t *total,
                                 int64_t *greatest) {
    int64_t *found = NULL, read[2], tickets = exec->tickets; /* the greatest length, and the sum */
    PLU_CHECK(PLU_BORROW(exec, &found, 2));
    PLU_CHECK(PLU_ZERO(exec, values + count, 1));
    PLU_CHECK(prefix_sums(exec, values, count + 1, found));
    if (total) {
        PLU_CHECK(PLU_COPY(exec, found + 1, values + count, 1));
        PLU_CHECK(PLU_DOWNLOAD(exec, read, found, 2));
        *total = read[1];
        if (greatest) *greatest = read[0];
    }
    plu_return_since(exec, tickets);
    return PLU_OK;
}

/* Pairs in one of two buffers. */
typedef struct {
    int64_t count, *keys[2];
    int32_t *values[2];
    int current;
} buffered_pairs;

/* One pass of a radix sort. Each chunk counts its digits; summed by digit and then by chunk, the counts become the
 * places to which it moves its pairs. No two threads share a counter, and equal digits keep their order. */
static void sort_by_digit(buffered_pairs *pairs, int shift, int64_t digits, int chunks, int64_t *places) {
    const int64_t count = pairs->count, *key = pairs->keys[pairs->current];
    const int32_t *value = pairs->values[pairs->current];
    pairs->current = 1 - pairs->current;
    int64_t *to_key = pairs->keys[pairs->current], sum = 0;
    int32_t *to_value = pairs->values[pairs->current];
    memset(places, 0, (size_t)(chunks * digits) * sizeof *places);
#pragma omp parallel for num_threads(plu_start_threads(chunks))
    for (int c = 0; c < chunks; c++)
        for (int64_t i = count * c / chunks, end = count * (c + 1) / chunks; i < end; i++)
            places[c * digits + (key[i] >> shift & (digits - 1))]++;
    for (int64_t digit = 0; digit < digits; digit++)
        for (int c = 0; c < chunks; c++) {
            int64_t counted = places[c * digits + digit];
            places[c * digits + digit] = sum;
            sum += counted;
        }
#pragma omp parallel for num_threads(plu_start_threads(chunks))
    for (int c = 0; c < chunks; c++)
        for (int64_t i = count * c / chunks, end = count * (c + 1) / chunks; i < end; i++) {
            int64_t place = places[c * digits + (key[i] >> shift & (digits - 1))]++;
            to_key[place] = key[i];
            to_value[place] = value[i];
        }
}

static plu_status sort_on_host(plu_executor *exec, buffered_pairs *pairs, int bits) {
    const int chunks = chunks_of(exec, pairs->count);
    const int digit_bits = (int)plu_ceil_div(bits, plu_ceil_div(bits, MOST_DIGIT_BITS));
    const int64_t digits = (int64_t)1 << digit_bits;
    int64_t *places = NULL;
    PLU_CHECK(PLU_BORROW(exec, &places, chunks * digits));
    for (int shift = 0; shift < bits; shift += digit_bits) sort_by_digit(pairs, shift, digits, chunks, places);
    return PLU_OK;
}

static plu_status sort_pairs(plu_executor *exec, buffered_pairs *pairs, int bits) {
    if (!plu_on_gpu(exec)) return sort_on_host(exec, pairs, bits);
    char *workspace = NULL;
    size_t bytes = 0;
    PLU_CHECK(CUB(exec, plu_launch_sort_by_key, NULL, &bytes, pairs->keys, pairs->values, pairs->count, bits,
                  &pairs->current));
    PLU_CHECK(PLU_BORROW(exec, &workspace, (int64_t)bytes));
    return CUB(exec, plu_launch_sort_by_key, workspace, &bytes, pairs->keys, pairs->values, pairs->count, bits,
               &pairs->current);
}

plu_status plu_sort_by_key(plu_executor *exec, int64_t count, int64_t bound, int64_t *key, int32_t *value) {
    if (count < 2 || bound < 2) return PLU_OK;
    const int64_t tickets = exec->tickets;
    buffered_pairs pairs = {count, {key, NULL}, {value, NULL}, 0};
    PLU_CHECK(PLU_BORROW(exec, &pairs.keys[1], count));
    PLU_CHECK(PLU_BORROW(exec, &pairs.values[1], count));
    PLU_CHECK(sort_pairs(exec, &pairs, 64 - __builtin_clzll((uint64_t)bound - 1)));
    if (pairs.current == 1) {
        PLU_CHECK(PLU_COPY(exec, key, pairs.keys[1], count));
        PLU_CHECK(PLU_COPY(exec, value, pairs.values[1], count));
    }
    plu_return_since(exec, tickets);
    return PLU_OK;
}
