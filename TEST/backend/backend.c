/* backend.c: the contract of backend/backend.h, tried on either back end.
 * usage: test_backend cpu|gpu [TREE|all [TYPES]], where TYPES has letters of "dszc", and "SC" for mixed precision. */
#include "base/type.h"
#include "checks.h"
#include "gpu/gpu.h"
#include "support/check.h"
#include "support/heap.h"
#ifdef PLU_TEST_CUDA
#include "gpu/device.h"
#endif

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char LETTERS[] = "dszcSC";
static const precision PRECISIONS[] = {{PLU_DOUBLE, PLU_DOUBLE},
                                       {PLU_FLOAT, PLU_FLOAT},
                                       {PLU_COMPLEX_DOUBLE, PLU_COMPLEX_DOUBLE},
                                       {PLU_COMPLEX_FLOAT, PLU_COMPLEX_FLOAT},
                                       {PLU_FLOAT, PLU_DOUBLE},
                                       {PLU_COMPLEX_FLOAT, PLU_COMPLEX_DOUBLE}};

typedef struct {
    const char *name;
    const char *types, *few_types; /* the emulator and the sanitizers are slow */
    int32_t open;
    outline lines[16];
} tree;

/* clang-format off */
static const tree TREES[] = {
    {"single", "dszcSC", "dc", 0, {{0, 1, 0, 1}}},
    {"forest", "dszcSC", "dC", 0, {{0, 1, 0, 20}, {0, 32, 0, 1}, {0, 33, 0, 1}, {0, 2, 0, 2}, {1, 1, 1, 2}}},
    {"tiny", "dszcSC", "dszcSC", 0, {{0, 5, 0, 1}, {1, 3, 4, 1}, {2, 1, 2, 3}, {2, 2, 7, 1}, {1, 9, 5, 1}, {2, 4, 11, 2}}},
    {"small", "dszcSC", "dc", 0, {{0, 32, 0, 1}, {1, 31, 30, 1}, {2, 17, 55, 1}, {3, 32, 70, 1}, {4, 8, 97, 1},
                                  {4, 1, 33, 1}, {2, 16, 16, 2}}},
    {"star", "dszcSC", "s", 0, {{0, 40, 0, 1}, {1, 1, 3, 70}, {1, 6, 20, 1}, {2, 2, 5, 40}}},
    {"chain", "dszcSC", "z", 0, {{0, 4, 0, 1}, {1, 4, 4, 1}, {2, 3, 6, 1}, {3, 40, 9, 1}, {4, 1, 40, 1}, {5, 1, 41, 1},
                                 {6, 2, 8, 1}, {7, 2, 8, 1}, {8, 33, 2, 1}, {9, 2, 8, 1}}},
    {"middle", "dszcSC", "dc", 0, {{0, 140, 0, 1}, {1, 65, 129, 1}, {2, 5, 150, 1}, {2, 33, 64, 1}, {3, 4, 9, 2}, {1, 64, 3, 1}}},
    {"open", "dszc", "dc", 90, {{0, 3, 5, 2}, {0, 7, 0, 1}, {0, 40, 70, 1}, {1, 12, 50, 2}, {0, 1, 90, 1}, {1, 2, 6, 3}}},
    {"last_window", "dszc", "d", 33, {{0, 96, 33, 1}}}, /* the pivots end with half a band, and the factors with them */
    {"all_open", "dc", "d", 5, {{0}}},
    {"large", "dszcSC", "d", 0, {{0, 259, 0, 1}, {1, 261, 254, 1}, {2, 67, 450, 1}, {2, 3, 300, 1}}},
    {"large_open", "dc", "", 700, {{0, 300, 610, 1}, {1, 70, 500, 2}, {0, 20, 690, 1}, {0, 100, 100, 30}}},
    {"bushy", "dC", "", 0, {{0, 150, 0, 1}, {1, 20, 60, 150}, {1, 90, 120, 1}, {2, 40, 100, 30}, {3, 3, 20, 300},
                            {1, 100, 140, 1}, {2, 70, 200, 6}, {3, 30, 90, 20}, {2, 12, 30, 100}, {3, 2, 9, 50}}},
    {"huge", "dc", "", 0, {{0, 1203, 0, 1}, {1, 530, 1100, 1}, {2, 129, 700, 1}, {2, 9, 1050, 1}, {1, 600, 77, 1}}},
    {"tall", "s", "", 2200, {{0, 270, 2100, 1}, {1, 66, 2200, 1}}},
};
/* clang-format on */

