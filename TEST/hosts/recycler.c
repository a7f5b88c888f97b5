/* recycler.c: recycled blocks are never shared or lost, and the idle ones do not raise the peak. */
#include "base/recycler.h"
#include "support/check.h"

#include <stdlib.h>

enum { SLOTS = 12, HEADER = 64, MEGABYTE = 1 << 20 };

static size_t held, peak;
static long requests;

static void *allocate(void *self, size_t bytes) {
    (void)self;
    char *block = aligned_alloc(HEADER, HEADER + (size_t)plu_round_up((int64_t)bytes, HEADER));
    PLU_REQUIRE(block != NULL);
    held += *(size_t *)block = bytes;
    peak = PLU_MAX(peak, held);
    requests++;
    return block + HEADER;
}

static size_t size_of(const char *block) { return *(const size_t *)(block - HEADER); }

static void release(void *self, void *block) {
    (void)self;
    held -= size_of(block);
    free((char *)block - HEADER);
}

static void test_random_use(plu_context *context) {
    enum { TURNS = 4000 };
    uint64_t seed = 1;
    char *blocks[SLOTS] = {plu_allocate(context, 3, MEGABYTE, false)}; /* from before */
    size_t in_use = size_of(blocks[0]), most_in_use = in_use;
    plu_recycler recycler;
    plu_start_recycling(context, &recycler);
    for (int turn = 0; turn < TURNS; turn++) {
        char **slot = &blocks[plu_test_below(&seed, SLOTS)];
        in_use -= *slot ? size_of(*slot) : 0;
        plu_free(context, *slot);
        const size_t bytes = MEGABYTE + (size_t)plu_test_below(&seed, MEGABYTE << turn % 5);
        *slot = NULL;
        char *block = plu_allocate(context, 1, bytes, false);
        PLU_REQUIRE(size_of(block) >= bytes && size_of(block) <= 2 * bytes);
        for (int k = 0; k < SLOTS; k++) PLU_REQUIRE(blocks[k] != block);
        in_use += size_of(*slot = block);
        most_in_use = PLU_MAX(most_in_use, in_use);
    }
    plu_stop_recycling(&recycler);
    PLU_EXPECT(held == in_use && peak == most_in_use && requests < TURNS / 2);
    for (int k = 0; k < SLOTS; k++) plu_free(context, blocks[k]);
    PLU_EXPECT(held == 0);
}

static void test_more_than_it_can_list(plu_context *context) {
    void *blocks[PLU_RECYCLED_BLOCKS + 3];
    plu_recycler recycler;
    plu_start_recycling(context, &recycler);
    for (int k = 0; k < PLU_RECYCLED_BLOCKS + 3; k++) blocks[k] = plu_allocate(context, 1, MEGABYTE, false);
    for (int k = 0; k < PLU_RECYCLED_BLOCKS + 3; k++) plu_free(context, blocks[k]);
    plu_stop_recycling(&recycler);
    PLU_EXPECT(held == 0);
}

int main(void) {
    plu_context context;
    plu_context_init(&context, &(plu_heap){allocate, release, NULL});
    test_random_use(&context);
    test_more_than_it_can_list(&context);
    return plu_test_finish();
}
