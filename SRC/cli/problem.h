/* problem.h: a system named on the command line, with a solver that is set up by the command's flags. */
#pragma once
#include "cli.h"
#include "panellu_io.h"

typedef struct {
    cli_job *job;
    const char *name;
    plu_system *system;
    const plu_sparse *whole;
    plu_solver *solver;
    plu_sparse a; /* this process's rows; from 1, so that the solver's messages count as files do */
    int64_t first_row;
    int32_t *start, *col; /* a's */
} cli_problem;

/* "-" stands for standard input or output. Ask for an output's path just before writing it. */
const char *cli_input_path(const char *name);
const char *cli_output_path(const char *name);

/* A new solver with --device and --set applied. Destroy it even if this fails. */
plu_status cli_create_solver(cli_job *job, plu_solver **solver);

/* Reads the file, or generates the gallery's matrix if there is no such file, and applies --rhs. Close the problem
 * even if this fails. */
plu_status cli_problem_load(cli_job *job, const char *name, cli_problem *problem);
/* Also refuses what cannot be factored, makes the solver and applies --coordinates. */
plu_status cli_problem_open(cli_job *job, const char *name, cli_problem *problem);
/* The step of cli_problem_open that fills in `a`. */
plu_status cli_take_own_rows(cli_problem *problem);
void cli_problem_close(cli_problem *problem);

/* Each passes a status through, and takes the handle's message if it is not PLU_OK. The end of a
 * solver's call also ends its progress bar. */
plu_status cli_from_system(const cli_problem *problem, plu_status status);
plu_status cli_from_solver(const cli_problem *problem, plu_status status);

static inline size_t cli_scalar_size(plu_type type) { return sizeof(double) * (type == PLU_DOUBLE ? 1 : 2); }
/* Zeroed columns as long as the whole matrix's; the caller frees their values. */
plu_status cli_new_columns(const cli_problem *problem, int64_t count, plu_dense *x);
/* The same with the contents of a file. */
plu_status cli_read_columns(const cli_problem *problem, const char *name, plu_dense *x);
/* Adds op(A) x to b's first column, where x_j is weight(j), or 1 if `weight` is NULL. */
void cli_sum_rows(const plu_sparse *a, plu_transpose op, double (*weight)(int64_t), const plu_dense *b);
/* This process's rows of whole columns. */
plu_dense cli_own_rows(const cli_problem *problem, const plu_dense *x);