/* A space on a heap that counts. */
typedef struct {
    plu_test_heap counted;
    plu_context context;
    plu_space space;
} bench;

static plu_status bench_open(bench *b, bool gpu, int threads, long fail_at) {
    b->counted = (plu_test_heap){.fail_at = fail_at};
    plu_heap heap = plu_test_heap_of(&b->counted);
    plu_context_init(&b->context, &heap);
    b->context.threads = threads;
    b->space = plu_host_space(&b->context);
    if (gpu) PLU_CHECK(plu_gpu_open(&b->context, &b->space));
#ifdef PLU_TEST_CUDA
    if (gpu) plu_device_of(&b->space)->tuning.fused_subtrees = 2; /* which these small trees would not have */
#endif
    return PLU_OK;
}

static void bench_close(bench *b) {
    if (b->space.ops && b->space.ops->close) b->space.ops->close(&b->space);
    PLU_EXPECT(b->counted.live == 0);
}

static void must(const run *r, plu_status status) {
    PLU_REQUIRE(PLU_EXPECT_THAT(status == PLU_OK, "%s: %s", r->name, r->space->context->message));
}

/* Opens a second run of the same system. */
static run twin_of(const run *r, plu_space *space) {
    run twin;
    must(&twin, run_open(&twin, r->name, r->m, r->types, space));
    return twin;
}

static void compare_with_cpu(const run *r) {
    bench host;
    PLU_REQUIRE(bench_open(&host, false, 1, -1) == PLU_OK);
    run cpu = twin_of(r, &host.space);
    must(&cpu, run_factor(&cpu));
    check_same_panels(r, &cpu);
    run_close(&cpu);
    bench_close(&host);
}

static bool same_solutions(const run *r, const run *other, int columns) {
    double complex *x = random_vectors(r, columns), *y = random_vectors(r, columns);
    for (int forward = 1; forward >= 0; forward--) {
        must(r, run_sweep(r, columns > 1, forward, columns, x));
        must(other, run_sweep(other, columns > 1, forward, columns, y));
    }
    bool same = memcmp(x, y, (size_t)r->m->plan.n * (size_t)columns * sizeof *x) == 0;
    free(x);
    free(y);
    return same;
}

/* A fresh state gives the same bits: on the GPU from run to run, and on the CPU at any thread count. */
static void check_same_bits(const run *r, int threads) {
    const plu_plan *plan = &r->m->plan;
    bench other;
    PLU_REQUIRE(bench_open(&other, r->space->memory != PLU_HOST, threads, -1) == PLU_OK);
    run twin = twin_of(r, &other.space);
    must(&twin, run_factor(&twin));
    stored_factors ours = run_read(r), theirs = run_read(&twin);
    PLU_EXPECT_THAT(memcmp(ours.panels, theirs.panels, (size_t)plan->layout.size * plu_type_size(r->types.factors)) ==
                            0 &&
                        r->summary.smallest_position == twin.summary.smallest_position,
                    "%s: other factors on %d threads", r->name, threads);
    PLU_EXPECT_THAT(same_solutions(r, &twin, 1) && same_solutions(r, &twin, 5), "%s: other solutions on %d threads",
                    r->name, threads);
    stored_free(&ours);
    stored_free(&theirs);
    run_close(&twin);
    bench_close(&other);
}

static void check_written_factors(const run *r) {
    stored_factors stored = run_read(r);
    run twin = twin_of(r, r->space);
    must(&twin, run_load(&twin));
    must(&twin, twin.backend->write(twin.state, &MODEL_RULE, stored.panels, stored.pivot_record));
    stored_free(&stored);
    PLU_EXPECT_THAT(same_solutions(r, &twin, 1), "%s: written factors solve differently", r->name);
    if (r->m->plan.open == 0) check_solve(&twin, PLU_TRANSPOSE, 2);
    run_close(&twin);
}

static void check_not_finite(run *r, model *m, double poison) {
    if (m->plan.tree.front_count == 0) return;
    model_choose_values(m, DOMINANT, plu_is_complex(r->types.factors));
    int32_t p = (m->plan.n - m->plan.open) / 2;
    for (entry *e = m->given.entries; e < m->given.entries + m->given.count; e++)
        if (e->row == p && e->col == p) e->value = poison;
    must(r, run_factor(r));
    PLU_EXPECT_THAT(r->summary.smallest == 0, "%s: a pivot of %g went unnoticed", r->name, poison);
}

