/* poisson.h: a problem for the command poisson: -Laplace u = f at interior points, and a condition at the others. */
#pragma once
#include "points.h"

typedef struct {
    const char *path;
    plu_table *table;  /* NULL for the test problem */
    plu_points points; /* without the axes along which a table's points are flat */
    int32_t *kind;
    double *coordinates, *normal, *alpha, *beta;
    double *given;     /* f, or the boundary's value */
    double *exact;     /* NULL if it is not known */
    double spacing;    /* of a lattice; otherwise 0 */
    double stretch[3]; /* the coordinates and normals are the user's times these */
} cli_poisson_problem;

/* From the command's table, or its flags. Free the problem even if this fails. */
plu_status cli_pose_poisson(cli_job *job, cli_poisson_problem *problem);
/* If the points lie on a grid of long cells, stretches the axes until the cells are square. */
plu_status cli_square_cells(cli_job *job, cli_poisson_problem *problem, bool *stretched);
void cli_free_poisson(cli_poisson_problem *problem);
/* Whether anything but fluxes is given. */
bool cli_is_anchored(const cli_poisson_problem *problem);

/* The data that give a known solution, fitted to the problem's bounding box; and the relative error of an answer. */
void cli_pose_trial(const cli_poisson_problem *problem, double *given, double *exact);
double cli_trial_error(const cli_poisson_problem *problem, const double *u, const double *exact);
