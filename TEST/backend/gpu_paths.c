/* gpu_paths.c: drives small systems down the paths that the GPU back end takes for large ones: the libraries, a tight
 * arena, panels paged to the host, and collectors. */
#include "checks.h"
#include "gpu/gpu.h"
#include "gpu/state.h"
#include "support/check.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const outline TREE[] = {{0, 100, 0, 1}, {1, 70, 60, 2}, {2, 40, 50, 2}, {3, 6, 30, 9}, {2, 9, 100, 1},
                               {1, 97, 33, 1}, {2, 8, 20, 30}, {3, 2, 9, 3},   {0, 65, 0, 1}, {0}};
static const outline OPEN_TREE[] = {{0, 70, 50, 1}, {1, 40, 60, 3}, {2, 3, 20, 8}, {0, 30, 60, 2}, {1, 30, 40, 9}, {0}};
/* Collectors of few rows and of many, over and under fronts of each kind, and below a root that is not the last. */
static const outline WIDE_TREE[] = {{0, 3, 9, 1},  {0, 40, 130, 1}, {1, 2, 25, 20}, {1, 5, 6, 1}, {2, 1, 3, 40},
                                    {1, 34, 8, 2}, {1, 1, 2, 30},   {0, 4, 5, 1},   {1, 1, 2, 9}, {0}};

static int64_t count_steps(const run *r, plu_step_kind kind) {
    const plu_steps *steps = &((const plu_gpu_state *)r->state)->steps;
    int64_t count = 0;
    for (int64_t k = 0; k < steps->count; k++) count += steps->at[k].kind == kind;
    return count;
}

/* The second factorization replays the graph. */
static void factor_and_check(run *r, model *m, flavour kind) {
    for (int turn = 0; turn < 2; turn++) {
        model_choose_values(m, kind, plu_is_complex(r->types.factors));
        PLU_REQUIRE(PLU_EXPECT_THAT(run_factor(r) == PLU_OK, "%s: %s", r->name, r->space->context->message));
    }
    PLU_EXPECT(((const plu_gpu_state *)r->state)->graph != NULL);
    check_factors(r, 1);
    for (int columns = 1; m->plan.open == 0 && columns <= 6; columns += 5)
        check_solve(r, kind == DOMINANT ? PLU_NO_TRANSPOSE : PLU_CONJUGATE_TRANSPOSE, columns);
}

/* A single column is awaited until its entries no longer have all bits set, which a NaN in b could pass on. */
static void check_absent_numbers(const run *r) {
    const size_t bytes = (size_t)r->m->plan.n * plu_type_size(r->types.source);
    plu_block x = {NULL, r->m->plan.n, 1, r->m->plan.n};
    PLU_REQUIRE(plu_space_new(r->space, &x.values, (int64_t)bytes, 1) == PLU_OK);
    for (int forward = 0; forward < 2; forward++) {
        void *host = memset(malloc(bytes), 0xff, bytes);
        PLU_EXPECT(plu_space_copy(r->space, x.values, PLU_DEVICE, host, PLU_HOST, bytes) == PLU_OK &&
                   r->backend->sweep(r->state, false, forward, &x) == PLU_OK &&
                   plu_space_copy(r->space, host, PLU_HOST, x.values, PLU_DEVICE, bytes) == PLU_OK);
        double complex *result = widen(r->types.source, host, x.rows);
        for (int64_t i = 0; i < x.rows; i++) PLU_REQUIRE(isnan(creal(result[i])));
        free(result);
        free(host);
    }
    plu_space_free(r->space, x.values);
}

static void test_libraries(plu_space *space, model *m, plu_type type) {
    plu_gpu_tuning *tuning = &plu_device_of(space)->tuning;
    tuning->library_flops = 0;
    tuning->library_pivots = 64;
    tuning->block_pivots = 32;
    tuning->contribution_pivots = 64;
    tuning->teams = 2;
    tuning->leaf_subtrees = tuning->fused_subtrees = 1;
    tuning->inverse_pivots = 33;
    run r;
    PLU_REQUIRE(run_open(&r, "libraries", m, (precision){type, type}, space) == PLU_OK);
    PLU_EXPECT(count_steps(&r, PLU_STEP_FUSED) == 1);
    int64_t calls = count_steps(&r, PLU_STEP_GETRF);
    factor_and_check(&r, m, DOMINANT);
    PLU_EXPECT(calls > 0 && count_steps(&r, PLU_STEP_GETRF) == calls);
    check_absent_numbers(&r);
    factor_and_check(&r, m, WEAK);
    PLU_EXPECT(count_steps(&r, PLU_STEP_GETRF) < calls);
    run_close(&r);
}

static void test_paging(plu_space *space, model *m, plu_type type) {
    run r;
    space->promised = INT64_MAX / 4; /* leaves no room, so the schedule is the leanest there is */
    PLU_REQUIRE(run_open(&r, "paging", m, (precision){type, type}, space) == PLU_OK);
    space->promised = 0;
    const plu_gpu_state *g = r.state;
    const int64_t estimate = space->bytes + r.backend->bytes(g) - g->index_bytes;
    PLU_EXPECT(plu_is_paged(g));
    factor_and_check(&r, m, DOMINANT);
    PLU_EXPECT(space->bytes == estimate);
    factor_and_check(&r, m, WEAK);
    run_close(&r);
}

