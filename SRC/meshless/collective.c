/* collective.c: the tallies, prefix sums and sorts of run.h, each made of several kernels. A GPU gets many short
 * chunks, and the host a few long ones. */
#include "meshless/run.h"

plu_status plu_tally_start(plu_site *site, uint64_t **tally) {
    PLU_CHECK(PLU_BORROW(site, tally, PLU_TALLY_WORDS));
    return PLU_ZERO(site, *tally, PLU_TALLY_WORDS);
}

plu_status plu_tally_read(plu_site *site, const uint64_t *tally, uint64_t words[PLU_TALLY_WORDS]) {
    return PLU_DOWNLOAD(site, words, tally, PLU_TALLY_WORDS);
}

double plu_tallied_real(uint64_t word) {
    uint64_t bits = word >> 63 ? word << 1 >> 1 : ~word;
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static plu_status prefix_sums(plu_site *site, int64_t *values, int64_t count, uint64_t *largest) {
    plu_scan_job job = {.values = values, .count = count, .chunk = plu_on_gpu(site) ? 32 : 1 << 15, .largest = largest};
    int64_t chunks = plu_ceil_div(count, job.chunk), tickets = site->tickets;
    if (chunks > 1) {
        PLU_CHECK(PLU_BORROW(site, &job.sums, chunks));
        PLU_CHECK(plu_run_scan(site, &job, chunks));
        PLU_CHECK(prefix_sums(site, job.sums, chunks, NULL));
    }
    job.spread = true;
    PLU_CHECK(plu_run_scan(site, &job, chunks));
    plu_return_since(site, tickets);
    return PLU_OK;
}

plu_status plu_lengths_to_starts(plu_site *site, int64_t *values, int64_t count, int64_t *total, int64_t *greatest) {
    uint64_t *tally = NULL, words[PLU_TALLY_WORDS];
    PLU_CHECK(plu_tally_start(site, &tally));
    PLU_CHECK(PLU_ZERO(site, values + count, 1));
    PLU_CHECK(prefix_sums(site, values, count + 1, tally));
    if (!total) return PLU_OK;
    PLU_CHECK(PLU_COPY(site, tally + 1, values + count, 1));
    PLU_CHECK(plu_tally_read(site, tally, words));
    *total = (int64_t)words[1];
    if (greatest) *greatest = (int64_t)words[0];
    return PLU_OK;
}

/* Moves the pairs to `to_key` and `to_value`, in the order of one digit. */
static plu_status sort_by_digit(plu_site *site, plu_radix_job job, int64_t *to_key, int32_t *to_value) {
    int64_t counters = (job.digit_mask + 1) * job.digit_step, chunks = job.digit_step / job.chunk_step;
    PLU_CHECK(PLU_ZERO(site, job.places, counters));
    PLU_CHECK(plu_run_radix(site, &job, chunks));
    PLU_CHECK(prefix_sums(site, job.places, counters, NULL));
    job.to_key = to_key, job.to_value = to_value;
    return plu_run_radix(site, &job, chunks);
}

plu_status plu_sort_by_key(plu_site *site, int64_t count, int64_t bound, int64_t *key, int32_t *value) {
    if (count < 2 || bound < 2) return PLU_OK;
    bool gpu = plu_on_gpu(site);
    int bits = 64 - __builtin_clzll((uint64_t)bound - 1), passes = (int)plu_ceil_div(bits, gpu ? 6 : 9);
    int digit_bits = (int)plu_ceil_div(bits, passes);
    int64_t *keys[2] = {key, NULL}, tickets = site->tickets;
    int32_t *values[2] = {value, NULL};
    /* On the host each counter has a cache line to itself. */
    plu_radix_job job = {.count = count, .digit_mask = (1 << digit_bits) - 1, .chunk_step = gpu ? 1 : 8};
    job.chunk = gpu ? 64 : PLU_MAX(1 << 14, plu_ceil_div(count, 2 * site->context.threads + 1));
    job.digit_step = plu_ceil_div(count, job.chunk) * job.chunk_step;
    PLU_CHECK(PLU_BORROW(site, &keys[1], count));
    PLU_CHECK(PLU_BORROW(site, &values[1], count));
    PLU_CHECK(PLU_BORROW(site, &job.places, (job.digit_mask + 1) * job.digit_step));
    for (int pass = 0; pass < passes; pass++) {
        job.key = keys[pass % 2], job.value = values[pass % 2], job.shift = pass * digit_bits;
        PLU_CHECK(sort_by_digit(site, job, keys[1 - pass % 2], values[1 - pass % 2]));
    }
    PLU_CHECK(PLU_COPY(site, key, keys[passes % 2], count));
    PLU_CHECK(PLU_COPY(site, value, values[passes % 2], count));
    plu_return_since(site, tickets);
    return PLU_OK;
}
