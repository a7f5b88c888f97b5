/* signals.c: a signal during a METIS ordering reaches the program's handler, and the analysis goes on. */
#include "hosts/scene.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

enum { ORDERS_ON_MAIN = 1, SIGNAL_TO_MAIN = 2, NO_RANDOM_NUMBERS = 1 };

static matrix a;
static uint64_t bits;
static pthread_t main_thread;
static long cast;
static atomic_int handled, draws;
static bool armed;

static void handle(int number) { handled += number == SIGTERM; }

/* METIS draws from this throughout, so the signal comes while it runs. It waits until the signal has been taken. */
int rand(void) {
    if (armed && ++draws == 1000) {
        /* NOLINTNEXTLINE(bugprone-bad-signal-to-kill-thread): it has a handler */
        PLU_REQUIRE(pthread_kill(cast & SIGNAL_TO_MAIN ? main_thread : pthread_self(), SIGTERM) == 0);
        for (int k = 0; k < 10000 && !handled; k++) usleep(1000);
    }
    return (int)random();
}

static void *solve(void *unused) {
    PLU_EXPECT(solve_afresh(&a, "ordering=metis") == bits);
    return unused;
}

static int order_through_a_signal(long who) {
    pthread_t other;
    main_thread = pthread_self(), cast = who, armed = true;
    PLU_REQUIRE(sigaction(SIGTERM, &(struct sigaction){.sa_handler = handle}, NULL) == 0);
    if (who & ORDERS_ON_MAIN)
        solve(NULL);
    else
        PLU_REQUIRE(pthread_create(&other, NULL, solve, NULL) == 0 && pthread_join(other, NULL) == 0);
    if (draws == 0) return NO_RANDOM_NUMBERS;
    PLU_EXPECT(handled == 1);
    return 0;
}

int main(int argc, char **argv) {
    test_start(argc, argv);
    a = matrix_of_gallery("cd2d_60", PLU_DOUBLE);
    bits = solve_afresh(&a, "ordering=metis");
    for (long who = 0; who < 3; who++)
        if (play("SIGTERM in METIS", order_through_a_signal, who) == NO_RANDOM_NUMBERS)
            plu_test_skip("this METIS does not call rand, by which the signal is timed");
    matrix_free(&a);
    return plu_test_finish();
}
