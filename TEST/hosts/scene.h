/* scene.h: plays a host program in a process of its own, where a hang, an exit or a crash is a failure to report. */
#pragma once
#include "solver/problem.h"

#ifdef __SANITIZE_ADDRESS__
enum { SANITIZED = 1 };
#else
enum { SANITIZED = 0 };
#endif

/* Expects `scene` to return within minutes and to print nothing, as it does if its own expectations hold.
 * Gives back what it returned, from 0 to 100, or else -1. */
int play(const char *name, int (*scene)(long argument), long argument);

/* A figure of /proc/self/status, such as "Threads:". */
long process_status(const char *key);

/* Solves for a fixed x on a fresh handle, and expects that x. Returns a digest of the solution's bits. */
uint64_t solve_afresh(const matrix *a, const char *options);
