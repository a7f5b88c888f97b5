/* predict.c: prints what the plan of a gallery matrix predicts for some numbers of ranks: mpi_predict cd3d_200 8 64 */
#include "mpi/load.h"
#include "support/check.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void print_ranks(plu_context *context, const plu_plan *plan, int ranks) {
    plu_mapping mapping;
    double sum[4] = {0}, most[4] = {0}, shared_flops = 0;
    int32_t shared = 0;
    map_plan(context, plan, ranks, &mapping);
    for (int32_t k = 0; k < mapping.count; k++) shared += plu_is_distributed(&mapping.nodes[k]);
    for (int rank = 0; rank < ranks; rank++) {
        load l = predict_load(context, plan, &mapping, rank);
        const double figures[4] = {l.flops, l.entries * sizeof(double), l.bytes, l.sent};
        for (int k = 0; k < 4; k++) {
            sum[k] += figures[k];
            most[k] = fmax(most[k], figures[k]);
        }
        shared_flops += l.shared_flops;
    }
    printf("%5d %6d %5.0f%%  %9.3g %9.3g", ranks, shared, 100 * shared_flops / plan->layout.flops, sum[0] / ranks,
           most[0]);
    for (int k = 1; k < 4; k++) printf("  %7.3f %7.3f", 1e-9 * sum[k] / ranks, 1e-9 * most[k]);
    putchar('\n');
    plu_mapping_free(context, &mapping);
}

int main(int argc, char **argv) {
    plu_context context;
    plu_plan plan;
    if (argc < 3) return puts("usage: mpi_predict GALLERY_NAME RANKS...") != EOF;
    plu_context_init(&context, NULL);
    plan_gallery(&context, argv[1], &plan);
    context.threads = 1;
    printf("%s: n %d, %.3g entries, %.3g flops; the mean and the most for a rank\n", argv[1], plan.n,
           (double)plan.layout.size, plan.layout.flops);
    printf("%5s %13s  %19s  %15s  %15s  %15s\n", "ranks", "shared fronts", "flops", "GB of factors", "GB in all",
           "GB sent");
    for (int k = 2; k < argc; k++) print_ranks(&context, &plan, (int)strtol(argv[k], NULL, 10));
    plu_plan_free(&context, &plan);
    return 0;
}
