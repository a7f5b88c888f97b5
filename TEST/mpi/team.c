/* team.c: ../solver/team.h on all ranks, which hold uneven shares of the rows. */
#include "solver/team.h"
#include "mpi/rows.h"

static partition shares(int64_t n) { return partition_of(MPI_COMM_WORLD, (int32_t)n, RAGGED); }

void team_start(int argc, char **argv) { ranks_start(argc, argv); }
int team_finish(void) { return ranks_finish(); }
bool team_is_alone(void) { return world_size() == 1; }

plu_solver *team_solver(const char *options) { return solver_on(MPI_COMM_WORLD, options); }

plu_status team_factor(plu_solver *s, const matrix *a) {
    const partition p = shares(a->n);
    return factor_rows(s, &p, a);
}

plu_status team_solve(plu_solver *s, plu_transpose op, const plu_dense *b, const plu_dense *x) {
    const partition p = shares(b->rows);
    return solve_rows(s, &p, op, b, x);
}

plu_status team_null_space(plu_solver *s, plu_transpose op, const plu_dense *basis) {
    const partition p = shares(basis->rows);
    const plu_dense own = own_rows(&p, basis);
    plu_status status = alike(s, p.comm, plu_get_null_space(s, op, &own));
    complete(&p, basis);
    return status;
}
