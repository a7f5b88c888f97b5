/* check.c: see check.h. */
#include "support/check.h"
#include "panellu.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_SKIP = 77, MOST_REPORTS = 40 };
static atomic_long checks, failures;

bool plu_test_expect(bool holds, const char *file, int line, const char *format, ...) {
    checks++;
    if (holds || ++failures > MOST_REPORTS) return holds;
    va_list arguments;
    va_start(arguments, format);
    printf("%s:%d: FAILED: ", file, line);
    vprintf(format, arguments);
    putchar('\n');
    (void)fflush(stdout);
    va_end(arguments);
    return false;
}

void plu_test_abort(const char *file, int line, const char *condition) {
    printf("%s:%d: FAILED: %s\n", file, line, condition);
    exit(EXIT_FAILURE);
}

void plu_test_skip(const char *reason) {
    printf("skipped: %s\n", reason);
    exit(failures ? EXIT_FAILURE : EXIT_SKIP);
}

int plu_test_finish(void) {
    printf("%ld checks, %ld failed\n", (long)checks, (long)failures);
    return checks > 0 && failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

const char *plu_test_device(int argc, char **argv) {
    const char *device = argc > 1 ? argv[1] : "cpu";
    if (strcmp(device, "gpu") == 0 && !plu_gpu_available()) plu_test_skip("there is no GPU");
    return device;
}

const char *plu_test_matrices(void) {
    const char *folder = getenv("PANELLU_MATRICES");
    if (!folder) folder = PLU_DEFAULT_MATRICES;
    if (access(folder, R_OK) != 0) plu_test_skip("the public matrices are missing; PANELLU_MATRICES names them");
    return folder;
}

uint64_t plu_test_random(uint64_t *state) {
    uint64_t x = *state += 0x9e3779b97f4a7c15U;
    x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93U;
    x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93U;
    return x ^ (x >> 32);
}

int64_t plu_test_below(uint64_t *state, int64_t bound) { return (int64_t)(plu_test_random(state) % (uint64_t)bound); }

double plu_test_uniform(uint64_t *state) { return (double)(plu_test_random(state) >> 11) * 0x1p-52 - 1; }
