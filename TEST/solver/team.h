/* team.h: lets one test body run in one process (team.c) or on ranks (../mpi/team.c). Matrices and vectors are whole.
 */
#pragma once
#include "solver/problem.h"

void team_start(int argc, char **argv);
int team_finish(void); /* main's return value */
bool team_is_alone(void);

plu_solver *team_solver(const char *options);
plu_status team_factor(plu_solver *s, const matrix *a);
plu_status team_solve(plu_solver *s, plu_transpose op, const plu_dense *b, const plu_dense *x);
plu_status team_null_space(plu_solver *s, plu_transpose op, const plu_dense *basis);
