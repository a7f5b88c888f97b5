/* ordering.c: times the dissection, phase by phase, and compares its flops and fill with those of METIS.
 * Usage: bench_ordering [--no-metis] [--auto] [--coordinates] [--threads=N] SYSTEM...
 * A system is a gallery name or a file. An option holds for the systems after it. */
#include "analyze/cost.h"
#include "analyze/order/dissection.h"
#include "panellu_io.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct {
    plu_context context;
    bool metis, automatic, coordinates;
    int compared;
    double log_sum, worst; /* of our flops over those of METIS */
} bench;

static void require(plu_status status, const char *message) {
    if (status == PLU_OK) return;
    (void)fprintf(stderr, "bench_ordering: %s\n", message);
    exit(EXIT_FAILURE);
}

static plu_graph load_graph(plu_context *context, plu_system *system, const char *name) {
    plu_graph graph;
    plu_status status = strchr(name, '.') ? plu_system_read(system, name) : plu_system_generate(system, name);
    require(status, plu_system_message(system));
    const plu_sparse *view = plu_system_matrix(system);
    require(view->rows == view->cols && view->rows > 0 ? PLU_OK : PLU_ERR_ARG, "the matrix is empty or not square");
    plu_csr a = {
        .rows = (int32_t)view->rows, .cols = (int32_t)view->cols, .nnz = view->nnz, .col = (int32_t *)view->col};
    require(PLU_NEW(context, &a.start, view->rows + 1), context->message);
    for (int64_t i = 0; i <= view->rows; i++) a.start[i] = ((const int32_t *)view->row)[i];
    require(plu_graph_build(context, &a, NULL, &graph), context->message);
    plu_free(context, a.start);
    return graph;
}

static void time_ours(bench *b, const plu_graph *graph, const plu_coordinates *at, int32_t *order) {
    plu_context *context = &b->context;
    plu_dissection_report report = {0};
    const char *method = NULL;
    clock_t ticks = clock();
    double began = plu_seconds();
    require(b->automatic ? plu_order_auto(context, graph, at, order, &method)
                         : plu_dissect(context, graph, (plu_dissection_options){.coordinates = at}, order, &report),
            context->message);
    printf(" %8.1f %8.1f", 1e3 * (plu_seconds() - began), 1e3 * (double)(clock() - ticks) / CLOCKS_PER_SEC);
    if (method)
        printf(" %31s", method);
    else
        printf(" %7.1f %7.1f %7.1f %7.1f", 1e3 * report.reduce, 1e3 * report.copy, 1e3 * report.first_cut,
               1e3 * report.rest);
}

static void compare_with_metis(bench *b, const plu_graph *graph, int32_t *order, plu_cost ours) {
    plu_cost theirs;
    double began = plu_seconds();
    require(plu_order_metis(&b->context, graph, order), b->context.message);
    double seconds = plu_seconds() - began;
    require(plu_order_cost(&b->context, graph, order, &theirs), b->context.message);
    double ratio = theirs.flops > 0 ? ours.flops / theirs.flops : 1;
    printf(" %8.1f %6.3f %6.3f", 1e3 * seconds, ratio, (double)ours.entries / (double)theirs.entries);
    b->compared++;
    b->log_sum += log(ratio);
    b->worst = fmax(b->worst, ratio);
}

static void run(bench *b, const char *name) {
    plu_context *context = &b->context;
    plu_system *system = NULL;
    require(plu_system_create(&system), "out of memory");
    plu_graph graph = load_graph(context, system, name);
    plu_dense points = {0};
    if (b->coordinates) require(plu_system_coordinates(system, &points), plu_system_message(system));
    int32_t *order = NULL;
    plu_cost cost;
    require(PLU_NEW(context, &order, graph.n), context->message);
    printf("%-16.16s %8" PRId32 " %3d", strrchr(name, '/') ? strrchr(name, '/') + 1 : name, graph.n, context->threads);
    time_ours(b, &graph, &(plu_coordinates){(int)points.cols, points.values}, order);
    require(plu_order_cost(context, &graph, order, &cost), context->message);
    printf(" %9.3e %9.3e", cost.flops, (double)cost.entries);
    if (b->metis) compare_with_metis(b, &graph, order, cost);
    printf("\n");
    (void)fflush(stdout);
    plu_free(context, order);
    plu_graph_free(context, &graph);
    plu_system_destroy(system);
}

int main(int argc, char **argv) {
    bench b = {.metis = true};
    plu_context_init(&b.context, NULL);
    require(argc > 1 ? PLU_OK : PLU_ERR_ARG,
            "give [--no-metis] [--auto] [--coordinates] [--threads=N] and gallery names or files");
    printf("%-16s %8s %3s %8s %8s %7s %7s %7s %7s %9s %9s %8s %6s %6s\n", "system", "n", "thr", "ms", "cpu ms",
           "reduce", "copy", "top cut", "rest", "flops", "nnz(LU)", "metis ms", "flops/", "fill/");
    for (int k = 1; k < argc; k++) {
        if (strcmp(argv[k], "--no-metis") == 0)
            b.metis = false;
        else if (strcmp(argv[k], "--auto") == 0)
            b.automatic = true;
        else if (strcmp(argv[k], "--coordinates") == 0)
            b.coordinates = true;
        else if (strncmp(argv[k], "--threads=", strlen("--threads=")) == 0)
            b.context.threads = (int)PLU_MAX(1, strtol(argv[k] + strlen("--threads="), NULL, 10));
        else
            run(&b, argv[k]);
    }
    if (b.compared > 0)
        printf("flops over those of METIS: geometric mean %.3f, worst %.3f\n", exp(b.log_sum / b.compared), b.worst);
    return EXIT_SUCCESS;
}