/* One state factors each kind of values in turn, so what one leaves behind would spoil the next. */
static void test_tree(const tree *t, model *m, int type, bool gpu) {
    static const char *const KINDS[] = {"dominant", "shuffled", "weak"};
    static const int COLUMNS[3][3] = {{1, 3, 32}, {40, 1, 8}, {2, 17, 1}};
    char name[64];
    bench b;
    run r;
    (void)snprintf(name, sizeof name, "%s %c", t->name, LETTERS[type]);
    PLU_REQUIRE(bench_open(&b, gpu, 2, -1) == PLU_OK);
    must(&r, run_open(&r, name, m, PRECISIONS[type], &b.space));
    PLU_EXPECT(r.backend->bytes(r.state) >= m->plan.layout.size * (int64_t)plu_type_size(r.types.factors));
    for (flavour kind = DOMINANT; kind <= WEAK; kind++) {
        (void)snprintf(name, sizeof name, "%s %c %s", t->name, LETTERS[type], KINDS[kind]);
        long requests = b.counted.requests;
        if (kind == WEAK) check_not_finite(&r, m, type % 2 ? INFINITY : NAN);
        model_choose_values(m, kind, plu_is_complex(r.types.factors));
        must(&r, run_factor(&r));
        if (gpu && kind == SHUFFLED) { /* the first interchanges in a large front are allowed a new schedule */
            requests = b.counted.requests;
            must(&r, run_factor(&r));
        }
        PLU_EXPECT_THAT(kind == DOMINANT || b.counted.requests == requests, "%s: refactoring allocates", name);
        if (gpu) compare_with_cpu(&r);
        check_factors(&r, t->open || kind == SHUFFLED ? COLUMNS[kind][0] : 0);
        for (int op = 0; op < 3 && !t->open; op++)
            check_solve(&r,
                        op == 0   ? PLU_NO_TRANSPOSE
                        : op == 1 ? PLU_TRANSPOSE
                                  : PLU_CONJUGATE_TRANSPOSE,
                        COLUMNS[kind][op]);
        if (kind == DOMINANT || !gpu) check_same_bits(&r, kind == DOMINANT ? 1 : kind == SHUFFLED ? 3 : 16);
    }
    check_written_factors(&r);
    run_close(&r);
    bench_close(&b);
}

static plu_status factor_and_solve(model *m, plu_space *space) {
    plu_status status = PLU_OK;
    run r;
    double complex *x = zeros(3 * (int64_t)m->plan.n, sizeof *x);
    PLU_TRY(run_open(&r, "refusals", m, PRECISIONS[0], space));
    PLU_TRY(run_factor(&r));
    PLU_TRY(run_solve(&r, PLU_NO_TRANSPOSE, true, 1, x));
    PLU_TRY(run_sweep(&r, true, true, 3, x));
done:
    run_close(&r);
    free(x);
    return status;
}

static void test_refusals(bool gpu) {
    model m = model_build((outline[]){{0, 34, 0, 1}, {1, 3, 4, 2}, {0}}, 0);
    model_choose_values(&m, WEAK, false);
    bool refused = true;
    for (long k = 0; refused; k++) {
        bench b;
        plu_status status = bench_open(&b, gpu, 2, k);
        bool opened = status == PLU_OK;
        if (opened) status = factor_and_solve(&m, &b.space);
        refused = b.counted.failed;
        PLU_EXPECT_THAT(status == (refused ? PLU_ERR_NOMEM : PLU_OK), "refusal %ld: %s", k, b.context.message);
        if (!opened) b.space.ops = NULL;
        bench_close(&b);
    }
    model_free(&m);
}

int main(int argc, char **argv) {
    bool gpu = strcmp(plu_test_device(argc, argv), "gpu") == 0, all = argc < 3 || strcmp(argv[2], "all") == 0;
    for (const tree *t = TREES; t < TREES + sizeof TREES / sizeof *TREES; t++) {
        const char *types = t->types;
#ifdef PLU_TEST_EMULATED
        if (gpu && all) types = t->few_types;
#endif
#ifdef __SANITIZE_ADDRESS__
        if (all) types = t->few_types;
#endif
        if (argc > 3) types = argv[3];
        if (!*types || (!all && strcmp(argv[2], t->name) != 0)) continue;
        model m = model_build(t->lines, t->open);
        for (int type = 0; LETTERS[type]; type++) {
            m.seed = (uint64_t)type;
            if (strchr(types, LETTERS[type])) test_tree(t, &m, type, gpu);
        }
        model_free(&m);
    }
    if (all || strcmp(argv[2], "refusals") == 0) test_refusals(gpu);
    return plu_test_finish();
}
