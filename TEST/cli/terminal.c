/* terminal.c: the command as a person meets it: the progress bar, and Ctrl-C. */
#include "io/scratch.h"

#include <fcntl.h>
#include <pty.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t start(char *const arguments[], int output) {
    pid_t child = fork();
    PLU_REQUIRE(child >= 0);
    if (child > 0) return child;
    (void)signal(SIGINT, SIG_DFL);
    if (dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0)
        execve(PANELLU, arguments, (char *[]){"TERM=xterm", "PANELLU_OPTIONS=device=cpu", NULL});
    _exit(127);
}

static int outcome_of(pid_t child) {
    int outcome = 0;
    PLU_REQUIRE(waitpid(child, &outcome, 0) == child);
    return outcome;
}

/* The matrix comes through a pipe, and is held back until the command has run long enough to show a bar. */
static const char *solve_slowly(int reader, int writer) {
    static const char matrix[] = "%%MatrixMarket matrix array real general\n1 1\n2\n";
    static char screen[1 << 14];
    pid_t child = start((char *[]){"panellu", "solve", "slow", NULL}, writer);
    int feed = open("slow", O_WRONLY);
    PLU_REQUIRE(close(writer) == 0 && feed >= 0 && usleep(600000) == 0);
    PLU_REQUIRE(write(feed, matrix, strlen(matrix)) > 0 && close(feed) == 0);
    size_t length = 0;
    for (ssize_t got; (got = read(reader, screen + length, sizeof screen - 1 - length)) > 0;) length += (size_t)got;
    screen[length] = '\0';
    PLU_EXPECT(outcome_of(child) == 0 && close(reader) == 0);
    return screen;
}

static void test_progress(void) {
    int ends[2];
    PLU_REQUIRE(mkfifo("slow", 0600) == 0 && pipe(ends) == 0);
    const char *screen = solve_slowly(ends[0], ends[1]);
    PLU_EXPECT_THAT(strstr(screen, "name ") == screen && !strchr(screen, '\r'), "%s", screen);
    if (openpty(&ends[0], &ends[1], NULL, NULL, NULL) != 0) plu_test_skip("there are no pseudo-terminals");
    screen = solve_slowly(ends[0], ends[1]);
    PLU_EXPECT_THAT(strstr(screen, "\ranalyze [") == screen && strstr(screen, "\r\033[Kname "), "%s", screen);
}

/* U goes to a pipe that nobody empties, so the command stops there with L written. */
static void test_interrupt(void) {
    PLU_REQUIRE(mkfifo("f.U.mtx", 0600) == 0);
    pid_t child = start((char *[]){"panellu", "factor", "cd2d_40", "--output", "f", NULL}, STDERR_FILENO);
    int stalled = open("f.U.mtx", O_RDONLY);
    PLU_EXPECT(stalled >= 0 && access("f.L.mtx", F_OK) == 0);
    PLU_REQUIRE(kill(child, SIGINT) == 0);
    int outcome = outcome_of(child);
    PLU_EXPECT(WIFSIGNALED(outcome) && WTERMSIG(outcome) == SIGINT);
    PLU_EXPECT(scratch_file_count() == 1 && close(stalled) == 0);
}

int main(void) {
    scratch_enter();
    (void)alarm(120); /* opening a pipe waits for ever if the command has failed */
    test_interrupt();
    test_progress();
    return plu_test_finish();
}
