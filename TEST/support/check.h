/* check.h: expectations, skips and seeded random numbers for the test programs. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Reports a failure with its place and carries on; has the condition as its value. */
#define PLU_EXPECT(condition) plu_test_expect((condition), __FILE__, __LINE__, "%s", #condition)
#define PLU_EXPECT_THAT(condition, ...) plu_test_expect((condition), __FILE__, __LINE__, __VA_ARGS__)
/* Ends the program, where carrying on makes no sense. */
#define PLU_REQUIRE(condition) ((condition) ? (void)PLU_EXPECT(true) : plu_test_abort(__FILE__, __LINE__, #condition))

bool plu_test_expect(bool holds, const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
_Noreturn void plu_test_abort(const char *file, int line, const char *condition);
_Noreturn void plu_test_skip(const char *reason);
/* main's return value: a failure if an expectation failed, or if there was none. */
int plu_test_finish(void);

/* The device named on the command line, "cpu" or "gpu". Skips the test if it is a GPU and there is none. */
const char *plu_test_device(int argc, char **argv);
/* The folder of public matrices. Skips the test if it is missing. */
const char *plu_test_matrices(void);

uint64_t plu_test_random(uint64_t *state);
int64_t plu_test_below(uint64_t *state, int64_t bound); /* in [0, bound) */
double plu_test_uniform(uint64_t *state);               /* in [-1, 1) */
