/* stokes_vanka.c: solves the lid-driven cavity by GMRES with a two-level Vanka cycle.
 * Usage: example_stokes_vanka N [cpu|gpu], for N x N cells. */
#include "cavity.h"

#include <panellu_vanka.h>

#include <stdio.h>

static int complain(const char *message) {
    (void)fprintf(stderr, "example_stokes_vanka: %s\n", message);
    return EXIT_FAILURE;
}

/* The macros need not be given: each pressure makes one with the velocities on its cell's faces. */
static int solve(plu_vanka *vanka, plu_gmres *gmres, const char *device, const triplets *k, const triplets *p,
                 double *b) {
    const plu_dense vector = {.rows = k->view.rows, .cols = 1, .values = b};
    if (plu_vanka_set(vanka, "device", device) != PLU_OK || plu_vanka_set_prolongation(vanka, &p->view) != PLU_OK ||
        plu_vanka_setup(vanka, &k->view) != PLU_OK)
        return complain(plu_vanka_message(vanka));
    if (plu_gmres_set_vanka(gmres, vanka) != PLU_OK || plu_gmres_solve(gmres, NULL, &vector, &vector) != PLU_OK)
        return complain(plu_gmres_message(gmres));
    return EXIT_SUCCESS;
}

static void report(plu_gmres *gmres, int32_t n, const double *x) {
    double residual = 0, iterations = 0;
    plu_gmres_get(gmres, "residual", &residual);
    plu_gmres_get(gmres, "iterations", &iterations);
    printf("unknowns %d\n", cavity_unknowns(n));
    printf("u at the centre %.7f\n", x[cavity_velocity(n, 0, n / 2, n / 2)]);
    printf("relative residual %.2e\n", residual);
    printf("iterations %.0f\n", iterations);
}

int main(int argc, char **argv) {
    char *end = NULL;
    long cells = argc == 2 || argc == 3 ? strtol(argv[1], &end, 10) : 0;
    if (cells < 4 || cells > 16384 || cells % 2 != 0 || *end) {
        complain("the arguments are N [cpu|gpu], for an even N from 4 to 16384");
        return 2;
    }
    int32_t n = (int32_t)cells;
    triplets k = cavity_matrix(n), p = cavity_prolongation(n);
    double *x = cavity_rhs(n);
    plu_vanka *vanka = NULL;
    plu_gmres *gmres = NULL;
    int code = k.values && p.values && x && plu_vanka_create(&vanka) == PLU_OK && plu_gmres_create(&gmres) == PLU_OK
                   ? solve(vanka, gmres, argc == 3 ? argv[2] : "auto", &k, &p, x)
                   : complain("out of memory");
    if (code == EXIT_SUCCESS) report(gmres, n, x);
    plu_gmres_destroy(gmres);
    plu_vanka_destroy(vanka);
    triplets_free(&k), triplets_free(&p), free(x);
    return code;
}
