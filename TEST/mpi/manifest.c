/* manifest.c: the public matrices have the outcomes that their manifest gives. A second argument, `all`, takes the
 * large ones too. */
#include "mpi/rows.h"
#include "panellu_io.h"

#include <stdio.h>

enum { NAME, EXPECTED = 9, COLUMNS, MOST_ENTRIES = 9000 };

static void check_outcome(const matrix *a, plu_transpose op, char *const cell[COLUMNS]) {
    uint64_t seed = 7;
    bool singular = strcmp(cell[EXPECTED], "singular") == 0, solves = strcmp(cell[EXPECTED], "solves") == 0;
    partition p = partition_of(MPI_COMM_WORLD, a->n, op == PLU_NO_TRANSPOSE ? EVEN : RAGGED);
    plu_solver *s = solver_on(p.comm, "");
    plu_dense x = vectors_constant(a->n, 1, a->type);
    plu_dense b[] = {vectors_product(a, op, &x), vectors_random(a->n, 1, a->type, &seed)};
    plu_status status = factor_rows(s, &p, a);
    PLU_EXPECT_THAT(status == PLU_OK || (!solves && status == PLU_SINGULAR), "%s: %s", cell[NAME], plu_message(s));
    for (int random = singular; random <= 1; random++) {
        status = solve_rows(s, &p, op, &b[random], &x);
        bool right = singular ? status == PLU_SINGULAR : solves ? status == PLU_OK : status <= PLU_SINGULAR;
        double error = status <= PLU_NEAR_SINGULAR ? backward_error(a, op, &b[random], &x) : 0;
        PLU_EXPECT_THAT(right && error <= 1e-14, "%s, op %d, random %d: %s, error %g: %s", cell[NAME], op, random,
                        plu_status_name(status), error, plu_message(s));
    }
    plu_destroy(s);
    free(x.values);
    free(b[0].values);
    free(b[1].values);
}

int main(int argc, char **argv) {
    const char *folder = plu_test_matrices();
    ranks_start(argc, argv);
    bool all = argc > 2 && strcmp(argv[2], "all") == 0;
    char path[1024], line[1024];
    plu_system *system = NULL;
    (void)snprintf(path, sizeof path, "%s/MANIFEST.tsv", folder);
    FILE *manifest = fopen(path, "r");
    PLU_REQUIRE(manifest && fgets(line, sizeof line, manifest) && plu_system_create(&system) == PLU_OK);
    while (fgets(line, sizeof line, manifest)) {
        char *cell[COLUMNS], *rest = line;
        for (int k = 0; k < COLUMNS; k++) cell[k] = strsep(&rest, "\t");
        PLU_REQUIRE(rest != NULL);
        (void)snprintf(path, sizeof path, "%s/%s", folder, cell[NAME]);
#ifndef PLU_HAVE_ZLIB
        if (strstr(cell[NAME], ".gz")) continue;
#endif
        PLU_REQUIRE(plu_system_read(system, path) == PLU_OK);
        const plu_sparse *view = plu_system_matrix(system);
        if (!view->values || view->rows != view->cols || (!all && view->nnz > MOST_ENTRIES)) continue;
        matrix a = matrix_of_csr(view, view->type);
        check_outcome(&a, PLU_NO_TRANSPOSE, cell);
        check_outcome(&a, PLU_TRANSPOSE, cell);
        matrix_free(&a);
    }
    (void)fclose(manifest);
    plu_system_destroy(system);
    return ranks_finish();
}