/* The arena holds a few columns. More take several passes under a limit, and else get a workspace, once. */
static void check_wide_solves(const run *r) {
    const int64_t before = r->space->bytes;
    const plu_gpu_state *g = r->state;
    PLU_REQUIRE(g->arena_size < 20 * plu_solve_scalars(g));
    PLU_REQUIRE(g->arena_size - g->stages.kept >= 4 * plu_solve_scalars(g));
    double complex *split = random_vectors(r, 17), *whole = random_vectors(r, 17);
    r->space->limit = INT64_MAX;
    check_solve(r, PLU_NO_TRANSPOSE, 19);
    PLU_EXPECT(run_solve(r, PLU_NO_TRANSPOSE, false, 17, split) == PLU_OK);
    PLU_EXPECT(r->space->bytes == before);
    r->space->limit = 0;
    check_solve(r, PLU_NO_TRANSPOSE, 19);
    PLU_EXPECT(run_solve(r, PLU_NO_TRANSPOSE, false, 17, whole) == PLU_OK);
    PLU_EXPECT(memcmp(split, whole, 17 * (size_t)g->plan->n * sizeof *split) == 0);
    free(split), free(whole);
    PLU_EXPECT(r->space->bytes == before + 20 * plu_solve_scalars(g) * g->scalar_bytes);
    for (int columns = 33; columns > 0; columns -= 16) {
        check_solve(r, PLU_TRANSPOSE, columns);
        PLU_EXPECT(r->space->bytes == before + PLU_SOLVE_COLUMNS * plu_solve_scalars(g) * g->scalar_bytes);
    }
}

static void test_tight_arena(plu_space *space, model *m, plu_type type) {
    int64_t sizes[2];
    for (int tight = 0; tight < 2; tight++) {
        run r;
        if (tight) {
            for (int kind = 0; kind < 2; kind++) {
                plu_device_of(space)->tuning.contribution_bytes[kind] = 0;
                plu_device_of(space)->tuning.contribution_share[kind] = 0;
            }
        }
        PLU_REQUIRE(run_open(&r, "tight arena", m, (precision){type, type}, space) == PLU_OK);
        sizes[tight] = ((const plu_gpu_state *)r.state)->stages.size;
        if (tight) {
            model_choose_values(m, SHUFFLED, false);
            PLU_REQUIRE(run_factor(&r) == PLU_OK);
            check_wide_solves(&r);
            factor_and_check(&r, m, SHUFFLED);
        }
        run_close(&r);
    }
    PLU_EXPECT(sizes[1] < sizes[0]);
}

static void test_collectors(plu_space *space, plu_type type) {
    run r;
    model m = model_build(WIDE_TREE, 130);
    plu_device_of(space)->tuning = plu_default_tuning();
    plu_device_of(space)->tuning.fan_in = 3;
    PLU_REQUIRE(run_open(&r, "collectors", &m, (precision){type, type}, space) == PLU_OK);
    const plu_plan *plan = ((const plu_gpu_state *)r.state)->plan;
    int32_t widest = 0;
    for (int32_t f = 0; f < plan->tree.front_count; f++) widest = PLU_MAX(widest, plan->tree.fronts[f].children);
    PLU_EXPECT(widest <= 4 * 3);
    factor_and_check(&r, &m, SHUFFLED);
    run_close(&r);
    model_free(&m);
}

typedef struct {
    int calls, cancel_at;
    double share;
} watcher;

static int watch(void *user, const char *phase, double share) {
    watcher *w = user;
    PLU_EXPECT_THAT(share > w->share && share < 1, "%s: %g after %g", phase, share, w->share);
    w->share = share;
    return ++w->calls == w->cancel_at;
}

static void test_progress(plu_space *space, model *m, plu_type type) {
    run r;
    watcher w = {.cancel_at = 2};
    plu_device_of(space)->tuning.report_flops = m->plan.layout.flops / 20;
    PLU_REQUIRE(run_open(&r, "progress", m, (precision){type, type}, space) == PLU_OK);
    space->context->progress = watch;
    space->context->progress_user = &w;
    PLU_EXPECT(run_factor(&r) == PLU_CANCELLED && w.calls == 2);
    w = (watcher){0};
    PLU_EXPECT(run_factor(&r) == PLU_OK && w.calls > 2);
    space->context->progress = NULL;
    check_factors(&r, 1);
    run_close(&r);
}

int main(int argc, char **argv) {
    (void)plu_test_device(argc, argv);
    for (int k = 0; k < 4; k++) {
        const plu_type type = (plu_type)k;
        plu_context context;
        plu_space space;
        plu_context_init(&context, NULL);
        PLU_REQUIRE(plu_gpu_open(&context, &space) == PLU_OK);
        model m = type == PLU_COMPLEX_DOUBLE ? model_build(OPEN_TREE, 60) : model_build(TREE, 0);
        test_libraries(&space, &m, type);
        if (type == PLU_DOUBLE) {
            test_tight_arena(&space, &m, type);
            test_progress(&space, &m, type);
        }
        plu_device_of(&space)->tuning.fan_in = 4;
        if (type != PLU_FLOAT) test_paging(&space, &m, type); /* so dense an A outweighs its float factors */
        test_collectors(&space, type);
        model_free(&m);
        space.ops->close(&space);
    }
    return plu_test_finish();
}
