/* team.c: team.h in one process. */
#include "solver/team.h"

void team_start(int argc, char **argv) { test_start(argc, argv); }
int team_finish(void) { return plu_test_finish(); }
bool team_is_alone(void) { return true; }

plu_solver *team_solver(const char *options) { return solver_new(options); }
plu_status team_factor(plu_solver *s, const matrix *a) { return solver_factor(s, a); }

plu_status team_solve(plu_solver *s, plu_transpose op, const plu_dense *b, const plu_dense *x) {
    return plu_solve(s, op, b, x);
}

plu_status team_null_space(plu_solver *s, plu_transpose op, const plu_dense *basis) {
    return plu_get_null_space(s, op, basis);
}
