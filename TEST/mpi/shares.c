/* shares.c: the ranks' shares of a plan add up to the whole and are even, and what one rank sends another receives. */
#include "mpi/load.h"
#include "support/check.h"

#include <math.h>

static void test_ranks(plu_context *context, const plu_plan *plan, int ranks) {
    plu_mapping mapping;
    load sum = {0}, most = {0};
    double entries = 0;
    map_plan(context, plan, ranks, &mapping);
    for (int rank = 0; rank < ranks; rank++) {
        load l = predict_load(context, plan, &mapping, rank);
        sum.flops += l.flops;
        sum.entries += l.entries;
        sum.sent += l.sent;
        sum.received += l.received;
        most.flops = fmax(most.flops, l.flops);
        most.entries = fmax(most.entries, l.entries);
    }
    for (const plu_front *f = plan->tree.fronts; f < plan->tree.fronts + plan->tree.front_count; f++)
        entries += f->s * (f->s + 2.0 * f->u);
    PLU_EXPECT(sum.entries == entries && fabs(sum.flops / plan->layout.flops - 1) < 1e-12 && sum.sent == sum.received);
    PLU_EXPECT_THAT(most.flops * ranks < 1.3 * sum.flops && most.entries * ranks < 1.5 * entries,
                    "%d ranks: one has %.2f times its share of the flops, and one %.2f of the entries", ranks,
                    most.flops * ranks / sum.flops, most.entries * ranks / entries);
    plu_mapping_free(context, &mapping);
}

int main(void) {
    static const char *const names[] = {"cd3d_30", "cd2d_300"};
    static const int counts[] = {1, 2, 3, 4, 6, 7, 16};
    plu_context context;
    plu_context_init(&context, NULL);
    for (size_t m = 0; m < sizeof names / sizeof *names; m++) {
        plu_plan plan;
        plan_gallery(&context, names[m], &plan);
        for (size_t k = 0; k < sizeof counts / sizeof *counts; k++) test_ranks(&context, &plan, counts[k]);
        plu_plan_free(&context, &plan);
    }
    return plu_test_finish();
}
