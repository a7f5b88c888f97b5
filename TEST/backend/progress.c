/* progress.c: the CPU reports a factorization's progress on the caller's thread, and can be cancelled at any report. */
#include "checks.h"
#include "support/check.h"

#include <pthread.h>
#include <string.h>

typedef struct {
    pthread_t caller;
    int reports, last_wanted;
    double share;
} listener;

static int listen(void *user, const char *phase, double share) {
    listener *l = user;
    PLU_EXPECT(pthread_equal(pthread_self(), l->caller) && strcmp(phase, "factor") == 0);
    PLU_EXPECT(share > l->share && share < 1);
    l->share = share;
    return ++l->reports == l->last_wanted;
}

static plu_status factor_until(run *r, int last_wanted, listener *l) {
    *l = (listener){pthread_self(), 0, last_wanted, 0};
    r->space->context->progress = listen;
    r->space->context->progress_user = l;
    return run_factor(r);
}

/* With several threads, how much the first one sees is up to the system. */
static void test_threads(const model *m, int threads) {
    plu_context context;
    plu_context_init(&context, NULL);
    context.threads = threads;
    plu_space space = plu_host_space(&context);
    listener l;
    run r;
    PLU_REQUIRE(run_open(&r, "progress", m, (precision){PLU_DOUBLE, PLU_DOUBLE}, &space) == PLU_OK);
    for (int last = 1; last <= 16; last *= 4) {
        plu_status status = factor_until(&r, last, &l);
        PLU_EXPECT(status == PLU_CANCELLED ? l.reports == last : status == PLU_OK && l.reports < last && threads > 1);
    }
    PLU_EXPECT(factor_until(&r, -1, &l) == PLU_OK && l.reports < 100);
    PLU_EXPECT_THAT(threads > 1 || l.share > 0.9, "the last report was of %g", l.share);
    check_factors(&r, 1);
    run_close(&r);
}

int main(void) {
    model m = model_build((outline[]){{0, 600, 0, 1}, {1, 270, 400, 1}, {2, 40, 90, 20}, {1, 30, 100, 20}, {0}}, 0);
    model_choose_values(&m, SHUFFLED, false);
    test_threads(&m, 1);
    test_threads(&m, 3);
    model_free(&m);
    return plu_test_finish();
}
