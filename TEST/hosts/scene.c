/* scene.c: see scene.h. */
#include "hosts/scene.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 120, RETURNED = 128 /* marks an exit status as ours */ };

int play(const char *name, int (*scene)(long argument), long argument) {
    char printed[2048] = "";
    int status = 0;
    FILE *output = tmpfile();
    PLU_REQUIRE(output && fflush(NULL) == 0);
    pid_t child = fork();
    PLU_REQUIRE(child >= 0);
    if (child == 0) {
        alarm(PATIENCE_SECONDS);
        PLU_REQUIRE(dup2(fileno(output), STDOUT_FILENO) >= 0 && dup2(fileno(output), STDERR_FILENO) >= 0);
        int outcome = scene(argument);
        (void)fflush(NULL);
        _exit(RETURNED + outcome);
    }
    PLU_REQUIRE(waitpid(child, &status, 0) == child && pread(fileno(output), printed, sizeof printed - 1, 0) >= 0);
    (void)fclose(output);
    bool returned = WIFEXITED(status) && WEXITSTATUS(status) >= RETURNED;
    bool sound = PLU_EXPECT_THAT(returned && !*printed, "%s (%ld): %s\n%s", name, argument,
                                 returned            ? "it printed"
                                 : WIFEXITED(status) ? "it exited"
                                                     : strsignal(WTERMSIG(status)),
                                 printed);
    return sound ? WEXITSTATUS(status) - RETURNED : -1;
}

long process_status(const char *key) {
    char text[8192] = "";
    int file = open("/proc/self/status", O_RDONLY);
    PLU_REQUIRE(file >= 0 && read(file, text, sizeof text - 1) > 0 && close(file) == 0);
    const char *line = strstr(text, key);
    PLU_REQUIRE(line != NULL);
    return strtol(line + strlen(key), NULL, 10);
}

uint64_t solve_afresh(const matrix *a, const char *options) {
    uint64_t seed = 1, digest = 0;
    plu_dense expected = vectors_random(a->n, 1, a->type, &seed), x = vectors_product(a, PLU_NO_TRANSPOSE, &expected);
    plu_solver *s = solver_new(options);
    EXPECT_OK(s, solver_factor(s, a));
    EXPECT_OK(s, plu_solve(s, PLU_NO_TRANSPOSE, &x, &x));
    PLU_EXPECT(vectors_distance(&x, &expected) < 1000 * tolerance_of(a->type));
    for (size_t k = 0; k < (size_t)a->n * plu_type_size(a->type); k++)
        digest = digest * 1099511628211U + ((const uint8_t *)x.values)[k];
    plu_destroy(s);
    free(expected.values);
    free(x.values);
    return digest;
}
