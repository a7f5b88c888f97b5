/* poisson.h: a problem for the command poisson: -Laplace u = f at interior points, and a condition at the others. */
#pragma once
#include "points.h"

/* What a table's columns are for. */
enum { CLI_SOURCE, CLI_KIND, CLI_VALUE, CLI_NORMAL, CLI_ALPHA = CLI_NORMAL + 3, CLI_BETA, CLI_EXACT, CLI_ROLES };

typedef struct {
    const char *path;
    plu_table *table;      /* NULL for the test problem */
    plu_points points;     /* without the axes along which a table's points are flat */
    int column[CLI_ROLES]; /* -1 if absent */
    int axis[3];           /* the table's axis for each of the problem's */
    plu_lists elements;    /* of a mesh; otherwise none */
    int32_t *kind;
    double *coordinates, *normal, *alpha, *beta;
    double *given;  /* f, or the boundary's value */
    double *source; /* f at the boundary too; NULL if it is not known there */
    double *exact;  /* NULL if it is not known */
    double spacing; /* of a lattice; otherwise 0 */
} cli_poisson_problem;

/* These take a problem that is zeroed but for its path. Free it even if they fail. */
plu_status cli_pose_on_lattice(cli_job *job, cli_poisson_problem *problem);
plu_status cli_read_poisson(cli_job *job, cli_poisson_problem *problem);
plu_status cli_allocate_poisson(cli_job *job, int64_t n, int d, cli_poisson_problem *problem);
/* Fills in the conditions of a problem whose table is a mesh, and whose points are set. */
plu_status cli_pose_on_mesh(cli_job *job, cli_poisson_problem *problem);
bool cli_has_mesh_flags(const cli_job *job);
plu_status cli_read_kind(cli_job *job, const cli_poisson_problem *problem, int64_t row, int32_t *kind);
/* Where a row is: "PATH:LINE", or in a mesh "PATH: at (X, Y, Z)". The text lasts until the next call. */
const char *cli_place_of(const cli_poisson_problem *problem, int64_t row);
#define cli_fail_at(job, problem, row, format, ...)                                                                    \
    cli_fail((job), PLU_ERR_FILE, "%s: " format, cli_place_of((problem), (row)), __VA_ARGS__)
void cli_free_poisson(cli_poisson_problem *problem);
/* Whether anything but fluxes is given. */
bool cli_is_anchored(const cli_poisson_problem *problem);
