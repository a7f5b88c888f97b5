/* head_start.h: starts CUDA on another thread while a large matrix is read. */
#pragma once
#include "panellu.h"

#include <pthread.h>
#include <stdbool.h>

typedef struct {
    pthread_t thread;
    bool running;
    int threads; /* OpenMP's number, to be put back */
} cli_head_start;

/* Does nothing for a small file. The solver is not to be used until the end. */
cli_head_start cli_begin_head_start(plu_solver *solver, const char *path);
void cli_end_head_start(const cli_head_start *start);
