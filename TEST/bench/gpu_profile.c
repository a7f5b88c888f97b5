/* gpu_profile.c: times the GPU back end alone under one tuning after another.
 * usage: bench_gpu_profile NAME [TUNING]...
 * NAME is of the gallery, or a file of systems.py, which gets an L D L^* if it is symmetric.
 * A TUNING is a list such as teams=2,block_pivots=256 of the integers in gpu/tuning.h. It may hold `steps=1`, to time
 * each kind of step with nothing beside it, and `stages=1`, to time each stage. */
#include "analyze/ordering.h"
#include "gpu/gpu.h"
#include "gpu/state.h"
#include "matrix/gallery.h"
#include "matrix/symmetry.h"
#include "peers/csr_file.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COLUMNS = 32 };

typedef struct {
    plu_context context;
    plu_space space;
    plu_plan plan;
    plu_pivot_rule rule;
    plu_scaled a;
    plu_block b, x;
    const plu_backend *backend;
    plu_gpu_state *g;
    int32_t by_steps, by_stages;
} profile;

static void must(const profile *p, plu_status status) {
    if (status == PLU_OK) return;
    (void)fprintf(stderr, "%s\n", p->context.message);
    exit(1);
}

static double now(profile *p) {
    must(p, PLU_CUDA(&p->space, cudaDeviceSynchronize()));
    return 1e3 * plu_seconds();
}

static void plan_matrix(profile *p, const plu_csr *a) {
    plu_graph graph = {0};
    int32_t *order = NULL;
    const char *method = NULL;
    double start = now(p);
    must(p, PLU_NEW(&p->context, &order, a->rows));
    must(p, plu_graph_build(&p->context, a, NULL, &graph));
    double built = now(p);
    must(p, plu_order_auto(&p->context, &graph, NULL, order, &method));
    double ordered = now(p);
    must(p, plu_plan_outline(&p->context, &graph, &(plu_elimination){order, .symmetric = p->rule.symmetric}, &p->plan));
    p->plan.layout.pattern = *a;
    p->plan.layout.nnz = a->nnz;
    printf("graph %.1f %s %.1f plan %.1f ms; %d fronts, %.3g rows, %.3g entries, %.3g flops\n", built - start, method,
           ordered - built, now(p) - ordered, p->plan.tree.front_count, (double)p->plan.tree.row_count,
           (double)p->plan.layout.size, p->plan.layout.flops);
    plu_graph_free(&p->context, &graph);
    plu_free(&p->context, order);
}

/* Every right-hand side is the first n values of A. */
static void upload_system(profile *p, const plu_csr *a) {
    plu_space *space = &p->space;
    const size_t size = plu_type_size(a->type), column = size * (size_t)a->rows;
    plu_value_faults faults;
    p->a.a = *a;
    p->b = p->x = (plu_block){NULL, a->rows, COLUMNS, a->rows};
    must(p, plu_space_upload(space, &p->a.a.start, a->start, a->rows + 1, sizeof *a->start));
    must(p, plu_space_upload(space, &p->a.a.col, a->col, a->nnz, sizeof *a->col));
    must(p, plu_space_upload(space, &p->a.a.values, a->values, a->nnz, size));
    must(p, plu_space_new(space, &p->a.row_scale, a->rows, sizeof(double)));
    must(p, plu_space_new(space, &p->a.col_scale, a->rows, sizeof(double)));
    must(p, plu_space_new(space, &p->b.values, COLUMNS, column));
    must(p, plu_space_new(space, &p->x.values, COLUMNS, column));
    for (size_t j = 0; j < COLUMNS; j++)
        must(p, plu_space_copy(space, (char *)p->b.values + j * column, PLU_DEVICE, p->a.a.values, PLU_DEVICE, column));
    const plu_kernels *kernels = plu_gpu_kernels(a->type);
    must(p, p->rule.symmetric ? plu_scale_symmetrically(space, kernels, &p->a, NULL, &faults)
                              : kernels->equilibrate(space, &p->a, NULL, true, &faults));
}

