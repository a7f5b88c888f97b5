/* interrupt.c: see interrupt.h. The handler may run on any thread, so a path is complete before it is counted. */
#include "interrupt.h"
#include "progress.h"

#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_HELD = 8 };

static char temporary[PATH_MAX + 64], held[MOST_HELD][PATH_MAX];
static atomic_bool has_temporary;
static atomic_int held_count;

void cli_keep_outputs(void) { held_count = 0; }

void cli_remove_outputs(void) {
    for (int k = atomic_exchange(&held_count, 0); k > 0; k--) (void)unlink(held[k - 1]);
}

static void on_signal(int number) {
    cli_clear_progress(); /* NOLINT(bugprone-signal-handler): it only calls write */
    if (has_temporary) (void)unlink(temporary);
    cli_remove_outputs();
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

void cli_handle_interrupts(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t k = 0; k < sizeof numbers / sizeof *numbers; k++) {
        struct sigaction action;
        if (sigaction(numbers[k], NULL, &action) == 0 && action.sa_handler == SIG_DFL)
            (void)signal(numbers[k], on_signal);
    }
    (void)signal(SIGXFSZ, SIG_IGN); /* so that a limit on file size is reported as a full disk is */
}

/* The name is the one that panellu_io.h documents. Most file systems need it only for an instant. */
void cli_expect_output(const char *path) {
    char target[PATH_MAX];
    if (realpath(path, target)) path = target;
    const char *slash = strrchr(path, '/');
    has_temporary = false;
    (void)snprintf(temporary, sizeof temporary, "%.*s.panellu-%ld-0.tmp", slash ? (int)(slash - path) + 1 : 0, path,
                   (long)getpid());
    has_temporary = true;
}

void cli_hold_output(const char *path) {
    struct stat file;
    if (held_count == MOST_HELD || strlen(path) >= PATH_MAX || lstat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return;
    memcpy(held[held_count], path, strlen(path) + 1);
    held_count++;
}
