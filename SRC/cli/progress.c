/* progress.c: see progress.h. */
#include "progress.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const double QUIET_SECONDS = 0.5, REDRAW_SECONDS = 0.1;
static atomic_bool shown;

static int draw(void *user, const char *phase, double share) {
    static const char bar[] = "########################";
    static double last_drawn;
    const cli_job *job = user;
    double now = cli_seconds();
    if (now - job->started < QUIET_SECONDS || now - last_drawn < REDRAW_SECONDS) return 0;
    int width = (int)strlen(bar);
    last_drawn = now;
    shown = true;
    (void)fprintf(stderr, "\r%-8s[%-*.*s] %3.0f%% %.0f s\033[K", phase, width, (int)(share * width), bar,
                  floor(100 * share), now - job->started);
    return 0;
}

void cli_show_progress(cli_job *job, plu_solver *solver) {
    const char *terminal = getenv("TERM");
    if (job->team->size > 1 || !isatty(STDERR_FILENO) || (terminal && strcmp(terminal, "dumb") == 0)) return;
    (void)plu_set_progress(solver, draw, job);
}

void cli_clear_progress(void) {
    static const char erase[] = "\r\033[K";
    if (atomic_exchange(&shown, false) && write(STDERR_FILENO, erase, sizeof erase - 1) < 0) shown = true;
}