static void apply_tuning(profile *p, const char *text) {
    plu_gpu_tuning *t = &plu_device_of(&p->space)->tuning;
    int32_t percent = 0, limit = 0;
    *t = plu_default_tuning();
    p->by_steps = p->by_stages = 0;
    const struct {
        const char *name;
        int32_t *value;
    } fields[] = {{"fused_subtrees=", &t->fused_subtrees},
                  {"small_rows=", &t->small_rows},
                  {"library_pivots=", &t->library_pivots},
                  {"block_pivots=", &t->block_pivots},
                  {"contribution_pivots=", &t->contribution_pivots},
                  {"teams=", &t->teams},
                  {"fan_in=", &t->fan_in},
                  {"leaf_rows=", &t->leaf_rows},
                  {"leaf_subtrees=", &t->leaf_subtrees},
                  {"inverse_pivots=", &t->inverse_pivots},
                  {"update_percent=", &percent},
                  {"limit_mb=", &limit},
                  {"steps=", &p->by_steps},
                  {"stages=", &p->by_stages}};
    for (size_t k = 0; k < sizeof fields / sizeof *fields; k++) {
        const char *found = strstr(text, fields[k].name);
        if (found) *fields[k].value = (int32_t)strtol(found + strlen(fields[k].name), NULL, 10);
    }
    if (strstr(text, "library_pivots=")) t->library_flops = 0;
    if (percent) t->contribution_share[p->rule.symmetric] = percent / 100.0;
    p->space.limit = (int64_t)limit * 1000000;
}

static double time_factor(profile *p, int runs) {
    double best = INFINITY;
    plu_pivot_summary summary;
    for (int k = 0; k < runs; k++) {
        double start = now(p);
        must(p, p->backend->factor(p->g, &p->a, &p->rule, &summary));
        best = fmin(best, now(p) - start);
    }
    return best;
}

static double time_solve(profile *p, int columns) {
    double best = INFINITY;
    p->b.cols = p->x.cols = columns;
    for (int k = 0; k < 3; k++) {
        double start = now(p);
        must(p, p->backend->solve(p->g, &p->a, PLU_NO_TRANSPOSE, &p->b, &p->x));
        best = fmin(best, now(p) - start);
    }
    return best;
}

static double backward_error(profile *p) {
    plu_residual_norms norms;
    plu_residual_job job = {.a = &p->a.a, .b = p->b, .x = p->x, .r = p->x};
    job.b.cols = job.x.cols = job.r.cols = 1;
    job.x.values = (char *)job.x.values + (size_t)((COLUMNS - 1) * job.x.ld) * plu_type_size(p->a.a.type);
    must(p, plu_gpu_kernels(p->a.a.type)->residual(&p->space, &job, &norms));
    return norms.error;
}

/* Each step's time includes a launch and a wait, about 6 us. */
static void time_steps(profile *p) {
    static const char *const NAMES[] = {"wait", "fused", "small",   "tiles",   "assemble", "getrf",
                                        "trsm", "gemm",  "inspect", "page_in", "page_out"};
    enum { KINDS = sizeof NAMES / sizeof *NAMES };
    double times[KINDS] = {0}, start = now(p);
    int counts[KINDS] = {0};
    must(p, plu_gpu_load(p->g, &p->a));
    printf("  load %.2f", now(p) - start);
    for (const plu_step *step = p->g->steps.at; step < p->g->steps.at + p->g->steps.count; step++) {
        if (step->kind == PLU_STEP_WAIT) continue;
        start = 1e3 * plu_seconds();
        must(p, plu_gpu_issue(p->g, step));
        times[step->kind] += now(p) - start, counts[step->kind]++;
    }
    for (int k = 0; k < KINDS; k++)
        if (counts[k]) printf(", %s %.2f/%d", NAMES[k], times[k], counts[k]);
    printf("\n");
}

/* Each sweep's two kernels are timed by leaving the other out. */
static void time_sweeps(profile *p) {
    const plu_solve_tasks all = p->g->solve;
    for (int columns = 1; columns <= COLUMNS; columns *= COLUMNS) {
        p->g->solve.counts.subtrees = p->g->solve.counts.forward = p->g->solve.counts.backward = 0;
        double passage = time_solve(p, columns);
        p->g->solve.counts.subtrees = all.counts.subtrees;
        double leaves = time_solve(p, columns);
        p->g->solve.counts.forward = all.counts.forward;
        double forward = time_solve(p, columns);
        p->g->solve = all;
        printf("  solve%d: passage %.2f, leaves %.2f/%d, forward %.2f/%d, backward %.2f/%d\n", columns, passage,
               leaves - passage, all.counts.subtrees, forward - leaves, all.counts.forward,
               time_solve(p, columns) - forward, all.counts.backward);
    }
}

static void describe_stage(const profile *p, int32_t t, double time) {
    const plu_stages *stages = &p->g->stages;
    double flops = 0, contributions = 0;
    int32_t s = 0, u = 0;
    for (int32_t k = stages->start[t]; k < stages->start[t + 1]; k++) {
        const plu_front *f = &p->g->plan->tree.fronts[stages->fronts[k]];
        flops += plu_front_flops(p->plan.layout.symmetric, f->s, f->u);
        contributions += (double)f->u * f->u;
        s = PLU_MAX(s, f->s), u = PLU_MAX(u, f->u);
    }
    printf("  stage %d: %d fronts, s<=%d u<=%d, %.2g flops, %.2g updates, %.3f ms\n", t,
           stages->start[t + 1] - stages->start[t], s, u, flops, contributions, time);
}

static void time_stages(profile *p) {
    const plu_step *step = p->g->steps.at, *end = step + p->g->steps.count;
    cudaStream_t stream = plu_device_of(&p->space)->libraries->streams[0];
    must(p, plu_gpu_load(p->g, &p->a));
    for (int32_t t = 0; t < p->g->stages.count; t++) {
        cudaGraph_t graph = NULL;
        cudaGraphExec_t exec = NULL;
        must(p, PLU_CUDA(&p->space, cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed)));
        for (; step < end && step->stage == t; step++) must(p, plu_gpu_issue(p->g, step));
        must(p, PLU_CUDA(&p->space, cudaStreamEndCapture(stream, &graph)));
        must(p,
             PLU_CUDA(&p->space, cudaGraphInstantiateWithFlags(&exec, graph, cudaGraphInstantiateFlagUseNodePriority)));
        must(p, PLU_CUDA(&p->space, cudaGraphUpload(exec, stream)));
        double start = now(p);
        must(p, PLU_CUDA(&p->space, cudaGraphLaunch(exec, stream)));
        describe_stage(p, t, now(p) - start);
        (void)cudaGraphExecDestroy(exec), (void)cudaGraphDestroy(graph);
    }
}

static void run_tuning(profile *p, const char *text) {
    apply_tuning(p, text);
    double start = now(p);
    must(p, p->backend->open(&p->space, &p->plan, (void **)&p->g));
    double opened = now(p) - start, first = time_factor(p, 1), again = time_factor(p, 2);
    double one = time_solve(p, 1), many = time_solve(p, COLUMNS);
    printf("%s: open %.1f first %.2f again %.2f solve %.3f solve32 %.2f; error %.0e, %.2f GB, %d stages\n", text,
           opened, first, again, one, many, backward_error(p), 1e-9 * (double)p->backend->bytes(p->g),
           p->g->stages.count);
    if (p->by_steps) time_steps(p), time_sweeps(p);
    if (p->by_stages && !plu_is_paged(p->g)) time_stages(p);
    (void)fflush(stdout);
    p->backend->close(p->g);
}

static void read_system(profile *p, const char *path, plu_csr *a) {
    const csr_matrix m = csr_read(path);
    *a = (plu_csr){.rows = m.n,
                   .cols = m.n,
                   .nnz = m.nnz,
                   .col = m.col,
                   .values = m.values,
                   .type = m.is_complex ? PLU_COMPLEX_DOUBLE : PLU_DOUBLE};
    must(p, PLU_NEW(&p->context, &a->start, (int64_t)m.n + 1));
    for (int i = 0; i <= m.n; i++) a->start[i] = m.start[i];
    p->rule.symmetric = m.kind != CSR_GENERAL;
    p->rule.hermitian = p->rule.symmetric && !m.is_complex;
}

int main(int argc, char **argv) {
    profile p = {.rule = {0.1, 1e-16, 1e-8, 1e-16}};
    plu_csr a = {0};
    if (argc < 2) return (void)fputs("usage: bench_gpu_profile NAME [TUNING]...\n", stderr), 2;
    plu_context_init(&p.context, NULL);
    must(&p, plu_gpu_open(&p.context, &p.space));
    if (strstr(argv[1], ".csr"))
        read_system(&p, argv[1], &a);
    else
        must(&p, plu_gallery(&p.context, argv[1], &a));
    printf("== %s: ", argv[1]);
    plan_matrix(&p, &a);
    upload_system(&p, &a);
    p.backend = plu_gpu_backend(a.type);
    if (!p.backend) return 1;
    if (argc == 2) run_tuning(&p, "defaults");
    for (int k = 2; k < argc; k++) run_tuning(&p, argv[k]);
    return 0;
}
